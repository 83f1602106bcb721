/* The CPU device: a ptx_device that runs PTX on the host, with no GPU and no CUDA install. All of
 * <ptx/jit.h> works on it. A launch runs to its end before it returns, one launch at a time, and
 * gives PTX_ERROR_DRIVER for a fault that would stop a GPU, and PTX_ERROR_FINDINGS for a race or
 * another fault that lets a kernel run on. The device can be used again after either.
 * A program that does not call ptx_device_open_cpu links none of the executor. */
#ifndef PTX_CPU_H
#define PTX_CPU_H

#include <ptx/jit.h>
#include <ptx/lint.h>

PTX_BEGIN_DECLS

#define PTX_DEFAULT_MAX_INSTRUCTIONS 2000000000
#define PTX_DEFAULT_STACK_BYTES (512 * 1024)
#define PTX_DEFAULT_HEAP_BYTES (8 * 1024 * 1024)

/* How far a launch has come. Only the library makes these, so members may be added at the end. */
typedef struct ptx_progress {
    const char *kernel;
    uint64_t finished_blocks;
    uint64_t blocks;
} ptx_progress;

/* What one instruction did in a launch. Only the library makes these, so members may be added. */
typedef struct ptx_instruction_profile {
    const char *function;
    const char *mnemonic;
    ptx_location location;
    ptx_location source; /* The original source line, where a .loc names one. */
    uint64_t executions; /* By a warp, or by a part of one. */
    uint64_t threads;    /* That ran it, summed over the executions. */
    uint64_t divergent;  /* Executions that some live threads of the warp were away from. */
    /* Passes through shared memory beyond the fewest that its width needs. */
    uint64_t bank_conflicts;
    uint64_t sectors; /* Of 32 bytes of global memory, summed over the executions. */
} ptx_instruction_profile;

/* Whatever is 0 gets its default. */
typedef struct ptx_cpu_options {
    size_t size;
    /* The GPU to be, from PTX_SM_70 on, with its limits and its tensor cores' rounding. PTX_SM_90
     * by default. PTX_SM_90A means the same GPU. */
    ptx_target arch;
    /* The most host threads that a launch uses: by default, one for each processor. */
    unsigned jobs;
    /* For device memory too. It is called on one thread at a time, but not always the caller's. */
    const ptx_allocator *allocator;

    /* How many instructions the warps of one block may run, in all. Asynchronous copies and matrix
     * products count by their size. */
    uint64_t max_instructions;
    /* The most stack that a thread may have, at most 4 MB. Its registers count, in each call. */
    uint64_t stack_bytes;
    /* What the kernels' malloc may hand out at once. */
    uint64_t heap_bytes;

    /* Gets what kernels print, block by block, when a launch ends. By default, standard output. */
    ptx_writer output;
    /* Called many times a second, on the thread that launched. If it returns false, the launch
     * stops with the diagnostic `interrupted`, which says where it was. It must not use the device.
     */
    bool (*on_progress)(void *context, const ptx_progress *progress);
    /* If set, a launch counts what its instructions do, and at its end calls this for each that
     * ran, in no set order. The profile lasts for the call, and its strings as long as the program.
     * It must not use the device. */
    void (*on_profile)(void *context, const ptx_instruction_profile *profile);
    void *context;

    /* If set, it gets a line for each instruction of one thread, with its values, and a launch uses
     * one host thread. These are positions, from 0. */
    ptx_writer trace;
    ptx_dim3 traced_block;
    ptx_dim3 traced_thread;

    /* Turn findings off and on by their codes, in order, as for ptx_lint. A fault that stops the
     * kernel is always reported. */
    const ptx_lint_switch *switches;
    size_t switch_count;

    /* Skips the search for races and the other faults that let a kernel run on. */
    bool unchecked;
    /* Leaves out the host's vector instructions. The results are the same, but for which payload
     * comes of two .f64 NaNs. */
    bool portable;
} ptx_cpu_options;

/* The caller frees *device with ptx_device_free, after its programs. That frees its memory too.
 * PTX_ERROR_NOT_FOUND if a switch names no code. */
PTX_API ptx_status ptx_device_open_cpu(const ptx_cpu_options *options, ptx_diagnostics *diagnostics,
                                       ptx_device **device);

/* Lets the kernels of a CPU device use the caller's own memory, at the address (uintptr_t)bytes. It
 * must outlive the mapping, which ptx_device_release ends. PTX_ERROR_ARGUMENT for another kind of
 * device, and for memory that overlaps a mapping. */
PTX_API ptx_status ptx_cpu_map(const ptx_device *device, void *bytes, size_t length,
                               ptx_diagnostics *diagnostics);

/* Finds the allocation, mapping or variable of a CPU device that holds an address. Sets its *start
 * and *length, either of which may be NULL. False if there is none. */
PTX_API bool ptx_cpu_find_memory(const ptx_device *device, ptx_device_address address,
                                 ptx_device_address *start, size_t *length);

/* Changes heap_bytes. PTX_ERROR_ARGUMENT for another kind of device, and once a kernel has called
 * malloc. */
PTX_API ptx_status ptx_cpu_set_heap_bytes(const ptx_device *device, uint64_t bytes);

PTX_END_DECLS
#endif
