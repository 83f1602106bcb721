#include "model/report.h"

#include "support/diagnostics.h"

/* How much of a long line is quoted on each side of the place. */
enum {
    EXCERPT_BEFORE = 100,
    EXCERPT_AFTER = 140
};

enum {
    LONGEST_NAME = 8192, /* Of a function, a file or a tag, since each diagnostic repeats it. */
    DEEPEST_INLINING = 32,
    FARTHEST_CALL =
        1 << 14 /* How many statements back the .loc of an inlined call is looked for. */
};

static const char *keep(ptxi_report *report, const char *text, size_t length) {
    const char *copy = ptxi_arena_string(&report->list->arena, text, length);
    report->out_of_memory |= !copy;
    return copy;
}

static const char *keep_string(ptxi_report *report, const char *text) {
    return text ? keep(report, text, strnlen(text, LONGEST_NAME)) : NULL;
}

static void set_text(ptxi_report *report, const char **field, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
static void set_text(ptxi_report *report, const char **field, const char *format,
                     va_list arguments) {
    const char *text = ptxi_diagnostics_format(report->list, format, arguments);
    report->out_of_memory |= !text;
    if (text)
        *field = text;
}

static void quote_line(ptxi_report *report, ptx_diagnostic *diagnostic) {
    const ptxi_source *source = &report->module->source;
    size_t offset = diagnostic->location.offset;
    size_t before = diagnostic->location.column - 1;
    before = before < EXCERPT_BEFORE ? before : EXCERPT_BEFORE;
    size_t end = offset;
    while (end < source->length && end - offset < EXCERPT_AFTER &&
           !strchr("\r\n", source->text[end]))
        end++;
    diagnostic->excerpt = keep(report, source->text + offset - before, before + end - offset);
    diagnostic->excerpt_column = diagnostic->location.column - (uint32_t)before;
}

static void set_location(ptxi_report *report, ptx_diagnostic *diagnostic, ptxi_span span) {
    if (!report->module)
        return;
    ptx_location location = ptxi_locate(&report->module->source, span);
    location.file = keep_string(report, location.file);
    location.tag = keep_string(report, location.tag);
    diagnostic->location = location;
    if (location.column)
        quote_line(report, diagnostic);
}

/* The .loc in force at a statement, or NULL. A pass goes forward, so the walk back usually ends
 * where the previous one began. */
static const ptx_statement *find_loc(ptxi_report *report, const ptx_statement *statement) {
    const ptx_statement *at = statement;
    while (at->kind && at != report->last_located && !ptxi_is_directive(at, PTX_DIRECTIVE_LOC))
        at = at->previous;
    if (at != report->last_located)
        report->last_loc = at->kind ? at : NULL;
    report->last_located = statement;
    return report->last_loc;
}

static ptx_location position_in(const ptx_module *module, const ptx_statement *loc, size_t first) {
    const ptx_statement *file = ptxi_file_numbered(module, ptxi_number_at(loc, first));
    if (!file || !ptxi_number_at(loc, first + 1))
        return (ptx_location){0};
    return (ptx_location){.file = ptxi_file_name(file),
                          .line = (uint32_t)ptxi_number_at(loc, first + 1),
                          .column = (uint32_t)ptxi_number_at(loc, first + 2)};
}

/* The latest earlier .loc with the position that a .loc's inlined_at names, or NULL. */
static const ptx_statement *find_call(const ptx_statement *loc) {
    const ptx_statement *at = loc->previous;
    for (int distance = 0; at->kind && distance < FARTHEST_CALL; distance++, at = at->previous) {
        bool is_same = ptxi_is_directive(at, PTX_DIRECTIVE_LOC);
        for (size_t i = 0; is_same && i < 3; i++)
            is_same = ptxi_number_at(at, i) == ptxi_number_at(loc, PTXI_LOC_INLINED_AT + i);
        if (is_same)
            return at;
    }
    return NULL;
}

/* Fills in a statement's source line and the calls around it, and returns how many there are. */
static size_t find_inlining(ptxi_report *report, const ptx_statement *statement,
                            ptx_location chain[DEEPEST_INLINING]) {
    const ptx_statement *loc =
        statement && report->module->files_by_number ? find_loc(report, statement) : NULL;
    size_t count = loc && (chain[0] = position_in(report->module, loc, 0)).file;
    for (; loc && loc->operand_count > PTXI_LOC_INLINED_AT && count < DEEPEST_INLINING;
         loc = find_call(loc))
        count +=
            (chain[count] = position_in(report->module, loc, PTXI_LOC_INLINED_AT)).file != NULL;
    return count;
}

/* The inner lines are often in a library's headers. */
static size_t users_line(const ptx_location *chain, size_t count) {
    size_t index = 0;
    while (chain[index].file != chain[count - 1].file)
        index++;
    return index;
}

ptx_location ptxi_source_line(ptxi_report *report, const ptx_statement *statement) {
    ptx_location chain[DEEPEST_INLINING];
    size_t count = find_inlining(report, statement, chain);
    return count ? chain[users_line(chain, count)] : (ptx_location){0};
}

static void set_source(ptxi_report *report, ptx_diagnostic *diagnostic,
                       const ptx_statement *statement) {
    ptx_location chain[DEEPEST_INLINING];
    size_t count = find_inlining(report, statement, chain);
    size_t own = count ? users_line(chain, count) : 0;
    for (size_t i = 0; i < count; i++)
        chain[i].file = keep_string(report, chain[i].file);
    if (count)
        diagnostic->source = chain[own];
    if (count < 2 || report->out_of_memory)
        return;
    diagnostic->inlining = ptxi_arena_copy(&report->list->arena, chain, count * sizeof *chain);
    diagnostic->inlining_count = diagnostic->inlining ? count : 0;
    report->out_of_memory |= !diagnostic->inlining;
}

/* Diagnostics in one function share its name, which may be very long. */
static const char *function_name(ptxi_report *report) {
    const char *name = ptx_function_name(report->function);
    const ptx_diagnostic *previous = ptx_diagnostics_at(report->list, report->list->kept.count - 2);
    if (name && previous && previous->function && strcmp(previous->function, name) == 0)
        return previous->function;
    return keep_string(report, name);
}

void ptxi_diagnose(ptxi_report *report, ptx_severity severity, ptxi_span span, ptxi_code code,
                   const char *format, ...) {
    report->error_count += severity == PTX_SEVERITY_ERROR;
    report->warning_count += severity == PTX_SEVERITY_WARNING;
    report->latest = NULL;
    if (!ptxi_diagnostics_admit(report->list, severity))
        return;
    ptx_diagnostic *diagnostic = report->latest = ptxi_diagnostics_append(report->list);
    report->out_of_memory |= !diagnostic;
    if (!diagnostic)
        return;
    diagnostic->severity = severity;
    diagnostic->code = ptx_code_at(code);
    diagnostic->function = function_name(report);
    set_location(report, diagnostic, span);
    set_source(report, diagnostic, report->statement);
    va_list arguments;
    va_start(arguments, format);
    set_text(report, &diagnostic->message, format, arguments);
    va_end(arguments);
}

void ptxi_note(ptxi_report *report, ptxi_span span, const char *format, ...) {
    if (!report->latest)
        return;
    ptx_diagnostic *note = ptxi_diagnostics_append_note(report->list, report->latest);
    report->out_of_memory |= !note;
    if (!note)
        return;
    set_location(report, note, span);
    va_list arguments;
    va_start(arguments, format);
    set_text(report, &note->message, format, arguments);
    va_end(arguments);
}

void ptxi_note_statement(ptxi_report *report, const ptx_statement *statement, const char *text) {
    size_t known = report->latest ? report->latest->note_count : 0;
    ptxi_note(report, ptxi_statement_span(statement), "%s", text);
    if (report->latest && report->latest->note_count > known)
        set_source(report, (ptx_diagnostic *)report->latest->notes[known], statement);
}

void ptxi_note_declaration(ptxi_report *report, const ptx_symbol *symbol) {
    if (!symbol->place || symbol->kind == PTX_SYMBOL_UNDECLARED)
        return;
    const ptx_variable *variable = ptx_symbol_variable(symbol);
    if (variable && variable->is_range)
        ptxi_note(report, ptxi_symbol_span(symbol), "%s<%u> is declared here", ptxi_name_of(symbol),
                  variable->range);
    else
        ptxi_note(report, ptxi_symbol_span(symbol), "%s is declared here", ptxi_name_of(symbol));
}

void ptxi_help(ptxi_report *report, const char *format, ...) {
    if (!report->latest)
        return;
    va_list arguments;
    va_start(arguments, format);
    set_text(report, &report->latest->help, format, arguments);
    va_end(arguments);
}

ptx_status ptxi_report_status(const ptxi_report *report) {
    if (report->out_of_memory)
        return PTX_ERROR_MEMORY;
    return report->error_count ? PTX_ERROR_INVALID : PTX_OK;
}
