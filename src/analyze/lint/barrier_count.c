/* excessive-barriers. */
#include "analyze/lint/linter.h"

enum {
    MANY_BARRIERS = 32
};

static bool is_plain_barrier(const ptx_flow *flow, uint32_t instruction) {
    const ptxi_instruction *at = &flow->instructions[instruction];
    return at->effects & PTX_EFFECT_BLOCK_BARRIER && !ptxi_guard(at->statement) &&
           at->first_value == at[1].first_value && ptxi_is_for_whole_block(flow, instruction);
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
