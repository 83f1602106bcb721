#include "isa/isa.h"
#include "model/module.h"

enum {
    TEXT_PER_NAME = 512 /* Compilers' output has at least about this many bytes for each. */
};

/* The last two digits are added, not mixed in, so that $L10, $L11 ... get neighbouring buckets. */
static unsigned hash_name(const char *text, size_t length) {
    unsigned count = 0;
    for (unsigned scale = 1;
         scale <= 10 && length > 1 && (unsigned char)(text[length - 1] - '0') < 10; scale *= 10)
        count += scale * (unsigned)(text[--length] - '0' + 1);
    return ptxi_hash(text, length) + count;
}

ptxi_name *ptxi_find_name(const ptx_module *module, const char *text, size_t length) {
    ptxi_name *name = NULL;
    unsigned hash = hash_name(text, length);
    HASH_FIND_BYHASHVALUE(hh, module->names, text, length, hash, name);
    return name;
}

/* uthash lets a chain reach ten names before it grows, and walking each is a cache miss. Growing in
 * steps would rehash every name several times, so the table is sized for the whole text at once. */
static bool keep_chains_short(ptx_module *module) {
    ptxi_arena *table_arena = &module->arena;
    UT_hash_table *table = module->names->hh.tbl;
    int failed = 0;
    while (!failed && (table->num_buckets < table->num_items ||
                       table->num_buckets < module->source.length / TEXT_PER_NAME))
        HASH_EXPAND_BUCKETS(hh, table, failed);
    return !failed;
}

ptxi_name *ptxi_intern(ptx_module *module, const char *text, size_t length) {
    ptxi_arena *table_arena = &module->arena;
    unsigned hash = hash_name(text, length);
    ptxi_name *name = NULL;
    HASH_FIND_BYHASHVALUE(hh, module->names, text, length, hash, name);
    if (name)
        return name;
    name = ptxi_arena_zeroed(table_arena, 1, sizeof *name + length + 1);
    if (!name)
        return NULL;
    name->length = (uint32_t)length;
    memcpy(name->text, text, length);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, module->names, name->text, length, hash, name);
    return PTXI_WAS_ADDED(name) && keep_chains_short(module) ? name : NULL;
}

ptx_symbol *ptxi_symbol_new(ptx_module *module, ptx_symbol_kind kind, ptxi_name *name,
                            ptxi_place place) {
    ptx_symbol *symbol = name ? ptxi_arena_take(&module->arena, sizeof *symbol) : NULL;
    if (symbol)
        *symbol =
            (ptx_symbol){.kind = kind, .name = name, .place = place, .id = module->symbol_count++};
    return symbol;
}

ptx_symbol *ptxi_variable_new(ptx_module *module, ptxi_name *name, ptxi_place place,
                              const ptx_variable *variable) {
    ptx_variable *copy = ptxi_arena_copy(&module->arena, variable, sizeof *variable);
    ptx_symbol *symbol = copy ? ptxi_symbol_new(module, PTX_SYMBOL_VARIABLE, name, place) : NULL;
    if (!symbol)
        return NULL;
    copy->size = sizeof *copy;
    symbol->variable = copy;
    if (copy->space == PTX_REG && !copy->vector && !copy->rank)
        symbol->register_bit = ptxi_type_bit(copy->type);
    return symbol;
}

ptx_symbol *ptxi_function_new(ptx_module *module, ptxi_name *name, ptxi_place place,
                              ptx_function_kind kind) {
    ptx_symbol_kind symbol_kind =
        kind == PTX_FUNCTION_PROTOTYPE ? PTX_SYMBOL_PROTOTYPE : PTX_SYMBOL_FUNCTION;
    ptx_function *function = PTXI_NEW(&module->arena, ptx_function);
    ptx_symbol *symbol = function ? ptxi_symbol_new(module, symbol_kind, name, place) : NULL;
    if (!symbol)
        return NULL;
    symbol->function = function;
    function->symbol = symbol;
    function->kind = kind;
    ptxi_list *lists[] = {&function->results, &function->parameters, &function->directives,
                          &function->body};
    for (size_t i = 0; i < PTXI_COUNT(lists); i++) {
        ptxi_list_init(lists[i]);
        lists[i]->end.symbol = symbol;
    }
    return symbol;
}

ptx_symbol *ptxi_special_symbol(ptx_module *module, ptx_special_register special) {
    if (module->specials[special])
        return module->specials[special];
    const char *text = ptx_special_register_name(special);
    ptxi_name *name = ptxi_intern(module, text, strlen(text));
    ptx_symbol *symbol = ptxi_symbol_new(module, PTX_SYMBOL_SPECIAL_REGISTER, name, 0);
    if (symbol)
        symbol->special = special;
    module->specials[special] = symbol;
    return symbol;
}

/* Whether a symbol that was one of several declarations of a name still is. */
static bool is_still_linked(const ptxi_name *name, const ptx_symbol *symbol) {
    return name->global && symbol && symbol->name == name && (symbol->earlier || symbol->later);
}

ptx_symbol *ptxi_latest_global(const ptxi_name *name) {
    ptx_symbol *latest = is_still_linked(name, name->latest) ? name->latest : name->global;
    while (latest && latest->later)
        latest = latest->later;
    return latest;
}

void ptxi_declare_global(ptx_symbol *symbol) {
    symbol->earlier = ptxi_latest_global(symbol->name);
    *(symbol->earlier ? &symbol->earlier->later : &symbol->name->global) = symbol;
    symbol->name->latest = symbol;
    symbol->name->definition = NULL;
}

const char *ptxi_linkage_name(ptx_linkage linkage) {
    static const char *const names[] = {[PTX_LINKAGE_EXTERN] = ".extern",
                                        [PTX_LINKAGE_VISIBLE] = ".visible",
                                        [PTX_LINKAGE_WEAK] = ".weak",
                                        [PTX_LINKAGE_COMMON] = ".common"};
    return (size_t)linkage < PTXI_COUNT(names) ? names[linkage] : NULL;
}

ptx_symbol_kind ptx_symbol_kind_of(const ptx_symbol *symbol) {
    return symbol ? (ptx_symbol_kind)symbol->kind : PTX_SYMBOL_NONE;
}

const char *ptx_symbol_name(const ptx_symbol *symbol) {
    return symbol ? ptxi_name_of(symbol) : NULL;
}

uint32_t ptx_symbol_id(const ptx_symbol *symbol) {
    return symbol ? symbol->id : 0;
}

ptx_location ptx_symbol_location(const ptx_module *module, const ptx_symbol *symbol) {
    if (!module || !symbol)
        return (ptx_location){0};
    /* The word that is there, since a symbol that was renamed keeps the place of its old name. */
    const ptxi_source *source = &module->source;
    ptxi_span span = ptxi_symbol_span(symbol);
    bool is_as_read = ptxi_is_in_text(span.place) &&
                      span.place - 1 + span.length <= source->length &&
                      memcmp(source->text + span.place - 1, ptxi_name_of(symbol), span.length) == 0;
    return ptxi_locate(source, is_as_read ? span : (ptxi_span){span.place, 0});
}

const ptx_statement *ptx_symbol_statement(const ptx_symbol *symbol) {
    return symbol ? symbol->statement : NULL;
}

const ptx_function *ptx_symbol_owner(const ptx_symbol *symbol) {
    return symbol ? symbol->owner : NULL;
}

ptx_linkage ptxi_linkage_of(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_VARIABLE ? symbol->variable->linkage
                                               : ptx_function_linkage(ptx_symbol_function(symbol));
}

size_t ptxi_count_parameters(const ptxi_list *list) {
    size_t count = 0;
    PTXI_EACH_PARAMETER (parameter, list)
        count++;
    return count;
}

bool ptxi_is_definition(const ptx_symbol *symbol) {
    if (symbol->kind == PTX_SYMBOL_FUNCTION)
        return symbol->function->has_body;
    return symbol->kind == PTX_SYMBOL_VARIABLE && symbol->variable->linkage != PTX_LINKAGE_EXTERN;
}

const ptx_symbol *ptx_symbol_definition(const ptx_symbol *symbol) {
    if (!symbol || symbol->owner || !symbol->name->global || !(symbol->earlier || symbol->later) ||
        symbol->kind == PTX_SYMBOL_LABEL || ptxi_is_range(symbol))
        return symbol;
    if (is_still_linked(symbol->name, symbol->name->definition))
        return symbol->name->definition;
    for (const ptx_symbol *other = symbol->name->global; other; other = other->later)
        if (ptxi_is_definition(other))
            return other;
    return symbol->name->global;
}

void ptxi_remember_definitions(ptx_module *module) {
    for (ptxi_name *name = module->names; name; name = name->hh.next)
        name->definition = ptx_symbol_definition(name->global);
}

const ptx_variable *ptx_symbol_variable(const ptx_symbol *symbol) {
    return symbol && symbol->kind == PTX_SYMBOL_VARIABLE ? symbol->variable : NULL;
}

const ptx_function *ptx_symbol_function(const ptx_symbol *symbol) {
    return symbol && (symbol->kind == PTX_SYMBOL_FUNCTION || symbol->kind == PTX_SYMBOL_PROTOTYPE)
               ? symbol->function
               : NULL;
}

ptx_special_register ptx_symbol_special_register(const ptx_symbol *symbol) {
    return symbol && symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER ? symbol->special : PTX_SREG_NONE;
}

static uint32_t element_bytes(const ptx_variable *variable) {
    return (ptx_type_bits(variable->type) + 7) / 8 * (variable->vector ? variable->vector : 1);
}

uint64_t ptx_variable_bytes(const ptx_variable *variable) {
    if (!variable)
        return 0;
    uint64_t bytes = element_bytes(variable);
    for (size_t i = 0; i < variable->rank; i++) {
        uint64_t dimension = variable->dimensions[i];
        if (dimension == PTX_UNSIZED)
            dimension = i == 0 ? ptx_operand_count(variable->initializer) : 0;
        if (__builtin_mul_overflow(bytes, dimension, &bytes))
            return UINT64_MAX;
    }
    return bytes;
}

uint32_t ptx_variable_alignment(const ptx_variable *variable) {
    if (!variable)
        return 0;
    return variable->align ? variable->align : element_bytes(variable);
}
