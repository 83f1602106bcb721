/* How a pass reports what it finds in a module. */
#ifndef PTXI_MODEL_REPORT_H
#define PTXI_MODEL_REPORT_H

#include "model/module.h"
#include "support/codes.h"

typedef struct ptxi_report {
    const ptx_module *module; /* NULL where there is none, and so no places. */
    ptx_diagnostics *list;    /* NULL where only the verdict is wanted. */
    /* What the pass is looking at, or NULL. They give a diagnostic its function and its .loc. */
    const ptx_function *function;
    const ptx_statement *statement;
    ptx_diagnostic *latest; /* NULL if it was not kept: costly notes and help can be skipped. */
    const ptx_statement *last_located; /* The latest statement whose .loc was looked for, */
    const ptx_statement *last_loc;     /* and what was found. */
    size_t error_count;
    size_t warning_count;
    bool out_of_memory; /* A pass sets this too, when an allocation of its own fails. */
} ptxi_report;

/* It is cold, so that the code which words a message is compiled for size. */
void ptxi_diagnose(ptxi_report *report, ptx_severity severity, ptxi_span span, ptxi_code code,
                   const char *format, ...) PTXI_PRINTF(5) __attribute__((cold));
#define ptxi_error(report, ...) ptxi_diagnose((report), PTX_SEVERITY_ERROR, __VA_ARGS__)
#define ptxi_warning(report, ...) ptxi_diagnose((report), PTX_SEVERITY_WARNING, __VA_ARGS__)

/* Each of these adds to the latest diagnostic. */
void ptxi_note(ptxi_report *report, ptxi_span span, const char *format, ...) PTXI_PRINTF(3);
void ptxi_note_statement(ptxi_report *report, const ptx_statement *statement, const char *text);
void ptxi_note_declaration(ptxi_report *report, const ptx_symbol *symbol);
void ptxi_help(ptxi_report *report, const char *format, ...) PTXI_PRINTF(2);

/* Adds a replacement to the latest diagnostic's fix, if the span is in the text. */
void ptxi_fix(ptxi_report *report, ptxi_span span, const char *format, ...) PTXI_PRINTF(3);

/* Asks "did you mean", and makes that word the fix for the span. `prefix` is "." or "". */
void ptxi_did_you_mean(ptxi_report *report, ptxi_span span, const char *prefix, const char *word);

/* Gives source lines to the list's diagnostics from `first` on, which the reader made before it had
 * seen the .file directives. */
void ptxi_find_source_lines(ptxi_report *report, size_t first);

/* What a diagnostic on a statement has as its `source`. The file's name stays the module's. */
ptx_location ptxi_source_line(ptxi_report *report, const ptx_statement *statement);

/* PTX_ERROR_MEMORY, PTX_ERROR_INVALID or PTX_OK. */
ptx_status ptxi_report_status(const ptxi_report *report);

#endif
