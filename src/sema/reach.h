/* The part of a module that some symbols need, found in time that follows the size of that part. */
#ifndef PTXI_SEMA_REACH_H
#define PTXI_SEMA_REACH_H

#include "sema/graph.h"

typedef struct ptxi_statements {
    const ptx_statement **items;
    size_t count;
} ptxi_statements;

/* Whether to take a node's declarations, and go on to what they refer to. */
typedef bool ptxi_node_filter(void *context, ptxi_node *node);

/* Grows a graph that holds only the nodes of a search, and the search with it, until they have all
 * that those nodes need declared. `takes` is asked once about each node; NULL takes them all.
 *
 * Gives the statements at module scope that declare the nodes that were taken, in the module's
 * order, and then their .alias directives. A label in a section stands for itself and its data, and
 * a .section directive for the whole section. The graph's arena owns the array. The module must be
 * complete. False without memory. */
bool ptxi_find_reach(ptxi_graph *graph, ptxi_search *search, ptxi_node_filter *takes, void *context,
                     ptxi_statements *declarations);

#endif
