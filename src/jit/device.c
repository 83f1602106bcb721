/* A device of either kind, and its global memory. */
#include "jit/jit.h"

void ptxi_complete_info(ptx_device *device) {
    char arch[16];
    (void)snprintf(arch, sizeof arch, "sm_%u", device->info.capability);
    device->info.name = device->name;
    device->info.arch = ptx_target_named(arch);
}

void ptx_device_free(ptx_device *device) {
    if (device)
        device->backend->free(device);
}

const ptx_device_info *ptx_device_describe(const ptx_device *device) {
    return device ? &device->info : NULL;
}

bool ptx_device_runs(const ptx_device *device, ptx_target target) {
    if (!device)
        return false;
    char name[16];
    (void)snprintf(name, sizeof name, "sm_%ua", device->info.capability);
    ptx_target specific = ptx_target_named(name);
    return !device->info.arch ||
           ptx_target_runs_on(target, specific ? specific : device->info.arch);
}

ptx_status ptxi_enter(const ptx_device *device, ptxi_report *report) {
    return device ? device->backend->enter(device, report) : PTX_ERROR_ARGUMENT;
}

ptx_status ptxi_leave(const ptx_device *device, ptx_status status) {
    device->backend->leave(device);
    return status;
}

ptx_status ptx_device_synchronize(const ptx_device *device, ptx_diagnostics *diagnostics) {
    ptxi_report report = {.list = diagnostics};
    ptx_status status = ptxi_enter(device, &report);
    return status == PTX_OK ? ptxi_leave(device, device->backend->synchronize(device, &report))
                            : status;
}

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
    return status == PTX_OK
               ? ptxi_leave(device, device->backend->allocate(device, bytes, &report, address))
               : status;
}

void ptx_device_release(const ptx_device *device, ptx_device_address address) {
    if (!address || ptxi_enter(device, &(ptxi_report){0}) != PTX_OK)
        return;
    device->backend->release(device, address);
    ptxi_leave(device, PTX_OK);
}

static ptx_status transfer(const ptx_device *device, ptxi_transfer what,
                           ptx_diagnostics *diagnostics) {
    ptxi_report report = {.list = diagnostics};
    ptx_status status = ptxi_enter(device, &report);
    if (status != PTX_OK)
        return status;
    return ptxi_leave(device,
                      what.bytes ? device->backend->transfer(device, what, &report) : PTX_OK);
}

ptx_status ptx_device_write(const ptx_device *device, ptx_device_address to, const void *from,
                            size_t bytes, ptx_diagnostics *diagnostics) {
    if (bytes && !from)
        return PTX_ERROR_ARGUMENT;
    return transfer(device, (ptxi_transfer){.to = to, .from_host = from, .bytes = bytes},
                    diagnostics);
}

ptx_status ptx_device_read(const ptx_device *device, void *to, ptx_device_address from,
                           size_t bytes, ptx_diagnostics *diagnostics) {
    if (bytes && !to)
        return PTX_ERROR_ARGUMENT;
    return transfer(device, (ptxi_transfer){.to_host = to, .from = from, .bytes = bytes},
                    diagnostics);
}

ptx_status ptx_device_copy(const ptx_device *device, ptx_device_address to, ptx_device_address from,
                           size_t bytes, ptx_diagnostics *diagnostics) {
    return transfer(device, (ptxi_transfer){.to = to, .from = from, .bytes = bytes}, diagnostics);
}
