/* An operand points at its symbol, but in text it is only a name. This pass checks that each name
 * would be read back as the same symbol. Where the symbol is undeclared, removed, or one of several
 * declarations of a module-scope name, the operand follows the name instead. */
#include "sema/scope.h"
#include "builder/builder.h"

#include <stdio.h>

typedef struct checker {
    ptxi_scopes scopes;
    ptx_builder *b;
    const ptx_statement *section; /* The latest .section. */
} checker;

static bool is_gone(const ptx_symbol *symbol) {
    return (symbol->statement && ptxi_is_removed(symbol->statement)) ||
           (symbol->owner && symbol->owner->symbol->statement &&
            ptxi_is_removed(symbol->owner->symbol->statement));
}

static const char *why_out_of_scope(const checker *c, const ptx_symbol *symbol) {
    if (is_gone(symbol))
        return "is still used, but its declaration has been removed";
    if (symbol->owner && symbol->owner != c->b->report.function)
        return "belongs to another function";
    if (ptxi_is_range(symbol) &&
        ptxi_stem_length(symbol->name->text, symbol->name->length) < symbol->name->length)
        return "cannot be written, since the name of its range ends in a digit";
    return symbol->owner ? "is used before its declaration, or outside its block"
                         : "is used before its declaration";
}

static void refuse_use(checker *c, const ptx_statement *statement, const ptx_operand *operand,
                       const ptx_symbol *hider) {
    ptx_builder *b = c->b;
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    char index[sizeof "4294967295"] = "";
    if (ptxi_is_range(symbol))
        (void)snprintf(index, sizeof index, "%u", operand->index);
    b->report.statement = statement;
    if (symbol->kind == PTX_SYMBOL_LABEL && !symbol->statement) {
        ptxi_refuse_at(b, statement->place, LABEL, "the label %s is never placed",
                       ptxi_name_of(symbol));
        ptxi_help(&b->report, "place it with ptx_emit_label");
        return;
    }
    bool is_hidden = hider && (!symbol->owner || symbol->owner == b->report.function);
    ptxi_refuse_at(b, statement->place, SCOPE, "%s%s %s", ptxi_name_of(symbol), index,
                   is_hidden ? "would mean another declaration of that name here"
                             : why_out_of_scope(c, symbol));
    ptxi_note_declaration(&b->report, is_hidden ? hider : symbol);
    if (is_hidden)
        ptxi_help(&b->report, "give one of the two another name, or NULL for a fresh one");
}

static bool follows_name(const ptx_symbol *symbol, const ptx_symbol *meant) {
    return symbol->kind == PTX_SYMBOL_UNDECLARED ||
           (symbol->statement && ptxi_is_removed(symbol->statement)) ||
           (ptxi_is_global(symbol) && ptxi_is_global(meant));
}

static void settle(checker *c, const ptx_statement *statement, ptx_operand *operand,
                   ptxi_meaning meant) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    if (symbol != meant.symbol && !follows_name(symbol, meant.symbol)) {
        refuse_use(c, statement, operand, meant.symbol);
        return;
    }
    ptxi_set_symbol(operand, meant.symbol);
    operand->index = meant.index;
}

/* What the text of a name would be read as here. */
static ptxi_meaning meaning_of(checker *c, const ptx_operand *operand) {
    ptx_builder *b = c->b;
    const ptxi_name *name = ptxi_symbol_of(operand)->name;
    const char *text = name->text;
    size_t length = name->length;
    if (ptxi_is_range(ptxi_symbol_of(operand))) {
        size_t size = length + sizeof "4294967295";
        if (!ptxi_allocated(b, PTXI_RESERVE(&b->in_scratch, &b->scratch, size)))
            return (ptxi_meaning){0};
        length = (size_t)snprintf(b->scratch.items, size, "%s%u", text, operand->index);
        text = b->scratch.items;
        name = ptxi_find_name(b->module, text, length);
    }
    ptxi_meaning meant = ptxi_find_range_item(&c->scopes, text, length);
    if (!meant.symbol && name)
        meant.symbol = ptxi_find_bound(&c->scopes, name);
    if (!meant.symbol && name)
        meant.symbol = ptxi_latest_global(name);
    return meant;
}

static void refer_forward(checker *c, const ptx_statement *statement, ptx_operand *operand) {
    ptxi_forward *forward = ptxi_add_forward(&c->scopes, ptxi_symbol_of(operand)->name);
    if (!ptxi_allocated(c->b, forward != NULL))
        return;
    forward->operand = operand;
    forward->statement = statement;
}

static void check_name(checker *c, const ptx_statement *statement, ptx_operand *operand) {
    ptx_symbol *symbol = ptxi_symbol_of(operand);
    ptxi_meaning meant = meaning_of(c, operand);
    if (meant.symbol)
        settle(c, statement, operand, meant);
    else if (symbol->kind == PTX_SYMBOL_LABEL || symbol->kind == PTX_SYMBOL_UNDECLARED)
        refer_forward(c, statement, operand);
    else if (symbol->kind != PTX_SYMBOL_SPECIAL_REGISTER)
        refuse_use(c, statement, operand, NULL);
}

static void check_operands(checker *c, const ptx_statement *statement, ptx_operand *operands,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        ptx_operand *operand = &operands[i];
        if (ptxi_has_symbol(operand)) {
            const ptx_symbol *symbol = ptxi_symbol_of(operand);
            if (symbol && !ptxi_is_unhidden_range(&c->scopes, symbol))
                check_name(c, statement, operand);
        } else if (ptxi_has_items(operand)) {
            check_operands(c, statement, operand->items, operand->count);
        }
    }
}

static void bind(checker *c, ptx_symbol *symbol) {
    (void)ptxi_allocated(c->b, ptxi_bind(&c->scopes, symbol, ptxi_is_global(symbol)));
}

static void place_label(checker *c, ptx_symbol *label) {
    for (ptxi_forward *use; (use = ptxi_take_forward(&c->scopes, label->name));) {
        settle(c, use->statement, use->operand, (ptxi_meaning){.symbol = label});
        use->operand = NULL;
    }
    bind(c, label);
}

/* What is undeclared stays so, for the validator to report. */
static void refuse_unresolved(checker *c) {
    for (size_t i = 0; i < c->scopes.forwards.count; i++) {
        const ptxi_forward *use = &c->scopes.forwards.items[i];
        if (use->operand && ptxi_symbol_of(use->operand)->kind != PTX_SYMBOL_UNDECLARED)
            refuse_use(c, use->statement, use->operand, NULL);
    }
    ptxi_clear_forwards(&c->scopes);
}

/* ---- Debug directives, whose names reach across the whole module ---- */

static void check_debug_names(checker *c, const ptx_statement *statement,
                              const ptx_operand *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const ptx_operand *operand = &operands[i];
        const ptx_symbol *symbol = ptx_operand_symbol(operand);
        if (ptxi_has_items(operand))
            check_debug_names(c, statement, operand->items, operand->count);
        else if (symbol && symbol->kind != PTX_SYMBOL_SECTION &&
                 (is_gone(symbol) || (symbol->kind == PTX_SYMBOL_LABEL && !symbol->statement)))
            refuse_use(c, statement, operand, NULL);
    }
}

/* ---- Statements ---- */

static void check_directive(checker *c, ptx_statement *directive) {
    ptx_operand *operands = ptxi_operands(directive);
    size_t count = directive->operand_count;
    c->b->module->has_pragmas |=
        directive->directive == PTX_DIRECTIVE_PRAGMA && !c->b->report.function;
    if (directive->directive == PTX_DIRECTIVE_ALIAS) {
        check_operands(c, directive, operands, count);
        if (!c->b->report.function)
            ptxi_bind_alias(directive);
    } else if (ptxi_is_target_list(directive->directive)) {
        check_operands(c, directive, operands + 1, count - 1);
        bind(c, ptxi_symbol_of(operands));
    } else if (directive->directive == PTX_DIRECTIVE_SECTION) {
        ptxi_bind_section(c->b->module, directive);
        c->section = directive;
    } else {
        check_debug_names(c, directive, operands, count);
    }
}

static void check_from(checker *c, ptx_statement *first);

static void check_function(checker *c, ptx_function *function) {
    bind(c, function->symbol);
    if (function->kind == PTX_FUNCTION_PROTOTYPE ||
        !ptxi_allocated(c->b, ptxi_open_scope(&c->scopes)))
        return;
    const ptx_function *outer = c->b->report.function;
    c->b->report.function = function;
    check_from(c, function->results.end.next);
    check_from(c, function->parameters.end.next);
    check_from(c, function->body.end.next);
    ptxi_close_scope(&c->scopes);
    if (!outer)
        refuse_unresolved(c);
    c->b->report.function = outer;
}

static void check_variable(checker *c, const ptx_statement *statement) {
    ptx_symbol *symbol = statement->symbol;
    if (symbol->variable->initializer)
        check_operands(c, statement, (ptx_operand *)symbol->variable->initializer, 1);
    if (strcmp(ptxi_name_of(symbol), "_") != 0)
        bind(c, symbol);
    if (!c->b->report.function)
        refuse_unresolved(c);
}

/* Braces match, since the structure has been checked. */
static void check_from(checker *c, ptx_statement *first) {
    for (ptx_statement *s = first; s->kind && !c->b->stopped; s = s->next) {
        if (PTXI_LIKELY(s->kind == PTX_STATEMENT_INSTRUCTION))
            check_operands(c, s, ptxi_operands(s), ptxi_stored_count(s));
        else if (s->kind == PTX_STATEMENT_LABEL && s->symbol->owner)
            place_label(c, s->symbol);
        else if (s->kind == PTX_STATEMENT_LABEL)
            ptxi_bind_section_label(c->b->module, s->symbol, c->section);
        else if (s->kind == PTX_STATEMENT_VARIABLE)
            check_variable(c, s);
        else if (s->kind == PTX_STATEMENT_FUNCTION)
            check_function(c, s->symbol->function);
        else if (s->kind == PTX_STATEMENT_DIRECTIVE)
            check_directive(c, s);
        else if (s->kind == PTX_STATEMENT_OPEN)
            (void)ptxi_allocated(c->b, ptxi_open_scope(&c->scopes));
        else if (s->kind == PTX_STATEMENT_CLOSE)
            ptxi_close_scope(&c->scopes);
    }
}

void ptxi_visit_globals(const ptx_statement *statement, void (*visit)(void *context, ptx_symbol *),
                        void *context) {
    if (statement->kind == PTX_STATEMENT_VARIABLE && ptxi_is_global(statement->symbol))
        visit(context, statement->symbol);
    if (statement->kind != PTX_STATEMENT_FUNCTION || statement->symbol->kind != PTX_SYMBOL_FUNCTION)
        return;
    visit(context, statement->symbol);
    PTXI_EACH_STATEMENT (inner, &statement->symbol->function->body)
        if (inner->kind == PTX_STATEMENT_FUNCTION)
            ptxi_visit_globals(inner, visit, context);
}

/* The replay declares each again, in the order that it now has. */
static void undeclare(void *context, ptx_symbol *symbol) {
    (void)context;
    symbol->name->global = NULL;
    symbol->owner = NULL; /* Even a func that a snippet declares is the module's. */
    if (symbol->kind == PTX_SYMBOL_FUNCTION)
        symbol->function->alias = NULL;
}

void ptxi_check_scopes(ptx_builder *b, ptx_statement *first) {
    if (b->stopped)
        return;
    if (!first->previous->kind)
        b->module->last_order = 0;
    for (const ptx_statement *s = first; s->kind; s = s->next) {
        ptxi_visit_globals(s, undeclare, NULL);
        if (s->kind == PTX_STATEMENT_LABEL)
            s->symbol->name->debug = NULL;
    }
    checker c = {.scopes.module = b->module, .b = b};
    check_from(&c, first);
    refuse_unresolved(&c);
    ptxi_end_scopes(&c.scopes);
}
