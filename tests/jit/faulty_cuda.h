/* A libcuda that passes each call on to the stand-in, and goes wrong on demand. A test links it to
 * reach this state, and gives libptx its path. */
#ifndef TESTS_FAULTY_CUDA_H
#define TESTS_FAULTY_CUDA_H

typedef struct faulty_state {
    int driver_version; /* What to claim, or 0 for the truth. */
    int capability;
    /* The call that fails, by name or by its number from 1, and with what. Clean-up never fails.
     * FAULTY_CUDA_FAILURE=cuInit:100 sets these for a whole process. */
    const char *failing_name;
    int failing_number;
    unsigned failure;
    /* A load logs this, with the place of the first line that holds `logged_at` for %s, or its
     * number for %d. It fails unless that is a warning. */
    const char *log;
    const char *logged_at;

    int calls;
    int held; /* Contexts, modules and allocations that have not been given back. */
} faulty_state;

extern faulty_state faulty_cuda;

#endif
