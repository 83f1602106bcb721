/* Checks that each statement stands where PTX can have it, and that braces match. Since the cursor
 * can go anywhere and statements can be removed, that is known only at the finish. */
#include "builder/builder.h"
#include "builder/grammar.h"

#include <ptx/read.h>

static void misplace(ptx_builder *b, const ptx_statement *statement, const char *what,
                     const char *problem) {
    ptxi_refuse_at(b, statement->place, PLACEMENT, "%s %s", what, problem);
}

static void check_directive(ptx_builder *b, const ptx_statement *directive, ptxi_context here) {
    unsigned contexts = ptxi_directive_info_of(directive->directive)->contexts;
    if (contexts & here)
        return;
    misplace(b, directive, ptx_directive_name(directive->directive),
             contexts & PTXI_IN_MODULE    ? "cannot stand here: it belongs at module scope"
             : contexts & PTXI_IN_BODY    ? "belongs in a function's body"
             : contexts & PTXI_IN_SECTION ? "belongs in the block after a .section"
             : contexts & PTXI_ON_ENTRY   ? "belongs in the heading of an entry"
                                          : "belongs in the heading of a func");
    if (ptxi_is_function_directive(directive->directive))
        ptxi_help(&b->report, "add it to one with ptx_emit_function_directive");
}

static const char *variable_problem(const ptx_symbol *symbol, bool is_parameter) {
    const ptx_variable *v = symbol->variable;
    if (symbol->owner && v->linkage)
        return "is in a function, so it cannot have a linkage";
    if (v->is_range && (v->rank || v->initializer))
        return "is a range, so it cannot be an array or have an initializer";
    if (is_parameter)
        return v->is_range || v->rank > 1 || v->initializer
                   ? "is a parameter, so it has at most one dimension, and no range or initializer"
                   : NULL;
    return v->is_pointer || v->pointee_align ? "is not a parameter, so it cannot be .ptr" : NULL;
}

static void check_variable(ptx_builder *b, const ptx_statement *statement, bool is_parameter) {
    const char *problem = variable_problem(statement->symbol, is_parameter);
    if (problem)
        misplace(b, statement, ptxi_name_of(statement->symbol), problem);
}

static void check_parameters(ptx_builder *b, const ptxi_list *list) {
    PTXI_EACH_STATEMENT (statement, list)
        if (statement->kind == PTX_STATEMENT_VARIABLE)
            check_variable(b, statement, true);
}

static bool has_later_directive(const ptx_statement *statement) {
    do
        statement = statement->next;
    while (statement->kind == PTX_STATEMENT_COMMENT);
    return statement->kind == PTX_STATEMENT_DIRECTIVE;
}

static void check_heading(ptx_builder *b, const ptx_function *function) {
    bool is_entry = function->kind == PTX_FUNCTION_ENTRY;
    bool is_first = true;
    check_parameters(b, &function->results);
    check_parameters(b, &function->parameters);
    PTXI_EACH_STATEMENT (statement, &function->directives) {
        if (statement->kind != PTX_STATEMENT_DIRECTIVE)
            continue;
        check_directive(b, statement, ptxi_context_on(function));
        if (is_entry && !function->has_body)
            misplace(b, statement, ptx_directive_name(statement->directive),
                     "needs an entry that has a body");
        if (!is_first && statement->directive == PTX_DIRECTIVE_NORETURN)
            misplace(b, statement, ".noreturn", "must be the first directive of its function");
        if (!is_entry && statement->directive == PTX_DIRECTIVE_LANGUAGE &&
            (!function->has_body || has_later_directive(statement)))
            misplace(b, statement, ".language", "must be the last directive before a func's body");
        is_first = false;
    }
}

static void check_body(ptx_builder *b, const ptx_function *function) {
    const ptx_statement *outermost = NULL;
    size_t depth = 0;
    PTXI_EACH_STATEMENT (statement, &function->body) {
        if (PTXI_LIKELY(statement->kind == PTX_STATEMENT_INSTRUCTION))
            continue;
        if (statement->kind == PTX_STATEMENT_DIRECTIVE)
            check_directive(b, statement, PTXI_IN_BODY);
        else if (statement->kind == PTX_STATEMENT_VARIABLE)
            check_variable(b, statement, false);
        else if (statement->kind == PTX_STATEMENT_FUNCTION)
            check_heading(b, statement->symbol->function);
        else if (statement->kind == PTX_STATEMENT_OPEN && depth++ == 0)
            outermost = statement;
        else if (statement->kind == PTX_STATEMENT_CLOSE && depth-- == 0)
            ptxi_refuse_at(b, statement->place, NESTING, "this } ends no block");
        if (depth > PTX_MAX_NESTING)
            ptxi_refuse_at(b, statement->place, NESTING, "blocks may be nested at most %d deep",
                           PTX_MAX_NESTING);
    }
    if (depth && outermost)
        ptxi_refuse_at(b, outermost->place, NESTING, "this block has no end");
}

/* Returns the last statement that it has looked at. */
static const ptx_statement *check_section(ptx_builder *b, const ptx_statement *section) {
    bool is_open = false;
    const ptx_statement *at = section->next;
    for (; at->kind; at = at->next) {
        if (is_open && at->kind == PTX_STATEMENT_CLOSE)
            return at;
        if (!is_open && at->kind == PTX_STATEMENT_OPEN)
            is_open = true;
        else if (is_open && at->kind == PTX_STATEMENT_DIRECTIVE)
            check_directive(b, at, PTXI_IN_SECTION);
        else if (at->kind != PTX_STATEMENT_COMMENT && !ptxi_is_directive(at, PTX_DIRECTIVE_LINE) &&
                 !(is_open && at->kind == PTX_STATEMENT_LABEL))
            break;
    }
    misplace(b, section, ".section", "must be followed by a block of labels and data");
    return at->previous;
}

static void check_function(ptx_builder *b, const ptx_statement *statement) {
    const ptx_function *function = statement->symbol->function;
    if (function->kind == PTX_FUNCTION_PROTOTYPE)
        misplace(b, statement, "a .callprototype", "belongs in a function's body");
    b->report.function = function;
    check_heading(b, function);
    check_body(b, function);
    b->report.function = NULL;
}

void ptxi_check_structure(ptx_builder *b, const ptx_statement *first) {
    for (const ptx_statement *statement = first; statement->kind && !b->stopped;
         statement = statement->next) {
        if (ptxi_is_directive(statement, PTX_DIRECTIVE_SECTION))
            statement = check_section(b, statement);
        else if (statement->kind == PTX_STATEMENT_DIRECTIVE)
            check_directive(b, statement, PTXI_IN_MODULE);
        else if (statement->kind == PTX_STATEMENT_VARIABLE)
            check_variable(b, statement, false);
        else if (statement->kind == PTX_STATEMENT_FUNCTION)
            check_function(b, statement);
        else if (statement->kind != PTX_STATEMENT_COMMENT)
            misplace(b, statement, statement->kind == PTX_STATEMENT_LABEL ? "a label" : "a brace",
                     "belongs in a function's body or a .section");
    }
}
