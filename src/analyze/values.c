/* Static single assignment: merges go at the iterated dominance frontier of a register's writes,
 * where it is live, and a walk of the dominator tree then gives each use its value. */
#include "analyze/flow.h"

/* What a register held before a block wrote it. */
typedef struct shadowed {
    uint32_t value;
    uint32_t reg;
    uint32_t block;
} shadowed;

typedef struct namer {
    ptx_flow *flow;
    ptxi_lists frontiers;
    uint32_t *lives;   /* By block: the latest register found live at its start. */
    uint32_t *stack;   /* Of blocks. */
    ptxi_pairs merges; /* Blocks and values. */
    uint32_t *current; /* By register. */
    uint32_t *slot_of; /* By edge: its place among the predecessors of the block that it enters. */
    PTXI_ARRAY(shadowed) log;
    int64_t budget;
} namer;

static bool find_frontiers(namer *n) {
    ptx_flow *flow = n->flow;
    uint32_t *latest = ptxi_take_indices(&flow->work, flow->graph.count);
    ptxi_pairs pairs = {0};
    for (uint32_t block = 0; latest && block < flow->graph.count; block++)
        PTXI_EACH_ITEM (from, flow->graph.predecessors, block)
            for (uint32_t at = *from; at != flow->dominators.parent[block] && latest[at] != block;
                 at = flow->dominators.parent[at]) {
                latest[at] = block;
                if (!ptxi_spend(&n->budget, 1) ||
                    !PTXI_ADD(&flow->work, &pairs, (ptxi_pair){at, block}))
                    return false;
            }
    return ptxi_group(&flow->work, &pairs, flow->graph.count, &n->frontiers);
}

static bool add_merge(namer *n, uint32_t reg, uint32_t block) {
    ptx_flow *flow = n->flow;
    uint32_t value = (uint32_t)flow->values.count;
    uint32_t sources = ptxi_length(flow->graph.predecessors, block);
    ptxi_value merged = {reg, block, PTXI_NONE, (uint32_t)flow->uses.count, PTX_SSA_MERGED};
    if (!ptxi_spend(&n->budget, 4 * (size_t)sources) ||
        !PTXI_ADD(&flow->work, &flow->values, merged) ||
        !PTXI_ADD(&flow->work, &n->merges, (ptxi_pair){block, value}) ||
        !PTXI_RESERVE(&flow->work.growing, &flow->uses, sources))
        return false;
    while (sources--)
        flow->uses.items[flow->uses.count++] =
            (ptxi_use){.reg = reg, .value = PTXI_NONE, .user = value, .role = PTXI_ROLE_MERGED};
    return true;
}

static bool place_merges(namer *n, uint32_t reg) {
    const ptx_flow *flow = n->flow;
    if (!ptxi_length(flow->live_blocks, reg))
        return true;
    uint32_t depth = 0;
    PTXI_EACH_ITEM (block, flow->live_blocks, reg)
        n->lives[*block] = reg;
    PTXI_EACH_ITEM (block, flow->writing_blocks, reg)
        n->stack[depth++] = *block;
    while (depth) {
        uint32_t block = n->stack[--depth];
        if (!ptxi_spend(&n->budget, ptxi_length(n->frontiers, block)))
            return false;
        PTXI_EACH_ITEM (join, n->frontiers, block) {
            if (n->lives[*join] != reg)
                continue;
            n->lives[*join] = PTXI_NONE;
            n->stack[depth++] = *join;
            if (!add_merge(n, reg, *join))
                return false;
        }
    }
    return true;
}

/* Predecessors are listed in the order of their blocks, so counting finds each edge's place. */
static bool find_slots(namer *n) {
    ptx_flow *flow = n->flow;
    ptxi_lists successors = flow->graph.successors;
    uint32_t *seen = PTXI_TAKE(&flow->work, flow->graph.count, uint32_t);
    n->slot_of = ptxi_take_indices(&flow->work, successors.first[flow->graph.count]);
    if (flow->work.failed)
        return false;
    for (uint32_t block = 0; block < flow->graph.count; block++)
        for (uint32_t edge = successors.first[block]; edge < successors.first[block + 1]; edge++)
            if (ptxi_is_reachable(flow, block))
                n->slot_of[edge] = seen[successors.items[edge]]++;
    return true;
}

/* A register that nothing has written yet has its value from the function's entry. That is made on
 * first use and kept in `entry`, since leaving a block undoes its changes to `current`. */
static uint32_t current_value(namer *n, uint32_t *entry, uint32_t reg) {
    ptx_flow *flow = n->flow;
    if (n->current[reg] != PTXI_NONE)
        return n->current[reg];
    if (entry[reg] != PTXI_NONE)
        return entry[reg];
    const ptx_symbol *symbol = ptxi_register_name(flow, reg).symbol;
    bool is_input = flow->parameter_of[reg] != PTXI_NONE ||
                    (symbol && symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER);
    ptxi_value value = {reg, 0, PTXI_NONE, PTXI_NONE, is_input ? PTX_SSA_INPUT : PTX_SSA_UNDEFINED};
    if (PTXI_ADD(&flow->work, &flow->values, value))
        entry[reg] = (uint32_t)flow->values.count - 1;
    return entry[reg];
}

static void define(namer *n, uint32_t value) {
    const ptxi_value *defined = &n->flow->values.items[value];
    n->log.items[n->log.count++] =
        (shadowed){n->current[defined->reg], defined->reg, defined->block};
    n->current[defined->reg] = value;
}

static void name_block(namer *n, uint32_t *entry, uint32_t block) {
    ptx_flow *flow = n->flow;
    while (n->log.count &&
           !ptxi_dominates(&flow->dominators, n->log.items[n->log.count - 1].block, block)) {
        const shadowed *undone = &n->log.items[--n->log.count];
        n->current[undone->reg] = undone->value;
    }
    PTXI_EACH_ITEM (value, flow->merges, block)
        define(n, *value);
    PTXI_EACH_IN_BLOCK (instruction, flow, block) {
        PTXI_EACH_USE (use, flow, instruction)
            use->value = current_value(n, entry, use->reg);
        PTXI_EACH_DEFINITION (value, flow, instruction)
            define(n, value);
    }
    ptxi_lists successors = flow->graph.successors;
    for (uint32_t edge = successors.first[block]; edge < successors.first[block + 1]; edge++)
        PTXI_EACH_ITEM (value, flow->merges, successors.items[edge]) {
            ptxi_use *use = &flow->uses.items[flow->values.items[*value].source + n->slot_of[edge]];
            use->value = current_value(n, entry, use->reg);
        }
}

static bool name_uses(namer *n) {
    ptx_flow *flow = n->flow;
    uint32_t *entry = ptxi_take_indices(&flow->work, flow->registers.names.count);
    n->current = ptxi_take_indices(&flow->work, flow->registers.names.count);
    if (!find_slots(n) || !PTXI_RESERVE(&flow->work.growing, &n->log, flow->values.count + 1))
        return false;
    for (uint32_t i = 0; i < flow->dominators.reached; i++)
        n->stack[flow->dominators.enter[flow->dominators.order[i]]] = flow->dominators.order[i];
    for (uint32_t i = 0; i < flow->dominators.reached; i++)
        name_block(n, entry, n->stack[i]);
    return !flow->work.failed;
}

static bool list_users(ptx_flow *flow) {
    ptxi_pairs pairs = {0};
    pairs.items = PTXI_TAKE(&flow->work, flow->uses.count, ptxi_pair);
    if (!pairs.items)
        return false;
    for (uint32_t use = 0; use < flow->uses.count; use++)
        if (flow->uses.items[use].value != PTXI_NONE)
            pairs.items[pairs.count++] = (ptxi_pair){flow->uses.items[use].value, use};
    return ptxi_group(&flow->work, &pairs, (uint32_t)flow->values.count, &flow->users);
}

bool ptxi_find_values(ptx_flow *flow) {
    namer n = {.flow = flow, .budget = ptxi_budget(flow)};
    n.lives = ptxi_take_indices(&flow->work, flow->graph.count);
    n.stack = ptxi_take_indices(&flow->work, 2 * (size_t)flow->graph.count);
    if (flow->work.failed || !find_frontiers(&n))
        return false;
    for (uint32_t reg = 0; reg < flow->registers.names.count; reg++)
        if (!place_merges(&n, reg))
            return false;
    return ptxi_group(&flow->work, &n.merges, flow->graph.count, &flow->merges) && name_uses(&n) &&
           list_users(flow);
}
