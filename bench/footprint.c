/* The least program that reads, validates and renders. Its size is the figure. */
#include <ptx/ptx.h>

int main(int argc, char **argv) {
    ptx_diagnostics *log = NULL;
    ptx_module *module = NULL;
    ptx_status status = argc == 2 ? ptx_diagnostics_new(NULL, &log) : PTX_ERROR_ARGUMENT;
    if (status == PTX_OK)
        status = ptx_read_file(argv[1], NULL, log, &module);
    if (status == PTX_OK)
        status = ptx_validate(module, NULL, log);
    if (status == PTX_OK)
        status = ptx_render(module, PTX_STYLE_READABLE, ptx_file_writer(stdout));
    if (status != PTX_OK) {
        (void)ptx_diagnostics_print(log, PTX_PRINT_TEXT, ptx_file_writer(stderr));
        (void)fprintf(stderr, "footprint FILE: %s\n", ptx_status_message(status));
    }
    ptx_module_free(module);
    ptx_diagnostics_free(log);
    return status != PTX_OK;
}
