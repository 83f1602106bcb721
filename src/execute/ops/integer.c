/* Integer arithmetic. */
#include "execute/ops/scalar.h"

/* a + b + carry at the type's width, with the carry out. */
static uint64_t add_with_carry(ptxi_scalar *s, uint64_t a, uint64_t b, bool carry) {
    unsigned bits = s->modes->bits;
    a = ptxi_low_bits(a, bits);
    uint64_t sum = ptxi_low_bits(a + b + carry, bits);
    s->carry = sum < a || (carry && sum == a);
    return sum;
}

static uint64_t add_or_saturate(ptxi_scalar *s, uint64_t a, uint64_t b, bool carry) {
    if (ptxi_has(s->modes, PTX_SAT))
        return (uint64_t)ptxi_clamp((int64_t)(a + b + carry), s->modes->bits, s->modes->is_signed);
    return add_with_carry(s, a, b, carry);
}

static int64_t combine_elements(const ptxi_modes *modes, int64_t a, int64_t b) {
    switch (modes->opcode) {
    case PTX_OP_ADD:
        return a + b;
    case PTX_OP_SUB:
        return a - b;
    case PTX_OP_NEG:
        return -a;
    case PTX_OP_MIN:
        return a < b ? a : b;
    default:
        return a > b ? a : b;
    }
}

/* For .u16x2 and the like. */
static uint64_t by_element(const ptxi_scalar *s) {
    const ptxi_modes *modes = s->modes;
    unsigned bits = modes->bits / ptx_type_lanes(modes->types[0]);
    uint64_t result = 0;
    for (unsigned at = 0; at < modes->bits; at += bits) {
        int64_t value = combine_elements(modes, ptxi_extend(s->in[0] >> at, bits, modes->is_signed),
                                         ptxi_extend(s->in[1] >> at, bits, modes->is_signed));
        value = ptxi_has(modes, PTX_SAT) ? ptxi_clamp(value, bits, modes->is_signed) : value;
        value = ptxi_has(modes, PTX_RELU) && value < 0 ? 0 : value;
        result |= ptxi_low_bits((uint64_t)value, bits) << at;
    }
    return result;
}

static bool is_packed(const ptxi_scalar *s) {
    return ptx_type_lanes(s->modes->types[0]) > 1;
}

PTXI_SCALAR(add) {
    return is_packed(s) ? by_element(s) : add_or_saturate(s, s->in[0], s->in[1], s->carry);
}

/* The flag holds NOT borrow, as the hardware's does: subtraction adds the complement. */
PTXI_SCALAR(subtract) {
    bool carry = s->modes->opcode == PTX_OP_SUB || s->carry;
    return is_packed(s) ? by_element(s) : add_or_saturate(s, s->in[0], ~s->in[1], carry);
}

PTXI_SCALAR(negate) {
    return is_packed(s) ? by_element(s) : -s->in[0];
}

PTXI_SCALAR(absolute) {
    return (int64_t)s->in[0] < 0 ? -s->in[0] : s->in[0];
}

PTXI_SCALAR(extreme) {
    if (is_packed(s))
        return by_element(s);
    bool is_less = ptxi_compare_integers(PTX_LT, s->in[0], s->in[1], s->modes->is_signed);
    uint64_t picked = s->in[is_less == (s->modes->opcode == PTX_OP_MAX)];
    return ptxi_has(s->modes, PTX_RELU) && (int64_t)picked < 0 ? 0 : picked;
}

/* Of mul.wide too, whose sources are already extended. Without c, that is 0. */
PTXI_SCALAR(multiply_low) {
    uint64_t product = s->in[0] * s->in[1];
    return s->modes->effects ? add_with_carry(s, product, s->in[2], s->carry) : product + s->in[2];
}

PTXI_SCALAR(multiply_high) {
    __extension__ typedef unsigned __int128 wide;
    uint64_t a = s->in[0];
    uint64_t b = s->in[1];
    uint64_t high =
        (uint64_t)ptxi_extend(a * b >> s->modes->bits % 64, s->modes->bits, s->modes->is_signed);
    if (s->modes->bits == 64) {
        high = (uint64_t)((wide)a * b >> 64);
        if (s->modes->is_signed)
            high -= ((int64_t)a < 0 ? b : 0) + ((int64_t)b < 0 ? a : 0);
    }
    return add_or_saturate(s, high, s->in[2], s->carry);
}

PTXI_SCALAR(multiply_24) {
    ptx_opcode opcode = s->modes->opcode;
    int64_t product = ptxi_extend(s->in[0], 24, s->modes->is_signed) *
                      ptxi_extend(s->in[1], 24, s->modes->is_signed);
    bool is_high = opcode == PTX_OP_MUL24_HI || opcode == PTX_OP_MAD24_HI;
    return add_or_saturate(s, (uint64_t)(is_high ? product >> 16 : product), s->in[2], false);
}

PTXI_SCALAR(multiply_carryless) {
    uint64_t result = s->in[2];
    for (unsigned bit = 0; bit < 64; bit++)
        if (s->in[1] >> bit & 1)
            result ^=
                s->modes->opcode == PTX_OP_CLMAD_LO ? s->in[0] << bit : s->in[0] >> 1 >> (63 - bit);
    return result;
}

PTXI_SCALAR(distance) {
    bool is_less = ptxi_compare_integers(PTX_LT, s->in[0], s->in[1], s->modes->is_signed);
    return s->in[2] + s->in[is_less] - s->in[!is_less];
}

/* Division by zero has no defined result, and compilers speculate it, so it is no fault. */
PTXI_SCALAR(divide) {
    if (!s->in[1])
        return UINT64_MAX;
    if (!s->modes->is_signed)
        return s->in[0] / s->in[1];
    return s->in[1] == UINT64_MAX ? -s->in[0] : (uint64_t)((int64_t)s->in[0] / (int64_t)s->in[1]);
}

PTXI_SCALAR(remainder) {
    if (!s->in[1])
        return UINT64_MAX;
    if (!s->modes->is_signed)
        return s->in[0] % s->in[1];
    return s->in[1] == UINT64_MAX ? 0 : (uint64_t)((int64_t)s->in[0] % (int64_t)s->in[1]);
}

PTXI_SCALAR(dot_product) {
    unsigned bits = s->modes->opcode == PTX_OP_DP4A ? 8 : 16;
    uint64_t b = s->in[1] >> (s->modes->opcode == PTX_OP_DP2A_HI ? 16 : 0);
    uint64_t sum = s->in[2];
    for (unsigned i = 0; i < 32 / bits; i++)
        sum += (uint64_t)(ptxi_extend(s->in[0] >> (bits * i), bits, s->modes->is_signed) *
                          ptxi_extend(b >> (8 * i), 8, s->modes->types[1] == PTX_S32));
    return sum;
}
