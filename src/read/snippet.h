/* Reading statements into a function that already exists. */
#ifndef PTXI_READ_SNIPPET_H
#define PTXI_READ_SNIPPET_H

#include "model/module.h"

typedef struct ptxi_snippet {
    const char *text; /* What may stand in a function's body. Not kept. */
    size_t length;
    ptx_function *function;  /* Owns what the snippet declares. */
    ptx_statement *position; /* The statements go before this, which may be a list's end. */
    ptxi_place place;        /* Of every statement, symbol and diagnostic. Not 0. */
    /* Asked about each name that the snippet has not declared so far, `%0` and `%r12` included. It
     * fills *operand and returns true, or returns false. Any operand may stand alone; where the
     * text adds to the name (`[%0+4]`, `!%1`, `%2.x`), it must be a NAME. After false, the name is
     * looked for at module scope, among the special registers, and among the snippet's later
     * labels; failing those it is PTX_SYMBOL_UNDECLARED. May be NULL. */
    bool (*resolve)(void *context, const char *name, size_t length, ptx_operand *operand);
    void *context;
} ptxi_snippet;

/* Inserts all the statements, or after a syntax error none: the module is not marked as damaged.
 * What they declare is not compared with what the function declares, so a caller that wants a
 * scope around them adds the braces. */
ptx_status ptxi_read_snippet(ptx_module *module, const ptxi_snippet *snippet,
                             ptx_diagnostics *diagnostics);

#endif
