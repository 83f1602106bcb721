/* Floating-point formats from 4 bits to 64, and exact rounding into them. A double holds every
 * value of each. */
#ifndef PTXI_ISA_FORMATS_H
#define PTXI_ISA_FORMATS_H

#include <ptx/isa.h>

#include <string.h>

/* What the greatest exponent is for. */
typedef enum ptxi_top {
    PTXI_TOP_IEEE,    /* Infinities and NaNs. */
    PTXI_TOP_ONE_NAN, /* Numbers, but for the one with every bit set, which is NaN. */
    PTXI_TOP_NUMBERS
} ptxi_top;

typedef struct ptxi_format {
    uint8_t exponent_bits;
    uint8_t fraction_bits;
    uint8_t top;
    uint8_t padding;  /* Zeros below the fraction: .tf32 lies in an .f32. */
    bool is_unsigned; /* If it has no fraction either, it has no zero. */
} ptxi_format;

/* That of a type's elements. All 0 for a type that is not floating-point. */
ptxi_format ptxi_format_of(ptx_modifier type);

static inline int ptxi_bias_of(ptxi_format format) {
    return (1 << (format.exponent_bits - 1)) - 1;
}

typedef struct ptxi_rounding {
    ptx_modifier mode; /* PTX_RN, PTX_RNA, PTX_RZ, PTX_RM, PTX_RP or PTX_RS. 0 is PTX_RN. */
    bool saturates;    /* What would be infinite becomes the largest finite value. */
    uint64_t random;   /* For PTX_RS: a fraction of the last place, in 64 bits. */
} ptxi_rounding;

double ptxi_decode_float(ptxi_format format, uint64_t bits);

/* A NaN becomes the canonical one, with every bit but the sign set. */
uint64_t ptxi_encode(ptxi_format format, double value, ptxi_rounding rounding);

/* Rounds significand * 2^exponent. */
uint64_t ptxi_encode_exactly(ptxi_format format, bool is_negative, uint64_t significand,
                             int exponent, ptxi_rounding rounding);

static inline double ptxi_as_double(uint64_t bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float ptxi_as_float(uint64_t bits) {
    uint32_t word = (uint32_t)bits;
    float value = 0;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline uint64_t ptxi_double_bits(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t ptxi_float_bits(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The bits of an .f32 result: a GPU makes only one NaN. */
static inline uint32_t ptxi_float_result(float value) {
    return value != value ? INT32_MAX : ptxi_float_bits(value);
}

/* 2^x to about 32 bits, wherever an .f32 can hold it. Unlike exp2, a loop of it becomes vector
 * code, and it is the same on every host. */
static inline double ptxi_power_of_two(float x) {
    const double shifter = 0x1.8p52;
    float limited = x < -200 ? -200 : x;
    double power = limited > 200 ? 200 : limited;
    double shifted = power + shifter;
    double y = (power - (shifted - shifter)) * 0x1.62e42fefa39efp-1;
    double square = y * y;
    double tail =
        1. / 24 + y * (1. / 120) + square * (1. / 720 + y * (1. / 5040) + square * (1. / 40320));
    double series = 1 + y + square * (0.5 + y * (1. / 6) + square * tail);
    return series * ptxi_as_double((ptxi_double_bits(shifted) + 1023) << 52);
}

/* A subnormal becomes a zero of its sign. */
static inline uint64_t ptxi_flush(ptxi_format format, uint64_t bits) {
    uint64_t fraction = (UINT64_C(1) << (format.fraction_bits + format.padding)) - 1;
    uint64_t exponent = ((UINT64_C(1) << format.exponent_bits) - 1) * (fraction + 1);
    return bits & exponent ? bits : bits & ~fraction;
}

#endif
