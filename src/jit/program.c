/* Loading a module, and what a loaded one holds. */
#include "inspect/listing.h"
#include "jit/jit.h"

#include <ptx/validate.h>

static ptxi_span header_span(const ptx_module *module, ptx_directive directive) {
    const ptx_statement *statement = ptxi_first_directive(&module->statements, directive);
    return statement ? ptxi_statement_span(statement) : PTXI_NOWHERE;
}

void ptxi_refuse_version(ptxi_report *report, const ptx_device_info *info) {
    ptx_isa_version version = ptx_module_version(report->module);
    ptxi_error(report, header_span(report->module, PTX_DIRECTIVE_VERSION), PTXI_CODE_DRIVER_TOO_OLD,
               "the driver, of CUDA %u.%u, is too old for PTX ISA %u.%u",
               info->driver_version / 1000, info->driver_version % 1000 / 10,
               PTX_ISA_MAJOR(version), PTX_ISA_MINOR(version));
    if (version > info->max_version)
        ptxi_help(report, "update the driver, or lower .version to %u.%u",
                  PTX_ISA_MAJOR(info->max_version), PTX_ISA_MINOR(info->max_version));
}

void ptxi_refuse_target(ptxi_report *report, const ptx_device_info *info) {
    ptxi_error(report, header_span(report->module, PTX_DIRECTIVE_TARGET), PTXI_CODE_WRONG_DEVICE,
               "code for %s does not run on %s, which is sm_%u",
               ptx_target_name(ptx_module_target(report->module)), info->name, info->capability);
    ptxi_help(report, "generate the module for sm_%u", info->capability);
}

/* Validates with no `arch`, since an older driver takes what today's toolchain refuses. */
static ptx_status check_module(ptxi_report *report, const ptx_device *device) {
    ptx_status status = ptx_validate(report->module, NULL, report->list);
    if (status != PTX_OK)
        return status;
    if (ptx_module_version(report->module) > device->info.max_version)
        ptxi_refuse_version(report, &device->info);
    if (!ptx_device_runs(device, ptx_module_target(report->module)))
        ptxi_refuse_target(report, &device->info);
    return ptxi_report_status(report);
}

static ptx_status add_kernel(ptx_program *program, ptxi_report *report,
                             const ptx_signature *signature) {
    ptx_kernel *kernel = &program->kernels[program->kernel_count++];
    kernel->signature = signature;
    program->by_signature[ptxi_signature_index(signature)] = kernel;
    return program->device->backend->describe_kernel(program, kernel, report);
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
    ptx_status status = check_module(report, program->device);
    if (status == PTX_OK)
        status = ptxi_enter(program->device, report);
    if (status != PTX_OK)
        return ptxi_outcome(report, status);
    status = program->device->backend->load(program, report);
    if (status == PTX_OK)
        status = find_kernels(program, report);
    return ptxi_outcome(report, ptxi_leave(program->device, status));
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
    if (program->loaded && ptxi_enter(program->device, &(ptxi_report){0}) == PTX_OK) {
        program->device->backend->unload(program);
        ptxi_leave(program->device, PTX_OK);
    }
    ptx_listing_free(program->listing);
    ptxi_arena_free(&program->arena);
}

struct CUmod_st *ptx_program_handle(const ptx_program *program) {
    return program && !program->device->info.is_cpu ? program->loaded : NULL;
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
    status = ptxi_leave(device, device->backend->find_variable(program, name, &report, address));
    if (status != PTX_OK || *address)
        return status;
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
