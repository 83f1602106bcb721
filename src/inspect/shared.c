#include "inspect/shared.h"

typedef struct ptxi_reach_node {
    size_t first_edge;
    size_t edge_count;
    uint32_t walk;     /* The latest that came here. */
    uint32_t named_by; /* One more than the id of the latest symbol with an edge to this. */
    bool is_scanned;
    bool is_passed; /* By the skip_chain that is under way. */
    bool is_barren; /* It is known to lead to no .shared variable. */
} node;

uint64_t ptxi_lay_out(uint64_t *end, uint64_t bytes, uint32_t alignment) {
    uint64_t padding = alignment ? (alignment - *end % alignment) % alignment : 0;
    uint64_t offset = 0;
    if (__builtin_add_overflow(*end, padding, &offset))
        offset = UINT64_MAX;
    if (__builtin_add_overflow(offset, bytes, end))
        *end = UINT64_MAX;
    return offset;
}

static const ptx_allocator *allocator_of(const ptxi_reach *reach) {
    return &reach->module->arena.allocator;
}

static bool add_edge(ptxi_reach *reach, const ptx_symbol *from, const ptx_symbol *to) {
    if (reach->nodes[to->id].named_by == from->id + 1)
        return true;
    reach->nodes[to->id].named_by = from->id + 1;
    return PTXI_PUSH(allocator_of(reach), &reach->edges, ptx_symbol_definition(to));
}

static bool scan_operand(ptxi_reach *reach, const ptx_symbol *from, const ptx_operand *operand) {
    for (;;) {
        const ptx_symbol *named = ptxi_has_symbol(operand) ? ptxi_symbol_of(operand) : NULL;
        if (named && !named->owner && !add_edge(reach, from, named))
            return false;
        for (size_t i = 0; ptxi_has_items(operand) && i < operand->count; i++)
            if (!PTXI_PUSH(allocator_of(reach), &reach->operands, &operand->items[i]))
                return false;
        if (!reach->operands.count)
            return true;
        operand = reach->operands.items[--reach->operands.count];
    }
}

static bool scan_body(ptxi_reach *reach, const ptx_symbol *from) {
    PTXI_EACH_STATEMENT (statement, &from->function->body) {
        if (statement->kind == PTX_STATEMENT_VARIABLE &&
            ptxi_space_of(statement->symbol) == PTX_SHARED &&
            !add_edge(reach, from, statement->symbol))
            return false;
        for (size_t i = 0; i < statement->operand_count; i++)
            if (!scan_operand(reach, from, &ptxi_operands(statement)[i]))
                return false;
    }
    return true;
}

/* An initializer counts, since it may be a table of functions. */
static bool scan(ptxi_reach *reach, const ptx_symbol *symbol) {
    node *scanned = &reach->nodes[symbol->id];
    if (scanned->is_scanned)
        return true;
    scanned->is_scanned = true;
    scanned->first_edge = reach->edges.count;
    bool has_memory = true;
    if (symbol->kind == PTX_SYMBOL_FUNCTION)
        has_memory = scan_body(reach, symbol);
    else if (symbol->kind == PTX_SYMBOL_VARIABLE && symbol->variable->initializer)
        has_memory = scan_operand(reach, symbol, symbol->variable->initializer);
    scanned->edge_count = reach->edges.count - scanned->first_edge;
    return has_memory;
}

/* The end of a run of symbols that each name only the next, or NULL without memory. Each then leads
 * straight there, so that many kernels over one deep chain of calls do not each walk it. */
static const ptx_symbol *skip_chain(ptxi_reach *reach, const ptx_symbol *first) {
    const ptx_symbol *last = first;
    for (;;) {
        node *link = &reach->nodes[last->id];
        if (!scan(reach, last))
            return NULL;
        if (link->edge_count != 1 || link->is_passed || ptxi_space_of(last) == PTX_SHARED)
            break;
        link->is_passed = true;
        last = reach->edges.items[link->first_edge];
    }
    for (node *link = &reach->nodes[first->id]; link->is_passed;) {
        const ptx_symbol **next = &reach->edges.items[link->first_edge];
        link->is_passed = false;
        link = &reach->nodes[(*next)->id];
        *next = last;
    }
    return last;
}

static bool visit(ptxi_reach *reach, const ptx_symbol *named) {
    const ptx_symbol *symbol = skip_chain(reach, named);
    if (!symbol)
        return false;
    if (reach->nodes[symbol->id].walk == reach->walk || reach->nodes[symbol->id].is_barren)
        return true;
    reach->nodes[symbol->id].walk = reach->walk;
    return PTXI_PUSH(allocator_of(reach), &reach->pending, symbol);
}

static void count_variable(ptx_signature *kernel, const ptx_variable *variable) {
    uint64_t bytes = ptx_variable_bytes(variable);
    if (bytes && variable->is_range &&
        __builtin_mul_overflow(bytes, (uint64_t)variable->range, &bytes))
        bytes = UINT64_MAX;
    if (variable->rank && variable->dimensions[0] == PTX_UNSIZED)
        kernel->uses_dynamic_shared = true;
    else
        ptxi_lay_out(&kernel->shared_bytes, bytes, ptx_variable_alignment(variable));
}

bool ptxi_measure_shared(ptxi_reach *reach, ptx_signature *kernel) {
    if (!reach->nodes)
        reach->nodes =
            ptxi_allocate(allocator_of(reach), reach->module->symbol_count, sizeof(node));
    reach->walk++;
    reach->pending.count = 0;
    if (!reach->nodes || !visit(reach, kernel->function->symbol))
        return false;
    bool is_barren = true;
    for (size_t next = 0; next < reach->pending.count; next++) {
        const ptx_symbol *symbol = reach->pending.items[next];
        if (ptxi_space_of(symbol) == PTX_SHARED) {
            count_variable(kernel, symbol->variable);
            is_barren = false;
        }
        const node *from = &reach->nodes[symbol->id];
        for (size_t i = 0; i < from->edge_count; i++)
            if (!visit(reach, reach->edges.items[from->first_edge + i]))
                return false;
    }
    for (size_t i = 0; is_barren && i < reach->pending.count; i++)
        reach->nodes[reach->pending.items[i]->id].is_barren = true;
    return true;
}

void ptxi_reach_free(ptxi_reach *reach) {
    const ptx_allocator *allocator = allocator_of(reach);
    ptxi_release(allocator, reach->nodes, reach->module->symbol_count, sizeof(node));
    PTXI_ARRAY_FREE(allocator, &reach->edges);
    PTXI_ARRAY_FREE(allocator, &reach->pending);
    PTXI_ARRAY_FREE(allocator, &reach->operands);
}
