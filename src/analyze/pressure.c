/* The peak of register pressure. */
#include "analyze/flow.h"

/* The registers that are live at one point of a backward walk through a block. */
typedef struct live_set {
    const ptx_flow *flow;
    uint8_t *words;  /* By register. */
    uint32_t *block; /* By register: the block being walked, if it is in the set. */
    uint32_t total;
} live_set;

static uint8_t words_of(const ptx_symbol *symbol) {
    if (!symbol || ptxi_space_of(symbol) != PTX_REG || symbol->variable->type == PTX_PRED)
        return 0;
    unsigned lanes = symbol->variable->vector ? symbol->variable->vector : 1;
    return (uint8_t)((ptx_type_bits(symbol->variable->type) * lanes + 31) / 32);
}

static void insert(live_set *set, uint32_t block, uint32_t reg) {
    set->total += set->block[reg] == block ? 0 : set->words[reg];
    set->block[reg] = block;
}

static uint32_t peak_in(live_set *set, uint32_t block) {
    const ptx_flow *flow = set->flow;
    set->total = 0;
    PTXI_EACH_ITEM (next, flow->graph.successors, block)
        PTXI_EACH_ITEM (reg, flow->live_in, *next)
            insert(set, block, *reg);
    uint32_t peak = set->total;
    for (uint32_t instruction = flow->blocks[block + 1].first;
         instruction-- > flow->blocks[block].first;) {
        PTXI_EACH_DEFINITION (value, flow, instruction) {
            uint32_t reg = flow->values.items[value].reg;
            set->total -= set->block[reg] == block ? set->words[reg] : 0;
            set->block[reg] = PTXI_NONE;
        }
        PTXI_EACH_USE (use, flow, instruction)
            if (flow->values.items[use->value].kind != PTX_SSA_UNDEFINED)
                insert(set, block, use->reg);
        peak = set->total > peak ? set->total : peak;
    }
    return peak;
}

bool ptxi_find_pressure(ptx_flow *flow) {
    size_t count = flow->registers.names.count;
    live_set set = {.flow = flow};
    set.words = PTXI_TAKE(&flow->work, count, uint8_t);
    set.block = ptxi_take_indices(&flow->work, count);
    if (flow->work.failed)
        return false;
    for (uint32_t reg = 0; reg < count; reg++)
        set.words[reg] = words_of(ptxi_register_name(flow, reg).symbol);
    for (uint32_t i = 0; i < flow->dominators.reached; i++) {
        uint32_t peak = peak_in(&set, flow->dominators.order[i]);
        flow->peak_pressure = peak > flow->peak_pressure ? peak : flow->peak_pressure;
    }
    return true;
}
