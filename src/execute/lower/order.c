/* The order of a function's blocks in its code: reverse postorder, with each loop's blocks
 * together. Then lanes that leave a loop wait beyond it for the others, whatever order the text
 * had. */
#include "execute/lower/lower.h"

/* The loop whose list holds a block, which for a header is the one around its own. The function as
 * a whole is loop `count`. */
static uint32_t parent_of(const ptx_flow *flow, uint32_t block) {
    const ptxi_block *info = &flow->blocks[block];
    uint32_t loop = info->loop == block ? info->outer_loop : info->loop;
    return loop == PTXI_NONE ? flow->graph.count : loop;
}

void ptxi_order_blocks(ptxi_emitter *e) {
    ptx_flow *flow = &e->flow;
    uint32_t count = flow->graph.count;
    ptxi_pairs pairs = {0};
    ptxi_lists members;
    uint32_t *stack = ptxi_take_indices(&flow->work, count);
    e->order = ptxi_take_indices(&flow->work, count);
    for (uint32_t i = flow->dominators.reached; i-- > 0;) {
        uint32_t block = flow->dominators.order[i];
        if (block != ptxi_exit_block(flow))
            (void)PTXI_ADD(&flow->work, &pairs, (ptxi_pair){parent_of(flow, block), block});
    }
    if (!ptxi_group(&flow->work, &pairs, count + 1, &members))
        return;
    uint32_t depth = 0;
    for (uint32_t loop = count;; loop = e->order[e->order_count++] = stack[--depth]) {
        PTXI_EACH_ITEM (member, members, loop)
            stack[depth++] = *member;
        if (!depth)
            break;
    }
    e->order[e->order_count++] = ptxi_exit_block(flow);
}
