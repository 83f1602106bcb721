#include "analyze/slice.h"

/* Which of a header's two predecessors closes its loop, or PTXI_NONE. */
static uint32_t latch_slot(const ptx_flow *flow, uint32_t header) {
    const uint32_t *from = ptxi_items(flow->graph.predecessors, header);
    if (flow->blocks[header].loop != header || ptxi_length(flow->graph.predecessors, header) != 2)
        return PTXI_NONE;
    return ptxi_goes_back(flow, from[1], header);
}

uint32_t ptxi_counter_source(const ptxi_slice *slice, uint32_t value, bool from_loop) {
    const ptx_flow *flow = slice->flow;
    const ptxi_value *merged = &flow->values.items[value];
    uint32_t slot = merged->kind == PTX_SSA_MERGED ? latch_slot(flow, merged->block) : PTXI_NONE;
    if (slot == PTXI_NONE || !ptxi_is_in_loop(flow, slice->block, merged->block))
        return PTXI_NONE;
    return ptxi_sources(flow, value)[from_loop ? slot : !slot].value;
}

/* The nth value that this one is worked out from, or PTXI_NONE. */
static uint32_t input_of(const ptxi_slice *slice, uint32_t value, uint32_t nth) {
    const ptx_flow *flow = slice->flow;
    uint32_t instruction = flow->values.items[value].instruction;
    if (instruction == PTXI_NONE)
        return nth ? PTXI_NONE : ptxi_counter_source(slice, value, false);
    return nth || ptxi_is_folded(&flow->instructions[instruction])
               ? ptx_flow_use(flow, instruction, nth)
               : PTXI_NONE;
}

static void include(ptxi_slice *slice, uint32_t value) {
    ptxi_pair path[PTXI_SLICE_VALUES]; /* Values, and how many of their inputs have been seen. */
    uint32_t depth = 0;
    do {
        if (value != PTXI_NONE && slice->stamps[value] != slice->stamp) {
            slice->overflows |= slice->count + depth == PTXI_SLICE_VALUES;
            if (slice->overflows)
                return;
            slice->stamps[value] = slice->stamp;
            path[depth++] = (ptxi_pair){value, 0};
        } else if (value == PTXI_NONE && depth) {
            slice->values[slice->count++] = path[--depth].key;
        }
        value = depth ? input_of(slice, path[depth - 1].key, path[depth - 1].item++) : PTXI_NONE;
    } while (depth);
}

static bool add_guard(ptxi_slice *slice, ptxi_conditions *to, uint32_t instruction, bool holds) {
    const ptx_operand *guard = ptxi_guard(slice->flow->instructions[instruction].statement);
    uint32_t value = ptxi_guard_value(slice->flow, instruction);
    if (value == PTXI_NONE || to->count == PTXI_SLICE_CONDITIONS)
        return false;
    to->items[to->count].value = value;
    to->items[to->count++].wanted = holds != ((guard->flags & PTX_FLAG_NOT) != 0);
    include(slice, value);
    return true;
}

static bool add_edge(ptxi_slice *slice, ptxi_conditions *to, uint32_t from, uint32_t block) {
    const ptx_flow *flow = slice->flow;
    if (!ptxi_forks(flow, from))
        return true;
    return ptxi_length(flow->graph.successors, from) == 2 &&
           add_guard(slice, to, ptxi_last_instruction(flow, from),
                     *ptxi_items(flow->graph.successors, from) == block);
}

/* Climbs the dominator tree. A loop that has to end sets no condition on what follows it. */
static bool add_path(ptxi_slice *slice, ptxi_conditions *to, uint32_t top, uint32_t block,
                     int64_t *budget) {
    const ptx_flow *flow = slice->flow;
    for (; block != top; block = flow->dominators.parent[block]) {
        uint32_t above = flow->dominators.parent[block];
        uint32_t loop = flow->blocks[above].loop;
        bool has_one_way_in = ptxi_length(flow->graph.predecessors, block) == 1 ||
                              latch_slot(flow, block) != PTXI_NONE;
        bool is_sure =
            ptxi_dominates(&flow->post_dominators, block, above) &&
            (!has_one_way_in || loop == PTXI_NONE || !ptxi_is_in_loop(flow, block, loop));
        if (!ptxi_spend(budget, 1) ||
            !(is_sure || (has_one_way_in && add_edge(slice, to, above, block))))
            return false;
    }
    return true;
}

static uint32_t innermost_counted_loop(const ptxi_slice *slice) {
    const ptx_flow *flow = slice->flow;
    uint32_t loop = PTXI_NONE;
    for (uint32_t i = 0; i < slice->count; i++) {
        uint32_t block = flow->values.items[slice->values[i]].block;
        if (ptxi_counter_source(slice, slice->values[i], true) != PTXI_NONE &&
            (loop == PTXI_NONE || flow->dominators.rank[block] > flow->dominators.rank[loop]))
            loop = block;
    }
    return loop;
}

static bool add_next_iteration(ptxi_slice *slice, int64_t *budget) {
    const ptx_flow *flow = slice->flow;
    uint32_t slot = slice->loop == PTXI_NONE ? PTXI_NONE : latch_slot(flow, slice->loop);
    if (slot == PTXI_NONE)
        return false;
    uint32_t latch = ptxi_items(flow->graph.predecessors, slice->loop)[slot];
    if (!add_edge(slice, &slice->to_repeat, latch, slice->loop) ||
        !add_path(slice, &slice->to_repeat, slice->loop, latch, budget))
        return false;
    for (uint32_t i = 0; i < slice->count; i++)
        if (flow->values.items[slice->values[i]].block == slice->loop)
            include(slice, ptxi_counter_source(slice, slice->values[i], true));
    return true;
}

bool ptxi_cut_slice(ptxi_slice *slice, uint32_t instruction, const ptx_operand *operand,
                    int64_t *budget) {
    const ptx_flow *flow = slice->flow;
    slice->stamp++;
    slice->block = flow->instructions[instruction].block;
    slice->count = slice->to_reach.count = slice->to_repeat.count = 0;
    slice->overflows = false;
    include(slice, ptxi_value_read(flow, instruction, operand));
    slice->loop = operand ? innermost_counted_loop(slice) : flow->blocks[slice->block].loop;
    const ptx_operand *guard = ptxi_guard(flow->instructions[instruction].statement);
    bool is_clear =
        (!guard || guard == operand || add_guard(slice, &slice->to_reach, instruction, true)) &&
        add_path(slice, &slice->to_reach, 0, slice->block, budget);
    slice->repeats = is_clear && add_next_iteration(slice, budget);
    ptxi_spend(budget, slice->overflows ? PTXI_SLICE_VALUES : slice->count);
    return is_clear && !slice->overflows;
}
