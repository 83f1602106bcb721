/* Copying from another module: reach.c finds what is needed, and copy.c copies it. */
#ifndef PTXI_BUILDER_COPY_H
#define PTXI_BUILDER_COPY_H

#include "builder/value.h"

/* What is known of one symbol of the source. */
typedef struct ptxi_counterpart {
    ptx_symbol *symbol;         /* What stands for it in the builder's module. */
    ptxi_name *name;            /* What it is called there, if that differs. */
    const ptx_statement *alias; /* The .alias that defines it. */
    bool is_named;              /* The caller asked for it. */
    bool is_reached;
    bool yields; /* To a declaration that the builder's module has. */
} ptxi_counterpart;

typedef struct ptxi_copier {
    ptx_builder *b;
    const ptx_module *source;
    ptxi_arena scratch;
    ptxi_counterpart *counterparts; /* By symbol id. */
    struct ptxi_source_file *files; /* By number. */
    const char *source_file;        /* The file of the latest place, as the source has it. */
    ptxi_origin origin;
} ptxi_copier;

/* All the declarations of a module-scope name share the record of the first. */
static inline ptxi_counterpart *ptxi_shared_counterpart(const ptxi_copier *copier,
                                                        const ptx_symbol *symbol) {
    bool is_shared = ptxi_is_global(symbol) && symbol->name->global;
    return &copier->counterparts[(is_shared ? symbol->name->global : symbol)->id];
}

/* Marks the named symbols and all that they reach, and settles clashes of names. */
void ptxi_find_reach(ptxi_copier *copier, const char *const *names, size_t count);

#endif
