#include "input.h"
#include "output.h"
#include "replace.h"

#include <string.h>

static bool compact;
static bool only_checks;
static bool in_place;

/* Follows a rendering through the text that was read, until the two differ. */
typedef struct comparison {
    const input *file;
    size_t equal_bytes;
    size_t line;
} comparison;

static bool compare(void *context, const char *bytes, size_t length) {
    comparison *state = context;
    for (size_t i = 0; i < length; i++, state->equal_bytes++) {
        if (state->equal_bytes == state->file->length ||
            state->file->text[state->equal_bytes] != bytes[i])
            return false;
        state->line += bytes[i] == '\n';
    }
    return true;
}

static int format_file(input *file, const request *asked) {
    (void)asked;
    ptx_style style = compact ? PTX_STYLE_COMPACT : PTX_STYLE_READABLE;
    if (!only_checks && !in_place)
        return exit_status_of(input_format(file, style, file->diagnostics, standard_output()),
                              file->name);

    comparison state = {.file = file, .line = 1};
    ptx_status status = input_format(file, style, file->diagnostics, (ptx_writer){compare, &state});
    if (status != PTX_OK && status != PTX_ERROR_IO)
        return exit_status_of(status, file->name);
    if (status == PTX_OK && state.equal_bytes == file->length)
        return EXIT_FINE;
    if (only_checks) {
        print_escaped(file->name);
        print(":%zu: not formatted\n", state.line);
        return EXIT_FINDINGS;
    }
    const char *failure = replace_with_rendering(file, style);
    return failure ? complain("cannot replace %s: %s; it is unchanged", file->name, failure)
                   : EXIT_FINE;
}

static int run(const request *asked) {
    if (only_checks && in_place)
        return complain("fmt takes --check or -i, not both");
    for (size_t i = 0; in_place && i < asked->operand_count; i++)
        if (strcmp(asked->operands[i], "-") == 0)
            return complain("fmt -i cannot replace standard input");
    request own = *asked;
    own.needs_no_module = true;
    own.copies_input = in_place;
    return with_each_input(&own, format_file);
}

static const verb_option compact_option = {
    "compact", 0, NULL, "drop comments and spare space", NULL, &compact};
static const verb_option check_option = {
    "check", 0, NULL, "only name the files that would change, and exit 1", NULL, &only_checks};
static const verb_option in_place_option = {
    "in-place", 'i', NULL, "replace each file, atomically", NULL, &in_place};

const verb fmt_verb = {
    .name = "fmt",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Print modules in one canonical style",
    .description = "Keeps comments and blank-line grouping. A module need not be valid, but one\n"
                   "with a syntax error is left alone.\n",
    .example = "ptxtool fmt -i kernel.ptx",
    .options = {&compact_option, &check_option, &in_place_option, &color_option},
    .run = run,
};
