/* The results and arguments of a call, against the parameters of what it calls. */
#ifndef PTXI_VALIDATE_ARGUMENTS_H
#define PTXI_VALIDATE_ARGUMENTS_H

#include "sema/call.h"
#include "validate/rules.h"

/* Whether they fit a function or a prototype. Reports why not. */
bool ptxi_match_arguments(ptxi_validator *v, const ptxi_call *call, const ptxi_node *callee);

#endif
