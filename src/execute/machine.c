/* The GPU that a CPU device is to be, and its options. */
#include "execute/vector/vector.h"
#include "support/misuse.h"

#include "support/platform.h"

enum {
    KB = 1024,
    MOST_JOBS = 256,
    LARGEST_STACK = PTXI_LOCAL_LIMIT - PTXI_LOCAL_START
};

/* A100, H100, B200 and their like. An architecture that is not listed is as the one before it. */
static const ptxi_gpu gpus[] = {
    {70, 80, 2048, 32, 96 * KB},   {75, 40, 1024, 16, 64 * KB},    {80, 108, 2048, 32, 164 * KB},
    {86, 84, 1536, 16, 100 * KB},  {87, 16, 1536, 16, 164 * KB},   {88, 16, 1536, 16, 100 * KB},
    {89, 128, 1536, 24, 100 * KB}, {90, 132, 2048, 32, 228 * KB},  {100, 148, 2048, 32, 228 * KB},
    {110, 20, 1536, 24, 228 * KB}, {120, 170, 1536, 24, 100 * KB},
};

static void *allocate_locked(void *context, size_t size) {
    ptxi_machine *machine = context;
    pthread_mutex_lock(&machine->allocator_lock);
    void *block = machine->callers_allocator.allocate(machine->callers_allocator.context, size);
    pthread_mutex_unlock(&machine->allocator_lock);
    return block;
}

static void release_locked(void *context, void *block, size_t size) {
    ptxi_machine *machine = context;
    pthread_mutex_lock(&machine->allocator_lock);
    machine->callers_allocator.release(machine->callers_allocator.context, block, size);
    pthread_mutex_unlock(&machine->allocator_lock);
}

static bool apply_switch(ptxi_machine *machine, ptx_lint_switch given) {
    bool is_known = false;
    for (size_t i = 0; given.code && i < PTXI_CODE_COUNT; i++)
        if (strcmp(given.code, ptx_code_at(i)) == 0 || strcmp(given.code, "all") == 0) {
            machine->is_switched_off[i] = !given.enabled;
            is_known = true;
        }
    return is_known;
}

static void fill_defaults(ptx_cpu_options *o) {
    o->arch = o->arch ? o->arch : PTX_SM_90;
    o->jobs = o->trace.write ? 1 : o->jobs ? o->jobs : ptxi_processor_count();
    o->jobs = o->jobs < MOST_JOBS ? o->jobs : MOST_JOBS;
    o->max_instructions = o->max_instructions ? o->max_instructions : PTX_DEFAULT_MAX_INSTRUCTIONS;
    o->stack_bytes = o->stack_bytes ? o->stack_bytes : PTX_DEFAULT_STACK_BYTES;
    o->heap_bytes = o->heap_bytes ? o->heap_bytes : PTX_DEFAULT_HEAP_BYTES;
    o->output = o->output.write ? o->output : ptx_file_writer(stdout);
    o->allocator = NULL;
    o->switches = NULL;
    o->switch_count = 0;
}

ptx_status ptxi_machine_init(ptxi_machine *machine, const ptx_cpu_options *options,
                             ptx_diagnostics *diagnostics) {
    machine->options = *options;
    fill_defaults(&machine->options);
    unsigned number = ptx_target_number(machine->options.arch);
    if (number < gpus[0].number)
        return ptxi_misuse(diagnostics,
                           "the CPU device can be sm_%u or a later GPU, and runs older code too",
                           gpus[0].number);
    if (options->stack_bytes > LARGEST_STACK || options->heap_bytes > PTXI_LARGEST_HEAP)
        return ptxi_misuse(diagnostics,
                           "the CPU device's stack may have 4 MB, and its heap 256 GB");
    for (size_t i = 0; options->switches && i < options->switch_count; i++)
        if (!apply_switch(machine, options->switches[i])) {
            (void)ptxi_misuse(diagnostics, "no finding has the code \"%s\"",
                              options->switches[i].code ? options->switches[i].code : "");
            return PTX_ERROR_NOT_FOUND;
        }
    for (size_t i = 0; i < PTXI_COUNT(gpus) && gpus[i].number <= number; i++)
        machine->gpu = gpus[i];
    machine->gpu.number = number;
    for (size_t i = 0; ptxi_vector_set_at(i) && !(i && options->portable); i++)
        machine->vectors = ptxi_vector_set_at(i);
    machine->callers_allocator = ptxi_allocator_or_default(options->allocator);
    machine->allocator = options->allocator
                             ? (ptx_allocator){allocate_locked, release_locked, machine}
                             : machine->callers_allocator;
    pthread_mutex_init(&machine->allocator_lock, NULL);
    ptxi_memory_init(&machine->memory, &machine->allocator, machine->options.heap_bytes,
                     !options->unchecked);
    return PTX_OK;
}

void ptxi_machine_free(ptxi_machine *machine) {
    ptxi_memory_free(&machine->memory);
    pthread_mutex_destroy(&machine->allocator_lock);
}
