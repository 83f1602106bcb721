#include "example.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 128,
    MAX_ARGUMENTS = 8
};

example example_start(const char *name, const char *operand, int argc, char **argv) {
    example e = {.name = name};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--run") == 0) {
            e.runs = true;
        } else if (operand && !e.operand && strncmp(argv[i], "--", 2) != 0) {
            e.operand = argv[i];
        } else {
            fprintf(stderr, "usage: %s [--run] %s\n", name, operand ? operand : "");
            exit(2);
        }
    }
    e.status = ptx_diagnostics_new(NULL, &e.log);
    return e;
}

ptx_builder *example_builder(example *e, ptx_target target) {
    ptx_builder_options options = PTX_INIT(ptx_builder_options);
    options.target = target;
    ptx_builder *b = NULL;
    if (e->status == PTX_OK && !e->module)
        e->status = ptx_module_new(NULL, &e->module);
    if (e->status == PTX_OK)
        e->status = ptx_builder_new(e->module, &options, e->log, &b);
    return b;
}

/* A GPU that takes the module, or else the CPU as one. */
static ptx_status load(example *e) {
    ptx_cpu_options options = PTX_INIT(ptx_cpu_options);
    ptx_target target = ptx_module_target(e->module);
    ptx_status status = ptx_device_open(NULL, NULL, &e->device);
    if (status != PTX_OK || !ptx_device_runs(e->device, target)) {
        ptx_device_free(e->device);
        options.arch = ptx_target_number(target) > 90 ? target : PTX_SM_90;
        status = ptx_device_open_cpu(&options, e->log, &e->device);
    }
    return status == PTX_OK ? ptx_load(e->device, e->module, e->log, &e->program) : status;
}

bool example_finish(example *e, ptx_builder *b) {
    if (e->status == PTX_OK)
        e->status = ptx_builder_finish(b);
    if (e->status == PTX_OK)
        e->status =
            e->runs ? load(e) : ptx_render(e->module, PTX_STYLE_READABLE, ptx_file_writer(stdout));
    return e->program != NULL;
}

static void upload(example *e, const example_argument *array, ptx_device_address *address) {
    if (e->status == PTX_OK)
        e->status = ptx_device_allocate(e->device, array->bytes, e->log, address);
    if (e->status == PTX_OK)
        e->status = ptx_device_write(e->device, *address, array->data, array->bytes, e->log);
}

void example_launch(example *e, const char *kernel, uint32_t threads,
                    const example_argument *arguments, size_t count) {
    ptx_device_address addresses[MAX_ARGUMENTS] = {0};
    ptx_argument passed[MAX_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
        passed[i] = (ptx_argument){arguments[i].data, arguments[i].bytes};
        if (arguments[i].is_array) {
            upload(e, &arguments[i], &addresses[i]);
            passed[i] = (ptx_argument)PTX_ARGUMENT(addresses[i]);
        }
    }
    ptx_launch_config config = PTX_INIT(ptx_launch_config);
    config.grid = (ptx_dim3){(threads + BLOCK - 1) / BLOCK, 1, 1};
    config.block = (ptx_dim3){BLOCK, 1, 1};
    if (e->status == PTX_OK)
        e->status = ptx_launch(e->program, kernel, &config, passed, count, e->log);
    if (e->status == PTX_OK)
        e->status = ptx_device_synchronize(e->device, e->log);
    for (size_t i = 0; i < count; i++) {
        if (e->status == PTX_OK && arguments[i].is_array)
            e->status = ptx_device_read(e->device, arguments[i].data, addresses[i],
                                        arguments[i].bytes, e->log);
        ptx_device_release(e->device, addresses[i]);
    }
}

void example_compare(example *e, bool matches) {
    e->compared++;
    e->matched += matches;
}

int example_end(example *e) {
    ptx_diagnostics_print(e->log, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    if (e->status != PTX_OK)
        fprintf(stderr, "%s: %s\n", e->name, ptx_status_message(e->status));
    else if (e->runs)
        printf("%s: %zu of %zu results on the %s match the host's\n", e->name, e->matched,
               e->compared, ptx_device_describe(e->device)->name);
    ptx_program_free(e->program);
    ptx_device_free(e->device);
    ptx_module_free(e->module);
    ptx_diagnostics_free(e->log);
    return e->status != PTX_OK || e->matched != e->compared;
}
