/* Interning mnemonics, so that each distinct one is matched against the ISA once. */
#include "isa/isa.h"
#include "model/module.h"

typedef struct ptxi_mnemonic_entry {
    UT_hash_handle hh;
    ptxi_mnemonic mnemonic;
} entry;

static bool spell(ptxi_arena *arena, ptxi_mnemonic *mnemonic) {
    char text[PTXI_MNEMONIC_TEXT];
    mnemonic->length = (uint32_t)ptxi_spell_mnemonic(mnemonic->words, text);
    mnemonic->text = ptxi_arena_string(arena, text, mnemonic->length);
    return mnemonic->text != NULL;
}

/* `key` is the modifiers and then the opcode. */
static const ptxi_mnemonic *add(ptx_module *module, ptx_mnemonic words, const ptx_modifier *key,
                                size_t key_size, unsigned hash) {
    ptxi_arena *table_arena = &module->arena;
    entry *added = PTXI_NEW(table_arena, entry);
    words.modifiers = ptxi_arena_copy(table_arena, key, key_size);
    if (!added || !words.modifiers)
        return NULL;
    added->mnemonic.words = words;
    if (!spell(table_arena, &added->mnemonic) ||
        !ptxi_resolve(table_arena, words, &added->mnemonic.signatures))
        return NULL;
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, module->mnemonics, words.modifiers, key_size, hash, added);
    if (!PTXI_WAS_ADDED(added))
        return NULL;
    added->mnemonic.id = module->mnemonic_count++;
    return &added->mnemonic;
}

const ptxi_mnemonic *ptxi_intern_mnemonic(ptx_module *module, ptx_mnemonic words) {
    ptx_modifier key[PTXI_MAX_MODIFIERS + 1];
    for (size_t i = 0; i < words.modifier_count; i++)
        key[i] = words.modifiers[i];
    key[words.modifier_count] = (ptx_modifier)words.opcode;
    size_t key_size = (words.modifier_count + 1) * sizeof key[0];
    unsigned hash = ptxi_hash(key, key_size);
    entry *found = NULL;
    HASH_FIND_BYHASHVALUE(hh, module->mnemonics, key, key_size, hash, found);
    return found ? &found->mnemonic : add(module, words, key, key_size, hash);
}
