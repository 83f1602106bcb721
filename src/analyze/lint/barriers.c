/* divergent-barrier and excessive-barriers. */
#include "analyze/lint/linter.h"

enum {
    BARRIER = PTX_EFFECT_BLOCK_BARRIER | PTX_EFFECT_CLUSTER_BARRIER,
    MANY_BARRIERS = 32
};

typedef struct barrier {
    uint32_t instruction; /* A barrier, or a call that leads to one. */
    uint32_t fork;        /* The nearest block whose branch splits the threads, or PTXI_NONE. */
    ptxi_taint deciders;  /* Of all that decides whether a thread gets here. */
    bool is_in_fork_loop; /* The fork is a loop's exit, so trip counts differ between threads. */
} barrier;

typedef struct finder {
    ptxi_linter *linter;
    ptx_flow *flow;
    PTXI_ARRAY(barrier) barriers;
    ptxi_lists by_block;
    uint8_t *weights;
    ptxi_tree reconvergence;
    ptxi_region region;
} finder;

/* A second number after the barrier's own is the count of threads that take part. */
static bool is_for_whole_block(const ptx_flow *flow, uint32_t instruction) {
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
                   is_for_whole_block(flow, instruction)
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
    bool splits_warps;
    bool singles_out_lane; /* The fork tests for one thread, so it certainly splits a warp. */
    bool has_several;
    bool has_one_on_each_side;
    bool warps_retire; /* Whole warps leave a loop at different times, and then end. */
} split;

static bool singles_out_lane(const ptx_flow *flow, uint32_t guard) {
    uint32_t test = guard == PTXI_NONE ? PTXI_NONE : flow->values.items[guard].instruction;
    const ptx_statement *setp = test == PTXI_NONE ? NULL : ptxi_statement_at(flow, test);
    if (!setp || ptx_instruction_opcode(setp) != PTX_OP_SETP || setp->operand_count != 3 ||
        !(ptx_instruction_has(setp, PTX_EQ) || ptx_instruction_has(setp, PTX_NE)))
        return false;
    ptxi_number a = ptxi_operand_number(flow, flow->numbers, test, &ptxi_operands(setp)[1]);
    ptxi_number b = ptxi_operand_number(flow, flow->numbers, test, &ptxi_operands(setp)[2]);
    return a.stride == 1 && ptxi_is_constant(&b);
}

static split split_at(const finder *f, uint32_t fork) {
    const ptx_flow *flow = f->flow;
    uint32_t join = f->reconvergence.parent[fork];
    uint32_t guard = guard_or_none(flow, fork);
    unsigned sides = 0;
    unsigned blocks = 0;
    for (uint32_t i = 0; i < f->region.count; i++) {
        uint32_t block = f->region.blocks[i];
        if (block == join || !ptxi_length(f->by_block, block))
            continue;
        blocks++;
        sides |= f->region.sides[block] == PTXI_BOTH_SIDES ? 0 : f->region.sides[block];
    }
    split s = {.splits_warps = guard == PTXI_NONE || flow->numbers[guard].stride,
               .singles_out_lane = singles_out_lane(flow, guard),
               .has_several = blocks > 1,
               .has_one_on_each_side = sides == PTXI_BOTH_SIDES};
    s.warps_retire = !s.splits_warps && f->region.sides[fork] && flow->blocks[join].only_exits;
    return s;
}

/* Whether a divergent barrier is harmless: threads may arrive at one barrier through different
 * instructions, unless those are .aligned. */
static bool is_excused(split s, const ptx_flow *flow, uint32_t instruction) {
    const ptx_statement *full = full_barrier(flow, instruction);
    if (!full)
        return !(s.singles_out_lane && s.has_one_on_each_side &&
                 flow->instructions[instruction].effects & PTX_EFFECT_ALIGNED);
    if (s.warps_retire)
        return true;
    if (ptx_instruction_effects(full) & PTX_EFFECT_ALIGNED)
        return false;
    return s.has_one_on_each_side || (s.has_several && !s.splits_warps);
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
        PTXI_EACH_ITEM (index, f->by_block, block) {
            barrier *b = &f->barriers.items[*index];
            ptxi_taint taint =
                is_excused(s, flow, b->instruction) ? PTXI_TAINT_UNKNOWN : flow->decisions[fork];
            b->deciders |= taint;
            if (taint & PTXI_TAINT_THREAD) {
                b->fork = fork;
                b->is_in_fork_loop = f->region.sides[fork] != 0;
            }
        }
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

typedef struct tally {
    uint32_t threads; /* Those that have been seen. */
    uint32_t thread;
    uint32_t iterations;
    uint32_t first_iterations;
} tally;

static bool differs(const tally *t) {
    return t->threads > 1 && t->iterations != t->first_iterations;
}

static bool count_iteration(void *context, const ptxi_witness *witness) {
    tally *t = context;
    if (!witness->is_sure || (!t->threads && witness->thread[0]))
        return true;
    if (!t->threads || !witness->iteration) {
        if (differs(t))
            return true;
        t->threads++;
        t->iterations = 0;
    }
    t->thread = witness->thread[0];
    t->iterations++;
    t->first_iterations = t->threads == 1 ? t->iterations : t->first_iterations;
    return false;
}

/* Whether a loop whose counter differs between threads still has one trip count for all, as in
 * `for (i = tid; i < 1024; i += 256)` where the block has 256 threads. */
static bool has_equal_iterations(ptxi_linter *l, const barrier *b) {
    const ptx_flow *flow = l->flow;
    uint32_t guard = guard_or_none(flow, b->fork);
    tally t = {0};
    return b->is_in_fork_loop && guard != PTXI_NONE &&
           !(flow->numbers[guard].flags & PTXI_NUMBER_OPAQUE) &&
           flow->blocks[b->fork].loop ==
               flow->blocks[flow->instructions[b->instruction].block].loop &&
           !ptxi_ask(
               l, (ptxi_question){b->instruction, NULL, PTXI_TRUST_LIMITS, count_iteration, &t}) &&
           !differs(&t) && t.threads > 2 && t.thread + 1 == flow->block.extent[0];
}

/* Begins the warning. `how` and `what` complete "threads ... because ... depends on". */
static bool warn(ptxi_linter *l, uint32_t instruction, const char *how, const char *what,
                 uint32_t cause) {
    const ptx_flow *flow = l->flow;
    const ptx_statement *statement = ptxi_statement_at(flow, instruction);
    const ptx_statement *full =
        ptxi_callee_of(flow, instruction) ? full_barrier(flow, instruction) : statement;
    if (!ptxi_wants(l, PTXI_CODE_DIVERGENT_BARRIER, statement))
        return false;
    ptxi_finding(l, PTXI_CODE_DIVERGENT_BARRIER, ptxi_instruction_span(flow, instruction),
                 "%s this %s%s, because %s depends on %s", how, full == statement ? "" : "call's ",
                 ptxi_text_of(full), what, ptxi_name_cause(flow, cause).text);
    if (full != statement)
        ptxi_note(&l->report, ptxi_statement_span(full), "the call leads to this barrier");
    return true;
}

static void report_fork(ptxi_linter *l, const barrier *b) {
    const ptx_flow *flow = l->flow;
    bool loops = b->is_in_fork_loop;
    if (!warn(l, b->instruction,
              loops ? "threads differ in how often they reach" : "only some threads reach",
              loops ? "the end of its loop" : "a branch", flow->decision_causes[b->fork]))
        return;
    ptxi_note(&l->report, ptxi_instruction_span(flow, ptxi_last_instruction(flow, b->fork)),
              "the threads diverge here");
    ptxi_help(&l->report,
              loops ? "give every thread the same number of iterations, and guard the work "
                      "inside the loop"
                    : "move the barrier to where the paths meet");
}

/* Reports a guard or an argument that lets only some threads through. */
static ptxi_taint check_operands(ptxi_linter *l, uint32_t instruction, bool is_reported) {
    const ptx_flow *flow = l->flow;
    const ptxi_callee *callee = ptxi_callee_of(flow, instruction);
    ptxi_taint deciders = 0;
    PTXI_EACH_USE (use, flow, instruction) {
        bool is_guard = use->role == PTXI_ROLE_GUARD;
        if (!is_guard &&
            !(callee && use->role == PTXI_ROLE_ARGUMENT && use->nth < PTXI_TAINT_PARAMETER_COUNT &&
              callee->barrier_deciders & ptxi_parameter_taint(use->nth)))
            continue;
        ptxi_taint taint = flow->taints[use->value];
        if (!full_barrier(flow, instruction))
            return taint ? PTXI_TAINT_UNKNOWN : 0;
        if (taint & ~deciders & PTXI_TAINT_THREAD && !is_reported &&
            warn(l, instruction, "only some threads reach", is_guard ? "its guard" : "an argument",
                 flow->causes[use->value]))
            ptxi_help(&l->report, "%s",
                      is_guard ? "guard the work around the barrier, and not the barrier"
                               : "pass the same value from every thread, or move the barrier");
        deciders |= taint;
    }
    return deciders;
}

static void judge(ptxi_linter *l, barrier *b) {
    const ptx_flow *flow = l->flow;
    if (b->fork != PTXI_NONE && has_equal_iterations(l, b))
        *b = (barrier){b->instruction, PTXI_NONE, PTXI_TAINT_UNKNOWN, false};
    if (b->fork != PTXI_NONE)
        report_fork(l, b);
    b->deciders |= check_operands(l, b->instruction, b->fork != PTXI_NONE);
    l->self->barrier_deciders |= b->deciders;
    if (!l->self->barrier)
        l->self->barrier = full_barrier(flow, b->instruction);
    if (!(flow->instructions[b->instruction].effects & BARRIER))
        return;
    l->summary.barriers++;
    l->summary.safe_barriers += !b->deciders;
    l->summary.divergent_barriers += (b->deciders & PTXI_TAINT_THREAD) != 0;
}

void ptxi_lint_barriers(ptxi_linter *l) {
    finder f = {.linter = l, .flow = l->flow};
    if (!(l->flow->effects & (BARRIER | PTX_EFFECT_CALL)) || !list_barriers(&f) ||
        !follow_forks(&f))
        return;
    for (size_t i = 0; i < f.barriers.count; i++)
        judge(l, &f.barriers.items[i]);
}

static bool is_plain_barrier(const ptx_flow *flow, uint32_t instruction) {
    const ptxi_instruction *at = &flow->instructions[instruction];
    return at->effects & PTX_EFFECT_BLOCK_BARRIER && !ptxi_guard(at->statement) &&
           at->first_value == at[1].first_value && is_for_whole_block(flow, instruction);
}

void ptxi_lint_barrier_count(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    const ptx_symbol *function = flow->function->symbol;
    uint32_t earlier = PTXI_NONE;
    for (uint32_t instruction = 0; l->summary.barriers > 1 && instruction < flow->instruction_count;
         instruction++) {
        if (!flow->instructions[instruction].effects)
            continue;
        bool is_plain = is_plain_barrier(flow, instruction);
        if (is_plain && earlier != PTXI_NONE &&
            flow->instructions[earlier].block == flow->instructions[instruction].block &&
            ptxi_wants(l, PTXI_CODE_EXCESSIVE_BARRIERS, ptxi_statement_at(flow, instruction))) {
            ptxi_finding(l, PTXI_CODE_EXCESSIVE_BARRIERS, ptxi_instruction_span(flow, instruction),
                         "this barrier orders nothing: no memory is accessed since the last one");
            ptxi_note(&l->report, ptxi_instruction_span(flow, earlier), "the last one is here");
            ptxi_help(&l->report, "remove one of them");
        }
        earlier = is_plain ? instruction : PTXI_NONE;
    }
    if (l->summary.barriers > MANY_BARRIERS &&
        ptxi_wants(l, PTXI_CODE_EXCESSIVE_BARRIERS, function->statement)) {
        ptxi_finding(l, PTXI_CODE_EXCESSIVE_BARRIERS, ptxi_symbol_span(function),
                     "%s has %u barriers", ptxi_name_of(function), l->summary.barriers);
        ptxi_help(&l->report, "do more work between barriers, or exchange data with shfl.sync");
    }
}
