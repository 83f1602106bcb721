#include "functions.h"
#include "output.h"
#include "replace.h"

#include <stdlib.h>
#include <string.h>

static const char *output_path;
static name_list kernels;

static int write_result(const ptx_module *linked) {
    if (!output_path || strcmp(output_path, "-") == 0)
        return exit_status_of(ptx_render(linked, PTX_STYLE_READABLE, standard_output()),
                              "the result");
    const char *failure = save_module(output_path, linked);
    return failure ? complain("cannot write %s: %s", output_path, failure) : EXIT_FINE;
}

/* A name that matches nothing is kept as it is, for ptx_link to explain. */
static bool find_kernels(const ptx_module *const *modules, size_t count, name_list *found) {
    bool has_memory = true;
    for (size_t k = 0; k < kernels.count; k++) {
        size_t before = found->count;
        for (size_t i = 0; i < count; i++)
            has_memory &=
                add_functions_named(found, modules[i], PTX_FUNCTION_ENTRY, kernels.names[k]);
        has_memory &= found->count > before || add_name(found, kernels.names[k]);
    }
    return has_memory;
}

static int link_modules(const ptx_module *const *modules, ptx_diagnostics *list,
                        const request *asked) {
    name_list found = {0};
    bool has_memory = find_kernels(modules, asked->operand_count, &found);
    ptx_link_options options = {sizeof options, .validation = &asked->validation,
                                .kernels = found.names, .kernel_count = found.count};
    ptx_module *linked = NULL;
    ptx_status status = has_memory
                            ? ptx_link(modules, asked->operand_count, &options, list, &linked)
                            : PTX_ERROR_MEMORY;
    free((void *)found.names);
    show_diagnostics(list, asked);
    int exit_status = linked                          ? write_result(linked)
                      : status == PTX_ERROR_NOT_FOUND ? EXIT_FINDINGS
                                                      : exit_status_of(status, "the result");
    ptx_module_free(linked);
    return exit_status;
}

static int open_and_link(input *files, const ptx_module **modules, const request *asked) {
    int status = EXIT_FINE;
    for (size_t i = 0; i < asked->operand_count; i++) {
        bool is_open = input_open(&files[i], asked->operands[i], asked);
        status = worse(status, !is_open                     ? EXIT_TROUBLE
                               : files[i].has_syntax_errors ? EXIT_FINDINGS
                                                            : EXIT_FINE);
        input_show_diagnostics(&files[i], asked);
        modules[i] = files[i].module;
    }
    if (status == EXIT_FINE)
        status = link_modules(modules, files->diagnostics, asked);
    for (size_t i = 0; i < asked->operand_count; i++)
        input_close(&files[i]);
    return status;
}

static int run(const request *asked) {
    input *files = calloc(asked->operand_count, sizeof *files);
    const ptx_module **modules = calloc(asked->operand_count, sizeof *modules);
    int status = files && modules ? open_and_link(files, modules, asked)
                                  : complain("%s", ptx_status_message(PTX_ERROR_MEMORY));
    free(files);
    free((void *)modules);
    free((void *)kernels.names);
    return status;
}

static const char *set_output(request *asked, const char *value) {
    (void)asked;
    output_path = value;
    return NULL;
}

static const char *add_kernel(request *asked, const char *value) {
    (void)asked;
    return add_name(&kernels, value) ? NULL : "fewer kernels";
}

static const verb_option output_option = {
    "output", 'o', "FILE", "write here, and not to standard output", set_output, NULL};
static const verb_option kernel_option = {
    "kernel", 'k', "NAME", "keep only what this reaches; may be repeated", add_kernel, NULL};

const verb link_verb = {
    .name = "link",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Join modules into one, as nvlink does",
    .description = "Resolves externs, keeps internal names apart, and raises the header to fit.\n"
                   "Writes nothing after an unresolved name, a duplicate or a mismatch.\n",
    .example = "ptxtool link main.ptx library.ptx -o program.ptx",
    .options = {&output_option, &kernel_option, &arch_option, &max_version_option,
                &relocatable_option, &color_option, &limit_option},
    .run = run,
};
