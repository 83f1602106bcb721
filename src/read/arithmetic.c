/* What the operators of constant expressions compute. */
#include "isa/formats.h"
#include "read/expression.h"

static ptxi_numeral integer(uint64_t bits, bool is_unsigned) {
    return (ptxi_numeral){.bits = bits, .kind = PTX_OPERAND_INTEGER, .is_unsigned = is_unsigned};
}

static ptxi_numeral truth(bool holds) {
    return integer(holds, false);
}

static bool is_comparison(ptxi_operator kind) {
    return kind >= PTXI_EQUAL && kind <= PTXI_AT_LEAST;
}

static ptxi_numeral compare(ptxi_operator kind, bool less, bool equal, bool greater) {
    switch (kind) {
    case PTXI_EQUAL:
        return truth(equal);
    case PTXI_UNEQUAL:
        return truth(!equal);
    case PTXI_LESS:
        return truth(less);
    case PTXI_GREATER:
        return truth(greater);
    case PTXI_AT_MOST:
        return truth(less || equal);
    default:
        return truth(greater || equal);
    }
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_unsigned) {
    if (is_unsigned)
        return a / b;
    return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t shift_right(ptxi_numeral a, unsigned count) {
    bool is_negative = !a.is_unsigned && a.bits > INT64_MAX;
    return is_negative ? ~(~a.bits >> count) : a.bits >> count;
}

static ptxi_numeral apply_to_integers(ptxi_operator kind, ptxi_numeral a, ptxi_numeral b) {
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    bool less = is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
    switch (kind) {
    case PTXI_THEN:
        return a;
    case PTXI_ELSE:
    case PTXI_PLUS:
        return b;
    case PTXI_EITHER:
        return truth(a.bits || b.bits);
    case PTXI_BOTH:
        return truth(a.bits && b.bits);
    case PTXI_OR:
        return integer(a.bits | b.bits, is_unsigned);
    case PTXI_XOR:
        return integer(a.bits ^ b.bits, is_unsigned);
    case PTXI_AND:
        return integer(a.bits & b.bits, is_unsigned);
    case PTXI_SHIFT_LEFT:
        return integer(a.bits << b.bits % 64, a.is_unsigned);
    case PTXI_SHIFT_RIGHT:
        return integer(shift_right(a, b.bits % 64), a.is_unsigned);
    case PTXI_ADD:
        return integer(a.bits + b.bits, is_unsigned);
    case PTXI_SUBTRACT:
        return integer(a.bits - b.bits, is_unsigned);
    case PTXI_MULTIPLY:
        return integer(a.bits * b.bits, is_unsigned);
    case PTXI_DIVIDE:
        return integer(quotient(a.bits, b.bits, is_unsigned), is_unsigned);
    case PTXI_REMAINDER:
        return integer(a.bits % b.bits, true);
    case PTXI_MINUS:
        return integer(0 - b.bits, b.is_unsigned);
    case PTXI_NOT:
        return truth(!b.bits);
    case PTXI_COMPLEMENT:
        return integer(~b.bits, true);
    case PTXI_TO_SIGNED:
    case PTXI_TO_UNSIGNED:
        return integer(b.bits, kind == PTXI_TO_UNSIGNED);
    default:
        return compare(kind, less, a.bits == b.bits, !less && a.bits != b.bits);
    }
}

static ptxi_numeral floating(double value) {
    return (ptxi_numeral){.bits = ptxi_double_bits(value), .kind = PTX_OPERAND_FLOAT64};
}

static ptxi_numeral apply_to_floats(ptxi_operator kind, double a, double b) {
    switch (kind) {
    case PTXI_ADD:
        return floating(a + b);
    case PTXI_SUBTRACT:
        return floating(a - b);
    case PTXI_MULTIPLY:
        return floating(a * b);
    case PTXI_DIVIDE:
        return floating(a / b);
    case PTXI_MINUS:
        return floating(-b);
    default:
        return compare(kind, (a < b), a == b, (a > b));
    }
}

static bool takes_floats(ptxi_operator kind) {
    return is_comparison(kind) || (kind >= PTXI_ADD && kind <= PTXI_DIVIDE) || kind == PTXI_PLUS ||
           kind == PTXI_MINUS;
}

static bool check_operands(ptxi_reader *reader, const ptxi_pending_operator *pending,
                           ptxi_numeral left, ptxi_numeral right) {
    ptxi_word word = pending->word;
    bool is_float = right.kind != PTX_OPERAND_INTEGER;
    bool is_mixed = is_float != (left.kind != PTX_OPERAND_INTEGER);
    if ((is_float || is_mixed) && !takes_floats(pending->kind))
        return PTXI_REFUSE(reader, word, PTXI_CODE_CONSTANT, "'%.*s' takes only integers",
                           PTXI_WORD(word));
    if (is_mixed) {
        (void)PTXI_REFUSE(reader, word, PTXI_CODE_CONSTANT,
                          "'%.*s' has an integer on one side and a float on the other",
                          PTXI_WORD(word));
        ptxi_help(&reader->report, "PTX does not convert: write 2.0 for 2");
        return false;
    }
    bool divides = pending->kind == PTXI_DIVIDE || pending->kind == PTXI_REMAINDER;
    if (divides && (is_float ? ptxi_as_double(right.bits) == 0 : right.bits == 0))
        return PTXI_REFUSE(reader, word, PTXI_CODE_CONSTANT, "this constant divides by zero");
    return true;
}

bool ptxi_apply(ptxi_reader *reader, const ptxi_pending_operator *pending, ptxi_numeral *right) {
    ptxi_numeral left = pending->kind >= PTXI_PLUS ? *right : pending->left;
    if (!check_operands(reader, pending, left, *right))
        return false;
    if (right->kind == PTX_OPERAND_INTEGER) {
        *right = apply_to_integers(pending->kind, left, *right);
    } else if (pending->kind != PTXI_PLUS) {
        if (left.kind == PTX_OPERAND_FLOAT32 || right->kind == PTX_OPERAND_FLOAT32)
            ptxi_warning(&reader->report, ptxi_word_span(reader, pending->word),
                         PTXI_CODE_FLOAT32_ARITHMETIC,
                         "ptxas computes with the bits of a 0f literal, not with its value");
        *right =
            apply_to_floats(pending->kind, ptxi_as_double(left.bits), ptxi_as_double(right->bits));
    }
    return true;
}
