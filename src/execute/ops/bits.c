/* Logic, shifts and bit fields. */
#include "execute/ops/scalar.h"

PTXI_SCALAR(logic) {
    switch (s->modes->opcode) {
    case PTX_OP_AND:
        return s->in[0] & s->in[1];
    case PTX_OP_OR:
        return s->in[0] | s->in[1];
    case PTX_OP_XOR:
        return s->in[0] ^ s->in[1];
    case PTX_OP_NOT:
        return ~s->in[0];
    default:
        return !s->in[0];
    }
}

PTXI_SCALAR(truth_table) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (s->in[3] >> row & 1)
            result |= (row & 4 ? s->in[0] : ~s->in[0]) & (row & 2 ? s->in[1] : ~s->in[1]) &
                      (row & 1 ? s->in[2] : ~s->in[2]);
    s->second =
        s->modes->operation == PTX_OR ? (uint32_t)result || s->in[4] : (uint32_t)result && s->in[4];
    return result;
}

PTXI_SCALAR(shift) {
    uint64_t count = s->in[1];
    if (s->modes->opcode == PTX_OP_SHL)
        return count < 64 ? s->in[0] << count : 0;
    if (s->modes->is_signed)
        return (uint64_t)((int64_t)s->in[0] >> (count < 64 ? count : 63));
    return count < 64 ? s->in[0] >> count : 0;
}

static unsigned limited(const ptxi_scalar *s, uint64_t count) {
    return ptxi_has(s->modes, PTX_CLAMP) && count > 32 ? 32
           : ptxi_has(s->modes, PTX_CLAMP)             ? (unsigned)count
                                                       : count % 32;
}

PTXI_SCALAR(funnel_shift) {
    uint64_t both = s->in[1] << 32 | s->in[0];
    unsigned count = limited(s, s->in[2]);
    return s->modes->opcode == PTX_OP_SHF_L ? both << count >> 32 : both >> count;
}

PTXI_SCALAR(count_ones) {
    return (uint64_t)__builtin_popcountll(s->in[0]);
}

PTXI_SCALAR(count_leading_zeros) {
    return s->modes->bits - (s->in[0] ? 64 - (uint64_t)__builtin_clzll(s->in[0]) : 0);
}

PTXI_SCALAR(find_highest) {
    uint64_t value = s->modes->is_signed && (int64_t)s->in[0] < 0 ? ~s->in[0] : s->in[0];
    if (!value)
        return UINT32_MAX;
    unsigned position = 63 - (unsigned)__builtin_clzll(value);
    return ptxi_has(s->modes, PTX_SHIFTAMT) ? s->modes->bits - 1 - position : position;
}

PTXI_SCALAR(find_nth) {
    int64_t offset = (int32_t)s->in[2];
    if (!offset)
        return s->in[1] < 32 && s->in[0] >> s->in[1] & 1 ? s->in[1] : UINT32_MAX;
    int64_t step = offset > 0 ? 1 : -1;
    for (int64_t position = (int64_t)s->in[1]; position >= 0 && position < 32; position += step)
        if (s->in[0] >> position & 1 && !(offset -= step))
            return (uint64_t)position;
    return UINT32_MAX;
}

PTXI_SCALAR(reverse_bits) {
    uint64_t result = 0;
    for (unsigned bit = 0; bit < s->modes->bits; bit++)
        result = result << 1 | (s->in[0] >> bit & 1);
    return result;
}

/* The source is extended, so a field that passes its top gets its sign. */
PTXI_SCALAR(extract_field) {
    unsigned position = s->in[1] & 0xFF;
    unsigned length = s->in[2] & 0xFF;
    uint64_t shifted = s->modes->is_signed
                           ? (uint64_t)((int64_t)s->in[0] >> (position < 64 ? position : 63))
                       : position < 64 ? s->in[0] >> position
                                       : 0;
    return length ? (uint64_t)ptxi_extend(shifted, length, s->modes->is_signed) : 0;
}

PTXI_SCALAR(insert_field) {
    unsigned position = s->in[2] & 0xFF;
    if (position >= 64)
        return s->in[1];
    uint64_t field = ptxi_low_bits(UINT64_MAX, s->in[3] & 0xFF) << position;
    return (s->in[1] & ~field) | (s->in[0] << position & field);
}

PTXI_SCALAR(extend_bits) {
    unsigned count = limited(s, s->in[1]);
    return count ? (uint64_t)ptxi_extend(s->in[0], count, s->modes->is_signed) : 0;
}

PTXI_SCALAR(bit_mask) {
    return ptxi_low_bits(UINT64_MAX, limited(s, s->in[1])) << limited(s, s->in[0]);
}

/* Each fixed pattern as four selectors of the general form, for c = 3 down to 0. */
static uint64_t pattern_of(const ptxi_modes *modes) {
    static const struct {
        ptx_modifier mode;
        uint64_t selectors;
    } patterns[] = {{PTX_F4E, 0x6543543243213210}, {PTX_B4E, 0x0123701267015670},
                    {PTX_RC8, 0x3333222211110000}, {PTX_ECL, 0x3333322232113210},
                    {PTX_ECR, 0x3210221011100000}, {PTX_RC16, 0x3232101032321010}};
    for (size_t i = 0; i < PTXI_COUNT(patterns); i++)
        if (ptxi_has(modes, patterns[i].mode))
            return patterns[i].selectors;
    return 0;
}

PTXI_SCALAR(permute) {
    uint64_t pattern = pattern_of(s->modes);
    uint64_t selectors = pattern ? ptxi_element(pattern, 16, s->in[2] & 3) : s->in[2];
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = (unsigned)ptxi_element(selectors, 4, i);
        uint64_t byte = ptxi_element(s->in[1] << 32 | s->in[0], 8, selector & 7);
        result |= (selector & 8 ? (byte >> 7) * 0xFF : byte) << (8 * i);
    }
    return result;
}
