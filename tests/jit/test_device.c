#include "fixture.h"

#include <string.h>

static ptx_status open_path(const char *path, int ordinal) {
    ptx_device_options options = PTX_INIT(ptx_device_options);
    options.driver_path = path;
    options.ordinal = ordinal;
    return ptx_device_open(&options, found, &device);
}

START_TEST(takes_the_primary_context_where_none_is_current) {
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    const char *start = "cuInit cuCtxGetCurrent cuDeviceGet cuDevicePrimaryCtxRetain ";
    ck_assert_mem_eq(fake_cuda.trace, start, strlen(start));
    ck_assert_int_eq(fake_cuda.depth, 0);
    const ptx_device_info *info = ptx_device_describe(device);
    ck_assert_str_eq(info->name, "Test Double");
    ck_assert_int_eq(info->arch, PTX_SM_90);
    ck_assert_uint_eq(info->driver_version, 12040);
}
END_TEST

START_TEST(takes_the_current_context_and_leaves_it_current) {
    const char callers_context = 0;
    fake_cuda.stack[fake_cuda.depth++] = &callers_context;
    ck_assert_int_eq(load_text(HOPPER ".entry k() { ret; }"), PTX_OK);
    ck_assert_ptr_eq(ptx_device_describe(device)->context, &callers_context);
    ck_assert_ptr_null(strstr(fake_cuda.trace, "Primary"));
    ck_assert_int_eq(fake_cuda.depth--, 1);
    ck_assert_ptr_eq(fake_cuda.stack[0], &callers_context);
}
END_TEST

static const int versions[][2] = {{11000, 700}, {11080, 708}, {12000, 800}, {12050, 805},
                                  {12060, 805}, {12080, 807}, {12090, 808}, {13020, 902}};

START_TEST(knows_the_newest_isa_of_each_driver) {
    fake_cuda.driver_version = versions[_i][0];
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ck_assert_int_eq(ptx_device_describe(device)->max_version, versions[_i][1]);
}
END_TEST

START_TEST(a_gpu_newer_than_the_library_still_loads) {
    fake_cuda.capability = 990;
    ck_assert_int_eq(load_text(HOPPER ".entry k() { ret; }"), PTX_OK);
    ck_assert_int_eq(ptx_device_describe(device)->arch, PTX_TARGET_NONE);
}
END_TEST

static const struct {
    const char *path;
    int ordinal;
    unsigned from_init;
    ptx_status status;
    const char *code;
    const char *words;
} refusals[] = {
    {FAKE_CUDA ".missing", 0, 0, PTX_ERROR_NO_DRIVER, "no-driver", ".missing"},
    {OLD_CUDA, 0, 0, PTX_ERROR_NO_DRIVER, "driver-too-old", "older than CUDA 11.0"},
    {FAKE_CUDA, 0, 34, PTX_ERROR_NO_DRIVER, "stub-driver", "stub"},
    {FAKE_CUDA, 0, 100, PTX_ERROR_NO_DEVICE, "no-device", "no GPU"},
    {FAKE_CUDA, 3, 0, PTX_ERROR_NO_DEVICE, "no-device", "number 3"},
    {FAKE_CUDA, 0, 803, PTX_ERROR_NO_DRIVER, "driver-call",
     "cuInit failed with an unknown error (803)"},
};

START_TEST(each_reason_for_no_gpu_has_its_own_message) {
    fake_cuda.failing_name = refusals[_i].from_init ? "cuInit" : NULL;
    fake_cuda.failure = refusals[_i].from_init;
    ck_assert_int_eq(open_path(refusals[_i].path, refusals[_i].ordinal), refusals[_i].status);
    ck_assert_ptr_null(device);
    expect_only(refusals[_i].code, refusals[_i].words);
}
END_TEST

START_TEST(copies_to_and_from_device_memory) {
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ptx_device_address address = 0;
    char back[6] = "";
    ck_assert_int_eq(ptx_device_allocate(device, sizeof back, found, &address), PTX_OK);
    ck_assert_int_eq(ptx_device_write(device, address, "hello", sizeof back, found), PTX_OK);
    ck_assert_int_eq(ptx_device_read(device, back, address + 1, sizeof back - 1, found), PTX_OK);
    ck_assert_str_eq(back, "ello");
    ptx_device_release(device, address);
}
END_TEST

START_TEST(no_bytes_need_no_memory) {
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ptx_device_address address = 1;
    ck_assert_int_eq(ptx_device_allocate(device, 0, found, &address), PTX_OK);
    ck_assert_uint_eq(address, 0);
    ck_assert_int_eq(ptx_device_write(device, address, NULL, 0, found), PTX_OK);
    ptx_device_release(device, address);
    ck_assert_ptr_null(strstr(fake_cuda.trace, "cuMem"));
}
END_TEST

START_TEST(a_fault_in_a_kernel_says_that_cuda_is_lost) {
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    fake_cuda.failing_name = "cuCtxSynchronize";
    fake_cuda.failure = 700;
    ck_assert_int_eq(ptx_device_synchronize(device, found), PTX_ERROR_DRIVER);
    ck_assert_ptr_nonnull(strstr(ptx_diagnostics_at(found, 0)->help, "cannot use CUDA again"));
}
END_TEST

START_TEST(null_is_refused_or_ignored) {
    ptx_device_address address = 0;
    ck_assert_int_eq(ptx_device_open(NULL, NULL, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_device_allocate(NULL, 1, NULL, &address), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_device_read(NULL, &address, 0, 1, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_device_synchronize(NULL, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_load(NULL, NULL, NULL, &program), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_launch(NULL, "k", NULL, NULL, 0, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_ptr_null(ptx_device_describe(NULL));
    ck_assert_ptr_null(ptx_program_find_kernel(NULL, "k"));
    ptx_device_release(NULL, 1);
}
END_TEST

const char *test_suite(TCase *tests) {
    use_fake_driver(tests);
    tcase_add_test(tests, takes_the_primary_context_where_none_is_current);
    tcase_add_test(tests, takes_the_current_context_and_leaves_it_current);
    tcase_add_loop_test(tests, knows_the_newest_isa_of_each_driver, 0, COUNT(versions));
    tcase_add_test(tests, a_gpu_newer_than_the_library_still_loads);
    tcase_add_loop_test(tests, each_reason_for_no_gpu_has_its_own_message, 0, COUNT(refusals));
    tcase_add_test(tests, copies_to_and_from_device_memory);
    tcase_add_test(tests, no_bytes_need_no_memory);
    tcase_add_test(tests, a_fault_in_a_kernel_says_that_cuda_is_lost);
    tcase_add_test(tests, null_is_refused_or_ignored);
    return "device";
}
