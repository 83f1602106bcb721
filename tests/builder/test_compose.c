/* The code that control flow, conversions and calls expand to. */
#include "fixture.h"

START_TEST(if_and_else) {
    start_kernel();
    ptx_begin_if(b, ptx_new_pred(b));
    ptx_trap(b);
    ptx_begin_else(b);
    ptx_exit(b);
    ptx_end_if(b);
    assert_contains(finished_text(), "@!%p0 bra $L0;\ntrap;\nbra $L1;\n$L0:\nexit;\n$L1:\n");
}

START_TEST(continue_takes_the_step_and_break_leaves_the_innermost_loop) {
    start_kernel();
    ptx_pred p = ptx_new_pred(b);
    ptx_begin_for(b, ptx_new_s32(b), 0, 10, 2);
    ptx_begin_loop(b);
    ptx_emit_while(b, ptx_not(p));
    ptx_emit_break(b);
    ptx_end_loop(b);
    ptx_guard_next(b, p);
    ptx_emit_continue(b);
    ptx_end_loop(b);
    assert_contains(finished_text(),
                    "mov.s32 %s0,0;\n$L0:\nsetp.lt.s32 %p1,%s0,10;\n@!%p1 bra $L1;\n"
                    "$L2:\n@%p0 bra $L3;\nbra $L3;\nbra $L2;\n$L3:\n"
                    "@%p0 bra $L4;\n$L4:\nadd.s32 %s0,%s0,2;\nbra $L0;\n$L1:\n");
}

START_TEST(a_negative_step_counts_down) {
    start_kernel();
    ptx_begin_for(b, ptx_new_b64(b), 9, 0, -1);
    ptx_end_loop(b);
    assert_contains(finished_text(), "setp.gt.u64 %p0,%bd0,0;");
}

START_TEST(select_handles_negation_and_predicates) {
    start_kernel();
    ptx_pred p = ptx_new_pred(b);
    ptx_pred q = ptx_new_pred(b);
    ptx_emit_select(b, ptx_new_u32(b), ptx_not(p), 1, 2);
    ptx_emit_select(b, p, p, q, 0);
    assert_contains(finished_text(), "selp.u32 %u0,2,1,%p0;\n"
                                     "mov.pred %p2,0;\n@%p0 mov.pred %p2,%p1;\nmov.pred %p0,%p2;");
}

static const struct {
    ptx_modifier to, from;
    const char *code;
} conversions[] = {
    {PTX_F32, PTX_S32, "cvt.rn.f32.s32 "},
    {PTX_S32, PTX_F32, "cvt.rzi.s32.f32 "},
    {PTX_F32, PTX_F64, "cvt.rn.f32.f64 "},
    {PTX_F64, PTX_F32, "cvt.f64.f32 "},
    {PTX_U64, PTX_S8, "cvt.u64.s8 "},
    {PTX_F32, PTX_B32, "cvt.rn.f32.u32 "},
    {PTX_F16, PTX_F16, "mov.b16 "},
    {PTX_PRED, PTX_F32, "setp.neu.f32 %p0,%f0,0f00000000;"},
    {PTX_F64, PTX_PRED, "selp.f64 %fd0,0d3FF0000000000000,0d0000000000000000,%p0;"},
    {PTX_F16, PTX_BF16, "cvt.f32.bf16 %f0,%bf0;\ncvt.rn.f16.f32 %h0,%f0;"},
};

START_TEST(conversions_round_as_c_does) {
    start_kernel();
    ptx_value d = ptx_new_register(b, conversions[_i].to);
    ptx_value a = ptx_new_register(b, conversions[_i].from);
    ptx_emit_convert(b, conversions[_i].to, d, conversions[_i].from, a);
    assert_contains(finished_text(), conversions[_i].code);
}

START_TEST(a_wide_thread_index_cannot_overflow) {
    start_kernel();
    ptx_emit_thread_index(b, ptx_new_u64(b), PTX_SELECTOR_Y);
    assert_contains(finished_text(), "mov.u32 %u2,%tid.y;\ncvt.u64.u32 %ud0,%u2;\n"
                                     "mad.wide.u32 %ud0,%u0,%u1,%ud0;");
}

START_TEST(a_guarded_call_is_branched_around) {
    start_kernel();
    ptx_value f = ptx_declare_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_EXTERN, "malloc", PTX_B64,
                                       PTX_MODIFIERS(PTX_B64));
    ptx_guard_next(b, ptx_new_pred(b));
    ptx_emit_call(b, ptx_new_u64(b), f, PTX_VALUES(16));
    assert_contains(finished_text(),
                    "@!%p0 bra $L0;\n{\n.param .b64 $param1;\nst.param.b64 [$param1],16;\n"
                    ".param .b64 $result1;\ncall ($result1),malloc,($param1);\n"
                    "ld.param.b64 %ud0,[$result1];\n}\n$L0:");
}

START_TEST(narrow_arguments_travel_as_words) {
    start_kernel();
    ptx_value f = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
    ptx_new_parameter(b, PTX_S8, "c");
    ptx_end_function(b);
    ptx_emit_call(b, ptx_no_value(), f, PTX_VALUES(ptx_new_s8(b)));
    const char *text = finished_text();
    assert_contains(text, "ld.param.s32 %s0,[c];\ncvt.s8.s32 %sc0,%s0;");
    assert_contains(text, "cvt.s32.s8 %s0,%sc0;\nst.param.s32 [$param0],%s0;");
}

START_TEST(a_vector_is_laid_out_as_a_struct) {
    uint64_t size = 16;
    ptx_variable bytes = {sizeof bytes, PTX_PARAM, PTX_B8,
                          .align = 8,   .rank = 1, .dimensions = &size};
    start_kernel();
    ptx_value f = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
    ptx_declare_parameter(b, "s", &bytes);
    ptx_end_function(b);
    ptx_value members = ptx_vector(b, PTX_VALUES(ptx_new_u8(b), ptx_new_f32(b), ptx_new_f64(b)));
    ptx_emit_call(b, ptx_no_value(), f, &members, 1);
    assert_contains(finished_text(), "st.param.u8 [$param0],%uc0;\nst.param.f32 [$param0+4],%f0;\n"
                                     "st.param.f64 [$param0+8],%fd0;");
}

START_TEST(printf_promotes_and_aligns) {
    start_kernel();
    ptx_emit_printf(b, "%hd%% %.2f %u", PTX_VALUES(ptx_new_s16(b), ptx_new_f32(b), 7));
    ptx_emit_printf(b, "", NULL, 0);
    const char *text = finished_text();
    assert_contains(text, "cvt.u32.s16 %u0,%sh0;\nst.local.u32 [$var1],%u0;\n"
                          "cvt.f64.f32 %fd0,%f0;\nst.local.f64 [$var1+8],%fd0;\n"
                          "st.local.u32 [$var1+16],7;");
    assert_lacks(strstr(text, ".extern") + 1, ".extern");
}

const char *test_suite(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, if_and_else);
    tcase_add_test(tests, continue_takes_the_step_and_break_leaves_the_innermost_loop);
    tcase_add_test(tests, a_negative_step_counts_down);
    tcase_add_test(tests, select_handles_negation_and_predicates);
    tcase_add_loop_test(tests, conversions_round_as_c_does, 0, COUNT(conversions));
    tcase_add_test(tests, a_wide_thread_index_cannot_overflow);
    tcase_add_test(tests, a_guarded_call_is_branched_around);
    tcase_add_test(tests, narrow_arguments_travel_as_words);
    tcase_add_test(tests, a_vector_is_laid_out_as_a_struct);
    tcase_add_test(tests, printf_promotes_and_aligns);
    return "compose";
}
