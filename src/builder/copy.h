/* Copying from another module: clashes.c decides what is taken under which name, and copy.c copies
 * it. */
#ifndef PTXI_BUILDER_COPY_H
#define PTXI_BUILDER_COPY_H

#include "builder/value.h"
#include "sema/clone.h"
#include "sema/reach.h"

/* What becomes of a name at module scope of the source. It is the `data` of its node. */
typedef struct ptxi_resolution {
    ptx_symbol *yields_to; /* A declaration in the builder's module that stands for it, or NULL. */
    ptxi_name *name;       /* What its copy is called, if that differs. */
    uint32_t alignment;    /* The least that its copy may have. */
    bool is_requested;     /* The caller named it. */
} ptxi_resolution;

typedef struct ptxi_copier {
    ptx_builder *b;
    const ptx_module *source;
    ptxi_arena *scratch;
    ptxi_graph graph;
    ptxi_cloner cloner;
    ptxi_symbol_map copies;
    const char *source_file; /* The file of the latest place, as the source has it. */
    ptxi_origin origin;
} ptxi_copier;

/* Starts a copy from a complete module, with an empty graph. Its tables go in `scratch`. False
 * without memory. */
bool ptxi_start_copy(ptxi_copier *copier, ptx_builder *b, const ptx_module *source,
                     ptxi_arena *scratch);

/* What becomes of a node, to be filled in. NULL without memory. */
ptxi_resolution *ptxi_resolution_of(ptxi_copier *copier, ptxi_node *node);

/* name$1, name$2 ...: the first that neither module has. NULL without memory. */
ptxi_name *ptxi_distinct_name(ptxi_copier *copier, const ptx_symbol *symbol);

/* Copies statements of the source's module scope to the cursor. */
void ptxi_copy_statements(ptxi_copier *copier, ptxi_statements needed);

/* The statements that the named symbols need, as ptxi_find_reach gives them, with each clash of
 * names resolved. Nothing once the builder has stopped. */
ptxi_statements ptxi_plan_copy(ptxi_copier *copier, const char *const *names, size_t count);

#endif
