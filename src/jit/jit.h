/* What the files of this folder share. */
#ifndef PTXI_JIT_JIT_H
#define PTXI_JIT_JIT_H

#include "jit/cuda_abi.h"
#include "model/report.h"

#define PTXI_NOWHERE ((ptxi_span){0, 0})

struct ptx_device {
    ptx_allocator allocator;
    ptxi_driver driver;
    ptx_device_info info;
    int handle;
    int max_shared_bytes; /* For a block of a kernel that opts in. */
    bool retains_primary;
    char name[256];
};

/* Opens and initializes the driver. Close it whatever the outcome. */
ptx_status ptxi_driver_open(ptxi_driver *driver, const char *path, ptxi_report *report);
void ptxi_driver_close(ptxi_driver *driver);

/* PTX_OK for a success. Otherwise reports that `call` failed, and gives PTX_ERROR_DRIVER. */
ptx_status ptxi_driver_status(const ptxi_driver *driver, ptxi_report *report, const char *call,
                              ptxi_cu_result result);
#define PTXI_CALL(driver, report, name, ...)                                                       \
    ptxi_driver_status((driver), (report), #name, (driver)->name(__VA_ARGS__))

/* `status`, unless the report ran out of memory. */
static inline ptx_status ptxi_outcome(const ptxi_report *report, ptx_status status) {
    return report->out_of_memory ? PTX_ERROR_MEMORY : status;
}

/* Makes the device's context current. After PTX_OK, ptxi_leave must follow; it passes `status` on.
 */
ptx_status ptxi_enter(const ptx_device *device, ptxi_report *report);
ptx_status ptxi_leave(const ptx_device *device, ptx_status status);

/* The device of a program. */
const ptx_device *ptxi_device_of(const ptx_program *program);

/* Turns the lines of a JIT log about `text`, the rendering of report->module, into diagnostics.
 * Cuts the log up as it goes. */
void ptxi_report_log(ptxi_report *report, const char *text, size_t length, char *log);

/* Reports what ptx_check_launch promises to. */
void ptxi_check_launch(ptxi_report *report, const ptx_signature *kernel,
                       const ptx_launch_config *config, const ptx_argument *arguments,
                       size_t count);

/* Copies a caller's configuration, with each y and z of 0 made 1. False if it is NULL or has no
 * size. */
bool ptxi_take_config(ptx_launch_config *ours, const ptx_launch_config *theirs,
                      ptx_diagnostics *list);

/* x * y * z, or UINT64_MAX where that overflows. */
uint64_t ptxi_volume(ptx_dim3 extent);

#endif
