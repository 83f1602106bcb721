/* C identifiers for PTX names. */
#ifndef PTXI_INSPECT_IDENTIFIER_H
#define PTXI_INSPECT_IDENTIFIER_H

#include "support/memory.h"

#include <ptx/inspect.h>

/* The runs of letters and digits in a name, joined by single underscores, since C++ reserves any
 * identifier with two. It may be empty. NULL without memory. */
const char *ptxi_plain_name(ptxi_arena *arena, const char *name);

/* For each kernel of a listing, by its index there, a plain name that is not empty and that no
 * other has. A name that is plain already stays as it is. NULL without memory. */
const char **ptxi_name_kernels(ptxi_arena *arena, const ptx_listing *listing);

/* Whether it can begin the names of a header without meeting the library's or reserved ones. */
bool ptxi_is_good_prefix(const char *prefix);

#endif
