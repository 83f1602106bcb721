#include "execute/matrix/product.h"

#include "execute/matrix/fragment.h"
#include "execute/ops/scalar.h"
#include "execute/vector/vector.h"
#include "isa/formats.h"

#include <fenv.h>
#include <math.h>

static void *carve(char **next, size_t bytes) {
    *next += bytes;
    return *next - bytes;
}

static void carve_factor(char **next, ptxi_factor *factor, size_t lines, size_t k) {
    factor->elements = carve(next, 2 * lines * k * sizeof(uint32_t));
    factor->significands = carve(next, lines * k * sizeof(float));
    factor->exponents = carve(next, lines * k * sizeof(int32_t));
    factor->scales = carve(next, lines * PTXI_MOST_SCALES);
}

bool ptxi_prepare_product(ptxi_worker *worker, ptxi_product *p) {
    size_t cells = (size_t)p->m * p->n;
    size_t bytes = (size_t)(p->m + p->n) * (17 * p->k + PTXI_MOST_SCALES) + 12 * cells;
    if (bytes > worker->scratch_bytes) {
        ptxi_release(worker->allocator, worker->scratch, 1, worker->scratch_bytes);
        worker->scratch = ptxi_allocate(worker->allocator, 1, bytes);
        worker->scratch_bytes = worker->scratch ? bytes : 0;
    }
    char *next = worker->scratch;
    if (!next)
        return ptxi_exhausted(worker);
    p->c = carve(&next, 2 * cells * sizeof *p->c);
    p->sums = carve(&next, cells * sizeof *p->sums);
    carve_factor(&next, &p->a, p->m, p->k);
    carve_factor(&next, &p->b, p->n, p->k);
    p->metadata = carve(&next, (size_t)p->m * p->k);
    return true;
}

/* An index counts half-words for .tf32, pairs for 4 bits, and otherwise elements. */
void ptxi_expand_sparse(const ptxi_product *p, unsigned element_bits) {
    unsigned groups = ptxi_sparse_groups(p, element_bits);
    size_t width = p->k / groups;
    for (size_t row = 0; row < p->m; row++)
        for (size_t group = groups; group-- > 0;) {
            uint32_t *elements = p->a.elements + row * p->k;
            uint32_t spread[8] = {0};
            for (size_t i = 0; i < width / 2; i++) {
                size_t index = p->metadata[row * groups + group] >> (i * 4 / width * 2) & 3;
                spread[index * width / 4 + (width == 8 ? i % 2 : 0)] =
                    elements[group * width / 2 + i];
            }
            memcpy(elements + group * width, spread, width * sizeof *spread);
        }
}

/* ---- Floating point ---- */

static double scale_of(const ptxi_product *p, const ptxi_factor *factor, size_t line, size_t k) {
    return p->scale_count ? ptxi_decode_float(ptxi_format_of(p->scale_type),
                                              factor->scales[line][k * p->scale_count / p->k])
                          : 1;
}

static bool scale_element(const ptxi_factor *factor, size_t index, double scale) {
    int exponent = 0;
    double scaled = isnan(scale) ? 0 : 2 * frexp(factor->significands[index] * scale, &exponent);
    factor->significands[index] = (float)scaled;
    factor->exponents[index] += scaled != 0 ? exponent - 1 : INT16_MIN;
    return isnan(scale);
}

bool ptxi_apply_scales(const ptxi_product *p) {
    bool has_nan = false;
    for (size_t k = 0; k < p->k; k++) {
        for (size_t row = 0; row < p->m; row++)
            has_nan |= scale_element(&p->a, row * p->k + k, scale_of(p, &p->a, row, k));
        for (size_t column = 0; column < p->n; column++)
            has_nan |= scale_element(&p->b, k * p->n + column, scale_of(p, &p->b, column, k));
    }
    return has_nan;
}

double ptxi_factor_value(const ptxi_factor *factor, size_t index) {
    double value = ptxi_decode_float(ptxi_format_of(factor->type), factor->elements[index]);
    return factor->is_negated ? -value : value;
}

/* Elements that are packed in 4 bits are all finite, so there it makes no difference. */
static bool is_kept(const ptxi_product *p, size_t row, size_t k) {
    unsigned bits = ptxi_container_bits(p->modes, p->a.type);
    unsigned groups = ptxi_sparse_groups(p, bits);
    size_t width = p->k / groups;
    unsigned indices = p->metadata[row * groups + k / width];
    return bits == 4 || (indices & 3) * width / 4 == k % width ||
           (indices >> 2) * width / 4 == k % width;
}

void ptxi_add_special_products(const ptxi_product *p) {
    for (size_t row = 0; row < p->m; row++)
        for (size_t k = 0; k < p->k; k++) {
            double a = ptxi_factor_value(&p->a, row * p->k + k) * scale_of(p, &p->a, row, k);
            for (size_t column = 0; column < p->n && (!p->is_sparse || is_kept(p, row, k));
                 column++) {
                double term =
                    a * ptxi_factor_value(&p->b, k * p->n + column) * scale_of(p, &p->b, column, k);
                p->sums[row * p->n + column] += isfinite(term) ? 0 : (float)term;
            }
        }
}

static void multiply_floats(const ptxi_machine *machine, ptxi_product *p) {
    size_t cells = (size_t)p->m * p->n;
    ptxi_format half = ptxi_format_of(PTX_F16);
    memcpy(p->sums, p->c, cells * sizeof *p->sums);
    for (size_t i = 0; p->c_type == PTX_F16 && i < cells; i++)
        p->sums[i] = (float)ptxi_decode_float(half, p->c[i]);
    for (size_t i = 0; p->c_halvings && i < cells; i++)
        p->sums[i] /= (float)(1U << p->c_halvings);
    p->rule = ptxi_dot_rule_for(machine->gpu.number, p);
    if (p->rule.substitute)
        ptxi_multiply_by_substitute(machine, p);
    else
        machine->vectors->multiply_floats(p);
    for (size_t i = 0; p->d_type != PTX_F16 && i < cells; i++)
        p->c[i] = ptxi_float_result(p->sums[i]);
    for (size_t i = 0; p->d_type == PTX_F16 && i < cells; i++)
        p->c[i] = (uint32_t)ptxi_encode(half, p->sums[i], (ptxi_rounding){0});
    ptxi_format format = ptxi_format_of(p->d_type);
    for (size_t i = 0; p->saturates && i < cells; i++)
        p->c[i] = isnan(p->sums[i]) ? 0
                                    : (uint32_t)ptxi_encode(format, p->sums[i],
                                                            (ptxi_rounding){.saturates = true});
}

static double double_at(const uint32_t *elements, size_t index) {
    double value = 0;
    memcpy(&value, elements + 2 * index, sizeof value);
    return value;
}

static void multiply_doubles(const ptxi_product *p) {
    fesetround(ptxi_host_rounding(p->modes->rounding));
    for (size_t cell = 0; cell < (size_t)p->m * p->n; cell++) {
        double sum = double_at(p->c, cell);
        for (size_t k = 0; k < p->k; k++)
            sum = ptxi_fma(double_at(p->a.elements, cell / p->n * p->k + k),
                           double_at(p->b.elements, k * p->n + cell % p->n), sum);
        memcpy(p->c + 2 * cell, &sum, sizeof sum);
    }
    fesetround(FE_TONEAREST);
}

/* ---- Integers ---- */

static void extend(const ptxi_factor *factor, size_t count) {
    uint32_t sign = ptx_type_is_signed(factor->type) ? 1U << (ptx_type_bits(factor->type) - 1) : 0;
    for (size_t i = 0; i < count; i++)
        factor->elements[i] = (factor->elements[i] ^ sign) - sign;
}

static void add_row(const ptxi_product *p, uint32_t a, const uint32_t *restrict b,
                    uint32_t *restrict sums) {
    for (size_t j = 0; p->a.type != PTX_B1 && j < p->n; j++)
        sums[j] += a * b[j];
    for (size_t j = 0; p->a.type == PTX_B1 && j < p->n; j++)
        sums[j] += (uint32_t)__builtin_popcount(ptxi_has(p->modes, PTX_XOR) ? a ^ b[j] : a & b[j]);
}

static void multiply_integers(const ptxi_product *p) {
    extend(&p->a, (size_t)p->m * p->k);
    extend(&p->b, (size_t)p->k * p->n);
    for (size_t row = 0; row < p->m; row++) {
        uint32_t sums[256] = {0};
        uint32_t *c = p->c + row * p->n;
        for (size_t k = 0; k < p->k; k++)
            add_row(p, p->a.elements[row * p->k + k], p->b.elements + k * p->n, sums);
        for (size_t j = 0; j < p->n; j++) {
            int64_t sum = (int64_t)(int32_t)c[j] + (int32_t)sums[j];
            c[j] = (uint32_t)(p->saturates ? ptxi_clamp(sum, 32, true) : sum);
        }
    }
}

void ptxi_multiply_matrices(ptxi_warp *w, ptxi_product *p) {
    ptxi_count_work(w, (uint64_t)p->m * p->n * p->k);
    if (p->d_type == PTX_S32)
        multiply_integers(p);
    else if (p->d_type == PTX_F64)
        multiply_doubles(p);
    else
        multiply_floats(w->worker->launch->machine, p);
}
