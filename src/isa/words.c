/* The spellings of opcodes, modifiers, targets and special registers. */
#include "isa/tables.h"

#include <string.h>

/* As word_hash in generator/pools.py. */
static uint32_t hash_word(const char *text, size_t length) {
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)text[i];
    return hash * 0x9E3779B1U >> 16;
}

static unsigned find(const ptxi_vocabulary *vocabulary, const char *text, size_t length) {
    if (length > PTXI_LONGEST_WORD)
        return 0;
    for (uint32_t at = hash_word(text, length);; at++) {
        unsigned value = vocabulary->buckets[at & vocabulary->bucket_mask];
        ptxi_spelling spelling = vocabulary->spellings[value];
        if (!value ||
            (spelling.length == length && memcmp(ptxi_text(spelling.text), text, length) == 0))
            return value;
    }
}

static unsigned named(const ptxi_vocabulary *vocabulary, const char *name) {
    return name ? find(vocabulary, name, strlen(name)) : 0;
}

static const char *name_of(const ptxi_vocabulary *vocabulary, unsigned value) {
    return value && value < vocabulary->limit ? ptxi_text(vocabulary->spellings[value].text) : NULL;
}

ptx_opcode ptxi_find_opcode(const char *text, size_t length) {
    return (ptx_opcode)find(&ptxi_opcode_vocabulary, text, length);
}

ptx_modifier ptxi_find_modifier(const char *text, size_t length) {
    return (ptx_modifier)find(&ptxi_modifier_vocabulary, text, length);
}

ptx_target ptxi_find_target(const char *text, size_t length) {
    return (ptx_target)find(&ptxi_target_vocabulary, text, length);
}

ptx_special_register ptxi_find_special(const char *text, size_t length) {
    return (ptx_special_register)find(&ptxi_register_vocabulary, text, length);
}

ptx_opcode ptxi_find_leading_opcode(const char *text, size_t length, size_t *taken) {
    for (size_t end = length < PTXI_LONGEST_WORD ? length : PTXI_LONGEST_WORD; end > 0; end--) {
        ptx_opcode opcode =
            end == length || text[end] == '.' ? ptxi_find_opcode(text, end) : PTX_OP_NONE;
        if (opcode) {
            *taken = end;
            return opcode;
        }
    }
    *taken = 0;
    return PTX_OP_NONE;
}

ptx_opcode ptx_opcode_named(const char *name) {
    return (ptx_opcode)named(&ptxi_opcode_vocabulary, name);
}

ptx_modifier ptx_modifier_named(const char *name) {
    return (ptx_modifier)named(&ptxi_modifier_vocabulary, name);
}

ptx_target ptx_target_named(const char *name) {
    return (ptx_target)named(&ptxi_target_vocabulary, name);
}

ptx_special_register ptx_special_register_named(const char *name) {
    return (ptx_special_register)named(&ptxi_register_vocabulary, name);
}

const char *ptx_opcode_name(ptx_opcode opcode) {
    return name_of(&ptxi_opcode_vocabulary, opcode);
}

const char *ptx_modifier_name(ptx_modifier modifier) {
    return name_of(&ptxi_modifier_vocabulary, modifier);
}

const char *ptx_target_name(ptx_target target) {
    return name_of(&ptxi_target_vocabulary, target);
}

const char *ptx_special_register_name(ptx_special_register special) {
    return name_of(&ptxi_register_vocabulary, special);
}

bool ptxi_is_well_formed(ptx_mnemonic words) {
    if (!ptx_opcode_name(words.opcode) || words.modifier_count > PTXI_MAX_MODIFIERS ||
        (words.modifier_count && !words.modifiers))
        return false;
    for (size_t i = 0; i < words.modifier_count; i++)
        if (!ptx_modifier_name(words.modifiers[i]))
            return false;
    return true;
}

static size_t spell(char *text, ptxi_spelling spelling) {
    memcpy(text, ptxi_text(spelling.text), spelling.length + 1U);
    return spelling.length;
}

size_t ptxi_spell_mnemonic(ptx_mnemonic words, char text[PTXI_MNEMONIC_TEXT]) {
    size_t length = spell(text, ptxi_opcode_vocabulary.spellings[words.opcode]);
    for (size_t i = 0; i < words.modifier_count; i++) {
        text[length++] = '.';
        length += spell(text + length, ptxi_modifier_vocabulary.spellings[words.modifiers[i]]);
    }
    return length;
}
