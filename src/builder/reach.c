/* What a copy must take from its source, and under which names. */
#include "builder/copy.h"

typedef struct search {
    ptxi_copier *copier;
    PTXI_ARRAY(const ptx_symbol *) pending;
} search;

static bool defines(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_FUNCTION ? symbol->function->has_body
                                               : symbol->variable->linkage != PTX_LINKAGE_EXTERN;
}

static ptx_linkage linkage_of(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_FUNCTION ? symbol->function->linkage
                                               : symbol->variable->linkage;
}

/* name$1, name$2 ...: the first that neither module has. */
static ptxi_name *distinct_name(ptxi_copier *copier, const ptxi_name *name) {
    ptx_module *module = copier->b->module;
    size_t size = name->length + sizeof "$18446744073709551615";
    char *text = ptxi_arena_take(&copier->scratch, size);
    for (size_t attempt = 1; ptxi_allocated(copier->b, text); attempt++) {
        size_t length = (size_t)snprintf(text, size, "%s$%zu", name->text, attempt);
        if (!ptxi_find_name(module, text, length) &&
            !ptxi_find_name(copier->source, text, length)) {
            ptxi_name *distinct = ptxi_intern(module, text, length);
            return ptxi_allocated(copier->b, distinct) ? distinct : NULL;
        }
    }
    return NULL;
}

static void settle_clash(ptxi_copier *copier, const ptx_symbol *theirs, ptxi_counterpart *record) {
    ptx_builder *b = copier->b;
    const ptxi_name *name = ptxi_find_name(b->module, theirs->name->text, theirs->name->length);
    if (name && theirs->kind == PTX_SYMBOL_LABEL)
        record->name = distinct_name(copier, theirs->name);
    if (!name || !name->global || !ptxi_is_global(theirs))
        return;
    const ptx_symbol *ours = ptx_symbol_definition(name->global);
    theirs = ptx_symbol_definition(theirs);
    ptx_linkage linkage = linkage_of(theirs);
    bool is_weak = linkage == PTX_LINKAGE_WEAK || linkage == PTX_LINKAGE_COMMON;
    if (!(defines(theirs) || record->alias) || (is_weak && defines(ours))) {
        record->yields = true;
        record->symbol = name->global;
    } else if (linkage == PTX_LINKAGE_INTERNAL && !record->is_named) {
        record->name = distinct_name(copier, theirs->name);
    } else if (defines(ours)) {
        ptxi_refuse(b, NAME, "%s cannot be copied, since this module defines it too", name->text);
        ptxi_note_declaration(&b->report, ours);
        ptxi_help(&b->report, "rename or remove one of them first");
    }
}

static void reach(search *s, const ptx_symbol *symbol) {
    if (!symbol || symbol->owner)
        return;
    ptxi_counterpart *record = ptxi_shared_counterpart(s->copier, symbol);
    if (record->is_reached)
        return;
    record->is_reached = true;
    settle_clash(s->copier, symbol, record);
    if (!record->yields && (ptx_symbol_variable(symbol) || ptx_symbol_function(symbol)))
        (void)ptxi_allocated(s->copier->b,
                             PTXI_PUSH(&s->copier->scratch.allocator, &s->pending, symbol));
}

static void search_operand(search *s, const ptx_operand *operand) {
    reach(s, ptx_operand_symbol(operand));
    for (size_t i = 0; ptx_operand_item(operand, i); i++)
        search_operand(s, &operand->items[i]);
}

static void search_statement(search *s, const ptx_statement *statement) {
    for (size_t i = 0; i < ptxi_stored_count(statement); i++)
        search_operand(s, ptxi_operands(statement) + i);
    if (statement->kind == PTX_STATEMENT_VARIABLE)
        search_operand(s, statement->symbol->variable->initializer);
    if (statement->kind == PTX_STATEMENT_FUNCTION)
        PTXI_EACH_STATEMENT (inner, &statement->symbol->function->body)
            search_statement(s, inner);
}

static void search_symbol(search *s, const ptx_symbol *symbol) {
    const ptx_statement *alias = ptxi_shared_counterpart(s->copier, symbol)->alias;
    if (alias)
        search_statement(s, alias);
    if (ptxi_is_global(symbol) && symbol->name->global)
        symbol = symbol->name->global;
    for (; symbol && symbol->statement; symbol = symbol->later)
        search_statement(s, symbol->statement);
}

static void note_aliases(ptxi_copier *copier) {
    PTXI_EACH_STATEMENT (statement, &copier->source->statements) {
        const ptx_symbol *alias = ptx_operand_symbol(ptx_statement_operand(statement, 0));
        if (alias && ptxi_is_directive(statement, PTX_DIRECTIVE_ALIAS))
            ptxi_shared_counterpart(copier, alias)->alias = statement;
    }
}

static void mark_named(ptxi_copier *copier, const char *name) {
    const ptx_symbol *symbol = ptx_module_find_symbol(copier->source, name);
    if (symbol) {
        ptxi_shared_counterpart(copier, symbol)->is_named = true;
        return;
    }
    ptxi_refuse(copier->b, NAME, "the module to copy from has no function or variable named %s",
                name ? name : "NULL");
    copier->b->status = PTX_ERROR_NOT_FOUND;
}

void ptxi_find_reach(ptxi_copier *copier, const char *const *names, size_t count) {
    search s = {.copier = copier};
    note_aliases(copier);
    for (size_t i = 0; i < count && !copier->b->stopped; i++)
        mark_named(copier, names[i]);
    for (size_t i = 0; i < count && !copier->b->stopped; i++)
        reach(&s, ptx_module_find_symbol(copier->source, names[i]));
    while (s.pending.count && !copier->b->stopped)
        search_symbol(&s, s.pending.items[--s.pending.count]);
    PTXI_ARRAY_FREE(&copier->scratch.allocator, &s.pending);
}
