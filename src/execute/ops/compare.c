/* Comparison and selection. */
#include "execute/ops/scalar.h"

#include <math.h>

enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8
};

/* The outcomes for which a comparison is true. */
static unsigned outcomes_of(ptx_modifier comparison) {
    static const struct {
        ptx_modifier comparison;
        unsigned outcomes;
    } table[] = {{PTX_EQ, EQUAL},
                 {PTX_NE, LESS | GREATER},
                 {PTX_LT, LESS},
                 {PTX_LE, LESS | EQUAL},
                 {PTX_GT, GREATER},
                 {PTX_GE, GREATER | EQUAL},
                 {PTX_LO, LESS},
                 {PTX_LS, LESS | EQUAL},
                 {PTX_HI, GREATER},
                 {PTX_HS, GREATER | EQUAL},
                 {PTX_EQU, EQUAL | UNORDERED},
                 {PTX_NEU, LESS | GREATER | UNORDERED},
                 {PTX_LTU, LESS | UNORDERED},
                 {PTX_LEU, LESS | EQUAL | UNORDERED},
                 {PTX_GTU, GREATER | UNORDERED},
                 {PTX_GEU, GREATER | EQUAL | UNORDERED},
                 {PTX_NUM, LESS | EQUAL | GREATER}};
    for (size_t i = 0; i < PTXI_COUNT(table); i++)
        if (table[i].comparison == comparison)
            return table[i].outcomes;
    return UNORDERED;
}

bool ptxi_compare_integers(ptx_modifier comparison, uint64_t a, uint64_t b, bool is_signed) {
    bool is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    return outcomes_of(comparison) & (a == b ? EQUAL : is_less ? LESS : GREATER);
}

/* Compares element `index` of the first two sources. */
static bool compare(const ptxi_scalar *s, ptx_modifier type, unsigned index) {
    ptxi_format format = ptxi_format_of(type);
    unsigned bits = ptx_type_bits(type) / ptx_type_lanes(type);
    uint64_t a = ptxi_element(s->in[0], bits, index);
    uint64_t b = ptxi_element(s->in[1], bits, index);
    bool is_signed = ptx_type_is_signed(type);
    if (!format.exponent_bits)
        return ptxi_compare_integers(s->modes->comparison,
                                     (uint64_t)ptxi_extend(a, bits, is_signed),
                                     (uint64_t)ptxi_extend(b, bits, is_signed), is_signed);
    bool flushes = ptxi_has(s->modes, PTX_FTZ);
    double x = ptxi_decode_float(format, flushes ? ptxi_flush(format, a) : a);
    double y = ptxi_decode_float(format, flushes ? ptxi_flush(format, b) : b);
    return outcomes_of(s->modes->comparison) & (x < y    ? LESS
                                                : x > y  ? GREATER
                                                : x == y ? EQUAL
                                                         : UNORDERED);
}

static bool combine(const ptxi_scalar *s, bool answer) {
    switch (s->modes->operation) {
    case PTX_AND:
        return answer && s->in[2];
    case PTX_OR:
        return answer || s->in[2];
    case PTX_XOR:
        return answer != s->in[2];
    default:
        return answer;
    }
}

PTXI_SCALAR(set_predicate) {
    ptx_modifier type = s->modes->types[0];
    bool answer = compare(s, type, 0);
    s->second = combine(s, ptx_type_lanes(type) > 1 ? compare(s, type, 1) : !answer);
    return combine(s, answer);
}

PTXI_SCALAR(set) {
    ptx_modifier source = s->args[1].type;
    ptxi_format format = ptxi_format_of(s->modes->types[0]);
    unsigned lanes = ptx_type_lanes(source);
    unsigned bits = s->modes->bits / lanes;
    uint64_t truth = format.exponent_bits ? ptxi_encode(format, 1, (ptxi_rounding){0})
                                          : ptxi_low_bits(UINT64_MAX, bits);
    uint64_t result = 0;
    for (unsigned i = 0; i < lanes; i++)
        result |= combine(s, compare(s, source, i)) ? truth << (i * bits) : 0;
    return result;
}

PTXI_SCALAR(select) {
    return s->in[!s->in[2]];
}

PTXI_SCALAR(select_by_sign) {
    uint64_t c =
        ptxi_has(s->modes, PTX_FTZ) ? ptxi_flush(ptxi_format_of(PTX_F32), s->in[2]) : s->in[2];
    return s->in[!(s->modes->types[1] == PTX_F32 ? ptxi_as_float(c) >= 0 : (int64_t)c >= 0)];
}
