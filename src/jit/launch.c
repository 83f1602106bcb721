/* Starting a kernel. */
#include "jit/jit.h"
#include "support/spelling.h"

enum {
    FEW_ARGUMENTS = 64 /* So many take no allocation. */
};

static ptx_status prepare(ptxi_launch_request *request, const char *name,
                          const ptx_launch_config *config, ptxi_report *report) {
    const ptx_program *program = request->program;
    if (!program || !name || !ptxi_take_config(&request->config, config, report->list))
        return PTX_ERROR_ARGUMENT;
    request->kernel = ptx_program_find_kernel(program, name);
    if (request->kernel)
        return PTX_OK;
    ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_NOT_LOADED, "the module has no kernel named %s",
               name);
    ptxi_suggestion nearest = ptxi_suggestion_for(name, strlen(name));
    for (size_t i = 0; i < ptx_program_kernel_count(program); i++)
        ptxi_suggest(&nearest, ptx_program_kernel_at(program, i)->signature->name);
    if (nearest.best)
        ptxi_help(report, "did you mean %s?", nearest.best);
    return ptxi_outcome(report, PTX_ERROR_NOT_FOUND);
}

static ptx_status start(const ptxi_launch_request *request, bool is_checked, ptxi_report *report) {
    const ptx_device *device = request->program->device;
    ptx_status status = ptxi_enter(device, report);
    if (status != PTX_OK)
        return status;
    if (is_checked)
        status = ptxi_check_on_device(request, report);
    if (status == PTX_OK)
        status = device->backend->launch(request, report);
    return ptxi_outcome(report, ptxi_leave(device, status));
}

static ptx_status start_with(ptxi_launch_request request, const ptx_argument *arguments,
                             size_t count, ptxi_report *report) {
    const ptx_allocator *allocator = &request.program->device->allocator;
    void *few[FEW_ARGUMENTS];
    void **values = count <= FEW_ARGUMENTS ? few : ptxi_allocate(allocator, count, sizeof *values);
    if (!values)
        return PTX_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        values[i] = (void *)arguments[i].value;
    request.values = count ? values : NULL;
    ptx_status status = start(&request, true, report);
    if (values != few)
        ptxi_release(allocator, values, count, sizeof *values);
    return status;
}

ptx_status ptx_launch(const ptx_program *program, const char *kernel,
                      const ptx_launch_config *config, const ptx_argument *arguments, size_t count,
                      ptx_diagnostics *diagnostics) {
    ptxi_launch_request request = {.program = program};
    ptxi_report report = {.list = diagnostics};
    ptx_status status =
        count && !arguments ? PTX_ERROR_ARGUMENT : prepare(&request, kernel, config, &report);
    if (status != PTX_OK)
        return status;
    ptxi_check_launch(&report, request.kernel->signature, &request.config, arguments, count);
    if (report.error_count)
        return ptxi_outcome(&report, PTX_ERROR_ARGUMENT);
    return start_with(request, arguments, count, &report);
}

/* The CPU device has no driver behind it to refuse a shape. */
ptx_status ptx_launch_unchecked(const ptx_program *program, const char *kernel,
                                const ptx_launch_config *config, void **values,
                                ptx_diagnostics *diagnostics) {
    ptxi_launch_request request = {.program = program, .values = values};
    ptxi_report report = {.list = diagnostics};
    ptx_status status = prepare(&request, kernel, config, &report);
    if (status != PTX_OK)
        return status;
    bool is_cpu = program->device->info.is_cpu;
    if (is_cpu && !values && request.kernel->signature->parameter_count)
        return PTX_ERROR_ARGUMENT;
    if (is_cpu)
        ptxi_check_shape(&report, request.kernel->signature, &request.config);
    return start(&request, is_cpu, &report);
}

ptx_status ptx_program_occupancy(const ptx_program *program, const char *kernel, uint32_t threads,
                                 uint32_t dynamic_shared_bytes, ptx_diagnostics *diagnostics,
                                 uint32_t *blocks) {
    ptx_launch_config config = {sizeof config, .block = {threads, 1, 1},
                                .dynamic_shared_bytes = dynamic_shared_bytes};
    ptxi_launch_request request = {.program = program};
    ptxi_report report = {.list = diagnostics};
    if (blocks)
        *blocks = 0;
    ptx_status status =
        blocks && threads ? prepare(&request, kernel, &config, &report) : PTX_ERROR_ARGUMENT;
    if (status != PTX_OK || threads > request.kernel->max_threads)
        return status;
    status = ptxi_enter(program->device, &report);
    return status == PTX_OK
               ? ptxi_leave(program->device,
                            program->device->backend->occupancy(&request, &report, blocks))
               : status;
}
