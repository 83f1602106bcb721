/* Bringing together the lanes of a member mask. */
#include "execute/ops/exchange.h"

#include "execute/check/hooks.h"

/* Without .sync, the members are whichever lanes run it together. */
static void gather(const ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes, ptxi_exchange *x) {
    const ptxi_decoded *decoded = op->decoded;
    const ptxi_arg *members = ptxi_arg_named(op, "members");
    size_t count = 0;
    for (const ptxi_arg *arg = decoded->args; arg < decoded->args + decoded->arg_count; arg++) {
        if (arg == members || arg->access & PTX_ACCESS_WRITE)
            continue;
        PTXI_EACH_LANE (lane, lanes)
            x->in[count][lane] = ptxi_get(w, *arg->refs, lane);
        count++;
    }
    PTXI_EACH_LANE (lane, lanes)
        x->members[lane] = members ? (ptxi_mask)ptxi_get(w, *members->refs, lane) : lanes;
    x->modes = decoded->modes;
    x->lanes |= lanes;
}

static void scatter(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes, const ptxi_exchange *x) {
    const ptxi_arg *args = op->decoded->args;
    PTXI_EACH_LANE (lane, args->access & PTX_ACCESS_WRITE ? lanes : 0)
        ptxi_set(w, *args->refs, lane, x->out[lane]);
    if (op->decoded->arg_count > 1 && *args[1].name == '|')
        ptxi_put_mask(w, args[1].refs->at, x->second, lanes);
    if (w->checks)
        ptxi_check_exchange(w, op, lanes, x);
}

static bool waits_with(const ptxi_lane_group *group, const ptxi_lane_group *other) {
    return other->wait == PTXI_WAITS_FOR_MEMBERS && other->key == group->key &&
           other->op->decoded->modes == group->op->decoded->modes;
}

static void complete_if_gathered(ptxi_warp *w, ptxi_lane_group waiting) {
    ptxi_lane_group *const end = w->groups + w->group_count;
    ptxi_mask gathered = 0;
    for (ptxi_lane_group *group = w->groups; group < end; group++)
        gathered |= waits_with(&waiting, group) ? group->lanes : 0;
    if (waiting.key & w->alive & ~gathered)
        return;
    ptxi_exchange x = {0};
    for (ptxi_lane_group *group = w->groups; group < end; group++)
        if (waits_with(&waiting, group)) {
            ptxi_use_frame(w, group->frame);
            gather(w, group->op, group->lanes, &x);
        }
    waiting.op->decoded->semantics->collective(&x);
    for (ptxi_lane_group *group = w->groups; group < end; group++)
        if (waits_with(&waiting, group)) {
            ptxi_use_frame(w, group->frame);
            scatter(w, group->op, group->lanes, &x);
            ptxi_wake(group);
        }
}

void ptxi_complete_collectives(ptxi_warp *w) {
    for (uint32_t i = 0; i < w->group_count; i++)
        if (w->groups[i].wait == PTXI_WAITS_FOR_MEMBERS)
            complete_if_gathered(w, w->groups[i]);
}

const ptxi_op *ptxi_run_collective(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask) {
    ptxi_exchange x;
    ptxi_mask needed = 0;
    x.lanes = x.second = 0;
    gather(w, op, mask, &x);
    PTXI_EACH_LANE (lane, mask)
        needed |= x.members[lane];
    if (needed & w->alive & ~mask) {
        PTXI_EACH_LANE (lane, mask)
            ptxi_suspend(w, op, 1U << lane, PTXI_WAITS_FOR_MEMBERS, x.members[lane]);
        ptxi_park(w, op, 0, PTXI_READY, 0);
        ptxi_complete_collectives(w);
        return NULL;
    }
    op->decoded->semantics->collective(&x);
    scatter(w, op, mask, &x);
    return op + 1;
}
