/* The list of diagnostics, from the inside. Passes report through model/report.h. */
#ifndef PTXI_DIAGNOSTICS_H
#define PTXI_DIAGNOSTICS_H

#include "support/memory.h"

#include <ptx/diagnostic.h>

#include <stdarg.h>

struct ptx_diagnostics {
    ptxi_arena arena; /* Holds the diagnostics and their strings. */
    PTXI_ARRAY(ptx_diagnostic *) kept;
    size_t totals[PTX_SEVERITY_ERROR + 1];
    size_t limit;
};

/* Counts a diagnostic, and says whether the list has room to keep it. */
bool ptxi_diagnostics_admit(ptx_diagnostics *list, ptx_severity severity);

/* Append a blank diagnostic to the list, or a blank note to one of its own. NULL without memory. */
ptx_diagnostic *ptxi_diagnostics_append(ptx_diagnostics *list);
ptx_diagnostic *ptxi_diagnostics_append_note(ptx_diagnostics *list, ptx_diagnostic *parent);

enum {
    PTXI_LONGEST_WHOLE_WORD = 223
};

/* Formats into the list's memory, with the middle of any enormous word left out. */
const char *ptxi_diagnostics_format(ptx_diagnostics *list, const char *format, va_list arguments)
    PTXI_VPRINTF(2);

#endif
