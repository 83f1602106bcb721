/* Modules, and libraries, which are modules of no one context. */
#include "driver.h"

#include <stdatomic.h>

static void clear_module(handle *object) {
    CUmodule module = (CUmodule)object;
    for (size_t i = 0; module->functions && i < ptx_program_kernel_count(module->program); i++)
        free_handle(module->functions[i]);
    free(module->functions);
    ptx_program_free(module->program);
    ptx_module_free(module->module);
    free(module->name);
}

static CUresult make_functions(CUmodule module) {
    size_t count = ptx_program_kernel_count(module->program);
    if (!(module->functions = calloc(count + 1, sizeof(CUfunction))))
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++) {
        CUfunction function = module->functions[i] =
            new_handle(FUNCTION_HANDLE, sizeof *function, NULL, 0);
        if (!function)
            return CUDA_ERROR_OUT_OF_MEMORY;
        function->module = module;
        function->kernel = ptx_program_kernel_at(module->program, i);
        set_default_attributes(function);
    }
    return CUDA_SUCCESS;
}

static CUresult compile(CUmodule module, const void *image, size_t length, ptx_diagnostics *list) {
    TRY(read_image(image, length, module->name, list, &module->module));
    ptx_status status = ptx_load(the_device, module->module, list, &module->program);
    if (status == PTX_OK)
        return make_functions(module);
    if (status == PTX_ERROR_MEMORY)
        return CUDA_ERROR_OUT_OF_MEMORY;
    return ptx_module_version(module->module) > ptx_isa_newest_version()
               ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION
               : CUDA_ERROR_INVALID_PTX;
}

/* Text that comes with no name is known by its number. */
static CUresult load(CUmodule *loaded, CUcontext owner, const void *image, size_t length,
                     const char *name, jit_options options) {
    static atomic_uint count;
    char numbered[32];
    snprintf(numbered, sizeof numbered, "<module %u>", ++count);
    CUmodule module = new_handle(MODULE_HANDLE, sizeof *module, owner, 0);
    ptx_diagnostics *list = new_list();
    if (module) {
        module->handle.clear = clear_module;
        module->name = strdup(name ? name : numbered);
    }
    CUresult result = module && module->name && list ? compile(module, image, length, list)
                                                     : CUDA_ERROR_OUT_OF_MEMORY;
    write_logs(options, list, result != CUDA_SUCCESS);
    ptx_diagnostics_free(list);
    if (result == CUDA_SUCCESS)
        *loaded = module;
    else
        free_handle(module);
    return result;
}

static CUresult load_file(CUmodule *module, CUcontext owner, const char *path,
                          jit_options options) {
    char *bytes = NULL;
    size_t length = 0;
    REQUIRE(module && path);
    CUresult result = read_file(path, &bytes, &length);
    if (result == CUDA_SUCCESS)
        result = load(module, owner, bytes, length, path, options);
    free(bytes);
    return result;
}

ENTRY cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *keys,
                         void **values) {
    TRY(in_context());
    REQUIRE(module && image);
    return load(module, current_context(), image, strlen(image), NULL,
                (jit_options){count, keys, values});
}

ENTRY cuModuleLoadData(CUmodule *module, const void *image) {
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

ENTRY cuModuleLoadFatBinary(CUmodule *module, const void *image) {
    return cuModuleLoadData(module, image);
}

ENTRY cuModuleLoad(CUmodule *module, const char *path) {
    TRY(in_context());
    return load_file(module, current_context(), path, (jit_options){0});
}

ENTRY cuModuleUnload(CUmodule module) {
    REQUIRE_HANDLE(MODULE_HANDLE, module);
    free_handle(module);
    return CUDA_SUCCESS;
}

ENTRY cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
    REQUIRE(mode);
    *mode = CU_MODULE_EAGER_LOADING;
    return CUDA_SUCCESS;
}

ENTRY cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    REQUIRE_HANDLE(MODULE_HANDLE, module);
    REQUIRE(function && name);
    const ptx_kernel *kernel = ptx_program_find_kernel(module->program, name);
    for (CUfunction *each = module->functions; *each; each++)
        if ((*each)->kernel == kernel) {
            *function = *each;
            return CUDA_SUCCESS;
        }
    return CUDA_ERROR_NOT_FOUND;
}

ENTRY cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
    REQUIRE_HANDLE(MODULE_HANDLE, module);
    REQUIRE(count);
    *count = (unsigned)ptx_program_kernel_count(module->program);
    return CUDA_SUCCESS;
}

ENTRY cuModuleEnumerateFunctions(CUfunction *functions, unsigned room, CUmodule module) {
    REQUIRE_HANDLE(MODULE_HANDLE, module);
    REQUIRE(functions);
    for (unsigned i = 0; i < room && module->functions[i]; i++)
        functions[i] = module->functions[i];
    return CUDA_SUCCESS;
}

ENTRY cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
    ptx_device_address found = 0;
    REQUIRE_HANDLE(MODULE_HANDLE, module);
    REQUIRE(name && (address || bytes));
    if (ptx_program_find_variable(module->program, name, NULL, &found) != PTX_OK)
        return CUDA_ERROR_NOT_FOUND;
    if (address)
        *address = found;
    if (bytes)
        *bytes = ptx_variable_bytes(ptx_symbol_variable(
            ptx_symbol_definition(ptx_module_find_symbol(module->module, name))));
    return CUDA_SUCCESS;
}

/* ---- Libraries. No option of theirs matters here. ---- */

ENTRY cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *keys, void **values,
                        unsigned count, CUlibraryOption *own_keys, void **own_values,
                        unsigned own_count) {
    TRY(initialized());
    REQUIRE(library && image && (!own_count || (own_keys && own_values)));
    return load((CUmodule *)library, NULL, image, strlen(image), NULL,
                (jit_options){count, keys, values});
}

ENTRY cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *keys, void **values,
                            unsigned count, CUlibraryOption *own_keys, void **own_values,
                            unsigned own_count) {
    TRY(initialized());
    REQUIRE(!own_count || (own_keys && own_values));
    return load_file((CUmodule *)library, NULL, path, (jit_options){count, keys, values});
}

ENTRY cuLibraryUnload(CUlibrary library) {
    return cuModuleUnload((CUmodule)library);
}

ENTRY cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
    return cuModuleGetFunction((CUfunction *)kernel, (CUmodule)library, name);
}

ENTRY cuLibraryGetKernelCount(unsigned *count, CUlibrary library) {
    return cuModuleGetFunctionCount(count, (CUmodule)library);
}

ENTRY cuLibraryEnumerateKernels(CUkernel *kernels, unsigned room, CUlibrary library) {
    return cuModuleEnumerateFunctions((CUfunction *)kernels, room, (CUmodule)library);
}

ENTRY cuLibraryGetGlobal(CUdeviceptr *address, size_t *bytes, CUlibrary library, const char *name) {
    return cuModuleGetGlobal_v2(address, bytes, (CUmodule)library, name);
}

ENTRY cuLibraryGetModule(CUmodule *module, CUlibrary library) {
    REQUIRE_HANDLE(MODULE_HANDLE, library);
    REQUIRE(module);
    *module = (CUmodule)library;
    return CUDA_SUCCESS;
}
