/* The one device, and what it says of itself. */
#include "driver.h"

#include <limits.h>
#include <unistd.h>

enum {
    ATTRIBUTE_LIMIT = 200
};

static CUresult is_the_device(CUdevice device, const void *result) {
    TRY(initialized());
    REQUIRE(result);
    return device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

ENTRY cuDeviceGetCount(int *count) {
    TRY(is_the_device(0, count));
    *count = 1;
    return CUDA_SUCCESS;
}

ENTRY cuDeviceGet(CUdevice *device, int ordinal) {
    TRY(is_the_device(ordinal, device));
    *device = 0;
    return CUDA_SUCCESS;
}

static CUresult give_text(char *text, int size, CUdevice device, const char *value) {
    TRY(is_the_device(device, text));
    REQUIRE(size > 0);
    snprintf(text, (size_t)size, "%s", value);
    return CUDA_SUCCESS;
}

ENTRY cuDeviceGetName(char *name, int size, CUdevice device) {
    TRY(initialized());
    return give_text(name, size, device, ptx_device_describe(the_device)->name);
}

ENTRY cuDeviceGetPCIBusId(char *id, int size, CUdevice device) {
    return give_text(id, size, device, "0000:00:00.0");
}

ENTRY cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    TRY(is_the_device(device, uuid));
    return give_text(uuid->bytes, sizeof uuid->bytes, device, "libptx-cpu-0000");
}

ENTRY cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
    return cuDeviceGetUuid_v2(uuid, device);
}

ENTRY cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    TRY(is_the_device(device, bytes));
    *bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return CUDA_SUCCESS;
}

ENTRY cuMemGetInfo_v2(size_t *available, size_t *total) {
    TRY(in_context());
    if (available)
        *available = (size_t)sysconf(_SC_AVPHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return total ? cuDeviceTotalMem_v2(total, 0) : CUDA_SUCCESS;
}

ENTRY cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
    TRY(is_the_device(device, major && minor ? major : NULL));
    *major = (int)ptx_device_describe(the_device)->capability / 10;
    *minor = (int)ptx_device_describe(the_device)->capability % 10;
    return CUDA_SUCCESS;
}

ENTRY cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    TRY(is_the_device(device | peer, can));
    *can = 0;
    return CUDA_SUCCESS;
}

/* Whatever is not listed is 0, which says that the device lacks it. The rates are nominal. */
ENTRY cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    TRY(is_the_device(device, value));
    REQUIRE(attribute > 0 && (int)attribute < ATTRIBUTE_LIMIT);
    const ptx_device_info *info = ptx_device_describe(the_device);
    const unsigned values[ATTRIBUTE_LIMIT] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = MAX_THREADS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = MAX_THREADS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = MAX_THREADS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = UINT16_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = UINT16_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = DEFAULT_SHARED_BYTES,
        [CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY] = 64 * 1024,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_PITCH] = INT_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK] = 64 * 1024,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1000000,
        [CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT] = 512,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = info->multiprocessors,
        [CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY] = 1,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 1000000,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 128,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 4 << 20,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = info->threads_per_multiprocessor,
        [CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING] = 1,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = info->capability / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = info->capability % 10,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED] = 1,
        [CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED] = 1,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] =
            info->shared_bytes_per_multiprocessor,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 64 * 1024,
        [CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY] = 1,
        [CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO] = 2,
        [CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM] = 1,
        [CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH] = 1,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = info->max_shared_bytes,
        [CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED] = 1,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = info->blocks_per_multiprocessor,
        [CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK] =
            info->shared_bytes_per_multiprocessor - info->max_shared_bytes,
        [CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH] = info->capability >= 90,
        [CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED] = info->capability >= 90,
    };
    *value = (int)values[attribute];
    return CUDA_SUCCESS;
}
