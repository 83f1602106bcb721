/* Gives each register a slot in the frame, by linear scan. Compilers declare thousands of registers
 * of which few are live at once, and a small frame stays in the host's cache. Only registers of one
 * width share a slot, so that a lane always has the same bytes of it. */
#include "execute/lower/lower.h"

enum {
    WIDTHS = 3, /* Predicates, and registers of 32 and of 64 bits. */
    LARGEST_FRAME = 1 << 30
};

/* Positions count instructions in the order of the code, and each block's start and end. */
typedef struct interval {
    uint32_t first;
    uint32_t last;
    bool is_cleared; /* It may be read before it is written, so it has a slot of its own. */
} interval;

typedef struct scan {
    ptxi_emitter *emitter;
    interval *intervals; /* By register. */
    uint32_t end;        /* Of the positions. */
    uint64_t frame_bytes;
    PTXI_ARRAY(uint32_t) spare[WIDTHS];
} scan;

static uint32_t bytes_of(const ptx_flow *flow, uint32_t reg) {
    const ptx_symbol *symbol = ptxi_register_name(flow, reg).symbol;
    if (!symbol || ptxi_space_of(symbol) != PTX_REG)
        return 0;
    unsigned length = symbol->variable->vector ? symbol->variable->vector : 1;
    return length * ptxi_register_bytes(ptx_type_bits(symbol->variable->type));
}

static void extend(scan *s, uint32_t reg, uint32_t position) {
    interval *own = &s->intervals[reg];
    own->first = own->first && own->first < position ? own->first : position;
    own->last = own->last > position ? own->last : position;
}

static void scan_block(scan *s, uint32_t block) {
    const ptx_flow *flow = &s->emitter->flow;
    s->end++;
    PTXI_EACH_ITEM (reg, flow->live_in, block)
        extend(s, *reg, s->end);
    PTXI_EACH_IN_BLOCK (instruction, flow, block) {
        s->end++;
        PTXI_EACH_USE (use, flow, instruction)
            extend(s, use->reg, s->end);
        PTXI_EACH_DEFINITION (value, flow, instruction)
            extend(s, flow->values.items[value].reg, s->end);
    }
    s->end++;
    PTXI_EACH_ITEM (next, flow->graph.successors, block)
        PTXI_EACH_ITEM (reg, flow->live_in, *next)
            extend(s, *reg, s->end);
}

static void find_intervals(scan *s) {
    const ptxi_emitter *e = s->emitter;
    const ptx_flow *flow = &e->flow;
    for (uint32_t reg = 0; reg < flow->registers.names.count; reg++)
        s->intervals[reg].is_cleared = !e->has_liveness;
    if (!e->has_liveness)
        return;
    for (uint32_t i = 0; i < e->order_count; i++)
        scan_block(s, e->order[i]);
    for (size_t i = 0; i < flow->values.count; i++)
        if (flow->values.items[i].kind == PTX_SSA_UNDEFINED ||
            flow->values.items[i].kind == PTX_SSA_INPUT)
            s->intervals[flow->values.items[i].reg].is_cleared = true;
    /* A func may end with no ret, which is what reads its results. */
    PTXI_EACH_PARAMETER (result, &flow->function->results) {
        uint32_t reg = ptxi_find_number(&flow->registers, (ptxi_symbol_item){result, 0});
        if (reg != PTXI_NONE)
            s->intervals[reg].is_cleared = true;
    }
}

static uint32_t new_slot(scan *s, uint32_t bytes) {
    return (uint32_t)ptxi_place_bytes(&s->frame_bytes, bytes,
                                      bytes < PTXI_NARROW_BYTES ? PTXI_PREDICATE_BYTES
                                                                : PTXI_NARROW_BYTES);
}

/* Which registers it may share with, or WIDTHS for none. */
static unsigned width_of(const ptx_flow *flow, uint32_t reg) {
    const ptx_variable *variable = ptxi_register_name(flow, reg).symbol->variable;
    unsigned bits = ptx_type_bits(variable->type);
    return variable->vector || bits > 64 ? WIDTHS : (bits > 1) + (bits > 32);
}

static void share_slots(scan *s) {
    ptx_flow *flow = &s->emitter->flow;
    uint32_t *slots = s->emitter->slots;
    ptxi_pairs pairs = {0};
    ptxi_lists
        events; /* At 2n, the registers that begin at position n; at 2n + 1, those that end. */
    for (uint32_t reg = 0; reg < flow->registers.names.count; reg++)
        if (bytes_of(flow, reg) && !s->intervals[reg].is_cleared) {
            (void)PTXI_ADD(&flow->work, &pairs, (ptxi_pair){2 * s->intervals[reg].first, reg});
            (void)PTXI_ADD(&flow->work, &pairs, (ptxi_pair){2 * s->intervals[reg].last + 1, reg});
        }
    if (!ptxi_group(&flow->work, &pairs, 2 * s->end + 2, &events))
        return;
    for (uint32_t event = 0; event < 2 * s->end + 2; event++)
        PTXI_EACH_ITEM (reg, events, event) {
            unsigned width = width_of(flow, *reg);
            if (event % 2 == 0)
                slots[*reg] = width < WIDTHS && s->spare[width].count
                                  ? s->spare[width].items[--s->spare[width].count]
                                  : new_slot(s, bytes_of(flow, *reg));
            else if (width < WIDTHS)
                (void)PTXI_ADD(&flow->work, &s->spare[width], slots[*reg]);
        }
}

/* The carry flag is the register with no symbol. */
static void list_unwritten(ptxi_emitter *e, uint32_t reg, ptxi_unwritten_register *to) {
    ptxi_symbol_item item = ptxi_register_name(&e->flow, reg);
    ptxi_decoded *site = ptxi_new_decoded(e, &ptxi_runs_nothing);
    ptxi_phrase name =
        ptxi_phrase_of("%s", item.symbol ? ptxi_name_of(item.symbol) : "the carry flag");
    if (item.symbol && ptxi_is_range(item.symbol))
        ptxi_say(&name, "%u", item.index);
    char *text = PTXI_KEEP(e->lowering, strlen(name.text) + 1, char);
    if (ptxi_has_failed(e))
        return;
    site->detail = memcpy(text, name.text, strlen(name.text) + 1);
    site->statement = item.symbol ? item.symbol->statement : NULL;
    *to = (ptxi_unwritten_register){item.symbol ? ptxi_register_ref(e, item.symbol, item.index)
                                                : (ptxi_ref){.at = PTXI_CARRY_AT, .bits = 1},
                                    site->site};
}

/* A vector register is written a part at a time, so it would always seem to be one. */
static bool is_unwritten(const ptx_flow *flow, const ptxi_value *value) {
    const ptx_symbol *symbol = ptxi_register_name(flow, value->reg).symbol;
    return value->kind == PTX_SSA_UNDEFINED &&
           (!symbol || (bytes_of(flow, value->reg) && !symbol->variable->vector));
}

static void find_unwritten(ptxi_emitter *e) {
    const ptx_flow *flow = &e->flow;
    uint32_t count = 0;
    for (size_t i = 0; i < flow->values.count; i++)
        count += is_unwritten(flow, &flow->values.items[i]);
    ptxi_unwritten_register *list =
        count ? PTXI_KEEP(e->lowering, count, ptxi_unwritten_register) : NULL;
    e->routine->unwritten = list;
    for (size_t i = 0; list && i < flow->values.count; i++)
        if (is_unwritten(flow, &flow->values.items[i]))
            list_unwritten(e, flow->values.items[i].reg, &list[e->routine->unwritten_count++]);
}

void ptxi_assign_slots(ptxi_emitter *e) {
    ptx_flow *flow = &e->flow;
    size_t count = flow->registers.names.count;
    scan s = {.emitter = e, .frame_bytes = PTXI_CARRY_AT + PTXI_PREDICATE_BYTES};
    s.intervals = PTXI_TAKE(&flow->work, count + 1, interval);
    e->slots = PTXI_TAKE(&flow->work, count + 1, uint32_t);
    if (flow->work.failed)
        return;
    find_intervals(&s);
    for (uint32_t reg = 0; reg < count; reg++)
        if (s.intervals[reg].is_cleared && bytes_of(flow, reg))
            e->slots[reg] = new_slot(&s, bytes_of(flow, reg));
    e->routine->cleared_bytes = (uint32_t)s.frame_bytes;
    share_slots(&s);
    e->routine->frame_bytes = e->temporaries_at =
        (uint32_t)ptxi_place_bytes(&s.frame_bytes, 0, PTXI_NARROW_BYTES);
    flow->work.failed |= s.frame_bytes > LARGEST_FRAME;
    if (e->has_liveness)
        find_unwritten(e);
}
