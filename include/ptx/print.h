/* Reports for other programs to read. ptx_diagnostics_print writes a single list. */
#ifndef PTX_PRINT_H
#define PTX_PRINT_H

#include <ptx/diagnostic.h>

PTX_BEGIN_DECLS

/* Writes `count` lists as one SARIF 2.1.0 log, on one line, with no newline after it. A NULL list
 * counts as an empty one. */
PTX_API ptx_status ptx_print_sarif(const ptx_diagnostics *const *lists, size_t count,
                                   ptx_writer writer);

/* Writes text as a quoted JSON string, or `null` for NULL, for a report that holds a list among
 * members of its own. Bytes that are not UTF-8 become U+FFFD. */
PTX_API ptx_status ptx_print_json_string(const char *text, ptx_writer writer);

/* Writes text, such as a file's name, so that it cannot steer a terminal: a control character
 * becomes <U+001B>, and a byte that is not UTF-8 becomes <FF>, as in diagnostics. */
PTX_API ptx_status ptx_print_escaped(const char *text, ptx_writer writer);

PTX_END_DECLS
#endif
