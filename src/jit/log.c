/* The JIT log names lines of the rendered text. To find the statements that they stand for, that
 * text is read again, and the two modules are walked side by side. */
#include "jit/jit.h"

#include <ptx/read.h>

#include <stdlib.h>

/* "ptxas application ptx input, line 15; error   : Unknown symbol", or "ptxas fatal   : ...". */
typedef struct log_line {
    const char *message;
    const char *origin; /* What stands before ", line": it ends in any #line marker's file. */
    size_t origin_length;
    unsigned long line;
    ptx_severity severity;
    const ptx_function *function;
    const ptx_statement *statement;
} log_line;

typedef PTXI_ARRAY(log_line) log_lines;

/* Ends the text at its heading. A line of no known shape is a note, whole. */
static log_line parse_line(char *text) {
    char *colon = strstr(text, " : ");
    if (!colon)
        return (log_line){.message = text};
    log_line parsed = {.message = colon + strlen(" : "), .origin = text};
    *colon = '\0';
    const char *label = text;
    const char *place = strstr(text, ", line ");
    if (place) {
        char *end = NULL;
        parsed.origin_length = (size_t)(place - text);
        parsed.line = strtoul(place + strlen(", line "), &end, 10);
        label = end;
    }
    if (strstr(label, "error") || strstr(label, "fatal"))
        parsed.severity = PTX_SEVERITY_ERROR;
    else if (strstr(label, "warning"))
        parsed.severity = PTX_SEVERITY_WARNING;
    return parsed;
}

static bool parse_log(char *log, const ptx_allocator *allocator, log_lines *lines) {
    char *rest = NULL;
    for (char *text = strtok_r(log, "\r\n", &rest); text; text = strtok_r(NULL, "\r\n", &rest))
        if (!strstr(text, "aborted due to errors") &&
            !PTXI_PUSH(allocator, lines, parse_line(text)))
            return false;
    return true;
}

static bool names(const log_line *logged, ptx_location location) {
    if (logged->statement || logged->line != location.line)
        return false;
    size_t length = location.file ? strlen(location.file) : 0;
    return !length ||
           (length <= logged->origin_length &&
            memcmp(logged->origin + logged->origin_length - length, location.file, length) == 0);
}

typedef struct pairing {
    const ptx_module *reread;
    log_lines *lines;
} pairing;

static const ptx_statement *skip_layout(const ptx_statement *statement) {
    while (statement->kind == PTX_STATEMENT_COMMENT ||
           ptxi_is_directive(statement, PTX_DIRECTIVE_LINE))
        statement = statement->next;
    return statement;
}

/* Recurses only from the module into a function. */
static void pair_lists(const pairing *with, const ptxi_list *original, const ptxi_list *reread,
                       const ptx_function *function) {
    const ptx_statement *ours = &original->end;
    const ptx_statement *theirs = &reread->end;
    while ((ours = skip_layout(ours->next))->kind &&
           (theirs = skip_layout(theirs->next))->kind == ours->kind) {
        bool opens = !function && ours->kind == PTX_STATEMENT_FUNCTION;
        const ptx_function *holder = opens ? ours->symbol->function : function;
        ptx_location location = ptx_statement_location(with->reread, theirs);
        for (size_t i = 0; i < with->lines->count; i++)
            if (names(&with->lines->items[i], location)) {
                with->lines->items[i].statement = ours;
                with->lines->items[i].function = holder;
            }
        if (!opens)
            continue;
        const ptx_function *twin = theirs->symbol->function;
        pair_lists(with, &holder->results, &twin->results, holder);
        pair_lists(with, &holder->parameters, &twin->parameters, holder);
        pair_lists(with, &holder->directives, &twin->directives, holder);
        pair_lists(with, &holder->body, &twin->body, holder);
    }
}

static bool find_statements(const ptx_module *module, const char *text, size_t length,
                            log_lines *lines) {
    size_t placed = 0;
    for (size_t i = 0; i < lines->count; i++)
        placed += lines->items[i].line != 0;
    if (!placed)
        return true;
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = &module->arena.allocator;
    options.borrow_text = true;
    ptx_module *reread = NULL;
    (void)ptx_read(text, length, &options, NULL, &reread);
    if (!reread)
        return false;
    pair_lists(&(pairing){reread, lines}, &module->statements, &reread->statements, NULL);
    ptx_module_free(reread);
    return true;
}

static void report_line(ptxi_report *report, const log_line *logged) {
    report->function = logged->function;
    report->statement = logged->statement;
    ptxi_diagnose(report, logged->severity,
                  logged->statement ? ptxi_statement_span(logged->statement) : PTXI_NOWHERE,
                  PTXI_CODE_JIT_LOG, "%s", logged->message);
    report->function = NULL;
    report->statement = NULL;
}

void ptxi_report_log(ptxi_report *report, const char *text, size_t length, char *log) {
    const ptx_allocator *allocator = &report->module->arena.allocator;
    log_lines lines = {0};
    if (parse_log(log, allocator, &lines) && find_statements(report->module, text, length, &lines))
        for (size_t i = 0; i < lines.count; i++)
            report_line(report, &lines.items[i]);
    else
        report->out_of_memory = true;
    PTXI_ARRAY_FREE(allocator, &lines);
}
