/* What a name at module scope is to other modules. */
#ifndef PTXI_SEMA_LINKAGE_H
#define PTXI_SEMA_LINKAGE_H

#include "model/symbol.h"

/* Of two modules' claims to a name, the greater wins. */
typedef enum ptxi_strength {
    PTXI_DECLARED,
    PTXI_WEAKLY_DEFINED,
    PTXI_COMMONLY_DEFINED,
    PTXI_DEFINED
} ptxi_strength;

/* Each takes any declaration of the name. A function's definition may leave its linkage to its
 * first declaration, and an .alias counts as a definition. */
ptx_linkage ptxi_linkage_of_name(const ptx_symbol *symbol);
ptxi_strength ptxi_strength_of(const ptx_symbol *symbol);

/* Whether the driver itself provides a function, as it does vprintf. */
bool ptxi_is_runtime_function(const char *name);

#endif
