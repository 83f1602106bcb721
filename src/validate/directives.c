/* The directives between a function's parameters and its body. */
#include "validate/rules.h"

#include <inttypes.h>

enum {
    ON_KERNELS = 1,
    ON_FUNCS = 2 /* And on call prototypes. */
};

typedef struct directive_rule {
    ptx_isa_version version;
    unsigned sm;
    uint8_t places;
    bool is_positive;
    bool is_single;
    uint32_t most; /* 0 where there is no limit. */
} directive_rule;

static const directive_rule directive_rules[] = {
    [PTX_DIRECTIVE_MAXNREG] = {PTX_ISA(1, 3), .places = ON_KERNELS, .is_positive = true},
    [PTX_DIRECTIVE_MAXNTID] = {PTX_ISA(1, 3), .places = ON_KERNELS, .is_positive = true},
    [PTX_DIRECTIVE_REQNTID] = {PTX_ISA(2, 1), .places = ON_KERNELS, .is_positive = true},
    [PTX_DIRECTIVE_MINNCTAPERSM] = {PTX_ISA(2, 0), .places = ON_KERNELS, .is_positive = true},
    [PTX_DIRECTIVE_MAXNCTAPERSM] = {PTX_ISA(1, 3), .places = ON_KERNELS},
    [PTX_DIRECTIVE_NORETURN] = {PTX_ISA(6, 4), 30, .places = ON_FUNCS, .is_single = true},
    [PTX_DIRECTIVE_ABI_PRESERVE] = {PTX_ISA(9, 0), 80, .places = ON_FUNCS, .is_single = true,
                                    .most = 239},
    [PTX_DIRECTIVE_ABI_PRESERVE_CONTROL] = {PTX_ISA(9, 0), 80, .places = ON_FUNCS,
                                            .is_single = true, .most = 11},
    [PTX_DIRECTIVE_REQNCTAPERCLUSTER] = {PTX_ISA(7, 8), 90, .places = ON_KERNELS},
    [PTX_DIRECTIVE_EXPLICITCLUSTER] = {PTX_ISA(7, 8), 90, .places = ON_KERNELS},
    [PTX_DIRECTIVE_MAXCLUSTERRANK] = {PTX_ISA(7, 8), 90, .places = ON_KERNELS},
    [PTX_DIRECTIVE_BLOCKSARECLUSTERS] = {PTX_ISA(9, 0), 90, .places = ON_KERNELS},
    [PTX_DIRECTIVE_MINPERCTAMEMORY] = {PTX_ISA(9, 4), 80, .places = ON_KERNELS},
    [PTX_DIRECTIVE_LANGUAGE] = {PTX_ISA(9, 2), .places = ON_KERNELS | ON_FUNCS, .most = 10},
};

/* The latest of each directive of one function. */
typedef struct directive_set {
    const ptx_statement *latest[PTXI_COUNT(directive_rules)];
} directive_set;

/* `lower` has no capitals. The locale plays no part. */
static bool equals_in_any_case(const char *text, const char *lower) {
    for (; *lower; text++, lower++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *lower)
            return false;
    return !*text;
}

static void check_language(ptxi_validator *v, ptxi_span span, const char *name) {
    static const char languages[][16] = {"unknown",       "ptx",           "nvvm",
                                         "cuda c++",      "cuda c++ tile", "tile ir",
                                         "python-cutile", "fortran",       "optix"};
    for (size_t i = 0; i < PTXI_COUNT(languages); i++)
        if (equals_in_any_case(name, languages[i]))
            return;
    ptxi_phrase list = {0};
    for (size_t i = 0; i < PTXI_COUNT(languages); i++)
        ptxi_say(&list, "%s\"%s\"", ptxi_separator(i, PTXI_COUNT(languages)), languages[i]);
    PTXI_ERROR(v, span, DIRECTIVE, "ptxas knows no language \"%s\"", name);
    PTXI_HELP(v, "write %s", list.text);
}

static void check_values(ptxi_validator *v, const directive_rule *rule) {
    const ptx_statement *statement = v->report.statement;
    const char *name = ptx_directive_name(statement->directive);
    for (size_t i = 0; i < statement->operand_count; i++) {
        const ptx_operand *operand = &ptxi_operands(statement)[i];
        uint64_t value = ptx_operand_bits(operand);
        ptxi_span span = ptxi_span_here(v, operand);
        if (operand->kind == PTX_OPERAND_STRING)
            check_language(v, span, operand->string);
        else if (rule->is_positive && !value)
            PTXI_ERROR(v, span, DIRECTIVE, "a value of %s must be at least 1", name);
        else if (rule->most && value > rule->most)
            PTXI_ERROR(v, span, DIRECTIVE, "%s can be at most %u, not %" PRIu64, name, rule->most,
                       value);
    }
}

static void check_directive(ptxi_validator *v, const ptx_function *function, directive_set *set) {
    const ptx_statement *statement = v->report.statement;
    ptx_directive directive = statement->directive;
    const char *name = ptx_directive_name(directive);
    ptxi_span span = ptxi_statement_span(statement);
    bool is_kernel = function->kind == PTX_FUNCTION_ENTRY;
    const directive_rule *rule =
        directive < PTXI_COUNT(directive_rules) ? &directive_rules[directive] : &directive_rules[0];
    if (!(rule->places & (is_kernel ? ON_KERNELS : ON_FUNCS))) {
        PTXI_ERROR(v, span, DIRECTIVE, "%s does not apply to %s", name,
                   ptxi_phrase_kind(function->symbol).text);
        return;
    }
    ptxi_check_since(v, span, rule->version, rule->sm, "%s", name);
    check_values(v, rule);
    if (rule->is_single && set->latest[directive]) {
        PTXI_ERROR(v, span, DIRECTIVE, "%s is given twice", name);
        PTXI_NOTE(v, ptxi_statement_span(set->latest[directive]), "the other is here");
    }
    set->latest[directive] = statement;
    if (directive == PTX_DIRECTIVE_MAXNCTAPERSM)
        ptxi_check_before(v, span, PTX_ISA(2, 1), name, "write .minnctapersm");
    if (directive == PTX_DIRECTIVE_NORETURN && ptxi_parameter_from(function->results.end.next))
        PTXI_ERROR(v, span, DIRECTIVE, "%s has a result, so it cannot be .noreturn",
                   ptxi_name_of(function->symbol));
}

static void check_exclusive(ptxi_validator *v, const directive_set *set, ptx_directive exact,
                            ptx_directive bound) {
    if (!set->latest[exact] || !set->latest[bound])
        return;
    PTXI_ERROR(v, ptxi_statement_span(set->latest[bound]), DIRECTIVE_CONFLICT,
               "a kernel cannot have both %s and %s", ptx_directive_name(bound),
               ptx_directive_name(exact));
    PTXI_NOTE(v, ptxi_statement_span(set->latest[exact]), "%s is here", ptx_directive_name(exact));
    PTXI_HELP(v, "keep %s for an exact size, or %s for an upper bound", ptx_directive_name(exact),
              ptx_directive_name(bound));
}

static void check_combination(ptxi_validator *v, const directive_set *set) {
    check_exclusive(v, set, PTX_DIRECTIVE_REQNTID, PTX_DIRECTIVE_MAXNTID);
    check_exclusive(v, set, PTX_DIRECTIVE_REQNCTAPERCLUSTER, PTX_DIRECTIVE_MAXCLUSTERRANK);
    const ptx_statement *clusters = set->latest[PTX_DIRECTIVE_BLOCKSARECLUSTERS];
    bool has_threads = set->latest[PTX_DIRECTIVE_REQNTID];
    if (clusters &&
        !(has_threads && ptxi_number_at(set->latest[PTX_DIRECTIVE_REQNCTAPERCLUSTER], 0)))
        PTXI_ERROR(v, ptxi_statement_span(clusters), DIRECTIVE_CONFLICT,
                   ".blocksareclusters needs %s too",
                   has_threads ? "a .reqnctapercluster of at least 1" : ".reqntid");
}

void ptxi_validate_function_directives(ptxi_validator *v, const ptx_function *function) {
    if (!ptxi_list_first(&function->directives))
        return;
    directive_set set = {{NULL}};
    PTXI_EACH_STATEMENT (statement, &function->directives) {
        v->report.statement = statement;
        ptx_directive directive = ptx_statement_directive(statement);
        if (directive == PTX_DIRECTIVE_PRAGMA && function->kind == PTX_FUNCTION_ENTRY)
            ptxi_validate_pragma(v, false);
        else if (directive && directive != PTX_DIRECTIVE_LINE)
            check_directive(v, function, &set);
    }
    check_combination(v, &set);
    if (set.latest[PTX_DIRECTIVE_MINPERCTAMEMORY])
        v->rules->marks[function->symbol->id] |= PTXI_MARK_BLOCK_MEMORY;
}
