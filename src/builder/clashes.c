/* What a copy takes from its source, and what happens where both modules have a name. */
#include "builder/copy.h"
#include "sema/linkage.h"

#include <stdio.h>

typedef struct ptxi_suffix {
    UT_hash_handle hh;
    const ptxi_name *name;
    size_t latest;
} suffix;

/* Remembered, so that many copies of one name do not each try all the suffixes before theirs. */
static suffix *suffix_for(ptx_builder *b, const ptxi_name *name) {
    ptxi_arena *table_arena = &b->module->arena;
    suffix *found = NULL;
    HASH_FIND_PTR(b->workspace->suffixes, &name, found);
    if (found)
        return found;
    found = ptxi_arena_copy(table_arena, &(suffix){.name = name}, sizeof *found);
    if (found)
        HASH_ADD_PTR(b->workspace->suffixes, name, found);
    return found && PTXI_WAS_ADDED(found) ? found : NULL;
}

ptxi_name *ptxi_distinct_name(ptxi_copier *copier, const ptx_symbol *symbol) {
    const ptxi_name *name = symbol->name;
    ptx_module *module = copier->b->module;
    size_t size = name->length + sizeof "$18446744073709551615_";
    char *text = ptxi_arena_take(copier->scratch, size);
    const ptxi_name *ours = ptxi_intern(module, name->text, name->length);
    suffix *tried = ours ? suffix_for(copier->b, ours) : NULL;
    while (ptxi_allocated(copier->b, text && tried)) {
        size_t length = (size_t)snprintf(text, size, "%s$%zu%s", name->text, ++tried->latest,
                                         ptxi_is_range(symbol) ? "_" : "");
        if (!ptxi_find_name(module, text, length) &&
            !ptxi_find_name(copier->source, text, length)) {
            ptxi_name *distinct = ptxi_intern(module, text, length);
            return ptxi_allocated(copier->b, distinct) ? distinct : NULL;
        }
    }
    return NULL;
}

/* This module's weak definition, or its declarations, give way to the copy. */
static void give_way(ptx_builder *b, const ptxi_name *name, ptx_linkage linkage) {
    ptx_symbol *ours = (ptx_symbol *)ptx_symbol_definition(name->global);
    if (!ptxi_require(b, !b->cursor.top || b->cursor.top != ours->statement, NAME,
                      "%s cannot be replaced while the cursor is in it", name->text))
        return;
    if (ptxi_is_definition(ours))
        ptxi_undefine(b, ours);
    if (ours->kind == PTX_SYMBOL_FUNCTION && ours->function->linkage != linkage)
        ptxi_set_linkage(b, name, linkage);
}

static void resolve_clash(ptxi_copier *copier, const ptx_symbol *theirs, const ptxi_name *name,
                          ptxi_resolution *resolution) {
    ptx_builder *b = copier->b;
    const ptx_symbol *ours = ptx_symbol_definition(name->global);
    ptxi_strength own = ptxi_strength_of(ours);
    ptxi_strength offered = ptxi_strength_of(theirs);
    if (offered && !ptxi_linkage_of_name(theirs) && !resolution->is_requested) {
        resolution->name = ptxi_distinct_name(copier, theirs);
        return;
    }
    uint32_t alignments[] = {ptx_variable_alignment(ptx_symbol_variable(ours)),
                             ptx_variable_alignment(ptx_symbol_variable(theirs))};
    resolution->alignment = alignments[alignments[1] > alignments[0]];
    ptxi_raise_alignment(b, name, resolution->alignment);
    if (offered > own && !(own && !ptxi_linkage_of_name(theirs))) {
        give_way(b, name, ptxi_linkage_of_name(theirs));
    } else if (offered < PTXI_DEFINED) {
        resolution->yields_to = name->global;
    } else {
        ptxi_refuse(b, NAME, "%s cannot be copied, since this module defines it too", name->text);
        ptxi_note_declaration(&b->report, ours);
        ptxi_help(&b->report, "rename or remove one of them first");
    }
}

ptxi_resolution *ptxi_resolution_of(ptxi_copier *copier, ptxi_node *node) {
    if (node && !node->data)
        node->data = PTXI_NEW(copier->scratch, ptxi_resolution);
    return ptxi_allocated(copier->b, node && node->data) ? node->data : NULL;
}

static bool takes(void *context, ptxi_node *node) {
    ptxi_copier *copier = context;
    const ptx_symbol *theirs = node->symbol;
    const ptxi_name *name =
        theirs->owner ? NULL
                      : ptxi_find_name(copier->b->module, theirs->name->text, theirs->name->length);
    ptxi_resolution *resolution = name ? ptxi_resolution_of(copier, node) : NULL;
    if (resolution && theirs->kind == PTX_SYMBOL_LABEL)
        resolution->name = ptxi_distinct_name(copier, theirs);
    else if (resolution && name->global && ptxi_is_global(theirs))
        resolve_clash(copier, ptx_symbol_definition(theirs), name, resolution);
    return !copier->b->stopped && !(resolution && resolution->yields_to);
}

static void request(ptxi_copier *copier, ptxi_search *search, const char *name) {
    const ptx_symbol *symbol = ptx_module_find_symbol(copier->source, name);
    if (!symbol) {
        ptxi_refuse(copier->b, NAME, "the module to copy from has no function or variable named %s",
                    name ? name : "NULL");
        copier->b->status = PTX_ERROR_NOT_FOUND;
        return;
    }
    ptxi_node *node = ptxi_intern_node(&copier->graph, symbol);
    ptxi_resolution *resolution = ptxi_resolution_of(copier, node);
    if (resolution) {
        resolution->is_requested = true;
        ptxi_search_add(search, node);
    }
}

ptxi_statements ptxi_plan_copy(ptxi_copier *copier, const char *const *names, size_t count) {
    ptxi_search search = ptxi_start_search(&copier->graph);
    for (size_t i = 0; i < count && !copier->b->stopped; i++)
        request(copier, &search, names[i]);
    ptxi_statements needed = {0};
    (void)ptxi_allocated(copier->b,
                         ptxi_find_reach(&copier->graph, &search, takes, copier, &needed));
    return copier->b->stopped ? (ptxi_statements){0} : needed;
}
