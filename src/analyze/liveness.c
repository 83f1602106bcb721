/* Liveness, one register at a time: a walk back from its reads to its writes. The time taken is
 * the size of the answer. */
#include "analyze/flow.h"

typedef struct walker {
    ptx_flow *flow;
    ptxi_lists reading_blocks; /* By register: those that read it before they write it. */
    uint32_t *earliest;        /* By block: the least rank of any block that may follow it. */
    uint32_t *writes;          /* By block: the latest register found written in it, */
    uint32_t *lives;           /* and found live at its start. */
    ptxi_pairs live;           /* Registers and blocks. Its end is the walk's queue. */
    int64_t budget;
} walker;

static bool find_reads_and_writes(walker *w) {
    ptx_flow *flow = w->flow;
    uint32_t count = (uint32_t)flow->registers.names.count;
    uint32_t *written_in = ptxi_take_indices(&flow->work, count);
    ptxi_pairs reads = {0};
    ptxi_pairs writes = {0};
    if (!written_in || !PTXI_RESERVE(&flow->work.growing, &writes, flow->values.count))
        return false;
    for (uint32_t instruction = 0; instruction < flow->instruction_count; instruction++) {
        uint32_t block = flow->instructions[instruction].block;
        if (!ptxi_is_reachable(flow, block))
            continue;
        PTXI_EACH_USE (use, flow, instruction)
            if (written_in[use->reg] != block)
                (void)PTXI_ADD(&flow->work, &reads, (ptxi_pair){use->reg, block});
        PTXI_EACH_DEFINITION (value, flow, instruction) {
            uint32_t reg = flow->values.items[value].reg;
            if (written_in[reg] != block)
                writes.items[writes.count++] = (ptxi_pair){reg, block};
            written_in[reg] = block;
        }
    }
    return ptxi_group(&flow->work, &reads, count, &w->reading_blocks) &&
           ptxi_group(&flow->work, &writes, count, &flow->writing_blocks);
}

static void find_earliest(walker *w, uint32_t *stack) {
    const ptx_flow *flow = w->flow;
    for (uint32_t rank = 0; rank < flow->dominators.reached; rank++) {
        uint32_t depth = 0;
        stack[depth++] = flow->dominators.order[rank];
        while (depth) {
            uint32_t block = stack[--depth];
            PTXI_EACH_ITEM (from, flow->graph.predecessors, block)
                if (w->earliest[*from] == PTXI_NONE) {
                    w->earliest[*from] = rank;
                    stack[depth++] = *from;
                }
        }
    }
}

/* Marks the blocks that write a register, and returns the least rank of a block that can follow
 * one. Liveness stops there, or a register that is undefined on some path would be live from the
 * entry. */
static uint32_t mark_writes(walker *w, uint32_t reg) {
    const ptx_flow *flow = w->flow;
    uint32_t horizon = flow->parameter_of[reg] == PTXI_NONE ? PTXI_NONE : 0;
    PTXI_EACH_ITEM (block, flow->writing_blocks, reg) {
        w->writes[*block] = reg;
        horizon = w->earliest[*block] < horizon ? w->earliest[*block] : horizon;
    }
    return horizon;
}

static void mark_live(walker *w, uint32_t reg, uint32_t block, uint32_t horizon) {
    if (w->lives[block] == reg || w->flow->dominators.rank[block] < horizon)
        return;
    w->lives[block] = reg;
    (void)PTXI_ADD(&w->flow->work, &w->live, (ptxi_pair){reg, block});
}

static bool walk_register(walker *w, uint32_t reg) {
    const ptx_flow *flow = w->flow;
    if (!ptxi_length(w->reading_blocks, reg))
        return true;
    uint32_t horizon = mark_writes(w, reg);
    size_t next = w->live.count;
    PTXI_EACH_ITEM (block, w->reading_blocks, reg)
        mark_live(w, reg, *block, horizon);
    for (; next < w->live.count; next++) {
        uint32_t block = w->live.items[next].item;
        ptxi_spend(&w->budget, ptxi_length(flow->graph.predecessors, block));
        PTXI_EACH_ITEM (from, flow->graph.predecessors, block)
            if (w->writes[*from] != reg)
                mark_live(w, reg, *from, horizon);
    }
    return w->budget >= 0 && !flow->work.failed;
}

bool ptxi_find_liveness(ptx_flow *flow) {
    ptxi_work *work = &flow->work;
    uint32_t registers = (uint32_t)flow->registers.names.count;
    walker w = {.flow = flow, .budget = ptxi_budget(flow)};
    w.earliest = ptxi_take_indices(work, flow->graph.count);
    w.writes = ptxi_take_indices(work, flow->graph.count);
    w.lives = ptxi_take_indices(work, flow->graph.count);
    uint32_t *stack = ptxi_take_indices(work, flow->graph.count);
    if (work->failed || !find_reads_and_writes(&w))
        return false;
    find_earliest(&w, stack);
    for (uint32_t reg = 0; reg < registers; reg++)
        if (!walk_register(&w, reg))
            return false;
    if (!ptxi_group(work, &w.live, registers, &flow->live_blocks))
        return false;
    ptxi_reverse_pairs(&w.live);
    return ptxi_group(work, &w.live, flow->graph.count, &flow->live_in);
}
