/* A link, in four steps: header.c merges the headers, resolve.c picks a definition for each
 * external name, keep.c finds what is needed, and emit.c copies that into a builder. */
#ifndef PTXI_LINK_LINKER_H
#define PTXI_LINK_LINKER_H

#include "builder/copy.h"
#include "sema/linkage.h"

#include <ptx/link.h>

/* A name that several modules may share. */
typedef struct ptxi_external {
    UT_hash_handle hh;
    struct ptxi_unit *unit; /* The module whose definition wins, or else the best declaration's. */
    ptxi_node *node;        /* In that module's graph. */
    ptxi_strength strength;
    uint32_t alignment;
    bool is_reported;
} ptxi_external;

/* One input. The copier holds its graph. */
typedef struct ptxi_unit {
    ptxi_copier copier;
    ptxi_symbol_map externals; /* Of each node's symbol. */
    bool *is_kept;             /* By the position of a node. */
} ptxi_unit;

typedef struct ptxi_linker {
    ptx_builder *b;
    ptxi_arena arena;
    ptxi_report report;
    ptx_link_options options;
    bool is_relocatable;
    bool lacks_kernel;
    ptxi_unit *units;
    size_t unit_count;
    ptxi_external *externals; /* By name. */
} ptxi_linker;

#define PTXI_EACH_UNIT(unit, linker)                                                               \
    for (ptxi_unit * (unit) = (linker)->units; (unit) < (linker)->units + (linker)->unit_count;    \
         (unit)++)

/* The report, for a place in one input. */
static inline ptxi_report *ptxi_report_in(ptxi_linker *l, const ptxi_unit *unit) {
    l->report.module = unit->copier.source;
    return &l->report;
}

/* NULL for a node that is its module's own. */
static inline ptxi_external *ptxi_external_of(const ptxi_unit *unit, const ptxi_node *node) {
    return node && node->symbol ? ptxi_symbol_map_get(&unit->externals, node->symbol) : NULL;
}

ptxi_external *ptxi_find_external(const ptxi_linker *l, const char *name);

/* Each step reports its errors, and sets the report's out_of_memory. */
void ptxi_link_headers(ptxi_linker *l);
void ptxi_resolve_externals(ptxi_linker *l);
void ptxi_keep_needed(ptxi_linker *l);
void ptxi_emit_linked(ptxi_linker *l);

#endif
