/* Starting a kernel on a GPU. */
#include "jit/gpu/gpu.h"

/* Always to the most there is, so that launches on other threads cannot lower it. */
static ptx_status opt_in(const ptxi_launch_request *request, ptxi_report *report) {
    const ptx_device *device = request->program->device;
    const ptx_kernel *kernel = request->kernel;
    ptx_status status = PTX_OK;
    if (ptxi_shared_bytes_of(request) > PTXI_DEFAULT_SHARED_BYTES)
        status = PTXI_CALL(ptxi_driver_of(device), report, cuFuncSetAttribute, kernel->handle,
                           PTXI_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           (int)(device->info.max_shared_bytes - kernel->shared_bytes));
    if (status == PTX_OK && ptxi_volume(ptxi_cluster_of(kernel->signature, &request->config)) >
                                PTXI_PORTABLE_CLUSTER_BLOCKS)
        status = PTXI_CALL(ptxi_driver_of(device), report, cuFuncSetAttribute, kernel->handle,
                           PTXI_CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    return status;
}

ptx_status ptxi_gpu_occupancy(const ptxi_launch_request *request, ptxi_report *report,
                              uint32_t *blocks) {
    ptx_status status = opt_in(request, report);
    if (status != PTX_OK)
        return status;
    return PTXI_CALL_OPTIONAL(ptxi_driver_of(request->program->device), report,
                              cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *)blocks,
                              request->kernel->handle, (int)ptxi_volume(request->config.block),
                              request->config.dynamic_shared_bytes);
}

static ptx_status start_in_clusters(const ptxi_launch_request *request, ptxi_report *report) {
    const ptxi_driver *driver = ptxi_driver_of(request->program->device);
    const ptx_launch_config *config = &request->config;
    ptxi_cu_launch_attribute attributes[] = {
        {PTXI_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, {.room = {0}}},
        {PTXI_CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.room = {0}}}};
    attributes[0].value.cluster = config->cluster;
    attributes[1].value.is_cooperative = 1;
    ptxi_cu_launch_config shape = {config->grid,   config->block, config->dynamic_shared_bytes,
                                   config->stream, attributes,    config->cooperative ? 2 : 1};
    return PTXI_CALL_OPTIONAL(driver, report, cuLaunchKernelEx, &shape, request->kernel->handle,
                              request->values, NULL);
}

ptx_status ptxi_gpu_launch(const ptxi_launch_request *request, ptxi_report *report) {
    const ptxi_driver *driver = ptxi_driver_of(request->program->device);
    const ptx_launch_config *c = &request->config;
    ptx_status status = opt_in(request, report);
    if (status != PTX_OK)
        return status;
    if (c->cluster.x)
        return start_in_clusters(request, report);
    if (c->cooperative)
        return PTXI_CALL_OPTIONAL(driver, report, cuLaunchCooperativeKernel,
                                  request->kernel->handle, c->grid.x, c->grid.y, c->grid.z,
                                  c->block.x, c->block.y, c->block.z, c->dynamic_shared_bytes,
                                  c->stream, request->values);
    return PTXI_CALL(driver, report, cuLaunchKernel, request->kernel->handle, c->grid.x, c->grid.y,
                     c->grid.z, c->block.x, c->block.y, c->block.z, c->dynamic_shared_bytes,
                     c->stream, request->values, NULL);
}
