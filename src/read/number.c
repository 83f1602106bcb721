#include "read/number.h"

#include "isa/formats.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* No double's rounding depends on more digits than this, beyond whether any is not zero. */
    SIGNIFICANT_DIGITS = 780,
    LARGEST_EXPONENT = 1000000000,
    PLAIN_DIGITS = 18
};

/* Overflow wraps, as it does in ptxas. */
static const char *scan_digits(const char *at, const char *end, unsigned base,
                               ptxi_numeral *number) {
    uint64_t sum = 0;
    bool has_wrapped = false;
    for (; at < end && ptxi_digit_value(*at) < base; at++) {
        has_wrapped |= __builtin_mul_overflow(sum, base, &sum);
        has_wrapped |= __builtin_add_overflow(sum, ptxi_digit_value(*at), &sum);
    }
    number->bits = sum;
    number->has_wrapped = has_wrapped;
    return at;
}

static const char *skip_decimal(const char *at, const char *end) {
    while (at < end && ptxi_is_digit(*at))
        at++;
    return at;
}

/* The letter of 0x, 0b, 0f or 0d, in lower case, or something else. */
static int prefix_of(const char *at, const char *end) {
    return end - at > 2 && at[0] == '0' ? at[1] | 0x20 : 0;
}

static const char *scan_hex_float(const char *at, const char *end, ptxi_numeral *number) {
    int prefix = prefix_of(at, end);
    ptrdiff_t length = prefix == 'f' ? 2 + 8 : 2 + 16;
    if ((prefix != 'f' && prefix != 'd') || end - at < length)
        return NULL;
    *number = (ptxi_numeral){.kind = prefix == 'f' ? PTX_OPERAND_FLOAT32 : PTX_OPERAND_FLOAT64};
    if (end - at < 2 + PTXI_BYTE_LANES)
        return scan_digits(at + 2, at + length, 16, number) == at + length ? at + length : NULL;
    ptxi_lanes lanes = ptxi_load_lanes(at + 2);
    if (ptxi_run_of(ptxi_lane_bits(ptxi_are_digits(lanes) |
                                   ptxi_are_within(lanes | 0x20, 'a', 6))) < length - 2)
        return NULL;
    number->bits = ptxi_hex_word(ptxi_load_word(at + 2));
    if (prefix == 'd')
        number->bits = number->bits << 32 | ptxi_hex_word(ptxi_load_word(at + 10));
    return at + length;
}

static const char *scan_exponent(const char *at, const char *end, int64_t *exponent) {
    if (end - at < 2 || (*at | 0x20) != 'e')
        return at;
    const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
    const char *after = skip_decimal(digits, end);
    for (const char *digit = digits; digit < after && *exponent < LARGEST_EXPONENT; digit++)
        *exponent = *exponent * 10 + (*digit - '0');
    if (at[1] == '-')
        *exponent = -*exponent;
    return after > digits ? after : at;
}

/* strtod is given no decimal point, which is all that the locale changes. */
static ptxi_numeral convert_decimal(const char *at, const char *end, int64_t exponent) {
    char text[SIGNIFICANT_DIGITS + sizeof "1e-9223372036854775808"];
    size_t count = 0;
    bool is_fraction = false;
    bool has_more = false;
    for (; at < end; at++) {
        exponent -= is_fraction;
        if (*at == '.') {
            is_fraction = true;
        } else if (count == SIGNIFICANT_DIGITS) {
            has_more |= *at != '0';
            exponent++;
        } else if (count || *at != '0') {
            text[count++] = *at;
        }
    }
    (void)snprintf(text + count, sizeof text - count, "%de%lld", has_more, (long long)exponent - 1);
    double value = strtod(text, NULL);
    return (ptxi_numeral){.bits = ptxi_double_bits(value),
                          .kind = !count || isnormal(value) ? PTX_OPERAND_FLOAT64 : 0};
}

static const char *scan_decimal_float(const char *at, const char *end, ptxi_numeral *number) {
    const char *point = skip_decimal(at, end);
    bool has_point = point < end && *point == '.';
    const char *mantissa_end = has_point ? skip_decimal(point + 1, end) : point;
    if (mantissa_end - at == has_point)
        return NULL;
    int64_t exponent = 0;
    const char *after = scan_exponent(mantissa_end, end, &exponent);
    if (after == point)
        return NULL;
    *number = convert_decimal(at, mantissa_end, exponent);
    return after;
}

static const char *scan_integer(const char *at, const char *end, ptxi_numeral *number) {
    if (at == end || !ptxi_is_digit(*at))
        return NULL;
    int prefix = prefix_of(at, end);
    unsigned base = *at == '0' ? 8 : 10;
    unsigned prefixed = prefix == 'x' ? 16 : 2;
    if ((prefix == 'x' || prefix == 'b') && ptxi_digit_value(at[2]) < prefixed) {
        base = prefixed;
        at += 2;
    }
    number->kind = PTX_OPERAND_INTEGER;
    at = scan_digits(at, end, base, number);
    bool has_suffix = at < end && *at == 'U';
    number->is_unsigned = has_suffix || number->bits > INT64_MAX;
    return at + has_suffix;
}

const char *ptxi_scan_number(const char *at, const char *end, ptxi_numeral *number) {
    const char *after = scan_hex_float(at, end, number);
    if (!after)
        after = scan_decimal_float(at, end, number);
    return after ? after : scan_integer(at, end, number);
}

const char *ptxi_scan_plain_number(const char *at, const char *end, ptxi_numeral *number) {
    const char *after = scan_hex_float(at, end, number);
    if (after || at == end)
        return after;
    const char *digits = at + (*at == '-');
    *number = (ptxi_numeral){.kind = PTX_OPERAND_INTEGER};
    for (after = digits; after < end && ptxi_is_digit(*after); after++)
        number->bits = number->bits * 10 + (unsigned)(*after - '0');
    if (after == digits || after - digits > PLAIN_DIGITS || (*digits == '0' && after - at > 1))
        return NULL;
    if (digits > at)
        ptxi_negate(number);
    return after;
}
