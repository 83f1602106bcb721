/* Matrix products of a warpgroup. Each warp computes its 16 rows when it issues the instruction.
 * The checker holds the operands and the results to be in use until the wait. */
#include "execute/matrix/fragment.h"
#include "execute/matrix/tile.h"

static ptxi_product product_of(const ptxi_op *op) {
    const ptxi_modes *modes = op->decoded->modes;
    ptxi_product p = ptxi_product_of(modes);
    p.m = 16;
    p.d_type = p.c_type = modes->types[0];
    p.a.type = modes->types[1];
    p.b.type = modes->types[2];
    return p;
}

/* Its transposition is a literal, so it can be read at any time. */
static ptxi_tile tile_of(const ptxi_task *task, const ptxi_product *p, bool is_a) {
    ptxi_warp *w = task->by.w;
    ptxi_tile tile = {is_a ? task->product.a : task->product.b, w->block->rank,
                      .bits = ptxi_container_bits(p->modes, p->a.type),
                      .is_transposed =
                          ptxi_named_value(w, task->by.op, is_a ? "trans_a" : "trans_b", 0, 0)};
    tile.first_line = is_a ? w->index % PTXI_WARPGROUP_WARPS * p->m : 0;
    tile.lines = is_a ? p->m : p->n;
    tile.length = is_a && p->is_sparse ? p->k / 2 : p->k;
    tile.elements = is_a ? p->a.elements : p->b.elements;
    tile.line_step = is_a ? p->k : 1;
    tile.element_step = is_a ? 1 : p->n;
    return tile;
}

/* The warps wait together, so one can stand for all as the reader of b. */
static void touch_operands(ptxi_task *task) {
    ptxi_product p = product_of(task->by.op);
    ptxi_tile a = tile_of(task, &p, true);
    ptxi_tile b = tile_of(task, &p, false);
    if (ptxi_arg_named(task->by.op, "a_desc"))
        ptxi_touch_tile(task, &a);
    if (task->by.w->index % PTXI_WARPGROUP_WARPS == 0)
        ptxi_touch_tile(task, &b);
}

static bool read_factors(const ptxi_task *task, ptxi_product *p) {
    ptxi_actor by = task->by;
    const ptxi_arg *registers = ptxi_arg_named(by.op, "a");
    ptxi_tile a = tile_of(task, p, true);
    ptxi_tile b = tile_of(task, p, false);
    if (registers)
        ptxi_read_fragment(by.w, ptxi_fragment_of_a(p, registers));
    if ((!registers && !ptxi_read_tile(by, &a)) || !ptxi_read_tile(by, &b))
        return false;
    if (p->is_sparse)
        ptxi_read_sparsity(by.w, by.op, p);
    p->a.is_negated = ptxi_named_value(by.w, by.op, "scale_a", by.lane, 1) != 1;
    p->b.is_negated = ptxi_named_value(by.w, by.op, "scale_b", by.lane, 1) != 1;
    return true;
}

PTXI_HANDLER(wgmma) {
    ptxi_product p = product_of(op);
    if (!ptxi_converge(w, op, mask) || !ptxi_prepare_product(w->worker, &p))
        return NULL;
    unsigned lane = ptxi_first_lane(mask);
    ptxi_task task = {touch_operands, {w, op, lane}, .queue = PTXI_WGMMAS};
    task.product.a = ptxi_named_value(w, op, "a_desc", lane, 0);
    task.product.b = ptxi_named_value(w, op, "b_desc", lane, 0);
    if (!read_factors(&task, &p) || (w->checks && !ptxi_start_task(&task)))
        return NULL;
    ptxi_fragment d = ptxi_fragment_of_c(&p, op->decoded->args, p.d_type);
    if (ptxi_named_value(w, op, "scale_d", lane, 1))
        ptxi_read_fragment(w, d);
    else
        memset(p.c, 0, (size_t)p.m * p.n * sizeof *p.c);
    ptxi_multiply_matrices(w, &p);
    ptxi_write_fragment(w, d);
    return op + 1;
}
