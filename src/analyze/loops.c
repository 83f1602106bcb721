/* The nest of natural loops. A cycle with several ways in has no header, and is not one. */
#include "analyze/flow.h"

enum {
    DEEPEST_NEST = 64
};

/* The header of the outermost loop found so far around a block, or else the block. */
static uint32_t outermost(uint32_t *joined, uint32_t block) {
    while (joined[block] != PTXI_NONE) {
        if (joined[joined[block]] != PTXI_NONE)
            joined[block] = joined[joined[block]];
        block = joined[block];
    }
    return block;
}

/* Walks back from the header, skipping each inner loop at once. */
static void gather_loop(ptx_flow *flow, uint32_t header, uint32_t *joined, uint32_t *stack) {
    uint32_t depth = 0;
    stack[depth++] = header;
    while (depth) {
        uint32_t block = stack[--depth];
        PTXI_EACH_ITEM (from, flow->graph.predecessors, block) {
            if (!ptxi_dominates(&flow->dominators, header, *from))
                continue;
            flow->blocks[header].loop = header;
            uint32_t member = outermost(joined, *from);
            if (member == header)
                continue;
            joined[member] = header;
            if (flow->blocks[member].loop == member)
                flow->blocks[member].outer_loop = header;
            else
                flow->blocks[member].loop = header;
            stack[depth++] = member;
        }
    }
}

bool ptxi_find_loops(ptx_flow *flow) {
    uint32_t *joined = ptxi_take_indices(&flow->work, flow->graph.count);
    uint32_t *stack = ptxi_take_indices(&flow->work, flow->graph.count);
    if (flow->work.failed)
        return false;
    for (uint32_t block = 0; block < flow->graph.count; block++)
        flow->blocks[block].loop = flow->blocks[block].outer_loop = PTXI_NONE;
    for (uint32_t i = flow->dominators.reached; i-- > 0;)
        gather_loop(flow, flow->dominators.order[i], joined, stack);
    return true;
}

bool ptxi_is_in_loop(const ptx_flow *flow, uint32_t block, uint32_t header) {
    uint32_t loop = flow->blocks[block].loop;
    for (int depth = 0; loop != PTXI_NONE && depth < DEEPEST_NEST; depth++) {
        if (loop == header)
            return true;
        loop = flow->blocks[loop].outer_loop;
    }
    return false;
}
