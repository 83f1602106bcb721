/* Which values differ between the threads of a block. Taint passes from operands to results, from
 * a branch to the merges where its paths meet, and from a loop's exit to the values that are used
 * after it, since threads then leave it in different iterations. */
#include "analyze/flow.h"

#include "isa/isa.h"

typedef struct tainter {
    ptx_flow *flow;
    ptxi_tree reconvergence;
    ptxi_region region;
    ptxi_taint *inputs;          /* By instruction: what its results have been given. */
    PTXI_ARRAY(uint32_t) values; /* The worklist: those whose taint has changed. */
    PTXI_ARRAY(uint32_t) forks;  /* Likewise, blocks. */
    int64_t budget;
} tainter;

static ptxi_taint without_axes(ptxi_taint taint) {
    return taint & ~(ptxi_taint)PTXI_TAINT_AXES;
}

static bool is_fixed(const ptxi_number *number) {
    return number->flags && number->low == number->high && !number->stride;
}

static void taint_value(tainter *t, uint32_t value, ptxi_taint taint, uint32_t cause) {
    ptx_flow *flow = t->flow;
    if (!(taint & ~flow->taints[value]) || is_fixed(&flow->numbers[value]))
        return;
    if (!(flow->taints[value] & PTXI_TAINT_THREAD))
        flow->causes[value] = cause == PTXI_NONE ? value : cause;
    flow->taints[value] |= taint;
    (void)PTXI_ADD(&flow->work, &t->values, value);
}

static void taint_results(tainter *t, uint32_t instruction, ptxi_taint taint, uint32_t cause) {
    if (!(taint & ~t->inputs[instruction]))
        return;
    t->inputs[instruction] |= taint;
    PTXI_EACH_DEFINITION (value, t->flow, instruction)
        taint_value(t, value, taint, cause);
}

static void taint_fork(tainter *t, uint32_t block, ptxi_taint taint, uint32_t cause) {
    ptx_flow *flow = t->flow;
    if (!ptxi_forks(flow, block) || !(taint & ~flow->decisions[block]))
        return;
    if (!(flow->decisions[block] & PTXI_TAINT_THREAD))
        flow->decision_causes[block] = cause;
    if (without_axes(taint & ~flow->decisions[block]))
        (void)PTXI_ADD(&flow->work, &t->forks, block);
    flow->decisions[block] |= taint;
}

/* Whether a thread index is still an unlimited one after this instruction. */
static bool keeps_index(const ptxi_instruction *instruction) {
    switch (instruction->statement->mnemonic->words.opcode) {
    case PTX_OP_MIN:
    case PTX_OP_REM:
    case PTX_OP_SELP:
        return false;
    case PTX_OP_AND:
        return instruction->signature->operands[0].type == PTX_PRED;
    default:
        return !(instruction->effects &
                 ~(uint32_t)(PTX_EFFECT_READS_CARRY | PTX_EFFECT_WRITES_CARRY));
    }
}

static bool reaches_result(const ptx_flow *flow, const ptxi_use *use) {
    const ptxi_callee *callee = ptxi_callee_of(flow, use->user);
    if (use->role == PTXI_ROLE_ARGUMENT)
        return callee && callee->result & ptxi_parameter_taint(use->nth);
    return use->role == PTXI_ROLE_GUARD ||
           !(flow->instructions[use->user].effects & PTX_EFFECT_BLOCK_UNIFORM);
}

static void taint_user(tainter *t, const ptxi_use *use, ptxi_taint taint, uint32_t cause) {
    ptx_flow *flow = t->flow;
    if (use->role == PTXI_ROLE_MERGED) {
        uint32_t block = flow->values.items[use->user].block;
        taint_value(t, use->user, flow->blocks[block].loop == block ? taint : without_axes(taint),
                    cause);
        return;
    }
    const ptxi_instruction *instruction = &flow->instructions[use->user];
    if (instruction->effects & PTX_EFFECT_RETURN && use->role == PTXI_ROLE_DATA)
        flow->result_taint |= without_axes(taint);
    else if (use->user == ptxi_last_instruction(flow, instruction->block) &&
             (use->role == PTXI_ROLE_GUARD || instruction->effects & PTX_EFFECT_BRANCH))
        taint_fork(t, instruction->block, taint, cause);
    bool is_index = !ptxi_guard(instruction->statement) && keeps_index(instruction);
    if (reaches_result(flow, use))
        taint_results(t, use->user, is_index ? taint : without_axes(taint), cause);
}

/* Whether the paths from the fork can bring different values to a merge. */
static bool merges_paths(const tainter *t, uint32_t fork, uint32_t value) {
    const ptx_flow *flow = t->flow;
    const ptxi_use *source = ptxi_sources(flow, value);
    uint32_t first = PTXI_NONE;
    PTXI_EACH_ITEM (from, flow->graph.predecessors, flow->values.items[value].block) {
        uint32_t brought = source++->value;
        if (*from != fork && (!t->region.sides[*from] || *from == t->reconvergence.parent[fork]))
            continue;
        if (first != PTXI_NONE && first != brought)
            return true;
        first = brought;
    }
    return false;
}

static void taint_joins(tainter *t, uint32_t fork, uint32_t block, ptxi_taint taint) {
    const ptx_flow *flow = t->flow;
    /* All the targets of a brx.idx but its first share a side. */
    bool is_join =
        t->region.sides[block] == PTXI_BOTH_SIDES || ptxi_length(flow->graph.successors, fork) > 2;
    if (!is_join || !ptxi_dominates(&flow->dominators, flow->dominators.parent[block], fork))
        return;
    PTXI_EACH_ITEM (value, flow->merges, block)
        if (ptxi_spend(&t->budget, ptxi_length(flow->graph.predecessors, block)) &&
            merges_paths(t, fork, *value))
            taint_value(t, *value, taint, flow->decision_causes[fork]);
}

/* Whether a block is only ever reached by threads that have stayed in the fork's cycle. */
static bool is_within_cycle(const tainter *t, uint32_t fork, uint32_t block) {
    uint8_t sides = t->region.sides[block];
    return sides && !(sides & ~t->region.sides[fork]) && block != t->reconvergence.parent[fork];
}

static void taint_late_users(tainter *t, uint32_t fork, uint32_t value, ptxi_taint taint) {
    const ptx_flow *flow = t->flow;
    if (is_fixed(&flow->numbers[value]) || !(taint & ~flow->taints[value]) ||
        !ptxi_spend(&t->budget, ptxi_length(flow->users, value)))
        return;
    PTXI_EACH_ITEM (user, flow->users, value) {
        const ptxi_use *use = &flow->uses.items[*user];
        if (!is_within_cycle(t, fork, ptxi_block_of_use(flow, use)))
            taint_user(t, use, taint, flow->decision_causes[fork]);
    }
}

static void taint_live_outs(tainter *t, uint32_t fork, uint32_t block, ptxi_taint taint) {
    const ptx_flow *flow = t->flow;
    uint32_t first = flow->instructions[flow->blocks[block].first].first_value;
    uint32_t end = flow->instructions[flow->blocks[block + 1].first].first_value;
    if (!ptxi_spend(&t->budget, end - first + ptxi_length(flow->merges, block)))
        return;
    PTXI_EACH_ITEM (value, flow->merges, block)
        taint_late_users(t, fork, *value, taint);
    for (uint32_t value = first; value < end; value++)
        taint_late_users(t, fork, value, taint);
}

static void follow_fork(tainter *t, uint32_t fork) {
    ptx_flow *flow = t->flow;
    uint32_t ways_on = 0;
    PTXI_EACH_ITEM (next, flow->graph.successors, fork)
        ways_on += !flow->blocks[*next].only_exits;
    if (ways_on < 2)
        return;
    ptxi_taint taint = without_axes(flow->decisions[fork]);
    if (t->reconvergence.parent[fork] == ptxi_exit_block(flow))
        flow->result_taint |= taint;
    ptxi_find_region(flow, fork, t->reconvergence.parent[fork], &t->region, &t->budget);
    for (uint32_t i = 0; i < t->region.count; i++) {
        uint32_t block = t->region.blocks[i];
        taint_joins(t, fork, block, taint);
        if (t->region.sides[fork] && is_within_cycle(t, fork, block))
            taint_live_outs(t, fork, block, taint);
    }
}

static ptxi_taint input_taint(const ptx_flow *flow, uint32_t reg) {
    ptxi_symbol_item name = ptxi_register_name(flow, reg);
    if (name.symbol->kind != PTX_SYMBOL_SPECIAL_REGISTER)
        return flow->function->kind == PTX_FUNCTION_ENTRY
                   ? 0
                   : ptxi_parameter_taint(flow->parameter_of[reg]);
    if (name.symbol->special == PTX_SREG_TID && name.index < 3)
        return PTXI_TAINT_THREAD | PTXI_TAINT_X << name.index;
    unsigned variation = ptxi_special_info_of(name.symbol->special)->variation;
    if (variation == PTXI_VARIES_TIME)
        return PTXI_TAINT_UNKNOWN;
    return variation >= PTXI_VARIES_WARP ? PTXI_TAINT_THREAD : 0;
}

/* A generic address may be that of a thread's own memory. */
static bool may_load_own_memory(const ptx_flow *flow, uint32_t instruction) {
    const ptxi_instruction *at = &flow->instructions[instruction];
    for (size_t i = 0; i < at->signature->count; i++)
        if (at->signature->operands[i].spec->shape == PTXI_SHAPE_ADDRESS &&
            !at->signature->operands[i].space) {
            ptxi_number address = ptxi_operand_number(flow, flow->numbers, instruction,
                                                      &ptxi_operands(at->statement)[i]);
            return address.space == PTX_LOCAL || (!address.space && !address.base);
        }
    return false;
}

/* An atomic, or the election of one thread, tells threads apart whatever its operands are. */
static ptxi_taint own_taint(const ptx_flow *flow, uint32_t instruction) {
    const ptxi_instruction *at = &flow->instructions[instruction];
    const ptxi_callee *callee = ptxi_callee_of(flow, instruction);
    if (at->effects & PTX_EFFECT_CALL)
        return callee ? callee->result & (PTXI_TAINT_THREAD | PTXI_TAINT_UNKNOWN)
                      : PTXI_TAINT_UNKNOWN;
    if (at->effects & PTX_EFFECT_ATOMIC || at->statement->mnemonic->words.opcode == PTX_OP_ELECT)
        return PTXI_TAINT_THREAD;
    if (at->effects & PTX_EFFECT_VARYING ||
        (at->effects & PTX_EFFECT_LOAD && may_load_own_memory(flow, instruction)))
        return PTXI_TAINT_UNKNOWN;
    return 0;
}

static void seed(tainter *t) {
    const ptx_flow *flow = t->flow;
    for (uint32_t instruction = 0; instruction < flow->instruction_count; instruction++)
        if (flow->instructions[instruction].effects &&
            ptxi_is_reachable(flow, flow->instructions[instruction].block))
            taint_results(t, instruction, own_taint(flow, instruction), PTXI_NONE);
    for (uint32_t value = flow->instructions[flow->instruction_count].first_value;
         value < flow->values.count; value++)
        if (flow->values.items[value].kind == PTX_SSA_INPUT)
            taint_value(t, value, input_taint(flow, flow->values.items[value].reg), PTXI_NONE);
}

static bool find_reconvergence(tainter *t) {
    ptx_flow *flow = t->flow;
    ptxi_lists successors = flow->graph.successors;
    uint8_t *weights = PTXI_TAKE(&flow->work, successors.first[flow->graph.count], uint8_t);
    bool drops = false;
    for (uint32_t block = 0; weights && block < flow->graph.count; block++)
        for (uint32_t edge = successors.first[block]; edge < successors.first[block + 1]; edge++)
            if (ptxi_forks(flow, block) && flow->blocks[successors.items[edge]].only_exits) {
                weights[edge] = PTXI_EDGE_DROPPED;
                drops = true;
            }
    t->reconvergence = flow->post_dominators;
    return weights && (!drops || ptxi_find_reconvergence(flow, weights, &t->reconvergence));
}

bool ptxi_find_taints(ptx_flow *flow) {
    ptxi_work *work = &flow->work;
    tainter t = {.flow = flow, .budget = 4 * ptxi_budget(flow)};
    flow->taints = PTXI_TAKE(work, flow->values.count, ptxi_taint);
    flow->causes = ptxi_take_indices(work, flow->values.count);
    flow->decisions = PTXI_TAKE(work, flow->graph.count, ptxi_taint);
    flow->decision_causes = ptxi_take_indices(work, flow->graph.count);
    t.inputs = PTXI_TAKE(work, flow->instruction_count, ptxi_taint);
    if (!ptxi_region_init(flow, &t.region) || !find_reconvergence(&t))
        return false;
    seed(&t);
    while ((t.values.count || t.forks.count) && t.budget >= 0) {
        if (!t.values.count) {
            follow_fork(&t, t.forks.items[--t.forks.count]);
            continue;
        }
        uint32_t value = t.values.items[--t.values.count];
        PTXI_EACH_ITEM (use, flow->users, value)
            taint_user(&t, &flow->uses.items[*use], flow->taints[value], flow->causes[value]);
    }
    return t.budget >= 0 && !work->failed;
}
