/* Matching a vector operand. ptxas infers one type for the braces, and then checks that. */
#include "sema/form/operand.h"

/* What the elements so far have in common. */
typedef struct inference {
    ptx_modifier type; /* Of the registers: the untyped one of their width if they differ. */
    const ptx_operand *example; /* The first register. */
    const ptx_operand *literal; /* The first literal. */
    ptx_modifier previous;      /* The type of the latest element that has one. */
} inference;

/* A predicate in braces counts as 32 bits. */
static unsigned width_of(ptx_modifier type) {
    return type == PTX_PRED ? 32 : ptx_type_bits(type);
}

static ptx_modifier untyped(ptx_modifier type) {
    return ptxi_bit_type(width_of(type));
}

/* Integers, floats and packed floats cannot be neighbours. An untyped element goes with any. */
static bool mixes_kinds(const ptxi_expectation *expected, inference *seen, ptx_modifier type) {
    ptx_type_kind before = ptx_type_kind_of(seen->previous);
    ptx_type_kind kind = ptx_type_kind_of(type);
    if (seen->previous && before != PTX_TYPE_BITS && kind != PTX_TYPE_BITS &&
        (before != kind || (seen->previous == PTX_F16X2) != (type == PTX_F16X2)) &&
        !(expected->spec->attributes & PTXI_MIXED))
        return true;
    seen->previous = type;
    return false;
}

static bool add_register(const ptxi_expectation *expected, const ptx_operand *item, inference *seen,
                         ptxi_match *match) {
    unsigned length = 0;
    ptx_modifier type = ptxi_name_type(item, &length);
    if (!type)
        return ptxi_mismatch(match, PTXI_FAULT_SYMBOL, item, expected, 0);
    if (length || item->flags & (PTX_FLAG_NOT | PTX_FLAG_MINUS) || ptxi_offset_of(item))
        return ptxi_mismatch(match, PTXI_FAULT_SHAPE, item, expected, 0);
    if (ptxi_selector_of(item) && !ptxi_picks_element(item))
        return ptxi_mismatch(match, PTXI_FAULT_SELECTOR, item, expected, 0);
    bool is_special = ptxi_symbol_of(item)->kind == PTX_SYMBOL_SPECIAL_REGISTER;
    match->names_special |= is_special;
    if (seen->type && width_of(seen->type) != width_of(type))
        return ptxi_mismatch(match, PTXI_FAULT_MIXED, item, expected, seen->type);
    if (mixes_kinds(expected, seen, is_special ? PTX_B32 : type))
        return ptxi_mismatch(match, PTXI_FAULT_MIXED, item, expected, seen->previous);
    seen->type = !seen->type || seen->type == type ? type : untyped(type);
    seen->example = seen->example ? seen->example : item;
    return true;
}

static bool add_element(const ptxi_expectation *expected, const ptx_operand *item, inference *seen,
                        ptxi_match *match) {
    if (item->kind == PTX_OPERAND_NAME)
        return add_register(expected, item, seen, match);
    if (item->kind == PTX_OPERAND_SINK)
        return expected->spec->access == PTX_ACCESS_WRITE ||
               expected->spec->attributes & PTXI_SINK ||
               ptxi_mismatch(match, PTXI_FAULT_SINK, item, expected, 0);
    if (!ptxi_is_literal(item))
        return ptxi_mismatch(match, PTXI_FAULT_SHAPE, item, expected, 0);
    if (ptxi_is_written(expected))
        return ptxi_mismatch(match, PTXI_FAULT_NOT_WRITABLE, item, expected, 0);
    ptxi_note_literal(expected, item, match);
    seen->literal = seen->literal ? seen->literal : item;
    return !mixes_kinds(expected, seen, item->kind == PTX_OPERAND_INTEGER ? PTX_S64 : PTX_F64) ||
           ptxi_mismatch(match, PTXI_FAULT_MIXED, item, expected, seen->previous);
}

static bool fit_inferred(const ptxi_expectation *expected, const ptx_operand *braces,
                         const inference *seen, ptxi_match *match) {
    if (!seen->type && !seen->literal)
        return ptxi_mismatch(match, PTXI_FAULT_SINK, braces, expected, 1);
    bool wants_float = ptxi_type_bit((ptx_modifier)expected->type) & PTXI_HOLDS_FLOATS &&
                       !(expected->spec->attributes & PTXI_EXACT);
    if (!seen->type)
        return expected->holders & ptxi_literal_bit(seen->literal) ||
               ptxi_mismatch(match, PTXI_FAULT_LITERAL, seen->literal, expected, 0);
    /* In braces, integer registers pass for floats. */
    bool is_untyped =
        seen->literal || (wants_float && ptxi_type_bit(seen->type) & PTXI_HOLDS_INTEGERS);
    uint32_t holder = ptxi_type_bit(is_untyped ? untyped(seen->type) : seen->type);
    return ptxi_fit_holders(expected, seen->example, holder, match) ||
           ptxi_mismatch(match, PTXI_FAULT_TYPE, seen->example, expected, seen->type);
}

static bool is_layer(const ptx_operand *item) {
    unsigned length = 0;
    return item->kind == PTX_OPERAND_INTEGER ||
           (item->kind == PTX_OPERAND_NAME &&
            ptxi_type_bit(ptxi_name_type(item, &length)) & ptxi_holders_of(PTX_U32) && !length);
}

static bool fit_braces(const ptxi_expectation *expected, const ptx_operand *braces,
                       ptxi_match *match) {
    inference seen = {0};
    size_t first = expected->spec->attributes & PTXI_LAYERED && braces->count > 1;
    if (first && !is_layer(&braces->items[0]))
        return ptxi_mismatch(match, PTXI_FAULT_INDEX, &braces->items[0], expected, 1);
    for (size_t i = first; i < braces->count; i++)
        if (!add_element(expected, &braces->items[i], &seen, match))
            return false;
    return fit_inferred(expected, braces, &seen, match);
}

static bool is_allowed_length(const ptxi_expectation *expected, unsigned length) {
    return length == expected->length ||
           (expected->spec->attributes & PTXI_PADDED && length > expected->length &&
            (length == 2 || length == 4));
}

bool ptxi_fit_vector(const ptxi_expectation *expected, const ptx_operand *operand,
                     ptxi_match *match) {
    uint32_t attributes = expected->spec->attributes;
    unsigned length = operand->kind == PTX_OPERAND_VECTOR ? operand->count : 0;
    ptx_modifier type =
        operand->kind == PTX_OPERAND_NAME ? ptxi_name_type(operand, &length) : PTX_MODIFIER_NONE;
    if (!length && (attributes & PTXI_PADDED || (attributes & PTXI_BARE && expected->length == 1)))
        return ptxi_fit_scalar(expected, operand, match);
    if (!length || !is_allowed_length(expected, length))
        return ptxi_mismatch(match, PTXI_FAULT_LENGTH, operand, expected, length);
    if (!type)
        return fit_braces(expected, operand, match);
    if (operand->flags)
        return ptxi_mismatch(match, PTXI_FAULT_SHAPE, operand, expected, 0);
    return ptxi_fit_type(expected, operand, type, match);
}
