/* uninitialized-register. Compilers leave registers undefined where the program ignores them, so
 * a read alone is not reported: the garbage must get to an address, a condition or a store. */
#include "analyze/lint/linter.h"

#include "isa/isa.h"

typedef enum garbage {
    CLEAN,
    ON_SOME_PATH,
    ALWAYS
} garbage;

typedef struct tracer {
    ptxi_linter *linter;
    ptx_flow *flow;
    uint8_t *garbage;      /* By value. */
    uint32_t *inputs;      /* By instruction: how many of those that it passes on are garbage. */
    uint32_t *first_reads; /* By value: the use by which an instruction first took the garbage. */
    bool *is_reported;     /* By register. */
    bool *is_traced;       /* By instruction. */
    PTXI_ARRAY(uint32_t) queue;
} tracer;

static bool has_literal(const ptx_statement *statement) {
    for (size_t i = 0; i < statement->operand_count; i++)
        if (ptxi_is_literal(&ptxi_operands(statement)[i]))
            return true;
    return false;
}

/* Whether an instruction's results depend on all of an operand, and do not choose, mask or pack. */
static bool passes_on(const ptx_flow *flow, const ptxi_use *use) {
    const ptxi_instruction *instruction = &flow->instructions[use->user];
    const ptx_operand *operands = ptxi_operands(instruction->statement);
    if (use->role != PTXI_ROLE_DATA || ptxi_is_copy(instruction))
        return use->role == PTXI_ROLE_DATA;
    switch (instruction->statement->mnemonic->words.opcode) {
    case PTX_OP_SELP:
    case PTX_OP_SLCT:
        return use->operand == &operands[3];
    case PTX_OP_AND:
    case PTX_OP_OR:
        return !has_literal(instruction->statement);
    case PTX_OP_MOV:
        return use->operand == &operands[1];
    case PTX_OP_PRMT:
    case PTX_OP_SHF_L:
    case PTX_OP_SHF_R:
    case PTX_OP_BFI:
    case PTX_OP_LOP3:
        return false;
    default:
        /* wgmma can be told to ignore its accumulators. */
        return !(instruction->effects & (PTX_EFFECT_STORE | PTX_EFFECT_CALL | PTX_EFFECT_ASYNC));
    }
}

/* The value that a merge or a kept use flows into, or PTXI_NONE for any other use. */
static uint32_t merged_into(const ptx_flow *flow, const ptxi_use *use) {
    if (use->role != PTXI_ROLE_KEPT)
        return use->role == PTXI_ROLE_MERGED ? use->user : PTXI_NONE;
    PTXI_EACH_DEFINITION (value, flow, use->user)
        if (flow->values.items[value].source == (uint32_t)(use - flow->uses.items))
            return value;
    return PTXI_NONE;
}

static void change(tracer *t, uint32_t value, garbage from, garbage to) {
    if (t->garbage[value] != from)
        return;
    t->garbage[value] = (uint8_t)to;
    (void)PTXI_ADD(&t->flow->work, &t->queue, value);
}

/* Starts by marking everything that garbage can flow into as ALWAYS. clear_users then takes back
 * what also has a clean source. */
static void suspect_users(tracer *t, uint32_t value) {
    const ptx_flow *flow = t->flow;
    PTXI_EACH_ITEM (index, flow->users, value) {
        const ptxi_use *use = &flow->uses.items[*index];
        if (use->role == PTXI_ROLE_MERGED)
            change(t, use->user, CLEAN, ALWAYS);
        else if (passes_on(flow, use) && !t->inputs[use->user]++)
            PTXI_EACH_DEFINITION (result, flow, use->user)
                change(t, result, CLEAN, ALWAYS);
    }
}

static void clear_users(tracer *t, uint32_t value) {
    const ptx_flow *flow = t->flow;
    PTXI_EACH_ITEM (index, flow->users, value) {
        const ptxi_use *use = &flow->uses.items[*index];
        uint32_t merged = merged_into(flow, use);
        if (merged != PTXI_NONE)
            change(t, merged, ALWAYS, CLEAN);
        else if (passes_on(flow, use) && !--t->inputs[use->user])
            PTXI_EACH_DEFINITION (result, flow, use->user)
                change(t, result, ALWAYS, CLEAN);
    }
}

static bool has_clean_source(const tracer *t, uint32_t value) {
    const ptx_flow *flow = t->flow;
    const ptxi_value *about = &flow->values.items[value];
    uint32_t count = about->kind == PTX_SSA_MERGED
                         ? ptxi_length(flow->graph.predecessors, about->block)
                         : about->source != PTXI_NONE;
    for (uint32_t i = 0; i < count; i++)
        if (t->garbage[ptxi_sources(flow, value)[i].value] == CLEAN)
            return true;
    return false;
}

/* Finds the greatest fixed point, so that an accumulator that was never initialised is garbage in
 * every iteration of its loop, and not only in the first. */
static void find_sure_garbage(tracer *t) {
    for (size_t i = 0; i < t->queue.count; i++)
        suspect_users(t, t->queue.items[i]);
    size_t suspects = t->queue.count;
    for (size_t i = 0; i < suspects; i++)
        if (has_clean_source(t, t->queue.items[i]))
            change(t, t->queue.items[i], ALWAYS, CLEAN);
    for (size_t i = suspects; i < t->queue.count; i++)
        clear_users(t, t->queue.items[i]);
}

/* What a use decides, or NULL if nothing yet. */
static const char *consequence(const ptx_flow *flow, const ptxi_use *use) {
    const ptxi_instruction *instruction = &flow->instructions[use->user];
    if (use->role == PTXI_ROLE_ADDRESS)
        return "an address";
    if (use->role == PTXI_ROLE_GUARD || instruction->effects & PTX_EFFECT_BRANCH)
        return "a condition";
    if (use->role == PTXI_ROLE_ARGUMENT)
        return "an argument";
    if (use->role != PTXI_ROLE_DATA)
        return NULL;
    if (instruction->effects & PTX_EFFECT_RETURN)
        return "a result";
    bool fills_slot = instruction->first_value != instruction[1].first_value &&
                      !(instruction->effects & PTX_EFFECT_ATOMIC);
    return instruction->effects & PTX_EFFECT_STORE && !fills_slot ? "a stored value" : NULL;
}

static ptxi_span span_of(const ptx_flow *flow, const ptxi_use *use) {
    return use->operand ? ptxi_operand_span(ptxi_statement_at(flow, use->user), use->operand)
                        : ptxi_instruction_span(flow, use->user);
}

/* Of the reads of a value that is always garbage, the first in the text is the one to blame. */
static const ptxi_use *earliest_read(const tracer *t, const ptxi_use *read) {
    const ptx_flow *flow = t->flow;
    PTXI_EACH_ITEM (index, flow->users, read->value) {
        const ptxi_use *use = &flow->uses.items[*index];
        if (use == read || t->garbage[read->value] != ALWAYS)
            break;
        if (passes_on(flow, use))
            return use;
    }
    return read;
}

static void report(tracer *t, const ptxi_use *read, const ptxi_use *sink) {
    ptxi_linter *l = t->linter;
    const ptx_flow *flow = t->flow;
    const ptx_symbol *symbol = ptxi_register_name(flow, read->reg).symbol;
    if (t->is_reported[read->reg])
        return;
    t->is_reported[read->reg] = true;
    read = earliest_read(t, read);
    if (!ptxi_wants(l, PTXI_CODE_UNINITIALIZED_REGISTER, ptxi_statement_at(flow, read->user)))
        return;
    ptxi_phrase name = ptxi_name_register(flow, read->reg);
    const char *why = !ptxi_length(flow->writing_blocks, read->reg) ? "no instruction writes it"
                      : t->garbage[read->value] == ALWAYS           ? "nothing has set it yet"
                                                          : "on some path nothing has set it";
    ptxi_finding(l, PTXI_CODE_UNINITIALIZED_REGISTER, span_of(flow, read), "%s is %s %s, but %s",
                 name.text, read == sink ? "used as" : "used to compute", consequence(flow, sink),
                 why);
    if (read->user != sink->user)
        ptxi_note(&l->report, span_of(flow, sink), "the result is used here");
    if (symbol)
        ptxi_note_declaration(&l->report, symbol);
    ptxi_help(&l->report, "give %s a value first, on every path", name.text);
}

/* Uses that correct code makes of a value that only some threads have set: it is masked, shuffled
 * or put in shared memory, and the garbage is ignored later. */
static bool may_discard(const ptxi_instruction *instruction, const ptxi_use *use) {
    ptx_opcode opcode = ptx_instruction_opcode(instruction->statement);
    ptx_modifier space = ptx_instruction_modifier(instruction->statement, PTX_CLASS_SPACE, 0);
    return use->role == PTXI_ROLE_DATA &&
           (opcode == PTX_OP_AND || opcode == PTX_OP_OR ||
            instruction->effects & PTX_EFFECT_COLLECTIVE || ptxi_base_space(space) == PTX_SHARED);
}

/* Whether a thread that has a value which is garbage on some path is bound to make this use of it.
 * A condition in between may be the very one that says whether it was set. */
static bool is_bound_to_follow(const ptx_flow *flow, const ptxi_use *use) {
    const ptxi_value *value = &flow->values.items[use->value];
    const ptxi_instruction *instruction = &flow->instructions[use->user];
    if ((ptxi_guard(instruction->statement) && use->role != PTXI_ROLE_GUARD) ||
        may_discard(instruction, use))
        return false;
    if (value->kind != PTX_SSA_MERGED || flow->blocks[value->block].loop != value->block)
        return ptxi_dominates(&flow->post_dominators, instruction->block, value->block);
    ptx_indices from = ptxi_indices(flow->graph.predecessors, value->block);
    return from.count == 2 &&
           ptxi_dominates(&flow->dominators, instruction->block,
                          from.items[ptxi_goes_back(flow, from.items[1], value->block)]);
}

static void reach(tracer *t, uint32_t value, uint32_t first_read) {
    if (t->first_reads[value] != PTXI_NONE)
        return;
    t->first_reads[value] = first_read;
    t->garbage[value] = t->garbage[value] == ALWAYS ? ALWAYS : ON_SOME_PATH;
    (void)PTXI_ADD(&t->flow->work, &t->queue, value);
}

enum {
    NOT_READ_YET = INT32_MAX
};

static void trace_use(tracer *t, uint32_t index) {
    const ptx_flow *flow = t->flow;
    const ptxi_use *use = &flow->uses.items[index];
    bool is_sure = t->garbage[use->value] == ALWAYS;
    uint32_t first_read = t->first_reads[use->value];
    uint32_t merged = merged_into(flow, use);
    if (merged != PTXI_NONE) {
        if (is_sure && (use->role == PTXI_ROLE_MERGED || !t->inputs[use->user]))
            reach(t, merged, first_read);
        return;
    }
    if (!is_sure && !is_bound_to_follow(flow, use))
        return;
    first_read = first_read == NOT_READ_YET ? index : first_read;
    if (consequence(flow, use)) {
        report(t, &flow->uses.items[first_read], use);
    } else if (passes_on(flow, use) && !t->is_traced[use->user]) {
        t->is_traced[use->user] = true;
        PTXI_EACH_DEFINITION (result, flow, use->user)
            reach(t, result, first_read);
    }
}

static bool is_read(const ptx_flow *flow, uint32_t value) {
    return flow->values.items[value].kind == PTX_SSA_UNDEFINED && ptxi_length(flow->users, value);
}

void ptxi_lint_uninitialized(ptxi_linter *l) {
    ptx_flow *flow = l->flow;
    tracer t = {.linter = l, .flow = flow};
    for (uint32_t value = flow->instructions[flow->instruction_count].first_value;
         value < flow->values.count; value++)
        if (is_read(flow, value))
            (void)PTXI_ADD(&flow->work, &t.queue, value);
    size_t undefined = t.queue.count;
    if (!undefined)
        return;
    t.garbage = PTXI_TAKE(&flow->work, flow->values.count, uint8_t);
    t.first_reads = ptxi_take_indices(&flow->work, flow->values.count);
    t.inputs = PTXI_TAKE(&flow->work, flow->instruction_count, uint32_t);
    t.is_traced = PTXI_TAKE(&flow->work, flow->instruction_count, bool);
    t.is_reported = PTXI_TAKE(&flow->work, flow->registers.names.count, bool);
    if (flow->work.failed)
        return;
    for (size_t i = 0; i < undefined; i++) {
        t.garbage[t.queue.items[i]] = ALWAYS;
        t.first_reads[t.queue.items[i]] = NOT_READ_YET;
    }
    find_sure_garbage(&t);
    t.queue.count = undefined;
    for (size_t i = 0; i < t.queue.count; i++)
        PTXI_EACH_ITEM (use, flow->users, t.queue.items[i])
            trace_use(&t, *use);
}
