#include "output.h"
#include "report.h"

static int validate(input *file, const request *asked, void *context) {
    (void)context;
    ptx_status verdict = input_check(file);
    bool has_warnings = ptx_diagnostics_total(file->diagnostics, PTX_SEVERITY_WARNING);
    return worse(exit_status_of(verdict, file->name), has_warnings && asked->fails_on_warnings);
}

static int run(const request *asked) {
    request verdicts = *asked;
    verdicts.needs_no_module = true;
    return report_on_files(&verdicts, &(reporter){.examine = validate});
}

const verb check_verb = {
    .name = "check",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_ptxas_flags = true,
    .reads_listings = true,
    .summary = "Give ptxas's verdict, and explain each error",
    .description =
        "Prints nothing for a valid module. Without --arch, a module is judged by its\n"
        "own .version and .target. A FILE may be the output of cuobjdump -ptx. The usual\n"
        "flags of ptxas are taken too: --gpu-name, --compile-only, --maxrregcount and\n"
        "-Werror count, and those such as -m64, -O3, -v and -o FILE do nothing.\n",
    .example = "ptxtool check --arch sm_90 kernel.ptx",
    .options = {CHECK_OPTIONS},
    .run = run,
};
