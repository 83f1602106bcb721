/* The description's expressions, compiled to C, and the terms that they are written in. Values from
 * operands can be anything, so the arithmetic wraps and never traps. */
#include "isa/match.h"

#define TERM static inline __attribute__((unused))

static __attribute__((noinline, unused)) bool written(const ptxi_binding *b, unsigned modifier) {
    return ptxi_mnemonic_has(b->words, (ptx_modifier)modifier);
}

TERM bool is_true(int64_t value) {
    return value != 0;
}

TERM bool present(const ptxi_binding *b, unsigned number) {
    return b->present >> number & 1;
}

static __attribute__((noinline)) int64_t fact(const ptxi_binding *b, ptxi_fact which,
                                              unsigned number) {
    return b->fact && present(b, number) ? b->fact(b->context, which, number) : 0;
}

#define OF_MODIFIER(name, member)                                                                  \
    TERM int64_t name(int64_t modifier) {                                                          \
        return ptxi_modifiers[modifier].member;                                                    \
    }
OF_MODIFIER(bits_of, bits)
OF_MODIFIER(double_of, doubled)
OF_MODIFIER(count_of, count)
OF_MODIFIER(m_of, shape[0])
OF_MODIFIER(n_of, shape[1])
OF_MODIFIER(k_of, shape[2])

#define OF_TWO(name, result)                                                                       \
    TERM int64_t name(int64_t a, int64_t b) {                                                      \
        return (int64_t)(result);                                                                  \
    }
OF_TWO(sum_of, (uint64_t)a + (uint64_t)b)
OF_TWO(difference_of, (uint64_t)a - (uint64_t)b)
OF_TWO(product_of, ((uint64_t)a * (uint64_t)b))
OF_TWO(quotient_of, b > 0 ? a / b : 0)
OF_TWO(modulus_of, b > 0 ? a % b : 0)
OF_TWO(order_of, a<b ? -1 : a> b)
OF_TWO(min_of, a < b ? a : b)
OF_TWO(max_of, a < b ? b : a)

/* NOLINTBEGIN: the cases are generated. Each runs seldom, so they are compiled for size. */
__attribute__((cold)) int64_t ptxi_evaluate(ptxi_expression expression, const ptxi_binding *b) {
    switch (expression) {
#include "isa/expressions.inc"
    default:
        return 0;
    }
}
/* NOLINTEND */
