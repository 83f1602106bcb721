#include "analyze/lint/pending.h"

#include "isa/isa.h"

enum {
    EVENTS = PTX_EFFECT_COMMIT | PTX_EFFECT_WAIT | PTX_EFFECT_PROXY_FENCE | PTX_EFFECT_CALL,
    GROUPS = PTX_EFFECT_COPY_GROUP | PTX_EFFECT_BULK_GROUP | PTX_EFFECT_WGMMA_GROUP,
    TIES_TO_MBARRIER = PTX_EFFECT_COMMIT | PTX_EFFECT_MBARRIER
};

bool ptxi_follower_init(ptxi_follower *f, ptx_flow *flow) {
    *f = (ptxi_follower){.flow = flow, .budget = ptxi_budget(flow)};
    ptxi_pairs events = {0};
    for (uint32_t instruction = 0; instruction < flow->instruction_count; instruction++) {
        uint32_t effects = flow->instructions[instruction].effects;
        f->has_mbarrier_commit |= (effects & TIES_TO_MBARRIER) == TIES_TO_MBARRIER;
        if (effects & EVENTS)
            (void)PTXI_ADD(&flow->work, &events,
                           (ptxi_pair){flow->instructions[instruction].block, instruction});
    }
    f->states = PTXI_TAKE(&flow->work, flow->graph.count, ptxi_progress);
    return ptxi_group(&flow->work, &events, flow->graph.count, &f->events);
}

static ptxi_progress finish(ptxi_progress progress, unsigned finished) {
    finished &= progress & PTXI_PENDING;
    return (ptxi_progress)(finished ? (progress & ~finished) | PTXI_DONE | PTXI_ONCE_DONE
                                    : progress);
}

static ptxi_progress commit(ptxi_progress progress) {
    return (ptxi_progress)((progress & ~PTXI_PENDING) | (progress << 1 & PTXI_PENDING) |
                           (progress & PTXI_OLDEST_GROUP));
}

/* A wait's operand is how many of the newest groups may stay unfinished. */
static ptxi_progress wait_for_groups(const ptxi_follower *f, const ptx_statement *wait,
                                     ptxi_progress progress) {
    if (f->is_write && ptx_instruction_has(wait, PTX_READ))
        return progress;
    uint64_t spared = ptx_operand_bits(ptx_statement_operand(wait, 0));
    unsigned newest = spared < 12 ? (unsigned)PTXI_NEWEST_GROUP << spared : PTXI_OLDEST_GROUP;
    return finish(progress, ~(newest - 1));
}

static bool is_for_other_space(const ptxi_follower *f, uint32_t fence) {
    ptx_modifier space =
        ptx_instruction_modifier(ptxi_statement_at(f->flow, fence), PTX_CLASS_SPACE, 0);
    return f->kind == PTX_EFFECT_PROXY_FENCE && space && f->space &&
           ptxi_base_space(space) != f->space;
}

/* A guarded event is taken to happen. */
static ptxi_progress pass(const ptxi_follower *f, uint32_t instruction, ptxi_progress progress) {
    uint32_t effects = f->flow->instructions[instruction].effects;
    uint32_t ending = f->kind == PTX_EFFECT_PROXY_FENCE ? PTX_EFFECT_PROXY_FENCE : PTX_EFFECT_WAIT;
    if (effects & PTX_EFFECT_CALL) {
        const ptxi_callee *callee = ptxi_callee_of(f->flow, instruction);
        bool may_end = !callee || callee->effects & (f->kind | PTX_EFFECT_MBARRIER);
        return may_end ? finish(progress, PTXI_PENDING) : progress;
    }
    bool counts_copies = f->kind == PTX_EFFECT_COPY_GROUP && f->has_mbarrier_commit;
    if (effects & PTX_EFFECT_MBARRIER)
        return effects & ending && (counts_copies || f->kind == PTX_EFFECT_MBARRIER)
                   ? finish(progress, PTXI_PENDING)
                   : progress;
    if (!(effects & f->kind) || is_for_other_space(f, instruction))
        return progress;
    if (!(f->kind & GROUPS))
        return finish(progress, PTXI_PENDING);
    progress = effects & PTX_EFFECT_COMMIT ? commit(progress) : progress;
    return effects & ending ? wait_for_groups(f, ptxi_statement_at(f->flow, instruction), progress)
                            : progress;
}

/* The progress just before instruction `end` of a block. Passing the instruction that starts the
 * work, as a loop does, makes it uncommitted again. */
static ptxi_progress run_block(ptxi_follower *f, uint32_t block, uint32_t end) {
    ptxi_progress progress = f->states[block];
    bool will_start = f->flow->instructions[f->instruction].block == block && f->instruction < end;
    PTXI_EACH_ITEM (event, f->events, block) {
        if (*event >= end || !ptxi_spend(&f->budget, 1))
            break;
        if (will_start && *event > f->instruction) {
            progress = (progress & PTXI_ONCE_DONE) | PTXI_UNCOMMITTED;
            will_start = false;
        }
        progress = pass(f, *event, progress);
    }
    return will_start ? (progress & PTXI_ONCE_DONE) | PTXI_UNCOMMITTED : progress;
}

static void leave_block(ptxi_follower *f, uint32_t block) {
    ptxi_progress progress = run_block(f, block, PTXI_NONE);
    ptxi_spend(&f->budget, ptxi_length(f->flow->graph.successors, block));
    PTXI_EACH_ITEM (next, f->flow->graph.successors, block)
        if (progress & ~f->states[*next] &&
            !(f->skips_back_edges && ptxi_goes_back(f->flow, block, *next)) &&
            PTXI_ADD(&f->flow->work, &f->changed, *next))
            f->states[*next] |= progress;
}

void ptxi_follow(ptxi_follower *f, uint32_t instruction, bool is_write) {
    uint32_t effects = f->flow->instructions[instruction].effects;
    while (f->changed.count)
        f->states[f->changed.items[--f->changed.count]] = 0;
    f->instruction = instruction;
    f->is_write = is_write;
    f->kind = effects & PTX_EFFECT_ASYNC ? effects & (GROUPS | PTX_EFFECT_MBARRIER)
                                         : PTX_EFFECT_PROXY_FENCE;
    leave_block(f, f->flow->instructions[instruction].block);
    for (size_t i = 0; i < f->changed.count && f->budget >= 0; i++)
        leave_block(f, f->changed.items[i]);
}

ptxi_progress ptxi_progress_at(ptxi_follower *f, uint32_t instruction) {
    ptxi_progress progress =
        instruction == PTXI_NONE
            ? f->states[ptxi_exit_block(f->flow)]
            : run_block(f, f->flow->instructions[instruction].block, instruction);
    return ptxi_spend(&f->budget, 1) ? progress : 0;
}

/* Whether every path to an instruction passes another first. */
static bool comes_first(const ptx_flow *flow, uint32_t first, uint32_t instruction) {
    uint32_t block = flow->instructions[first].block;
    return block == flow->instructions[instruction].block
               ? first < instruction
               : ptxi_dominates(&flow->dominators, block, flow->instructions[instruction].block);
}

bool ptxi_is_pending(const ptxi_follower *f, uint32_t instruction, ptxi_progress progress) {
    if (!(progress & PTXI_PENDING))
        return false;
    return !(progress & PTXI_DONE) || (!ptxi_guard(ptxi_statement_at(f->flow, f->instruction)) &&
                                       comes_first(f->flow, f->instruction, instruction));
}

void ptxi_advise_wait(ptxi_linter *l, uint32_t instruction, ptxi_progress progress) {
    uint32_t effects = l->flow->instructions[instruction].effects;
    const char *family = effects & PTX_EFFECT_COPY_GROUP   ? "cp.async"
                         : effects & PTX_EFFECT_BULK_GROUP ? "cp.async.bulk"
                                                           : "wgmma";
    ptxi_note(&l->report, ptxi_instruction_span(l->flow, instruction), "the work starts here");
    if (!(effects & GROUPS))
        ptxi_help(&l->report, "wait on its mbarrier first, with mbarrier.try_wait in a loop");
    else if (progress & PTXI_UNCOMMITTED)
        ptxi_help(&l->report, "put %s.commit_group and then %s.wait_group 0 before this", family,
                  family);
    else
        ptxi_help(&l->report,
                  "put %s.wait_group %d before this, and before any barrier that hands "
                  "the data to other threads",
                  family, __builtin_ctz(progress) - 1);
}
