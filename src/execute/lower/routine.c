/* Lowering one function: an operation for each instruction, and the jumps between its blocks. */
#include "execute/check/hooks.h"
#include "execute/lower/lower.h"
#include "execute/vector/vector.h"
#include "sema/form/form.h"

static const ptxi_semantics *const described[] = {&ptxi_runs_unsupported,
#define X(name) &ptxi_runs_##name,
                                                  PTXI_EACH_SEMANTICS(X)
#undef X
};

/* A place where a label's distance from an operation belongs, once the label has been reached. */
typedef struct fixup {
    uint32_t op;
    uint32_t label;
    int32_t *entry; /* In the table of a brx.idx, or NULL for the operation's own. */
    bool is_untaken;
} fixup;

/* A label is a block, or `count` more than a loop's header for the end of that loop. */
typedef struct linker {
    ptxi_emitter *emitter;
    uint32_t *starts;     /* By label: the index of its operation. */
    uint32_t *positions;  /* By block: its place in the order. */
    uint32_t *back_edges; /* By header: how many lead to it. */
    PTXI_ARRAY(fixup) fixups;
} linker;

static ptx_modifier *place_for(ptxi_modes *modes, ptx_modifier word, size_t *type_count) {
    switch (ptx_modifier_class_of(word)) {
    case PTX_CLASS_TYPE:
        return *type_count < PTXI_COUNT(modes->types) ? &modes->types[(*type_count)++] : NULL;
    case PTX_CLASS_ROUNDING:
        return &modes->rounding;
    case PTX_CLASS_COMPARISON:
        return &modes->comparison;
    case PTX_CLASS_OPERATION:
        return modes->operation ? NULL : &modes->operation;
    case PTX_CLASS_SEMANTICS:
        return &modes->order;
    case PTX_CLASS_SCOPE:
        return &modes->scope;
    case PTX_CLASS_LAYOUT:
        return &modes->layouts[modes->layouts[0] != 0];
    case PTX_CLASS_SHAPE:
        return &modes->shape;
    default:
        return NULL;
    }
}

static void decode_modes(ptxi_modes *modes, ptx_mnemonic words, uint32_t effects) {
    size_t type_count = 0;
    modes->opcode = words.opcode;
    modes->effects = effects;
    for (size_t i = 0; i < words.modifier_count; i++) {
        ptx_modifier word = words.modifiers[i];
        ptx_modifier *place = place_for(modes, word, &type_count);
        modes->written[word / 64] |= UINT64_C(1) << word % 64;
        if (place)
            *place = word;
    }
    modes->bits = ptx_type_bits(modes->types[0]);
    modes->is_signed = ptx_type_is_signed(modes->types[0]);
    modes->extends_sign = modes->is_signed && ptx_type_kind_of(modes->types[0]) == PTX_TYPE_INTEGER;
}

static const ptxi_mnemonic_facts *facts_of(ptxi_lowering *l, const ptxi_instruction *instruction) {
    const ptxi_mnemonic *mnemonic = instruction->statement->mnemonic;
    ptxi_mnemonic_facts *facts = &l->mnemonics[mnemonic->id];
    ptxi_modes *modes = facts->modes ? NULL : PTXI_KEEP(l, 1, ptxi_modes);
    if (modes) {
        decode_modes(modes, mnemonic->words, instruction->signature->effects);
        *facts = (ptxi_mnemonic_facts){
            modes, ptxi_find_vector_row(l->image->machine->vectors, modes, mnemonic->words)};
        l->image->effects |= modes->effects;
        l->image->may_order_clusters |= ptxi_may_order_clusters(modes);
    }
    return facts;
}

ptxi_decoded *ptxi_new_decoded(ptxi_emitter *e, const ptxi_semantics *semantics) {
    static const ptxi_modes none;
    ptxi_image *image = e->lowering->image;
    ptxi_decoded *decoded = PTXI_KEEP(e->lowering, 1, ptxi_decoded);
    if (decoded)
        *decoded = (ptxi_decoded){e->statement, e->routine, semantics, &none,
                                  .site = (uint32_t)image->sites.count};
    e->lowering->work.failed |= !PTXI_PUSH(&image->machine->allocator, &image->sites, decoded);
    return decoded;
}

static void set_inline_refs(ptxi_op *op) {
    const ptxi_decoded *decoded = op->decoded;
    size_t count = 0;
    for (size_t i = decoded->arg_count; i-- > 0;)
        op->offset = decoded->args[i].is_address ? decoded->args[i].offset : op->offset;
    for (const ptxi_arg *arg = decoded->args; arg && arg < decoded->args + decoded->arg_count;
         arg++)
        for (size_t i = 0; i < arg->count && count < PTXI_INLINE_REFS; i++)
            op->at[count++] = arg->refs[i].at;
}

ptxi_op *ptxi_emit_op(ptxi_emitter *e, const ptxi_decoded *decoded) {
    if (ptxi_has_failed(e) || !PTXI_ADD(&e->flow.work, &e->ops, (ptxi_op){.decoded = decoded}))
        return NULL;
    ptxi_op *op = &e->ops.items[e->ops.count - 1];
    const ptxi_semantics *semantics = decoded->semantics;
    op->body = semantics->scalar       ? ptxi_run_scalar
               : semantics->collective ? ptxi_run_collective
                                       : semantics->handler;
    set_inline_refs(op);
    return op;
}

static void set_guard(ptxi_emitter *e, ptxi_op *op) {
    const ptx_operand *guard = ptxi_guard(e->statement);
    if (!guard)
        return;
    op->guard = ptxi_register_ref(e, ptxi_symbol_of(guard), guard->index).at;
    op->guard_flip = guard->flags & PTX_FLAG_NOT ? PTXI_ALL_LANES : 0;
}

/* `mov.u32 %r1, %tid.x` has just put its source in a temporary, which can as well be %r1. */
static ptxi_op *absorb_move(ptxi_emitter *e, const ptxi_decoded *move) {
    if (move->semantics != &ptxi_runs_move || !e->temporary_count || move->args[0].count != 1 ||
        move->args[1].count != 1 || move->args[0].refs->bits != move->args[1].refs->bits ||
        move->args[1].refs->flags)
        return NULL;
    ptxi_op *op = &e->ops.items[e->ops.count - 1];
    *(ptxi_ref *)op->decoded->args->refs = *move->args->refs;
    op->at[0] = move->args->refs->at;
    return op;
}

static const ptxi_semantics *semantics_of(const ptxi_instruction *instruction) {
    const ptxi_form *form = instruction->signature->form;
    ptxi_instance instance = {instruction->statement, instruction->signature};
    ptxi_binding binding = ptxi_binding_of(&instance);
    return described[ptxi_holds(form->runs_if, &binding) && !instruction->statement->mnemonic->bank
                         ? form->semantics
                         : 0];
}

static ptxi_op *lower_instruction(ptxi_emitter *e, const ptxi_instruction *instruction) {
    e->statement = instruction->statement;
    e->temporary_count = 0;
    const ptxi_mnemonic_facts *facts = facts_of(e->lowering, instruction);
    ptxi_decoded *decoded = ptxi_new_decoded(e, semantics_of(instruction));
    if (ptxi_has_failed(e))
        return NULL;
    decoded->modes = facts->modes;
    if (decoded->semantics == &ptxi_runs_call)
        ptxi_lower_call(e, decoded);
    else if (decoded->semantics != &ptxi_runs_unsupported)
        ptxi_lower_operands(e, instruction->signature, decoded);
    ptxi_op *op = ptxi_has_failed(e) ? NULL : absorb_move(e, decoded);
    if (!op && (op = ptxi_emit_op(e, decoded))) {
        const ptxi_machine *machine = e->lowering->image->machine;
        ptxi_handler *vector = machine->options.portable
                                   ? NULL
                                   : ptxi_choose_vector(machine->vectors, facts->vector, decoded);
        op->body = vector ? vector : op->body;
    }
    if (op) {
        set_guard(e, op);
        ((ptxi_decoded *)op->decoded)->is_instruction = true;
    }
    return op;
}

/* ---- Jumps ---- */

static bool is_back_edge(const ptx_flow *flow, uint32_t from, uint32_t to) {
    return flow->blocks[to].loop == to && ptxi_dominates(&flow->dominators, to, from);
}

/* Where a loop has several back edges, they meet at its end, so that lanes that `continue` do not
 * begin the next iteration without the others. */
static void refer(linker *k, uint32_t from, uint32_t to, int32_t *entry, bool is_untaken) {
    ptxi_emitter *e = k->emitter;
    bool goes_by_latch =
        k->back_edges[to] > 1 && from != PTXI_NONE && is_back_edge(&e->flow, from, to);
    fixup pending = {(uint32_t)e->ops.count - 1, goes_by_latch ? e->flow.graph.count + to : to,
                     NULL, is_untaken};
    pending.entry = entry;
    (void)PTXI_ADD(&e->flow.work, &k->fixups, pending);
}

static void emit_jump(linker *k, uint32_t from, uint32_t to) {
    if (ptxi_emit_op(k->emitter, ptxi_new_decoded(k->emitter, &ptxi_runs_jump)))
        refer(k, from, to, NULL, false);
}

/* Falling into a block that has another way in is a jump too, which is where groups meet. */
static void fall_through(linker *k, uint32_t block) {
    if (k->positions[block + 1] != k->positions[block] + 1 ||
        k->emitter->flow.blocks[block + 1].loop != k->emitter->flow.blocks[block].loop ||
        ptxi_length(k->emitter->flow.graph.predecessors, block + 1) > 1)
        emit_jump(k, block, block + 1);
}

static void link_table(linker *k, uint32_t block, ptxi_op *op) {
    const ptx_statement *list =
        ptx_operand_symbol(ptx_statement_operand(op->decoded->statement, 1))->statement;
    int32_t *table = PTXI_KEEP(k->emitter->lowering, list->operand_count, int32_t);
    if (!table)
        return;
    ((ptxi_decoded *)op->decoded)->detail = table;
    table[0] = (int32_t)list->operand_count - 1;
    for (uint32_t i = 1; i < list->operand_count; i++)
        refer(k, block, ptxi_block_named(&k->emitter->flow, &ptxi_operands(list)[i]), &table[i],
              false);
}

/* Says whether lanes can come out of the last operation, to the next block of the text. */
static bool link_last(linker *k, uint32_t block, ptxi_op *op) {
    const ptxi_semantics *semantics = op->decoded->semantics;
    if (semantics == &ptxi_runs_branch) {
        refer(k, block, ptxi_block_named(&k->emitter->flow, ptxi_operands(op->decoded->statement)),
              NULL, false);
        if (op->guard)
            refer(k, block, block + 1, NULL, true);
        else
            op->body = ptxi_runs_jump.handler;
        return false;
    }
    if (semantics == &ptxi_runs_indexed_branch)
        link_table(k, block, op);
    PTXI_EACH_ITEM (next, k->emitter->flow.graph.successors, block)
        if (*next == block + 1)
            return op->guard || !(op->decoded->modes->effects &
                                  (PTX_EFFECT_BRANCH | PTX_EFFECT_RETURN | PTX_EFFECT_EXIT));
    /* A .noreturn func that returns after all. */
    if (semantics == &ptxi_runs_call)
        ptxi_emit_op(k->emitter, ptxi_new_decoded(k->emitter, &ptxi_runs_trap));
    return false;
}

static void lower_block(linker *k, uint32_t block) {
    ptxi_emitter *e = k->emitter;
    ptxi_op *last = NULL;
    k->starts[block] = (uint32_t)e->ops.count;
    PTXI_EACH_IN_BLOCK (instruction, &e->flow, block)
        last = lower_instruction(e, &e->flow.instructions[instruction]);
    if (ptxi_has_failed(e))
        return;
    if (block == ptxi_exit_block(&e->flow))
        ptxi_emit_op(e, ptxi_new_decoded(e, &ptxi_runs_return));
    else if (!last || link_last(k, block, last))
        fall_through(k, block);
}

/* The loops that hold one block and not the next one, innermost first. */
static void close_loops(linker *k, uint32_t block, uint32_t next) {
    const ptx_flow *flow = &k->emitter->flow;
    uint32_t staying =
        flow->blocks[next].loop == next ? flow->blocks[next].outer_loop : flow->blocks[next].loop;
    for (uint32_t loop = flow->blocks[block].loop; loop != staying && loop != PTXI_NONE;
         loop = flow->blocks[loop].outer_loop)
        if (k->back_edges[loop] > 1) {
            k->starts[flow->graph.count + loop] = (uint32_t)k->emitter->ops.count;
            emit_jump(k, PTXI_NONE, loop);
        }
}

static void apply_fixups(const linker *k) {
    for (const fixup *f = k->fixups.items; f && f < k->fixups.items + k->fixups.count; f++) {
        ptxi_op *op = &k->emitter->ops.items[f->op];
        *(f->entry        ? f->entry
          : f->is_untaken ? &op->untaken
                          : &op->taken) = (int32_t)(k->starts[f->label] - f->op);
    }
}

static void lower_blocks(ptxi_emitter *e) {
    ptx_flow *flow = &e->flow;
    linker k = {.emitter = e};
    k.starts = PTXI_TAKE(&flow->work, 2 * (size_t)flow->graph.count, uint32_t);
    k.positions = ptxi_take_indices(&flow->work, flow->graph.count);
    k.back_edges = PTXI_TAKE(&flow->work, flow->graph.count, uint32_t);
    for (uint32_t i = 0; i < e->order_count && !ptxi_has_failed(e); i++) {
        k.positions[e->order[i]] = i;
        PTXI_EACH_ITEM (next, flow->graph.successors, e->order[i])
            k.back_edges[*next] += is_back_edge(flow, e->order[i], *next);
    }
    for (uint32_t i = 0; i < e->order_count && !ptxi_has_failed(e); i++) {
        lower_block(&k, e->order[i]);
        if (i + 1 < e->order_count)
            close_loops(&k, e->order[i], e->order[i + 1]);
    }
    if (!ptxi_has_failed(e))
        apply_fixups(&k);
}

static void keep_ops(ptxi_emitter *e) {
    char *room = ptxi_keep(e->lowering, e->ops.count * sizeof(ptxi_op) + PTXI_CACHE_LINE, 1);
    if (!room)
        return;
    ptxi_op *ops = ptxi_next_cache_line(room);
    memcpy(ops, e->ops.items, e->ops.count * sizeof *ops);
    for (ptxi_op *op = ops; op < ops + e->ops.count; op++) {
        bool needs_guarding = op->guard && op->decoded->semantics != &ptxi_runs_branch;
        op->run = needs_guarding ? ptxi_run_guarded : op->body;
    }
    e->routine->ops = ops;
}

/* Without liveness, which a very tangled function lacks, each register has a slot of its own. */
static bool analyze(ptxi_emitter *e) {
    ptx_flow *flow = &e->flow;
    const ptx_symbol *symbol = flow->function->symbol;
    if (ptxi_find_blocks(flow) && ptxi_find_loops(flow) && ptxi_find_registers(flow)) {
        e->has_liveness = ptxi_find_liveness(flow) && ptxi_find_values(flow);
    } else if (!flow->work.failed) {
        ptxi_error(&e->lowering->report, ptxi_symbol_span(symbol), PTXI_CODE_UNSUPPORTED,
                   "%s has too many branch targets for the CPU device", ptxi_name_of(symbol));
        return false;
    }
    return !flow->work.failed;
}

void ptxi_lower_routine(ptxi_lowering *l, ptxi_routine *routine) {
    const ptx_function *function = routine->function;
    ptxi_emitter e = {.lowering = l, .routine = routine, .statement = function->symbol->statement};
    ptxi_start_flow(&e.flow, l->image->module, function, NULL);
    ptxi_place_locals(l, routine);
    bool is_analyzed = !l->report.error_count && analyze(&e);
    if (is_analyzed)
        ptxi_order_blocks(&e);
    if (is_analyzed && !ptxi_has_failed(&e))
        ptxi_assign_slots(&e);
    if (is_analyzed && !ptxi_has_failed(&e)) {
        if (function->kind == PTX_FUNCTION_FUNC) {
            routine->parameters = ptxi_lower_formals(&e, &function->parameters);
            routine->results = ptxi_lower_formals(&e, &function->results);
        }
        lower_blocks(&e);
    }
    if (is_analyzed && !ptxi_has_failed(&e))
        keep_ops(&e);
    l->work.failed |= e.flow.work.failed;
    ptxi_arena_free(&e.flow.work.arena);
}
