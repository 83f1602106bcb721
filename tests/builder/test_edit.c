/* Changing modules, and copying between them. */
#include "fixture.h"

#include <stdlib.h>

static const char program[] = HEADER ".func callee();\n"
                                     ".entry k() {\n"
                                     "    .reg .u32 a, %u<2>;\n"
                                     "    mov.u32 a, 1; // one\n"
                                     "    call callee;\n"
                                     "again:\n"
                                     "    bra again;\n"
                                     "}\n"
                                     ".func callee() { ret; }\n";

/* The statement of k's body that has this opcode, or for none that declares this name. */
static const ptx_statement *find(ptx_opcode opcode, const char *name) {
    const ptx_statement *s = ptx_function_body(ptx_module_find_function(module, "k"));
    for (; s; s = ptx_statement_next(s)) {
        const char *declared = ptx_symbol_name(ptx_statement_symbol(s));
        if (opcode ? ptx_instruction_opcode(s) == opcode : declared && strcmp(declared, name) == 0)
            return s;
    }
    ck_abort_msg("no such statement");
    return NULL;
}

static const ptx_statement *definition_of(const char *name) {
    return ptx_symbol_statement(ptx_module_find_symbol(module, name));
}

START_TEST(code_goes_before_after_and_in_place) {
    start_with(program, NULL);
    const ptx_statement *mov = find(PTX_OP_MOV, NULL);
    ptx_value a = ptx_operand_value(b, ptx_statement_operand(mov, 0));
    ptx_edit_before(b, mov);
    ptx_u32 fresh = ptx_new_u32(b);
    ptx_mov_u32(b, fresh, 0);
    ptx_edit_after(b, mov);
    ptx_add_u32(b, a, a, fresh);
    ptx_edit_replace(b, find(PTX_OP_CALL, NULL));
    ptx_trap(b);
    ptx_edit_at_end(b, ptx_module_find_function(module, "k"));
    ptx_exit(b);
    assert_contains(finished_text(), "mov.u32 %u1_0,0;\nmov.u32 a,1;\nadd.u32 a,a,%u1_0;\ntrap;\n"
                                     "again:\nbra again;\nexit;\n}");
    ck_assert_str_eq(ptx_statement_comment(ptx_statement_next(mov)), "// one");
}

START_TEST(a_walk_survives_removal) {
    start_with(program, NULL);
    for (const ptx_statement *s = find(0, "a"); s; s = ptx_statement_next(s))
        ptx_edit_remove(b, s);
    assert_contains(finished_text(), ".entry k()\n{\n}");
}

START_TEST(uses_follow_a_replaced_declaration) {
    ptx_variable bits = {sizeof bits, .space = PTX_REG, .type = PTX_B32};
    start_with(program, NULL);
    ptx_edit_replace(b, find(0, "a"));
    ptx_value a = ptx_declare_variable(b, "a", &bits);
    assert_contains(finished_text(), ".reg .b32 a;\n.reg .u32 %u<2>;");
    ck_assert_ptr_eq(ptx_operand_symbol(ptx_statement_operand(find(PTX_OP_MOV, NULL), 0)),
                     ptx_value_symbol(b, a));
}

START_TEST(removing_what_is_in_use_is_an_error_at_the_use) {
    start_with(program, NULL);
    ptx_edit_remove(b, find(0, "again"));
    ck_assert_uint_eq(refusal("build-scope")->location.line, 10);

    start_with(HEADER ".entry k() { { ret; } }", NULL);
    ptx_edit_remove(b, ptx_statement_next(find(PTX_OP_RET, NULL)));
    refusal("build-nesting");
}

START_TEST(only_the_modules_own_live_statements_can_be_edited) {
    start_with(program, NULL);
    const ptx_statement *mov = find(PTX_OP_MOV, NULL);
    ptx_edit_remove(b, mov);
    ptx_edit_before(b, mov);
    refusal("build-value");

    start_with(program, NULL);
    mov = find(PTX_OP_MOV, NULL);
    ptx_edit_remove(b, definition_of("k"));
    ptx_edit_before(b, mov);
    refusal("build-value");

    ptx_module *other = read_text(program);
    start_with(program, NULL);
    ptx_edit_remove(b, ptx_function_body(ptx_module_find_function(other, "k")));
    refusal("build-value");
    start_with(program, NULL);
    ptx_symbol_value(b, ptx_module_find_symbol(other, "k"));
    refusal("build-value");
    ptx_module_free(other);
}

START_TEST(renaming_reaches_uses_and_declarations) {
    start_with(program, NULL);
    ptx_edit_rename(b, ptx_module_find_symbol(module, "callee"), "helper");
    ptx_edit_rename(b, ptx_statement_symbol(find(0, "again")), "spin");
    const char *text = finished_text();
    assert_lacks(text, "callee");
    assert_contains(text, "call helper;\nspin:\nbra spin;");
    ck_assert(ptx_function_is_defined(ptx_module_find_function(module, "helper")));
}

START_TEST(renaming_may_not_clash_or_capture) {
    start_with(program, NULL);
    ptx_edit_rename(b, ptx_module_find_symbol(module, "callee"), "k");
    refusal("build-name");

    start_with(program, NULL);
    ptx_edit_rename(b, ptx_module_find_symbol(module, "callee"), "%u1");
    refusal("build-scope");
}

START_TEST(a_built_module_can_be_edited_again) {
    start_kernel();
    ptx_mov_u32(b, ptx_new_u32(b), 1);
    (void)finished_text();
    ck_assert_int_eq(ptx_builder_new(module, NULL, found, &b), PTX_OK);
    ptx_edit_after(b, find(PTX_OP_MOV, NULL));
    ptx_mov_u32(b, ptx_new_u32(b), 2);
    ck_assert_int_eq(ptx_builder_finish(b), PTX_OK);
    const ptx_statement *added = ptx_statement_next(find(PTX_OP_MOV, NULL));
    ck_assert_str_eq(ptx_symbol_name(ptx_operand_symbol(ptx_statement_operand(added, 0))), "%u1_");
}

START_TEST(a_long_function_is_edited_in_any_order) {
    enum {
        LENGTH = 20000
    };
    const ptx_statement **all = calloc(LENGTH, sizeof *all);
    start_module();
    ptx_begin_entry(b, "k");
    for (int i = 0; i < LENGTH; i++)
        ptx_trap(b);
    ptx_end_function(b);
    all[0] = find(PTX_OP_TRAP, NULL);
    for (int i = 1; i < LENGTH; i++)
        all[i] = ptx_statement_next(all[i - 1]);
    for (int i = 0; i < LENGTH; i++)
        ptx_edit_remove(b, all[LENGTH - 1 - i * 7 % LENGTH]);
    free(all);
    assert_lacks(finished_text(), "trap");
}

/* ---- Copying ---- */

static const char library[] = ".version 8.0\n.target sm_80, debug\n.address_size 64\n"
                              ".global .u32 unused;\n"
                              ".global .u32 counter = 3;\n"
                              ".global .u64 pointer = generic(counter);\n"
                              ".func real() { .reg .u64 p; ld.global.u64 p, [pointer]; }\n"
                              ".func other_name();\n"
                              ".alias other_name, real;\n"
                              ".visible .entry wanted() {\n"
                              "    .loc 7 1 0\n"
                              "    .loc 7 2 0, function_name second, inlined_at 7 1 0\n"
                              "    call other_name;\n"
                              "}\n"
                              ".entry unwanted() { .loc 8 1 0\n ret; }\n"
                              ".file 7 \"seven.cu\"\n.file 8 \"eight.cu\"\n"
                              ".section .debug_str { first: .b8 65, 0\n second: .b8 66, 0\n }\n"
                              ".section .debug_info { .b64 unwanted }\n";

static void copy_from_library(const char *name) {
    ptx_module *source = read_text(library);
    ptx_edit_copy(b, source, &name, 1);
    ptx_module_free(source);
}

START_TEST(a_copy_takes_what_it_reaches_and_no_more) {
    start_module();
    copy_from_library("wanted");
    const char *text = finished_text();
    assert_contains(text, ".version 8.0\n.target sm_80\n.address_size 64\n.global .u32 counter=3;");
    assert_contains(text, ".alias other_name,real;");
    assert_contains(text, ".file 1 \"seven.cu\"");
    assert_contains(text, "inlined_at 1 1 0");
    assert_contains(text, ".section .debug_str\n{\nsecond:\n.b8 66,0\n}");
    assert_lacks(text, "unused");
    assert_lacks(text, "unwanted");
    assert_lacks(text, "eight");
}

START_TEST(internal_names_give_way_in_a_copy) {
    start_with(HEADER ".file 1 \"own.cu\"\n.global .f32 counter;\n", NULL);
    copy_from_library("wanted");
    const char *text = finished_text();
    assert_contains(text, ".global .u32 counter$1=3;\n.global .u64 pointer=generic(counter$1);");
    assert_contains(text, ".loc 2 1 0");
}

START_TEST(a_copy_completes_a_declaration) {
    start_with(HEADER ".func real();\n.entry k() { call real; }\n", NULL);
    copy_from_library("real");
    assert_contains(finished_text(), "ld.global.u64 p,[pointer];");
}

START_TEST(a_copy_refuses_a_second_definition_and_an_unknown_name) {
    start_with(HEADER ".entry wanted() { ret; }\n", NULL);
    copy_from_library("wanted");
    refusal("build-name");

    start_module();
    copy_from_library("absent");
    ck_assert_int_eq(ptx_builder_finish(b), PTX_ERROR_NOT_FOUND);
}

static const char *copied(const char *into, const char *from, const char *name) {
    ptx_module *source = read_text(from);
    start_with(into, NULL);
    ptx_edit_copy(b, source, &name, 1);
    ptx_module_free(source);
    return finished_text();
}

START_TEST(a_copy_defines_what_was_extern_or_weak) {
    assert_contains(copied(HEADER ".extern .func f(); .entry k { call f; }",
                           HEADER ".visible .func f() { exit; }", "f"),
                    ".visible .func f()\n{\nexit;");
    assert_lacks(copied(HEADER ".weak .func f() { trap; } .entry k { call f; }",
                        HEADER ".visible .func f() { exit; }", "f"),
                 "trap");
    assert_lacks(
        copied(HEADER ".weak .global .u32 g = 11;", HEADER ".visible .global .u32 g = 22;", "g"),
        "11");
}

START_TEST(a_copy_keeps_the_larger_alignment) {
    static const char *const texts[] = {
        HEADER ".extern .shared .align 4 .b8 s[]; .entry small { st.shared.u8 [s], 1; }",
        HEADER ".extern .shared .align 1024 .b8 s[]; .entry large { st.shared.u8 [s], 1; }"};
    assert_lacks(copied(texts[_i], texts[!_i], _i ? "small" : "large"), ".align 4");
}

START_TEST(the_version_rises_only_as_far_as_is_needed) {
    static const char old[] = ".version 6.0\n.target sm_70\n.address_size 64\n";
    assert_contains(copied(old, HEADER ".func f() { nanosleep.u32 1; }", "f"), ".version 6.2");
    assert_contains(copied(old, HEADER ".func f() { ret; }", "f"), ".version 6.0");
    start_with(old, &(ptx_builder_options){sizeof(ptx_builder_options), .target = PTX_SM_90});
    assert_contains(finished_text(), ".version 7.8");
}

START_TEST(linkage_changes_in_every_declaration) {
    start_with(HEADER ".func f(); .global .u32 x, y; .func f() { ret; }", NULL);
    ptx_edit_linkage(b, ptx_module_find_symbol(module, "f"), PTX_LINKAGE_WEAK);
    ptx_edit_linkage(b, ptx_module_find_symbol(module, "x"), PTX_LINKAGE_VISIBLE);
    assert_contains(finished_text(),
                    ".weak .func f();\n.visible .global .u32 x;\n.global .u32 y;\n.weak .func f()");
    start_with(HEADER ".func f() { ret; }", NULL);
    ptx_edit_linkage(b, ptx_module_find_symbol(module, "f"), PTX_LINKAGE_EXTERN);
    refusal("build-argument");
}

const char *test_suite(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, a_copy_defines_what_was_extern_or_weak);
    tcase_add_loop_test(tests, a_copy_keeps_the_larger_alignment, 0, 2);
    tcase_add_test(tests, the_version_rises_only_as_far_as_is_needed);
    tcase_add_test(tests, linkage_changes_in_every_declaration);
    tcase_add_test(tests, code_goes_before_after_and_in_place);
    tcase_add_test(tests, a_walk_survives_removal);
    tcase_add_test(tests, uses_follow_a_replaced_declaration);
    tcase_add_test(tests, removing_what_is_in_use_is_an_error_at_the_use);
    tcase_add_test(tests, only_the_modules_own_live_statements_can_be_edited);
    tcase_add_test(tests, renaming_reaches_uses_and_declarations);
    tcase_add_test(tests, renaming_may_not_clash_or_capture);
    tcase_add_test(tests, a_built_module_can_be_edited_again);
    tcase_add_test(tests, a_long_function_is_edited_in_any_order);
    tcase_add_test(tests, a_copy_takes_what_it_reaches_and_no_more);
    tcase_add_test(tests, internal_names_give_way_in_a_copy);
    tcase_add_test(tests, a_copy_completes_a_declaration);
    tcase_add_test(tests, a_copy_refuses_a_second_definition_and_an_unknown_name);
    return "edit";
}
