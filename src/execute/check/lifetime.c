/* Making, clearing and freeing what the checker keeps. */
#include "execute/check/checker.h"

enum {
    READ_SPLITS = 1 << 12
};

bool ptxi_begin_checks(ptxi_worker *workers, size_t count) {
    ptxi_launch_checks *checks = workers->launch->checks =
        ptxi_allocate(workers->allocator, 1, sizeof *checks);
    if (!checks)
        return false;
    checks->is_threaded = count > 1;
    pthread_mutex_init(&checks->lock, NULL);
    ptxi_arena_init(&checks->arena, workers->allocator);
    for (ptxi_worker *worker = workers; worker < workers + count; worker++) {
        if (!(worker->checks = PTXI_NEW(&checks->arena, ptxi_worker_checks)))
            return false;
        ptxi_arena_init(&worker->checks->arena, worker->allocator);
        worker->checks->read_splits_left = READ_SPLITS;
    }
    return true;
}

static void forget_accesses(ptxi_page *page) {
    page->lines = NULL;
    page->is_modified = false;
    atomic_store_explicit(&page->settled_lines, 0, memory_order_relaxed);
}

void ptxi_end_checks(ptxi_worker *workers, size_t count) {
    ptxi_launch_checks *checks = workers->launch->checks;
    if (!checks)
        return;
    for (ptxi_worker *worker = workers; worker < workers + count && worker->checks; worker++) {
        for (size_t i = 0; i < worker->checks->pages.count; i++)
            forget_accesses(worker->checks->pages.items[i]);
        PTXI_ARRAY_FREE(worker->allocator, &worker->checks->pages);
        ptxi_arena_free(&worker->checks->arena);
    }
    ptxi_clear_sync_points(workers, &checks->locations);
    ptxi_arena_free(&checks->arena);
    pthread_mutex_destroy(&checks->lock);
    ptxi_release(workers->allocator, checks, 1, sizeof *checks);
}

/* The cluster's own, then each block's, then each warp's. */
static size_t checks_bytes(const ptxi_launch *launch) {
    return sizeof(ptxi_cluster_checks) +
           launch->cluster_size *
               (sizeof(ptxi_block_checks) + launch->warps * sizeof(ptxi_warp_checks));
}

bool ptxi_new_cluster_checks(ptxi_worker *worker, ptxi_cluster *cluster) {
    const ptxi_launch *launch = worker->launch;
    if (!(cluster->checks = ptxi_allocate(worker->allocator, 1, checks_bytes(launch))))
        return false;
    cluster->checks->now = 1;
    ptxi_arena_init(&cluster->checks->arena, worker->allocator);
    ptxi_block_checks *blocks = (ptxi_block_checks *)(cluster->checks + 1);
    ptxi_warp_checks *warps = (ptxi_warp_checks *)(blocks + launch->cluster_size);
    bool is_whole = true;
    PTXI_EACH_WARP (w, worker, cluster)
        w->checks = warps++;
    for (ptxi_cta *block = cluster->blocks; block < cluster->blocks + launch->cluster_size;
         block++) {
        block->checks = blocks++;
        block->shared.shadow = ptxi_shadow_new(worker->allocator, block->shared.size, false);
        is_whole &= block->shared.shadow != NULL;
    }
    return is_whole;
}

void ptxi_free_cluster_checks(ptxi_worker *worker, ptxi_cluster *cluster) {
    if (!cluster->checks)
        return;
    PTXI_EACH_WARP (w, worker, cluster)
        ptxi_shadow_free(worker->allocator, w->local.shadow);
    for (ptxi_cta *block = cluster->blocks; block < cluster->blocks + worker->launch->cluster_size;
         block++) {
        ptxi_shadow_free(worker->allocator, block->shared.shadow);
        ptxi_shadow_free(worker->allocator, block->tensor.shadow);
        PTXI_ARRAY_FREE(worker->allocator, &block->checks->log);
    }
    ptxi_arena_free(&cluster->checks->arena);
    ptxi_release(worker->allocator, cluster->checks, 1, checks_bytes(worker->launch));
}

static void reset_shadow(ptxi_shadow *shadow) {
    for (size_t i = 0; shadow && i < shadow->page_count; i++) {
        forget_accesses(&shadow->pages[i]);
        shadow->pages[i].written_count = 0;
    }
}

static void reset_warp(const ptxi_worker *worker, ptxi_warp_checks *checks) {
    ptxi_clear_clock(worker, &checks->clock);
    PTXI_EACH_LANE (lane, checks->clocked_lanes)
        ptxi_clear_clock(worker, &checks->lane_clocks[lane]);
    for (size_t scope = 0; checks->has_fence_clocks && scope < PTXI_SCOPES; scope++)
        for (size_t lane = 0; lane < PTXI_LANES; lane++) {
            ptxi_clear_clock(worker, &checks->released[scope][lane]);
            ptxi_clear_clock(worker, &checks->observed[scope][lane]);
        }
    memset(checks, 0, offsetof(ptxi_warp_checks, lane_clocks));
}

static void reset_block_checks(const ptxi_worker *worker, ptxi_cta *block) {
    ptxi_block_checks *checks = block->checks;
    ptxi_clear_clock(worker, &checks->clock);
    ptxi_clear_clock(worker, &checks->observed);
    for (size_t id = 0; id < PTXI_NAMED_BARRIERS; id++)
        ptxi_clear_clock(worker, &checks->arrived[id]);
    memset(checks, 0, offsetof(ptxi_block_checks, log));
    checks->log.count = 0;
    reset_shadow(block->shared.shadow);
    reset_shadow(block->tensor.shadow);
}

void ptxi_reset_cluster_checks(ptxi_worker *worker, ptxi_cluster *cluster) {
    ptxi_cluster_checks *checks = cluster->checks;
    PTXI_EACH_WARP (w, worker, cluster)
        reset_warp(worker, w->checks);
    for (uint32_t rank = 0; rank < worker->launch->cluster_size; rank++)
        reset_block_checks(worker, &cluster->blocks[rank]);
    ptxi_clear_sync_points(worker, &checks->mbarriers);
    ptxi_clear_sync_points(worker, &checks->locations);
    ptxi_clear_clock(worker, &checks->arrived);
    ptxi_clear_clock(worker, &checks->passed);
    ptxi_arena_clear(&checks->arena);
    checks->now = 1;
    worker->checks->unwritten_reader.op = NULL;
}
