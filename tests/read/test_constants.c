/* Literals and constant expressions. */
#include "reading.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static reading read_constant(const char *text) {
    char *module = nested_text(HEADER ".global .b64 x = ", "", text, "", ";", 0);
    reading result = read_string(module);
    free(module);
    return result;
}

static const ptx_operand *value_of(const reading *result) {
    ck_assert_int_eq(result->status, PTX_OK);
    return ptx_symbol_variable(ptx_module_find_symbol(result->module, "x"))->initializer;
}

static const struct {
    const char *text;
    int64_t value;
    bool is_unsigned;
} integers[] = {
    {"0", 0, false},
    {"017", 15, false},
    {"0XfF", 255, false},
    {"0b101U", 5, true},
    {"9223372036854775807", INT64_MAX, false},
    {"9223372036854775808", INT64_MIN, true},
    {"- -3", 3, false},
    {"2 + 3 * 4 - 1", 13, false},
    {"20 - 5 - 3", 12, false},
    {"-9 / 2", -4, false},
    {"-9 % 4", 3, true},
    {"-2 / 2U", INT64_MAX, true},
    {"(-9223372036854775807 - 1) / -1", INT64_MIN, false},
    {"1 << 2 + 1", 8, false},
    {"3 << 65", 6, false},
    {"-16 >> 2U", -4, false},
    {"(.u64)-16 >> 60", 15, true},
    {"(.s64)~0", -1, false},
    {"!5 + !0", 1, false},
    {"1 | 6 ^ 3 & 2", 5, false},
    {"-1 < 0U", 0, false},
    {"2 <= 2 && 3 >= 4 || 1 != 1", 0, false},
    {"1.5 > 0.5 == 1", 1, false},
    {"0 ? 1 : 0 ? 2 : 3", 3, false},
    {"1 ? 0 ? 4 : 5 : 6U", 5, false},
    {"WARP_SZ /* each */ * 2", 64, false},
};

START_TEST(integers_have_ptxas_values_and_types) {
    reading result = read_constant(integers[_i].text);
    const ptx_operand *value = value_of(&result);
    ck_assert_int_eq(ptx_operand_kind_of(value), PTX_OPERAND_INTEGER);
    ck_assert_int_eq((int64_t)ptx_operand_bits(value), integers[_i].value);
    ck_assert_uint_eq(ptx_operand_flags(value), integers[_i].is_unsigned ? PTX_FLAG_UNSIGNED : 0);
    free_reading(&result);
}
END_TEST

static const struct {
    const char *text;
    uint64_t bits;
} doubles[] = {
    {"1.", 0x3FF0000000000000},
    {".5e1", 0x4014000000000000},
    {"0.1", 0x3FB999999999999A},
    {"08.25E+0", 0x4020800000000000},
    {"-0.0", 0x8000000000000000},
    {"0e400", 0},
    {"1.7976931348623157e308", 0x7FEFFFFFFFFFFFFF},
    {"2.2250738585072014e-308", 0x0010000000000000},
    {"-0D7ff8000000000001", 0xFFF8000000000001},
    {"1.0 / 4.0 + 0.5 * 2.0", 0x3FF4000000000000},
};

START_TEST(doubles_are_exact_in_the_users_locale) {
    (void)setlocale(LC_ALL, "");
    reading result = read_constant(doubles[_i].text);
    ck_assert_int_eq(ptx_operand_kind_of(value_of(&result)), PTX_OPERAND_FLOAT64);
    ck_assert_uint_eq(ptx_operand_bits(value_of(&result)), doubles[_i].bits);
    free_reading(&result);
}
END_TEST

START_TEST(a_distant_digit_breaks_a_tie) {
    for (int last = 0; last < 2; last++) {
        char *text = nested_text("9007199254740993.", "0", last ? "1" : "0", "", "", 2000);
        reading result = read_constant(text);
        ck_assert_uint_eq(ptx_operand_bits(value_of(&result)), 0x4340000000000000U + last);
        free_reading(&result);
        free(text);
    }
}
END_TEST

static const struct {
    const char *text;
    const char *code;
} refused[] = {
    {"5 / (2 - 2)", "constant"}, {"0 && 1 % 0", "constant"},     {"2.0 / 0.0", "constant"},
    {"2 * 0.5", "constant"},     {"~0.5", "constant"},           {"0.5 ? 1 : 2", "constant"},
    {"2e308", "constant"},       {"1e-320", "constant"},         {"09", "syntax"},
    {"10u", "syntax"},           {"0f3F80", "syntax"},           {"-0f40000000", "syntax"},
    {"9%4", "syntax"},           {"(.u32)1", "syntax"},          {"(1 + 2", "syntax"},
    {"1 ? 2", "syntax"},         {"0f40000000 * 2.0", "syntax"},
};

START_TEST(bad_constants_get_one_error) {
    reading result = read_constant(refused[_i].text);
    ck_assert_str_eq(only_error(&result)->code, refused[_i].code);
    free_reading(&result);
}
END_TEST

static const struct {
    const char *text;
    const char *code;
    uint64_t bits;
} surprising[] = {
    {"0x10000000000000007", "constant", 7},
    {"-(0f40400000)", "float32-arithmetic", 0x8000000040400000},
};

START_TEST(what_ptxas_gets_wrong_is_followed_with_a_warning) {
    reading result = read_constant(surprising[_i].text);
    ck_assert_uint_eq(ptx_operand_bits(value_of(&result)), surprising[_i].bits);
    ck_assert_int_eq(find_diagnostic(result.diagnostics, surprising[_i].code)->severity,
                     PTX_SEVERITY_WARNING);
    free_reading(&result);
}
END_TEST

START_TEST(a_packed_list_widens_as_it_goes) {
    static const int64_t expected[] = {1, 255, 256, 70000, 5000000000, -1, 16};
    reading result = read_constant("{1, 255,256 ,\n70000, 5000000000, -1, 0x10}");
    const ptx_operand *list = value_of(&result);
    ck_assert_int_eq(ptx_operand_packed_kind(list), PTX_OPERAND_INTEGER);
    ck_assert_uint_eq(ptx_operand_count(list), COUNT(expected));
    for (int i = 0; i < COUNT(expected); i++)
        ck_assert_int_eq((int64_t)ptx_operand_packed_bits(list, i), expected[i]);
    free_reading(&result);
}
END_TEST

START_TEST(a_mixed_list_keeps_each_kind) {
    reading result = read_constant("{1, 0f3F800000, 1 + 1}");
    const ptx_operand *list = value_of(&result);
    ck_assert_int_eq(ptx_operand_kind_of(list), PTX_OPERAND_VECTOR);
    ck_assert_int_eq(ptx_operand_kind_of(ptx_operand_item(list, 1)), PTX_OPERAND_FLOAT32);
    ck_assert_uint_eq(ptx_operand_bits(ptx_operand_item(list, 2)), 2);
    free_reading(&result);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, integers_have_ptxas_values_and_types, 0, COUNT(integers));
    tcase_add_loop_test(tests, doubles_are_exact_in_the_users_locale, 0, COUNT(doubles));
    tcase_add_test(tests, a_distant_digit_breaks_a_tie);
    tcase_add_loop_test(tests, bad_constants_get_one_error, 0, COUNT(refused));
    tcase_add_loop_test(tests, what_ptxas_gets_wrong_is_followed_with_a_warning, 0,
                        COUNT(surprising));
    tcase_add_test(tests, a_packed_list_widens_as_it_goes);
    tcase_add_test(tests, a_mixed_list_keeps_each_kind);
    return "constants";
}
