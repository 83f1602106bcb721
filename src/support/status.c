#include <ptx/base.h>

const char *ptx_status_message(ptx_status status) {
    switch (status) {
    case PTX_OK:
        return "success";
    case PTX_ERROR_INVALID:
        return "the PTX has errors";
    case PTX_ERROR_MEMORY:
        return "out of memory";
    case PTX_ERROR_ARGUMENT:
        return "invalid argument";
    case PTX_ERROR_IO:
        return "input or output failed";
    case PTX_ERROR_NOT_FOUND:
        return "no such name";
    case PTX_ERROR_NO_DRIVER:
        return "no usable CUDA driver";
    case PTX_ERROR_NO_DEVICE:
        return "no CUDA device";
    case PTX_ERROR_DRIVER:
        return "the device or its driver reported an error";
    case PTX_ERROR_FINDINGS:
        return "the kernel's checks found errors";
    }
    return "unknown status";
}

const char *ptx_library_version(void) {
    return PTXI_LIBRARY_VERSION;
}
