/* What each thread is ordered after, and how barriers pass that on. */
#include "execute/check/checker.h"

static void join_lane_clocks(ptxi_warp *w, ptxi_mask lanes, ptxi_clock **clock) {
    const ptxi_clock *previous = NULL;
    PTXI_EACH_LANE (lane, lanes & w->checks->clocked_lanes) {
        if (w->checks->lane_clocks[lane] != previous)
            ptxi_join_clock(w->worker, clock, w->checks->lane_clocks[lane]);
        previous = w->checks->lane_clocks[lane];
    }
}

void ptxi_add_knowledge(ptxi_warp *w, ptxi_mask lanes, ptxi_clock **clock) {
    const ptxi_warp_checks *checks = w->checks;
    uint64_t block = w->block->number;
    uint32_t barrier = w->block->checks->synchronized;
    uint32_t now = ptxi_tick(w);
    bool is_whole = !(w->alive & ~lanes);
    uint32_t likely =
        checks->converged > checks->synchronized ? checks->converged : checks->synchronized;
    ptxi_epoch epochs[2 + PTXI_LANES] = {{ptxi_block_agent(block), barrier, barrier},
                                         {ptxi_warp_agent(block, w->index),
                                          is_whole ? now : checks->synchronized,
                                          is_whole ? now : likely}};
    size_t count = 2;
    PTXI_EACH_LANE (lane, is_whole ? 0 : lanes)
        epochs[count++] =
            (ptxi_epoch){ptxi_lane_agent(block, w->index, lane, PTXI_BY_THREAD), now, now};
    ptxi_join_clock(w->worker, clock, w->block->checks->clock);
    ptxi_join_clock(w->worker, clock, checks->clock);
    join_lane_clocks(w, lanes, clock);
    ptxi_join_epochs(w->worker, clock, epochs, count);
}

void ptxi_add_channel(ptxi_warp *w, ptxi_channel channel, ptxi_clock **clock) {
    uint32_t now = ptxi_tick(w);
    ptxi_join_epochs(
        w->worker, clock,
        &(ptxi_epoch){ptxi_lane_agent(w->block->number, w->index, 0, channel), now, now}, 1);
}

void ptxi_acquire(ptxi_warp *w, ptxi_mask lanes, ptxi_clock *clock) {
    if (!(w->alive & ~lanes)) {
        ptxi_join_clock(w->worker, &w->checks->clock, clock);
    } else if (clock) {
        ptxi_join_lanes(w->worker, w->checks->lane_clocks, lanes, clock);
        w->checks->clocked_lanes |= lanes;
    }
}

ptxi_order ptxi_order_after(const ptxi_warp *w, unsigned lane, ptxi_agent agent, uint32_t time) {
    const ptxi_clock *clocks[] = {w->checks->clock, w->checks->lane_clocks[lane],
                                  w->block->checks->clock};
    ptxi_order best = PTXI_UNORDERED;
    for (size_t i = 0; i < PTXI_COUNT(clocks) && best != PTXI_ORDERED; i++) {
        ptxi_order order = ptxi_clock_covers(clocks[i], agent, time);
        best = order > best ? order : best;
    }
    return best;
}

/* Moves what single lanes know to a clock that stands for all of them. */
static void pool_lane_clocks(ptxi_warp *w, ptxi_clock **clock) {
    join_lane_clocks(w, PTXI_ALL_LANES, clock);
    PTXI_EACH_LANE (lane, w->checks->clocked_lanes)
        ptxi_clear_clock(w->worker, &w->checks->lane_clocks[lane]);
    w->checks->clocked_lanes = 0;
}

void ptxi_check_warp_order(ptxi_warp *w, ptxi_mask lanes) {
    if (!(w->alive & ~lanes)) {
        w->checks->synchronized = ptxi_tick(w);
        if (w->checks->clocked_lanes)
            pool_lane_clocks(w, &w->checks->clock);
        return;
    }
    ptxi_clock *known = NULL;
    ptxi_add_knowledge(w, lanes, &known);
    ptxi_acquire(w, lanes, known);
    ptxi_clear_clock(w->worker, &known);
}

void ptxi_check_convergence(ptxi_warp *w) {
    w->checks->converged = ptxi_tick(w);
}

/* ---- A block's barriers ---- */

void ptxi_check_barrier_arrival(ptxi_warp *w, uint32_t id) {
    ptxi_add_knowledge(w, w->alive, &w->block->checks->arrived[id]);
}

static void pool_observations(ptxi_warp *w) {
    PTXI_EACH_LANE (lane, w->checks->has_fence_clocks ? PTXI_ALL_LANES : 0)
        ptxi_join_clock(w->worker, &w->block->checks->observed,
                        w->checks->observed[PTXI_GPU_SCOPE - 1][lane]);
}

/* Threads that have ended count as having come. */
static void synchronize_block(ptxi_cta *block) {
    ptxi_block_checks *checks = block->checks;
    ptxi_worker *worker = block->warps->worker;
    checks->synchronized = ptxi_tick(block->warps);
    checks->since_barrier = PTXI_NO_ACCESSES;
    checks->log.count = 0;
    for (ptxi_warp *w = block->warps; w < block->warps + worker->launch->warps; w++) {
        if (w->checks->clocked_lanes)
            pool_lane_clocks(w, &checks->clock);
        if (w->checks->clock) {
            ptxi_join_clock(worker, &checks->clock, w->checks->clock);
            ptxi_clear_clock(worker, &w->checks->clock);
        }
        pool_observations(w);
    }
}

void ptxi_check_barrier_release(ptxi_cta *block, uint32_t id) {
    ptxi_clock **known = &block->checks->arrived[id];
    uint32_t waiting = 0;
    PTXI_EACH_LANE (index, block->barriers[id].warps) {
        const ptxi_warp *w = &block->warps[index];
        waiting |= (uint32_t)(w->group_count && w->groups->wait == PTXI_WAITS_AT_BARRIER &&
                              w->groups->key == id)
                   << index;
    }
    if (!*known && (uint32_t)__builtin_popcount(waiting) == block->live_warps) {
        synchronize_block(block);
        return;
    }
    PTXI_EACH_LANE (index, waiting) {
        ptxi_add_knowledge(&block->warps[index], PTXI_ALL_LANES, known);
        pool_observations(&block->warps[index]);
    }
    PTXI_EACH_LANE (index, waiting) {
        ptxi_check_warp_order(&block->warps[index], PTXI_ALL_LANES);
        ptxi_acquire(&block->warps[index], PTXI_ALL_LANES, *known);
    }
    ptxi_clear_clock(block->warps->worker, known);
}

/* It orders the products, and nothing else that the warps have done. */
void ptxi_check_warpgroup_wait(ptxi_cta *block, uint32_t warps) {
    ptxi_clock *products = NULL;
    PTXI_EACH_LANE (index, warps)
        ptxi_add_channel(&block->warps[index], PTXI_BY_WGMMA, &products);
    PTXI_EACH_LANE (index, warps)
        ptxi_acquire(&block->warps[index], PTXI_ALL_LANES, products);
    ptxi_clear_clock(block->warps->worker, &products);
}

/* ---- The cluster's barrier ---- */

void ptxi_check_cluster_arrival(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    ptxi_clock **arrived = &w->block->cluster->checks->arrived;
    if (op->decoded->modes->order != PTX_RELAXED) {
        ptxi_add_knowledge(w, lanes, arrived);
        return;
    }
    PTXI_EACH_LANE (lane, w->checks->has_fence_clocks ? lanes : 0)
        ptxi_join_clock(w->worker, arrived, w->checks->released[PTXI_CLUSTER_SCOPE - 1][lane]);
}

void ptxi_check_cluster_release(ptxi_cluster *cluster) {
    ptxi_join_clock(cluster->blocks->warps->worker, &cluster->checks->passed,
                    cluster->checks->arrived);
}

void ptxi_check_cluster_wait(ptxi_warp *w, ptxi_mask lanes) {
    ptxi_acquire(w, lanes, w->block->cluster->checks->passed);
}
