#include "skim/shape.h"

#include "read/mnemonic.h"
#include "read/number.h"
#include "skim/labels.h"

/* A shape is a string of these codes, and of register types, which are from 1 to 28. */
enum {
    CODE_BITS = 7,
    LITERAL = 29, /* Plus its kind's distance from an integer. */
    ADDRESS = 32, /* Plus the type of its base. */
    LABEL = 61,
    GUARD = 62,  /* Its type follows. */
    PAIR = 63,   /* Between the halves of d|p. */
    VECTOR = 64, /* Plus its length. The type of all its registers follows. */
    LONGEST_VECTOR = 63
};

/* The values of a shape are a string too, after a leading 1. Only a few small integers fit. */
enum {
    VALUE_BITS = 15,
    MOST_VALUES = 4
};

static inline void add_value(uint64_t *values, uint64_t bits) {
    uint64_t biased = bits + (1 << (VALUE_BITS - 1));
    bool fits = !(biased >> VALUE_BITS | *values >> VALUE_BITS * MOST_VALUES);
    *values = fits ? *values << VALUE_BITS | biased : PTXI_UNKNOWN_VALUES;
}

/* ---- Operands. Each function gives the end of one and sets its code, or gives NULL. It takes only
 * what is spelled as the renderer would spell it, and so not %r01, 0f3f800000 or 1|2. ---- */

static inline const char *scan_register(const ptxi_reader *reader, const char *at, unsigned *code) {
    ptxi_numbered_name name = ptxi_scan_numbered_name(&reader->scopes, at);
    if (!name.stem)
        return NULL;
    *code = name.stem->register_type;
    at += name.length;
    if (PTXI_UNLIKELY(*at == '0') && name.digit_count > 1)
        return NULL;
    return ptxi_is_in_range(name.stem, at, name.digit_count) && *code ? at + name.digit_count
                                                                      : NULL;
}

/* Whether a float has a small letter in its prefix and none in its digits. */
static inline bool has_usual_case(const char *at, const char *end) {
    unsigned small = ptxi_lane_bits(ptxi_load_lanes(at + 2) >= 'a');
    return at[1] >= 'a' && ptxi_run_of(~small & 0xFFFF) >= end - at - 2;
}

static inline const char *scan_literal(const char *at, unsigned *code, uint64_t *values) {
    ptxi_numeral number = {.kind = PTX_OPERAND_INTEGER};
    const char *after = ptxi_scan_short_integer(at, &number.bits);
    add_value(values, number.bits);
    if (!after || ptxi_is_letter(*after)) {
        after = ptxi_scan_plain_number(at, at + PTXI_LONGEST_LITERAL, &number);
        *values = PTXI_UNKNOWN_VALUES;
        if (after && number.kind != PTX_OPERAND_INTEGER && !has_usual_case(at, after))
            return NULL;
    }
    *code = LITERAL + (unsigned)(number.kind - PTX_OPERAND_INTEGER);
    return after;
}

static inline const char *scan_address(const ptxi_reader *reader, const char *at, unsigned *code) {
    uint64_t offset = 0;
    at = scan_register(reader, at + 1, code);
    if (at && *at == '+')
        at = ptxi_scan_short_integer(at + 1, &offset);
    *code += ADDRESS;
    return at && *at == ']' ? at + 1 : NULL;
}

static const char *scan_vector(const ptxi_reader *reader, const char *at, unsigned *code) {
    unsigned count = 0;
    do {
        unsigned type = 0;
        at += 1 + (at[1] == ' ');
        at = reader->end - at > PTXI_LOOKAHEAD ? scan_register(reader, at, &type) : NULL;
        if (!at || (count && type != *code) || ++count > LONGEST_VECTOR)
            return NULL;
        *code = type;
    } while (*at == ',');
    *code |= (VECTOR + count) << CODE_BITS;
    return *at == '}' ? at + 1 : NULL;
}

/* One that is not declared yet must be by the end of the function: see ptxi_settle_labels. */
static const char *scan_label(ptxi_reader *reader, const char *at, unsigned *code) {
    const char *end = NULL;
    uint32_t *mark = ptxi_scan_block_label(reader, at, &end);
    *code = LABEL;
    if (mark && *end == ';') {
        ptxi_mark_wanted(reader->labels, mark);
        return end;
    }
    end = ptxi_skip_name_bytes(at + 1, reader->end);
    ptx_operand name;
    if (end == at + 1 || reader->end - end <= PTXI_LOOKAHEAD ||
        !ptxi_look_up(reader, (ptxi_word){at, (size_t)(end - at)}, ptxi_place_of(reader, at),
                      &name))
        return NULL;
    return name.symbol->kind == PTX_SYMBOL_LABEL || name.symbol->kind == PTX_SYMBOL_UNDECLARED
               ? end
               : NULL;
}

static inline const char *scan_operand(ptxi_reader *reader, const char *at, unsigned *code,
                                       uint64_t *values) {
    if (PTXI_LIKELY(*at == '%'))
        return scan_register(reader, at, code);
    if (ptxi_is_digit(*at) || *at == '-')
        return scan_literal(at, code, values);
    if (*at == '[') {
        *values = PTXI_UNKNOWN_VALUES;
        return scan_address(reader, at, code);
    }
    if (*at == '{')
        return scan_vector(reader, at, code);
    return *at == '$' ? scan_label(reader, at, code) : scan_register(reader, at, code);
}

/* ---- Instructions ---- */

/* The blanks that compilers write between a guard, a mnemonic and the operands. */
static inline const char *skip_blanks(const char *at) {
    if (PTXI_LIKELY(*at == ' ' && at[1] > ' '))
        return at + 1;
    return ptxi_sees_pair(at, " \t") ? at + 2 : *at == '\t' ? at + 1 : NULL;
}

static inline const char *scan_operands(ptxi_reader *reader, const char *at, ptxi_separators *ahead,
                                        ptxi_known_shape *shape) {
    uint64_t *operands = &shape->operands;
    while (reader->end - at > PTXI_LOOKAHEAD && !(*operands >> (64 - CODE_BITS))) {
        unsigned code = 0;
        if (!(at = scan_operand(reader, at, &code, &shape->values)))
            return NULL;
        if (PTXI_UNLIKELY(code >> CODE_BITS) && (*operands <<= CODE_BITS) >> (64 - CODE_BITS))
            return NULL;
        *operands = *operands << CODE_BITS | code;
        at = ptxi_take_separator(ahead, at);
        if (ptxi_sees_pair(at, ", "))
            at += 2;
        else if (*at == ';')
            return at + 1;
        else if (*at++ == '|' && *at == '%' && !(*operands >> (64 - CODE_BITS)))
            *operands = *operands << CODE_BITS | PAIR;
        else if (at[-1] != ',')
            return NULL;
    }
    return NULL;
}

const char *ptxi_scan_shape(ptxi_reader *reader, const char *at, ptxi_known_shape *shape) {
    ptxi_separators ahead = ptxi_separators_from(at);
    shape->operands = 0;
    shape->values = 1;
    if (*at == '@') {
        unsigned code = 0;
        at = scan_register(reader, at + 1 + (at[1] == '!'), &code);
        if (!at || !(at = skip_blanks(at)))
            return NULL;
        shape->operands = GUARD << CODE_BITS | code;
    }
    ptxi_mnemonic_key key;
    if (!ptxi_scan_mnemonic_key(at, reader->end - 2, &key) ||
        !(shape->mnemonic = ptxi_find_mnemonic(reader, at, &key)) ||
        !(at = skip_blanks(at + key.length)))
        return NULL;
    return scan_operands(reader, at, &ahead, shape);
}
