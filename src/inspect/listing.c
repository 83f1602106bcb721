#include "inspect/listing.h"

#include "inspect/shared.h"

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

static const ptx_parameter *new_parameter(ptxi_arena *arena, const ptx_symbol *symbol,
                                          uint64_t *end) {
    const ptx_variable *variable = symbol->variable;
    ptx_variable unaligned = *variable;
    unaligned.align = 0;
    uint32_t natural = ptx_variable_alignment(&unaligned); /* .align can only raise it. */
    ptx_parameter parameter = {.name = copy_name(arena, symbol),
                               .space = variable->space,
                               .type = variable->type,
                               .bytes = ptx_variable_bytes(variable),
                               .alignment = variable->align > natural ? variable->align : natural,
                               .is_array = variable->rank || variable->vector,
                               .is_pointer = variable->is_pointer};
    if (ptxi_type_bit(variable->type) & PTXI_HOLDS_OPAQUE)
        parameter.bytes = parameter.alignment = 0; /* ptxas gives these no room. */
    parameter.offset = ptxi_lay_out(end, parameter.bytes, parameter.alignment);
    return parameter.name ? ptxi_arena_copy(arena, &parameter, sizeof parameter) : NULL;
}

static bool is_parameter(const ptx_statement *statement, bool is_in_body) {
    return statement->kind == PTX_STATEMENT_VARIABLE &&
           (!is_in_body || ptxi_space_of(statement->symbol) == PTX_PARAM);
}

static bool list_parameters(ptxi_arena *arena, const ptxi_list *statements, bool is_body,
                            parameter_list *list) {
    size_t count = 0;
    PTXI_EACH_STATEMENT (statement, statements)
        count += is_parameter(statement, is_body);
    if (!count)
        return true;
    list->items = ptxi_arena_zeroed(arena, count, sizeof *list->items);
    if (!list->items)
        return false;
    PTXI_EACH_STATEMENT (statement, statements)
        if (is_parameter(statement, is_body) &&
            !(list->items[list->count++] = new_parameter(arena, statement->symbol, &list->bytes)))
            return false;
    return true;
}

static uint32_t number_at(const ptx_statement *directive, size_t index) {
    const ptx_operand *operand = ptx_statement_operand(directive, index);
    uint64_t number = operand ? ptx_operand_bits(operand) : 1;
    return number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
}

static void take_directive(ptx_signature *signature, const ptx_statement *directive) {
    ptx_dim3 extent = {number_at(directive, 0), number_at(directive, 1), number_at(directive, 2)};
    switch (ptx_statement_directive(directive)) {
    case PTX_DIRECTIVE_REQNTID:
        signature->required_block = extent;
        break;
    case PTX_DIRECTIVE_MAXNTID:
        signature->max_block = extent;
        break;
    case PTX_DIRECTIVE_REQNCTAPERCLUSTER:
        signature->required_cluster = extent;
        break;
    case PTX_DIRECTIVE_MAXCLUSTERRANK:
        signature->max_cluster_blocks = extent.x;
        break;
    case PTX_DIRECTIVE_MINNCTAPERSM:
        signature->min_blocks_per_sm = extent.x;
        break;
    case PTX_DIRECTIVE_MAXNREG:
        signature->max_registers = extent.x;
        break;
    case PTX_DIRECTIVE_EXPLICITCLUSTER:
        signature->needs_cluster = true;
        break;
    case PTX_DIRECTIVE_BLOCKSARECLUSTERS:
        signature->blocks_are_clusters = true;
        break;
    default:
        break;
    }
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

/* Before ISA 1.4, an entry declares its parameters in its body. */
static bool take_parameters(ptx_signature *signature, ptxi_arena *arena, ptx_isa_version version) {
    const ptx_function *function = signature->function;
    bool in_body = function->kind == PTX_FUNCTION_ENTRY && version && version < PTX_ISA(1, 4) &&
                   !ptxi_list_first(&function->parameters);
    parameter_list parameters = {0};
    parameter_list results = {0};
    if (!list_parameters(arena, in_body ? &function->body : &function->parameters, in_body,
                         &parameters) ||
        !list_parameters(arena, &function->results, false, &results))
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

static bool fill(ptx_listing *listing, const ptx_module *module, ptxi_reach *reach) {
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
        PTXI_EACH_STATEMENT (directive, &function->directives)
            take_directive(signature, directive);
        if (!signature->name || !take_parameters(signature, &listing->arena, version) ||
            !index_name(listing, item) ||
            (ptxi_is_kernel(signature) && !ptxi_measure_shared(reach, signature)))
            return false;
    }
    return true;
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
    ptxi_reach reach = {.module = module};
    bool is_whole = made->items && fill(made, module, &reach);
    ptxi_reach_free(&reach);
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
