/* Everything that a host program might do with a text, in one call. */
#ifndef TESTS_PIPELINE_H
#define TESTS_PIPELINE_H

#include "harness.h"

/* A module with floats, a call, a loop, an error and a lint. */
extern const char sample[];

/* Validates, finds the requirements, lints and renders a module, and writes all that comes of it.
 * Gives the first status that is neither PTX_OK nor PTX_ERROR_INVALID, or else PTX_OK. These make
 * no assertion, so any thread may call them. */
ptx_status use_module(const ptx_module *module, const ptx_allocator *allocator, FILE *out);

/* Likewise, after reading. */
ptx_status use_text(const char *text, const ptx_allocator *allocator, FILE *out);

/* What use_module writes for the module, or use_text for the text if that is NULL. The caller
 * frees it with free. */
char *transcript(const ptx_module *module, const char *text);

#endif
