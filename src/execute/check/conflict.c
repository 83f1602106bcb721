/* Two accesses to the same bytes, of which one writes: whether that is a fault, and what to say. */
#include "execute/check/checker.h"

typedef struct conflict {
    ptxi_visit *v;
    const ptxi_record *earlier;
    const ptxi_record *access;
    const ptxi_decoded *site; /* Of the earlier one. */
    unsigned byte;            /* In the line. */
} conflict;

/* The narrowest scope that holds both threads. */
static ptxi_thread_scope distance_of(const conflict *c) {
    uint32_t size = c->v->by.w->worker->launch->cluster_size;
    if (c->earlier->block == c->access->block)
        return PTXI_BLOCK_SCOPE;
    return c->earlier->block / size == c->access->block / size ? PTXI_CLUSTER_SCOPE
                                                               : PTXI_GPU_SCOPE;
}

static ptxi_run_finding *report(const conflict *c, ptxi_code code, ptx_severity severity,
                                const char *relation) {
    const ptxi_visit *v = c->v;
    ptxi_actor by = {v->by.w, v->by.op, ptxi_lane_at(c->access, c->byte)};
    ptxi_run_finding *finding =
        v->is_judged ? NULL : ptxi_begin_finding(by, code, severity, c->site);
    if (!finding)
        return NULL;
    const ptx_symbol *symbol = NULL;
    ptxi_phrase where = ptxi_name_memory(
        by, v->window, v->offset / PTXI_LINE_BYTES * PTXI_LINE_BYTES + c->byte, &symbol);
    ptxi_phrase other =
        ptxi_name_thread(by.w->worker->launch, c->earlier->block,
                         c->earlier->warp * PTXI_LANES + ptxi_lane_at(c->earlier, c->byte));
    ptxi_say(&finding->message, "%s %s %s, %s a %s by %s", ptxi_name_actor(by).text,
             ptxi_verb_of(v->access), where.text, relation, c->earlier->is_write ? "write" : "read",
             other.text);
    ptxi_say(ptxi_add_note(finding, c->site->statement), "%s %s it here", other.text,
             c->earlier->is_write ? "writes" : "reads");
    ptxi_add_declaration_note(finding, symbol);
    ptxi_add_call_stack(finding, by.w->frame);
    return finding;
}

static const char *advice_on_waiting(const ptxi_decoded *site) {
    if (site->modes->effects & (PTX_EFFECT_COPY_GROUP | PTX_EFFECT_WGMMA_GROUP) ||
        ptxi_has(site->modes, PTX_BULK_GROUP))
        return "commit its group and wait for that, before the barrier that lets other threads go "
               "on";
    if (site->semantics == &ptxi_runs_move_columns)
        return "put tcgen05.wait::ld or tcgen05.wait::st after it";
    return "wait on the mbarrier that tracks it, for the right phase; a barrier does not wait for "
           "it";
}

static void report_wait(const conflict *c) {
    ptxi_run_finding *finding =
        report(c, PTXI_CODE_ASYNC_WAIT, PTX_SEVERITY_ERROR, "and has not waited for");
    if (finding)
        ptxi_say(&finding->help, "%s", advice_on_waiting(c->site));
}

static const char *advice_on_race(const conflict *c, ptxi_order order) {
    bool is_in_warp = distance_of(c) == PTXI_BLOCK_SCOPE && c->earlier->warp == c->access->warp;
    if (is_in_warp)
        return "the lanes of a warp need not run in step: put bar.warp.sync (__syncwarp) between "
               "the two";
    if (order == PTXI_LIKELY_ORDERED)
        return "GPUs keep this order, but PTX promises it only with an acquire or a fence after "
               "the flag is seen";
    if (c->earlier->scope && c->access->scope)
        return "give both a scope that holds both threads";
    if (distance_of(c) == PTXI_BLOCK_SCOPE)
        return "put a barrier (bar.sync, __syncthreads) between the two, or make both atomic";
    if (distance_of(c) == PTXI_CLUSTER_SCOPE)
        return "put barrier.cluster between the two, with an arrival that is not .relaxed";
    return "give each block its own bytes, make both atomic, or pass a flag with a release and an "
           "acquire";
}

static void report_race(const conflict *c, ptxi_order order) {
    if (c->earlier->channel && order == PTXI_UNORDERED && distance_of(c) != PTXI_GPU_SCOPE) {
        report_wait(c);
        return;
    }
    ptxi_run_finding *finding =
        report(c, PTXI_CODE_DATA_RACE, order ? PTX_SEVERITY_NOTE : PTX_SEVERITY_ERROR,
               order ? "and only the hardware orders that after" : "and nothing orders that after");
    if (finding)
        ptxi_say(&finding->help, "%s", advice_on_race(c, order));
}

/* ---- Proxies ---- */

/* The fence may be in the writer, in the reader, or in any thread after a barrier. */
static bool is_fenced(const conflict *c) {
    const ptxi_warp *reader = c->v->by.w;
    const ptxi_cta *block =
        &reader->block->cluster->blocks[c->earlier->block % reader->worker->launch->cluster_size];
    bool is_global = c->v->window->space == PTXI_GLOBAL;
    return c->earlier->time < block->warps[c->earlier->warp].checks->proxy_fenced[is_global] ||
           c->earlier->time < block->checks->proxy_fenced[is_global] ||
           c->earlier->time < reader->checks->proxy_fenced[is_global];
}

/* Libraries feed wgmma from cp.async with no fence, and overwrite without one. */
static void check_proxies(const conflict *c) {
    if (!(c->v->by.op->decoded->modes->effects & PTX_EFFECT_ASYNC_PROXY) ||
        c->site->modes->effects & PTX_EFFECT_ASYNC_PROXY || !c->earlier->is_write ||
        c->earlier->is_silent || c->site->semantics == &ptxi_runs_allocate_columns ||
        c->v->window->space == PTXI_TENSOR || distance_of(c) == PTXI_GPU_SCOPE || is_fenced(c))
        return;
    bool is_customary =
        !(c->v->access & PTX_ACCESS_LOAD) || c->site->semantics == &ptxi_runs_async_copy;
    ptxi_run_finding *finding =
        report(c, PTXI_CODE_PROXY_FENCE, is_customary ? PTX_SEVERITY_NOTE : PTX_SEVERITY_ERROR,
               "through the async proxy, with no proxy fence after");
    if (finding)
        ptxi_say(&finding->help,
                 "put fence.proxy.async after the write, and before the barrier that follows it");
}

/* ---- Order ---- */

/* A read that passes the first-level cache cannot get a stale value from it. */
static bool bypasses_cache(const conflict *c) {
    const ptxi_modes *modes = c->v->by.op->decoded->modes;
    return c->access->scope || c->access->is_write || ptxi_has(modes, PTX_CG) ||
           ptxi_has(modes, PTX_CV);
}

/* Dr.Jit and CUB's older scans pass flags with st.cg and ld.volatile, which all meet in the
 * second-level cache. */
static bool meets_in_cache(const ptxi_modes *modes, const ptxi_record *record) {
    return record->scope == PTXI_GPU_SCOPE ||
           (!record->scope &&
            (ptxi_has(modes, PTX_CG) || ptxi_has(modes, PTX_CV) || ptxi_has(modes, PTX_WT)));
}

bool ptxi_is_plain_read(const ptxi_warp *w, const ptxi_record *record) {
    return !record->is_write && !record->scope && !record->is_pending &&
           !meets_in_cache(ptxi_site_at(w, record->site)->modes, record);
}

static bool is_flag_by_custom(const conflict *c) {
    return c->v->window->space == PTXI_GLOBAL && !c->earlier->channel && !c->access->channel &&
           (c->earlier->scope || c->access->scope) && meets_in_cache(c->site->modes, c->earlier) &&
           meets_in_cache(c->v->by.op->decoded->modes, c->access);
}

static ptxi_order order_at(const conflict *c) {
    const ptxi_warp *w = c->v->by.w;
    const ptxi_record *earlier = c->earlier;
    unsigned lane = ptxi_lane_at(c->access, c->byte);
    unsigned other = ptxi_lane_at(earlier, c->byte);
    bool is_in_warp =
        earlier->block == c->access->block && earlier->warp == w->index && !earlier->channel;
    ptxi_agent agent = ptxi_lane_agent(earlier->block, earlier->warp, other, earlier->channel);
    ptxi_order order = is_in_warp && lane == other
                           ? PTXI_ORDERED
                           : ptxi_order_after(w, lane, agent, earlier->time);
    if (order == PTXI_LIKELY_ORDERED && earlier->was_read && distance_of(c) != PTXI_BLOCK_SCOPE &&
        !bypasses_cache(c))
        return PTXI_UNORDERED;
    if (order)
        return order;
    if (is_in_warp && earlier->time < w->checks->converged)
        return PTXI_LIKELY_ORDERED;
    bool is_observed =
        ptxi_clock_covers(w->checks->observed[PTXI_GPU_SCOPE - 1][lane], agent, earlier->time) ||
        ptxi_clock_covers(w->block->checks->observed, agent, earlier->time);
    return (is_observed && bypasses_cache(c)) || is_flag_by_custom(c) ? PTXI_LIKELY_ORDERED
                                                                      : PTXI_UNORDERED;
}

/* Where the reader's warp has written the bytes too, either the values were the same, or that has
 * been reported. */
static bool has_own_write(const conflict *c, const ptxi_bucket *bucket) {
    for (const ptxi_record *own = bucket->records; own < bucket->records + PTXI_BUCKET_RECORDS;
         own++)
        if (own != c->earlier && own->time && own->is_write && own->block == c->access->block &&
            own->warp == c->access->warp && own->first <= c->byte && c->byte <= own->last &&
            (own->is_silent || !c->earlier->scope) && !own->channel && !own->is_pending &&
            own->time >= c->v->by.w->block->checks->synchronized)
            return true;
    return false;
}

/* Stores of one value from many threads are no race. */
static bool is_harmless(const conflict *c, const ptxi_bucket *bucket) {
    const ptxi_visit *v = c->v;
    if (!c->access->is_write)
        return c->earlier->is_silent || has_own_write(c, bucket);
    uint64_t at = (c->byte - v->offset % PTXI_LINE_BYTES) / v->lane_bytes * v->lane_bytes;
    return v->values && !c->earlier->channel &&
           ptxi_were_written(v->page, (v->offset + at) % PTXI_PAGE_BYTES, v->lane_bytes) &&
           memcmp(v->values + at, v->window->bytes + v->offset + at, v->lane_bytes) == 0;
}

static bool is_before(conflict *c, const ptxi_bucket *bucket) {
    const ptxi_record *earlier = c->earlier;
    unsigned last = earlier->last < c->access->last ? earlier->last : c->access->last;
    unsigned step = 1U << (earlier->lane_shift < c->access->lane_shift ? earlier->lane_shift
                                                                       : c->access->lane_shift);
    bool is_ordered = true;
    if (ptxi_is_plainly_before(c->v, earlier, c->access))
        return true;
    for (unsigned first = c->byte; c->byte <= last || (c->byte = first, false);
         c->byte = (c->byte / step + 1) * step) {
        ptxi_order order = order_at(c);
        is_ordered &= order == PTXI_ORDERED;
        if (order != PTXI_ORDERED && !is_harmless(c, bucket)) {
            report_race(c, order);
            return false;
        }
    }
    return is_ordered;
}

/* The tensor cores take their work in order. A tcgen05.ld's values come before a store of them, and
 * one instruction that fills the same bytes twice writes the same. */
static bool may_overlap_pending(const conflict *c) {
    bool is_in_warp = c->earlier->block == c->access->block && c->earlier->warp == c->access->warp;
    if (c->site->semantics == &ptxi_runs_move_columns)
        return is_in_warp && c->v->by.op->decoded->semantics == &ptxi_runs_move_columns &&
               c->access->is_write;
    return c->site == c->v->by.op->decoded && c->earlier->is_write && c->access->is_write;
}

bool ptxi_judge(ptxi_visit *v, const ptxi_bucket *bucket, const ptxi_record *earlier,
                const ptxi_record *access) {
    conflict c = {v, earlier, access, ptxi_site_at(v->by.w, earlier->site),
                  earlier->first > access->first ? earlier->first : access->first};
    ptxi_thread_scope distance = distance_of(&c);
    if (earlier->scope >= distance && access->scope >= distance)
        return false;
    if (earlier->channel == PTXI_BY_TENSOR_CORE && access->channel == PTXI_BY_TENSOR_CORE) {
        ptxi_record issued = *earlier;
        issued.channel = issued.is_pending = 0;
        c.earlier = &issued;
        return !earlier->is_pending || is_before(&c, bucket);
    }
    if (earlier->is_pending) {
        if (distance == PTXI_GPU_SCOPE && !may_overlap_pending(&c))
            report_race(&c, PTXI_UNORDERED);
        else if (!may_overlap_pending(&c))
            report_wait(&c);
        return false;
    }
    bool is_ordered = is_before(&c, bucket);
    if (is_ordered && v->task)
        check_proxies(&c);
    return is_ordered;
}
