/* Opening libcuda, and putting its failures into words. */
#include "jit/gpu/gpu.h"

#include "support/platform.h"

ptx_status ptxi_driver_status(const ptxi_driver *driver, ptxi_report *report, const char *call,
                              ptxi_cu_result result) {
    if (result == PTXI_CUDA_SUCCESS)
        return PTX_OK;
    const char *name = NULL;
    const char *meaning = NULL;
    driver->cuGetErrorName(result, &name);
    driver->cuGetErrorString(result, &meaning);
    ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_DRIVER_CALL, "%.*s failed with %s (%u): %s",
               (int)strcspn(call, "_"), call, name ? name : "an unknown error", result,
               meaning ? meaning : "the driver gives no reason");
    if (result == PTXI_CUDA_ERROR_ILLEGAL_ADDRESS)
        ptxi_help(report, "an earlier kernel used a bad address, and this process cannot use CUDA "
                          "again; a run on the CPU device finds the access");
    return ptxi_outcome(report, PTX_ERROR_DRIVER);
}

ptx_status ptxi_driver_lacks(ptxi_report *report, const char *call) {
    ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_DRIVER_TOO_OLD, "the driver lacks %.*s",
               (int)strcspn(call, "_"), call);
    ptxi_help(report,
              "install a current NVIDIA driver: clusters need CUDA 11.8, and tensor maps 12.0");
    return ptxi_outcome(report, PTX_ERROR_DRIVER);
}

/* Through memcpy, since ISO C has no conversion from void * to a function pointer. */
static bool bind_function(void *library, const char *name, void *slot) {
    void *address = ptxi_library_symbol(library, name);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

/* Returns the name of a function that the library lacks, or NULL. */
static const char *bind_all(ptxi_driver *driver) {
    const char *missing = NULL;
#define X(name, ...)                                                                               \
    missing = bind_function(driver->library, #name, &driver->name) ? missing : #name;
    PTXI_CUDA_FUNCTIONS(X)
#undef X
#define X(name, ...) bind_function(driver->library, #name, &driver->name);
    PTXI_OPTIONAL_CUDA_FUNCTIONS(X)
#undef X
    return missing;
}

static ptx_status start(const ptxi_driver *driver, const char *path, ptxi_report *report) {
    ptxi_cu_result result = driver->cuInit(0);
    switch (result) {
    case PTXI_CUDA_SUCCESS:
        return PTX_OK;
    case PTXI_CUDA_ERROR_STUB_LIBRARY:
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_STUB_DRIVER,
                   "%s is the CUDA toolkit's stub, not a driver", path);
        ptxi_help(report, "take the stubs folder off the library path, or name the real driver");
        return PTX_ERROR_NO_DRIVER;
    case PTXI_CUDA_ERROR_NO_DEVICE:
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_NO_DEVICE, "the CUDA driver finds no GPU");
        ptxi_help(report, "see what nvidia-smi lists, and whether CUDA_VISIBLE_DEVICES hides it");
        return PTX_ERROR_NO_DEVICE;
    default:
        ptxi_driver_status(driver, report, "cuInit", result);
        return PTX_ERROR_NO_DRIVER;
    }
}

ptx_status ptxi_driver_open(ptxi_driver *driver, const char *path, ptxi_report *report) {
    char why[512];
    path = path ? path : PTXI_DRIVER_NAME;
    /* The driver starts threads of its own, so its code must never be unmapped. */
    driver->library = ptxi_library_open(path, why, sizeof why);
    if (!driver->library) {
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_NO_DRIVER, "cannot open the CUDA driver: %s",
                   why);
        ptxi_help(report, "install the NVIDIA driver, or give the path of its " PTXI_DRIVER_NAME);
        return PTX_ERROR_NO_DRIVER;
    }
    const char *missing = bind_all(driver);
    if (!missing)
        return start(driver, path, report);
    if (driver->cuInit)
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_DRIVER_TOO_OLD,
                   "%s lacks %s, so it is older than CUDA 11.0", path, missing);
    else
        ptxi_error(report, PTXI_NOWHERE, PTXI_CODE_NO_DRIVER, "%s is not a CUDA driver", path);
    ptxi_help(report, "install a current NVIDIA driver, or give the path of its " PTXI_DRIVER_NAME);
    return PTX_ERROR_NO_DRIVER;
}

void ptxi_driver_close(ptxi_driver *driver) {
    if (driver->library)
        ptxi_library_close(driver->library);
}
