/* The arithmetic meaning of the opcodes that addresses and conditions are made with. */
#include "analyze/flow.h"

#include "isa/isa.h"

static const ptxi_integer_type predicate = {1, false};

typedef struct folder {
    const ptx_flow *flow;
    const ptxi_number *numbers;
    uint32_t index;
    const ptxi_instruction *instruction;
} folder;

ptxi_number ptxi_parameter_number(const ptx_flow *flow, const ptx_symbol *parameter) {
    bool is_kernel = flow->function->kind == PTX_FUNCTION_ENTRY;
    int32_t stride = is_kernel ? 0 : PTXI_NO_STRIDE;
    const ptx_variable *variable = parameter->variable;
    if (variable->rank || variable->vector ||
        ptxi_integer_type_of(variable->type).bits < (is_kernel ? flow->address_bits : 32))
        return ptxi_unknown(stride);
    ptxi_number pointer = ptxi_constant(0);
    pointer.base = parameter;
    pointer.stride = stride;
    pointer.flags |= PTXI_NUMBER_POINTEE;
    return pointer;
}

/* Where a func's parameter lies depends on the ABI, so it gets no space. */
static ptxi_number address_of(const ptx_flow *flow, const ptx_symbol *symbol,
                              uint32_t instruction) {
    if (symbol->kind != PTX_SYMBOL_VARIABLE || symbol->variable->is_range)
        return ptxi_unknown(0);
    ptxi_number address = ptxi_constant(0);
    address.base = symbol->owner ? symbol : ptx_symbol_definition(symbol);
    if (address.base->kind != PTX_SYMBOL_VARIABLE)
        return ptxi_unknown(0);
    address.origin = instruction;
    if (ptxi_space_of(symbol) != PTX_PARAM || flow->function->kind == PTX_FUNCTION_ENTRY)
        address.space = (uint16_t)ptxi_base_space(ptxi_space_of(symbol));
    return address;
}

static ptxi_number name_number(const ptx_flow *flow, const ptxi_number *numbers,
                               uint32_t instruction, const ptx_operand *operand) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    if (!symbol)
        return ptxi_constant(0);
    bool is_special = symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER;
    if (!is_special && ptxi_space_of(symbol) != PTX_REG)
        return address_of(flow, symbol, instruction);
    uint32_t value = ptxi_value_read(flow, instruction, operand);
    if (value == PTXI_NONE || !numbers[value].flags)
        return ptxi_unknown(PTXI_NO_STRIDE);
    if (operand->flags & PTX_FLAG_NOT)
        return ptxi_negation(ptxi_as_type(numbers[value], predicate));
    if (operand->flags & PTX_FLAG_MINUS || (ptxi_selector_of(operand) && !is_special))
        return ptxi_unknown(numbers[value].stride ? PTXI_NO_STRIDE : 0);
    return numbers[value];
}

static ptxi_number simple_number(const ptx_flow *flow, const ptxi_number *numbers,
                                 uint32_t instruction, const ptx_operand *operand) {
    if (operand->kind == PTX_OPERAND_INTEGER)
        return ptxi_constant((int64_t)ptxi_bits_of(operand));
    if (!ptxi_has_symbol(operand))
        return ptxi_unknown(ptxi_is_literal(operand) ? 0 : PTXI_NO_STRIDE);
    ptxi_number number = name_number(flow, numbers, instruction, operand);
    int64_t offset = ptxi_offset_of(operand);
    return offset ? ptxi_add(number, ptxi_constant(offset)) : number;
}

ptxi_number ptxi_operand_number(const ptx_flow *flow, const ptxi_number *numbers,
                                uint32_t instruction, const ptx_operand *operand) {
    if (operand->kind != PTX_OPERAND_ELEMENT)
        return simple_number(flow, numbers, instruction, operand);
    const ptx_variable *array = ptx_symbol_variable(ptx_operand_symbol(&operand->items[0]));
    if (!array || array->rank != 1 || array->vector)
        return ptxi_unknown(PTXI_NO_STRIDE);
    ptxi_number index = ptxi_as_type(simple_number(flow, numbers, instruction, &operand->items[1]),
                                     ptxi_integer_type_of(PTX_S32));
    return ptxi_add(simple_number(flow, numbers, instruction, &operand->items[0]),
                    ptxi_multiply(index, ptxi_constant(ptx_type_bits(array->type) / 8)));
}

static ptxi_integer_type type_of(const ptxi_instruction *instruction, size_t operand) {
    return ptxi_integer_type_of(instruction->signature->operands[operand].type);
}

static ptxi_number source(const folder *f, size_t operand) {
    if (operand >= f->instruction->signature->count)
        return ptxi_unknown(PTXI_NO_STRIDE);
    const ptx_operand *written = &ptxi_operands(f->instruction->statement)[operand];
    ptxi_integer_type type = type_of(f->instruction, operand);
    if (type.bits == 1 && written->kind == PTX_OPERAND_INTEGER)
        return ptxi_constant(ptxi_bits_of(written) != 0);
    return ptxi_as_type(ptxi_operand_number(f->flow, f->numbers, f->index, written), type);
}

static ptx_modifier modifier_of(const folder *f, ptx_modifier_class modifier_class) {
    return ptx_instruction_modifier(f->instruction->statement, modifier_class, 0);
}

static ptxi_number convert_address(const folder *f, bool to_generic) {
    ptxi_number address = source(f, 1);
    ptx_modifier space = ptxi_base_space(modifier_of(f, PTX_CLASS_SPACE));
    /* A conversion that is itself wrong is reported there, and not again at each access. */
    if (address.space && address.space != space && space != PTX_GLOBAL)
        return ptxi_unknown(address.stride);
    if (address.space != space || !address.base)
        address = address.flags & PTXI_NUMBER_POINTEE ? address : ptxi_without_base(address);
    address.space = (uint16_t)space;
    address.origin = f->index;
    address.flags = (address.flags & ~PTXI_NUMBER_GENERIC) | (to_generic ? PTXI_NUMBER_GENERIC : 0);
    return address;
}

static ptxi_number set_predicate(const folder *f) {
    ptxi_number result =
        ptxi_compare(source(f, 1), source(f, 2), modifier_of(f, PTX_CLASS_COMPARISON),
                     type_of(f->instruction, 1));
    switch (modifier_of(f, PTX_CLASS_OPERATION)) {
    case PTX_AND:
        return ptxi_and(result, source(f, 3));
    case PTX_OR:
        return ptxi_or(result, source(f, 3));
    case PTX_XOR:
        return ptxi_xor(result, source(f, 3));
    default:
        return result;
    }
}

static ptxi_number choose(const folder *f) {
    ptxi_number condition = source(f, 3);
    if (ptxi_is_constant(&condition))
        return source(f, condition.low ? 1 : 2);
    ptxi_number either = ptxi_either(source(f, 1), source(f, 2));
    either.stride = condition.stride ? PTXI_NO_STRIDE : either.stride;
    either.flags |= condition.flags & PTXI_NUMBER_OPAQUE;
    return either;
}

static ptxi_number load_parameter(const folder *f) {
    const ptx_operand *address = &ptxi_operands(f->instruction->statement)[1];
    uint32_t value = ptxi_value_read(f->flow, f->index, address);
    if (value != PTXI_NONE)
        return f->numbers[value].flags ? f->numbers[value] : ptxi_unknown(PTXI_NO_STRIDE);
    ptxi_number pointer = ptxi_parameter_number(f->flow, ptxi_symbol_of(address));
    pointer.space = (uint16_t)ptxi_symbol_of(address)->variable->pointee_space;
    pointer.origin = f->index;
    return pointer;
}

static ptxi_number compute(const folder *f) {
    ptxi_integer_type type = type_of(f->instruction, 1);
    ptx_opcode opcode = f->instruction->statement->mnemonic->words.opcode;
    switch (opcode) {
    case PTX_OP_LD:
        return load_parameter(f);
    case PTX_OP_CVTA:
    case PTX_OP_CVTA_TO:
        return convert_address(f, opcode == PTX_OP_CVTA);
    case PTX_OP_ADD:
        return ptxi_add(source(f, 1), source(f, 2));
    case PTX_OP_SUB:
        return ptxi_subtract(source(f, 1), source(f, 2));
    case PTX_OP_NEG:
        return ptxi_multiply(source(f, 1), ptxi_constant(-1));
    case PTX_OP_NOT:
        return ptxi_add(ptxi_multiply(source(f, 1), ptxi_constant(-1)), ptxi_constant(-1));
    case PTX_OP_MUL_LO:
    case PTX_OP_MUL_WIDE:
        return ptxi_multiply(source(f, 1), source(f, 2));
    case PTX_OP_MAD_LO:
    case PTX_OP_MAD_WIDE:
        return ptxi_add(ptxi_multiply(source(f, 1), source(f, 2)), source(f, 3));
    case PTX_OP_DIV:
        return ptxi_divide(source(f, 1), source(f, 2));
    case PTX_OP_REM:
        return ptxi_remainder(source(f, 1), source(f, 2));
    case PTX_OP_SHL:
        return ptxi_shift_left(source(f, 1), source(f, 2), type);
    case PTX_OP_SHR:
        return ptxi_shift_right(source(f, 1), source(f, 2), type);
    case PTX_OP_AND:
        return ptxi_and(source(f, 1), source(f, 2));
    case PTX_OP_OR:
        return ptxi_or(source(f, 1), source(f, 2));
    case PTX_OP_XOR:
        return ptxi_xor(source(f, 1), source(f, 2));
    case PTX_OP_MIN:
    case PTX_OP_MAX:
        return ptxi_extreme(source(f, 1), source(f, 2), type, opcode == PTX_OP_MAX);
    case PTX_OP_SETP:
        return set_predicate(f);
    case PTX_OP_SELP:
        return choose(f);
    default:
        return source(f, 1);
    }
}

ptxi_number ptxi_fold(const ptx_flow *flow, const ptxi_number *numbers, uint32_t instruction) {
    folder f = {flow, numbers, instruction, &flow->instructions[instruction]};
    return ptxi_as_type(compute(&f), type_of(f.instruction, 0));
}

static bool is_whole_register(const ptx_operand *operand) {
    return operand->kind == PTX_OPERAND_NAME && !ptxi_selector_of(operand) &&
           ptxi_space_of(ptxi_symbol_of(operand)) == PTX_REG &&
           !ptxi_symbol_of(operand)->variable->vector;
}

bool ptxi_is_copy(const ptxi_instruction *instruction) {
    const ptx_operand *operands = ptxi_operands(instruction->statement);
    if (instruction->signature->count != 2)
        return false;
    switch (instruction->statement->mnemonic->words.opcode) {
    case PTX_OP_MOV:
        return is_whole_register(&operands[0]) && operands[1].kind != PTX_OPERAND_VECTOR;
    case PTX_OP_LD:
        return is_whole_register(&operands[0]) && ptxi_covers_parameter(instruction, &operands[1]);
    case PTX_OP_ST:
        return ptxi_covers_parameter(instruction, &operands[0]) && !ptxi_has_items(&operands[1]);
    default:
        return false;
    }
}

/* Modifiers such as .sat and .cc change the meaning, so only types may be there. */
static bool is_plain_arithmetic(const ptxi_instruction *instruction) {
    ptx_mnemonic words = instruction->statement->mnemonic->words;
    for (size_t i = 0; i < words.modifier_count; i++)
        if (!ptxi_integer_type_of(words.modifiers[i]).bits)
            return false;
    return true;
}

bool ptxi_is_folded(const ptxi_instruction *instruction) {
    if (instruction->signature->count < 2 ||
        !is_whole_register(ptxi_operands(instruction->statement)))
        return ptxi_is_copy(instruction);
    switch (instruction->statement->mnemonic->words.opcode) {
    case PTX_OP_CVTA:
    case PTX_OP_CVTA_TO:
        return true;
    case PTX_OP_SETP:
        return type_of(instruction, 1).bits;
    case PTX_OP_CVT:
    case PTX_OP_ADD:
    case PTX_OP_SUB:
    case PTX_OP_NEG:
    case PTX_OP_NOT:
    case PTX_OP_MUL_LO:
    case PTX_OP_MUL_WIDE:
    case PTX_OP_MAD_LO:
    case PTX_OP_MAD_WIDE:
    case PTX_OP_DIV:
    case PTX_OP_REM:
    case PTX_OP_SHL:
    case PTX_OP_SHR:
    case PTX_OP_AND:
    case PTX_OP_OR:
    case PTX_OP_XOR:
    case PTX_OP_MIN:
    case PTX_OP_MAX:
    case PTX_OP_SELP:
        return is_plain_arithmetic(instruction);
    default:
        return ptxi_is_copy(instruction);
    }
}
