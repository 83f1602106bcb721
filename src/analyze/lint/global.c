/* Advice on global accesses: no-bounds-check and uncoalesced-access. */
#include "analyze/lint/linter.h"

/* The axes that a condition limits. One that depends on the thread in some other way may limit
 * any. */
static ptxi_taint axes_limited_by(ptxi_taint condition) {
    if (condition & PTXI_TAINT_AXES)
        return condition & PTXI_TAINT_AXES;
    return condition ? PTXI_TAINT_AXES : 0;
}

/* By block: the axes that a condition limits on every way there. */
static ptxi_taint *find_limited_axes(ptx_flow *flow) {
    ptxi_taint *limited = PTXI_TAKE(&flow->work, flow->graph.count, ptxi_taint);
    for (uint32_t i = 1; limited && i < flow->dominators.reached; i++) {
        uint32_t block = flow->dominators.order[i];
        uint32_t above = flow->dominators.parent[block];
        limited[block] = PTXI_TAINT_AXES;
        PTXI_EACH_ITEM (from, flow->graph.predecessors, block)
            if (!ptxi_goes_back(flow, *from, block))
                limited[block] &= limited[*from] | axes_limited_by(flow->decisions[*from]);
        if (ptxi_dominates(&flow->post_dominators, block, above))
            limited[block] = limited[above];
    }
    return limited;
}

static bool is_within_variable(const ptxi_access *access) {
    const ptx_symbol *variable = ptxi_variable_of(&access->address);
    return variable && access->address.low >= 0 &&
           (uint64_t)access->address.high < ptx_variable_bytes(variable->variable);
}

static void check_limit(ptxi_linter *l, const ptxi_access *access, const ptxi_taint *limited) {
    const ptx_flow *flow = l->flow;
    uint32_t value = ptxi_value_read(flow, access->instruction, access->operand);
    uint32_t guard = ptxi_guard_value(flow, access->instruction);
    if (value == PTXI_NONE || !access->bytes || is_within_variable(access))
        return;
    ptxi_taint open = flow->taints[value] & PTXI_TAINT_AXES;
    open &= ~limited[flow->instructions[access->instruction].block];
    open &= ~axes_limited_by(guard == PTXI_NONE ? 0 : flow->taints[guard]);
    if (!open || !ptxi_wants(l, PTXI_CODE_NO_BOUNDS_CHECK, access->statement))
        return;
    ptxi_finding(l, PTXI_CODE_NO_BOUNDS_CHECK, ptxi_access_span(flow, access),
                 "this address comes from %%tid.%c, and no comparison limits it",
                 "xyz"[__builtin_ctz(open / PTXI_TAINT_X)]);
    ptxi_help(&l->report, "skip the threads whose index is not below the length of the data");
}

static void check_stride(ptxi_linter *l, const ptxi_access *access) {
    int64_t stride = access->address.stride;
    uint32_t bytes = access->bytes ? access->bytes : access->alignment;
    l->summary.global_accesses++;
    if (stride == PTXI_NO_STRIDE || !bytes)
        return;
    stride = stride < 0 ? -stride : stride;
    if (stride <= bytes) {
        l->summary.coalesced_accesses++;
        return;
    }
    l->summary.uncoalesced_accesses++;
    if (!ptxi_wants(l, PTXI_CODE_UNCOALESCED_ACCESS, access->statement))
        return;
    ptxi_finding(l, PTXI_CODE_UNCOALESCED_ACCESS, ptxi_access_span(l->flow, access),
                 "neighbouring threads access %u bytes each, but %" PRId64 " bytes apart", bytes,
                 stride);
    ptxi_help(&l->report, "give consecutive threads consecutive elements, or use a vector access");
}

void ptxi_lint_global_accesses(ptxi_linter *l) {
    const ptxi_taint *limited = find_limited_axes(l->flow);
    for (size_t i = 0; limited && i < l->accesses.count; i++) {
        const ptxi_access *access = &l->accesses.items[i];
        if (ptxi_space_reached(l->flow, access) != PTX_GLOBAL ||
            access->effects & PTX_EFFECT_ASYNC_PROXY)
            continue;
        check_limit(l, access, limited);
        check_stride(l, access);
    }
}
