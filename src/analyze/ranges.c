/* The number of every value: sweeps in reverse postorder, from optimistic assumptions, until loops
 * change nothing more. */
#include "analyze/flow.h"

#include "isa/isa.h"

enum {
    MOST_SWEEPS = 12, /* After these, whatever a loop carries is taken to be unknown. */
    MOST_THREADS = 1024
};

typedef struct sweeper {
    ptx_flow *flow;
    uint8_t *changed_in; /* By value: the latest sweep to change it. */
    uint8_t sweep;
    bool must_repeat;
} sweeper;

/* .maxntid limits only the product of the extents. */
static int64_t largest_extent(const ptxi_bound *shape, uint32_t axis) {
    uint64_t extent = ptxi_is_exact(shape) && axis < 3 ? shape->extent[axis] : shape->product;
    return extent && extent < MOST_THREADS ? (int64_t)extent : MOST_THREADS;
}

/* Where the block's shape is not declared, a warp is taken to lie along x. */
static ptxi_number thread_index(const ptxi_bound *shape, uint32_t axis) {
    bool warps_fold = ptxi_is_exact(shape) && shape->extent[0] < PTXI_WARP_SIZE &&
                      shape->extent[0] != shape->product;
    return ptxi_between(0, largest_extent(shape, axis) - 1,
                        warps_fold ? PTXI_NO_STRIDE : axis == 0);
}

static ptxi_number special_number(const ptxi_bound *shape, ptxi_symbol_item name) {
    const ptxi_special_info *info = ptxi_special_info_of(name.symbol->special);
    int64_t extent = largest_extent(shape, name.index);
    switch (name.symbol->special) {
    case PTX_SREG_TID:
        return thread_index(shape, name.index);
    case PTX_SREG_NTID:
        return ptxi_between(ptxi_is_exact(shape) ? extent : 1, extent, 0);
    case PTX_SREG_CTAID:
        return ptxi_between(0, INT32_MAX, 0);
    case PTX_SREG_LANEID:
        return ptxi_between(0, PTXI_WARP_SIZE - 1, 1);
    default:
        break;
    }
    int32_t stride = info->variation == PTXI_VARIES_THREAD ? PTXI_NO_STRIDE : 0;
    if (!info->high || info->high > INT64_MAX)
        return ptxi_unknown(stride);
    ptxi_number number = ptxi_between((int64_t)info->low, (int64_t)info->high, stride);
    number.flags |= info->low == info->high ? 0 : PTXI_NUMBER_OPAQUE;
    return number;
}

static ptxi_number entry_number(const ptx_flow *flow, const ptxi_value *value) {
    ptxi_symbol_item name = ptxi_register_name(flow, value->reg);
    if (value->kind == PTX_SSA_UNDEFINED)
        return (ptxi_number){0};
    if (name.symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER)
        return special_number(&flow->block, name);
    return ptxi_parameter_number(flow, name.symbol);
}

static bool is_fresh(const sweeper *s, uint32_t value) {
    return s->changed_in[value] + 1 >= s->sweep;
}

static bool update(sweeper *s, uint32_t value, const ptxi_number *number) {
    if (ptxi_numbers_equal(&s->flow->numbers[value], number))
        return false;
    s->flow->numbers[value] = *number;
    s->changed_in[value] = s->sweep;
    return true;
}

static void sweep_merge(sweeper *s, uint32_t value, bool closes_cycle) {
    const ptx_flow *flow = s->flow;
    const ptxi_use *sources = ptxi_sources(flow, value);
    uint32_t count = ptxi_length(flow->graph.predecessors, flow->values.items[value].block);
    ptxi_number before = flow->numbers[value];
    ptxi_number merged = closes_cycle ? before : (ptxi_number){0};
    for (uint32_t i = 0; i < count; i++)
        merged = ptxi_either(merged, flow->numbers[sources[i].value]);
    if (closes_cycle && before.flags) {
        merged.low = merged.low < before.low ? INT64_MIN : merged.low;
        merged.high = merged.high > before.high ? INT64_MAX : merged.high;
    }
    if (closes_cycle && s->sweep == MOST_SWEEPS)
        merged = ptxi_unknown(PTXI_NO_STRIDE);
    bool changed = update(s, value, &merged);
    s->must_repeat |= closes_cycle && (changed || s->sweep == 1);
}

static bool is_broadcast(const ptx_statement *statement) {
    return ptx_instruction_opcode(statement) == PTX_OP_SHFL &&
           ptx_instruction_has(statement, PTX_IDX);
}

/* It is what some lane gave, so it has that range. */
static ptxi_number broadcast_result(const ptx_flow *flow, uint32_t instruction) {
    const ptx_operand *operands = ptxi_operands(flow->instructions[instruction].statement);
    ptxi_number given = ptxi_operand_number(flow, flow->numbers, instruction, &operands[1]);
    ptxi_number lane = ptxi_operand_number(flow, flow->numbers, instruction, &operands[2]);
    ptxi_number clamp = ptxi_operand_number(flow, flow->numbers, instruction, &operands[3]);
    bool is_uniform = !lane.stride && ptxi_is_constant(&clamp) && clamp.low == PTXI_WARP_SIZE - 1;
    ptxi_number result = ptxi_unknown(is_uniform || !given.stride ? 0 : PTXI_NO_STRIDE);
    result.low = given.base ? result.low : given.low;
    result.high = given.base ? result.high : given.high;
    return given.low == given.high && !given.base ? given : result;
}

/* What an instruction that is not folded writes: at best, the same in a whole warp. */
static ptxi_number opaque_result(const ptx_flow *flow, uint32_t instruction) {
    uint32_t effects = flow->instructions[instruction].effects;
    const ptx_statement *statement = flow->instructions[instruction].statement;
    if (is_broadcast(statement) && ptxi_operands(statement)->kind == PTX_OPERAND_NAME)
        return broadcast_result(flow, instruction);
    bool varies = effects & (PTX_EFFECT_VARYING | PTX_EFFECT_CALL) &&
                  !is_broadcast(flow->instructions[instruction].statement);
    PTXI_EACH_USE (use, flow, instruction)
        varies |= use->role != PTXI_ROLE_KEPT && flow->numbers[use->value].stride;
    return ptxi_unknown(varies && !(effects & PTX_EFFECT_WARP_UNIFORM) ? PTXI_NO_STRIDE : 0);
}

static void sweep_instruction(sweeper *s, uint32_t instruction) {
    const ptx_flow *flow = s->flow;
    bool is_stale = s->sweep == 1;
    if (flow->instructions[instruction].first_value ==
        flow->instructions[instruction + 1].first_value)
        return;
    PTXI_EACH_USE (use, flow, instruction)
        is_stale = is_stale || is_fresh(s, use->value);
    if (!is_stale)
        return;
    ptxi_number result = ptxi_is_folded(&flow->instructions[instruction])
                             ? ptxi_fold(flow, flow->numbers, instruction)
                             : opaque_result(flow, instruction);
    PTXI_EACH_DEFINITION (value, flow, instruction) {
        uint32_t kept = flow->values.items[value].source;
        ptxi_number number = kept == PTXI_NONE
                                 ? result
                                 : ptxi_either(result, flow->numbers[flow->uses.items[kept].value]);
        update(s, value, &number);
    }
}

static void sweep_block(sweeper *s, uint32_t block) {
    const ptx_flow *flow = s->flow;
    bool closes_cycle = false;
    PTXI_EACH_ITEM (from, flow->graph.predecessors, block)
        closes_cycle |= ptxi_goes_back(flow, *from, block);
    PTXI_EACH_ITEM (value, flow->merges, block)
        sweep_merge(s, *value, closes_cycle);
    PTXI_EACH_IN_BLOCK (instruction, flow, block)
        sweep_instruction(s, instruction);
}

bool ptxi_find_numbers(ptx_flow *flow) {
    sweeper s = {.flow = flow, .must_repeat = true};
    flow->numbers = PTXI_TAKE(&flow->work, flow->values.count, ptxi_number);
    s.changed_in = PTXI_TAKE(&flow->work, flow->values.count, uint8_t);
    if (flow->work.failed)
        return false;
    for (size_t value = flow->instructions[flow->instruction_count].first_value;
         value < flow->values.count; value++)
        if (flow->values.items[value].kind != PTX_SSA_MERGED)
            flow->numbers[value] = entry_number(flow, &flow->values.items[value]);
    for (s.sweep = 1; s.must_repeat && s.sweep <= MOST_SWEEPS; s.sweep++) {
        s.must_repeat = false;
        for (uint32_t i = 0; i < flow->dominators.reached; i++)
            sweep_block(&s, flow->dominators.order[i]);
    }
    return true;
}
