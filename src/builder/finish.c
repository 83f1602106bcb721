/* ptx_builder_finish: names what is fresh, and checks the module. After a builder that only
 * appended new functions and variables it checks only those, so that a module can grow a kernel at
 * a time. */
#include "builder/value.h"
#include "validate/appended.h"

static bool was_checked(const ptxi_checked *checked, const ptx_symbol *symbol) {
    return symbol && symbol->id < checked->symbol_count;
}

void ptxi_change_symbol(ptx_builder *b, const ptx_symbol *symbol) {
    if (was_checked(&b->workspace->checked, symbol))
        ptxi_distrust_checked(b);
}

static void distrust_if_redeclared(void *builder, ptx_symbol *symbol) {
    ptxi_change_symbol(builder, symbol->name->global);
}

/* Names are resolved without the earlier statements, which is right for all but a range's items. */
static bool declares_range(const ptx_statement *statement) {
    return statement->kind == PTX_STATEMENT_VARIABLE && ptxi_is_range(statement->symbol);
}

static bool stands_alone(const ptx_module *module, const ptx_statement *statement) {
    if (ptxi_is_directive(statement, PTX_DIRECTIVE_FILE))
        return ptxi_file_numbered(module, ptxi_number_at(statement, 0)) == statement;
    return statement->kind == PTX_STATEMENT_COMMENT || statement->kind == PTX_STATEMENT_FUNCTION ||
           (statement->kind == PTX_STATEMENT_VARIABLE && !declares_range(statement));
}

static bool changes_header(const ptx_builder *b) {
    return b->copied_version > ptx_module_version(b->module) ||
           (b->options.version && b->options.version != ptx_module_version(b->module)) ||
           (b->options.target && b->options.target != ptx_module_target(b->module));
}

static ptx_statement *first_unchecked(ptx_builder *b) {
    const ptxi_checked *checked = &b->workspace->checked;
    if (changes_header(b))
        ptxi_distrust_checked(b);
    for (const ptx_statement *s = checked->last; checked->last && (s = s->next)->kind;) {
        if (!stands_alone(b->module, s))
            ptxi_distrust_checked(b);
        ptxi_visit_globals(s, distrust_if_redeclared, b);
    }
    return checked->last ? checked->last->next : b->module->statements.end.next;
}

/* Built code gets the blank lines that people put after the header and around functions. */
static void space_out(ptx_module *module, ptx_statement *from) {
    ptx_statement *after_header = ptxi_after_header(module);
    for (ptx_statement *s = from ? from : after_header; s->kind; s = s->next) {
        bool is_apart = s == after_header || s->kind == PTX_STATEMENT_FUNCTION ||
                        s->previous->kind == PTX_STATEMENT_FUNCTION;
        if (is_apart && !ptxi_is_in_text(s->place) && s->previous->kind != PTX_STATEMENT_COMMENT)
            s->flags |= PTXI_BLANK_BEFORE;
    }
}

static bool are_same_options(const ptx_validate_options *a, const ptx_validate_options *b) {
    return a->arch == b->arch && a->relocatable == b->relocatable &&
           a->max_version == b->max_version;
}

/* `appended` is the first new statement, or NULL if there may be other changes. */
static ptx_status validate(ptx_builder *b, const ptx_statement *appended) {
    ptxi_checked *checked = &b->workspace->checked;
    if (appended && checked->is_extensible &&
        are_same_options(&checked->validation, &b->validation)) {
        ptx_status status = ptxi_validate_appended(b->module, appended, &b->validation);
        checked->is_extensible = status == PTX_OK;
        if (status != PTX_ERROR_INVALID)
            return status;
    }
    checked->validation = b->validation;
    return ptxi_validate_whole(b->module, &b->validation, b->report.list, &checked->is_extensible);
}

static void remember_checked(ptx_builder *b, const ptx_statement *first) {
    ptxi_checked *checked = &b->workspace->checked;
    checked->last = b->module->statements.end.previous;
    checked->symbol_count = b->module->symbol_count;
    checked->is_extensible &= !b->options.skip_validation;
    for (; first->kind; first = first->next)
        if (declares_range(first))
            ptxi_distrust_checked(b);
}

ptx_status ptx_builder_finish(ptx_builder *b) {
    if (!ptxi_is_unguarded(b) || !ptxi_is_outside_frames(b, "ptx_builder_finish"))
        return ptx_builder_status(b);
    b->cursor = (ptxi_cursor){.before = &b->module->statements.end};
    b->place = 0;
    ptxi_declare_fresh_registers(b);
    ptxi_name_fresh_symbols(b);
    ptx_statement *first = first_unchecked(b);
    ptx_statement *appended = b->workspace->checked.last ? first : NULL;
    ptxi_check_structure(b, first);
    ptxi_check_scopes(b, first);
    if (b->stopped)
        return ptx_builder_status(b);
    b->module->has_syntax_errors = false;
    ptx_status status = ptxi_complete_header(b);
    b->module->has_syntax_errors = b->module->is_being_built = status != PTX_OK;
    space_out(b->module, appended);
    remember_checked(b, first);
    if (status == PTX_OK && !b->options.skip_validation)
        status = validate(b, appended);
    b->stopped = true;
    b->status = status;
    return status;
}
