/* Says what each warp of a cluster that cannot go on is waiting for. */
#include "execute/check/hooks.h"
#include "execute/findings.h"

#include <stdlib.h>

static ptxi_mask lanes_at_same(const ptxi_warp *w, const ptxi_lane_group *group) {
    ptxi_mask lanes = 0;
    for (const ptxi_lane_group *other = w->groups; other < w->groups + w->group_count; other++)
        lanes |= other->wait == group->wait && other->key == group->key &&
                         other->op->decoded->modes == group->op->decoded->modes
                     ? other->lanes
                     : 0;
    return lanes;
}

static ptxi_phrase describe_mbarrier(ptxi_warp *w) {
    ptxi_mbarrier mbarrier = {w->awaited.mbarrier, w->awaited.block};
    ptxi_mbarrier_state state = ptxi_read_mbarrier(mbarrier);
    const ptx_symbol *symbol = NULL;
    ptxi_phrase name = ptxi_name_memory((ptxi_actor){w, w->awaited.op, 0}, &mbarrier.block->shared,
                                        ptxi_mbarrier_offset(mbarrier), &symbol);
    if (!state.is_valid)
        return ptxi_phrase_of("for the mbarrier at %s, which is not initialised", name.text);
    ptxi_phrase text = ptxi_phrase_of(
        "for a phase of parity %d of the mbarrier at %s, which has had %d of %u arrivals",
        state.phase, name.text, (int)state.expected - (int)ptxi_sign_extend(state.pending, 20),
        state.expected);
    int64_t expected = 0;
    if (w->checks && (expected = ptxi_expected_bytes(mbarrier)))
        ptxi_say(&text, ", and %" PRId64 " of %" PRId64 " bytes", expected - state.bytes, expected);
    else if (state.bytes)
        ptxi_say(&text, ", and %d bytes %s than it expects", abs(state.bytes),
                 state.bytes > 0 ? "fewer" : "more");
    return text;
}

static ptxi_phrase describe_wait(ptxi_warp *w, const ptxi_lane_group *group) {
    const ptxi_cta *block = w->block;
    const ptxi_barrier *barrier = &block->barriers[group->key % PTXI_BARRIER_COUNT];
    switch (group->wait) {
    case PTXI_READY:
        return w->awaited.op && w->awaited.mbarrier
                   ? describe_mbarrier(w)
                   : ptxi_phrase_of("in a loop, for a value that no thread will change");
    case PTXI_WAITS_FOR_MEMBERS:
        return ptxi_phrase_of("for lanes 0x%08x of the mask 0x%08x",
                              group->key & w->alive & ~lanes_at_same(w, group), group->key);
    case PTXI_WAITS_AT_BARRIER:
        if (group->key >= PTXI_NAMED_BARRIERS)
            return ptxi_phrase_of("for the other warps of its warpgroup");
        return ptxi_phrase_of(
            "at barrier %u, where %u of %u threads have arrived", group->key, barrier->arrived,
            barrier->expected ? barrier->expected : block->live_warps * PTXI_LANES);
    case PTXI_WAITS_AT_CLUSTER:
        return ptxi_phrase_of("at the cluster's barrier, where %u of %u warps have arrived",
                              block->cluster->arrived_warps, block->cluster->live_warps);
    default:
        return ptxi_phrase_of("for lanes 0x%08x of the same warp", w->alive & ~group->lanes);
    }
}

/* A spinning group is at the head of its loop, but what it reads says more. */
static const ptxi_op *place_of(const ptxi_warp *w, const ptxi_lane_group *group) {
    return group->wait == PTXI_READY && w->awaited.op ? w->awaited.op : group->op;
}

static ptxi_code code_for(const ptxi_warp *w, const ptxi_lane_group *group) {
    if (ptxi_is_ready(w))
        return PTXI_CODE_DEADLOCK;
    if (group->wait == PTXI_WAITS_FOR_MEMBERS)
        return PTXI_CODE_MEMBER_MASK;
    bool is_split = group->wait == PTXI_WAITS_TO_CONVERGE || group->wait == PTXI_WAITS_FOR_WARP;
    return is_split ? PTXI_CODE_DIVERGENT_BARRIER : PTXI_CODE_DEADLOCK;
}

typedef struct waiter {
    ptxi_warp *w;
    const ptxi_lane_group *group;
} waiter;

/* The wait that is most likely the cause: lanes that wait for their own warp, and then a spin,
 * since a barrier usually waits for one of those. */
static waiter most_telling(ptxi_worker *worker, ptxi_cluster *cluster) {
    static const int weights[] = {
        [PTXI_READY] = 2,          [PTXI_WAITS_TO_CONVERGE] = 3, [PTXI_WAITS_FOR_MEMBERS] = 4,
        [PTXI_WAITS_FOR_WARP] = 3, [PTXI_WAITS_AT_BARRIER] = 1,  [PTXI_WAITS_AT_CLUSTER] = 1};
    waiter best = {0};
    int greatest = -1;
    PTXI_EACH_WARP (w, worker, cluster)
        for (const ptxi_lane_group *group = w->groups; group < w->groups + w->group_count;
             group++) {
            int weight = group->wait != PTXI_READY && weights[group->wait] > 2 &&
                                 code_for(w, group) == PTXI_CODE_DEADLOCK
                             ? 0
                             : weights[group->wait];
            if (weight > greatest)
                best = (waiter){w, group};
            greatest = weight > greatest ? weight : greatest;
        }
    return best;
}

static ptxi_phrase name_waiter(const ptxi_warp *w, const ptxi_lane_group *group) {
    ptxi_phrase block = ptxi_name_block(w->worker->launch, w->block->number);
    if (group->lanes == w->alive)
        return ptxi_phrase_of("warp %u of %s waits", w->index, block.text);
    return ptxi_phrase_of("lanes 0x%08x of warp %u of %s wait", group->lanes, w->index, block.text);
}

/* One note for each place, which counts the other warps that wait there. */
static void note_waits(ptxi_run_finding *finding, ptxi_worker *worker, ptxi_cluster *cluster,
                       waiter shown) {
    unsigned others[PTXI_MOST_NOTES] = {0};
    PTXI_EACH_WARP (w, worker, cluster)
        for (const ptxi_lane_group *group = w->groups; group < w->groups + w->group_count;
             group++) {
            const ptx_statement *statement = place_of(w, group)->decoded->statement;
            size_t known = 0;
            while (known < finding->note_count && finding->notes[known].statement != statement)
                known++;
            if (known < finding->note_count)
                others[known] += group != shown.group;
            else if (group != shown.group && known < PTXI_MOST_NOTES)
                ptxi_say(ptxi_add_note(finding, statement), "%s here, %s",
                         name_waiter(w, group).text, describe_wait(w, group).text);
        }
    for (size_t i = 0; i < finding->note_count; i++)
        if (others[i])
            ptxi_say(&finding->notes[i].text, "; %u more wait here", others[i]);
}

void ptxi_report_deadlock(ptxi_worker *worker, ptxi_cluster *cluster) {
    waiter first = most_telling(worker, cluster);
    if (!first.w)
        return;
    ptxi_code code = code_for(first.w, first.group);
    const ptxi_op *op = place_of(first.w, first.group);
    ptxi_run_finding *finding = ptxi_begin_fault((ptxi_actor){first.w, op, 0}, code);
    if (!finding)
        return;
    ptxi_say(&finding->message, "%s for ever at this %s, %s",
             name_waiter(first.w, first.group).text, ptxi_mnemonic_of(op),
             describe_wait(first.w, first.group).text);
    note_waits(finding, worker, cluster, first);
    ptxi_add_call_stack(finding, first.group->frame);
    ptxi_say(&finding->help, "%s",
             code == PTXI_CODE_MEMBER_MASK
                 ? "name in the mask only the lanes that run the instruction"
             : code == PTXI_CODE_DIVERGENT_BARRIER
                 ? "run it in every lane of the warp, after their paths have met"
                 : "match each wait with the arrivals, the bytes or the store that should end it");
}
