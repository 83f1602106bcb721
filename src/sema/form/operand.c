/* Matching one operand against what a form expects: scalars, addresses and tuples. */
#include "sema/form/operand.h"

static bool has(const ptxi_expectation *expected, uint32_t attributes) {
    return expected->spec->attributes & attributes;
}

static bool is_allowed_value(const ptxi_operand_spec *spec, int64_t value) {
    PTXI_EACH_ROW (ptxi_value_span, span, ptxi_value_spans, spec->values)
        if (value >= span->low && value <= span->high &&
            ((uint64_t)value - (uint64_t)span->low) % (uint64_t)span->step == 0)
            return true;
    return spec->values.count == 0;
}

static bool fit_literal(const ptxi_expectation *expected, const ptx_operand *literal,
                        ptxi_match *match) {
    if (ptxi_is_written(expected))
        return ptxi_mismatch(match, PTXI_FAULT_NOT_WRITABLE, literal, expected, 0);
    if (!(expected->holders & ptxi_literal_bit(literal)))
        return ptxi_mismatch(match, PTXI_FAULT_LITERAL, literal, expected, 0);
    ptxi_note_literal(expected, literal, match);
    if (has(expected, PTXI_SELECTED))
        return ptxi_mismatch(match, PTXI_FAULT_SELECTOR, literal, expected, 0);
    return is_allowed_value(expected->spec, (int64_t)ptxi_bits_of(literal)) ||
           ptxi_mismatch(match, PTXI_FAULT_VALUE, literal, expected, 0);
}

static bool matches_pattern(ptx_selector selector, const ptxi_selector_pattern *pattern) {
    for (uint32_t digits = selector & pattern->free_digits; digits; digits >>= 4)
        if ((digits & 0xF) >= pattern->limit)
            return false;
    return (selector & ~(uint32_t)pattern->free_digits) == pattern->selector;
}

static bool fits_selector(const ptxi_expectation *expected, const ptx_operand *name) {
    ptx_selector selector = ptxi_selector_of(name);
    if (!selector || ptxi_picks_element(name))
        return !has(expected, PTXI_SELECTED);
    PTXI_EACH_ROW (ptxi_selector_pattern, pattern, ptxi_selector_patterns,
                   expected->spec->selectors)
        if (matches_pattern(selector, pattern))
            return true;
    return false;
}

bool ptxi_fit_holders(const ptxi_expectation *expected, const ptx_operand *name, uint32_t types,
                      ptxi_match *match) {
    uint32_t fitting = expected->holders & types;
    if (fitting && !(fitting & ~ptxi_undocumented_holders(expected)))
        match->undocumented = name;
    return fitting;
}

bool ptxi_fit_type(const ptxi_expectation *expected, const ptx_operand *name, ptx_modifier type,
                   ptxi_match *match) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    uint32_t types = ptxi_type_bit(type);
    if (symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER) {
        match->names_special = true;
        if (ptxi_is_written(expected))
            return ptxi_mismatch(match, PTXI_FAULT_NOT_WRITABLE, name, expected, 0);
        if (!has(expected, PTXI_SPECIAL))
            return ptxi_mismatch(match, PTXI_FAULT_SPECIAL, name, expected, 0);
        types |= ptxi_special_info_of(symbol->special)->legacy_types;
    }
    return ptxi_fit_holders(expected, name, types, match) ||
           ptxi_mismatch(match, PTXI_FAULT_TYPE, name, expected, type);
}

/* A register plus a constant, as in `%r1+4`. The reference allows that only in an address. ptxas
 * ignores its width, and looks only at whether it is an integer or a float. */
static bool fit_sum(const ptxi_expectation *expected, const ptx_operand *name, ptx_modifier type,
                    ptxi_match *match) {
    uint32_t types = ptxi_type_bit(type);
    if (ptxi_is_written(expected))
        return ptxi_mismatch(match, PTXI_FAULT_NOT_WRITABLE, name, expected, 0);
    if (types & PTXI_HOLDS_BITS)
        types = PTXI_HOLDS_BITS | PTXI_HOLDS_INTEGERS | PTXI_HOLDS_FLOATS;
    else if (types & (PTXI_HOLDS_INTEGERS | 1U << PTX_F16X2))
        types |= PTXI_HOLDS_INTEGERS;
    else if (types & PTXI_HOLDS_FLOATS)
        types = PTXI_HOLDS_FLOATS;
    match->names_special |= ptxi_symbol_of(name)->kind == PTX_SYMBOL_SPECIAL_REGISTER;
    match->undocumented = name;
    return expected->holders & types || ptxi_mismatch(match, PTXI_FAULT_TYPE, name, expected, type);
}

static uint32_t opaque_bit(const ptx_symbol *symbol) {
    if (symbol->kind != PTX_SYMBOL_VARIABLE)
        return 0;
    const ptx_variable *variable = symbol->variable;
    return ptxi_type_bit(variable->space == PTX_TEX ? PTX_TEXREF : variable->type) &
           PTXI_HOLDS_OPAQUE;
}

/* The name of a variable in memory, or of a function, stands for its address or its handle. */
static bool fit_symbol(const ptxi_expectation *expected, const ptx_operand *name, bool is_sum,
                       ptxi_match *match) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    uint32_t opaque = opaque_bit(symbol);
    match->names_symbol = true;
    if (opaque & expected->holders)
        return true;
    if (ptxi_is_written(expected))
        return ptxi_mismatch(match, PTXI_FAULT_NOT_WRITABLE, name, expected, 0);
    bool has_address = symbol->kind == PTX_SYMBOL_VARIABLE || symbol->kind == PTX_SYMBOL_FUNCTION;
    if (!has_address || opaque || !(is_sum || has(expected, PTXI_SYMBOL)))
        return ptxi_mismatch(match, PTXI_FAULT_SYMBOL, name, expected, 0);
    return expected->holders & PTXI_HOLDS_INTEGERS ||
           ptxi_mismatch(match, PTXI_FAULT_TYPE, name, expected, PTX_U64);
}

static bool fit_name(const ptxi_expectation *expected, const ptx_operand *name, ptxi_match *match) {
    unsigned length = 0;
    ptx_modifier type = ptxi_name_type(name, &length);
    bool is_sum = ptxi_has_offset(name);
    if (name->flags & PTX_FLAG_NOT && (type != PTX_PRED || ptxi_is_written(expected)))
        return ptxi_mismatch(match, PTXI_FAULT_NOT, name, expected, 0);
    if (name->flags & PTX_FLAG_MINUS && !has(expected, PTXI_NEG))
        return ptxi_mismatch(match, PTXI_FAULT_MINUS, name, expected, 0);
    if (!fits_selector(expected, name))
        return ptxi_mismatch(match, PTXI_FAULT_SELECTOR, name, expected, 0);
    if (is_sum && !ptxi_is_written(expected) && has(expected, PTXI_REG))
        return ptxi_mismatch(match, PTXI_FAULT_SHAPE, name, expected, 0);
    if (!type)
        return fit_symbol(expected, name, is_sum, match);
    if (length)
        return ptxi_mismatch(match, PTXI_FAULT_LENGTH, name, expected, length);
    return (is_sum ? fit_sum : ptxi_fit_type)(expected, name, type, match);
}

/* The holder bit of a scalar register, which may be a special one, and 0 for any other symbol. */
static uint32_t base_bit(const ptx_symbol *symbol, ptxi_match *match) {
    unsigned length = 0;
    ptx_modifier type = ptxi_register_type(symbol, &length);
    match->names_special |= symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER;
    return length ? 0 : ptxi_type_bit(type);
}

static bool fit_index(const ptxi_expectation *expected, const ptx_operand *element,
                      ptxi_match *match) {
    const ptx_variable *array = ptx_symbol_variable(ptx_operand_symbol(&element->items[0]));
    const ptx_operand *index = &element->items[1];
    if (!array || !array->rank)
        return ptxi_mismatch(match, PTXI_FAULT_INDEX, &element->items[0], expected, 0);
    return index->kind == PTX_OPERAND_INTEGER ||
           (index->kind == PTX_OPERAND_NAME &&
            base_bit(ptxi_symbol_of(index), match) & PTXI_HOLDS_ADDRESS) ||
           ptxi_mismatch(match, PTXI_FAULT_INDEX, index, expected, 1);
}

bool ptxi_fit_scalar(const ptxi_expectation *expected, const ptx_operand *operand,
                     ptxi_match *match) {
    if (ptxi_is_literal(operand))
        return fit_literal(expected, operand, match);
    if (operand->kind == PTX_OPERAND_NAME)
        return fit_name(expected, operand, match);
    if (operand->kind == PTX_OPERAND_ELEMENT && has(expected, PTXI_SYMBOL))
        return fit_index(expected, operand, match) &&
               fit_symbol(expected, &operand->items[0], false, match);
    return ptxi_mismatch(match, PTXI_FAULT_SHAPE, operand, expected, 0);
}

static bool is_allowed_space(const ptxi_expectation *expected, ptx_modifier space) {
    if (has(expected, PTXI_SPACES) && !(expected->space && expected->spec->spaces.count)) {
        PTXI_EACH_ROW (uint16_t, listed, ptxi_words, expected->spec->spaces)
            if (*listed == space)
                return true;
        return false;
    }
    if (expected->space)
        return ptxi_base_space((ptx_modifier)expected->space) == ptxi_base_space(space);
    return space == PTX_GLOBAL || space == PTX_SHARED || space == PTX_LOCAL;
}

static bool may_be_unified(const ptxi_expectation *expected, const ptx_symbol *base) {
    return has(expected, PTXI_UNIFIED) && (!expected->space || expected->space == PTX_GLOBAL) &&
           base &&
           (ptxi_space_of(base) == PTX_REG || (ptxi_space_of(base) && base->variable->unified));
}

/* `address` is in brackets, or is a name in a tuple or before an index. */
static bool fit_base(const ptxi_expectation *expected, const ptx_operand *address,
                     ptxi_match *match) {
    const ptx_symbol *symbol = ptxi_symbol_of(address);
    if (address->flags & PTX_FLAG_UNIFIED && !may_be_unified(expected, symbol))
        return ptxi_mismatch(match, PTXI_FAULT_UNIFIED, address, expected, 0);
    if (!symbol)
        return expected->space == PTX_LOCAL || has(expected, PTXI_ABSOLUTE) ||
               ptxi_mismatch(match, PTXI_FAULT_ABSOLUTE, address, expected, 0);
    ptx_modifier space = ptxi_space_of(symbol);
    if (!space || space == PTX_REG || opaque_bit(symbol))
        return ptxi_fit_holders(expected, address, base_bit(symbol, match), match) ||
               ptxi_mismatch(match, PTXI_FAULT_BASE, address, expected, 0);
    match->names_symbol = true;
    return is_allowed_space(expected, space) ||
           ptxi_mismatch(match, PTXI_FAULT_SPACE, address, expected, space);
}

static bool fit_address(const ptxi_expectation *expected, const ptx_operand *operand,
                        ptxi_match *match) {
    if (operand->kind == PTX_OPERAND_ELEMENT && has(expected, PTXI_INDEXED))
        return fit_index(expected, operand, match) && fit_base(expected, operand->items, match);
    if (operand->kind != PTX_OPERAND_ADDRESS)
        return ptxi_mismatch(match, PTXI_FAULT_SHAPE, operand, expected, 0);
    return fit_base(expected, operand, match);
}

static bool fit_tuple(const ptxi_expectation *expected, const ptx_operand *operand,
                      ptxi_match *match) {
    if (operand->kind == PTX_OPERAND_ADDRESS && expected->length == 1 && operand->symbol &&
        !operand->flags)
        return fit_name(expected->items, operand, match);
    if (operand->kind != PTX_OPERAND_TUPLE || operand->count != expected->length)
        return ptxi_mismatch(match, PTXI_FAULT_SHAPE, operand, expected, 0);
    for (size_t i = 0; i < operand->count; i++) {
        const ptxi_expectation *part = &expected->items[i];
        const ptx_operand *item = &operand->items[i];
        bool is_bare_base = part->spec->shape == PTXI_SHAPE_ADDRESS && ptxi_has_symbol(item);
        if (!(is_bare_base ? fit_base : ptxi_fit_operand)(part, item, match))
            return false;
    }
    return true;
}

static bool fit_unpaired(const ptxi_expectation *expected, const ptx_operand *operand,
                         ptxi_match *match) {
    bool fits = true;
    if (operand->kind == PTX_OPERAND_SINK && expected->spec->shape != PTXI_SHAPE_ANY)
        return (has(expected, PTXI_SINK) && ptxi_is_written(expected)) ||
               ptxi_mismatch(match, PTXI_FAULT_SINK, operand, expected, 0);
    switch ((ptxi_shape)expected->spec->shape) {
    case PTXI_SHAPE_VALUE:
        return ptxi_fit_scalar(expected, operand, match);
    case PTXI_SHAPE_VECTOR:
        return ptxi_fit_vector(expected, operand, match);
    case PTXI_SHAPE_ADDRESS:
        return fit_address(expected, operand, match);
    case PTXI_SHAPE_TUPLE:
        return fit_tuple(expected, operand, match);
    case PTXI_SHAPE_LABEL:
        fits = operand->kind == PTX_OPERAND_NAME && !operand->flags &&
               operand->symbol->kind == PTX_SYMBOL_LABEL;
        break;
    case PTXI_SHAPE_LIST:
        fits = operand->kind == PTX_OPERAND_LIST;
        break;
    case PTXI_SHAPE_ANY:
        fits = operand->kind != PTX_OPERAND_LIST;
        match->names_symbol = true;
        break;
    }
    return fits || ptxi_mismatch(match, PTXI_FAULT_SHAPE, operand, expected, 0);
}

/* ptxas reads `d|_` as `d` wherever the predicate is not required. */
static bool fit_pair(const ptxi_expectation *expected, const ptx_operand *pair, ptxi_match *match) {
    const ptx_operand *predicate = &pair->items[1];
    if (predicate->kind == PTX_OPERAND_SINK && ptxi_is_written(expected)) {
        if (pair->items[0].kind != PTX_OPERAND_NAME ||
            (has(expected, PTXI_PAIRED) && !has(expected, PTXI_PAIR_SINK)))
            return ptxi_mismatch(match, PTXI_FAULT_PAIR_PREDICATE, predicate, expected, 0);
    } else if (!has(expected, PTXI_PAIR | PTXI_PAIRED)) {
        return ptxi_mismatch(match, PTXI_FAULT_PAIR, pair, expected, 0);
    } else if (predicate->kind != PTX_OPERAND_NAME || predicate->flags ||
               predicate->symbol->register_bit != 1U << PTX_PRED) {
        return ptxi_mismatch(match, PTXI_FAULT_PAIR_PREDICATE, predicate, expected, 0);
    }
    return fit_unpaired(expected, &pair->items[0], match);
}

bool ptxi_fit_operand(const ptxi_expectation *expected, const ptx_operand *operand,
                      ptxi_match *match) {
    if (operand->kind == PTX_OPERAND_PAIR)
        return fit_pair(expected, operand, match);
    if (has(expected, PTXI_PAIRED))
        return ptxi_mismatch(match, PTXI_FAULT_NO_PAIR, operand, expected, 0);
    return fit_unpaired(expected, operand, match);
}
