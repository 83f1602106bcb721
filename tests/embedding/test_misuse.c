/* A call that breaks its contract says how, where it has a list to say it in. */
#include "harness.h"

#include <string.h>

static ptx_diagnostics *found;
static ptx_module *module;
static ptx_builder *builder;

static void start(void) {
    found = new_diagnostics();
    module = read_text(HEADER ".entry k() { ret; }\n");
}

static void stop(void) {
    ptx_diagnostics_free(found);
    ptx_module_free(module);
}

static void assert_said(ptx_status status, ptx_status expected, const char *words) {
    ck_assert_int_eq(status, expected);
    const ptx_diagnostic *error = find_diagnostic(found, "api-misuse");
    ck_assert_msg(error && strstr(error->message, words), "nothing says \"%s\"", words);
    ptx_diagnostics_clear(found);
}

static void assert_refused(ptx_status status, const char *words) {
    assert_said(status, PTX_ERROR_ARGUMENT, words);
}

START_TEST(options_need_their_size) {
    ptx_device *device = NULL;
    assert_refused(ptx_builder_new(module, &(ptx_builder_options){0}, found, &builder),
                   "PTX_INIT(ptx_builder_options)");
    ptx_module *read = NULL;
    assert_refused(ptx_read("", 0, &(ptx_read_options){0}, found, &read),
                   "PTX_INIT(ptx_read_options)");
    assert_refused(ptx_validate(module, &(ptx_validate_options){0}, found),
                   "PTX_INIT(ptx_validate_options)");
    assert_refused(ptx_lint(module, &(ptx_lint_options){0}, found), "PTX_INIT(ptx_lint_options)");
    assert_refused(ptx_device_open(&(ptx_device_options){0}, found, &device),
                   "PTX_INIT(ptx_device_options)");

    ptx_listing *listing = NULL;
    ck_assert_int_eq(ptx_list_functions(module, &listing), PTX_OK);
    assert_refused(
        ptx_check_launch(ptx_listing_at(listing, 0), &(ptx_launch_config){0}, NULL, 0, found),
        "PTX_INIT(ptx_launch_config)");
    ptx_listing_free(listing);
}

START_TEST(a_number_is_no_target_or_version) {
    ptx_builder_options options = PTX_INIT(ptx_builder_options);
    options.version = 80;
    assert_refused(ptx_builder_new(module, &options, found, &builder), "PTX_ISA(8, 0)");
    options.target = (ptx_target)120;
    assert_refused(ptx_builder_new(module, &options, found, &builder), "PTX_SM_80");
}

START_TEST(an_unknown_rule_is_named) {
    const ptx_lint_switch switches[] = {{"all", true}, {"unused", false}};
    ptx_lint_options options = PTX_INIT(ptx_lint_options);
    options.switches = switches;
    options.switch_count = 2;
    assert_said(ptx_lint(module, &options, found), PTX_ERROR_NOT_FOUND, "\"unused\"");
}

START_TEST(a_module_takes_one_builder_at_a_time) {
    ck_assert_int_eq(ptx_builder_new(module, NULL, found, &builder), PTX_OK);
    assert_said(ptx_builder_new(module, NULL, found, &builder), PTX_ERROR_INVALID,
                "another builder");
}

START_TEST(a_forgotten_finish_is_named) {
    ck_assert_int_eq(ptx_builder_new(module, NULL, found, &builder), PTX_OK);
    assert_said(ptx_validate(module, NULL, found), PTX_ERROR_INVALID, "ptx_builder_finish");
    ck_assert_int_eq(ptx_builder_finish(builder), PTX_OK);
    ck_assert_int_eq(ptx_validate(module, NULL, found), PTX_OK);
}

const char *test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_test(tests, options_need_their_size);
    tcase_add_test(tests, a_number_is_no_target_or_version);
    tcase_add_test(tests, an_unknown_rule_is_named);
    tcase_add_test(tests, a_module_takes_one_builder_at_a_time);
    tcase_add_test(tests, a_forgotten_finish_is_named);
    return "misuse";
}
