/* Runs the passes, and answers the public queries about control flow. */
#include "analyze/flow.h"

void ptxi_start_flow(ptx_flow *flow, const ptx_module *module, const ptx_function *function,
                     const ptxi_callee *const *callees) {
    ptxi_bound block = ptxi_block_bound(function);
    *flow = (ptx_flow){.function = function,
                       .callees = callees,
                       .block = block.product ? block : (ptxi_bound){0},
                       .address_bits = ptx_module_address_size(module) == 64 ? 64 : 32};
    ptxi_work_init(&flow->work, &module->arena.allocator);
}

bool ptxi_analyze(ptx_flow *flow, const ptx_module *module, const ptx_function *function,
                  const ptxi_callee *const *callees) {
    ptxi_start_flow(flow, module, function, callees);
    flow->is_complete = ptxi_find_blocks(flow) && ptxi_find_loops(flow) &&
                        ptxi_find_registers(flow) && ptxi_find_liveness(flow) &&
                        ptxi_find_values(flow) && ptxi_find_pressure(flow) &&
                        ptxi_find_numbers(flow) && ptxi_find_taints(flow);
    return !flow->work.failed;
}

ptx_status ptx_flow_new(const ptx_module *module, const ptx_function *function, ptx_flow **flow) {
    if (flow)
        *flow = NULL;
    if (!module || !ptx_function_is_defined(function) || !flow)
        return PTX_ERROR_ARGUMENT;
    ptx_flow *made = ptxi_allocate(&module->arena.allocator, 1, sizeof *made);
    if (!made || !ptxi_analyze(made, module, function, NULL)) {
        ptx_flow_free(made);
        return PTX_ERROR_MEMORY;
    }
    *flow = made;
    return PTX_OK;
}

void ptx_flow_free(ptx_flow *flow) {
    if (!flow)
        return;
    ptx_allocator allocator = flow->work.arena.allocator;
    ptxi_arena_free(&flow->work.arena);
    ptxi_release(&allocator, flow, 1, sizeof *flow);
}

bool ptx_flow_is_complete(const ptx_flow *flow) {
    return flow && flow->is_complete;
}

ptx_flow_gap ptx_flow_gap_of(const ptx_flow *flow) {
    if (!flow || flow->is_complete)
        return PTX_FLOW_GAP_NONE;
    if (!flow->has_every_edge)
        return PTX_FLOW_GAP_TOO_MANY_EDGES;
    return flow->is_valid ? PTX_FLOW_GAP_TOO_MANY_VALUES : PTX_FLOW_GAP_INVALID_CODE;
}

uint32_t ptx_flow_instruction_count(const ptx_flow *flow) {
    return flow ? flow->instruction_count : 0;
}

const ptx_statement *ptx_flow_instruction(const ptx_flow *flow, uint32_t instruction) {
    return instruction < ptx_flow_instruction_count(flow)
               ? flow->instructions[instruction].statement
               : NULL;
}

uint32_t ptx_flow_instruction_block(const ptx_flow *flow, uint32_t instruction) {
    return instruction < ptx_flow_instruction_count(flow) ? flow->instructions[instruction].block
                                                          : PTX_NO_INDEX;
}

uint32_t ptx_flow_block_count(const ptx_flow *flow) {
    return flow ? flow->graph.count : 0;
}

static bool has_block(const ptx_flow *flow, uint32_t block) {
    return block < ptx_flow_block_count(flow);
}

uint32_t ptx_flow_block_first(const ptx_flow *flow, uint32_t block) {
    return has_block(flow, block) ? flow->blocks[block].first : PTX_NO_INDEX;
}

uint32_t ptx_flow_block_length(const ptx_flow *flow, uint32_t block) {
    return has_block(flow, block) ? flow->blocks[block + 1].first - flow->blocks[block].first : 0;
}

const ptx_symbol *ptx_flow_block_label(const ptx_flow *flow, uint32_t block) {
    return has_block(flow, block) ? flow->blocks[block].label : NULL;
}

bool ptx_flow_is_reachable(const ptx_flow *flow, uint32_t block) {
    return has_block(flow, block) && ptxi_is_reachable(flow, block);
}

ptx_indices ptx_flow_successors(const ptx_flow *flow, uint32_t block) {
    return has_block(flow, block) ? ptxi_indices(flow->graph.successors, block) : (ptx_indices){0};
}

ptx_indices ptx_flow_predecessors(const ptx_flow *flow, uint32_t block) {
    return has_block(flow, block) ? ptxi_indices(flow->graph.predecessors, block)
                                  : (ptx_indices){0};
}

ptx_edge_kind ptx_flow_edge_kind(const ptx_flow *flow, uint32_t block, size_t nth) {
    ptx_indices successors = ptx_flow_successors(flow, block);
    if (nth >= successors.count)
        return PTX_EDGE_NONE;
    uint32_t last = ptxi_last_instruction(flow, block);
    if (last == PTXI_NONE ||
        (ptxi_guard(flow->instructions[last].statement) && successors.items[nth] == block + 1))
        return PTX_EDGE_NEXT;
    uint32_t effects = flow->instructions[last].effects;
    return effects & PTX_EFFECT_BRANCH   ? PTX_EDGE_BRANCH
           : effects & PTX_EFFECT_RETURN ? PTX_EDGE_RETURN
           : effects & PTX_EFFECT_EXIT   ? PTX_EDGE_EXIT
                                         : PTX_EDGE_NEXT;
}

uint32_t ptx_flow_dominator(const ptx_flow *flow, uint32_t block) {
    return has_block(flow, block) ? flow->dominators.parent[block] : PTX_NO_INDEX;
}

uint32_t ptx_flow_post_dominator(const ptx_flow *flow, uint32_t block) {
    return has_block(flow, block) ? flow->post_dominators.parent[block] : PTX_NO_INDEX;
}

bool ptx_flow_dominates(const ptx_flow *flow, uint32_t block, uint32_t other) {
    return has_block(flow, block) && has_block(flow, other) &&
           ptxi_dominates(&flow->dominators, block, other);
}

bool ptx_flow_post_dominates(const ptx_flow *flow, uint32_t block, uint32_t other) {
    return has_block(flow, block) && has_block(flow, other) &&
           ptxi_dominates(&flow->post_dominators, block, other);
}
