/* Any allocation may fail. An arena hides most of them in its chunks, so each test runs with many
 * amounts of padding, which moves the end of a chunk to a different call each time. */
#include "fixture.h"
#include "sampler.h"

enum {
    PADDINGS = 128,
    PADDING_STEP = 136
};

static ptx_status start_padded(const ptx_allocator *allocator, int run, ptx_module **made) {
    static const char zeros[PADDINGS * PADDING_STEP];
    ptx_status status = ptx_module_new(allocator, made);
    if (status == PTX_OK)
        status = ptx_builder_new(*made, NULL, found, &b);
    if (status == PTX_OK)
        (void)ptx_packed(b, PTX_B8, zeros, 1 + (size_t)run * PADDING_STEP);
    return status;
}

static ptx_status build(const ptx_allocator *allocator, const void *run) {
    ptx_module *made = NULL;
    ptx_status status = start_padded(allocator, *(const int *)run, &made);
    if (status == PTX_OK) {
        build_sampler(b);
        status = ptx_builder_finish(b);
        ck_assert_int_ne(status, PTX_ERROR_INVALID);
    }
    ptx_module_free(made);
    return status;
}

static ptx_status copy_and_edit(const ptx_allocator *allocator, const void *run) {
    const char *name = "the$20sampler";
    ptx_module *made = NULL;
    ptx_status status = start_padded(allocator, *(const int *)run, &made);
    if (status == PTX_OK) {
        ptx_edit_copy(b, module, &name, 1);
        const ptx_function *copy = ptx_module_find_function(made, name);
        for (const ptx_statement *s = ptx_function_body(copy); s; s = ptx_statement_next(s)) {
            ptx_edit_before(b, s);
            ptx_guard_next(b, ptx_operand_value(b, ptx_instruction_guard(s)));
            ptx_mov_u32(b, ptx_new_u32(b), 0);
        }
        ptx_edit_rename(b, ptx_function_symbol(copy), "renamed");
        status = ptx_builder_finish(b);
    }
    ptx_module_free(made);
    return status;
}

static ptx_status report_a_mistake(const ptx_allocator *allocator, const void *unused) {
    (void)unused;
    ptx_diagnostics *list = NULL;
    ptx_module *made = NULL;
    ptx_status status = ptx_diagnostics_new(allocator, &list);
    if (status == PTX_OK)
        status = ptx_module_new(allocator, &made);
    if (status == PTX_OK)
        status = ptx_builder_new(made, NULL, list, &b);
    if (status == PTX_OK) {
        ptx_begin_entry(b, "unended");
        status = ptx_builder_finish(b);
    }
    ptx_module_free(made);
    ptx_diagnostics_free(list);
    return status;
}

START_TEST(building_survives_each_failure) {
    for (int run = 0; run < PADDINGS; run++)
        fail_each_allocation(build, &run);
}

START_TEST(editing_survives_each_failure) {
    start_module();
    build_sampler(b);
    (void)finished_text();
    for (int run = 0; run < PADDINGS; run += 4)
        fail_each_allocation(copy_and_edit, &run);
}

START_TEST(reporting_survives_each_failure) {
    fail_each_allocation(report_a_mistake, NULL);
}

START_TEST(a_builder_that_could_not_be_made_is_harmless) {
    ck_assert_int_eq(ptx_builder_new(NULL, NULL, NULL, &b), PTX_ERROR_ARGUMENT);
    build_sampler(b);
    ptx_edit_at_end(b, NULL);
    ptx_edit_remove(b, NULL);
    ptx_edit_rename(b, NULL, NULL);
    ptx_edit_copy(b, NULL, NULL, 0);
    ck_assert_int_eq(ptx_builder_finish(b), PTX_ERROR_ARGUMENT);
}

const char *test_suite(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, building_survives_each_failure);
    tcase_add_test(tests, editing_survives_each_failure);
    tcase_add_test(tests, reporting_survives_each_failure);
    tcase_add_test(tests, a_builder_that_could_not_be_made_is_harmless);
    return "builder memory";
}
