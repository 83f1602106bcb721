/* The description's `require`, `needs` and `removed`, applied to one instruction. */
#include "support/phrase.h"
#include "validate/instruction/fit.h"

typedef struct matched {
    const ptx_statement *instruction;
    const ptxi_signature *signature;
} matched;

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

static int64_t answer(const void *context, ptxi_fact fact, unsigned number) {
    const matched *m = context;
    const ptx_operand *operand = numbered(m->signature->operands, ptxi_operands(m->instruction),
                                          m->signature->count, number);
    return operand ? fact_of(operand, fact) : 0;
}

static ptxi_binding bind(const matched *m) {
    return (ptxi_binding){m->instruction->mnemonic->words, m->signature->slots,
                          m->signature->present, answer, m};
}

const ptxi_rule *ptxi_broken_operand_rule(const ptxi_validator *v,
                                          const ptxi_signature *signature) {
    matched m = {v->report.statement, signature};
    ptxi_binding binding = bind(&m);
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, signature->form->operand_rules)
        if (rule->kind == PTXI_RULE_REQUIRE && !ptxi_holds(rule->condition, &binding))
            return rule;
    return NULL;
}

/* In a message, byte 1 and a letter stand for the modifier in a slot. */
static ptxi_phrase message_of(const ptxi_rule *rule, const uint16_t *slots) {
    ptxi_phrase message = {0};
    for (const char *at = ptxi_text(rule->message); *at;) {
        int length = (int)strcspn(at, "\1");
        ptxi_say(&message, "%.*s", length, at);
        at += length;
        if (*at) {
            const char *name = ptx_modifier_name((ptx_modifier)slots[at[1] - 'A']);
            ptxi_say(&message, "%s", name ? name : "");
            at += 2;
        }
    }
    return message;
}

void ptxi_report_rule(ptxi_validator *v, const ptxi_rule *rule, const uint16_t *slots) {
    const ptx_statement *instruction = v->report.statement;
    ptxi_phrase message = message_of(rule, slots);
    /* What follows a semicolon is advice. */
    char *advice = strstr(message.text, "; ");
    if (advice)
        *advice = '\0';
    ptxi_error(&v->report, ptxi_mnemonic_span(v), PTXI_CODE_INSTRUCTION_RULE, "%s: %s",
               instruction->mnemonic->text, message.text);
    if (advice)
        ptxi_help(&v->report, "%s", advice + 2);
}

/* The modifier without which a condition would not hold, or 0. */
static ptx_modifier culprit(ptxi_expression condition, ptxi_binding binding) {
    ptx_mnemonic words = binding.words;
    const uint16_t *filled = binding.slots;
    for (size_t i = 0; condition && i < words.modifier_count; i++) {
        ptx_modifier others[PTXI_MAX_MODIFIERS];
        uint16_t slots[PTXI_MAX_SLOTS];
        for (size_t j = 0; j < words.modifier_count; j++)
            others[j] = j == i ? PTX_MODIFIER_NONE : words.modifiers[j];
        for (size_t j = 0; j < PTXI_MAX_SLOTS; j++)
            slots[j] = filled[j] == words.modifiers[i] ? 0 : filled[j];
        binding.words.modifiers = others;
        binding.slots = slots;
        if (!ptxi_holds(condition, &binding))
            return words.modifiers[i];
    }
    return PTX_MODIFIER_NONE;
}

static bool check_gate_rule(ptxi_validator *v, const ptxi_rule *rule, const ptxi_binding *binding) {
    ptx_modifier modifier = culprit(rule->condition, *binding);
    ptxi_phrase subject = {0};
    if (modifier)
        ptxi_say(&subject, ".%s in ", ptx_modifier_name(modifier));
    ptxi_say(&subject, "%s", v->report.statement->mnemonic->text);
    if (!modifier && rule->looks_at_operands)
        ptxi_say(&subject, " with these operands");
    ptxi_needs needs = ptxi_needs_of(rule->gates);
    if (rule->kind == PTXI_RULE_NEEDS)
        return ptxi_check_needs(v, ptxi_mnemonic_span(v), needs, "%s", subject.text);
    return ptxi_check_removed(v, ptxi_mnemonic_span(v), needs.gates[0],
                              message_of(rule, binding->slots).text, "%s", subject.text);
}

/* How far the header is from meeting a rule: 0 if it does, and the most for a wrong target. */
static uint64_t shortfall(const ptxi_validator *v, const ptxi_rule *rule) {
    ptxi_needs needs = ptxi_needs_of(rule->gates);
    ptx_isa_version first = ptxi_first_version(needs, v->target);
    if (rule->kind == PTXI_RULE_REMOVED)
        return v->version && v->target && first <= v->version;
    if (first == PTXI_NEVER)
        return (uint64_t)(64 - __builtin_popcountll(needs.gates[0].targets)) << 32;
    return v->version && first > v->version ? first : 0;
}

bool ptxi_check_gate_rules(ptxi_validator *v, const ptxi_signature *signature, ptxi_rows rules) {
    matched m = {v->report.statement, signature};
    ptxi_binding binding = bind(&m);
    const ptxi_rule *worst = NULL;
    uint64_t worst_shortfall = 0;
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, rules) {
        if (rule->kind == PTXI_RULE_REQUIRE)
            continue;
        uint64_t missed = v->demands ? 1 : shortfall(v, rule);
        if (missed <= worst_shortfall || !ptxi_holds(rule->condition, &binding))
            continue;
        if (v->demands) {
            ptxi_record_demand(v, ptxi_needs_of(rule->gates), rule->kind == PTXI_RULE_REMOVED);
            continue;
        }
        worst = rule;
        worst_shortfall = missed;
    }
    return !worst || check_gate_rule(v, worst, &binding);
}
