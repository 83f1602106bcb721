/* The list of diagnostics: its limit, its order and its independence of the module. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static const char three_errors[] = HEADER ".entry k() { .reg .b32 r;\n"
                                          "add.s32 r, r;\n"
                                          "add.s32 r r;\n"
                                          "add.f32 r, r, 1;\n"
                                          "}\n";

static ptx_status check_into(const char *text, const ptx_allocator *allocator,
                             ptx_diagnostics *list) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.file_name = "k.ptx";
    options.allocator = allocator;
    ptx_module *module = NULL;
    ptx_status status = ptx_read(text, strlen(text), &options, list, &module);
    if (module)
        status = ptx_validate(module, NULL, list);
    ptx_module_free(module);
    return status;
}

START_TEST(diagnostics_outlive_their_module_and_sort_by_place) {
    ptx_diagnostics *list = new_diagnostics();
    ck_assert_int_eq(check_into(three_errors, NULL, list), PTX_ERROR_INVALID);
    ptx_diagnostics_sort(list);
    ck_assert_uint_eq(ptx_diagnostics_count(list), 3);
    for (size_t i = 0; i < 3; i++)
        ck_assert_uint_eq(ptx_diagnostics_at(list, i)->location.line, 5 + i);
    const ptx_diagnostic *last = ptx_diagnostics_at(list, 2);
    ck_assert_str_eq(last->location.file, "k.ptx");
    ck_assert_str_eq(last->function, "k");
    ck_assert_str_eq(last->excerpt, "add.f32 r, r, 1;");
    ck_assert_uint_eq(last->location.column, 15);
    ck_assert_ptr_null(ptx_diagnostics_at(list, 3));
    ptx_diagnostics_free(list);
}
END_TEST

START_TEST(those_over_the_limit_are_only_counted) {
    ptx_diagnostics *list = new_diagnostics();
    ptx_diagnostics_set_limit(list, 1);
    ck_assert_int_eq(check_into(three_errors, NULL, list), PTX_ERROR_INVALID);
    ck_assert_uint_eq(ptx_diagnostics_count(list), 1);
    ck_assert_uint_eq(ptx_diagnostics_total(list, PTX_SEVERITY_ERROR), 3);
    ptx_diagnostics_clear(list);
    ck_assert_uint_eq(ptx_diagnostics_total(list, PTX_SEVERITY_ERROR), 0);
    ptx_diagnostics_free(list);
}
END_TEST

START_TEST(an_enormous_name_leaves_the_message_short_and_whole) {
    enum {
        LENGTH = 100000
    };
    char *text = calloc(LENGTH + 200, 1);
    char *name = append_text(text, HEADER ".entry k() { bra ");
    memset(name, 'x', LENGTH);
    append_text(name + LENGTH, "; }\n");
    ptx_diagnostics *list = new_diagnostics();
    ck_assert_int_eq(check_into(text, NULL, list), PTX_ERROR_INVALID);
    const ptx_diagnostic *error = ptx_diagnostics_at(list, 0);
    ck_assert_uint_lt(strlen(error->message), 400);
    ck_assert_uint_lt(strlen(error->excerpt), 400);
    ck_assert_ptr_nonnull(strstr(error->message, "x...x"));
    ptx_diagnostics_free(list);
    free(text);
}
END_TEST

START_TEST(a_warning_leaves_the_verdict_alone) {
    ptx_diagnostics *list = new_diagnostics();
    ck_assert_int_eq(check_into(HEADER ".entry k() {\nret.finite; }\n", NULL, list), PTX_OK);
    const ptx_diagnostic *warning = find_diagnostic(list, "modifier-ignored");
    ck_assert_ptr_nonnull(warning);
    ck_assert_int_eq(warning->severity, PTX_SEVERITY_WARNING);
    ck_assert_uint_eq(warning->location.column, 4);
    ptx_diagnostics_free(list);
}
END_TEST

START_TEST(each_code_is_distinct_and_explained) {
    ck_assert_ptr_nonnull(ptx_code_at(0));
    for (size_t i = 0; ptx_code_at(i); i++) {
        ck_assert_uint_gt(strlen(ptx_code_explanation(ptx_code_at(i))), 20);
        for (size_t j = 0; j < i; j++)
            ck_assert_str_ne(ptx_code_at(i), ptx_code_at(j));
    }
    ck_assert_ptr_null(ptx_code_explanation("no-such-code"));
}
END_TEST

static ptx_status check_with(const ptx_allocator *allocator, const void *text) {
    ptx_diagnostics *list = NULL;
    ptx_status status = ptx_diagnostics_new(allocator, &list);
    if (status == PTX_OK)
        status = check_into(text, allocator, list);
    ptx_diagnostics_free(list);
    return status;
}

START_TEST(reporting_survives_each_failed_allocation) {
    fail_each_allocation(check_with, three_errors);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, diagnostics_outlive_their_module_and_sort_by_place);
    tcase_add_test(tests, those_over_the_limit_are_only_counted);
    tcase_add_test(tests, an_enormous_name_leaves_the_message_short_and_whole);
    tcase_add_test(tests, a_warning_leaves_the_verdict_alone);
    tcase_add_test(tests, each_code_is_distinct_and_explained);
    tcase_add_test(tests, reporting_survives_each_failed_allocation);
    return "diagnostics";
}
