/* A launch from its start to its end: its shape, its parameters, and what it printed. */
#include "execute/check/hooks.h"
#include "execute/findings.h"

#include <stdlib.h>

enum {
    WORKSPACE_BYTES = 256
};

uint64_t ptxi_resident_blocks(const ptxi_gpu *gpu, uint32_t threads, uint64_t shared_bytes) {
    uint64_t warps = (threads + PTXI_LANES - 1) / PTXI_LANES;
    uint64_t by_threads = gpu->resident_threads / PTXI_LANES / warps;
    uint64_t by_shared = shared_bytes
                             ? gpu->shared_bytes / (shared_bytes + ptxi_reserved_shared_bytes(gpu))
                             : UINT64_MAX;
    uint64_t blocks = by_threads < by_shared ? by_threads : by_shared;
    return gpu->multiprocessors * (blocks < gpu->resident_blocks ? blocks : gpu->resident_blocks);
}

static void set_extent(uint32_t extent[3], ptx_dim3 given) {
    extent[0] = given.x ? given.x : 1;
    extent[1] = given.y ? given.y : 1;
    extent[2] = given.z ? given.z : 1;
}

static void set_shape(ptxi_launch *launch, const ptx_launch_config *config) {
    const ptx_function *kernel = launch->kernel->function;
    ptxi_bound required = ptxi_bound_of(kernel, PTX_DIRECTIVE_REQNCTAPERCLUSTER);
    ptx_dim3 declared = {required.extent[0], required.extent[1], required.extent[2]};
    set_extent(launch->grid, config->grid);
    set_extent(launch->block, config->block);
    set_extent(launch->cluster, config->cluster.x ? config->cluster : declared);
    if (ptxi_first_directive(&kernel->directives, PTX_DIRECTIVE_BLOCKSARECLUSTERS))
        for (int axis = 0; axis < 3; axis++)
            launch->grid[axis] *= launch->cluster[axis];
    launch->has_clusters = config->cluster.x || declared.x;
    launch->threads = launch->block[0] * launch->block[1] * launch->block[2];
    launch->warps = (launch->threads + PTXI_LANES - 1) / PTXI_LANES;
    launch->cluster_size = launch->cluster[0] * launch->cluster[1] * launch->cluster[2];
    launch->cluster_count =
        (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2] / launch->cluster_size;
    launch->dynamic_shared_bytes = config->dynamic_shared_bytes;
    launch->resident_limit = ptxi_resident_blocks(&launch->machine->gpu, launch->threads,
                                                  (uint64_t)launch->kernel->static_shared_bytes +
                                                      launch->dynamic_shared_bytes) /
                             launch->cluster_size;
}

static bool set_memory(ptxi_launch *launch, ptxi_arena *arena, void *const *values) {
    const ptxi_image *image = launch->image;
    const ptxi_placement *parameters = &launch->kernel->kernel_parameters;
    const ptxi_placement *shared = &launch->kernel->shared;
    ptxi_allocation bank = ptxi_allocation_at(&launch->machine->memory, image->const_bank);
    uint8_t *bytes = ptxi_arena_zeroed(arena, parameters->end + 1, 1);
    launch->shared_offsets = ptxi_arena_zeroed(arena, image->shared_count + 1, sizeof(uint32_t));
    if (!bytes || !launch->shared_offsets)
        return false;
    launch->constants = (ptxi_window){PTXI_CONST_START, bank.size, bank.bytes, .is_read_only = true,
                                      .space = PTXI_CONST};
    launch->parameters = (ptxi_window){PTXI_PARAM_START, parameters->end, bytes,
                                       .is_read_only = true, .space = PTXI_PARAM};
    for (uint32_t i = 0; i < parameters->count; i++)
        if (parameters->items[i].bytes)
            memcpy(bytes + parameters->items[i].offset, values[i], parameters->items[i].bytes);
    for (uint32_t i = 0; i < shared->count; i++)
        launch->shared_offsets[shared->items[i].index] = shared->items[i].offset;
    return true;
}

static int by_cluster(const void *a, const void *b) {
    uint64_t left = ((const ptxi_printout *)a)->cluster;
    uint64_t right = ((const ptxi_printout *)b)->cluster;
    return (left > right) - (left < right);
}

/* The worker whose next printout is the earliest, or NULL. */
static ptxi_worker *next_to_print(ptxi_worker *workers, size_t count) {
    ptxi_worker *next = NULL;
    for (ptxi_worker *worker = workers; worker < workers + count; worker++)
        if (worker->printouts_written < worker->printouts.count &&
            (!next || by_cluster(worker->printouts.items + worker->printouts_written,
                                 next->printouts.items + next->printouts_written) < 0))
            next = worker;
    return next;
}

static bool write_printouts(ptxi_worker *workers, size_t count) {
    const ptxi_launch *launch = workers->launch;
    ptx_writer output = launch->machine->options.output;
    bool is_written = true;
    for (size_t i = 0; i < count; i++)
        if (workers[i].printouts.count)
            qsort(workers[i].printouts.items, workers[i].printouts.count, sizeof(ptxi_printout),
                  by_cluster);
    for (ptxi_worker *worker = NULL; (worker = next_to_print(workers, count));) {
        ptxi_printout *printout = &worker->printouts.items[worker->printouts_written++];
        if (is_written && printout->cluster <= launch->stop_after)
            is_written = output.write(output.context, printout->text, printout->length);
        ptxi_release(worker->allocator, printout->text, printout->capacity, 1);
    }
    for (size_t i = 0; i < count; i++)
        PTXI_ARRAY_FREE(workers->allocator, &workers[i].printouts);
    return is_written;
}

/* NULL without memory. */
static ptxi_worker *new_workers(ptxi_launch *launch, ptxi_arena *arena, unsigned count) {
    ptxi_worker *workers = ptxi_arena_zeroed(arena, count, sizeof *workers);
    for (unsigned i = 0; workers && i < count; i++) {
        workers[i].launch = launch;
        workers[i].allocator = &launch->machine->allocator;
        if (launch->machine->options.on_profile &&
            !(workers[i].profile =
                  ptxi_arena_zeroed(arena, launch->image->sites.count, sizeof(ptxi_site_counts))))
            return NULL;
    }
    return workers;
}

static ptx_status run(ptxi_launch *launch, ptxi_worker *workers, unsigned count,
                      ptx_diagnostics *diagnostics) {
    pthread_mutex_init(&launch->lock, NULL);
    if (launch->machine->options.unchecked || ptxi_begin_checks(workers, count))
        ptxi_run_workers(workers, count - 1);
    else
        launch->out_of_memory = true;
    ptxi_end_checks(workers, count);
    pthread_mutex_destroy(&launch->lock);
    for (unsigned i = 0; i < count; i++)
        ptxi_release(workers->allocator, workers[i].scratch, 1, workers[i].scratch_bytes);
    if (workers->profile && !launch->out_of_memory)
        ptxi_publish_profile(workers, count);
    bool is_written = write_printouts(workers, count) && !launch->has_trace_failed;
    ptx_status status = ptxi_publish_findings(workers, count, diagnostics);
    return status == PTX_OK && !is_written ? PTX_ERROR_IO : status;
}

ptx_status ptxi_execute(ptxi_machine *machine, const ptxi_image *image, const ptxi_routine *kernel,
                        const ptx_launch_config *config, void *const *values,
                        ptx_diagnostics *diagnostics) {
    ptxi_launch launch = {.machine = machine,
                          .image = image,
                          .kernel = kernel,
                          .number = ++machine->launch_count,
                          .stop_after = UINT64_MAX};
    ptxi_arena arena;
    ptxi_arena_init(&arena, &machine->allocator);
    set_shape(&launch, config);
    unsigned count = launch.cluster_count < machine->options.jobs ? (unsigned)launch.cluster_count
                                                                  : machine->options.jobs;
    ptxi_worker *workers = new_workers(&launch, &arena, count);
    if (config->cooperative)
        launch.workspace =
            ptxi_allocate_global(&machine->memory, WORKSPACE_BYTES, PTXI_FROM_MODULE, NULL).address;
    ptx_status status =
        workers && (launch.workspace || !config->cooperative) && set_memory(&launch, &arena, values)
            ? run(&launch, workers, count, diagnostics)
            : PTX_ERROR_MEMORY;
    if (launch.workspace)
        ptxi_release_global(&machine->memory, launch.workspace, 1U << PTXI_FROM_MODULE);
    ptxi_free_retired_shadows(&machine->memory);
    ptxi_arena_free(&arena);
    return status;
}
