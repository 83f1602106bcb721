/* Compilers repeat a few hundred shapes of instruction. The reader takes the first of each, and
 * these pass the others. */
#ifndef PTXI_SKIM_SKIMMER_H
#define PTXI_SKIM_SKIMMER_H

#include "read/skim.h"

/* Passes an instruction where the validator looks only at its shape, or at that and small literals.
 * If the module gets no diagnostic, then neither would the whole one. */
extern const ptxi_skimmer ptxi_verdict_skimmer;

/* Makes each run of repeats one PTXI_SKIMMED statement. Its text differs from its rendering only in
 * white space, and at least sixteen readable bytes follow it. */
extern const ptxi_skimmer ptxi_format_skimmer;

#endif
