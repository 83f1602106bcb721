/* Independent thread scheduling within a warp. Lanes that diverge go on as groups. The group that
 * is furthest behind runs first, so groups meet again at the earliest operation that they share:
 * lowering puts each loop's blocks together, and every other edge forward. A group that spins, or
 * loops for long, yields to the others. */
#include "execute/check/hooks.h"
#include "execute/findings.h"

enum {
    TURN_STEPS = 1 << 14,
    STEPS_BEFORE_YIELD = 1 << 20
};

/* Past every operation. */
// NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared.
#define NO_HORIZON ((const ptxi_op *)UINTPTR_MAX)

static ptxi_lane_group *set_aside(ptxi_warp *w, ptxi_lane_group group) {
    ptxi_lane_group *other = w->groups;
    for (; other < w->groups + w->group_count; other++)
        if (other->op == group.op && other->frame == group.frame && other->wait == group.wait &&
            other->key == group.key) {
            other->lanes |= group.lanes;
            return other;
        }
    w->group_count++;
    *other = group;
    return other;
}

void ptxi_suspend(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes, ptxi_wait wait, uint32_t key) {
    if (!lanes)
        return;
    set_aside(w, (ptxi_lane_group){op, w->frame, lanes, key, w->last_poll, (uint8_t)wait, false});
    w->active &= ~lanes;
    if (wait == PTXI_READY && op < w->horizon)
        w->horizon = op;
}

const ptxi_op *ptxi_park(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes, ptxi_wait wait,
                         uint32_t key) {
    ptxi_count_steps(w, op);
    ptxi_suspend(w, op, lanes, wait, key);
    ptxi_suspend(w, op + 1, w->active, PTXI_READY, 0);
    return NULL;
}

/* Lanes in a deeper call are behind those that have yet to make it, or have returned. */
static bool is_behind(const ptxi_lane_group *a, const ptxi_lane_group *b) {
    return a->frame->depth != b->frame->depth ? a->frame->depth > b->frame->depth : a->op < b->op;
}

static const ptxi_lane_group *furthest_behind(const ptxi_warp *w) {
    const ptxi_lane_group *best = NULL;
    for (const ptxi_lane_group *group = w->groups; group < w->groups + w->group_count; group++)
        if (group->wait == PTXI_READY && !group->has_yielded && (!best || is_behind(group, best)))
            best = group;
    return best;
}

/* Makes the next group, with any other that is at the same place, the running one. */
static const ptxi_op *resume(ptxi_warp *w) {
    const ptxi_lane_group *best = furthest_behind(w);
    if (!best)
        return NULL;
    const ptxi_op *op = w->run_start = best->op;
    ptxi_use_frame(w, best->frame);
    w->last_poll = best->last_poll;
    w->is_observed = w->is_watched || w->frame->undefined_count;
    w->active = 0;
    w->horizon = NO_HORIZON;
    for (uint32_t i = w->group_count; i-- > 0;) {
        ptxi_lane_group *group = &w->groups[i];
        if (group->wait != PTXI_READY || group->frame != w->frame)
            continue;
        if (group->op == op) {
            w->active |= group->lanes;
            *group = w->groups[--w->group_count];
        } else if (group->op < w->horizon && (group->op > op || !group->has_yielded)) {
            w->horizon = group->op;
        }
    }
    return op;
}

/* The slow way to run an operation, while there is something to follow, count or trace. */
static const ptxi_op *run_observed(ptxi_warp *w, const ptxi_op *op) {
    ptxi_mask lanes = ptxi_guarded_lanes(w, op);
    if (w->checks)
        ptxi_follow_undefined(w, op, lanes);
    if (!w->is_watched)
        return op->run(w, op, w->active);
    if (w->worker->profile)
        ptxi_count_operation(w, op, lanes);
    ptxi_mask traced = ptxi_traced_lane(w) & w->active;
    return traced ? ptxi_run_traced(w, op, ptxi_first_lane(traced)) : op->run(w, op, w->active);
}

void ptxi_run_turn(ptxi_warp *w) {
    w->turn_end = w->steps + TURN_STEPS;
    w->ends_turn = false;
    for (const ptxi_op *op = resume(w); op;) {
        do
            op = PTXI_UNLIKELY(w->is_observed) ? run_observed(w, op) : op->run(w, op, w->active);
        while (op);
        if (!w->ends_turn && !w->worker->has_faulted && w->steps < w->turn_end + TURN_STEPS)
            op = resume(w);
    }
    if (!furthest_behind(w))
        for (uint32_t i = 0; i < w->group_count; i++)
            w->groups[i].has_yielded = false;
}

const ptxi_op *ptxi_run_guarded(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask) {
    mask &= *(const ptxi_mask *)ptxi_lanes_at(w, op->guard) ^ op->guard_flip;
    return mask ? op->body(w, op, mask) : op + 1;
}

/* ---- Branches ---- */

static const ptxi_op *yield(ptxi_warp *w, const ptxi_op *target) {
    set_aside(w, (ptxi_lane_group){target, w->frame, w->active, 0, w->last_poll, PTXI_READY, false})
        ->has_yielded = true;
    w->active = 0;
    return NULL;
}

static const ptxi_op *go_forward(ptxi_warp *w, const ptxi_op *target) {
    if (PTXI_LIKELY(target < w->horizon))
        return target;
    ptxi_suspend(w, target, w->active, PTXI_READY, 0);
    return NULL;
}

static const ptxi_op *end_iteration(ptxi_warp *w, const ptxi_op *target) {
    bool is_spinning = w->poll && w->poll == w->last_poll;
    w->has_progressed |= w->poll ? !is_spinning : w->steps >= w->turn_end;
    w->last_poll = w->poll ? w->poll : w->last_poll;
    w->poll = 0;
    w->has_spun |= is_spinning;
    if (is_spinning)
        return yield(w, target);
    if (w->steps < w->turn_end)
        return go_forward(w, target);
    w->ends_turn = true;
    if (w->steps < w->next_yield + STEPS_BEFORE_YIELD) {
        ptxi_suspend(w, target, w->active, PTXI_READY, 0);
        return NULL;
    }
    w->next_yield = w->steps;
    return yield(w, target);
}

static inline const ptxi_op *go_to(ptxi_warp *w, const ptxi_op *op, const ptxi_op *target) {
    ptxi_count_steps(w, op);
    w->run_start = target;
    if (target <= op && PTXI_UNLIKELY(w->poll || w->steps >= w->turn_end))
        return end_iteration(w, target);
    return go_forward(w, target);
}

PTXI_HANDLER(jump) {
    (void)mask;
    return go_to(w, op, op + op->taken);
}

/* Where the lanes part, those that go to the earlier operation run on. */
PTXI_HANDLER(branch) {
    ptxi_mask taken = mask & (*(const ptxi_mask *)ptxi_lanes_at(w, op->guard) ^ op->guard_flip);
    if (PTXI_LIKELY(taken == mask || !taken))
        return go_to(w, op, op + (taken ? op->taken : op->untaken));
    bool is_taken_first = op->taken < op->untaken;
    ptxi_suspend(w, op + (is_taken_first ? op->untaken : op->taken),
                 is_taken_first ? mask & ~taken : taken, PTXI_READY, 0);
    return go_to(w, op, op + (is_taken_first ? op->taken : op->untaken));
}

/* The table is the number of targets, and then how far ahead each is. */
PTXI_HANDLER(indexed_branch) {
    const int32_t *table = op->decoded->detail;
    const ptxi_op *targets[PTXI_LANES];
    const ptxi_op *first = NO_HORIZON;
    PTXI_EACH_LANE (lane, mask) {
        uint64_t index = ptxi_arg_value(w, op->decoded->args, lane);
        if (index >= (uint64_t)table[0])
            return ptxi_halt((ptxi_actor){w, op, lane}, PTXI_CODE_OUT_OF_BOUNDS,
                             "brx.idx takes target %" PRIu64 " of a list of %d", index, table[0]);
        targets[lane] = op + table[1 + index];
        first = targets[lane] < first ? targets[lane] : first;
    }
    ptxi_suspend(w, op + 1, w->active & ~mask, PTXI_READY, 0);
    PTXI_EACH_LANE (lane, mask)
        if (targets[lane] != first)
            ptxi_suspend(w, targets[lane], 1U << lane, PTXI_READY, 0);
    return go_to(w, op, first);
}

/* ---- Convergence and exits ---- */

static void complete_convergence(ptxi_warp *w) {
    if (w->group_count == 1 && w->groups[0].wait == PTXI_WAITS_TO_CONVERGE)
        w->groups[0].wait = PTXI_READY;
}

bool ptxi_converge(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask) {
    if (PTXI_LIKELY(mask == w->alive)) {
        if (w->checks)
            ptxi_check_aligned(w, op, mask);
        return true;
    }
    ptxi_park(w, op, mask, PTXI_WAITS_TO_CONVERGE, 0);
    complete_convergence(w);
    return false;
}

PTXI_HANDLER(exit) {
    ptxi_count_steps(w, op);
    ptxi_suspend(w, op + 1, w->active & ~mask, PTXI_READY, 0);
    w->active = 0;
    w->alive &= ~mask;
    w->has_progressed = true;
    if (w->checks)
        ptxi_check_exit(w, op);
    ptxi_abandon_frames(w, w->frame, mask);
    w->frame = NULL;
    if (w->alive) {
        complete_convergence(w);
        ptxi_complete_collectives(w);
        ptxi_complete_arrivals(w);
    } else {
        ptxi_leave_barriers(w);
    }
    return NULL;
}

PTXI_HANDLER(trap) {
    return ptxi_halt((ptxi_actor){w, op, ptxi_first_lane(mask)}, PTXI_CODE_TRAP,
                     "%s stops the kernel", ptxi_mnemonic_of(op));
}

PTXI_HANDLER(unsupported) {
    ptxi_halt((ptxi_actor){w, op, ptxi_first_lane(mask)}, PTXI_CODE_UNSUPPORTED,
              "%s is reached, and the CPU device does not run this form", ptxi_mnemonic_of(op));
    return NULL;
}

PTXI_HANDLER(nothing) {
    (void)w;
    (void)mask;
    return op + 1;
}
