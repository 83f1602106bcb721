/* Saying how a call broke its contract, where the status alone would leave the caller guessing. */
#ifndef PTXI_MISUSE_H
#define PTXI_MISUSE_H

#include "support/memory.h"

#include <ptx/diagnostic.h>

/* Appends an "api-misuse" error, as far as memory allows. Gives PTX_ERROR_ARGUMENT. */
ptx_status ptxi_misuse(ptx_diagnostics *list, const char *format, ...) PTXI_PRINTF(2);

/* ptxi_copy_sized for the options of a call, which says so if they were not initialized. */
#define PTXI_TAKE_OPTIONS(list, type, ours, theirs)                                                \
    (ptxi_copy_sized((ours), sizeof(type), (theirs)) ||                                            \
     (ptxi_misuse((list), "a %s must start as PTX_INIT(%s)", #type, #type), false))

#endif
