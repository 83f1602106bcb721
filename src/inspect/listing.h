/* Listings, from the inside. */
#ifndef PTXI_INSPECT_LISTING_H
#define PTXI_INSPECT_LISTING_H

#include <ptx/inspect.h>

/* As ptx_list_functions, with the listing's memory from another allocator than the module's. */
ptx_status ptxi_list_functions(const ptx_module *module, const ptx_allocator *allocator,
                               ptx_listing **listing);

/* Where in its listing a signature stands. */
size_t ptxi_signature_index(const ptx_signature *signature);

static inline bool ptxi_is_launchable(const ptx_signature *signature) {
    return signature->kind == PTX_FUNCTION_ENTRY && signature->is_defined;
}

#endif
