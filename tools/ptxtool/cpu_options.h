/* The options of the CPU device, which `run` and `exec` share. */
#ifndef PTXTOOL_CPU_OPTIONS_H
#define PTXTOOL_CPU_OPTIONS_H

#include "verb.h"

enum {
    OLDEST_GPU = 70 /* That the device can be. */
};

/* What they have set, but for `arch`, which is the request's. */
extern ptx_cpu_options cpu_options;

extern const verb_option gpu_to_be_option, no_check_option, disable_finding_option, jobs_option,
    max_instructions_option, stack_bytes_option, heap_bytes_option;

#define CPU_OPTIONS                                                                                \
    &gpu_to_be_option, &no_check_option, &disable_finding_option, &jobs_option,                    \
        &max_instructions_option, &stack_bytes_option, &heap_bytes_option

#endif
