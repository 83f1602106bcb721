/* cuLink, over ptx_link. What it gives in place of a cubin is PTX text, which loads here. */
#include "driver.h"

struct CUlinkState_st {
    handle handle;
    jit_options options; /* The caller's, which must outlive the link. */
    ptx_module **modules;
    size_t count;
    char *text;
};

static void clear_link(handle *object) {
    CUlinkState link = (CUlinkState)object;
    for (size_t i = 0; i < link->count; i++)
        ptx_module_free(link->modules[i]);
    free((void *)link->modules);
    ptx_string_free(link->text);
}

ENTRY cuLinkCreate_v2(unsigned count, CUjit_option *keys, void **values, CUlinkState *link) {
    TRY(in_context());
    REQUIRE(link);
    if (!(*link = new_handle(LINK_HANDLE, sizeof **link, current_context(), 0)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*link)->handle.clear = clear_link;
    (*link)->options = (jit_options){count, keys, values};
    return CUDA_SUCCESS;
}

/* A log's size becomes that of what it holds, so only a failure or the end may write it. */
static CUresult add_text(CUlinkState link, const void *data, size_t size, const char *name,
                         ptx_diagnostics *list) {
    ptx_validate_options options = {sizeof options, .relocatable = true};
    ptx_module *module = NULL;
    CUresult result = read_image(data, size, name ? name : "<module>", list, &module);
    if (result == CUDA_SUCCESS)
        result = result_of(ptx_validate(module, &options, list), CUDA_ERROR_INVALID_PTX);
    if (result == CUDA_SUCCESS) {
        link->modules[link->count++] = module;
        return result;
    }
    write_logs(link->options, list, true);
    ptx_module_free(module);
    return result;
}

// NOLINTNEXTLINE(readability-non-const-parameter): as cuda.h has it.
ENTRY cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned count, CUjit_option *keys, void **values) {
    (void)count, (void)keys, (void)values;
    REQUIRE_HANDLE(LINK_HANDLE, link);
    REQUIRE(data && size);
    if (type != CU_JIT_INPUT_PTX)
        return explain(CUDA_ERROR_NOT_SUPPORTED,
                       "this kind of input is not supported: the CPU device links only PTX text");
    ptx_module **grown = realloc((void *)link->modules, (link->count + 1) * sizeof *grown);
    if (!grown)
        return CUDA_ERROR_OUT_OF_MEMORY;
    link->modules = grown;
    ptx_diagnostics *list = new_list();
    CUresult result = add_text(link, data, size, name, list);
    ptx_diagnostics_free(list);
    return result;
}

ENTRY cuLinkAddFile_v2(CUlinkState link, CUjitInputType type, const char *path, unsigned count,
                       CUjit_option *keys, void **values) {
    char *bytes = NULL;
    size_t size = 0;
    CUresult result = read_file(path, &bytes, &size);
    if (result == CUDA_SUCCESS)
        result = cuLinkAddData_v2(link, type, bytes, size, path, count, keys, values);
    free(bytes);
    return result;
}

ENTRY cuLinkComplete(CUlinkState link, void **image, size_t *size) {
    REQUIRE_HANDLE(LINK_HANDLE, link);
    REQUIRE(image && link->count && !link->text);
    ptx_diagnostics *list = new_list();
    ptx_module *linked = NULL;
    size_t length = 0;
    ptx_status status =
        ptx_link((const ptx_module *const *)link->modules, link->count, NULL, list, &linked);
    if (status == PTX_OK)
        status = ptx_render_string(linked, PTX_STYLE_READABLE, &length, &link->text);
    write_logs(link->options, list, status != PTX_OK);
    ptx_module_free(linked);
    ptx_diagnostics_free(list);
    *image = link->text;
    if (size)
        *size = link->text ? length + 1 : 0;
    return result_of(status, CUDA_ERROR_INVALID_PTX);
}

ENTRY cuLinkDestroy(CUlinkState link) {
    REQUIRE_HANDLE(LINK_HANDLE, link);
    free_handle(link);
    return CUDA_SUCCESS;
}
