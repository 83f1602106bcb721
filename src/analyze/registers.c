/* What each instruction reads and writes, as its signature says. */
#include "analyze/flow.h"

#include "isa/isa.h"
#include "sema/memory.h"

/* No legal instruction goes beyond these. */
enum {
    DEEPEST_OPERAND = 3,
    MOST_RESULTS = 1024
};

typedef struct collector {
    ptx_flow *flow;
    uint32_t instruction;
    unsigned access;
    ptxi_role role;
    uint16_t nth;
} collector;

/* A kernel's own parameters are memory. Those that it stores to or passes on are for calls. */
static bool is_call_slot(const collector *c, const ptx_operand *operand) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    if (ptxi_space_of(symbol) != PTX_PARAM)
        return false;
    return c->flow->function->kind != PTX_FUNCTION_ENTRY || c->access & PTX_ACCESS_STORE ||
           c->role == PTXI_ROLE_ARGUMENT ||
           ptxi_find_number(&c->flow->registers, (ptxi_symbol_item){symbol, operand->index}) !=
               PTXI_NONE;
}

bool ptxi_covers_parameter(const ptxi_instruction *instruction, const ptx_operand *address) {
    const ptx_symbol *symbol =
        address->kind == PTX_OPERAND_ADDRESS ? ptxi_symbol_of(address) : NULL;
    return symbol && ptxi_space_of(symbol) == PTX_PARAM && !ptxi_offset_of(address) &&
           ptx_variable_bytes(symbol->variable) ==
               ptxi_data_bytes(instruction->statement->mnemonic->words);
}

static void add_use(const collector *c, const ptx_operand *operand, uint32_t reg, ptxi_role role) {
    (void)PTXI_ADD(&c->flow->work, &c->flow->uses,
                   (ptxi_use){operand, reg, PTXI_NONE, c->instruction, c->nth, (uint8_t)role});
}

static void add_definition(const collector *c, uint32_t reg, bool is_partial) {
    ptx_flow *flow = c->flow;
    const ptxi_instruction *instruction = &flow->instructions[c->instruction];
    uint32_t kept = PTXI_NONE;
    if (is_partial || ptxi_guard(instruction->statement)) {
        kept = (uint32_t)flow->uses.count;
        add_use(c, NULL, reg, PTXI_ROLE_KEPT);
    }
    (void)PTXI_ADD(&flow->work, &flow->values,
                   (ptxi_value){reg, instruction->block, c->instruction, kept, PTX_SSA_WRITTEN});
}

static uint32_t number_of(ptx_flow *flow, const ptx_symbol *symbol, uint32_t index) {
    return ptxi_give_number(&flow->work, &flow->registers, (ptxi_symbol_item){symbol, index});
}

/* The first store to a slot begins it, however little it covers. */
static void collect_slot_access(const collector *c, const ptx_operand *address) {
    size_t known = c->flow->registers.names.count;
    uint32_t reg = number_of(c->flow, ptxi_symbol_of(address), address->index);
    if (c->access & PTX_ACCESS_STORE)
        add_definition(c, reg,
                       reg < known &&
                           !ptxi_covers_parameter(&c->flow->instructions[c->instruction], address));
    else
        add_use(c, address, reg, PTXI_ROLE_DATA);
}

static void collect_name(const collector *c, const ptx_operand *operand) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    if (!symbol)
        return;
    ptx_selector selector = ptxi_selector_of(operand);
    bool is_address = operand->kind == PTX_OPERAND_ADDRESS;
    c->flow->is_valid &= symbol->kind != PTX_SYMBOL_UNDECLARED;
    if (symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER) {
        add_use(c, operand, number_of(c->flow, symbol, PTX_SELECTOR_DIGITS(selector)), c->role);
        return;
    }
    bool is_register = ptxi_space_of(symbol) == PTX_REG;
    if (!is_register && !is_call_slot(c, operand))
        return;
    if (!is_register && is_address) {
        collect_slot_access(c, operand);
        return;
    }
    uint32_t reg = number_of(c->flow, symbol, operand->index);
    bool is_written = !is_address && c->access & PTX_ACCESS_WRITE;
    if (!is_written || c->access & PTX_ACCESS_READ)
        add_use(c, operand, reg, is_address ? PTXI_ROLE_ADDRESS : c->role);
    if (is_written)
        add_definition(c, reg, PTX_SELECTOR_UNIT(selector) == PTX_SELECT_COMPONENT);
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_OPERAND bounds it.
static void collect(collector c, const ptx_operand *operand, int depth) {
    if (ptxi_has_symbol(operand))
        collect_name(&c, operand);
    if (!ptxi_has_items(operand) || depth == DEEPEST_OPERAND)
        return;
    if (operand->kind == PTX_OPERAND_TUPLE || operand->kind == PTX_OPERAND_ELEMENT)
        c = (collector){c.flow, c.instruction, PTX_ACCESS_READ, PTXI_ROLE_ADDRESS, 0};
    for (uint32_t i = 0; i < operand->count; i++) {
        if (operand->kind == PTX_OPERAND_LIST) {
            c.role = PTXI_ROLE_ARGUMENT;
            c.nth = i < UINT16_MAX ? (uint16_t)i : UINT16_MAX;
        }
        collect(c, &operand->items[i], depth + 1);
    }
}

static void collect_results(const collector *c) {
    PTXI_EACH_STATEMENT (result, &c->flow->function->results)
        if (result->kind == PTX_STATEMENT_VARIABLE)
            add_use(c, NULL, number_of(c->flow, result->symbol, 0), PTXI_ROLE_DATA);
}

static void collect_instruction(ptx_flow *flow, uint32_t index) {
    const ptxi_instruction *instruction = &flow->instructions[index];
    collector c = {flow, index, PTX_ACCESS_READ, PTXI_ROLE_GUARD, 0};
    if (ptxi_guard(instruction->statement))
        collect(c, ptxi_guard(instruction->statement), 0);
    c.role = PTXI_ROLE_DATA;
    for (size_t i = 0; i < instruction->signature->count; i++) {
        c.access = instruction->signature->operands[i].spec->access;
        collect(c, &ptxi_operands(instruction->statement)[i], 0);
    }
    if (instruction->effects & PTX_EFFECT_READS_CARRY)
        add_use(&c, NULL, number_of(flow, NULL, 0), PTXI_ROLE_DATA);
    if (instruction->effects & PTX_EFFECT_WRITES_CARRY)
        add_definition(&c, number_of(flow, NULL, 0), false);
    if (instruction->effects & PTX_EFFECT_RETURN)
        collect_results(&c);
}

static bool number_parameters(ptx_flow *flow) {
    flow->parameter_of = ptxi_take_indices(&flow->work, flow->registers.names.count);
    if (flow->work.failed)
        return false;
    uint32_t nth = 0;
    PTXI_EACH_STATEMENT (parameter, &flow->function->parameters) {
        if (parameter->kind != PTX_STATEMENT_VARIABLE)
            continue;
        uint32_t reg = ptxi_find_number(&flow->registers, (ptxi_symbol_item){parameter->symbol, 0});
        if (reg != PTXI_NONE)
            flow->parameter_of[reg] = nth;
        nth++;
    }
    return true;
}

bool ptxi_find_registers(ptx_flow *flow) {
    size_t instructions = flow->instruction_count;
    const ptx_allocator *growing = &flow->work.growing;
    if (!PTXI_RESERVE(growing, &flow->uses, instructions * 5 / 2 + 1) ||
        !PTXI_RESERVE(growing, &flow->values, instructions * 3 / 2 + 1) ||
        !PTXI_RESERVE(growing, &flow->registers.names, instructions + 8))
        return false;
    int64_t budget = ptxi_budget(flow);
    for (uint32_t index = 0; !flow->work.failed; index++) {
        flow->instructions[index].first_use = (uint32_t)flow->uses.count;
        flow->instructions[index].first_value = (uint32_t)flow->values.count;
        if (index == instructions)
            return number_parameters(flow) && flow->is_valid;
        collect_instruction(flow, index);
        if (flow->values.count - flow->instructions[index].first_value > MOST_RESULTS)
            break;
        /* Each return reads every result, which no text has to spell out. */
        if (flow->instructions[index].effects & PTX_EFFECT_RETURN &&
            !ptxi_spend(&budget, flow->uses.count - flow->instructions[index].first_use))
            break;
    }
    return false;
}
