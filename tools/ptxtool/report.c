#include "report.h"

#include "output.h"

#include <stdlib.h>

/* The file's object, up to the verb's own members. */
static void open_json_report(input *file, int status) {
    size_t errors = ptx_diagnostics_total(file->diagnostics, PTX_SEVERITY_ERROR);
    size_t total = errors + ptx_diagnostics_total(file->diagnostics, PTX_SEVERITY_WARNING) +
                   ptx_diagnostics_total(file->diagnostics, PTX_SEVERITY_NOTE);
    print_json("{\"file\": ", file->path);
    print(", \"ok\": %s, \"diagnostics\": ", json_bool(!errors && status <= EXIT_FINDINGS));
    (void)ptx_diagnostics_print(file->diagnostics, PTX_PRINT_JSON, standard_output());
    if (total > ptx_diagnostics_count(file->diagnostics))
        print(", \"omitted\": %zu", total - ptx_diagnostics_count(file->diagnostics));
    if (file->failure)
        print_json(", \"error\": ", file->failure);
}

/* For SARIF, *kept takes over the file's diagnostics. */
static int report_on_file(const char *path, const request *asked, const reporter *by,
                          ptx_diagnostics **kept) {
    input file;
    bool opened = input_open(&file, path, asked);
    int status = opened ? by->examine(&file, asked, by->context) : EXIT_TROUBLE;
    ptx_diagnostics_sort(file.diagnostics);
    if (asked->format == FORMAT_TEXT)
        input_show_diagnostics(&file, asked);
    if (asked->format == FORMAT_JSON)
        open_json_report(&file, status);
    if (opened && by->conclude)
        by->conclude(&file, asked, by->context);
    if (asked->format == FORMAT_JSON)
        print("}\n");
    if (asked->format == FORMAT_SARIF) {
        *kept = file.diagnostics;
        file.diagnostics = NULL;
    }
    input_close(&file);
    return status;
}

int report_on_files(const request *asked, const reporter *by) {
    size_t count = asked->operand_count;
    ptx_diagnostics **lists = calloc(count, sizeof *lists);
    if (!lists)
        return complain("%s", ptx_status_message(PTX_ERROR_MEMORY));
    int status = EXIT_FINE;
    for (size_t i = 0; i < count && !output_has_failed(); i++)
        status = worse(status, report_on_file(asked->operands[i], asked, by, &lists[i]));
    if (asked->format == FORMAT_SARIF) {
        (void)ptx_print_sarif((const ptx_diagnostics *const *)lists, count, standard_output());
        print("\n");
    }
    for (size_t i = 0; i < count; i++)
        ptx_diagnostics_free(lists[i]);
    free(lists);
    return status;
}
