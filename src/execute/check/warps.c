/* What threads must do together: aligned instructions, member masks, and staying while other blocks
 * use their shared memory. */
#include "execute/check/undefined.h"
#include "execute/ops/exchange.h"

static ptxi_run_finding *report_divergence(ptxi_actor by, const ptxi_op *other) {
    ptxi_run_finding *finding = ptxi_begin_finding(
        by, PTXI_CODE_DIVERGENT_BARRIER, PTX_SEVERITY_ERROR, other ? other->decoded : NULL);
    if (!finding)
        return NULL;
    ptxi_say(&finding->message, "%s needs the whole warp, but in warp %u of %s, ",
             ptxi_mnemonic_of(by.op), by.w->index,
             ptxi_name_block(by.w->worker->launch, by.w->block->number).text);
    ptxi_say(&finding->help, "run it in every lane of the warp, after their paths have met");
    return finding;
}

static bool computes_only(const ptxi_semantics *semantics) {
    return semantics == &ptxi_runs_mma || semantics == &ptxi_runs_transpose_matrix;
}

/* Those that touch memory wait for the warp, as bar.warp.sync does. Matrices need all 32 lanes. */
void ptxi_check_aligned(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_semantics *semantics = op->decoded->semantics;
    bool has_matrix = computes_only(semantics) || semantics == &ptxi_runs_load_matrix ||
                      semantics == &ptxi_runs_store_matrix ||
                      semantics == &ptxi_runs_move_fragment || semantics == &ptxi_runs_wgmma ||
                      semantics == &ptxi_runs_move_columns;
    ptxi_run_finding *finding = has_matrix && lanes != PTXI_ALL_LANES
                                    ? report_divergence((ptxi_actor){w, op, 0}, NULL)
                                    : NULL;
    if (finding)
        ptxi_say(&finding->message, "lanes 0x%08x %s", ~lanes,
                 w->present == lanes ? "are beyond the block's end" : "have ended");
    if (computes_only(semantics))
        ptxi_check_convergence(w);
    else
        ptxi_check_warp_order(w, lanes);
    w->checks->has_wgmma_fence |= op->decoded->modes->opcode == PTX_OP_WGMMA_FENCE;
    if (semantics == &ptxi_runs_wgmma) {
        ptxi_check_wgmma_fence(w, op);
        ptxi_hold_accumulators(w, op);
    }
}

static bool is_aligned(const ptxi_op *op) {
    return op->decoded->modes->effects & PTX_EFFECT_ALIGNED;
}

void ptxi_check_gathered(ptxi_warp *w) {
    const ptxi_lane_group *first = w->groups;
    ptxi_warp_checks *checks = w->checks;
    if (checks->bypassing && w->alive >> checks->bypassing_lane & 1)
        checks->bypassing = NULL;
    checks->has_bypassed = checks->bypassing != NULL;
    for (const ptxi_lane_group *other = first + 1; other < first + w->group_count; other++) {
        bool is_apart = other->op != first->op && is_aligned(first->op) && is_aligned(other->op);
        ptxi_run_finding *finding =
            is_apart ? report_divergence((ptxi_actor){w, first->op, 0}, other->op) : NULL;
        if (!finding)
            continue;
        ptxi_say(&finding->message, "only lanes 0x%08x come to this one", first->lanes);
        ptxi_say(ptxi_add_note(finding, other->op->decoded->statement),
                 "lanes 0x%08x come to this one", other->lanes);
        ptxi_add_call_stack(finding, first->frame);
    }
}

/* Lanes may end instead of coming to a barrier. But if they first run code that the others run
 * after it, they have gone around it. */
void ptxi_check_bypass(ptxi_actor by) {
    ptxi_warp_checks *checks = by.w->checks;
    if (checks->has_bypassed && by.op == checks->bypassing) {
        ptxi_run_finding *finding =
            report_divergence((ptxi_actor){by.w, checks->bypassed_barrier, by.lane}, by.op);
        if (finding) {
            ptxi_say(&finding->message, "lane %u goes around it", checks->bypassing_lane);
            ptxi_say(ptxi_add_note(finding, by.op->decoded->statement),
                     "it runs this, which the other lanes run after the barrier");
        }
        checks->bypassing = NULL;
        checks->has_bypassed = false;
    }
    for (const ptxi_lane_group *group = by.w->groups;
         !checks->has_bypassed && group < by.w->groups + by.w->group_count; group++)
        if (group->wait == PTXI_WAITS_FOR_WARP && is_aligned(group->op) &&
            group->frame == by.w->frame && by.op > group->op) {
            checks->bypassing = by.op;
            checks->bypassed_barrier = group->op;
            checks->bypassing_lane = by.lane;
        }
}

/* ---- Member masks ---- */

static void check_mask(ptxi_actor by, const ptxi_exchange *x) {
    ptxi_mask members = x->members[by.lane];
    unsigned other = by.lane;
    PTXI_EACH_LANE (peer, members & x->lanes)
        other = x->members[peer] != members ? peer : other;
    if (other == by.lane && members >> by.lane & 1)
        return;
    ptxi_run_finding *finding =
        ptxi_begin_finding(by, PTXI_CODE_MEMBER_MASK, PTX_SEVERITY_ERROR, NULL);
    if (!finding)
        return;
    ptxi_say(&finding->message, "%s runs %s with the mask 0x%08x, ", ptxi_name_actor(by).text,
             ptxi_mnemonic_of(by.op), members);
    if (members >> by.lane & 1)
        ptxi_say(&finding->message, "but lane %u, which that names, has 0x%08x", other,
                 x->members[other]);
    else
        ptxi_say(&finding->message, "which does not name its own lane, %u", by.lane);
    ptxi_add_call_stack(finding, by.w->frame);
    ptxi_say(&finding->help, "name in the mask exactly the lanes that run the instruction");
}

static void order_members(ptxi_warp *w, const ptxi_exchange *x) {
    for (ptxi_mask left = x->lanes; left;) {
        ptxi_mask members = (x->members[ptxi_first_lane(left)] & x->lanes) | (left & -left);
        ptxi_check_warp_order(w, members);
        left &= ~members;
    }
}

void ptxi_check_exchange(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes, const ptxi_exchange *x) {
    const ptxi_semantics *semantics = op->decoded->semantics;
    bool is_uniform = true;
    PTXI_EACH_LANE (lane, x->lanes)
        is_uniform &= x->members[lane] == x->members[ptxi_first_lane(x->lanes)] &&
                      x->members[lane] >> lane & 1;
    PTXI_EACH_LANE (lane, is_uniform ? 0 : lanes)
        check_mask((ptxi_actor){w, op, lane}, x);
    PTXI_EACH_LANE (lane, semantics == &ptxi_runs_shuffle ? lanes : 0)
        if (!((x->members[lane] & x->lanes) >> x->source[lane] & 1) && x->source[lane] != lane)
            ptxi_make_undefined(w, *op->decoded->args->refs, 1U << lane,
                                (ptxi_provenance){op->decoded->site, PTXI_FROM_SHUFFLE, 0});
    if (semantics == &ptxi_runs_synchronize_warp && lanes & x->lanes & -x->lanes)
        order_members(w, x);
    else if (x->lanes == w->alive)
        ptxi_check_convergence(w);
}

/* ---- Ending ---- */

static void report_visitor(ptxi_cta *owner, const ptxi_visitor *visitor) {
    ptxi_run_finding *finding = ptxi_begin_finding(
        visitor->by, PTXI_CODE_DATA_RACE, PTX_SEVERITY_ERROR, owner->checks->exit->decoded);
    if (!finding)
        return;
    const ptx_symbol *symbol = NULL;
    ptxi_say(&finding->message, "%s uses %s, and nothing keeps that block from ending first",
             ptxi_name_actor(visitor->by).text,
             ptxi_name_memory(visitor->by, &owner->shared, visitor->offset, &symbol).text);
    ptxi_say(ptxi_add_note(finding, owner->checks->exit->decoded->statement),
             "its last thread ends here");
    ptxi_add_declaration_note(finding, symbol);
    ptxi_say(&finding->help, "end the kernel with barrier.cluster.arrive and barrier.cluster.wait");
}

void ptxi_check_visitor(const ptxi_visit *v, uint64_t offset) {
    ptxi_cta *owner = v->window->block;
    ptxi_visitor *visitor = &owner->checks->visitors[v->by.w->block->rank];
    *visitor = (ptxi_visitor){v->by, ptxi_now(v->by.w), owner->cluster->phase, (uint32_t)offset};
    if (!owner->live_warps)
        report_visitor(owner, visitor);
}

static bool is_known_in(const ptxi_cta *block, const ptxi_visitor *visitor) {
    ptxi_agent agent = ptxi_lane_agent(visitor->by.w->block->number, visitor->by.w->index,
                                       visitor->by.lane, PTXI_BY_THREAD);
    for (const ptxi_warp *w = block->warps; w < block->warps + block->warps->worker->launch->warps;
         w++)
        PTXI_EACH_LANE (lane, w->checks->clocked_lanes | 1)
            if (ptxi_order_after(w, lane, agent, visitor->time))
                return true;
    return false;
}

/* A cluster barrier keeps the block alive even if it is .relaxed. */
void ptxi_check_exit(ptxi_warp *w, const ptxi_op *op) {
    ptxi_cta *block = w->block;
    block->checks->exit = op;
    for (uint32_t rank = 0;
         !w->alive && block->live_warps == 1 && rank < w->worker->launch->cluster_size; rank++) {
        const ptxi_visitor *visitor = &block->checks->visitors[rank];
        if (visitor->by.op && visitor->phase == block->cluster->phase &&
            !is_known_in(block, visitor))
            report_visitor(block, visitor);
    }
}

void ptxi_check_cluster_end(ptxi_worker *worker, ptxi_cluster *cluster) {
    ptxi_check_leftover_bytes(cluster);
    for (ptxi_cta *block = cluster->blocks; block < cluster->blocks + worker->launch->cluster_size;
         block++) {
        ptxi_actor by = {block->warps, block->checks->allocation, 0};
        ptxi_run_finding *finding =
            block->tensor_allocated
                ? ptxi_begin_finding(by, PTXI_CODE_TENSOR_ALLOCATION, PTX_SEVERITY_ERROR, NULL)
                : NULL;
        if (!finding)
            continue;
        ptxi_say(&finding->message, "%s ends with %d columns of tensor memory still allocated",
                 ptxi_name_block(worker->launch, block->number).text,
                 PTXI_LANES * __builtin_popcount(block->tensor_allocated));
        ptxi_say(&finding->help,
                 "free them with tcgen05.dealloc, after every warp has finished with them");
    }
}
