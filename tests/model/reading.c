#include "reading.h"

#include <stdlib.h>
#include <string.h>

reading read_bytes(const char *bytes, size_t length) {
    char *text = malloc(length ? length : 1);
    if (!text)
        abort();
    memcpy(text, bytes, length);
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.borrow_text = true;
    options.exact_length = true;
    ptx_diagnostics *list = new_diagnostics();
    ptx_module *module = NULL;
    ptx_status status = ptx_read(text, length, &options, list, &module);
    return (reading){status, module, list, text};
}

reading read_string(const char *text) {
    return read_bytes(text, strlen(text));
}

void free_reading(reading *result) {
    ptx_module_free(result->module);
    ptx_diagnostics_free(result->diagnostics);
    free(result->text);
}

const ptx_diagnostic *only_error(const reading *result) {
    size_t errors = ptx_diagnostics_total(result->diagnostics, PTX_SEVERITY_ERROR);
    if (errors != 1)
        (void)ptx_diagnostics_print(result->diagnostics, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    ck_assert_uint_eq(errors, 1);
    size_t index = 0;
    while (ptx_diagnostics_at(result->diagnostics, index)->severity != PTX_SEVERITY_ERROR)
        index++;
    return ptx_diagnostics_at(result->diagnostics, index);
}

static char *render_once(const char *text, ptx_style style) {
    ptx_module *module = read_text(text);
    char *rendered = NULL;
    ck_assert_int_eq(ptx_render_string(module, style, NULL, &rendered), PTX_OK);
    ptx_module_free(module);
    return rendered;
}

char *render_text(const char *text, ptx_style style) {
    char *once = render_once(text, style);
    char *twice = render_once(once, style);
    ck_assert_msg(strcmp(once, twice) == 0, "rendering is not stable:\n%.1500s", once);
    ptx_string_free(twice);
    return once;
}

const ptx_statement *nth_in_body(const ptx_module *module, ptx_statement_kind kind, size_t nth) {
    const ptx_function *function = ptx_module_functions(module);
    while (ptx_function_next(function))
        function = ptx_function_next(function);
    const ptx_statement *statement = ptx_function_body(function);
    while (statement && (ptx_statement_kind_of(statement) != kind || nth-- > 0))
        statement = ptx_statement_next(statement);
    ck_assert_ptr_nonnull(statement);
    return statement;
}

char *nested_text(const char *start, const char *open, const char *middle, const char *close,
                  const char *end, size_t count) {
    char *text = malloc(strlen(start) + strlen(middle) + strlen(end) +
                        count * (strlen(open) + strlen(close)) + 1);
    ck_assert_ptr_nonnull(text);
    char *at = append_text(text, start);
    for (size_t i = 0; i < count; i++)
        at = append_text(at, open);
    at = append_text(at, middle);
    for (size_t i = 0; i < count; i++)
        at = append_text(at, close);
    append_text(at, end);
    return text;
}

const char every_construct[] =
    "// A leading comment.\n"
    ".version 8.0\n"
    ".target sm_80, texmode_independent\n"
    ".address_size 64\n"
    "#line 20 \"all.cu\"\n"
    ".file 1 \"all.cu\", 1700000000, 512\n"
    "\n"
    ".global .attribute(.managed) .align 8 .u32 table[2][2] = {{1, 0x20}, {3, 4 * 32}}, other;\n"
    ".const .f64 halves[] = {0.5, -1.5e3};\n"
    ".global .u64 pointers[] = {table+4, generic(other)};\n"
    ".global .u8 bytes[] = {0xFF(table), 0xFF00(generic(table)+8)};\n"
    ".global .samplerref sampler = {filter_mode = nearest, addr_mode_0 = wrap};\n"
    ".global .texref texture;\n"
    ".extern .shared .b8 dynamic[];\n"
    "\n"
    ".func (.param .b32 result) twice(\n"
    "    .param .b32 input, // Trailing.\n"
    "    /* On a line\n"
    "       of its own. */\n"
    "    .reg .b32 extra\n"
    ")\n"
    "{\n"
    "    ret;\n"
    "}\n"
    ".func (.param .b32 result) again(\n"
    "    .param .b32 input,\n"
    "    .reg .b32 extra\n"
    ");\n"
    ".alias again, twice;\n"
    "\n"
    ".visible .entry k(\n"
    "    .param .u64 .ptr .global .align 16 out\n"
    ")\n"
    ".maxntid 128, 1, 1\n"
    ".pragma \"nounroll\";\n"
    "{\n"
    "    .reg .pred %p<3>;\n"
    "    .reg .b32 %r<9>, spare;\n"
    "    .reg .b64 %rd<2>;\n"
    "    .reg .v4 .f32 %v;\n"
    "\n"
    "    .loc 1 3 1\n"
    "    ld.param.u64 %rd1, [out];\n"
    "    .loc 1 7 2, function_name name+1, inlined_at 1 3 1\n"
    "    mov.u32 %r1, %tid.x; // Trailing.\n"
    "    ld.global.v2.u32 {%r2, %r3}, [%rd1+0x10];\n"
    "    ld.global.u32 %r4, [%rd1+-8];\n"
    "    ld.const.f64 %rd0, halves[1];\n"
    "    setp.lt.s32 %p1|%p2, %r1, WARP_SZ - 1;\n"
    "    tex.1d.v4.f32.s32 %v, [texture, sampler, {%r1}];\n"
    "    mov.f32 %v.w, 0f3F800000;\n"
    "    @!%p1 bra done;\n"
    "    {\n"
    "        .param .b32 argument;\n"
    "        shape: .callprototype (.param .b32 _) _(.param .b32 _, .reg .b32 _);\n"
    "        callees: .calltargets twice;\n"
    "        call (argument), %rd1, (argument, 7), shape;\n"
    "        @%p2 bra done;\n"
    "    }\n"
    "    ways: .branchtargets done, done;\n"
    "    brx.idx %r1, ways;\n"
    "done:\n"
    "    ret;\n"
    "}\n"
    ".section .debug_str\n"
    "{\n"
    "name:\n"
    "    .b8 107, 0, -1\n"
    "    .b32 .debug_str+4\n"
    "    .b64 done\n"
    "    .b32 end-name\n"
    "end:\n"
    "}\n";
