/* Loading a module on a GPU and launching its kernels. The CUDA driver is opened at run time, so
 * nothing here needs cuda.h or libcuda to build, and it mixes freely with code that uses them.
 * <ptx/cpu.h> opens a device that needs no GPU.
 *
 * Each call makes the device's context current, and leaves the thread's context stack as it found
 * it. Threads may share a device and its programs. A failure is explained in `diagnostics`. */
#ifndef PTX_JIT_H
#define PTX_JIT_H

#include <ptx/inspect.h>

PTX_BEGIN_DECLS

/* What CUcontext, CUmodule, CUfunction and CUstream point to. */
struct CUctx_st;
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;

/* ---- Devices ---- */

typedef struct ptx_device ptx_device;

typedef struct ptx_device_options {
    size_t size;
    const char *driver_path;        /* By default libcuda.so.1, or nvcuda.dll. */
    int ordinal;                    /* Which GPU, where no context is current. */
    const ptx_allocator *allocator; /* For the device's and its programs' host memory. */
} ptx_device_options;

/* Opens the driver, and takes the thread's current context, which must then outlive the device, or
 * else the GPU's primary one. The caller frees *device, after its programs and its memory.
 * PTX_ERROR_NO_DRIVER if the driver is missing, a stub or older than CUDA 11, and
 * PTX_ERROR_NO_DEVICE if there is no such GPU. */
PTX_API ptx_status ptx_device_open(const ptx_device_options *options, ptx_diagnostics *diagnostics,
                                   ptx_device **device);
PTX_API void ptx_device_free(ptx_device *device);

/* Only the library makes these, so members may be added at the end. */
typedef struct ptx_device_info {
    const char *name;
    unsigned capability;         /* 90 for compute capability 9.0. */
    ptx_target arch;             /* PTX_SM_90, or 0 for a GPU that is newer than this library. */
    unsigned driver_version;     /* 12040 for CUDA 12.4. */
    ptx_isa_version max_version; /* The newest that both the driver and libptx know. */
    struct CUctx_st *context;    /* NULL for the CPU device, as are its other handles. */
    uint32_t multiprocessors;
    uint32_t max_shared_bytes; /* For a block, static and dynamic together. */
    uint32_t threads_per_multiprocessor;
    uint32_t blocks_per_multiprocessor;
    uint32_t shared_bytes_per_multiprocessor;
    bool is_cpu;
} ptx_device_info;

PTX_API const ptx_device_info *ptx_device_describe(const ptx_device *device);

/* Whether the device takes a module with that .target. An sm_90 one takes sm_90a too, which a
 * comparison with its `arch` would miss. True for a GPU that is newer than this library. */
PTX_API bool ptx_device_runs(const ptx_device *device, ptx_target target);

/* Waits for all the work of the context. A kernel's own faults show here, as PTX_ERROR_DRIVER. */
PTX_API ptx_status ptx_device_synchronize(const ptx_device *device, ptx_diagnostics *diagnostics);

/* ---- Device memory ---- */

/* A CUdeviceptr, and the argument for a .u64 pointer parameter. */
typedef uint64_t ptx_device_address;

/* Allocates global memory, which is not cleared and which the caller gives back with
 * ptx_device_release. For 0 bytes the address is 0, which may be released too. */
PTX_API ptx_status ptx_device_allocate(const ptx_device *device, size_t bytes,
                                       ptx_diagnostics *diagnostics, ptx_device_address *address);
PTX_API void ptx_device_release(const ptx_device *device, ptx_device_address address);

/* Copy to and from the device, after what was launched on the default stream. */
PTX_API ptx_status ptx_device_write(const ptx_device *device, ptx_device_address to,
                                    const void *from, size_t bytes, ptx_diagnostics *diagnostics);
PTX_API ptx_status ptx_device_read(const ptx_device *device, void *to, ptx_device_address from,
                                   size_t bytes, ptx_diagnostics *diagnostics);

/* Copies within the device, likewise. The two ranges must not overlap. On the CPU device, bytes
 * that were never written still count as such. */
PTX_API ptx_status ptx_device_copy(const ptx_device *device, ptx_device_address to,
                                   ptx_device_address from, size_t bytes,
                                   ptx_diagnostics *diagnostics);

/* ---- Programs: modules that are loaded ---- */

typedef struct ptx_program ptx_program;

/* Validates, renders and loads a module, which is not needed afterwards. The lines of the driver's
 * log become diagnostics on the module's own lines or tags. The caller frees *program, which is
 * NULL after a failure. PTX_ERROR_INVALID if libptx or the driver refuses the module. */
PTX_API ptx_status ptx_load(const ptx_device *device, const ptx_module *module,
                            ptx_diagnostics *diagnostics, ptx_program **program);

/* Unloads the module. */
PTX_API void ptx_program_free(ptx_program *program);

/* The CUmodule, which stays the program's. */
PTX_API struct CUmod_st *ptx_program_handle(const ptx_program *program);

/* Where a module-scope .global or .const variable is. PTX_ERROR_NOT_FOUND if there is none. */
PTX_API ptx_status ptx_program_find_variable(const ptx_program *program, const char *name,
                                             ptx_diagnostics *diagnostics,
                                             ptx_device_address *address);

/* An entry as the driver compiled it. Only the library makes these, so members may be added. */
typedef struct ptx_kernel {
    const ptx_signature *signature;
    struct CUfunc_st *handle;
    uint32_t registers;    /* For each thread. */
    uint32_t local_bytes;  /* For each thread. */
    uint32_t shared_bytes; /* Static, for each block. */
    uint32_t max_threads;  /* The largest block that can launch on this device. */
} ptx_kernel;

PTX_API size_t ptx_program_kernel_count(const ptx_program *program);
PTX_API const ptx_kernel *ptx_program_kernel_at(const ptx_program *program, size_t index);
PTX_API const ptx_kernel *ptx_program_find_kernel(const ptx_program *program, const char *name);

/* How many blocks of a kernel one multiprocessor holds at once. Times the device's multiprocessors,
 * that is the largest grid of a cooperative launch. PTX_ERROR_NOT_FOUND as for ptx_launch. */
PTX_API ptx_status ptx_program_occupancy(const ptx_program *program, const char *kernel,
                                         uint32_t threads, uint32_t dynamic_shared_bytes,
                                         ptx_diagnostics *diagnostics, uint32_t *blocks);

/* ---- Launching ---- */

typedef struct ptx_launch_config {
    size_t size;
    ptx_dim3 grid;    /* In blocks. */
    ptx_dim3 block;   /* In threads. */
    ptx_dim3 cluster; /* In blocks. With an x of 0, what the kernel declares, if anything. */
    uint32_t dynamic_shared_bytes; /* Past 48 KB in all, the launch opts the kernel in. */
    struct CUstream_st *stream;    /* NULL is the default stream. */
    bool cooperative; /* All the blocks run at once, so they may wait for each other. */
} ptx_launch_config;

/* The value of one parameter. */
typedef struct ptx_argument {
    const void *value;
    size_t bytes;
} ptx_argument;

/* The initializer of an argument, from a variable: {PTX_ARGUMENT(n), PTX_ARGUMENT(x)}. */
#define PTX_ARGUMENT(variable)                                                                     \
    { &(variable), sizeof(variable) }

/* Checks, with no device, the number and sizes of the arguments, and the shapes against the
 * kernel's directives and the limits of every GPU. PTX_ERROR_ARGUMENT if anything does not fit. */
PTX_API ptx_status ptx_check_launch(const ptx_signature *kernel, const ptx_launch_config *config,
                                    const ptx_argument *arguments, size_t count,
                                    ptx_diagnostics *diagnostics);

/* Checks as ptx_check_launch does, and against what this device allows, then starts the kernel and
 * does not wait for it. A cluster may have 16 blocks where the device allows: past 8, the launch
 * opts the kernel in. PTX_ERROR_NOT_FOUND if the program has no kernel of that name. */
PTX_API ptx_status ptx_launch(const ptx_program *program, const char *kernel,
                              const ptx_launch_config *config, const ptx_argument *arguments,
                              size_t count, ptx_diagnostics *diagnostics);

/* Starts the kernel with no checks. `values` has a pointer to the value of each parameter. */
PTX_API ptx_status ptx_launch_unchecked(const ptx_program *program, const char *kernel,
                                        const ptx_launch_config *config, void **values,
                                        ptx_diagnostics *diagnostics);

PTX_END_DECLS
#endif
