/* Validating a module that grows, in time that follows what was added. */
#ifndef PTXI_VALIDATE_APPENDED_H
#define PTXI_VALIDATE_APPENDED_H

#include <ptx/validate.h>

/* As ptx_validate. *is_extensible says that there was nothing to report, and that no rule ties
 * later code to this unless that code refers to it. */
ptx_status ptxi_validate_whole(const ptx_module *module, const ptx_validate_options *options,
                               ptx_diagnostics *diagnostics, bool *is_extensible);

/* For an extensible module to which new functions and variables were appended, from `first` on:
 * judges those and what they reach. PTX_OK shows that it is still extensible under the same
 * options. PTX_ERROR_INVALID says only that the whole must be validated to find out. */
ptx_status ptxi_validate_appended(const ptx_module *module, const ptx_statement *first,
                                  const ptx_validate_options *options);

#endif
