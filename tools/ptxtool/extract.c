#include "input.h"
#include "output.h"

static int extract(input *file, const request *asked) {
    ptx_module *extracted = NULL;
    ptx_status status = ptx_extract(file->module, (const char *const *)asked->operands + 1,
                                    asked->operand_count - 1, file->diagnostics, &extracted);
    if (status == PTX_OK)
        status = ptx_render(extracted, PTX_STYLE_READABLE, standard_output());
    ptx_module_free(extracted);
    /* The diagnostics say which name is unknown. */
    return status == PTX_ERROR_NOT_FOUND ? EXIT_TROUBLE : exit_status_of(status, file->name);
}

static int run(const request *asked) {
    return with_input(asked->operands[0], asked, extract);
}

const verb extract_verb = {
    .name = "extract",
    .operands = "FILE FUNCTION...",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .summary = "Cut functions out, with all that they reach",
    .description = "Prints a module that stands alone, and that is valid if FILE is.\n",
    .example = "ptxtool extract library.ptx saxpy > saxpy.ptx",
    .options = {&color_option},
    .run = run,
};
