/* Order that is passed through memory: fences, and accesses that release or acquire. A location
 * keeps all that was ever released through it, for each scope, so a release sequence needs no
 * following. That can only hide a race. */
#include "execute/check/checker.h"

/* Volatile accesses are relaxed, and atomics have the GPU's scope by default. */
ptxi_thread_scope ptxi_scope_of(const ptxi_modes *modes) {
    if (modes->scope == PTX_CTA || modes->scope == PTX_CLUSTER)
        return modes->scope == PTX_CTA ? PTXI_BLOCK_SCOPE : PTXI_CLUSTER_SCOPE;
    return ptxi_is_strong(modes) || modes->effects & PTX_EFFECT_FENCE ? PTXI_GPU_SCOPE : PTXI_WEAK;
}

static bool is_release(const ptxi_modes *modes) {
    return modes->order == PTX_RELEASE || modes->order == PTX_ACQ_REL;
}

bool ptxi_may_order_clusters(const ptxi_modes *modes) {
    return ptxi_scope_of(modes) == PTXI_GPU_SCOPE &&
           (is_release(modes) || modes->effects & PTX_EFFECT_FENCE);
}

ptxi_sync_point *ptxi_sync_point_at(ptxi_sync_point **table, const void *address, uint64_t scope,
                                    ptxi_arena *table_arena) {
    uint64_t key[2] = {(uintptr_t)address, scope};
    ptxi_sync_point *point = NULL;
    HASH_FIND(hh, *table, key, sizeof key, point);
    if (point || !table_arena || !(point = PTXI_NEW(table_arena, ptxi_sync_point)))
        return point;
    memcpy(point->key, key, sizeof key);
    HASH_ADD(hh, *table, key, sizeof key, point);
    return PTXI_WAS_ADDED(point) ? point : NULL;
}

void ptxi_clear_sync_points(const ptxi_worker *worker, ptxi_sync_point **table) {
    for (ptxi_sync_point *point = *table; point; point = point->hh.next) {
        ptxi_clear_clock(worker, &point->clock);
        ptxi_clear_clock(worker, &point->passed);
    }
    *table = NULL;
}

bool ptxi_may_synchronize(const ptxi_warp *w) {
    return w->checks->has_fence_clocks || w->block->cluster->checks->locations;
}

/* Joins `released` to what a location holds at a scope, and gives a share of the outcome. */
static ptxi_clock *exchange_clocks(ptxi_warp *w, const uint8_t *bytes, ptxi_thread_scope scope,
                                   ptxi_clock *released) {
    ptxi_launch_checks *launch = w->worker->launch->checks;
    ptxi_cluster_checks *cluster = w->block->cluster->checks;
    bool is_global = scope == PTXI_GPU_SCOPE;
    if (is_global && !released && !launch->has_locations)
        return NULL;
    if (is_global)
        pthread_mutex_lock(&launch->lock);
    ptxi_sync_point *point =
        ptxi_sync_point_at(is_global ? &launch->locations : &cluster->locations, bytes,
                           scope == PTXI_BLOCK_SCOPE ? 1 + w->block->rank : 0,
                           !released   ? NULL
                           : is_global ? &launch->arena
                                       : &cluster->arena);
    if (point)
        ptxi_join_clock(w->worker, &point->clock, released);
    else if (released)
        ptxi_exhausted(w->worker);
    ptxi_clock *held = point && !released ? ptxi_share_clock(point->clock) : NULL;
    if (is_global) {
        launch->has_locations = launch->locations != NULL;
        pthread_mutex_unlock(&launch->lock);
    }
    return held;
}

static bool is_needless(const ptxi_warp *w, unsigned scope) {
    return scope == PTXI_CLUSTER_SCOPE && w->worker->launch->cluster_size == 1;
}

/* In a cluster of one block, that scope is the block's. */
void ptxi_check_release(ptxi_actor by, const ptxi_extent *extent) {
    const ptxi_modes *modes = by.op->decoded->modes;
    ptxi_thread_scope widest = ptxi_scope_of(modes);
    ptxi_clock *known = NULL;
    if (is_release(modes))
        ptxi_add_knowledge(by.w, 1U << by.lane, &known);
    else if (!by.w->checks->has_fence_clocks)
        return;
    if (widest == PTXI_GPU_SCOPE && extent->window.space != PTXI_GLOBAL)
        widest = PTXI_CLUSTER_SCOPE;
    for (unsigned scope = PTXI_BLOCK_SCOPE; scope <= widest; scope++) {
        ptxi_clock *released = known ? known : by.w->checks->released[scope - 1][by.lane];
        if (released && !is_needless(by.w, scope))
            exchange_clocks(by.w, extent->bytes, scope, released);
    }
    ptxi_clear_clock(by.w->worker, &known);
}

/* Much CUDA code takes the result of an atomic operation as an acquire. */
void ptxi_check_observation(ptxi_actor by, const uint8_t *bytes) {
    const ptxi_modes *modes = by.op->decoded->modes;
    ptxi_warp_checks *checks = by.w->checks;
    for (unsigned scope = PTXI_BLOCK_SCOPE; scope <= ptxi_scope_of(modes); scope++) {
        ptxi_clock *held =
            is_needless(by.w, scope) ? NULL : exchange_clocks(by.w, bytes, scope, NULL);
        if (!held)
            continue;
        if (modes->order == PTX_ACQUIRE || modes->order == PTX_ACQ_REL) {
            ptxi_acquire(by.w, 1U << by.lane, held);
        } else {
            ptxi_join_clock(by.w->worker, &checks->observed[scope - 1][by.lane], held);
            checks->has_fence_clocks = true;
        }
        if (modes->effects & PTX_EFFECT_ATOMIC) {
            ptxi_join_likely(by.w->worker, &checks->lane_clocks[by.lane], held);
            checks->clocked_lanes |= 1U << by.lane;
        }
        ptxi_clear_clock(by.w->worker, &held);
    }
}

static void acquire_observed(ptxi_warp *w, ptxi_mask lanes, ptxi_thread_scope widest) {
    for (unsigned scope = 0; w->checks->has_fence_clocks && scope < widest; scope++)
        PTXI_EACH_LANE (lane, lanes) {
            ptxi_acquire(w, 1U << lane, w->checks->observed[scope][lane]);
            ptxi_clear_clock(w->worker, &w->checks->observed[scope][lane]);
        }
    /* One thread often polls, and the others fence after a barrier. */
    if (widest == PTXI_GPU_SCOPE)
        ptxi_acquire(w, lanes, w->block->checks->observed);
}

static void keep_released(ptxi_warp *w, ptxi_mask lanes, ptxi_thread_scope widest) {
    ptxi_clock *known = NULL;
    ptxi_add_knowledge(w, lanes, &known);
    for (unsigned scope = 0; scope < widest; scope++)
        PTXI_EACH_LANE (lane, lanes) {
            ptxi_clear_clock(w->worker, &w->checks->released[scope][lane]);
            w->checks->released[scope][lane] = ptxi_share_clock(known);
        }
    w->checks->has_fence_clocks = true;
    ptxi_clear_clock(w->worker, &known);
}

static void fence_proxies(ptxi_warp *w, const ptxi_modes *modes) {
    bool names_shared = ptxi_has(modes, PTX_SHARED_CTA) || ptxi_has(modes, PTX_SHARED_CLUSTER);
    uint32_t now = ptxi_tick(w);
    for (int is_global = 0; is_global < 2; is_global++)
        if (is_global ? !names_shared : !ptxi_has(modes, PTX_GLOBAL)) {
            w->checks->proxy_fenced[is_global] = now;
            w->block->checks->proxy_fenced[is_global] = w->block->checks->synchronized;
        }
}

/* tcgen05's fences order its work with whatever synchronizes next, which stays within a cluster. */
void ptxi_check_fence(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_modes *modes = op->decoded->modes;
    bool is_for_proxy = modes->opcode == PTX_OP_FENCE_PROXY || modes->opcode == PTX_OP_MEMBAR_PROXY;
    bool is_general =
        modes->opcode == PTX_OP_FENCE || modes->opcode == PTX_OP_MEMBAR || is_for_proxy;
    ptxi_thread_scope scope = is_general ? ptxi_scope_of(modes) : PTXI_CLUSTER_SCOPE;
    if (modes->effects & PTX_EFFECT_PROXY_FENCE)
        fence_proxies(w, modes);
    if (is_for_proxy && op->decoded->arg_count)
        ptxi_check_map_acquire(w, op, lanes);
    if (is_for_proxy && !modes->order)
        return;
    if (modes->order != PTX_RELEASE)
        acquire_observed(w, lanes, scope);
    if (modes->order != PTX_ACQUIRE)
        keep_released(w, lanes, scope);
}
