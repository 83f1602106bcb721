#include "isa/formats.h"

#include <math.h>

ptxi_format ptxi_format_of(ptx_modifier type) {
    switch (type) {
    case PTX_F64:
        return (ptxi_format){11, 52, PTXI_TOP_IEEE, 0, false};
    case PTX_F32:
    case PTX_F32X2:
        return (ptxi_format){8, 23, PTXI_TOP_IEEE, 0, false};
    case PTX_TF32:
        return (ptxi_format){8, 10, PTXI_TOP_IEEE, 13, false};
    case PTX_F16:
    case PTX_F16X2:
        return (ptxi_format){5, 10, PTXI_TOP_IEEE, 0, false};
    case PTX_BF16:
    case PTX_BF16X2:
        return (ptxi_format){8, 7, PTXI_TOP_IEEE, 0, false};
    case PTX_E5M2:
    case PTX_E5M2X2:
    case PTX_E5M2X4:
        return (ptxi_format){5, 2, PTXI_TOP_IEEE, 0, false};
    case PTX_E4M3:
    case PTX_E4M3X2:
    case PTX_E4M3X4:
        return (ptxi_format){4, 3, PTXI_TOP_ONE_NAN, 0, false};
    case PTX_UE4M3:
        return (ptxi_format){4, 3, PTXI_TOP_ONE_NAN, 0, true};
    case PTX_UE8M0:
    case PTX_UE8M0X2:
        return (ptxi_format){8, 0, PTXI_TOP_ONE_NAN, 0, true};
    case PTX_E3M2:
    case PTX_E3M2X2:
    case PTX_E3M2X4:
        return (ptxi_format){3, 2, PTXI_TOP_NUMBERS, 0, false};
    case PTX_E2M3:
    case PTX_E2M3X2:
    case PTX_E2M3X4:
        return (ptxi_format){2, 3, PTXI_TOP_NUMBERS, 0, false};
    case PTX_E2M1:
    case PTX_E2M1X2:
    case PTX_E2M1X4:
        return (ptxi_format){2, 1, PTXI_TOP_NUMBERS, 0, false};
    default:
        return (ptxi_format){0};
    }
}

static uint64_t ones(unsigned count) {
    return (UINT64_C(1) << count) - 1;
}

static uint64_t all_magnitude_bits(ptxi_format format) {
    return ones(format.exponent_bits + format.fraction_bits);
}

static uint64_t largest_finite(ptxi_format format) {
    uint64_t all = all_magnitude_bits(format);
    return format.top == PTXI_TOP_IEEE ? all - ones(format.fraction_bits) - 1
                                       : all - (format.top == PTXI_TOP_ONE_NAN);
}

static uint64_t with_sign(ptxi_format format, bool is_negative, uint64_t magnitude) {
    uint64_t sign = is_negative && !format.is_unsigned ? all_magnitude_bits(format) + 1 : 0;
    return (sign | magnitude) << format.padding;
}

double ptxi_decode_float(ptxi_format format, uint64_t bits) {
    if (format.fraction_bits == 52)
        return ptxi_as_double(bits);
    bits >>= format.padding;
    uint64_t magnitude = bits & all_magnitude_bits(format);
    uint64_t fraction = bits & ones(format.fraction_bits);
    int exponent = (int)(magnitude >> format.fraction_bits);
    bool is_normal = exponent || !format.fraction_bits;
    int scale = (is_normal ? exponent : 1) - ptxi_bias_of(format) - format.fraction_bits;
    double value = (double)(fraction | (uint64_t)is_normal << format.fraction_bits) *
                   ptxi_as_double((uint64_t)(scale + 1023) << 52);
    if (magnitude > largest_finite(format))
        value = format.top == PTXI_TOP_IEEE && !fraction ? INFINITY : NAN;
    return !format.is_unsigned && bits & (all_magnitude_bits(format) + 1) ? -value : value;
}

/* `rest` is what was cut off, as a fraction of the last place in 64 bits. */
static bool rounds_away(ptxi_rounding rounding, bool is_negative, bool is_odd, uint64_t rest) {
    const uint64_t half = UINT64_C(1) << 63;
    switch (rounding.mode) {
    case PTX_RZ:
        return false;
    case PTX_RM:
        return rest && is_negative;
    case PTX_RP:
        return rest && !is_negative;
    case PTX_RNA:
        return rest >= half;
    case PTX_RS:
        return rest + rounding.random < rest;
    default:
        return rest > half || (rest == half && is_odd);
    }
}

static uint64_t overflowed(ptxi_format format, bool is_negative, ptxi_rounding rounding,
                           bool is_infinite) {
    bool stays_finite = rounding.saturates || format.top == PTXI_TOP_NUMBERS ||
                        (!is_infinite && (rounding.mode == PTX_RZ ||
                                          rounding.mode == (is_negative ? PTX_RP : PTX_RM)));
    return with_sign(format, is_negative, largest_finite(format) + !stays_finite);
}

uint64_t ptxi_encode_exactly(ptxi_format format, bool is_negative, uint64_t significand,
                             int exponent, ptxi_rounding rounding) {
    if (!significand)
        return with_sign(format, is_negative, 0);
    int leading = __builtin_clzll(significand);
    significand <<= leading;
    int biased = exponent + 63 - leading + ptxi_bias_of(format);
    int least = format.fraction_bits ? 1 : 0; /* The exponent field of the least normal number. */
    if (biased > (int)ones(format.exponent_bits))
        return overflowed(format, is_negative, rounding, false);
    if (biased < 0 && !format.fraction_bits)
        return 0;
    int cut = 63 - format.fraction_bits + (biased < least ? least - biased : 0);
    uint64_t kept = cut < 64 ? significand >> cut : 0;
    uint64_t rest = cut < 64    ? significand << (64 - cut)
                    : cut == 64 ? significand
                    : cut < 128 ? significand >> (cut - 64) | 1
                                : 1;
    /* The leading 1 of `kept` adds itself to the exponent field, as does a carry out of it. */
    uint64_t magnitude =
        kept + (biased < least ? 0 : (uint64_t)(biased - 1) << format.fraction_bits);
    magnitude += rounds_away(rounding, is_negative, magnitude & 1, rest);
    return magnitude > largest_finite(format) ? overflowed(format, is_negative, rounding, false)
                                              : with_sign(format, is_negative, magnitude);
}

uint64_t ptxi_encode(ptxi_format format, double value, ptxi_rounding rounding) {
    uint64_t bits = ptxi_double_bits(value);
    int exponent = (int)(bits >> 52 & 0x7FF);
    if (isnan(value))
        return format.fraction_bits == 52 ? bits
                                          : with_sign(format, false, all_magnitude_bits(format));
    if (isinf(value))
        return overflowed(format, signbit(value), rounding, true);
    return ptxi_encode_exactly(format, bits >> 63,
                               (bits & ones(52)) | (uint64_t)(exponent != 0) << 52,
                               (exponent ? exponent : 1) - 1075, rounding);
}

uint64_t ptx_float_to_bits(ptx_modifier type, double value) {
    ptxi_format format = ptxi_format_of(type);
    return format.exponent_bits ? ptxi_encode(format, value, (ptxi_rounding){0}) : 0;
}

double ptx_float_from_bits(ptx_modifier type, uint64_t bits) {
    ptxi_format format = ptxi_format_of(type);
    return format.exponent_bits ? ptxi_decode_float(format, bits) : 0;
}
