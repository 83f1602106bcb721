/* Copying statements from another module, in the order that they have there. */
#include "builder/copy.h"

static const ptxi_resolution *resolution_of(const ptxi_copier *copier, const ptx_symbol *symbol) {
    static const ptxi_resolution unchanged = {0};
    const ptxi_node *node = symbol && !symbol->owner ? ptxi_node_of(&copier->graph, symbol) : NULL;
    return node && node->data ? node->data : &unchanged;
}

/* ---- What the cloner calls ---- */

/* Made on first mention, since a label may be used before it is placed. */
static ptx_symbol *counterpart_of(void *context, ptx_symbol *symbol) {
    ptxi_copier *copier = context;
    ptx_symbol *copy = ptxi_symbol_map_get(&copier->copies, symbol);
    const ptxi_resolution *resolution = resolution_of(copier, symbol);
    if (copy || resolution->yields_to)
        return copy ? copy : resolution->yields_to;
    ptxi_name *name = resolution->name;
    if (!name)
        name = ptxi_intern(copier->b->module, symbol->name->text, symbol->name->length);
    /* A branch forward would otherwise find what this module has by that name. */
    if (name && name->global && symbol->kind == PTX_SYMBOL_LABEL && symbol->owner)
        name = ptxi_distinct_name(copier, symbol);
    copy = name ? ptxi_clone_symbol(&copier->cloner, symbol, name) : NULL;
    if (copy && ptx_symbol_variable(copy) &&
        ptx_variable_alignment(copy->variable) < resolution->alignment)
        copy->variable->align = resolution->alignment;
    return copy && ptxi_symbol_map_put(&copier->copies, symbol, copy) ? copy : NULL;
}

/* #line and .loc_intermediate describe text that stays behind. */
static bool omits(void *context, const ptx_statement *statement) {
    return ptxi_is_directive(statement, PTX_DIRECTIVE_LINE) ||
           ptxi_is_directive(statement, PTX_DIRECTIVE_LOC_INTERMEDIATE) ||
           resolution_of(context, ptx_statement_symbol(statement))->yields_to;
}

/* Diagnostics about a copy name the line that it was copied from. */
static ptxi_place place_of(ptxi_copier *copier, const ptx_statement *statement) {
    ptx_builder *b = copier->b;
    ptx_location location = ptx_statement_location(copier->source, statement);
    if (location.file != copier->source_file) {
        const char *file = copier->source_file = location.file;
        const ptxi_name *kept = file ? ptxi_intern(b->module, file, strlen(file)) : NULL;
        copier->origin.file = kept ? kept->text : NULL;
        (void)ptxi_allocated(b, kept || !file);
    }
    copier->origin.line = location.line;
    return location.line ? ptxi_origin_place(b, copier->origin) : b->place;
}

/* The file is the first operand of a .loc, and the fifth is that of its inlined_at. */
static void renumber_files(ptxi_copier *copier, ptx_statement *loc) {
    for (size_t i = 0; i < loc->operand_count; i += 4) {
        ptx_operand *number = &ptxi_operands(loc)[i];
        const ptx_statement *file = ptxi_file_numbered(copier->source, number->bits);
        if (file)
            number->bits = ptxi_file_number(copier->b, ptxi_file_name(file));
    }
}

static void adjust(void *context, const ptx_statement *original, ptx_statement *copy) {
    ptxi_copier *copier = context;
    ptx_symbol *declared = (ptx_symbol *)ptx_statement_symbol(copy);
    copy->place = place_of(copier, original);
    if (declared)
        declared->place = copy->place;
    /* The declaration that it continued may stay behind. */
    if (declared && !declared->owner)
        copy->flags &= ~(unsigned)PTXI_CONTINUED;
    if (declared && ptxi_is_global(declared))
        ptxi_declare_global(declared);
    if (ptxi_is_directive(copy, PTX_DIRECTIVE_LOC))
        renumber_files(copier, copy);
    copier->cloner.failed |= copier->b->stopped;
}

/* ---- Module scope ---- */

/* A .file that the statement needs is added at the cursor, so the copy joins the module only
 * afterwards. */
static void copy_statement(ptxi_copier *copier, const ptx_statement *statement,
                           ptx_statement *position) {
    ptxi_list copied;
    ptxi_list_init(&copied);
    ptxi_clone_statement(&copier->cloner, statement, &copied.end);
    ptxi_move_statements(&copied, position);
}

/* `debug` promises DWARF sections, which describe the whole source and so stay behind. */
static void drop_debug_keyword(ptx_statement *target) {
    size_t kept = 0;
    for (size_t i = 0; i < target->operand_count; i++)
        if (ptx_operand_keyword(ptxi_operands(target) + i) != PTX_KEYWORD_DEBUG)
            ptxi_operands(target)[kept++] = ptxi_operands(target)[i];
    target->operand_count = kept;
    if (!kept)
        ptxi_unlink(target);
}

static void adopt_header(ptxi_copier *copier) {
    ptx_module *module = copier->b->module;
    ptx_statement *position = module->statements.end.next;
    if (ptxi_after_header(module) != position)
        return;
    const ptx_statement *after = ptxi_after_header(copier->source);
    for (const ptx_statement *s = copier->source->statements.end.next; s != after; s = s->next) {
        if (s->kind == PTX_STATEMENT_DIRECTIVE)
            copy_statement(copier, s, position);
        if (ptxi_is_directive(s, PTX_DIRECTIVE_TARGET) && !copier->cloner.failed)
            drop_debug_keyword(position->previous);
    }
    if (!copier->source->has_pragmas)
        return;
    for (; after->kind; after = after->next)
        if (ptxi_is_directive(after, PTX_DIRECTIVE_PRAGMA))
            copy_statement(copier, after, position);
}

/* Copies statements up to the first of a kind, or to the end of a section. Returns that one. */
static const ptx_statement *copy_until(ptxi_copier *copier, const ptx_statement *from,
                                       ptx_statement_kind kind, ptx_statement *position) {
    for (; from->kind && from->kind != kind && from->kind != PTX_STATEMENT_CLOSE; from = from->next)
        copy_statement(copier, from, position);
    return from;
}

static const ptx_statement *section_of(const ptx_statement *statement) {
    if (statement->kind == PTX_STATEMENT_LABEL)
        return statement->symbol->section;
    return ptxi_is_directive(statement, PTX_DIRECTIVE_SECTION) ? statement : NULL;
}

/* Copies each label that a .loc names with the data after it, or all of a section that one names.
 * Returns how many of the statements that were needed are in that section. */
static size_t copy_section(ptxi_copier *copier, ptxi_statements needed, ptx_statement *position) {
    const ptx_statement *section = section_of(needed.items[0]);
    const ptx_statement *open = copy_until(copier, section, PTX_STATEMENT_OPEN, position);
    bool is_whole = needed.items[0] == section;
    if (is_whole)
        copy_until(copier, open, PTX_STATEMENT_CLOSE, position);
    else
        copy_statement(copier, open, position);
    size_t count = 0;
    for (; count < needed.count && section_of(needed.items[count]) == section; count++) {
        if (is_whole)
            continue;
        copy_statement(copier, needed.items[count], position);
        copy_until(copier, needed.items[count]->next, PTX_STATEMENT_LABEL, position);
    }
    (void)ptxi_build_statement(copier->b, position, PTX_STATEMENT_CLOSE);
    return count;
}

void ptxi_copy_statements(ptxi_copier *copier, ptxi_statements needed) {
    ptx_statement *position = ptxi_module_position(copier->b);
    while (needed.count && !copier->cloner.failed) {
        size_t count = 1;
        if (section_of(needed.items[0]))
            count = copy_section(copier, needed, position);
        else
            copy_statement(copier, needed.items[0], position);
        needed = (ptxi_statements){needed.items + count, needed.count - count};
    }
    (void)ptxi_allocated(copier->b, !copier->cloner.failed);
}

bool ptxi_start_copy(ptxi_copier *copier, ptx_builder *b, const ptx_module *source,
                     ptxi_arena *scratch) {
    ptx_isa_version version = ptx_module_version(source);
    *copier = (ptxi_copier){.b = b,
                            .source = source,
                            .scratch = scratch,
                            .cloner = {b->module, counterpart_of, omits, adjust, .context = copier},
                            .origin.tag = b->origin.tag};
    b->copied_version = version > b->copied_version ? version : b->copied_version;
    return ptxi_allocated(b, ptxi_graph_init(&copier->graph, source, copier->scratch) &&
                                 ptxi_symbol_map_init(&copier->copies, source, copier->scratch,
                                                      sizeof(ptx_symbol *)));
}

void ptx_edit_copy(ptx_builder *b, const ptx_module *source, const char *const *names,
                   size_t count) {
    if (!ptxi_require(b, source && (names || !count), ARGUMENT,
                      "the source or the names are NULL") ||
        !ptxi_require(b, !source->has_syntax_errors, ARGUMENT,
                      "the module to copy from has syntax errors, or is still being built"))
        return;
    ptxi_copier copier;
    ptxi_arena scratch;
    ptxi_arena_init(&scratch, &b->module->arena.allocator);
    if (ptxi_start_copy(&copier, b, source, &scratch)) {
        ptxi_statements needed = ptxi_plan_copy(&copier, names, count);
        copier.cloner.failed = b->stopped;
        adopt_header(&copier);
        ptxi_copy_statements(&copier, needed);
    }
    ptxi_arena_free(&scratch);
}
