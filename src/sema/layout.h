/* Where ptxas puts parameters and shared variables, and what a kernel declares of its launch. */
#ifndef PTXI_SEMA_LAYOUT_H
#define PTXI_SEMA_LAYOUT_H

#include "sema/footprint.h"

/* ptxas takes [0] for []. */
static inline bool ptxi_is_unsized(const ptx_variable *variable) {
    return variable->rank && (variable->dimensions[0] == PTX_UNSIZED || !variable->dimensions[0]);
}

/* The alignment that a variable gets: .align can only raise that of its type. Never 0. */
uint32_t ptxi_effective_alignment(const ptx_variable *variable);

/* The bytes that a variable takes in its space: none for a texture, a sampler or a surface. */
uint64_t ptxi_storage_bytes(const ptx_variable *variable);

/* Puts `bytes` at the next multiple of an alignment from *end, moves *end past them, and returns
 * their offset. Both stop at UINT64_MAX. */
uint64_t ptxi_place_bytes(uint64_t *end, uint64_t bytes, uint32_t alignment);

/* Likewise for a variable. One that takes no room needs no padding either, unless it is an array
 * whose size is set at launch. */
uint64_t ptxi_place_variable(uint64_t *end, const ptx_variable *variable);

/* ---- Parameters ---- */

/* A walk over the inputs or the results of a function, with the offset of each. */
typedef struct ptxi_parameter_walk {
    const ptx_statement *next;
    bool is_in_body;
    const ptx_symbol *symbol;
    uint64_t offset;
    uint64_t end; /* Of all those so far. */
} ptxi_parameter_walk;

/* `version` is the module's: before ISA 1.4, a kernel declares its parameters in its body. */
ptxi_parameter_walk ptxi_walk_inputs(const ptx_function *function, ptx_isa_version version);
ptxi_parameter_walk ptxi_walk_results(const ptx_function *function);

/* Moves to the next parameter, or returns false. */
bool ptxi_next_placed_parameter(ptxi_parameter_walk *walk);

/* ---- Shared memory ---- */

typedef struct ptxi_shared_layout {
    uint64_t bytes;            /* The static size. Dynamic shared memory begins there. */
    const ptx_symbol *dynamic; /* An array whose size is set at launch, or NULL. */
    bool is_unknown;           /* ptxi_find_footprint gave up, and the rest is 0. */
} ptxi_shared_layout;

/* For ptxi_footprints_init. */
bool ptxi_is_shared_variable(const ptxi_node *node);

/* Lays out the .shared variables among what the latest kernel reaches. It sorts `reached` by
 * address, with any other nodes last, and sets each offset. */
ptxi_shared_layout ptxi_lay_out_shared(ptxi_footprints *footprints);

/* Finds a kernel's footprint, and lays it out. */
ptxi_shared_layout ptxi_shared_memory_of(ptxi_footprints *footprints, const ptx_function *kernel);

/* ---- Launch bounds ---- */

/* The values of a directive such as .reqntid, of which only the last in a kernel counts. */
typedef struct ptxi_bound {
    const ptx_statement *directive; /* NULL if there is none, and then the rest is 0. */
    uint32_t extent[3];             /* 1 for what is left out. */
    uint64_t product;               /* It stops at UINT64_MAX. */
} ptxi_bound;

ptxi_bound ptxi_bound_of(const ptx_function *kernel, ptx_directive directive);

/* The bound on a kernel's block: its .reqntid, or else its .maxntid. */
ptxi_bound ptxi_block_bound(const ptx_function *kernel);

/* Whether it is .reqntid, which fixes the shape that .maxntid only limits. */
static inline bool ptxi_is_exact(const ptxi_bound *block) {
    return block->directive && block->directive->directive == PTX_DIRECTIVE_REQNTID;
}

#endif
