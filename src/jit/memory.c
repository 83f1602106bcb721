/* Global memory on the device. */
#include "jit/jit.h"

ptx_status ptx_device_allocate(const ptx_device *device, size_t bytes, ptx_diagnostics *diagnostics,
                               ptx_device_address *address) {
    if (address)
        *address = 0;
    if (!device || !address)
        return PTX_ERROR_ARGUMENT;
    if (!bytes)
        return PTX_OK;
    ptxi_report report = {.list = diagnostics};
    ptx_status status = ptxi_enter(device, &report);
    if (status != PTX_OK)
        return status;
    ptxi_cu_address allocated = 0;
    status = PTXI_CALL(&device->driver, &report, cuMemAlloc_v2, &allocated, bytes);
    *address = status == PTX_OK ? allocated : 0;
    return ptxi_leave(device, status);
}

void ptx_device_release(const ptx_device *device, ptx_device_address address) {
    if (!address || ptxi_enter(device, &(ptxi_report){0}) != PTX_OK)
        return;
    device->driver.cuMemFree_v2(address);
    ptxi_leave(device, PTX_OK);
}

ptx_status ptx_device_write(const ptx_device *device, ptx_device_address to, const void *from,
                            size_t bytes, ptx_diagnostics *diagnostics) {
    ptxi_report report = {.list = diagnostics};
    ptx_status status = from || !bytes ? ptxi_enter(device, &report) : PTX_ERROR_ARGUMENT;
    if (status != PTX_OK)
        return status;
    if (bytes)
        status = PTXI_CALL(&device->driver, &report, cuMemcpyHtoD_v2, to, from, bytes);
    return ptxi_leave(device, status);
}

ptx_status ptx_device_read(const ptx_device *device, void *to, ptx_device_address from,
                           size_t bytes, ptx_diagnostics *diagnostics) {
    ptxi_report report = {.list = diagnostics};
    ptx_status status = to || !bytes ? ptxi_enter(device, &report) : PTX_ERROR_ARGUMENT;
    if (status != PTX_OK)
        return status;
    if (bytes)
        status = PTXI_CALL(&device->driver, &report, cuMemcpyDtoH_v2, to, from, bytes);
    return ptxi_leave(device, status);
}
