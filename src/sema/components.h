/* The strongly connected components of the reference graph, in the order that puts callees first.
 */
#ifndef PTXI_SEMA_COMPONENTS_H
#define PTXI_SEMA_COMPONENTS_H

#include "sema/graph.h"

/* Nodes that all lead to each other, linked by `next_in_component`, those entered last first. */
typedef struct ptxi_component {
    ptxi_node *members;
    ptxi_node *root; /* The member by which it was entered. */
    bool is_cyclic;  /* It has several members, or one that refers to itself. */
} ptxi_component;

/* A graph has one walk at a time. */
typedef struct ptxi_component_walk {
    ptxi_graph *graph;
    unsigned references; /* The edges to follow. */
    void (*visit)(void *context, const ptxi_component *component);
    void *context;
    uint32_t visits_before; /* Nodes whose `visit` is at most this were seen by an earlier walk. */
} ptxi_component_walk;

ptxi_component_walk ptxi_start_component_walk(ptxi_graph *graph, unsigned references,
                                              void (*visit)(void *, const ptxi_component *),
                                              void *context);

/* Visits each component that a node reaches and that the walk has not yet visited, after all those
 * that it refers to. It allocates nothing. */
void ptxi_walk_components(const ptxi_component_walk *walk, ptxi_node *start);

#define PTXI_EACH_MEMBER(node, component)                                                          \
    for (ptxi_node * (node) = (component)->members; (node); (node) = (node)->next_in_component)

#endif
