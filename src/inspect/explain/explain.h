/* What the parts of ptx_explain share. */
#ifndef PTXI_INSPECT_EXPLAIN_EXPLAIN_H
#define PTXI_INSPECT_EXPLAIN_EXPLAIN_H

#include "sema/form/form.h"
#include "support/output.h"

#include <ptx/inspect.h>

/* Writes text indented, in lines that fit a terminal. */
void ptxi_put_paragraph(ptxi_output *out, const char *text);

/* Writes an instruction of a form, and a CUDA C++ wrapper for it. Writes nothing unless the
 * validator passes it under that header, so there is none for branches and calls. False without
 * memory. */
bool ptxi_put_example(ptxi_output *out, const ptxi_mnemonic *mnemonic,
                      const ptxi_signature *signature, ptx_isa_version version, ptx_target target);

#endif
