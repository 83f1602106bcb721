/* Floating-point arithmetic and conversions. */
#include "execute/vector/lanes.h"

#include <fenv.h>
#include <math.h>

#define SIGN 0x80000000U
#define EXPONENT 0x7F800000U

#define F32(n) ptxi_as_float(PTXI_IN32(n))
#define FTZ(n) ptxi_as_float(flushed(PTXI_IN32(n)))
#define F64(n) ptxi_as_double(PTXI_IN64(n))
#define HALF(n, shift) from_half(PTXI_IN32(n) >> (shift))

PTXI_INLINE uint32_t flushed(uint32_t bits) {
    return bits & EXPONENT ? bits : bits & SIGN;
}

PTXI_INLINE uint32_t flushed_result(float value) {
    return flushed(ptxi_float_result(value));
}

/* As ptxi_pick_float. Equal values differ at most in the sign of a zero. */
PTXI_INLINE float picked(float a, float b, bool is_max) {
    uint32_t tied =
        is_max ? ptxi_float_bits(a) & ptxi_float_bits(b) : ptxi_float_bits(a) | ptxi_float_bits(b);
    float winner = ((is_max ? a > b : a < b) | (b != b)) ? a : b;
    return a == b ? ptxi_as_float(tied) : winner;
}

PTXI_INLINE int32_t truncated(float value) {
    float limited = value > -0x1p31F ? value : -0x1p31F;
    int32_t whole = (int32_t)(limited < 0x1p31F ? limited : 0);
    return value != value ? 0 : value >= 0x1p31F ? INT32_MAX : whole;
}

/* A subnormal is made by a subtraction, since hosts multiply them slowly. */
PTXI_INLINE float from_half(uint32_t bits) {
    uint32_t magnitude = (bits & 0x7FFF) << 13;
    uint32_t small = ptxi_float_bits(ptxi_as_float(magnitude + (113U << 23)) - 0x1p-14F);
    uint32_t large = magnitude + (magnitude >= 31U << 23 ? 224U << 23 : 112U << 23);
    return ptxi_as_float((magnitude < 1U << 23 ? small : large) | (bits & 0x8000) << 16);
}

/* Adding a half puts a subnormal's last place at the end of the float, and rounds it. */
PTXI_INLINE uint32_t to_half(float value) {
    uint32_t magnitude = ptxi_float_bits(value) & ~SIGN;
    uint32_t small = ptxi_float_bits(ptxi_as_float(magnitude) + 0.5F) - ptxi_float_bits(0.5F);
    uint32_t large = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    uint32_t rounded = magnitude < 113U << 23 ? small : large < 0x7C00 ? large : 0x7C00;
    return magnitude > EXPONENT ? 0x7FFF : rounded | (ptxi_float_bits(value) & SIGN) >> 16;
}

PTXI_INLINE uint32_t to_brain(uint32_t bits) {
    return (bits & ~SIGN) > EXPONENT ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

#define COMPARISONS(name, a, b)                                                                    \
    PTXI_ORDERINGS(name, a, b)                                                                     \
    PTXI_TESTING(name##_eq, (a) == (b))                                                            \
    PTXI_TESTING(name##_neu, (a) != (b))                                                           \
    PTXI_TESTING(name##_ltu, !((a) >= (b)))                                                        \
    PTXI_TESTING(name##_leu, !((a) > (b)))                                                         \
    PTXI_TESTING(name##_gtu, !((a) <= (b)))                                                        \
    PTXI_TESTING(name##_geu, !((a) < (b)))
#define COMPARISON_ROWS(name, type, other)                                                         \
    PTXI_ORDERING_ROWS(name, type, other), {PTX_OP_SETP, {type}, {PTX_EQ, other}, name##_eq},      \
        {PTX_OP_SETP, {type}, {PTX_NEU, other}, name##_neu},                                       \
        {PTX_OP_SETP, {type}, {PTX_LTU, other}, name##_ltu},                                       \
        {PTX_OP_SETP, {type}, {PTX_LEU, other}, name##_leu},                                       \
        {PTX_OP_SETP, {type}, {PTX_GTU, other}, name##_gtu}, {                                     \
        PTX_OP_SETP, {type}, {PTX_GEU, other}, name##_geu                                          \
    }

/* Defines a handler with an .f32 result. NaNs are made canonical on a path of their own, so that
 * the next instruction need not wait for the test. */
#define FLOATWISE(name, expression)                                                                \
    PTXI_APART PTXI_LANEWISE(name##_with_nans, 32, ptxi_float_result(expression))                  \
        PTXI_VECTOR_HANDLER(name) {                                                                \
        uint32_t result[PTXI_LANES];                                                               \
        uint32_t nans[PTXI_LANES];                                                                 \
        PTXI_ALL_OF (lane) {                                                                       \
            float value = (expression);                                                            \
            result[lane] = ptxi_float_bits(value);                                                 \
            nans[lane] = -(uint32_t)(value != value);                                              \
        }                                                                                          \
        if (PTXI_UNLIKELY(ptxi_has_flag(nans)))                                                    \
            return name##_with_nans(w, op, mask);                                                  \
        ptxi_put32(w, op->at[0], result, mask);                                                    \
        return ptxi_go_on(w, op);                                                                  \
    }

/* Defines one for .ftz. Only ops/ knows if a result that rounds to the least normal number stays.
 */
#define FLUSHING(name, expression)                                                                 \
    PTXI_VECTOR_HANDLER(name) {                                                                    \
        uint32_t result[PTXI_LANES];                                                               \
        uint32_t are_least[PTXI_LANES];                                                            \
        PTXI_ALL_OF (lane) {                                                                       \
            result[lane] = flushed_result(expression);                                             \
            are_least[lane] = -(uint32_t)((result[lane] & ~SIGN) == 1U << 23);                     \
        }                                                                                          \
        if (PTXI_UNLIKELY(ptxi_has_flag(are_least)))                                               \
            return ptxi_run_scalar(w, op, mask);                                                   \
        ptxi_put32(w, op->at[0], result, mask);                                                    \
        return ptxi_go_on(w, op);                                                                  \
    }

FLOATWISE(add_f32, F32(1) + F32(2))
FLOATWISE(subtract_f32, F32(1) - F32(2))
FLOATWISE(multiply_f32, F32(1) * F32(2))
FLOATWISE(fma_f32, ptxi_fmaf(F32(1), F32(2), F32(3)))
FLOATWISE(divide_f32, F32(1) / F32(2))
PTXI_LANEWISE(root_f32, 32, ptxi_float_result(sqrtf(F32(1))))
PTXI_LANEWISE(reciprocal_f32, 32, ptxi_float_result(1 / F32(1)))
FLOATWISE(min_f32, picked(F32(1), F32(2), false))
FLOATWISE(max_f32, picked(F32(1), F32(2), true))
PTXI_LANEWISE(inverse_root_f32, 32, ptxi_float_result((float)(1 / sqrt((double)F32(1)))))
PTXI_LANEWISE(power_f32, 32, ptxi_float_result((float)ptxi_power_of_two(F32(1))))
PTXI_LANEWISE(negate_f32, 32, ptxi_float_bits(F32(1)) ^ SIGN)
PTXI_LANEWISE(absolute_f32, 32, ptxi_float_bits(F32(1)) & ~SIGN)
COMPARISONS(f32, F32(1), F32(2))

PTXI_LANEWISE(add_ftz, 32, flushed_result(FTZ(1) + FTZ(2)))
PTXI_LANEWISE(subtract_ftz, 32, flushed_result(FTZ(1) - FTZ(2)))
FLUSHING(multiply_ftz, FTZ(1) * FTZ(2))
FLUSHING(fma_ftz, ptxi_fmaf(FTZ(1), FTZ(2), FTZ(3)))
FLUSHING(divide_ftz, FTZ(1) / FTZ(2))
PTXI_LANEWISE(root_ftz, 32, flushed_result(sqrtf(FTZ(1))))
PTXI_LANEWISE(reciprocal_ftz, 32, flushed_result(1 / FTZ(1)))
PTXI_LANEWISE(min_ftz, 32, flushed_result(picked(FTZ(1), FTZ(2), false)))
PTXI_LANEWISE(max_ftz, 32, flushed_result(picked(FTZ(1), FTZ(2), true)))
PTXI_LANEWISE(inverse_root_ftz, 32, flushed_result((float)(1 / sqrt((double)FTZ(1)))))
PTXI_LANEWISE(power_ftz, 32, flushed_result((float)ptxi_power_of_two(FTZ(1))))
PTXI_LANEWISE(negate_ftz, 32, ptxi_float_bits(FTZ(1)) ^ SIGN)
PTXI_LANEWISE(absolute_ftz, 32, ptxi_float_bits(FTZ(1)) & ~SIGN)
COMPARISONS(ftz, FTZ(1), FTZ(2))

PTXI_LANEWISE(add_f64, 64, ptxi_double_bits(F64(1) + F64(2)))
PTXI_LANEWISE(subtract_f64, 64, ptxi_double_bits(F64(1) - F64(2)))
PTXI_LANEWISE(multiply_f64, 64, ptxi_double_bits(F64(1) * F64(2)))
PTXI_LANEWISE(fma_f64, 64, ptxi_double_bits(ptxi_fma(F64(1), F64(2), F64(3))))
PTXI_LANEWISE(divide_f64, 64, ptxi_double_bits(F64(1) / F64(2)))
COMPARISONS(f64, F64(1), F64(2))

PTXI_LANEWISE(add_f16, 32, to_half(HALF(1, 0) + HALF(2, 0)))
PTXI_LANEWISE(add_f16x2, 32,
              to_half(HALF(1, 0) + HALF(2, 0)) | to_half(HALF(1, 16) + HALF(2, 16)) << 16)
PTXI_LANEWISE(subtract_f16, 32, to_half(HALF(1, 0) - HALF(2, 0)))
PTXI_LANEWISE(subtract_f16x2, 32,
              to_half(HALF(1, 0) - HALF(2, 0)) | to_half(HALF(1, 16) - HALF(2, 16)) << 16)
PTXI_LANEWISE(multiply_f16, 32, to_half(HALF(1, 0) * HALF(2, 0)))
PTXI_LANEWISE(multiply_f16x2, 32,
              to_half(HALF(1, 0) * HALF(2, 0)) | to_half(HALF(1, 16) * HALF(2, 16)) << 16)

PTXI_LANEWISE(from_s32, 32, ptxi_float_bits((float)(int32_t)PTXI_IN32(1)))
PTXI_LANEWISE(from_u32, 32, ptxi_float_bits((float)PTXI_IN32(1)))
PTXI_LANEWISE(to_s32, 32, truncated(F32(1)))
PTXI_LANEWISE(saturate, 32, F32(1) > 1 ? ptxi_float_bits(1) : F32(1) > 0 ? PTXI_IN32(1) : 0)
PTXI_LANEWISE(to_whole, 32, ptxi_float_result(rintf(F32(1))))
PTXI_LANEWISE(from_f64, 32, ptxi_float_result((float)F64(1)))
PTXI_LANEWISE(from_f16, 32, ptxi_float_result(HALF(1, 0)))
PTXI_LANEWISE(from_bf16, 32, ptxi_float_result(ptxi_as_float(PTXI_IN32(1) << 16)))
PTXI_LANEWISE(to_f16, 32, to_half(F32(1)))
PTXI_LANEWISE(to_bf16, 32, to_brain(PTXI_IN32(1)))
PTXI_LANEWISE(to_f16x2, 32, to_half(F32(1)) << 16 | to_half(F32(2)))
PTXI_LANEWISE(to_bf16x2, 32, to_brain(PTXI_IN32(1)) << 16 | to_brain(PTXI_IN32(2)))

/* fesetround also sets the x87's mode, which takes as long again. */
PTXI_INLINE void set_rounding(int mode) {
#ifdef __AVX2__
    _MM_SET_ROUNDING_MODE(mode == FE_DOWNWARD     ? _MM_ROUND_DOWN
                          : mode == FE_TOWARDZERO ? _MM_ROUND_TOWARD_ZERO
                                                  : _MM_ROUND_NEAREST);
#else
    fesetround(mode);
#endif
}

/* The call goes through a volatile, so that no arithmetic moves out of the rounding mode. */
#define ROUNDED(name, mode, expression)                                                            \
    static void name##_lanes(const ptxi_warp *w, const ptxi_op *op, uint32_t *restrict result) {   \
        PTXI_ALL_OF (lane)                                                                         \
            result[lane] = ptxi_float_result(expression);                                          \
    }                                                                                              \
    PTXI_VECTOR_HANDLER(name) {                                                                    \
        void (*volatile compute)(const ptxi_warp *, const ptxi_op *, uint32_t *) = name##_lanes;   \
        uint32_t result[PTXI_LANES];                                                               \
        set_rounding(mode);                                                                        \
        compute(w, op, result);                                                                    \
        set_rounding(FE_TONEAREST);                                                                \
        ptxi_put32(w, op->at[0], result, mask);                                                    \
        return op + 1;                                                                             \
    }

/* NVIDIA's expf, powf and roundf use these. */
ROUNDED(fma_f32_rm, FE_DOWNWARD, ptxi_fmaf(F32(1), F32(2), F32(3)))
ROUNDED(fma_f32_rz, FE_TOWARDZERO, ptxi_fmaf(F32(1), F32(2), F32(3)))
ROUNDED(add_f32_rz, FE_TOWARDZERO, F32(1) + F32(2))

const ptxi_vector_row PTXI_IN_SET(floats)[] = {
    {PTX_OP_ADD, {PTX_F32}, {0}, add_f32},
    {PTX_OP_SUB, {PTX_F32}, {0}, subtract_f32},
    {PTX_OP_MUL, {PTX_F32}, {0}, multiply_f32},
    {PTX_OP_FMA, {PTX_F32}, {0}, fma_f32},
    {PTX_OP_DIV, {PTX_F32}, {0}, divide_f32},
    {PTX_OP_DIV_FULL, {PTX_F32}, {0}, divide_f32},
    {PTX_OP_SQRT, {PTX_F32}, {0}, root_f32},
    {PTX_OP_SQRT, {PTX_F32}, {PTX_APPROX}, root_f32},
    {PTX_OP_RCP, {PTX_F32}, {0}, reciprocal_f32},
    {PTX_OP_RCP, {PTX_F32}, {PTX_APPROX}, reciprocal_f32},
    {PTX_OP_MIN, {PTX_F32}, {0}, min_f32},
    {PTX_OP_MAX, {PTX_F32}, {0}, max_f32},
    {PTX_OP_RSQRT, {PTX_F32}, {PTX_APPROX}, inverse_root_f32},
    {PTX_OP_EX2, {PTX_F32}, {PTX_APPROX}, power_f32},
    {PTX_OP_NEG, {PTX_F32}, {0}, negate_f32},
    {PTX_OP_ABS, {PTX_F32}, {0}, absolute_f32},
    COMPARISON_ROWS(f32, PTX_F32, 0),
    {PTX_OP_ADD, {PTX_F32}, {PTX_FTZ}, add_ftz},
    {PTX_OP_SUB, {PTX_F32}, {PTX_FTZ}, subtract_ftz},
    {PTX_OP_MUL, {PTX_F32}, {PTX_FTZ}, multiply_ftz},
    {PTX_OP_FMA, {PTX_F32}, {PTX_FTZ}, fma_ftz},
    {PTX_OP_DIV, {PTX_F32}, {PTX_FTZ}, divide_ftz},
    {PTX_OP_DIV_FULL, {PTX_F32}, {PTX_FTZ}, divide_ftz},
    {PTX_OP_SQRT, {PTX_F32}, {PTX_FTZ}, root_ftz},
    {PTX_OP_SQRT, {PTX_F32}, {PTX_APPROX, PTX_FTZ}, root_ftz},
    {PTX_OP_RCP, {PTX_F32}, {PTX_FTZ}, reciprocal_ftz},
    {PTX_OP_RCP, {PTX_F32}, {PTX_APPROX, PTX_FTZ}, reciprocal_ftz},
    {PTX_OP_MIN, {PTX_F32}, {PTX_FTZ}, min_ftz},
    {PTX_OP_MAX, {PTX_F32}, {PTX_FTZ}, max_ftz},
    {PTX_OP_RSQRT, {PTX_F32}, {PTX_APPROX, PTX_FTZ}, inverse_root_ftz},
    {PTX_OP_EX2, {PTX_F32}, {PTX_APPROX, PTX_FTZ}, power_ftz},
    {PTX_OP_NEG, {PTX_F32}, {PTX_FTZ}, negate_ftz},
    {PTX_OP_ABS, {PTX_F32}, {PTX_FTZ}, absolute_ftz},
    COMPARISON_ROWS(ftz, PTX_F32, PTX_FTZ),
    {PTX_OP_ADD, {PTX_F64}, {0}, add_f64},
    {PTX_OP_SUB, {PTX_F64}, {0}, subtract_f64},
    {PTX_OP_MUL, {PTX_F64}, {0}, multiply_f64},
    {PTX_OP_FMA, {PTX_F64}, {0}, fma_f64},
    {PTX_OP_DIV, {PTX_F64}, {0}, divide_f64},
    COMPARISON_ROWS(f64, PTX_F64, 0),
    {PTX_OP_ADD, {PTX_F16}, {0}, add_f16},
    {PTX_OP_ADD, {PTX_F16X2}, {0}, add_f16x2},
    {PTX_OP_SUB, {PTX_F16}, {0}, subtract_f16},
    {PTX_OP_SUB, {PTX_F16X2}, {0}, subtract_f16x2},
    {PTX_OP_MUL, {PTX_F16}, {0}, multiply_f16},
    {PTX_OP_MUL, {PTX_F16X2}, {0}, multiply_f16x2},
    {PTX_OP_CVT, {PTX_F32, PTX_S32}, {0}, from_s32},
    {PTX_OP_CVT, {PTX_F32, PTX_U32}, {0}, from_u32},
    {PTX_OP_CVT, {PTX_S32, PTX_F32}, {PTX_RZI}, to_s32},
    {PTX_OP_CVT, {PTX_F32, PTX_F32}, {PTX_SAT}, saturate},
    {PTX_OP_CVT, {PTX_F32, PTX_F32}, {PTX_RNI}, to_whole},
    {PTX_OP_CVT, {PTX_F32, PTX_F64}, {0}, from_f64},
    {PTX_OP_CVT, {PTX_F32, PTX_F16}, {0}, from_f16},
    {PTX_OP_CVT, {PTX_F32, PTX_BF16}, {0}, from_bf16},
    {PTX_OP_CVT, {PTX_F16, PTX_F32}, {0}, to_f16},
    {PTX_OP_CVT, {PTX_BF16, PTX_F32}, {0}, to_bf16},
    {PTX_OP_CVT, {PTX_F16X2, PTX_F32}, {0}, to_f16x2},
    {PTX_OP_CVT, {PTX_BF16X2, PTX_F32}, {0}, to_bf16x2},
    {PTX_OP_FMA, {PTX_F32}, {PTX_RM}, fma_f32_rm},
    {PTX_OP_FMA, {PTX_F32}, {PTX_RZ}, fma_f32_rz},
    {PTX_OP_ADD, {PTX_F32}, {PTX_RZ}, add_f32_rz},
    {0}};
