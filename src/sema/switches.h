/* Comments that turn findings on and off, such as `// ptx-lint: disable out-of-bounds, data-race`.
 */
#ifndef PTXI_SEMA_SWITCHES_H
#define PTXI_SEMA_SWITCHES_H

#include "model/module.h"
#include "support/codes.h"

/* Whether a code is on, after the comments of a function and then those of one of its statements.
 * Either may be NULL. */
bool ptxi_is_switched_on(bool is_on, ptxi_code code, const ptx_function *function,
                         const ptx_statement *statement);

#endif
