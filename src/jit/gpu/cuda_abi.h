/* The part of the CUDA driver's ABI that libptx uses. tests/jit checks it against cuda.h. */
#ifndef PTXI_JIT_GPU_CUDA_ABI_H
#define PTXI_JIT_GPU_CUDA_ABI_H

#include <ptx/jit.h>

/* X(name in cuda.h, value) */
#define PTXI_CUDA_CONSTANTS(X)                                                                     \
    X(CUDA_SUCCESS, 0)                                                                             \
    X(CUDA_ERROR_INVALID_VALUE, 1)                                                                 \
    X(CUDA_ERROR_STUB_LIBRARY, 34)                                                                 \
    X(CUDA_ERROR_NO_DEVICE, 100)                                                                   \
    X(CUDA_ERROR_INVALID_DEVICE, 101)                                                              \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                                           \
    X(CUDA_ERROR_INVALID_PTX, 218)                                                                 \
    X(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221)                                                      \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                                     \
    X(CUDA_ERROR_JIT_COMPILATION_DISABLED, 223)                                                    \
    X(CUDA_ERROR_NOT_FOUND, 500)                                                                   \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                             \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                            \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                            \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                   \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                                      \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)                                \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)                                      \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                  \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                      \
    X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                                       \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                               \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                          \
    X(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 14)                                     \
    X(CU_JIT_INFO_LOG_BUFFER, 3)                                                                   \
    X(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 4)                                                        \
    X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                  \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                       \
    X(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2)                                                          \
    X(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)

enum {
#define X(name, value) PTXI_##name = (value),
    PTXI_CUDA_CONSTANTS(X)
#undef X
};

/* cuda.h's enums are all unsigned. */
typedef unsigned ptxi_cu_result;
typedef unsigned long long ptxi_cu_address;

/* CUlaunchAttribute, with the values that are used. */
typedef struct ptxi_cu_launch_attribute {
    unsigned id;
    union {
        ptx_dim3 cluster;
        int is_cooperative;
        uint64_t room[8];
    } value;
} ptxi_cu_launch_attribute;

/* CUlaunchConfig. */
typedef struct ptxi_cu_launch_config {
    ptx_dim3 grid;
    ptx_dim3 block;
    unsigned shared_bytes;
    struct CUstream_st *stream;
    ptxi_cu_launch_attribute *attributes;
    unsigned attribute_count;
} ptxi_cu_launch_config;

/* X(exported name, parameters), for every driver from CUDA 11.0. The suffix picks the ABI. */
#define PTXI_CUDA_FUNCTIONS(X)                                                                     \
    X(cuInit, unsigned)                                                                            \
    X(cuDriverGetVersion, int *)                                                                   \
    X(cuGetErrorName, ptxi_cu_result, const char **)                                               \
    X(cuGetErrorString, ptxi_cu_result, const char **)                                             \
    X(cuDeviceGet, int *, int)                                                                     \
    X(cuDeviceGetName, char *, int, int)                                                           \
    X(cuDeviceGetAttribute, int *, unsigned, int)                                                  \
    X(cuDevicePrimaryCtxRetain, struct CUctx_st **, int)                                           \
    X(cuDevicePrimaryCtxRelease_v2, int)                                                           \
    X(cuCtxGetCurrent, struct CUctx_st **)                                                         \
    X(cuCtxGetDevice, int *)                                                                       \
    X(cuCtxPushCurrent_v2, struct CUctx_st *)                                                      \
    X(cuCtxPopCurrent_v2, struct CUctx_st **)                                                      \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuMemAlloc_v2, ptxi_cu_address *, size_t)                                                    \
    X(cuMemFree_v2, ptxi_cu_address)                                                               \
    X(cuMemcpyHtoD_v2, ptxi_cu_address, const void *, size_t)                                      \
    X(cuMemcpyDtoH_v2, void *, ptxi_cu_address, size_t)                                            \
    X(cuModuleLoadDataEx, struct CUmod_st **, const void *, unsigned, unsigned *, void **)         \
    X(cuModuleUnload, struct CUmod_st *)                                                           \
    X(cuModuleGetFunction, struct CUfunc_st **, struct CUmod_st *, const char *)                   \
    X(cuModuleGetGlobal_v2, ptxi_cu_address *, size_t *, struct CUmod_st *, const char *)          \
    X(cuFuncGetAttribute, int *, unsigned, struct CUfunc_st *)                                     \
    X(cuFuncSetAttribute, struct CUfunc_st *, unsigned, int)                                       \
    X(cuLaunchKernel, struct CUfunc_st *, unsigned, unsigned, unsigned, unsigned, unsigned,        \
      unsigned, unsigned, struct CUstream_st *, void **, void **)

/* Likewise, those that only some calls need. They are NULL in a driver that lacks them. */
#define PTXI_OPTIONAL_CUDA_FUNCTIONS(X)                                                            \
    X(cuMemcpyDtoD_v2, ptxi_cu_address, ptxi_cu_address, size_t)                                   \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *, struct CUfunc_st *, int, size_t)         \
    X(cuLaunchCooperativeKernel, struct CUfunc_st *, unsigned, unsigned, unsigned, unsigned,       \
      unsigned, unsigned, unsigned, struct CUstream_st *, void **)                                 \
    X(cuLaunchKernelEx, const ptxi_cu_launch_config *, struct CUfunc_st *, void **, void **)       \
    X(cuTensorMapEncodeTiled, void *, unsigned, unsigned, void *, const uint64_t *,                \
      const uint64_t *, const uint32_t *, const uint32_t *, unsigned, unsigned, unsigned,          \
      unsigned)                                                                                    \
    X(cuTensorMapEncodeIm2col, void *, unsigned, unsigned, void *, const uint64_t *,               \
      const uint64_t *, const int *, const int *, unsigned, unsigned, const uint32_t *, unsigned,  \
      unsigned, unsigned, unsigned)

typedef struct ptxi_driver {
    void *library;
#define X(name, ...) ptxi_cu_result (*name)(__VA_ARGS__);
    PTXI_CUDA_FUNCTIONS(X)
    PTXI_OPTIONAL_CUDA_FUNCTIONS(X)
#undef X
} ptxi_driver;

#endif
