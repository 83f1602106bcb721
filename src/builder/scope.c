/* An operand points at its symbol, but in text it is only a name. This pass checks that each name
 * would be read back as the same symbol. Where the symbol is undeclared, removed, or one of several
 * declarations of a module-scope name, the operand follows the name instead. */
#include "builder/bindings.h"

/* A use of a name that means nothing so far, and may be a later label. */
typedef struct awaited {
    ptx_operand *operand; /* NULL once its label has come. */
    ptxi_name *name;
    const ptx_statement *statement;
    uint32_t earlier;
} awaited;

typedef struct block {
    size_t bindings;
    size_t awaited;
} block;

typedef struct checker {
    ptxi_bindings bindings;
    ptx_builder *b;
    const ptx_allocator *allocator;
    PTXI_ARRAY(awaited) awaited;
    PTXI_ARRAY(block) outer;
    size_t block_awaited;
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
    if (ptxi_is_range(symbol) && ptxi_stem_length(symbol->name) < symbol->name->length)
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
    ptx_symbol **symbol =
        operand->flags & PTXI_FLAG_DETAIL ? &operand->detail->symbol : &operand->symbol;
    if (*symbol != meant.symbol && !follows_name(*symbol, meant.symbol)) {
        refuse_use(c, statement, operand, meant.symbol);
        return;
    }
    *symbol = meant.symbol;
    operand->index = meant.index;
}

static void check_name(checker *c, const ptx_statement *statement, ptx_operand *operand) {
    ptx_symbol *symbol = ptxi_symbol_of(operand);
    ptxi_meaning meant = ptxi_meaning_of(&c->bindings, (ptxi_meaning){symbol, operand->index});
    if (meant.symbol) {
        settle(c, statement, operand, meant);
    } else if (symbol->kind == PTX_SYMBOL_LABEL || symbol->kind == PTX_SYMBOL_UNDECLARED) {
        uint32_t *latest = &symbol->name->bindings[PTXI_ROLE_AWAITED];
        awaited use = {operand, symbol->name, statement, *latest};
        if (ptxi_allocated(c->b, PTXI_PUSH(c->allocator, &c->awaited, use)))
            *latest = (uint32_t)c->awaited.count;
    } else if (symbol->kind != PTX_SYMBOL_SPECIAL_REGISTER) {
        refuse_use(c, statement, operand, NULL);
    }
}

static void check_operands(checker *c, const ptx_statement *statement, ptx_operand *operands,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        ptx_operand *operand = &operands[i];
        if (ptxi_has_symbol(operand)) {
            const ptx_symbol *symbol = ptxi_symbol_of(operand);
            if (symbol && !ptxi_is_unhidden_range(&c->bindings, symbol))
                check_name(c, statement, operand);
        } else if (ptxi_has_items(operand)) {
            check_operands(c, statement, operand->items, operand->count);
        }
    }
}

static void place_label(checker *c, ptx_symbol *label) {
    uint32_t *latest = &label->name->bindings[PTXI_ROLE_AWAITED];
    while (*latest > c->block_awaited) {
        awaited *use = &c->awaited.items[*latest - 1];
        settle(c, use->statement, use->operand, (ptxi_meaning){label, 0});
        use->operand = NULL;
        *latest = use->earlier;
    }
    ptxi_bind(&c->bindings, label);
}

/* What is undeclared stays so, for the validator to report. */
static void stop_waiting(checker *c) {
    for (size_t i = 0; i < c->awaited.count; i++) {
        const awaited *use = &c->awaited.items[i];
        use->name->bindings[PTXI_ROLE_AWAITED] = 0;
        if (use->operand && ptxi_symbol_of(use->operand)->kind != PTX_SYMBOL_UNDECLARED)
            refuse_use(c, use->statement, use->operand, NULL);
    }
    c->awaited.count = 0;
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

static void place_debug_label(ptx_symbol *label) {
    label->later = NULL;
    label->earlier = label->name->debug;
    if (label->earlier)
        label->earlier->later = label;
    label->name->debug = label;
}

/* ---- Statements ---- */

static void check_directive(checker *c, const ptx_statement *directive) {
    ptx_operand *operands = ptxi_operands(directive);
    size_t count = directive->operand_count;
    if (directive->directive == PTX_DIRECTIVE_ALIAS) {
        check_operands(c, directive, operands, count);
    } else if (directive->directive == PTX_DIRECTIVE_BRANCHTARGETS ||
               directive->directive == PTX_DIRECTIVE_CALLTARGETS) {
        check_operands(c, directive, operands + 1, count - 1);
        ptxi_bind(&c->bindings, ptxi_symbol_of(operands));
    } else {
        check_debug_names(c, directive, operands, count);
    }
}

static void open_block(checker *c) {
    block outer = {c->bindings.block, c->block_awaited};
    if (!ptxi_allocated(c->b, PTXI_PUSH(c->allocator, &c->outer, outer)))
        return;
    c->bindings.block = c->bindings.stack.count;
    c->block_awaited = c->awaited.count;
}

static void close_block(checker *c) {
    if (!c->outer.count)
        return;
    ptxi_unbind(&c->bindings, c->bindings.block);
    block outer = c->outer.items[--c->outer.count];
    c->bindings.block = outer.bindings;
    c->block_awaited = outer.awaited;
}

static void check_list(checker *c, const ptxi_list *list);

static void check_function(checker *c, ptx_function *function) {
    if (function->kind != PTX_FUNCTION_PROTOTYPE)
        function->symbol->owner = NULL; /* Even one that a snippet declares is the module's. */
    ptxi_bind(&c->bindings, function->symbol);
    if (function->kind == PTX_FUNCTION_PROTOTYPE)
        return;
    const ptx_function *outer = c->b->report.function;
    c->b->report.function = function;
    open_block(c);
    check_list(c, &function->results);
    check_list(c, &function->parameters);
    check_list(c, &function->body);
    close_block(c);
    if (!outer)
        stop_waiting(c);
    c->b->report.function = outer;
}

static void check_variable(checker *c, const ptx_statement *statement) {
    ptx_symbol *symbol = statement->symbol;
    if (symbol->variable->initializer)
        check_operands(c, statement, (ptx_operand *)symbol->variable->initializer, 1);
    if (strcmp(ptxi_name_of(symbol), "_") != 0)
        ptxi_bind(&c->bindings, symbol);
    if (!c->b->report.function)
        stop_waiting(c);
}

static void check_list(checker *c, const ptxi_list *list) {
    PTXI_EACH_STATEMENT (statement, list) {
        if (PTXI_LIKELY(statement->kind == PTX_STATEMENT_INSTRUCTION))
            check_operands(c, statement, ptxi_operands(statement), ptxi_stored_count(statement));
        else if (statement->kind == PTX_STATEMENT_LABEL && statement->symbol->owner)
            place_label(c, statement->symbol);
        else if (statement->kind == PTX_STATEMENT_LABEL)
            place_debug_label(statement->symbol);
        else if (statement->kind == PTX_STATEMENT_VARIABLE)
            check_variable(c, statement);
        else if (statement->kind == PTX_STATEMENT_FUNCTION)
            check_function(c, statement->symbol->function);
        else if (statement->kind == PTX_STATEMENT_DIRECTIVE)
            check_directive(c, statement);
        else if (statement->kind == PTX_STATEMENT_OPEN)
            open_block(c);
        else if (statement->kind == PTX_STATEMENT_CLOSE)
            close_block(c);
    }
}

void ptxi_check_scopes(ptx_builder *b) {
    if (b->stopped)
        return;
    for (ptxi_name *name = b->module->names; name; name = name->hh.next) {
        name->global = NULL;
        if (ptx_symbol_kind_of(name->debug) != PTX_SYMBOL_SECTION)
            name->debug = NULL;
    }
    checker c = {.bindings.b = b, .b = b, .allocator = &b->module->arena.allocator};
    if (ptxi_allocated(b, PTXI_RESERVE(c.allocator, &c.bindings.stack, 1) &&
                              PTXI_RESERVE(c.allocator, &c.awaited, 1)))
        check_list(&c, &b->module->statements);
    stop_waiting(&c);
    ptxi_unbind(&c.bindings, 0);
    PTXI_ARRAY_FREE(c.allocator, &c.bindings.stack);
    PTXI_ARRAY_FREE(c.allocator, &c.awaited);
    PTXI_ARRAY_FREE(c.allocator, &c.outer);
}
