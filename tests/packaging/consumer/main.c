/* A user's program, valid as C and as C++. It builds a kernel, renders it and reads it back. */
#include <ptx/ptx.h>
#include <ptx/typed.h>

int main(void) {
    ptx_module *built = NULL;
    ptx_module *parsed = NULL;
    ptx_builder *b = NULL;
    char *text = NULL;
    size_t length = 0;
    ptx_module_new(NULL, &built);
    ptx_builder_new(built, NULL, NULL, &b);
    ptx_begin_entry(b, "consumed");
    ptx_end_function(b);
    bool works = ptx_builder_finish(b) == PTX_OK &&
                 ptx_render_string(built, PTX_STYLE_COMPACT, &length, &text) == PTX_OK &&
                 ptx_read(text, length, NULL, NULL, &parsed) == PTX_OK &&
                 ptx_validate(parsed, NULL, NULL) == PTX_OK &&
                 ptx_device_open(NULL, NULL, NULL) == PTX_ERROR_ARGUMENT;
    if (works)
        puts(ptx_function_name(ptx_module_functions(parsed)));
    ptx_string_free(text);
    ptx_module_free(parsed);
    ptx_module_free(built);
    return !works;
}
