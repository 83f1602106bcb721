/* Short pieces of a message, built on the stack. */
#ifndef PTXI_PHRASE_H
#define PTXI_PHRASE_H

#include "support/memory.h"

#include <stdarg.h>

/* All zeros is empty. What does not fit is cut off. */
typedef struct ptxi_phrase {
    char text[512];
} ptxi_phrase;

ptxi_phrase ptxi_phrase_of(const char *format, ...) PTXI_PRINTF(1);

/* Append to a phrase. */
void ptxi_say(ptxi_phrase *phrase, const char *format, ...) PTXI_PRINTF(2);
void ptxi_say_list(ptxi_phrase *phrase, const char *format, va_list arguments) PTXI_VPRINTF(2);

/* What goes before item `index` of `count` in "a, b or c". */
const char *ptxi_separator(size_t index, size_t count);

#endif
