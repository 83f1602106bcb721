/* divergent-barrier. */
#include "analyze/lint/linter.h"

enum {
    BARRIER = PTX_EFFECT_BLOCK_BARRIER | PTX_EFFECT_CLUSTER_BARRIER
};

typedef struct barrier {
    uint32_t instruction; /* A barrier, or a call that leads to one. */
    uint32_t fork;        /* The nearest block whose branch splits the threads, or PTXI_NONE. */
    ptxi_taint deciders;  /* Of all that decides whether a thread gets here. */
    bool is_in_fork_loop; /* The fork is a loop's exit, so trip counts differ between threads. */
    bool is_sure;         /* Threads are shown to split there. */
} barrier;

typedef struct finder {
    ptxi_linter *linter;
    ptx_flow *flow;
    PTXI_ARRAY(barrier) barriers;
    ptxi_lists by_block;
    uint8_t *weights;
    ptxi_tree reconvergence;
    ptxi_region region;
    bool has_note; /* One for a function is enough of what only may happen. */
} finder;

/* A second number after the barrier's own is the count of threads that take part. */
bool ptxi_is_for_whole_block(const ptx_flow *flow, uint32_t instruction) {
    const ptxi_instruction *at = &flow->instructions[instruction];
    size_t numbers = 0;
    for (size_t i = 0; i < at->signature->count; i++) {
        const ptxi_expectation *expected = &at->signature->operands[i];
        if (expected->spec->access & PTX_ACCESS_WRITE || expected->type == PTX_PRED || !numbers++)
            continue;
        ptxi_number count =
            ptxi_operand_number(flow, flow->numbers, instruction, &ptxi_operands(at->statement)[i]);
        return ptxi_is_exact(&flow->block) && ptxi_is_constant(&count) &&
               (uint64_t)count.low >= flow->block.product;
    }
    return true;
}

/* The barrier of the whole block that an instruction is, or leads to, or NULL. */
static const ptx_statement *full_barrier(const ptx_flow *flow, uint32_t instruction) {
    const ptxi_callee *callee = ptxi_callee_of(flow, instruction);
    if (callee)
        return callee->barrier;
    return flow->instructions[instruction].effects & BARRIER &&
                   ptxi_is_for_whole_block(flow, instruction)
               ? ptxi_statement_at(flow, instruction)
               : NULL;
}

static bool list_barriers(finder *f) {
    ptx_flow *flow = f->flow;
    ptxi_pairs places = {0};
    for (uint32_t instruction = 0; instruction < flow->instruction_count; instruction++) {
        const ptxi_instruction *at = &flow->instructions[instruction];
        if (!(at->effects & (BARRIER | PTX_EFFECT_CALL)) || !ptxi_is_reachable(flow, at->block) ||
            !(at->effects & BARRIER || full_barrier(flow, instruction)))
            continue;
        (void)PTXI_ADD(&flow->work, &places, (ptxi_pair){at->block, (uint32_t)f->barriers.count});
        (void)PTXI_ADD(&flow->work, &f->barriers,
                       (barrier){.instruction = instruction, .fork = PTXI_NONE});
    }
    return places.count && ptxi_group(&flow->work, &places, flow->graph.count, &f->by_block);
}

static uint32_t guard_or_none(const ptx_flow *flow, uint32_t fork) {
    return ptxi_guard_value(flow, ptxi_last_instruction(flow, fork));
}

/* The barriers between a fork and its reconvergence point. Threads that miss one of them may still
 * be counted at another. */
typedef struct split {
    ptxi_split shown;
    bool may_split_warps;
    bool has_several;
    bool has_one_on_each_side;
    bool warps_retire; /* Whole warps leave a loop at different times, and then end. */
} split;

/* What a fork goes by: its guard, or the index of a brx.idx. */
static const ptx_operand *decider_of(const ptx_flow *flow, uint32_t instruction) {
    const ptx_statement *branch = ptxi_statement_at(flow, instruction);
    return ptxi_guard(branch) ? ptxi_guard(branch) : ptx_statement_operand(branch, 0);
}

static split split_at(const finder *f, uint32_t fork) {
    const ptx_flow *flow = f->flow;
    uint32_t join = f->reconvergence.parent[fork];
    uint32_t guard = guard_or_none(flow, fork);
    uint32_t last = ptxi_last_instruction(flow, fork);
    unsigned sides = 0;
    unsigned blocks = 0;
    for (uint32_t i = 0; i < f->region.count; i++) {
        uint32_t block = f->region.blocks[i];
        if (block == join || !ptxi_length(f->by_block, block))
            continue;
        blocks++;
        sides |= f->region.sides[block] == PTXI_BOTH_SIDES ? 0 : f->region.sides[block];
    }
    split s = {.has_several = blocks > 1, .has_one_on_each_side = sides == PTXI_BOTH_SIDES};
    if (blocks && flow->decisions[fork] & PTXI_TAINT_THREAD)
        s.shown = ptxi_show_divergence(f->linter, last, decider_of(flow, last));
    /* A grid-stride loop splits a block only for a size that is no multiple of the block's. */
    if (!s.shown.is_known && s.shown.reads_block &&
        (f->region.sides[fork] || flow->blocks[join].only_exits))
        s.shown.splits = false;
    s.may_split_warps =
        s.shown.is_known ? s.shown.splits_warp : guard == PTXI_NONE || flow->numbers[guard].stride;
    s.warps_retire = !s.may_split_warps && f->region.sides[fork] && flow->blocks[join].only_exits;
    return s;
}

/* Before sm_70 a warp has one program counter, so every barrier is .aligned. */
static bool is_aligned(const finder *f, const ptx_statement *full) {
    return ptx_instruction_effects(full) & PTX_EFFECT_ALIGNED ||
           ptx_target_number(ptx_module_target(f->linter->report.module)) < 70;
}

/* Whether a divergent barrier is harmless: threads may arrive at one barrier through different
 * instructions, unless those are .aligned and the threads are of one warp. */
static bool is_excused(const finder *f, split s, uint32_t instruction) {
    const ptx_statement *full = full_barrier(f->flow, instruction);
    if (!full)
        return !(s.shown.is_known && s.shown.splits_warp && s.has_one_on_each_side &&
                 is_aligned(f, ptxi_statement_at(f->flow, instruction)));
    if (s.warps_retire || (s.shown.is_known && !s.shown.splits))
        return true;
    if (is_aligned(f, full))
        return s.has_one_on_each_side && !s.may_split_warps;
    return s.has_one_on_each_side || (s.has_several && !s.may_split_warps);
}

/* How often threads run a barrier in the loop that the fork ends, where constants decide that. */
static ptxi_split compare_iterations(const finder *f, uint32_t fork, uint32_t instruction) {
    const ptx_flow *flow = f->flow;
    uint32_t guard = guard_or_none(flow, fork);
    if (!f->region.sides[fork] || guard == PTXI_NONE || !full_barrier(flow, instruction) ||
        flow->numbers[guard].flags & PTXI_NUMBER_OPAQUE ||
        flow->blocks[fork].loop != flow->blocks[flow->instructions[instruction].block].loop)
        return (ptxi_split){0};
    return ptxi_compare_iterations(f->linter, instruction);
}

static void blame_fork(const finder *f, uint32_t fork, split s, barrier *b) {
    ptxi_taint taint =
        is_excused(f, s, b->instruction) ? PTXI_TAINT_UNKNOWN : f->flow->decisions[fork];
    ptxi_split trips =
        taint & PTXI_TAINT_THREAD ? compare_iterations(f, fork, b->instruction) : (ptxi_split){0};
    bool is_sure = trips.is_known ? trips.splits : s.shown.splits;
    taint = trips.is_known && !trips.splits ? PTXI_TAINT_UNKNOWN : taint;
    b->deciders |= taint;
    if (taint & PTXI_TAINT_THREAD && is_sure >= b->is_sure) {
        b->fork = fork;
        b->is_in_fork_loop = f->region.sides[fork] != 0;
        b->is_sure = is_sure;
    }
}

static void follow_fork(finder *f, uint32_t fork, int64_t *budget) {
    const ptx_flow *flow = f->flow;
    ptxi_find_region(flow, fork, f->reconvergence.parent[fork], &f->region, budget);
    split s = split_at(f, fork);
    for (uint32_t i = 0; i < f->region.count; i++) {
        uint32_t block = f->region.blocks[i];
        if (block == f->reconvergence.parent[fork] ||
            !ptxi_spend(budget, ptxi_length(f->by_block, block)))
            continue;
        PTXI_EACH_ITEM (index, f->by_block, block)
            blame_fork(f, fork, s, &f->barriers.items[*index]);
    }
}

static bool has_choice(const finder *f, uint32_t block) {
    ptxi_lists successors = f->flow->graph.successors;
    uint32_t kept = 0;
    for (uint32_t edge = successors.first[block]; edge < successors.first[block + 1]; edge++)
        kept += f->weights[edge] == PTXI_EDGE_KEPT;
    return kept > 1;
}

static bool follow_forks(finder *f) {
    ptx_flow *flow = f->flow;
    int64_t budget = ptxi_budget(flow);
    f->weights = ptxi_weigh_early_exits(f->linter, f->by_block);
    if (!f->weights || !ptxi_find_reconvergence(flow, f->weights, &f->reconvergence) ||
        !ptxi_region_init(flow, &f->region))
        return false;
    f->region.weights = f->weights;
    for (uint32_t i = 0; i < flow->dominators.reached && budget >= 0; i++) {
        uint32_t block = flow->dominators.order[i];
        if (flow->decisions[block] && has_choice(f, block))
            follow_fork(f, block, &budget);
    }
    f->linter->is_cut_short |= budget < 0;
    for (size_t i = 0; budget < 0 && i < f->barriers.count; i++)
        f->barriers.items[i].deciders |= PTXI_TAINT_UNKNOWN;
    return true;
}

/* Begins the finding. `what` completes "because ... depends on". */
static bool report(finder *f, const barrier *b, const char *what, uint32_t cause) {
    static const char *const openings[2][2] = {
        {"only some threads may reach", "only some threads reach"},
        {"threads may differ in how often they reach", "threads differ in how often they reach"}};
    ptxi_linter *l = f->linter;
    const ptx_statement *statement = ptxi_statement_at(f->flow, b->instruction);
    const ptx_statement *full =
        ptxi_callee_of(f->flow, b->instruction) ? full_barrier(f->flow, b->instruction) : statement;
    if ((!b->is_sure && f->has_note) || !ptxi_wants(l, PTXI_CODE_DIVERGENT_BARRIER, statement))
        return false;
    f->has_note |= !b->is_sure;
    ptxi_finding_if_sure(
        l, b->is_sure, PTXI_CODE_DIVERGENT_BARRIER, ptxi_instruction_span(f->flow, b->instruction),
        "%s this %s%s, because %s depends on %s", openings[b->is_in_fork_loop][b->is_sure],
        full == statement ? "" : "call's ", ptxi_text_of(full), what,
        ptxi_name_cause(f->flow, cause).text);
    if (full != statement)
        ptxi_note(&l->report, ptxi_statement_span(full), "the call leads to this barrier");
    return true;
}

static void advise(const finder *f, const barrier *b, const char *fix) {
    ptxi_help(&f->linter->report, "%s%s",
              b->is_sure ? "" : "'ptxtool run' shows if they do; if so, ", fix);
}

static void report_fork(finder *f, const barrier *b) {
    const ptx_flow *flow = f->flow;
    bool loops = b->is_in_fork_loop;
    if (!report(f, b, loops ? "the end of its loop" : "a branch", flow->decision_causes[b->fork]))
        return;
    ptxi_note(&f->linter->report, ptxi_instruction_span(flow, ptxi_last_instruction(flow, b->fork)),
              "the threads %sdiverge here", b->is_sure ? "" : "may ");
    advise(f, b,
           loops ? "give every thread the same number of iterations, and guard the work "
                   "inside the loop"
                 : "move the barrier to where the paths meet");
}

/* For a guard or an argument that depends on the thread. */
static void report_operand(finder *f, barrier *b, const ptxi_use *use) {
    bool is_guard = use->role == PTXI_ROLE_GUARD;
    b->is_sure = is_guard ? ptxi_show_divergence(f->linter, b->instruction, use->operand).splits
                          : ptxi_has_lane_stride(&f->flow->numbers[use->value]);
    if (report(f, b, is_guard ? "its guard" : "an argument", f->flow->causes[use->value]))
        advise(f, b,
               is_guard ? "guard the work around the barrier, and not the barrier"
                        : "pass the same value from every thread, or move the barrier");
}

static void check_operands(finder *f, barrier *b) {
    const ptx_flow *flow = f->flow;
    const ptxi_callee *callee = ptxi_callee_of(flow, b->instruction);
    PTXI_EACH_USE (use, flow, b->instruction) {
        if (use->role != PTXI_ROLE_GUARD &&
            !(callee && use->role == PTXI_ROLE_ARGUMENT && use->nth < PTXI_TAINT_PARAMETER_COUNT &&
              callee->barrier_deciders & ptxi_parameter_taint(use->nth)))
            continue;
        ptxi_taint taint = flow->taints[use->value];
        if (taint && !full_barrier(flow, b->instruction))
            taint = PTXI_TAINT_UNKNOWN;
        if (taint & ~b->deciders & PTXI_TAINT_THREAD)
            report_operand(f, b, use);
        b->deciders |= taint;
    }
}

static void judge(finder *f, barrier *b) {
    ptxi_linter *l = f->linter;
    if (b->fork != PTXI_NONE)
        report_fork(f, b);
    check_operands(f, b);
    l->self->barrier_deciders |= b->deciders;
    if (!l->self->barrier)
        l->self->barrier = full_barrier(f->flow, b->instruction);
    if (!(f->flow->instructions[b->instruction].effects & BARRIER))
        return;
    l->summary.barriers++;
    l->summary.safe_barriers += !b->deciders;
    l->summary.divergent_barriers += b->is_sure;
}

void ptxi_lint_barriers(ptxi_linter *l) {
    finder f = {.linter = l, .flow = l->flow};
    if (!(l->flow->effects & (BARRIER | PTX_EFFECT_CALL)) || !list_barriers(&f) ||
        !follow_forks(&f))
        return;
    for (size_t i = 0; i < f.barriers.count; i++)
        judge(&f, &f.barriers.items[i]);
}
