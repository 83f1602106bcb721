/* Operands and symbols from a walk, for use in new statements. */
#include "builder/value.h"

static const char *clone_string(ptx_builder *b, const char *text, size_t length) {
    const char *copy = ptxi_arena_string(&b->module->arena, text, length);
    (void)ptxi_allocated(b, copy);
    return copy;
}

static void clone_name(ptx_builder *b, ptxi_symbol_map *map, void *context, ptx_operand *name) {
    ptx_symbol **symbol = &name->symbol;
    if (name->flags & PTXI_FLAG_DETAIL) {
        name->detail = ptxi_arena_copy(&b->module->arena, name->detail, sizeof *name->detail);
        if (!ptxi_allocated(b, name->detail))
            return;
        name->detail->offset_spelling = NULL;
        symbol = &name->detail->symbol;
    }
    if (*symbol)
        *symbol = map(context, *symbol);
}

static void clone_packed(ptx_builder *b, ptx_operand *list) {
    size_t size = sizeof *list->packed + (size_t)list->count * list->packed->width;
    ptxi_packed *packed = ptxi_arena_take(&b->module->arena, size);
    if (!ptxi_allocated(b, packed))
        return;
    *packed = (ptxi_packed){.kind = list->packed->kind, .width = list->packed->width};
    memcpy(packed->bytes, list->packed->bytes, size - sizeof *packed);
    list->packed = packed;
}

bool ptxi_clone_operand(ptx_builder *b, const ptx_operand *from, ptxi_symbol_map *map,
                        void *context, ptx_operand *to) {
    *to = *from;
    to->at = to->length = 0;
    if (ptxi_has_symbol(from)) {
        clone_name(b, map, context, to);
    } else if (ptxi_is_literal(from)) {
        to->bits = ptxi_bits_of(from);
        to->flags = ptxi_written_flags(from);
    } else if (from->kind == PTX_OPERAND_STRING) {
        to->string = clone_string(b, from->string, from->count);
    } else if (from->kind == PTX_OPERAND_PACKED) {
        clone_packed(b, to);
    } else if (ptxi_has_items(from)) {
        to->items = ptxi_arena_zeroed(&b->module->arena, from->count, sizeof *to->items);
        (void)ptxi_allocated(b, to->items);
        for (size_t i = 0; i < from->count && !b->stopped; i++)
            (void)ptxi_clone_operand(b, &from->items[i], map, context, &to->items[i]);
    }
    return !b->stopped;
}

bool ptxi_is_own_symbol(ptx_builder *b, const ptx_symbol *symbol) {
    return ptxi_require(b, symbol, ARGUMENT, "the symbol is NULL") &&
           ptxi_require(b,
                        ptxi_find_name(b->module, symbol->name->text, symbol->name->length) ==
                            symbol->name,
                        VALUE, "%s belongs to another module", ptxi_name_of(symbol));
}

ptx_value ptx_symbol_value(ptx_builder *b, const ptx_symbol *symbol) {
    if (!symbol || !ptxi_is_own_symbol(b, symbol))
        return PTXI_NO_VALUE;
    return ptxi_name_value(b, (ptx_symbol *)symbol, 0);
}

static ptx_symbol *keep_if_own(void *builder, ptx_symbol *symbol) {
    return ptxi_is_own_symbol(builder, symbol) ? symbol : NULL;
}

static unsigned depth_of(const ptx_operand *operand) {
    unsigned deepest = 0;
    for (size_t i = 0; ptxi_has_items(operand) && i < operand->count; i++) {
        unsigned depth = depth_of(&operand->items[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + ptxi_has_items(operand);
}

ptx_value ptx_operand_value(ptx_builder *b, const ptx_operand *operand) {
    ptx_operand copy;
    if (!operand || !ptxi_is_live(b) || !ptxi_clone_operand(b, operand, keep_if_own, b, &copy))
        return PTXI_NO_VALUE;
    return ptxi_value_of(b, copy, depth_of(&copy));
}
