/* A quicker way to pass a repeat than to scan its shape. A pattern is the text of a short
 * instruction whose shape was known, with any digits in place of those of its registers and
 * integers. Text that matches has that shape too, if its registers have the same types. */
#ifndef PTXI_SKIM_PATTERN_H
#define PTXI_SKIM_PATTERN_H

#include "read/names.h"

enum {
    PTXI_PATTERN_PARTS = 3,
    PTXI_PATTERN_BYTES = PTXI_PATTERN_PARTS * PTXI_BYTE_LANES,
    PTXI_PATTERN_REGISTERS = 4
};

typedef struct ptxi_pattern_register {
    uint32_t stem; /* Its text, as in ptxi_cached_stem. */
    uint8_t slot;  /* Of the stem, in the scopes' cache. */
    uint8_t type;
    uint8_t digits_at;
    uint8_t digit_count;
} ptxi_pattern_register;

/* One that is all zeros matches no instruction. */
typedef struct ptxi_pattern {
    /* Each byte may be from `least` to `span` more than that. */
    unsigned char least[PTXI_PATTERN_BYTES];
    unsigned char span[PTXI_PATTERN_BYTES];
    ptxi_pattern_register registers[PTXI_PATTERN_REGISTERS]; /* Spare ones repeat the last. */
} ptxi_pattern;

typedef struct ptxi_pattern_key {
    uint64_t hash;   /* The same for nearly all the texts that match one pattern. */
    unsigned length; /* Up to the semicolon, and with it. Over PTXI_PATTERN_BYTES without one. */
} ptxi_pattern_key;

/* Each function here reads up to eight bytes more than PTXI_PATTERN_BYTES. */

static inline ptxi_pattern_key ptxi_pattern_key_of(const char *at) {
    uint64_t digits = 0;
    uint64_t ends = UINT64_C(1) << PTXI_PATTERN_BYTES;
    for (unsigned part = 0; part < PTXI_PATTERN_BYTES; part += PTXI_BYTE_LANES) {
        ptxi_lanes lanes = ptxi_load_lanes(at + part);
        digits |= (uint64_t)ptxi_lane_bits(ptxi_are_digits(lanes)) << part;
        ends |= (uint64_t)ptxi_lane_bits(lanes == ';') << part;
    }
    uint64_t head[2];
    ptxi_lanes letters = ptxi_load_lanes(at) & ~ptxi_are_digits(ptxi_load_lanes(at));
    memcpy(head, &letters, sizeof head);
    uint64_t hash = (head[0] * 31 + head[1]) * 0x9E3779B97F4A7C15U + (digits & (ends ^ (ends - 1)));
    return (ptxi_pattern_key){hash * 0x9E3779B97F4A7C15U, (unsigned)__builtin_ctzll(ends) + 1};
}

static inline bool ptxi_matches_pattern(const ptxi_pattern *pattern, const ptxi_scopes *scopes,
                                        const char *at) {
    ptxi_lanes fits = ~(ptxi_lanes){0};
    for (unsigned part = 0; part < PTXI_PATTERN_BYTES; part += PTXI_BYTE_LANES)
        fits &=
            ptxi_load_unsigned_lanes(at + part) - ptxi_load_unsigned_lanes(pattern->least + part) <=
            ptxi_load_unsigned_lanes(pattern->span + part);
    if (ptxi_lane_bits(fits) != 0xFFFF)
        return false;
    for (size_t i = 0; i < PTXI_PATTERN_REGISTERS; i++) {
        const ptxi_pattern_register *wanted = &pattern->registers[i];
        const ptxi_cached_stem *stem = &scopes->stems[wanted->slot];
        if (stem->text != wanted->stem || stem->register_type != wanted->type ||
            !ptxi_is_in_range(stem, at + wanted->digits_at, wanted->digit_count))
            return false;
    }
    return true;
}

/* Sets *pattern from an instruction that has a shape and fits, unless it has a guard, a label, or
 * registers that a pattern cannot list. */
void ptxi_make_pattern(ptxi_pattern *pattern, const ptxi_scopes *scopes, const char *at,
                       size_t mnemonic_length, size_t length);

#endif
