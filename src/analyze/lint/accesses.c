/* Lists the memory accesses of a function, with what is known of each address. */
#include "analyze/lint/linter.h"

#include "isa/isa.h"
#include "sema/memory.h"

enum {
    STRICTEST_ALIGNMENT = 32, /* That of the widest vector. Matrices and tiles are not judged. */
    DESCRIPTOR_SEARCH = 32
};

/* The size of a copy may be in a register, whose value is known. */
static uint32_t bytes_of(const ptx_flow *flow, uint32_t instruction,
                         const ptx_memory_operand *memory) {
    if (!memory->size_operand)
        return (uint32_t)memory->bytes;
    ptxi_number size = ptxi_operand_number(flow, flow->numbers, instruction, memory->size_operand);
    return ptxi_is_constant(&size) && size.low > 0 && size.low <= INT32_MAX ? (uint32_t)size.low
                                                                            : 0;
}

static ptxi_access access_of(const ptx_flow *flow, uint32_t instruction) {
    return (ptxi_access){.statement = flow->instructions[instruction].statement,
                         .instruction = instruction,
                         .effects = flow->instructions[instruction].effects};
}

static void add_address(ptxi_linter *l, uint32_t instruction, size_t nth,
                        const ptx_memory_operand *memory) {
    const ptx_flow *flow = l->flow;
    ptxi_access access = access_of(flow, instruction);
    access.operand = &ptxi_operands(access.statement)[nth];
    access.address = ptxi_operand_number(flow, flow->numbers, instruction, access.operand);
    access.space = (uint16_t)ptxi_base_space(memory->space);
    access.access = (uint8_t)memory->access;
    access.is_mbarrier = memory->kind == PTX_MEMORY_MBARRIER;
    access.bytes = memory->is_masked ? 0 : bytes_of(flow, instruction, memory);
    access.alignment = memory->alignment <= STRICTEST_ALIGNMENT ? memory->alignment : 0;
    /* A variable that a generic access names stands for its generic address. */
    const ptx_symbol *symbol = ptx_operand_symbol(access.operand);
    if (!access.space && (!symbol || ptxi_space_of(symbol) != PTX_REG))
        access.address.flags |= PTXI_NUMBER_GENERIC;
    (void)PTXI_ADD(&l->flow->work, &l->accesses, access);
}

/* The nearest shared address among what a value is computed from, or NULL. */
static const ptxi_number *address_behind(const ptx_flow *flow, uint32_t value) {
    uint32_t queue[DESCRIPTOR_SEARCH] = {value};
    for (uint32_t at = 0, count = 1; at < count; at++) {
        const ptxi_number *number = &flow->numbers[queue[at]];
        uint32_t instruction = flow->values.items[queue[at]].instruction;
        if (number->space == PTX_SHARED && number->base)
            return number;
        if (instruction == PTXI_NONE || flow->instructions[instruction].effects)
            continue;
        PTXI_EACH_USE (use, flow, instruction)
            if (count < DESCRIPTOR_SEARCH)
                queue[count++] = use->value;
    }
    return NULL;
}

/* Both factors of a product may lie at one address, which is worth one finding. */
static bool is_latest(const ptxi_linter *l, uint32_t instruction, const ptxi_number *address) {
    if (!l->accesses.count)
        return false;
    const ptxi_access *latest = &l->accesses.items[l->accesses.count - 1];
    return latest->instruction == instruction && ptxi_same_base(&latest->address, address) &&
           latest->address.low == address->low;
}

/* Matrix instructions name shared memory by 64-bit descriptors. */
static void add_descriptor(ptxi_linter *l, uint32_t instruction, size_t nth) {
    const ptx_flow *flow = l->flow;
    ptxi_access access = access_of(flow, instruction);
    uint32_t value = ptxi_value_read(flow, instruction, &ptxi_operands(access.statement)[nth]);
    const ptxi_number *address = value == PTXI_NONE ? NULL : address_behind(flow, value);
    if (!address || is_latest(l, instruction, address))
        return;
    access.address = *address;
    access.address.flags &= ~PTXI_NUMBER_GENERIC;
    access.space = PTX_SHARED;
    access.access = PTX_ACCESS_LOAD;
    (void)PTXI_ADD(&l->flow->work, &l->accesses, access);
}

static void add_accesses(ptxi_linter *l, uint32_t instruction) {
    const ptxi_instruction *at = &l->flow->instructions[instruction];
    for (size_t i = 0; i < at->signature->count; i++) {
        const ptxi_expectation *expected = &at->signature->operands[i];
        ptx_memory_operand memory = ptxi_memory_of(at->statement, at->signature, i);
        if (memory.access && (memory.kind == PTX_MEMORY_DATA || memory.kind == PTX_MEMORY_MBARRIER))
            add_address(l, instruction, i, &memory);
        else if (at->effects & PTX_EFFECT_ASYNC_PROXY && at->effects & PTX_EFFECT_LOAD &&
                 expected->spec->shape == PTXI_SHAPE_VALUE && ptx_type_bits(expected->type) == 64)
            add_descriptor(l, instruction, i);
    }
}

bool ptxi_list_accesses(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    for (uint32_t instruction = 0; instruction < flow->instruction_count; instruction++)
        if (flow->instructions[instruction].effects & (PTX_EFFECT_LOAD | PTX_EFFECT_STORE) &&
            ptxi_is_reachable(flow, flow->instructions[instruction].block))
            add_accesses(l, instruction);
    return !flow->work.failed;
}

ptxi_span ptxi_access_span(const ptx_flow *flow, const ptxi_access *access) {
    return access->operand ? ptxi_operand_span(access->statement, access->operand)
                           : ptxi_instruction_span(flow, access->instruction);
}

ptx_modifier ptxi_space_reached(const ptx_flow *flow, const ptxi_access *access) {
    if (access->space || access->address.space)
        return access->space ? access->space : access->address.space;
    bool is_argument = access->address.flags & PTXI_NUMBER_POINTEE;
    return is_argument && flow->function->kind == PTX_FUNCTION_ENTRY ? PTX_GLOBAL
                                                                     : PTX_MODIFIER_NONE;
}

ptxi_trials *ptxi_trials_of(ptxi_linter *l) {
    if (!l->trials)
        l->trials = ptxi_trials_new(l->flow);
    return l->trials;
}

const ptxi_witness *ptxi_ask(ptxi_linter *l, ptxi_question question) {
    return ptxi_trials_of(l) ? ptxi_find_witness(l->trials, &question) : NULL;
}

void ptxi_note_callee(ptxi_linter *l, const ptxi_access *access) {
    if (access->statement != ptxi_statement_at(l->flow, access->instruction))
        ptxi_note(&l->report, ptxi_statement_span(access->statement),
                  "the call passes the address to this %s", ptxi_text_of(access->statement));
}
