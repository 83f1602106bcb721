/* The public queries about data flow. */
#include "analyze/flow.h"

uint32_t ptx_flow_register_count(const ptx_flow *flow) {
    return ptx_flow_is_complete(flow) ? (uint32_t)flow->registers.names.count : 0;
}

const ptx_symbol *ptx_flow_register_symbol(const ptx_flow *flow, uint32_t reg) {
    return reg < ptx_flow_register_count(flow) ? ptxi_register_name(flow, reg).symbol : NULL;
}

uint32_t ptx_flow_register_index(const ptx_flow *flow, uint32_t reg) {
    return reg < ptx_flow_register_count(flow) ? ptxi_register_name(flow, reg).index : 0;
}

uint32_t ptx_flow_value_count(const ptx_flow *flow) {
    return ptx_flow_is_complete(flow) ? (uint32_t)flow->values.count : 0;
}

static const ptxi_value *value_at(const ptx_flow *flow, uint32_t value) {
    static const ptxi_value none = {PTXI_NONE, PTXI_NONE, PTXI_NONE, PTXI_NONE, PTX_SSA_NONE};
    return value < ptx_flow_value_count(flow) ? &flow->values.items[value] : &none;
}

ptx_ssa_kind ptx_flow_value_kind(const ptx_flow *flow, uint32_t value) {
    return (ptx_ssa_kind)value_at(flow, value)->kind;
}

uint32_t ptx_flow_value_register(const ptx_flow *flow, uint32_t value) {
    return value_at(flow, value)->reg;
}

uint32_t ptx_flow_value_block(const ptx_flow *flow, uint32_t value) {
    return value_at(flow, value)->block;
}

uint32_t ptx_flow_value_instruction(const ptx_flow *flow, uint32_t value) {
    return value_at(flow, value)->instruction;
}

uint32_t ptx_flow_value_source(const ptx_flow *flow, uint32_t value, size_t nth) {
    const ptxi_value *merged = value_at(flow, value);
    if (merged->kind != PTX_SSA_MERGED || nth >= ptx_flow_predecessors(flow, merged->block).count)
        return PTX_NO_INDEX;
    return ptxi_sources(flow, value)[nth].value;
}

static const ptxi_instruction *instruction_at(const ptx_flow *flow, uint32_t instruction) {
    return ptx_flow_is_complete(flow) && instruction < flow->instruction_count
               ? &flow->instructions[instruction]
               : NULL;
}

uint32_t ptx_flow_definition(const ptx_flow *flow, uint32_t instruction, size_t nth) {
    const ptxi_instruction *at = instruction_at(flow, instruction);
    if (!at || nth >= at[1].first_value - at->first_value)
        return PTX_NO_INDEX;
    return at->first_value + (uint32_t)nth;
}

uint32_t ptx_flow_use(const ptx_flow *flow, uint32_t instruction, size_t nth) {
    const ptxi_instruction *at = instruction_at(flow, instruction);
    if (!at || nth >= at[1].first_use - at->first_use)
        return PTX_NO_INDEX;
    return flow->uses.items[at->first_use + nth].value;
}

/* The uses of instructions come before those of merges. */
uint32_t ptx_flow_reader(const ptx_flow *flow, uint32_t value, size_t nth) {
    if (value >= ptx_flow_value_count(flow) || nth >= ptxi_length(flow->users, value))
        return PTX_NO_INDEX;
    const ptxi_use *use = &flow->uses.items[ptxi_items(flow->users, value)[nth]];
    return use->role == PTXI_ROLE_MERGED ? PTX_NO_INDEX : use->user;
}

static bool has_data_flow(const ptx_flow *flow, uint32_t block) {
    return ptx_flow_is_complete(flow) && block < flow->graph.count;
}

ptx_indices ptx_flow_live_in(const ptx_flow *flow, uint32_t block) {
    return has_data_flow(flow, block) ? ptxi_indices(flow->live_in, block) : (ptx_indices){0};
}

uint32_t ptx_flow_peak_pressure(const ptx_flow *flow) {
    return ptx_flow_is_complete(flow) ? flow->peak_pressure : 0;
}

static ptx_variation variation_of(ptxi_taint taint) {
    if (taint & PTXI_TAINT_THREAD)
        return PTX_VARIATION_THREAD;
    return taint ? PTX_VARIATION_UNKNOWN : PTX_VARIATION_UNIFORM;
}

ptx_variation ptx_flow_value_variation(const ptx_flow *flow, uint32_t value) {
    return value < ptx_flow_value_count(flow) ? variation_of(flow->taints[value])
                                              : PTX_VARIATION_UNKNOWN;
}

ptx_variation ptx_flow_branch_variation(const ptx_flow *flow, uint32_t block) {
    return has_data_flow(flow, block) ? variation_of(flow->decisions[block])
                                      : PTX_VARIATION_UNKNOWN;
}
