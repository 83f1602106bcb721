/* What the tests of the reader and the renderer share. */
#ifndef TESTS_READING_H
#define TESTS_READING_H

#include "harness.h"

/* A kernel around some statements, the first of which is on line 9. */
#define KERNEL_START                                                                               \
    HEADER ".entry k()\n{\n.reg .pred %p<4>;\n.reg .b32 %r<20>;\n.reg .b64 %rd<4>;\n"
#define KERNEL(statements) KERNEL_START statements "\n}\n"

/* What reading gave. Free it with free_reading. */
typedef struct reading {
    ptx_status status;
    ptx_module *module;
    ptx_diagnostics *diagnostics;
    char *text;
} reading;

/* Reads a borrowed copy that ends where its block does, so that a sanitizer sees any overrun. */
reading read_bytes(const char *bytes, size_t length);
reading read_string(const char *text);
void free_reading(reading *result);

/* Fails unless there is exactly one error, and returns it. */
const ptx_diagnostic *only_error(const reading *result);

/* The text that `text` renders to, for ptx_string_free. Checks that it renders to itself. */
char *render_text(const char *text, ptx_style style);

/* The nth statement of a kind in the module's last function. */
const ptx_statement *nth_in_body(const ptx_module *module, ptx_statement_kind kind, size_t nth);

/* `start`, `count` times `open`, `middle`, `count` times `close`, and `end`. The caller frees it.
 */
char *nested_text(const char *start, const char *open, const char *middle, const char *close,
                  const char *end, size_t count);

/* A module that has every kind of statement, in the readable style. */
extern const char every_construct[];

#endif
