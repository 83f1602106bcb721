/* A test double of libcuda. It runs no kernel: it records calls, holds them to the driver's rules,
 * and fails on demand. A test links it to reach this state, and gives libptx its path. */
#ifndef TESTS_FAKE_CUDA_H
#define TESTS_FAKE_CUDA_H

#include <stddef.h>
#include <stdint.h>

typedef struct fake_launch {
    char kernel[64];
    unsigned grid[3], block[3], cluster[3];
    unsigned shared_bytes;
    const void *stream;
    void **values; /* Valid only while fake_cuda.on_launch runs. */
} fake_launch;

typedef struct fake_state {
    int driver_version;
    int capability;
    /* The call that fails, by name or by its number from 1, and with what. Clean-up never fails.
     * FAKE_CUDA_FAILURE=cuInit:100 sets these for a whole process. */
    const char *failing_name;
    int failing_number;
    unsigned failure;
    /* Loading logs an error, or a warning, on the first line that holds this text. */
    const char *error_at;
    const char *warning_at;
    void (*on_launch)(const fake_launch *launch);

    char trace[4096]; /* The calls so far, each with a space after it. */
    int calls;
    int depth; /* Of the context stack. */
    const void *stack[8];
    int retained, modules, allocations;
    int misuses; /* Calls that the real driver would refuse. */
    int max_dynamic_shared;
    char image[4096]; /* The start of the latest text that was loaded. */
    fake_launch launch;
} fake_state;

extern fake_state fake_cuda;

enum {
    FAKE_REGISTERS = 40,
    FAKE_LOCAL_BYTES = 16,
    FAKE_SHARED_BYTES = 256,
    FAKE_MAX_THREADS = 768,
    FAKE_MAX_SHARED_BYTES = 100 * 1024
};

#endif
