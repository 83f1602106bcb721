#include "fixture.h"

#include <string.h>

/* The first writes its parameters and the shape of its launch to `seen`. */
static const char kernels[] =
    HOPPER ".global .align 8 .u32 seen[8];\n"
           ".entry scale(.param .u32 n, .param .u64 data, .param .align 4 .b8 pair[8]) {\n"
           "    .reg .b32 r<8>; .reg .b64 d;\n"
           "    ld.param.b32 r0, [n]; ld.param.b64 d, [data]; mov.b64 {r1, r2}, d; ld.param.b32 "
           "r3, [pair+4];\n"
           "    mov.u32 r4, %nctaid.z; mov.u32 r5, %ntid.y; mov.u32 r6, %dynamic_smem_size; "
           "mov.u32 r7, %cluster_nctarank;\n"
           "    st.global.v2.b32 [seen], {r0, r1}; st.global.v2.b32 [seen+8], {r2, r3};\n"
           "    st.global.v2.b32 [seen+16], {r4, r5}; st.global.v2.b32 [seen+24], {r6, r7};\n"
           "}\n"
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

static const struct {
    uint32_t shared_bytes, cluster;
    bool is_cooperative;
} launches[] = {{128, 0, false}, {100 * 1024, 0, false}, {0, 2, false},
                {0, 16, false},  {0, 0, true},           {0, 2, true}};

/* Much shared memory and a large cluster need the kernel to be opted in, or the stand-in refuses.
 */
START_TEST(the_kernel_sees_its_arguments_and_its_shape) {
    open_back_end(_i % BACK_ENDS);
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    ptx_launch_config config = {.size = sizeof config, .grid = {16, 1, 3}, .block = {32, 2, 1}};
    config.dynamic_shared_bytes = launches[_i / BACK_ENDS].shared_bytes;
    config.cluster.x = launches[_i / BACK_ENDS].cluster;
    config.cooperative = launches[_i / BACK_ENDS].is_cooperative;
    ck_assert_int_eq(ptx_launch(program, "scale", &config, arguments, 3, found), PTX_OK);
    uint32_t seen[8] = {0};
    uint32_t expected[8] = {7,
                            0x3456789A,
                            0x12,
                            0x40200000,
                            3,
                            2,
                            config.dynamic_shared_bytes,
                            config.cluster.x + !config.cluster.x};
    ptx_device_address at = 0;
    ck_assert_int_eq(ptx_program_find_variable(program, "seen", found, &at), PTX_OK);
    ck_assert_int_eq(ptx_device_read(device, seen, at, sizeof seen, found), PTX_OK);
    for (size_t i = 0; i < 8; i++)
        ck_assert_uint_eq(seen[i], expected[i]);
}
END_TEST

START_TEST(occupancy_follows_threads_and_shared_memory) {
    open_back_end(_i);
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    uint32_t blocks = 0;
    ck_assert_int_eq(ptx_program_occupancy(program, "plain", 1024, 0, found, &blocks), PTX_OK);
    ck_assert_uint_eq(blocks, 2);
    ck_assert_int_eq(ptx_program_occupancy(program, "plain", 32, 200 * 1024, found, &blocks),
                     PTX_OK);
    ck_assert_uint_eq(blocks, 1);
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
    {"plain", {32, 0, 0}, {32, 0, 0}, {32, 0, 0}, 0, "16"},
    {"plain", {1, 0, 0}, {32, 0, 0}, {0}, 228 * 1024, "bytes of shared memory"},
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
    open_back_end(_i % BACK_ENDS);
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    int row = _i / BACK_ENDS;
    ptx_launch_config config = {sizeof config,
                                shapes[row].grid,
                                shapes[row].block,
                                shapes[row].cluster,
                                shapes[row].shared_bytes,
                                NULL,
                                false};
    ptx_status status = ptx_launch(program, shapes[row].kernel, &config, NULL, 0, found);
    ck_assert_int_eq(status, shapes[row].words ? PTX_ERROR_ARGUMENT : PTX_OK);
    if (shapes[row].words)
        expect_only("launch-shape", shapes[row].words);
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
    ptx_listing_free(listing);
    ptx_module_free(module);
}
END_TEST

START_TEST(an_unknown_kernel_gets_a_near_name) {
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    ptx_launch_config config = small_launch();
    ck_assert_int_eq(ptx_launch(program, "scael", &config, NULL, 0, found), PTX_ERROR_NOT_FOUND);
    ck_assert_str_eq(find_diagnostic(found, "not-loaded")->help, "did you mean scale?");
}
END_TEST

START_TEST(the_unchecked_launch_leaves_the_verdict_to_the_driver) {
    ck_assert_int_eq(load_text(kernels), PTX_OK);
    ptx_launch_config config = small_launch();
    ck_assert_int_eq(ptx_launch_unchecked(program, "exact", &config, NULL, found),
                     PTX_ERROR_DRIVER);
    expect_only("driver-call", "cuLaunchKernel");
}
END_TEST

const char *test_suite(TCase *tests) {
    use_devices(tests);
    tcase_add_loop_test(tests, the_kernel_sees_its_arguments_and_its_shape, 0,
                        BACK_ENDS * COUNT(launches));
    tcase_add_loop_test(tests, holds_the_shape_to_the_directives_and_the_device, 0,
                        BACK_ENDS * COUNT(shapes));
    tcase_add_test(tests, holds_the_arguments_to_the_signature);
    tcase_add_test(tests, a_32_bit_pointer_is_checked_with_no_device);
    tcase_add_loop_test(tests, occupancy_follows_threads_and_shared_memory, 0, BACK_ENDS);
    tcase_add_test(tests, an_unknown_kernel_gets_a_near_name);
    tcase_add_test(tests, the_unchecked_launch_leaves_the_verdict_to_the_driver);
    return "launch";
}
