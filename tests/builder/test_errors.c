/* Each mistake is one diagnostic, at the caller's own line. */
#include "fixture.h"

/* Runs a call, and notes its line. */
static uint32_t marked;
#define MARK(call) (marked = __LINE__, call)

static const ptx_diagnostic *refusal_at_mark(const char *code) {
    const ptx_diagnostic *error = refusal(code);
    ck_assert_uint_eq(error->location.line, marked);
    ck_assert_str_eq(error->location.file, __FILE__);
    ck_assert_uint_eq(ptx_diagnostics_total(found, PTX_SEVERITY_ERROR), 1);
    return error;
}

START_TEST(the_first_error_sticks) {
    start_kernel();
    MARK(ptx_new_label(b, "not a name"));
    ck_assert_int_eq(ptx_builder_status(b), PTX_ERROR_INVALID);
    ptx_end_if(b);
    ptx_add_u32(b, ptx_new_u32(b), ptx_no_value(), 1);
    ck_assert_str_eq(refusal_at_mark("build-name")->function, "k");
    ck_assert_int_eq(ptx_builder_finish(b), PTX_ERROR_INVALID);
}

START_TEST(an_incomplete_module_is_never_rendered) {
    start_kernel();
    char *text = NULL;
    ptx_builder *second = NULL;
    ck_assert_int_eq(ptx_render_string(module, PTX_STYLE_COMPACT, NULL, &text), PTX_ERROR_INVALID);
    ck_assert_int_eq(ptx_builder_new(module, NULL, NULL, &second), PTX_ERROR_INVALID);
    ptx_end_loop(b);
    refusal("build-nesting");
    ck_assert_int_eq(ptx_render_string(module, PTX_STYLE_COMPACT, NULL, &text), PTX_ERROR_INVALID);
    ck_assert_int_eq(ptx_validate(module, NULL, NULL), PTX_ERROR_INVALID);
}

START_TEST(a_finished_builder_changes_nothing) {
    start_kernel();
    (void)finished_text();
    ptx_begin_entry(b, "late");
    ck_assert_ptr_null(ptx_module_find_function(module, "late"));
    ck_assert_int_eq(ptx_builder_finish(b), PTX_OK);
}

START_TEST(the_validator_names_the_line_the_tag_and_the_source) {
    start_kernel();
    ptx_value x = ptx_new_register(b, PTX_F32);
    ptx_builder_tag(b, "node 17");
    ptx_emit_loc(b, "user.src", 42, 3);
    MARK(ptx_add_s32(b, x, 1, 2));
    ptx_builder_tag(b, NULL);
    ptx_ret(b);
    const ptx_diagnostic *error = refusal_at_mark("operand-type");
    ck_assert_str_eq(error->location.tag, "node 17");
    ck_assert_str_eq(error->source.file, "user.src");
    ck_assert_uint_eq(error->source.line, 42);
}

START_TEST(a_register_serves_one_function) {
    start_kernel();
    ptx_u32 theirs = ptx_new_u32(b);
    ptx_end_function(b);
    ptx_begin_entry(b, "other");
    ptx_u32 ours = ptx_new_u32(b);
    MARK(ptx_mov_u32(b, ours, theirs));
    const ptx_diagnostic *error = refusal_at_mark("build-scope");
    assert_contains(error->message, "another function");
    ck_assert_str_eq(error->function, "other");
}

START_TEST(a_value_serves_one_builder) {
    ptx_module *other = NULL;
    ptx_builder *other_builder = NULL;
    start_kernel();
    ck_assert_int_eq(ptx_module_new(NULL, &other), PTX_OK);
    ck_assert_int_eq(ptx_builder_new(other, NULL, NULL, &other_builder), PTX_OK);
    ptx_begin_entry(other_builder, "k");
    ptx_u32 theirs = ptx_new_u32(other_builder);
    ptx_module_free(other);
    ptx_u32 ours = ptx_new_u32(b);
    MARK(ptx_mov_u32(b, ours, theirs));
    refusal_at_mark("build-value");
}

static ptx_value declare_register(const char *name, uint32_t range) {
    ptx_variable variable = PTX_INIT(ptx_variable);
    variable.space = PTX_REG;
    variable.type = PTX_U32;
    variable.range = range;
    variable.is_range = range > 0;
    return ptx_declare_variable(b, name, &variable);
}

START_TEST(a_name_ends_with_its_block) {
    start_kernel();
    ptx_begin_block(b);
    ptx_value inner = declare_register("x", 0);
    ptx_end_block(b);
    MARK(ptx_mov_u32(b, inner, 0));
    assert_contains(refusal_at_mark("build-scope")->message, "outside its block");
}

START_TEST(a_hidden_name_is_not_silently_another) {
    static const struct {
        const char *outer, *inner;
        uint32_t outer_range, inner_range;
        bool hides;
    } cases[] = {{"x", "x", 0, 0, true},  {"x", "x2", 4, 0, true}, {"x2", "x", 0, 4, true},
                 {"x", "x", 4, 3, true},  {"x", "x", 4, 2, false}, {"x", "x3", 4, 0, false},
                 {"x2", "x", 0, 2, false}};
    for (int i = 0; i < COUNT(cases); i++) {
        start_kernel();
        ptx_value outer = declare_register(cases[i].outer, cases[i].outer_range);
        ptx_begin_block(b);
        declare_register(cases[i].inner, cases[i].inner_range);
        MARK(ptx_mov_u32(b, cases[i].outer_range ? ptx_indexed(b, outer, 2) : outer, 0));
        ptx_end_block(b);
        if (cases[i].hides)
            assert_contains(refusal_at_mark("build-scope")->message, "another declaration");
        else
            (void)finished_text();
    }
}

START_TEST(an_item_of_a_range_that_ends_in_a_digit_has_no_name) {
    start_kernel();
    ptx_value range = declare_register("t1", 3);
    MARK(ptx_mov_u32(b, ptx_indexed(b, range, 2), 0));
    assert_contains(refusal_at_mark("build-scope")->message, "ends in a digit");
}

START_TEST(duplicates_reach_the_validator) {
    for (uint32_t range = 0; range <= 4; range += 4) {
        start_kernel();
        declare_register(range ? "x" : "x2", range);
        declare_register("x2", 0);
        ptx_end_function(b);
        ck_assert_int_eq(ptx_builder_finish(b), PTX_ERROR_INVALID);
        assert_contains(ptx_diagnostics_at(found, 0)->message, "x2");
    }
}

START_TEST(a_label_is_placed_once_and_within_reach) {
    start_kernel();
    MARK(ptx_bra(b, ptx_new_label(b, NULL)));
    refusal_at_mark("build-label");

    start_kernel();
    ptx_value label = ptx_new_label(b, NULL);
    ptx_emit_label(b, label);
    MARK(ptx_emit_label(b, label));
    refusal_at_mark("build-label");

    start_kernel();
    label = ptx_new_label(b, NULL);
    MARK(ptx_bra(b, label));
    ptx_begin_block(b);
    ptx_emit_label(b, label);
    ptx_end_block(b);
    refusal_at_mark("build-scope");
}

START_TEST(what_is_begun_must_be_ended) {
    start_kernel();
    MARK(ptx_begin_block(b));
    ck_assert_str_eq(refusal_at_mark("build-nesting")->help, "call ptx_end_block");

    start_kernel();
    ptx_begin_loop(b);
    MARK(ptx_begin_if(b, ptx_new_pred(b)));
    ptx_end_loop(b);
    refusal_at_mark("build-nesting");

    start_module();
    MARK(ptx_begin_entry(b, "k"));
    refusal_at_mark("build-nesting");

    start_kernel();
    ptx_begin_loop(b);
    ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, NULL);
    MARK(ptx_emit_break(b));
    refusal_at_mark("build-nesting");
}

START_TEST(statements_have_their_places) {
    start_module();
    MARK(ptx_ret(b));
    refusal_at_mark("build-placement");

    start_kernel();
    MARK(ptx_emit_directive(b, PTX_DIRECTIVE_MAXNTID, PTX_VALUES(128)));
    assert_contains(refusal_at_mark("build-placement")->help, "ptx_emit_function_directive");

    start_kernel();
    ptx_guard_next(b, ptx_new_pred(b));
    MARK(ptx_emit_label(b, ptx_new_label(b, NULL)));
    refusal_at_mark("build-placement");
}

START_TEST(what_has_no_text_is_refused) {
    start_kernel();
    MARK(ptx_emit(b, (ptx_opcode)60000, NULL, 0, NULL, 0));
    refusal_at_mark("build-argument");

    start_kernel();
    MARK(ptx_mov_u32(b, ptx_new_u32(b), ptx_string(b, "text")));
    refusal_at_mark("build-argument");

    start_kernel();
    MARK(ptx_emit_directive(b, PTX_DIRECTIVE_PRAGMA, PTX_VALUES(1)));
    refusal_at_mark("build-argument");

    start_kernel();
    ptx_string(b, "x\"; trap; .pragma \"y");
    refusal("build-argument");
}

static const char *const snippets[][2] = {{"add.u32 %0, %0", "syntax"},
                                          {"mov.u32 %0, %1;", "build-argument"},
                                          {"mov.u32 %0, nothing;", "undeclared"},
                                          {"neg.f64 %0, 1.0;", "operand-type"},
                                          {"} .entry escaped() {", "syntax"}};

START_TEST(a_snippet_is_checked_like_other_code) {
    start_kernel();
    MARK(ptx_emit_text(b, snippets[_i][0], PTX_VALUES(ptx_new_u32(b))));
    ck_assert_uint_eq(refusal(snippets[_i][1])->location.line, marked);
}

START_TEST(calls_must_fit) {
    start_kernel();
    ptx_value f = ptx_declare_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_EXTERN, "free", 0,
                                       PTX_MODIFIERS(PTX_B64));
    MARK(ptx_emit_call(b, ptx_no_value(), f, PTX_VALUES(1, 2)));
    assert_contains(refusal_at_mark("build-call")->message, "free takes 1 argument");

    static const char *const formats[] = {"%f", "%lld", "%s", "%d %d", "none", "%n", "%d%"};
    for (int i = 0; i < COUNT(formats); i++) {
        start_kernel();
        MARK(ptx_emit_printf(b, formats[i], PTX_VALUES(ptx_new_u32(b))));
        refusal_at_mark("build-call");
    }
}

START_TEST(a_mistyped_argument_is_a_fault_of_the_call) {
    static const struct {
        ptx_modifier parameter, argument;
        bool fits;
    } cases[] = {{PTX_F32, PTX_U32, false},  {PTX_F32, PTX_F64, false}, {PTX_U32, PTX_F32, false},
                 {PTX_F16, PTX_BF16, false}, {PTX_F32, PTX_B32, true},  {PTX_B32, PTX_F32, true},
                 {PTX_U32, PTX_S64, true},   {PTX_S32, PTX_PRED, true}};
    for (int i = 0; i < COUNT(cases); i++) {
        start_kernel();
        ptx_value f = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
        ptx_new_parameter(b, cases[i].parameter, NULL);
        ptx_end_function(b);
        ptx_value argument = ptx_new_register(b, cases[i].argument);
        MARK(ptx_emit_call(b, ptx_no_value(), f, &argument, 1));
        if (cases[i].fits)
            assert_contains(finished_text(), "st.param");
        else
            assert_contains(refusal_at_mark("build-call")->help, "ptx_emit_convert");
    }
}

START_TEST(a_return_needs_a_result_of_its_type) {
    start_kernel();
    ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
    MARK(ptx_emit_return(b, 1));
    assert_contains(refusal_at_mark("build-call")->help, "ptx_new_result");

    start_kernel();
    ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
    ptx_new_result(b, PTX_S32);
    MARK(ptx_emit_return(b, 1.5));
    assert_contains(refusal_at_mark("build-argument")->help, "ptx_constant");
}

START_TEST(a_bound_must_fit_its_counter) {
    static const struct {
        ptx_modifier type;
        int64_t first, limit, step;
    } loops[] = {{PTX_U16, 0, 65536, 1},
                 {PTX_U32, 7, -1, -1},
                 {PTX_S32, 1LL << 31, 0, -1},
                 {PTX_U64, -1, 4, 1},
                 {PTX_S16, 0, 9, 65536}};
    for (int i = 0; i < COUNT(loops); i++) {
        start_kernel();
        MARK(ptx_begin_for(b, ptx_new_register(b, loops[i].type), loops[i].first, loops[i].limit,
                           loops[i].step));
        assert_contains(refusal_at_mark("build-argument")->message, "cannot hold");
    }
}

START_TEST(a_misspelt_modifier_does_not_vanish) {
    start_kernel();
    ck_assert(!ptx_checked_modifier(b, "") && ptx_checked_modifier(b, "rn") == PTX_RN);
    MARK(ptx_checked_modifier(b, "volatil"));
    assert_contains(refusal_at_mark("build-argument")->message, "volatil");
    start_kernel();
    MARK(ptx_emit(b, PTX_OP_RET, PTX_MODIFIERS(ptx_modifier_named("unii")), NULL, 0));
    assert_contains(refusal_at_mark("build-argument")->message, "unii");
    start_kernel();
    MARK(ptx_emit_mnemonic(b, "ld.volatil.f32", NULL, 0));
    assert_contains(refusal_at_mark("build-argument")->help, "volatile");
}

START_TEST(a_struct_must_be_filled) {
    uint64_t size = 12;
    ptx_variable bytes = {sizeof bytes, PTX_PARAM, PTX_B8,
                          .align = 4,   .rank = 1, .dimensions = &size};
    start_kernel();
    ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
    ptx_declare_result(b, "s", &bytes);
    MARK(ptx_emit_return(b, ptx_vector(b, PTX_VALUES(1, 2.0F))));
    assert_contains(refusal_at_mark("build-call")->message, "fill only 8");
}

START_TEST(floats_are_never_taken_for_other_bits) {
    start_kernel();
    MARK(ptx_add_u16(b, ptx_new_u16(b), 1, ptx_constant(PTX_F16, 1)));
    refusal_at_mark("build-argument");
    start_kernel();
    MARK(ptx_emit_convert(b, PTX_F32, ptx_new_f32(b), PTX_F16, ptx_new_bf16(b)));
    refusal_at_mark("build-argument");
    start_kernel();
    MARK(ptx_set_initializer(b, ptx_declare_array(b, NULL, PTX_GLOBAL, PTX_B64, 1, 0),
                             ptx_packed(b, PTX_F32, &(float){1}, 1)));
    refusal_at_mark("build-argument");
}

START_TEST(an_operand_too_many_is_not_taken_for_a_modifier) {
    start_kernel();
    ptx_f32 x = ptx_new_f32(b);
    MARK(ptx_shfl_b32(b, x, x, 16, 31, (ptx_modifier)0xFFFF, PTX_SYNC, PTX_DOWN));
    assert_contains(refusal_at_mark("build-argument")->help, "number of operands");
}

const char *test_suite(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, the_first_error_sticks);
    tcase_add_test(tests, an_incomplete_module_is_never_rendered);
    tcase_add_test(tests, a_finished_builder_changes_nothing);
    tcase_add_test(tests, the_validator_names_the_line_the_tag_and_the_source);
    tcase_add_test(tests, a_register_serves_one_function);
    tcase_add_test(tests, a_value_serves_one_builder);
    tcase_add_test(tests, a_name_ends_with_its_block);
    tcase_add_test(tests, a_hidden_name_is_not_silently_another);
    tcase_add_test(tests, an_item_of_a_range_that_ends_in_a_digit_has_no_name);
    tcase_add_test(tests, duplicates_reach_the_validator);
    tcase_add_test(tests, a_label_is_placed_once_and_within_reach);
    tcase_add_test(tests, what_is_begun_must_be_ended);
    tcase_add_test(tests, statements_have_their_places);
    tcase_add_test(tests, what_has_no_text_is_refused);
    tcase_add_loop_test(tests, a_snippet_is_checked_like_other_code, 0, COUNT(snippets));
    tcase_add_test(tests, calls_must_fit);
    tcase_add_test(tests, a_bound_must_fit_its_counter);
    tcase_add_test(tests, a_misspelt_modifier_does_not_vanish);
    tcase_add_test(tests, a_struct_must_be_filled);
    tcase_add_test(tests, floats_are_never_taken_for_other_bits);
    tcase_add_test(tests, a_mistyped_argument_is_a_fault_of_the_call);
    tcase_add_test(tests, a_return_needs_a_result_of_its_type);
    tcase_add_test(tests, an_operand_too_many_is_not_taken_for_a_modifier);
    return "builder errors";
}
