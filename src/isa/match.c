#include "isa/match.h"

#include <string.h>

bool ptxi_slot_holds(const ptxi_slot *slot, ptx_modifier modifier) {
    if (slot->filter >> modifier % 64 & 1)
        PTXI_EACH_ROW (uint16_t, member, ptxi_words, slot->members)
            if (*member == modifier)
                return true;
    return false;
}

bool ptxi_opcode_takes(ptx_opcode opcode, ptx_modifier modifier) {
    PTXI_EACH_ROW (ptxi_form, form, ptxi_forms, ptxi_opcode_forms[opcode])
        PTXI_EACH_ROW (ptxi_slot, slot, ptxi_slots, form->slots)
            if (ptxi_slot_holds(slot, modifier))
                return true;
    return false;
}

size_t ptxi_ignored_modifier(ptx_mnemonic words) {
    size_t at = 0;
    while (at < words.modifier_count && (!ptxi_modifiers[words.modifiers[at]].is_ignorable ||
                                         ptxi_opcode_takes(words.opcode, words.modifiers[at])))
        at++;
    return at;
}

static bool is_allowed_repeat(ptx_mnemonic words, size_t index) {
    words.modifier_count = index;
    return ptxi_modifiers[words.modifiers[index]].is_repeatable &&
           ptxi_mnemonic_has(words, words.modifiers[index]);
}

void ptxi_fit_modifiers(const ptxi_form *form, ptx_mnemonic words, ptxi_fit *fit) {
    const ptxi_slot *slots = ptxi_slots + form->slots.first;
    uint8_t next_in_class[PTXI_CLASS_LIMIT] = {0};
    *fit = (ptxi_fit){.missing = form->required_slots};
    for (size_t i = 0; i < words.modifier_count; i++) {
        ptx_modifier modifier = words.modifiers[i];
        const ptxi_modifier_info *info = &ptxi_modifiers[modifier];
        unsigned at = next_in_class[info->modifier_class];
        while (at < form->slots.count && (fit->slots[at] || !ptxi_slot_holds(&slots[at], modifier)))
            at++;
        if (at == form->slots.count) {
            fit->strays |=
                (uint32_t) !(is_allowed_repeat(words, i) || i == ptxi_ignored_modifier(words)) << i;
            continue;
        }
        fit->slots[at] = (uint16_t)modifier;
        fit->missing &= ~(1U << at);
        if (info->is_ordered)
            next_in_class[info->modifier_class] = (uint8_t)(at + 1);
    }
}

const ptxi_rule *ptxi_broken_rule(const ptxi_form *form, const ptxi_binding *binding) {
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, form->modifier_rules)
        if (!ptxi_holds(rule->condition, binding))
            return rule;
    return NULL;
}

/* Marks the operands that are there. Each optional one consumes a bit of *choices. */
static void choose_operands(ptxi_rows operands, ptxi_binding *binding, uint32_t *choices) {
    PTXI_EACH_SPEC (spec, operands) {
        if (!ptxi_holds(spec->condition, binding))
            continue;
        if (spec->attributes & PTXI_OPTIONAL) {
            bool is_chosen = *choices & 1;
            *choices >>= 1;
            if (!is_chosen)
                continue;
        }
        binding->present |= 1U << spec->number;
        if (spec->items.count)
            choose_operands(spec->items, binding, choices);
    }
}

bool ptxi_choose_operands(const ptxi_form *form, uint32_t choice, ptxi_binding *binding) {
    choose_operands(form->operands, binding, &choice);
    return choice == 0;
}

static unsigned count_optional(ptxi_rows operands) {
    unsigned count = 0;
    PTXI_EACH_SPEC (spec, operands)
        count += (spec->attributes & PTXI_OPTIONAL) +
                 (spec->items.count ? count_optional(spec->items) : 0);
    return count;
}

bool ptxi_find_candidate(ptx_mnemonic words,
                         bool (*visit)(const ptxi_candidate *candidate, void *context),
                         void *context) {
    uint64_t filter = 0;
    for (size_t i = 0; i < words.modifier_count; i++)
        filter |= (uint64_t)!ptxi_modifiers[words.modifiers[i]].is_ignorable
                  << words.modifiers[i] % 64;
    PTXI_EACH_ROW (ptxi_form, form, ptxi_forms, ptxi_opcode_forms[words.opcode]) {
        if (filter & ~form->filter)
            continue;
        ptxi_fit fit;
        ptxi_fit_modifiers(form, words, &fit);
        if (fit.strays || fit.missing)
            continue;
        uint32_t choice_count = 1U << count_optional(form->operands);
        for (uint32_t choice = 0; choice < choice_count; choice++) {
            ptxi_candidate candidate = {form, {.words = words, .slots = fit.slots}};
            if (ptxi_choose_operands(form, choice, &candidate.binding) &&
                !ptxi_broken_rule(form, &candidate.binding) && visit(&candidate, context))
                return true;
        }
    }
    return false;
}

static bool accept_any(const ptxi_candidate *candidate, void *context) {
    (void)candidate;
    (void)context;
    return true;
}

bool ptxi_is_described(ptx_mnemonic words) {
    return ptxi_find_candidate(words, accept_any, NULL);
}

uint32_t ptxi_effects_of(const ptxi_candidate *candidate) {
    uint32_t effects = 0;
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, candidate->form->effect_rules)
        if (ptxi_holds(rule->condition, &candidate->binding))
            effects |= rule->effects;
    PTXI_EACH_SPEC (spec, candidate->form->operands)
        if (ptxi_is_present(spec, candidate->binding.present))
            effects |= (spec->access & PTX_ACCESS_LOAD ? PTX_EFFECT_LOAD : 0) |
                       (spec->access & PTX_ACCESS_STORE ? PTX_EFFECT_STORE : 0);
    return effects;
}
