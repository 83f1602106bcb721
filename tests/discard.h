/* What a ptx_writer calls to keep nothing. */
#ifndef TESTS_DISCARD_H
#define TESTS_DISCARD_H

#include <stdbool.h>
#include <stddef.h>

static inline bool discard(void *context, const char *bytes, size_t length) {
    (void)context, (void)bytes, (void)length;
    return true;
}

#endif
