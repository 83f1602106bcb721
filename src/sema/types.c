#include "sema/types.h"

#include "isa/isa.h"

static ptx_modifier type_among(uint32_t holders, unsigned bits, bool is_signed) {
    for (; holders; holders &= holders - 1) {
        ptx_modifier type = (ptx_modifier)__builtin_ctz(holders);
        if (ptx_type_bits(type) == bits && ptx_type_is_signed(type) == is_signed)
            return type;
    }
    return PTX_MODIFIER_NONE;
}

ptx_modifier ptxi_bit_type(unsigned bits) {
    return type_among(PTXI_HOLDS_BITS, bits, false);
}

ptx_modifier ptxi_as_integer(ptx_modifier type) {
    if (ptxi_type_bit(type) & PTXI_HOLDS_BITS)
        return type_among(PTXI_HOLDS_INTEGERS, ptx_type_bits(type), false);
    return ptxi_type_bit(type) & PTXI_HOLDS_INTEGERS ? type : PTX_MODIFIER_NONE;
}

ptx_modifier ptxi_storage_type(ptx_modifier type) {
    return ptxi_is_register_type(type) ? type : ptxi_bit_type(ptx_type_bits(type));
}

ptx_modifier ptxi_memory_type(ptx_modifier type) {
    bool is_half = type == PTX_F16 || type == PTX_F16X2;
    return is_half ? ptxi_bit_type(ptx_type_bits(type)) : ptxi_storage_type(type);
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
