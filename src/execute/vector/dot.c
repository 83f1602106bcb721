/* Floating-point dot products as tensor cores compute them. A block of products and the accumulator
 * are aligned to the largest exponent among them, truncated, added exactly, and rounded once. The
 * exponent of a product is the sum of its factors', so its significand may be up to 4. */
#include "execute/matrix/product.h"
#include "execute/vector/lanes.h"

#include <math.h>

enum {
    COLUMNS = 8,             /* Every shape has a multiple of this. */
    MOST_IN_AN_INTEGER = 16, /* Aligned products whose sum cannot overflow 32 bits. */
    NO_EXPONENT = -10000
};

/* gcc would otherwise unroll it first, and then not make it vector code. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a variable.
#define EACH_COLUMN(j) _Pragma("GCC unroll 1") for (size_t j = 0; (j) < COLUMNS; (j)++)

/* Gives each finite element its significand and exponent. Says if there was any other. */
static bool split(const ptxi_factor *factor, size_t count) {
    ptxi_format format = ptxi_format_of(factor->type);
    uint32_t one = 1U << format.fraction_bits;
    uint32_t sign = one << format.exponent_bits;
    uint32_t limit =
        format.top == PTXI_TOP_IEEE ? sign - one : sign - (format.top == PTXI_TOP_ONE_NAN);
    float unit = (factor->is_negated ? -1.F : 1.F) / (float)one;
    const uint32_t *restrict elements = factor->elements;
    float *restrict significands = factor->significands;
    int32_t *restrict exponents = factor->exponents;
    uint32_t has_special = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = elements[i] >> format.padding;
        uint32_t magnitude = bits & (sign - 1);
        int32_t field = (int32_t)(magnitude >> format.fraction_bits);
        int32_t whole =
            magnitude < limit ? (int32_t)((magnitude & (one - 1)) | (field ? one : 0)) : 0;
        has_special |= magnitude >= limit;
        significands[i] = (float)(bits & sign ? -whole : whole) * unit;
        exponents[i] = whole ? (field ? field : 1) - ptxi_bias_of(format) : NO_EXPONENT;
    }
    return has_special;
}

PTXI_INLINE double two_to(int32_t exponent) {
    return ptxi_as_double((uint64_t)(uint32_t)(exponent + 1023) << 52);
}

PTXI_INLINE int32_t greater(int32_t a, int32_t b) {
    return a > b ? a : b;
}

PTXI_INLINE float round_sum(double sum, const ptxi_dot_rule *rule, bool is_half) {
    const double shifter = 0x1.8p52;
    int32_t exponent = (int32_t)(ptxi_double_bits(sum) >> 52 & 0x7FF) - 1023;
    int32_t last =
        is_half ? greater(exponent, -14) - 10 : greater(exponent, -126) - rule->result_bits;
    double places = sum * two_to(-last);
    double rounded =
        (is_half ? places + shifter - shifter : (double)(int32_t)places) * two_to(last);
    return (float)(rounded * (fabs(rounded) < (is_half ? 0x1p16 : 0x1p128) ? 1 : (double)INFINITY));
}

/* Adds products `first` onward of a row, in COLUMNS columns, to `sums`. */
PTXI_INLINE void add_block(const ptxi_product *p, size_t row, size_t column, size_t first,
                           size_t count, float *sums, bool is_half, bool is_long) {
    const float *a = p->a.significands + row * p->k + first;
    const int32_t *a_exponents = p->a.exponents + row * p->k + first;
    const float *b = p->b.significands + first * p->n + column;
    const int32_t *b_exponents = p->b.exponents + first * p->n + column;
    int32_t kept = p->rule.aligned_bits;
    int32_t least = is_half ? -14 : -126;
    int32_t lowest = least - p->rule.depth;
    int32_t top[COLUMNS];
    int32_t total[COLUMNS] = {0};
    double carried[COLUMNS] = {0};
    EACH_COLUMN (j) {
        int32_t field = (int32_t)(ptxi_float_bits(sums[j]) >> 23 & 0xFF);
        top[j] = sums[j] != 0 ? greater(field - 127, least) : lowest;
    }
    for (size_t k = 0; k < count; k++)
        EACH_COLUMN (j)
            top[j] = greater(top[j], a_exponents[k] + b_exponents[k * p->n + j]);
    for (size_t k = 0; k < count; k++) {
        if (is_long && k % MOST_IN_AN_INTEGER == 0)
            EACH_COLUMN (j) {
                carried[j] += total[j];
                total[j] = 0;
            }
        EACH_COLUMN (j) {
            int32_t field = a_exponents[k] + b_exponents[k * p->n + j] - top[j] + kept + 127;
            total[j] += (int32_t)(a[k] * b[k * p->n + j] *
                                  ptxi_as_float((uint32_t)greater(field, 64) << 23));
        }
    }
    EACH_COLUMN (j) {
        bool is_finite = fabsf(sums[j]) < INFINITY;
        double own = (int32_t)((is_finite ? sums[j] : 0) * two_to(kept - top[j]));
        own = is_long ? own + carried[j] : own;
        float rounded = round_sum((own + total[j]) * two_to(top[j] - kept), &p->rule, is_half);
        sums[j] = is_finite ? rounded : sums[j];
    }
}

PTXI_INLINE void add_products(const ptxi_product *p, bool is_half, bool is_long) {
    size_t block = p->rule.block < p->k ? p->rule.block : p->k;
    for (size_t first = 0; first < p->k; first += block)
        for (size_t row = 0; row < p->m; row++)
            for (size_t column = 0; column < p->n; column += COLUMNS)
                add_block(p, row, column, first, block, p->sums + row * p->n + column, is_half,
                          is_long);
}

void PTXI_IN_SET(multiply_floats)(const ptxi_product *p) {
    bool has_special = split(&p->a, (size_t)p->m * p->k);
    has_special |= split(&p->b, (size_t)p->k * p->n);
    if (p->scale_count)
        has_special |= ptxi_apply_scales(p);
    if (p->rule.substitute)
        ptxi_gather_register_halves(p);
    if (has_special) /* First, since a finite sum that overflows does not cancel an infinity. */
        ptxi_add_special_products(p);
    if (p->rule.block > MOST_IN_AN_INTEGER)
        add_products(p, p->d_type == PTX_F16, true);
    else if (p->d_type == PTX_F16)
        add_products(p, true, false);
    else
        add_products(p, false, false);
}
