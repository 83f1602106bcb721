/* What a kernel says of itself, what may be set on it, and how many of its blocks fit. */
#include "driver.h"

enum {
    WARP = 32
};

void set_default_attributes(CUfunction function) {
    const ptx_kernel *kernel = function->kernel;
    const ptx_signature *signature = kernel->signature;
    int *values = function->attributes;
    values[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = (int)kernel->max_threads;
    values[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)kernel->shared_bytes;
    values[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)kernel->local_bytes;
    values[CU_FUNC_ATTRIBUTE_NUM_REGS] = (int)kernel->registers;
    values[CU_FUNC_ATTRIBUTE_PTX_VERSION] =
        (int)ptx_target_number(ptx_module_target(function->module->module));
    values[CU_FUNC_ATTRIBUTE_BINARY_VERSION] = (int)ptx_device_describe(the_device)->capability;
    values[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] =
        kernel->shared_bytes < DEFAULT_SHARED_BYTES
            ? DEFAULT_SHARED_BYTES - (int)kernel->shared_bytes
            : 0;
    values[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = -1;
    values[CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = signature->needs_cluster;
    values[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = (int)signature->required_cluster.x;
    values[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = (int)signature->required_cluster.y;
    values[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = (int)signature->required_cluster.z;
}

ENTRY cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    REQUIRE(value && attribute < COUNT(function->attributes));
    *value = function->attributes[attribute];
    return CUDA_SUCCESS;
}

ENTRY cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    REQUIRE(attribute >= CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
            attribute < COUNT(function->attributes) &&
            attribute != CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);
    REQUIRE(value >= (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT ? -1 : 0));
    REQUIRE(attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
            (uint64_t)value + function->kernel->shared_bytes <=
                ptx_device_describe(the_device)->max_shared_bytes);
    function->attributes[attribute] = value;
    return CUDA_SUCCESS;
}

ENTRY cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
    (void)config;
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    return CUDA_SUCCESS;
}

ENTRY cuFuncGetName(const char **name, CUfunction function) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    REQUIRE(name);
    *name = function->kernel->signature->name;
    return CUDA_SUCCESS;
}

ENTRY cuFuncGetModule(CUmodule *module, CUfunction function) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    REQUIRE(module);
    *module = function->module;
    return CUDA_SUCCESS;
}

ENTRY cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    const ptx_signature *signature = function->kernel->signature;
    REQUIRE(offset && index < signature->parameter_count);
    *offset = signature->parameters[index]->offset;
    if (size)
        *size = signature->parameters[index]->bytes;
    return CUDA_SUCCESS;
}

ENTRY cuFuncLoad(CUfunction function) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    return CUDA_SUCCESS;
}

/* ---- Kernels of libraries ---- */

ENTRY cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, kernel);
    REQUIRE(function);
    *function = (CUfunction)kernel;
    return CUDA_SUCCESS;
}

ENTRY cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                           CUdevice device) {
    return device ? CUDA_ERROR_INVALID_DEVICE
                  : cuFuncGetAttribute(value, attribute, (CUfunction)kernel);
}

ENTRY cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                           CUdevice device) {
    return device ? CUDA_ERROR_INVALID_DEVICE
                  : cuFuncSetAttribute((CUfunction)kernel, attribute, value);
}

ENTRY cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
    return device ? CUDA_ERROR_INVALID_DEVICE : cuFuncSetCacheConfig((CUfunction)kernel, config);
}

ENTRY cuKernelGetName(const char **name, CUkernel kernel) {
    return cuFuncGetName(name, (CUfunction)kernel);
}

ENTRY cuKernelGetLibrary(CUlibrary *library, CUkernel kernel) {
    return cuFuncGetModule((CUmodule *)library, (CUfunction)kernel);
}

ENTRY cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size) {
    return cuFuncGetParamInfo((CUfunction)kernel, index, offset, size);
}

/* ---- Occupancy ---- */

ENTRY cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                  size_t shared_bytes) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    REQUIRE(blocks && threads > 0 && shared_bytes <= UINT32_MAX);
    return conclude(ptx_program_occupancy(function->module->program,
                                          function->kernel->signature->name, (uint32_t)threads,
                                          (uint32_t)shared_bytes, NULL, (uint32_t *)blocks),
                    NULL);
}

ENTRY cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function,
                                                           int threads, size_t shared_bytes,
                                                           unsigned flags) {
    (void)flags;
    return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

/* The largest block that keeps the most threads resident. */
ENTRY cuOccupancyMaxPotentialBlockSize(int *grid, int *block, CUfunction function,
                                       CUoccupancyB2DSize shared_for, size_t shared_bytes,
                                       int limit) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    REQUIRE(grid && block && limit >= 0);
    int most_resident = 0;
    int largest = limit && limit < (int)function->kernel->max_threads
                      ? limit
                      : (int)function->kernel->max_threads;
    *grid = *block = 0;
    for (int threads = largest; threads > 0; threads = (threads - 1) / WARP * WARP) {
        int blocks = 0;
        TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, function, threads, shared_for ? shared_for(threads) : shared_bytes));
        if (blocks * threads <= most_resident)
            continue;
        most_resident = blocks * threads;
        *block = threads;
        *grid = blocks * (int)ptx_device_describe(the_device)->multiprocessors;
    }
    return CUDA_SUCCESS;
}

ENTRY cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, CUfunction function,
                                                CUoccupancyB2DSize shared_for, size_t shared_bytes,
                                                int limit, unsigned flags) {
    (void)flags;
    return cuOccupancyMaxPotentialBlockSize(grid, block, function, shared_for, shared_bytes, limit);
}

ENTRY cuOccupancyMaxActiveClusters(int *clusters, CUfunction function,
                                   const CUlaunchConfig *config) {
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    REQUIRE(config);
    ptx_launch_config shape = shape_of(function, config);
    TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(clusters, function, (int)volume_of(shape.block),
                                                    shape.dynamic_shared_bytes));
    *clusters *= (int)ptx_device_describe(the_device)->multiprocessors;
    *clusters =
        (int)((uint64_t)*clusters / (volume_of(shape.cluster) ? volume_of(shape.cluster) : 1));
    return CUDA_SUCCESS;
}
