/* A libFuzzer target: read, validate, lint, render, and read again. Besides crashes it catches a
 * rendering that does not read back, that is not stable, or that changes the verdict. */
#include "../tests/discard.h"

#include <ptx/ptx.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const ptx_writer nowhere = {discard, NULL};

static void insist(bool holds, const char *what, const char *text) {
    if (holds)
        return;
    (void)fprintf(stderr, "%s:\n%s\n", what, text);
    abort();
}

static char *rendered(const ptx_module *module, ptx_style style) {
    char *text = NULL;
    insist(ptx_render_string(module, style, NULL, &text) == PTX_OK, "it does not render", "");
    return text;
}

static void check_round_trip(const ptx_module *module, ptx_style style, ptx_status verdict) {
    char *text = rendered(module, style);
    ptx_module *again = NULL;
    /* A text of comments alone has an empty compact rendering. */
    if (*text) {
        insist(ptx_read(text, strlen(text), NULL, NULL, &again) == PTX_OK,
               "the rendering does not read", text);
        char *second = rendered(again, style);
        insist(strcmp(text, second) == 0, "the rendering is not stable", text);
        insist(ptx_validate(again, NULL, NULL) == verdict, "the verdict has changed", text);
        ptx_string_free(second);
    }
    ptx_module_free(again);
    ptx_string_free(text);
}

static void analyze(const ptx_module *module, ptx_diagnostics *diagnostics) {
    ptx_validate_options options = PTX_INIT(ptx_validate_options);
    options.arch = PTX_SM_90A;
    (void)ptx_validate(module, &options, diagnostics);
    ptx_requirements requirements = PTX_INIT(ptx_requirements);
    (void)ptx_find_requirements(module, PTX_TARGET_NONE, diagnostics, &requirements);
    (void)ptx_lint(module, NULL, diagnostics);
}

/* `read` holds what reading the text reported. */
static void check_skim(const char *text, size_t size, const ptx_module *module,
                       ptx_diagnostics *read) {
    ptx_diagnostics *found = NULL;
    (void)ptx_diagnostics_new(NULL, &found);
    ptx_status verdict = ptx_validate(module, NULL, read);
    insist(ptx_check(text, size, NULL, NULL, found) == verdict &&
               ptx_diagnostics_count(found) == ptx_diagnostics_count(read),
           "ptx_check differs", "");
    ptx_diagnostics_free(found);
}

/* Moves a pointer through the text that is expected. */
static bool follow(void *context, const char *bytes, size_t length) {
    const char **expected = context;
    if (strncmp(*expected, bytes, length) != 0)
        return false;
    *expected += length;
    return true;
}

static void check_format(const char *text, size_t size, const ptx_module *module, ptx_style style) {
    char *expected = NULL;
    ptx_status status = ptx_render_string(module, style, NULL, &expected);
    const char *left = expected ? expected : "";
    insist(ptx_format(text, size, NULL, style, NULL, (ptx_writer){follow, (void *)&left}) ==
                   status &&
               !*left,
           "ptx_format differs", left);
    ptx_string_free(expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ptx_diagnostics *diagnostics = NULL;
    ptx_module *module = NULL;
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.borrow_text = true; /* So that ASan sees any read past the end. */
    (void)ptx_diagnostics_new(NULL, &diagnostics);
    ptx_status status = ptx_read((const char *)data, size, &options, diagnostics, &module);
    if (module) {
        check_skim((const char *)data, size, module, diagnostics);
        check_format((const char *)data, size, module, PTX_STYLE_READABLE);
        check_format((const char *)data, size, module, PTX_STYLE_COMPACT);
        analyze(module, diagnostics);
    }
    if (status == PTX_OK) {
        ptx_status verdict = ptx_validate(module, NULL, NULL);
        check_round_trip(module, PTX_STYLE_READABLE, verdict);
        check_round_trip(module, PTX_STYLE_COMPACT, verdict);
    }
    ptx_module_free(module);
    ptx_diagnostics_sort(diagnostics);
    (void)ptx_diagnostics_print(diagnostics, PTX_PRINT_COLORED, nowhere);
    (void)ptx_diagnostics_print(diagnostics, PTX_PRINT_JSON, nowhere);
    ptx_diagnostics_free(diagnostics);
    return 0;
}
