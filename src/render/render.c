/* Statements as lines of text, and the public calls. */
#include "render/printer.h"

enum {
    INDENT = 4,
    /* Deeper blocks are not indented further, which keeps the output linear in the input. */
    WIDEST_INDENT = 16 * INDENT
};

static inline void begin_line(ptxi_printer *printer, size_t depth) {
    char *at = ptxi_room(&printer->out, 1 + WIDEST_INDENT);
    *at = '\n';
    at += printer->has_line;
    memset(at, ' ', WIDEST_INDENT);
    if (printer->is_readable)
        at += depth < WIDEST_INDENT / INDENT ? depth * INDENT : WIDEST_INDENT;
    ptxi_fill_to(&printer->out, at);
    printer->has_line = true;
    printer->is_line_closed = false;
}

void ptxi_begin_line(ptxi_printer *printer, size_t depth) {
    begin_line(printer, depth);
}

static inline void begin_statement(ptxi_printer *printer, const ptx_statement *statement,
                                   size_t depth) {
    const ptx_statement *previous = statement->previous;
    if (statement->flags & PTXI_BLANK_BEFORE && printer->is_readable && printer->has_line &&
        previous->kind && previous->kind != PTX_STATEMENT_OPEN)
        ptxi_put_char(&printer->out, '\n');
    begin_line(printer, depth);
}

void ptxi_print_comment(ptxi_printer *printer, const ptx_statement *comment) {
    if (!printer->is_readable)
        return;
    if (comment->flags & PTXI_SAME_LINE && printer->has_line && !printer->is_line_closed)
        ptxi_put_char(&printer->out, ' ');
    else
        begin_statement(printer, comment, printer->depth);
    ptxi_put(&printer->out, comment->comment);
    printer->is_line_closed = comment->comment[1] == '/';
}

/* Prints a variable and those that share its declaration, and returns the last of them. */
static const ptx_statement *print_variables(ptxi_printer *printer, const ptx_statement *statement,
                                            bool is_alone) {
    ptxi_print_variable(printer, statement->symbol);
    while (!is_alone && ptxi_continues_declaration(printer, statement->next)) {
        statement = statement->next;
        ptxi_print_comma(printer);
        ptxi_print_declarator(printer, statement->symbol);
    }
    ptxi_put_char(&printer->out, ';');
    return statement;
}

/* Returns the last statement that it printed. */
static const ptx_statement *print_statement(ptxi_printer *printer, const ptx_statement *statement,
                                            bool is_alone) {
    size_t outer = printer->depth ? printer->depth - 1 : 0;
    switch ((ptx_statement_kind)statement->kind) {
    case PTX_STATEMENT_INSTRUCTION:
        begin_statement(printer, statement, printer->depth);
        if (statement->flags & PTXI_SKIMMED)
            printer->print_skimmed(printer, ptxi_operands(statement));
        else
            ptxi_print_instruction(printer, statement);
        break;
    case PTX_STATEMENT_LABEL:
        begin_statement(printer, statement, outer);
        ptxi_print_name(printer, statement->symbol);
        ptxi_put_char(&printer->out, ':');
        break;
    case PTX_STATEMENT_VARIABLE:
        begin_statement(printer, statement, printer->depth);
        return print_variables(printer, statement, is_alone);
    case PTX_STATEMENT_FUNCTION:
        begin_statement(printer, statement, printer->depth);
        ptxi_print_function(printer, statement->symbol->function);
        break;
    case PTX_STATEMENT_DIRECTIVE:
        begin_statement(printer, statement,
                        statement->directive == PTX_DIRECTIVE_LINE ? 0 : printer->depth);
        ptxi_print_directive(printer, statement);
        break;
    case PTX_STATEMENT_OPEN:
        begin_statement(printer, statement, printer->depth++);
        ptxi_put_char(&printer->out, '{');
        break;
    case PTX_STATEMENT_CLOSE:
        printer->depth = outer;
        ptxi_begin_line(printer, outer);
        ptxi_put_char(&printer->out, '}');
        break;
    case PTX_STATEMENT_COMMENT:
        ptxi_print_comment(printer, statement);
        break;
    case PTX_STATEMENT_NONE:
        break;
    }
    return statement;
}

void ptxi_print_statements(ptxi_printer *printer, const ptxi_list *statements) {
    for (const ptx_statement *statement = statements->end.next;
         statement->kind && !printer->out.failed; statement = statement->next) {
        /* What was read lies in order, and by now is out of the cache. */
        ptxi_prefetch_ahead(statement);
        statement = print_statement(printer, statement, false);
    }
}

ptx_status ptxi_render(const ptx_module *module, const ptx_statement *statement, ptx_style style,
                       ptx_writer writer, ptxi_skimmed_printer *print_skimmed) {
    if (!module || !ptxi_can_render(style, writer))
        return PTX_ERROR_ARGUMENT;
    if (!statement && module->has_syntax_errors)
        return PTX_ERROR_INVALID;
    ptxi_printer printer; /* Not cleared: most of it is the buffer. */
    printer.is_readable = style == PTX_STYLE_READABLE;
    printer.has_line = printer.is_line_closed = false;
    printer.depth = 0;
    printer.print_skimmed = print_skimmed;
    ptxi_output_init(&printer.out, writer);
    if (statement)
        print_statement(&printer, statement, true);
    else
        ptxi_print_statements(&printer, &module->statements);
    if (printer.has_line)
        ptxi_put_char(&printer.out, '\n');
    return ptxi_output_finish(&printer.out);
}

ptx_status ptx_render(const ptx_module *module, ptx_style style, ptx_writer writer) {
    return ptxi_render(module, NULL, style, writer, NULL);
}

ptx_status ptx_render_statement(const ptx_module *module, const ptx_statement *statement,
                                ptx_style style, ptx_writer writer) {
    return statement ? ptxi_render(module, statement, style, writer, NULL) : PTX_ERROR_ARGUMENT;
}

ptx_status ptx_render_string(const ptx_module *module, ptx_style style, size_t *length,
                             char **text) {
    if (text)
        *text = NULL;
    if (!module || !text)
        return PTX_ERROR_ARGUMENT;
    ptxi_collector collector;
    ptx_writer writer = ptxi_collector_start(&collector, &module->arena.allocator);
    return ptxi_collector_finish(&collector, ptx_render(module, style, writer), length, text);
}
