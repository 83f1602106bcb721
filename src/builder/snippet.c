/* Statements given as text, with values bound to %0, %1 ... */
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
    if (status == PTX_OK)
        enclose(b, previous->next);
    else if (ptxi_allocated(b, status != PTX_ERROR_MEMORY))
        (void)ptxi_stop(b);
    ptxi_end_sequence(b, skip);
}
