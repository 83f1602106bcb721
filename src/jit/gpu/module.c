/* A module that the driver has compiled. */
#include "jit/gpu/gpu.h"

#include <ptx/render.h>

enum {
    LOG_BYTES = 16 * 1024
};

typedef struct jit_logs {
    char errors[LOG_BYTES];
    char others[LOG_BYTES];
} jit_logs;

static ptx_status explain_load(const ptx_device *device, ptxi_report *report,
                               ptxi_cu_result result) {
    switch (result) {
    case PTXI_CUDA_ERROR_INVALID_PTX:
        if (!report->error_count)
            ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_JIT_LOG,
                       "the driver refuses the module, and its log names no error");
        return PTX_ERROR_INVALID;
    case PTXI_CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        ptxi_refuse_version(report, &device->info);
        return PTX_ERROR_INVALID;
    case PTXI_CUDA_ERROR_NO_BINARY_FOR_GPU:
        ptxi_refuse_target(report, &device->info);
        return PTX_ERROR_INVALID;
    case PTXI_CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_JIT_UNAVAILABLE,
                   "the driver cannot find its PTX compiler");
        ptxi_help(report, "install libnvidia-ptxjitcompiler, of the same version as the driver");
        return PTX_ERROR_NO_DRIVER;
    case PTXI_CUDA_ERROR_JIT_COMPILATION_DISABLED:
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_JIT_UNAVAILABLE,
                   "the driver's PTX compiler is disabled");
        ptxi_help(report, "unset CUDA_DISABLE_PTX_JIT");
        return PTX_ERROR_NO_DRIVER;
    default:
        return ptxi_driver_status(ptxi_driver_of(device), report, "cuModuleLoadDataEx", result);
    }
}

static ptx_status load_text(ptx_program *program, ptxi_report *report, const char *text,
                            size_t length) {
    const ptx_device *device = program->device;
    jit_logs *logs = ptxi_allocate(&device->allocator, 1, sizeof *logs);
    if (!logs)
        return PTX_ERROR_MEMORY;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a size goes by value in its pointer's place. */
    void *room = (void *)(uintptr_t)(LOG_BYTES - 1);
    unsigned keys[] = {PTXI_CU_JIT_ERROR_LOG_BUFFER, PTXI_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                       PTXI_CU_JIT_INFO_LOG_BUFFER, PTXI_CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {logs->errors, room, logs->others, room};
    struct CUmod_st *handle = NULL;
    ptxi_cu_result result =
        ptxi_driver_of(device)->cuModuleLoadDataEx(&handle, text, PTXI_COUNT(keys), keys, values);
    if (result == PTXI_CUDA_SUCCESS)
        program->loaded = handle;
    ptxi_report_log(report, text, length, logs->errors);
    ptxi_report_log(report, text, length, logs->others);
    ptxi_release(&device->allocator, logs, 1, sizeof *logs);
    return explain_load(device, report, result);
}

ptx_status ptxi_gpu_load(ptx_program *program, ptxi_report *report) {
    char *text = NULL;
    size_t length = 0;
    ptx_status status = ptx_render_string(report->module, PTX_STYLE_COMPACT, &length, &text);
    if (status == PTX_OK)
        status = load_text(program, report, text, length);
    ptx_string_free(text);
    return status;
}

void ptxi_gpu_unload(ptx_program *program) {
    ptxi_driver_of(program->device)->cuModuleUnload(program->loaded);
}

ptx_status ptxi_gpu_describe_kernel(const ptx_program *program, ptx_kernel *kernel,
                                    ptxi_report *report) {
    const ptxi_driver *driver = ptxi_driver_of(program->device);
    const struct {
        unsigned key;
        uint32_t *value;
    } attributes[] = {{PTXI_CU_FUNC_ATTRIBUTE_NUM_REGS, &kernel->registers},
                      {PTXI_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &kernel->local_bytes},
                      {PTXI_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &kernel->shared_bytes},
                      {PTXI_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &kernel->max_threads}};
    ptx_status status = PTXI_CALL(driver, report, cuModuleGetFunction, &kernel->handle,
                                  program->loaded, kernel->signature->name);
    for (size_t i = 0; status == PTX_OK && i < PTXI_COUNT(attributes); i++)
        status = PTXI_CALL(driver, report, cuFuncGetAttribute, (int *)attributes[i].value,
                           attributes[i].key, kernel->handle);
    return status;
}

ptx_status ptxi_gpu_find_variable(const ptx_program *program, const char *name, ptxi_report *report,
                                  ptx_device_address *address) {
    const ptxi_driver *driver = ptxi_driver_of(program->device);
    ptxi_cu_address found = 0;
    ptxi_cu_result result = driver->cuModuleGetGlobal_v2(&found, NULL, program->loaded, name);
    *address = result == PTXI_CUDA_SUCCESS ? found : 0;
    return result == PTXI_CUDA_ERROR_NOT_FOUND
               ? PTX_OK
               : ptxi_driver_status(driver, report, "cuModuleGetGlobal", result);
}
