/* What is given as text: statements with values bound to %0, %1 ..., mnemonics and modifiers. */
#include "read/snippet.h"
#include "builder/value.h"

typedef struct bindings {
    ptx_builder *b;
    const ptx_value *operands;
    size_t count;
} bindings;

static bool resolve(void *context, const char *name, size_t length, ptx_operand *operand) {
    const bindings *bound = context;
    if (name[0] != '%' || length < 2)
        return false;
    size_t number = 0;
    for (size_t i = 1; i < length; i++) {
        if (name[i] < '0' || name[i] > '9')
            return false;
        number = number > bound->count ? number : number * 10 + (size_t)(name[i] - '0');
    }
    return ptxi_require(bound->b, number < bound->count, ARGUMENT,
                        "the text uses %.*s, but is given %zu operand%s", (int)length, name,
                        bound->count, bound->count == 1 ? "" : "s") &&
           ptxi_operand_of(bound->b, bound->operands[number], "bound operand", number, operand);
}

/* Gives the statements a scope of their own, if they declare anything. */
static void enclose(ptx_builder *b, ptx_statement *first) {
    bool declares = false;
    for (const ptx_statement *s = first; s != b->cursor.before; s = s->next) {
        if (!ptxi_require(b, ptxi_is_writable(s), ARGUMENT,
                          "an operand bound to the text cannot stand where the text puts it"))
            return;
        declares |= ptx_statement_symbol(s) != NULL;
    }
    if (declares && ptxi_build_statement(b, first, PTX_STATEMENT_OPEN))
        (void)ptxi_build_statement(b, b->cursor.before, PTX_STATEMENT_CLOSE);
}

/* The reader needs a place, even where the caller has named none. */
static ptxi_place some_place(ptx_builder *b) {
    return b->place ? b->place : ptxi_origin_place(b, (ptxi_origin){.tag = "ptx_emit_text"});
}

void ptx_emit_text(ptx_builder *b, const char *text, const ptx_value *operands, size_t count) {
    if (!ptxi_in_function(b, "text") || !ptxi_require(b, text && (operands || !count), ARGUMENT,
                                                      "the text or the operands are NULL"))
        return;
    ptx_value skip = ptxi_begin_sequence(b);
    bindings bound = {b, operands, count};
    ptxi_snippet snippet = {.text = text,
                            .length = strlen(text),
                            .function = b->cursor.function,
                            .position = b->cursor.before,
                            .place = some_place(b),
                            .resolve = resolve,
                            .context = &bound};
    if (b->stopped)
        return;
    ptx_statement *previous = b->cursor.before->previous;
    ptx_status status = ptxi_read_snippet(b->module, &snippet, b->report.list);
    for (ptx_statement *s = previous->next; s != b->cursor.before && !b->stopped; s = s->next)
        if (s->kind == PTX_STATEMENT_INSTRUCTION)
            ptxi_type_literals(b, s);
    if (status == PTX_OK)
        enclose(b, previous->next);
    else if (ptxi_allocated(b, status != PTX_ERROR_MEMORY))
        (void)ptxi_stop(b);
    ptxi_end_sequence(b, skip);
}

typedef struct ptxi_spelling {
    UT_hash_handle hh;
    const ptxi_mnemonic *mnemonic;
} spelling;

/* The reader's message is repeated at the builder's place. */
static const ptxi_mnemonic *read_mnemonic(ptx_builder *b, const char *text) {
    ptx_modifier modifiers[PTX_MAX_MODIFIERS];
    ptx_mnemonic words;
    ptx_diagnostics *list = NULL;
    ptx_status status = ptx_diagnostics_new(&b->module->arena.allocator, &list);
    if (status == PTX_OK)
        status = ptx_read_mnemonic(text, modifiers, PTX_MAX_MODIFIERS, list, &words);
    const ptxi_mnemonic *mnemonic =
        status == PTX_OK ? ptxi_intern_mnemonic(b->module, words) : NULL;
    const ptx_diagnostic *why = ptx_diagnostics_at(list, 0);
    if (status == PTX_ERROR_INVALID && why) {
        ptxi_refuse(b, ARGUMENT, "\"%s\" is not a mnemonic: %s", text, why->message);
        if (why->help)
            ptxi_help(&b->report, "%s", why->help);
    }
    ptx_diagnostics_free(list);
    return ptxi_allocated(b, mnemonic) ? mnemonic : NULL;
}

const ptxi_mnemonic *ptxi_spelled_mnemonic(ptx_builder *b, const char *text) {
    ptxi_arena *table_arena = &b->module->arena;
    size_t length = strlen(text);
    spelling *known = NULL;
    HASH_FIND(hh, b->workspace->spellings, text, length, known);
    if (known)
        return known->mnemonic;
    const ptxi_mnemonic *mnemonic = read_mnemonic(b, text);
    const char *key = mnemonic ? ptxi_arena_string(table_arena, text, length) : NULL;
    known =
        key ? ptxi_arena_copy(table_arena, &(spelling){.mnemonic = mnemonic}, sizeof *known) : NULL;
    if (known)
        HASH_ADD_KEYPTR(hh, b->workspace->spellings, key, length, known);
    return ptxi_allocated(b, known && PTXI_WAS_ADDED(known)) ? mnemonic : NULL;
}

ptx_modifier ptx_checked_modifier(ptx_builder *b, const char *name) {
    ptx_modifier modifier = ptx_modifier_named(name);
    (void)ptxi_require(b, modifier || !name || !*name, ARGUMENT, "\"%s\" is not a modifier%s", name,
                       *name == '.' ? ": its name has no dot" : "");
    return modifier;
}
