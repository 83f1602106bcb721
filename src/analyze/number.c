#include "analyze/number.h"

#include "sema/types.h"

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static unsigned trailing_zeros(uint64_t bits, unsigned limit) {
    return (unsigned)__builtin_ctzll(bits | 1ULL << limit);
}

static unsigned known_zeros(const ptxi_number *n) {
    return trailing_zeros(n->residue, n->known);
}

static void set_low_bits(ptxi_number *n, int64_t known, uint64_t bits) {
    n->known = (uint8_t)least(known, PTXI_MOST_KNOWN_BITS);
    n->residue = (uint16_t)(bits & ((1U << n->known) - 1));
}

static int32_t stride_or_none(int64_t stride) {
    return stride > INT32_MIN && stride <= INT32_MAX ? (int32_t)stride : PTXI_NO_STRIDE;
}

/* The result of some operation on the two, of which nothing else is known. */
static ptxi_number some_result(const ptxi_number *a, const ptxi_number *b) {
    ptxi_number result = ptxi_unknown(a->stride || b->stride ? PTXI_NO_STRIDE : 0);
    result.flags = PTXI_NUMBER_SET | ((a->flags | b->flags) & PTXI_NUMBER_OPAQUE);
    return result;
}

static ptxi_number bounded(ptxi_number n, int64_t low, int64_t high) {
    n.low = low;
    n.high = high;
    return low == high ? ptxi_constant(low) : n;
}

static void take_space(ptxi_number *to, const ptxi_number *from) {
    to->space = from->space;
    to->origin = from->origin;
    to->flags |= from->flags & PTXI_NUMBER_GENERIC;
}

static void take_base(ptxi_number *to, const ptxi_number *from) {
    to->base = from->base;
    to->flags |= from->flags & PTXI_NUMBER_POINTEE;
}

ptxi_integer_type ptxi_integer_type_of(ptx_modifier type) {
    if (type != PTX_PRED && !ptxi_as_integer(type))
        return (ptxi_integer_type){0, false};
    return (ptxi_integer_type){(uint8_t)ptx_type_bits(type), ptx_type_is_signed(type)};
}

uint32_t ptxi_base_alignment(const ptxi_number *n) {
    const ptx_variable *variable = ptx_symbol_variable(n->base);
    if (!variable)
        return 1;
    uint32_t alignment =
        n->flags & PTXI_NUMBER_POINTEE ? variable->pointee_align : ptx_variable_alignment(variable);
    return alignment ? alignment : 1;
}

bool ptxi_numbers_equal(const ptxi_number *a, const ptxi_number *b) {
    return a->low == b->low && a->high == b->high && a->base == b->base && a->stride == b->stride &&
           a->space == b->space && a->residue == b->residue && a->known == b->known &&
           a->flags == b->flags;
}

/* An offset from a base is signed whatever the type, and so is every 64-bit number. */
ptxi_number ptxi_as_type(ptxi_number n, ptxi_integer_type type) {
    if (!type.bits || type.bits >= 64)
        return n;
    if (n.known > type.bits && n.low != n.high)
        set_low_bits(&n, type.bits, n.residue);
    uint64_t mask = (1ULL << type.bits) - 1;
    int64_t bottom = type.is_signed || n.base ? -(int64_t)(mask / 2) - 1 : 0;
    uint64_t start = ((uint64_t)n.low - (uint64_t)bottom) & mask;
    uint64_t span = (uint64_t)n.high - (uint64_t)n.low;
    bool wraps = span > mask - start;
    n.low = bottom + (int64_t)(wraps ? 0 : start);
    n.high = n.low + (int64_t)(wraps ? mask : span);
    if (n.low == n.high)
        set_low_bits(&n, PTXI_MOST_KNOWN_BITS, (uint64_t)n.low);
    return n;
}

ptxi_number ptxi_without_base(ptxi_number n) {
    if (!n.base)
        return n;
    ptxi_number plain = ptxi_unknown(n.stride);
    set_low_bits(&plain, trailing_zeros(ptxi_base_alignment(&n), n.known), n.residue);
    take_space(&plain, &n);
    return plain;
}

ptxi_number ptxi_either(ptxi_number a, ptxi_number b) {
    if (!a.flags || !b.flags)
        return a.flags ? a : b;
    if (!ptxi_same_base(&a, &b)) {
        a = ptxi_without_base(a);
        b = ptxi_without_base(b);
    }
    ptxi_number both = some_result(&a, &b);
    both.low = least(a.low, b.low);
    both.high = greatest(a.high, b.high);
    both.stride = a.stride == b.stride ? a.stride : PTXI_NO_STRIDE;
    set_low_bits(&both, trailing_zeros(a.residue ^ b.residue, (unsigned)least(a.known, b.known)),
                 a.residue);
    take_base(&both, &a);
    if (a.space == b.space && !((a.flags ^ b.flags) & PTXI_NUMBER_GENERIC))
        take_space(&both, &a);
    return both;
}

static ptxi_number add_offsets(const ptxi_number *a, const ptxi_number *b) {
    ptxi_number sum = some_result(a, b);
    bool overflows = __builtin_add_overflow(a->low, b->low, &sum.low);
    overflows |= __builtin_add_overflow(a->high, b->high, &sum.high);
    if (overflows && (a->low != a->high || b->low != b->high)) {
        sum.low = INT64_MIN;
        sum.high = INT64_MAX;
    }
    if (a->stride != PTXI_NO_STRIDE && b->stride != PTXI_NO_STRIDE)
        sum.stride = stride_or_none((int64_t)a->stride + b->stride);
    set_low_bits(&sum, least(a->known, b->known), (uint64_t)a->residue + b->residue);
    return sum;
}

/* A parameter may hold an integer as well as a pointer, so one with a space outranks it. */
static int claim_to_be_pointer(const ptxi_number *n) {
    return n->space ? 2 : n->base != NULL;
}

ptxi_number ptxi_add(ptxi_number a, ptxi_number b) {
    int lead = claim_to_be_pointer(&a) - claim_to_be_pointer(&b);
    ptxi_number pointer = lead > 0 ? a : lead < 0 ? b : ptxi_without_base(b);
    ptxi_number offset = ptxi_without_base(lead > 0 ? b : a);
    ptxi_number sum = add_offsets(&pointer, &offset);
    if (lead) {
        take_base(&sum, &pointer);
        take_space(&sum, &pointer);
    }
    return sum;
}

ptxi_number ptxi_subtract(ptxi_number a, ptxi_number b) {
    bool is_distance = b.space || (b.base && ptxi_same_base(&a, &b));
    if (b.base && ptxi_same_base(&a, &b) && !((a.flags ^ b.flags) & PTXI_NUMBER_GENERIC))
        a.base = b.base = NULL;
    ptxi_number negated = ptxi_multiply(b, ptxi_constant(-1));
    if (!is_distance)
        return ptxi_add(a, negated);
    a = ptxi_without_base(a);
    return add_offsets(&a, &negated);
}

ptxi_number ptxi_multiply(ptxi_number a, ptxi_number b) {
    a = ptxi_without_base(a);
    b = ptxi_without_base(b);
    if (a.low == a.high && b.low == b.high)
        return ptxi_constant((int64_t)((uint64_t)a.low * (uint64_t)b.low));
    ptxi_number product = some_result(&a, &b);
    int64_t corners[4];
    if (!__builtin_mul_overflow(a.low, b.low, &corners[0]) &&
        !__builtin_mul_overflow(a.low, b.high, &corners[1]) &&
        !__builtin_mul_overflow(a.high, b.low, &corners[2]) &&
        !__builtin_mul_overflow(a.high, b.high, &corners[3])) {
        product.low = least(least(corners[0], corners[1]), least(corners[2], corners[3]));
        product.high = greatest(greatest(corners[0], corners[1]), greatest(corners[2], corners[3]));
    }
    if (product.low == product.high)
        return ptxi_constant(product.low);
    set_low_bits(&product, least(a.known + known_zeros(&b), b.known + known_zeros(&a)),
                 (uint64_t)a.residue * b.residue);
    const ptxi_number *factor = a.low == a.high ? &a : &b;
    int32_t stride = a.low == a.high ? b.stride : a.stride;
    int64_t scaled = 0;
    if (factor->low == factor->high && stride != PTXI_NO_STRIDE &&
        !__builtin_mul_overflow(factor->low, (int64_t)stride, &scaled))
        product.stride = stride_or_none(scaled);
    return product;
}

ptxi_number ptxi_shift_left(ptxi_number a, ptxi_number b, ptxi_integer_type type) {
    if (ptxi_is_constant(&b))
        return ptxi_multiply(a, ptxi_constant(b.low < type.bits ? (int64_t)(1ULL << b.low) : 0));
    a = ptxi_without_base(a);
    ptxi_number result = some_result(&a, &b);
    set_low_bits(&result, known_zeros(&a), 0);
    return result;
}

/* Whether n / divisor is the same in a whole warp. A number with a stride of 1 is taken to be a
 * multiple of 32 in lane 0. */
static bool is_one_per_warp(const ptxi_number *n, int64_t divisor) {
    return n->stride == 1 && divisor % PTXI_WARP_SIZE == 0;
}

ptxi_number ptxi_shift_right(ptxi_number a, ptxi_number b, ptxi_integer_type type) {
    a = ptxi_without_base(a);
    ptxi_number result = some_result(&a, &b);
    if (!ptxi_is_constant(&b) || b.low >= type.bits || b.low > 62 || (!type.is_signed && a.low < 0))
        return result;
    if (a.low >> b.low == a.high >> b.low)
        return ptxi_constant(a.low >> b.low);
    result.low = a.low >> b.low;
    result.high = a.high >> b.low;
    if (a.known > b.low)
        set_low_bits(&result, a.known - b.low, a.residue >> b.low);
    if (is_one_per_warp(&a, (int64_t)1 << b.low))
        result.stride = 0;
    else if (a.stride != PTXI_NO_STRIDE && a.stride % ((int64_t)1 << b.low) == 0)
        result.stride = (int32_t)(a.stride / ((int64_t)1 << b.low));
    return result;
}

ptxi_number ptxi_divide(ptxi_number a, ptxi_number b) {
    a = ptxi_without_base(a);
    ptxi_number result = some_result(&a, &b);
    if (!ptxi_is_constant(&b) || b.low <= 0)
        return result;
    if (is_one_per_warp(&a, b.low))
        result.stride = 0;
    return a.low < 0 ? result : bounded(result, a.low / b.low, a.high / b.low);
}

ptxi_number ptxi_remainder(ptxi_number a, ptxi_number b) {
    a = ptxi_without_base(a);
    ptxi_number result = some_result(&a, &b);
    if (!ptxi_is_constant(&b) || b.low <= 0)
        return result;
    if (is_one_per_warp(&a, b.low))
        result.stride = 1;
    if (a.low < 0)
        return result;
    if (a.low / b.low == a.high / b.low)
        return ptxi_add(a, ptxi_constant(-(a.low / b.low * b.low)));
    return bounded(result, 0, b.low - 1);
}

/* The least number of the form 2^n - 1 that is no less than either, which are not negative. */
static int64_t all_ones_over(int64_t a, int64_t b) {
    return a | b ? (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(a | b))) : 0;
}

static uint64_t low_mask(const ptxi_number *n) {
    return (1U << n->known) - 1;
}

static int32_t masked_stride(const ptxi_number *n, int64_t mask) {
    if (n->stride <= 0 || n->stride & (n->stride - 1))
        return n->stride ? PTXI_NO_STRIDE : 0;
    int64_t lanes = (int64_t)n->stride * (PTXI_WARP_SIZE - 1);
    return (mask & lanes) == lanes ? n->stride : mask & lanes ? PTXI_NO_STRIDE : 0;
}

ptxi_number ptxi_and(ptxi_number a, ptxi_number b) {
    if (ptxi_is_constant(&a) && ptxi_is_constant(&b))
        return ptxi_constant(a.low & b.low);
    ptxi_number mask = ptxi_without_base(ptxi_is_constant(&a) ? a : b);
    ptxi_number n = ptxi_without_base(ptxi_is_constant(&a) ? b : a);
    ptxi_number result = some_result(&n, &mask);
    uint64_t settled = (low_mask(&n) & low_mask(&mask)) | (low_mask(&n) & ~(uint64_t)n.residue) |
                       (low_mask(&mask) & ~(uint64_t)mask.residue);
    set_low_bits(&result, trailing_zeros(~settled, PTXI_MOST_KNOWN_BITS), n.residue & mask.residue);
    if (mask.low == mask.high)
        result.stride = masked_stride(&n, mask.low);
    if (n.low < 0 && mask.low < 0)
        return result;
    int64_t high = least(n.low < 0 ? INT64_MAX : n.high, mask.low < 0 ? INT64_MAX : mask.high);
    if (mask.low == mask.high && n.low >= 0)
        high = least(high, mask.low & all_ones_over(n.high, 0));
    return bounded(result, 0, high);
}

/* Whether all the bits of `small` fall among the low zeros of `n`. */
static bool fits_below(const ptxi_number *small, const ptxi_number *n) {
    ptxi_number plain = ptxi_without_base(*n);
    return !small->base && small->low >= 0 && small->high < (int64_t)1 << known_zeros(&plain);
}

static ptxi_number mix_bits(ptxi_number a, ptxi_number b, bool is_or) {
    if (ptxi_is_constant(&a) && ptxi_is_constant(&b))
        return ptxi_constant(is_or ? a.low | b.low : a.low ^ b.low);
    if (fits_below(&a, &b) || fits_below(&b, &a))
        return ptxi_add(a, b);
    a = ptxi_without_base(a);
    b = ptxi_without_base(b);
    ptxi_number result = some_result(&a, &b);
    set_low_bits(&result, least(a.known, b.known),
                 is_or ? a.residue | b.residue : a.residue ^ b.residue);
    if (a.low < 0 || b.low < 0)
        return result;
    return bounded(result, is_or ? greatest(a.low, b.low) : 0, all_ones_over(a.high, b.high));
}

ptxi_number ptxi_or(ptxi_number a, ptxi_number b) {
    return mix_bits(a, b, true);
}

ptxi_number ptxi_xor(ptxi_number a, ptxi_number b) {
    return mix_bits(a, b, false);
}

ptxi_number ptxi_extreme(ptxi_number a, ptxi_number b, ptxi_integer_type type, bool is_max) {
    ptxi_number result = ptxi_either(a, b);
    if (a.base || b.base || (!type.is_signed && result.low < 0))
        return result;
    if (a.high <= b.low || b.high <= a.low)
        return (a.high <= b.low) == is_max ? b : a;
    /* A clamped index keeps its stride in all the warps but one. */
    if (!a.stride || !b.stride)
        result.stride = a.stride ? a.stride : b.stride;
    return is_max ? bounded(result, greatest(a.low, b.low), result.high)
                  : bounded(result, result.low, least(a.high, b.high));
}

static ptxi_number is_less(const ptxi_number *a, const ptxi_number *b, bool is_ordered) {
    if (is_ordered && (a->high < b->low || a->low >= b->high))
        return ptxi_constant(a->high < b->low);
    ptxi_number result = bounded(some_result(a, b), 0, 1);
    if ((b->low == b->high && is_one_per_warp(a, b->low)) ||
        (a->low == a->high && a->low < INT64_MAX && is_one_per_warp(b, a->low + 1)))
        result.stride = 0;
    return result;
}

static ptxi_number is_equal(const ptxi_number *a, const ptxi_number *b) {
    if (a->high < b->low || b->high < a->low ||
        (a->residue ^ b->residue) & low_mask(a) & low_mask(b))
        return ptxi_constant(0);
    return a->low == a->high && b->low == b->high ? ptxi_constant(1)
                                                  : bounded(some_result(a, b), 0, 1);
}

ptxi_number ptxi_compare(ptxi_number a, ptxi_number b, ptx_modifier comparison,
                         ptxi_integer_type type) {
    bool is_ordered = a.base && ptxi_same_base(&a, &b);
    if (!is_ordered) {
        a = ptxi_as_type(ptxi_without_base(a), type);
        b = ptxi_as_type(ptxi_without_base(b), type);
        is_ordered = type.is_signed || (a.low >= 0 && b.low >= 0);
    }
    switch (comparison) {
    case PTX_EQ:
        return is_equal(&a, &b);
    case PTX_NE:
        return ptxi_negation(is_equal(&a, &b));
    case PTX_LT:
    case PTX_LO:
        return is_less(&a, &b, is_ordered);
    case PTX_GT:
    case PTX_HI:
        return is_less(&b, &a, is_ordered);
    case PTX_GE:
    case PTX_HS:
        return ptxi_negation(is_less(&a, &b, is_ordered));
    case PTX_LE:
    case PTX_LS:
        return ptxi_negation(is_less(&b, &a, is_ordered));
    default:
        return bounded(some_result(&a, &b), 0, 1);
    }
}
