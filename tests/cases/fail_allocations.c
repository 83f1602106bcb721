/* Reads, validates and lints each file that test_cases.py has put in the current folder, with each
 * allocation failing in turn. */
#include "harness.h"

#include <glob.h>

static ptx_status examine(const ptx_allocator *allocator, const void *path) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    ptx_diagnostics *list = NULL;
    ptx_module *module = NULL;
    ptx_status status = ptx_diagnostics_new(allocator, &list);
    if (status == PTX_OK)
        status = ptx_read_file(path, &options, list, &module);
    if (status != PTX_ERROR_MEMORY)
        status = ptx_validate(module, NULL, list);
    if (status == PTX_OK)
        status = ptx_lint(module, NULL, list);
    ptx_module_free(module);
    ptx_diagnostics_free(list);
    return status;
}

START_TEST(each_file_survives_failed_allocations) {
    glob_t files;
    ck_assert_int_eq(glob("*.ptx", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        fail_each_allocation(examine, files.gl_pathv[i]);
    globfree(&files);
}

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, each_file_survives_failed_allocations);
    return "failed allocations";
}
