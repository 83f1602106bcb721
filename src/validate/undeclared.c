/* Names with no declaration in scope, and what was probably meant. */
#include "validate/rules.h"

#include "sema/scope.h"
#include "support/spelling.h"

#include <stdlib.h>

/* Each hint takes a search of the function and the module. Past this many searches in one run, or
 * this many statements searched, messages go without. */
enum {
    MOST_HINTS = 100,
    HINT_EFFORT = 1 << 21
};

typedef struct candidates {
    const ptxi_name *name;
    size_t stem_length; /* Without the digits at the end. */
    const ptx_symbol *namesake;
    const ptx_symbol *range;
    ptxi_suggestion spelling;
} candidates;

static void consider(candidates *found, const ptx_symbol *symbol) {
    const ptxi_name *name = symbol->name;
    if (ptxi_is_range(symbol)) {
        if (!found->range && name->length == found->stem_length &&
            memcmp(name->text, found->name->text, name->length) == 0)
            found->range = symbol;
    } else if (name != found->name) {
        ptxi_suggest(&found->spelling, name->text);
    } else if (!found->namesake) {
        found->namesake = symbol;
    }
}

static void search(ptxi_validator *v, candidates *found, const ptxi_list *list) {
    bool is_module = list == &v->module->statements;
    PTXI_EACH_STATEMENT (statement, list) {
        if (v->rules->hint_effort++ > HINT_EFFORT)
            return;
        const ptx_symbol *symbol = ptx_statement_symbol(statement);
        if (symbol && !(is_module && symbol->kind == PTX_SYMBOL_LABEL))
            consider(found, symbol);
    }
}

static candidates find_candidates(ptxi_validator *v, const ptxi_name *name) {
    candidates found = {.name = name,
                        .stem_length = ptxi_stem_length(name->text, name->length),
                        .spelling = ptxi_suggestion_for(name->text, name->length)};
    const ptx_function *function = v->report.function;
    if (function) {
        search(v, &found, &function->results);
        search(v, &found, &function->parameters);
        search(v, &found, &function->body);
    }
    search(v, &found, &v->module->statements);
    for (ptx_special_register special = 1; special < PTXI_SPECIAL_LIMIT; special++)
        if (ptx_special_register_name(special))
            ptxi_suggest(&found.spelling, ptx_special_register_name(special));
    return found;
}

static bool is_behind(const ptxi_validator *v, const ptx_symbol *symbol) {
    return ptxi_marks_of(v, symbol) & PTXI_MARK_DECLARED;
}

static void explain_namesake(ptxi_validator *v, const ptx_symbol *symbol) {
    const char *name = ptxi_name_of(symbol);
    ptxi_span span = ptxi_symbol_span(symbol);
    bool in_initializer = v->report.statement->kind == PTX_STATEMENT_VARIABLE;
    if (symbol->statement == v->report.statement) {
        PTXI_HELP(v, in_initializer ? "a variable is declared only after its initializer; put an "
                                      ".extern declaration of it first, and make this one .visible"
                                    : "a list cannot name itself");
        return;
    }
    if (is_behind(v, symbol) || symbol->kind == PTX_SYMBOL_LABEL) {
        PTXI_NOTE(v, span, "%s is declared here, but the use is outside that block", name);
        PTXI_HELP(v, "move the declaration to a block that encloses both");
        return;
    }
    PTXI_NOTE(v, span, "%s is declared later, here", name);
    if (symbol->kind == PTX_SYMBOL_FUNCTION)
        PTXI_HELP(v, "move %s up, or put a declaration of it, without a body, before this", name);
    else if (in_initializer && !symbol->owner)
        PTXI_HELP(v,
                  "move %s up; if the two refer to each other, put an .extern declaration of it "
                  "first and make its definition .visible",
                  name);
    else
        PTXI_HELP(v, "move the declaration before this; only labels may be used first");
}

static void explain_range(ptxi_validator *v, const candidates *found) {
    const char *stem = ptxi_name_of(found->range);
    uint32_t count = found->range->variable->range;
    bool has_number = found->stem_length < found->name->length;
    unsigned long long index = strtoull(found->name->text + found->stem_length, NULL, 10);
    if (has_number && index < count) {
        explain_namesake(v, found->range);
        return;
    }
    ptxi_note_declaration(&v->report, found->range);
    if (!count)
        PTXI_HELP(v, "%s<0> declares no names", stem);
    else if (has_number && index < UINT32_MAX)
        PTXI_HELP(v, "%s is outside the range %s<%u>, which ends at %s%u; declare %s<%llu>",
                  found->name->text, stem, count, stem, count - 1, stem, index + 1);
    else
        PTXI_HELP(v, "%s<%u> declares %s0 to %s%u", stem, count, stem, stem, count - 1);
}

/* The name alone, without the brackets, signs and offsets around it. */
static ptxi_span name_span(const ptxi_validator *v, const ptx_operand *operand) {
    const ptxi_name *name = ptxi_symbol_of(operand)->name;
    ptxi_span span = ptxi_span_here(v, operand);
    for (uint32_t at = 0; ptxi_is_in_text(span.place) && at + name->length <= span.length; at++)
        if (memcmp(v->module->source.text + span.place - 1 + at, name->text, name->length) == 0)
            return (ptxi_span){span.place + at, name->length};
    return (ptxi_span){0};
}

void ptxi_report_undeclared(ptxi_validator *v, const ptx_operand *operand) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    if (symbol->flags & PTXI_BROKEN || ptxi_marks_of(v, symbol) & PTXI_MARK_REPORTED)
        return;
    ptxi_mark(v, symbol, PTXI_MARK_REPORTED);
    PTXI_ERROR(v, ptxi_span_here(v, operand), UNDECLARED, "%s is not declared here",
               ptxi_name_of(symbol));
    if (!v->report.latest || v->rules->hint_count++ >= MOST_HINTS)
        return;
    candidates found = find_candidates(v, symbol->name);
    if (found.namesake)
        explain_namesake(v, found.namesake);
    else if (found.range)
        explain_range(v, &found);
    else if (found.spelling.best)
        ptxi_did_you_mean(&v->report, name_span(v, operand), "", found.spelling.best);
}
