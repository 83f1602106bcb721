/* Finds the branches by which threads leave a kernel early, which no barrier then waits for. */
#include "analyze/lint/linter.h"

/* What may happen from the start of a block until its thread ends. */
typedef struct future {
    uint32_t least; /* The span, in the dominator tree's preorder, of the blocks on the way. */
    uint32_t greatest;
    bool cooperates; /* It meets a barrier, reads shared memory or returns to a caller. */
} future;

static void mark_cooperation(const ptxi_linter *l, ptxi_lists barriers, future *futures) {
    const ptx_flow *flow = l->flow;
    for (size_t i = 0; i < l->accesses.count; i++) {
        const ptxi_access *access = &l->accesses.items[i];
        futures[flow->instructions[access->instruction].block].cooperates |=
            ptxi_space_reached(flow, access) == PTX_SHARED && access->access & PTX_ACCESS_LOAD;
    }
    for (uint32_t block = 0; block < flow->graph.count; block++) {
        uint32_t last = ptxi_last_instruction(flow, block);
        futures[block].cooperates |= ptxi_length(barriers, block) != 0;
        futures[block].least = futures[block].greatest = flow->dominators.enter[block];
        PTXI_EACH_ITEM (next, flow->graph.successors, block) {
            uint32_t place = flow->dominators.enter[*next];
            bool exits = *next == ptxi_exit_block(flow) && last != PTXI_NONE &&
                         flow->instructions[last].effects & PTX_EFFECT_EXIT;
            if (exits || flow->blocks[*next].only_exits)
                continue;
            futures[block].cooperates |= *next == ptxi_exit_block(flow);
            futures[block].least = place < futures[block].least ? place : futures[block].least;
            futures[block].greatest =
                place > futures[block].greatest ? place : futures[block].greatest;
        }
    }
}

static future *find_futures(const ptxi_linter *l, ptxi_lists barriers) {
    ptx_flow *flow = l->flow;
    future *futures = PTXI_TAKE(&flow->work, flow->graph.count, future);
    if (!futures)
        return NULL;
    mark_cooperation(l, barriers, futures);
    for (uint32_t i = flow->dominators.reached; i-- > 1;) {
        const future *own = &futures[flow->dominators.order[i]];
        future *above = &futures[flow->dominators.parent[flow->dominators.order[i]]];
        above->cooperates |= own->cooperates;
        above->least = own->least < above->least ? own->least : above->least;
        above->greatest = own->greatest > above->greatest ? own->greatest : above->greatest;
    }
    return futures;
}

/* Whether a block begins an early exit: threads branch to it, never cooperate again, and are not
 * joined by threads that took another path. */
static bool is_early_exit(const ptx_flow *flow, const future *futures, uint32_t block) {
    const ptxi_tree *tree = &flow->dominators;
    if (flow->blocks[block].only_exits)
        return true;
    if (block == ptxi_exit_block(flow) || futures[block].cooperates ||
        futures[block].least < tree->enter[block] ||
        futures[block].greatest >= tree->enter[block] + tree->size[block])
        return false;
    PTXI_EACH_ITEM (from, flow->graph.predecessors, block)
        if (!ptxi_forks(flow, *from) && !ptxi_dominates(tree, block, *from))
            return false;
    return true;
}

static void weigh_edges(const ptx_flow *flow, uint32_t fork, const bool *is_exit,
                        uint8_t *weights) {
    ptxi_lists successors = flow->graph.successors;
    bool exits = flow->instructions[ptxi_last_instruction(flow, fork)].effects & PTX_EFFECT_EXIT;
    bool some_stay = false;
    PTXI_EACH_ITEM (next, successors, fork)
        some_stay |= !is_exit[*next];
    for (uint32_t edge = successors.first[fork]; edge < successors.first[fork + 1]; edge++) {
        uint32_t next = successors.items[edge];
        if (some_stay && (is_exit[next] || (exits && next == ptxi_exit_block(flow))))
            weights[edge] = flow->decisions[fork] ? PTXI_EDGE_LAST_SPARE : PTXI_EDGE_FIRST_SPARE;
    }
}

/* Threads that leave are no longer waited for, so their edges count only as a loop's last way
 * out. Where a loop has several, one that all threads take together is preferred. */
uint8_t *ptxi_weigh_early_exits(const ptxi_linter *l, ptxi_lists barriers) {
    ptx_flow *flow = l->flow;
    ptxi_lists successors = flow->graph.successors;
    const future *futures = find_futures(l, barriers);
    bool *is_exit = PTXI_TAKE(&flow->work, flow->graph.count, bool);
    uint8_t *weights = PTXI_TAKE(&flow->work, successors.first[flow->graph.count], uint8_t);
    if (flow->work.failed)
        return NULL;
    for (uint32_t block = 0; block < flow->graph.count; block++)
        is_exit[block] = is_early_exit(flow, futures, block);
    for (uint32_t block = 0; block < flow->graph.count; block++)
        if (ptxi_forks(flow, block))
            weigh_edges(flow, block, is_exit, weights);
    return weights;
}
