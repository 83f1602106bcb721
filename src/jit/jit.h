/* What the files of this folder share: one ptx_device, over a back end. */
#ifndef PTXI_JIT_JIT_H
#define PTXI_JIT_JIT_H

#include "model/report.h"

#include <ptx/tensor_map.h>

#define PTXI_NOWHERE ((ptxi_span){0, 0})

enum {
    PTXI_DEFAULT_SHARED_BYTES = 48 * 1024, /* A block may have more only if its kernel opts in. */
    PTXI_PORTABLE_CLUSTER_BLOCKS = 8,      /* Likewise. */
    PTXI_MAX_CLUSTER_BLOCKS = 16,
    PTXI_MAX_THREADS = 1024
};

/* A copy between the host and the device, or within the device. Each end is a pointer, or else an
 * address. */
typedef struct ptxi_transfer {
    void *to_host;
    const void *from_host;
    ptx_device_address to;
    ptx_device_address from;
    size_t bytes;
} ptxi_transfer;

typedef struct ptxi_launch_request {
    const ptx_program *program;
    const ptx_kernel *kernel;
    ptx_launch_config config;
    void **values;
} ptxi_launch_request;

/* What a kind of device does. Arguments have been checked. Everything after `leave` is called only
 * between an `enter` that succeeded and its `leave`. */
typedef struct ptxi_backend {
    void (*free)(ptx_device *device);
    ptx_status (*enter)(const ptx_device *device, ptxi_report *report);
    void (*leave)(const ptx_device *device);

    ptx_status (*synchronize)(const ptx_device *device, ptxi_report *report);
    ptx_status (*allocate)(const ptx_device *device, size_t bytes, ptxi_report *report,
                           ptx_device_address *address);
    void (*release)(const ptx_device *device, ptx_device_address address);
    ptx_status (*transfer)(const ptx_device *device, ptxi_transfer transfer, ptxi_report *report);
    ptx_status (*encode_tensor_map)(const ptx_device *device, const ptx_tensor_layout *layout,
                                    ptxi_report *report, void *map);

    /* Loads report->module, and sets program->loaded. */
    ptx_status (*load)(ptx_program *program, ptxi_report *report);
    void (*unload)(ptx_program *program);
    /* Fills in a kernel that has its signature. */
    ptx_status (*describe_kernel)(const ptx_program *program, ptx_kernel *kernel,
                                  ptxi_report *report);
    /* Leaves *address at 0 if there is none. */
    ptx_status (*find_variable)(const ptx_program *program, const char *name, ptxi_report *report,
                                ptx_device_address *address);
    ptx_status (*occupancy)(const ptxi_launch_request *request, ptxi_report *report,
                            uint32_t *blocks);
    ptx_status (*launch)(const ptxi_launch_request *request, ptxi_report *report);
} ptxi_backend;

/* The first member of a back end's own struct. */
struct ptx_device {
    const ptxi_backend *backend;
    ptx_allocator allocator;
    ptx_device_info info;
    char name[256];
};

struct ptx_program {
    ptxi_arena arena; /* Holds the program too. */
    const ptx_device *device;
    void *loaded; /* A CUmodule, or a ptxi_image. */
    ptx_listing *listing;
    ptx_kernel *kernels;
    size_t kernel_count;
    const ptx_kernel **by_signature; /* By index in the listing. */
};

/* `status`, unless the report ran out of memory. */
static inline ptx_status ptxi_outcome(const ptxi_report *report, ptx_status status) {
    return report->out_of_memory ? PTX_ERROR_MEMORY : status;
}

/* Takes the device for one call. After PTX_OK, ptxi_leave must follow; it passes `status` on. */
ptx_status ptxi_enter(const ptx_device *device, ptxi_report *report);
ptx_status ptxi_leave(const ptx_device *device, ptx_status status);

/* Sets the name's pointer and what follows from the capability, which is set. */
void ptxi_complete_info(ptx_device *device);

/* Report that the device does not take report->module. */
void ptxi_refuse_version(ptxi_report *report, const ptx_device_info *info);
void ptxi_refuse_target(ptxi_report *report, const ptx_device_info *info);

/* Report what ptx_check_launch promises to: the first, all but the arguments. */
void ptxi_check_shape(ptxi_report *report, const ptx_signature *kernel,
                      const ptx_launch_config *config);
void ptxi_check_launch(ptxi_report *report, const ptx_signature *kernel,
                       const ptx_launch_config *config, const ptx_argument *arguments,
                       size_t count);

/* Reports what this device does not allow, and gives PTX_ERROR_ARGUMENT if anything was reported.
 */
ptx_status ptxi_check_on_device(const ptxi_launch_request *request, ptxi_report *report);

/* Copies a caller's configuration, with each y and z of 0 made 1. False if it is NULL or has no
 * size. */
bool ptxi_take_config(ptx_launch_config *ours, const ptx_launch_config *theirs,
                      ptx_diagnostics *list);

/* The cluster that a launch has: its own or its kernel's. Its x is 0 for none. */
ptx_dim3 ptxi_cluster_of(const ptx_signature *kernel, const ptx_launch_config *config);

/* x * y * z, or UINT64_MAX where that overflows. */
uint64_t ptxi_volume(ptx_dim3 extent);

static inline uint64_t ptxi_shared_bytes_of(const ptxi_launch_request *request) {
    return (uint64_t)request->kernel->shared_bytes + request->config.dynamic_shared_bytes;
}

#endif
