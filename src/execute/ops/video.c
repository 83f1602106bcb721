/* Video instructions: arithmetic on the bytes and half-words of registers. */
#include "execute/ops/scalar.h"

/* The bits that a selector such as .b2 or .h1 picks, which is all 32 for none. */
typedef struct part {
    unsigned at;
    unsigned bits;
} part;

static part part_of(ptx_selector selector) {
    unsigned bits = !selector ? 32 : PTX_SELECTOR_UNIT(selector) == PTX_SELECT_BYTES ? 8 : 16;
    return (part){PTX_SELECTOR_DIGITS(selector) * bits, bits};
}

static bool is_signed(const ptxi_scalar *s, unsigned operand) {
    return s->args[operand].type == PTX_S32;
}

static int64_t selected(const ptxi_scalar *s, unsigned source) {
    part chosen = part_of(s->args[source + 1].refs->selector);
    return ptxi_extend(s->in[source] >> chosen.at, chosen.bits, is_signed(s, source + 1));
}

static int64_t shifted(const ptxi_modes *modes, int64_t a, int64_t b) {
    int64_t count = ptxi_has(modes, PTX_WRAP) ? b & 31 : b > 32 ? 32 : b;
    if (modes->opcode == PTX_OP_VSHR)
        return a >> count;
    /* The reference computes in 34 bits. */
    return ptxi_sign_extend((uint64_t)a << count, 34);
}

static int64_t operate(const ptxi_modes *modes, int64_t a, int64_t b) {
    switch (modes->opcode) {
    case PTX_OP_VADD:
    case PTX_OP_VADD2:
    case PTX_OP_VADD4:
        return a + b;
    case PTX_OP_VSUB:
    case PTX_OP_VSUB2:
    case PTX_OP_VSUB4:
        return a - b;
    case PTX_OP_VABSDIFF:
    case PTX_OP_VABSDIFF2:
    case PTX_OP_VABSDIFF4:
        return a > b ? a - b : b - a;
    case PTX_OP_VMIN:
    case PTX_OP_VMIN2:
    case PTX_OP_VMIN4:
        return a < b ? a : b;
    case PTX_OP_VMAX:
    case PTX_OP_VMAX2:
    case PTX_OP_VMAX4:
        return a > b ? a : b;
    case PTX_OP_VAVRG2:
    case PTX_OP_VAVRG4:
        return (a + b + (a + b >= 0)) >> 1;
    case PTX_OP_VSHL:
    case PTX_OP_VSHR:
        return shifted(modes, a, b);
    default:
        return ptxi_compare_integers(modes->comparison, (uint64_t)a, (uint64_t)b, true);
    }
}

static uint64_t merge(uint64_t into, int64_t value, part place) {
    uint64_t field = ptxi_low_bits(UINT64_MAX, place.bits) << place.at;
    return (into & ~field) | ((uint64_t)value << place.at & field);
}

PTXI_SCALAR(video) {
    part place = part_of(s->args->refs->selector);
    int64_t value = operate(s->modes, selected(s, 0), selected(s, 1));
    int64_t c = (int64_t)s->in[2];
    if (ptxi_has(s->modes, PTX_SAT))
        value = ptxi_clamp(value, place.bits, is_signed(s, 0));
    switch (s->modes->operation) {
    case PTX_ADD:
        return (uint64_t)(value + c);
    case PTX_MIN:
        return (uint64_t)(value < c ? value : c);
    case PTX_MAX:
        return (uint64_t)(value > c ? value : c);
    default:
        return merge(s->in[2], value, place);
    }
}

static bool is_negated(const ptxi_scalar *s, unsigned operand) {
    return s->args[operand].refs->flags & PTX_FLAG_MINUS;
}

PTXI_SCALAR(video_multiply_add) {
    __extension__ typedef __int128 wide;
    bool negates_product = is_negated(s, 1) != is_negated(s, 2);
    bool is_result_signed =
        is_signed(s, 1) || is_signed(s, 2) || negates_product || is_negated(s, 3);
    wide product = (wide)selected(s, 0) * selected(s, 1);
    wide c = ptxi_extend(s->in[2], 32, is_result_signed);
    wide sum = (negates_product ? -product : product) + (is_negated(s, 3) ? -c : c) +
               ptxi_has(s->modes, PTX_PO);
    sum >>= ptxi_has(s->modes, PTX_SHR7) ? 7 : ptxi_has(s->modes, PTX_SHR15) ? 15 : 0;
    if (!ptxi_has(s->modes, PTX_SAT))
        return (uint64_t)sum;
    return (uint64_t)ptxi_clamp(sum > INT64_MAX   ? INT64_MAX
                                : sum < INT64_MIN ? INT64_MIN
                                                  : (int64_t)sum,
                                32, is_result_signed);
}

/* A source's selector picks among the elements of both sources, a's first. */
static int64_t picked(const ptxi_scalar *s, unsigned source, unsigned index, unsigned bits) {
    ptx_selector selector = s->args[source + 1].refs->selector;
    unsigned from =
        selector ? (unsigned)ptxi_element(selector, 4, index) : index + source * 32 / bits;
    uint64_t both = s->in[1] << 32 | (uint32_t)s->in[0];
    return ptxi_extend(both >> (from * bits), bits, is_signed(s, source + 1));
}

static bool is_in_mask(ptx_selector mask, unsigned index) {
    for (unsigned i = 0; i < PTX_SELECTOR_COUNT(mask); i++)
        if (ptxi_element(mask, 4, i) == index)
            return true;
    return !mask;
}

static uint64_t by_element(const ptxi_scalar *s, unsigned bits) {
    uint64_t result = s->in[2];
    for (unsigned i = 0; i < 32 / bits; i++) {
        int64_t value = operate(s->modes, picked(s, 0, i, bits), picked(s, 1, i, bits));
        value = ptxi_has(s->modes, PTX_SAT) ? ptxi_clamp(value, bits, is_signed(s, 0)) : value;
        if (is_in_mask(s->args->refs->selector, i))
            result = s->modes->operation ? result + (uint64_t)value
                                         : merge(result, value, (part){i * bits, bits});
    }
    return result;
}

PTXI_SCALAR(video_halves) {
    return by_element(s, 16);
}

PTXI_SCALAR(video_bytes) {
    return by_element(s, 8);
}
