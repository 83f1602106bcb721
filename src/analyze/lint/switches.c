/* Which rules are on: by default, by option, and by comment. */
#include "analyze/lint/linter.h"

#include "sema/switches.h"
#include "support/misuse.h"

#define ON true
#define OFF false

static const struct {
    ptxi_code code;
    ptx_severity severity;
    bool is_on_by_default;
} lint_rules[] = {
#define RULE(name, spelling, severity, state, explanation)                                         \
    {PTXI_CODE_##name, PTX_SEVERITY_##severity, state},
#include "support/codes/lint.def"
#undef RULE
};

enum {
    ALL_RULES = (1 << PTXI_RULE_COUNT) - 1,
    MOST_FINDINGS = 20 /* Of one rule in one function. Unrolled code would repeat each. */
};

const char *ptx_lint_rule_at(size_t index) {
    return index < PTXI_RULE_COUNT ? ptx_code_at(lint_rules[index].code) : NULL;
}

/* The codes of the rules are consecutive, since one file lists them. */
static size_t rule_index(ptxi_code code) {
    return code - lint_rules[0].code;
}

ptx_severity ptxi_severity_of(ptxi_code code) {
    return lint_rules[rule_index(code)].severity;
}

static uint32_t rules_named(const char *code) {
    for (size_t i = 0; i < PTXI_RULE_COUNT; i++)
        if (strcmp(code, ptx_lint_rule_at(i)) == 0)
            return 1U << i;
    return strcmp(code, "all") == 0 ? ALL_RULES : 0;
}

bool ptxi_apply_switches(ptxi_linter *l) {
    for (size_t i = 0; i < PTXI_RULE_COUNT; i++)
        l->enabled |= (uint32_t)lint_rules[i].is_on_by_default << i;
    for (size_t i = 0; i < l->options.switch_count; i++) {
        ptx_lint_switch given = l->options.switches[i];
        uint32_t rules = given.code ? rules_named(given.code) : 0;
        if (!rules) {
            (void)ptxi_misuse(l->report.list, "no lint rule has the code \"%s\"",
                              given.code ? given.code : "");
            return false;
        }
        l->enabled = given.enabled ? l->enabled | rules : l->enabled & ~rules;
    }
    return true;
}

void ptxi_turn_to(ptxi_linter *l, const ptx_function *function) {
    l->report.function = function;
    memset(l->findings, 0, sizeof l->findings);
}

bool ptxi_wants(ptxi_linter *l, ptxi_code code, const ptx_statement *statement) {
    uint8_t *findings = &l->findings[rule_index(code)];
    if ((l->report.function && *findings == MOST_FINDINGS) ||
        !ptxi_is_switched_on(l->enabled >> rule_index(code) & 1, code, l->report.function,
                             statement))
        return false;
    ++*findings;
    l->report.statement = statement;
    return true;
}
