/* How a matrix lies in the registers of a warp. It is cut into tiles of 8 lines, which are rows of
 * a and c, and columns of b. Lanes 4n to 4n + 3 hold line n of a tile, a run of elements each. A
 * lane's runs go through the tiles downward first, and then along the lines. */
#ifndef PTXI_EXECUTE_MATRIX_FRAGMENT_H
#define PTXI_EXECUTE_MATRIX_FRAGMENT_H

#include "execute/matrix/product.h"

typedef struct ptxi_fragment {
    const ptxi_arg *arg;
    uint32_t *elements;
    unsigned bits; /* Of an element, with any padding. */
    unsigned lines, length;
    unsigned run;
    size_t line_step, element_step; /* In `elements`. */
} ptxi_fragment;

/* The bits that an element of a factor takes in a register or in tensor memory. */
unsigned ptxi_container_bits(const ptxi_modes *modes, ptx_modifier type);

ptxi_fragment ptxi_fragment_of_a(const ptxi_product *p, const ptxi_arg *arg);
ptxi_fragment ptxi_fragment_of_b(const ptxi_product *p, const ptxi_arg *arg);
ptxi_fragment ptxi_fragment_of_c(const ptxi_product *p, const ptxi_arg *arg, ptx_modifier type);

void ptxi_read_fragment(const ptxi_warp *w, ptxi_fragment fragment);

/* Registers beyond those that the matrix needs get its elements again. */
void ptxi_write_fragment(const ptxi_warp *w, ptxi_fragment fragment);

/* An .e2m1 lies in the middle of a byte. Moves those of a factor down. */
void ptxi_unpad(const ptxi_product *p, const ptxi_factor *factor, unsigned lines);

/* Reads the operands `metadata` and `selector`, and expands a. */
void ptxi_read_sparsity(const ptxi_warp *w, const ptxi_op *op, const ptxi_product *p);

/* The shape that a mnemonic names. 32 elements of .b1 count as one. */
ptxi_product ptxi_product_of(const ptxi_modes *modes);

/* What ldmatrix gives each lane's registers, from the rows at the lanes' addresses. */
void ptxi_distribute_rows(const ptxi_decoded *decoded, uint8_t rows[PTXI_LANES][16],
                          uint32_t registers[4][PTXI_LANES]);

/* Element `index` of some that are packed end to end, from the lowest bit. */
static inline uint32_t ptxi_packed_element(const uint8_t *bytes, size_t index, unsigned bits) {
    size_t at = index * bits;
    uint32_t word = bytes[at / 8];
    for (unsigned taken = 8; taken < bits + at % 8; taken += 8)
        word |= (uint32_t)bytes[(at + taken) / 8] << taken;
    return (uint32_t)ptxi_low_bits(word >> at % 8, bits);
}

#endif
