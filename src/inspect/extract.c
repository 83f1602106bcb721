#include "model/module.h"

#include <ptx/edit.h>
#include <ptx/inspect.h>

ptx_status ptx_extract(const ptx_module *module, const char *const *names, size_t count,
                       ptx_diagnostics *diagnostics, ptx_module **extracted) {
    if (extracted)
        *extracted = NULL;
    if (!module || !names || !count || !extracted)
        return PTX_ERROR_ARGUMENT;
    if (module->has_syntax_errors)
        return PTX_ERROR_INVALID;
    /* To cut a faulty kernel out of a large file is one of the uses. */
    ptx_builder_options options = PTX_INIT(ptx_builder_options);
    options.skip_validation = true;
    ptx_module *made = NULL;
    ptx_builder *b = NULL;
    ptx_status status = ptx_module_new(&module->arena.allocator, &made);
    if (status == PTX_OK)
        status = ptx_builder_new(made, &options, diagnostics, &b);
    if (status == PTX_OK) {
        ptx_edit_copy(b, module, names, count);
        status = ptx_builder_finish(b);
    }
    if (status == PTX_OK)
        *extracted = made;
    else
        ptx_module_free(made);
    return status;
}
