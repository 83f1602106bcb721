#include "fixture.h"

#include "jit/gpu/cuda_abi.h"

#include <string.h>

#define X(name, ...) ptxi_cu_result name(__VA_ARGS__);
PTXI_CUDA_FUNCTIONS(X)
#undef X

static struct CUctx_st *current_context(void) {
    struct CUctx_st *context = NULL;
    ck_assert_uint_eq(cuCtxGetCurrent(&context), 0);
    return context;
}

static ptx_status open_path(const char *path, int ordinal) {
    ptx_device_options options = PTX_INIT(ptx_device_options);
    options.driver_path = path;
    options.ordinal = ordinal;
    return ptx_device_open(&options, found, &device);
}

START_TEST(takes_the_primary_context_where_none_is_current) {
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ck_assert_int_eq(faulty_cuda.held, 1);
    ck_assert_ptr_null(current_context());
    const ptx_device_info *info = ptx_device_describe(device);
    ck_assert_str_eq(info->name, "libptx CPU device");
    ck_assert_int_eq(info->arch, PTX_SM_90);
    ck_assert_uint_eq(info->driver_version, 12040);
    ck_assert_uint_eq(info->max_shared_bytes, 227 * 1024);
    ck_assert(!info->is_cpu);
}
END_TEST

START_TEST(takes_the_current_context_and_leaves_it_current) {
    struct CUctx_st *own = NULL;
    ck_assert(!cuInit(0) && !cuDevicePrimaryCtxRetain(&own, 0) && !cuCtxPushCurrent_v2(own));
    faulty_cuda.failing_name = "cuDevicePrimaryCtxRetain";
    faulty_cuda.failure = 1;
    ck_assert_int_eq(load_text(HOPPER ".entry k() { ret; }"), PTX_OK);
    ck_assert_ptr_eq(ptx_device_describe(device)->context, own);
    ck_assert_ptr_eq(current_context(), own);
    faulty_cuda.held -= 2;
}
END_TEST

START_TEST(says_which_targets_it_runs) {
    open_back_end(_i);
    ck_assert(ptx_device_runs(device, PTX_SM_80) && ptx_device_runs(device, PTX_SM_90A));
    ck_assert(!ptx_device_runs(device, PTX_SM_100));
}
END_TEST

static const int versions[][2] = {{11000, 700}, {11080, 708}, {12000, 800}, {12050, 805},
                                  {12060, 805}, {12080, 807}, {12090, 808}, {13020, 902}};

START_TEST(knows_the_newest_isa_of_each_driver) {
    faulty_cuda.driver_version = versions[_i][0];
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ck_assert_int_eq(ptx_device_describe(device)->max_version, versions[_i][1]);
}
END_TEST

START_TEST(the_newest_isa_is_one_that_can_be_written) {
    faulty_cuda.driver_version = 19000;
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ck_assert_int_eq(ptx_device_describe(device)->max_version, ptx_isa_newest_version());
}
END_TEST

START_TEST(a_gpu_newer_than_the_library_still_loads) {
    faulty_cuda.capability = 990;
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
    {FAULTY_CUDA ".missing", 0, 0, PTX_ERROR_NO_DRIVER, "no-driver", ".missing"},
    {OLD_CUDA, 0, 0, PTX_ERROR_NO_DRIVER, "driver-too-old", "older than CUDA 11.0"},
    {FAULTY_CUDA, 0, 34, PTX_ERROR_NO_DRIVER, "stub-driver", "stub"},
    {FAULTY_CUDA, 0, 100, PTX_ERROR_NO_DEVICE, "no-device", "no GPU"},
    {FAULTY_CUDA, 3, 0, PTX_ERROR_NO_DEVICE, "no-device", "number 3"},
    {FAULTY_CUDA, 0, 12345, PTX_ERROR_NO_DRIVER, "driver-call",
     "cuInit failed with an unknown error (12345)"},
};

START_TEST(each_reason_for_no_gpu_has_its_own_message) {
    faulty_cuda.failing_name = refusals[_i].from_init ? "cuInit" : NULL;
    faulty_cuda.failure = refusals[_i].from_init;
    ck_assert_int_eq(open_path(refusals[_i].path, refusals[_i].ordinal), refusals[_i].status);
    ck_assert_ptr_null(device);
    expect_only(refusals[_i].code, refusals[_i].words);
}
END_TEST

START_TEST(copies_to_and_from_device_memory) {
    open_back_end(_i);
    ptx_device_address address = 0;
    char back[6] = "";
    ck_assert_int_eq(ptx_device_allocate(device, 2 * sizeof back, found, &address), PTX_OK);
    ck_assert_int_eq(ptx_device_write(device, address, "hello", sizeof back, found), PTX_OK);
    ck_assert_int_eq(ptx_device_copy(device, address + 6, address, sizeof back, found), PTX_OK);
    ck_assert_int_eq(ptx_device_read(device, back, address + 7, sizeof back - 1, found), PTX_OK);
    ck_assert_str_eq(back, "ello");
    ck_assert_int_ne(ptx_device_read(device, back, address + 7, sizeof back, found), PTX_OK);
    ptx_device_release(device, address);
}
END_TEST

START_TEST(a_call_that_the_driver_lacks_is_named) {
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ck_assert_int_eq(ptx_device_copy(device, 8, 16, 1, found), PTX_ERROR_DRIVER);
    expect_only("driver-too-old", "lacks cuMemcpyDtoD");
}
END_TEST

START_TEST(no_bytes_need_no_memory) {
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ptx_device_address address = 1;
    ck_assert_int_eq(ptx_device_allocate(device, 0, found, &address), PTX_OK);
    ck_assert_uint_eq(address, 0);
    ck_assert_int_eq(ptx_device_write(device, address, NULL, 0, found), PTX_OK);
    ptx_device_release(device, address);
}
END_TEST

START_TEST(a_fault_in_a_kernel_says_that_cuda_is_lost) {
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    faulty_cuda.failing_name = "cuCtxSynchronize";
    faulty_cuda.failure = 700;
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
    use_devices(tests);
    tcase_add_test(tests, takes_the_primary_context_where_none_is_current);
    tcase_add_test(tests, takes_the_current_context_and_leaves_it_current);
    tcase_add_loop_test(tests, knows_the_newest_isa_of_each_driver, 0, COUNT(versions));
    tcase_add_test(tests, a_gpu_newer_than_the_library_still_loads);
    tcase_add_loop_test(tests, each_reason_for_no_gpu_has_its_own_message, 0, COUNT(refusals));
    tcase_add_loop_test(tests, copies_to_and_from_device_memory, 0, BACK_ENDS);
    tcase_add_loop_test(tests, says_which_targets_it_runs, 0, BACK_ENDS);
    tcase_add_test(tests, a_call_that_the_driver_lacks_is_named);
    tcase_add_test(tests, the_newest_isa_is_one_that_can_be_written);
    tcase_add_test(tests, no_bytes_need_no_memory);
    tcase_add_test(tests, a_fault_in_a_kernel_says_that_cuda_is_lost);
    tcase_add_test(tests, null_is_refused_or_ignored);
    return "device";
}
