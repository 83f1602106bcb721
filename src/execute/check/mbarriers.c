/* The order that mbarriers pass on, and their misuse. Each counts as a release and an acquire at
 * the cluster's scope, whatever its instructions say. */
#include "execute/check/checker.h"

static ptxi_sync_point *find_point(ptxi_mbarrier mbarrier, bool adds) {
    ptxi_cluster_checks *checks = mbarrier.block->cluster->checks;
    ptxi_sync_point *point =
        ptxi_sync_point_at(&checks->mbarriers, mbarrier.word, 0, adds ? &checks->arena : NULL);
    if (point)
        point->mbarrier = mbarrier;
    else if (adds)
        ptxi_exhausted(mbarrier.block->warps->worker);
    return point;
}

ptxi_clock **ptxi_clock_of_mbarrier(ptxi_mbarrier mbarrier) {
    ptxi_sync_point *point = find_point(mbarrier, true);
    return point ? &point->clock : NULL;
}

/* `what` follows the mbarrier's name. */
static ptxi_run_finding *report(ptxi_actor by, ptxi_mbarrier mbarrier, const char *what,
                                const char *help) {
    ptxi_run_finding *finding =
        ptxi_begin_finding(by, PTXI_CODE_MBARRIER_MISUSE, PTX_SEVERITY_ERROR, NULL);
    if (!finding)
        return NULL;
    const ptx_symbol *symbol = NULL;
    const ptxi_sync_point *point = find_point(mbarrier, false);
    ptxi_phrase name =
        ptxi_name_memory(by, &mbarrier.block->shared, ptxi_mbarrier_offset(mbarrier), &symbol);
    ptxi_say(&finding->message, "in %s, the mbarrier at %s %s", ptxi_name_actor(by).text, name.text,
             what);
    ptxi_say(&finding->help, "%s", help);
    if (point && point->init)
        ptxi_say(ptxi_add_note(finding, point->init->decoded->statement), "it is initialised here");
    else
        ptxi_add_declaration_note(finding, symbol);
    return finding;
}

static void restart(ptxi_actor by, ptxi_sync_point *point) {
    ptxi_clear_clock(by.w->worker, &point->clock);
    ptxi_clear_clock(by.w->worker, &point->passed);
    point->phase_end = 0;
    point->expected_bytes = point->delivered_bytes = 0;
    point->init = by.op->decoded->modes->opcode == PTX_OP_MBARRIER_INIT ? by.op : NULL;
}

/* To the search for races, each use reads what mbarrier.init wrote. */
void ptxi_check_mbarrier_use(ptxi_actor by, ptxi_mbarrier mbarrier, const ptxi_extent *extent) {
    if (by.op->decoded->modes->opcode == PTX_OP_MBARRIER_INVAL &&
        !ptxi_read_mbarrier(mbarrier).is_valid)
        report(by, mbarrier, "is invalidated, but is not initialised",
               "invalidate it once, after its mbarrier.init");
    if (by.op->decoded->semantics == &ptxi_runs_mbarrier_init) {
        ptxi_sync_point *point = find_point(mbarrier, true);
        if (point)
            restart(by, point);
        return;
    }
    ptxi_visit v = ptxi_begin_visit(by, &extent->window, PTX_ACCESS_LOAD, PTXI_GPU_SCOPE);
    ptxi_visit_extent(&v, extent);
    if (!ptxi_read_mbarrier(mbarrier).is_valid)
        report(by, mbarrier, "is used, but is not initialised",
               "run mbarrier.init in one thread, and then a barrier");
}

/* Whoever is ordered after a wait knows this agent, which several mbarriers may share. */
static ptxi_agent phase_agent(ptxi_mbarrier mbarrier) {
    return ptxi_lane_agent(mbarrier.block->number,
                           ptxi_mbarrier_offset(mbarrier) / sizeof(uint64_t) % PTXI_LANES, 0,
                           PTXI_PHASE_CHANNEL);
}

void ptxi_check_arrival(ptxi_actor by, ptxi_mbarrier mbarrier, ptxi_mask together) {
    ptxi_sync_point *point = find_point(mbarrier, true);
    if (!point)
        return;
    if (together)
        ptxi_add_knowledge(by.w, together, &point->clock);
    if (!point->phase_end ||
        ptxi_order_after(by.w, by.lane, phase_agent(mbarrier), point->phase_end))
        return;
    ptxi_run_finding *finding =
        report(by, mbarrier, "gets an arrival, but nothing shows that its previous phase has ended",
               "make its count that of the threads that arrive, and wait for each phase before the "
               "next one's arrivals");
    if (finding)
        ptxi_say(ptxi_add_note(finding, point->ender.op->decoded->statement),
                 "%s ended that phase here", ptxi_name_actor(point->ender).text);
}

void ptxi_check_count_down(ptxi_actor by, ptxi_mbarrier mbarrier, int32_t arrivals, int32_t bytes) {
    ptxi_mbarrier_state state = ptxi_read_mbarrier(mbarrier);
    ptxi_sync_point *point = bytes ? find_point(mbarrier, true) : NULL;
    if (point && bytes < 0)
        point->expected_bytes -= bytes;
    if (point && bytes > 0) {
        point->delivered_bytes += bytes;
        point->deliverer = by;
    }
    if (state.is_valid && arrivals > (int32_t)state.pending)
        report(by, mbarrier,
               ptxi_phrase_of("gets %d arrival%s, but its phase waits for %u more, of %u", arrivals,
                              arrivals == 1 ? "" : "s", state.pending, state.expected)
                   .text,
               "make its count that of the threads that arrive");
}

void ptxi_check_phase_end(ptxi_actor by, ptxi_mbarrier mbarrier) {
    ptxi_sync_point *point = find_point(mbarrier, true);
    if (!point)
        return;
    point->phase_end = ptxi_now(by.w);
    point->ender = by;
    point->expected_bytes = point->delivered_bytes = 0;
    uint32_t after = ptxi_tick(by.w);
    ptxi_join_epochs(by.w->worker, &point->clock,
                     &(ptxi_epoch){phase_agent(mbarrier), after, after}, 1);
    ptxi_clear_clock(by.w->worker, &point->passed);
    point->passed = ptxi_share_clock(point->clock);
}

void ptxi_check_wait(ptxi_warp *w, ptxi_mbarrier mbarrier, ptxi_mask lanes) {
    const ptxi_sync_point *point = find_point(mbarrier, false);
    if (point)
        ptxi_acquire(w, lanes, point->passed);
}

int64_t ptxi_expected_bytes(ptxi_mbarrier mbarrier) {
    const ptxi_sync_point *point = find_point(mbarrier, false);
    return point ? point->expected_bytes : 0;
}

void ptxi_check_leftover_bytes(ptxi_cluster *cluster) {
    for (const ptxi_sync_point *point = cluster->checks->mbarriers; point; point = point->hh.next)
        if (point->delivered_bytes > point->expected_bytes)
            report(point->deliverer, point->mbarrier,
                   ptxi_phrase_of("gets %" PRId64 " bytes that no phase expects",
                                  point->delivered_bytes - point->expected_bytes)
                       .text,
                   "give expect_tx the sum of the bytes of the phase's copies");
}
