/* Faster handlers for the commonest instructions. The files of this folder are compiled once for
 * each kind of host, and each build is a set. They give the same results as those of ops/. */
#ifndef PTXI_EXECUTE_VECTOR_VECTOR_H
#define PTXI_EXECUTE_VECTOR_VECTOR_H

#include "execute/warp.h"

/* A handler for the mnemonics with exactly these words, but for .rn and .sync. A type such as .b32
 * stands for every unpacked type of its width. */
typedef struct ptxi_vector_row {
    uint16_t opcode; /* 0 ends a table. */
    uint16_t types[2];
    uint16_t others[2];
    ptxi_handler *handler;
} ptxi_vector_row;

struct ptxi_product;

typedef struct ptxi_vector_set {
    const ptxi_vector_row *integers;
    const ptxi_vector_row *floats;
    /* For an operation whose operands matter more than its mnemonic. NULL if there is none. */
    ptxi_handler *(*choose_load)(const ptxi_decoded *decoded);
    ptxi_handler *(*choose_store)(const ptxi_decoded *decoded); /* Or an atomic operation. */
    ptxi_handler *(*choose_move)(const ptxi_decoded *decoded);
    ptxi_handler *(*choose_step)(const ptxi_op *op); /* For one that lowering adds. */
    void (*multiply_floats)(const struct ptxi_product *product);
} ptxi_vector_set;

/* The sets that this host can run, from the baseline to the fastest, and then NULL. */
const ptxi_vector_set *ptxi_vector_set_at(size_t index);

/* The row for a mnemonic, or NULL. */
const ptxi_vector_row *ptxi_find_vector_row(const ptxi_vector_set *set, const ptxi_modes *modes,
                                            ptx_mnemonic words);

/* The handler for an operation whose mnemonic has that row, or NULL. */
ptxi_handler *ptxi_choose_vector(const ptxi_vector_set *set, const ptxi_vector_row *row,
                                 const ptxi_decoded *decoded);

#endif
