/* Asynchronous work. Its accesses are judged when it starts, and stay pending until it lands. */
#include "execute/check/checker.h"

/* Work that is waited for by its own thread becomes that thread's access at the wait. */
static ptxi_channel channel_of(const ptxi_task *task) {
    if (task->is_tied || task->by.op->decoded->semantics == &ptxi_runs_arrive_after_copies)
        return PTXI_BY_TIED_COPY;
    if (task->queue != PTXI_BY_MBARRIER)
        return task->queue == PTXI_IN_ORDER ? PTXI_BY_TENSOR_CORE
               : task->queue == PTXI_WGMMAS ? PTXI_BY_WGMMA
                                            : PTXI_BY_THREAD;
    const ptxi_cta *block = task->mbarrier.block;
    size_t number =
        ptxi_mbarrier_offset(task->mbarrier) / sizeof(uint64_t) + 17 * (size_t)block->rank;
    return PTXI_FIRST_MBARRIER_CHANNEL +
           number % (PTXI_PHASE_CHANNEL - PTXI_FIRST_MBARRIER_CHANNEL);
}

void ptxi_check_task_access(ptxi_task *task, const ptxi_extent *extent, unsigned access) {
    bool is_reduction = task->by.op->decoded->modes->operation && access & PTX_ACCESS_STORE &&
                        extent->window.space != PTXI_TENSOR;
    ptxi_visit v = ptxi_begin_visit(task->by, &extent->window, access,
                                    is_reduction ? PTXI_GPU_SCOPE : PTXI_WEAK);
    v.task = task;
    v.record.is_pending = true;
    v.record.channel = channel_of(task);
    ptxi_visit_extent(&v, extent);
}

/* The time ticks, so that no other task's records have the same one. */
void ptxi_check_task_start(ptxi_task *task) {
    ptxi_warp *w = task->by.w;
    task->started = ptxi_now(w);
    task->clock = NULL;
    if (task->mbarrier.word)
        ptxi_add_knowledge(w, 1U << task->by.lane, &task->clock);
    ptxi_tick(w);
    if (task->by.op->decoded->semantics == &ptxi_runs_move_columns)
        ptxi_check_fragment_load(w, task->by.op);
}

void ptxi_check_task_end(ptxi_task *task) {
    ptxi_warp *w = task->by.w;
    ptxi_clock **passed_on = task->mbarrier.word ? ptxi_clock_of_mbarrier(task->mbarrier) : NULL;
    if (passed_on || task->is_tied)
        ptxi_add_channel(w, channel_of(task), &task->clock);
    if (passed_on)
        ptxi_join_clock(w->worker, passed_on, task->clock);
    else if (task->is_tied)
        ptxi_acquire(w, 1U << task->by.lane, task->clock);
    ptxi_clear_clock(w->worker, &task->clock);
    w->checks->fragment_bytes = w->checks->unwritten_fragment_bytes = 0;
}
