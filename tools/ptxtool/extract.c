#include "functions.h"
#include "input.h"
#include "output.h"

#include <stdlib.h>

/* A name that matches nothing is kept as it is, for ptx_extract to explain. */
static ptx_status find_names(const input *file, const request *asked, name_list *list) {
    ptx_status status = PTX_OK;
    list->count = 0;
    for (size_t i = 1; i < asked->operand_count; i++) {
        size_t before = list->count;
        if (!add_functions_named(list, file->module, PTX_FUNCTION_NONE, asked->operands[i]))
            return PTX_ERROR_MEMORY;
        if (list->count == before)
            status = PTX_ERROR_NOT_FOUND;
        if (list->count == before && !add_name(list, asked->operands[i]))
            return PTX_ERROR_MEMORY;
    }
    return status;
}

static int print_extract(input *file, const name_list *list) {
    ptx_module *extracted = NULL;
    ptx_status status =
        ptx_extract(file->module, list->names, list->count, file->diagnostics, &extracted);
    if (status == PTX_OK)
        status = ptx_render(extracted, PTX_STYLE_READABLE, standard_output());
    ptx_module_free(extracted);
    /* The diagnostics say which name is unknown. */
    return status == PTX_ERROR_NOT_FOUND ? EXIT_TROUBLE : exit_status_of(status, file->name);
}

static int extract(input *file, const request *asked) {
    name_list list = {0};
    ptx_status found = find_names(file, asked, &list);
    while (found == PTX_ERROR_NOT_FOUND && input_next(file, asked))
        found = find_names(file, asked, &list);
    int status = EXIT_TROUBLE;
    if (found == PTX_ERROR_MEMORY)
        exit_status_of(found, file->name);
    else if (found == PTX_OK || !file->part_number)
        status = print_extract(file, &list);
    else if (!file->failure)
        complain("no module in %s has %s; 'ptxtool ls' lists them", file->name,
                 asked->operand_count > 2 ? "all those functions" : "that function");
    free((void *)list.names);
    return status;
}

static int run(const request *asked) {
    return with_input(asked->operands[0], asked, extract);
}

const verb extract_verb = {
    .name = "extract",
    .operands = "FILE FUNCTION...",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .reads_listings = true,
    .summary = "Cut functions out, with all that they reach",
    .description =
        "Prints a module that stands alone, and that is valid if FILE is. Of the output\n"
        "of cuobjdump -ptx it takes the first module that has the functions, and that\n"
        "runs on --arch. A C++ name, such as gemm or 'gemm<float>', takes every match.\n",
    .example = "ptxtool extract library.ptx saxpy > saxpy.ptx",
    .options = {&arch_option, &color_option},
    .run = run,
};
