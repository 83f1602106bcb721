/* Copying operands, symbols and statements into a module, from another or from itself. */
#ifndef PTXI_SEMA_CLONE_H
#define PTXI_SEMA_CLONE_H

#include "model/module.h"

typedef struct ptxi_cloner {
    ptx_module *module; /* Receives the copies. */
    /* What stands for a symbol in the copy, or NULL to fail. */
    ptx_symbol *(*map)(void *context, ptx_symbol *symbol);
    /* For statements. `omits` may be NULL. `adjust` sees each copy once it is in its list. */
    bool (*omits)(void *context, const ptx_statement *statement);
    void (*adjust)(void *context, const ptx_statement *original, ptx_statement *copy);
    void *context;
    bool keeps_text; /* The module has the same text, so positions and spellings still hold. */
    bool failed;     /* Memory ran out or `map` failed. It sticks. */
} ptxi_cloner;

ptx_operand ptxi_clone_operand(ptxi_cloner *cloner, const ptx_operand *operand);

/* A symbol like another, which no statement declares yet. NULL without memory. */
ptx_symbol *ptxi_clone_symbol(ptxi_cloner *cloner, const ptx_symbol *symbol, ptxi_name *name);

/* Inserts a copy of a statement, which may be a whole function, before a position. */
void ptxi_clone_statement(ptxi_cloner *cloner, const ptx_statement *statement,
                          ptx_statement *position);

#endif
