#include "isa/isa.h"
#include "read/skim.h"

bool ptxi_enter_block(ptxi_reader *reader) {
    return ptxi_open_scope(&reader->scopes) || ptxi_no_memory(reader);
}

/* A func that is declared in a body belongs to the module all the same. */
static bool is_global(const ptxi_reader *reader, const ptx_symbol *symbol) {
    return symbol->kind != PTX_SYMBOL_UNDECLARED && !reader->snippet &&
           (!reader->function || symbol->kind == PTX_SYMBOL_FUNCTION);
}

bool ptxi_declare(ptxi_reader *reader, ptx_symbol *symbol) {
    if (reader->skimmer)
        reader->skimmer->note_declaration(reader, symbol);
    return ptxi_bind(&reader->scopes, symbol, is_global(reader, symbol)) || ptxi_no_memory(reader);
}

static ptx_symbol *new_symbol(ptxi_reader *reader, ptxi_name *name, ptxi_place place) {
    ptx_symbol *symbol = ptxi_symbol_new(reader->module, PTX_SYMBOL_UNDECLARED, name, place);
    if (ptxi_got(reader, symbol))
        symbol->owner = reader->function;
    return symbol;
}

void ptxi_declare_broken(ptxi_reader *reader, ptxi_word word, bool is_range) {
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    if (!ptxi_got(reader, name) || ptxi_is_bound_here(&reader->scopes, name, is_range))
        return;
    ptx_symbol *symbol = new_symbol(reader, name, ptxi_place_of(reader, word.text));
    if (!symbol)
        return;
    symbol->flags = PTXI_BROKEN;
    if (!is_range)
        ptxi_declare(reader, symbol);
    else if (!ptxi_bind_broken_range(&reader->scopes, symbol))
        ptxi_no_memory(reader);
}

/* ---- Labels, and names that are not declared yet ---- */

/* An undeclared symbol, which becomes the label if one comes. */
static ptx_symbol *refer_forward(ptxi_reader *reader, ptxi_name *name, ptxi_place place) {
    const ptxi_forward *known = ptxi_find_forward(&reader->scopes, name);
    if (known)
        return known->symbol;
    ptx_symbol *symbol = new_symbol(reader, name, place);
    ptxi_forward *forward = symbol ? ptxi_add_forward(&reader->scopes, name) : NULL;
    if (!forward)
        return NULL;
    forward->symbol = symbol;
    return symbol;
}

/* Sibling blocks each make their own symbol for a forward reference. One becomes the label, and
 * the others point to it until ptxi_settle_forwards. */
ptx_symbol *ptxi_declare_label(ptxi_reader *reader, ptxi_word word) {
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    if (!ptxi_got(reader, name))
        return NULL;
    ptx_symbol *label = NULL;
    for (const ptxi_forward *forward; (forward = ptxi_take_forward(&reader->scopes, name));) {
        forward->symbol->later = label;
        reader->has_merged_forwards |= label != NULL;
        label = label ? label : forward->symbol;
    }
    if (!label && !(label = new_symbol(reader, name, 0)))
        return NULL;
    label->kind = PTX_SYMBOL_LABEL;
    label->place = ptxi_place_of(reader, word.text);
    return ptxi_declare(reader, label) ? label : NULL;
}

static void redirect(ptx_operand *operand) {
    for (size_t i = 0; ptxi_has_items(operand) && i < operand->count; i++)
        redirect(&operand->items[i]);
    ptx_symbol *symbol = ptxi_has_symbol(operand) ? ptxi_symbol_of(operand) : NULL;
    if (symbol && symbol->kind == PTX_SYMBOL_UNDECLARED && symbol->later)
        ptxi_set_symbol(operand, symbol->later);
}

void ptxi_redirect_operands(const ptxi_list *statements) {
    PTXI_EACH_STATEMENT (statement, statements)
        for (size_t i = 0; i < statement->operand_count; i++)
            redirect(&ptxi_operands(statement)[i]);
}

void ptxi_settle_forwards(ptxi_reader *reader, const ptxi_list *statements) {
    if (reader->has_merged_forwards && statements)
        ptxi_redirect_operands(statements);
    reader->has_merged_forwards = false;
    /* If reading stopped early, their labels may lie in the text that was never read. */
    for (size_t i = 0; reader->stopped && i < reader->scopes.forwards.count; i++) {
        ptx_symbol *symbol = reader->scopes.forwards.items[i].symbol;
        if (symbol->kind == PTX_SYMBOL_UNDECLARED)
            symbol->flags |= PTXI_BROKEN;
    }
    if (reader->skimmer && statements)
        reader->skimmer->end_body(reader);
    ptxi_clear_forwards(&reader->scopes);
}

/* ---- Uses ---- */

static bool look_up_range_item(ptxi_reader *reader, ptxi_word word, ptx_operand *operand) {
    ptxi_meaning item = ptxi_find_range_item(&reader->scopes, word.text, word.length);
    if (!item.symbol)
        return false;
    /* The model keeps only the index, so rendering would change what this means. */
    if (item.is_misspelt)
        (void)PTXI_REFUSE(reader, word, PTXI_CODE_SYNTAX,
                          "this is another spelling of %s%u, which a declaration here hides",
                          ptxi_name_of(item.symbol), item.index);
    ptxi_store_operand(
        operand,
        (ptx_operand){.symbol = item.symbol, .index = item.index, .kind = PTX_OPERAND_NAME});
    return true;
}

static ptx_symbol *find_outside(ptxi_reader *reader, ptxi_name *name, ptxi_place place) {
    if (name->global)
        return ptxi_latest_global(name);
    ptx_special_register special =
        *name->text == '%' ? ptxi_find_special(name->text, name->length) : 0;
    return special ? ptxi_special_symbol(reader->module, special)
                   : refer_forward(reader, name, place);
}

bool ptxi_look_up(ptxi_reader *reader, ptxi_word word, ptxi_place place, ptx_operand *operand) {
    if (look_up_range_item(reader, word, operand))
        return true;
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    if (!ptxi_got(reader, name))
        return false;
    ptx_symbol *symbol = ptxi_find_bound(&reader->scopes, name);
    const ptxi_snippet *snippet = reader->snippet;
    if (!symbol && snippet && snippet->resolve &&
        snippet->resolve(snippet->context, word.text, word.length, operand))
        return true;
    symbol = symbol ? symbol : find_outside(reader, name, place);
    ptxi_store_operand(operand, (ptx_operand){.symbol = symbol, .kind = PTX_OPERAND_NAME});
    return ptxi_got(reader, symbol);
}
