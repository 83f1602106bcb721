#include "execute/matrix/fragment.h"

#include "isa/tables.h"

unsigned ptxi_container_bits(const ptxi_modes *modes, ptx_modifier type) {
    if (ptxi_has(modes, PTX_KIND_F8F6F4) || ptxi_has(modes, PTX_KIND_MXF8F6F4))
        return 8;
    return type == PTX_B1 ? 32 : ptx_type_bits(type);
}

ptxi_product ptxi_product_of(const ptxi_modes *modes) {
    const uint16_t *shape = ptxi_modifiers[modes->shape].shape;
    return (ptxi_product){.m = shape[0],
                          .n = shape[1],
                          .k = shape[2] / (ptxi_has(modes, PTX_B1) ? 32 : 1),
                          .is_sparse =
                              ptxi_has(modes, PTX_SP) || ptxi_has(modes, PTX_SP_ORDERED_METADATA),
                          .saturates = ptxi_has(modes, PTX_SATFINITE),
                          .modes = modes};
}

ptxi_fragment ptxi_fragment_of_a(const ptxi_product *p, const ptxi_arg *arg) {
    unsigned bits = ptxi_container_bits(p->modes, p->a.type);
    return (ptxi_fragment){arg,
                           p->a.elements,
                           bits,
                           p->m,
                           p->is_sparse ? p->k / 2 : p->k,
                           bits < 32 ? 32 / bits : 1,
                           p->k,
                           1};
}

ptxi_fragment ptxi_fragment_of_b(const ptxi_product *p, const ptxi_arg *arg) {
    unsigned bits = ptxi_container_bits(p->modes, p->b.type);
    return (ptxi_fragment){arg, p->b.elements, bits, p->n, p->k, bits < 32 ? 32 / bits : 1,
                           1,   p->n};
}

ptxi_fragment ptxi_fragment_of_c(const ptxi_product *p, const ptxi_arg *arg, ptx_modifier type) {
    return (ptxi_fragment){arg, p->c, ptx_type_bits(type), p->m, p->n, 2, p->n, 1};
}

/* Where lane 0's element `index` is. */
static size_t place_of(const ptxi_fragment *f, size_t index) {
    size_t run = index / f->run;
    size_t tiles = f->lines / 8;
    return run % tiles * 8 * f->line_step +
           (run / tiles * 4 * f->run + index % f->run) * f->element_step;
}

/* Each four lanes share a line, and have successive runs of it. */
static size_t lane_step(const ptxi_fragment *f, unsigned quad, unsigned member) {
    return quad * f->line_step + (size_t)member * f->run * f->element_step;
}

void ptxi_read_fragment(const ptxi_warp *w, ptxi_fragment f) {
    unsigned each = f.bits < 32 ? 32 / f.bits : 1;
    uint32_t all = (uint32_t)ptxi_low_bits(UINT32_MAX, f.bits);
    for (unsigned index = 0; index < f.lines * f.length / PTXI_LANES; index++) {
        const uint32_t *lane = ptxi_lanes_at(w, f.arg->refs[index / each].at);
        size_t first = place_of(&f, index);
        unsigned shift = index % each * f.bits;
        for (unsigned quad = 0; quad < PTXI_LANES / 4; quad++)
            for (unsigned member = 0; member < 4; member++) {
                size_t place = first + lane_step(&f, quad, member);
                if (f.bits == 64)
                    memcpy(f.elements + 2 * place, lane, sizeof(uint64_t));
                else
                    f.elements[place] = *lane >> shift & all;
                lane += f.bits == 64 ? 2 : 1;
            }
    }
}

void ptxi_write_fragment(const ptxi_warp *w, ptxi_fragment f) {
    unsigned each = f.bits < 32 ? 32 / f.bits : 1;
    for (unsigned index = 0; index < f.arg->count * each; index++) {
        uint32_t *lane = ptxi_lanes_at(w, f.arg->refs[index / each].at);
        size_t first = place_of(&f, index % (f.lines * f.length / PTXI_LANES));
        unsigned shift = index % each * f.bits;
        for (unsigned quad = 0; quad < PTXI_LANES / 4; quad++)
            for (unsigned member = 0; member < 4; member++) {
                size_t place = first + lane_step(&f, quad, member);
                if (f.bits == 64)
                    memcpy(lane, f.elements + 2 * place, sizeof(uint64_t));
                else
                    *lane = (shift ? *lane : 0) | f.elements[place] << shift;
                lane += f.bits == 64 ? 2 : 1;
            }
    }
}

void ptxi_unpad(const ptxi_product *p, const ptxi_factor *factor, unsigned lines) {
    if (factor->type == PTX_E2M1 && ptxi_container_bits(p->modes, PTX_E2M1) == 8)
        for (size_t i = 0; i < (size_t)lines * p->k; i++)
            factor->elements[i] >>= 2;
}

/* A lane has eight groups: of one row for elements of up to 8 bits, and otherwise four of each of
 * its two rows. */
void ptxi_read_sparsity(const ptxi_warp *w, const ptxi_op *op, const ptxi_product *p) {
    const uint32_t *lanes = ptxi_lanes_at(w, ptxi_arg_named(op, "metadata")->refs->at);
    unsigned bits = ptxi_container_bits(p->modes, p->a.type);
    unsigned groups = ptxi_sparse_groups(p, bits);
    unsigned first = (unsigned)ptxi_named_value(w, op, "selector", 0, 0) * groups / 4;
    for (unsigned row = 0; row < p->m; row++)
        for (unsigned group = 0; group < groups; group++) {
            unsigned lane =
                row % 8 * 4 + (first + (bits > 8 ? group / 4 : row / 8 + group / 8 * 2)) % 4;
            unsigned nibble = bits > 8 ? row / 8 * 4 + group % 4 : group % 8;
            p->metadata[row * groups + group] = lanes[lane] >> 4 * nibble & 0xF;
        }
    ptxi_expand_sparse(p, bits);
}
