/* The shape of an instruction: its mnemonic, with the types of its registers and the kinds of its
 * literals. It is found from the text, and nothing joins the module. */
#ifndef PTXI_SKIM_SHAPE_H
#define PTXI_SKIM_SHAPE_H

#include "read/skim.h"

/* A shape's values, where its literals are too many or too large to list. */
#define PTXI_UNKNOWN_VALUES UINT64_MAX

/* Gives the end of the instruction at `at`, or NULL if it has no shape. More than PTXI_LOOKAHEAD
 * bytes must be readable, and the reader must have met some mnemonic. */
const char *ptxi_scan_shape(ptxi_reader *reader, const char *at, ptxi_known_shape *shape);

#endif
