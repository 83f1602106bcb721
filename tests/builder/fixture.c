#include "fixture.h"

ptx_diagnostics *found;
ptx_module *module;
ptx_builder *b;

static char *compact;
static bool is_in_kernel;

static void clean_up(void) {
    ptx_string_free(compact);
    ptx_module_free(module);
    ptx_diagnostics_free(found);
    compact = NULL;
    module = NULL;
    found = NULL;
    is_in_kernel = false;
}

void use_fixture(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, clean_up);
}

void start_with(const char *text, const ptx_builder_options *options) {
    clean_up();
    found = new_diagnostics();
    if (text)
        module = read_text(text);
    else
        ck_assert_int_eq(ptx_module_new(NULL, &module), PTX_OK);
    ck_assert_int_eq(ptx_builder_new(module, options, found, &b), PTX_OK);
}

void start_module(void) {
    start_with(NULL, NULL);
}

void start_kernel(void) {
    start_module();
    ptx_begin_entry(b, "k");
    is_in_kernel = true;
}

static ptx_status finish(void) {
    if (is_in_kernel)
        (ptx_end_function)(b);
    return ptx_builder_finish(b);
}

const char *finished_text(void) {
    if (finish() != PTX_OK) {
        (void)ptx_diagnostics_print(found, PTX_PRINT_TEXT, ptx_file_writer(stderr));
        ck_abort_msg("the builder failed");
    }
    ck_assert_int_eq(ptx_render_string(module, PTX_STYLE_COMPACT, NULL, &compact), PTX_OK);
    char *readable = NULL;
    char *again = NULL;
    ck_assert_int_eq(ptx_render_string(module, PTX_STYLE_READABLE, NULL, &readable), PTX_OK);
    ptx_module *reread = read_text(readable);
    ck_assert_int_eq(ptx_validate(reread, NULL, NULL), PTX_OK);
    ck_assert_int_eq(ptx_render_string(reread, PTX_STYLE_COMPACT, NULL, &again), PTX_OK);
    ck_assert(strcmp(again, compact) == 0);
    ptx_module_free(reread);
    ptx_string_free(readable);
    ptx_string_free(again);
    return compact;
}

const ptx_diagnostic *refusal(const char *code) {
    ck_assert_int_eq(finish(), PTX_ERROR_INVALID);
    const ptx_diagnostic *first = ptx_diagnostics_at(found, 0);
    ck_assert_ptr_nonnull(first);
    ck_assert_msg(strcmp(first->code, code) == 0, "got [%s] %s", first->code, first->message);
    return first;
}
