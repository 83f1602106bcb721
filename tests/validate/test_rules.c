/* What the validator does that a file in tests/cases cannot show. */
#include "harness.h"

#include <stdlib.h>

START_TEST(a_byte_order_mark_is_an_error_only_for_a_named_gpu) {
    ptx_module *module = read_text("\xEF\xBB\xBF" HEADER);
    ptx_diagnostics *list = new_diagnostics();
    ptx_validate_options options = PTX_INIT(ptx_validate_options);
    ck_assert_int_eq(ptx_validate(module, &options, list), PTX_OK);
    ck_assert_int_eq(find_diagnostic(list, "byte-order-mark")->severity, PTX_SEVERITY_WARNING);
    options.arch = PTX_SM_80;
    ck_assert_int_eq(ptx_validate(module, &options, NULL), PTX_ERROR_INVALID);
    ptx_diagnostics_free(list);
    ptx_module_free(module);
}

START_TEST(bad_arguments_are_refused) {
    ptx_module *module = read_text(HEADER);
    ptx_validate_options unsized = {0};
    ptx_validate_options unknown_gpu = {.size = sizeof unknown_gpu, .arch = (ptx_target)999};
    ck_assert_int_eq(ptx_validate(NULL, NULL, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_validate(module, &unsized, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_validate(module, &unknown_gpu, NULL), PTX_ERROR_ARGUMENT);
    ptx_module_free(module);
}

/* Each function calls the one before it, and only the first has the shared memory. */
START_TEST(a_long_chain_of_calls_is_followed) {
    enum {
        LENGTH = 50000
    };
    FILE *out = open_text();
    (void)fputs(HEADER ".func f0 { .shared .b8 tile[49153]; ret; }\n", out);
    for (int i = 1; i <= LENGTH; i++)
        (void)fprintf(out, ".%s f%d { call f%d; ret; }\n", i < LENGTH ? "func" : "entry", i, i - 1);
    char *text = close_text(out);
    ptx_module *module = read_text(text);
    ptx_diagnostics *list = new_diagnostics();
    ck_assert_int_eq(ptx_validate(module, NULL, list), PTX_ERROR_INVALID);
    ck_assert_str_eq(find_diagnostic(list, "shared-size")->function, "f50000");
    ptx_diagnostics_free(list);
    ptx_module_free(module);
    free(text);
}

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, a_byte_order_mark_is_an_error_only_for_a_named_gpu);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, a_long_chain_of_calls_is_followed);
    return "rules";
}
