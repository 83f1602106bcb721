/* Names with no declaration in scope, and what was probably meant. */
#include "validate/rules.h"

#include "support/spelling.h"

#include <stdlib.h>

/* Past this many statements searched in one run, messages go without a hint. */
enum {
    HINT_EFFORT = 1 << 21
};

typedef struct hunt {
    const ptxi_name *name;
    size_t stem_length; /* Without the digits at the end. */
    const ptx_symbol *namesake;
    const ptx_symbol *range;
    ptxi_suggestion spelling;
} hunt;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const ptx_symbol *declared_by(const ptx_statement *statement) {
    if (ptxi_is_directive(statement, PTX_DIRECTIVE_BRANCHTARGETS) ||
        ptxi_is_directive(statement, PTX_DIRECTIVE_CALLTARGETS))
        return ptx_operand_symbol(ptx_statement_operand(statement, 0));
    return ptx_statement_symbol(statement);
}

static void consider(hunt *h, const ptx_symbol *symbol) {
    const ptxi_name *name = symbol->name;
    if (ptxi_is_range(symbol)) {
        if (!h->range && name->length == h->stem_length &&
            memcmp(name->text, h->name->text, name->length) == 0)
            h->range = symbol;
    } else if (name != h->name) {
        ptxi_suggest(&h->spelling, name->text);
    } else if (!h->namesake) {
        h->namesake = symbol;
    }
}

static void search(ptxi_validator *v, hunt *h, const ptxi_list *list) {
    bool is_module = list == &v->module->statements;
    PTXI_EACH_STATEMENT (statement, list) {
        if (v->rules->hint_effort++ > HINT_EFFORT)
            return;
        const ptx_symbol *symbol = declared_by(statement);
        if (symbol && !(is_module && symbol->kind == PTX_SYMBOL_LABEL))
            consider(h, symbol);
    }
}

static hunt hunt_for(ptxi_validator *v, const ptxi_name *name) {
    hunt h = {.name = name,
              .stem_length = name->length,
              .spelling = ptxi_suggestion_for(name->text, name->length)};
    while (h.stem_length && is_digit(name->text[h.stem_length - 1]))
        h.stem_length--;
    const ptx_function *function = v->report.function;
    if (function) {
        search(v, &h, &function->results);
        search(v, &h, &function->parameters);
        search(v, &h, &function->body);
    }
    search(v, &h, &v->module->statements);
    for (ptx_special_register special = 1; special < PTXI_SPECIAL_LIMIT; special++)
        if (ptx_special_register_name(special))
            ptxi_suggest(&h.spelling, ptx_special_register_name(special));
    return h;
}

static bool is_behind(const ptxi_validator *v, const ptx_symbol *symbol) {
    return v->rules->marks[symbol->id] & PTXI_MARK_DECLARED;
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

static void explain_range(ptxi_validator *v, const hunt *h) {
    const char *stem = ptxi_name_of(h->range);
    uint32_t count = h->range->variable->range;
    bool has_number = h->stem_length < h->name->length;
    unsigned long long index = strtoull(h->name->text + h->stem_length, NULL, 10);
    if (has_number && index < count) {
        explain_namesake(v, h->range);
        return;
    }
    ptxi_note_declaration(&v->report, h->range);
    if (!count)
        PTXI_HELP(v, "%s<0> declares no names", stem);
    else if (has_number && index < UINT32_MAX)
        PTXI_HELP(v, "%s is outside the range %s<%u>, which ends at %s%u; declare %s<%llu>",
                  h->name->text, stem, count, stem, count - 1, stem, index + 1);
    else
        PTXI_HELP(v, "%s<%u> declares %s0 to %s%u", stem, count, stem, stem, count - 1);
}

void ptxi_report_undeclared(ptxi_validator *v, const ptx_operand *operand) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    uint8_t *marks = &v->rules->marks[symbol->id];
    if (symbol->flags & PTXI_BROKEN || *marks & PTXI_MARK_REPORTED)
        return;
    *marks |= PTXI_MARK_REPORTED;
    PTXI_ERROR(v, ptxi_span_here(v, operand), UNDECLARED, "%s is not declared here",
               ptxi_name_of(symbol));
    if (!v->report.latest)
        return;
    hunt h = hunt_for(v, symbol->name);
    if (h.namesake)
        explain_namesake(v, h.namesake);
    else if (h.range)
        explain_range(v, &h);
    else if (h.spelling.best)
        PTXI_HELP(v, "did you mean %s?", h.spelling.best);
}
