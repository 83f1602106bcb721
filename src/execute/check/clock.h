/* Vector clocks: which accesses of other threads a thread is ordered after. They are sparse, since
 * barriers settle most questions without them, and immutable, so that many lanes can share one. */
#ifndef PTXI_EXECUTE_CHECK_CLOCK_H
#define PTXI_EXECUTE_CHECK_CLOCK_H

#include "execute/check/hooks.h"

/* What makes an access on a thread's behalf. Only the thread's own accesses are ordered by
 * barriers: the others are ordered by waiting for them. */
typedef enum ptxi_channel {
    PTXI_BY_THREAD,
    PTXI_BY_TIED_COPY, /* A cp.async that an mbarrier tracks. */
    PTXI_BY_TENSOR_CORE,
    PTXI_BY_WGMMA,
    PTXI_FIRST_MBARRIER_CHANNEL,
    PTXI_PHASE_CHANNEL = 63 /* No access: it stands for the end of an mbarrier's phase. */
} ptxi_channel;

/* A block, a warp, a lane or a warp's channel. Each sorts just before its own parts. */
typedef uint64_t ptxi_agent;

static inline ptxi_agent ptxi_block_agent(uint64_t block) {
    return (uint64_t)(uint32_t)block << 16;
}

static inline ptxi_agent ptxi_warp_agent(uint64_t block, unsigned warp) {
    return ptxi_block_agent(block) | (warp + 1) << 8;
}

static inline ptxi_agent ptxi_lane_agent(uint64_t block, unsigned warp, unsigned lane,
                                         unsigned channel) {
    return ptxi_warp_agent(block, warp) | (channel ? 2 * PTXI_LANES + channel : 1 + lane);
}

/* Covers the accesses that an agent made before a time, on its cluster's own clock. */
typedef struct ptxi_epoch {
    ptxi_agent agent;
    uint32_t time;
    uint32_t
        likely; /* No less than `time`: how far a GPU keeps an order that PTX does not promise. */
} ptxi_epoch;

/* NULL is the clock that covers nothing. */
typedef struct ptxi_clock {
    _Atomic uint32_t references;
    uint32_t count;
    uint32_t capacity;
    /* All the blocks below this count as covered. That keeps a clock small where thousands of
     * blocks pass order on, and can only hide a race. */
    uint32_t floor;
    ptxi_epoch epochs[];
} ptxi_clock;

typedef enum ptxi_order {
    PTXI_UNORDERED,
    PTXI_LIKELY_ORDERED,
    PTXI_ORDERED
} ptxi_order;

ptxi_order ptxi_clock_covers(const ptxi_clock *clock, ptxi_agent agent, uint32_t time);

static inline ptxi_clock *ptxi_share_clock(ptxi_clock *clock) {
    if (clock)
        atomic_fetch_add_explicit(&clock->references, 1, memory_order_relaxed);
    return clock;
}

/* Each replaces *clock with one that covers more. Without memory they end the launch. The epochs
 * must be sorted. ptxi_join_likely adds only what is likely. */
void ptxi_join_clock(ptxi_worker *worker, ptxi_clock **clock, ptxi_clock *other);
void ptxi_join_likely(ptxi_worker *worker, ptxi_clock **clock, const ptxi_clock *other);
void ptxi_join_epochs(ptxi_worker *worker, ptxi_clock **clock, const ptxi_epoch *epochs,
                      size_t count);

/* Joins `other` to the clock of each lane in a mask. */
void ptxi_join_lanes(ptxi_worker *worker, ptxi_clock *clocks[PTXI_LANES], ptxi_mask lanes,
                     ptxi_clock *other);

/* Drops *clock, and sets it to NULL. */
void ptxi_clear_clock(const ptxi_worker *worker, ptxi_clock **clock);

#endif
