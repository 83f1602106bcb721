/* What the checker knows of a launch, and what its files share.
 *
 * Each cluster has a clock of its own, which ticks whenever something synchronizes. An access is
 * recorded with its thread and that time. Whether it happens before a later one is asked of the
 * later thread: of its block's latest barrier, of its warp's latest convergence, and then of vector
 * clocks. */
#ifndef PTXI_EXECUTE_CHECK_CHECKER_H
#define PTXI_EXECUTE_CHECK_CHECKER_H

#include "execute/check/clock.h"
#include "execute/check/shadow.h"
#include "execute/findings.h"

/* One GPU is all there is, so .sys is .gpu. */
typedef enum ptxi_thread_scope {
    PTXI_WEAK,
    PTXI_BLOCK_SCOPE,
    PTXI_CLUSTER_SCOPE,
    PTXI_GPU_SCOPE,
    PTXI_SCOPES = PTXI_GPU_SCOPE /* Arrays by scope begin with a block's. */
} ptxi_thread_scope;

/* An access to a range within a line, by one lane or by successive lanes. */
typedef struct ptxi_record {
    uint32_t block;
    uint32_t time; /* 0 for no record. */
    __extension__ uint64_t site : PTXI_SITE_BITS, warp : 5, channel : 6;
    __extension__ uint64_t lane : 5, lane_shift : 3; /* See ptxi_lane_at. */
    __extension__ uint64_t first : PTXI_LINE_BITS, last : PTXI_LINE_BITS;
    __extension__ uint64_t scope : 2, is_write : 1;
    __extension__ uint64_t is_pending : 1; /* Asynchronous, and not yet waited for. */
    __extension__ uint64_t is_silent : 1;  /* A store of what was already there. */
    __extension__ uint64_t was_read : 1; /* Before this write, so a cache may hold the old value. */
} ptxi_record;

/* The lane that touched a byte of the line. */
static inline unsigned ptxi_lane_at(const ptxi_record *record, unsigned byte) {
    return (record->lane + (byte >> record->lane_shift)) % PTXI_LANES;
}

enum {
    PTXI_BUCKET_RECORDS = 4
};

/* The records of a line. When it has too many, it is split into 16 bytes each, and then into 4. */
typedef union ptxi_bucket {
    ptxi_record records[PTXI_BUCKET_RECORDS];
    struct {
        uint64_t is_unsplit; /* Or empty. It lies over the first record's time. */
        union ptxi_bucket *parts;
    };
} ptxi_bucket;

typedef enum ptxi_provenance_kind {
    PTXI_FROM_REGISTER,
    PTXI_FROM_MEMORY,
    PTXI_FROM_GLOBAL_MEMORY,
    PTXI_FROM_SHUFFLE, /* Out of a lane that took no part. */
    PTXI_FROM_WGMMA    /* That has not been waited for. */
} ptxi_provenance_kind;

/* Why a value is undefined. */
typedef struct ptxi_provenance {
    uint32_t site : PTXI_SITE_BITS;
    uint32_t kind : 8;
    uint32_t group; /* Of a wgmma. */
} ptxi_provenance;

/* The undefined bytes that an instruction loads or stores, a bit for each. */
typedef struct ptxi_undefined_bytes {
    ptxi_mask lanes;
    ptxi_mask computed; /* The lanes whose value is not just a copy of unwritten bytes. */
    ptxi_provenance origin;
    uint32_t bytes[PTXI_LANES];
} ptxi_undefined_bytes;

typedef struct ptxi_warp_checks {
    uint32_t synchronized;    /* When all its lanes last were, */
    uint32_t converged;       /* and when they last ran an instruction together. */
    uint32_t proxy_fenced[2]; /* When it last fenced shared memory, and global. */
    ptxi_clock *clock;        /* What all its lanes know, */
    ptxi_mask clocked_lanes;  /* and which know more. */
    bool has_fence_clocks;    /* In `released` or `observed`. */
    bool has_wgmma_fence;
    bool has_bypassed;
    /* An access that lanes made while the rest of the warp waited at an aligned barrier. */
    const ptxi_op *bypassing, *bypassed_barrier;
    unsigned bypassing_lane;

    const ptxi_op *loading;
    ptxi_undefined_bytes loaded, stored;
    uint64_t fragment_bytes, unwritten_fragment_bytes;
    ptxi_provenance stack_origin; /* Of the latest undefined value that was put on the stack. */

    /* What follows is all NULL unless the flags above say otherwise. */
    ptxi_clock *lane_clocks[PTXI_LANES];
    ptxi_clock *released[PTXI_SCOPES][PTXI_LANES]; /* What a lane knew at its latest fence. */
    ptxi_clock *observed[PTXI_SCOPES][PTXI_LANES]; /* What its next fence will acquire. */
} ptxi_warp_checks;

/* Accesses of one class do not conflict with each other. */
typedef enum ptxi_access_class {
    PTXI_NO_ACCESSES,
    PTXI_WEAK_READS,
    PTXI_ATOMICS,
    PTXI_MIXED_ACCESSES
} ptxi_access_class;

typedef struct ptxi_logged_access {
    const ptxi_op *op;
    uint32_t time;
    uint16_t warp, size;
    ptxi_mask lanes;
    uint32_t offsets[PTXI_LANES];
} ptxi_logged_access;

/* The latest access by another block to a block's shared memory. */
typedef struct ptxi_visitor {
    ptxi_actor by;
    uint32_t time, phase;
    uint32_t offset;
} ptxi_visitor;

/* A tensor map that has not been acquired since. A block remembers only so many. */
enum {
    PTXI_WRITTEN_MAPS = 8
};
typedef struct ptxi_written_map {
    const uint8_t *bytes;
    const ptxi_op *write;
} ptxi_written_map;

typedef struct ptxi_block_checks {
    uint32_t synchronized;    /* The time of its latest barrier of all threads. */
    uint32_t proxy_fenced[2]; /* Of the latest such barrier that a proxy fence has followed. */
    ptxi_clock *clock;
    ptxi_clock *observed; /* What its threads had observed and not acquired, at a barrier. */
    ptxi_clock *arrived[PTXI_NAMED_BARRIERS]; /* What those that did not wait knew. */
    ptxi_access_class since_barrier;          /* In shared memory. */
    bool has_async;
    bool holds_unwritten_global;
    const ptxi_op *allocation; /* Its latest tcgen05.alloc. */
    const ptxi_op *exit;
    ptxi_written_map written_maps[PTXI_WRITTEN_MAPS];
    ptxi_visitor visitors[16];          /* By rank. */
    PTXI_ARRAY(ptxi_logged_access) log; /* See access.c. */
} ptxi_block_checks;

/* An mbarrier, or a location that has been released through, at one scope. */
typedef struct ptxi_sync_point {
    UT_hash_handle hh;
    uint64_t key[2];
    ptxi_clock *clock;
    /* Of an mbarrier. */
    ptxi_clock *passed; /* `clock`, as it was when the latest phase ended. */
    uint32_t phase_end; /* That time, or 0. */
    int64_t expected_bytes, delivered_bytes;
    ptxi_actor ender, deliverer;
    const ptxi_op *init;
    ptxi_mbarrier mbarrier;
} ptxi_sync_point;

typedef struct ptxi_cluster_checks {
    uint32_t now;
    ptxi_arena arena; /* For the records of its own memory, and these tables. */
    ptxi_sync_point *mbarriers;
    ptxi_sync_point *locations;
    ptxi_clock *arrived, *passed; /* At its barrier. */
} ptxi_cluster_checks;

typedef struct ptxi_worker_checks {
    ptxi_arena arena;              /* For the records of global memory, */
    PTXI_ARRAY(ptxi_page *) pages; /* and the pages that it has made them for. */
    int64_t read_splits_left;
    /* The latest read of unwritten memory, to name in a report. */
    ptxi_actor unwritten_reader;
    ptxi_window unwritten_window;
    uint64_t unwritten_offset;
} ptxi_worker_checks;

typedef struct ptxi_launch_checks {
    bool is_threaded;
    _Atomic bool has_locations;
    pthread_mutex_t lock; /* For what follows. */
    ptxi_arena arena;
    ptxi_sync_point *locations;
} ptxi_launch_checks;

static inline uint32_t ptxi_now(const ptxi_warp *w) {
    return w->block->cluster->checks->now;
}

/* Returns a time that is after every access so far, and not after any to come. */
static inline uint32_t ptxi_tick(const ptxi_warp *w) {
    uint32_t *now = &w->block->cluster->checks->now;
    return *now += *now < UINT32_MAX;
}

static inline const ptxi_decoded *ptxi_site_at(const ptxi_warp *w, uint32_t site) {
    return w->worker->launch->image->sites.items[site];
}

/* ---- fences.c ---- */

void ptxi_check_wgmma_fence(ptxi_warp *w, const ptxi_op *op);
void ptxi_check_map_acquire(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);

/* ---- order.c ---- */

/* Adds to *clock all that some lanes have done, and all that they are ordered after. */
void ptxi_add_knowledge(ptxi_warp *w, ptxi_mask lanes, ptxi_clock **clock);
void ptxi_acquire(ptxi_warp *w, ptxi_mask lanes, ptxi_clock *clock);

/* Adds to *clock all that has landed on one of a warp's channels. */
void ptxi_add_channel(ptxi_warp *w, ptxi_channel channel, ptxi_clock **clock);

/* Whether a lane's next access comes after an agent's at some time. */
ptxi_order ptxi_order_after(const ptxi_warp *w, unsigned lane, ptxi_agent agent, uint32_t time);

/* ---- release.c ---- */

ptxi_thread_scope ptxi_scope_of(const ptxi_modes *modes);

/* Before a store or an atomic operation that is not weak. */
void ptxi_check_release(ptxi_actor by, const ptxi_extent *extent);

/* Finds an entry. With an arena it adds one that is missing, and gives NULL only without memory. */
ptxi_sync_point *ptxi_sync_point_at(ptxi_sync_point **table, const void *address, uint64_t scope,
                                    ptxi_arena *table_arena);
void ptxi_clear_sync_points(const ptxi_worker *worker, ptxi_sync_point **table);

/* ---- access.c, races.c, conflict.c ---- */

/* An access in hand, a line at a time. */
typedef struct ptxi_visit {
    ptxi_actor by; /* With the first lane of the run. */
    const ptxi_window *window;
    const ptxi_task *task;
    unsigned access;
    ptxi_record record;
    uint32_t synchronized; /* As in its warp's checks, when it was made. */
    bool is_judged;        /* Its conflicts have been looked for, or it can have none. */
    bool is_repeat;        /* Lanes on both sides of this one read the same. */

    /* The run in hand: successive lanes at successive addresses, within a line. */
    uint64_t offset;
    unsigned size;
    unsigned lane_bytes;
    const uint8_t *values; /* That it stores, or NULL. */
    ptxi_page *page;
    bool is_locking; /* It holds that page against other host threads. */
} ptxi_visit;

static inline ptxi_visit ptxi_begin_visit(ptxi_actor by, const ptxi_window *window, unsigned access,
                                          ptxi_thread_scope scope) {
    return (ptxi_visit){by, window, .access = access, .synchronized = by.w->checks->synchronized,
                        .record = {(uint32_t)by.w->block->number, ptxi_now(by.w),
                                   .site = by.op->decoded->site, .warp = by.w->index,
                                   .scope = scope, .is_write = (access & PTX_ACCESS_STORE) != 0}};
}

/* Visits each line of an access by one lane. */
void ptxi_visit_extent(ptxi_visit *v, const ptxi_extent *extent);

/* Where a window's byte is in its shadow. Each page of a stack's has one line of every lane. */
static inline uint64_t ptxi_shadow_offset(const ptxi_window *window, unsigned lane,
                                          uint64_t offset) {
    if (window->space != PTXI_LOCAL)
        return offset;
    return offset / PTXI_LINE_BYTES * PTXI_PAGE_BYTES + (uint64_t)lane * PTXI_LINE_BYTES +
           offset % PTXI_LINE_BYTES;
}

/* Judges the run in hand against the records of its line, and adds its own. */
void ptxi_record_run(ptxi_visit *v);

/* Completes the pending records that the run made when its task started. */
void ptxi_land_run(ptxi_visit *v);

/* Reports what is wrong with an access, given an earlier one in `bucket` that it overlaps. Says if
 * the earlier one happens before it. */
bool ptxi_judge(ptxi_visit *v, const ptxi_bucket *bucket, const ptxi_record *earlier,
                const ptxi_record *access);

/* Whether a record is of a finished, weak read that no custom excuses from racing with a write. */
bool ptxi_is_plain_read(const ptxi_warp *w, const ptxi_record *record);

/* What settles most questions. It never says yes wrongly. */
static inline bool ptxi_is_plainly_before(const ptxi_visit *v, const ptxi_record *earlier,
                                          const ptxi_record *access) {
    if (earlier->block != access->block || earlier->channel || earlier->is_pending)
        return false;
    if (earlier->time < v->by.w->block->checks->synchronized)
        return true;
    return earlier->warp == access->warp &&
           (earlier->time < v->synchronized ||
            (earlier->lane == access->lane && earlier->lane_shift == access->lane_shift));
}

/* ---- undefined_memory.c ---- */

/* For a run that has unwritten bytes, or stores undefined ones. */
void ptxi_track_written(ptxi_visit *v);

/* Reports the run if it is not within variables. Says if it is. */
bool ptxi_check_variable_bounds(const ptxi_visit *v);

/* ---- warps.c ---- */

/* For an access by part of a warp, or after such a part has gone past a barrier. */
void ptxi_check_bypass(ptxi_actor by);

/* For an access to another block's shared memory. */
void ptxi_check_visitor(const ptxi_visit *v, uint64_t offset);

/* ---- mbarriers.c ---- */

/* What the mbarrier's current phase will pass on, or NULL without memory. */
ptxi_clock **ptxi_clock_of_mbarrier(ptxi_mbarrier mbarrier);
void ptxi_check_leftover_bytes(ptxi_cluster *cluster);

#endif
