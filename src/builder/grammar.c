#include "builder/grammar.h"

#include "sema/directives.h"

typedef bool operand_test(const ptx_operand *operand);

bool ptxi_is_selector(ptx_selector selector) {
    unsigned count = PTX_SELECTOR_COUNT(selector);
    unsigned digits = PTX_SELECTOR_DIGITS(selector);
    if (PTX_SELECTOR_UNIT(selector) <= PTX_SELECT_COMPONENT)
        return !selector || (selector >= PTX_SELECTOR_X && selector <= PTX_SELECTOR_W);
    if (PTX_SELECTOR_UNIT(selector) > PTX_SELECT_HALVES || count < 1 || count > 4)
        return false;
    for (; count && (digits & 0xF) <= 9; count--)
        digits >>= 4;
    return !digits;
}

/* ---- Simple operands ---- */

static bool is(const ptx_operand *operand, ptx_operand_kind kind) {
    return operand->kind == kind && !ptxi_written_flags(operand);
}

static bool has_offset(const ptx_operand *name) {
    return name->flags & PTXI_FLAG_DETAIL && (name->detail->has_offset || name->detail->bits);
}

static bool is_part(const ptx_operand *operand) {
    return is(operand, PTX_OPERAND_NAME) && !has_offset(operand);
}

static bool is_displaced(const ptx_operand *operand) {
    return is(operand, PTX_OPERAND_NAME) && !ptxi_selector_of(operand);
}

static bool is_name(const ptx_operand *operand) {
    return is_part(operand) && is_displaced(operand);
}

static bool is_integer(const ptx_operand *operand) {
    return operand->kind == PTX_OPERAND_INTEGER &&
           !(ptxi_written_flags(operand) & ~(unsigned)PTX_FLAG_UNSIGNED);
}

static bool is_constant(const ptx_operand *operand) {
    return is_integer(operand) || is(operand, PTX_OPERAND_FLOAT32) ||
           is(operand, PTX_OPERAND_FLOAT64);
}

static bool is_keyword(const ptx_operand *operand, ptx_keyword first, ptx_keyword last) {
    return is(operand, PTX_OPERAND_KEYWORD) && operand->bits >= first && operand->bits <= last;
}

static bool has_only(const ptx_operand *list, ptx_operand_kind kind, operand_test *test) {
    for (size_t i = 0; list->kind == kind && i < list->count; i++)
        if (!test(&list->items[i]))
            return false;
    return is(list, kind);
}

static bool is_two(const ptx_operand *operand, ptx_operand_kind kind, operand_test *first,
                   operand_test *second) {
    return operand->kind == kind && operand->count == 2 && first(&operand->items[0]) &&
           second(&operand->items[1]);
}

/* ---- Instructions ---- */

static bool is_name_or_sink(const ptx_operand *operand) {
    return is_name(operand) || is(operand, PTX_OPERAND_SINK);
}

static bool is_argument(const ptx_operand *operand) {
    return is_name_or_sink(operand) || is_constant(operand);
}

static bool is_member(const ptx_operand *operand) {
    return is_part(operand) || is_argument(operand);
}

static bool is_vector(const ptx_operand *operand) {
    return has_only(operand, PTX_OPERAND_VECTOR, is_member) && operand->count;
}

static bool is_result(const ptx_operand *operand) {
    return is_name_or_sink(operand) || is_vector(operand);
}

static bool is_index(const ptx_operand *operand) {
    return is_displaced(operand) || is_integer(operand);
}

static bool is_tuple_item(const ptx_operand *operand) {
    return is_name(operand) || is_vector(operand);
}

static bool is_tuple(const ptx_operand *tuple) {
    return has_only(tuple, PTX_OPERAND_TUPLE, is_tuple_item) && tuple->count >= 2 &&
           tuple->count <= 8 && is_name(tuple->items);
}

static bool is_pair(const ptx_operand *pair) {
    return is(pair, PTX_OPERAND_PAIR) &&
           is_two(pair, PTX_OPERAND_PAIR, is_result, is_name_or_sink) &&
           (pair->items[0].kind != PTX_OPERAND_SINK || pair->items[1].kind != PTX_OPERAND_SINK);
}

bool ptxi_fits_instruction(const ptx_statement *instruction, size_t index) {
    const ptx_operand *operand = ptxi_operands(instruction) + index;
    unsigned flags = ptxi_written_flags(operand);
    if (instruction->mnemonic->words.opcode == PTX_OP_CALL)
        return is_name(operand) || has_only(operand, PTX_OPERAND_LIST, is_argument);
    switch (operand->kind) {
    case PTX_OPERAND_NAME:
        if (has_offset(operand))
            return is_displaced(operand);
        return !flags || flags == PTX_FLAG_NOT || flags == PTX_FLAG_MINUS;
    case PTX_OPERAND_ADDRESS:
        return !(flags & ~(unsigned)PTX_FLAG_UNIFIED) && !ptxi_selector_of(operand);
    case PTX_OPERAND_ELEMENT:
        return !(flags & ~(unsigned)PTX_FLAG_UNIFIED) &&
               is_two(operand, PTX_OPERAND_ELEMENT, is_name, is_index);
    default:
        return is_constant(operand) || is_vector(operand) || is_tuple(operand) ||
               (index == 0 && (is(operand, PTX_OPERAND_SINK) || is_pair(operand)));
    }
}

/* ---- Initializers ---- */

static bool is_address(const ptx_operand *operand) {
    return is_displaced(operand) ||
           (is(operand, PTX_OPERAND_GENERIC) && !ptxi_selector_of(operand));
}

static bool is_unsigned(const ptx_operand *operand) {
    return is_integer(operand) &&
           (operand->flags & PTX_FLAG_UNSIGNED || ptxi_bits_of(operand) <= INT64_MAX);
}

static bool is_maskable(const ptx_operand *operand) {
    return is_address(operand) || is_integer(operand);
}

static bool is_field_name(const ptx_operand *operand) {
    return is_keyword(operand, PTX_KEYWORD_WIDTH, PTX_KEYWORD_MEMORY_LAYOUT);
}

static bool is_field_value(const ptx_operand *operand) {
    return is_constant(operand) ||
           is_keyword(operand, PTX_KEYWORD_NEAREST, PTX_KEYWORD_CLAMP_TO_BORDER);
}

static bool is_initial_item(const ptx_operand *operand) {
    return is_two(operand, PTX_OPERAND_FIELD, is_field_name, is_field_value) ||
           ptxi_fits_initializer(operand);
}

bool ptxi_fits_initializer(const ptx_operand *operand) {
    return is_constant(operand) || is_address(operand) || is(operand, PTX_OPERAND_PACKED) ||
           is_two(operand, PTX_OPERAND_MASK, is_unsigned, is_maskable) ||
           has_only(operand, PTX_OPERAND_VECTOR, is_initial_item);
}

/* ---- Directives ---- */

static bool is_section(const ptx_operand *operand) {
    return is_name(operand) && ptxi_symbol_of(operand)->kind == PTX_SYMBOL_SECTION;
}

static bool is_label(const ptx_operand *operand) {
    return is_name(operand) && !is_section(operand);
}

static bool is_target(const ptx_operand *operand) {
    if (operand->kind != PTX_OPERAND_TARGET)
        return is_keyword(operand, PTX_KEYWORD_TEXMODE_UNIFIED, PTX_KEYWORD_MAP_F64_TO_F32);
    return operand->bits && operand->bits < PTXI_TARGET_LIMIT &&
           !(operand->flags & ~(unsigned)PTX_FLAG_VIRTUAL);
}

static bool is_string_without(const ptx_operand *operand, const char *end_mark) {
    return is(operand, PTX_OPERAND_STRING) && !strstr(operand->string, end_mark);
}

static bool is_u32(const ptx_operand *operand) {
    return is_integer(operand) && ptxi_bits_of(operand) <= UINT32_MAX;
}

static bool is_term(ptxi_term term, const ptx_operand *operand) {
    switch (term) {
    case PTXI_TERM_INTEGER:
        return is_integer(operand);
    case PTXI_TERM_U64:
        return is_unsigned(operand);
    case PTXI_TERM_U32:
        return is_u32(operand);
    case PTXI_TERM_VERSION_PART:
        return is(operand, PTX_OPERAND_INTEGER) && ptxi_bits_of(operand) < 100;
    case PTXI_TERM_STRING:
        return is_string_without(operand, "\"");
    case PTXI_TERM_SOURCE_TEXT:
        return is_string_without(operand, ".source_end");
    case PTXI_TERM_STRING_OR_U32:
        return is_string_without(operand, "\"") || is_u32(operand);
    case PTXI_TERM_NAME:
        return is_name(operand);
    case PTXI_TERM_ADDRESS:
        return is_displaced(operand) && ptxi_offset_of(operand) >= 0;
    case PTXI_TERM_DIFFERENCE:
        return is_two(operand, PTX_OPERAND_DIFFERENCE, is_label, is_label);
    case PTXI_TERM_SECTION:
        return is_section(operand);
    default:
        return term == PTXI_TERM_TARGET && is_target(operand);
    }
}

static bool has_syntax(const ptx_statement *directive, const ptxi_syntax *syntax) {
    size_t term = 0;
    for (size_t i = 0; i < directive->operand_count; i++, term++) {
        if (term == syntax->count)
            term -= syntax->repeated;
        if (term == syntax->count || !is_term(syntax->terms[term], &ptxi_operands(directive)[i]))
            return false;
    }
    return term + syntax->optional >= syntax->count;
}

static bool fits_directive(const ptx_statement *directive) {
    const ptxi_syntax *syntaxes = ptxi_directive_info_of(directive->directive)->syntaxes;
    for (size_t i = 0; i < PTXI_MOST_SYNTAXES && (i == 0 || syntaxes[i].count); i++)
        if (has_syntax(directive, &syntaxes[i]))
            return true;
    return false;
}

bool ptxi_is_writable(const ptx_statement *statement) {
    if (statement->kind == PTX_STATEMENT_DIRECTIVE)
        return fits_directive(statement);
    if (statement->kind == PTX_STATEMENT_VARIABLE) {
        const ptx_operand *initializer = statement->symbol->variable->initializer;
        return !initializer || ptxi_fits_initializer(initializer);
    }
    for (size_t i = 0; i < statement->operand_count; i++)
        if (!ptxi_fits_instruction(statement, i))
            return false;
    const ptx_operand *guard = ptxi_guard(statement);
    return !guard || (!has_offset(guard) && !(ptxi_written_flags(guard) & ~(unsigned)PTX_FLAG_NOT));
}
