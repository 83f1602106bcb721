#include "fixture.h"

#include <string.h>

ptx_diagnostics *found;
ptx_device *device;
ptx_program *program;

static void set_up(void) {
    faulty_cuda = (faulty_state){.driver_version = 12040};
    found = new_diagnostics();
}

static void tear_down(void) {
    close_device();
    ptx_diagnostics_free(found);
}

void use_devices(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
}

ptx_status open_device(const ptx_allocator *allocator) {
    ptx_device_options options = PTX_INIT(ptx_device_options);
    options.driver_path = FAULTY_CUDA;
    options.allocator = allocator;
    return ptx_device_open(&options, found, &device);
}

void open_back_end(int which) {
    ptx_device_options options = PTX_INIT(ptx_device_options);
    options.driver_path = STAND_IN;
    ck_assert_int_eq(which ? ptx_device_open(&options, found, &device)
                           : ptx_device_open_cpu(NULL, found, &device),
                     PTX_OK);
}

ptx_status load_text(const char *text) {
    if (!device)
        ck_assert_int_eq(open_device(NULL), PTX_OK);
    ptx_module *module = read_text(text);
    ptx_status status = ptx_load(device, module, found, &program);
    ptx_module_free(module);
    ck_assert_int_eq(program != NULL, status == PTX_OK);
    return status;
}

void close_device(void) {
    ptx_program_free(program);
    ptx_device_free(device);
    program = NULL;
    device = NULL;
    ck_assert_int_eq(faulty_cuda.held, 0);
}

void expect_only(const char *code, const char *words) {
    ck_assert_uint_eq(ptx_diagnostics_count(found), 1);
    const ptx_diagnostic *only = ptx_diagnostics_at(found, 0);
    ck_assert_str_eq(only->code, code);
    ck_assert_msg(strstr(only->message, words), "`%s` lacks `%s`", only->message, words);
}
