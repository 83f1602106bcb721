/* Interning mnemonics, so that each distinct one is matched against the ISA once. */
#include "isa/isa.h"
#include "model/module.h"

typedef struct ptxi_mnemonic_entry {
    UT_hash_handle hh;
    ptxi_mnemonic mnemonic;
} entry;

static bool spell(ptxi_arena *arena, ptxi_mnemonic *mnemonic) {
    char text[PTXI_MNEMONIC_TEXT + sizeof "[65535]"];
    size_t length = ptxi_spell_mnemonic(mnemonic->words, text);
    if (mnemonic->bank) {
        char bank[sizeof "[4294967295]"];
        size_t added = (size_t)snprintf(bank, sizeof bank, "[%u]", mnemonic->bank - 1);
        char *after = strstr(text, ".const") + strlen(".const");
        memmove(after + added, after, strlen(after));
        memcpy(after, bank, added);
        length += added;
    }
    mnemonic->length = (uint32_t)length;
    mnemonic->text = ptxi_arena_string(arena, text, length);
    return mnemonic->text != NULL;
}

/* `key` is the modifiers, the opcode and the bank. */
static const ptxi_mnemonic *add(ptx_module *module, ptx_mnemonic words, const ptx_modifier *key,
                                size_t key_size, unsigned hash) {
    ptxi_arena *table_arena = &module->arena;
    entry *added = PTXI_NEW(table_arena, entry);
    words.modifiers = ptxi_arena_copy(table_arena, key, key_size);
    if (!added || !words.modifiers)
        return NULL;
    added->mnemonic.words = words;
    for (size_t i = 0; i < words.modifier_count; i++)
        added->mnemonic.has_floats |= ptx_type_kind_of(words.modifiers[i]) == PTX_TYPE_FLOAT;
    added->mnemonic.bank = key[words.modifier_count + 1];
    if (!spell(table_arena, &added->mnemonic) ||
        !ptxi_resolve(table_arena, words, &added->mnemonic.signatures))
        return NULL;
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, module->mnemonics, words.modifiers, key_size, hash, added);
    if (!PTXI_WAS_ADDED(added))
        return NULL;
    added->mnemonic.id = module->mnemonic_count++;
    return &added->mnemonic;
}

static const ptxi_mnemonic *intern(ptx_module *module, ptx_mnemonic words, uint32_t bank) {
    ptx_modifier key[PTXI_MAX_MODIFIERS + 2];
    for (size_t i = 0; i < words.modifier_count; i++)
        key[i] = words.modifiers[i];
    key[words.modifier_count] = (ptx_modifier)words.opcode;
    key[words.modifier_count + 1] = (ptx_modifier)bank;
    size_t key_size = (words.modifier_count + 2) * sizeof key[0];
    unsigned hash = ptxi_hash(key, key_size);
    entry *found = NULL;
    HASH_FIND_BYHASHVALUE(hh, module->mnemonics, key, key_size, hash, found);
    return found ? &found->mnemonic : add(module, words, key, key_size, hash);
}

const ptxi_mnemonic *ptxi_intern_mnemonic(ptx_module *module, ptx_mnemonic words) {
    return intern(module, words, 0);
}

const ptxi_mnemonic *ptxi_intern_banked_mnemonic(ptx_module *module, ptx_mnemonic words,
                                                 uint16_t bank) {
    return intern(module, words, bank + 1U);
}
