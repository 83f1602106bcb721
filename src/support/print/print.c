#include "support/print/print.h"

#include <ptx/print.h>

const char *ptxi_severity_name(ptx_severity severity) {
    static const char names[][8] = {"note", "warning", "error"};
    return names[severity];
}

size_t ptxi_omitted_count(const ptx_diagnostics *list) {
    return ptx_diagnostics_total(list, PTX_SEVERITY_NOTE) +
           ptx_diagnostics_total(list, PTX_SEVERITY_WARNING) +
           ptx_diagnostics_total(list, PTX_SEVERITY_ERROR) - ptx_diagnostics_count(list);
}

ptx_status ptx_diagnostics_print(const ptx_diagnostics *list, ptx_print_format format,
                                 ptx_writer writer) {
    if (!writer.write || (unsigned)format > PTX_PRINT_JSON)
        return PTX_ERROR_ARGUMENT;
    ptx_print_options options = {sizeof options, .colored = format == PTX_PRINT_COLORED};
    if (format != PTX_PRINT_JSON)
        return ptx_print_list(list, &options, writer);
    ptxi_output out;
    ptxi_output_init(&out, writer);
    ptxi_print_json(&out, list);
    return ptxi_output_finish(&out);
}
