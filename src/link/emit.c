/* Copying what is kept, module by module. PTX needs a name declared before its use, so an external
 * one gets a declaration, made from its definition, where it is first needed. */
#include "link/linker.h"

static bool is_emitted(const ptxi_unit *unit, const ptxi_node *node) {
    const ptxi_external *known = ptxi_external_of(unit, node);
    return node && unit->is_kept[node->position] &&
           (!known || (known->node == node && known->strength));
}

/* ---- Declarations ---- */

static void declare_function(ptx_builder *b, const ptx_function *like, ptx_linkage linkage) {
    (void)ptx_begin_function(b, like->kind, linkage, ptx_function_name(like));
    PTXI_EACH_PARAMETER (result, &like->results)
        (void)ptx_declare_result(b, ptxi_name_of(result), result->variable);
    PTXI_EACH_PARAMETER (parameter, &like->parameters)
        (void)ptx_declare_parameter(b, ptxi_name_of(parameter), parameter->variable);
    PTXI_EACH_STATEMENT (s, &like->directives) {
        ptx_value number = ptx_uint(ptxi_number_at(s, 0));
        if (like->kind == PTX_FUNCTION_FUNC && s->kind == PTX_STATEMENT_DIRECTIVE &&
            s->directive != PTX_DIRECTIVE_PRAGMA && s->directive != PTX_DIRECTIVE_LANGUAGE)
            ptx_emit_function_directive(b, s->directive, &number, s->operand_count != 0);
    }
    if (like->unified)
        ptx_set_unified(b, like->unified[0], like->unified[1]);
    ptx_end_declaration(b);
}

static void declare(ptx_builder *b, const ptxi_external *known) {
    const ptx_symbol *symbol = known->node->symbol;
    const ptxi_name *name = ptxi_find_name(b->module, symbol->name->text, symbol->name->length);
    if (name && name->global)
        return;
    ptx_location place = ptx_symbol_location(known->unit->copier.source, symbol);
    ptx_builder_locate(b, place.file, place.line);
    if (symbol->kind == PTX_SYMBOL_FUNCTION) {
        declare_function(b, symbol->function, ptxi_linkage_of_name(symbol));
        return;
    }
    ptx_variable variable = *symbol->variable;
    variable.linkage = PTX_LINKAGE_EXTERN;
    variable.initializer = NULL;
    variable.align =
        known->alignment > ptx_variable_alignment(&variable) ? known->alignment : variable.align;
    (void)ptx_declare_global(b, symbol->name->text, &variable);
}

/* What a node uses, and what its own variables and lists of targets do. The module that defines a
 * name brings its own declarations. */
static void declare_used(ptxi_linker *l, ptxi_unit *unit, const ptxi_node *node) {
    for (const ptxi_edge *edge = node->edges; edge && !l->b->stopped; edge = edge->next) {
        const ptxi_external *known = ptxi_external_of(unit, edge->used);
        if (!known && edge->used->symbol && edge->used->symbol->owner && !node->symbol->owner)
            declare_used(l, unit, edge->used);
        if (!known || is_emitted(unit, edge->used))
            continue;
        declare(l->b, known);
        ptxi_resolution *resolution = ptxi_resolution_of(&unit->copier, edge->used);
        if (resolution)
            resolution->yields_to =
                ptxi_value_symbol(l->b, ptx_named(l->b, ptxi_name_of(edge->used->symbol)));
    }
}

/* ---- Names ---- */

/* So that a new name$N clashes with nothing that is yet to be copied. */
static void reserve_suffixed_names(ptxi_linker *l) {
    PTXI_EACH_UNIT(unit, l)
    for (const ptxi_name *name = unit->copier.source->names; name && !l->b->stopped;
         name = name->hh.next)
        if (strchr(name->text + 1, '$'))
            (void)ptxi_allocated(l->b, ptxi_intern(l->b->module, name->text, name->length));
}

static bool is_taken(const ptxi_linker *l, const ptx_symbol *symbol) {
    const ptxi_name *name = ptxi_find_name(l->b->module, symbol->name->text, symbol->name->length);
    return ptxi_find_external(l, ptxi_name_of(symbol)) ||
           (name && (name->global || !ptxi_is_global(symbol)));
}

static void resolve_names(ptxi_linker *l, ptxi_unit *unit) {
    PTXI_EACH_NODE (node, &unit->copier.graph) {
        const ptxi_external *known = ptxi_external_of(unit, node);
        bool is_named = !node->symbol->owner && node->symbol->kind != PTX_SYMBOL_SECTION &&
                        node->member == PTXI_WHOLE_SYMBOL;
        ptxi_resolution *resolution =
            is_named && is_emitted(unit, node) ? ptxi_resolution_of(&unit->copier, node) : NULL;
        if (resolution && known)
            resolution->alignment = known->alignment;
        else if (resolution && is_taken(l, node->symbol))
            resolution->name = ptxi_distinct_name(&unit->copier, node->symbol);
    }
}

/* ---- Statements ---- */

/* That of what a statement at module scope declares or defines. */
static const ptxi_node *node_of(const ptxi_unit *unit, const ptx_statement *statement) {
    bool names = ptxi_is_directive(statement, PTX_DIRECTIVE_ALIAS) ||
                 ptxi_is_directive(statement, PTX_DIRECTIVE_SECTION);
    const ptx_symbol *symbol =
        names ? ptxi_symbol_of(ptxi_operands(statement)) : ptx_statement_symbol(statement);
    return symbol ? ptxi_node_of(&unit->copier.graph, symbol) : NULL;
}

static bool is_debug_data(const ptx_statement *statement) {
    return statement->kind == PTX_STATEMENT_LABEL ||
           ptxi_is_directive(statement, PTX_DIRECTIVE_SECTION);
}

/* A declaration that the module only made ahead of its definition is not repeated. */
static bool is_repeated(const ptxi_linker *l, const ptxi_unit *unit, const ptxi_node *node,
                        const ptx_statement *statement) {
    const ptxi_name *name =
        ptxi_external_of(unit, node)
            ? ptxi_find_name(l->b->module, node->symbol->name->text, node->symbol->name->length)
            : NULL;
    return name && name->global && statement->kind != PTX_STATEMENT_DIRECTIVE &&
           !ptxi_is_definition(statement->symbol);
}

static void emit_unit(ptxi_linker *l, ptxi_unit *unit) {
    ptxi_copier *copier = &unit->copier;
    ptx_allocator in_scratch = ptxi_arena_allocator(copier->scratch);
    PTXI_ARRAY(const ptx_statement *) debug_data = {0};
    resolve_names(l, unit);
    for (const ptx_statement *s = ptxi_after_header(copier->source); s->kind && !l->b->stopped;
         s = s->next) {
        const ptxi_node *node = node_of(unit, s);
        if (ptxi_is_directive(s, PTX_DIRECTIVE_PRAGMA)) {
            ptxi_copy_statements(copier, (ptxi_statements){&s, 1});
        } else if (is_emitted(unit, node) && is_debug_data(s)) {
            (void)ptxi_allocated(l->b, PTXI_PUSH(&in_scratch, &debug_data, s));
        } else if (is_emitted(unit, node) && !is_repeated(l, unit, node, s)) {
            declare_used(l, unit, node);
            ptxi_copy_statements(copier, (ptxi_statements){&s, 1});
        }
    }
    ptxi_copy_statements(copier, (ptxi_statements){debug_data.items, debug_data.count});
}

void ptxi_emit_linked(ptxi_linker *l) {
    reserve_suffixed_names(l);
    PTXI_EACH_UNIT(unit, l)
    emit_unit(l, unit);
}
