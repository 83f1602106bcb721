/* async-wait, for registers: the results of wgmma, used before its group has been waited for. */
#include "analyze/lint/pending.h"

enum {
    WGMMA = PTX_EFFECT_ASYNC | PTX_EFFECT_WGMMA_GROUP
};

typedef struct watcher {
    ptxi_linter *linter;
    ptxi_follower follower;
    uint32_t *seen_for; /* By value: the latest wgmma whose result it was found to be. */
    PTXI_ARRAY(uint32_t) values;
} watcher;

static bool is_wgmma(const ptxi_instruction *instruction) {
    return (instruction->effects & WGMMA) == WGMMA;
}

static void watch(watcher *w, uint32_t value) {
    if (w->seen_for[value] != w->follower.instruction)
        (void)PTXI_ADD(&w->linter->flow->work, &w->values, value);
    w->seen_for[value] = w->follower.instruction;
}

/* Compilers move accumulators about freely, and ptxas removes the moves. Says if it reported. */
static bool check_use(watcher *w, const ptxi_use *use) {
    ptxi_linter *l = w->linter;
    const ptx_flow *flow = l->flow;
    if (use->role == PTXI_ROLE_MERGED) {
        watch(w, use->user);
        return false;
    }
    const ptxi_instruction *instruction = &flow->instructions[use->user];
    if (is_wgmma(instruction) || use->role == PTXI_ROLE_KEPT)
        return false;
    ptxi_progress progress = ptxi_progress_at(&w->follower, use->user);
    if (!ptxi_is_pending(&w->follower, use->user, progress))
        return false;
    if (ptxi_is_copy(instruction)) {
        watch(w, instruction->first_value);
        return false;
    }
    if (!use->operand || !ptxi_wants(l, PTXI_CODE_ASYNC_WAIT, instruction->statement))
        return false;
    ptxi_finding_if_sure(l, !(progress & PTXI_DONE), PTXI_CODE_ASYNC_WAIT,
                         ptxi_operand_span(instruction->statement, use->operand),
                         "%s is read while wgmma.mma_async may still be writing it",
                         ptxi_name_register(flow, use->reg).text);
    ptxi_advise_wait(l, w->follower.instruction, progress);
    return true;
}

static void check_results(watcher *w, uint32_t instruction) {
    const ptx_flow *flow = w->linter->flow;
    ptxi_follow(&w->follower, instruction, true);
    w->values.count = 0;
    PTXI_EACH_DEFINITION (value, flow, instruction)
        watch(w, value);
    for (size_t i = 0; i < w->values.count; i++)
        PTXI_EACH_ITEM (use, flow->users, w->values.items[i])
            if (!ptxi_spend(&w->follower.budget, 1) || check_use(w, &flow->uses.items[*use]))
                return;
}

/* In reverse postorder, whatever can run before an instruction's first time comes before it. */
static void check_first_fence(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    for (uint32_t i = 0; i < flow->dominators.reached; i++)
        PTXI_EACH_IN_BLOCK (instruction, flow, flow->dominators.order[i]) {
            const ptxi_instruction *at = &flow->instructions[instruction];
            if (at->effects & PTX_EFFECT_CALL ||
                ptx_instruction_opcode(at->statement) == PTX_OP_WGMMA_FENCE)
                return;
            if (!is_wgmma(at))
                continue;
            if (ptxi_wants(l, PTXI_CODE_ASYNC_WAIT, at->statement)) {
                ptxi_finding(l, PTXI_CODE_ASYNC_WAIT, ptxi_instruction_span(flow, instruction),
                             "no wgmma.fence comes before this wgmma.mma_async, so it may not see "
                             "what its registers were given");
                ptxi_help(&l->report, "put wgmma.fence.sync.aligned before it");
            }
            return;
        }
}

void ptxi_lint_accumulators(ptxi_linter *l) {
    ptx_flow *flow = l->flow;
    if ((flow->effects & WGMMA) != WGMMA)
        return;
    if (flow->function->kind == PTX_FUNCTION_ENTRY)
        check_first_fence(l);
    watcher w = {.linter = l, .seen_for = ptxi_take_indices(&flow->work, flow->values.count)};
    if (!ptxi_follower_init(&w.follower, flow))
        return;
    for (uint32_t instruction = 0; instruction < flow->instruction_count && w.follower.budget >= 0;
         instruction++)
        if (is_wgmma(&flow->instructions[instruction]) &&
            ptxi_is_reachable(flow, flow->instructions[instruction].block))
            check_results(&w, instruction);
    l->is_cut_short |= w.follower.budget < 0;
}
