/* From text straight to a verdict. Most text is valid, and a skim shows that. Anything else is read
 * in full, so that the diagnostics are those of ptx_read and ptx_validate. */
#include "skim/skimmer.h"
#include "support/misuse.h"

#include <ptx/validate.h>

/* PTX_ERROR_INVALID if there may be anything to report. */
static ptx_status skim(const char *text, size_t length, const ptx_read_options *read_options,
                       const ptx_validate_options *options) {
    ptx_diagnostics *found = NULL;
    ptx_module *module = NULL;
    ptx_status status = ptx_diagnostics_new(read_options->allocator, &found);
    if (status != PTX_OK)
        return status;
    ptx_diagnostics_set_limit(found, 1);
    status = ptxi_skim(text, length, read_options, &ptxi_verdict_skimmer, found, &module);
    if (status == PTX_OK)
        status = ptx_validate(module, options, found);
    if (status != PTX_ERROR_MEMORY && (status != PTX_OK || ptx_diagnostics_count(found)))
        status = PTX_ERROR_INVALID;
    ptx_module_free(module);
    ptx_diagnostics_free(found);
    return status;
}

ptx_status ptx_check(const char *text, size_t length, const ptx_read_options *read_options,
                     const ptx_validate_options *options, ptx_diagnostics *diagnostics) {
    ptx_read_options given;
    if (!PTXI_TAKE_OPTIONS(diagnostics, ptx_read_options, &given, read_options))
        return PTX_ERROR_ARGUMENT;
    given.borrow_text = true;
    ptx_status status = skim(text, length, &given, options);
    if (status != PTX_ERROR_INVALID)
        return status;
    ptx_module *module = NULL;
    status = ptx_read(text, length, &given, diagnostics, &module);
    if (module)
        status = ptx_validate(module, options, diagnostics);
    ptx_module_free(module);
    return status;
}
