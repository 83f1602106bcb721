/* Integers of any width up to 64 bits, held in a uint64_t. */
#ifndef PTXI_BITS_H
#define PTXI_BITS_H

#include <stdint.h>

static inline uint64_t ptxi_low_bits(uint64_t value, unsigned bits) {
    return bits >= 64 ? value : value & ((UINT64_C(1) << bits) - 1);
}

static inline int64_t ptxi_sign_extend(uint64_t value, unsigned bits) {
    return bits >= 64 ? (int64_t)value : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

#endif
