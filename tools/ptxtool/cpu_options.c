#include "cpu_options.h"

#include <limits.h>
#include <string.h>

enum {
    MOST_SWITCHES = 32
};

static ptx_lint_switch switches[MOST_SWITCHES];
ptx_cpu_options cpu_options = {sizeof cpu_options, .switches = switches};

static const char *set_gpu(request *asked, const char *value) {
    asked->validation.arch = ptx_target_named(value);
    return ptx_target_number(asked->validation.arch) >= OLDEST_GPU
               ? NULL
               : "an architecture from sm_70 on, such as sm_90";
}

static const char *disable(request *asked, const char *value) {
    (void)asked;
    if (!ptx_code_explanation(value) && strcmp(value, "all") != 0)
        return "all, or the code of a finding, such as data-race";
    if (cpu_options.switch_count == MOST_SWITCHES)
        return "fewer switches than this";
    switches[cpu_options.switch_count++] = (ptx_lint_switch){value, false};
    return NULL;
}

static const char *set_number(uint64_t *number, const char *value) {
    size_t count = 0;
    bool is_number = parse_count(value, &count);
    *number = count;
    return is_number && count ? NULL : "a number above 0";
}

static const char *set_jobs(request *asked, const char *value) {
    (void)asked;
    uint64_t jobs = 0;
    const char *wanted = set_number(&jobs, value);
    cpu_options.jobs = jobs < UINT_MAX ? (unsigned)jobs : UINT_MAX;
    return wanted;
}

static const char *set_max_instructions(request *asked, const char *value) {
    (void)asked;
    return set_number(&cpu_options.max_instructions, value);
}

static const char *set_stack_bytes(request *asked, const char *value) {
    (void)asked;
    return set_number(&cpu_options.stack_bytes, value);
}

static const char *set_heap_bytes(request *asked, const char *value) {
    (void)asked;
    return set_number(&cpu_options.heap_bytes, value);
}

const verb_option gpu_to_be_option = {
    "arch", 0, "sm_XX", "the GPU to be, with its limits and its rounding", set_gpu, NULL};
const verb_option no_check_option = {
    "no-check", 0, NULL, "look only for faults that stop a GPU", NULL, &cpu_options.unchecked};
const verb_option disable_finding_option = {"disable", 0,   "CODE", "turn a finding off",
                                            disable,   NULL};
const verb_option jobs_option = {
    "jobs", 'j', "N", "host threads (by default, one for each processor)", set_jobs, NULL};
const verb_option max_instructions_option = {
    "max-instructions",   0,   "N", "for the warps of a block (2000000000)",
    set_max_instructions, NULL};
const verb_option stack_bytes_option = {"stack-bytes",   0,   "N", "for each thread (524288)",
                                        set_stack_bytes, NULL};
const verb_option heap_bytes_option = {
    "heap-bytes", 0, "N", "for the kernels' malloc (8388608)", set_heap_bytes, NULL};
