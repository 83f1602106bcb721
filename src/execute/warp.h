/* What handlers use: a warp's registers, its control flow, its memory, and faults. */
#ifndef PTXI_EXECUTE_WARP_H
#define PTXI_EXECUTE_WARP_H

#include "execute/machine.h"
#include "support/bits.h"
#include "support/phrase.h"
#include "support/table.h"

#include <inttypes.h>

/* ---- Defining what the ISA description's `runs NAME` names ---- */

#define X(name) extern const ptxi_semantics ptxi_runs_##name;
PTXI_EACH_SEMANTICS(X)
#undef X

#define PTXI_HANDLER(name)                                                                         \
    static ptxi_handler run_##name;                                                                \
    const ptxi_semantics ptxi_runs_##name = {.handler = run_##name};                               \
    static const ptxi_op *run_##name(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask)

/* The steps that lowering adds. A branch is one too, since it applies its own guard. */
extern const ptxi_semantics ptxi_runs_jump, ptxi_runs_sum, ptxi_runs_shared_address,
    ptxi_runs_special, ptxi_runs_unsupported;
ptxi_handler ptxi_run_guarded, ptxi_run_scalar, ptxi_run_collective;

/* ---- Registers ---- */

static inline void *ptxi_lanes_at(const ptxi_warp *w, uint32_t at) {
    return w->bases[at & PTXI_IN_CONSTANTS] + at;
}

/* A lane's value: the low half of a .b128, and 0 or 1 for a predicate, after any `!`. */
static inline uint64_t ptxi_get(const ptxi_warp *w, ptxi_ref ref, unsigned lane) {
    const void *lanes = ptxi_lanes_at(w, ref.at);
    if (ref.bits == 1)
        return (*(const ptxi_mask *)lanes >> lane & 1) ^ (ref.flags & PTX_FLAG_NOT);
    return ref.bits > 32 ? ((const uint64_t *)lanes)[lane] : ((const uint32_t *)lanes)[lane];
}

static inline void ptxi_put_mask(const ptxi_warp *w, uint32_t at, ptxi_mask value, ptxi_mask mask) {
    ptxi_mask *lanes = ptxi_lanes_at(w, at);
    *lanes = (*lanes & ~mask) | (value & mask);
}

/* The value is cut to the register's width. */
static inline void ptxi_set(const ptxi_warp *w, ptxi_ref ref, unsigned lane, uint64_t value) {
    void *lanes = ptxi_lanes_at(w, ref.at);
    if (ref.bits == 1)
        ptxi_put_mask(w, ref.at, (ptxi_mask)(value & 1) << lane, 1U << lane);
    else if (ref.bits > 32)
        ((uint64_t *)lanes)[lane] = value;
    else
        ((uint32_t *)lanes)[lane] = (uint32_t)ptxi_low_bits(value, ref.bits);
}

static inline ptxi_ref ptxi_high_half(ptxi_ref wide) {
    return (ptxi_ref){.at = wide.at + PTXI_WIDE_BYTES, .bits = 64};
}

/* The lanes of a mask in which a register, which is no predicate, has the same value as in one. */
ptxi_mask ptxi_lanes_like(const ptxi_warp *w, ptxi_ref ref, unsigned lane, ptxi_mask mask);

/* Copy between a register and `size` bytes, at most 16, as they lie in memory. */
void ptxi_get_bytes(const ptxi_warp *w, ptxi_ref ref, unsigned lane, void *bytes, size_t size);
void ptxi_set_bytes(const ptxi_warp *w, ptxi_ref ref, unsigned lane, const void *bytes, size_t size,
                    bool is_signed);

/* The value of an operand, or the address that it stands for. */
static inline uint64_t ptxi_arg_value(const ptxi_warp *w, const ptxi_arg *arg, unsigned lane) {
    uint64_t value = ptxi_get(w, arg->refs[0], lane) + (uint64_t)arg->offset;
    return arg->refs[0].bits <= 32 ? (uint32_t)value : value;
}

/* Likewise by name, with a default for an operand that is absent. */
uint64_t ptxi_named_value(const ptxi_warp *w, const ptxi_op *op, const char *name, unsigned lane,
                          uint64_t otherwise);

static inline bool ptxi_op_has(const ptxi_op *op, ptx_modifier modifier) {
    return ptxi_has(op->decoded->modes, modifier);
}

/* ---- groups.c: which lanes run ---- */

/* The lanes of the running group that an operation's guard lets through. */
static inline ptxi_mask ptxi_guarded_lanes(const ptxi_warp *w, const ptxi_op *op) {
    return op->guard
               ? w->active & (*(const ptxi_mask *)ptxi_lanes_at(w, op->guard) ^ op->guard_flip)
               : w->active;
}

/* Runs a warp until all its lanes wait or have had their share of time. */
void ptxi_run_turn(ptxi_warp *w);

/* Sets lanes of the running group aside, at an operation of its frame. */
void ptxi_suspend(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes, ptxi_wait wait, uint32_t key);

/* Likewise, and the rest of the running group, which a guard held back, goes on after `op`. */
const ptxi_op *ptxi_park(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes, ptxi_wait wait,
                         uint32_t key);

/* Makes a waiting group ready, at the operation after the one that it waited at. */
static inline void ptxi_wake(ptxi_lane_group *group) {
    group->op++;
    group->wait = PTXI_READY;
    group->key = 0;
}

/* Makes a frame the one whose registers the handlers see. */
static inline void ptxi_use_frame(ptxi_warp *w, ptxi_call_frame *frame) {
    w->frame = frame;
    w->bases[0] = frame->registers;
}

/* Counts the instructions that the running group has run, up to and including one. */
static inline void ptxi_count_steps(ptxi_warp *w, const ptxi_op *op) {
    w->steps += (uint64_t)(op + 1 - w->run_start);
    w->run_start = op + 1;
}

/* Counts the work of a copy or a product as further instructions, or else an endless loop of them
 * would take days to reach the limit. A warp's instruction is worth 32 words. */
static inline void ptxi_count_work(ptxi_warp *w, uint64_t words) {
    uint64_t steps = (words + PTXI_LANES - 1) / PTXI_LANES;
    w->block->steps += steps;
    w->worker->steps += steps;
    if (w->block->steps > w->worker->launch->machine->options.max_instructions)
        w->turn_end = 0; /* The scheduler looks at the limit between turns. */
}

/* For an instruction that the whole warp must run together. Says if it is all there; otherwise the
 * lanes are parked, and the handler returns NULL and is called again once the others have come. */
bool ptxi_converge(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask);

/* Records a read that a loop may be waiting on. */
static inline void ptxi_note_poll(ptxi_warp *w, uint64_t address, uint64_t value) {
    w->poll = ptxi_mix(ptxi_mix(w->poll, address), value) | 1;
}

/* Completes whatever the waiting groups now have all the lanes for. */
void ptxi_complete_collectives(ptxi_warp *w);
void ptxi_complete_arrivals(ptxi_warp *w);

/* Stops counting a warp that has ended, at the barriers of its block and its cluster. */
void ptxi_leave_barriers(ptxi_warp *w);

/* ---- call.c ---- */

/* Gives lanes a frame and their local variables, with `extra` bytes more, and makes it current.
 * False after a fault. `call` is NULL for a kernel. */
bool ptxi_push_frame(ptxi_warp *w, const ptxi_routine *routine, const ptxi_op *call,
                     ptxi_mask lanes, uint32_t extra);

/* Takes lanes out of a frame and its callers. */
void ptxi_abandon_frames(ptxi_warp *w, ptxi_call_frame *frame, ptxi_mask lanes);
void ptxi_free_spare_frames(ptxi_warp *w);

/* Runs a function that the driver supplies, for one lane. False after a fault. */
bool ptxi_serve(ptxi_warp *w, const ptxi_op *op, unsigned lane, ptxi_service service,
                const uint64_t *arguments, uint64_t *result);

/* ---- address.c ---- */

/* Who does something. Asynchronous work keeps this until it lands. */
typedef struct ptxi_actor {
    ptxi_warp *w;
    const ptxi_op *op;
    unsigned lane;
} ptxi_actor;

typedef struct ptxi_pointer {
    ptxi_space space;
    uint64_t address;
} ptxi_pointer;

static inline ptxi_pointer ptxi_pointer_of(const ptxi_warp *w, const ptxi_arg *arg, unsigned lane) {
    return (ptxi_pointer){(ptxi_space)arg->space, ptxi_arg_value(w, arg, lane)};
}

/* An offset in the shared or tensor memory of one block of the cluster. */
static inline ptxi_pointer ptxi_in_rank(ptxi_space space, uint32_t rank, uint64_t offset) {
    return (ptxi_pointer){space, (uint64_t)rank << PTXI_RANK_SHIFT | offset};
}

/* The lanes that give the address of a row to an ldmatrix or an stmatrix. */
static inline ptxi_mask ptxi_row_lanes(const ptxi_decoded *decoded) {
    return (ptxi_mask)ptxi_low_bits(PTXI_ALL_LANES,
                                    8U * decoded->args[decoded->args->is_address].count);
}

static inline ptxi_pointer ptxi_named_pointer(ptxi_actor by, const char *name) {
    return ptxi_pointer_of(by.w, ptxi_arg_named(by.op, name), by.lane);
}

/* Bytes that a thread may touch. */
typedef struct ptxi_extent {
    uint8_t *bytes; /* NULL after a fault. */
    uint64_t size;
    uint64_t offset; /* In the window. */
    ptxi_window window;
} ptxi_extent;

/* The window that holds an address, with its own address in the pointer's terms. */
bool ptxi_find_window(ptxi_warp *w, ptxi_pointer pointer, ptxi_window *window);

/* Where a worker keeps the window of global memory that it last found near an address. */
static inline ptxi_window *ptxi_recent_window(ptxi_worker *worker, uint64_t address) {
    return &worker->recent[(address >> 21 ^ address >> 25) % PTXI_RECENT_WINDOWS];
}

/* That window without a search, if it is the block's shared memory or recent global memory. Neither
 * is read-only. Otherwise NULL. */
static inline const ptxi_window *ptxi_likely_window(ptxi_warp *w, ptxi_pointer pointer) {
    const ptxi_window *window = pointer.space <= PTXI_GLOBAL
                                    ? ptxi_recent_window(w->worker, pointer.address)
                                    : &w->block->shared;
    return pointer.space <= PTXI_CLUSTER &&
                   PTXI_LIKELY(pointer.address - window->address < window->size)
               ? window
               : NULL;
}

/* The general case of ptxi_resolve_extent. */
ptxi_extent ptxi_search_for_extent(ptxi_actor by, ptxi_pointer pointer, uint64_t size,
                                   uint32_t alignment, unsigned access);

/* Finds `size` bytes at a multiple of `alignment`, a power of two, or faults. `access` has
 * PTX_ACCESS_LOAD and PTX_ACCESS_STORE. */
static inline ptxi_extent ptxi_resolve_extent(ptxi_actor by, ptxi_pointer pointer, uint64_t size,
                                              uint32_t alignment, unsigned access) {
    const ptxi_window *window = ptxi_likely_window(by.w, pointer);
    uint64_t offset = window ? pointer.address - window->address : 0;
    if (PTXI_UNLIKELY(!window || size > window->size - offset || pointer.address & (alignment - 1)))
        return ptxi_search_for_extent(by, pointer, size, alignment, access);
    return (ptxi_extent){window->bytes + offset, size, offset, *window};
}

/* Likewise for an access that the thread makes at once, which the checker is told of. */
uint8_t *ptxi_touch(ptxi_actor by, ptxi_pointer pointer, uint64_t size, uint32_t alignment,
                    unsigned access);

/* A weak store of `size` bytes, at a multiple of that. False after a fault. */
bool ptxi_store(ptxi_actor by, ptxi_pointer pointer, const void *bytes, uint32_t size);

/* An access by the lanes of a warp, all within one window. */
typedef struct ptxi_warp_access {
    uint32_t offsets[PTXI_LANES]; /* From `bytes`. Lanes that take no part have the first one's. */
    const ptxi_window *window;
    uint8_t *bytes;
    uint64_t origin; /* Where `bytes` is in the window. */
    ptxi_mask lanes;
    uint32_t size;
    uint32_t lowest, highest; /* Of the offsets, in a checked launch or if contiguous. */
    bool is_contiguous;       /* All the lanes take part, each just after the one before. */
    ptxi_window room;
} ptxi_warp_access;

/* The address that a block's shared memory has at offset 0, within its cluster. */
static inline uint32_t ptxi_shared_origin(const ptxi_cta *block) {
    return block->rank << PTXI_RANK_SHIFT;
}

/* Whether some of its lanes wait for nothing. */
static inline bool ptxi_is_ready(const ptxi_warp *w) {
    for (uint32_t i = 0; i < w->group_count; i++)
        if (w->groups[i].wait == PTXI_READY)
            return true;
    return false;
}

/* ---- findings.c ---- */

/* Reports a fault that ends the launch, and returns NULL. ptxi_advise adds help to it. */
const ptxi_op *ptxi_halt(ptxi_actor by, ptxi_code code, const char *format, ...) PTXI_PRINTF(3);

/* Ends the launch for want of host memory, and returns NULL. */
const ptxi_op *ptxi_exhausted(ptxi_worker *worker);

#endif
