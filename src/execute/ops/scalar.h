/* Instructions in which each lane computes a result from its own operands. Each is written once,
 * for one lane and every type. vector/ has faster handlers for the commonest, tested against these.
 */
#ifndef PTXI_EXECUTE_OPS_SCALAR_H
#define PTXI_EXECUTE_OPS_SCALAR_H

#include "execute/warp.h"
#include "isa/formats.h"

enum {
    PTXI_MOST_SOURCES = 6
};

typedef struct ptxi_scalar {
    const ptxi_modes *modes;
    const ptxi_arg *args;
    /* The sources in order, extended to 64 bits as their types say. Any others are 0. */
    uint64_t in[PTXI_MOST_SOURCES];
    unsigned count;
    bool carry;  /* Read and written. */
    bool second; /* The result after `|`. */
} ptxi_scalar;

typedef struct ptxi_source_operand {
    ptxi_ref ref;
    unsigned bits;
    bool is_signed;
} ptxi_source_operand;

/* Where each of ptxi_scalar.in comes from. Returns how many there are. */
unsigned ptxi_list_sources(const ptxi_decoded *decoded,
                           ptxi_source_operand sources[PTXI_MOST_SOURCES]);

/* The FE_ constant for a rounding modifier. */
int ptxi_host_rounding(ptx_modifier mode);

/* The result is cut to its type, and then extended to its register. */
#define PTXI_SCALAR(name)                                                                          \
    static uint64_t compute_##name(ptxi_scalar *s);                                                \
    const ptxi_semantics ptxi_runs_##name = {.scalar = compute_##name};                            \
    static uint64_t compute_##name(ptxi_scalar *s)

/* Element `index` of a packed value. */
static inline uint64_t ptxi_element(uint64_t packed, unsigned bits, unsigned index) {
    return ptxi_low_bits(packed >> (bits * index), bits);
}

static inline int64_t ptxi_extend(uint64_t value, unsigned bits, bool is_signed) {
    return is_signed ? ptxi_sign_extend(value, bits) : (int64_t)ptxi_low_bits(value, bits);
}

/* Limits a value to the range of an integer type of fewer than 64 bits. */
static inline int64_t ptxi_clamp(int64_t value, unsigned bits, bool is_signed) {
    int64_t high = (INT64_C(1) << (bits - is_signed) % 64) - 1;
    int64_t low = is_signed ? -high - 1 : 0;
    return value < low ? low : value > high ? high : value;
}

/* What .sat does to a floating-point result. */
static inline double ptxi_saturate(double value) {
    return value > 1 ? 1 : value > 0 ? value : 0;
}

/* `comparison` is PTX_EQ, PTX_LTU or another of their class. */
bool ptxi_compare_integers(ptx_modifier comparison, uint64_t a, uint64_t b, bool is_signed);

/* What an atomic operation makes of two values. `flushes` is for subnormals. */
uint64_t ptxi_combine(ptx_modifier operation, ptx_modifier type, uint64_t old, uint64_t value,
                      bool flushes);

/* What redux.sync makes of some 32-bit values, of which there is at least one. */
uint64_t ptxi_reduce_values(const ptxi_modes *modes, const uint64_t *values, size_t count);

/* As min and max do: a NaN loses, and -0 is below +0. */
double ptxi_pick_float(double a, double b, bool is_max);

#endif
