#include "../common/names.h"
#include "output.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool shows_text;

typedef struct contents {
    ptx_listing *listing;
    ptx_checksum *checksums;
} contents;

static const char *kind_name(const ptx_signature *function) {
    return function->kind == PTX_FUNCTION_ENTRY ? "entry" : "func";
}

static const char *linkage_name(ptx_linkage linkage) {
    static const char *const names[] = {"internal", "extern", "visible", "weak", "common"};
    return names[linkage];
}

/* A declaration with a syntax error may have none. */
static const char *name_of(ptx_modifier modifier) {
    const char *name = ptx_modifier_name(modifier);
    return name ? name : "?";
}

static void print_types(const ptx_parameter *const *parameters, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const ptx_parameter *parameter = parameters[i];
        unsigned width = (ptx_type_bits(parameter->type) + 7) / 8;
        print("%s%s", i ? ", " : "", name_of(parameter->type));
        if (parameter->is_array && parameter->bytes && width)
            print("[%" PRIu64 "]", parameter->bytes / width);
        else if (parameter->is_array)
            print("[]");
    }
}

static const char *text_of(const input *file, const ptx_signature *function) {
    return file->text + file->part.start + function->text_offset;
}

static void print_line(const input *file, const ptx_signature *function, const char *checksum) {
    print_escaped(file->name);
    print(":%u-%u: %s %s %s %s(", function->first_line, function->last_line, checksum,
          linkage_name(function->linkage), kind_name(function), function->name);
    print_types(function->parameters, function->parameter_count);
    print(")%s", function->result_count ? " -> " : "");
    print_types(function->results, function->result_count);
    print("%s", function->is_defined ? "" : ";");
    const char *written = demangled(function->name);
    print("%s%s\n", written ? " // " : "", written ? written : "");
    if (shows_text)
        print("%.*s\n", (int)function->text_length, text_of(file, function));
}

static void print_parameters(const char *key, const ptx_parameter *const *parameters,
                             size_t count) {
    print(", \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        const ptx_parameter *parameter = parameters[i];
        print_json(i ? ", {\"name\": " : "{\"name\": ", parameter->name);
        print(", \"space\": \"%s\", \"type\": \"%s\", \"array\": %s, \"size\": %" PRIu64
              ", \"align\": %u, \"offset\": %" PRIu64 "}",
              name_of(parameter->space), name_of(parameter->type), json_bool(parameter->is_array),
              parameter->bytes, parameter->alignment, parameter->offset);
    }
    print("]");
}

static void print_extent(const char *key, ptx_dim3 extent) {
    if (extent.x)
        print(", \"%s\": [%u, %u, %u]", key, extent.x, extent.y, extent.z);
}

static void print_number(const char *key, uint32_t number) {
    if (number)
        print(", \"%s\": %u", key, number);
}

static void print_bounds(const ptx_signature *kernel) {
    if (kernel->shared_is_unknown)
        print(", \"shared_bytes\": null, \"dynamic_shared\": null");
    else
        print(", \"shared_bytes\": %" PRIu64 ", \"dynamic_shared\": %s", kernel->shared_bytes,
              json_bool(kernel->uses_dynamic_shared));
    print_extent("reqntid", kernel->required_block);
    print_extent("maxntid", kernel->max_block);
    print_extent("reqnctapercluster", kernel->required_cluster);
    print_number("maxclusterrank", kernel->max_cluster_blocks);
    print_number("minnctapersm", kernel->min_blocks_per_sm);
    print_number("maxnreg", kernel->max_registers);
}

static void print_object(const input *file, const ptx_signature *function, const char *checksum) {
    print_json("{\"name\": ", function->name);
    const char *source_name = demangled(function->name);
    if (source_name)
        print_json(", \"demangled\": ", source_name);
    print(", \"kind\": \"%s\", \"linkage\": \"%s\", \"defined\": %s, \"start_line\": %u, "
          "\"end_line\": %u, \"checksum\": \"%s\"",
          kind_name(function), linkage_name(function->linkage), json_bool(function->is_defined),
          function->first_line, function->last_line, checksum);
    print_parameters("params", function->parameters, function->parameter_count);
    print_parameters("results", function->results, function->result_count);
    if (function->kind == PTX_FUNCTION_ENTRY)
        print_bounds(function);
    if (shows_text) {
        char *text = calloc((size_t)function->text_length + 1, 1);
        if (text)
            memcpy(text, text_of(file, function), function->text_length);
        print_json(", \"text\": ", text);
        free(text);
    }
    print("}");
}

static void admit_unknown_sizes(const input *file, const ptx_listing *listing) {
    size_t unknown = 0;
    for (size_t i = 0; i < ptx_listing_count(listing); i++)
        unknown += ptx_listing_at(listing, i)->shared_is_unknown;
    if (unknown)
        complain("%s: gave up on the shared memory of %zu kernels, which reach too many variables",
                 file->name, unknown);
}

static int list(input *file, const request *asked, void *context) {
    contents *found = context;
    ptx_status status = ptx_list_functions(file->module, &found->listing);
    size_t count = ptx_listing_count(found->listing);
    found->checksums = calloc(count + 1, sizeof *found->checksums);
    status = found->checksums ? status : PTX_ERROR_MEMORY;
    for (size_t i = 0; status == PTX_OK && i < count; i++)
        status = ptx_function_checksum(file->module, ptx_listing_at(found->listing, i)->function,
                                       &found->checksums[i]);
    if (asked->format == FORMAT_JSON)
        admit_unknown_sizes(file, found->listing);
    return worse(exit_status_of(status, file->name), file->has_syntax_errors);
}

static void print_functions(input *file, const request *asked, void *context) {
    contents *found = context;
    bool is_json = asked->format == FORMAT_JSON;
    print("%s", is_json ? ", \"functions\": [" : "");
    for (size_t i = 0; found->checksums && i < ptx_listing_count(found->listing); i++) {
        print("%s", is_json && i ? ", " : "");
        (is_json ? print_object : print_line)(file, ptx_listing_at(found->listing, i),
                                              found->checksums[i].hex);
    }
    print("%s", is_json ? "]" : "");
    ptx_listing_free(found->listing);
    free(found->checksums);
}

static int run(const request *asked) {
    return report_on_files(asked, &(reporter){list, print_functions, &(contents){0}});
}

static const verb_option text_option = {
    "text", 0, NULL, "add each function's text, as it is written", NULL, &shows_text};

const verb ls_verb = {
    .name = "ls",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .reads_listings = true,
    .summary = "List entries and funcs, with their lines and checksums",
    .description = "The checksum ignores comments and layout. Of a file with syntax errors, what\n"
                   "could be read is listed, and the exit status is 1.\n",
    .example = "ptxtool ls --format json kernel.ptx",
    .options = {&text_option, &json_format_option, &color_option, &limit_option},
    .run = run,
};
