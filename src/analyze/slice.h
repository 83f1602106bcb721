/* The values that an operand is computed from, and the conditions under which it is reached. */
#ifndef PTXI_ANALYZE_SLICE_H
#define PTXI_ANALYZE_SLICE_H

#include "analyze/flow.h"

enum {
    PTXI_SLICE_VALUES = 160,
    PTXI_SLICE_CONDITIONS = 24
};

typedef struct ptxi_conditions {
    struct {
        uint32_t value;
        bool wanted;
    } items[PTXI_SLICE_CONDITIONS];
    uint32_t count;
} ptxi_conditions;

typedef struct ptxi_slice {
    const ptx_flow *flow;
    uint32_t *stamps; /* By value: the latest slice to hold it. */
    uint32_t stamp;
    uint32_t block;                     /* Of the instruction. */
    uint32_t values[PTXI_SLICE_VALUES]; /* Each after those that it is computed from. */
    uint32_t count;
    bool overflows;
    ptxi_conditions to_reach;
    uint32_t loop;             /* The innermost whose counters the operand uses, or PTXI_NONE. */
    ptxi_conditions to_repeat; /* Those for another iteration of it, where it `repeats`. */
    bool repeats;
} ptxi_slice;

/* False if the slice is too large, or the way to the instruction is not a chain of conditions. With
 * no operand, the loop is the innermost around the instruction. A guard that is the operand is no
 * condition. */
bool ptxi_cut_slice(ptxi_slice *slice, uint32_t instruction, const ptx_operand *operand,
                    int64_t *budget);

/* For a merge at the head of a loop around the slice's instruction, with one entry edge and one
 * back edge: the value that it takes from either. Otherwise PTXI_NONE. */
uint32_t ptxi_counter_source(const ptxi_slice *slice, uint32_t value, bool from_loop);

#endif
