/* Which rules are on: by default, by option, and by a comment such as
 * `// ptx-lint: disable out-of-bounds, async-wait`. */
#include "analyze/lint/linter.h"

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
    MOST_FINDINGS = 20, /* Of one rule in one function. Unrolled code would repeat each. */
    MOST_COMMENTS = 8   /* Looked at above a statement. */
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

static bool is_word(const char *text, size_t length, const char *word) {
    return strncmp(word, text, length) == 0 && !word[length];
}

static uint32_t rules_named(const char *text, size_t length) {
    for (size_t i = 0; i < PTXI_RULE_COUNT; i++)
        if (is_word(text, length, ptx_lint_rule_at(i)))
            return 1U << i;
    return is_word(text, length, "all") ? ALL_RULES : 0;
}

static uint32_t switched(uint32_t enabled, uint32_t rules, bool is_on) {
    return is_on ? enabled | rules : enabled & ~rules;
}

bool ptxi_apply_switches(ptxi_linter *l) {
    for (size_t i = 0; i < PTXI_RULE_COUNT; i++)
        l->enabled |= (uint32_t)lint_rules[i].is_on_by_default << i;
    for (size_t i = 0; i < l->options.switch_count; i++) {
        ptx_lint_switch given = l->options.switches[i];
        uint32_t rules = given.code ? rules_named(given.code, strlen(given.code)) : 0;
        if (!rules) {
            (void)ptxi_misuse(l->report.list, "no lint rule has the code \"%s\"",
                              given.code ? given.code : "");
            return false;
        }
        l->enabled = switched(l->enabled, rules, given.enabled);
    }
    return true;
}

/* The list of codes ends at the first other word, so that a reason can follow it. */
static uint32_t apply_comment(uint32_t enabled, const char *comment) {
    static const char marker[] = "ptx-lint:";
    const char *text = strstr(comment, marker);
    bool is_on = false;
    for (text = text ? text + strlen(marker) : ""; *text;) {
        text += strspn(text, " \t,");
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz-");
        uint32_t rules = rules_named(text, length);
        if (is_word(text, length, "enable") || is_word(text, length, "disable"))
            is_on = *text == 'e';
        else if (!rules)
            break;
        enabled = switched(enabled, rules, is_on);
        text += length;
    }
    return enabled;
}

static bool is_comment(const ptx_statement *statement, bool trails) {
    return statement->kind == PTX_STATEMENT_COMMENT &&
           trails == ((statement->flags & PTXI_SAME_LINE) != 0);
}

/* A comment speaks of the statement that it trails, or else of the one below it. */
static uint32_t enabled_at(uint32_t enabled, const ptx_statement *statement) {
    const ptx_statement *above = statement;
    for (int i = 0; i < MOST_COMMENTS && is_comment(above->previous, false); i++)
        above = above->previous;
    for (; above != statement; above = above->next)
        enabled = apply_comment(enabled, above->comment);
    if (is_comment(statement->next, true))
        enabled = apply_comment(enabled, statement->next->comment);
    return enabled;
}

void ptxi_turn_to(ptxi_linter *l, const ptx_function *function) {
    const ptx_statement *statement = function ? function->symbol->statement : NULL;
    l->report.function = function;
    l->enabled_here = statement ? enabled_at(l->enabled, statement) : l->enabled;
    memset(l->findings, 0, sizeof l->findings);
}

bool ptxi_wants(ptxi_linter *l, ptxi_code code, const ptx_statement *statement) {
    uint32_t enabled = l->enabled_here;
    uint8_t *findings = &l->findings[rule_index(code)];
    if (l->report.function && *findings == MOST_FINDINGS)
        return false;
    if (statement)
        enabled = enabled_at(enabled, statement);
    if (!(enabled >> rule_index(code) & 1))
        return false;
    ++*findings;
    l->report.statement = statement;
    return true;
}
