/* What each name means at one point of a module's text, as ptxas decides it. The reader asks while
 * it reads. The builder replays its module through the same rules, to check that the text would be
 * read back as what was built.
 *
 * A name means its innermost declaration so far. Only a label may be used before it is declared,
 * from its own block or one inside that. */
#ifndef PTXI_SEMA_SCOPE_H
#define PTXI_SEMA_SCOPE_H

#include "model/module.h"

enum {
    PTXI_STEM_SLOTS = 32
};

/* A stem is a name without the digits at its end: "%rd" for %rd12. This caches that a short one
 * means a range, for every index below `count`. */
typedef struct ptxi_cached_stem {
    uint64_t text; /* Its first byte is the lowest. */
    ptx_symbol *symbol;
    uint32_t count;
    uint32_t register_type; /* If its items are scalar registers, or else 0. */
    uint64_t count_digits;  /* The text of `count`, with its last byte lowest. */
} ptxi_cached_stem;

/* A use of a name that means nothing so far, and so may be a label that comes later. */
typedef struct ptxi_forward {
    ptxi_name *name;
    ptx_symbol *symbol; /* This and the next two are the caller's. */
    ptx_operand *operand;
    const ptx_statement *statement;
    uint32_t earlier; /* The previous forward reference to the name, from 1. */
} ptxi_forward;

/* How many bindings and forward references there were when a block began. */
typedef struct ptxi_scope {
    uint32_t bindings;
    uint32_t forwards;
} ptxi_scope;

/* Start it with its module and zeros. A module has one at a time, since names hold its state. Each
 * function that returns bool is false without memory. */
typedef struct ptxi_scopes {
    ptx_module *module;
    PTXI_ARRAY(struct ptxi_scope_entry) bindings;
    PTXI_ARRAY(ptxi_forward) forwards;
    PTXI_ARRAY(ptxi_scope) outer;
    ptxi_scope block;
    bool has_long_chains;  /* Some name is declared more than twice at module scope. */
    uint64_t stem_lengths; /* A bit for the length of each range's stem, modulo 64. */
    ptxi_cached_stem stems[PTXI_STEM_SLOTS];
} ptxi_scopes;

static inline size_t ptxi_stem_slot(uint64_t text) {
    return (size_t)(text * 0x9E3779B97F4A7C15U >> 59);
}

/* The length of a name without the digits at its end. */
size_t ptxi_stem_length(const char *text, size_t length);

bool ptxi_open_scope(ptxi_scopes *scopes);
void ptxi_close_scope(ptxi_scopes *scopes);

/* Closes every scope and frees the state, so that the module's names are ready for another. */
void ptxi_end_scopes(ptxi_scopes *scopes);

/* ---- Declarations ---- */

/* Puts a symbol in the innermost scope, and links it to any earlier declaration of its name there.
 * If `is_global`, it also joins the module's declarations of that name, wherever it stands. */
bool ptxi_bind(ptxi_scopes *scopes, ptx_symbol *symbol, bool is_global);

/* Makes a symbol stand for a range of any size, whose declaration could not be read. */
bool ptxi_bind_broken_range(ptxi_scopes *scopes, ptx_symbol *symbol);

/* Whether the innermost scope declares the name: as a range, or as a plain name. */
bool ptxi_is_bound_here(const ptxi_scopes *scopes, const ptxi_name *name, bool as_range);

/* Records an .alias at module scope with the function that it defines. */
void ptxi_bind_alias(const ptx_statement *alias);

/* Debug data has a scope of its own, which spans the module. These put in it a section's name,
 * given the directive that opens it, and a label in that section. */
void ptxi_bind_section(ptx_module *module, ptx_statement *section);
void ptxi_bind_section_label(ptx_module *module, ptx_symbol *label, const ptx_statement *section);

/* ---- Uses ---- */

/* A symbol, or one item of a range. The symbol is NULL for no meaning. */
typedef struct ptxi_meaning {
    ptx_symbol *symbol;
    uint32_t index;
    bool is_misspelt; /* %r01 is item 1 of a range, but %r1 would mean something else here. */
} ptxi_meaning;

/* The item of a range that a text means. This comes first, since most names are such items, and
 * are never interned. */
ptxi_meaning ptxi_find_range_item(ptxi_scopes *scopes, const char *text, size_t length);

/* What a name means if it is no such item: its innermost declaration in an open scope, or NULL. */
ptx_symbol *ptxi_find_bound(const ptxi_scopes *scopes, const ptxi_name *name);

/* Failing both, a name means its ptxi_latest_global, or else a special register. */

/* A quick test that each item of a range means itself. */
bool ptxi_is_unhidden_range(const ptxi_scopes *scopes, const ptx_symbol *range);

/* ---- Forward references ---- */

/* A new one for the caller to fill in, which may move when another is added. NULL without memory.
 */
ptxi_forward *ptxi_add_forward(ptxi_scopes *scopes, ptxi_name *name);

/* The latest forward reference that a label of this name would resolve here, or NULL. */
ptxi_forward *ptxi_find_forward(const ptxi_scopes *scopes, const ptxi_name *name);

/* Likewise, and the next call gives the one before. */
ptxi_forward *ptxi_take_forward(ptxi_scopes *scopes, ptxi_name *name);

/* Forgets them all, at the end of a function or of a statement at module scope. */
void ptxi_clear_forwards(ptxi_scopes *scopes);

#endif
