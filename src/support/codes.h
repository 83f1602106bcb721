/* The diagnostic codes. Each is a line of a file in codes/: CODE(NAME, "spelling", "explanation").
 * A spelling is public, and is never changed or removed. */
#ifndef PTXI_CODES_H
#define PTXI_CODES_H

typedef enum ptxi_code {
#define CODE(name, spelling, explanation) PTXI_CODE_##name,
#include "support/codes/all.def"
#undef CODE
    PTXI_CODE_COUNT
} ptxi_code;

#endif
