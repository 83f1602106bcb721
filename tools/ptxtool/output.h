/* Standard output, and the tool's own complaints. */
#ifndef PTXTOOL_OUTPUT_H
#define PTXTOOL_OUTPUT_H

#include "../common/platform.h"
#include "verb.h"

/* All results go through these. A failure sticks, and finish_output reports it once. */
ptx_writer standard_output(void);
void print(const char *format, ...) PRINTF_LIKE;

/* For a file's name, whose control characters must not reach the terminal. */
void print_escaped(const char *text);

/* Prints `before` as it is, and then text as a JSON string, or `null`. */
void print_json(const char *before, const char *text);

static inline const char *json_bool(bool value) {
    return value ? "true" : "false";
}

bool output_has_failed(void);

/* Flushes, and gives the exit status of the program. */
int finish_output(int status);

/* Prints "ptxtool: ..." and a newline on standard error, escaped, and returns EXIT_TROUBLE. */
int complain(const char *format, ...) PRINTF_LIKE;

/* The exit status for the outcome of a library call on `subject`. Complains of a failure that
 * neither diagnostics nor finish_output will explain. */
int exit_status_of(ptx_status status, const char *subject);

static inline int worse(int status, int other) {
    return status > other ? status : other;
}

#endif
