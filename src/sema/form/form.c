#include "sema/form/operand.h"

/* ---- What the description's expressions can ask about operands ---- */

static const ptx_operand *numbered(const ptxi_expectation *expected, const ptx_operand *operands,
                                   size_t count, unsigned number) {
    for (size_t i = 0; i < count; i++) {
        if (expected[i].spec->number == number)
            return &operands[i];
        if (!expected[i].items)
            continue;
        /* A tuple of one is read as an address, which then stands for its item too. */
        const ptx_operand *items = ptxi_has_items(&operands[i]) ? operands[i].items : &operands[i];
        const ptx_operand *found = numbered(expected[i].items, items, expected[i].length, number);
        if (found)
            return found;
    }
    return NULL;
}

static int64_t fact_of(const ptx_operand *operand, ptxi_fact fact) {
    if (fact == PTXI_FACT_IS_PAIR)
        return operand->kind == PTX_OPERAND_PAIR && operand->items[1].kind != PTX_OPERAND_SINK;
    if (operand->kind == PTX_OPERAND_PAIR || operand->kind == PTX_OPERAND_ELEMENT ||
        (operand->kind == PTX_OPERAND_VECTOR && fact == PTXI_FACT_WIDTH))
        operand = operand->items;
    const ptx_symbol *symbol = ptx_operand_symbol(operand);
    unsigned length = 0;
    ptx_modifier type = symbol ? ptxi_register_type(symbol, &length) : PTX_MODIFIER_NONE;
    switch (fact) {
    case PTXI_FACT_IS_REG:
        return type != PTX_MODIFIER_NONE;
    case PTXI_FACT_IS_CONST:
        return ptxi_is_literal(operand);
    case PTXI_FACT_IS_SYMBOL:
        return symbol && !type;
    case PTXI_FACT_IS_SINK:
        return operand->kind == PTX_OPERAND_SINK;
    case PTXI_FACT_IS_NEGATED:
        return (operand->flags & (PTX_FLAG_NOT | PTX_FLAG_MINUS)) != 0;
    case PTXI_FACT_IS_SELECTED:
        return PTX_SELECTOR_UNIT(ptx_operand_selector(operand)) > PTX_SELECT_COMPONENT;
    case PTXI_FACT_WIDTH:
        return ptx_type_bits(type);
    default:
        return (int64_t)ptx_operand_bits(operand);
    }
}

const ptx_operand *ptxi_numbered_operand(const ptxi_instance *instance, unsigned number) {
    return numbered(instance->signature->operands, ptxi_operands(instance->instruction),
                    instance->signature->count, number);
}

static int64_t answer(const void *instance, ptxi_fact fact, unsigned number) {
    const ptx_operand *operand = ptxi_numbered_operand(instance, number);
    return operand ? fact_of(operand, fact) : 0;
}

ptxi_binding ptxi_binding_of(const ptxi_instance *instance) {
    return (ptxi_binding){instance->instruction->mnemonic->words, instance->signature->slots,
                          instance->signature->present, answer, instance};
}

/* ---- Choosing the form ---- */

bool ptxi_fit_rules(const ptx_statement *instruction, const ptxi_signature *signature,
                    ptxi_match *match) {
    ptxi_instance instance = {instruction, signature};
    ptxi_binding binding = ptxi_binding_of(&instance);
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, signature->form->operand_rules) {
        if (rule->kind == PTXI_RULE_REQUIRE && !ptxi_holds(rule->condition, &binding)) {
            match->rule = rule;
            match->index = signature->count;
            return ptxi_mismatch(match, PTXI_FAULT_RULE, NULL, NULL, 0);
        }
    }
    return true;
}

/* How far matching got. An operand of the wrong shape says least about which form was meant. */
static size_t progress(const ptxi_match *match) {
    bool is_other_shape =
        match->fault == PTXI_FAULT_SHAPE || (match->fault == PTXI_FAULT_LENGTH && !match->found);
    return 2 * match->index + !is_other_shape;
}

ptxi_match ptxi_closest_mismatch(const ptx_statement *instruction) {
    ptxi_match best = {0};
    for (const ptxi_signature *s = instruction->mnemonic->signatures; s; s = s->next) {
        ptxi_match match = {.signature = s};
        if (s->count == instruction->operand_count && !ptxi_fit_signature(instruction, s, &match) &&
            (!best.signature || progress(&match) > progress(&best)))
            best = match;
    }
    return best;
}

static bool looks_like(const ptxi_expectation *expected, const ptx_operand *operand) {
    switch (expected->spec->shape) {
    case PTXI_SHAPE_VECTOR:
        return expected->length == (operand->kind == PTX_OPERAND_VECTOR ? operand->count : 1);
    case PTXI_SHAPE_ADDRESS:
    case PTXI_SHAPE_TUPLE:
        return operand->kind == PTX_OPERAND_ADDRESS || operand->kind == PTX_OPERAND_TUPLE;
    default:
        return operand->kind != PTX_OPERAND_VECTOR && operand->kind != PTX_OPERAND_ADDRESS;
    }
}

/* To forget an operand or two is likelier than to write one of another shape. */
static size_t unlikeness(const ptx_statement *instruction, const ptxi_signature *signature) {
    size_t given = instruction->operand_count;
    size_t cost = given < signature->count ? signature->count - given : given - signature->count;
    for (size_t i = 0; i < given && i < signature->count; i++)
        cost += looks_like(&signature->operands[i], &ptxi_operands(instruction)[i]) ? 0 : 3;
    return cost;
}

const ptxi_signature *ptxi_likeliest_signature(const ptx_statement *instruction) {
    const ptxi_signature *best = instruction->mnemonic->signatures;
    for (const ptxi_signature *s = best; s; s = s->next)
        if (unlikeness(instruction, s) < unlikeness(instruction, best))
            best = s;
    return best;
}

const ptxi_signature *ptxi_form_of(const ptx_statement *instruction) {
    const ptxi_signature *first = instruction->mnemonic->signatures;
    /* A lone signature is the answer whether the operands fit it or only come closest to it. */
    if (first && !first->next)
        return first->count == instruction->operand_count ? first : NULL;
    ptxi_match match;
    const ptxi_signature *signature = ptxi_match_form(instruction, &match);
    return signature ? signature : ptxi_closest_mismatch(instruction).signature;
}

static bool reads_value(const ptxi_expectation *expected, const ptx_operand *operand) {
    return ptxi_is_literal(operand) &&
           (expected->spec->values.count ||
            ptxi_loses_value(operand->kind, 1, (ptx_modifier)expected->type));
}

ptxi_evidence ptxi_judged_by(const ptx_statement *instruction) {
    ptxi_evidence evidence = PTXI_BY_SHAPE;
    for (const ptxi_signature *s = instruction->mnemonic->signatures; s; s = s->next)
        for (size_t i = 0; s->count == instruction->operand_count && i < s->count; i++) {
            if (s->form->checks.count || s->form->registers ||
                s->operands[i].space == PTX_PARAM_FUNC)
                return PTXI_BY_CONTEXT;
            if (s->form->operand_rules.count ||
                reads_value(&s->operands[i], &ptxi_operands(instruction)[i]))
                evidence = PTXI_BY_VALUES;
        }
    return evidence;
}
