/* A device and its context. */
#include "jit/jit.h"
#include "support/misuse.h"

/* From CUDA 11.0 and ISA 7.0 the two numbers move together, but CUDA 12.6 brought no new ISA. */
static ptx_isa_version newest_version_of(unsigned driver_version) {
    unsigned major = driver_version / 1000;
    unsigned minor = driver_version % 1000 / 10;
    return PTX_ISA(major - 4, major == 12 && minor >= 6 ? minor - 1 : minor);
}

static ptx_status take_context(ptx_device *device, int ordinal, ptxi_report *report) {
    const ptxi_driver *driver = &device->driver;
    ptx_status status = PTXI_CALL(driver, report, cuCtxGetCurrent, &device->info.context);
    if (status != PTX_OK)
        return status;
    if (device->info.context)
        return PTXI_CALL(driver, report, cuCtxGetDevice, &device->handle);

    ptxi_cu_result result = driver->cuDeviceGet(&device->handle, ordinal);
    if (result == PTXI_CUDA_ERROR_INVALID_DEVICE) {
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_NO_DEVICE, "there is no GPU number %d", ordinal);
        ptxi_help(report, "GPUs count from 0, among those that CUDA_VISIBLE_DEVICES allows");
        return PTX_ERROR_NO_DEVICE;
    }
    status = ptxi_driver_status(driver, report, "cuDeviceGet", result);
    if (status == PTX_OK)
        status = PTXI_CALL(driver, report, cuDevicePrimaryCtxRetain, &device->info.context,
                           device->handle);
    device->retains_primary = status == PTX_OK;
    return status;
}

static ptx_status describe(ptx_device *device, ptxi_report *report) {
    const ptxi_driver *driver = &device->driver;
    int version = 0;
    int major = 0;
    int minor = 0;
    const struct {
        unsigned key;
        int *value;
    } attributes[] = {
        {PTXI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {PTXI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {PTXI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &device->max_shared_bytes}};
    ptx_status status = PTXI_CALL(driver, report, cuDriverGetVersion, &version);
    if (status == PTX_OK)
        status = PTXI_CALL(driver, report, cuDeviceGetName, device->name, sizeof device->name - 1,
                           device->handle);
    for (size_t i = 0; status == PTX_OK && i < PTXI_COUNT(attributes); i++)
        status = PTXI_CALL(driver, report, cuDeviceGetAttribute, attributes[i].value,
                           attributes[i].key, device->handle);

    ptx_device_info *info = &device->info;
    info->name = device->name;
    info->capability = (unsigned)(major * 10 + minor);
    info->driver_version = (unsigned)version;
    info->max_version = newest_version_of(info->driver_version);
    char arch[16];
    (void)snprintf(arch, sizeof arch, "sm_%u", info->capability);
    info->arch = ptx_target_named(arch);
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
    ptx_device *opened = ptxi_allocate(&allocator, 1, sizeof *opened);
    if (!opened)
        return PTX_ERROR_MEMORY;
    opened->allocator = allocator;
    ptxi_report report = {.list = diagnostics};
    ptx_status status = ptxi_driver_open(&opened->driver, chosen.driver_path, &report);
    if (status == PTX_OK)
        status = take_context(opened, chosen.ordinal, &report);
    if (status == PTX_OK)
        status = describe(opened, &report);
    if (status == PTX_OK)
        *device = opened;
    else
        ptx_device_free(opened);
    return ptxi_outcome(&report, status);
}

void ptx_device_free(ptx_device *device) {
    if (!device)
        return;
    if (device->retains_primary)
        device->driver.cuDevicePrimaryCtxRelease_v2(device->handle);
    ptxi_driver_close(&device->driver);
    ptx_allocator allocator = device->allocator;
    ptxi_release(&allocator, device, 1, sizeof *device);
}

const ptx_device_info *ptx_device_describe(const ptx_device *device) {
    return device ? &device->info : NULL;
}

ptx_status ptxi_enter(const ptx_device *device, ptxi_report *report) {
    if (!device)
        return PTX_ERROR_ARGUMENT;
    return PTXI_CALL(&device->driver, report, cuCtxPushCurrent_v2, device->info.context);
}

ptx_status ptxi_leave(const ptx_device *device, ptx_status status) {
    struct CUctx_st *popped = NULL;
    device->driver.cuCtxPopCurrent_v2(&popped);
    return status;
}

ptx_status ptx_device_synchronize(const ptx_device *device, ptx_diagnostics *diagnostics) {
    ptxi_report report = {.list = diagnostics};
    ptx_status status = ptxi_enter(device, &report);
    if (status != PTX_OK)
        return status;
    return ptxi_leave(device, ptxi_driver_status(&device->driver, &report, "cuCtxSynchronize",
                                                 device->driver.cuCtxSynchronize()));
}
