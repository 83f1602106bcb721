#include "execute/async.h"

#include "execute/check/hooks.h"

enum {
    MOST_TASKS = 1 << 14 /* In one list. Hardware too can have only so much in flight. */
};

typedef struct ptxi_async_groups {
    ptxi_tasks tasks;
    uint32_t committed[PTXI_QUEUE_COUNT][PTXI_LANES]; /* How many groups each lane has closed. */
    uint32_t ties;
} async_groups;

uint8_t *ptxi_task_touch(ptxi_task *task, ptxi_pointer pointer, uint64_t size, uint32_t alignment,
                         unsigned access) {
    if (task->by.w->worker->has_faulted)
        return NULL;
    ptxi_extent extent = ptxi_resolve_extent(task->by, pointer, size, alignment, access);
    if (extent.bytes)
        ptxi_count_work(task->by.w, size / sizeof(uint32_t));
    if (extent.bytes && task->by.w->checks)
        ptxi_check_task_access(task, &extent, access);
    return task->is_landing ? extent.bytes : NULL;
}

static void land(ptxi_task *task) {
    ptxi_warp *w = task->by.w;
    task->is_landing = true;
    if (!w->worker->has_faulted)
        task->run(task);
    if (w->checks)
        ptxi_check_task_end(task);
    if (task->mbarrier.word && !w->worker->has_faulted)
        ptxi_count_down(task->by, task->mbarrier, task->arrivals, task->bytes);
}

typedef bool task_filter(const ptxi_task *task, const void *context);

/* Lands the chosen tasks of a list, oldest first. Says if there were any. */
static bool land_chosen(ptxi_tasks *list, task_filter *is_chosen, const void *context) {
    size_t kept = 0;
    size_t count = list->count;
    for (size_t i = 0; i < count; i++)
        if (is_chosen(&list->items[i], context))
            land(&list->items[i]);
        else if (kept++ != i)
            list->items[kept - 1] = list->items[i];
    list->count = kept;
    return kept != count;
}

static bool is_any(const ptxi_task *task, const void *context) {
    (void)task;
    (void)context;
    return true;
}

static async_groups *groups_of(ptxi_warp *w) {
    if (!w->async && !(w->async = ptxi_allocate(w->worker->allocator, 1, sizeof *w->async)))
        ptxi_exhausted(w->worker);
    return w->async;
}

bool ptxi_start_task(ptxi_task *task) {
    ptxi_warp *w = task->by.w;
    bool is_grouped = task->queue < PTXI_QUEUE_COUNT;
    if (w->worker->has_faulted || (is_grouped && !groups_of(w)))
        return false;
    ptxi_tasks *list = is_grouped ? &w->async->tasks : &w->block->cluster->tasks;
    if (list->count >= MOST_TASKS)
        land_chosen(list, is_any, NULL);
    if (!PTXI_RESERVE(w->worker->allocator, list, 1))
        return ptxi_exhausted(w->worker);
    if (is_grouped)
        task->group = w->async->committed[task->queue][task->by.lane];
    if (w->checks) {
        task->run(task);
        ptxi_check_task_start(task);
    }
    list->items[list->count++] = *task;
    return !w->worker->has_faulted;
}

/* ---- Work that an mbarrier tracks ---- */

typedef struct tracked {
    const uint8_t *word;
    const ptxi_task *last_in_order; /* Of those that the mbarrier tracks, or NULL. */
    ptxi_actor issuer;
} tracked;

static bool is_tracked(const ptxi_task *task, const void *context) {
    const tracked *by = context;
    if (task->queue != PTXI_IN_ORDER)
        return task->mbarrier.word == by->word;
    return by->last_in_order && task <= by->last_in_order && task->by.w == by->issuer.w &&
           task->by.lane == by->issuer.lane;
}

/* Of the tensor cores' commits, only the first that the mbarrier tracks is needed so far. */
bool ptxi_land_for(ptxi_warp *w, ptxi_mbarrier mbarrier) {
    ptxi_tasks *list = &w->block->cluster->tasks;
    tracked by = {.word = mbarrier.word};
    for (size_t i = 0; i < list->count && !by.last_in_order; i++)
        if (list->items[i].queue == PTXI_IN_ORDER && list->items[i].mbarrier.word == mbarrier.word)
            by = (tracked){mbarrier.word, &list->items[i], list->items[i].by};
    return land_chosen(list, is_tracked, &by);
}

static bool is_abandoned(const ptxi_task *task, const void *context) {
    if (task->queue == PTXI_BULK_COPIES && task->by.w->checks && !task->by.w->worker->has_faulted)
        ptxi_check_abandoned_store(task);
    return is_any(task, context);
}

bool ptxi_land_everything(ptxi_worker *worker, ptxi_cluster *cluster) {
    bool has_landed = land_chosen(&cluster->tasks, is_any, NULL);
    PTXI_EACH_WARP (w, worker, cluster)
        if (w->async && !cluster->live_warps)
            has_landed |= land_chosen(&w->async->tasks, is_abandoned, NULL);
    return has_landed;
}

static void drop(ptxi_worker *worker, ptxi_tasks *list) {
    for (size_t i = 0; worker->checks && i < list->count; i++)
        ptxi_drop_clock(worker->allocator, list->items[i].clock);
    list->count = 0;
}

void ptxi_drop_async(ptxi_worker *worker, ptxi_cluster *cluster) {
    drop(worker, &cluster->tasks);
    PTXI_EACH_WARP (w, worker, cluster)
        if (w->async) {
            drop(worker, &w->async->tasks);
            memset(w->async->committed, 0, sizeof w->async->committed);
        }
}

void ptxi_free_async_groups(ptxi_warp *w) {
    if (w->async)
        PTXI_ARRAY_FREE(w->worker->allocator, &w->async->tasks);
    ptxi_release(w->worker->allocator, w->async, 1, sizeof *w->async);
}

/* ---- Groups ---- */

typedef struct awaited {
    const uint32_t *committed;
    ptxi_queue queue;
    ptxi_mask lanes;
    uint32_t spared; /* How many of the newest groups may stay unfinished. */
} awaited;

static bool is_awaited(const ptxi_task *task, const void *context) {
    const awaited *by = context;
    return task->queue == by->queue && by->lanes >> task->by.lane & 1 &&
           by->committed[task->by.lane] - task->group > by->spared;
}

static ptxi_queue queue_of(const ptxi_modes *modes) {
    if (modes->effects & (PTX_EFFECT_COPY_GROUP | PTX_EFFECT_BULK_GROUP))
        return modes->effects & PTX_EFFECT_COPY_GROUP ? PTXI_COPIES : PTXI_BULK_COPIES;
    if (modes->effects & PTX_EFFECT_WGMMA_GROUP)
        return PTXI_WGMMAS;
    return modes->opcode == PTX_OP_TCGEN05_WAIT_LD ? PTXI_TENSOR_LOADS : PTXI_TENSOR_STORES;
}

/* Commits, waits, or both. A wait with no count is for everything. */
PTXI_HANDLER(group) {
    const ptxi_modes *modes = op->decoded->modes;
    ptxi_queue queue = queue_of(modes);
    if ((modes->effects & PTX_EFFECT_ALIGNED && !ptxi_converge(w, op, mask)) || !groups_of(w))
        return NULL;
    PTXI_EACH_LANE (lane, op->decoded->arg_count ? 0 : mask)
        w->async->committed[queue][lane]++;
    if (modes->effects & PTX_EFFECT_WAIT) {
        uint32_t spared =
            op->decoded->arg_count ? (uint32_t)ptxi_arg_value(w, op->decoded->args, 0) : 0;
        land_chosen(&w->async->tasks, is_awaited,
                    &(awaited){w->async->committed[queue], queue, mask, spared});
        if (w->checks && modes->effects & PTX_EFFECT_ALIGNED)
            ptxi_check_warp_order(w, mask);
    }
    return w->worker->has_faulted ? NULL : op + 1;
}

/* Only the checker makes tasks of products. */
void ptxi_finish_products(ptxi_cta *block, uint32_t warps) {
    PTXI_EACH_LANE (index, block->checks ? warps : 0) {
        ptxi_warp *w = &block->warps[index];
        if (!groups_of(w))
            return;
        const uint32_t *committed = w->async->committed[PTXI_WGMMAS];
        uint32_t spared = (uint32_t)ptxi_arg_value(w, w->groups->op->decoded->args, 0);
        land_chosen(&w->async->tasks, is_awaited,
                    &(awaited){committed, PTXI_WGMMAS, w->alive, spared});
        ptxi_settle_accumulators(w, committed[ptxi_first_lane(w->alive)], spared);
    }
    if (block->checks)
        ptxi_check_warpgroup_wait(block, warps);
}

uint32_t ptxi_open_group(const ptxi_warp *w, ptxi_queue queue) {
    return w->async ? w->async->committed[queue][ptxi_first_lane(w->alive)] : 0;
}

static bool is_earlier_copy(const ptxi_task *task, const void *context) {
    const ptxi_task *arrival = context;
    return task->queue == PTXI_COPIES && task->by.lane == arrival->by.lane;
}

static void do_nothing(ptxi_task *task) {
    (void)task;
}

/* The thread's earlier copies stay in their groups, in case it waits for them itself. */
static void land_earlier_copies(ptxi_task *arrival) {
    ptxi_tasks *list = &arrival->by.w->async->tasks;
    for (size_t i = 0; arrival->is_landing && i < list->count; i++) {
        ptxi_task *copy = &list->items[i];
        if (!is_earlier_copy(copy, arrival) || copy->run == do_nothing || !copy->is_tied ||
            copy->tie > arrival->tie)
            continue;
        copy->is_landing = true;
        copy->run(copy);
        *copy = (ptxi_task){do_nothing,           copy->by,
                            .queue = PTXI_COPIES, .is_tied = true,
                            .group = copy->group, .clock = copy->clock};
    }
}

PTXI_HANDLER(arrive_after_copies) {
    if (!groups_of(w))
        return NULL;
    uint32_t tie = ++w->async->ties;
    for (ptxi_task *copy = w->async->tasks.items;
         copy && copy < w->async->tasks.items + w->async->tasks.count; copy++)
        if (mask >> copy->by.lane & 1 && !copy->is_tied) {
            copy->is_tied = true;
            copy->tie = tie;
        }
    PTXI_EACH_LANE (lane, mask) {
        ptxi_task task = {land_earlier_copies,
                          {w, op, lane},
                          .queue = PTXI_BY_MBARRIER,
                          .tie = tie,
                          .arrivals = 1};
        task.mbarrier = ptxi_find_mbarrier(task.by, ptxi_pointer_of(w, op->decoded->args, lane));
        if (task.mbarrier.word && !ptxi_op_has(op, PTX_NOINC))
            ptxi_count_down(task.by, task.mbarrier, -1, 0);
        if (!ptxi_start_task(&task))
            return NULL;
    }
    return op + 1;
}

/* tcgen05.commit */
PTXI_HANDLER(arrive_after_products) {
    PTXI_EACH_LANE (lane, mask) {
        ptxi_actor by = {w, op, lane};
        ptxi_pointer pointer = ptxi_pointer_of(w, op->decoded->args, lane);
        ptxi_mbarrier named = ptxi_find_mbarrier(by, pointer);
        if (!named.word)
            return NULL;
        PTXI_EACH_LANE (
            rank, (uint32_t)ptxi_named_value(w, op, "cta_mask", lane, 1U << named.block->rank))
            if (!ptxi_start_task(&(ptxi_task){do_nothing, by, .queue = PTXI_IN_ORDER,
                                              .mbarrier = ptxi_mbarrier_in(by, named, rank),
                                              .arrivals = 1}))
                return NULL;
    }
    return op + 1;
}
