/* ptx_link as a call. test_link.py has its rules. */
#include "harness.h"

#include <string.h>

static const char *const texts[] = {
    HEADER
    ".file 1 \"a.cu\"\n.extern .func f(.param .b32 x); .extern .global .u32 g; .global .u32 own;\n"
    ".visible .entry k { .loc 1 2 3\n st.global.u32 [g], 1; st.global.u32 [own], 1; call f, (1); }",
    HEADER ".file 1 \"b.cu\"\n.global .u32 own; .visible .global .u32 g = 5;\n"
           ".visible .func f(.param .b32 x) { .loc 1 4 5\n st.global.u32 [own], 2; }"};

static ptx_status link_both(const ptx_allocator *allocator, const void *modules) {
    ptx_link_options options = {sizeof options, .allocator = allocator};
    ptx_module *linked = NULL;
    ptx_status status = ptx_link(modules, 2, &options, NULL, &linked);
    ck_assert_int_eq(linked != NULL, status == PTX_OK);
    ptx_module_free(linked);
    return status;
}

START_TEST(any_allocation_may_fail) {
    ptx_module *modules[] = {read_text(texts[0]), read_text(texts[1])};
    fail_each_allocation(link_both, modules);
    ptx_module_free(modules[0]);
    ptx_module_free(modules[1]);
}
END_TEST

START_TEST(the_result_outlives_its_inputs) {
    ptx_module *modules[] = {read_text(texts[0]), read_text(texts[1])};
    ptx_module *linked = NULL;
    char *text = NULL;
    ck_assert_int_eq(ptx_link((const ptx_module *const *)modules, 2, NULL, NULL, &linked), PTX_OK);
    ptx_module_free(modules[0]);
    ptx_module_free(modules[1]);
    ck_assert_int_eq(ptx_render_string(linked, PTX_STYLE_COMPACT, NULL, &text), PTX_OK);
    ck_assert(strstr(text, ".file 2 \"b.cu\"") &&
              strstr(text, ".loc 2 4 5\nst.global.u32 [own$1],2;"));
    ptx_string_free(text);
    ptx_module_free(linked);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, any_allocation_may_fail);
    tcase_add_test(tests, the_result_outlives_its_inputs);
    return "link";
}
