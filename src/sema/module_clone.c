/* ptx_module_clone: a copy that keeps the text, the places and the ids of symbols. */
#include "sema/clone.h"
#include "sema/scope.h"
#include "sema/symbol_map.h"

typedef struct duplicator {
    ptxi_cloner cloner;
    ptxi_symbol_map counterparts;
    ptx_allocator in_scratch;
    PTXI_ARRAY(const ptx_symbol *) originals;
    const ptx_statement *section; /* The latest that was copied. */
} duplicator;

static ptx_symbol *counterpart_of(void *context, ptx_symbol *symbol) {
    duplicator *d = context;
    ptx_symbol *copy = ptxi_symbol_map_get(&d->counterparts, symbol);
    if (copy)
        return copy;
    ptxi_name *name = ptxi_intern(d->cloner.module, symbol->name->text, symbol->name->length);
    copy = name ? ptxi_clone_symbol(&d->cloner, symbol, name) : NULL;
    if (!copy || !ptxi_symbol_map_put(&d->counterparts, symbol, copy) ||
        !PTXI_PUSH(&d->in_scratch, &d->originals, symbol))
        return NULL;
    copy->id = symbol->id;
    copy->flags = symbol->flags;
    copy->order = symbol->order;
    copy->place = symbol->place;
    return copy;
}

static void index_statement(void *context, const ptx_statement *original, ptx_statement *copy) {
    duplicator *d = context;
    if (ptxi_is_directive(original, PTX_DIRECTIVE_FILE))
        d->cloner.failed |= !ptxi_add_file(d->cloner.module, copy);
    else if (ptxi_is_directive(original, PTX_DIRECTIVE_SECTION))
        d->section = copy;
    else if (original->kind == PTX_STATEMENT_LABEL && original->symbol->section)
        copy->symbol->section = d->section;
}

static ptx_symbol *known_counterpart(const duplicator *d, const ptx_symbol *symbol) {
    return symbol ? ptxi_symbol_map_get(&d->counterparts, symbol) : NULL;
}

/* These links may lead forward, so they wait until every symbol has its copy. */
static void link_symbols(const duplicator *d) {
    for (size_t i = 0; i < d->originals.count; i++) {
        const ptx_symbol *original = d->originals.items[i];
        ptx_symbol *copy = known_counterpart(d, original);
        const ptx_symbol *owner = known_counterpart(d, ptx_function_symbol(original->owner));
        copy->owner = owner ? owner->function : NULL;
        copy->earlier = known_counterpart(d, original->earlier);
        copy->later = known_counterpart(d, original->later);
        copy->name->global = known_counterpart(d, original->name->global);
        copy->name->debug = known_counterpart(d, original->name->debug);
    }
    PTXI_EACH_STATEMENT (statement, &d->cloner.module->statements)
        if (ptxi_is_directive(statement, PTX_DIRECTIVE_ALIAS))
            ptxi_bind_alias(statement);
    ptxi_remember_definitions(d->cloner.module);
}

/* Makes the module own a string. It is interned, since many places share a few. */
static bool adopt_string(ptx_module *module, const char **text) {
    if (!*text)
        return true;
    const ptxi_name *name = ptxi_intern(module, *text, strlen(*text));
    *text = name ? name->text : NULL;
    return name;
}

static bool clone_source(ptx_module *module, const ptxi_source *from) {
    ptxi_source *to = &module->source;
    const ptx_allocator *allocator = &module->arena.allocator;
    const char *text =
        from->text ? ptxi_arena_copy(&module->arena, from->text, from->length) : NULL;
    to->file_name = from->file_name;
    to->lines_before = from->lines_before;
    bool is_whole = (!from->text || (text && ptxi_source_set_text(to, &module->arena, text,
                                                                  from->length, true))) &&
                    adopt_string(module, &to->file_name);
    for (size_t i = 0; is_whole && i < from->markers.count; i++) {
        ptxi_marker marker = from->markers.items[i];
        is_whole = adopt_string(module, &marker.file) && PTXI_PUSH(allocator, &to->markers, marker);
    }
    for (size_t i = 0; is_whole && i < from->origins.count; i++) {
        ptxi_origin origin = from->origins.items[i];
        is_whole = adopt_string(module, &origin.file) && adopt_string(module, &origin.tag) &&
                   PTXI_PUSH(allocator, &to->origins, origin);
    }
    return is_whole;
}

static bool fill(ptx_module *clone, const ptx_module *module, ptxi_arena *scratch) {
    duplicator d = {.cloner = {.module = clone,
                               .map = counterpart_of,
                               .adjust = index_statement,
                               .context = &d,
                               .keeps_text = true},
                    .in_scratch = ptxi_arena_allocator(scratch)};
    if (!ptxi_symbol_map_init(&d.counterparts, module, scratch, sizeof(ptx_symbol *)) ||
        !clone_source(clone, &module->source))
        return false;
    PTXI_EACH_STATEMENT (statement, &module->statements)
        ptxi_clone_statement(&d.cloner, statement, &clone->statements.end);
    if (d.cloner.failed)
        return false;
    link_symbols(&d);
    clone->symbol_count = module->symbol_count;
    clone->last_order = module->last_order;
    clone->has_syntax_errors = module->has_syntax_errors;
    clone->has_pragmas = module->has_pragmas;
    clone->is_abandoned = module->is_abandoned;
    clone->has_byte_order_mark = module->has_byte_order_mark;
    return true;
}

ptx_status ptx_module_clone(const ptx_module *module, const ptx_allocator *allocator,
                            ptx_module **clone) {
    if (clone)
        *clone = NULL;
    if (!module || !clone || module->is_being_built)
        return PTX_ERROR_ARGUMENT;
    ptx_module *made = ptxi_module_new(allocator);
    if (!made)
        return PTX_ERROR_MEMORY;
    bool is_whole = fill(made, module, &made->scratch);
    ptxi_arena_free(&made->scratch);
    if (is_whole)
        *clone = made;
    else
        ptx_module_free(made);
    return is_whole ? PTX_OK : PTX_ERROR_MEMORY;
}
