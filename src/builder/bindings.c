#include "builder/bindings.h"

#include <stdlib.h>

static const ptxi_bound *bound_at(const ptxi_bindings *bindings, uint32_t index) {
    return &bindings->stack.items[index - 1];
}

/* Its symbol is NULL if the innermost block has none. */
static ptxi_bound in_block(const ptxi_bindings *bindings, const ptxi_name *name, ptxi_role role) {
    uint32_t index = name->bindings[role];
    return index > bindings->block ? *bound_at(bindings, index) : (ptxi_bound){0};
}

static void push(ptxi_bindings *bindings, ptxi_bound bound) {
    ptx_builder *b = bindings->b;
    bound.hidden = bound.name->bindings[bound.role];
    if (ptxi_allocated(b, PTXI_PUSH(&b->module->arena.allocator, &bindings->stack, bound)))
        bound.name->bindings[bound.role] = (uint32_t)bindings->stack.count;
}

void ptxi_unbind(ptxi_bindings *bindings, size_t count) {
    while (bindings->stack.count > count) {
        const ptxi_bound *last = &bindings->stack.items[--bindings->stack.count];
        last->name->bindings[last->role] = last->hidden;
    }
}

/* A plain binding for the name, with its stem and number if it ends in one. */
static ptxi_bound split(ptx_builder *b, ptxi_name *name) {
    ptxi_bound bound = {.name = name, .role = PTXI_ROLE_PLAIN};
    size_t length = ptxi_stem_length(name);
    if (length < name->length) {
        bound.stem = ptxi_intern(b->module, name->text, length);
        bound.number = (uint32_t)strtoull(name->text + length, NULL, 10);
        (void)ptxi_allocated(b, bound.stem);
    }
    return bound;
}

static void link_twin(ptx_symbol *twin, ptx_symbol *symbol) {
    if (twin) {
        twin->later = symbol;
        symbol->earlier = twin;
    }
}

static void bind_range(ptxi_bindings *bindings, ptx_symbol *symbol) {
    ptxi_bound member = in_block(bindings, symbol->name, PTXI_ROLE_NUMBERED);
    if (member.symbol && member.number < symbol->variable->range)
        symbol->earlier = member.symbol;
    link_twin(in_block(bindings, symbol->name, PTXI_ROLE_RANGE).symbol, symbol);
    /* t12 is read as an item of t, never of t1. */
    bool is_usable = ptxi_stem_length(symbol->name) == symbol->name->length;
    push(bindings, (ptxi_bound){.name = symbol->name,
                                .symbol = symbol,
                                .number = is_usable ? symbol->variable->range : 0,
                                .role = PTXI_ROLE_RANGE});
}

/* Only a variable collides with a range, but any numbered name hides an item of one. */
static void bind_stem(ptxi_bindings *bindings, ptxi_bound plain) {
    uint32_t number = plain.symbol->kind == PTX_SYMBOL_VARIABLE ? plain.number : UINT32_MAX;
    ptx_symbol *range = in_block(bindings, plain.stem, PTXI_ROLE_RANGE).symbol;
    if (range && !plain.symbol->earlier && number < range->variable->range)
        plain.symbol->earlier = range;
    ptxi_bound lowest = in_block(bindings, plain.stem, PTXI_ROLE_NUMBERED);
    if (!lowest.symbol || number < lowest.number)
        lowest = (ptxi_bound){.name = plain.stem,
                              .symbol = plain.symbol,
                              .number = number,
                              .role = PTXI_ROLE_NUMBERED};
    push(bindings, lowest);
}

void ptxi_bind(ptxi_bindings *bindings, ptx_symbol *symbol) {
    symbol->earlier = symbol->later = NULL;
    if (ptxi_is_range(symbol)) {
        bind_range(bindings, symbol);
        return;
    }
    ptx_symbol *twin = in_block(bindings, symbol->name, PTXI_ROLE_PLAIN).symbol;
    if (ptxi_is_global(symbol))
        ptxi_declare_global(symbol);
    else if (twin && twin->owner)
        link_twin(twin, symbol);
    ptxi_bound plain = split(bindings->b, symbol->name);
    plain.symbol = symbol;
    push(bindings, plain);
    if (plain.stem)
        bind_stem(bindings, plain);
}

/* The name of an item of a range, if the module has interned it. */
static ptxi_name *item_name(ptx_builder *b, const ptxi_name *stem, uint32_t index) {
    size_t size = stem->length + sizeof "4294967295";
    if (!ptxi_allocated(b, PTXI_RESERVE(&b->in_arena, &b->scratch, size)))
        return NULL;
    int length = snprintf(b->scratch.items, size, "%s%u", stem->text, index);
    return ptxi_find_name(b->module, b->scratch.items, (size_t)length);
}

ptxi_meaning ptxi_meaning_of(ptxi_bindings *bindings, ptxi_meaning written) {
    ptxi_name *name = written.symbol->name;
    ptxi_bound parts = {.stem = name, .number = written.index};
    uint32_t plain = name->bindings[PTXI_ROLE_PLAIN];
    if (ptxi_is_range(written.symbol)) {
        const ptxi_name *item = item_name(bindings->b, name, written.index);
        plain = item ? item->bindings[PTXI_ROLE_PLAIN] : 0;
    } else {
        parts = plain ? *bound_at(bindings, plain) : split(bindings->b, name);
    }

    uint32_t range = parts.stem ? parts.stem->bindings[PTXI_ROLE_RANGE] : 0;
    for (; range > plain; range = bound_at(bindings, range)->hidden)
        if (parts.number < bound_at(bindings, range)->number)
            return (ptxi_meaning){bound_at(bindings, range)->symbol, parts.number};
    return (ptxi_meaning){plain ? bound_at(bindings, plain)->symbol : NULL, 0};
}
