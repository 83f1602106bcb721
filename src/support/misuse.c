#include "support/misuse.h"

#include "support/codes.h"
#include "support/diagnostics.h"

ptx_status ptxi_misuse(ptx_diagnostics *list, const char *format, ...) {
    if (!ptxi_diagnostics_admit(list, PTX_SEVERITY_ERROR))
        return PTX_ERROR_ARGUMENT;
    va_list arguments;
    va_start(arguments, format);
    const char *message = ptxi_diagnostics_format(list, format, arguments);
    va_end(arguments);
    ptx_diagnostic *error = message ? ptxi_diagnostics_append(list) : NULL;
    if (error)
        *error = (ptx_diagnostic){.severity = PTX_SEVERITY_ERROR,
                                  .code = ptx_code_at(PTXI_CODE_API_MISUSE),
                                  .message = message};
    return PTX_ERROR_ARGUMENT;
}
