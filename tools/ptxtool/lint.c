#include "../common/names.h"
#include "output.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SWITCHES = 256
};

/* The first is for the format: JSON and SARIF show every rule unless told otherwise. */
static ptx_lint_switch switches[MOST_SWITCHES] = {{"all", true}};
static size_t switch_count = 1;
static bool shows_summary;

typedef struct summaries {
    ptx_kernel_summary *items;
    size_t count;
} summaries;

static void keep_summary(void *context, const ptx_kernel_summary *summary) {
    summaries *kernels = context;
    kernels->items[kernels->count++] = *summary;
}

static ptx_status apply_rules(input *file, const request *asked, summaries *kernels) {
    size_t skipped = asked->format == FORMAT_TEXT;
    ptx_lint_options options = PTX_INIT(ptx_lint_options);
    options.switches = switches + skipped;
    options.switch_count = switch_count - skipped;
    if (asked->format == FORMAT_JSON || (asked->format == FORMAT_TEXT && shows_summary)) {
        size_t functions = 1;
        for (const ptx_function *f = ptx_module_functions(file->module); f;
             f = ptx_function_next(f))
            functions++;
        kernels->items = calloc(functions, sizeof *kernels->items);
        if (!kernels->items)
            return PTX_ERROR_MEMORY;
        options.on_kernel = keep_summary;
        options.context = kernels;
    }
    return ptx_lint(file->module, &options, file->diagnostics);
}

static int examine(input *file, const request *asked, void *context) {
    ptx_status status = ptx_validate(file->module, &file->validation, file->diagnostics);
    if (status == PTX_OK)
        status = apply_rules(file, asked, context);
    bool has_warnings = ptx_diagnostics_total(file->diagnostics, PTX_SEVERITY_WARNING);
    return worse(exit_status_of(status, file->name), has_warnings ? EXIT_FINDINGS : EXIT_FINE);
}

/* A count, and how it divides into the good, the bad and those that cannot be told. */
typedef struct tally {
    const char *name, *good_name, *bad_name;
    uint32_t total, good, bad;
} tally;

static void print_tally(output_format format, const char *key, tally t) {
    uint32_t unknown = t.total - t.good - t.bad;
    if (format == FORMAT_JSON)
        print(", \"%s\": {\"total\": %u, \"%s\": %u, \"%s\": %u, \"unknown\": %u}", key, t.total,
              t.good_name, t.good, t.bad_name, t.bad, unknown);
    else if (t.total)
        print("  %-18s %u: %u %s (%u%%), %u %s, %u unknown\n", t.name, t.total, t.good, t.good_name,
              (unsigned)(100ULL * t.good / t.total), t.bad, t.bad_name, unknown);
    else
        print("  %-18s 0\n", t.name);
}

static void print_shared_memory(output_format format, const ptx_kernel_summary *k) {
    if (k->shared_is_unknown)
        print("%s", format == FORMAT_JSON
                        ? ", \"shared_bytes\": null, \"uses_dynamic_shared\": null"
                        : "  shared memory      unknown: gave up on the call graph\n");
    else if (format == FORMAT_JSON)
        print(", \"shared_bytes\": %" PRIu64 ", \"uses_dynamic_shared\": %s", k->shared_bytes,
              json_bool(k->uses_dynamic_shared));
    else
        print("  shared memory      %" PRIu64 " bytes%s\n", k->shared_bytes,
              k->uses_dynamic_shared ? ", and dynamic" : "");
}

static void print_summary(const input *file, output_format format, const ptx_kernel_summary *k) {
    if (format == FORMAT_JSON) {
        print_json("{\"name\": ", ptx_function_name(k->kernel));
    } else {
        print_escaped(file->name);
        print(": kernel %s\n", source_name(ptx_function_name(k->kernel)));
    }
    print_tally(format, "barriers",
                (tally){"barriers", "safe", "divergent", k->barriers, k->safe_barriers,
                        k->divergent_barriers});
    print_tally(format, "global_accesses",
                (tally){"global accesses", "coalesced", "uncoalesced", k->global_accesses,
                        k->coalesced_accesses, k->uncoalesced_accesses});
    print_shared_memory(format, k);
    print(format == FORMAT_JSON ? ", \"register_pressure\": %u}" : "  register pressure  %u\n",
          k->register_pressure);
}

static void print_summaries(input *file, const request *asked, void *context) {
    summaries *kernels = context;
    bool is_json = asked->format == FORMAT_JSON;
    print("%s", is_json ? ", \"kernels\": [" : "");
    for (size_t i = 0; i < kernels->count; i++) {
        print("%s", is_json && i ? ", " : "");
        print_summary(file, asked->format, &kernels->items[i]);
    }
    print("%s", is_json ? "]" : "");
    free(kernels->items);
    *kernels = (summaries){0};
}

static int run(const request *asked) {
    summaries kernels = {0};
    return report_on_files(asked, &(reporter){examine, print_summaries, &kernels});
}

static const char *add_switch(const char *code, bool enabled) {
    bool is_rule = strcmp(code, "all") == 0;
    for (size_t i = 0; ptx_lint_rule_at(i); i++)
        is_rule |= strcmp(code, ptx_lint_rule_at(i)) == 0;
    if (!is_rule)
        return "all, or one of the rules that 'ptxtool lint --help' lists";
    if (switch_count == MOST_SWITCHES)
        return "fewer switches than this";
    switches[switch_count++] = (ptx_lint_switch){code, enabled};
    return NULL;
}

static const char *enable(request *asked, const char *value) {
    (void)asked;
    return add_switch(value, true);
}

static const char *disable(request *asked, const char *value) {
    (void)asked;
    return add_switch(value, false);
}

static const verb_option enable_option = {
    .name = "enable", .value = "CODE", .help = "turn a rule on, or all", .apply = enable};
static const verb_option disable_option = {
    .name = "disable", .value = "CODE", .help = "turn a rule off, or all", .apply = disable};
static const verb_option summary_option = {
    .name = "summary",
    .help = "sum up each kernel's barriers, accesses and resources",
    .flag = &shows_summary};

const verb lint_verb = {
    .name = "lint",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_ptxas_flags = true,
    .reads_listings = true,
    .summary = "Check modules, and find the bugs that ptxas lets through",
    .description =
        "Warnings, which exit 1: divergent-barrier, uninitialized-register,\n"
        "misaligned-access, out-of-bounds, address-space, async-wait, proxy-fence,\n"
        "block-size-large. Notes: block-size-small, block-size-unaligned,\n"
        "unreachable-code, analysis-limit, and a warning's code where the fault only may\n"
        "happen. Notes that text shows only when enabled: no-bounds-check,\n"
        "uncoalesced-access, block-size-missing, excessive-barriers, unused-symbol. A\n"
        "comment such as '// ptx-lint: disable CODE' switches a rule for one line. Races\n"
        "and deadlocks are for 'ptxtool run' to find.\n",
    .example = "ptxtool lint --enable all --summary kernel.ptx",
    .options = {CHECK_OPTIONS, &enable_option, &disable_option, &summary_option},
    .run = run,
};
