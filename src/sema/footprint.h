/* For each of many kernels, the few nodes of interest among all that it runs with, such as its
 * .shared variables. A search from each kernel would take quadratic time where thousands of them
 * share a large call graph, so what each callee reaches is summed up once. */
#ifndef PTXI_SEMA_FOOTPRINT_H
#define PTXI_SEMA_FOOTPRINT_H

#include "sema/components.h"

/* A node that a kernel reaches. */
typedef struct ptxi_reached {
    const ptxi_node *node;
    uint64_t offset; /* Of a .shared variable, once ptxi_lay_out_shared has run. */
} ptxi_reached;

/* It lives in the graph's arena, must not be moved, and is the graph's one component walk. */
typedef struct ptxi_footprints {
    ptxi_component_walk walk;
    bool (*counts)(const ptxi_node *node);
    ptx_allocator in_arena;
    PTXI_ARRAY(struct ptxi_footprint *) parts;
    uint32_t mark;
    int64_t budget;
    PTXI_ARRAY(ptxi_reached) reached; /* The answer for the latest kernel. */
} ptxi_footprints;

/* `counts` says which nodes are of interest. The graph must be complete. */
void ptxi_footprints_init(ptxi_footprints *footprints, ptxi_graph *graph,
                          bool (*counts)(const ptxi_node *node));

/* Fills `reached`, in no set order. False if the graph is out of memory, or once the answers have
 * taken some 16 million steps in all, which needs thousands of kernels that each reach thousands of
 * nodes that count. */
bool ptxi_find_footprint(ptxi_footprints *footprints, ptxi_node *kernel);

#endif
