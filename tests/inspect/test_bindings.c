/* The contracts of the calls. tests/ptxtool compiles and runs what they write. */
#include "harness.h"

static const char text[] = HEADER ".shared .b32 tile;\n"
                                  ".func f() { st.shared.b32 [tile], 0; }\n"
                                  ".entry a$b(.param .u32 n) { call f; }\n"
                                  ".entry a_b() { ret; }\n";

static bool count_bytes(void *total, const char *bytes, size_t length) {
    (void)bytes;
    *(size_t *)total += length;
    return true;
}

static ptx_status bind(const ptx_module *module, const char *prefix, size_t *written) {
    ptx_bindings_options options = {sizeof options, prefix, true};
    return ptx_write_bindings(module, &options, (ptx_writer){count_bytes, written});
}

static const char *const bad_prefixes[] = {"", "1a", "_a", "a-b", "a*/", "ptx", "PTX_x"};

START_TEST(a_bad_prefix_is_refused) {
    ptx_module *module = read_text(text);
    size_t written = 0;
    ck_assert_int_eq(bind(module, bad_prefixes[_i], &written), PTX_ERROR_ARGUMENT);
    ck_assert_uint_eq(written, 0);
    ptx_module_free(module);
}
END_TEST

START_TEST(syntax_errors_give_nothing) {
    const char broken[] = HEADER ".entry k(.param .u32 n, ?) { ret; }";
    ptx_module *module = NULL;
    size_t written = 0;
    ck_assert_int_eq(ptx_read(broken, sizeof broken, NULL, NULL, &module), PTX_ERROR_INVALID);
    ck_assert_int_eq(bind(module, NULL, &written), PTX_ERROR_INVALID);
    ck_assert_uint_eq(written, 0);
    ptx_module *extracted = module;
    ck_assert_int_eq(ptx_extract(module, (const char *[]){"k"}, 1, NULL, &extracted),
                     PTX_ERROR_INVALID);
    ck_assert_ptr_null(extracted);
    ptx_module_free(module);
}
END_TEST

static ptx_status extract_and_bind(const ptx_allocator *allocator, const void *context) {
    (void)context;
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    ptx_module *module = NULL;
    ptx_module *extracted = NULL;
    size_t written = 0;
    ptx_status status = ptx_read(text, sizeof text, &options, NULL, &module);
    if (status == PTX_OK)
        status = ptx_extract(module, (const char *[]){"a$b", "a_b"}, 2, NULL, &extracted);
    ptx_module_free(module);
    if (status == PTX_OK)
        status = bind(extracted, NULL, &written);
    ptx_module_free(extracted);
    ck_assert(status == PTX_ERROR_MEMORY || (status == PTX_OK && written));
    return status;
}

START_TEST(each_allocation_may_fail) {
    fail_each_allocation(extract_and_bind, NULL);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, a_bad_prefix_is_refused, 0, COUNT(bad_prefixes));
    tcase_add_test(tests, syntax_errors_give_nothing);
    tcase_add_test(tests, each_allocation_may_fail);
    return "bindings";
}
