/* The barriers of a block and of a cluster. Lanes first wait for the rest of their warp, which then
 * arrives as a whole, and counts as 32 threads however many of them have ended. */
#include "execute/check/hooks.h"

/* The keys of groups that wait for their warp: a block's barriers, and then these. */
enum {
    CLUSTER_ARRIVAL = PTXI_BARRIER_COUNT,
    CLUSTER_WAIT
};

#define EACH_WAITING(group, w, kind, number)                                                       \
    for (ptxi_lane_group * (group) = (w)->groups; (group) < (w)->groups + (w)->group_count;        \
         (group)++)                                                                                \
        if ((group)->wait == (kind) && (group)->key == (number))

static void give_reduction(ptxi_warp *w, const ptxi_lane_group *group,
                           const ptxi_barrier *barrier) {
    ptx_modifier operation = group->op->decoded->modes->operation;
    uint32_t result = operation == PTX_POPC ? barrier->true_count
                      : operation == PTX_OR ? barrier->true_count != 0
                                            : !barrier->false_count;
    ptxi_use_frame(w, group->frame);
    PTXI_EACH_LANE (lane, group->lanes)
        ptxi_set(w, *group->op->decoded->args->refs, lane, result);
}

static void release_if_complete(ptxi_cta *block, uint32_t id) {
    ptxi_barrier *barrier = &block->barriers[id];
    if (!barrier->arrived ||
        barrier->arrived < (barrier->expected ? barrier->expected : block->live_warps * PTXI_LANES))
        return;
    if (id >= PTXI_NAMED_BARRIERS)
        ptxi_finish_products(block, barrier->warps);
    else if (block->checks)
        ptxi_check_barrier_release(block, id);
    PTXI_EACH_LANE (index, barrier->warps) {
        ptxi_warp *w = &block->warps[index];
        EACH_WAITING (group, w, PTXI_WAITS_AT_BARRIER, id) {
            if (group->op->decoded->modes->operation)
                give_reduction(w, group, barrier);
            ptxi_wake(group);
        }
    }
    *barrier = (ptxi_barrier){0};
    block->open_barriers &= ~(1U << id);
}

static void arrive_at_block(ptxi_warp *w, uint32_t id) {
    ptxi_barrier *barrier = &w->block->barriers[id];
    if (w->checks && !(w->groups[0].op->decoded->modes->effects & PTX_EFFECT_WAIT))
        ptxi_check_barrier_arrival(w, id);
    EACH_WAITING (group, w, PTXI_WAITS_FOR_WARP, id) {
        const ptxi_decoded *decoded = group->op->decoded;
        ptxi_use_frame(w, group->frame);
        barrier->expected = decoded->arg_count > 1
                                ? (uint32_t)ptxi_named_value(w, group->op, "threads",
                                                             ptxi_first_lane(group->lanes), 0)
                                : 0;
        if (id >= PTXI_NAMED_BARRIERS)
            barrier->expected = PTXI_WARPGROUP_WARPS * PTXI_LANES;
        PTXI_EACH_LANE (lane, decoded->modes->operation ? group->lanes : 0)
            ++*(ptxi_arg_value(w, &decoded->args[decoded->arg_count - 1], lane)
                    ? &barrier->true_count
                    : &barrier->false_count);
        if (decoded->modes->effects & PTX_EFFECT_WAIT)
            group->wait = PTXI_WAITS_AT_BARRIER;
        else
            ptxi_wake(group);
    }
    w->block->open_barriers |= 1U << id;
    barrier->warps |= 1U << w->index;
    barrier->arrived += PTXI_LANES;
    release_if_complete(w->block, id);
}

static void release_cluster_if_complete(ptxi_worker *worker, ptxi_cluster *cluster) {
    if (!cluster->arrived_warps || cluster->arrived_warps < cluster->live_warps)
        return;
    cluster->phase++;
    cluster->arrived_warps = 0;
    if (worker->checks)
        ptxi_check_cluster_release(cluster);
    PTXI_EACH_WARP (w, worker, cluster)
        EACH_WAITING (group, w, PTXI_WAITS_AT_CLUSTER, CLUSTER_WAIT) {
            if (w->checks)
                ptxi_check_cluster_wait(w, group->lanes);
            ptxi_wake(group);
        }
}

static void arrive_at_cluster(ptxi_warp *w) {
    ptxi_cluster *cluster = w->block->cluster;
    EACH_WAITING (group, w, PTXI_WAITS_FOR_WARP, CLUSTER_ARRIVAL) {
        if (w->checks)
            ptxi_check_cluster_arrival(w, group->op, group->lanes);
        ptxi_wake(group);
    }
    cluster->arrived_warps += w->cluster_phase != cluster->phase + 1;
    w->cluster_phase = cluster->phase + 1;
    release_cluster_if_complete(w->worker, cluster);
}

/* A warp that has not arrived waits for a phase that cannot end without it. */
static void wait_at_cluster(ptxi_warp *w) {
    bool is_complete = w->cluster_phase && w->cluster_phase <= w->block->cluster->phase;
    EACH_WAITING (group, w, PTXI_WAITS_FOR_WARP, CLUSTER_WAIT) {
        group->wait = PTXI_WAITS_AT_CLUSTER;
        if (is_complete && w->checks)
            ptxi_check_cluster_wait(w, group->lanes);
        if (is_complete)
            ptxi_wake(group);
    }
}

void ptxi_complete_arrivals(ptxi_warp *w) {
    uint32_t key = w->groups[0].key;
    for (uint32_t i = 0; i < w->group_count; i++)
        if (w->groups[i].wait != PTXI_WAITS_FOR_WARP || w->groups[i].key != key)
            return;
    if (w->checks)
        ptxi_check_gathered(w);
    if (key == CLUSTER_WAIT)
        wait_at_cluster(w);
    else if (key == CLUSTER_ARRIVAL)
        arrive_at_cluster(w);
    else
        arrive_at_block(w, key);
}

void ptxi_leave_barriers(ptxi_warp *w) {
    ptxi_cta *block = w->block;
    ptxi_cluster *cluster = block->cluster;
    block->live_warps--;
    cluster->live_warps--;
    PTXI_EACH_LANE (id, block->live_warps ? block->open_barriers : 0)
        release_if_complete(block, id);
    cluster->arrived_warps -= w->cluster_phase == cluster->phase + 1;
    release_cluster_if_complete(w->worker, cluster);
}

PTXI_HANDLER(barrier) {
    const ptxi_arg *args = op->decoded->args;
    unsigned lane = ptxi_first_lane(mask);
    uint64_t id = ptxi_arg_value(w, &args[args->access & PTX_ACCESS_WRITE ? 1 : 0], lane);
    if (id >= PTXI_NAMED_BARRIERS)
        return ptxi_halt((ptxi_actor){w, op, lane}, PTXI_CODE_OUT_OF_BOUNDS,
                         "barrier %" PRIu64 " is used, but a block has only 0 to 15", id);
    ptxi_park(w, op, mask, PTXI_WAITS_FOR_WARP, (uint32_t)id);
    ptxi_complete_arrivals(w);
    return NULL;
}

/* A warp's wait tells it that the whole warpgroup's products are done, so the four meet here. */
PTXI_HANDLER(warpgroup_wait) {
    ptxi_park(w, op, mask, PTXI_WAITS_FOR_WARP,
              PTXI_NAMED_BARRIERS + w->index / PTXI_WARPGROUP_WARPS);
    ptxi_complete_arrivals(w);
    return NULL;
}

PTXI_HANDLER(cluster_barrier) {
    bool waits = op->decoded->modes->effects & PTX_EFFECT_WAIT;
    ptxi_park(w, op, mask, PTXI_WAITS_FOR_WARP, waits ? CLUSTER_WAIT : CLUSTER_ARRIVAL);
    ptxi_complete_arrivals(w);
    return NULL;
}
