/* Matrix products within a warp: mma, and wmma with its loads and stores. */
#include "execute/check/hooks.h"
#include "execute/matrix/fragment.h"

/* A lane of each four gives a line's scales, or for a, one of a pair for each of its two rows. */
static void read_scales(const ptxi_warp *w, const ptxi_arg *scales, const ptxi_factor *factor,
                        unsigned lines) {
    unsigned byte = (unsigned)ptxi_get(w, scales[1].refs[0], 0) % 4;
    unsigned first = (unsigned)ptxi_get(w, scales[1].refs[1], 0) * (lines / 8);
    for (unsigned line = 0; line < lines; line++) {
        uint32_t word =
            (uint32_t)ptxi_get(w, *scales->refs, line % 8 * 4 + (first + line / 8) % 4) >> 8 * byte;
        memcpy(factor->scales[line], &word, sizeof word);
    }
}

static bool multiply_fragments(ptxi_warp *w, const ptxi_op *op, ptxi_product *p) {
    const ptxi_arg *args = op->decoded->args;
    if (!ptxi_prepare_product(w->worker, p))
        return false;
    ptxi_read_fragment(w, ptxi_fragment_of_a(p, &args[1]));
    ptxi_read_fragment(w, ptxi_fragment_of_b(p, &args[2]));
    ptxi_read_fragment(w, ptxi_fragment_of_c(p, &args[3], p->c_type));
    if (p->is_sparse)
        ptxi_read_sparsity(w, op, p);
    ptxi_unpad(p, &p->a, p->m);
    ptxi_unpad(p, &p->b, p->n);
    if (ptxi_op_has(op, PTX_BLOCK_SCALE)) {
        p->scale_type = p->modes->types[4];
        p->scale_count = ptxi_op_has(op, PTX_KIND_MXF8F6F4)  ? 1
                         : ptxi_op_has(op, PTX_SCALE_VEC_4X) ? 4
                                                             : 2;
        read_scales(w, ptxi_arg_named(op, "scale_a"), &p->a, p->m);
        read_scales(w, ptxi_arg_named(op, "scale_b"), &p->b, p->n);
    }
    ptxi_multiply_matrices(w, p);
    ptxi_write_fragment(w, ptxi_fragment_of_c(p, &args[0], p->d_type));
    return true;
}

/* ---- .m8n8k4 of .f16, in which each of four sets of eight lanes has a product of its own ---- */

static unsigned lane_of(unsigned set, unsigned member) {
    return set * 4 + member % 4 + member / 4 * 16;
}

static uint32_t element_of(const ptxi_warp *w, const ptxi_arg *arg, unsigned lane, unsigned index,
                           unsigned bits) {
    return (uint32_t)ptxi_low_bits(
        ptxi_get(w, arg->refs[index * bits / 32], lane) >> index * bits % 32, bits);
}

static unsigned small_cell(ptx_modifier type, unsigned member, unsigned i) {
    return type == PTX_F16 ? member * 8 + i : ((member & 5) + (i & 2)) * 8 + (i & 5) + (member & 2);
}

static void read_small(const ptxi_warp *w, const ptxi_op *op, const ptxi_product *p, unsigned set) {
    const ptxi_arg *args = op->decoded->args;
    for (unsigned member = 0; member < 8; member++)
        for (unsigned i = 0; i < 8; i++) {
            unsigned lane = lane_of(set, member);
            unsigned across = (member & 4) + i % 4;
            p->a.elements[p->modes->layouts[0] == PTX_ROW ? member * 4 + i % 4
                                                          : across * 4 + member % 4] =
                element_of(w, &args[1], lane, i % 4, 16);
            p->b.elements[p->modes->layouts[1] == PTX_COL ? i % 4 * 8 + member
                                                          : member % 4 * 8 + across] =
                element_of(w, &args[2], lane, i % 4, 16);
            p->c[small_cell(p->c_type, member, i)] =
                element_of(w, &args[3], lane, i, ptx_type_bits(p->c_type));
        }
}

static bool multiply_small(ptxi_warp *w, const ptxi_op *op, ptxi_product *p) {
    const ptxi_ref *d = op->decoded->args->refs;
    if (!ptxi_prepare_product(w->worker, p))
        return false;
    for (unsigned set = 0; set < 4; set++) {
        read_small(w, op, p, set);
        ptxi_multiply_matrices(w, p);
        for (unsigned member = 0; member < 8; member++)
            for (unsigned i = 0; i < op->decoded->args->count; i++) {
                const uint32_t *cell =
                    &p->c[small_cell(p->d_type, member, p->d_type == PTX_F16 ? 2 * i : i)];
                ptxi_set(w, d[i], lane_of(set, member),
                         p->d_type == PTX_F16 ? cell[0] | cell[1] << 16 : *cell);
            }
    }
    return true;
}

/* wmma.mma of .f16 names only the accumulators' types. */
PTXI_HANDLER(mma) {
    if (!ptxi_converge(w, op, mask))
        return NULL;
    const ptx_modifier *types = op->decoded->modes->types;
    ptxi_product p = ptxi_product_of(op->decoded->modes);
    p.d_type = types[0];
    p.a.type = types[2] ? types[1] : PTX_F16;
    p.b.type = types[2] ? types[2] : PTX_F16;
    p.c_type = types[2] ? types[3] : types[1];
    bool is_small = p.m == 8 && p.k == 4 && p.a.type == PTX_F16;
    return (is_small ? multiply_small : multiply_fragments)(w, op, &p) ? op + 1 : NULL;
}

/* ---- wmma's loads and stores ---- */

static void move_line(const ptxi_fragment *f, uint8_t *bytes, size_t first, size_t step,
                      size_t count, bool is_store) {
    size_t words = f->bits == 64 ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t *element = f->elements + words * (first + i * step);
        if (is_store)
            memcpy(bytes + i * f->bits / 8, element, f->bits / 8);
        else if (f->bits == 64)
            memcpy(element, bytes + i * 8, 8);
        else
            *element = ptxi_packed_element(bytes, i, f->bits);
    }
}

/* Memory has the fragment's lines end to end, or else with `is_across`, its other dimension. */
static bool move_lines(ptxi_actor by, const ptxi_fragment *f, bool is_across, bool is_store) {
    ptxi_pointer pointer = ptxi_named_pointer(by, "p");
    uint64_t length = is_across ? f->lines : f->length;
    uint64_t size = length * f->bits / 8;
    uint64_t stride =
        ptxi_named_value(by.w, by.op, "stride", by.lane, size * 8 / by.op->decoded->modes->bits) *
        by.op->decoded->modes->bits / 8;
    for (size_t line = 0; line < (is_across ? f->length : f->lines);
         line++, pointer.address += stride) {
        uint8_t *bytes = ptxi_touch(by, pointer, size, size < 16 ? (uint32_t)size : 16,
                                    is_store ? PTX_ACCESS_STORE : PTX_ACCESS_LOAD);
        if (!bytes)
            return false;
        move_line(f, bytes, line * (is_across ? f->element_step : f->line_step),
                  is_across ? f->line_step : f->element_step, length, is_store);
    }
    return true;
}

PTXI_HANDLER(move_fragment) {
    const ptxi_modes *modes = op->decoded->modes;
    const ptxi_arg *registers = ptxi_arg_named(op, "r");
    bool is_store = modes->opcode == PTX_OP_WMMA_STORE_D;
    bool is_b = modes->opcode == PTX_OP_WMMA_LOAD_B;
    ptxi_product p = ptxi_product_of(modes);
    p.a.type = p.b.type = modes->types[0];
    if (!ptxi_converge(w, op, mask) || !ptxi_prepare_product(w->worker, &p))
        return NULL;
    ptxi_fragment f = is_b ? ptxi_fragment_of_b(&p, registers)
                      : modes->opcode == PTX_OP_WMMA_LOAD_A
                          ? ptxi_fragment_of_a(&p, registers)
                          : ptxi_fragment_of_c(&p, registers, modes->types[0]);
    if (is_store)
        ptxi_read_fragment(w, f);
    if (!move_lines((ptxi_actor){w, op, ptxi_first_lane(mask)}, &f,
                    (modes->layouts[0] == PTX_ROW) == is_b, is_store))
        return NULL;
    if (!is_store)
        ptxi_write_fragment(w, f);
    if (w->checks) {
        ptxi_check_fragment_load(w, op);
        ptxi_check_warp_order(w, mask);
    }
    return op + 1;
}
