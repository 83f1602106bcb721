/* Reconvergence: where the paths from a fork join again. Threads that exit early never get there,
 * so callers can have the edges of early exits ignored. */
#include "analyze/flow.h"

typedef struct router {
    ptx_flow *flow;
    ptxi_pairs edges;  /* Those that count, reversed. */
    ptxi_lists inward; /* By block: where the kept edges to it come from. */
    bool *reaches_exit;
    uint32_t *stack;
} router;

static void mark_reaches_exit(router *r, uint32_t block) {
    uint32_t depth = 0;
    r->reaches_exit[block] = true;
    r->stack[depth++] = block;
    while (depth) {
        uint32_t to = r->stack[--depth];
        PTXI_EACH_ITEM (from, r->inward, to)
            if (!r->reaches_exit[*from]) {
                r->reaches_exit[*from] = true;
                r->stack[depth++] = *from;
            }
    }
}

static void add_path_to_exit(router *r, uint32_t from, uint32_t to) {
    (void)PTXI_ADD(&r->flow->work, &r->edges, (ptxi_pair){to, from});
    mark_reaches_exit(r, from);
}

static void use_spare_edges(router *r, uint8_t *weights, ptxi_edge_weight weight) {
    const ptx_flow *flow = r->flow;
    ptxi_lists successors = flow->graph.successors;
    for (uint32_t i = flow->dominators.reached; i-- > 0;) {
        uint32_t block = flow->dominators.order[i];
        for (uint32_t edge = successors.first[block]; edge < successors.first[block + 1]; edge++)
            if (!r->reaches_exit[block] && weights[edge] != PTXI_EDGE_KEPT &&
                weights[edge] <= weight && r->reaches_exit[successors.items[edge]]) {
                weights[edge] = PTXI_EDGE_KEPT;
                add_path_to_exit(r, block, successors.items[edge]);
            }
    }
}

static void list_kept_edges(router *r, const uint8_t *weights) {
    ptx_flow *flow = r->flow;
    ptxi_lists successors = flow->graph.successors;
    for (uint32_t block = 0; block < flow->graph.count; block++)
        for (uint32_t edge = successors.first[block]; edge < successors.first[block + 1]; edge++)
            if (ptxi_is_reachable(flow, block) && (!weights || weights[edge] == PTXI_EDGE_KEPT))
                (void)PTXI_ADD(&flow->work, &r->edges, (ptxi_pair){successors.items[edge], block});
}

bool ptxi_find_reconvergence(ptx_flow *flow, uint8_t *weights, ptxi_tree *tree) {
    ptxi_work *work = &flow->work;
    ptxi_digraph reversed = {.count = flow->graph.count, .root = ptxi_exit_block(flow)};
    router r = {.flow = flow};
    r.reaches_exit = PTXI_TAKE(work, reversed.count, bool);
    r.stack = ptxi_take_indices(work, reversed.count);
    list_kept_edges(&r, weights);
    if (!ptxi_group(work, &r.edges, reversed.count, &reversed.successors))
        return false;
    r.inward = reversed.successors;
    mark_reaches_exit(&r, reversed.root);
    if (weights) {
        use_spare_edges(&r, weights, PTXI_EDGE_FIRST_SPARE);
        use_spare_edges(&r, weights, PTXI_EDGE_LAST_SPARE);
    }
    for (uint32_t i = flow->dominators.reached; i-- > 0;)
        if (!r.reaches_exit[flow->dominators.order[i]])
            add_path_to_exit(&r, flow->dominators.order[i], reversed.root);
    if (!ptxi_group(work, &r.edges, reversed.count, &reversed.successors))
        return false;
    ptxi_reverse_pairs(&r.edges);
    return ptxi_group(work, &r.edges, reversed.count, &reversed.predecessors) &&
           ptxi_find_tree(work, &reversed, tree);
}

bool ptxi_region_init(ptx_flow *flow, ptxi_region *region) {
    *region = (ptxi_region){0};
    region->sides = PTXI_TAKE(&flow->work, flow->graph.count, uint8_t);
    /* The list, and after it a stack that may hold each block once for each side. */
    region->blocks = ptxi_take_indices(&flow->work, 3 * (size_t)flow->graph.count);
    return !flow->work.failed;
}

void ptxi_find_region(const ptx_flow *flow, uint32_t fork, uint32_t join, ptxi_region *region,
                      int64_t *budget) {
    ptxi_lists successors = flow->graph.successors;
    uint32_t *stack = region->blocks + flow->graph.count;
    uint32_t depth = 0;
    while (region->count)
        region->sides[region->blocks[--region->count]] = 0;
    for (uint32_t block = fork;; block = stack[--depth]) {
        ptxi_spend(budget, ptxi_length(successors, block));
        for (uint32_t edge = successors.first[block]; edge < successors.first[block + 1]; edge++) {
            uint32_t to = successors.items[edge];
            uint8_t own_side = edge == successors.first[fork] ? 1 : 2;
            uint8_t sides = block == fork ? own_side : region->sides[block];
            if (!(sides & ~region->sides[to]) ||
                (region->weights && region->weights[edge] != PTXI_EDGE_KEPT))
                continue;
            if (!region->sides[to])
                region->blocks[region->count++] = to;
            region->sides[to] |= sides;
            if (to != fork && to != join)
                stack[depth++] = to;
        }
        if (!depth)
            return;
    }
}
