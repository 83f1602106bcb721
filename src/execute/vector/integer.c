/* Integer arithmetic, logic and selection. */
#include "execute/vector/lanes.h"

#define U32(n) PTXI_IN32(n)
#define U64(n) PTXI_IN64(n)
#define S16(n) ((int32_t)(U32(n) << 16) >> 16)
#define S32(n) ((int32_t)U32(n))
#define S64(n) ((int64_t)U64(n))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* Hosts divide vectors only of floats, and a double's quotient truncates to the right one. */
PTXI_INLINE uint32_t quotient(double a, double b) {
    uint32_t whole = (uint32_t)(int64_t)(a / (b == 0 ? 1 : b));
    return b == 0 ? UINT32_MAX : whole;
}

PTXI_INLINE uint32_t field_of(uint32_t value, uint32_t position, uint32_t length) {
    uint32_t shifted = (value >> position % 32) & -(uint32_t)(position < 32);
    return shifted & (((1U << length % 32) - 1) | -(uint32_t)(length >= 32));
}

PTXI_INLINE uint32_t picked_byte(uint32_t low, uint32_t high, uint32_t selector) {
    uint32_t byte = (selector & 4 ? high : low) >> (selector & 3) * 8 & 0xFF;
    return selector & 8 ? (byte >> 7) * 0xFF : byte;
}

PTXI_INLINE uint32_t permuted(uint32_t low, uint32_t high, uint32_t selectors) {
    return picked_byte(low, high, selectors) | picked_byte(low, high, selectors >> 4) << 8 |
           picked_byte(low, high, selectors >> 8) << 16 |
           picked_byte(low, high, selectors >> 12) << 24;
}

/* A literal amount is the same in every lane, so it need not be widened for each. */
#define SHIFT64(name, operator)                                                                    \
    PTXI_LANEWISE(name##_by_lane, 64, (U64(1) operator U32(2) % 64) & -(uint64_t)(U32(2) < 64))    \
    PTXI_VECTOR_HANDLER(name) {                                                                    \
        uint32_t amount = *(const uint32_t *)ptxi_lanes_at(w, op->at[2]);                          \
        uint64_t result[PTXI_LANES];                                                               \
        if (!(op->at[2] & PTXI_IN_CONSTANTS) || amount >= 64)                                      \
            return name##_by_lane(w, op, mask);                                                    \
        PTXI_ALL_OF (lane)                                                                         \
            result[lane] = U64(1) operator amount;                                                 \
        ptxi_put64(w, op->at[0], result, mask);                                                    \
        return ptxi_go_on(w, op);                                                                  \
    }

/* Most wide products scale an index by a literal power of two. */
#define WIDE(name, index, scale)                                                                   \
    PTXI_APART PTXI_LANEWISE(name##_by_lane, 64, (index) * (scale)) PTXI_VECTOR_HANDLER(name) {    \
        int32_t literal = *(const int32_t *)ptxi_lanes_at(w, op->at[2]);                           \
        uint64_t result[PTXI_LANES];                                                               \
        if (!(op->at[2] & PTXI_IN_CONSTANTS) || literal <= 0 || literal & (literal - 1))           \
            return name##_by_lane(w, op, mask);                                                    \
        uint64_t amount = (uint64_t)__builtin_ctz((uint32_t)literal);                              \
        PTXI_ALL_OF (lane)                                                                         \
            result[lane] = (uint64_t)(index) << amount;                                            \
        ptxi_put64(w, op->at[0], result, mask);                                                    \
        return ptxi_go_on(w, op);                                                                  \
    }

PTXI_LANEWISE(add32, 32, U32(1) + U32(2))
PTXI_LANEWISE(subtract32, 32, U32(1) - U32(2))
PTXI_LANEWISE(multiply32, 32, U32(1) * U32(2))
PTXI_LANEWISE(multiply_add32, 32, U32(1) * U32(2) + U32(3))
PTXI_LANEWISE(negate32, 32, -U32(1))
PTXI_LANEWISE(and32, 32, U32(1) & U32(2))
PTXI_LANEWISE(or32, 32, U32(1) | U32(2))
PTXI_LANEWISE(xor32, 32, U32(1) ^ U32(2))
PTXI_LANEWISE(not32, 32, ~U32(1))
PTXI_LANEWISE(shift_left32, 32, (U32(1) << U32(2) % 32) & -(uint32_t)(U32(2) < 32))
PTXI_LANEWISE(shift_signed32, 32, S32(1) >> LESSER(U32(2), 31))
PTXI_LANEWISE(shift_right32, 32, (U32(1) >> U32(2) % 32) & -(uint32_t)(U32(2) < 32))
PTXI_LANEWISE(min_s32, 32, LESSER(S32(1), S32(2)))
PTXI_LANEWISE(max_s32, 32, GREATER(S32(1), S32(2)))
PTXI_LANEWISE(min_u32, 32, LESSER(U32(1), U32(2)))
PTXI_LANEWISE(max_u32, 32, GREATER(U32(1), U32(2)))
PTXI_TESTING(equal32, U32(1) == U32(2))
PTXI_TESTING(unequal32, U32(1) != U32(2))
PTXI_ORDERINGS(u32, U32(1), U32(2))
PTXI_ORDERINGS(s32, S32(1), S32(2))

PTXI_LANEWISE(add64, 64, U64(1) + U64(2))
PTXI_LANEWISE(subtract64, 64, U64(1) - U64(2))
PTXI_LANEWISE(multiply64, 64, U64(1) * U64(2))
PTXI_LANEWISE(multiply_add64, 64, U64(1) * U64(2) + U64(3))
PTXI_LANEWISE(negate64, 64, -U64(1))
PTXI_LANEWISE(and64, 64, U64(1) & U64(2))
PTXI_LANEWISE(or64, 64, U64(1) | U64(2))
PTXI_LANEWISE(xor64, 64, U64(1) ^ U64(2))
PTXI_LANEWISE(not64, 64, ~U64(1))
SHIFT64(shift_left64, <<)
PTXI_LANEWISE(shift_signed64, 64, S64(1) >> LESSER(U32(2), 63))
SHIFT64(shift_right64, >>)
PTXI_LANEWISE(min_s64, 64, LESSER(S64(1), S64(2)))
PTXI_LANEWISE(max_s64, 64, GREATER(S64(1), S64(2)))
PTXI_LANEWISE(min_u64, 64, LESSER(U64(1), U64(2)))
PTXI_LANEWISE(max_u64, 64, GREATER(U64(1), U64(2)))
PTXI_TESTING(equal64, U64(1) == U64(2))
PTXI_TESTING(unequal64, U64(1) != U64(2))
PTXI_ORDERINGS(u64, U64(1), U64(2))
PTXI_ORDERINGS(s64, S64(1), S64(2))

PTXI_LANEWISE(add16, 32, (uint16_t)(U32(1) + U32(2)))
PTXI_LANEWISE(subtract16, 32, (uint16_t)(U32(1) - U32(2)))
PTXI_LANEWISE(multiply16, 32, (uint16_t)(U32(1) * U32(2)))
PTXI_LANEWISE(multiply_add16, 32, (uint16_t)(U32(1) * U32(2) + U32(3)))
PTXI_LANEWISE(negate16, 32, (uint16_t)(-U32(1)))
PTXI_LANEWISE(not16, 32, (uint16_t)(~U32(1)))
PTXI_LANEWISE(shift_left16, 32, (uint16_t)(U32(1) << U32(2) % 16) & -(uint32_t)(U32(2) < 16))
PTXI_LANEWISE(shift_signed16, 32, (uint16_t)(S16(1) >> LESSER(U32(2), 15)))
PTXI_LANEWISE(shift_right16, 32, (U32(1) >> U32(2) % 16) & -(uint32_t)(U32(2) < 16))
PTXI_ORDERINGS(s16, S16(1), S16(2))

WIDE(wide_s32, (int64_t)S32(1), S32(2))
PTXI_LANEWISE(wide_add_s32, 64, (uint64_t)((int64_t)S32(1) * S32(2)) + U64(3))
PTXI_LANEWISE(high_s32, 32, ((int64_t)S32(1) * S32(2)) >> 32)
WIDE(wide_u32, (uint64_t)U32(1), U32(2))
PTXI_LANEWISE(wide_add_u32, 64, (uint64_t)((uint64_t)U32(1) * U32(2)) + U64(3))
PTXI_LANEWISE(high_u32, 32, ((uint64_t)U32(1) * U32(2)) >> 32)
PTXI_LANEWISE(wide_s16, 32, S16(1) * S16(2))
PTXI_LANEWISE(absolute32, 32, S32(1) < 0 ? -U32(1) : U32(1))
PTXI_LANEWISE(divide_u32, 32, quotient(U32(1), U32(2)))
PTXI_LANEWISE(divide_s32, 32, quotient(S32(1), S32(2)))
PTXI_LANEWISE(remainder_u32, 32, U32(2) ? U32(1) - quotient(U32(1), U32(2)) * U32(2) : UINT32_MAX)
PTXI_LANEWISE(remainder_s32, 32, U32(2) ? U32(1) - quotient(S32(1), S32(2)) * U32(2) : UINT32_MAX)
PTXI_LANEWISE(field_u32, 32, field_of(U32(1), U32(2) & 0xFF, U32(3) & 0xFF))
PTXI_LANEWISE(funnel_left, 32, ((uint64_t)U32(2) << 32 | U32(1)) << U32(3) % 32 >> 32)
PTXI_LANEWISE(funnel_right, 32, ((uint64_t)U32(2) << 32 | U32(1)) >> U32(3) % 32)
PTXI_LANEWISE(permute, 32, permuted(U32(1), U32(2), U32(3)))
PTXI_LANEWISE(count_ones, 32, __builtin_popcount(U32(1)))

PTXI_LANEWISE(widen_u32, 64, U32(1))
PTXI_LANEWISE(widen_s32, 64, S32(1))
PTXI_LANEWISE(narrow64, 32, U64(1))
PTXI_LANEWISE(low_half, 32, (uint16_t)U32(1))
PTXI_LANEWISE(extend_s16, 32, S16(1))
PTXI_LANEWISE(low_byte, 32, (uint8_t)U32(1))
PTXI_LANEWISE(extend_s8, 32, (int32_t)(U32(1) << 24) >> 24)
PTXI_LANEWISE(copy64, 64, U64(1))
PTXI_LANEWISE(shared_to_generic, 64, ptxi_window_of(PTXI_SHARED) + (uint64_t)(int32_t)U64(1))
PTXI_LANEWISE(local_to_generic, 64, ptxi_window_of(PTXI_LOCAL) + (uint64_t)(int32_t)U64(1))
PTXI_LANEWISE(generic_to_shared, 64, U64(1) - ptxi_window_of(PTXI_SHARED))
PTXI_LANEWISE(generic_to_local, 64, U64(1) - ptxi_window_of(PTXI_LOCAL))

#define PREDICATE(n) (*(const ptxi_mask *)ptxi_lanes_at(w, op->at[n]))
#define LOGIC(name, expression)                                                                    \
    PTXI_VECTOR_HANDLER(name) {                                                                    \
        ptxi_put_mask(w, op->at[0], (expression), mask);                                           \
        return ptxi_go_on(w, op);                                                                  \
    }

LOGIC(and_predicates, PREDICATE(1) & PREDICATE(2))
LOGIC(or_predicates, PREDICATE(1) | PREDICATE(2))
LOGIC(xor_predicates, PREDICATE(1) ^ PREDICATE(2))
LOGIC(not_predicates, ~PREDICATE(1))

#define SELECT(bits)                                                                               \
    PTXI_VECTOR_HANDLER(select##bits) {                                                            \
        uint##bits##_t result[PTXI_LANES];                                                         \
        PTXI_ALL_OF (lane)                                                                         \
            result[lane] = U##bits(2);                                                             \
        ptxi_blend##bits(result, ptxi_lanes_at(w, op->at[1]), PREDICATE(3));                       \
        ptxi_put##bits(w, op->at[0], result, mask);                                                \
        return ptxi_go_on(w, op);                                                                  \
    }

SELECT(32)
SELECT(64)

const ptxi_vector_row PTXI_IN_SET(integers)[] = {
    {PTX_OP_ADD, {PTX_S32}, {0}, add32},
    {PTX_OP_ADD, {PTX_U32}, {0}, add32},
    {PTX_OP_SUB, {PTX_S32}, {0}, subtract32},
    {PTX_OP_SUB, {PTX_U32}, {0}, subtract32},
    {PTX_OP_MUL_LO, {PTX_B32}, {0}, multiply32},
    {PTX_OP_MAD_LO, {PTX_B32}, {0}, multiply_add32},
    {PTX_OP_NEG, {PTX_S32}, {0}, negate32},
    {PTX_OP_AND, {PTX_B32}, {0}, and32},
    {PTX_OP_OR, {PTX_B32}, {0}, or32},
    {PTX_OP_XOR, {PTX_B32}, {0}, xor32},
    {PTX_OP_NOT, {PTX_B32}, {0}, not32},
    {PTX_OP_SHL, {PTX_B32}, {0}, shift_left32},
    {PTX_OP_SHR, {PTX_S32}, {0}, shift_signed32},
    {PTX_OP_SHR, {PTX_B32}, {0}, shift_right32},
    {PTX_OP_MIN, {PTX_S32}, {0}, min_s32},
    {PTX_OP_MAX, {PTX_S32}, {0}, max_s32},
    {PTX_OP_MIN, {PTX_U32}, {0}, min_u32},
    {PTX_OP_MAX, {PTX_U32}, {0}, max_u32},
    {PTX_OP_SETP, {PTX_S32}, {PTX_EQ}, equal32},
    {PTX_OP_SETP, {PTX_U32}, {PTX_EQ}, equal32},
    {PTX_OP_SETP, {PTX_S16}, {PTX_EQ}, equal32},
    {PTX_OP_SETP, {PTX_U16}, {PTX_EQ}, equal32},
    {PTX_OP_SETP, {PTX_S32}, {PTX_NE}, unequal32},
    {PTX_OP_SETP, {PTX_U32}, {PTX_NE}, unequal32},
    {PTX_OP_SETP, {PTX_S16}, {PTX_NE}, unequal32},
    {PTX_OP_SETP, {PTX_U16}, {PTX_NE}, unequal32},
    PTXI_ORDERING_ROWS(u32, PTX_U32, 0),
    PTXI_ORDERING_ROWS(s32, PTX_S32, 0),
    {PTX_OP_ADD, {PTX_S64}, {0}, add64},
    {PTX_OP_ADD, {PTX_U64}, {0}, add64},
    {PTX_OP_SUB, {PTX_S64}, {0}, subtract64},
    {PTX_OP_SUB, {PTX_U64}, {0}, subtract64},
    {PTX_OP_MUL_LO, {PTX_B64}, {0}, multiply64},
    {PTX_OP_MAD_LO, {PTX_B64}, {0}, multiply_add64},
    {PTX_OP_NEG, {PTX_S64}, {0}, negate64},
    {PTX_OP_AND, {PTX_B64}, {0}, and64},
    {PTX_OP_OR, {PTX_B64}, {0}, or64},
    {PTX_OP_XOR, {PTX_B64}, {0}, xor64},
    {PTX_OP_NOT, {PTX_B64}, {0}, not64},
    {PTX_OP_SHL, {PTX_B64}, {0}, shift_left64},
    {PTX_OP_SHR, {PTX_S64}, {0}, shift_signed64},
    {PTX_OP_SHR, {PTX_B64}, {0}, shift_right64},
    {PTX_OP_MIN, {PTX_S64}, {0}, min_s64},
    {PTX_OP_MAX, {PTX_S64}, {0}, max_s64},
    {PTX_OP_MIN, {PTX_U64}, {0}, min_u64},
    {PTX_OP_MAX, {PTX_U64}, {0}, max_u64},
    {PTX_OP_SETP, {PTX_S64}, {PTX_EQ}, equal64},
    {PTX_OP_SETP, {PTX_U64}, {PTX_EQ}, equal64},
    {PTX_OP_SETP, {PTX_S64}, {PTX_NE}, unequal64},
    {PTX_OP_SETP, {PTX_U64}, {PTX_NE}, unequal64},
    PTXI_ORDERING_ROWS(u64, PTX_U64, 0),
    PTXI_ORDERING_ROWS(s64, PTX_S64, 0),
    {PTX_OP_ADD, {PTX_S16}, {0}, add16},
    {PTX_OP_ADD, {PTX_U16}, {0}, add16},
    {PTX_OP_SUB, {PTX_S16}, {0}, subtract16},
    {PTX_OP_SUB, {PTX_U16}, {0}, subtract16},
    {PTX_OP_MUL_LO, {PTX_B16}, {0}, multiply16},
    {PTX_OP_MAD_LO, {PTX_B16}, {0}, multiply_add16},
    {PTX_OP_NEG, {PTX_S16}, {0}, negate16},
    {PTX_OP_AND, {PTX_B16}, {0}, and32},
    {PTX_OP_OR, {PTX_B16}, {0}, or32},
    {PTX_OP_XOR, {PTX_B16}, {0}, xor32},
    {PTX_OP_NOT, {PTX_B16}, {0}, not16},
    {PTX_OP_SHL, {PTX_B16}, {0}, shift_left16},
    {PTX_OP_SHR, {PTX_S16}, {0}, shift_signed16},
    {PTX_OP_SHR, {PTX_B16}, {0}, shift_right16},
    PTXI_ORDERING_ROWS(u32, PTX_U16, 0),
    PTXI_ORDERING_ROWS(s16, PTX_S16, 0),
    {PTX_OP_MUL_WIDE, {PTX_S32}, {0}, wide_s32},
    {PTX_OP_MAD_WIDE, {PTX_S32}, {0}, wide_add_s32},
    {PTX_OP_MUL_HI, {PTX_S32}, {0}, high_s32},
    {PTX_OP_MUL_WIDE, {PTX_U32}, {0}, wide_u32},
    {PTX_OP_MAD_WIDE, {PTX_U32}, {0}, wide_add_u32},
    {PTX_OP_MUL_HI, {PTX_U32}, {0}, high_u32},
    {PTX_OP_MUL_WIDE, {PTX_U16}, {0}, multiply32},
    {PTX_OP_MUL_WIDE, {PTX_S16}, {0}, wide_s16},
    {PTX_OP_ABS, {PTX_S32}, {0}, absolute32},
    {PTX_OP_DIV, {PTX_U32}, {0}, divide_u32},
    {PTX_OP_DIV, {PTX_S32}, {0}, divide_s32},
    {PTX_OP_REM, {PTX_U32}, {0}, remainder_u32},
    {PTX_OP_REM, {PTX_S32}, {0}, remainder_s32},
    {PTX_OP_BFE, {PTX_U32}, {0}, field_u32},
    {PTX_OP_SHF_L, {PTX_B32}, {PTX_WRAP}, funnel_left},
    {PTX_OP_SHF_R, {PTX_B32}, {PTX_WRAP}, funnel_right},
    {PTX_OP_PRMT, {PTX_B32}, {0}, permute},
    {PTX_OP_POPC, {PTX_B32}, {0}, count_ones},
    {PTX_OP_CVT, {PTX_U64, PTX_U32}, {0}, widen_u32},
    {PTX_OP_CVT, {PTX_S64, PTX_U32}, {0}, widen_u32},
    {PTX_OP_CVT, {PTX_U64, PTX_S32}, {0}, widen_s32},
    {PTX_OP_CVT, {PTX_S64, PTX_S32}, {0}, widen_s32},
    {PTX_OP_CVT, {PTX_U32, PTX_U64}, {0}, narrow64},
    {PTX_OP_CVT, {PTX_U32, PTX_S64}, {0}, narrow64},
    {PTX_OP_CVT, {PTX_S32, PTX_U64}, {0}, narrow64},
    {PTX_OP_CVT, {PTX_S32, PTX_S64}, {0}, narrow64},
    {PTX_OP_CVT, {PTX_U32, PTX_U16}, {0}, low_half},
    {PTX_OP_CVT, {PTX_S32, PTX_U16}, {0}, low_half},
    {PTX_OP_CVT, {PTX_U16, PTX_U32}, {0}, low_half},
    {PTX_OP_CVT, {PTX_U16, PTX_S32}, {0}, low_half},
    {PTX_OP_CVT, {PTX_S16, PTX_U32}, {0}, low_half},
    {PTX_OP_CVT, {PTX_S16, PTX_S32}, {0}, low_half},
    {PTX_OP_CVT, {PTX_U32, PTX_S16}, {0}, extend_s16},
    {PTX_OP_CVT, {PTX_S32, PTX_S16}, {0}, extend_s16},
    {PTX_OP_CVT, {PTX_U32, PTX_U8}, {0}, low_byte},
    {PTX_OP_CVT, {PTX_S32, PTX_U8}, {0}, low_byte},
    {PTX_OP_CVT, {PTX_U16, PTX_U8}, {0}, low_byte},
    {PTX_OP_CVT, {PTX_S16, PTX_U8}, {0}, low_byte},
    {PTX_OP_CVT, {PTX_U32, PTX_S8}, {0}, extend_s8},
    {PTX_OP_CVT, {PTX_S32, PTX_S8}, {0}, extend_s8},
    {PTX_OP_CVTA, {PTX_U64}, {PTX_GLOBAL}, copy64},
    {PTX_OP_CVTA_TO, {PTX_U64}, {PTX_GLOBAL}, copy64},
    {PTX_OP_CVTA, {PTX_U64}, {PTX_SHARED}, shared_to_generic},
    {PTX_OP_CVTA, {PTX_U64}, {PTX_LOCAL}, local_to_generic},
    {PTX_OP_CVTA_TO, {PTX_U64}, {PTX_SHARED}, generic_to_shared},
    {PTX_OP_CVTA_TO, {PTX_U64}, {PTX_LOCAL}, generic_to_local},
    {PTX_OP_AND, {PTX_PRED}, {0}, and_predicates},
    {PTX_OP_OR, {PTX_PRED}, {0}, or_predicates},
    {PTX_OP_XOR, {PTX_PRED}, {0}, xor_predicates},
    {PTX_OP_NOT, {PTX_PRED}, {0}, not_predicates},
    {PTX_OP_SELP, {PTX_B16}, {0}, select32},
    {PTX_OP_SELP, {PTX_B32}, {0}, select32},
    {PTX_OP_SELP, {PTX_B64}, {0}, select64},
    {0}};
