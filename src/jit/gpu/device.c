/* A GPU, its context and its memory. */
#include "jit/gpu/gpu.h"
#include "support/misuse.h"

static void free_device(ptx_device *device) {
    ptxi_gpu_device *gpu = (ptxi_gpu_device *)device;
    if (gpu->retains_primary)
        gpu->driver.cuDevicePrimaryCtxRelease_v2(gpu->handle);
    ptxi_driver_close(&gpu->driver);
    ptx_allocator allocator = device->allocator;
    ptxi_release(&allocator, gpu, 1, sizeof *gpu);
}

static ptx_status enter(const ptx_device *device, ptxi_report *report) {
    return PTXI_CALL(ptxi_driver_of(device), report, cuCtxPushCurrent_v2, device->info.context);
}

static void leave(const ptx_device *device) {
    struct CUctx_st *popped = NULL;
    ptxi_driver_of(device)->cuCtxPopCurrent_v2(&popped);
}

static ptx_status synchronize(const ptx_device *device, ptxi_report *report) {
    const ptxi_driver *driver = ptxi_driver_of(device);
    return ptxi_driver_status(driver, report, "cuCtxSynchronize", driver->cuCtxSynchronize());
}

static ptx_status allocate(const ptx_device *device, size_t bytes, ptxi_report *report,
                           ptx_device_address *address) {
    ptxi_cu_address allocated = 0;
    ptx_status status = PTXI_CALL(ptxi_driver_of(device), report, cuMemAlloc_v2, &allocated, bytes);
    *address = status == PTX_OK ? allocated : 0;
    return status;
}

static void release(const ptx_device *device, ptx_device_address address) {
    ptxi_driver_of(device)->cuMemFree_v2(address);
}

static ptx_status transfer(const ptx_device *device, ptxi_transfer what, ptxi_report *report) {
    const ptxi_driver *driver = ptxi_driver_of(device);
    if (what.from_host)
        return PTXI_CALL(driver, report, cuMemcpyHtoD_v2, what.to, what.from_host, what.bytes);
    if (what.to_host)
        return PTXI_CALL(driver, report, cuMemcpyDtoH_v2, what.to_host, what.from, what.bytes);
    return PTXI_CALL_OPTIONAL(driver, report, cuMemcpyDtoD_v2, what.to, what.from, what.bytes);
}

static ptx_status encode_tensor_map(const ptx_device *device, const ptx_tensor_layout *l,
                                    ptxi_report *report, void *map) {
    const ptxi_driver *driver = ptxi_driver_of(device);
    _Alignas(PTX_TENSOR_MAP_BYTES) char aligned[PTX_TENSOR_MAP_BYTES] = {0};
    void *address =
        (void *)(uintptr_t)l->address; // NOLINT(performance-no-int-to-ptr): as the driver takes it.
    unsigned interleave = l->interleave_bytes / 16;
    ptx_status status =
        l->is_im2col ? PTXI_CALL_OPTIONAL(driver, report, cuTensorMapEncodeIm2col, aligned, l->type,
                                          l->rank, address, l->dimensions, l->strides,
                                          l->lower_corner, l->upper_corner, l->box[0], l->box[1],
                                          l->steps, interleave, l->swizzle, 0, l->fills_nan)
                     : PTXI_CALL_OPTIONAL(driver, report, cuTensorMapEncodeTiled, aligned, l->type,
                                          l->rank, address, l->dimensions, l->strides, l->box,
                                          l->steps, interleave, l->swizzle, 0, l->fills_nan);
    memcpy(map, aligned, sizeof aligned);
    return status;
}

static const ptxi_backend backend = {.free = free_device,
                                     .enter = enter,
                                     .leave = leave,
                                     .synchronize = synchronize,
                                     .allocate = allocate,
                                     .release = release,
                                     .transfer = transfer,
                                     .encode_tensor_map = encode_tensor_map,
                                     .load = ptxi_gpu_load,
                                     .unload = ptxi_gpu_unload,
                                     .describe_kernel = ptxi_gpu_describe_kernel,
                                     .find_variable = ptxi_gpu_find_variable,
                                     .occupancy = ptxi_gpu_occupancy,
                                     .launch = ptxi_gpu_launch};

/* From CUDA 11.0 and ISA 7.0 the two numbers move together, but CUDA 12.6 brought no new ISA. */
static ptx_isa_version newest_version_of(unsigned driver_version) {
    unsigned major = driver_version / 1000;
    unsigned minor = driver_version % 1000 / 10;
    ptx_isa_version version = PTX_ISA(major - 4, major == 12 && minor >= 6 ? minor - 1 : minor);
    return version < ptx_isa_newest_version() ? version : ptx_isa_newest_version();
}

static ptx_status take_context(ptxi_gpu_device *gpu, int ordinal, ptxi_report *report) {
    const ptxi_driver *driver = &gpu->driver;
    ptx_status status = PTXI_CALL(driver, report, cuCtxGetCurrent, &gpu->device.info.context);
    if (status != PTX_OK)
        return status;
    if (gpu->device.info.context)
        return PTXI_CALL(driver, report, cuCtxGetDevice, &gpu->handle);

    ptxi_cu_result result = driver->cuDeviceGet(&gpu->handle, ordinal);
    if (result == PTXI_CUDA_ERROR_INVALID_DEVICE) {
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_NO_DEVICE, "there is no GPU number %d", ordinal);
        ptxi_help(report, "GPUs count from 0, among those that CUDA_VISIBLE_DEVICES allows");
        return PTX_ERROR_NO_DEVICE;
    }
    status = ptxi_driver_status(driver, report, "cuDeviceGet", result);
    if (status == PTX_OK)
        status = PTXI_CALL(driver, report, cuDevicePrimaryCtxRetain, &gpu->device.info.context,
                           gpu->handle);
    gpu->retains_primary = status == PTX_OK;
    return status;
}

/* One that the driver does not know stays 0. */
static ptx_status get_attribute(const ptxi_gpu_device *gpu, unsigned key, ptxi_report *report,
                                uint32_t *value) {
    ptxi_cu_result result = gpu->driver.cuDeviceGetAttribute((int *)value, key, gpu->handle);
    return result == PTXI_CUDA_ERROR_INVALID_VALUE
               ? PTX_OK
               : ptxi_driver_status(&gpu->driver, report, "cuDeviceGetAttribute", result);
}

static ptx_status describe(ptxi_gpu_device *gpu, ptxi_report *report) {
    const ptxi_driver *driver = &gpu->driver;
    ptx_device_info *info = &gpu->device.info;
    uint32_t major = 0;
    uint32_t minor = 0;
    const struct {
        unsigned key;
        uint32_t *value;
    } attributes[] = {
        {PTXI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {PTXI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {PTXI_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->multiprocessors},
        {PTXI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &info->max_shared_bytes},
        {PTXI_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
         &info->threads_per_multiprocessor},
        {PTXI_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &info->blocks_per_multiprocessor},
        {PTXI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
         &info->shared_bytes_per_multiprocessor}};
    ptx_status status = PTXI_CALL(driver, report, cuDriverGetVersion, (int *)&info->driver_version);
    if (status == PTX_OK)
        status = PTXI_CALL(driver, report, cuDeviceGetName, gpu->device.name,
                           sizeof gpu->device.name - 1, gpu->handle);
    for (size_t i = 0; status == PTX_OK && i < PTXI_COUNT(attributes); i++)
        status = get_attribute(gpu, attributes[i].key, report, attributes[i].value);
    info->capability = major * 10 + minor;
    info->max_version = newest_version_of(info->driver_version);
    ptxi_complete_info(&gpu->device);
    return status;
}

ptx_status ptx_device_open(const ptx_device_options *options, ptx_diagnostics *diagnostics,
                           ptx_device **device) {
    ptx_device_options chosen;
    if (device)
        *device = NULL;
    if (!device || !PTXI_TAKE_OPTIONS(diagnostics, ptx_device_options, &chosen, options))
        return PTX_ERROR_ARGUMENT;
    ptx_allocator allocator = ptxi_allocator_or_default(chosen.allocator);
    ptxi_gpu_device *opened = ptxi_allocate(&allocator, 1, sizeof *opened);
    if (!opened)
        return PTX_ERROR_MEMORY;
    opened->device = (ptx_device){.backend = &backend, .allocator = allocator};
    ptxi_report report = {.list = diagnostics};
    ptx_status status = ptxi_driver_open(&opened->driver, chosen.driver_path, &report);
    if (status == PTX_OK)
        status = take_context(opened, chosen.ordinal, &report);
    if (status == PTX_OK)
        status = describe(opened, &report);
    if (status == PTX_OK)
        *device = &opened->device;
    else
        free_device(&opened->device);
    return ptxi_outcome(&report, status);
}
