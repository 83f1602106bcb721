/* Runs one instruction on many operands. */
#ifndef TESTS_SWEEP_H
#define TESTS_SWEEP_H

#include <ptx/ptx.h>

enum {
    SWEEP_ROWS = 2048
};

typedef struct sweep_row {
    uint64_t in[3];
    uint64_t out;
} sweep_row;

/* The sources are a, b and c, and the result is r, each with its width: "add.f32 r32, a32, b32".
 * The widths are 1, 8, 16, 32 and 64. PTX_ERROR_INVALID if there is no such instruction. */
ptx_status sweep(const ptx_device *device, const char *instruction, sweep_row rows[SWEEP_ROWS]);

/* Operands of `bits` each, for a float with that many `fraction_bits`: edges, ties, numbers that
 * nearly cancel, and random bits. The same every time. */
void fill_rows(sweep_row rows[SWEEP_ROWS], unsigned bits, unsigned fraction_bits);

/* An unchecked sm_100. The caller frees it. */
ptx_device *open_cpu(bool is_portable);

#endif
