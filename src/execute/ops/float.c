/* Floating-point arithmetic. The host computes in the instruction's own rounding mode, which
 * ptxi_run_scalar sets. Narrow types are computed as doubles and rounded once. */
#include "execute/ops/scalar.h"
#include "execute/tensor_map.h"

#include <math.h>

/* Gives a result that is already right for `format`, or that rounds correctly into it. */
typedef double operation(const ptxi_scalar *s, const double *x, ptxi_format format);

static double element_of(const ptxi_scalar *s, unsigned source, unsigned index) {
    ptx_modifier type = s->args[source + 1].type;
    ptxi_format format = ptxi_format_of(type);
    uint64_t bits = ptxi_element(s->in[source], ptx_type_bits(type) / ptx_type_lanes(type), index);
    return ptxi_decode_float(format, ptxi_has(s->modes, PTX_FTZ) ? ptxi_flush(format, bits) : bits);
}

/* A GPU rounds to all of a format's bits before it flushes, so a result that would round up to the
 * least normal number only as a subnormal is flushed too. Doubling it gives it those bits. */
static bool is_tiny(double value, ptxi_format format, ptxi_rounding rounding) {
    double least = ldexp(1, 1 - ptxi_bias_of(format));
    return fabs(value) < least &&
           fabs(ptxi_decode_float(format, ptxi_encode(format, 2 * value, rounding))) < 2 * least;
}

static uint64_t finish(const ptxi_modes *modes, double value, ptxi_format format) {
    if (ptxi_has(modes, PTX_SAT))
        value = ptxi_saturate(value);
    if (ptxi_has(modes, PTX_RELU) && signbit(value) && !isnan(value))
        value = 0;
    ptxi_rounding rounding = {.mode = modes->rounding};
    if (ptxi_has(modes, PTX_FTZ) && is_tiny(value, format, rounding))
        value = copysign(0, value);
    return ptxi_encode(format, value, rounding);
}

static uint64_t by_element(const ptxi_scalar *s, operation *apply) {
    ptx_modifier type = s->args->type;
    ptxi_format format = ptxi_format_of(type);
    unsigned lanes = ptx_type_lanes(type);
    uint64_t result = 0;
    for (unsigned i = 0; i < lanes; i++) {
        double x[3] = {0};
        for (unsigned source = 0; source < s->count && source < 3; source++)
            x[source] = element_of(s, source, i);
        result |= finish(s->modes, apply(s, x, format), format)
                  << (i * ptx_type_bits(type) / lanes);
    }
    return result;
}

/* A double has more than twice the bits of a narrower format, so for +, -, *, / and square roots,
 * rounding to it first changes nothing. */
static double arithmetic(const ptxi_scalar *s, const double *x, ptxi_format format) {
    (void)format;
    switch (s->modes->opcode) {
    case PTX_OP_ADD:
        return x[0] + x[1];
    case PTX_OP_SUB:
        return x[0] - x[1];
    case PTX_OP_MUL:
        return x[0] * x[1];
    case PTX_OP_SQRT:
        return sqrt(x[0]);
    case PTX_OP_RCP:
        return 1 / x[0];
    default:
        /* The approximation is a * (1 / b), and that reciprocal is flushed. */
        if (ptxi_has(s->modes, PTX_APPROX) && fabs(x[1]) > 0x1p126)
            return x[0] * copysign(0, x[1]);
        return x[0] / x[1];
    }
}

PTXI_SCALAR(float_arithmetic) {
    return by_element(s, arithmetic);
}

/* The product of narrow values is exact. The sum is not, so to nearest it is first rounded to odd,
 * which keeps it off any tie. A directed rounding may simply be done twice. */
static double fused(const ptxi_scalar *s, const double *x, ptxi_format format) {
    if (format.fraction_bits == 52)
        return ptxi_fma(x[0], x[1], x[2]);
    double product = x[0] * x[1];
    double sum = product + x[2];
    if ((s->modes->rounding && s->modes->rounding != PTX_RN) || !isfinite(sum) ||
        ptxi_double_bits(sum) & 1)
        return sum;
    double taken = sum - product;
    double error = (product - (sum - taken)) + (x[2] - taken);
    return error != 0 ? nextafter(sum, copysign(INFINITY, error)) : sum;
}

/* With .oob, a factor that is the NaN with which a tensor copy fills, of either sign, gives 0. */
PTXI_SCALAR(fused_multiply_add) {
    uint64_t result = by_element(s, fused);
    for (unsigned i = 0; ptxi_has(s->modes, PTX_OOB) && i < 2; i++)
        if ((ptxi_element(s->in[0], 16, i) & INT16_MAX) == PTXI_NAN_FILL ||
            (ptxi_element(s->in[1], 16, i) & INT16_MAX) == PTXI_NAN_FILL)
            result &= ~(UINT64_C(0xFFFF) << (16 * i));
    return result;
}

static double radians(const ptxi_scalar *s, double angle) {
    const double turn = 6.283185307179586;
    return ptxi_has(s->modes, PTX_2PI) ? turn * remainder(angle, 1) : angle;
}

static double function(const ptxi_scalar *s, const double *x, ptxi_format format) {
    (void)format;
    switch (s->modes->opcode) {
    case PTX_OP_RSQRT:
        return 1 / sqrt(x[0]);
    case PTX_OP_SIN:
        return sin(radians(s, x[0]));
    case PTX_OP_COS:
        return cos(radians(s, x[0]));
    case PTX_OP_LG2:
        return log2(x[0]);
    case PTX_OP_EX2:
        return ptxi_power_of_two((float)x[0]);
    default:
        return tanh(x[0]);
    }
}

/* The .f64 approximations that flush look at the upper word alone, and give only an upper word. */
PTXI_SCALAR(approximate) {
    bool is_coarse = s->modes->types[0] == PTX_F64 && ptxi_has(s->modes, PTX_FTZ) &&
                     ptxi_has(s->modes, PTX_APPROX);
    operation *apply = s->modes->opcode == PTX_OP_RCP ? arithmetic : function;
    if (!is_coarse)
        return by_element(s, apply);
    bool is_nan = isnan(ptxi_as_double(s->in[0]));
    s->in[0] &= ~(uint64_t)UINT32_MAX;
    uint64_t result = by_element(s, apply);
    return is_nan || isnan(ptxi_as_double(result)) ? UINT64_C(0x7FFFFFFF00000000)
                                                   : result & ~(uint64_t)UINT32_MAX;
}

PTXI_SCALAR(float_sign) {
    ptxi_format format = ptxi_format_of(s->modes->types[0]);
    unsigned bits = s->modes->bits / ptx_type_lanes(s->modes->types[0]);
    uint64_t sign = UINT64_C(1) << (bits - 1);
    uint64_t result = 0;
    for (unsigned i = 0; i < s->modes->bits / bits; i++) {
        uint64_t value = ptxi_element(s->in[0], bits, i);
        value = ptxi_has(s->modes, PTX_FTZ) ? ptxi_flush(format, value) : value;
        result |= (s->modes->opcode == PTX_OP_ABS ? value & ~sign : value ^ sign) << (i * bits);
    }
    return result;
}

PTXI_SCALAR(copy_sign) {
    uint64_t sign = UINT64_C(1) << (s->modes->bits - 1);
    return (s->in[0] & sign) | (s->in[1] & ~sign);
}

double ptxi_pick_float(double a, double b, bool is_max) {
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    bool is_less = a < b || (a == b && signbit(a));
    return is_less == is_max ? b : a;
}

static double extreme(const ptxi_scalar *s, const double *x, ptxi_format format) {
    (void)format;
    bool takes_magnitudes = ptxi_has(s->modes, PTX_ABS);
    double result = takes_magnitudes ? fabs(x[0]) : x[0];
    bool has_nan = isnan(x[0]);
    for (unsigned i = 1; i < s->count; i++) {
        result = ptxi_pick_float(result, takes_magnitudes ? fabs(x[i]) : x[i],
                                 s->modes->opcode == PTX_OP_MAX);
        has_nan |= isnan(x[i]);
    }
    if (has_nan && ptxi_has(s->modes, PTX_PROPAGATE_NAN))
        return NAN;
    return ptxi_has(s->modes, PTX_XORSIGN) && !signbit(x[0]) != !signbit(x[1]) ? -result : result;
}

PTXI_SCALAR(float_extreme) {
    return by_element(s, extreme);
}

/* As a special case, the reference counts zeros as normal. */
PTXI_SCALAR(classify) {
    int kind = s->modes->bits == 64 ? fpclassify(ptxi_as_double(s->in[0]))
                                    : fpclassify(ptxi_as_float(s->in[0]));
    if (ptxi_has(s->modes, PTX_FINITE))
        return kind != FP_NAN && kind != FP_INFINITE;
    if (ptxi_has(s->modes, PTX_NUMBER))
        return kind != FP_NAN;
    if (ptxi_has(s->modes, PTX_NORMAL))
        return kind == FP_NORMAL || kind == FP_ZERO;
    return kind == (ptxi_has(s->modes, PTX_INFINITE)    ? FP_INFINITE
                    : ptxi_has(s->modes, PTX_SUBNORMAL) ? FP_SUBNORMAL
                                                        : FP_NAN);
}
