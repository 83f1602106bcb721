#include "sema/graph.h"

#include "sema/call.h"
#include "sema/layout.h"

typedef struct ptxi_member {
    UT_hash_handle hh;
    uint64_t key; /* The id of the range, and the index. */
    ptxi_node *node;
} member;

/* A statement whose references are being added, and the node that makes them. */
typedef struct referrer {
    ptxi_graph *graph;
    ptxi_node *node;
    ptxi_site site;
} referrer;

/* ---- Nodes ---- */

static bool has_node(const ptx_symbol *symbol) {
    ptx_modifier space = ptxi_space_of(symbol);
    if (space)
        return !symbol->owner || space == PTX_GLOBAL || space == PTX_CONST || space == PTX_SHARED;
    if (symbol->kind == PTX_SYMBOL_LABEL)
        return !symbol->owner;
    return symbol->kind == PTX_SYMBOL_FUNCTION || symbol->kind == PTX_SYMBOL_PROTOTYPE ||
           symbol->kind == PTX_SYMBOL_CALL_TARGETS || symbol->kind == PTX_SYMBOL_SECTION;
}

/* The declaration under which a symbol's node is kept. Invalid code may give one name to things of
 * different kinds, and those stay apart. */
static const ptx_symbol *key_of(const ptx_symbol *symbol) {
    const ptx_symbol *first =
        symbol->earlier && ptxi_is_global(symbol) ? symbol->name->global : NULL;
    bool is_same = first && first->kind == symbol->kind &&
                   ptxi_is_kernel(first) == ptxi_is_kernel(symbol) &&
                   !((first->flags | symbol->flags) & PTXI_BROKEN);
    return is_same ? first : symbol;
}

ptxi_node *ptxi_node_of(const ptxi_graph *graph, const ptx_symbol *symbol) {
    return ptxi_symbol_map_get(&graph->nodes, key_of(symbol));
}

static ptxi_node *new_node(ptxi_graph *graph, const ptx_symbol *symbol, uint32_t index) {
    ptxi_node *node = PTXI_NEW(graph->arena, ptxi_node);
    graph->out_of_memory |= !node;
    if (!node)
        return NULL;
    node->symbol = symbol;
    node->member = index;
    node->position = graph->node_count++;
    *(graph->last ? &graph->last->next : &graph->first) = node;
    graph->last = node;
    return node;
}

ptxi_node *ptxi_intern_node(ptxi_graph *graph, const ptx_symbol *symbol) {
    if (!has_node(symbol))
        return NULL;
    ptxi_node *node = ptxi_node_of(graph, symbol);
    if (!node && (node = new_node(graph, symbol, PTXI_WHOLE_SYMBOL)))
        graph->out_of_memory |= !ptxi_symbol_map_put(&graph->nodes, key_of(symbol), node);
    return node;
}

static void add_edge(ptxi_graph *graph, ptxi_node *user, ptxi_node *used,
                     ptxi_reference reference) {
    if (!user || !used)
        return;
    /* A user's edges are added together, so one look finds a repeat. */
    ptxi_edge *edge = used->latest_edge_in;
    if (!edge || edge->user != user) {
        edge =
            ptxi_arena_copy(graph->arena, &(ptxi_edge){user, used, user->edges, 0}, sizeof *edge);
        graph->out_of_memory |= !edge;
        if (!edge)
            return;
        user->edges = used->latest_edge_in = edge;
    }
    edge->references |= reference;
}

static ptxi_node *intern_member(ptxi_graph *graph, const ptx_symbol *range, uint32_t index) {
    ptxi_arena *table_arena = graph->arena;
    uint64_t key = (uint64_t)range->id << 32 | index;
    member *found = NULL;
    HASH_FIND(hh, graph->members, &key, sizeof key, found);
    if (found)
        return found->node;
    ptxi_node *whole = ptxi_intern_node(graph, range);
    ptxi_node *node = whole ? new_node(graph, range, index) : NULL;
    if (node)
        node->position = whole->position;
    add_edge(graph, node, whole, PTXI_MENTIONS);
    member *added =
        ptxi_arena_copy(table_arena, &(member){.key = key, .node = node}, sizeof *added);
    if (added)
        HASH_ADD(hh, graph->members, key, sizeof key, added);
    graph->out_of_memory |= !added || !PTXI_WAS_ADDED(added);
    return node;
}

/* ---- References ---- */

static void remember_first(ptxi_site *first, ptxi_site site, const ptx_operand *operand) {
    if (!first->statement)
        *first = (ptxi_site){site.function, site.statement, operand};
}

static void add_function_address(const referrer *r, ptxi_node *function, const ptx_operand *name) {
    bool is_kernel = ptxi_is_kernel(function->symbol);
    if (!function->first_address.statement && !is_kernel)
        add_edge(r->graph, &r->graph->any_target, function, PTXI_USES);
    remember_first(&function->first_address, r->site, name);
    add_edge(r->graph, r->node, function, is_kernel ? PTXI_MENTIONS : PTXI_USES);
}

static void add_name(const referrer *r, const ptx_operand *name) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    if (!symbol || (symbol->register_bit && symbol->owner))
        return;
    bool is_member = ptxi_is_range(symbol) && ptxi_space_of(symbol) == PTX_SHARED;
    ptxi_node *node = is_member ? intern_member(r->graph, symbol, name->index)
                                : ptxi_intern_node(r->graph, symbol);
    if (!node)
        return;
    node->is_named_by_code |= r->site.statement->kind == PTX_STATEMENT_INSTRUCTION;
    if (r->site.statement->kind == PTX_STATEMENT_DIRECTIVE)
        add_edge(r->graph, r->node, node, PTXI_MENTIONS);
    else if (symbol->kind == PTX_SYMBOL_FUNCTION)
        add_function_address(r, node, name);
    else
        add_edge(r->graph, r->node, node, PTXI_USES);
}

/* The reader and the builder limit how deeply operands nest. */
static void add_operands(const referrer *r, const ptx_operand *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (ptxi_has_symbol(&operands[i]))
            add_name(r, &operands[i]);
        else if (ptxi_has_items(&operands[i]))
            add_operands(r, operands[i].items, operands[i].count);
    }
}

static void add_callee(const referrer *r, const ptx_operand *name) {
    const ptx_symbol *symbol = ptxi_named(name);
    if (symbol && symbol->kind == PTX_SYMBOL_FUNCTION) {
        ptxi_node *callee = ptxi_intern_node(r->graph, symbol);
        if (callee)
            remember_first(&callee->first_call, r->site, name);
        add_edge(r->graph, r->node, callee, ptxi_is_kernel(symbol) ? PTXI_MENTIONS : PTXI_CALLS);
        return;
    }
    add_operands(r, name, 1);
    if (symbol && ptxi_space_of(symbol) == PTX_REG)
        add_edge(r->graph, r->node, &r->graph->any_target, PTXI_CALLS_INDIRECTLY);
}

static void add_instruction(const referrer *r) {
    const ptx_statement *instruction = r->site.statement;
    bool is_call = instruction->mnemonic->words.opcode == PTX_OP_CALL;
    const ptx_operand *callee = is_call ? ptxi_call_of(instruction).callee : NULL;
    for (size_t i = 0; i < ptxi_stored_count(instruction); i++) {
        const ptx_operand *operand = &ptxi_operands(instruction)[i];
        if (operand == callee)
            add_callee(r, operand);
        else
            add_operands(r, operand, 1);
    }
}

static ptxi_node *named_node(ptxi_graph *graph, const ptx_statement *directive, size_t index) {
    const ptx_symbol *symbol = ptx_operand_symbol(ptx_statement_operand(directive, index));
    return symbol ? ptxi_intern_node(graph, symbol) : NULL;
}

static void add_directive(referrer *r) {
    const ptx_statement *directive = r->site.statement;
    if (r->node)
        add_operands(r, ptxi_operands(directive), directive->operand_count);
    if (directive->directive != PTX_DIRECTIVE_ALIAS)
        return;
    ptxi_node *alias = named_node(r->graph, directive, 0);
    if (alias && !alias->alias)
        alias->alias = directive;
    add_edge(r->graph, alias, named_node(r->graph, directive, 1), PTXI_IS_ALIAS_OF);
}

/* ---- Declarations ---- */

/* A definition says most, and then an .extern declaration that has a size. */
static bool says_more(const ptx_symbol *symbol, const ptx_symbol *known) {
    if (ptxi_is_definition(known))
        return false;
    return ptxi_is_definition(symbol) ||
           (known->kind == PTX_SYMBOL_VARIABLE && !ptxi_storage_bytes(known->variable));
}

static void add_declaration(const referrer *r) {
    const ptx_symbol *symbol = r->site.statement->symbol;
    ptxi_node *node = ptxi_intern_node(r->graph, symbol);
    if (!node)
        return;
    if (!node->is_declared || says_more(symbol, node->symbol))
        node->symbol = symbol;
    node->is_declared = true;
    /* ptxas gives a function's own shared memory room even if nothing uses it. */
    add_edge(r->graph, r->node, node,
             ptxi_node_is_in(node, PTX_SHARED) ? PTXI_USES : PTXI_MENTIONS);
    if (symbol->kind == PTX_SYMBOL_VARIABLE && symbol->variable->initializer)
        add_operands(&(referrer){r->graph, node, r->site}, symbol->variable->initializer, 1);
}

void ptxi_graph_add(ptxi_graph *graph, const ptx_function *function,
                    const ptx_statement *statement) {
    referrer r = {graph,
                  function ? ptxi_node_of(graph, function->symbol) : NULL,
                  {function, statement, NULL}};
    if (statement->kind == PTX_STATEMENT_INSTRUCTION)
        add_instruction(&r);
    else if (statement->kind == PTX_STATEMENT_DIRECTIVE)
        add_directive(&r);
    else if (statement->kind == PTX_STATEMENT_VARIABLE || statement->kind == PTX_STATEMENT_FUNCTION)
        add_declaration(&r);
}

void ptxi_graph_add_whole(ptxi_graph *graph, const ptx_statement *statement) {
    ptxi_graph_add(graph, NULL, statement);
    if (statement->kind == PTX_STATEMENT_FUNCTION)
        PTXI_EACH_STATEMENT (inner, &statement->symbol->function->body)
            ptxi_graph_add(graph, statement->symbol->function, inner);
}

bool ptxi_graph_init(ptxi_graph *graph, const ptx_module *module, ptxi_arena *arena) {
    *graph = (ptxi_graph){.module = module, .arena = arena};
    graph->out_of_memory = !ptxi_symbol_map_init(&graph->nodes, module, arena, sizeof(ptxi_node *));
    return !graph->out_of_memory;
}

bool ptxi_graph_build(ptxi_graph *graph, const ptx_module *module, ptxi_arena *arena) {
    if (!ptxi_graph_init(graph, module, arena))
        return false;
    PTXI_EACH_STATEMENT (statement, &module->statements)
        ptxi_graph_add_whole(graph, statement);
    return !graph->out_of_memory;
}

/* ---- Breadth-first search ---- */

ptxi_search ptxi_start_search(ptxi_graph *graph) {
    return (ptxi_search){.number = ++graph->search_count};
}

void ptxi_search_add(ptxi_search *search, ptxi_node *node) {
    if (node->search == search->number)
        return;
    node->search = search->number;
    node->next_found = NULL;
    *(search->last ? &search->last->next_found : &search->first) = node;
    search->last = node;
}

void ptxi_search_follow(ptxi_search *search, const ptxi_node *node, unsigned references) {
    for (const ptxi_edge *edge = node->edges; edge; edge = edge->next)
        if (edge->references & references)
            ptxi_search_add(search, edge->used);
}
