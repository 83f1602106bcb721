/* Variables and functions as text. */
#include "render/printer.h"

static void print_modifier(ptxi_printer *printer, ptx_modifier modifier) {
    const char *name = ptx_modifier_name(modifier);
    ptxi_put_char(&printer->out, '.');
    ptxi_put(&printer->out, name ? name : "");
}

/* `before`, a number, and `after`. */
static void print_number(ptxi_printer *printer, const char *before, uint64_t number,
                         const char *after) {
    ptxi_put(&printer->out, before);
    ptxi_print_unsigned(printer, number);
    ptxi_put(&printer->out, after);
}

static void print_linkage(ptxi_printer *printer, ptx_linkage linkage) {
    if (!ptxi_linkage_name(linkage))
        return;
    ptxi_put(&printer->out, ptxi_linkage_name(linkage));
    ptxi_put_char(&printer->out, ' ');
}

static void print_attributes(ptxi_printer *printer, bool is_managed, const uint64_t *unified) {
    if (!is_managed && !unified)
        return;
    ptxi_put(&printer->out, is_managed ? ".attribute(.managed" : ".attribute(");
    if (is_managed && unified)
        ptxi_print_comma(printer);
    if (unified) {
        print_number(printer, ".unified(", unified[0], "");
        ptxi_print_comma(printer);
        print_number(printer, "", unified[1], ")");
    }
    ptxi_put(&printer->out, ") ");
}

static void print_space(ptxi_printer *printer, const ptx_variable *variable, ptx_modifier space) {
    print_modifier(printer, space);
    if (space == PTX_CONST && variable->has_bank)
        print_number(printer, "[", variable->bank, "]");
    ptxi_put_char(&printer->out, ' ');
}

void ptxi_print_declarator(ptxi_printer *printer, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    ptxi_print_name(printer, symbol);
    if (variable->is_range)
        print_number(printer, "<", variable->range, ">");
    for (size_t i = 0; i < variable->rank; i++) {
        if (variable->dimensions[i] == PTX_UNSIZED)
            ptxi_put(&printer->out, "[]");
        else
            print_number(printer, "[", variable->dimensions[i], "]");
    }
    if (variable->initializer) {
        ptxi_put(&printer->out, printer->is_readable ? " = " : "=");
        ptxi_print_initializer(printer, variable->initializer);
    }
}

void ptxi_print_variable(ptxi_printer *printer, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    print_linkage(printer, variable->linkage);
    print_space(printer, variable, variable->space);
    print_attributes(printer, variable->is_managed, variable->unified);
    if (variable->align)
        print_number(printer, ".align ", variable->align, " ");
    if (variable->vector)
        print_number(printer, ".v", variable->vector, " ");
    print_modifier(printer, variable->type);
    ptxi_put(&printer->out, variable->is_pointer ? " .ptr " : " ");
    if (variable->is_pointer && variable->pointee_space)
        print_space(printer, variable, variable->pointee_space);
    if (variable->pointee_align)
        print_number(printer, ".align ", variable->pointee_align, " ");
    ptxi_print_declarator(printer, symbol);
}

/* Editing may have changed either of the two since they were read. */
bool ptxi_continues_declaration(const ptxi_printer *printer, const ptx_statement *statement) {
    if (!printer->is_readable || statement->kind != PTX_STATEMENT_VARIABLE ||
        !(statement->flags & PTXI_CONTINUED) || statement->previous->kind != PTX_STATEMENT_VARIABLE)
        return false;
    const ptx_variable *a = statement->previous->symbol->variable;
    const ptx_variable *b = statement->symbol->variable;
    return a->space == b->space && a->type == b->type && a->linkage == b->linkage &&
           a->vector == b->vector && a->align == b->align && a->unified == b->unified &&
           a->is_managed == b->is_managed && a->has_bank == b->has_bank && a->bank == b->bank;
}

/* ---- Functions ---- */

static const ptx_statement *last_of_kind(const ptxi_list *list, ptx_statement_kind kind) {
    const ptx_statement *statement = list->end.previous;
    while (statement->kind && statement->kind != kind)
        statement = statement->previous;
    return statement->kind ? statement : NULL;
}

/* Comments need lines of their own, so a list that has any is spread. */
static void print_parameters(ptxi_printer *printer, const ptxi_list *list, bool wants_lines) {
    const ptx_statement *last = last_of_kind(list, PTX_STATEMENT_VARIABLE);
    bool is_spread =
        printer->is_readable && last && (wants_lines || last_of_kind(list, PTX_STATEMENT_COMMENT));
    ptxi_put_char(&printer->out, '(');
    printer->depth++;
    PTXI_EACH_STATEMENT (statement, list) {
        if (statement->kind == PTX_STATEMENT_COMMENT && is_spread)
            ptxi_print_comment(printer, statement);
        if (statement->kind != PTX_STATEMENT_VARIABLE)
            continue;
        if (is_spread)
            ptxi_begin_line(printer, printer->depth);
        ptxi_print_variable(printer, statement->symbol);
        if (statement != last && is_spread)
            ptxi_put_char(&printer->out, ',');
        else if (statement != last)
            ptxi_print_comma(printer);
    }
    printer->depth--;
    if (is_spread)
        ptxi_begin_line(printer, printer->depth);
    ptxi_put_char(&printer->out, ')');
}

static void print_signature(ptxi_printer *printer, const ptx_function *function) {
    bool is_prototype = function->kind == PTX_FUNCTION_PROTOTYPE;
    if (is_prototype) {
        ptxi_print_name(printer, function->symbol);
        ptxi_put(&printer->out, ": .callprototype ");
    } else {
        print_linkage(printer, function->linkage);
        ptxi_put(&printer->out, function->kind == PTX_FUNCTION_ENTRY ? ".entry " : ".func ");
        print_attributes(printer, false, function->unified);
    }
    if (last_of_kind(&function->results, PTX_STATEMENT_VARIABLE)) {
        print_parameters(printer, &function->results, false);
        ptxi_put_char(&printer->out, ' ');
    }
    if (is_prototype)
        ptxi_put_char(&printer->out, '_');
    else
        ptxi_print_name(printer, function->symbol);
    print_parameters(printer, &function->parameters, !is_prototype);
}

static void print_directives(ptxi_printer *printer, const ptx_function *function) {
    PTXI_EACH_STATEMENT (statement, &function->directives) {
        if (statement->kind == PTX_STATEMENT_COMMENT) {
            ptxi_print_comment(printer, statement);
            continue;
        }
        if (function->has_body || printer->is_line_closed)
            ptxi_begin_line(printer, printer->depth);
        else
            ptxi_put_char(&printer->out, ' ');
        ptxi_print_directive(printer, statement);
    }
}

void ptxi_print_function(ptxi_printer *printer, const ptx_function *function) {
    print_signature(printer, function);
    print_directives(printer, function);
    if (function->has_body || printer->is_line_closed)
        ptxi_begin_line(printer, printer->depth);
    ptxi_put_char(&printer->out, function->has_body ? '{' : ';');
    if (!function->has_body)
        return;
    size_t depth = printer->depth++;
    ptxi_print_statements(printer, &function->body);
    printer->depth = depth;
    ptxi_begin_line(printer, depth);
    ptxi_put_char(&printer->out, '}');
}
