#include "model/report.h"

#include "model/source_line.h"
#include "support/diagnostics.h"

/* How much of a long line is quoted on each side of the place. */
enum {
    EXCERPT_BEFORE = 100,
    EXCERPT_AFTER = 140
};

enum {
    LONGEST_NAME = 8192 /* Of a function, a file or a tag, since each diagnostic repeats it. */
};

static const char *keep(ptxi_report *report, const char *text, size_t length) {
    const char *copy = ptxi_arena_string(&report->list->arena, text, length);
    report->out_of_memory |= !copy;
    return copy;
}

const char *ptxi_keep_name(ptxi_report *report, const char *text) {
    return text ? keep(report, text, strnlen(text, LONGEST_NAME)) : NULL;
}

static void set_text(ptxi_report *report, const char **field, const char *format, va_list arguments)
    PTXI_VPRINTF(3);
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
    location.file = ptxi_keep_name(report, location.file);
    location.tag = ptxi_keep_name(report, location.tag);
    diagnostic->location = location;
    if (location.column)
        quote_line(report, diagnostic);
}

/* Diagnostics in one function share its name, which may be very long. */
static const char *function_name(ptxi_report *report) {
    const char *name = ptx_function_name(report->function);
    const ptx_diagnostic *previous = ptx_diagnostics_at(report->list, report->list->kept.count - 2);
    if (name && previous && previous->function && strcmp(previous->function, name) == 0)
        return previous->function;
    return ptxi_keep_name(report, name);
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
    ptxi_set_source(report, diagnostic, report->statement);
    diagnostic->is_in_inline_asm = ptxi_is_in_inline_asm(report->module, span.place);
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
        ptxi_set_source(report, (ptx_diagnostic *)report->latest->notes[known], statement);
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

void ptxi_fix(ptxi_report *report, ptxi_span span, const char *format, ...) {
    ptx_diagnostic *latest = report->latest;
    if (!latest || !report->module || !ptxi_is_in_text(span.place))
        return;
    ptx_replacement *fix =
        ptxi_arena_zeroed(&report->list->arena, latest->fix_count + 1, sizeof *fix);
    report->out_of_memory |= !fix;
    if (!fix)
        return;
    for (size_t i = 0; i < latest->fix_count; i++)
        fix[i] = latest->fix[i];
    ptx_replacement *added = &fix[latest->fix_count++];
    latest->fix = fix;
    *added = (ptx_replacement){ptxi_locate(&report->module->source, span), ""};
    added->location.file = ptxi_keep_name(report, added->location.file);
    va_list arguments;
    va_start(arguments, format);
    set_text(report, &added->text, format, arguments);
    va_end(arguments);
}

void ptxi_did_you_mean(ptxi_report *report, ptxi_span span, const char *prefix, const char *word) {
    ptxi_help(report, "did you mean %s%s?", prefix, word);
    if (strlen(word) < PTXI_LONGEST_WHOLE_WORD)
        ptxi_fix(report, span, "%s%s", prefix, word);
}

ptx_status ptxi_report_status(const ptxi_report *report) {
    if (report->out_of_memory)
        return PTX_ERROR_MEMORY;
    return report->error_count ? PTX_ERROR_INVALID : PTX_OK;
}
