/* Whatever is claimed of a result must hold for each value that its operands may have. */
#include "harness.h"

#include "analyze/number.h"

#include <stdlib.h>

static uint64_t seed = 1;

typedef struct member {
    ptxi_number number;
    int64_t value;
} member;

static int64_t as_type(uint64_t value, ptxi_integer_type type) {
    unsigned spare = 64U - type.bits;
    return type.is_signed ? (int64_t)(value << spare) >> spare : (int64_t)(value << spare >> spare);
}

static uint64_t random_value(void) {
    static const uint64_t near[] = {0, 0, 0, 64, 0x8000, 1U << 31, 1ULL << 32, 1ULL << 63};
    return near[next_random(&seed) % COUNT(near)] + next_random(&seed) % 48 - 8;
}

/* A value, and what is known of it together with perhaps one other. */
static member random_member(ptxi_integer_type type) {
    uint64_t value = random_value();
    ptxi_number number = ptxi_constant((int64_t)value);
    if (next_random(&seed) % 2)
        number = ptxi_either(number, ptxi_constant((int64_t)random_value()));
    return (member){ptxi_as_type(number, type), as_type(value, type)};
}

static bool is_less(int64_t a, int64_t b, ptxi_integer_type type) {
    return type.is_signed ? a < b : (uint64_t)a < (uint64_t)b;
}

static void expect(ptxi_number claimed, uint64_t real, ptxi_integer_type type, const char *name) {
    claimed = ptxi_as_type(claimed, type);
    int64_t value = as_type(real, type);
    if (value < claimed.low || value > claimed.high ||
        ((uint64_t)value ^ claimed.residue) & ((1U << claimed.known) - 1))
        ck_abort_msg("%s of %u bits is %lld, which the claim excludes", name, type.bits,
                     (long long)value);
}

static void check_operations(member a, member b, ptxi_integer_type type) {
    uint64_t x = (uint64_t)a.value;
    uint64_t y = (uint64_t)b.value;
    bool less = is_less(a.value, b.value, type);
    expect(ptxi_add(a.number, b.number), x + y, type, "add");
    expect(ptxi_subtract(a.number, b.number), x - y, type, "sub");
    expect(ptxi_multiply(a.number, b.number), x * y, type, "mul");
    expect(ptxi_and(a.number, b.number), x & y, type, "and");
    expect(ptxi_or(a.number, b.number), x | y, type, "or");
    expect(ptxi_xor(a.number, b.number), x ^ y, type, "xor");
    expect(ptxi_extreme(a.number, b.number, type, false), less ? x : y, type, "min");
    expect(ptxi_extreme(a.number, b.number, type, true), less ? y : x, type, "max");
    expect(ptxi_compare(a.number, b.number, PTX_LT, type), less, type, "lt");
    expect(ptxi_compare(a.number, b.number, PTX_LE, type), less || x == y, type, "le");
    expect(ptxi_compare(a.number, b.number, PTX_NE, type), x != y, type, "ne");
    if (b.value <= 0)
        return;
    expect(ptxi_divide(a.number, b.number), type.is_signed ? (uint64_t)(a.value / b.value) : x / y,
           type, "div");
    expect(ptxi_remainder(a.number, b.number),
           type.is_signed ? (uint64_t)(a.value % b.value) : x % y, type, "rem");
    if (y >= type.bits)
        return;
    expect(ptxi_shift_left(a.number, b.number, type), x << y, type, "shl");
    expect(ptxi_shift_right(a.number, b.number, type),
           type.is_signed ? (uint64_t)(a.value >> y) : x >> y, type, "shr");
}

START_TEST(ranges_and_low_bits_hold_for_every_member) {
    static const ptx_modifier types[] = {PTX_U16, PTX_S16, PTX_U32, PTX_S32, PTX_U64, PTX_S64};
    for (int i = 0; i < 60000; i++) {
        ptxi_integer_type type = ptxi_integer_type_of(types[i % COUNT(types)]);
        member a = random_member(type);
        check_operations(a, random_member(type), type);
    }
}
END_TEST

START_TEST(strides_follow_the_lanes_of_a_warp) {
    ptxi_integer_type word = ptxi_integer_type_of(PTX_U32);
    ptxi_number thread = ptxi_between(0, 1023, 1);
    ck_assert_int_eq(ptxi_add(ptxi_multiply(thread, ptxi_constant(12)), ptxi_unknown(0)).stride,
                     12);
    ck_assert_int_eq(ptxi_multiply(thread, ptxi_unknown(0)).stride, PTXI_NO_STRIDE);
    ck_assert_int_eq(ptxi_shift_right(thread, ptxi_constant(5), word).stride, 0);
    ck_assert_int_eq(ptxi_and(thread, ptxi_constant(31)).stride, 1);
    ck_assert_int_eq(ptxi_and(thread, ptxi_constant(15)).stride, PTXI_NO_STRIDE);
    ck_assert_int_eq(ptxi_compare(thread, ptxi_constant(63), PTX_GT, word).stride, 0);
    ck_assert_int_eq(ptxi_compare(thread, ptxi_constant(64), PTX_GT, word).stride, PTXI_NO_STRIDE);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, ranges_and_low_bits_hold_for_every_member);
    tcase_add_test(tests, strides_follow_the_lanes_of_a_warp);
    return "numbers";
}
