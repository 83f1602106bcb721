#include "array.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

ptx_modifier element_type_named(const char *name, size_t length) {
    static const ptx_modifier types[] = {PTX_U8,  PTX_U16,  PTX_U32, PTX_U64,  PTX_S8,
                                         PTX_S16, PTX_S32,  PTX_S64, PTX_E4M3, PTX_E5M2,
                                         PTX_F16, PTX_BF16, PTX_F32, PTX_F64};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strncmp(ptx_modifier_name(types[i]), name, length) == 0 &&
            !ptx_modifier_name(types[i])[length])
            return types[i];
    return PTX_MODIFIER_NONE;
}

const char *allocate_array(array *a) {
    a->count = 1;
    for (size_t axis = 0; axis < a->rank; axis++)
        if (__builtin_mul_overflow(a->count, a->shape[axis], &a->count) || a->count == SIZE_MAX)
            return "it is too large";
    a->bytes = calloc(a->count + 1, element_bytes(a));
    return a->bytes ? NULL : "there is not enough memory for it";
}

/* Compilers declare signed parameters as unsigned, so either range will do. */
static const char *parse_integer(const char *text, unsigned width, uint64_t *bits, char **end) {
    bool is_negative = *text == '-';
    const char *digits = text + (is_negative || *text == '+');
    uint64_t largest = UINT64_MAX >> (64 - width);
    errno = 0;
    uint64_t size =
        strtoull(digits, end, digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X') ? 16 : 10);
    *bits = (is_negative ? -size : size) & largest;
    if (*digits < '0' || *digits > '9' || (**end && **end != ','))
        return "an integer is needed, or else a type, as in f32:1.5";
    return errno || size > (is_negative ? largest / 2 + 1 : largest)
               ? "the number does not fit its type"
               : NULL;
}

const char *parse_element(const char *text, ptx_modifier type, uint64_t *bits) {
    char *end = NULL;
    if (!is_floating(type))
        return parse_integer(text, ptx_type_bits(type), bits, &end);
    double value = strtod(text, &end);
    *bits = ptx_float_to_bits(type, value);
    if (end == text || (*end && *end != ','))
        return "a number is needed";
    return isfinite(value) && !isfinite(ptx_float_from_bits(type, *bits))
               ? "the number does not fit its type"
               : NULL;
}

uint64_t bits_at(const array *a, size_t index) {
    uint64_t bits = 0;
    memcpy(&bits, a->bytes + index * element_bytes(a), element_bytes(a));
    return bits;
}

void set_bits(array *a, size_t index, uint64_t bits) {
    memcpy(a->bytes + index * element_bytes(a), &bits, element_bytes(a));
}

static int64_t signed_at(const array *a, size_t index) {
    unsigned spare = 64 - ptx_type_bits(a->type);
    return (int64_t)(bits_at(a, index) << spare) >> spare;
}

double number_at(const array *a, size_t index) {
    if (is_floating(a->type))
        return ptx_float_from_bits(a->type, bits_at(a, index));
    return ptx_type_is_signed(a->type) ? (double)signed_at(a, index) : (double)bits_at(a, index);
}

void format_element(const array *a, size_t index, char text[ELEMENT_TEXT]) {
    if (!is_floating(a->type)) {
        if (ptx_type_is_signed(a->type))
            snprintf(text, ELEMENT_TEXT, "%" PRId64, signed_at(a, index));
        else
            snprintf(text, ELEMENT_TEXT, "%" PRIu64, bits_at(a, index));
        return;
    }
    double value = number_at(a, index);
    int least = fabs(value) >= 1 && fabs(value) < 1e9 ? (int)log10(fabs(value)) + 1 : 1;
    for (int digits = least; digits <= 17; digits++) {
        snprintf(text, ELEMENT_TEXT, "%.*g", digits, isnan(value) ? NAN : value);
        if (ptx_float_to_bits(a->type, strtod(text, NULL)) == bits_at(a, index))
            return;
    }
}
