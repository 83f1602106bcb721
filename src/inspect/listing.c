#include "inspect/listing.h"

#include "sema/layout.h"
#include "sema/types.h"

typedef struct listed {
    ptx_signature signature;
    size_t index;
    UT_hash_handle hh;
} listed;

struct ptx_listing {
    ptxi_arena arena; /* Holds the listing too. */
    listed *items;
    size_t count;
    listed *by_name;
};

typedef struct parameter_list {
    const ptx_parameter **items;
    size_t count;
    uint64_t bytes;
} parameter_list;

static const char *copy_name(ptxi_arena *arena, const ptx_symbol *symbol) {
    return ptxi_arena_string(arena, symbol->name->text, symbol->name->length);
}

static const ptx_parameter *new_parameter(ptxi_arena *arena, const ptxi_parameter_walk *walk) {
    const ptx_variable *variable = walk->symbol->variable;
    ptx_parameter parameter = {
        .name = copy_name(arena, walk->symbol),
        .space = variable->space,
        .type = variable->type,
        .bytes = ptxi_storage_bytes(variable),
        .offset = walk->offset,
        .alignment = ptxi_is_opaque(variable->type) ? 0 : ptxi_effective_alignment(variable),
        .is_array = variable->rank || variable->vector,
        .is_pointer = variable->is_pointer};
    return parameter.name ? ptxi_arena_copy(arena, &parameter, sizeof parameter) : NULL;
}

static bool list_parameters(ptxi_arena *arena, ptxi_parameter_walk walk, parameter_list *list) {
    size_t count = 0;
    for (ptxi_parameter_walk ahead = walk; ptxi_next_placed_parameter(&ahead);)
        count++;
    if (!count)
        return true;
    list->items = ptxi_arena_zeroed(arena, count, sizeof *list->items);
    while (list->items && ptxi_next_placed_parameter(&walk))
        if (!(list->items[list->count++] = new_parameter(arena, &walk)))
            return false;
    list->bytes = walk.end;
    return list->items;
}

static ptx_dim3 extent_of(const ptx_function *function, ptx_directive directive) {
    ptxi_bound bound = ptxi_bound_of(function, directive);
    return (ptx_dim3){bound.extent[0], bound.extent[1], bound.extent[2]};
}

static void take_bounds(ptx_signature *signature) {
    const ptx_function *function = signature->function;
    signature->required_block = extent_of(function, PTX_DIRECTIVE_REQNTID);
    signature->max_block = extent_of(function, PTX_DIRECTIVE_MAXNTID);
    signature->required_cluster = extent_of(function, PTX_DIRECTIVE_REQNCTAPERCLUSTER);
    signature->max_cluster_blocks = extent_of(function, PTX_DIRECTIVE_MAXCLUSTERRANK).x;
    signature->min_blocks_per_sm = extent_of(function, PTX_DIRECTIVE_MINNCTAPERSM).x;
    signature->max_registers = extent_of(function, PTX_DIRECTIVE_MAXNREG).x;
    signature->needs_cluster = ptxi_bound_of(function, PTX_DIRECTIVE_EXPLICITCLUSTER).directive;
    signature->blocks_are_clusters =
        ptxi_bound_of(function, PTX_DIRECTIVE_BLOCKSARECLUSTERS).directive;
}

static void take_shared_memory(ptx_signature *kernel, ptxi_footprints *footprints) {
    ptxi_shared_layout layout = ptxi_shared_memory_of(footprints, kernel->function);
    kernel->shared_bytes = layout.bytes;
    kernel->uses_dynamic_shared = layout.dynamic;
    kernel->shared_is_unknown = layout.is_unknown;
}

/* A function that the text breaks off in has no end of its own. */
static ptxi_place last_place(const ptx_function *function) {
    if (function->end)
        return function->end;
    ptxi_place last = function->body.end.previous->place;
    return last ? last : function->symbol->place;
}

static void take_place(ptx_signature *signature, const ptx_module *module) {
    ptxi_place first = signature->function->symbol->statement->place;
    ptxi_place last = last_place(signature->function);
    if (!ptxi_is_in_text(first) || !ptxi_is_in_text(last) || last < first)
        return;
    ptxi_source unmarked = module->source;
    unmarked.markers.count = 0;
    ptx_location start = ptxi_locate(&unmarked, (ptxi_span){first, 1});
    ptx_location end = ptxi_locate(&unmarked, (ptxi_span){last, 1});
    signature->first_line = start.line;
    signature->last_line = end.line;
    signature->text_offset = start.offset;
    signature->text_length = end.offset - start.offset + (end.offset < unmarked.length);
}

static bool take_parameters(ptx_signature *signature, ptxi_arena *arena, ptx_isa_version version) {
    parameter_list parameters = {0};
    parameter_list results = {0};
    if (!list_parameters(arena, ptxi_walk_inputs(signature->function, version), &parameters) ||
        !list_parameters(arena, ptxi_walk_results(signature->function), &results))
        return false;
    signature->parameters = parameters.items;
    signature->parameter_count = parameters.count;
    signature->parameter_bytes = parameters.bytes;
    signature->results = results.items;
    signature->result_count = results.count;
    return true;
}

static bool index_name(ptx_listing *listing, listed *item) {
    ptxi_arena *table_arena = &listing->arena;
    const ptx_symbol *symbol = item->signature.function->symbol;
    if (ptx_symbol_definition(symbol) != symbol)
        return true;
    HASH_ADD_KEYPTR(hh, listing->by_name, item->signature.name, symbol->name->length, item);
    return PTXI_WAS_ADDED(item);
}

static bool fill(ptx_listing *listing, const ptx_module *module, ptxi_arena *scratch) {
    ptxi_graph graph;
    ptxi_footprints footprints;
    if (!ptxi_graph_build(&graph, module, scratch))
        return false;
    ptxi_footprints_init(&footprints, &graph, ptxi_is_shared_variable);
    ptx_isa_version version = ptx_module_version(module);
    unsigned address_size = ptx_module_address_size(module);
    for (const ptx_function *function = ptx_module_functions(module); function;
         function = ptx_function_next(function)) {
        listed *item = &listing->items[listing->count];
        item->index = listing->count++;
        ptx_signature *signature = &item->signature;
        *signature = (ptx_signature){.name = copy_name(&listing->arena, function->symbol),
                                     .function = function,
                                     .kind = function->kind,
                                     .linkage = function->linkage,
                                     .is_defined = function->has_body,
                                     .address_size = address_size};
        take_place(signature, module);
        take_bounds(signature);
        if (ptxi_is_launchable(signature))
            take_shared_memory(signature, &footprints);
        if (!signature->name || !take_parameters(signature, &listing->arena, version) ||
            !index_name(listing, item))
            return false;
    }
    return !graph.out_of_memory;
}

ptx_status ptxi_list_functions(const ptx_module *module, const ptx_allocator *allocator,
                               ptx_listing **listing) {
    size_t count = 1; /* Never 0, so that NULL means failure. */
    for (const ptx_function *each = ptx_module_functions(module); each;
         each = ptx_function_next(each))
        count++;
    ptxi_arena arena;
    ptxi_arena_init(&arena, allocator);
    ptx_listing *made = *listing = PTXI_NEW(&arena, ptx_listing);
    if (!made)
        return PTX_ERROR_MEMORY;
    made->arena = arena;
    made->items = ptxi_arena_zeroed(&made->arena, count, sizeof *made->items);
    ptxi_arena scratch;
    ptxi_arena_init(&scratch, &module->arena.allocator);
    bool is_whole = made->items && fill(made, module, &scratch);
    ptxi_arena_free(&scratch);
    if (is_whole)
        return PTX_OK;
    ptx_listing_free(made);
    *listing = NULL;
    return PTX_ERROR_MEMORY;
}

ptx_status ptx_list_functions(const ptx_module *module, ptx_listing **listing) {
    if (listing)
        *listing = NULL;
    if (!module || !listing)
        return PTX_ERROR_ARGUMENT;
    return ptxi_list_functions(module, &module->arena.allocator, listing);
}

void ptx_listing_free(ptx_listing *listing) {
    if (listing)
        ptxi_arena_free(&listing->arena);
}

size_t ptx_listing_count(const ptx_listing *listing) {
    return listing ? listing->count : 0;
}

const ptx_signature *ptx_listing_at(const ptx_listing *listing, size_t index) {
    return listing && index < listing->count ? &listing->items[index].signature : NULL;
}

const ptx_signature *ptx_listing_find(const ptx_listing *listing, const char *name) {
    listed *found = NULL;
    if (listing && name)
        HASH_FIND(hh, listing->by_name, name, strlen(name), found);
    return found ? &found->signature : NULL;
}

size_t ptxi_signature_index(const ptx_signature *signature) {
    return ((const listed *)signature)->index;
}
