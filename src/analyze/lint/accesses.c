/* Lists the memory accesses of a function, with what is known of each address. */
#include "analyze/lint/linter.h"

#include "isa/isa.h"

enum {
    MEMORY = PTX_ACCESS_LOAD | PTX_ACCESS_STORE,
    BULK_ALIGNMENT = 16,
    MATRIX_ROW_BYTES = 16,
    MBARRIER_BYTES = 8,
    WIDEST_VECTOR = 32,
    DESCRIPTOR_SEARCH = 32
};

/* A copy's size follows its two addresses. A tensor copy has none. */
static uint32_t copied_bytes(const ptx_flow *flow, uint32_t step) {
    const ptxi_step *at = &flow->steps[step];
    if (at->signature->count < 3 || at->signature->operands[2].spec->shape != PTXI_SHAPE_VALUE)
        return 0;
    ptxi_number size =
        ptxi_operand_number(flow, flow->numbers, step, &ptxi_operands(at->statement)[2]);
    return ptxi_is_constant(&size) && size.low > 0 && size.low <= INT32_MAX ? (uint32_t)size.low
                                                                            : 0;
}

static void measure(const ptx_flow *flow, ptxi_access *access, size_t nth) {
    const ptxi_step *step = &flow->steps[access->step];
    uint32_t effects = step->effects;
    if (access->is_signal) {
        access->bytes = access->alignment = MBARRIER_BYTES;
    } else if (effects & PTX_EFFECT_COPY_GROUP) {
        access->alignment = copied_bytes(flow, access->step);
        /* Further operands may cut the source short. */
        access->bytes = nth == 0 || step->signature->count == 3 ? access->alignment : 0;
    } else if (effects & PTX_EFFECT_ASYNC_PROXY) {
        access->bytes = copied_bytes(flow, access->step);
        access->alignment = access->space ? BULK_ALIGNMENT : 0;
    } else if (!(effects & PTX_EFFECT_COLLECTIVE)) {
        access->bytes = ptxi_data_bytes(step);
        access->alignment = access->bytes <= WIDEST_VECTOR ? access->bytes : 0;
    } else if (ptx_instruction_has(step->statement, PTX_M8N8)) {
        access->alignment = MATRIX_ROW_BYTES;
    }
}

static bool is_signal(const ptxi_step *step, size_t nth) {
    return step->effects & PTX_EFFECT_MBARRIER &&
           (!(step->effects & PTX_EFFECT_ASYNC) ||
            (nth && step->signature->operands[nth].spec->access & PTX_ACCESS_STORE));
}

static ptxi_access access_of(const ptx_flow *flow, uint32_t step) {
    return (ptxi_access){.statement = flow->steps[step].statement,
                         .step = step,
                         .effects = flow->steps[step].effects};
}

static void add_address(ptxi_linter *l, uint32_t step, size_t nth) {
    const ptx_flow *flow = l->flow;
    const ptxi_expectation *expected = &flow->steps[step].signature->operands[nth];
    ptxi_access access = access_of(flow, step);
    access.operand = &ptxi_operands(access.statement)[nth];
    access.address = ptxi_operand_number(flow, flow->numbers, step, access.operand);
    access.space = (uint16_t)ptxi_base_space(expected->space);
    access.access = expected->spec->access & MEMORY;
    access.is_signal = is_signal(&flow->steps[step], nth);
    /* A variable that a generic access names stands for its generic address. */
    const ptx_symbol *symbol = ptx_operand_symbol(access.operand);
    if (!access.space && (!symbol || ptxi_space_of(symbol) != PTX_REG))
        access.address.flags |= PTXI_NUMBER_GENERIC;
    measure(flow, &access, nth);
    (void)PTXI_ADD(&l->flow->work, &l->accesses, access);
}

/* The nearest shared address among what a value is computed from, or NULL. */
static const ptxi_number *address_behind(const ptx_flow *flow, uint32_t value) {
    uint32_t queue[DESCRIPTOR_SEARCH] = {value};
    for (uint32_t at = 0, count = 1; at < count; at++) {
        const ptxi_number *number = &flow->numbers[queue[at]];
        uint32_t step = flow->values.items[queue[at]].step;
        if (number->space == PTX_SHARED && number->base)
            return number;
        if (step == PTXI_NONE || flow->steps[step].effects)
            continue;
        PTXI_EACH_USE (use, flow, step)
            if (count < DESCRIPTOR_SEARCH)
                queue[count++] = use->value;
    }
    return NULL;
}

/* Matrix instructions name shared memory by 64-bit descriptors. */
static void add_descriptor(ptxi_linter *l, uint32_t step, size_t nth) {
    const ptx_flow *flow = l->flow;
    ptxi_access access = access_of(flow, step);
    uint32_t value = ptxi_value_read(flow, step, &ptxi_operands(access.statement)[nth]);
    const ptxi_number *address = value == PTXI_NONE ? NULL : address_behind(flow, value);
    if (!address)
        return;
    access.address = *address;
    access.address.flags &= ~PTXI_NUMBER_GENERIC;
    access.space = PTX_SHARED;
    access.access = PTX_ACCESS_LOAD;
    (void)PTXI_ADD(&l->flow->work, &l->accesses, access);
}

static void add_accesses(ptxi_linter *l, uint32_t step) {
    const ptxi_step *at = &l->flow->steps[step];
    for (size_t i = 0; i < at->signature->count; i++) {
        const ptxi_expectation *expected = &at->signature->operands[i];
        if (expected->spec->shape == PTXI_SHAPE_ADDRESS && expected->spec->access & MEMORY)
            add_address(l, step, i);
        else if (at->effects & PTX_EFFECT_ASYNC_PROXY && at->effects & PTX_EFFECT_LOAD &&
                 expected->spec->shape == PTXI_SHAPE_VALUE && ptx_type_bits(expected->type) == 64)
            add_descriptor(l, step, i);
    }
}

bool ptxi_list_accesses(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    for (uint32_t step = 0; step < flow->step_count; step++)
        if (flow->steps[step].effects & (PTX_EFFECT_LOAD | PTX_EFFECT_STORE) &&
            ptxi_is_reachable(flow, flow->steps[step].block))
            add_accesses(l, step);
    return !flow->work.failed;
}

ptxi_span ptxi_access_span(const ptx_flow *flow, const ptxi_access *access) {
    return access->operand ? ptxi_operand_span(access->statement, access->operand)
                           : ptxi_step_span(flow, access->step);
}

ptx_modifier ptxi_space_reached(const ptx_flow *flow, const ptxi_access *access) {
    if (access->space || access->address.space)
        return access->space ? access->space : access->address.space;
    bool is_argument = access->address.flags & PTXI_NUMBER_POINTEE;
    return is_argument && flow->function->kind == PTX_FUNCTION_ENTRY ? PTX_GLOBAL
                                                                     : PTX_MODIFIER_NONE;
}

const ptxi_witness *ptxi_ask(ptxi_linter *l, ptxi_question question) {
    if (!l->trials)
        l->trials = ptxi_trials_new(l->flow);
    return l->trials ? ptxi_find_witness(l->trials, &question) : NULL;
}

void ptxi_note_callee(ptxi_linter *l, const ptxi_access *access) {
    if (access->statement != ptxi_statement_at(l->flow, access->step))
        ptxi_note(&l->report, ptxi_statement_span(access->statement),
                  "the call passes the address to this %s", ptxi_text_of(access->statement));
}
