/* The reader's side of skimming: reading for a caller that wants no module, and so need not have
 * every instruction in it. src/skim decides which are passed. */
#ifndef PTXI_READ_SKIM_H
#define PTXI_READ_SKIM_H

#include "read/reader.h"

typedef struct ptxi_known_shape {
    const ptxi_mnemonic *mnemonic; /* NULL for none. */
    uint64_t operands;
    uint64_t values; /* Of its literals, or 0 where they do not matter. */
} ptxi_known_shape;

/* The reader calls these through pointers, so that a program that never skims does not link them.
 */
typedef struct ptxi_skimmer {
    bool (*start)(ptxi_reader *reader); /* False without memory. */

    /* Passes the instructions at the cursor whose shapes are known, and the labels that need no
     * symbol. Gives the shape of the next instruction, if it has one. */
    ptxi_known_shape (*pass_repeats)(ptxi_reader *reader);

    /* For the instruction that was then read. */
    void (*learn_shape)(ptxi_reader *reader, ptxi_known_shape shape);

    /* After a .target, under which the same instruction may get another verdict. */
    void (*forget_shapes)(ptxi_reader *reader);

    /* For each symbol that joins a scope, and after the last statement of each function. */
    void (*note_declaration)(ptxi_reader *reader, const ptx_symbol *symbol);
    void (*end_body)(ptxi_reader *reader);

    bool is_for_verdict; /* Comments, braces and what is passed leave no statement. */
} ptxi_skimmer;

/* Without a skimmer, this is ptx_read. With one, it is PTX_ERROR_INVALID too where only a full read
 * can tell, and the lines in diagnostics mean nothing. */
ptx_status ptxi_skim(const char *text, size_t length, const ptx_read_options *options,
                     const ptxi_skimmer *skimmer, ptx_diagnostics *diagnostics,
                     ptx_module **module);

#endif
