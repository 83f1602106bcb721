/* Joining modules into one, as nvlink joins relocatable objects. */
#ifndef PTX_LINK_H
#define PTX_LINK_H

#include <ptx/validate.h>

PTX_BEGIN_DECLS

typedef struct ptx_link_options {
    size_t size;
    const ptx_allocator *allocator; /* For the result. */
    /* For the inputs and the result. With `relocatable`, externs may stay unresolved. */
    const ptx_validate_options *validation;
    /* If there are any, only what the kernels with these names reach is kept. */
    const char *const *kernels;
    size_t kernel_count;
} ptx_link_options;

/* Makes one module of several, which are not needed afterwards. A definition resolves the others'
 * externs; a strong one wins over a .common one, the largest of those over a .weak one, and the
 * first of those over the rest. A variable gets the largest alignment that any module gives it. An
 * internal name that clashes becomes name$1. The header is the inputs' highest. DWARF sections are
 * left out.
 *
 * The caller frees *linked, which is NULL after a failure. PTX_ERROR_INVALID if an input is
 * invalid, or for unresolved names, duplicates and mismatches, each of which is reported with both
 * its places. PTX_ERROR_NOT_FOUND if no module defines one of the kernels. */
PTX_API ptx_status ptx_link(const ptx_module *const *modules, size_t count,
                            const ptx_link_options *options, ptx_diagnostics *diagnostics,
                            ptx_module **linked);

PTX_END_DECLS
#endif
