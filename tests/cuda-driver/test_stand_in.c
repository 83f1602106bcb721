/* The stand-in, as a client that is compiled against the toolkit's cuda.h sees it. */
#include "harness.h"

#include <cuda.h>
#include <string.h>

#define OK(call) ck_assert_int_eq((call), CUDA_SUCCESS)

static const char text[] =
    HEADER ".global .u32 seven = 7;\n"
           ".entry add(.param .u64 data, .param .u32 n) { .reg .b64 g; .reg .b32 v;\n"
           "  ld.param.u64 g, [data]; ld.param.u32 v, [n]; red.global.add.u32 [g], v; }\n";

static CUcontext context;
static CUmodule module;
static CUfunction add;
static CUdeviceptr data;
static unsigned amount = 2;
static void *values[] = {&data, &amount};

static void set_up(void) {
    OK(cuInit(0));
    OK(cuCtxCreate(&context, NULL, 0, 0));
    OK(cuModuleLoadData(&module, text));
    OK(cuModuleGetFunction(&add, module, "add"));
    OK(cuMemAlloc(&data, 64));
    OK(cuMemsetD32(data, 0, 16));
}

static void tear_down(void) {
    OK(cuCtxDestroy(context));
}

static unsigned word_at(CUdeviceptr address) {
    unsigned word = 0;
    OK(cuMemcpyDtoH(&word, address, sizeof word));
    return word;
}

static CUresult launch(CUfunction function, CUstream stream) {
    return cuLaunchKernel(function, 2, 1, 1, 5, 1, 1, 0, stream, values, NULL);
}

START_TEST(arguments_come_as_pointers_or_packed) {
    struct {
        CUdeviceptr data;
        unsigned amount;
    } packed = {data, 100};
    size_t size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    OK(launch(add, NULL));
    OK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
    ck_assert_uint_eq(word_at(data), 120);
    ck_assert_int_eq(cuLaunchKernel(add, 1, 1, 1, 1025, 1, 1, 0, NULL, values, NULL),
                     CUDA_ERROR_INVALID_VALUE);
    ck_assert_int_eq(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 64 * 1024, NULL, values, NULL),
                     CUDA_ERROR_INVALID_VALUE);
}
END_TEST

START_TEST(a_library_has_kernels_and_variables) {
    CUlibrary library = NULL;
    CUkernel kernel = NULL;
    CUdeviceptr seven = 0;
    size_t bytes = 0;
    OK(cuLibraryLoadData(&library, text, NULL, NULL, 0, NULL, NULL, 0));
    OK(cuLibraryGetKernel(&kernel, library, "add"));
    OK(cuLibraryGetGlobal(&seven, &bytes, library, "seven"));
    OK(launch((CUfunction)kernel, NULL));
    ck_assert(word_at(data) == 20 && word_at(seven) == 7 && bytes == 4);
    ck_assert_int_eq(cuLibraryGetKernel(&kernel, library, "absent"), CUDA_ERROR_NOT_FOUND);
    OK(cuLibraryUnload(library));
}
END_TEST

START_TEST(a_captured_graph_runs_only_when_it_is_launched) {
    CUstream stream = NULL;
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(launch(add, stream));
    OK(cuMemcpyDtoDAsync(data + 4, data, 4, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiate(&executable, graph, 0));
    OK(cuGraphDestroy(graph));
    ck_assert_uint_eq(word_at(data), 0);
    OK(cuGraphLaunch(executable, stream));
    OK(cuGraphLaunch(executable, stream));
    ck_assert_uint_eq(word_at(data + 4), 40);
    OK(cuGraphExecDestroy(executable));
}
END_TEST

START_TEST(a_graph_follows_its_edges_and_takes_new_arguments) {
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    CUgraphNode kernel = NULL;
    CUgraphNode fill = NULL;
    CUDA_KERNEL_NODE_PARAMS shape = {add, 1, 1, 1, 3, 1, 1, .kernelParams = values};
    CUDA_MEMSET_NODE_PARAMS filling = {data, .value = 1000, .elementSize = 4, .width = 1,
                                       .height = 1};
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddKernelNode(&kernel, graph, NULL, 0, &shape));
    OK(cuGraphAddMemsetNode(&fill, graph, NULL, 0, &filling, context));
    OK(cuGraphAddDependencies(graph, &fill, &kernel, NULL, 1));
    OK(cuGraphInstantiate(&executable, graph, 0));
    amount = 5;
    OK(cuGraphExecKernelNodeSetParams(executable, kernel, &shape));
    amount = 2;
    OK(cuGraphLaunch(executable, NULL));
    ck_assert_uint_eq(word_at(data), 1015);
    OK(cuGraphExecDestroy(executable));
    OK(cuGraphDestroy(graph));
}
END_TEST

START_TEST(kernels_reach_pinned_memory) {
    unsigned *pinned = NULL;
    CUmemorytype type = 0;
    OK(cuMemHostAlloc((void **)&pinned, sizeof *pinned, CU_MEMHOSTALLOC_DEVICEMAP));
    OK(cuMemHostGetDevicePointer(&data, pinned, 0));
    *pinned = 1;
    OK(launch(add, NULL));
    ck_assert_uint_eq(*pinned, 21);
    OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, data));
    ck_assert_int_eq(type, CU_MEMORYTYPE_HOST);
    OK(cuMemFreeHost(pinned));
}
END_TEST

START_TEST(rows_are_copied_by_their_pitch) {
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = "ab.cd.",
                          .srcPitch = 3,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = data,
                          .dstPitch = 2,
                          .WidthInBytes = 2,
                          .Height = 2};
    OK(cuMemcpy2D(&copy));
    ck_assert_uint_eq(word_at(data), 0x64636261);
    ck_assert_int_eq(cuMemcpyHtoD(data + 62, "abc", 3), CUDA_ERROR_INVALID_VALUE);
}
END_TEST

START_TEST(events_are_timed_once_they_are_recorded) {
    CUevent events[2];
    float milliseconds = -1;
    OK(cuEventCreate(&events[0], 0));
    OK(cuEventCreate(&events[1], 0));
    OK(cuEventRecord(events[0], NULL));
    ck_assert_int_eq(cuEventElapsedTime(&milliseconds, events[0], events[1]),
                     CUDA_ERROR_INVALID_HANDLE);
    OK(cuEventRecord(events[1], NULL));
    OK(cuEventElapsedTime(&milliseconds, events[0], events[1]));
    ck_assert(milliseconds >= 0);
}
END_TEST

START_TEST(a_fault_lasts_as_long_as_its_context) {
    data += 2;
    (void)launch(add, NULL);
    ck_assert_int_eq(cuCtxSynchronize(), CUDA_ERROR_MISALIGNED_ADDRESS);
    ck_assert_int_eq(cuMemAlloc(&data, 4), CUDA_ERROR_MISALIGNED_ADDRESS);
    tear_down();
    set_up();
    OK(launch(add, NULL));
}
END_TEST

START_TEST(stale_handles_are_refused) {
    OK(cuModuleUnload(module));
    OK(cuMemFree(data));
    ck_assert_int_eq(launch(add, NULL), CUDA_ERROR_INVALID_HANDLE);
    ck_assert_int_eq(cuMemFree(data), CUDA_ERROR_INVALID_VALUE);
    OK(cuCtxPopCurrent(NULL));
    ck_assert_int_eq(cuMemAlloc(&data, 4), CUDA_ERROR_INVALID_CONTEXT);
}
END_TEST

START_TEST(a_refused_module_is_explained_in_the_log) {
    char log[512] = "";
    CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *options[] = {log, (void *)sizeof log}; // NOLINT(performance-no-int-to-ptr)
    ck_assert_int_eq(
        cuModuleLoadDataEx(&module, HEADER ".entry k { mov.u32 x, 1; }", 2, keys, options),
        CUDA_ERROR_INVALID_PTX);
    ck_assert_ptr_nonnull(strstr(log, "[undeclared]"));
    ck_assert_int_eq(cuModuleLoadData(&module, "\177ELF"), CUDA_ERROR_NOT_SUPPORTED);
}
END_TEST

START_TEST(a_link_gives_an_image_that_loads) {
    char user[] = HEADER
        ".extern .global .u32 seven; .entry copy(.param .u64 data) { .reg .b64 g; .reg .b32 v;\n"
        "ld.param.u64 g, [data]; ld.global.u32 v, [seven]; st.global.u32 [g], v; }";
    char owner[] = HEADER ".visible .global .u32 seven = 7;";
    CUlinkState link = NULL;
    void *image = NULL;
    OK(cuLinkCreate(0, NULL, NULL, &link));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, user, sizeof user, "user", 0, NULL, NULL));
    ck_assert_int_eq(cuLinkComplete(link, &image, NULL), CUDA_ERROR_INVALID_PTX);
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, owner, strlen(owner), NULL, 0, NULL, NULL));
    OK(cuLinkComplete(link, &image, NULL));
    OK(cuModuleLoadData(&module, image));
    OK(cuLinkDestroy(link));
    OK(cuModuleGetFunction(&add, module, "copy"));
    OK(launch(add, NULL));
    ck_assert_uint_eq(word_at(data), 7);
}
END_TEST

START_TEST(entry_points_depend_on_the_version) {
    void *found[3] = {0};
    CUdriverProcAddressQueryResult status = 0;
    OK(cuGetProcAddress("cuCtxSynchronize", &found[0], 2000, 0, NULL));
    OK(cuGetProcAddress("cuCtxSynchronize", &found[1], 13000, 0, NULL));
    OK(cuGetProcAddress("cuNothing", &found[2], 13000, 0, &status));
    ck_assert((uintptr_t)found[0] == (uintptr_t)cuCtxSynchronize &&
              (uintptr_t)found[1] == (uintptr_t)cuCtxSynchronize_v2);
    ck_assert(!found[2] && status == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    ck_assert_int_eq(cuGetExportTable((const void **)found, &(CUuuid){0}),
                     CUDA_ERROR_NOT_SUPPORTED);
}
END_TEST

START_TEST(a_tensor_map_is_held_to_the_drivers_rules) {
    CUtensorMap map;
    void *address = (void *)data; // NOLINT(performance-no-int-to-ptr)
    for (cuuint32_t box = 3; box <= 4; box++)
        ck_assert_int_eq(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 1, address,
                                                (cuuint64_t[]){16}, (cuuint64_t[]){0}, &box,
                                                (cuuint32_t[]){1}, 0, 0, 0, 0),
                         box == 4 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, arguments_come_as_pointers_or_packed);
    tcase_add_test(tests, a_library_has_kernels_and_variables);
    tcase_add_test(tests, a_captured_graph_runs_only_when_it_is_launched);
    tcase_add_test(tests, a_graph_follows_its_edges_and_takes_new_arguments);
    tcase_add_test(tests, kernels_reach_pinned_memory);
    tcase_add_test(tests, rows_are_copied_by_their_pitch);
    tcase_add_test(tests, events_are_timed_once_they_are_recorded);
    tcase_add_test(tests, a_fault_lasts_as_long_as_its_context);
    tcase_add_test(tests, stale_handles_are_refused);
    tcase_add_test(tests, a_refused_module_is_explained_in_the_log);
    tcase_add_test(tests, a_link_gives_an_image_that_loads);
    tcase_add_test(tests, entry_points_depend_on_the_version);
    tcase_add_test(tests, a_tensor_map_is_held_to_the_drivers_rules);
    return "stand-in";
}
