/* Fitting one operand: scalars, addresses and tuples. */
#include "validate/instruction/fit.h"

#define FLOAT_HOLDERS (1U << PTX_F16 | 1U << PTX_F32 | 1U << PTX_F64)
#define BIT_HOLDERS (1U << PTX_B8 | 1U << PTX_B16 | 1U << PTX_B32 | 1U << PTX_B64 | 1U << PTX_B128)
#define INTEGER_HOLDERS (PTXI_HOLDS_ADDRESS & ~BIT_HOLDERS)

char ptxi_type_kind(ptx_modifier type) {
    uint32_t bit = ptxi_type_bit(type);
    if (bit & BIT_HOLDERS)
        return 'b';
    if (bit & INTEGER_HOLDERS)
        return 'i';
    return bit & (FLOAT_HOLDERS | 1U << PTX_F16X2) ? 'f' : '\0';
}

ptx_modifier ptxi_register_type(const ptx_symbol *symbol, unsigned *length) {
    *length = 0;
    if (symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER) {
        const ptxi_special_info *info = ptxi_special_info_of(symbol->special);
        *length = info->is_vector ? 4 : 0;
        return (ptx_modifier)info->type;
    }
    if (ptxi_space_of(symbol) != PTX_REG || symbol->variable->rank)
        return PTX_MODIFIER_NONE;
    *length = symbol->variable->vector;
    return symbol->variable->type;
}

ptx_modifier ptxi_name_type(const ptx_operand *name, unsigned *length) {
    ptx_modifier type = ptxi_register_type(ptxi_symbol_of(name), length);
    if (PTX_SELECTOR_UNIT(ptxi_selector_of(name)) == PTX_SELECT_COMPONENT)
        *length = 0;
    return type;
}

bool ptxi_picks_element(const ptx_operand *name) {
    unsigned length = 0;
    return PTX_SELECTOR_UNIT(ptxi_selector_of(name)) == PTX_SELECT_COMPONENT &&
           ptxi_register_type(ptxi_symbol_of(name), &length) && length;
}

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
                        ptxi_misfit *misfit) {
    if (ptxi_is_written(expected))
        return ptxi_misfits(misfit, PTXI_FAULT_NOT_WRITABLE, literal, expected, 0);
    if (!(expected->holders & ptxi_literal_bit(literal)))
        return ptxi_misfits(misfit, PTXI_FAULT_LITERAL, literal, expected, 0);
    if (has(expected, PTXI_SELECTED))
        return ptxi_misfits(misfit, PTXI_FAULT_SELECTOR, literal, expected, 0);
    return is_allowed_value(expected->spec, (int64_t)ptxi_bits_of(literal)) ||
           ptxi_misfits(misfit, PTXI_FAULT_VALUE, literal, expected, 0);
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

bool ptxi_fit_type(const ptxi_expectation *expected, const ptx_operand *name, ptx_modifier type,
                   ptxi_misfit *misfit) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    uint32_t types = ptxi_type_bit(type);
    if (symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER) {
        misfit->has_gated_operand = true;
        if (ptxi_is_written(expected))
            return ptxi_misfits(misfit, PTXI_FAULT_NOT_WRITABLE, name, expected, 0);
        if (!has(expected, PTXI_SPECIAL))
            return ptxi_misfits(misfit, PTXI_FAULT_SPECIAL, name, expected, 0);
        types |= ptxi_special_info_of(symbol->special)->legacy_types;
    }
    return expected->holders & types || ptxi_misfits(misfit, PTXI_FAULT_TYPE, name, expected, type);
}

/* `name+4` has no width: ptxas looks only at whether it is an integer or a float. */
static bool fit_sum(const ptxi_expectation *expected, const ptx_operand *name, ptx_modifier type,
                    ptxi_misfit *misfit) {
    uint32_t types = ptxi_type_bit(type);
    if (ptxi_is_written(expected))
        return ptxi_misfits(misfit, PTXI_FAULT_NOT_WRITABLE, name, expected, 0);
    if (types & BIT_HOLDERS)
        types = BIT_HOLDERS | INTEGER_HOLDERS | FLOAT_HOLDERS;
    else if (types & (INTEGER_HOLDERS | 1U << PTX_F16X2))
        types |= INTEGER_HOLDERS;
    else if (types & FLOAT_HOLDERS)
        types = FLOAT_HOLDERS;
    misfit->has_gated_operand |= ptxi_symbol_of(name)->kind == PTX_SYMBOL_SPECIAL_REGISTER;
    return expected->holders & types || ptxi_misfits(misfit, PTXI_FAULT_TYPE, name, expected, type);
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
                       ptxi_misfit *misfit) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    uint32_t opaque = opaque_bit(symbol);
    if (opaque & expected->holders)
        return true;
    if (ptxi_is_written(expected))
        return ptxi_misfits(misfit, PTXI_FAULT_NOT_WRITABLE, name, expected, 0);
    bool has_address = symbol->kind == PTX_SYMBOL_VARIABLE || symbol->kind == PTX_SYMBOL_FUNCTION;
    if (!has_address || opaque || !(is_sum || has(expected, PTXI_SYMBOL)))
        return ptxi_misfits(misfit, PTXI_FAULT_SYMBOL, name, expected, 0);
    return expected->holders & INTEGER_HOLDERS ||
           ptxi_misfits(misfit, PTXI_FAULT_TYPE, name, expected, PTX_U64);
}

static bool fit_name(const ptxi_expectation *expected, const ptx_operand *name,
                     ptxi_misfit *misfit) {
    unsigned length = 0;
    ptx_modifier type = ptxi_name_type(name, &length);
    bool is_sum = name->flags & PTXI_FLAG_DETAIL && name->detail->has_offset;
    if (name->flags & PTX_FLAG_NOT && (type != PTX_PRED || ptxi_is_written(expected)))
        return ptxi_misfits(misfit, PTXI_FAULT_NOT, name, expected, 0);
    if (name->flags & PTX_FLAG_MINUS && !has(expected, PTXI_NEG))
        return ptxi_misfits(misfit, PTXI_FAULT_MINUS, name, expected, 0);
    if (!fits_selector(expected, name))
        return ptxi_misfits(misfit, PTXI_FAULT_SELECTOR, name, expected, 0);
    if (is_sum && !ptxi_is_written(expected) && has(expected, PTXI_REG))
        return ptxi_misfits(misfit, PTXI_FAULT_SHAPE, name, expected, 0);
    if (!type)
        return fit_symbol(expected, name, is_sum, misfit);
    if (length)
        return ptxi_misfits(misfit, PTXI_FAULT_LENGTH, name, expected, length);
    return (is_sum ? fit_sum : ptxi_fit_type)(expected, name, type, misfit);
}

static bool is_base(const ptx_symbol *symbol, uint32_t holders, ptxi_misfit *misfit) {
    unsigned length = 0;
    misfit->has_gated_operand |= symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER;
    return ptxi_type_bit(ptxi_register_type(symbol, &length)) & holders && !length;
}

static bool fit_index(const ptxi_expectation *expected, const ptx_operand *element,
                      ptxi_misfit *misfit) {
    const ptx_variable *array = ptx_symbol_variable(ptx_operand_symbol(&element->items[0]));
    const ptx_operand *index = &element->items[1];
    if (!array || !array->rank)
        return ptxi_misfits(misfit, PTXI_FAULT_INDEX, &element->items[0], expected, 0);
    return index->kind == PTX_OPERAND_INTEGER ||
           (index->kind == PTX_OPERAND_NAME &&
            is_base(ptxi_symbol_of(index), PTXI_HOLDS_ADDRESS, misfit)) ||
           ptxi_misfits(misfit, PTXI_FAULT_INDEX, index, expected, 1);
}

bool ptxi_fit_scalar(const ptxi_expectation *expected, const ptx_operand *operand,
                     ptxi_misfit *misfit) {
    if (ptxi_is_literal(operand))
        return fit_literal(expected, operand, misfit);
    if (operand->kind == PTX_OPERAND_NAME)
        return fit_name(expected, operand, misfit);
    if (operand->kind == PTX_OPERAND_ELEMENT && has(expected, PTXI_SYMBOL))
        return fit_index(expected, operand, misfit) &&
               fit_symbol(expected, &operand->items[0], false, misfit);
    return ptxi_misfits(misfit, PTXI_FAULT_SHAPE, operand, expected, 0);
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
                     ptxi_misfit *misfit) {
    const ptx_symbol *symbol = ptxi_symbol_of(address);
    if (address->flags & PTX_FLAG_UNIFIED && !may_be_unified(expected, symbol))
        return ptxi_misfits(misfit, PTXI_FAULT_UNIFIED, address, expected, 0);
    if (!symbol)
        return expected->space == PTX_LOCAL || has(expected, PTXI_ABSOLUTE) ||
               ptxi_misfits(misfit, PTXI_FAULT_ABSOLUTE, address, expected, 0);
    ptx_modifier space = ptxi_space_of(symbol);
    if (!space || space == PTX_REG || opaque_bit(symbol))
        return is_base(symbol, expected->holders, misfit) ||
               ptxi_misfits(misfit, PTXI_FAULT_BASE, address, expected, 0);
    return is_allowed_space(expected, space) ||
           ptxi_misfits(misfit, PTXI_FAULT_SPACE, address, expected, space);
}

static bool fit_address(const ptxi_expectation *expected, const ptx_operand *operand,
                        ptxi_misfit *misfit) {
    if (operand->kind == PTX_OPERAND_ELEMENT && has(expected, PTXI_INDEXED))
        return fit_index(expected, operand, misfit) && fit_base(expected, operand->items, misfit);
    if (operand->kind != PTX_OPERAND_ADDRESS)
        return ptxi_misfits(misfit, PTXI_FAULT_SHAPE, operand, expected, 0);
    return fit_base(expected, operand, misfit);
}

static bool fit_tuple(const ptxi_expectation *expected, const ptx_operand *operand,
                      ptxi_misfit *misfit) {
    if (operand->kind == PTX_OPERAND_ADDRESS && expected->length == 1 && operand->symbol &&
        !operand->flags)
        return fit_name(expected->items, operand, misfit);
    if (operand->kind != PTX_OPERAND_TUPLE || operand->count != expected->length)
        return ptxi_misfits(misfit, PTXI_FAULT_SHAPE, operand, expected, 0);
    for (size_t i = 0; i < operand->count; i++) {
        const ptxi_expectation *part = &expected->items[i];
        const ptx_operand *item = &operand->items[i];
        bool is_bare_base = part->spec->shape == PTXI_SHAPE_ADDRESS && ptxi_has_symbol(item);
        if (!(is_bare_base ? fit_base : ptxi_fit_operand)(part, item, misfit))
            return false;
    }
    return true;
}

static bool fit_unpaired(const ptxi_expectation *expected, const ptx_operand *operand,
                         ptxi_misfit *misfit) {
    bool fits = true;
    if (operand->kind == PTX_OPERAND_SINK && expected->spec->shape != PTXI_SHAPE_ANY)
        return (has(expected, PTXI_SINK) && ptxi_is_written(expected)) ||
               ptxi_misfits(misfit, PTXI_FAULT_SINK, operand, expected, 0);
    switch ((ptxi_shape)expected->spec->shape) {
    case PTXI_SHAPE_VALUE:
        return ptxi_fit_scalar(expected, operand, misfit);
    case PTXI_SHAPE_VECTOR:
        return ptxi_fit_vector(expected, operand, misfit);
    case PTXI_SHAPE_ADDRESS:
        return fit_address(expected, operand, misfit);
    case PTXI_SHAPE_TUPLE:
        return fit_tuple(expected, operand, misfit);
    case PTXI_SHAPE_LABEL:
        fits = operand->kind == PTX_OPERAND_NAME && !operand->flags &&
               operand->symbol->kind == PTX_SYMBOL_LABEL;
        break;
    case PTXI_SHAPE_LIST:
        fits = operand->kind == PTX_OPERAND_LIST;
        break;
    case PTXI_SHAPE_ANY:
        fits = operand->kind != PTX_OPERAND_LIST;
        break;
    }
    return fits || ptxi_misfits(misfit, PTXI_FAULT_SHAPE, operand, expected, 0);
}

/* ptxas reads `d|_` as `d` wherever the predicate is not required. */
static bool fit_pair(const ptxi_expectation *expected, const ptx_operand *pair,
                     ptxi_misfit *misfit) {
    const ptx_operand *predicate = &pair->items[1];
    if (predicate->kind == PTX_OPERAND_SINK && ptxi_is_written(expected)) {
        if (pair->items[0].kind != PTX_OPERAND_NAME ||
            (has(expected, PTXI_PAIRED) && !has(expected, PTXI_PAIR_SINK)))
            return ptxi_misfits(misfit, PTXI_FAULT_PAIR_PREDICATE, predicate, expected, 0);
    } else if (!has(expected, PTXI_PAIR | PTXI_PAIRED)) {
        return ptxi_misfits(misfit, PTXI_FAULT_PAIR, pair, expected, 0);
    } else if (predicate->kind != PTX_OPERAND_NAME || predicate->flags ||
               predicate->symbol->register_bit != 1U << PTX_PRED) {
        return ptxi_misfits(misfit, PTXI_FAULT_PAIR_PREDICATE, predicate, expected, 0);
    }
    return fit_unpaired(expected, &pair->items[0], misfit);
}

bool ptxi_fit_operand(const ptxi_expectation *expected, const ptx_operand *operand,
                      ptxi_misfit *misfit) {
    if (operand->kind == PTX_OPERAND_PAIR)
        return fit_pair(expected, operand, misfit);
    if (has(expected, PTXI_PAIRED))
        return ptxi_misfits(misfit, PTXI_FAULT_NO_PAIR, operand, expected, 0);
    return fit_unpaired(expected, operand, misfit);
}
