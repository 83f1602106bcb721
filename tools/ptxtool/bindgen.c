#include "input.h"
#include "output.h"

static ptx_bindings_options options = PTX_INIT(ptx_bindings_options);

static int write_header(input *file, const request *asked) {
    (void)asked;
    ptx_status status = ptx_write_bindings(file->module, &options, standard_output());
    if (status == PTX_ERROR_ARGUMENT)
        return complain("--prefix takes a C identifier that begins with a letter and not with "
                        "'ptx', not '%s'",
                        options.prefix);
    return exit_status_of(status, file->name);
}

static int run(const request *asked) {
    return with_each_input(asked, write_header);
}

static const char *set_prefix(request *asked, const char *value) {
    (void)asked;
    options.prefix = value;
    return NULL;
}

static const verb_option prefix_option = {
    "prefix", 0, "NAME", "begin every name with NAME_ (by default kernel_)", set_prefix, NULL};
static const verb_option embed_option = {
    "embed", 0, NULL, "add the PTX, and a function that loads it", NULL, &options.embed};

const verb bindgen_verb = {
    .name = "bindgen",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write a C and C++ header with typed launches",
    .description = "Each kernel gets a checked launch, an unchecked one, and a function that only\n"
                   "packs the arguments and the configuration.\n",
    .example = "ptxtool bindgen --embed kernel.ptx > kernel.h",
    .options = {&prefix_option, &embed_option, &color_option},
    .run = run,
};
