/* The parts of a call instruction. */
#ifndef PTXI_SEMA_CALL_H
#define PTXI_SEMA_CALL_H

#include "model/symbol.h"

/* Whatever is not written is NULL. */
typedef struct ptxi_call {
    const ptx_operand *results;
    const ptx_operand *callee;
    const ptx_operand *arguments;
    const ptx_operand *targets; /* A prototype, a list of targets or a table of functions. */
    bool has_excess;            /* More operands follow `targets`, which must be the last. */
} ptxi_call;

ptxi_call ptxi_call_of(const ptx_statement *instruction);

/* The function that a call names, defined if it ever is. NULL for a call through a register. */
const ptx_function *ptxi_called_function(const ptx_statement *instruction);

#endif
