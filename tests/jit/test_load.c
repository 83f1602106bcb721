#include "fixture.h"

#include <string.h>

#define ERROR_LOG "ptxas %s; error   : Found it\nptxas fatal   : Ptx assembly aborted due to errors"
#define WARNING_LOG "ptxas %s; warning : Found it"

static void log_at(const char *text, const char *log) {
    faulty_cuda.logged_at = text;
    faulty_cuda.log = log;
}

/* Its lines differ from those of the compact text that the driver sees. */
static const char laid_out[] =
    HOPPER "// A comment.\n"
           ".global .u32 counter;\n"
           ".func helper() { ret; }\n\n"
           ".entry first(.param .u32 n)\n"
           "{\n"
           "    .reg .b32 a, b; /* Two\n"
           "    lines. */ mov.b32 a, 1;\n\n"
           "    not.b32 b,\n"
           "            a;\n"
           "#line 70 \"gen.cu\"\n\n"
           "    brev.b32 a, b;\n"
           "}\n"
           ".entry second() { .shared .b32 s[64]; st.shared.b32 [s], 0; exit; }\n";

START_TEST(lists_the_kernels_with_the_drivers_figures) {
    open_back_end(_i);
    ck_assert_int_eq(load_text(laid_out), PTX_OK);
    ck_assert_uint_eq(ptx_program_kernel_count(program), 2);
    const ptx_kernel *kernel = ptx_program_kernel_at(program, 1);
    ck_assert_ptr_eq(ptx_program_find_kernel(program, "second"), kernel);
    ck_assert_ptr_null(ptx_program_find_kernel(program, "helper"));
    ck_assert_str_eq(kernel->signature->name, "second");
    ck_assert_uint_gt(kernel->registers, 0);
    ck_assert_uint_eq(kernel->shared_bytes, 256);
    ck_assert_uint_eq(kernel->max_threads, 1024);
    ck_assert_int_eq(ptx_program_handle(program) != NULL, _i);
}
END_TEST

START_TEST(finds_variables) {
    open_back_end(_i);
    ck_assert_int_eq(load_text(laid_out), PTX_OK);
    ptx_device_address address = 0;
    ck_assert_int_eq(ptx_program_find_variable(program, "counter", found, &address), PTX_OK);
    ck_assert_uint_ne(address, 0);
    ck_assert_int_eq(ptx_program_find_variable(program, "absent", found, &address),
                     PTX_ERROR_NOT_FOUND);
    expect_only("not-loaded", "absent");
}
END_TEST

static const struct {
    const char *text;
    unsigned line;
    const char *function;
} logged[] = {{"counter", 5, NULL},     {"mov.b32", 11, "first"},
              {"not.b32", 13, "first"}, {"brev.b32", 71, "first"},
              {"exit", 73, "second"},   {"}\n.entry first", 6, "helper"}};

START_TEST(a_log_line_lands_on_the_original_line) {
    log_at(logged[_i].text, ERROR_LOG);
    ck_assert_int_eq(load_text(laid_out), PTX_ERROR_INVALID);
    expect_only("jit-log", "Found it");
    const ptx_diagnostic *error = ptx_diagnostics_at(found, 0);
    ck_assert_int_eq(error->severity, PTX_SEVERITY_ERROR);
    ck_assert_uint_eq(error->location.line, logged[_i].line);
    ck_assert_pstr_eq(error->function, logged[_i].function);
}
END_TEST

START_TEST(a_line_within_a_message_becomes_its_place) {
    log_at("not.b32", "ptxas error   : Illegal use at line %d of it");
    ck_assert_int_eq(load_text(laid_out), PTX_ERROR_INVALID);
    expect_only("jit-log", "Illegal use of it");
    ck_assert_uint_eq(ptx_diagnostics_at(found, 0)->location.line, 13);
}
END_TEST

START_TEST(a_warning_in_the_log_does_not_stop_the_load) {
    log_at("not.b32", WARNING_LOG);
    ck_assert_int_eq(load_text(laid_out), PTX_OK);
    expect_only("jit-log", "Found it");
    ck_assert_int_eq(ptx_diagnostics_at(found, 0)->severity, PTX_SEVERITY_WARNING);
}
END_TEST

START_TEST(a_log_line_names_the_builders_tag) {
    ptx_module *module = NULL;
    ptx_builder *b = NULL;
    ck_assert_int_eq(ptx_module_new(NULL, &module), PTX_OK);
    ck_assert_int_eq(ptx_builder_new(module, NULL, found, &b), PTX_OK);
    ptx_begin_entry(b, "k");
    ptx_emit_comment(b, "not sent");
    ptx_builder_tag(b, "give up");
    ptx_emit(b, PTX_OP_TRAP, NULL, 0, NULL, 0);
    ptx_builder_tag(b, "the end");
    ptx_emit(b, PTX_OP_RET, NULL, 0, NULL, 0);
    ptx_end_function(b);
    ck_assert_int_eq(ptx_builder_finish(b), PTX_OK);
    log_at("trap", ERROR_LOG);
    ck_assert_int_eq(open_device(NULL), PTX_OK);
    ck_assert_int_eq(ptx_load(device, module, found, &program), PTX_ERROR_INVALID);
    ck_assert_str_eq(find_diagnostic(found, "jit-log")->location.tag, "give up");
    ptx_module_free(module);
}
END_TEST

static const struct {
    const char *text;
    const char *code;
    const char *words;
} stopped[] = {
    {HOPPER ".entry k() { mov.b32 x, 1; }", "undeclared", "x"},
    {".version 8.5\n.target sm_90\n.address_size 64\n", "driver-too-old", "CUDA 12.4"},
    {".version 8.0\n.target sm_90a\n.address_size 64\n", "wrong-device", "which is sm_89"},
};

START_TEST(what_cannot_load_never_reaches_the_driver) {
    faulty_cuda.capability = strcmp(stopped[_i].code, "wrong-device") == 0 ? 89 : 90;
    faulty_cuda.failing_name = "cuModuleLoadDataEx";
    faulty_cuda.failure = 1;
    ck_assert_int_eq(load_text(stopped[_i].text), PTX_ERROR_INVALID);
    expect_only(stopped[_i].code, stopped[_i].words);
}
END_TEST

START_TEST(a_gpu_takes_its_own_specific_target) {
    ck_assert_int_eq(load_text(".version 8.0\n.target sm_90a\n.address_size 64\n"), PTX_OK);
}
END_TEST

static const struct {
    unsigned result;
    ptx_status status;
    const char *code;
    const char *words;
} results[] = {
    {218, PTX_ERROR_INVALID, "jit-log", "refuses"},
    {209, PTX_ERROR_INVALID, "wrong-device", "libptx CPU device"},
    {221, PTX_ERROR_NO_DRIVER, "jit-unavailable", "cannot find"},
    {222, PTX_ERROR_INVALID, "driver-too-old", "PTX ISA 8.0"},
    {223, PTX_ERROR_NO_DRIVER, "jit-unavailable", "disabled"},
    {1, PTX_ERROR_DRIVER, "driver-call", "CUDA_ERROR_INVALID_VALUE (1): invalid argument"},
};

START_TEST(the_drivers_refusals_are_told_apart) {
    faulty_cuda.failing_name = "cuModuleLoadDataEx";
    faulty_cuda.failure = results[_i].result;
    ck_assert_int_eq(load_text(laid_out), results[_i].status);
    expect_only(results[_i].code, results[_i].words);
}
END_TEST

static ptx_status load_and_launch(const ptx_allocator *allocator, const void *context) {
    (void)context;
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    ptx_launch_config config = {.size = sizeof config, .grid = {2, 1, 1}, .block = {1, 1, 1}};
    config.dynamic_shared_bytes = 64 * 1024;
    ptx_module *module = NULL;
    ptx_status status = ptx_read(laid_out, sizeof laid_out, &options, NULL, &module);
    if (status == PTX_OK)
        status = open_device(allocator);
    if (status == PTX_OK)
        status = ptx_load(device, module, found, &program);
    if (status == PTX_OK)
        status = ptx_launch(program, "second", &config, NULL, 0, found);
    if (status == PTX_OK)
        status = ptx_device_synchronize(device, found);
    faulty_cuda.failing_number = 0;
    close_device();
    ptx_module_free(module);
    return status;
}

START_TEST(each_driver_call_may_fail_and_nothing_is_left_behind) {
    faulty_cuda.failure = 2;
    int failing = 1;
    for (;; failing++) {
        faulty_cuda.calls = 0;
        faulty_cuda.failing_number = failing;
        ptx_diagnostics_clear(found);
        if (load_and_launch(NULL, NULL) == PTX_OK)
            break;
        expect_only("driver-call", "CUDA_ERROR_OUT_OF_MEMORY");
    }
    ck_assert_int_eq(failing, faulty_cuda.calls); /* Only the unload's own call was left. */
}
END_TEST

START_TEST(each_allocation_may_fail_and_nothing_is_left_behind) {
    log_at("not.b32", WARNING_LOG);
    fail_each_allocation(load_and_launch, NULL);
}
END_TEST

const char *test_suite(TCase *tests) {
    use_devices(tests);
    tcase_add_loop_test(tests, lists_the_kernels_with_the_drivers_figures, 0, BACK_ENDS);
    tcase_add_loop_test(tests, finds_variables, 0, BACK_ENDS);
    tcase_add_loop_test(tests, a_log_line_lands_on_the_original_line, 0, COUNT(logged));
    tcase_add_test(tests, a_line_within_a_message_becomes_its_place);
    tcase_add_test(tests, a_warning_in_the_log_does_not_stop_the_load);
    tcase_add_test(tests, a_log_line_names_the_builders_tag);
    tcase_add_loop_test(tests, what_cannot_load_never_reaches_the_driver, 0, COUNT(stopped));
    tcase_add_test(tests, a_gpu_takes_its_own_specific_target);
    tcase_add_loop_test(tests, the_drivers_refusals_are_told_apart, 0, COUNT(results));
    tcase_add_test(tests, each_driver_call_may_fail_and_nothing_is_left_behind);
    tcase_add_test(tests, each_allocation_may_fail_and_nothing_is_left_behind);
    return "load";
}
