/* Undefined values in registers, bit by bit. A warp whose frame has any is observed: before each of
 * its operations, the checker works out which bits of the results will be undefined. Copying or
 * computing with them is no fault. Deciding something by them is, and so is storing a result. */
#ifndef PTXI_EXECUTE_CHECK_UNDEFINED_H
#define PTXI_EXECUTE_CHECK_UNDEFINED_H

#include "execute/check/checker.h"

/* Of a register. */
typedef struct ptxi_definedness {
    ptxi_mask lanes; /* Those with an undefined bit. */
    ptxi_mask computed;
    ptxi_provenance origin;
} ptxi_definedness;

_Static_assert(sizeof(ptxi_definedness) <= PTXI_PREDICATE_BYTES,
               "it lies at its register's offset");

/* Of one lane's value. Both halves of a .b128 have the same bits. */
typedef struct ptxi_undefined {
    uint64_t bits;
    ptxi_provenance origin;
    bool is_computed;
} ptxi_undefined;

static inline ptxi_definedness *ptxi_definedness_at(const ptxi_call_frame *frame, uint32_t at) {
    return (ptxi_definedness *)(frame->registers + 2 * (size_t)frame->capacity + at);
}

static inline ptxi_mask ptxi_undefined_lanes(const ptxi_call_frame *frame, ptxi_ref ref) {
    return ref.at & PTXI_IN_CONSTANTS ? 0 : ptxi_definedness_at(frame, ref.at)->lanes;
}

ptxi_undefined ptxi_get_undefined(const ptxi_call_frame *frame, ptxi_ref ref, unsigned lane);
void ptxi_set_undefined(ptxi_call_frame *frame, ptxi_ref ref, unsigned lane, ptxi_undefined value);
void ptxi_make_defined(ptxi_call_frame *frame, ptxi_ref ref, ptxi_mask lanes);

/* Makes every bit undefined, in the running frame, and the warp an observed one. */
void ptxi_make_undefined(ptxi_warp *w, ptxi_ref ref, ptxi_mask lanes, ptxi_provenance origin);

/* Between the registers of an operand, each with `size` bytes, and a bit for each of their bytes. A
 * byte is undefined only if all its bits are. */
uint32_t ptxi_undefined_bytes_of(const ptxi_call_frame *frame, const ptxi_ref *refs, size_t count,
                                 unsigned size, unsigned lane, ptxi_undefined *cause);
void ptxi_set_undefined_bytes(ptxi_call_frame *frame, const ptxi_ref *refs, size_t count,
                              unsigned size, unsigned lane, uint32_t bytes, ptxi_undefined cause);

/* `use` completes "the value ...". */
void ptxi_report_undefined(ptxi_actor by, ptxi_provenance origin, const char *use);

/* Makes a wgmma's results undefined until it is waited for. */
void ptxi_hold_accumulators(ptxi_warp *w, const ptxi_op *op);

/* ---- undefined_rules.c: the results of an operation that has undefined sources in `lanes` ---- */

void ptxi_follow_scalar(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);
void ptxi_follow_move(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);
void ptxi_follow_collective(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);
void ptxi_follow_product(ptxi_warp *w, const ptxi_op *op);

/* The lanes in which every register of an operand has an undefined bit. */
ptxi_mask ptxi_wholly_undefined_lanes(const ptxi_call_frame *frame, const ptxi_arg *arg);

/* ---- undefined_memory.c ---- */

/* Gives the registers of the latest load the undefined bytes that it read. */
void ptxi_finish_load(ptxi_warp *w);

/* Notes the undefined bytes that a store is about to write. */
void ptxi_prepare_store(ptxi_warp *w, const ptxi_op *op, const ptxi_arg *values, ptxi_mask lanes);

#endif
