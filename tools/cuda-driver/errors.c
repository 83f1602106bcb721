/* The names and meanings of the results that the stand-in gives. */
#include "driver.h"

#define RESULT(name, meaning)                                                                      \
    { name, #name, meaning }

static const struct result {
    CUresult value;
    const char *name, *meaning;
} results[] = {
    RESULT(CUDA_SUCCESS, "no error"),
    RESULT(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    RESULT(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    RESULT(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not been called"),
    RESULT(CUDA_ERROR_DEINITIALIZED, "the driver is shutting down"),
    RESULT(CUDA_ERROR_STUB_LIBRARY, "the driver is a stub"),
    RESULT(CUDA_ERROR_NO_DEVICE, "no device was found"),
    RESULT(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    RESULT(CUDA_ERROR_INVALID_IMAGE, "the image is not valid"),
    RESULT(CUDA_ERROR_INVALID_CONTEXT, "invalid or missing context"),
    RESULT(CUDA_ERROR_NO_BINARY_FOR_GPU, "the image has no code for this device"),
    RESULT(CUDA_ERROR_UNSUPPORTED_LIMIT, "the limit is not supported"),
    RESULT(CUDA_ERROR_INVALID_PTX, "the PTX has errors"),
    RESULT(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is newer than the driver"),
    RESULT(CUDA_ERROR_FILE_NOT_FOUND, "file not found"),
    RESULT(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    RESULT(CUDA_ERROR_ILLEGAL_STATE, "the operation cannot be done in this state"),
    RESULT(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    RESULT(CUDA_ERROR_NOT_READY, "device not ready"),
    RESULT(CUDA_ERROR_ILLEGAL_ADDRESS, "a kernel used an illegal address"),
    RESULT(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "the launch needs too many resources"),
    RESULT(CUDA_ERROR_LAUNCH_TIMEOUT, "a kernel did not end"),
    RESULT(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed"),
    RESULT(CUDA_ERROR_ASSERT, "a kernel's assertion failed"),
    RESULT(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "the memory is already mapped"),
    RESULT(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered"),
    RESULT(CUDA_ERROR_HARDWARE_STACK_ERROR, "a kernel's stack overflowed"),
    RESULT(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a kernel ran an illegal instruction"),
    RESULT(CUDA_ERROR_MISALIGNED_ADDRESS, "a kernel used a misaligned address"),
    RESULT(CUDA_ERROR_INVALID_ADDRESS_SPACE, "a kernel used an address of the wrong space"),
    RESULT(CUDA_ERROR_INVALID_PC, "a kernel called something that is not a function"),
    RESULT(CUDA_ERROR_LAUNCH_FAILED, "a kernel failed"),
    RESULT(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "the cooperative launch has too many blocks"),
    RESULT(CUDA_ERROR_NOT_SUPPORTED, "operation not supported"),
    RESULT(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the operation cannot be captured"),
    RESULT(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "the capture was not begun on this stream"),
    RESULT(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, "the graph cannot be updated"),
    RESULT(CUDA_ERROR_INVALID_CLUSTER_SIZE, "invalid cluster size"),
    RESULT(CUDA_ERROR_UNKNOWN, "unknown error"),
};

static CUresult describe(CUresult value, bool wants_name, const char **text) {
    REQUIRE(text);
    *text = NULL;
    for (const struct result *each = results; each < results + COUNT(results); each++)
        if (each->value == value)
            *text = wants_name ? each->name : each->meaning;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

ENTRY cuGetErrorName(CUresult error, const char **name) {
    return describe(error, true, name);
}

ENTRY cuGetErrorString(CUresult error, const char **meaning) {
    return describe(error, false, meaning);
}
