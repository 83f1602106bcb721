/* A matrix product, apart from where its operands lie: d = a * b + c. */
#ifndef PTXI_EXECUTE_MATRIX_PRODUCT_H
#define PTXI_EXECUTE_MATRIX_PRODUCT_H

#include "execute/warp.h"

enum {
    PTXI_MOST_SCALES = 4 /* For a row of a, or a column of b. */
};

typedef struct ptxi_factor {
    ptx_modifier type;
    bool is_negated;
    /* The bits of each, by rows. An .f64 takes two, and 32 elements of .b1 count as one. */
    uint32_t *elements;
    uint8_t (*scales)[PTXI_MOST_SCALES];
    float *significands;
    int32_t *exponents;
} ptxi_factor;

/* What ptxas puts in the place of a product for which a GPU has no instruction. */
typedef enum ptxi_substitute {
    PTXI_NO_SUBSTITUTE,
    PTXI_TWO_F16_PRODUCTS, /* For fp8: of the low half of each register, and then of the high. */
    PTXI_SCALAR_FMAS       /* For .m8n8k4 of .f16. */
} ptxi_substitute;

/* How a generation of tensor cores adds. */
typedef struct ptxi_dot_rule {
    unsigned block;       /* How many products are added at once. */
    int32_t aligned_bits; /* The fraction bits that each keeps, at the largest one's exponent. */
    int32_t result_bits;  /* Those of an .f32 sum. */
    int32_t depth;        /* How far that exponent may be below the sum's least normal one. */
    ptxi_substitute substitute;
} ptxi_dot_rule;

typedef struct ptxi_product {
    unsigned m, n, k;
    ptxi_factor a, b;
    ptx_modifier c_type, d_type;
    ptx_modifier scale_type;
    unsigned scale_count; /* 0 without block scaling. */
    unsigned c_halvings;  /* c is first divided by 2 this many times. */
    bool is_sparse;       /* The first half of each row of a holds the elements that are kept. */
    bool saturates;
    const ptxi_modes *modes; /* For the operation on bits, and the rounding of .f64. */

    uint32_t *c;       /* By rows. It becomes d. */
    uint8_t *metadata; /* For each row of a sparse a, ptxi_sparse_groups of 4 bits, a byte each. */
    float *sums;
    ptxi_dot_rule rule;
} ptxi_product;

/* Gives a product, whose shape and types are set, its arrays, which last until the worker's next
 * product. False without memory. */
bool ptxi_prepare_product(ptxi_worker *worker, ptxi_product *p);

/* Turns c into d. */
void ptxi_multiply_matrices(ptxi_warp *w, ptxi_product *p);

/* How many groups of elements a row of a sparse a has, each of which keeps half. */
static inline unsigned ptxi_sparse_groups(const ptxi_product *p, unsigned element_bits) {
    return p->k / (element_bits == 32 ? 2 : element_bits == 4 ? 8 : 4);
}

/* Moves the kept elements of each row to their places. `element_bits` is their width in a register.
 */
void ptxi_expand_sparse(const ptxi_product *p, unsigned element_bits);

/* In rule.c. `gpu` is a number such as 90. */
ptxi_dot_rule ptxi_dot_rule_for(unsigned gpu, const ptxi_product *p);

/* Adds the products to the sums as the rule's substitute does. */
void ptxi_multiply_by_substitute(const ptxi_machine *machine, const ptxi_product *p);

double ptxi_factor_value(const ptxi_factor *factor, size_t index);

/* For vector/dot.c. The first says if a scale is NaN, and the second adds what is not finite. The
 * third makes each of PTXI_TWO_F16_PRODUCTS a block. */
bool ptxi_apply_scales(const ptxi_product *p);
void ptxi_add_special_products(const ptxi_product *p);
void ptxi_gather_register_halves(const ptxi_product *p);

#endif
