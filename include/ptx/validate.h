/* ptxas's verdict on a module, and the least version and target that it needs. */
#ifndef PTX_VALIDATE_H
#define PTX_VALIDATE_H

#include <ptx/read.h>

PTX_BEGIN_DECLS

typedef struct ptx_validate_options {
    size_t size;
    /* The GPU, as in `ptxas -arch`. With none, the module is judged by its own .version and
     * .target, and what only today's toolchain refuses is a warning. */
    ptx_target arch;
    ptx_isa_version max_version; /* The newest that the driver takes. 0: any. */
    bool relocatable;            /* As in `ptxas -c`: externs may stay unresolved. */
    /* As in `ptxas --maxrregcount`, for kernels with no limit of their own. 0: none. */
    size_t max_registers;
} ptx_validate_options;

/* PTX_OK if the module would assemble, else PTX_ERROR_INVALID. Appends every finding. A module that
 * was read with syntax errors is invalid, and those errors are not repeated. */
PTX_API ptx_status ptx_validate(const ptx_module *module, const ptx_validate_options *options,
                                ptx_diagnostics *diagnostics);

/* The status and the diagnostics of ptx_read and then ptx_validate, for a caller that wants no
 * module. On a large text with nothing to report, it takes less time and memory. Either
 * set of options may be NULL. */
PTX_API ptx_status ptx_check(const char *text, size_t length, const ptx_read_options *read_options,
                             const ptx_validate_options *options, ptx_diagnostics *diagnostics);

/* The lowest header under which a module's contents are legal. */
typedef struct ptx_requirements {
    size_t size;
    ptx_isa_version version;
    ptx_target target;
    /* The first statement that rules out anything lower, or NULL. The module owns it. */
    const ptx_statement *version_cause;
    const ptx_statement *target_cause;
    /* Whether it is the target that needs this version. version_cause is then the target's. */
    bool target_forces_version;
} ptx_requirements;

/* Finds the lowest target, and then the lowest version for it, whatever the header declares now.
 * `at_least` is a target that the result must not be below, or 0. PTX_ERROR_INVALID, with
 * diagnostics, if no header fits all the statements. It checks nothing else. */
PTX_API ptx_status ptx_find_requirements(const ptx_module *module, ptx_target at_least,
                                         ptx_diagnostics *diagnostics,
                                         ptx_requirements *requirements);

PTX_END_DECLS
#endif
