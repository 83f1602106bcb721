/* What the vector handlers are made of. Each computes all 32 lanes in a loop that the compiler
 * turns into vector code, and then keeps those of its mask. */
#ifndef PTXI_EXECUTE_VECTOR_LANES_H
#define PTXI_EXECUTE_VECTOR_LANES_H

#include "execute/vector/vector.h"
#include "isa/formats.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* The name that something has in this build. */
#if defined(PTXI_AVX512)
#define PTXI_IN_SET(name) ptxi_avx512_##name
#elif defined(PTXI_AVX2)
#define PTXI_IN_SET(name) ptxi_avx2_##name
#else
#define PTXI_IN_SET(name) ptxi_baseline_##name
#endif

extern const ptxi_vector_row PTXI_IN_SET(integers)[], PTXI_IN_SET(floats)[];
ptxi_handler *PTXI_IN_SET(choose_access)(const ptxi_decoded *decoded);
ptxi_handler *PTXI_IN_SET(choose_move)(const ptxi_decoded *decoded);
void PTXI_IN_SET(multiply_floats)(const struct ptxi_product *product);

#define PTXI_INLINE static inline __attribute__((always_inline))
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a variable.
#define PTXI_ALL_OF(lane) for (unsigned lane = 0; (lane) < PTXI_LANES; (lane)++)
#define PTXI_VECTOR_HANDLER(name)                                                                  \
    static const ptxi_op *name(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask)

/* A result is never among the constants. */
PTXI_INLINE void *ptxi_result_at(const ptxi_warp *w, uint32_t at) {
    return w->bases[0] + at;
}

#ifdef __AVX512F__

PTXI_INLINE void ptxi_blend32(uint32_t *to, const uint32_t *from, ptxi_mask mask) {
    for (unsigned at = 0; at < PTXI_LANES; at += 16)
        _mm512_storeu_si512(to + at, _mm512_mask_mov_epi32(_mm512_loadu_si512(to + at),
                                                           (__mmask16)(mask >> at),
                                                           _mm512_loadu_si512(from + at)));
}

PTXI_INLINE void ptxi_blend64(uint64_t *to, const uint64_t *from, ptxi_mask mask) {
    for (unsigned at = 0; at < PTXI_LANES; at += 8)
        _mm512_storeu_si512(to + at, _mm512_mask_mov_epi64(_mm512_loadu_si512(to + at),
                                                           (__mmask8)(mask >> at),
                                                           _mm512_loadu_si512(from + at)));
}

/* The lanes whose flag is all ones and not 0. */
PTXI_INLINE ptxi_mask ptxi_mask_of(const uint32_t *flags) {
    return _mm512_movepi32_mask(_mm512_loadu_si512(flags)) |
           (ptxi_mask)_mm512_movepi32_mask(_mm512_loadu_si512(flags + 16)) << 16;
}

#else

#define PTXI_FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const uint32_t ptxi_bit_of_lane[PTXI_LANES] = {
    PTXI_FOUR_BITS(0),  PTXI_FOUR_BITS(4),  PTXI_FOUR_BITS(8),  PTXI_FOUR_BITS(12),
    PTXI_FOUR_BITS(16), PTXI_FOUR_BITS(20), PTXI_FOUR_BITS(24), PTXI_FOUR_BITS(28)};

PTXI_INLINE void ptxi_blend32(uint32_t *restrict to, const uint32_t *restrict from,
                              ptxi_mask mask) {
    PTXI_ALL_OF (lane)
        to[lane] ^= (to[lane] ^ from[lane]) & -(uint32_t)((mask & ptxi_bit_of_lane[lane]) != 0);
}

PTXI_INLINE void ptxi_blend64(uint64_t *restrict to, const uint64_t *restrict from,
                              ptxi_mask mask) {
    PTXI_ALL_OF (lane)
        to[lane] ^= (to[lane] ^ from[lane]) & -(uint64_t)((mask & ptxi_bit_of_lane[lane]) != 0);
}

PTXI_INLINE ptxi_mask ptxi_mask_of(const uint32_t *flags) {
    ptxi_mask mask = 0;
    PTXI_ALL_OF (lane)
        mask |= flags[lane] & ptxi_bit_of_lane[lane];
    return mask;
}

#endif

PTXI_INLINE void ptxi_put32(const ptxi_warp *w, uint32_t at, const uint32_t *values,
                            ptxi_mask mask) {
    uint32_t *to = ptxi_result_at(w, at);
    if (PTXI_LIKELY(mask == PTXI_ALL_LANES))
        PTXI_ALL_OF (lane)
            to[lane] = values[lane];
    else
        ptxi_blend32(to, values, mask);
}

PTXI_INLINE void ptxi_put64(const ptxi_warp *w, uint32_t at, const uint64_t *values,
                            ptxi_mask mask) {
    uint64_t *to = ptxi_result_at(w, at);
    if (PTXI_LIKELY(mask == PTXI_ALL_LANES))
        PTXI_ALL_OF (lane)
            to[lane] = values[lane];
    else
        ptxi_blend64(to, values, mask);
}

/* In the expression of a lanewise handler: source n's value in this lane, at each width. */
#define PTXI_IN32(n) (((const uint32_t *)ptxi_lanes_at(w, op->at[n]))[lane])
#define PTXI_IN64(n) (((const uint64_t *)ptxi_lanes_at(w, op->at[n]))[lane])

/* Defines a handler whose result has lanes of 32 or 64 bits. */
#define PTXI_LANEWISE(name, bits, expression)                                                      \
    PTXI_VECTOR_HANDLER(name) {                                                                    \
        uint##bits##_t result[PTXI_LANES];                                                         \
        PTXI_ALL_OF (lane)                                                                         \
            result[lane] = (uint##bits##_t)(expression);                                           \
        ptxi_put##bits(w, op->at[0], result, mask);                                                \
        return op + 1;                                                                             \
    }

/* Defines a handler whose result is a predicate. */
#define PTXI_TESTING(name, condition)                                                              \
    PTXI_VECTOR_HANDLER(name) {                                                                    \
        uint32_t flags[PTXI_LANES];                                                                \
        PTXI_ALL_OF (lane)                                                                         \
            flags[lane] = -(uint32_t)(condition);                                                  \
        ptxi_put_mask(w, op->at[0], ptxi_mask_of(flags), mask);                                    \
        return op + 1;                                                                             \
    }

/* The handlers of the four orderings of a and b, and their rows. */
#define PTXI_ORDERINGS(name, a, b)                                                                 \
    PTXI_TESTING(name##_lt, (a) < (b))                                                             \
    PTXI_TESTING(name##_le, (a) <= (b))                                                            \
    PTXI_TESTING(name##_gt, (a) > (b))                                                             \
    PTXI_TESTING(name##_ge, (a) >= (b))
#define PTXI_ORDERING_ROWS(name, type, other)                                                      \
    {PTX_OP_SETP, {type}, {PTX_LT, other}, name##_lt},                                             \
        {PTX_OP_SETP, {type}, {PTX_LE, other}, name##_le},                                         \
        {PTX_OP_SETP, {type}, {PTX_GT, other}, name##_gt}, {                                       \
        PTX_OP_SETP, {type}, {PTX_GE, other}, name##_ge                                            \
    }

#endif
