/* Contexts. They share the device's addresses, and each owns what was made while it was current. */
#include "driver.h"

#include <pthread.h>

enum {
    DEEPEST_STACK = 64,
    API_VERSION = 3020
};

static _Thread_local CUcontext stack[DEEPEST_STACK];
static _Thread_local int depth;

/* Its handle stays good when it is reset, or released for the last time. */
static struct {
    pthread_mutex_t lock;
    CUcontext context;
    int references;
    unsigned flags;
} primary = {.lock = PTHREAD_MUTEX_INITIALIZER};

CUcontext current_context(void) {
    return depth ? stack[depth - 1] : NULL;
}

static CUresult state_of(CUcontext context) {
    TRY(initialized());
    if (!context)
        return CUDA_ERROR_INVALID_CONTEXT;
    return FIND(CONTEXT_HANDLE, context) ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult in_context(void) {
    TRY(state_of(current_context()));
    return (CUresult)current_context()->fault;
}

static CUresult is_device(CUdevice device) {
    TRY(initialized());
    return device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static CUcontext new_context(unsigned flags) {
    CUcontext made = new_handle(CONTEXT_HANDLE, sizeof *made, NULL, 0);
    if (!made)
        return NULL;
    made->flags = flags;
    made->limits[CU_LIMIT_STACK_SIZE] =
        the_options.stack_bytes ? the_options.stack_bytes : PTX_DEFAULT_STACK_BYTES;
    made->limits[CU_LIMIT_PRINTF_FIFO_SIZE] = 64 << 20;
    made->limits[CU_LIMIT_MALLOC_HEAP_SIZE] =
        the_options.heap_bytes ? the_options.heap_bytes : PTX_DEFAULT_HEAP_BYTES;
    return made;
}

ENTRY cuCtxPushCurrent_v2(CUcontext context) {
    TRY(state_of(context));
    if (depth == DEEPEST_STACK)
        return explain(CUDA_ERROR_OUT_OF_MEMORY, "a thread may have %d contexts pushed",
                       DEEPEST_STACK);
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

ENTRY cuCtxPopCurrent_v2(CUcontext *context) {
    TRY(initialized());
    if (context)
        *context = current_context();
    if (!depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    depth--;
    return CUDA_SUCCESS;
}

ENTRY cuCtxSetCurrent(CUcontext context) {
    TRY(context ? state_of(context) : initialized());
    depth -= depth > 0;
    return context ? cuCtxPushCurrent_v2(context) : CUDA_SUCCESS;
}

ENTRY cuCtxGetCurrent(CUcontext *context) {
    TRY(initialized());
    REQUIRE(context);
    *context = current_context();
    return CUDA_SUCCESS;
}

ENTRY cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    TRY(is_device(device));
    REQUIRE(context);
    *context = new_context(flags);
    return *context ? cuCtxPushCurrent_v2(*context) : CUDA_ERROR_OUT_OF_MEMORY;
}

ENTRY cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *affinities, int count, unsigned flags,
                     CUdevice device) {
    (void)affinities;
    (void)count;
    return cuCtxCreate_v2(context, flags, device);
}

ENTRY cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
                     CUdevice device) {
    (void)parameters;
    return cuCtxCreate_v2(context, flags, device);
}

ENTRY cuCtxDestroy_v2(CUcontext context) {
    TRY(state_of(context));
    if (context == primary.context)
        return CUDA_ERROR_INVALID_CONTEXT;
    depth -= current_context() == context;
    free_handles_of(context);
    free_handle(context);
    return CUDA_SUCCESS;
}

ENTRY cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
    TRY(state_of(context ? context : current_context()));
    REQUIRE(device);
    *device = 0;
    return CUDA_SUCCESS;
}

ENTRY cuCtxGetDevice(CUdevice *device) {
    return cuCtxGetDevice_v2(device, NULL);
}

ENTRY cuCtxSynchronize_v2(CUcontext context) {
    context = context ? context : current_context();
    TRY(state_of(context));
    return (CUresult)context->fault;
}

ENTRY cuCtxSynchronize(void) {
    return in_context();
}

ENTRY cuCtxGetFlags(unsigned *flags) {
    TRY(in_context());
    REQUIRE(flags);
    *flags = current_context()->flags;
    return CUDA_SUCCESS;
}

ENTRY cuCtxGetApiVersion(CUcontext context, unsigned *version) {
    TRY(state_of(context ? context : current_context()));
    REQUIRE(version);
    *version = API_VERSION;
    return CUDA_SUCCESS;
}

ENTRY cuCtxGetId(CUcontext context, unsigned long long *id) {
    context = context ? context : current_context();
    TRY(state_of(context));
    REQUIRE(id);
    *id = (uintptr_t)context;
    return CUDA_SUCCESS;
}

ENTRY cuCtxGetLimit(size_t *value, CUlimit limit) {
    TRY(in_context());
    REQUIRE(value);
    if (limit > CU_LIMIT_PERSISTING_L2_CACHE_SIZE)
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    *value = current_context()->limits[limit];
    return CUDA_SUCCESS;
}

/* Only the heap's has an effect: the stack is already as large as a GPU's can be. */
ENTRY cuCtxSetLimit(CUlimit limit, size_t value) {
    size_t old = 0;
    TRY(cuCtxGetLimit(&old, limit));
    REQUIRE(limit != CU_LIMIT_MALLOC_HEAP_SIZE || value == old ||
            ptx_cpu_set_heap_bytes(the_device, value) == PTX_OK);
    current_context()->limits[limit] = value;
    return CUDA_SUCCESS;
}

ENTRY cuCtxSetCacheConfig(CUfunc_cache config) {
    (void)config;
    return in_context();
}

ENTRY cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return in_context();
}

/* ---- The primary context ---- */

ENTRY cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    TRY(is_device(device));
    REQUIRE(context);
    pthread_mutex_lock(&primary.lock);
    *context = primary.context = primary.context ? primary.context : new_context(primary.flags);
    primary.references += *context != NULL;
    pthread_mutex_unlock(&primary.lock);
    return *context ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static void reset_primary(void) {
    if (!primary.context)
        return;
    free_handles_of(primary.context);
    primary.context->fault = CUDA_SUCCESS;
}

ENTRY cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    TRY(is_device(device));
    pthread_mutex_lock(&primary.lock);
    bool was_retained = primary.references > 0;
    if (was_retained && --primary.references == 0)
        reset_primary();
    pthread_mutex_unlock(&primary.lock);
    return was_retained ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

ENTRY cuDevicePrimaryCtxReset_v2(CUdevice device) {
    TRY(is_device(device));
    pthread_mutex_lock(&primary.lock);
    reset_primary();
    pthread_mutex_unlock(&primary.lock);
    return CUDA_SUCCESS;
}

ENTRY cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
    TRY(is_device(device));
    pthread_mutex_lock(&primary.lock);
    primary.flags = flags;
    if (primary.context)
        primary.context->flags = flags;
    pthread_mutex_unlock(&primary.lock);
    return CUDA_SUCCESS;
}

ENTRY cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active) {
    TRY(is_device(device));
    REQUIRE(flags && is_active);
    pthread_mutex_lock(&primary.lock);
    *flags = primary.flags;
    *is_active = primary.references > 0;
    pthread_mutex_unlock(&primary.lock);
    return CUDA_SUCCESS;
}

/* These older names differ in nothing that matters here. */

ENTRY cuDevicePrimaryCtxRelease(CUdevice device) {
    return cuDevicePrimaryCtxRelease_v2(device);
}

ENTRY cuDevicePrimaryCtxReset(CUdevice device) {
    return cuDevicePrimaryCtxReset_v2(device);
}

ENTRY cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
    return cuDevicePrimaryCtxSetFlags_v2(device, flags);
}
