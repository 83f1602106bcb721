/* Allocations, and what an address belongs to. Host memory is mapped at its own address. */
#include "driver.h"

enum {
    HOST_ALIGNMENT = 4096,
    PITCH_ALIGNMENT = 512
};

typedef enum memory_kind {
    ON_DEVICE,
    MANAGED,
    PINNED,
    REGISTERED
} memory_kind;

typedef struct memory {
    handle handle;
    memory_kind kind;
    void *bytes; /* On the host, or NULL. */
    unsigned flags;
} memory;

static void release(memory_kind kind, uint64_t address, void *bytes) {
    ptx_device_release(the_device, address);
    if (kind != REGISTERED)
        free(bytes);
}

static void clear_memory(handle *object) {
    const memory *own = (const memory *)object;
    release(own->kind, object->key[1], own->bytes);
}

static CUresult keep(memory_kind kind, uint64_t address, void *bytes, unsigned flags) {
    memory *made = new_handle(MEMORY_HANDLE, sizeof *made, current_context(), address);
    if (!made) {
        release(kind, address, bytes);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    made->handle.clear = clear_memory;
    made->kind = kind;
    made->bytes = bytes;
    made->flags = flags;
    return CUDA_SUCCESS;
}

ENTRY cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
    ptx_device_address made = 0;
    TRY(in_context());
    REQUIRE(address && bytes);
    TRY(conclude(ptx_device_allocate(the_device, bytes, NULL, &made), NULL));
    *address = made;
    return keep(ON_DEVICE, made, NULL, 0);
}

ENTRY cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                         unsigned element_bytes) {
    REQUIRE(pitch && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16));
    REQUIRE(width <= INT32_MAX && height <= INT32_MAX);
    *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    return cuMemAlloc_v2(address, *pitch * height);
}

static CUresult allocate_on_host(memory_kind kind, void **bytes, size_t size, unsigned flags) {
    TRY(in_context());
    REQUIRE(bytes && size);
    if (posix_memalign(bytes, HOST_ALIGNMENT, size) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (ptx_cpu_map(the_device, *bytes, size, NULL) == PTX_OK)
        return keep(kind, (uintptr_t)*bytes, *bytes, flags);
    free(*bytes);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

ENTRY cuMemHostAlloc(void **bytes, size_t size, unsigned flags) {
    return allocate_on_host(PINNED, bytes, size, flags);
}

ENTRY cuMemAllocHost_v2(void **bytes, size_t size) {
    return allocate_on_host(PINNED, bytes, size, 0);
}

ENTRY cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    void *bytes = NULL;
    REQUIRE(address);
    TRY(allocate_on_host(MANAGED, &bytes, size, flags));
    *address = (uintptr_t)bytes;
    return CUDA_SUCCESS;
}

ENTRY cuMemHostRegister_v2(void *bytes, size_t size, unsigned flags) {
    TRY(in_context());
    REQUIRE(bytes && size);
    ptx_status status = ptx_cpu_map(the_device, bytes, size, NULL);
    TRY(status == PTX_ERROR_ARGUMENT ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                     : conclude(status, NULL));
    return keep(REGISTERED, (uintptr_t)bytes, bytes, flags);
}

/* `kinds` has a bit for each that the call frees. */
static CUresult free_memory(uint64_t address, unsigned kinds, CUresult otherwise) {
    TRY(initialized());
    memory *found = find_handle(MEMORY_HANDLE, address);
    if (!found || !(kinds >> found->kind & 1))
        return address ? otherwise : CUDA_SUCCESS;
    free_handle(found);
    return CUDA_SUCCESS;
}

ENTRY cuMemFree_v2(CUdeviceptr address) {
    return free_memory(address, 1U << ON_DEVICE | 1U << MANAGED, CUDA_ERROR_INVALID_VALUE);
}

ENTRY cuMemFreeHost(void *bytes) {
    return free_memory((uintptr_t)bytes, 1U << PINNED, CUDA_ERROR_INVALID_VALUE);
}

ENTRY cuMemHostUnregister(void *bytes) {
    REQUIRE(bytes);
    return free_memory((uintptr_t)bytes, 1U << REGISTERED, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

static CUresult is_not_captured(CUstream stream) {
    CUgraph graph = NULL;
    TRY(find_capture(stream, &graph));
    return graph ? explain(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                           "a graph cannot allocate or free memory on the CPU device")
                 : CUDA_SUCCESS;
}

ENTRY cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
    TRY(is_not_captured(stream));
    return cuMemAlloc_v2(address, bytes);
}

ENTRY cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    TRY(is_not_captured(stream));
    return cuMemFree_v2(address);
}

/* Hints, which change nothing here. */

ENTRY cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
    (void)advice;
    (void)device;
    TRY(in_context());
    REQUIRE(bytes && ptx_cpu_find_memory(the_device, address, NULL, NULL));
    return CUDA_SUCCESS;
}

ENTRY cuMemAdvise_v2(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                     CUmemLocation location) {
    return cuMemAdvise(address, bytes, advice, location.id);
}

ENTRY cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
    (void)stream;
    return cuMemAdvise(address, bytes, 0, device);
}

ENTRY cuMemPrefetchAsync_v2(CUdeviceptr address, size_t bytes, CUmemLocation location,
                            unsigned flags, CUstream stream) {
    REQUIRE(flags == 0);
    return cuMemPrefetchAsync(address, bytes, location.id, stream);
}

/* ---- Questions about addresses ---- */

typedef struct place {
    ptx_device_address start; /* 0 for an address that is not known. */
    size_t size;
    const memory *memory; /* NULL for a module's variable. */
} place;

static place place_of(uint64_t address) {
    place found = {0};
    if (ptx_cpu_find_memory(the_device, address, &found.start, &found.size))
        found.memory = find_handle(MEMORY_HANDLE, found.start);
    return found;
}

ENTRY cuMemGetAddressRange_v2(CUdeviceptr *start, size_t *size, CUdeviceptr address) {
    TRY(in_context());
    place found = place_of(address);
    if (start)
        *start = found.start;
    if (size)
        *size = found.size;
    return found.start ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

ENTRY cuMemHostGetFlags(unsigned *flags, void *bytes) {
    TRY(in_context());
    const memory *found = place_of((uintptr_t)bytes).memory;
    REQUIRE(flags && found && found->bytes);
    *flags = found->flags;
    return CUDA_SUCCESS;
}

ENTRY cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *bytes, unsigned flags) {
    REQUIRE(address && flags == 0);
    TRY(cuMemHostGetFlags(&flags, bytes));
    *address = (uintptr_t)bytes;
    return CUDA_SUCCESS;
}

/* Of an address that is not known, each is 0. */
static CUresult give_attribute(void *value, CUpointer_attribute attribute, uint64_t address) {
    place found = place_of(address);
    memory_kind kind = found.memory ? found.memory->kind : ON_DEVICE;
    const struct {
        CUpointer_attribute name;
        size_t size;
        uint64_t value;
    } answers[] = {{CU_POINTER_ATTRIBUTE_CONTEXT, 8,
                    (uintptr_t)(found.memory ? found.memory->handle.owner : current_context())},
                   {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 4,
                    kind >= PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE},
                   {CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 8, address},
                   {CU_POINTER_ATTRIBUTE_HOST_POINTER, 8, kind == ON_DEVICE ? 0 : address},
                   {CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, 4, 1},
                   {CU_POINTER_ATTRIBUTE_BUFFER_ID, 8, found.start},
                   {CU_POINTER_ATTRIBUTE_IS_MANAGED, 4, kind == MANAGED},
                   {CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 4, 0},
                   {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 8, found.start},
                   {CU_POINTER_ATTRIBUTE_RANGE_SIZE, 8, found.size},
                   {CU_POINTER_ATTRIBUTE_MAPPED, 4, 1}};
    for (size_t i = 0; value && i < COUNT(answers); i++)
        if (answers[i].name == attribute) {
            memcpy(value, &(uint64_t){found.start ? answers[i].value : 0}, answers[i].size);
            return CUDA_SUCCESS;
        }
    return CUDA_ERROR_INVALID_VALUE;
}

ENTRY cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    TRY(initialized());
    place found = place_of(address);
    REQUIRE(found.start && (attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER ||
                            (found.memory && found.memory->bytes)));
    return give_attribute(value, attribute, address);
}

ENTRY cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                             CUdeviceptr address) {
    TRY(initialized());
    REQUIRE(attributes && values);
    for (unsigned i = 0; i < count; i++)
        TRY(give_attribute(values[i], attributes[i], address));
    return CUDA_SUCCESS;
}
