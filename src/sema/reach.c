#include "sema/reach.h"

#include <stdlib.h>

typedef struct gatherer {
    ptxi_graph *graph;
    ptx_allocator in_arena;
    PTXI_ARRAY(const ptx_statement *) statements;
} gatherer;

static void take(gatherer *g, const ptx_statement *statement) {
    ptxi_graph_add_whole(g->graph, statement);
    g->graph->out_of_memory |= !PTXI_PUSH(&g->in_arena, &g->statements, statement);
}

/* What is declared in a function's body has no `order`, and comes with that function. */
static void take_declarations(gatherer *g, const ptx_symbol *symbol) {
    bool is_global = ptxi_is_global(symbol) && symbol->name->global;
    const ptx_symbol *first = is_global ? symbol->name->global : symbol;
    for (symbol = first; symbol; symbol = is_global ? symbol->later : NULL)
        if (symbol->order)
            take(g, symbol->statement);
    if (first->kind == PTX_SYMBOL_FUNCTION && first->function->alias)
        take(g, first->function->alias);
}

/* An .alias must follow the declarations of both its names, so it goes after them all. */
static uint64_t position_of(const ptx_statement *statement) {
    if (statement->kind != PTX_STATEMENT_DIRECTIVE)
        return statement->symbol->order;
    uint64_t order = ptxi_symbol_of(ptxi_operands(statement))->order;
    return statement->directive == PTX_DIRECTIVE_ALIAS ? order + UINT32_MAX : order;
}

static int by_position(const void *a, const void *b) {
    uint64_t left = position_of(*(const ptx_statement *const *)a);
    uint64_t right = position_of(*(const ptx_statement *const *)b);
    return (left > right) - (left < right);
}

bool ptxi_find_reach(ptxi_graph *graph, ptxi_search *search, ptxi_node_filter *takes, void *context,
                     ptxi_statements *declarations) {
    gatherer g = {.graph = graph, .in_arena = ptxi_arena_allocator(graph->arena)};
    PTXI_EACH_FOUND (node, search) {
        if (node->member == PTXI_WHOLE_SYMBOL) {
            if (takes && !takes(context, node))
                continue;
            take_declarations(&g, node->symbol);
        }
        ptxi_search_follow(search, node, PTXI_NEEDS_DECLARED);
    }
    if (g.statements.count)
        qsort((void *)g.statements.items, g.statements.count, sizeof(ptx_statement *), by_position);
    *declarations = (ptxi_statements){g.statements.items, g.statements.count};
    return !graph->out_of_memory;
}
