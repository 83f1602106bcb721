/* The directives between a function's parameters and its body. */
#include "sema/directives.h"
#include "validate/rules.h"

#include <inttypes.h>

/* The latest of each directive of one function. */
typedef struct directive_set {
    const ptx_statement *latest[PTXI_DIRECTIVE_LIMIT];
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

static void check_values(ptxi_validator *v, const ptxi_directive_info *rule) {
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
        else if (rule->greatest && value > rule->greatest)
            PTXI_ERROR(v, span, DIRECTIVE, "%s can be at most %u, not %" PRIu64, name,
                       rule->greatest, value);
    }
}

static void check_directive(ptxi_validator *v, const ptx_function *function, directive_set *set) {
    const ptx_statement *statement = v->report.statement;
    ptx_directive directive = statement->directive;
    const char *name = ptx_directive_name(directive);
    ptxi_span span = ptxi_statement_span(statement);
    const ptxi_directive_info *rule = ptxi_directive_info_of(directive);
    if (!(rule->contexts & ptxi_context_on(function))) {
        PTXI_ERROR(v, span, DIRECTIVE, "%s does not apply to %s", name,
                   ptxi_phrase_kind(function->symbol).text);
        return;
    }
    ptxi_check_directive_since(v);
    check_values(v, rule);
    if (rule->is_unique && set->latest[directive]) {
        PTXI_ERROR(v, span, DIRECTIVE, "%s is given twice", name);
        PTXI_NOTE(v, ptxi_statement_span(set->latest[directive]), "the other is here");
    }
    set->latest[directive] = statement;
    if (directive == PTX_DIRECTIVE_MAXNCTAPERSM)
        ptxi_check_before(v, span, PTX_ISA(2, 1), name, "write .minnctapersm");
    if (directive == PTX_DIRECTIVE_NORETURN && ptxi_first_parameter(&function->results))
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
        ptxi_mark(v, function->symbol, PTXI_MARK_BLOCK_MEMORY);
}
