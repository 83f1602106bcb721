/* The dominator tree of any graph. */
#ifndef PTXI_ANALYZE_TREE_H
#define PTXI_ANALYZE_TREE_H

#include "analyze/work.h"

typedef struct ptxi_digraph {
    ptxi_lists successors;
    ptxi_lists predecessors;
    uint32_t count;
    uint32_t root;
} ptxi_digraph;

/* For a node that the root does not reach, parent and rank are PTXI_NONE and size is 0. */
typedef struct ptxi_tree {
    uint32_t *parent;
    uint32_t *enter; /* Its place in a preorder walk of the tree. */
    uint32_t *size;  /* Of its subtree. */
    uint32_t *order; /* The nodes that are reached, in reverse postorder of the graph. */
    uint32_t *rank;  /* Its place in that order. */
    uint32_t reached;
} ptxi_tree;

/* False without memory. */
bool ptxi_find_tree(ptxi_work *work, const ptxi_digraph *graph, ptxi_tree *tree);

static inline bool ptxi_dominates(const ptxi_tree *tree, uint32_t node, uint32_t other) {
    return tree->size[other] && tree->enter[other] - tree->enter[node] < tree->size[node];
}

#endif
