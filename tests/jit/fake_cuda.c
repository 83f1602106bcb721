/* Each function has its bare name, so that cuda.h picks the suffix that is exported. */
#include "fake_cuda.h"

#include "cuda_types.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEVICE = 7 /* The handle of GPU 0. */
};
#define INVALID_VALUE ((CUresult)1)

struct CUctx_st {
    char unused;
};
struct CUfunc_st {
    struct CUfunc_st *next;
    char name[64];
};
struct CUmod_st {
    struct CUfunc_st *functions;
    uint64_t variable;
    char text[];
};

fake_state fake_cuda = {.driver_version = 12040, .capability = 90};
static struct CUctx_st primary;
static bool is_initialized;

__attribute__((constructor)) static void read_environment(void) {
    static char name[64];
    const char *failure = getenv("FAKE_CUDA_FAILURE");
    if (!failure || !strchr(failure, ':'))
        return;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(failure, ":"), failure);
    fake_cuda.failing_name = name;
    fake_cuda.failure = (unsigned)strtoul(strchr(failure, ':') + 1, NULL, 10);
}

static void record(const char *function, bool is_legal) {
    size_t used = strlen(fake_cuda.trace);
    snprintf(fake_cuda.trace + used, sizeof fake_cuda.trace - used, "%.*s ",
             (int)strcspn(function, "_"), function);
    fake_cuda.misuses += !is_legal;
}

static bool fails(const char *function, bool is_legal) {
    record(function, is_legal);
    return ++fake_cuda.calls == fake_cuda.failing_number ||
           (fake_cuda.failing_name && strcmp(function, fake_cuda.failing_name) == 0);
}

#define BEGIN(is_legal)                                                                            \
    if (fails(__func__, (is_legal)))                                                               \
    return fake_cuda.failure
#define IN_CONTEXT (is_initialized && fake_cuda.depth > 0)

CUresult cuInit(unsigned flags) {
    BEGIN(flags == 0);
    is_initialized = true;
    return 0;
}

CUresult cuDriverGetVersion(int *version) {
    BEGIN(true);
    *version = fake_cuda.driver_version;
    return 0;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    if (error != INVALID_VALUE)
        return INVALID_VALUE;
    *name = "CUDA_ERROR_INVALID_VALUE";
    return 0;
}

CUresult cuGetErrorString(CUresult error, const char **meaning) {
    *meaning = error == INVALID_VALUE ? "invalid argument" : NULL;
    return *meaning ? 0 : INVALID_VALUE;
}

CUresult cuDeviceGet(int *device, int ordinal) {
    BEGIN(is_initialized);
    *device = DEVICE;
    return ordinal == 0 ? 0 : PTXI_CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, int device) {
    BEGIN(device == DEVICE);
    snprintf(name, (size_t)size, "Test Double");
    return 0;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, int device) {
    BEGIN(device == DEVICE);
    switch ((int)attribute) {
    case PTXI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *value = fake_cuda.capability / 10;
        return 0;
    case PTXI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *value = fake_cuda.capability % 10;
        return 0;
    case PTXI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        *value = FAKE_MAX_SHARED_BYTES;
        return 0;
    default:
        return INVALID_VALUE;
    }
}

CUresult cuDevicePrimaryCtxRetain(struct CUctx_st **context, int device) {
    BEGIN(device == DEVICE);
    fake_cuda.retained++;
    *context = &primary;
    return 0;
}

CUresult cuDevicePrimaryCtxRelease(int device) {
    record(__func__, device == DEVICE && fake_cuda.retained-- > 0);
    return 0;
}

CUresult cuCtxGetCurrent(struct CUctx_st **context) {
    BEGIN(is_initialized);
    *context = fake_cuda.depth ? (struct CUctx_st *)fake_cuda.stack[fake_cuda.depth - 1] : NULL;
    return 0;
}

CUresult cuCtxGetDevice(int *device) {
    BEGIN(IN_CONTEXT);
    *device = DEVICE;
    return 0;
}

CUresult cuCtxPushCurrent(struct CUctx_st *context) {
    BEGIN(context && (context != &primary || fake_cuda.retained));
    fake_cuda.stack[fake_cuda.depth++] = context;
    return 0;
}

CUresult cuCtxPopCurrent(struct CUctx_st **context) {
    record(__func__, IN_CONTEXT);
    *context = (struct CUctx_st *)fake_cuda.stack[--fake_cuda.depth];
    return 0;
}

CUresult cuCtxSynchronize(void) {
    BEGIN(IN_CONTEXT);
    return 0;
}

CUresult cuMemAlloc(ptxi_cu_address *address, size_t bytes) {
    BEGIN(IN_CONTEXT && bytes);
    fake_cuda.allocations++;
    *address = (uintptr_t)calloc(bytes + 1, 1);
    return 0;
}

CUresult cuMemFree(ptxi_cu_address address) {
    record(__func__, IN_CONTEXT);
    fake_cuda.allocations--;
    free((void *)(uintptr_t)address);
    return 0;
}

CUresult cuMemcpyHtoD(ptxi_cu_address to, const void *from, size_t bytes) {
    BEGIN(IN_CONTEXT);
    memcpy((void *)(uintptr_t)to, from, bytes);
    return 0;
}

CUresult cuMemcpyDtoH(void *to, ptxi_cu_address from, size_t bytes) {
    BEGIN(IN_CONTEXT);
    memcpy(to, (const void *)(uintptr_t)from, bytes);
    return 0;
}

/* Writes a log line in ptxas's shape, and follows #line markers as that does. */
static bool log_at(const char *text, const char *needle, const char *label, char *log,
                   size_t size) {
    const char *found = needle ? strstr(text, needle) : NULL;
    if (!found)
        return false;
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
    snprintf(log, size, "ptxas %s, line %lu; %s : Found '%s'%s", origin, line, label, needle,
             label[0] == 'e' ? "\nptxas fatal   : Ptx assembly aborted due to errors" : "");
    return true;
}

CUresult cuModuleLoadDataEx(struct CUmod_st **module, const void *image, unsigned count,
                            CUjit_option *keys, void **values) {
    BEGIN(IN_CONTEXT);
    void *options[8] = {0};
    for (unsigned i = 0; i < count; i++)
        options[keys[i]] = values[i];
    snprintf(fake_cuda.image, sizeof fake_cuda.image, "%s", (const char *)image);
    log_at(image, fake_cuda.warning_at, "warning", options[PTXI_CU_JIT_INFO_LOG_BUFFER],
           (uintptr_t)options[PTXI_CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES]);
    if (log_at(image, fake_cuda.error_at, "error  ", options[PTXI_CU_JIT_ERROR_LOG_BUFFER],
               (uintptr_t)options[PTXI_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]))
        return (CUresult)PTXI_CUDA_ERROR_INVALID_PTX;
    size_t size = strlen(image) + 1;
    *module = calloc(1, sizeof **module + size);
    memcpy((*module)->text, image, size);
    fake_cuda.modules++;
    return 0;
}

CUresult cuModuleUnload(struct CUmod_st *module) {
    record(__func__, IN_CONTEXT);
    while (module->functions) {
        struct CUfunc_st *next = module->functions->next;
        free(module->functions);
        module->functions = next;
    }
    free(module);
    fake_cuda.modules--;
    return 0;
}

CUresult cuModuleGetFunction(struct CUfunc_st **function, struct CUmod_st *module,
                             const char *name) {
    BEGIN(IN_CONTEXT && strstr(module->text, name));
    *function = calloc(1, sizeof **function);
    snprintf((*function)->name, sizeof(*function)->name, "%s", name);
    (*function)->next = module->functions;
    module->functions = *function;
    return 0;
}

CUresult cuModuleGetGlobal(ptxi_cu_address *address, size_t *bytes, struct CUmod_st *module,
                           const char *name) {
    BEGIN(IN_CONTEXT && !bytes);
    *address = (uintptr_t)&module->variable;
    return strstr(module->text, name) ? 0 : PTXI_CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute,
                            struct CUfunc_st *function) {
    static const int values[] = {[PTXI_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = FAKE_MAX_THREADS,
                                 [PTXI_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = FAKE_SHARED_BYTES,
                                 [PTXI_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = FAKE_LOCAL_BYTES,
                                 [PTXI_CU_FUNC_ATTRIBUTE_NUM_REGS] = FAKE_REGISTERS};
    BEGIN(IN_CONTEXT && function);
    *value = values[attribute];
    return 0;
}

CUresult cuFuncSetAttribute(struct CUfunc_st *function, CUfunction_attribute attribute, int value) {
    BEGIN(IN_CONTEXT && function &&
          (int)attribute == PTXI_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
          value + FAKE_SHARED_BYTES <= FAKE_MAX_SHARED_BYTES);
    fake_cuda.max_dynamic_shared = value;
    return 0;
}

static CUresult launch(const struct CUfunc_st *function, fake_launch started) {
    memcpy(started.kernel, function->name, sizeof started.kernel);
    fake_cuda.launch = started;
    if (fake_cuda.on_launch)
        fake_cuda.on_launch(&started);
    return 0;
}

CUresult cuLaunchKernel(struct CUfunc_st *function, unsigned grid_x, unsigned grid_y,
                        unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned shared_bytes, struct CUstream_st *stream, void **values,
                        void **extra) {
    BEGIN(IN_CONTEXT && !extra);
    return launch(function, (fake_launch){.grid = {grid_x, grid_y, grid_z},
                                          .block = {block_x, block_y, block_z},
                                          .shared_bytes = shared_bytes,
                                          .stream = stream,
                                          .values = values});
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, struct CUfunc_st *function, void **values,
                          void **extra) {
    ptxi_cu_launch_config shape;
    memcpy(&shape, config, sizeof shape);
    BEGIN(IN_CONTEXT && !extra && shape.attribute_count == 1 &&
          shape.attributes->id == PTXI_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
    ptx_dim3 cluster = shape.attributes->value.cluster;
    return launch(function, (fake_launch){.grid = {shape.grid.x, shape.grid.y, shape.grid.z},
                                          .block = {shape.block.x, shape.block.y, shape.block.z},
                                          .cluster = {cluster.x, cluster.y, cluster.z},
                                          .shared_bytes = shape.shared_bytes,
                                          .stream = shape.stream,
                                          .values = values});
}
