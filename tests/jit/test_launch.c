#include "fixture.h"

#include <string.h>

static const char kernels[] =
    HOPPER ".entry scale(.param .u32 n, .param .u64 data, .param .align 4 .b8 pair[8]) { ret; }\n"
           ".entry plain() { ret; }\n"
           ".entry exact() .reqntid 16, 8 { ret; }\n"
           ".entry bounded() .maxntid 16, 16 { ret; }\n"
           ".entry paired() .reqnctapercluster 2 { ret; }\n"
           ".entry grouped() .explicitcluster .maxclusterrank 4 { ret; }\n";

static const uint32_t count = 7;
static const uint64_t address = 0x123456789A;
static const float pair[2] = {1.5F, 2.5F};
static const ptx_argument arguments[] = {PTX_ARGUMENT(count), PTX_ARGUMENT(address),
                                         PTX_ARGUMENT(pair)};

static ptx_launch_config small_launch(void) {
    ptx_launch_config config = PTX_INIT(ptx_launch_config);
    config.grid.x = 4;
    config.block.x = 32;
    return config;
}

static void check_values(const fake_launch *launch) {
    for (int i = 0; i < COUNT(arguments); i++)
        ck_assert_mem_eq(launch->values[i], arguments[i].value, arguments[i].bytes);
}

START_TEST(passes_the_shape_and_a_pointer_to_each_value) {
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    char stream = 0;
    ptx_launch_config config = small_launch();
    config.grid.z = 3;
    config.block.y = 2;
    config.dynamic_shared_bytes = 128;
    config.stream = (struct CUstream_st *)&stream;
    fake_cuda.on_launch = check_values;
    fake_cuda.trace[0] = '\0';
    ck_assert_int_eq(ptx_launch(program, "scale", &config, arguments, 3, found), PTX_OK);
    ck_assert_str_eq(fake_cuda.trace, "cuCtxPushCurrent cuLaunchKernel cuCtxPopCurrent ");
    ck_assert_str_eq(fake_cuda.launch.kernel, "scale");
    ck_assert_mem_eq(fake_cuda.launch.grid, ((unsigned[]){4, 1, 3}), 3 * sizeof(unsigned));
    ck_assert_mem_eq(fake_cuda.launch.block, ((unsigned[]){32, 2, 1}), 3 * sizeof(unsigned));
    ck_assert_uint_eq(fake_cuda.launch.shared_bytes, 128);
    ck_assert_ptr_eq(fake_cuda.launch.stream, &stream);
}
END_TEST

static const struct {
    const char *kernel;
    ptx_dim3 grid, block, cluster;
    uint32_t shared_bytes;
    const char *words; /* NULL where it launches. */
} shapes[] = {
    {"plain", {0, 0, 0}, {32, 0, 0}, {0}, 0, "x must be from 1"},
    {"plain", {1, 65536, 0}, {32, 0, 0}, {0}, 0, "at most 65535"},
    {"plain", {1, 0, 0}, {0, 0, 0}, {0}, 0, "from 1 to 1024 threads"},
    {"plain", {1, 0, 0}, {1U << 31, 1U << 31, 4}, {0}, 0, "from 1 to 1024 threads"},
    {"plain", {1, 0, 0}, {1, 1, 65}, {0}, 0, "z of at most 64"},
    {"plain", {1, 0, 0}, {FAKE_MAX_THREADS + 1, 0, 0}, {0}, 0, "at 40 registers each"},
    {"plain", {1, 0, 0}, {32, 0, 0}, {0}, FAKE_MAX_SHARED_BYTES, "bytes of shared memory"},
    {"exact", {1, 0, 0}, {16, 8, 0}, {0}, 0, NULL},
    {"exact", {1, 0, 0}, {128, 0, 0}, {0}, 0, ".reqntid of exact demands 16 x 8 x 1"},
    {"bounded", {1, 0, 0}, {256, 0, 0}, {0}, 0, NULL},
    {"bounded", {1, 0, 0}, {257, 0, 0}, {0}, 0, "allows 256 threads"},
    {"paired", {4, 0, 0}, {32, 0, 0}, {0}, 0, NULL},
    {"paired", {3, 0, 0}, {32, 0, 0}, {0}, 0, "clusters of 2 x 1 x 1 do not divide"},
    {"paired", {4, 0, 0}, {32, 0, 0}, {4, 0, 0}, 0, "demands 2 x 1 x 1"},
    {"grouped", {4, 2, 0}, {32, 0, 0}, {2, 2, 0}, 0, NULL},
    {"grouped", {4, 0, 0}, {32, 0, 0}, {0}, 0, ".explicitcluster"},
    {"grouped", {8, 0, 0}, {32, 0, 0}, {8, 0, 0}, 0, "allows 4 blocks"},
};

START_TEST(holds_the_shape_to_the_directives_and_the_device) {
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    ptx_launch_config config = {sizeof config,      shapes[_i].grid,         shapes[_i].block,
                                shapes[_i].cluster, shapes[_i].shared_bytes, NULL};
    ptx_status status = ptx_launch(program, shapes[_i].kernel, &config, NULL, 0, found);
    ck_assert_int_eq(status, shapes[_i].words ? PTX_ERROR_ARGUMENT : PTX_OK);
    ck_assert_str_eq(fake_cuda.launch.kernel, shapes[_i].words ? "" : shapes[_i].kernel);
    if (shapes[_i].words)
        expect_only("launch-shape", shapes[_i].words);
    else
        ck_assert_uint_eq(fake_cuda.launch.cluster[0], shapes[_i].cluster.x);
}
END_TEST

START_TEST(holds_the_arguments_to_the_signature) {
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    ptx_launch_config config = small_launch();
    ck_assert_int_eq(ptx_launch(program, "scale", &config, arguments, 2, found),
                     PTX_ERROR_ARGUMENT);
    expect_only("launch-arguments", "scale takes 3 arguments, but the launch gives 2");
    ptx_diagnostics_clear(found);
    ptx_argument narrow[] = {arguments[0], arguments[0], arguments[2]};
    ck_assert_int_eq(ptx_launch(program, "scale", &config, narrow, 3, found), PTX_ERROR_ARGUMENT);
    expect_only("launch-arguments", "argument 2 of scale has 4 bytes, but data is .u64");
    ptx_diagnostics_clear(found);
    narrow[1] = (ptx_argument){NULL, sizeof address};
    ck_assert_int_eq(ptx_launch(program, "scale", &config, narrow, 3, found), PTX_ERROR_ARGUMENT);
    expect_only("launch-arguments", "has no value");
    ck_assert_str_eq(fake_cuda.launch.kernel, "");
}
END_TEST

START_TEST(a_32_bit_pointer_is_checked_with_no_device) {
    ptx_module *module = read_text(
        ".version 4.0\n.target sm_50\n.address_size 32\n.entry k(.param .u32 data) { ret; }");
    ptx_listing *listing = NULL;
    ck_assert_int_eq(ptx_list_functions(module, &listing), PTX_OK);
    const ptx_signature *kernel = ptx_listing_find(listing, "k");
    ptx_launch_config config = small_launch();
    ck_assert_int_eq(ptx_check_launch(kernel, &config, &arguments[0], 1, found), PTX_OK);
    ck_assert_int_eq(ptx_check_launch(kernel, &config, &arguments[1], 1, found),
                     PTX_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(ptx_diagnostics_at(found, 0)->help, "pointer may have 4 bytes"));
    ck_assert_str_eq(fake_cuda.trace, "");
    ptx_listing_free(listing);
    ptx_module_free(module);
}
END_TEST

START_TEST(much_shared_memory_opts_the_kernel_in) {
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    ptx_launch_config config = small_launch();
    config.dynamic_shared_bytes = 48 * 1024;
    ck_assert_int_eq(ptx_launch(program, "plain", &config, NULL, 0, found), PTX_OK);
    ck_assert_int_eq(fake_cuda.max_dynamic_shared, FAKE_MAX_SHARED_BYTES - FAKE_SHARED_BYTES);
}
END_TEST

START_TEST(an_unknown_kernel_gets_a_near_name) {
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    ptx_launch_config config = small_launch();
    ck_assert_int_eq(ptx_launch(program, "scael", &config, NULL, 0, found), PTX_ERROR_NOT_FOUND);
    ck_assert_str_eq(find_diagnostic(found, "not-loaded")->help, "did you mean scale?");
}
END_TEST

START_TEST(the_unchecked_launch_checks_nothing) {
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    ptx_launch_config config = small_launch();
    ck_assert_int_eq(ptx_launch_unchecked(program, "exact", &config, NULL, found), PTX_OK);
    ck_assert_uint_eq(fake_cuda.launch.block[0], 32);
}
END_TEST

const char *test_suite(TCase *tests) {
    use_fake_driver(tests);
    tcase_add_test(tests, passes_the_shape_and_a_pointer_to_each_value);
    tcase_add_loop_test(tests, holds_the_shape_to_the_directives_and_the_device, 0, COUNT(shapes));
    tcase_add_test(tests, holds_the_arguments_to_the_signature);
    tcase_add_test(tests, a_32_bit_pointer_is_checked_with_no_device);
    tcase_add_test(tests, much_shared_memory_opts_the_kernel_in);
    tcase_add_test(tests, an_unknown_kernel_gets_a_near_name);
    tcase_add_test(tests, the_unchecked_launch_checks_nothing);
    return "launch";
}
