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
#ifdef PTXI_AVX512
#define PTXI_IN_SET(name) ptxi_avx512_##name
#elif defined(PTXI_AVX2)
#define PTXI_IN_SET(name) ptxi_avx2_##name
#else
#define PTXI_IN_SET(name) ptxi_baseline_##name
#endif

extern const ptxi_vector_row PTXI_IN_SET(integers)[], PTXI_IN_SET(floats)[];
ptxi_handler *PTXI_IN_SET(choose_load)(const ptxi_decoded *decoded);
ptxi_handler *PTXI_IN_SET(choose_store)(const ptxi_decoded *decoded);
void PTXI_IN_SET(multiply_floats)(const struct ptxi_product *product);

#define PTXI_INLINE static inline __attribute__((always_inline))
/* Keeps a general case's stack frame out of the quick one that calls it. */
#define PTXI_APART __attribute__((noinline))
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a variable.
#define PTXI_ALL_OF(lane) for (unsigned lane = 0; (lane) < PTXI_LANES; (lane)++)
#define PTXI_VECTOR_HANDLER(name)                                                                  \
    static const ptxi_op *name(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask)

enum {
    PTXI_LONGEST_CHAIN = 32
};

/* Ends a handler by jumping to the next one, which is quicker than going back to the warp's loop.
 * A build that is not optimized makes that a call, so a chain ends every so many operations. */
PTXI_INLINE const ptxi_op *ptxi_go_on(ptxi_warp *w, const ptxi_op *op) {
    const ptxi_op *next = op + 1;
    if (PTXI_UNLIKELY(w->is_observed || (uintptr_t)next / sizeof *op % PTXI_LONGEST_CHAIN == 0))
        return next;
    return next->run(w, next, w->active);
}

/* A result is never among the constants. */
PTXI_INLINE void *ptxi_result_at(const ptxi_warp *w, uint32_t at) {
    return w->bases[0] + at;
}

/* A register moves in chunks of the host's width. Left to itself a compiler copies in narrower
 * pieces, and the next handler's wide load then waits for them to reach the cache. */
#ifdef PTXI_AVX512
#define PTXI_CHUNK_BYTES 64
#elif defined(__AVX2__)
#define PTXI_CHUNK_BYTES 32
#else
#define PTXI_CHUNK_BYTES 16
#endif
#define PTXI_CHUNK __attribute__((vector_size(PTXI_CHUNK_BYTES), may_alias, aligned(1)))
typedef uint32_t ptxi_chunk32 PTXI_CHUNK;
typedef uint64_t ptxi_chunk64 PTXI_CHUNK;

enum {
    PTXI_CHUNK_LANES = PTXI_CHUNK_BYTES / sizeof(uint32_t)
};

/* PTXI_SIGNS gives a bit for each lane of a chunk. PTXI_PERMUTE picks its lanes by number. */
#ifdef PTXI_AVX512
#define PTXI_SIGNS(chunk) _mm512_movepi32_mask((__m512i)(chunk))
#define PTXI_PERMUTE(chunk, lanes) _mm512_permutexvar_epi32((__m512i)(lanes), (__m512i)(chunk))
#elif defined(__AVX2__)
#define PTXI_SIGNS(chunk) _mm256_movemask_ps((__m256)(chunk))
#define PTXI_PERMUTE(chunk, lanes) _mm256_permutevar8x32_epi32((__m256i)(chunk), (__m256i)(lanes))
#endif

#define PTXI_FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
#define PTXI_LANE_BITS                                                                             \
    {                                                                                              \
        PTXI_FOUR_BITS(0), PTXI_FOUR_BITS(4), PTXI_FOUR_BITS(8), PTXI_FOUR_BITS(12),               \
            PTXI_FOUR_BITS(16), PTXI_FOUR_BITS(20), PTXI_FOUR_BITS(24), PTXI_FOUR_BITS(28)         \
    }
static const uint32_t ptxi_lane_bits32[PTXI_LANES] = PTXI_LANE_BITS;
static const uint64_t ptxi_lane_bits64[PTXI_LANES] = PTXI_LANE_BITS;

/* ptxi_blend32 and ptxi_blend64 copy the lanes of a mask. ptxi_put32 and ptxi_put64 give those
 * lanes of a register their values. */
#define PTXI_MOVES(bits)                                                                           \
    PTXI_INLINE void ptxi_blend##bits(void *to, const void *from, ptxi_mask mask) {                \
        ptxi_chunk##bits *olds = to;                                                               \
        const ptxi_chunk##bits *news = from;                                                       \
        const ptxi_chunk##bits *lanes = (const void *)ptxi_lane_bits##bits;                        \
        for (unsigned i = 0; i < PTXI_LANES * (bits) / 8 / PTXI_CHUNK_BYTES; i++) {                \
            ptxi_chunk##bits kept = (ptxi_chunk##bits)((lanes[i] & mask) == 0);                    \
            if (PTXI_LIKELY(mask == PTXI_ALL_LANES))                                               \
                olds[i] = news[i];                                                                 \
            else                                                                                   \
                olds[i] = (olds[i] & kept) | (news[i] & ~kept);                                    \
        }                                                                                          \
    }                                                                                              \
    PTXI_INLINE void ptxi_put##bits(const ptxi_warp *w, uint32_t at, const void *values,           \
                                    ptxi_mask mask) {                                              \
        if (PTXI_LIKELY(mask == PTXI_ALL_LANES))                                                   \
            ptxi_blend##bits(ptxi_result_at(w, at), values, PTXI_ALL_LANES);                       \
        else                                                                                       \
            ptxi_blend##bits(ptxi_result_at(w, at), values, mask);                                 \
    }

PTXI_MOVES(32)
PTXI_MOVES(64)

/* The lanes whose flag is all ones and not 0. */
PTXI_INLINE ptxi_mask ptxi_mask_of(const uint32_t *flags) {
    ptxi_mask mask = 0;
#ifdef __AVX2__
    for (unsigned at = 0; at < PTXI_LANES; at += PTXI_CHUNK_LANES)
        mask |= (ptxi_mask)PTXI_SIGNS(*(const ptxi_chunk32 *)(flags + at)) << at;
#else
    PTXI_ALL_OF (lane)
        mask |= flags[lane] & ptxi_lane_bits32[lane];
#endif
    return mask;
}

PTXI_INLINE bool ptxi_has_flag(const uint32_t *flags) {
#ifdef __AVX2__
    ptxi_chunk32 any = {0};
    for (unsigned at = 0; at < PTXI_LANES; at += PTXI_CHUNK_LANES)
        any |= *(const ptxi_chunk32 *)(flags + at);
    return PTXI_SIGNS(any);
#else
    return ptxi_mask_of(flags);
#endif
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
        return ptxi_go_on(w, op);                                                                  \
    }

/* Defines a handler whose result is a predicate. */
#define PTXI_TESTING(name, condition)                                                              \
    PTXI_VECTOR_HANDLER(name) {                                                                    \
        uint32_t flags[PTXI_LANES];                                                                \
        PTXI_ALL_OF (lane)                                                                         \
            flags[lane] = -(uint32_t)(condition);                                                  \
        ptxi_put_mask(w, op->at[0], ptxi_mask_of(flags), mask);                                    \
        return ptxi_go_on(w, op);                                                                  \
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
