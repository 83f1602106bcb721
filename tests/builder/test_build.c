/* What the basic calls write. */
#include "fixture.h"

START_TEST(fresh_registers_are_declared_by_type) {
    start_kernel();
    ptx_u32 first = ptx_new_u32(b);
    ptx_f32 x = ptx_new_f32(b);
    ptx_u32 second = ptx_new_u32(b);
    ptx_add_u32(b, second, first, 7);
    ptx_mov_f32(b, x, x);
    ck_assert_int_eq(ptx_value_type(b, ptx_new_register(b, PTX_BF16)), PTX_B16);
    const char *text = finished_text();
    assert_contains(text,
                    ".reg .u32 %u<2>;\n.reg .f32 %f<1>;\n.reg .b16 %bf<1>;\nadd.u32 %u1,%u0,7;\n");
    ck_assert_str_eq(ptx_symbol_name(ptx_value_symbol(b, x.value)), "%f");
}

START_TEST(fresh_names_avoid_those_declared_later) {
    start_kernel();
    ptx_u32 fresh = ptx_new_u32(b);
    ptx_emit_label(b, ptx_new_label(b, NULL));
    ptx_emit_label(b, ptx_new_label(b, "$L0"));
    ptx_emit_text(b, ".reg .u32 %u0; mov.u32 %u0, %0;", PTX_VALUES(fresh));
    const char *text = finished_text();
    assert_contains(text, "$L1_0:\n$L0:\n");
    assert_contains(text, "mov.u32 %u0,%u1_0;");
}

START_TEST(literals_are_exact) {
    start_kernel();
    ptx_f32 x = ptx_new_f32(b);
    ptx_f64 y = ptx_new_f64(b);
    ptx_u64 n = ptx_new_u64(b);
    ptx_add_f32(b, x, 0.1f, -0.0f);
    ptx_mov_f32(b, x, ptx_literal(PTX_OPERAND_FLOAT32, 0x7FC00123));
    ptx_mov_f64(b, y, 0.1);
    ptx_add_u64(b, n, UINT64_MAX, -2);
    assert_contains(finished_text(), "add.f32 %f0,0f3DCCCCCD,0f80000000;\nmov.f32 %f0,0f7FC00123;\n"
                                     "mov.f64 %fd0,0d3FB999999999999A;\n"
                                     "add.u64 %ud0,18446744073709551615,-2;");
}

START_TEST(a_guard_covers_one_instruction_and_labels_may_come_later) {
    start_kernel();
    ptx_pred p = ptx_new_pred(b);
    ptx_value done = ptx_new_label(b, "done");
    ptx_guard_next(b, ptx_not(p));
    ptx_bra(b, done);
    ptx_trap(b);
    ptx_emit_label(b, done);
    assert_contains(finished_text(), "@!%p0 bra done;\ntrap;\ndone:");
}

START_TEST(addresses_add_up_and_absent_modifiers_are_dropped) {
    start_kernel();
    ptx_u64 p = ptx_new_u64(b);
    ptx_f32 x = ptx_new_f32(b);
    ptx_value pair = ptx_vector(b, PTX_VALUES(x, ptx_sink()));
    ptx_ld_f32(b, pair, ptx_at(b, ptx_at(b, p, 8), -24), PTX_MODIFIER_NONE, PTX_GLOBAL, PTX_V2);
    assert_contains(finished_text(), "ld.global.v2.f32 {%f0,_},[%ud0+-16];");
}

START_TEST(a_word_of_the_name_may_be_given_as_a_modifier) {
    start_kernel();
    ptx_u32 n = ptx_new_u32(b);
    ptx_emit(b, PTX_OP_MUL, PTX_MODIFIERS(PTX_HI, PTX_U32), PTX_VALUES(n, n, 3));
    assert_contains(finished_text(), "mul.hi.u32 %u0,%u0,3;");
}

START_TEST(the_header_is_the_lowest_that_fits) {
    start_kernel();
    assert_contains(finished_text(), ".version 2.3\n.target sm_20\n.address_size 64\n");
    start_kernel();
    ptx_u32 n = ptx_new_u32(b);
    ptx_emit_text(b, "redux.sync.add.u32 %0, %0, -1;", PTX_VALUES(n));
    assert_contains(finished_text(), ".version 7.0\n.target sm_80\n");
}

START_TEST(a_chosen_header_is_kept_and_enforced) {
    ptx_builder_options options = PTX_INIT(ptx_builder_options);
    options.target = PTX_SM_90A;
    start_with(NULL, &options);
    assert_contains(finished_text(), ".version 8.0\n.target sm_90a\n");

    options.target = PTX_SM_70;
    options.version = PTX_ISA(7, 8);
    start_with(HEADER, &options);
    ck_assert_str_eq(finished_text(), ".version 7.8\n.target sm_70\n.address_size 64\n");

    options.version = 0;
    start_with(NULL, &options);
    ptx_begin_entry(b, "k");
    ptx_emit_text(b, "cp.async.wait_all;", NULL, 0);
    ptx_end_function(b);
    ck_assert_int_eq(ptx_builder_finish(b), PTX_ERROR_INVALID);
    assert_contains(ptx_diagnostics_at(found, 0)->message, "sm_80");
}

START_TEST(any_text_gives_a_distinct_legal_name) {
    static const char *const names[][2] = {{"plain_1", "plain_1"}, {"a.b", "a$2Eb"},
                                           {"a$2Eb", "a$242Eb"},   {"9", "$39"},
                                           {"_", "$5F"},           {"", "$$"},
                                           {"%tid", "$25tid"},     {"WARP_SZ", "$57ARP_SZ"},
                                           {"A7", "$417"},         {"\xC3\xA9;\n", "$C3$A9$3B$0A"}};
    start_module();
    for (int i = 0; i < COUNT(names); i++) {
        const char *legal = ptx_legal_name(b, names[i][0]);
        ck_assert_str_eq(legal, names[i][1]);
        ptx_declare_array(b, legal, PTX_GLOBAL, PTX_U8, 1, 0);
    }
    (void)finished_text();
}

START_TEST(comments_and_file_names_stay_text) {
    start_kernel();
    ptx_emit_comment(b, "one\rtrap;\n*/ trap; \xC3\xA9");
    ptx_emit_loc(b, "a\"b.c", 3, 4);
    ptx_emit_loc(b, "other.c", 5, 0);
    ptx_emit_loc(b, "a\"b.c", 6, 0);
    ptx_ret(b);
    const char *text = finished_text();
    assert_lacks(text, "trap");
    assert_contains(text, ".file 1 \"a%22b.c\"\n.file 2 \"other.c\"\n");
    assert_contains(text, ".loc 1 3 4\n.loc 2 5 0\n.loc 1 6 0\n");
    const ptx_statement *first = ptx_function_body(ptx_module_find_function(module, "k"));
    ck_assert_str_eq(ptx_statement_comment(first), "// one%0Dtrap;");
    ck_assert_str_eq(ptx_statement_comment(ptx_statement_next(first)), "// */ trap; %C3%A9");
}

START_TEST(what_a_kernel_needs_goes_before_it) {
    static const int16_t numbers[] = {-1, 2};
    start_kernel();
    ptx_u32 n = ptx_new_u32(b);
    ptx_value table = ptx_declare_array(b, "table", PTX_CONST, PTX_S16, 2, 4);
    ptx_set_initializer(b, table, ptx_packed(b, PTX_S16, numbers, 2));
    ptx_declare_array(b, "dynamic", PTX_SHARED, PTX_B8, PTX_UNSIZED, 16);
    ptx_value helper = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "helper");
    ptx_mov_u32(b, ptx_new_u32(b), 1);
    ptx_end_function(b);
    ptx_emit_call(b, ptx_no_value(), helper, NULL, 0);
    ptx_mov_u32(b, n, 2);
    const char *text = finished_text();
    assert_contains(text,
                    "table[2]={65535,2};\n.extern .shared .align 16 .b8 dynamic[];\n.func helper");
    assert_contains(text, "mov.u32 %u0,1;\n}\n.visible .entry k");
}

START_TEST(a_snippet_can_be_repeated_and_guarded) {
    start_kernel();
    ptx_u32 n = ptx_new_parameter_u32(b, "n");
    ptx_u64 p = ptx_new_u64(b);
    const char *spin = ".reg .pred more; again: ld.global.u32 %0, [%1+4];"
                       "setp.lt.u32 more, %0, %2; @more bra again;";
    ptx_emit_text(b, spin, PTX_VALUES(n, p, 5));
    ptx_guard_next(b, ptx_new_pred(b));
    ptx_emit_text(b, spin, PTX_VALUES(n, p, n));
    ptx_emit_text(b, "ld.param.u32 %0, [n];", PTX_VALUES(n));
    const char *text = finished_text();
    assert_contains(text, "again:\nld.global.u32 %u0,[%ud0+4];\nsetp.lt.u32 more,%u0,5;");
    assert_contains(text, "@!%p0 bra $L0;\n{\n");
    assert_contains(text, "}\n$L0:\nld.param.u32 %u0,[n];");
}

static int evaluations;

static ptx_builder *counted_builder(void) {
    evaluations++;
    return b;
}

static ptx_u32 counted(ptx_u32 value) {
    evaluations++;
    return value;
}

START_TEST(typed_calls_evaluate_each_argument_once) {
    start_kernel();
    ptx_u32 n = ptx_new_u32(b);
    ptx_add_u32(counted_builder(), counted(n), counted(n), 1, (evaluations++, PTX_CC));
    ck_assert_int_eq(evaluations, 4);
    assert_contains(finished_text(), "add.cc.u32 %u0,%u0,1;");
}

const char *test_suite(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, fresh_registers_are_declared_by_type);
    tcase_add_test(tests, fresh_names_avoid_those_declared_later);
    tcase_add_test(tests, literals_are_exact);
    tcase_add_test(tests, a_guard_covers_one_instruction_and_labels_may_come_later);
    tcase_add_test(tests, addresses_add_up_and_absent_modifiers_are_dropped);
    tcase_add_test(tests, a_word_of_the_name_may_be_given_as_a_modifier);
    tcase_add_test(tests, the_header_is_the_lowest_that_fits);
    tcase_add_test(tests, a_chosen_header_is_kept_and_enforced);
    tcase_add_test(tests, any_text_gives_a_distinct_legal_name);
    tcase_add_test(tests, comments_and_file_names_stay_text);
    tcase_add_test(tests, what_a_kernel_needs_goes_before_it);
    tcase_add_test(tests, a_snippet_can_be_repeated_and_guarded);
    tcase_add_test(tests, typed_calls_evaluate_each_argument_once);
    return "build";
}
