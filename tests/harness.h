/* What the unit tests share. Each test program defines test_suite; the harness has main. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "random.h"

#include <check.h>
#include <ptx/ptx.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Three lines, so that the text after it begins on line 4. */
#define HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"

/* Adds the program's tests to `tests`, and returns the name of its suite. */
const char *test_suite(TCase *tests);

/* An empty list, which the caller frees. */
ptx_diagnostics *new_diagnostics(void);

/* The module of a text, which the caller frees. Fails the test on a syntax error. */
ptx_module *read_text(const char *text);

/* A stream to write text to, and then all that was written, which the caller frees. */
FILE *open_text(void);
char *close_text(FILE *stream);

/* POSIX's stpcpy, which Windows lacks: gives the end of what it copied. */
char *append_text(char *to, const char *text);

/* The first diagnostic with this code, or NULL. */
const ptx_diagnostic *find_diagnostic(const ptx_diagnostics *list, const char *code);

/* Runs `work` with an allocator that fails its first allocation, then its second, and so on, until
 * a run meets no failure. Each failure must give PTX_ERROR_MEMORY, and no run may leak. */
void fail_each_allocation(ptx_status (*work)(const ptx_allocator *allocator, const void *context),
                          const void *context);

#endif
