/* Loading a module, and what a loaded one holds. */
#include "inspect/listing.h"
#include "jit/jit.h"

#include <ptx/render.h>
#include <ptx/validate.h>

enum {
    LOG_BYTES = 16 * 1024
};

struct ptx_program {
    ptxi_arena arena; /* Holds the program too. */
    const ptx_device *device;
    struct CUmod_st *handle;
    ptx_listing *listing;
    ptx_kernel *kernels;
    size_t kernel_count;
    const ptx_kernel **by_signature; /* By index in the listing. */
};

typedef struct jit_logs {
    char errors[LOG_BYTES];
    char others[LOG_BYTES];
} jit_logs;

static ptxi_span header_span(const ptx_module *module, ptx_directive directive) {
    const ptx_statement *statement = ptxi_first_directive(&module->statements, directive);
    return statement ? ptxi_statement_span(statement) : PTXI_NOWHERE;
}

static void report_version(ptxi_report *report, const ptx_device_info *info) {
    ptx_isa_version version = ptx_module_version(report->module);
    ptxi_error(report, header_span(report->module, PTX_DIRECTIVE_VERSION), PTXI_CODE_DRIVER_TOO_OLD,
               "the driver, of CUDA %u.%u, is too old for PTX ISA %u.%u",
               info->driver_version / 1000, info->driver_version % 1000 / 10,
               PTX_ISA_MAJOR(version), PTX_ISA_MINOR(version));
    if (version > info->max_version)
        ptxi_help(report, "update the driver, or lower .version to %u.%u",
                  PTX_ISA_MAJOR(info->max_version), PTX_ISA_MINOR(info->max_version));
}

static void report_target(ptxi_report *report, const ptx_device_info *info) {
    ptxi_error(report, header_span(report->module, PTX_DIRECTIVE_TARGET), PTXI_CODE_WRONG_DEVICE,
               "code for %s does not run on %s, which is sm_%u",
               ptx_target_name(ptx_module_target(report->module)), info->name, info->capability);
    ptxi_help(report, "generate the module for sm_%u", info->capability);
}

/* An sm_90 GPU takes sm_90a code too. */
static bool runs_on(ptx_target target, const ptx_device_info *info) {
    char specific[16];
    (void)snprintf(specific, sizeof specific, "sm_%ua", info->capability);
    ptx_target arch = ptx_target_named(specific);
    return !info->arch || ptx_target_runs_on(target, info->arch) ||
           (arch && ptx_target_runs_on(target, arch));
}

/* Validates with no `arch`, since an older driver takes what today's toolchain refuses. */
static ptx_status check_module(ptxi_report *report, const ptx_device_info *info) {
    ptx_status status = ptx_validate(report->module, NULL, report->list);
    if (status != PTX_OK)
        return status;
    if (ptx_module_version(report->module) > info->max_version)
        report_version(report, info);
    if (!runs_on(ptx_module_target(report->module), info))
        report_target(report, info);
    return ptxi_report_status(report);
}

static ptx_status explain_load(const ptx_device *device, ptxi_report *report,
                               ptxi_cu_result result) {
    switch (result) {
    case PTXI_CUDA_ERROR_INVALID_PTX:
        if (!report->error_count)
            ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_JIT_LOG,
                       "the driver refuses the module, and its log names no error");
        return PTX_ERROR_INVALID;
    case PTXI_CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        report_version(report, &device->info);
        return PTX_ERROR_INVALID;
    case PTXI_CUDA_ERROR_NO_BINARY_FOR_GPU:
        report_target(report, &device->info);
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
        return ptxi_driver_status(&device->driver, report, "cuModuleLoadDataEx", result);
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
        device->driver.cuModuleLoadDataEx(&handle, text, PTXI_COUNT(keys), keys, values);
    if (result == PTXI_CUDA_SUCCESS)
        program->handle = handle;
    ptxi_report_log(report, text, length, logs->errors);
    ptxi_report_log(report, text, length, logs->others);
    ptxi_release(&device->allocator, logs, 1, sizeof *logs);
    return explain_load(device, report, result);
}

static ptx_status add_kernel(ptx_program *program, ptxi_report *report,
                             const ptx_signature *signature) {
    const ptxi_driver *driver = &program->device->driver;
    ptx_kernel *kernel = &program->kernels[program->kernel_count++];
    kernel->signature = signature;
    program->by_signature[ptxi_signature_index(signature)] = kernel;
    const struct {
        unsigned key;
        uint32_t *value;
    } attributes[] = {{PTXI_CU_FUNC_ATTRIBUTE_NUM_REGS, &kernel->registers},
                      {PTXI_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &kernel->local_bytes},
                      {PTXI_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &kernel->shared_bytes},
                      {PTXI_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &kernel->max_threads}};
    ptx_status status = PTXI_CALL(driver, report, cuModuleGetFunction, &kernel->handle,
                                  program->handle, signature->name);
    for (size_t i = 0; status == PTX_OK && i < PTXI_COUNT(attributes); i++)
        status = PTXI_CALL(driver, report, cuFuncGetAttribute, (int *)attributes[i].value,
                           attributes[i].key, kernel->handle);
    return status;
}

static ptx_status find_kernels(ptx_program *program, ptxi_report *report) {
    ptx_status status =
        ptxi_list_functions(report->module, &program->device->allocator, &program->listing);
    size_t count = ptx_listing_count(program->listing);
    if (!count)
        return status;
    program->kernels = ptxi_arena_zeroed(&program->arena, count, sizeof *program->kernels);
    program->by_signature =
        ptxi_arena_zeroed(&program->arena, count, sizeof *program->by_signature);
    if (!program->kernels || !program->by_signature)
        return PTX_ERROR_MEMORY;
    for (size_t i = 0; status == PTX_OK && i < count; i++)
        if (ptxi_is_launchable(ptx_listing_at(program->listing, i)))
            status = add_kernel(program, report, ptx_listing_at(program->listing, i));
    return status;
}

static ptx_status load(ptx_program *program, ptxi_report *report) {
    char *text = NULL;
    size_t length = 0;
    ptx_status status = check_module(report, &program->device->info);
    if (status == PTX_OK)
        status = ptx_render_string(report->module, PTX_STYLE_COMPACT, &length, &text);
    if (status == PTX_OK)
        status = ptxi_enter(program->device, report);
    if (status == PTX_OK) {
        status = load_text(program, report, text, length);
        if (status == PTX_OK)
            status = find_kernels(program, report);
        ptxi_leave(program->device, status);
    }
    ptx_string_free(text);
    return ptxi_outcome(report, status);
}

ptx_status ptx_load(const ptx_device *device, const ptx_module *module,
                    ptx_diagnostics *diagnostics, ptx_program **program) {
    if (program)
        *program = NULL;
    if (!device || !module || !program)
        return PTX_ERROR_ARGUMENT;
    ptxi_arena arena;
    ptxi_arena_init(&arena, &device->allocator);
    ptx_program *made = PTXI_NEW(&arena, ptx_program);
    if (!made)
        return PTX_ERROR_MEMORY;
    *made = (ptx_program){.arena = arena, .device = device};
    ptx_status status = load(made, &(ptxi_report){.module = module, .list = diagnostics});
    if (status == PTX_OK)
        *program = made;
    else
        ptx_program_free(made);
    return status;
}

void ptx_program_free(ptx_program *program) {
    if (!program)
        return;
    if (program->handle && ptxi_enter(program->device, &(ptxi_report){0}) == PTX_OK) {
        program->device->driver.cuModuleUnload(program->handle);
        ptxi_leave(program->device, PTX_OK);
    }
    ptx_listing_free(program->listing);
    ptxi_arena_free(&program->arena);
}

const ptx_device *ptxi_device_of(const ptx_program *program) {
    return program->device;
}

struct CUmod_st *ptx_program_handle(const ptx_program *program) {
    return program ? program->handle : NULL;
}

ptx_status ptx_program_find_variable(const ptx_program *program, const char *name,
                                     ptx_diagnostics *diagnostics, ptx_device_address *address) {
    if (address)
        *address = 0;
    if (!program || !name || !address)
        return PTX_ERROR_ARGUMENT;
    const ptx_device *device = program->device;
    ptxi_report report = {.list = diagnostics};
    ptx_status status = ptxi_enter(device, &report);
    if (status != PTX_OK)
        return status;
    ptxi_cu_address found = 0;
    ptxi_cu_result result =
        device->driver.cuModuleGetGlobal_v2(&found, NULL, program->handle, name);
    ptxi_leave(device, PTX_OK);
    *address = result == PTXI_CUDA_SUCCESS ? found : 0;
    if (result != PTXI_CUDA_ERROR_NOT_FOUND)
        return ptxi_driver_status(&device->driver, &report, "cuModuleGetGlobal", result);
    ptxi_error(&report, PTXI_NOWHERE, PTXI_CODE_NOT_LOADED,
               "the module has no .global or .const variable named %s", name);
    return ptxi_outcome(&report, PTX_ERROR_NOT_FOUND);
}

size_t ptx_program_kernel_count(const ptx_program *program) {
    return program ? program->kernel_count : 0;
}

const ptx_kernel *ptx_program_kernel_at(const ptx_program *program, size_t index) {
    return program && index < program->kernel_count ? &program->kernels[index] : NULL;
}

const ptx_kernel *ptx_program_find_kernel(const ptx_program *program, const char *name) {
    const ptx_signature *signature = program ? ptx_listing_find(program->listing, name) : NULL;
    return signature ? program->by_signature[ptxi_signature_index(signature)] : NULL;
}
