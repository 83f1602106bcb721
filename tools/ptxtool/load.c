#include "../common/names.h"
#include "output.h"
#include "report.h"

#include <limits.h>

static ptx_device_options options = PTX_INIT(ptx_device_options);

typedef struct session {
    ptx_device *device;
    ptx_program *program;
} session;

static int load(input *file, const request *asked, void *context) {
    (void)asked;
    session *gpu = context;
    ptx_status status = file->has_syntax_errors ? PTX_ERROR_INVALID : PTX_OK;
    if (status == PTX_OK && !gpu->device) {
        status = ptx_device_open(&options, file->diagnostics, &gpu->device);
        status = status == PTX_ERROR_DRIVER ? PTX_ERROR_NO_DEVICE : status;
    }
    if (status == PTX_OK)
        status = ptx_load(gpu->device, file->module, file->diagnostics, &gpu->program);
    return exit_status_of(status, file->name);
}

static void print_as_text(const input *file, const session *gpu) {
    const ptx_device_info *info = ptx_device_describe(gpu->device);
    print_escaped(file->name);
    print(" loads on %s (sm_%u; CUDA %u.%u, PTX ISA up to %u.%u)\n", info->name, info->capability,
          info->driver_version / 1000, info->driver_version % 1000 / 10,
          PTX_ISA_MAJOR(info->max_version), PTX_ISA_MINOR(info->max_version));
    print("registers   shared    local  threads  kernel\n");
    for (size_t i = 0; i < ptx_program_kernel_count(gpu->program); i++) {
        const ptx_kernel *kernel = ptx_program_kernel_at(gpu->program, i);
        print("%9u %8u %8u %8u  %s\n", kernel->registers, kernel->shared_bytes, kernel->local_bytes,
              kernel->max_threads, source_name(kernel->signature->name));
    }
}

static void print_as_json(const session *gpu) {
    const ptx_device_info *info = ptx_device_describe(gpu->device);
    print_json(", \"device\": {\"name\": ", info->name);
    print(", \"arch\": \"sm_%u\", \"driver_version\": %u, \"max_version\": \"%u.%u\"}",
          info->capability, info->driver_version, PTX_ISA_MAJOR(info->max_version),
          PTX_ISA_MINOR(info->max_version));
    print(", \"kernels\": [");
    for (size_t i = 0; i < ptx_program_kernel_count(gpu->program); i++) {
        const ptx_kernel *kernel = ptx_program_kernel_at(gpu->program, i);
        print_json(i ? ", {\"name\": " : "{\"name\": ", kernel->signature->name);
        print(", \"registers\": %u, \"shared_bytes\": %u, \"local_bytes\": %u, "
              "\"max_threads\": %u}",
              kernel->registers, kernel->shared_bytes, kernel->local_bytes, kernel->max_threads);
    }
    print("]");
}

static void print_kernels(input *file, const request *asked, void *context) {
    session *gpu = context;
    if (gpu->device && asked->format == FORMAT_JSON)
        print_as_json(gpu);
    else if (gpu->program)
        print_as_text(file, gpu);
    ptx_program_free(gpu->program);
    gpu->program = NULL;
}

static int run(const request *asked) {
    session gpu = {0};
    int status = report_on_files(asked, &(reporter){load, print_kernels, &gpu});
    ptx_device_free(gpu.device);
    return status;
}

static const char *set_driver(request *asked, const char *value) {
    (void)asked;
    options.driver_path = value;
    return NULL;
}

static const char *set_device(request *asked, const char *value) {
    (void)asked;
    size_t ordinal = 0;
    if (!parse_count(value, &ordinal) || ordinal > INT_MAX)
        return "the number of a GPU";
    options.ordinal = (int)ordinal;
    return NULL;
}

static const verb_option driver_option = {
    "driver", 0, "PATH", "the CUDA driver (by default libcuda.so.1)", set_driver, NULL};
static const verb_option device_option = {"device",   0,   "N", "the GPU (by default 0)",
                                          set_device, NULL};

const verb load_verb = {
    .name = "load",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Load modules on the GPU, and give the driver's verdict",
    .description =
        "For each kernel, prints its registers, its shared and local bytes, and the most\n"
        "threads that a block can have. Exits 3 where there is no driver or device.\n",
    .example = "ptxtool load kernel.ptx",
    .options = {&driver_option, &device_option, &json_format_option, &color_option, &limit_option},
    .run = run,
};
