/* Classifying and converting text, sixteen bytes at a time where that pays. */
#ifndef PTXI_READ_BYTES_H
#define PTXI_READ_BYTES_H

#include "support/memory.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static inline bool ptxi_is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static inline bool ptxi_is_letter(char c) {
    return (unsigned char)((c | 0x20) - 'a') < 26;
}

static inline bool ptxi_is_name_byte(char c) {
    return ptxi_is_letter(c) || ptxi_is_digit(c) || c == '_' || c == '$';
}

static inline bool ptxi_is_blank(char c) {
    return c == ' ' || c == '\t';
}

/* ptxas also skips the end-of-file mark of DOS. */
static inline bool ptxi_is_space(char c) {
    return ptxi_is_blank(c) || c == '\n' || c == '\r' || c == '\f' || c == '\x1a';
}

/* The value of a digit in any base up to 16, or 16. */
static inline unsigned ptxi_digit_value(char c) {
    unsigned letter = (unsigned char)((c | 0x20) - 'a');
    if (ptxi_is_digit(c))
        return (unsigned)(c - '0');
    return letter < 6 ? letter + 10 : 16;
}

/* Eight bytes, with the first one lowest. */
static inline uint64_t ptxi_load_word(const char *at) {
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* The first `count` bytes of a word, which is below 8, with zeros for the rest. */
static inline uint64_t ptxi_first_bytes(uint64_t word, unsigned count) {
    return word & ((UINT64_C(1) << 8 * count) - 1);
}

enum {
    PTXI_BYTE_LANES = 16
};

/* Comparing these gives all ones in each lane where the comparison holds. Bytes outside ASCII are
 * negative. */
typedef signed char ptxi_lanes __attribute__((vector_size(PTXI_BYTE_LANES)));
typedef unsigned char ptxi_unsigned_lanes __attribute__((vector_size(PTXI_BYTE_LANES)));

static inline ptxi_lanes ptxi_load_lanes(const char *at) {
    ptxi_lanes lanes;
    memcpy(&lanes, at, sizeof lanes);
    return lanes;
}

static inline ptxi_unsigned_lanes ptxi_load_unsigned_lanes(const void *at) {
    return (ptxi_unsigned_lanes)ptxi_load_lanes(at);
}

/* The result of a comparison as one bit for each lane, with the first lowest. */
static inline unsigned ptxi_lane_bits(ptxi_lanes holds) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)holds);
#else
    unsigned bits = 0;
    for (unsigned half = 0; half < PTXI_BYTE_LANES; half += 8) {
        uint64_t word = ptxi_load_word((const char *)&holds + half) & 0x8040201008040201U;
        bits |= (unsigned)(word * 0x0101010101010101U >> 56) << half;
    }
    return bits;
#endif
}

/* How many lanes in a row hold, from the first. */
static inline unsigned ptxi_run_of(unsigned bits) {
    return (unsigned)__builtin_ctz(~bits);
}

/* The sum wraps, which makes the `count` bytes from `first` on the lowest values. */
static inline ptxi_lanes ptxi_are_within(ptxi_lanes lanes, char first, int count) {
    return (ptxi_lanes)((ptxi_unsigned_lanes)lanes + (unsigned char)(0x80 - first)) <
           (signed char)(INT8_MIN + count);
}

static inline ptxi_lanes ptxi_are_digits(ptxi_lanes lanes) {
    return ptxi_are_within(lanes, '0', 10);
}

static inline ptxi_lanes ptxi_are_name_bytes(ptxi_lanes lanes) {
    return ptxi_are_within(lanes | 0x20, 'a', 26) | ptxi_are_digits(lanes) | (lanes == '_') |
           (lanes == '$');
}

/* The value of the first `count` bytes of a word, which are from 1 to 8 decimal digits. */
static inline uint32_t ptxi_decimal_word(uint64_t word, unsigned count) {
    word = (word & 0x0F0F0F0F0F0F0F0F) << (64 - 8 * count);
    word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return (uint32_t)(word * (1 + (UINT64_C(10000) << 32)) >> 32);
}

/* Likewise for eight hexadecimal digits. */
static inline uint32_t ptxi_hex_word(uint64_t word) {
    word = __builtin_bswap64((word & 0x0F0F0F0F0F0F0F0F) + (word >> 6 & 0x0101010101010101) * 9);
    word = (word | word >> 4) & 0x00FF00FF00FF00FF;
    word = (word | word >> 8) & 0x0000FFFF0000FFFF;
    return (uint32_t)(word | word >> 16);
}

/* The commas and semicolons ahead. A scan that goes on from one of these, and not from the end that
 * it found, does not wait for the previous item: the host then works on several at once. */
typedef struct ptxi_separators {
    const char *base;
    uint64_t bits;
} ptxi_separators;

enum {
    PTXI_SEPARATOR_REACH = 3 * PTXI_BYTE_LANES /* So many bytes must be readable. */
};

static inline ptxi_separators ptxi_separators_from(const char *at) {
    uint64_t bits = UINT64_C(1) << 63;
    for (unsigned part = 0; part < PTXI_SEPARATOR_REACH; part += PTXI_BYTE_LANES) {
        ptxi_lanes lanes = ptxi_load_lanes(at + part);
        bits |= (uint64_t)ptxi_lane_bits((lanes == ',') | (lanes == ';')) << part;
    }
    return (ptxi_separators){at, bits};
}

/* Gives `end`, the end of an item, in the quick way if that is the next separator. */
static inline const char *ptxi_take_separator(ptxi_separators *ahead, const char *end) {
    const char *next = ahead->base + __builtin_ctzll(ahead->bits);
    const char *same = next;
    __asm__("" : "+r"(same)); /* Or the compiler would use `end` for it. */
    ahead->bits &= ahead->bits - 1;
    if (PTXI_LIKELY(next == end && ahead->bits))
        return same;
    *ahead = ptxi_separators_from(end + 1);
    return end;
}

/* Whether two bytes are these. It is one test, which the compiler leaves a branch. */
static inline bool ptxi_sees_pair(const char *at, const char pair[2]) {
    return memcmp(at, pair, 2) == 0;
}

/* The end of a run of the bytes that a name may continue with. */
static inline const char *ptxi_skip_name_bytes(const char *at, const char *end) {
    for (; end - at >= PTXI_BYTE_LANES; at += PTXI_BYTE_LANES) {
        unsigned run = ptxi_run_of(ptxi_lane_bits(ptxi_are_name_bytes(ptxi_load_lanes(at))));
        if (run < PTXI_BYTE_LANES)
            return at + run;
    }
    while (at < end && ptxi_is_name_byte(*at))
        at++;
    return at;
}

#endif
