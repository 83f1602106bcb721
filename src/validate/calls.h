/* A call, taken apart. */
#ifndef PTXI_VALIDATE_CALLS_H
#define PTXI_VALIDATE_CALLS_H

#include "validate/rules.h"

/* Whatever is not written is NULL. */
typedef struct ptxi_call {
    const ptx_operand *results;
    const ptx_operand *callee;
    const ptx_operand *arguments;
    const ptx_operand *targets;
} ptxi_call;

/* Whether the call's results and arguments fit a function or a prototype. Reports why not. */
bool ptxi_match_arguments(ptxi_validator *v, const ptxi_call *call, const ptxi_node *callee);

#endif
