/* The two styles. render_text also checks that each result renders to itself. */
#include "reading.h"

#include <stdlib.h>
#include <string.h>

START_TEST(the_readable_style_keeps_what_is_in_that_style) {
    char *text = render_text(every_construct, PTX_STYLE_READABLE);
    ck_assert_str_eq(text, every_construct);
    ptx_string_free(text);
}
END_TEST

START_TEST(every_construct_is_valid_in_the_compact_style) {
    char *text = render_text(every_construct, PTX_STYLE_COMPACT);
    ck_assert_ptr_null(strstr(text, "//"));
    ck_assert_ptr_null(strstr(text, "\n\n"));
    reading result = read_string(text);
    ptx_status verdict = ptx_validate(result.module, NULL, result.diagnostics);
    (void)ptx_diagnostics_print(result.diagnostics, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    ck_assert_int_eq(verdict, PTX_OK);
    free_reading(&result);
    ptx_string_free(text);
}
END_TEST

/* The output holds each of these. */
static const struct {
    const char *text;
    const char *readable;
    const char *compact;
} cases[] = {
    {KERNEL("ld .global.u32/**/%r01 ,[ %rd1 + 2*4 ] ;"),
     "    ld.global.u32 %r1, [%rd1+2*4]; /**/\n", "\nld.global.u32 %r1,[%rd1+8];\n"},
    {KERNEL("ld.u32 %r1, [%rd1+0];"), "[%rd1+0]", "[%rd1+0]"},
    {KERNEL("ld.local.u32 %r1, [0x10].unified;"), "[0x10].unified", "[16].unified"},
    {KERNEL("mov.b64 %rd1, 0.5;"), "0.5;", "0d3FE0000000000000;"},
    {KERNEL("mov.b64 %rd1, 1 +\n2;"), ", 3;", ",3;"},
    {KERNEL("mov.b64 %rd1, 0x7U;"), "0x7U;", ",7U;"},
    {KERNEL("mov.b64 %rd1, ~0;"), "~0;", "18446744073709551615;"},
    {KERNEL("mov.b64 %rd1, 1<<63;"), "1<<63;", "-9223372036854775807-1;"},
    {KERNEL("vadd4.u32.u32.u32 %r1.b31, -%r2.b0123, %r3.h10, !%p1;"),
     "%r1.b31, -%r2.b0123, %r3.h10, !%p1;", "%r1.b31,-%r2.b0123,%r3.h10,!%p1;"},
    {KERNEL("mov.b32 %r1, %tid.g;"), "%tid.y", "%tid.y"},
    {KERNEL("mov.b64 { _ , %r1 } | %p1, nowhere[%r1+1];"), "{_, %r1}|%p1, nowhere[%r1+1];",
     "{_,%r1}|%p1,nowhere[%r1+1];"},
    {KERNEL(".align 4 .local .b8 a[ 0x4 ],b;"), ".local .align 4 .b8 a[4], b;",
     "\n.local .align 4 .b8 a[4];\n.local .align 4 .b8 b;\n"},
    {KERNEL("ret;\n\n\n\nexit;\n\n"), "    ret;\n\n    exit;\n}", "\nret;\nexit;\n}"},
    {KERNEL("add.s32 %r1, // one\n%r1, // two\n1;"), "%r1, 1; // one\n    // two\n", "%r1,1;\n}"},
    {KERNEL("mov.b32 %r1,\n# 5 \"a.cu\" 2\n1; // after"), "1;\n#line 5 \"a.cu\"\n    // after\n",
     "1;\n#line 5 \"a.cu\"\n}"},
    {HEADER ".global .u8 a[] = {0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,0x10};",
     "{\n    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,\n    0x10\n};",
     "={0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16};"},
    {HEADER ".global .u8 a[] = {1, /* two */ 1+1};", "{1, 1+1}; /* two */", "{1,2};"},
    {HEADER ".extern .func .attribute(.unified(1,2)) stop .noreturn",
     ".extern .func .attribute(.unified(1, 2)) stop() .noreturn;", "(1,2)) stop() .noreturn;"},
    {HEADER ".func f() .language \"ptx\",0x4 { .loc_intermediate 2 3 4 }",
     "\n.language \"ptx\", 0x4\n{\n    .loc_intermediate 2 3 4\n", "\n.language \"ptx\",4\n"},
    {HEADER ".nv_intermediate_source_section{.code_block{.ir_name:\"IR\" .sourceFileName:2 "
            ".source_begin \n \"/* a .source_end\n\n\t.source_end \n}}",
     "        .source_begin\n \"/* a .source_end\n\n        .source_end\n    }\n}\n",
     "{\n.ir_name: \"IR\"\n.sourceFileName: 2\n.source_begin\n \"/* a"},
    {HEADER ".func f() // why\n.noreturn;", ".func f() // why\n.noreturn;", ".func f() .noreturn;"},
    {HEADER ".section .debug_loc { .byte 0x1,-2 .quad -9223372036854775808 }",
     ".b8 0x1, -2\n    .b64 -9223372036854775808\n}", "\n.b8 1,-2\n.b64 -9223372036854775808\n}"},
    {".version 2.1 .target compute_20 .extern .const[2] .u32 c[]; .entry k { .reg .u32 r; "
     "ld.const[2].u32 r, [c]; }",
     "ld.const[2].u32 r, [c];", ".target compute_20\n.extern .const[2] .u32 c[];"},
    {".version 1.4 .target sm_10 @@DWARF .section .debug_info,\"\",@progbits @@DWARF .byte 0x2b,0 "
     "@@DWARF .4byte .debug_line",
     "@@DWARF .section .debug_info, \"\", @progbits\n@@DWARF .byte 0x2b, 0\n",
     "\n@@DWARF .byte 43,0\n@@DWARF .4byte .debug_line\n"},
};

static void check_holds(const char *text, ptx_style style, const char *expected) {
    char *rendered = render_text(text, style);
    ck_assert_msg(strstr(rendered, expected), "expected %s in:\n%s", expected, rendered);
    ptx_string_free(rendered);
}

START_TEST(readable_text_keeps_spellings_and_compact_text_only_values) {
    check_holds(cases[_i].text, PTX_STYLE_READABLE, cases[_i].readable);
    check_holds(cases[_i].text, PTX_STYLE_COMPACT, cases[_i].compact);
}
END_TEST

/* This also sends every operand the reader's long way, to compare that with its short one. */
START_TEST(a_comment_may_stand_between_any_two_tokens) {
    char *expected = render_text(every_construct, PTX_STYLE_COMPACT);
    char *spread = malloc(8 * strlen(expected));
    char *at = spread;
    bool is_verbatim = false;
    for (const char *from = expected; *from; from++) {
        is_verbatim =
            *from == '#' || strncmp(from, ".version", 8) == 0 || (is_verbatim && *from != '\n');
        if (!is_verbatim && strchr(" ,;()[]{}<>=|", *from))
            at = append_text(at, _i ? "//\n" : "/**/");
        *at++ = *from;
    }
    *at = '\0';
    char *readable = render_text(spread, PTX_STYLE_READABLE);
    char *compact = render_text(readable, PTX_STYLE_COMPACT);
    ck_assert_str_eq(compact, expected);
    ptx_string_free(compact);
    ptx_string_free(readable);
    ptx_string_free(expected);
    free(spread);
}
END_TEST

START_TEST(one_statement_can_be_rendered_alone) {
    ptx_module *module = read_text(KERNEL("@%p1 add.s32 %r1, %r2, 3;"));
    FILE *stream = open_text();
    const ptx_statement *add = nth_in_body(module, PTX_STATEMENT_INSTRUCTION, 0);
    ck_assert_int_eq(ptx_render_statement(module, add, PTX_STYLE_READABLE, ptx_file_writer(stream)),
                     PTX_OK);
    char *text = close_text(stream);
    ck_assert_str_eq(text, "@%p1 add.s32 %r1, %r2, 3;\n");
    free(text);
    ptx_module_free(module);
}
END_TEST

static bool refuse(void *calls, const char *bytes, size_t length) {
    (void)bytes;
    (void)length;
    ++*(int *)calls;
    return false;
}

START_TEST(a_writer_that_fails_is_not_called_again) {
    char *text = nested_text(KERNEL_START, "add.s32 %r1, %r2, 3;\n", "", "", "}", 5000);
    ptx_module *module = read_text(text);
    int calls = 0;
    ck_assert_int_eq(ptx_render(module, PTX_STYLE_READABLE, (ptx_writer){refuse, &calls}),
                     PTX_ERROR_IO);
    ck_assert_int_eq(calls, 1);
    ck_assert_int_eq(ptx_render(module, PTX_STYLE_READABLE, (ptx_writer){0}), PTX_ERROR_ARGUMENT);
    ptx_module_free(module);
    free(text);
}
END_TEST

/* Lines of each length, so that the end of the output buffer falls within every kind of token. */
START_TEST(long_output_is_whole) {
    for (size_t shift = 0; shift < 64; shift++) {
        char *start = nested_text(HEADER "//", "-", "\n.entry k()\n{\n    .reg .b64 %rd<200000>;\n",
                                  "", "", shift);
        char *text =
            nested_text(start, "    st.global.v2.u64 [%rd199999+-1234567], {%rd12, 98765432101};\n",
                        "", "", "}\n", 600);
        char *rendered = render_text(text, PTX_STYLE_READABLE);
        ck_assert(strcmp(rendered, text) == 0);
        ptx_string_free(rendered);
        free(text);
        free(start);
    }
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, the_readable_style_keeps_what_is_in_that_style);
    tcase_add_test(tests, every_construct_is_valid_in_the_compact_style);
    tcase_add_loop_test(tests, readable_text_keeps_spellings_and_compact_text_only_values, 0,
                        COUNT(cases));
    tcase_add_loop_test(tests, a_comment_may_stand_between_any_two_tokens, 0, 2);
    tcase_add_test(tests, one_statement_can_be_rendered_alone);
    tcase_add_test(tests, a_writer_that_fails_is_not_called_again);
    tcase_add_test(tests, long_output_is_whole);
    return "render";
}
