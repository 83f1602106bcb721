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

typedef struct access_query {
    size_t operand_count;
    size_t index;
    unsigned access;
} access_query;

static bool find_access(const ptxi_candidate *candidate, void *context) {
    access_query *query = context;
    size_t count = 0;
    PTXI_EACH_ROW (ptxi_operand_spec, spec, ptxi_operand_specs, candidate->form->operands)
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
