/* The reference graph: what each function and variable calls, names or stands for. It is built
 * whole, or a statement at a time by a pass that walks the module anyway, or (see reach.h) only as
 * far as some symbols reach. */
#ifndef PTXI_SEMA_GRAPH_H
#define PTXI_SEMA_GRAPH_H

#include "sema/symbol_map.h"

/* A place in the code. */
typedef struct ptxi_site {
    const ptx_function *function;
    const ptx_statement *statement; /* NULL if there is no such place. */
    const ptx_operand *operand;     /* NULL for the statement itself. */
} ptxi_site;

/* How one node refers to another. An edge has a set of these bits. */
typedef enum ptxi_reference {
    PTXI_CALLS = 1 << 0,
    PTXI_IS_ALIAS_OF = 1 << 1,
    /* Names a variable or a prototype, takes a func's address, or declares a .shared variable. */
    PTXI_USES = 1 << 2,
    /* Calls through a register. The edge leads to the graph's `any_target`. */
    PTXI_CALLS_INDIRECTLY = 1 << 3,
    /* Needs the declaration, and no more: the address of a kernel, which is launched with resources
     * of its own; a member of .calltargets; a local declaration; a name in a .loc. */
    PTXI_MENTIONS = 1 << 4,

    /* What ptxas compiles and allocates together with a kernel. */
    PTXI_RUNS_WITH = PTXI_CALLS | PTXI_IS_ALIAS_OF | PTXI_USES | PTXI_CALLS_INDIRECTLY,
    /* What a module must declare to hold the node's text. */
    PTXI_NEEDS_DECLARED = PTXI_CALLS | PTXI_IS_ALIAS_OF | PTXI_USES | PTXI_MENTIONS
} ptxi_reference;

typedef struct ptxi_edge {
    struct ptxi_node *user;
    struct ptxi_node *used;
    struct ptxi_edge *next; /* Of the same user. */
    unsigned references;
} ptxi_edge;

/* The `member` of a node that is not one item of a range. */
#define PTXI_WHOLE_SYMBOL UINT32_MAX

/* A function, a prototype, a list of call targets, a variable that outlives a thread, or a label or
 * section of debug data. All the declarations of a name share one. */
typedef struct ptxi_node {
    /* Its definition, or else the declaration that says most. NULL for `any_target`. */
    const ptx_symbol *symbol;
    /* ptxas gives room only to the items of a .shared range that are used, so each has a node. */
    uint32_t member;
    uint32_t position;      /* How many nodes were met before it, or before its range. */
    bool is_declared;       /* A declaration of it has been added. */
    bool is_named_by_code;  /* An instruction names it. */
    struct ptxi_node *next; /* In the order in which they were met. */
    ptxi_edge *edges;
    ptxi_edge *latest_edge_in;
    ptxi_site first_call;
    ptxi_site first_address;    /* Of a function: where its address is first taken. */
    const ptx_statement *alias; /* The first .alias that defines it. */
    void *data;                 /* For the pass that owns the graph. */

    /* The state of the algorithms on the graph. */
    uint32_t search;
    uint32_t visit;
    uint32_t low_link;
    struct ptxi_node *next_found;
    struct ptxi_node *parent;
    struct ptxi_node *next_in_component;
    const ptxi_edge *next_edge;
    struct ptxi_footprint *footprint;
} ptxi_node;

/* It lives in an arena, and must not be moved. */
typedef struct ptxi_graph {
    const ptx_module *module;
    ptxi_arena *arena;
    ptxi_symbol_map nodes;
    struct ptxi_member *members;
    ptxi_node *first;
    ptxi_node *last;
    ptxi_node any_target; /* Uses each func whose address is taken. */
    uint32_t node_count;
    uint32_t search_count;
    uint32_t visit_count;
    bool out_of_memory; /* It sticks, and the graph then lacks nodes or edges. */
} ptxi_graph;

/* An empty graph. False without memory. */
bool ptxi_graph_init(ptxi_graph *graph, const ptx_module *module, ptxi_arena *arena);

/* The graph of a whole module. False without memory. */
bool ptxi_graph_build(ptxi_graph *graph, const ptx_module *module, ptxi_arena *arena);

/* Adds what a statement declares and refers to. `function` is the one whose body holds it, or NULL.
 * A function's own body is not entered. */
void ptxi_graph_add(ptxi_graph *graph, const ptx_function *function,
                    const ptx_statement *statement);

/* Adds a statement at module scope, with its body if it has one. */
void ptxi_graph_add_whole(ptxi_graph *graph, const ptx_statement *statement);

/* NULL if the symbol has no node so far, or is of a kind that never has one. */
ptxi_node *ptxi_node_of(const ptxi_graph *graph, const ptx_symbol *symbol);

/* Likewise, but a missing node is made. NULL without memory too. */
ptxi_node *ptxi_intern_node(ptxi_graph *graph, const ptx_symbol *symbol);

/* Whether a node is a variable in that state space. */
static inline bool ptxi_node_is_in(const ptxi_node *node, ptx_modifier space) {
    return node->symbol && ptxi_space_of(node->symbol) == space;
}

#define PTXI_EACH_NODE(node, graph)                                                                \
    for (ptxi_node * (node) = (graph)->first; (node); (node) = (node)->next)

/* ---- Breadth-first search ---- */

/* A set of nodes that is also a queue: follow PTXI_EACH_FOUND while adding. A graph has one search
 * at a time. */
typedef struct ptxi_search {
    ptxi_node *first;
    ptxi_node *last;
    uint32_t number;
} ptxi_search;

ptxi_search ptxi_start_search(ptxi_graph *graph);
void ptxi_search_add(ptxi_search *search, ptxi_node *node);

/* Adds the nodes that one refers to in any of the given ways. */
void ptxi_search_follow(ptxi_search *search, const ptxi_node *node, unsigned references);

#define PTXI_EACH_FOUND(node, search)                                                              \
    for (ptxi_node * (node) = (search)->first; (node); (node) = (node)->next_found)

#endif
