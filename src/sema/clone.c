#include "sema/clone.h"

/* NULL stays NULL. */
static void *keep(ptxi_cloner *c, const void *bytes, size_t size) {
    void *kept = bytes ? ptxi_arena_copy(&c->module->arena, bytes, size) : NULL;
    c->failed |= bytes && !kept;
    return kept;
}

static const char *keep_string(ptxi_cloner *c, const char *text) {
    return text ? keep(c, text, strlen(text) + 1) : NULL;
}

static ptx_symbol *mapped(ptxi_cloner *c, ptx_symbol *symbol) {
    ptx_symbol *counterpart = symbol && !c->failed ? c->map(c->context, symbol) : NULL;
    c->failed |= symbol && !counterpart;
    return counterpart;
}

/* ---- Operands ---- */

static void clone_name(ptxi_cloner *c, ptx_operand *name) {
    if (name->flags & PTXI_FLAG_DETAIL) {
        ptxi_detail detail = *name->detail;
        detail.offset_spelling = c->keeps_text ? keep_string(c, detail.offset_spelling) : NULL;
        if (!(name->detail = keep(c, &detail, sizeof detail)))
            return;
    }
    ptxi_set_symbol(name, mapped(c, ptxi_symbol_of(name)));
}

static void clone_spelled_literal(ptxi_cloner *c, ptx_operand *literal) {
    ptxi_detail detail = *literal->detail;
    if (c->keeps_text) {
        detail.spelling = keep_string(c, detail.spelling);
        literal->detail = keep(c, &detail, sizeof detail);
    } else {
        literal->bits = detail.bits;
        literal->flags &= ~(unsigned)PTXI_FLAG_DETAIL;
    }
}

static void clone_packed(ptxi_cloner *c, ptx_operand *list) {
    const ptxi_packed *packed = list->packed;
    const char *spellings = c->keeps_text ? packed->spellings : NULL;
    size_t length = 0;
    for (size_t i = 0; spellings && i < list->count; i++)
        length += strlen(spellings + length) + 1;
    size_t bytes = (size_t)list->count * packed->width;
    list->packed = ptxi_arena_take(&c->module->arena, sizeof *packed + bytes);
    c->failed |= !list->packed;
    if (!list->packed)
        return;
    *list->packed =
        (ptxi_packed){keep(c, spellings, length), packed->kind, packed->width, packed->type};
    memcpy(list->packed->bytes, packed->bytes, bytes);
}

/* The reader and the builder limit how deeply operands nest. */
ptx_operand ptxi_clone_operand(ptxi_cloner *cloner, const ptx_operand *operand) {
    ptx_operand copy = *operand;
    if (!cloner->keeps_text)
        copy.at = copy.length = 0;
    if (ptxi_has_symbol(operand)) {
        clone_name(cloner, &copy);
    } else if (ptxi_is_literal(operand) && operand->flags & PTXI_FLAG_DETAIL) {
        clone_spelled_literal(cloner, &copy);
    } else if (operand->kind == PTX_OPERAND_STRING) {
        copy.string = keep(cloner, operand->string, operand->count + (size_t)1);
    } else if (operand->kind == PTX_OPERAND_PACKED) {
        clone_packed(cloner, &copy);
    } else if (ptxi_has_items(operand)) {
        copy.items = keep(cloner, operand->items, operand->count * sizeof *copy.items);
        for (size_t i = 0; i < operand->count && !cloner->failed; i++)
            copy.items[i] = ptxi_clone_operand(cloner, &operand->items[i]);
    }
    return copy;
}

/* ---- Symbols ---- */

static ptx_symbol *clone_variable(ptxi_cloner *c, ptx_variable variable, ptxi_name *name) {
    variable.initializer = NULL;
    variable.dimensions = keep(c, variable.dimensions, variable.rank * sizeof(uint64_t));
    variable.unified = keep(c, variable.unified, 2 * sizeof(uint64_t));
    return c->failed ? NULL : ptxi_variable_new(c->module, name, 0, &variable);
}

ptx_symbol *ptxi_clone_symbol(ptxi_cloner *cloner, const ptx_symbol *symbol, ptxi_name *name) {
    if (symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER)
        return ptxi_special_symbol(cloner->module, symbol->special);
    if (symbol->kind == PTX_SYMBOL_VARIABLE)
        return clone_variable(cloner, *symbol->variable, name);
    if (ptx_symbol_function(symbol))
        return ptxi_function_new(cloner->module, name, 0, symbol->function->kind);
    return ptxi_symbol_new(cloner->module, symbol->kind, name, 0);
}

/* ---- Statements ---- */

static void clone_list(ptxi_cloner *c, const ptxi_list *from, ptxi_list *to) {
    PTXI_EACH_STATEMENT (statement, from)
        ptxi_clone_statement(c, statement, &to->end);
}

/* Recursion stops at two levels: a function inside a body has none of its own. */
static void clone_function(ptxi_cloner *c, const ptx_function *from, ptx_function *to) {
    to->linkage = from->linkage;
    to->has_body = from->has_body;
    to->is_damaged = from->is_damaged;
    to->end = c->keeps_text ? from->end : 0;
    to->unified = keep(c, from->unified, 2 * sizeof(uint64_t));
    clone_list(c, &from->results, &to->results);
    clone_list(c, &from->parameters, &to->parameters);
    clone_list(c, &from->directives, &to->directives);
    clone_list(c, &from->body, &to->body);
}

static void clone_declaration(ptxi_cloner *c, ptx_symbol *from, ptx_statement *statement) {
    ptx_symbol *to = mapped(c, from);
    ptx_symbol *owner = from->owner ? mapped(c, from->owner->symbol) : NULL;
    if (c->failed)
        return;
    if (statement->kind != PTX_STATEMENT_DIRECTIVE)
        statement->symbol = to;
    to->statement = statement;
    to->owner = owner ? owner->function : NULL;
    if (ptx_symbol_function(from)) {
        clone_function(c, from->function, to->function);
    } else if (from->kind == PTX_SYMBOL_VARIABLE && from->variable->initializer) {
        ptx_operand initializer = ptxi_clone_operand(c, from->variable->initializer);
        to->variable->initializer = keep(c, &initializer, sizeof initializer);
    }
}

static void clone_payload(ptxi_cloner *c, const ptx_statement *from, ptx_statement *to) {
    if (from->kind == PTX_STATEMENT_INSTRUCTION) {
        const ptxi_mnemonic *mnemonic = from->mnemonic;
        to->mnemonic = mnemonic->bank ? ptxi_intern_banked_mnemonic(c->module, mnemonic->words,
                                                                    (uint16_t)(mnemonic->bank - 1))
                                      : ptxi_intern_mnemonic(c->module, mnemonic->words);
        c->failed |= !to->mnemonic;
    } else if (from->kind == PTX_STATEMENT_COMMENT) {
        to->comment = keep_string(c, from->comment);
    } else if (from->kind == PTX_STATEMENT_DIRECTIVE) {
        to->directive = from->directive;
        to->text_length = c->keeps_text ? from->text_length : 0;
    }
    for (size_t i = 0; i < ptxi_stored_count(from); i++)
        ptxi_operands(to)[i] = ptxi_clone_operand(c, &ptxi_operands(from)[i]);
}

void ptxi_clone_statement(ptxi_cloner *cloner, const ptx_statement *statement,
                          ptx_statement *position) {
    if (cloner->failed || (cloner->omits && cloner->omits(cloner->context, statement)))
        return;
    ptx_statement *copy = ptxi_statement_new(&cloner->module->arena, statement->kind,
                                             cloner->keeps_text ? statement->place : 0,
                                             statement->flags, statement->operand_count);
    cloner->failed |= !copy;
    if (!copy)
        return;
    clone_payload(cloner, statement, copy);
    ptx_symbol *declared = (ptx_symbol *)ptx_statement_symbol(statement);
    if (declared)
        clone_declaration(cloner, declared, copy);
    if (cloner->failed)
        return;
    ptxi_insert_before(position, copy);
    cloner->adjust(cloner->context, statement, copy);
}
