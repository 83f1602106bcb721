/* Syntax errors: each fault gets one error, at its place, even after validation. */
#include "reading.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *text;
    const char *code;
    uint32_t line;
    uint32_t column;
    const char *help;
} faults[] = {
    {KERNEL("add.s32 %r1, %r1, 1\nadd.s32 %r2, %r1, 1;"), "syntax", 9, 19, NULL},
    {KERNEL("add.s32 %r1 %r1, 1;"), "syntax", 9, 13, NULL},
    {KERNEL("add.s32 %r1,\n  %r1 *\n  2;"), "syntax", 10, 7, NULL},
    {KERNEL("mov.b64 %rd1, {%r1, -%r2};"), "syntax", 9, 22, NULL},
    {KERNEL("mov.b64 %rd1, {%r1, %r2;\nret;"), "syntax", 9, 24, NULL},
    {KERNEL("ld.u32 %r1, [%rd1-8];"), "syntax", 9, 18, "+-8"},
    {KERNEL("ld.u32 %r1, [%rd1+%rd2];"), "syntax", 9, 19, "instruction of their own"},
    {KERNEL("mov.u32 %r1, %%tid.x;"), "syntax", 9, 14, "inline assembly"},
    {KERNEL("mov.u32 %r1, %tid.q;"), "syntax", 9, 18, NULL},
    {KERNEL("mov.b32 %r1, -0f3F800000;"), "syntax", 9, 15, "0fBF800000"},
    {KERNEL("add.s32 %r1, _, 1;"), "syntax", 9, 14, "result"},
    {KERNEL("{ .reg .f32 %r1; mov.b32 %r01, 0; }"), "syntax", 9, 26, NULL},
    {KERNEL("ret;;"), "syntax", 9, 5, "remove"},
    {KERNEL("@%p1 { ret; }"), "syntax", 9, 6, NULL},
    {KERNEL("a.b: ret;\nbra a.b;"), "syntax", 9, 1, "a_b"},
    {KERNEL("mvo.b32 %r1, 1;"), "unknown-opcode", 9, 1, "mov?"},
    {KERNEL("mul .hi.u32 %r1, %r1, 2;"), "unknown-opcode", 9, 1, "no space"},
    {HEADER ".nv_intermediate_source_section { .code_block { .ir_name: \"IR\" .sourceFileName: "
            "1\n.source_begin\n} }",
     "syntax", 5, 1, NULL},
    {KERNEL("cp.wait_group 0;"), "unknown-opcode", 9, 1, "cp.async.wait_group?"},
    {KERNEL("ld.gobal.u32 %r1, [%rd1];"), "unknown-modifier", 9, 3, ".global?"},
    {KERNEL("mul .wide.u32 %rd1, %r1, 2;"), "unknown-modifier", 9, 5, "mul.wide is one name"},
    {KERNEL(".reg .u23 a, b<4>;\nadd.u32 b1, a, b3;"), "syntax", 9, 6, ".u32?"},
    {KERNEL(".reg .bf16 h;\nmov.b16 h, 0;"), "syntax", 9, 6, ".b16"},
    {KERNEL(".regs .b32 a;\nmov.b32 a, 0;"), "syntax", 9, 1, ".reg?"},
    {KERNEL(".extern .shared .b8 s[4];\nmov.u64 %rd1, s;"), "syntax", 9, 1, "outside"},
    {KERNEL(".maxntid 32\nret;"), "syntax", 9, 1, NULL},
    {KERNEL(".loc 1 2\nret;"), "syntax", 9, 1, NULL},
    {KERNEL("t: .branchtargets a,;\nbrx.idx %r1, t;\na: ret;"), "syntax", 9, 21, NULL},
    {KERNEL("add.s32 %r1, %r1, \xE2\x88\x92"
            "1;"),
     "bad-character", 9, 19, "write '-'"},
    {KERNEL("#pragma unroll\nret;"), "preprocessor", 9, 1, "cpp"},
    {KERNEL("#define N 4\nmov.b32 %r1, N;\nN(1);"), "preprocessor", 9, 1, "cpp"},
    {KERNEL("#line 7\nret;"), "syntax", 9, 1, "#line 7 \""},
    {KERNEL("bra end;\n/* never closed\nend: ret;"), "syntax", 10, 1, NULL},
    {KERNEL_START "ret;\n.entry next() { ret; }", "syntax", 10, 1, NULL},
    {KERNEL_START "{ ret;", "syntax", 9, 6, NULL},
    {KERNEL("}\nmov.b32 %r1, 0;\n.reg .b32 a;\nret;"), "syntax", 10, 1, "body"},
    {HEADER ".global .u32 a.b;\n.entry k() { .reg .b32 r; ld.u32 r, [a.b]; }", "syntax", 4, 14,
     "a_b"},
    {HEADER ".global .u32 a[2*4];\n.global .u64 p = a;", "syntax", 4, 17, "expression"},
    {HEADER ".global .u32 a[2] = {1,\n2,};\n.global .u64 p = a;", "syntax", 5, 3, NULL},
    {HEADER ".global .align 0 .u32 a;", "constant", 4, 16, NULL},
    {HEADER ".global .texref t = {girth = 1};", "syntax", 4, 22, NULL},
    {HEADER ".func f(.reg .b32 a .reg .b32 b) { add.s32 a, a, b; }\n.entry k() { call f, (1, 2); }",
     "syntax", 4, 21, NULL},
    {HEADER ".func f() .maxntid 32 { ret; }", "syntax", 4, 11, NULL},
    {HEADER ".entry k() .maxntid 1, 1, 1, 1 { ret; }", "syntax", 4, 28, NULL},
    {HEADER ".entyr k(.param .b32 a) {\n.global .b32 g;\nret;\n}", "syntax", 4, 1, ".entry?"},
    {HEADER ".section .debug_info {\n.b8 1,\n.b8 2\n}", "syntax", 6, 1, NULL},
    {HEADER ".file 1 \"open\n", "syntax", 4, 9, NULL},
    {".version 8\n.target sm_80\n", "syntax", 1, 1, NULL},
    {".version 8.0\n.target sm80\n.entry k() { ret; }", "unknown-target", 2, 9, "sm_80?"},
};

START_TEST(a_fault_gets_one_error) {
    reading result = read_string(faults[_i].text);
    ck_assert_int_eq(result.status, PTX_ERROR_INVALID);
    ck_assert_int_eq(ptx_validate(result.module, NULL, result.diagnostics), PTX_ERROR_INVALID);
    const ptx_diagnostic *error = only_error(&result);
    ck_assert_str_eq(error->code, faults[_i].code);
    ck_assert_uint_eq(error->location.line, faults[_i].line);
    ck_assert_uint_eq(error->location.column, faults[_i].column);
    if (faults[_i].help)
        ck_assert_msg(error->help && strstr(error->help, faults[_i].help), "help: %s", error->help);
    free_reading(&result);
}
END_TEST

START_TEST(a_newer_version_is_named_as_the_likely_cause_once) {
    reading result = read_string(".version 42.0\n.target sm_999\n.entry k() { warp.drive; }");
    const ptx_diagnostic *first = ptx_diagnostics_at(result.diagnostics, 0);
    ck_assert_str_eq(first->code, "newer-syntax");
    ck_assert_ptr_nonnull(strstr(first->help, "newer libptx"));
    ck_assert_uint_eq(ptx_diagnostics_count(result.diagnostics), 3);
    ck_assert_ptr_nonnull(find_diagnostic(result.diagnostics, "unknown-opcode"));
    free_reading(&result);
}
END_TEST

START_TEST(one_run_reports_every_error_and_keeps_the_rest) {
    reading result =
        read_string(KERNEL("bogus;\nmov.b32 %r1, 1;\nadd.s32 %r1, , 1; exit;\nret.x;"));
    ck_assert_uint_eq(ptx_diagnostics_count(result.diagnostics), 3);
    ck_assert_str_eq(ptx_diagnostics_at(result.diagnostics, 2)->function, "k");
    const ptx_statement *kept = nth_in_body(result.module, PTX_STATEMENT_INSTRUCTION, 0);
    ck_assert_int_eq(ptx_instruction_opcode(kept), PTX_OP_MOV);
    ck_assert_int_eq(ptx_instruction_opcode(ptx_statement_next(kept)), PTX_OP_EXIT);
    char *text = NULL;
    ck_assert_int_eq(ptx_render_string(result.module, PTX_STYLE_READABLE, NULL, &text),
                     PTX_ERROR_INVALID);
    free_reading(&result);
}
END_TEST

START_TEST(line_markers_renumber_errors) {
    reading result = read_string(KERNEL("# 100 \"inner.h\" 1 3\n\nbogus;"));
    ck_assert_str_eq(only_error(&result)->location.file, "inner.h");
    ck_assert_uint_eq(only_error(&result)->location.line, 101);
    free_reading(&result);
}
END_TEST

START_TEST(an_enormous_function_name_is_cut_short) {
    char *text = nested_text(HEADER ".entry ", "k", "() { bogus; }", "", "", 100000);
    reading result = read_string(text);
    ck_assert_uint_eq(strlen(only_error(&result)->function), 8192);
    free_reading(&result);
    free(text);
}
END_TEST

static void check_survives(const char *bytes, size_t length) {
    reading result = read_bytes(bytes, length);
    size_t errors = ptx_diagnostics_total(result.diagnostics, PTX_SEVERITY_ERROR);
    ck_assert_int_eq(result.status, errors ? PTX_ERROR_INVALID : PTX_OK);
    ptx_status verdict = ptx_validate(result.module, NULL, result.diagnostics);
    ck_assert(verdict == PTX_ERROR_INVALID || (verdict == PTX_OK && !errors));
    free_reading(&result);
}

START_TEST(the_text_may_end_anywhere) {
    for (size_t length = 0; every_construct[length]; length++)
        check_survives(every_construct, length);
}
END_TEST

START_TEST(any_byte_may_be_wrong) {
    static const char wrong[] = "{}();,.\"#@%0/ \n\xFF";
    char text[4096];
    size_t length = (size_t)snprintf(text, sizeof text, "%s", every_construct);
    for (size_t at = 0; at < length; at++) {
        text[at] = wrong[at % sizeof wrong];
        check_survives(text, length);
        text[at] = every_construct[at];
    }
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, a_fault_gets_one_error, 0, COUNT(faults));
    tcase_add_test(tests, a_newer_version_is_named_as_the_likely_cause_once);
    tcase_add_test(tests, one_run_reports_every_error_and_keeps_the_rest);
    tcase_add_test(tests, line_markers_renumber_errors);
    tcase_add_test(tests, an_enormous_function_name_is_cut_short);
    tcase_add_test(tests, the_text_may_end_anywhere);
    tcase_add_test(tests, any_byte_may_be_wrong);
    return "errors";
}
