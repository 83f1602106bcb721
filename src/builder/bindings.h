/* What each name would mean at one point of the module's text, by the rules of read/scope.h. */
#ifndef PTXI_BUILDER_BINDINGS_H
#define PTXI_BUILDER_BINDINGS_H

#include "builder/builder.h"

/* Indexes into ptxi_name.bindings, where each name holds its innermost binding, from 1. */
typedef enum ptxi_role {
    PTXI_ROLE_PLAIN,
    PTXI_ROLE_RANGE,
    PTXI_ROLE_NUMBERED, /* Of a stem such as "%r": a plain name such as %r7. */
    PTXI_ROLE_AWAITED   /* This one counts the uses that wait for a label. */
} ptxi_role;

typedef struct ptxi_bound {
    ptxi_name *name;
    ptx_symbol *symbol;
    ptxi_name *stem; /* Of a plain name that ends in a number. */
    /* That number. For a stem, the lowest of a variable in the block. For a range, how many of its
     * items can be written. */
    uint32_t number;
    uint32_t hidden;
    ptxi_role role;
} ptxi_bound;

typedef struct ptxi_bindings {
    ptx_builder *b;
    PTXI_ARRAY(ptxi_bound) stack;
    size_t block; /* How many there were when the innermost block began. */
} ptxi_bindings;

/* A symbol, or an item of a range. */
typedef struct ptxi_meaning {
    ptx_symbol *symbol;
    uint32_t index;
} ptxi_meaning;

/* Puts a symbol in the innermost block, and links it to any earlier declaration of its name. */
void ptxi_bind(ptxi_bindings *bindings, ptx_symbol *symbol);

/* Undoes all but the first `count` bindings. */
void ptxi_unbind(ptxi_bindings *bindings, size_t count);

/* What the text of `written` would mean here. The symbol is NULL if it would mean nothing. */
ptxi_meaning ptxi_meaning_of(ptxi_bindings *bindings, ptxi_meaning written);

/* A quick test that the items of a range mean themselves. */
static inline bool ptxi_is_unhidden_range(const ptxi_bindings *bindings, const ptx_symbol *symbol) {
    uint32_t range = symbol->name->bindings[PTXI_ROLE_RANGE];
    return range > symbol->name->bindings[PTXI_ROLE_NUMBERED] &&
           bindings->stack.items[range - 1].symbol == symbol &&
           bindings->stack.items[range - 1].number;
}

#endif
