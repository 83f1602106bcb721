/* More ways to print diagnostics than ptx_diagnostics_print has: for people, and for programs. */
#ifndef PTX_PRINT_H
#define PTX_PRINT_H

#include <ptx/diagnostic.h>

PTX_BEGIN_DECLS

typedef struct ptx_print_options {
    size_t size;
    /* If set, gives the text of a line of source code, without its end, or NULL. */
    const char *(*source_line)(void *context, const ptx_location *place);
    /* If set, gives a name as its author wrote it, such as a C++ one demangled, or NULL. */
    const char *(*source_name)(void *context, const char *name);
    void *context; /* What either call returns need last only until it is called again. */
    bool colored;
    /* One mistake that the compiler repeated, as by unrolling, is written once, with a count. */
    bool merges_repeats;
} ptx_print_options;

/* Write a list, or one of its diagnostics, as text. A NULL list counts as an empty one. */
PTX_API ptx_status ptx_print_list(const ptx_diagnostics *list, const ptx_print_options *options,
                                  ptx_writer writer);
PTX_API ptx_status ptx_print_diagnostic(const ptx_diagnostic *diagnostic,
                                        const ptx_print_options *options, ptx_writer writer);

/* Writes `count` lists as one SARIF 2.1.0 log, on one line, with no newline after it. A NULL list
 * counts as an empty one. */
PTX_API ptx_status ptx_print_sarif(const ptx_diagnostics *const *lists, size_t count,
                                   ptx_writer writer);

/* Likewise for a run that may have failed in part, as on a file that it could not read. `failures`
 * has a message for each. */
PTX_API ptx_status ptx_print_sarif_run(const ptx_diagnostics *const *lists, size_t count,
                                       const char *const *failures, size_t failure_count,
                                       ptx_writer writer);

/* Writes text as a quoted JSON string, or `null` for NULL, for a report that holds a list among
 * members of its own. Bytes that are not UTF-8 become U+FFFD. */
PTX_API ptx_status ptx_print_json_string(const char *text, ptx_writer writer);

/* Writes text, such as a file's name, so that it cannot steer a terminal: a control character
 * becomes <U+001B>, and a byte that is not UTF-8 becomes <FF>, as in diagnostics. */
PTX_API ptx_status ptx_print_escaped(const char *text, ptx_writer writer);

PTX_END_DECLS
#endif
