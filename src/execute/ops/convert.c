/* Conversion between types. */
#include "execute/ops/scalar.h"

#include <math.h>

enum {
    FIXED_POINT_ONE = 64 /* In .s2f6. */
};

static uint64_t largest_integer(unsigned bits, bool is_signed) {
    return ptxi_low_bits(UINT64_MAX, bits - is_signed);
}

static uint64_t between_integers(const ptxi_scalar *s) {
    uint64_t largest = largest_integer(s->modes->bits, s->modes->is_signed);
    if (!ptxi_has(s->modes, PTX_SAT))
        return s->in[0];
    if (!ptx_type_is_signed(s->modes->types[1]) || (int64_t)s->in[0] >= 0)
        return s->in[0] < largest ? s->in[0] : largest;
    return !s->modes->is_signed ? 0 : s->in[0] > ~largest ? s->in[0] : ~largest;
}

static double to_whole(double value, ptx_modifier mode) {
    return mode == PTX_RNI   ? nearbyint(value)
           : mode == PTX_RZI ? trunc(value)
           : mode == PTX_RMI ? floor(value)
           : mode == PTX_RPI ? ceil(value)
                             : value;
}

static double source_value(const ptxi_modes *modes, uint64_t bits) {
    ptx_modifier type = modes->types[1];
    if (type == PTX_S2F6X2)
        return (double)ptxi_sign_extend(bits, 8) / FIXED_POINT_ONE;
    ptxi_format format = ptxi_format_of(type);
    return ptxi_decode_float(
        format, type == PTX_F32 && ptxi_has(modes, PTX_FTZ) ? ptxi_flush(format, bits) : bits);
}

static uint64_t to_integer(const ptxi_scalar *s) {
    const ptxi_modes *modes = s->modes;
    double value = to_whole(source_value(modes, s->in[0]), modes->rounding);
    uint64_t largest = largest_integer(modes->bits, modes->is_signed);
    double limit = ldexp(1, (int)(modes->bits - modes->is_signed));
    if (isnan(value))
        return modes->bits == 64 || modes->types[1] == PTX_F64 ? UINT64_C(1) << (modes->bits - 1)
                                                               : 0;
    if (value >= limit)
        return largest;
    if (!modes->is_signed)
        return value > 0 ? (uint64_t)value : 0;
    return value > -limit ? (uint64_t)(int64_t)value : ~largest;
}

static uint64_t from_integer(const ptxi_scalar *s) {
    bool is_negative = ptx_type_is_signed(s->modes->types[1]) && (int64_t)s->in[0] < 0;
    uint64_t magnitude = is_negative ? -s->in[0] : s->in[0];
    if (ptxi_has(s->modes, PTX_SAT)) {
        magnitude = magnitude && !is_negative;
        is_negative = false;
    }
    return ptxi_encode_exactly(ptxi_format_of(s->modes->types[0]), is_negative, magnitude, 0,
                               (ptxi_rounding){.mode = s->modes->rounding});
}

static uint64_t to_fixed_point(double value, ptx_modifier mode) {
    double scaled = to_whole(value * FIXED_POINT_ONE, mode == PTX_RZ ? PTX_RZI : PTX_RNI);
    return (uint8_t)(int8_t)(isnan(value) || scaled > INT8_MAX ? INT8_MAX
                             : scaled < INT8_MIN               ? INT8_MIN
                                                               : scaled);
}

static uint64_t to_float(const ptxi_modes *modes, double value, uint64_t random) {
    ptx_modifier type = modes->types[0];
    ptxi_format format = ptxi_format_of(type);
    value = ptxi_has(modes, PTX_SAT) ? ptxi_saturate(to_whole(value, modes->rounding))
                                     : to_whole(value, modes->rounding);
    if ((ptxi_has(modes, PTX_RELU) && signbit(value) && !isnan(value)) ||
        (ptxi_has(modes, PTX_PZO) && value == 0))
        value = 0;
    if (type == PTX_S2F6X2)
        return to_fixed_point(value, modes->rounding);
    uint64_t bits =
        ptxi_encode(format, format.is_unsigned ? fabs(value) : value,
                    (ptxi_rounding){modes->rounding, ptxi_has(modes, PTX_SATFINITE), random});
    return type == PTX_F32 && ptxi_has(modes, PTX_FTZ) ? ptxi_flush(format, bits) : bits;
}

/* The power of two by which element `index` is scaled, which the last operand holds. */
static double scale_of(const ptxi_scalar *s, unsigned index) {
    bool has_each = ptxi_has(s->modes, PTX_SCALED_N2_UE8M0);
    if (!has_each && !ptxi_has(s->modes, PTX_SCALED_N1_UE8M0))
        return 1;
    return ptxi_decode_float(ptxi_format_of(PTX_UE8M0),
                             ptxi_element(s->in[s->count - 1], 8, has_each ? index : 0));
}

/* Separate sources go into a packed result with the first at the top. */
static uint64_t between_floats(const ptxi_scalar *s) {
    const ptxi_modes *modes = s->modes;
    unsigned lanes = ptx_type_lanes(modes->types[0]);
    unsigned bits = modes->bits / lanes;
    bool is_packed = ptx_type_lanes(modes->types[1]) > 1;
    unsigned source_bits = ptx_type_bits(modes->types[1]) / (is_packed ? lanes : 1);
    uint64_t result = 0;
    for (unsigned i = 0; i < lanes; i++) {
        double value = source_value(modes, is_packed ? ptxi_element(s->in[0], source_bits, i)
                                                     : s->in[lanes - 1 - i]);
        value = bits > source_bits ? value * scale_of(s, i) : value / scale_of(s, i);
        unsigned discarded = 23 - ptxi_format_of(modes->types[0]).fraction_bits;
        uint64_t random =
            modes->rounding == PTX_RS ? ptxi_element(s->in[lanes], 16, i) << (64 - discarded) : 0;
        result |= to_float(modes, value, random) << (i * bits);
    }
    return result;
}

PTXI_SCALAR(convert) {
    bool is_to_integer = ptx_type_kind_of(s->modes->types[0]) == PTX_TYPE_INTEGER;
    if (ptx_type_kind_of(s->modes->types[1]) == PTX_TYPE_INTEGER)
        return is_to_integer ? between_integers(s) : from_integer(s);
    return is_to_integer ? to_integer(s) : between_floats(s);
}

PTXI_SCALAR(convert_and_pack) {
    unsigned bits = s->modes->bits;
    uint64_t a =
        ptxi_low_bits((uint64_t)ptxi_clamp((int64_t)s->in[0], bits, s->modes->is_signed), bits);
    uint64_t b =
        ptxi_low_bits((uint64_t)ptxi_clamp((int64_t)s->in[1], bits, s->modes->is_signed), bits);
    return (s->in[2] << bits | a) << bits | b;
}
