/* What report.c and source_line.c share. */
#ifndef PTXI_MODEL_SOURCE_LINE_H
#define PTXI_MODEL_SOURCE_LINE_H

#include "model/report.h"

/* A copy in the report's list of the name of a function, a file or a tag. NULL for NULL. */
const char *ptxi_keep_name(ptxi_report *report, const char *text);

/* Sets a diagnostic's `source` and `inlining` to those of a statement, which may be NULL. */
void ptxi_set_source(ptxi_report *report, ptx_diagnostic *diagnostic,
                     const ptx_statement *statement);

/* Whether LLVM's comments, which nvcc has too, put a place inside an asm. `module` may be NULL. */
bool ptxi_is_in_inline_asm(const ptx_module *module, ptxi_place place);

#endif
