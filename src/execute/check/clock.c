#include "execute/check/clock.h"

enum {
    MOST_EPOCHS = 512
};

void ptxi_drop_clock(const ptx_allocator *allocator, ptxi_clock *clock) {
    if (clock && atomic_fetch_sub_explicit(&clock->references, 1, memory_order_acq_rel) == 1)
        ptxi_release(allocator, clock, 1, sizeof *clock + clock->capacity * sizeof(ptxi_epoch));
}

void ptxi_clear_clock(const ptxi_worker *worker, ptxi_clock **clock) {
    ptxi_drop_clock(worker->allocator, *clock);
    *clock = NULL;
}

static ptxi_agent block_of(ptxi_agent agent) {
    return agent >> 16 << 16;
}

static ptxi_agent warp_of(ptxi_agent agent) {
    return agent >> 8 << 8;
}

static bool is_channel(ptxi_agent agent) {
    return (agent & 0xFF) >= 2 * (uint64_t)PTXI_LANES;
}

static ptxi_order find(const ptxi_clock *clock, ptxi_agent agent, uint32_t time) {
    const ptxi_epoch *at = clock->epochs;
    for (uint32_t left = clock->count; left > 1; left -= left / 2)
        at += at[left / 2].agent <= agent ? left / 2 : 0;
    if (!clock->count || at->agent != agent)
        return PTXI_UNORDERED;
    return time < at->time     ? PTXI_ORDERED
           : time < at->likely ? PTXI_LIKELY_ORDERED
                               : PTXI_UNORDERED;
}

ptxi_order ptxi_clock_covers(const ptxi_clock *clock, ptxi_agent agent, uint32_t time) {
    if (!clock || agent >> 16 < clock->floor)
        return clock ? PTXI_ORDERED : PTXI_UNORDERED;
    const ptxi_agent holders[] = {agent, warp_of(agent), block_of(agent)};
    ptxi_order best = PTXI_UNORDERED;
    for (size_t i = 0; i < (is_channel(agent) ? 1 : PTXI_COUNT(holders)) && best != PTXI_ORDERED;
         i++) {
        ptxi_order order = find(clock, holders[i], time);
        best = order > best ? order : best;
    }
    return best;
}

/* One side of a join. */
typedef struct side {
    const ptxi_epoch *next, *end;
    uint32_t floor;
    bool is_only_likely;
    bool adds; /* It covers something that the other does not. */
} side;

typedef struct merger {
    side sides[2];
    ptxi_epoch block, warp; /* What covers the latest block and warp as a whole. */
} merger;

static side side_of(const ptxi_clock *clock) {
    return clock ? (side){clock->epochs, clock->epochs + clock->count, .floor = clock->floor}
                 : (side){0};
}

static ptxi_epoch take(side *from, ptxi_agent agent) {
    if (from->next == from->end || from->next->agent != agent)
        return (ptxi_epoch){.agent = agent};
    ptxi_epoch epoch = *from->next++;
    epoch.time = from->is_only_likely ? 0 : epoch.time;
    return epoch;
}

static bool exceeds(ptxi_epoch a, ptxi_epoch b) {
    return a.time > b.time || a.likely > b.likely;
}

static ptxi_epoch later(ptxi_epoch a, ptxi_epoch b) {
    return (ptxi_epoch){a.agent, a.time > b.time ? a.time : b.time,
                        a.likely > b.likely ? a.likely : b.likely};
}

static ptxi_agent next_agent(const side *s) {
    return s->next && s->next != s->end ? s->next->agent : (ptxi_agent)-1;
}

/* Takes the next agent's epoch from both sides. False if its block or its warp already covers it.
 */
static bool merge_next(merger *m, ptxi_epoch *merged) {
    side *a = &m->sides[0];
    side *b = &m->sides[1];
    ptxi_agent agent = next_agent(a) < next_agent(b) ? next_agent(a) : next_agent(b);
    ptxi_epoch own = take(a, agent);
    ptxi_epoch other = take(b, agent);
    ptxi_epoch holder = is_channel(agent)                   ? (ptxi_epoch){0}
                        : m->warp.agent == warp_of(agent)   ? m->warp
                        : m->block.agent == block_of(agent) ? m->block
                                                            : (ptxi_epoch){0};
    *merged = later(own, other);
    if (!exceeds(*merged, holder) || agent >> 16 < a->floor || agent >> 16 < b->floor)
        return false;
    a->adds |= exceeds(own, later(other, holder));
    b->adds |= exceeds(other, later(own, holder));
    if (agent == warp_of(agent))
        *(agent == block_of(agent) ? &m->block : &m->warp) = later(*merged, holder);
    return true;
}

/* Returns how many epochs the join has, and writes them unless `to` is NULL. */
static uint32_t merge(merger *m, ptxi_epoch *to) {
    uint32_t count = 0;
    ptxi_epoch merged;
    while (m->sides[0].next != m->sides[0].end || m->sides[1].next != m->sides[1].end)
        if (merge_next(m, &merged) && (count++, to))
            *to++ = merged;
    return count;
}

static void raise_floor(ptxi_clock *clock) {
    uint32_t first = clock->count / 2;
    clock->floor = (uint32_t)(clock->epochs[first].agent >> 16);
    while (first && clock->epochs[first - 1].agent >> 16 == clock->floor)
        first--;
    clock->count -= first;
    memmove(clock->epochs, clock->epochs + first, clock->count * sizeof *clock->epochs);
}

static ptxi_clock *new_join(ptxi_worker *worker, merger m, uint32_t count) {
    ptxi_clock *made =
        ptxi_allocate(worker->allocator, 1, sizeof *made + count * sizeof(ptxi_epoch));
    if (!made) {
        ptxi_exhausted(worker);
        return NULL;
    }
    made->references = 1;
    made->count = made->capacity = merge(&m, made->epochs);
    made->floor = m.sides[0].floor > m.sides[1].floor ? m.sides[0].floor : m.sides[1].floor;
    if (count > MOST_EPOCHS &&
        block_of(made->epochs[count / 2].agent) != block_of(made->epochs->agent))
        raise_floor(made);
    return made;
}

/* `whole` is the clock that `added` is all of, or NULL. */
static void join(ptxi_worker *worker, ptxi_clock **clock, side added, ptxi_clock *whole) {
    merger start = {.sides = {side_of(*clock), added}};
    merger trial = start;
    uint32_t count = merge(&trial, NULL);
    if (!trial.sides[1].adds && added.floor <= start.sides[0].floor)
        return;
    bool is_superseded = whole && !trial.sides[0].adds && start.sides[0].floor <= added.floor;
    ptxi_clock *joined = is_superseded ? ptxi_share_clock(whole) : new_join(worker, start, count);
    ptxi_drop_clock(worker->allocator, *clock);
    *clock = joined;
}

void ptxi_join_clock(ptxi_worker *worker, ptxi_clock **clock, ptxi_clock *other) {
    if (!*clock)
        *clock = ptxi_share_clock(other);
    else if (other && other != *clock)
        join(worker, clock, side_of(other), other);
}

void ptxi_join_likely(ptxi_worker *worker, ptxi_clock **clock, const ptxi_clock *other) {
    side added = side_of(other);
    added.is_only_likely = true;
    if (other && other != *clock)
        join(worker, clock, added, NULL);
}

void ptxi_join_epochs(ptxi_worker *worker, ptxi_clock **clock, const ptxi_epoch *epochs,
                      size_t count) {
    join(worker, clock, (side){.next = epochs, .end = epochs + count}, NULL);
}

/* Neighbours usually have the same clock, and so get the same join. */
void ptxi_join_lanes(ptxi_worker *worker, ptxi_clock *clocks[PTXI_LANES], ptxi_mask lanes,
                     ptxi_clock *other) {
    while (lanes && other) {
        ptxi_clock *old = clocks[ptxi_first_lane(lanes)];
        ptxi_clock *joined = ptxi_share_clock(old);
        ptxi_mask same = 0;
        PTXI_EACH_LANE (lane, lanes)
            same |= (ptxi_mask)(clocks[lane] == old) << lane;
        ptxi_join_clock(worker, &joined, other);
        PTXI_EACH_LANE (lane, joined == old ? 0 : same) {
            ptxi_drop_clock(worker->allocator, clocks[lane]);
            clocks[lane] = ptxi_share_clock(joined);
        }
        ptxi_drop_clock(worker->allocator, joined);
        lanes &= ~same;
    }
}
