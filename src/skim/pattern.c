#include "skim/pattern.h"

/* Lets a number be any other of as many digits that the renderer would spell so: not 07 or -0. */
static void free_digits(ptxi_pattern *pattern, size_t from, size_t count) {
    memset(pattern->least + from, '0', count);
    memset(pattern->span + from, 9, count);
    if (count > 1 || pattern->least[from - 1] == '-') {
        pattern->least[from] = '1';
        pattern->span[from] = 8;
    }
}

/* Makes it the pattern's register `index`, and those after. False if it cannot be. */
static bool add_register(ptxi_pattern *pattern, const ptxi_scopes *scopes, const char *at,
                         size_t from, size_t index) {
    ptxi_numbered_name name = ptxi_scan_numbered_name(scopes, at + from);
    if (at[from] == '$' || !name.stem || name.stem->text > UINT32_MAX ||
        index == PTXI_PATTERN_REGISTERS)
        return false;
    free_digits(pattern, from + name.length, name.digit_count);
    for (size_t i = index; i < PTXI_PATTERN_REGISTERS; i++)
        pattern->registers[i] =
            (ptxi_pattern_register){(uint32_t)name.stem->text, (uint8_t)(name.stem - scopes->stems),
                                    (uint8_t)name.stem->register_type,
                                    (uint8_t)(from + name.length), (uint8_t)name.digit_count};
    return true;
}

void ptxi_make_pattern(ptxi_pattern *pattern, const ptxi_scopes *scopes, const char *at,
                       size_t mnemonic_length, size_t length) {
    if (*at == '@')
        return;
    ptxi_pattern made = {0};
    size_t registers = 0;
    memcpy(made.least, at, PTXI_PATTERN_BYTES);
    memset(made.span + length, UINT8_MAX, PTXI_PATTERN_BYTES - length);
    for (size_t from = mnemonic_length, end = 0; from < length; from = end + 1) {
        end = (size_t)(ptxi_skip_name_bytes(at + from + (at[from] == '%'), at + length) - at);
        bool is_number = ptxi_is_digit(at[from]);
        if (is_number && !ptxi_is_letter(at[from + 1])) /* A float stays as it is. */
            free_digits(&made, from, end - from);
        if (!is_number && end > from && !add_register(&made, scopes, at, from, registers++))
            return;
    }
    if (registers)
        *pattern = made;
}
