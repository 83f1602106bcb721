/* Starting a kernel. */
#include "jit/jit.h"
#include "support/spelling.h"

#include <inttypes.h>

enum {
    DEFAULT_SHARED_BYTES = 48 * 1024, /* A block may have more only if its kernel opts in. */
    FEW_ARGUMENTS = 64                /* So many take no allocation. */
};

typedef struct launch {
    const ptx_device *device;
    const ptx_kernel *kernel;
    ptx_launch_config config;
    ptxi_report report;
} launch;

static ptx_status prepare(launch *self, const ptx_program *program, const char *name,
                          const ptx_launch_config *config) {
    if (!program || !name || !ptxi_take_config(&self->config, config, self->report.list))
        return PTX_ERROR_ARGUMENT;
    self->device = ptxi_device_of(program);
    self->kernel = ptx_program_find_kernel(program, name);
    if (self->kernel)
        return PTX_OK;
    ptxi_error(&self->report, PTXI_NOWHERE, PTXI_CODE_NOT_LOADED,
               "the module has no kernel named %s", name);
    ptxi_suggestion nearest = ptxi_suggestion_for(name, strlen(name));
    for (size_t i = 0; i < ptx_program_kernel_count(program); i++)
        ptxi_suggest(&nearest, ptx_program_kernel_at(program, i)->signature->name);
    if (nearest.best)
        ptxi_help(&self->report, "did you mean %s?", nearest.best);
    return ptxi_outcome(&self->report, PTX_ERROR_NOT_FOUND);
}

static uint64_t shared_bytes(const launch *self) {
    return (uint64_t)self->kernel->shared_bytes + self->config.dynamic_shared_bytes;
}

static void check_on_device(launch *self) {
    const ptx_kernel *kernel = self->kernel;
    const ptx_device *device = self->device;
    if (ptxi_volume(self->config.block) > kernel->max_threads) {
        ptxi_error(&self->report, PTXI_NOWHERE, PTXI_CODE_LAUNCH_SHAPE,
                   "the block has %" PRIu64 " threads, but at %" PRIu32 " registers each, %s can "
                   "have only %" PRIu32,
                   ptxi_volume(self->config.block), kernel->registers, kernel->signature->name,
                   kernel->max_threads);
        ptxi_help(&self->report, "launch smaller blocks, or declare this size with .maxntid");
    }
    if (shared_bytes(self) > DEFAULT_SHARED_BYTES &&
        shared_bytes(self) > (uint64_t)device->max_shared_bytes)
        ptxi_error(&self->report, PTXI_NOWHERE, PTXI_CODE_LAUNCH_SHAPE,
                   "%s would have %" PRIu64 " bytes of shared memory, but %s allows a block %d",
                   kernel->signature->name, shared_bytes(self), device->name,
                   device->max_shared_bytes);
    if (self->config.cluster.x && device->info.capability < 90)
        ptxi_error(&self->report, PTXI_NOWHERE, PTXI_CODE_LAUNCH_SHAPE,
                   "clusters need sm_90, but %s is sm_%u", device->name, device->info.capability);
}

static ptx_status start_in_clusters(launch *self, void **values) {
    const ptxi_driver *driver = &self->device->driver;
    const ptx_launch_config *config = &self->config;
    if (!driver->cuLaunchKernelEx) {
        ptxi_error(&self->report, PTXI_NOWHERE, PTXI_CODE_DRIVER_TOO_OLD,
                   "a launch in clusters needs the driver of CUDA 11.8 or later");
        return ptxi_outcome(&self->report, PTX_ERROR_DRIVER);
    }
    ptxi_cu_launch_attribute cluster = {PTXI_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, {.room = {0}}};
    cluster.value.cluster = config->cluster;
    ptxi_cu_launch_config shape = {config->grid,   config->block, config->dynamic_shared_bytes,
                                   config->stream, &cluster,      1};
    return PTXI_CALL(driver, &self->report, cuLaunchKernelEx, &shape, self->kernel->handle, values,
                     NULL);
}

static ptx_status start(launch *self, void **values) {
    const ptxi_driver *driver = &self->device->driver;
    const ptx_launch_config *config = &self->config;
    ptx_status status = ptxi_enter(self->device, &self->report);
    if (status != PTX_OK)
        return status;
    /* Always to the most there is, so that launches on other threads cannot lower it. */
    if (shared_bytes(self) > DEFAULT_SHARED_BYTES)
        status = PTXI_CALL(driver, &self->report, cuFuncSetAttribute, self->kernel->handle,
                           PTXI_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           self->device->max_shared_bytes - (int)self->kernel->shared_bytes);
    if (status == PTX_OK && config->cluster.x)
        status = start_in_clusters(self, values);
    else if (status == PTX_OK)
        status =
            PTXI_CALL(driver, &self->report, cuLaunchKernel, self->kernel->handle, config->grid.x,
                      config->grid.y, config->grid.z, config->block.x, config->block.y,
                      config->block.z, config->dynamic_shared_bytes, config->stream, values, NULL);
    return ptxi_leave(self->device, status);
}

static ptx_status start_with(launch *self, const ptx_argument *arguments, size_t count) {
    const ptx_allocator *allocator = &self->device->allocator;
    void *few[FEW_ARGUMENTS];
    void **values = count <= FEW_ARGUMENTS ? few : ptxi_allocate(allocator, count, sizeof *values);
    if (!values)
        return PTX_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        values[i] = (void *)arguments[i].value;
    ptx_status status = start(self, count ? values : NULL);
    if (values != few)
        ptxi_release(allocator, values, count, sizeof *values);
    return status;
}

ptx_status ptx_launch(const ptx_program *program, const char *kernel,
                      const ptx_launch_config *config, const ptx_argument *arguments, size_t count,
                      ptx_diagnostics *diagnostics) {
    launch self = {.report = {.list = diagnostics}};
    ptx_status status =
        count && !arguments ? PTX_ERROR_ARGUMENT : prepare(&self, program, kernel, config);
    if (status != PTX_OK)
        return status;
    ptxi_check_launch(&self.report, self.kernel->signature, &self.config, arguments, count);
    if (!self.report.error_count)
        check_on_device(&self);
    if (self.report.error_count)
        return ptxi_outcome(&self.report, PTX_ERROR_ARGUMENT);
    return start_with(&self, arguments, count);
}

ptx_status ptx_launch_unchecked(const ptx_program *program, const char *kernel,
                                const ptx_launch_config *config, void **values,
                                ptx_diagnostics *diagnostics) {
    launch self = {.report = {.list = diagnostics}};
    ptx_status status = prepare(&self, program, kernel, config);
    return status == PTX_OK ? start(&self, values) : status;
}
