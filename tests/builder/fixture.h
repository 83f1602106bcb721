/* One builder on one module, for a test to drive. Check runs each test in a process of its own. */
#ifndef TESTS_BUILDER_FIXTURE_H
#define TESTS_BUILDER_FIXTURE_H

#include "harness.h"

#include <ptx/typed.h>

extern ptx_diagnostics *found;
extern ptx_module *module;
extern ptx_builder *b;

/* Frees what the functions below made, after each test. */
void use_fixture(TCase *tests);

/* Start `b`: on a module of this text, or an empty one for NULL; or in an entry `k`. */
void start_with(const char *text, const ptx_builder_options *options);
void start_module(void);
void start_kernel(void);

/* Ends the entry of start_kernel, if there is one, and finishes. The module must be valid, and so
 * must its text. Returns the compact text. */
const char *finished_text(void);

/* Likewise, but the first diagnostic must have this code, and is returned. */
const ptx_diagnostic *refusal(const char *code);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "expected\n%s\nin\n%.3000s", part, text)
#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(!strstr(text, part), "did not expect\n%s\nin\n%.3000s", part, text)

#endif
