#include "report.h"

#include "output.h"

#include <stdlib.h>
#include <string.h>

/* The file's object, up to the verb's own members. */
static void open_json_report(input *file, int status) {
    size_t errors = ptx_diagnostics_total(file->diagnostics, PTX_SEVERITY_ERROR);
    size_t total = errors + ptx_diagnostics_total(file->diagnostics, PTX_SEVERITY_WARNING) +
                   ptx_diagnostics_total(file->diagnostics, PTX_SEVERITY_NOTE);
    print_json("{\"file\": ", file->path);
    if (file->part_number)
        print(", \"module\": %zu, \"module_offset\": %zu", file->part_number, file->part.start);
    print(", \"ok\": %s, \"diagnostics\": ", json_bool(!errors && status <= EXIT_FINDINGS));
    (void)ptx_diagnostics_print(file->diagnostics, PTX_PRINT_JSON, standard_output());
    if (total > ptx_diagnostics_count(file->diagnostics))
        print(", \"omitted\": %zu", total - ptx_diagnostics_count(file->diagnostics));
    if (file->failure)
        print_json(", \"error\": ", file->failure);
}

/* What a SARIF log, which is written last, will hold. */
typedef struct sarif_log {
    ptx_diagnostics **lists;
    char **failures;
    size_t count, failure_count;
} sarif_log;

/* Takes over the file's diagnostics. */
static bool add_to_log(sarif_log *log, input *file) {
    ptx_diagnostics **lists = realloc(log->lists, (log->count + 1) * sizeof *lists);
    log->lists = lists ? lists : log->lists;
    char **failures = realloc(log->failures, (log->failure_count + 1) * sizeof *failures);
    log->failures = failures ? failures : log->failures;
    if (!lists || !failures)
        return false;
    lists[log->count++] = file->diagnostics;
    file->diagnostics = NULL;
    if (!file->failure)
        return true;
    size_t size = strlen(file->name) + strlen(file->failure) + sizeof "cannot read : ";
    char *message = malloc(size);
    if (message) {
        snprintf(message, size, "cannot read %s: %s", file->name, file->failure);
        failures[log->failure_count++] = message;
    }
    return message;
}

static void print_and_free_log(sarif_log *log) {
    (void)ptx_print_sarif_run((const ptx_diagnostics *const *)log->lists, log->count,
                              (const char *const *)log->failures, log->failure_count,
                              standard_output());
    print("\n");
    for (size_t i = 0; i < log->count; i++)
        ptx_diagnostics_free(log->lists[i]);
    for (size_t i = 0; i < log->failure_count; i++)
        free(log->failures[i]);
    free(log->lists);
    free(log->failures);
}

static int report_on_module(input *file, const request *asked, const reporter *by, sarif_log *log) {
    int status = file->failure ? EXIT_TROUBLE : by->examine(file, asked, by->context);
    ptx_diagnostics_sort(file->diagnostics);
    if (asked->format == FORMAT_TEXT)
        input_show_diagnostics(file, asked);
    if (asked->format == FORMAT_JSON)
        open_json_report(file, status);
    if (!file->failure && by->conclude)
        by->conclude(file, asked, by->context);
    if (asked->format == FORMAT_JSON)
        print("}\n");
    if (asked->format == FORMAT_SARIF && !add_to_log(log, file))
        return complain("%s", ptx_status_message(PTX_ERROR_MEMORY));
    return status;
}

int report_on_files(const request *asked, const reporter *by) {
    sarif_log log = {0};
    int status = EXIT_FINE;
    for (size_t i = 0; i < asked->operand_count && !output_has_failed(); i++) {
        input file;
        input_open(&file, asked->operands[i], asked);
        do
            status = worse(status, report_on_module(&file, asked, by, &log));
        while (!output_has_failed() && input_next(&file, asked));
        input_close(&file);
    }
    if (asked->format == FORMAT_SARIF)
        print_and_free_log(&log);
    return status;
}
