/* The back end that drives a GPU, through the CUDA driver. */
#ifndef PTXI_JIT_GPU_GPU_H
#define PTXI_JIT_GPU_GPU_H

#include "jit/gpu/cuda_abi.h"
#include "jit/jit.h"

typedef struct ptxi_gpu_device {
    ptx_device device;
    ptxi_driver driver;
    int handle;
    bool retains_primary;
} ptxi_gpu_device;

static inline const ptxi_driver *ptxi_driver_of(const ptx_device *device) {
    return &((const ptxi_gpu_device *)device)->driver;
}

/* Opens and initializes the driver. Close it whatever the outcome. */
ptx_status ptxi_driver_open(ptxi_driver *driver, const char *path, ptxi_report *report);
void ptxi_driver_close(ptxi_driver *driver);

/* PTX_OK for a success. Otherwise reports that `call` failed, and gives PTX_ERROR_DRIVER. */
ptx_status ptxi_driver_status(const ptxi_driver *driver, ptxi_report *report, const char *call,
                              ptxi_cu_result result);
#define PTXI_CALL(driver, report, name, ...)                                                       \
    ptxi_driver_status((driver), (report), #name, (driver)->name(__VA_ARGS__))

/* For one of PTXI_OPTIONAL_CUDA_FUNCTIONS. Its absence is reported, as PTX_ERROR_DRIVER. */
ptx_status ptxi_driver_lacks(ptxi_report *report, const char *call);
#define PTXI_CALL_OPTIONAL(driver, report, name, ...)                                              \
    ((driver)->name ? PTXI_CALL(driver, report, name, __VA_ARGS__)                                 \
                    : ptxi_driver_lacks((report), #name))

/* Turns the lines of a JIT log about `text`, the rendering of report->module, into diagnostics.
 * Cuts the log up as it goes. */
void ptxi_report_log(ptxi_report *report, const char *text, size_t length, char *log);

/* As in ptxi_backend. */
ptx_status ptxi_gpu_load(ptx_program *program, ptxi_report *report);
void ptxi_gpu_unload(ptx_program *program);
ptx_status ptxi_gpu_describe_kernel(const ptx_program *program, ptx_kernel *kernel,
                                    ptxi_report *report);
ptx_status ptxi_gpu_find_variable(const ptx_program *program, const char *name, ptxi_report *report,
                                  ptx_device_address *address);
ptx_status ptxi_gpu_occupancy(const ptxi_launch_request *request, ptxi_report *report,
                              uint32_t *blocks);
ptx_status ptxi_gpu_launch(const ptxi_launch_request *request, ptxi_report *report);

#endif
