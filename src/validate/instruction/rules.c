/* The description's `require`, `needs`, `removed` and `undocumented`, applied to one instruction.
 */
#include "isa/wording.h"
#include "validate/instruction/instruction.h"

/* Cuts a message at its semicolon, and returns the advice after that, or NULL. */
static const char *split_advice(ptxi_phrase *message) {
    char *semicolon = strstr(message->text, "; ");
    if (semicolon)
        *semicolon = '\0';
    return semicolon ? semicolon + 2 : NULL;
}

void ptxi_report_rule(ptxi_validator *v, const ptxi_rule *rule, const uint16_t *slots) {
    ptxi_phrase message = ptxi_rule_message(rule, slots);
    const char *advice = split_advice(&message);
    ptxi_error(&v->report, ptxi_mnemonic_span(v), PTXI_CODE_INSTRUCTION_RULE, "%s: %s",
               v->report.statement->mnemonic->text, message.text);
    if (advice)
        ptxi_help(&v->report, "%s", advice);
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

/* What a rule is about: ".sat in add.sat.u32". */
static ptxi_phrase subject_of(const ptxi_validator *v, const ptxi_rule *rule,
                              const ptxi_binding *binding) {
    ptx_modifier modifier = culprit(rule->condition, *binding);
    ptxi_phrase subject = {0};
    if (modifier)
        ptxi_say(&subject, ".%s in ", ptx_modifier_name(modifier));
    ptxi_say(&subject, "%s", v->report.statement->mnemonic->text);
    if (!modifier && rule->looks_at_operands)
        ptxi_say(&subject, " with these operands");
    return subject;
}

static void warn_if_undocumented(ptxi_validator *v, ptxi_rows rules, const ptxi_binding *binding) {
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, rules) {
        if (rule->kind != PTXI_RULE_UNDOCUMENTED || !ptxi_holds(rule->condition, binding))
            continue;
        ptxi_phrase message = ptxi_rule_message(rule, binding->slots);
        const char *advice = split_advice(&message);
        ptxi_warning(&v->report, ptxi_mnemonic_span(v), PTXI_CODE_UNDOCUMENTED_FORM,
                     "%s is not in the PTX reference, and %s", subject_of(v, rule, binding).text,
                     message.text);
        ptxi_help(&v->report, "%s", advice);
        return;
    }
}

static bool check_gate_rule(ptxi_validator *v, const ptxi_rule *rule, const ptxi_binding *binding) {
    ptxi_phrase subject = subject_of(v, rule, binding);
    ptxi_needs needs = ptxi_needs_of(rule->gates);
    if (rule->kind == PTXI_RULE_NEEDS)
        return ptxi_check_needs(v, ptxi_mnemonic_span(v), needs, "%s", subject.text);
    return ptxi_check_removed(v, ptxi_mnemonic_span(v), needs.gates[0],
                              ptxi_rule_message(rule, binding->slots).text, "%s", subject.text);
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
    ptxi_instance instance = {v->report.statement, signature};
    ptxi_binding binding = ptxi_binding_of(&instance);
    const ptxi_rule *worst = NULL;
    uint64_t worst_shortfall = 0;
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, rules) {
        if (!rule->gates.count)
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
    if (worst)
        return check_gate_rule(v, worst, &binding);
    warn_if_undocumented(v, rules, &binding);
    return true;
}
