/* Cuts accesses into runs within a line of memory, and takes each through the checks.
 *
 * Between two barriers, a block often only reads its shared memory, or only adds to it. None of
 * that can race, so it is just logged. If something else comes before the next barrier, the log is
 * first turned into records; if not, it is dropped. */
#include "execute/check/checker.h"

#include <sched.h>

enum {
    LONGEST_LOG = 1 << 13,
    LOOKS_BEFORE_YIELDING = 1 << 12 /* A page is seldom held for as long as a system call takes. */
};

static void lock_page(ptxi_page *page) {
    while (atomic_exchange_explicit(&page->is_locked, true, memory_order_acquire))
        for (int looks = 0; atomic_load_explicit(&page->is_locked, memory_order_relaxed);)
            if (looks < LOOKS_BEFORE_YIELDING)
                looks++;
            else
                sched_yield();
}

static void leave_page(ptxi_visit *v) {
    if (v->is_locking)
        atomic_store_explicit(&v->page->is_locked, false, memory_order_release);
    v->is_locking = false;
}

/* Successive runs in a page share one hold of its lock, which lasts until leave_page. */
static void enter_page(ptxi_visit *v, ptxi_page *page) {
    if (v->is_locking && v->page == page)
        return;
    leave_page(v);
    v->page = page;
    v->is_locking = v->window->space == PTXI_GLOBAL && v->by.w->worker->launch->checks->is_threaded;
    if (v->is_locking)
        lock_page(page);
}

static void visit_run(ptxi_visit *v) {
    const ptxi_window *window = v->window;
    uint64_t at = ptxi_shadow_offset(window, v->by.lane, v->offset);
    uint8_t *bytes = window->bytes + (size_t)v->by.lane * window->lane_stride + v->offset;
    bool is_landing = v->task && v->task->is_landing;
    enter_page(v, &window->shadow->pages[at / PTXI_PAGE_BYTES]);
    bool is_written = ptxi_were_written(v->page, at % PTXI_PAGE_BYTES, v->size);
    v->record.is_silent = v->values && is_written && memcmp(bytes, v->values, v->size) == 0;
    if (is_landing)
        ptxi_land_run(v);
    else if (window->space != PTXI_LOCAL && !v->is_repeat)
        ptxi_record_run(v);
    if (!is_written || v->by.w->checks->stored.lanes)
        ptxi_track_written(v);
    if (v->values)
        memcpy(bytes, v->values, v->size);
}

/* ---- A warp's accesses ---- */

/* How many lanes from one on are in its run. */
static unsigned run_length(const ptxi_warp_access *access, ptxi_mask lanes, unsigned lane,
                           uint64_t offset) {
    unsigned most =
        ptxi_first_piece(offset, (uint64_t)(PTXI_LANES - lane) * access->size, PTXI_LINE_BYTES) /
        access->size;
    unsigned count = access->is_contiguous && lanes >> lane == PTXI_ALL_LANES >> lane ? most : 1;
    while (count < most && lanes >> (lane + count) & 1 &&
           access->offsets[lane + count] == access->offsets[lane] + count * access->size)
        count++;
    return count;
}

/* Of the lanes that read one address, the first and the last stand for all. */
static bool is_repeat(const ptxi_warp_access *access, unsigned lane) {
    return lane && lane + 1 < PTXI_LANES && (access->lanes >> (lane - 1) & 7) == 7 &&
           access->offsets[lane - 1] == access->offsets[lane] &&
           access->offsets[lane + 1] == access->offsets[lane];
}

/* Takes the next run from *lanes. */
static void take_run(ptxi_visit *v, const ptxi_warp_access *access, ptxi_mask *lanes) {
    unsigned lane = v->by.lane = ptxi_first_lane(*lanes);
    v->offset =
        access->origin + access->offsets[lane] - (uint64_t)lane * access->window->lane_stride;
    unsigned count = access->window->lane_stride ? 1 : run_length(access, *lanes, lane, v->offset);
    v->lane_bytes = access->size;
    v->size = count * access->size;
    v->is_repeat = count == 1 && !v->record.is_write && is_repeat(access, lane);
    *lanes &= ~((PTXI_ALL_LANES >> (PTXI_LANES - count)) << lane);
}

static unsigned access_of(const ptxi_op *op) {
    const ptxi_semantics *semantics = op->decoded->semantics;
    return semantics == &ptxi_runs_atomic  ? PTX_ACCESS_LOAD | PTX_ACCESS_STORE
           : semantics == &ptxi_runs_store ? PTX_ACCESS_STORE
                                           : PTX_ACCESS_LOAD;
}

static void replay_log(ptxi_cta *block) {
    ptxi_block_checks *checks = block->checks;
    for (size_t i = 0; i < checks->log.count; i++) {
        const ptxi_logged_access *logged = &checks->log.items[i];
        ptxi_warp_access access = {
            .window = &block->shared, .lanes = logged->lanes, .size = logged->size};
        memcpy(access.offsets, logged->offsets, sizeof access.offsets);
        ptxi_visit v = ptxi_begin_visit((ptxi_actor){&block->warps[logged->warp], logged->op, 0},
                                        &block->shared, access_of(logged->op),
                                        ptxi_scope_of(logged->op->decoded->modes));
        v.record.time = logged->time;
        v.synchronized = 0;
        for (ptxi_mask lanes = access.lanes; lanes;) {
            take_run(&v, &access, &lanes);
            v.page = &block->shared.shadow->pages[v.offset / PTXI_PAGE_BYTES];
            v.is_judged = true;
            if (!v.is_repeat)
                ptxi_record_run(&v);
        }
    }
    checks->log.count = 0;
}

/* Says whether all the block's accesses to shared memory since its barrier are of this one's class.
 */
static bool note_class(ptxi_cta *block, unsigned access, ptxi_thread_scope scope) {
    ptxi_block_checks *checks = block->checks;
    ptxi_access_class own = access == PTX_ACCESS_LOAD && !scope  ? PTXI_WEAK_READS
                            : access != PTX_ACCESS_LOAD && scope ? PTXI_ATOMICS
                                                                 : PTXI_MIXED_ACCESSES;
    if (PTXI_LIKELY(checks->since_barrier == own || checks->since_barrier == PTXI_NO_ACCESSES) &&
        !checks->has_async && own != PTXI_MIXED_ACCESSES) {
        checks->since_barrier = own;
        return true;
    }
    checks->since_barrier = PTXI_MIXED_ACCESSES;
    if (checks->log.count)
        replay_log(block);
    return false;
}

/* The variables lie apart, so the bytes between the lowest and the highest are all written only if
 * they are in one. A later proxy check would need to see an addition. */
static bool is_logged(ptxi_warp *w, const ptxi_op *op, const ptxi_warp_access *access,
                      bool is_atomic) {
    const ptxi_launch *launch = w->worker->launch;
    ptxi_block_checks *checks = w->block->checks;
    if (launch->cluster_size > 1 ||
        (is_atomic &&
         (launch->image->effects & PTX_EFFECT_ASYNC_PROXY || w->checks->stored.lanes)) ||
        !ptxi_is_range_written(access->window->shadow, access->lowest,
                               access->highest - access->lowest + access->size))
        return false;
    if (checks->log.count == LONGEST_LOG)
        replay_log(w->block);
    if (!PTXI_RESERVE(w->worker->allocator, &checks->log, 1))
        return false;
    ptxi_logged_access *logged = &checks->log.items[checks->log.count++];
    logged->op = op;
    logged->time = ptxi_now(w);
    logged->warp = (uint16_t)w->index;
    logged->size = (uint16_t)access->size;
    logged->lanes = access->lanes;
    memcpy(logged->offsets, access->offsets, sizeof logged->offsets);
    return true;
}

static bool is_settled(const ptxi_shadow *shadow, uint64_t offset) {
    uint32_t lines = atomic_load_explicit(&shadow->pages[offset / PTXI_PAGE_BYTES].settled_lines,
                                          memory_order_relaxed);
    return lines >> offset % PTXI_PAGE_BYTES / PTXI_LINE_BYTES & 1;
}

/* The lanes of a read of global memory that need a look. */
static ptxi_mask unsettled_lanes(const ptxi_warp_access *access) {
    const ptxi_shadow *shadow = access->window->shadow;
    ptxi_mask lanes = 0;
    if (access->highest - access->lowest < PTXI_LINE_BYTES)
        return is_settled(shadow, access->origin + access->lowest) &&
                       is_settled(shadow, access->origin + access->highest)
                   ? 0
                   : access->lanes;
    for (unsigned lane = 0; lane < PTXI_LANES; lane++)
        lanes |= (ptxi_mask)!is_settled(shadow, access->origin + access->offsets[lane]) << lane;
    return lanes & access->lanes;
}

static void check_constants(ptxi_visit *v, const ptxi_warp_access *access) {
    for (ptxi_mask lanes = access->lanes; lanes;) {
        take_run(v, access, &lanes);
        if (!ptxi_check_variable_bounds(v) || access->lowest == access->highest)
            return;
    }
}

static bool may_bypass(const ptxi_warp *w, const ptxi_window *window) {
    return (w->group_count || w->checks->has_bypassed) &&
           (window->space == PTXI_SHARED || window->space == PTXI_GLOBAL);
}

void ptxi_check_warp_access(ptxi_warp *w, const ptxi_op *op, const ptxi_warp_access *access,
                            const uint8_t *values) {
    const ptxi_window *window = access->window;
    ptxi_actor by = {w, op, ptxi_first_lane(access->lanes)};
    unsigned kind = access_of(op);
    bool is_atomic = kind == (PTX_ACCESS_LOAD | PTX_ACCESS_STORE);
    ptxi_thread_scope scope = is_atomic ? ptxi_scope_of(op->decoded->modes) : PTXI_WEAK;
    if (PTXI_UNLIKELY(may_bypass(w, window)))
        ptxi_check_bypass(by);
    if (window->space == PTXI_SHARED && note_class(window->block, kind, scope) &&
        is_logged(w, op, access, is_atomic))
        return;
    ptxi_mask lanes =
        window->space == PTXI_GLOBAL && !values ? unsettled_lanes(access) : access->lanes;
    if (!lanes)
        return;
    ptxi_visit v = ptxi_begin_visit(by, window, kind, scope);
    if (window->space == PTXI_CONST)
        check_constants(&v, access);
    if (window->space == PTXI_SHARED && window->block != w->block)
        ptxi_check_visitor(&v, access->offsets[by.lane]);
    while (lanes && window->shadow) {
        take_run(&v, access, &lanes);
        v.values = values ? values + (size_t)v.by.lane * access->size : NULL;
        visit_run(&v);
    }
    leave_page(&v);
}

/* ---- One lane's ---- */

void ptxi_visit_extent(ptxi_visit *v, const ptxi_extent *extent) {
    const ptxi_window *window = &extent->window;
    const ptxi_semantics *semantics = v->by.op->decoded->semantics;
    if (window->space == PTXI_SHARED) {
        window->block->checks->has_async |= v->task != NULL;
        note_class(window->block, v->access, v->record.scope);
    }
    if (semantics == &ptxi_runs_move_fragment || semantics == &ptxi_runs_move_columns)
        v->by.w->checks->fragment_bytes += extent->size;
    v->offset = extent->offset;
    for (uint64_t left = extent->size; left; left -= v->size, v->offset += v->size) {
        v->size = v->lane_bytes = ptxi_first_piece(v->offset, left, PTXI_LINE_BYTES);
        if (window->space == PTXI_CONST)
            ptxi_check_variable_bounds(v);
        if (window->shadow && !(window->space == PTXI_GLOBAL && v->access == PTX_ACCESS_LOAD &&
                                !v->task && is_settled(window->shadow, v->offset)))
            visit_run(v);
    }
    leave_page(v);
}

void ptxi_check_access(ptxi_actor by, const ptxi_extent *extent, unsigned access,
                       const void *values) {
    const ptxi_modes *modes = by.op->decoded->modes;
    bool is_strong =
        !values && ptxi_is_strong(modes) && by.op->decoded->semantics != &ptxi_runs_copy_tensor_map;
    ptxi_visit v =
        ptxi_begin_visit(by, &extent->window, access, is_strong ? ptxi_scope_of(modes) : PTXI_WEAK);
    v.values = values;
    if (may_bypass(by.w, &extent->window))
        ptxi_check_bypass(by);
    if (extent->window.space == PTXI_SHARED && extent->window.block != by.w->block)
        ptxi_check_visitor(&v, extent->offset);
    ptxi_visit_extent(&v, extent);
    if (is_strong && access & PTX_ACCESS_STORE)
        ptxi_check_release(by, extent);
}
