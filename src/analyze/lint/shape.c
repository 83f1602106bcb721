/* What shows without following any value: the size of the block, and unreachable code. */
#include "analyze/lint/linter.h"

enum {
    MOST_THREADS = 1024,
    FEW_THREADS = 64
};

static void check_threads(ptxi_linter *l, const ptx_statement *directive, uint64_t threads) {
    const char *name = ptx_directive_name(directive->directive);
    ptxi_span span = ptxi_statement_span(directive);
    if (threads > MOST_THREADS) {
        if (!ptxi_wants(l, PTXI_CODE_BLOCK_SIZE_LARGE, directive))
            return;
        ptxi_finding(l, PTXI_CODE_BLOCK_SIZE_LARGE, span,
                     "%s declares %" PRIu64 " threads, but a block has at most %d", name, threads,
                     MOST_THREADS);
        ptxi_help(&l->report, "declare fewer threads, and launch more blocks");
        return;
    }
    if (threads < FEW_THREADS && ptxi_wants(l, PTXI_CODE_BLOCK_SIZE_SMALL, directive)) {
        ptxi_finding(l, PTXI_CODE_BLOCK_SIZE_SMALL, span,
                     "%s declares a block of %" PRIu64 ", too few threads to fill a multiprocessor",
                     name, threads);
        ptxi_help(&l->report, "use %d threads or more", FEW_THREADS);
    }
    uint64_t idle = -threads % PTXI_WARP_SIZE;
    if (idle && ptxi_wants(l, PTXI_CODE_BLOCK_SIZE_UNALIGNED, directive)) {
        ptxi_finding(l, PTXI_CODE_BLOCK_SIZE_UNALIGNED, span,
                     "%s declares a block of %" PRIu64 ", which leaves %" PRIu64
                     " of its last warp's lanes idle",
                     name, threads, idle);
        ptxi_help(&l->report, "use a multiple of %d, such as %" PRIu64, PTXI_WARP_SIZE,
                  threads + idle);
    }
}

void ptxi_lint_block_size(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    const ptx_symbol *kernel = flow->function->symbol;
    if (flow->function->kind != PTX_FUNCTION_ENTRY)
        return;
    if (flow->block.directive) {
        check_threads(l, flow->block.directive, flow->block.product);
    } else if (ptxi_wants(l, PTXI_CODE_BLOCK_SIZE_MISSING, kernel->statement)) {
        ptxi_finding(l, PTXI_CODE_BLOCK_SIZE_MISSING, ptxi_symbol_span(kernel),
                     "%s does not declare the size of its block", ptxi_name_of(kernel));
        ptxi_help(&l->report, "add .reqntid or .maxntid after its parameters");
    }
}

/* Compilers leave a spare bra or ret after a trap or a call that does not return. */
void ptxi_lint_unreachable(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    const uint32_t jumps = PTX_EFFECT_BRANCH | PTX_EFFECT_RETURN | PTX_EFFECT_EXIT;
    bool is_reported = false;
    for (uint32_t instruction = 0; instruction < flow->instruction_count; instruction++) {
        bool is_reachable = ptxi_is_reachable(flow, flow->instructions[instruction].block);
        is_reported &= !is_reachable;
        if (is_reachable || is_reported || flow->instructions[instruction].effects & jumps)
            continue;
        is_reported = true;
        if (!ptxi_wants(l, PTXI_CODE_UNREACHABLE_CODE, ptxi_statement_at(flow, instruction)))
            continue;
        ptxi_finding(l, PTXI_CODE_UNREACHABLE_CODE, ptxi_instruction_span(flow, instruction),
                     "no path leads to this code");
        ptxi_help(&l->report, "remove it, or add the branch that is missing");
    }
}
