/* The shared memory that each kernel of a module reaches. */
#ifndef PTXI_INSPECT_SHARED_H
#define PTXI_INSPECT_SHARED_H

#include "model/module.h"

#include <ptx/inspect.h>

/* What module-scope symbols name, found once and kept from kernel to kernel. Start it with its
 * module and zeros. */
typedef struct ptxi_reach {
    const ptx_module *module;
    struct ptxi_reach_node *nodes; /* By symbol id. */
    PTXI_ARRAY(const ptx_symbol *) edges;
    PTXI_ARRAY(const ptx_symbol *) pending;
    PTXI_ARRAY(const ptx_operand *) operands;
    uint32_t walk;
} ptxi_reach;

/* Sets shared_bytes and uses_dynamic_shared from kernel->function. False without memory. */
bool ptxi_measure_shared(ptxi_reach *reach, ptx_signature *kernel);
void ptxi_reach_free(ptxi_reach *reach);

/* Puts a variable at the next multiple of its alignment from *end, moves *end past it, and returns
 * its offset. Both stop at UINT64_MAX. */
uint64_t ptxi_lay_out(uint64_t *end, uint64_t bytes, uint32_t alignment);

#endif
