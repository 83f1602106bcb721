#include "analyze/witness.h"

#include "analyze/slice.h"

enum {
    MOST_CANDIDATES = 12,
    MOST_ITERATIONS = 4200,
    MOST_THREADS = 1024
};

/* What a value in a trial depends on. */
enum {
    ON_THREAD = 1,
    ON_ITERATION = 2,
    ON_BLOCK = 4,
    ON_POINTER = 8,
    ON_EQUALITY = 16 /* On a test for equality, of any of those, that could not be worked out. */
};

typedef enum verdict {
    FAILS,
    UNTOLD,
    TAKEN_TO_HOLD,
    HOLDS
} verdict;

struct ptxi_trials {
    ptxi_slice slice;
    const ptxi_question *question;
    ptxi_witness witness;
    ptxi_number *numbers; /* By value, for those in the slice. */
    uint8_t *depends;
    ptxi_number next[PTXI_SLICE_VALUES]; /* By place in the slice: a counter's next value. */
    uint8_t next_depends[PTXI_SLICE_VALUES];
    uint8_t address_depends;
    uint32_t extent[3]; /* Of the block, or 0 where it is not known. */
    int64_t budget;
};

static bool reads_only_x(const ptx_flow *flow) {
    for (uint32_t reg = 0; reg < flow->registers.names.count; reg++) {
        ptxi_symbol_item name = ptxi_register_name(flow, reg);
        if (name.index && ptx_symbol_special_register(name.symbol) == PTX_SREG_TID)
            return false;
    }
    return true;
}

ptxi_trials *ptxi_trials_new(ptx_flow *flow) {
    ptxi_trials *t = PTXI_TAKE(&flow->work, 1, ptxi_trials);
    if (!t)
        return NULL;
    t->slice.flow = flow;
    t->slice.stamps = PTXI_TAKE(&flow->work, flow->values.count, uint32_t);
    t->numbers = PTXI_TAKE(&flow->work, flow->values.count, ptxi_number);
    t->depends = PTXI_TAKE(&flow->work, flow->values.count, uint8_t);
    t->budget = 4 * (int64_t)flow->instruction_count + 100000;
    const ptxi_bound *shape = &flow->block;
    /* The bound that every launch has says nothing of this one. */
    bool is_line =
        shape->product == shape->extent[0] && shape->product < MOST_THREADS && reads_only_x(flow);
    if ((ptxi_is_exact(shape) || is_line) && shape->product <= MOST_THREADS)
        for (int axis = 0; axis < 3; axis++)
            t->extent[axis] = (uint32_t)shape->extent[axis];
    return flow->work.failed ? NULL : t;
}

static void set(ptxi_trials *t, uint32_t value, ptxi_number number, unsigned depends) {
    t->numbers[value] = number;
    t->depends[value] = (uint8_t)(depends | (number.base ? ON_POINTER : 0));
}

/* For a value that a trial cannot compute: its range, which holds for every thread. */
static void set_from_range(ptxi_trials *t, uint32_t value) {
    const ptx_flow *flow = t->slice.flow;
    bool is_in_loop = flow->blocks[flow->values.items[value].block].loop != PTXI_NONE;
    set(t, value, flow->numbers[value],
        (flow->taints[value] ? ON_THREAD | ON_EQUALITY : 0) | (is_in_loop ? ON_ITERATION : 0));
}

static void set_input(ptxi_trials *t, uint32_t value) {
    ptxi_symbol_item name =
        ptxi_register_name(t->slice.flow, t->slice.flow->values.items[value].reg);
    const uint32_t *thread = t->witness.thread;
    uint32_t axis = name.index % 3;
    switch (ptx_symbol_special_register(name.symbol)) {
    case PTX_SREG_TID:
        set(t, value, ptxi_constant(thread[axis]), ON_THREAD);
        break;
    case PTX_SREG_LANEID: {
        uint32_t linear = thread[0] + t->extent[0] * (thread[1] + t->extent[1] * thread[2]);
        set(t, value, ptxi_constant(linear % PTXI_WARP_SIZE), ON_THREAD);
        break;
    }
    case PTX_SREG_NTID:
        if (t->extent[axis])
            set(t, value, ptxi_constant(t->extent[axis]), 0);
        else /* Threads 0 and 1 are taken to exist. */
            set(t, value, ptxi_between(axis ? 1 : 2, MOST_THREADS, 0), ON_THREAD);
        break;
    case PTX_SREG_CTAID:
        set(t, value, ptxi_constant(0), ON_BLOCK);
        break;
    default:
        set_from_range(t, value);
    }
}

static void set_folded(ptxi_trials *t, uint32_t value, uint32_t instruction) {
    const ptx_flow *flow = t->slice.flow;
    const ptx_statement *statement = flow->instructions[instruction].statement;
    unsigned depends = 0;
    PTXI_EACH_USE (use, flow, instruction)
        depends |= t->depends[use->value];
    ptxi_number result = ptxi_fold(flow, t->numbers, instruction);
    uint32_t kept = flow->values.items[value].source;
    if (kept != PTXI_NONE && ptxi_guard(statement)) {
        ptxi_number runs =
            ptxi_operand_number(flow, t->numbers, instruction, ptxi_guard(statement));
        ptxi_number before = t->numbers[flow->uses.items[kept].value];
        result = !ptxi_is_constant(&runs) ? ptxi_either(result, before)
                 : runs.low               ? result
                                          : before;
    }
    if (depends && !ptxi_is_constant(&result) &&
        (ptx_instruction_has(statement, PTX_EQ) || ptx_instruction_has(statement, PTX_NE)))
        depends |= ON_EQUALITY;
    set(t, value, result, depends);
}

static void set_merged(ptxi_trials *t, uint32_t value, uint32_t place) {
    uint32_t first = ptxi_counter_source(&t->slice, value, false);
    if (first == PTXI_NONE)
        set_from_range(t, value);
    else if (t->witness.iteration && t->slice.flow->values.items[value].block == t->slice.loop)
        set(t, value, t->next[place], t->next_depends[place] | ON_ITERATION);
    else
        set(t, value, t->numbers[first], t->depends[first] | ON_ITERATION);
}

static void evaluate_slice(ptxi_trials *t) {
    const ptx_flow *flow = t->slice.flow;
    for (uint32_t i = 0; i < t->slice.count; i++) {
        uint32_t value = t->slice.values[i];
        const ptxi_value *about = &flow->values.items[value];
        if (about->kind == PTX_SSA_INPUT)
            set_input(t, value);
        else if (about->kind == PTX_SSA_MERGED)
            set_merged(t, value, i);
        else if (about->kind == PTX_SSA_WRITTEN &&
                 ptxi_is_folded(&flow->instructions[about->instruction]))
            set_folded(t, value, about->instruction);
        else
            set_from_range(t, value);
    }
}

/* A comparison of the position in the whole grid says nothing of the position in a block. */
static bool is_trusted(const ptxi_trials *t, unsigned depends) {
    if (t->question->trust == PTXI_TRUST_LIMITS)
        return !(depends & ON_EQUALITY);
    if (depends & ON_ITERATION)
        return false;
    return !(depends & ON_THREAD) ||
           (depends & ~t->address_depends & ON_BLOCK && !(depends & ON_EQUALITY));
}

static verdict judge(const ptxi_trials *t, const ptxi_conditions *conditions) {
    verdict all = HOLDS;
    for (uint32_t i = 0; i < conditions->count; i++) {
        uint32_t value = conditions->items[i].value;
        const ptxi_number *number = &t->numbers[value];
        verdict one = is_trusted(t, t->depends[value]) ? TAKEN_TO_HOLD : UNTOLD;
        if (number->flags && ptxi_is_constant(number))
            one = (number->low != 0) == conditions->items[i].wanted ? HOLDS : FAILS;
        all = one < all ? one : all;
    }
    return all;
}

static verdict try_iteration(ptxi_trials *t) {
    const ptx_flow *flow = t->slice.flow;
    const ptxi_question *question = t->question;
    if (!ptxi_spend(&t->budget, t->slice.count + 1))
        return UNTOLD;
    evaluate_slice(t);
    uint32_t value = ptxi_value_read(flow, question->instruction, question->operand);
    t->address_depends = value == PTXI_NONE ? 0 : t->depends[value];
    t->witness.is_by_thread = t->address_depends & ON_THREAD;
    if (question->operand)
        t->witness.address =
            ptxi_operand_number(flow, t->numbers, question->instruction, question->operand);
    return judge(t, &t->slice.to_reach);
}

/* Moves on to the loop's next iteration, if it is known to run. One that is only assumed to run, or
 * in which no counter changes, is tried just once: two iterations are enough to show a stride. */
static bool start_next_iteration(ptxi_trials *t) {
    verdict goes_on = t->slice.repeats && t->budget >= 0 ? judge(t, &t->slice.to_repeat) : FAILS;
    if (goes_on < TAKEN_TO_HOLD || (goes_on == TAKEN_TO_HOLD && t->witness.iteration &&
                                    t->question->trust == PTXI_TRUST_LIMITS))
        return false;
    bool is_new = !t->witness.iteration;
    for (uint32_t i = 0; i < t->slice.count; i++) {
        uint32_t value = t->slice.values[i];
        uint32_t source = t->slice.flow->values.items[value].block == t->slice.loop
                              ? ptxi_counter_source(&t->slice, value, true)
                              : PTXI_NONE;
        if (source != PTXI_NONE) {
            is_new |= !ptxi_numbers_equal(&t->numbers[value], &t->numbers[source]);
            t->next[i] = t->numbers[source];
            t->next_depends[i] = t->depends[source];
        }
    }
    return is_new && ++t->witness.iteration < MOST_ITERATIONS;
}

static void choose_thread(ptxi_trials *t, uint32_t position) {
    t->witness = (ptxi_witness){.loop = t->slice.loop};
    for (int axis = 0; axis < 3; axis++) {
        uint32_t extent = t->extent[0] ? t->extent[axis] : axis ? 1 : MOST_THREADS;
        t->witness.thread[axis] = position < extent ? position : extent - 1;
    }
}

static bool try_chosen_thread(ptxi_trials *t, bool every_iteration) {
    do {
        verdict reaches = try_iteration(t);
        t->witness.is_sure = reaches == HOLDS;
        if (reaches >= TAKEN_TO_HOLD && t->question->accepts(t->question->context, &t->witness))
            return true;
    } while (every_iteration && start_next_iteration(t));
    return false;
}

static bool try_thread(ptxi_trials *t, uint32_t position, bool every_iteration) {
    choose_thread(t, position);
    return try_chosen_thread(t, every_iteration);
}

/* Code that reads %tid.y is taken to have a second row of threads. */
static void choose_second_row(ptxi_trials *t) {
    choose_thread(t, 0);
    t->witness.thread[1] = t->extent[1] != 1;
}

static bool try_second_row(ptxi_trials *t) {
    choose_second_row(t);
    return !t->extent[0] && t->question->operand && t->question->trust == PTXI_TRUST_LIMITS &&
           try_chosen_thread(t, false);
}

static bool slice_reads_thread(const ptxi_trials *t) {
    for (uint32_t i = 0; i < t->slice.count; i++)
        if (t->slice.flow->taints[t->slice.values[i]] & PTXI_TAINT_THREAD)
            return true;
    return false;
}

static bool slice_reads_block(const ptxi_trials *t) {
    const ptx_flow *flow = t->slice.flow;
    for (uint32_t i = 0; i < t->slice.count; i++) {
        uint32_t instruction = flow->values.items[t->slice.values[i]].instruction;
        if (instruction == PTXI_NONE)
            continue;
        const ptx_statement *statement = flow->instructions[instruction].statement;
        const ptx_operand *source = ptx_statement_operand(statement, 1);
        if (ptx_symbol_special_register(ptx_operand_symbol(source)) == PTX_SREG_CTAID)
            return true;
    }
    return false;
}

/* A mistake in a limit shows in the threads on either side of a constant. */
static uint32_t list_candidates(const ptxi_trials *t, uint32_t candidates[MOST_CANDIDATES]) {
    const ptx_flow *flow = t->slice.flow;
    uint32_t count = 0;
    for (uint32_t i = t->slice.count; i-- > 0 && count < MOST_CANDIDATES;) {
        uint32_t value = t->slice.values[i];
        uint32_t instruction = flow->values.items[value].instruction;
        if (instruction == PTXI_NONE || !flow->taints[value] ||
            flow->instructions[instruction].statement->mnemonic->words.opcode != PTX_OP_SETP)
            continue;
        for (size_t nth = 1; nth <= 2 && count < MOST_CANDIDATES; nth++) {
            ptxi_number limit =
                ptxi_operand_number(flow, flow->numbers, instruction,
                                    &ptxi_operands(flow->instructions[instruction].statement)[nth]);
            if (ptxi_is_constant(&limit) && limit.low > 1 && limit.low < MOST_THREADS) {
                candidates[count++] = (uint32_t)limit.low - 1;
                candidates[count++] = (uint32_t)limit.low;
            }
        }
    }
    return count;
}

/* Tries the last thread, and those on either side of each limit. Where the block's size is not
 * declared, such threads may not exist, so they are tried only if the code has a limit of its own.
 */
static bool try_later_threads(ptxi_trials *t) {
    if (t->extent[0] && try_thread(t, MOST_THREADS, true))
        return true;
    choose_thread(t, MOST_THREADS);
    if (!t->extent[0] && try_iteration(t) != FAILS)
        return false;
    uint32_t candidates[MOST_CANDIDATES];
    uint32_t count = list_candidates(t, candidates);
    for (uint32_t i = 0; i < count; i++)
        if (try_thread(t, candidates[i], !t->question->operand))
            return true;
    return false;
}

const ptxi_witness *ptxi_find_witness(ptxi_trials *trials, const ptxi_question *question) {
    trials->question = question;
    if (trials->budget < 0 ||
        !ptxi_cut_slice(&trials->slice, question->instruction, question->operand, &trials->budget))
        return NULL;
    bool is_found =
        try_thread(trials, 0, true) ||
        (slice_reads_thread(trials) && (try_thread(trials, 1, !question->operand) ||
                                        try_second_row(trials) || try_later_threads(trials)));
    return is_found ? &trials->witness : NULL;
}

/* What the first sampled thread of the block, and of each warp, made of the operand. */
typedef struct samples {
    ptxi_split split;
    int64_t first[2 + MOST_THREADS / PTXI_WARP_SIZE];
    bool is_seen[2 + MOST_THREADS / PTXI_WARP_SIZE];
} samples;

static bool differs_from_first(samples *s, uint32_t group, int64_t value) {
    s->first[group] = s->is_seen[group] ? s->first[group] : value;
    s->is_seen[group] = true;
    return s->first[group] != value;
}

static void take_sample(ptxi_trials *t, samples *s) {
    const uint32_t *thread = t->witness.thread;
    uint32_t row = t->extent[0] ? t->extent[0] : MOST_THREADS;
    uint32_t linear = thread[0] + row * (thread[1] + t->extent[1] * thread[2]);
    if (try_iteration(t) == FAILS)
        return;
    const ptxi_number *value = &t->witness.address;
    if (t->budget < 0 || !value->flags || !ptxi_is_constant(value)) {
        s->split.is_known = false;
        return;
    }
    s->split.splits |= differs_from_first(s, 0, value->low);
    s->split.splits_warp |= differs_from_first(s, 1 + linear / PTXI_WARP_SIZE, value->low);
}

ptxi_split ptxi_find_split(ptxi_trials *t, uint32_t instruction, const ptx_operand *operand) {
    static const uint32_t usual[] = {0, 1, 2, 16, 31, 32, 64, 128, 256};
    ptxi_question question = {instruction, operand, PTXI_TRUST_LIMITS, NULL, NULL};
    samples s = {.split.is_known = true};
    uint32_t positions[PTXI_COUNT(usual) + MOST_CANDIDATES];
    if (t->budget < 0 || !ptxi_cut_slice(&t->slice, instruction, operand, &t->budget))
        return (ptxi_split){0};
    t->question = &question;
    s.split.reads_block = slice_reads_block(t);
    memcpy(positions, usual, sizeof usual);
    size_t count = PTXI_COUNT(usual) + list_candidates(t, positions + PTXI_COUNT(usual));
    for (size_t i = 0; i < count; i++) {
        choose_thread(t, positions[i]);
        t->witness.thread[1] = t->witness.thread[2] = 0;
        take_sample(t, &s);
    }
    choose_second_row(t);
    take_sample(t, &s);
    choose_thread(t, t->extent[0] ? MOST_THREADS : 0);
    take_sample(t, &s);
    t->question = NULL;
    return s.split;
}
