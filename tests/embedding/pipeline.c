#include "pipeline.h"

#include "harness.h"

#include <string.h>

const char sample[] = HEADER ".const .f64 weights[3] = {0.25, 1.5e-3, 2.0 / 3.0};\n"
                             ".func (.reg .f32 y) half(.reg .f32 x) { mul.f32 y, x, 0.5; ret; }\n"
                             ".visible .entry k(.param .u64 out) {\n"
                             "    .reg .pred p; .reg .b32 i; .reg .f32 f; .reg .b64 a;\n"
                             "    ld.param.u64 a, [out]; // where\n"
                             "    mov.u32 i, %tid.x;\n"
                             "    mov.f32 f, 1.75;\n"
                             "again:\n"
                             "    call (f), half, (f);\n"
                             "    bar.sync 0;\n"
                             "    add.s32 i, i, 32;\n"
                             "    setp.lt.u32 p, i, 100;\n"
                             "    @p bra again;\n"
                             "    st.global.f32 [a], f;\n"
                             "    add.s32 i, i, 2.5;\n"
                             "}\n";

static ptx_status first_failure(ptx_status earlier, ptx_status later) {
    return earlier != PTX_OK || later == PTX_ERROR_INVALID ? earlier : later;
}

static ptx_status render(const ptx_module *module, ptx_style style, FILE *out) {
    char *text = NULL;
    ptx_status status = ptx_render_string(module, style, NULL, &text);
    (void)fputs(text ? text : "", out);
    ptx_string_free(text);
    return status;
}

ptx_status use_module(const ptx_module *module, const ptx_allocator *allocator, FILE *out) {
    ptx_diagnostics *list = NULL;
    ptx_requirements lowest = PTX_INIT(ptx_requirements);
    ptx_status status = ptx_diagnostics_new(allocator, &list);
    status = first_failure(status, ptx_validate(module, NULL, list));
    status = first_failure(status, ptx_find_requirements(module, PTX_TARGET_NONE, list, &lowest));
    status = first_failure(status, ptx_lint(module, NULL, list));
    status = first_failure(status, render(module, PTX_STYLE_READABLE, out));
    status = first_failure(status, render(module, PTX_STYLE_COMPACT, out));
    (void)fprintf(out, "%u %u\n", lowest.version, (unsigned)lowest.target);
    status =
        first_failure(status, ptx_diagnostics_print(list, PTX_PRINT_TEXT, ptx_file_writer(out)));
    status =
        first_failure(status, ptx_diagnostics_print(list, PTX_PRINT_JSON, ptx_file_writer(out)));
    ptx_diagnostics_free(list);
    return status;
}

ptx_status use_text(const char *text, const ptx_allocator *allocator, FILE *out) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    ptx_module *module = NULL;
    ptx_status status = ptx_read(text, strlen(text), &options, NULL, &module);
    (void)fprintf(out, "%s\n", ptx_status_message(status));
    if (module)
        status = use_module(module, allocator, out);
    ptx_module_free(module);
    return status;
}

char *transcript(const ptx_module *module, const char *text) {
    FILE *out = open_text();
    ptx_status status = module ? use_module(module, NULL, out) : use_text(text, NULL, out);
    (void)fprintf(out, "end: %s\n", ptx_status_message(status));
    return close_text(out);
}
