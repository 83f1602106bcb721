/* Classifying and converting text, eight bytes at a time where that pays. */
#ifndef PTXI_READ_BYTES_H
#define PTXI_READ_BYTES_H

#include "support/memory.h"

#include <string.h>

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

#define PTXI_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define PTXI_HIGH_BITS PTXI_EACH_BYTE(0x80)

/* Eight bytes, with the first one lowest. */
static inline uint64_t ptxi_load_word(const char *at) {
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* Marks, with its high bit, each byte of a word that lies in a range of ASCII. */
static inline uint64_t ptxi_mark_range(uint64_t word, unsigned low, unsigned high) {
    uint64_t ascii = word & ~PTXI_HIGH_BITS;
    return (ascii + PTXI_EACH_BYTE(0x80 - low)) & ~(ascii + PTXI_EACH_BYTE(0x7F - high)) & ~word &
           PTXI_HIGH_BITS;
}

static inline uint64_t ptxi_mark_name_bytes(uint64_t word) {
    return ptxi_mark_range(word | PTXI_EACH_BYTE(0x20), 'a', 'z') |
           ptxi_mark_range(word, '0', '9') | ptxi_mark_range(word, '_', '_') |
           ptxi_mark_range(word, '$', '$');
}

/* How many bytes precede the first mark. There must be one. */
static inline unsigned ptxi_first_mark(uint64_t marks) {
    return (unsigned)__builtin_ctzll(marks) / 8;
}

/* The bytes before the first mark, with zeros for the rest. All of them if there is none. */
static inline uint64_t ptxi_before_mark(uint64_t word, uint64_t marks) {
    return word & (((marks & (0 - marks)) >> 7) - 1);
}

/* The value of the first `count` bytes of a word, which are from 1 to 8 decimal digits. */
static inline uint32_t ptxi_decimal_word(uint64_t word, unsigned count) {
    word = (word & PTXI_EACH_BYTE(0x0F)) << (64 - 8 * count);
    word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return (uint32_t)(word * (1 + (UINT64_C(10000) << 32)) >> 32);
}

/* The end of a run of the bytes that a name may continue with. */
static inline const char *ptxi_skip_name_bytes(const char *at, const char *end) {
    for (; end - at >= 8; at += 8) {
        uint64_t others = ptxi_mark_name_bytes(ptxi_load_word(at)) ^ PTXI_HIGH_BITS;
        if (others)
            return at + ptxi_first_mark(others);
    }
    while (at < end && ptxi_is_name_byte(*at))
        at++;
    return at;
}

#endif
