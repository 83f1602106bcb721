/* Copying statements from another module, in the order that they have there. */
#include "builder/copy.h"

typedef struct ptxi_source_file {
    UT_hash_handle hh;
    uint64_t number;
    const char *name;
} source_file;

/* ---- Symbols ---- */

static const void *keep(ptx_builder *b, const void *bytes, size_t size) {
    const void *kept = bytes ? ptxi_arena_copy(&b->module->arena, bytes, size) : NULL;
    (void)ptxi_allocated(b, kept || !bytes);
    return kept;
}

static ptx_symbol *new_like(ptx_builder *b, const ptx_symbol *model, ptxi_name *name) {
    if (model->kind == PTX_SYMBOL_SPECIAL_REGISTER)
        return ptxi_special_symbol(b->module, model->special);
    if (ptx_symbol_function(model))
        return ptxi_function_new(b->module, name, 0, model->function->kind);
    if (!ptx_symbol_variable(model))
        return ptxi_symbol_new(b->module, model->kind, name, 0);
    ptx_variable variable = *model->variable;
    variable.initializer = NULL;
    variable.dimensions = keep(b, variable.dimensions, variable.rank * sizeof(uint64_t));
    variable.unified = keep(b, variable.unified, 2 * sizeof(uint64_t));
    return ptxi_variable_new(b->module, name, 0, &variable);
}

/* Made on first mention, since a label may be used before it is placed. */
static ptx_symbol *counterpart_of(void *context, ptx_symbol *symbol) {
    ptxi_copier *copier = context;
    const ptxi_counterpart *shared = ptxi_shared_counterpart(copier, symbol);
    ptxi_counterpart *own = &copier->counterparts[symbol->id];
    if (shared->yields || own->symbol)
        return shared->yields ? shared->symbol : own->symbol;
    ptx_builder *b = copier->b;
    ptxi_name *name = shared->name;
    if (!name)
        name = ptxi_intern(b->module, symbol->name->text, symbol->name->length);
    own->symbol = name ? new_like(b, symbol, name) : NULL;
    return ptxi_allocated(b, own->symbol) ? own->symbol : NULL;
}

/* ---- Statements ---- */

/* Diagnostics about a copy name the line that it was copied from. */
static ptxi_place place_of(ptxi_copier *copier, const ptx_statement *statement) {
    ptx_builder *b = copier->b;
    ptx_location location = ptx_statement_location(copier->source, statement);
    if (location.file != copier->source_file) {
        copier->source_file = location.file;
        copier->origin.file =
            location.file ? keep(b, location.file, strlen(location.file) + 1) : NULL;
    }
    copier->origin.line = location.line;
    return location.line ? ptxi_origin_place(b, copier->origin) : b->place;
}

static void copy_statement(ptxi_copier *copier, const ptx_statement *from, ptx_statement *position,
                           ptx_function *owner);

static void copy_list(ptxi_copier *copier, const ptxi_list *from, ptxi_list *to,
                      ptx_function *owner) {
    PTXI_EACH_STATEMENT (statement, from)
        copy_statement(copier, statement, &to->end, owner);
}

static void copy_function(ptxi_copier *copier, const ptx_function *from, ptx_function *to) {
    to->linkage = from->linkage;
    to->has_body = from->has_body;
    to->unified = keep(copier->b, from->unified, 2 * sizeof(uint64_t));
    ptxi_mark_lists(to);
    copy_list(copier, &from->results, &to->results, to);
    copy_list(copier, &from->parameters, &to->parameters, to);
    copy_list(copier, &from->directives, &to->directives, to);
    copy_list(copier, &from->body, &to->body, to);
}

static void copy_declaration(ptxi_copier *copier, ptx_symbol *from, ptx_statement *statement,
                             ptx_function *owner) {
    ptx_builder *b = copier->b;
    ptx_symbol *to = counterpart_of(copier, from);
    if (!to)
        return;
    if (statement->kind != PTX_STATEMENT_DIRECTIVE)
        statement->symbol = to;
    to->statement = statement;
    to->place = statement->place;
    to->owner = from->owner ? owner : NULL;
    if (ptxi_is_global(to))
        ptxi_declare_global(to);
    ptx_operand initializer;
    if (ptx_symbol_function(from))
        copy_function(copier, from->function, to->function);
    else if (ptx_symbol_variable(from) && from->variable->initializer &&
             ptxi_clone_operand(b, from->variable->initializer, counterpart_of, copier,
                                &initializer))
        to->variable->initializer = keep(b, &initializer, sizeof initializer);
}

static void renumber_file(ptxi_copier *copier, ptx_operand *number) {
    const source_file *file = NULL;
    HASH_FIND(hh, copier->files, &number->bits, sizeof number->bits, file);
    if (file)
        number->bits = ptxi_file_number(copier->b, file->name);
}

static void copy_payload(ptxi_copier *copier, const ptx_statement *from, ptx_statement *to) {
    ptx_builder *b = copier->b;
    if (from->kind == PTX_STATEMENT_INSTRUCTION) {
        const ptxi_mnemonic *mnemonic = from->mnemonic;
        to->mnemonic = mnemonic->bank ? ptxi_intern_banked_mnemonic(b->module, mnemonic->words,
                                                                    (uint16_t)(mnemonic->bank - 1))
                                      : ptxi_intern_mnemonic(b->module, mnemonic->words);
        (void)ptxi_allocated(b, to->mnemonic);
    } else if (from->kind == PTX_STATEMENT_COMMENT) {
        to->comment = keep(b, from->comment, strlen(from->comment) + 1);
    } else if (from->kind == PTX_STATEMENT_DIRECTIVE) {
        to->directive = from->directive;
    }
    for (size_t i = 0; i < ptxi_stored_count(from); i++)
        if (!ptxi_clone_operand(b, ptxi_operands(from) + i, counterpart_of, copier,
                                ptxi_operands(to) + i))
            return;
    /* The file is the first operand of a .loc, and the fifth is that of its inlined_at. */
    for (size_t i = 0; ptxi_is_directive(to, PTX_DIRECTIVE_LOC) && i < to->operand_count; i += 4)
        renumber_file(copier, ptxi_operands(to) + i);
}

static void copy_statement(ptxi_copier *copier, const ptx_statement *from, ptx_statement *position,
                           ptx_function *owner) {
    ptx_builder *b = copier->b;
    ptx_symbol *declared = (ptx_symbol *)ptx_statement_symbol(from);
    /* These two describe text that stays behind. */
    if (b->stopped || ptxi_is_directive(from, PTX_DIRECTIVE_LINE) ||
        ptxi_is_directive(from, PTX_DIRECTIVE_LOC_INTERMEDIATE) ||
        (declared && ptxi_shared_counterpart(copier, declared)->yields))
        return;
    unsigned flags = owner ? from->flags : from->flags & ~(unsigned)PTXI_CONTINUED;
    ptx_statement *to = ptxi_statement_new(&b->module->arena, from->kind, place_of(copier, from),
                                           flags, from->operand_count);
    if (!ptxi_allocated(b, to))
        return;
    copy_payload(copier, from, to);
    if (declared)
        copy_declaration(copier, declared, to, owner);
    if (!b->stopped)
        ptxi_insert_before(position, to);
}

/* ---- Module scope ---- */

static void note_file(ptxi_copier *copier, const ptx_statement *directive) {
    ptxi_arena *table_arena = &copier->scratch;
    source_file *file = PTXI_NEW(table_arena, source_file);
    if (!ptxi_allocated(copier->b, file))
        return;
    file->number = ptx_operand_bits(ptx_statement_operand(directive, 0));
    file->name = ptx_operand_string(ptx_statement_operand(directive, 1));
    HASH_ADD(hh, copier->files, number, sizeof file->number, file);
    (void)ptxi_allocated(copier->b, PTXI_WAS_ADDED(file));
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
            copy_statement(copier, s, position, NULL);
        if (ptxi_is_directive(s, PTX_DIRECTIVE_TARGET) && !copier->b->stopped)
            drop_debug_keyword(position->previous);
    }
    for (; after->kind; after = after->next)
        if (ptxi_is_directive(after, PTX_DIRECTIVE_PRAGMA))
            copy_statement(copier, after, position, NULL);
}

static bool is_wanted(const ptxi_copier *copier, const ptx_symbol *symbol) {
    const ptxi_counterpart *record = symbol ? ptxi_shared_counterpart(copier, symbol) : NULL;
    return record && record->is_reached && !record->yields;
}

static bool is_closing(const ptx_statement *statement) {
    return !statement->kind || statement->kind == PTX_STATEMENT_CLOSE;
}

/* Copies each label that a .loc names with the data after it, or all of a section that one names.
 * Returns the last statement of the section. */
static const ptx_statement *copy_section(ptxi_copier *copier, const ptx_statement *section,
                                         ptx_statement *position) {
    bool wants_all = is_wanted(copier, ptx_operand_symbol(ptx_statement_operand(section, 0)));
    bool wants_some = wants_all;
    const ptx_statement *last = section;
    for (; !is_closing(last); last = last->next)
        wants_some |= last->kind == PTX_STATEMENT_LABEL && is_wanted(copier, last->symbol);
    if (!last->kind)
        return last->previous;
    bool wants_these = true;
    for (const ptx_statement *s = section; wants_some && s != last->next; s = s->next) {
        if (wants_all || s == last || s->kind == PTX_STATEMENT_LABEL)
            wants_these = wants_all || s == last || is_wanted(copier, s->symbol);
        if (wants_these)
            copy_statement(copier, s, position, NULL);
        wants_these &= wants_all || s->kind != PTX_STATEMENT_OPEN;
    }
    return last;
}

static void copy_reached(ptxi_copier *copier) {
    ptx_statement *position = ptxi_module_position(copier->b);
    for (const ptx_statement *s = copier->source->statements.end.next; s->kind; s = s->next) {
        const ptx_symbol *subject = ptxi_is_directive(s, PTX_DIRECTIVE_ALIAS)
                                        ? ptx_operand_symbol(ptx_statement_operand(s, 0))
                                        : ptx_statement_symbol(s);
        if (ptxi_is_directive(s, PTX_DIRECTIVE_SECTION))
            s = copy_section(copier, s, position);
        else if (is_wanted(copier, subject))
            copy_statement(copier, s, position, NULL);
    }
}

void ptx_edit_copy(ptx_builder *b, const ptx_module *source, const char *const *names,
                   size_t count) {
    if (!ptxi_require(b, source && (names || !count), ARGUMENT,
                      "the source or the names are NULL") ||
        !ptxi_require(b, !source->has_syntax_errors, ARGUMENT,
                      "the module to copy from has syntax errors, or is still being built"))
        return;
    ptxi_copier copier = {.b = b, .source = source, .origin.tag = b->origin.tag};
    ptxi_arena_init(&copier.scratch, &b->module->arena.allocator);
    copier.counterparts =
        ptxi_arena_zeroed(&copier.scratch, source->symbol_count, sizeof *copier.counterparts);
    if (ptxi_allocated(b, copier.counterparts)) {
        ptxi_find_reach(&copier, names, count);
        PTXI_EACH_STATEMENT (statement, &source->statements)
            if (ptxi_is_directive(statement, PTX_DIRECTIVE_FILE))
                note_file(&copier, statement);
        adopt_header(&copier);
        copy_reached(&copier);
    }
    ptxi_arena_free(&copier.scratch);
}
