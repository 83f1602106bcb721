/* Instructions, guards, comments and braces. */
#include "builder/value.h"

enum {
    KEY_BITS = 12,
    KEY_MODIFIERS = 4
};

/* PTX_OP_MUL with PTX_LO is written mul.lo, and so means PTX_OP_MUL_LO. */
static ptx_mnemonic as_read(ptx_mnemonic words) {
    char text[PTXI_MNEMONIC_TEXT];
    size_t taken = 0;
    size_t at = strlen(ptx_opcode_name(words.opcode));
    size_t length = ptxi_spell_mnemonic(words, text);
    words.opcode = ptxi_find_leading_opcode(text, length, &taken);
    for (; at < taken; words.modifier_count--)
        at += 1 + strlen(ptx_modifier_name(*words.modifiers++));
    return words;
}

static bool are_words(ptx_builder *b, ptx_mnemonic words) {
    const char *opcode = ptx_opcode_name(words.opcode);
    if (!ptxi_require(b, opcode, ARGUMENT, "%d is not a ptx_opcode", (int)words.opcode))
        return false;
    for (size_t i = 0; i < words.modifier_count; i++)
        if (!ptx_modifier_name(words.modifiers[i])) {
            ptxi_refuse(b, ARGUMENT, "%s is given %d as a modifier, which is not a ptx_modifier",
                        opcode, (int)words.modifiers[i]);
            ptxi_help(&b->report, "if it is an operand, use the typed call whose name ends in the "
                                  "number of operands");
            return false;
        }
    return ptxi_require(b, ptxi_is_well_formed(words), ARGUMENT,
                        "an instruction has at most %d modifiers", PTXI_MAX_MODIFIERS);
}

static const ptxi_mnemonic *intern(ptx_builder *b, ptx_mnemonic given) {
    ptx_modifier written[PTXI_MAX_MODIFIERS + 1];
    ptx_mnemonic words = {given.opcode, written, 0};
    for (size_t i = 0; i < given.modifier_count && words.modifier_count < PTXI_COUNT(written); i++)
        if (given.modifiers[i])
            written[words.modifier_count++] = given.modifiers[i];
    if (!are_words(b, words))
        return NULL;
    const ptxi_mnemonic *mnemonic = ptxi_intern_mnemonic(b->module, as_read(words));
    return ptxi_allocated(b, mnemonic) ? mnemonic : NULL;
}

/* Most mnemonics fit in one word, which is the key of a small cache. */
static const ptxi_mnemonic *find_mnemonic(ptx_builder *b, ptx_mnemonic given) {
    uint64_t key = (unsigned)given.opcode;
    unsigned all_bits = given.opcode;
    for (size_t i = 0; i < given.modifier_count; i++) {
        key = key << KEY_BITS | (unsigned)given.modifiers[i];
        all_bits |= given.modifiers[i];
    }
    if (PTXI_UNLIKELY(given.modifier_count > KEY_MODIFIERS || all_bits >> KEY_BITS ||
                      !given.opcode))
        return intern(b, given);
    ptxi_keyed_mnemonic *cached = &b->workspace->mnemonics[ptxi_mix(0, key) % PTXI_MNEMONIC_CACHE];
    if (PTXI_UNLIKELY(cached->key != key))
        *cached = (ptxi_keyed_mnemonic){key, intern(b, given)};
    return cached->mnemonic;
}

/* [register+offset], which needs no more checking than a bare name does. */
static bool set_plain_address(ptx_builder *b, ptx_operand *operand, ptx_value value) {
    uint64_t as_name = value.opaque_handle ^ PTX_OPERAND_ADDRESS ^ PTX_OPERAND_NAME;
    bool has_offset = as_name & PTXI_VALUE_HAS_OFFSET;
    const ptx_operand *name =
        ptxi_bare_name(b, (ptx_value){0, as_name & ~(uint64_t)PTXI_VALUE_HAS_OFFSET});
    if (!name || name->flags || !name->symbol->register_bit)
        return false;
    if (!has_offset) {
        *operand = (ptx_operand){
            .symbol = name->symbol, .index = name->index, .kind = PTX_OPERAND_ADDRESS};
        return true;
    }
    ptxi_detail *detail = ptxi_arena_take(&b->module->arena, sizeof *detail);
    if (!ptxi_allocated(b, detail))
        return false;
    *detail = (ptxi_detail){.symbol = name->symbol, .bits = value.opaque_bits, .has_offset = true};
    *operand = (ptx_operand){.detail = detail,
                             .index = name->index,
                             .kind = PTX_OPERAND_ADDRESS,
                             .flags = PTXI_FLAG_DETAIL};
    return true;
}

static bool set_operand(ptx_builder *b, ptx_statement *instruction, size_t index, ptx_value value) {
    ptx_operand *operand = ptxi_operands(instruction) + index;
    const ptx_operand *name = ptxi_bare_name(b, value);
    if (PTXI_LIKELY(name && !name->flags)) {
        *operand = *name;
        return true;
    }
    if (instruction->mnemonic->words.opcode != PTX_OP_CALL) {
        if (value.opaque_handle == PTX_OPERAND_INTEGER) {
            *operand = (ptx_operand){.bits = value.opaque_bits, .kind = PTX_OPERAND_INTEGER};
            return true;
        }
        if (set_plain_address(b, operand, value))
            return true;
    }
    return ptxi_operand_of(b, value, "operand", index + 1, operand) &&
           ptxi_require(b, ptxi_fits_instruction(instruction, index), ARGUMENT,
                        "PTX has no way to write this value as operand %zu of %s", index + 1,
                        instruction->mnemonic->text);
}

static bool may_emit(ptx_builder *b, const ptx_value *operands, size_t count) {
    return ptxi_require(b, operands || !count, ARGUMENT, "the operands are NULL") &&
           ptxi_require(b, count <= PTXI_MAX_INSTRUCTION_OPERANDS, ARGUMENT,
                        "an instruction has at most %d operands", PTXI_MAX_INSTRUCTION_OPERANDS) &&
           (PTXI_LIKELY(b->cursor.function) || ptxi_in_function(b, "an instruction"));
}

/* Most operands are names, addresses, or plain integers in an instruction with no floats. */
static bool may_need_type(const ptxi_mnemonic *mnemonic, ptx_value value) {
    if (value.opaque_handle == PTX_OPERAND_INTEGER)
        return mnemonic->has_floats;
    return ptxi_value_kind(value) > PTX_OPERAND_ADDRESS;
}

static inline void add_instruction(ptx_builder *b, const ptxi_mnemonic *mnemonic,
                                   const ptx_value *operands, size_t count) {
    unsigned flags = ptxi_is_value(b->guard) ? PTXI_GUARDED : 0;
    ptx_statement *instruction =
        ptxi_statement_new(&b->module->arena, PTX_STATEMENT_INSTRUCTION, b->place, flags, count);
    if (!ptxi_allocated(b, instruction))
        return;
    instruction->mnemonic = mnemonic;
    bool needs_types = false;
    for (size_t i = 0; i < count; i++) {
        if (!set_operand(b, instruction, i, operands[i]))
            return;
        needs_types |= may_need_type(mnemonic, operands[i]);
    }
    if (flags && !ptxi_operand_of(b, b->guard, "guard", 1, ptxi_guard(instruction)))
        return;
    b->guard = PTXI_NO_VALUE;
    ptxi_insert_before(b->cursor.before, instruction);
    if (needs_types)
        ptxi_type_literals(b, instruction);
}

void ptx_emit(ptx_builder *b, ptx_opcode opcode, const ptx_modifier *modifiers,
              size_t modifier_count, const ptx_value *operands, size_t operand_count) {
    if (!ptxi_require(b, modifiers || !modifier_count, ARGUMENT, "the modifiers are NULL") ||
        !may_emit(b, operands, operand_count))
        return;
    const ptxi_mnemonic *mnemonic =
        find_mnemonic(b, (ptx_mnemonic){opcode, modifiers, modifier_count});
    if (mnemonic)
        add_instruction(b, mnemonic, operands, operand_count);
}

void ptx_emit_mnemonic(ptx_builder *b, const char *mnemonic, const ptx_value *operands,
                       size_t count) {
    if (!ptxi_require(b, mnemonic, ARGUMENT, "the mnemonic is NULL") ||
        !may_emit(b, operands, count))
        return;
    const ptxi_mnemonic *found = ptxi_spelled_mnemonic(b, mnemonic);
    if (found)
        add_instruction(b, found, operands, count);
}

void ptx_guard_next(ptx_builder *b, ptx_value predicate) {
    if (!ptxi_is_unguarded(b) || !ptxi_is_value(predicate))
        return;
    ptx_value plain = ptx_flagged(predicate, ptxi_value_flags(predicate) & ~(unsigned)PTX_FLAG_NOT);
    if (ptxi_require(b, ptxi_value_symbol(b, plain), VALUE,
                     "a condition must be a predicate register of this builder"))
        b->guard = predicate;
}

ptx_value ptxi_begin_sequence(ptx_builder *b) {
    if (!ptxi_is_live(b) || !ptxi_is_value(b->guard))
        return PTXI_NO_VALUE;
    ptx_value skip = ptx_new_label(b, NULL);
    b->guard = ptx_not(b->guard);
    PTXI_EMIT(b, BRA, (0), (skip));
    return skip;
}

void ptxi_end_sequence(ptx_builder *b, ptx_value skip) {
    if (ptxi_is_value(skip))
        ptx_emit_label(b, skip);
}

static void add_comment(ptx_builder *b, const char *text, unsigned flags) {
    const char *kept = ptxi_arena_string(&b->module->arena, text, strlen(text));
    if (!ptxi_allocated(b, kept))
        return;
    ptx_statement *statement = ptxi_build_statement(b, b->cursor.before, PTX_STATEMENT_COMMENT);
    if (statement) {
        statement->comment = kept;
        statement->flags = flags;
    }
}

void ptx_emit_comment(ptx_builder *b, const char *text) {
    if (!ptxi_require(b, text, ARGUMENT, "the text of a comment is NULL"))
        return;
    for (const char *line = text; *line || line == text;) {
        size_t length = strcspn(line, "\n");
        const char *comment = ptxi_escape(b, length ? "// " : "//", line, length, "");
        if (comment)
            add_comment(b, comment, line == text ? PTXI_BLANK_BEFORE : 0);
        if (!line[length])
            return;
        line += length + 1;
    }
}

void ptx_begin_block(ptx_builder *b) {
    if (ptxi_begin_frame(b, PTXI_FRAME_BLOCK))
        (void)ptxi_build_statement(b, b->cursor.before, PTX_STATEMENT_OPEN);
}

void ptx_end_block(ptx_builder *b) {
    ptxi_frame frame;
    if (ptxi_end_frame(b, PTXI_FRAME_BLOCK, "ptx_end_block", &frame))
        (void)ptxi_build_statement(b, b->cursor.before, PTX_STATEMENT_CLOSE);
}
