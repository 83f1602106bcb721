/* Tarjan's algorithm, with its two stacks threaded through the nodes in place of recursion. */
#include "sema/components.h"

/* The low link of a node whose component has been visited. It lowers no other. */
#define FINISHED UINT32_MAX

ptxi_component_walk ptxi_start_component_walk(ptxi_graph *graph, unsigned references,
                                              void (*visit)(void *, const ptxi_component *),
                                              void *context) {
    return (ptxi_component_walk){graph, references, visit, context, graph->visit_count};
}

static ptxi_node *enter(ptxi_graph *graph, ptxi_node *node, ptxi_node *parent, ptxi_node **stack) {
    node->visit = node->low_link = ++graph->visit_count;
    node->parent = parent;
    node->next_edge = node->edges;
    node->next_in_component = *stack;
    *stack = node;
    return node;
}

static bool refers_to_itself(const ptxi_node *node, unsigned references) {
    for (const ptxi_edge *edge = node->edges; edge; edge = edge->next)
        if (edge->used == node && edge->references & references)
            return true;
    return false;
}

static void pop_component(const ptxi_component_walk *walk, ptxi_node *root, ptxi_node **stack) {
    ptxi_component component = {*stack, root,
                                *stack != root || refers_to_itself(root, walk->references)};
    *stack = root->next_in_component;
    root->next_in_component = NULL;
    PTXI_EACH_MEMBER (member, &component)
        member->low_link = FINISHED;
    walk->visit(walk->context, &component);
}

static void lower_link(ptxi_node *node, const ptxi_node *other) {
    if (other->low_link < node->low_link)
        node->low_link = other->low_link;
}

void ptxi_walk_components(const ptxi_component_walk *walk, ptxi_node *start) {
    ptxi_node *stack = NULL;
    if (start->visit > walk->visits_before)
        return;
    for (ptxi_node *node = enter(walk->graph, start, NULL, &stack); node;) {
        const ptxi_edge *edge = node->next_edge;
        if (!edge) {
            if (node->low_link == node->visit)
                pop_component(walk, node, &stack);
            else if (node->parent)
                lower_link(node->parent, node);
            node = node->parent;
            continue;
        }
        node->next_edge = edge->next;
        if (!(edge->references & walk->references))
            continue;
        if (edge->used->visit > walk->visits_before)
            lower_link(node, edge->used);
        else
            node = enter(walk->graph, edge->used, node, &stack);
    }
}
