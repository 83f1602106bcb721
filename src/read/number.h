/* The text of numbers. Nothing here reports, or depends on the locale. */
#ifndef PTXI_READ_NUMBER_H
#define PTXI_READ_NUMBER_H

#include "model/operand.h"
#include "read/bytes.h"

enum {
    PTXI_LONGEST_LITERAL = 38,
    /* What the reader's short way and the skimmer may read for one operand. */
    PTXI_LOOKAHEAD = PTXI_LONGEST_LITERAL + 4 + PTXI_SEPARATOR_REACH
};

typedef struct ptxi_numeral {
    uint64_t bits;
    ptx_operand_kind kind; /* NONE for a decimal float that no normal double holds. */
    bool is_unsigned;
    bool has_wrapped; /* An integer literal that needs more than 64 bits. */
} ptxi_numeral;

/* Each of these returns the end of the literal at `at`, or NULL if there is none. */

/* Any literal, without a sign. */
const char *ptxi_scan_number(const char *at, const char *end, ptxi_numeral *number);

/* Only one that is spelled as the renderer would spell it, and so needs no spelling kept. */
const char *ptxi_scan_plain_number(const char *at, const char *end, ptxi_numeral *number);

/* Likewise, and only an integer of up to fifteen digits. Seventeen bytes must be readable. */
static inline const char *ptxi_scan_short_integer(const char *at, uint64_t *bits) {
    bool is_negative = *at == '-';
    at += is_negative;
    unsigned count = ptxi_run_of(ptxi_lane_bits(ptxi_are_digits(ptxi_load_lanes(at))));
    if (count - 1 >= PTXI_BYTE_LANES - 1 || (*at == '0' && count + is_negative > 1))
        return NULL;
    uint64_t value = ptxi_decimal_word(ptxi_load_word(at), count > 8 ? count - 8 : count);
    if (count > 8)
        value = value * 100000000 + ptxi_decimal_word(ptxi_load_word(at + count - 8), 8);
    *bits = is_negative ? 0 - value : value;
    return at + count;
}

static inline ptx_operand ptxi_literal_of(ptxi_numeral number) {
    return (ptx_operand){.bits = number.bits,
                         .kind = number.kind,
                         .flags = number.is_unsigned ? PTX_FLAG_UNSIGNED : 0};
}

static inline void ptxi_negate(ptxi_numeral *number) {
    if (number->kind == PTX_OPERAND_INTEGER)
        number->bits = 0 - number->bits;
    else
        number->bits ^= UINT64_C(1) << 63;
}

#endif
