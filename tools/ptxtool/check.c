#include "output.h"
#include "report.h"

static int validate(input *file, const request *asked, void *context) {
    (void)context;
    return exit_status_of(ptx_validate(file->module, &asked->validation, file->diagnostics),
                          file->name);
}

static int run(const request *asked) {
    return report_on_files(asked, &(reporter){.examine = validate});
}

const verb check_verb = {
    .name = "check",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Give ptxas's verdict, and explain each error",
    .description = "Prints nothing for a valid module. Without --arch, a module is judged by its\n"
                   "own .version and .target.\n",
    .example = "ptxtool check --arch sm_90 kernel.ptx",
    .options = {CHECK_OPTIONS},
    .run = run,
};
