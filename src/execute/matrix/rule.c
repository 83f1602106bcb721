/* How each GPU adds floating-point products. Its tensor cores are as Khattak and Mikaitis measured
 * them, in "Accurate Models of NVIDIA Tensor Cores". The substitutes are those of ptxas 13. */
#include "execute/matrix/product.h"
#include "execute/vector/vector.h"

#include <math.h>

enum {
    FP8_M = 16, /* The largest shape of an mma of fp8. */
    FP8_N = 8,
    FP8_K = 64
};

static ptxi_dot_rule dense_rule(unsigned gpu, unsigned bits) {
    if (bits == 8 && gpu <= 90)
        return (ptxi_dot_rule){gpu == 90 ? 32 : 16, 13, 13, .depth = 14};
    ptxi_dot_rule rule = gpu >= 90   ? (ptxi_dot_rule){16, 25, 23, .depth = 7}
                         : gpu >= 75 ? (ptxi_dot_rule){8, 24, 23, .depth = 6}
                                     : (ptxi_dot_rule){4, 23, 23, .depth = 5};
    rule.block = bits == 32 ? rule.block / 2 : bits == 16 ? rule.block : rule.block * 2;
    return rule;
}

ptxi_dot_rule ptxi_dot_rule_for(unsigned gpu, const ptxi_product *p) {
    unsigned bits = ptx_type_bits(p->a.type);
    bool is_mma = p->modes->opcode == PTX_OP_MMA;
    ptxi_substitute substitute = PTXI_NO_SUBSTITUTE;
    if (is_mma && bits == 8 && gpu >= 90 && gpu < 120)
        substitute = PTXI_TWO_F16_PRODUCTS;
    if (is_mma && bits == 16 && p->k == 4 && gpu >= 80)
        substitute = PTXI_SCALAR_FMAS;
    ptxi_dot_rule rule = dense_rule(gpu, substitute ? 16 : bits);
    rule.block = substitute ? p->k / 2 : p->is_sparse ? 2 * rule.block : rule.block;
    rule.substitute = substitute;
    return rule;
}

/* As an .f16, an .e4m3 is never subnormal. */
static void normalize(const ptxi_factor *factor, size_t count) {
    float *restrict significands = factor->significands;
    int32_t *restrict exponents = factor->exponents;
    for (size_t i = 0; factor->type == PTX_E4M3 && i < count; i++)
        for (; significands[i] != 0 && fabsf(significands[i]) < 1; exponents[i]--)
            significands[i] *= 2;
}

/* Of runs of `bytes`, puts the even ones first. */
static void deal(void *line, size_t line_bytes, size_t bytes) {
    char copy[FP8_K * FP8_N * sizeof(float)];
    memcpy(copy, line, line_bytes);
    for (size_t i = 0; i * bytes < line_bytes; i++)
        memcpy((char *)line + i % 2 * line_bytes / 2 + i / 2 * bytes, copy + i * bytes, bytes);
}

void ptxi_gather_register_halves(const ptxi_product *p) {
    size_t line = p->k * sizeof(float);
    size_t run = (p->is_sparse ? 4 : 2) * sizeof(float); /* What half a register stands for. */
    normalize(&p->a, (size_t)p->m * p->k);
    normalize(&p->b, (size_t)p->k * p->n);
    for (size_t row = 0; row < p->m; row++) {
        deal(p->a.significands + row * p->k, line, run);
        deal(p->a.exponents + row * p->k, line, run);
    }
    deal(p->b.significands, line * p->n, run * p->n);
    deal(p->b.exponents, line * p->n, run * p->n);
}

/* They begin at zero, and c is added last, to nearest. */
static void multiply_twice(const ptxi_machine *machine, const ptxi_product *p) {
    float sums[FP8_M * FP8_N] = {0};
    ptxi_product from_zero = *p;
    from_zero.sums = sums;
    machine->vectors->multiply_floats(&from_zero);
    for (size_t i = 0; i < PTXI_COUNT(sums); i++)
        p->sums[i] += sums[i];
}

/* A product of two .f16 is exact as a float, so these sums round as fused ones do. */
static void multiply_by_fmas(const ptxi_product *p) {
    for (size_t cell = 0; cell < (size_t)p->m * p->n; cell++) {
        float x[4];
        for (size_t k = 0; k < 4; k++)
            x[k] = (float)(ptxi_factor_value(&p->a, cell / p->n * 4 + k) *
                           ptxi_factor_value(&p->b, k * p->n + cell % p->n));
        float c = p->sums[cell];
        p->sums[cell] = p->d_type == PTX_F16 ? c + (x[0] + x[1]) + (x[2] + x[3])
                                             : c + (0 + x[0] + x[1] + x[2] + x[3]);
    }
}

void ptxi_multiply_by_substitute(const ptxi_machine *machine, const ptxi_product *p) {
    if (p->rule.substitute == PTXI_SCALAR_FMAS)
        multiply_by_fmas(p);
    else
        multiply_twice(machine, p);
}
