/* The JIT log names lines of the rendered text. To find the statements that they stand for, that
 * text is read again, and the two modules are walked side by side. */
#include "jit/gpu/gpu.h"

#include <ptx/read.h>

#include <limits.h>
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
    const char *mention;     /* Where the message itself says " at line 63", or NULL, */
    const char *mention_end; /* and what follows that. */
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
    } else if ((parsed.mention = strstr(parsed.message, " at line "))) {
        char *end = NULL;
        parsed.line = strtoul(parsed.mention + strlen(" at line "), &end, 10);
        parsed.mention_end = end;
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
    size_t length = location.file && !logged->mention ? strlen(location.file) : 0;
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

/* Gives the lines of the log that name a place in the rendered text their statement. */
static void claim(const pairing *with, ptx_location location, const ptx_statement *statement,
                  const ptx_function *function) {
    for (size_t i = 0; i < with->lines->count; i++)
        if (names(&with->lines->items[i], location)) {
            with->lines->items[i].statement = statement;
            with->lines->items[i].function = function;
        }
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
        claim(with, ptx_statement_location(with->reread, theirs), ours, holder);
        if (!opens)
            continue;
        const ptx_function *twin = theirs->symbol->function;
        pair_lists(with, &holder->results, &twin->results, holder);
        pair_lists(with, &holder->parameters, &twin->parameters, holder);
        pair_lists(with, &holder->directives, &twin->directives, holder);
        pair_lists(with, &holder->body, &twin->body, holder);
        /* What ptxas says of a whole function, it says at the closing brace. */
        claim(with, ptxi_locate(&with->reread->source, (ptxi_span){twin->end, 1}), ours, holder);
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
    /* A line's number within the message is one of the rendered text, which the user never sees. */
    int length = logged->mention ? (int)(logged->mention - logged->message) : INT_MAX;
    report->function = logged->function;
    report->statement = logged->statement;
    ptxi_diagnose(report, logged->severity,
                  logged->statement ? ptxi_statement_span(logged->statement) : PTXI_NOWHERE,
                  PTXI_CODE_JIT_LOG, "%.*s%s", length, logged->message,
                  logged->mention ? logged->mention_end : "");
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
