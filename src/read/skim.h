/* Reading for a verdict alone. Compilers repeat a few hundred shapes of instruction: a mnemonic
 * with the types of its registers and the kinds of its literals. Where the validator looks only at
 * the shape, or at that and small literals, only the first instruction of each joins the module.
 * Nor do comments and braces. If that module gets no diagnostic, then neither would the whole one.
 */
#ifndef PTXI_READ_SKIM_H
#define PTXI_READ_SKIM_H

#include "read/reader.h"

/* Like ptx_read. It is PTX_ERROR_INVALID too where only a full read can tell, and the lines in
 * diagnostics mean nothing. */
ptx_status ptxi_skim(const char *text, size_t length, const ptx_read_options *options,
                     ptx_diagnostics *diagnostics, ptx_module **module);

typedef struct ptxi_known_shape {
    const ptxi_mnemonic *mnemonic; /* NULL for none. */
    uint64_t operands;
    uint64_t values; /* Of its literals, or 0 where they do not matter. */
} ptxi_known_shape;

/* The reader calls these through pointers, so that a program that never skims does not link them.
 */
typedef struct ptxi_skimmer {
    bool (*start)(ptxi_reader *reader); /* False without memory. */

    /* Passes the instructions at the cursor whose shapes are known. Gives the shape of the next
     * one, if it has one. */
    ptxi_known_shape (*pass_repeats)(ptxi_reader *reader);

    /* For the instruction that was then read. */
    void (*learn_shape)(ptxi_reader *reader, ptxi_known_shape shape);
} ptxi_skimmer;

extern const ptxi_skimmer ptxi_shape_skimmer;

/* After a .target, under which the same instruction may get another verdict. */
void ptxi_forget_shapes(ptxi_reader *reader);

#endif
