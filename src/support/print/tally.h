/* Counting the diagnostics that are alike. */
#ifndef PTXI_PRINT_TALLY_H
#define PTXI_PRINT_TALLY_H

#include "support/memory.h"

#include <ptx/diagnostic.h>

typedef struct ptxi_tally {
    ptxi_arena arena;
    struct ptxi_tally_entry *entries;
} ptxi_tally;

/* Starts an empty one, with the allocator of a list, which may be NULL. Free its arena after. */
void ptxi_tally_init(ptxi_tally *tally, const ptx_diagnostics *list);

/* The count for a key, which starts at 0. NULL without memory. */
size_t *ptxi_tally_of(ptxi_tally *tally, uint64_t key);

/* Adds text, which may be NULL, to a hash. White space and the numbers of registers are left out,
 * since they change with the code around. */
uint64_t ptxi_hash_gist(uint64_t hash, const char *text);

#endif
