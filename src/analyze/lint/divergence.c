/* Witnesses that the threads of a block take different ways. */
#include "analyze/lint/linter.h"

enum {
    MOST_TERMS = 16
};

/* One side counts the lanes and the other does not, as in `%tid.x < n`. Some n splits a warp. */
static bool compares_lane(const ptx_flow *flow, uint32_t setp) {
    const ptx_operand *operands = ptxi_operands(ptxi_statement_at(flow, setp));
    ptxi_number a = ptxi_operand_number(flow, flow->numbers, setp, &operands[1]);
    ptxi_number b = ptxi_operand_number(flow, flow->numbers, setp, &operands[2]);
    uint32_t limit = ptxi_value_read(flow, setp, &operands[a.stride ? 2 : 1]);
    return (ptxi_has_lane_stride(&a) || ptxi_has_lane_stride(&b)) &&
           (limit == PTXI_NONE || !(flow->taints[limit] & PTXI_TAINT_THREAD));
}

/* Looks through the logic that a predicate is made with. */
static bool has_lane_term(const ptx_flow *flow, uint32_t predicate) {
    uint32_t terms[MOST_TERMS] = {predicate};
    for (uint32_t at = 0, count = 1; at < count; at++) {
        uint32_t instruction = flow->values.items[terms[at]].instruction;
        if (instruction == PTXI_NONE || !(flow->taints[terms[at]] & PTXI_TAINT_THREAD) ||
            !ptxi_is_folded(&flow->instructions[instruction]) ||
            flow->instructions[instruction].signature->operands[0].type != PTX_PRED)
            continue;
        if (ptx_instruction_opcode(ptxi_statement_at(flow, instruction)) == PTX_OP_SETP &&
            compares_lane(flow, instruction))
            return true;
        PTXI_EACH_USE (use, flow, instruction)
            if (count < MOST_TERMS)
                terms[count++] = use->value;
    }
    return false;
}

ptxi_split ptxi_show_divergence(ptxi_linter *l, uint32_t instruction, const ptx_operand *operand) {
    uint32_t value = ptxi_value_read(l->flow, instruction, operand);
    if (value == PTXI_NONE || !ptxi_trials_of(l))
        return (ptxi_split){0};
    ptxi_split split = ptxi_find_split(l->trials, instruction, operand);
    /* A sample is of the first iteration of each loop. */
    bool is_in_loop = l->flow->blocks[l->flow->values.items[value].block].loop != PTXI_NONE;
    split.is_known &= split.splits || !is_in_loop;
    if (!split.is_known && has_lane_term(l->flow, value))
        split.splits = split.splits_warp = true;
    return split;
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

/* A counter may differ between threads and still give one trip count for all, as in
 * `for (i = tid; i < 1024; i += 256)` where the block has 256 threads. */
ptxi_split ptxi_compare_iterations(ptxi_linter *l, uint32_t instruction) {
    tally t = {0};
    bool is_cut_short =
        ptxi_ask(l, (ptxi_question){instruction, NULL, PTXI_TRUST_LIMITS, count_iteration, &t});
    bool has_last_thread = t.threads > 2 && t.thread + 1 == l->flow->block.extent[0];
    return (ptxi_split){.is_known = differs(&t) || (!is_cut_short && has_last_thread),
                        .splits = differs(&t)};
}
