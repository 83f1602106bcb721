/* What the formats of diagnostics share. */
#ifndef PTXI_PRINT_PRINT_H
#define PTXI_PRINT_PRINT_H

#include "support/output.h"

#include <ptx/diagnostic.h>

/* "note", "warning" or "error". */
const char *ptxi_severity_name(ptx_severity severity);

/* How many diagnostics the list counted and did not keep. */
size_t ptxi_omitted_count(const ptx_diagnostics *list);

void ptxi_print_json(ptxi_output *out, const ptx_diagnostics *list);

/* Text as it stands between the quotes of a JSON string. */
void ptxi_put_json_escaped(ptxi_output *out, const char *text);

/* `before`, as it is, and then text as a JSON string, or `null`. */
void ptxi_put_json(ptxi_output *out, const char *before, const char *text);

#endif
