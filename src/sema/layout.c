#include "sema/layout.h"

#include "sema/types.h"

#include <stdlib.h>

uint32_t ptxi_effective_alignment(const ptx_variable *variable) {
    ptx_variable plain = {.type = variable->type, .vector = variable->vector};
    uint32_t natural = ptx_variable_alignment(&plain);
    uint32_t alignment = variable->align > natural ? variable->align : natural;
    return alignment ? alignment : 1;
}

uint64_t ptxi_storage_bytes(const ptx_variable *variable) {
    return ptxi_is_opaque(variable->type) ? 0 : ptx_variable_bytes(variable);
}

uint64_t ptxi_place_bytes(uint64_t *end, uint64_t bytes, uint32_t alignment) {
    uint64_t offset = 0;
    if (__builtin_add_overflow(*end, (alignment - *end % alignment) % alignment, &offset))
        offset = UINT64_MAX;
    if (__builtin_add_overflow(offset, bytes, end))
        *end = UINT64_MAX;
    return offset;
}

uint64_t ptxi_place_variable(uint64_t *end, const ptx_variable *variable) {
    if (ptxi_is_opaque(variable->type))
        return *end;
    return ptxi_place_bytes(end, ptx_variable_bytes(variable), ptxi_effective_alignment(variable));
}

/* ---- Parameters ---- */

ptxi_parameter_walk ptxi_walk_inputs(const ptx_function *function, ptx_isa_version version) {
    bool is_in_body = function->kind == PTX_FUNCTION_ENTRY && version && version < PTX_ISA(1, 4) &&
                      !ptxi_first_parameter(&function->parameters);
    const ptxi_list *list = is_in_body ? &function->body : &function->parameters;
    return (ptxi_parameter_walk){.next = list->end.next, .is_in_body = is_in_body};
}

ptxi_parameter_walk ptxi_walk_results(const ptx_function *function) {
    return (ptxi_parameter_walk){.next = function->results.end.next};
}

bool ptxi_next_placed_parameter(ptxi_parameter_walk *walk) {
    const ptx_symbol *symbol = ptxi_parameter_from(walk->next);
    while (symbol && walk->is_in_body && ptxi_space_of(symbol) != PTX_PARAM)
        symbol = ptxi_next_parameter(symbol);
    if (!symbol)
        return false;
    walk->symbol = symbol;
    walk->next = symbol->statement->next;
    walk->offset = ptxi_place_variable(&walk->end, symbol->variable);
    return true;
}

/* ---- Shared memory ---- */

bool ptxi_is_shared_variable(const ptxi_node *node) {
    return ptxi_node_is_in(node, PTX_SHARED);
}

/* The order in which ptxas lays variables out, which decides the padding. */
typedef enum shared_group {
    LOCAL_AND_USED,
    AT_MODULE_SCOPE,
    LOCAL_AND_UNUSED,
    SIZED_AT_LAUNCH,
    NOT_SHARED
} shared_group;

static shared_group group_of(const ptxi_node *node) {
    if (!ptxi_is_shared_variable(node))
        return NOT_SHARED;
    if (ptxi_is_unsized(node->symbol->variable))
        return SIZED_AT_LAUNCH;
    if (!node->symbol->owner)
        return AT_MODULE_SCOPE;
    return node->is_named_by_code ? LOCAL_AND_USED : LOCAL_AND_UNUSED;
}

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

/* Within a group they go as they are declared. */
static int by_address(const void *a, const void *b) {
    const ptxi_node *left = ((const ptxi_reached *)a)->node;
    const ptxi_node *right = ((const ptxi_reached *)b)->node;
    int order = compare(group_of(left), group_of(right));
    order = order ? order : compare(left->position, right->position);
    return order ? order : compare(left->member, right->member);
}

ptxi_shared_layout ptxi_lay_out_shared(ptxi_footprints *footprints) {
    ptxi_reached *reached = footprints->reached.items;
    size_t count = footprints->reached.count;
    ptxi_shared_layout layout = {0};
    if (count > 1)
        qsort(reached, count, sizeof *reached, by_address);
    for (size_t i = 0; i < count && ptxi_is_shared_variable(reached[i].node); i++) {
        const ptx_symbol *symbol = reached[i].node->symbol;
        reached[i].offset = ptxi_place_variable(&layout.bytes, symbol->variable);
        if (!layout.dynamic && ptxi_is_unsized(symbol->variable))
            layout.dynamic = symbol;
    }
    /* Arrays that are sized at launch are all one array, at the strictest of their alignments. */
    for (size_t i = 0; layout.dynamic && i < count; i++)
        if (group_of(reached[i].node) == SIZED_AT_LAUNCH)
            reached[i].offset = layout.bytes;
    return layout;
}

ptxi_shared_layout ptxi_shared_memory_of(ptxi_footprints *footprints, const ptx_function *kernel) {
    ptxi_node *node = ptxi_node_of(footprints->walk.graph, kernel->symbol);
    if (!node || !ptxi_find_footprint(footprints, node))
        return (ptxi_shared_layout){.is_unknown = true};
    return ptxi_lay_out_shared(footprints);
}

/* ---- Launch bounds ---- */

ptxi_bound ptxi_bound_of(const ptx_function *kernel, ptx_directive directive) {
    ptxi_bound bound = {0};
    PTXI_EACH_STATEMENT (statement, &kernel->directives)
        if (ptxi_is_directive(statement, directive))
            bound = (ptxi_bound){statement, {1, 1, 1}, 1};
    for (size_t i = 0; i < 3 && i < ptx_statement_operand_count(bound.directive); i++) {
        bound.extent[i] = (uint32_t)ptxi_number_at(bound.directive, i);
        if (__builtin_mul_overflow(bound.product, bound.extent[i], &bound.product))
            bound.product = UINT64_MAX;
    }
    return bound;
}

ptxi_bound ptxi_block_bound(const ptx_function *kernel) {
    ptxi_bound exact = ptxi_bound_of(kernel, PTX_DIRECTIVE_REQNTID);
    return exact.directive ? exact : ptxi_bound_of(kernel, PTX_DIRECTIVE_MAXNTID);
}
