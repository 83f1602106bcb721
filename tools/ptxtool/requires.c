#include "output.h"
#include "report.h"

enum {
    QUOTE_LENGTH = 100
};

/* The start of a statement, which may be a whole function. */
typedef struct quote {
    size_t length;
    char text[QUOTE_LENGTH + 1];
} quote;

static bool take_first_line(void *context, const char *bytes, size_t length) {
    quote *taken = context;
    for (size_t i = 0; i < length; i++) {
        if (taken->length == QUOTE_LENGTH || bytes[i] < ' ' || bytes[i] > '~')
            return false;
        taken->text[taken->length++] = bytes[i];
    }
    return true;
}

static void print_cause(const input *file, output_format format, const ptx_statement *cause) {
    if (!cause) {
        print("%s", format == FORMAT_JSON ? "null" : "");
        return;
    }
    quote quoted = {0};
    (void)ptx_render_statement(file->module, cause, PTX_STYLE_COMPACT,
                               (ptx_writer){take_first_line, &quoted});
    ptx_location location = ptx_statement_location(file->module, cause);
    if (format == FORMAT_TEXT) {
        print("  // line %u: %s", location.line, quoted.text);
        return;
    }
    print_json("{\"file\": ", location.file);
    print(", \"line\": %u, \"column\": %u", location.line, location.column);
    print_json(", \"statement\": ", quoted.text);
    print("}");
}

static void print_as_header(const input *file, const ptx_requirements *least) {
    const char *target = ptx_target_name(least->target);
    print(".version %u.%u", PTX_ISA_MAJOR(least->version), PTX_ISA_MINOR(least->version));
    if (least->target_forces_version)
        print("  // the first that has %s", target);
    else
        print_cause(file, FORMAT_TEXT, least->version_cause);
    print("\n.target %s", target);
    print_cause(file, FORMAT_TEXT, least->target_cause);
    print("\n");
}

static void print_as_json(const input *file, const ptx_requirements *least) {
    print(", \"version\": \"%u.%u\"", PTX_ISA_MAJOR(least->version), PTX_ISA_MINOR(least->version));
    print_json(", \"target\": ", ptx_target_name(least->target));
    print(", \"target_forces_version\": %s", json_bool(least->target_forces_version));
    print(", \"version_cause\": ");
    print_cause(file, FORMAT_JSON, least->version_cause);
    print(", \"target_cause\": ");
    print_cause(file, FORMAT_JSON, least->target_cause);
}

static int find(input *file, const request *asked, void *context) {
    ptx_requirements *least = context;
    ptx_status status = PTX_ERROR_INVALID;
    if (!file->has_syntax_errors)
        status =
            ptx_find_requirements(file->module, asked->validation.arch, file->diagnostics, least);
    if (status != PTX_OK)
        least->version = 0;
    return exit_status_of(status, file->name);
}

static void print_found(input *file, const request *asked, void *context) {
    const ptx_requirements *least = context;
    if (least->version && asked->format == FORMAT_JSON)
        print_as_json(file, least);
    else if (least->version)
        print_as_header(file, least);
}

static int run(const request *asked) {
    ptx_requirements least = PTX_INIT(ptx_requirements);
    return report_on_files(asked, &(reporter){find, print_found, &least});
}

const verb requires_verb = {
    .name = "requires",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Find the lowest .version and .target that a module needs",
    .description = "Names the statement that forces each, whatever the header says now. With\n"
                   "--arch, the target is no lower than that.\n",
    .example = "ptxtool requires kernel.ptx",
    .options = {&arch_option, &json_format_option, &color_option},
    .run = run,
};
