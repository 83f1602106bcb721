#include "faulty_cuda.h"

#include "jit/gpu/cuda_abi.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define X(name, ...) ptxi_cu_result name(__VA_ARGS__);
PTXI_CUDA_FUNCTIONS(X)
#undef X

faulty_state faulty_cuda;
static ptxi_driver stand_in;

__attribute__((constructor)) static void start(void) {
    static char name[64];
    const char *failure = getenv("FAULTY_CUDA_FAILURE");
    stand_in.library = dlopen(STAND_IN, RTLD_NOW | RTLD_LOCAL);
#define X(name, ...) *(void **)&stand_in.name = dlsym(stand_in.library, #name);
    PTXI_CUDA_FUNCTIONS(X)
#undef X
    if (!failure || !strchr(failure, ':'))
        return;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(failure, ":"), failure);
    faulty_cuda.failing_name = name;
    faulty_cuda.failure = (unsigned)strtoul(strchr(failure, ':') + 1, NULL, 10);
}

static bool fails(const char *function) {
    return ++faulty_cuda.calls == faulty_cuda.failing_number ||
           (faulty_cuda.failing_name && strcmp(function, faulty_cuda.failing_name) == 0);
}

static ptxi_cu_result holding(int change, ptxi_cu_result result) {
    faulty_cuda.held += result ? 0 : change;
    return result;
}

/* `held` is 1 for a call that takes something, and -1 for one that gives it back. */
#define PASS_ON(held, name, parameters, arguments)                                                 \
    ptxi_cu_result name parameters {                                                               \
        return (held) >= 0 && fails(#name) ? faulty_cuda.failure                                   \
                                           : holding((held), stand_in.name arguments);             \
    }

PASS_ON(0, cuInit, (unsigned flags), (flags))
PASS_ON(0, cuDeviceGet, (int *device, int ordinal), (device, ordinal))
PASS_ON(0, cuDeviceGetName, (char *name, int size, int device), (name, size, device))
PASS_ON(1, cuDevicePrimaryCtxRetain, (struct CUctx_st * *context, int device), (context, device))
PASS_ON(-1, cuDevicePrimaryCtxRelease_v2, (int device), (device))
PASS_ON(0, cuCtxGetCurrent, (struct CUctx_st * *context), (context))
PASS_ON(0, cuCtxGetDevice, (int *device), (device))
PASS_ON(1, cuCtxPushCurrent_v2, (struct CUctx_st * context), (context))
PASS_ON(-1, cuCtxPopCurrent_v2, (struct CUctx_st * *context), (context))
PASS_ON(0, cuCtxSynchronize, (void), ())
PASS_ON(1, cuMemAlloc_v2, (ptxi_cu_address * address, size_t bytes), (address, bytes))
PASS_ON(-1, cuMemFree_v2, (ptxi_cu_address address), (address))
PASS_ON(0, cuMemcpyHtoD_v2, (ptxi_cu_address to, const void *from, size_t bytes), (to, from, bytes))
PASS_ON(0, cuMemcpyDtoH_v2, (void *to, ptxi_cu_address from, size_t bytes), (to, from, bytes))
PASS_ON(-1, cuModuleUnload, (struct CUmod_st * module), (module))
PASS_ON(0, cuModuleGetFunction,
        (struct CUfunc_st * *function, struct CUmod_st *module, const char *name),
        (function, module, name))
PASS_ON(0, cuModuleGetGlobal_v2,
        (ptxi_cu_address * address, size_t *bytes, struct CUmod_st *module, const char *name),
        (address, bytes, module, name))
PASS_ON(0, cuFuncGetAttribute, (int *value, unsigned key, struct CUfunc_st *function),
        (value, key, function))
PASS_ON(0, cuFuncSetAttribute, (struct CUfunc_st * function, unsigned key, int value),
        (function, key, value))
PASS_ON(0, cuLaunchKernel,
        (struct CUfunc_st * function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
         unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
         struct CUstream_st *stream, void **values, void **extra),
        (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, values,
         extra))

ptxi_cu_result cuGetErrorName(ptxi_cu_result error, const char **name) {
    return stand_in.cuGetErrorName(error, name);
}

ptxi_cu_result cuGetErrorString(ptxi_cu_result error, const char **meaning) {
    return stand_in.cuGetErrorString(error, meaning);
}

ptxi_cu_result cuDriverGetVersion(int *version) {
    *version = faulty_cuda.driver_version;
    return fails(__func__) ? faulty_cuda.failure
           : *version      ? 0
                           : stand_in.cuDriverGetVersion(version);
}

ptxi_cu_result cuDeviceGetAttribute(int *value, unsigned key, int device) {
    ptxi_cu_result result =
        fails(__func__) ? faulty_cuda.failure : stand_in.cuDeviceGetAttribute(value, key, device);
    if (faulty_cuda.capability && key == PTXI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *value = faulty_cuda.capability / 10;
    if (faulty_cuda.capability && key == PTXI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *value = faulty_cuda.capability % 10;
    return result;
}

/* Follows #line markers, as ptxas does. */
static void write_log(const char *text, const char *found, char *log, size_t size) {
    char origin[64] = "application ptx input";
    unsigned long line = 1;
    for (const char *at = text; at < found; at++) {
        line += *at == '\n';
        if (strncmp(at, "#line ", strlen("#line ")) == 0) {
            char *file = NULL;
            line = strtoul(at + strlen("#line "), &file, 10) - 1;
            snprintf(origin, sizeof origin, "%.*s", (int)strcspn(file + 2, "\""), file + 2);
        }
    }
    const char *format = faulty_cuda.log;
    const char *mark = strchr(format, '%');
    if (mark[1] == 's')
        snprintf(log, size, "%.*s%s, line %lu%s", (int)(mark - format), format, origin, line,
                 mark + 2);
    else
        snprintf(log, size, "%.*s%lu%s", (int)(mark - format), format, line, mark + 2);
}

ptxi_cu_result cuModuleLoadDataEx(struct CUmod_st **module, const void *image, unsigned count,
                                  unsigned *keys, void **values) {
    const char *found = faulty_cuda.log ? strstr(image, faulty_cuda.logged_at) : NULL;
    bool refuses = found && !strstr(faulty_cuda.log, "warning");
    if (fails(__func__))
        return faulty_cuda.failure;
    for (unsigned i = 0; found && i < count; i++)
        if (keys[i] == (refuses ? PTXI_CU_JIT_ERROR_LOG_BUFFER : PTXI_CU_JIT_INFO_LOG_BUFFER))
            write_log(image, found, values[i], (uintptr_t)values[i + 1]);
    return refuses ? PTXI_CUDA_ERROR_INVALID_PTX
                   : holding(1, stand_in.cuModuleLoadDataEx(module, image, 0, NULL, NULL));
}
