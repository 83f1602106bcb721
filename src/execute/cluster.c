/* Starting and ending the blocks of a cluster. A worker uses the memory of one for the next. */
#include "execute/async.h"
#include "execute/check/hooks.h"

static size_t cluster_bytes(const ptxi_launch *launch) {
    return sizeof(ptxi_cluster) +
           launch->cluster_size * (sizeof(ptxi_cta) + launch->warps * sizeof(ptxi_warp));
}

static uint32_t shared_bytes(const ptxi_launch *launch) {
    return launch->kernel->shared.end + launch->dynamic_shared_bytes;
}

static void free_cluster(ptxi_worker *worker, ptxi_cluster *cluster) {
    const ptx_allocator *allocator = worker->allocator;
    if (worker->checks)
        ptxi_free_cluster_checks(worker, cluster);
    PTXI_EACH_WARP (w, worker, cluster) {
        ptxi_free_spare_frames(w);
        ptxi_free_async_groups(w);
        ptxi_release(allocator, w->local.bytes, PTXI_LANES, w->local.lane_stride);
    }
    for (ptxi_cta *block = cluster->blocks; block < cluster->blocks + worker->launch->cluster_size;
         block++) {
        ptxi_release(allocator, block->shared.bytes, 1, block->shared.size);
        ptxi_release(allocator, block->tensor.bytes, 1, block->tensor.size);
    }
    PTXI_ARRAY_FREE(allocator, &cluster->tasks);
    ptxi_release(allocator, cluster, 1, cluster_bytes(worker->launch));
}

void ptxi_free_spare_clusters(ptxi_worker *worker) {
    while (worker->spare) {
        ptxi_cluster *cluster = worker->spare;
        worker->spare = cluster->next;
        free_cluster(worker, cluster);
    }
}

static void set_up_warp(ptxi_warp *w, ptxi_worker *worker, ptxi_cta *block, uint32_t index) {
    const ptxi_launch *launch = worker->launch;
    uint32_t left = launch->threads - index * PTXI_LANES;
    w->worker = worker;
    w->block = block;
    w->index = index;
    w->present = left >= PTXI_LANES ? PTXI_ALL_LANES : (1U << left) - 1;
    w->bases[PTXI_IN_CONSTANTS] = launch->image->constants - PTXI_IN_CONSTANTS;
    w->local = (ptxi_window){.address = PTXI_LOCAL_START, .space = PTXI_LOCAL};
    for (uint32_t lane = 0; lane < PTXI_LANES; lane++) {
        uint32_t thread = index * PTXI_LANES + lane;
        w->stack[lane] = PTXI_LOCAL_START;
        w->thread[0][lane] = thread % launch->block[0];
        w->thread[1][lane] = thread / launch->block[0] % launch->block[1];
        w->thread[2][lane] = thread / launch->block[0] / launch->block[1];
    }
}

static ptxi_cluster *new_cluster(ptxi_worker *worker) {
    const ptxi_launch *launch = worker->launch;
    ptxi_cluster *cluster = ptxi_allocate(worker->allocator, 1, cluster_bytes(launch));
    if (!cluster)
        return NULL;
    ptxi_warp *warps = (ptxi_warp *)(cluster->blocks + launch->cluster_size);
    bool is_whole = true;
    for (uint32_t rank = 0; rank < launch->cluster_size; rank++) {
        ptxi_cta *block = &cluster->blocks[rank];
        *block = (ptxi_cta){
            .cluster = cluster, .warps = warps + (size_t)rank * launch->warps, .rank = rank};
        block->shared =
            (ptxi_window){.address = ptxi_shared_origin(block),
                          .size = shared_bytes(launch),
                          .bytes = ptxi_allocate(worker->allocator, 1, shared_bytes(launch)),
                          .space = PTXI_SHARED,
                          .block = block};
        is_whole &= block->shared.bytes != NULL;
        for (uint32_t i = 0; i < launch->warps; i++)
            set_up_warp(&block->warps[i], worker, block, i);
    }
    if (is_whole && (!worker->checks || ptxi_new_cluster_checks(worker, cluster)))
        return cluster;
    free_cluster(worker, cluster);
    return NULL;
}

/* Memory starts as zeros, so that no result depends on which block a worker ran before. */
static void reset_block(const ptxi_launch *launch, ptxi_cta *block) {
    const ptxi_cluster *cluster = block->cluster;
    uint32_t rank = block->rank;
    for (int axis = 0; axis < 3; axis++) {
        block->position[axis] =
            cluster->position[axis] * launch->cluster[axis] + rank % launch->cluster[axis];
        rank /= launch->cluster[axis];
    }
    block->number = cluster->number * launch->cluster_size + block->rank;
    block->live_warps = launch->warps;
    block->steps = 0;
    block->tensor_allocated = 0;
    PTXI_EACH_LANE (id, block->open_barriers)
        block->barriers[id] = (ptxi_barrier){0};
    block->open_barriers = 0;
    memset(block->shared.bytes, 0, block->shared.size);
}

static bool start_warp(ptxi_warp *w) {
    const ptxi_routine *kernel = w->worker->launch->kernel;
    for (unsigned lane = 0; w->local.size && lane < PTXI_LANES; lane++)
        w->stack[lane] = PTXI_LOCAL_START;
    w->steps = w->next_yield = w->nanoseconds_slept = w->poll = w->last_poll = w->local.size = 0;
    w->cluster_phase = 0;
    w->awaited.op = NULL;
    w->is_watched = w->worker->profile || ptxi_traced_lane(w);
    if (!ptxi_push_frame(w, kernel, NULL, w->present, 0))
        return false;
    w->alive = w->present;
    w->groups[0] = (ptxi_lane_group){.op = kernel->ops, .frame = w->frame, .lanes = w->present};
    w->group_count = 1;
    return true;
}

ptxi_cluster *ptxi_start_cluster(ptxi_worker *worker, uint64_t number) {
    const ptxi_launch *launch = worker->launch;
    ptxi_cluster *cluster = worker->spare ? worker->spare : new_cluster(worker);
    if (!cluster) {
        ptxi_exhausted(worker);
        return NULL;
    }
    worker->spare = worker->spare ? cluster->next : NULL;
    cluster->number = number;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t clusters = launch->grid[axis] / launch->cluster[axis];
        cluster->position[axis] = (uint32_t)(number % clusters);
        number /= clusters;
    }
    cluster->phase = cluster->arrived_warps = 0;
    cluster->live_warps = launch->cluster_size * launch->warps;
    for (uint32_t rank = 0; rank < launch->cluster_size; rank++)
        reset_block(launch, &cluster->blocks[rank]);
    PTXI_EACH_WARP (w, worker, cluster)
        if (!start_warp(w)) {
            ptxi_retire_cluster(worker, cluster);
            return NULL;
        }
    return cluster;
}

static void keep_printout(ptxi_worker *worker, ptxi_cluster *cluster) {
    ptxi_printout printout = {cluster->number, cluster->printed.items, cluster->printed.count,
                              cluster->printed.capacity};
    if (PTXI_PUSH(worker->allocator, &worker->printouts, printout)) {
        memset(&cluster->printed, 0, sizeof cluster->printed);
        return;
    }
    PTXI_ARRAY_FREE(worker->allocator, &cluster->printed);
    ptxi_exhausted(worker);
}

void ptxi_retire_cluster(ptxi_worker *worker, ptxi_cluster *cluster) {
    PTXI_EACH_WARP (w, worker, cluster) {
        if (w->active)
            ptxi_abandon_frames(w, w->frame, w->active);
        while (w->group_count) {
            const ptxi_lane_group *group = &w->groups[--w->group_count];
            ptxi_abandon_frames(w, group->frame, group->lanes);
        }
        w->active = w->alive = 0;
        w->frame = NULL;
    }
    ptxi_drop_async(worker, cluster);
    if (worker->checks)
        ptxi_reset_cluster_checks(worker, cluster);
    if (cluster->printed.items)
        keep_printout(worker, cluster);
    cluster->next = worker->spare;
    worker->spare = cluster;
}
