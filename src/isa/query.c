/* The public questions about a mnemonic. */
#include "isa/match.h"

typedef struct header {
    ptx_isa_version version;
    ptx_target target;
} header;

static bool gates_hold(const ptxi_candidate *candidate, header at) {
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, candidate->form->gate_rules) {
        bool is_open = ptxi_first_version(ptxi_needs_of(rule->gates), at.target) <= at.version;
        if (rule->kind != PTXI_RULE_UNDOCUMENTED && is_open != (rule->kind == PTXI_RULE_NEEDS) &&
            ptxi_holds(rule->condition, &candidate->binding))
            return false;
    }
    return true;
}

static bool is_legal_at(const ptxi_candidate *candidate, void *context) {
    const header *asked = context;
    for (ptx_target target = 1; target < PTXI_TARGET_LIMIT; target++) {
        if (asked->target && asked->target != target)
            continue;
        for (const uint16_t *version = ptxi_versions; *version >= ptx_target_version(target);
             version++)
            if ((!asked->version || asked->version == *version) &&
                gates_hold(candidate, (header){*version, target}))
                return true;
    }
    return false;
}

bool ptx_mnemonic_is_legal(ptx_mnemonic mnemonic, ptx_isa_version version, ptx_target target) {
    header asked = {version, target};
    return ptxi_is_well_formed(mnemonic) && ptxi_find_candidate(mnemonic, is_legal_at, &asked);
}

/* A search for the modifiers that complete a mnemonic within one form. */
typedef struct completion {
    header at;
    const ptxi_form *form;
    ptxi_fit fit;
    ptx_opcode opcode;
    ptx_modifier modifiers[PTXI_MAX_MODIFIERS];
} completion;

/* A rule may ask for optional modifiers, as .relaxed asks for a scope, but never for many. */
enum {
    MOST_OPTIONAL = 3
};

// NOLINTNEXTLINE(misc-no-recursion): each call fills a later slot.
static bool fill_slots(completion *c, unsigned first, size_t count, unsigned optional) {
    if (!(c->fit.missing >> first) &&
        ptxi_find_candidate((ptx_mnemonic){c->opcode, c->modifiers, count}, is_legal_at, &c->at))
        return true;
    for (unsigned at = first; at < c->form->slots.count && count < PTXI_MAX_MODIFIERS; at++) {
        bool is_required = c->fit.missing >> at & 1;
        if (c->fit.slots[at] || (!is_required && !optional))
            continue;
        PTXI_EACH_ROW (uint16_t, member, ptxi_words,
                       ptxi_slots[c->form->slots.first + at].members) {
            c->modifiers[count] = *member;
            if (fill_slots(c, at + 1, count + 1, optional - !is_required))
                return true;
        }
        if (is_required)
            break;
    }
    return false;
}

/* Whether a gate that holds for the whole of a form shuts it out. */
static bool is_shut(const ptxi_form *form, header at) {
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, form->gate_rules) {
        ptx_isa_version first = ptxi_first_version(ptxi_needs_of(rule->gates), at.target);
        if (rule->kind == PTXI_RULE_NEEDS && !rule->condition &&
            (first == PTXI_NEVER || (at.version && first > at.version)))
            return true;
    }
    return false;
}

bool ptx_mnemonic_can_be_legal(ptx_mnemonic mnemonic, ptx_isa_version version, ptx_target target) {
    if (!ptxi_is_well_formed(mnemonic) || ptxi_ignored_modifier(mnemonic) < mnemonic.modifier_count)
        return false;
    completion c = {.at = {version, target}, .opcode = mnemonic.opcode};
    for (size_t i = 0; i < mnemonic.modifier_count; i++)
        c.modifiers[i] = mnemonic.modifiers[i];
    for (unsigned optional = 0; optional <= MOST_OPTIONAL; optional++)
        PTXI_EACH_ROW (ptxi_form, form, ptxi_forms, ptxi_opcode_forms[mnemonic.opcode]) {
            c.form = form;
            ptxi_fit_modifiers(form, mnemonic, &c.fit);
            if (!c.fit.strays && !is_shut(form, c.at) &&
                fill_slots(&c, 0, mnemonic.modifier_count, optional))
                return true;
        }
    return false;
}

ptx_isa_version ptxi_first_legal_version(const ptxi_candidate *candidate, ptx_target target) {
    ptx_isa_version first = 0;
    for (const uint16_t *version = ptxi_versions; *version >= ptx_target_version(target); version++)
        first = gates_hold(candidate, (header){*version, target}) ? *version : first;
    return first;
}

typedef struct access_query {
    size_t operand_count;
    size_t index;
    unsigned access;
} access_query;

static bool find_access(const ptxi_candidate *candidate, void *context) {
    access_query *query = context;
    size_t count = 0;
    PTXI_EACH_SPEC (spec, candidate->form->operands)
        if (ptxi_is_present(spec, candidate->binding.present) && count++ == query->index)
            query->access = spec->access;
    return count == query->operand_count;
}

unsigned ptx_mnemonic_access(ptx_mnemonic mnemonic, size_t operand_count, size_t index) {
    access_query query = {operand_count, index, 0};
    bool is_found = index < operand_count && ptxi_is_well_formed(mnemonic) &&
                    ptxi_find_candidate(mnemonic, find_access, &query);
    return is_found ? query.access : 0;
}

static bool find_effects(const ptxi_candidate *candidate, void *effects) {
    *(unsigned *)effects = ptxi_effects_of(candidate);
    return true;
}

unsigned ptx_mnemonic_effects(ptx_mnemonic mnemonic) {
    unsigned effects = 0;
    if (ptxi_is_well_formed(mnemonic))
        ptxi_find_candidate(mnemonic, find_effects, &effects);
    return effects;
}
