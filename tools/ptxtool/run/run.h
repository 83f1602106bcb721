/* What the files of `ptxtool run` share. */
#ifndef PTXTOOL_RUN_RUN_H
#define PTXTOOL_RUN_RUN_H

#include "array.h"

/* ---- argument.c ---- */

typedef struct argument {
    char *name;     /* Its label, or else its parameter's name. */
    uint8_t *value; /* The parameter's bytes. */

    array buffer; /* It has no bytes for a scalar. */
    ptx_device_address address;
    bool is_unwritten;
    bool has_changed;
    ptx_tensor_layout map; /* Its rank is 0 for a plain pointer. */
} argument;

/* Reads the argument for a parameter of a kernel. Complains and returns false if it does not suit.
 */
bool parse_argument(argument *a, const char *text, const ptx_signature *kernel, size_t index);

/* Puts a buffer on the device, and its address or its tensor map in `value`. */
ptx_status upload_argument(argument *a, const ptx_device *device, ptx_diagnostics *diagnostics);
ptx_status download_argument(argument *a, const ptx_device *device, ptx_diagnostics *diagnostics);

/* `device` may be NULL if nothing was uploaded. */
void free_argument(argument *a, const ptx_device *device);

/* Up to `most` numbers with `separator` between them. Returns how many, or 0 for anything else. */
size_t parse_extents(const char *text, char separator, size_t *extents, size_t most);

/* ---- results.c ---- */

extern const verb_option print_option, save_option, expect_option, rtol_option, atol_option;

/* Reads the expected files, and finds the buffer of each option. Complains and returns false if
 * not. */
bool prepare_results(const argument *arguments, size_t count);

/* Saves and compares, and returns an exit status. */
int judge_results(void);
void print_results(const argument *arguments, size_t count, output_format format);
void free_results(void);

/* ---- profile.c ---- */

void keep_profile(void *context, const ptx_instruction_profile *profile);

/* Prints what has been kept, and frees it. */
void print_profile(output_format format);

#endif
