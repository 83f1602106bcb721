/* A module that one builder after another works on. A finish looks only at what was appended, and
 * must still give the verdict of a full validation. */
#include "harness.h"

#include <string.h>

static ptx_module *module;

static ptx_builder *start(void) {
    ptx_builder *b = NULL;
    ck_assert_int_eq(ptx_builder_new(module, NULL, NULL, &b), PTX_OK);
    return b;
}

/* Finishes, and checks that the module's text gets the same verdict. */
static ptx_status finish(ptx_builder *b) {
    ptx_status status = ptx_builder_finish(b);
    char *text = NULL;
    if (ptx_render_string(module, PTX_STYLE_COMPACT, NULL, &text) != PTX_OK)
        return status;
    ptx_module *again = read_text(text);
    ck_assert_int_eq(ptx_validate(again, NULL, NULL), status);
    ptx_module_free(again);
    ptx_string_free(text);
    return status;
}

static ptx_status add_kernel(const char *name, const char *body) {
    ptx_builder *b = start();
    ptx_begin_entry(b, name);
    ptx_emit_text(b, body, NULL, 0);
    ptx_end_function(b);
    return finish(b);
}

static void free_module(void) {
    ptx_module_free(module);
}

START_TEST(an_appended_kernel_is_judged_with_what_it_reaches) {
    module = read_text(HEADER ".func f { .shared .b8 tile[40000]; ret; }");
    ck_assert_int_eq(add_kernel("a", "call f;"), PTX_OK);
    ck_assert_int_eq(add_kernel("b", ".shared .b8 own[9000]; call f;"), PTX_OK);
    ck_assert_int_eq(add_kernel("c", ".shared .b8 own[10000]; call f;"), PTX_ERROR_INVALID);
    ck_assert_int_eq(add_kernel("d", "ret;"), PTX_ERROR_INVALID);
}

START_TEST(constant_memory_is_summed_over_every_finish) {
    module = read_text(HEADER);
    static const char *const names[] = {"a", "b", "c"};
    for (int i = 0; i < COUNT(names); i++) {
        ptx_builder *b = start();
        ptx_declare_array(b, names[i], PTX_CONST, PTX_B8, 30000, 0);
        ck_assert_int_eq(finish(b), i < 2 ? PTX_OK : PTX_ERROR_INVALID);
    }
}

START_TEST(a_name_from_an_earlier_finish_is_taken) {
    module = read_text(HEADER);
    ck_assert_int_eq(add_kernel("k", "ret;"), PTX_OK);
    ck_assert_int_eq(add_kernel("k", "ret;"), PTX_ERROR_INVALID);
}

START_TEST(removing_a_callee_from_an_earlier_finish_is_noticed) {
    module = read_text(HEADER ".func f { ret; }");
    ck_assert_int_eq(add_kernel("k", "call f;"), PTX_OK);
    ptx_builder *b = start();
    ptx_edit_remove(b, ptx_symbol_statement(ptx_module_find_symbol(module, "f")));
    ck_assert_int_eq(finish(b), PTX_ERROR_INVALID);
}

START_TEST(a_kernel_can_be_replaced_again_and_again) {
    module = read_text(HEADER ".entry k { ret; }");
    for (int i = 0; i < 50; i++) {
        ptx_builder *b = start();
        ptx_edit_remove(b, ptx_symbol_statement(ptx_module_find_symbol(module, "k")));
        ptx_begin_entry(b, "k");
        ptx_new_parameter(b, PTX_U32, NULL);
        ptx_end_function(b);
        ck_assert_int_eq(finish(b), PTX_OK);
    }
    ck_assert_ptr_null(ptx_function_next(ptx_module_functions(module)));
}

START_TEST(an_empty_edit_keeps_a_padded_register_name_valid) {
    module = read_text(HEADER ".entry k { .reg .b32 t<11>; mov.b32 t010, 1; }");
    ck_assert_int_eq(finish(start()), PTX_OK);
}

const char *test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_module);
    tcase_add_test(tests, an_appended_kernel_is_judged_with_what_it_reaches);
    tcase_add_test(tests, constant_memory_is_summed_over_every_finish);
    tcase_add_test(tests, a_name_from_an_earlier_finish_is_taken);
    tcase_add_test(tests, removing_a_callee_from_an_earlier_finish_is_noticed);
    tcase_add_test(tests, a_kernel_can_be_replaced_again_and_again);
    tcase_add_test(tests, an_empty_edit_keeps_a_padded_register_name_valid);
    return "repeated edits";
}
