/* Computations whose instructions depend on the types: select, the thread index and addresses. */
#include "builder/value.h"

/* ---- Select ---- */

/* Through a fresh predicate, since `d` may be any of the three. */
static void select_predicate(ptx_builder *b, ptx_value d, ptx_value predicate, ptx_value if_true,
                             ptx_value if_false) {
    ptx_value skip = ptxi_begin_sequence(b);
    ptx_value chosen = ptx_new_register(b, PTX_PRED);
    ptx_emit_convert(b, PTX_PRED, chosen, PTX_PRED, ptxi_coerce(b, if_false, PTX_PRED));
    ptx_guard_next(b, ptxi_in_register(b, predicate, PTX_PRED));
    ptx_emit_convert(b, PTX_PRED, chosen, PTX_PRED, ptxi_coerce(b, if_true, PTX_PRED));
    PTXI_EMIT(b, MOV, (PTX_PRED), (d, chosen));
    ptxi_end_sequence(b, skip);
}

/* selp has no 8-bit form. */
static void select_byte(ptx_builder *b, ptx_value d, ptx_value predicate, ptx_value if_true,
                        ptx_value if_false) {
    ptx_value skip = ptxi_begin_sequence(b);
    ptx_value chosen = ptx_new_register(b, PTX_U16);
    ptx_emit_select(b, chosen, predicate, if_true, if_false);
    ptx_emit_convert(b, ptx_value_type(b, d), d, PTX_U16, chosen);
    ptxi_end_sequence(b, skip);
}

static void select_word(ptx_builder *b, ptx_modifier type, ptx_value d, ptx_value predicate,
                        ptx_value if_true, ptx_value if_false) {
    bool is_negated = ptxi_value_flags(predicate) & PTX_FLAG_NOT;
    ptx_value first = ptxi_coerce(b, is_negated ? if_false : if_true, type);
    ptx_value second = ptxi_coerce(b, is_negated ? if_true : if_false, type);
    PTXI_EMIT(b, SELP, (ptxi_memory_type(type)),
              (d, first, second, is_negated ? ptx_not(predicate) : predicate));
}

void ptx_emit_select(ptx_builder *b, ptx_value d, ptx_value predicate, ptx_value if_true,
                     ptx_value if_false) {
    ptx_modifier type = ptxi_type_of(b, d);
    if (!ptxi_require(b, ptxi_memory_type(type), VALUE,
                      "the destination of a select must be a register") ||
        !ptxi_require(b, ptxi_is_value(predicate), VALUE, "the condition has no value"))
        return;
    if (type == PTX_PRED)
        select_predicate(b, d, predicate, if_true, if_false);
    else if (ptx_type_bits(type) == 8)
        select_byte(b, d, predicate, if_true, if_false);
    else
        select_word(b, type, d, predicate, if_true, if_false);
}

/* ---- The thread index ---- */

static ptx_value read_special(ptx_builder *b, ptx_special_register special, ptx_selector axis) {
    ptx_value value = ptx_new_register(b, PTX_U32);
    ptx_value source = ptx_special(b, special, axis);
    PTXI_EMIT(b, MOV, (PTX_U32), (value, source));
    return value;
}

void ptx_emit_thread_index(ptx_builder *b, ptx_value d, ptx_selector axis) {
    if (!ptxi_require(b, axis >= PTX_SELECTOR_X && axis <= PTX_SELECTOR_Z, ARGUMENT,
                      "the axis must be PTX_SELECTOR_X, PTX_SELECTOR_Y or PTX_SELECTOR_Z"))
        return;
    ptx_value skip = ptxi_begin_sequence(b);
    ptx_value block = read_special(b, PTX_SREG_CTAID, axis);
    ptx_value block_size = read_special(b, PTX_SREG_NTID, axis);
    ptx_value thread = read_special(b, PTX_SREG_TID, axis);
    if (ptx_type_bits(ptx_value_type(b, d)) == 64) {
        PTXI_EMIT(b, CVT, (PTX_U64, PTX_U32), (d, thread));
        PTXI_EMIT(b, MAD_WIDE, (PTX_U32), (d, block, block_size, d));
    } else {
        PTXI_EMIT(b, MAD_LO, (PTX_U32), (d, block, block_size, thread));
    }
    ptxi_end_sequence(b, skip);
}

/* ---- Addresses ---- */

/* The address of a name and its offset, in a fresh register as wide as `type`. A register's sum
 * wraps at its own width. */
static ptx_value base_address(ptx_builder *b, const ptx_operand *name, ptx_modifier type) {
    ptx_symbol *symbol = ptxi_symbol_of(name);
    ptx_value base =
        symbol ? ptx_part(b, ptxi_name_value(b, symbol, name->index), ptxi_selector_of(name))
               : ptx_int(0);
    unsigned length = 0;
    ptx_modifier held = symbol ? ptxi_register_type(symbol, &length) : PTX_MODIFIER_NONE;
    ptx_modifier own = !held ? type : ptx_type_bits(held) == 64 ? PTX_U64 : PTX_U32;
    ptx_value address = ptx_new_register(b, own);
    PTXI_EMIT(b, MOV, (own), (address, held ? ptxi_coerce(b, base, own) : base));
    if (ptxi_offset_of(name))
        PTXI_EMIT(b, ADD, (own), (address, address, ptx_int(ptxi_offset_of(name))));
    return ptxi_coerce(b, address, type);
}

/* ptxas adds an offset to a 32-bit index in 32 bits, so -1 goes back one whatever its type. */
static ptx_value index_as(ptx_builder *b, const ptx_operand *index, ptx_modifier type) {
    ptx_value name = ptxi_name_value(b, ptxi_symbol_of(index), index->index);
    if (type != PTX_U64 || ptx_type_bits(ptx_value_type(b, name)) != 32)
        return ptxi_coerce(b, name, type);
    ptx_value wide = ptx_new_register(b, type);
    PTXI_EMIT(b, CVT, (type, PTX_S32), (wide, ptxi_coerce(b, name, PTX_S32)));
    return wide;
}

/* table[i+2] counts in elements. */
static ptx_value element_address(ptx_builder *b, const ptx_operand *element, ptx_modifier type) {
    const ptx_variable *array = ptx_symbol_variable(ptx_operand_symbol(element->items));
    if (!ptxi_require(b, array, VALUE, "only an array has elements"))
        return PTXI_NO_VALUE;
    ptx_variable item = {.type = array->type, .vector = array->vector};
    ptx_value address = base_address(b, element->items, type);
    const ptx_operand *index = &element->items[1];
    ptx_value count =
        ptxi_is_literal(index) ? ptx_operand_value(b, index) : index_as(b, index, type);
    PTXI_EMIT(b, MAD_LO, (type), (address, count, ptx_uint(ptx_variable_bytes(&item)), address));
    if (ptx_operand_offset(index))
        PTXI_EMIT(b, ADD, (type),
                  (address, address,
                   ptx_uint((uint64_t)ptx_operand_offset(index) * ptx_variable_bytes(&item))));
    return address;
}

/* Sets *space if the address is a variable's. */
static ptx_value address_of(ptx_builder *b, ptx_value memory, ptx_modifier type,
                            ptx_modifier *space) {
    ptx_operand whole;
    if (!ptxi_is_live(b) || !ptxi_operand_of(b, memory, "memory operand", 1, &whole))
        return PTXI_NO_VALUE;
    const ptx_operand *operand =
        whole.kind == PTX_OPERAND_TUPLE && whole.count ? whole.items : &whole;
    bool is_element = operand->kind == PTX_OPERAND_ELEMENT && operand->count == 2 &&
                      (operand->items[1].kind == PTX_OPERAND_NAME ||
                       operand->items[1].kind == PTX_OPERAND_INTEGER);
    if (!ptxi_require(b,
                      is_element || operand->kind == PTX_OPERAND_NAME ||
                          operand->kind == PTX_OPERAND_ADDRESS,
                      VALUE, "only a variable or a memory operand has an address"))
        return PTXI_NO_VALUE;
    const ptx_variable *variable =
        ptx_symbol_variable(ptx_operand_symbol(is_element ? operand->items : operand));
    *space = variable && variable->space != PTX_REG ? variable->space : *space;
    return is_element ? element_address(b, operand, type) : base_address(b, operand, type);
}

void ptx_emit_address(ptx_builder *b, ptx_value d, ptx_value memory) {
    ptx_modifier type = ptx_type_bits(ptx_value_type(b, d)) == 64 ? PTX_U64 : PTX_U32;
    ptx_modifier space = PTX_MODIFIER_NONE;
    ptx_value skip = ptxi_begin_sequence(b);
    ptx_value address = address_of(b, memory, type, &space);
    PTXI_EMIT(b, MOV, (type), (d, address));
    ptxi_end_sequence(b, skip);
}

void ptx_emit_generic_address(ptx_builder *b, ptx_value d, ptx_value memory, ptx_modifier space) {
    ptx_value skip = ptxi_begin_sequence(b);
    ptx_value address = address_of(b, memory, PTX_U64, &space);
    ptx_emit(b, space ? PTX_OP_CVTA : PTX_OP_MOV, PTXI_LIST(ptx_modifier, (space, PTX_U64)),
             PTXI_LIST(ptx_value, (d, address)));
    ptxi_end_sequence(b, skip);
}
