/* A report on each file, as text, JSON or SARIF, for the verbs that judge files. */
#ifndef PTXTOOL_REPORT_H
#define PTXTOOL_REPORT_H

#include "input.h"

typedef struct reporter {
    /* Adds its findings to the file's diagnostics, and returns an exit status. */
    int (*examine)(input *file, const request *asked, void *context);
    /* Prints the verb's own results after the diagnostics, and frees what `examine` made. For JSON
     * these are members, each with ", " before it; for SARIF there are none. May be NULL. */
    void (*conclude)(input *file, const request *asked, void *context);
    void *context;
} reporter;

/* Reports on every operand, and returns the exit status. */
int report_on_files(const request *asked, const reporter *by);

#endif
