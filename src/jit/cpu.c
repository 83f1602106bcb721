/* The back end that runs kernels on the host. One call at a time has the device. */
#include "execute/tensor_map.h"
#include "execute/warp.h"
#include "jit/jit.h"
#include "support/misuse.h"

enum {
    REGISTER_FILE = 64 * 1024,
    MAX_REGISTERS = 255
};

typedef struct cpu_device {
    ptx_device device;
    pthread_mutex_t lock;
    ptxi_machine machine;
} cpu_device;

/* The lock guards what a const device may change. */
static cpu_device *cpu_of(const ptx_device *device) {
    return (cpu_device *)device;
}

static ptxi_memory *memory_of(const ptx_device *device) {
    return &cpu_of(device)->machine.memory;
}

static void free_device(ptx_device *device) {
    cpu_device *cpu = cpu_of(device);
    ptx_allocator allocator = cpu->machine.callers_allocator;
    ptxi_machine_free(&cpu->machine);
    pthread_mutex_destroy(&cpu->lock);
    ptxi_release(&allocator, cpu, 1, sizeof *cpu);
}

static ptx_status enter(const ptx_device *device, ptxi_report *report) {
    (void)report;
    pthread_mutex_lock(&cpu_of(device)->lock);
    return PTX_OK;
}

static void leave(const ptx_device *device) {
    pthread_mutex_unlock(&cpu_of(device)->lock);
}

static ptx_status synchronize(const ptx_device *device, ptxi_report *report) {
    (void)device;
    (void)report;
    return PTX_OK;
}

static ptx_status allocate(const ptx_device *device, size_t bytes, ptxi_report *report,
                           ptx_device_address *address) {
    (void)report;
    *address = ptxi_allocate_global(memory_of(device), bytes, PTXI_FROM_HOST, NULL).address;
    return *address ? PTX_OK : PTX_ERROR_MEMORY;
}

static void release(const ptx_device *device, ptx_device_address address) {
    ptxi_release_global(memory_of(device), address, 1U << PTXI_FROM_HOST | 1U << PTXI_FROM_MAPPING);
    ptxi_free_retired_shadows(memory_of(device));
}

/* Reports a range that is not within one allocation. */
static bool find_range(const ptx_device *device, uint64_t address, size_t bytes,
                       ptxi_report *report, ptxi_allocation *found) {
    *found = ptxi_allocation_at(memory_of(device), address);
    if (found->address && bytes <= found->size - (address - found->address))
        return true;
    ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_OUT_OF_BOUNDS,
               "the %zu bytes at 0x%" PRIx64 " are not within one allocation", bytes, address);
    return false;
}

static ptx_status transfer(const ptx_device *device, ptxi_transfer what, ptxi_report *report) {
    ptxi_allocation to = {.bytes = what.to_host};
    ptxi_allocation from = {.bytes = (uint8_t *)what.from_host};
    if ((!what.to_host && !find_range(device, what.to, what.bytes, report, &to)) ||
        (!what.from_host && !find_range(device, what.from, what.bytes, report, &from)))
        return ptxi_outcome(report, PTX_ERROR_ARGUMENT);
    return ptxi_copy_global(memory_of(device), &to, what.to - to.address, &from,
                            what.from - from.address, what.bytes)
               ? PTX_OK
               : PTX_ERROR_MEMORY;
}

static ptx_status encode_tensor_map(const ptx_device *device, const ptx_tensor_layout *layout,
                                    ptxi_report *report, void *map) {
    (void)device;
    (void)report;
    ptxi_tensor_map encoded = ptxi_encode_tensor_map(layout);
    memcpy(map, &encoded, sizeof encoded);
    return PTX_OK;
}

static ptx_status load(ptx_program *program, ptxi_report *report) {
    ptxi_image *image = NULL;
    ptx_status status =
        ptxi_image_new(&cpu_of(program->device)->machine, report->module, report->list, &image);
    program->loaded = image;
    return status;
}

static void unload(ptx_program *program) {
    ptxi_image_free(program->loaded);
    ptxi_free_retired_shadows(memory_of(program->device));
}

/* The count of registers is an estimate, which never limits the block. */
static ptx_status describe_kernel(const ptx_program *program, ptx_kernel *kernel,
                                  ptxi_report *report) {
    (void)report;
    const ptx_signature *signature = kernel->signature;
    const ptxi_routine *routine = ptxi_find_routine(program->loaded, signature->name);
    ptx_dim3 bound = signature->required_block.x ? signature->required_block : signature->max_block;
    uint64_t threads =
        bound.x && ptxi_volume(bound) < PTXI_MAX_THREADS ? ptxi_volume(bound) : PTXI_MAX_THREADS;
    kernel->max_threads = (uint32_t)threads;
    uint32_t most = threads > REGISTER_FILE / MAX_REGISTERS ? REGISTER_FILE / kernel->max_threads
                                                            : MAX_REGISTERS;
    uint32_t used = routine->frame_bytes / PTXI_NARROW_BYTES;
    kernel->registers = used < most ? used : most;
    kernel->shared_bytes = routine->static_shared_bytes;
    for (uint32_t i = 0; i < routine->locals.count; i++)
        kernel->local_bytes += routine->locals.items[i].bytes;
    return PTX_OK;
}

static ptx_status find_variable(const ptx_program *program, const char *name, ptxi_report *report,
                                ptx_device_address *address) {
    (void)report;
    *address = ptxi_find_variable(program->loaded, name);
    return PTX_OK;
}

static ptx_status occupancy(const ptxi_launch_request *request, ptxi_report *report,
                            uint32_t *blocks) {
    (void)report;
    const ptxi_gpu *gpu = &cpu_of(request->program->device)->machine.gpu;
    *blocks = (uint32_t)ptxi_resident_blocks(gpu, (uint32_t)ptxi_volume(request->config.block),
                                             ptxi_shared_bytes_of(request)) /
              gpu->multiprocessors;
    return PTX_OK;
}

static ptx_status launch(const ptxi_launch_request *request, ptxi_report *report) {
    const ptxi_image *image = request->program->loaded;
    return ptxi_execute(image->machine, image,
                        ptxi_find_routine(image, request->kernel->signature->name),
                        &request->config, request->values, report->list);
}

static const ptxi_backend backend = {.free = free_device,
                                     .enter = enter,
                                     .leave = leave,
                                     .synchronize = synchronize,
                                     .allocate = allocate,
                                     .release = release,
                                     .transfer = transfer,
                                     .encode_tensor_map = encode_tensor_map,
                                     .load = load,
                                     .unload = unload,
                                     .describe_kernel = describe_kernel,
                                     .find_variable = find_variable,
                                     .occupancy = occupancy,
                                     .launch = launch};

/* The driver's version is that of the CUDA release with the newest ISA. */
static void describe(cpu_device *cpu) {
    const ptxi_gpu *gpu = &cpu->machine.gpu;
    ptx_isa_version newest = ptx_isa_newest_version();
    cpu->device = (ptx_device){
        .backend = &backend, .allocator = cpu->machine.allocator, .name = "libptx CPU device"};
    cpu->device.info = (ptx_device_info){
        .capability = gpu->number,
        .driver_version = (PTX_ISA_MAJOR(newest) + 4) * 1000 + PTX_ISA_MINOR(newest) * 10,
        .max_version = newest,
        .multiprocessors = gpu->multiprocessors,
        .max_shared_bytes = gpu->shared_bytes - ptxi_reserved_shared_bytes(gpu),
        .threads_per_multiprocessor = gpu->resident_threads,
        .blocks_per_multiprocessor = gpu->resident_blocks,
        .shared_bytes_per_multiprocessor = gpu->shared_bytes,
        .is_cpu = true};
    ptxi_complete_info(&cpu->device);
}

ptx_status ptx_device_open_cpu(const ptx_cpu_options *options, ptx_diagnostics *diagnostics,
                               ptx_device **device) {
    ptx_cpu_options chosen;
    if (device)
        *device = NULL;
    if (!device || !PTXI_TAKE_OPTIONS(diagnostics, ptx_cpu_options, &chosen, options))
        return PTX_ERROR_ARGUMENT;
    if (!PTXI_HAS_FMA)
        return ptxi_misuse(diagnostics, "on Windows, the CPU device needs a processor with FMA");
    ptx_allocator allocator = ptxi_allocator_or_default(chosen.allocator);
    cpu_device *cpu = ptxi_allocate(&allocator, 1, sizeof *cpu);
    ptx_status status =
        cpu ? ptxi_machine_init(&cpu->machine, &chosen, diagnostics) : PTX_ERROR_MEMORY;
    if (status != PTX_OK) {
        ptxi_release(&allocator, cpu, 1, sizeof *cpu);
        return status;
    }
    pthread_mutex_init(&cpu->lock, NULL);
    describe(cpu);
    *device = &cpu->device;
    return PTX_OK;
}

ptx_status ptx_cpu_map(const ptx_device *device, void *bytes, size_t length,
                       ptx_diagnostics *diagnostics) {
    if (!device || !bytes || !length)
        return PTX_ERROR_ARGUMENT;
    if (!device->info.is_cpu)
        return ptxi_misuse(diagnostics, "ptx_cpu_map is given a device that is not the CPU");
    enter(device, NULL);
    ptx_status status = ptxi_leave(device, ptxi_map_global(memory_of(device), bytes, length));
    return status == PTX_ERROR_ARGUMENT
               ? ptxi_misuse(diagnostics, "some of the memory is already mapped")
               : status;
}

bool ptx_cpu_find_memory(const ptx_device *device, ptx_device_address address,
                         ptx_device_address *start, size_t *length) {
    ptxi_allocation found = device && device->info.is_cpu
                                ? ptxi_allocation_at(memory_of(device), address)
                                : (ptxi_allocation){0};
    if (start)
        *start = found.address;
    if (length)
        *length = found.size;
    return found.address;
}

ptx_status ptx_cpu_set_heap_bytes(const ptx_device *device, uint64_t bytes) {
    if (!device || !device->info.is_cpu)
        return PTX_ERROR_ARGUMENT;
    enter(device, NULL);
    bool may_change = !memory_of(device)->heap && bytes <= PTXI_LARGEST_HEAP;
    if (may_change)
        memory_of(device)->heap_bytes = bytes;
    return ptxi_leave(device, may_change ? PTX_OK : PTX_ERROR_ARGUMENT);
}
