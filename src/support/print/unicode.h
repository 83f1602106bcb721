/* UTF-8 as a terminal shows it, whatever the locale. */
#ifndef PTXI_PRINT_UNICODE_H
#define PTXI_PRINT_UNICODE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ptxi_character {
    uint32_t code; /* The code point, or the stray byte. */
    unsigned bytes;
    bool is_valid;
} ptxi_character;

/* The first character of a string that is not empty. */
ptxi_character ptxi_decode(const char *text);

/* Whether it would steer a terminal, or reorder or hide the text around it. */
bool ptxi_is_control(uint32_t code);

/* How many cells it takes: 0, 1 or 2. */
unsigned ptxi_cells(uint32_t code);

#endif
