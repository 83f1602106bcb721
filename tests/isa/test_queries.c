/* The public questions about the instruction set. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

#define MNEMONIC(opcode, ...)                                                                      \
    ((ptx_mnemonic){(opcode), (const ptx_modifier[]){__VA_ARGS__},                                 \
                    sizeof((ptx_modifier[]){__VA_ARGS__}) / sizeof(ptx_modifier)})

START_TEST(every_name_leads_back_to_its_value) {
    for (ptx_opcode opcode = 1; ptx_opcode_name(opcode); opcode++)
        ck_assert_int_eq(ptx_opcode_named(ptx_opcode_name(opcode)), opcode);
    for (ptx_modifier modifier = 1; ptx_modifier_name(modifier); modifier++)
        ck_assert_int_eq(ptx_modifier_named(ptx_modifier_name(modifier)), modifier);
    for (ptx_target target = 1; ptx_target_name(target); target++)
        ck_assert_int_eq(ptx_target_named(ptx_target_name(target)), target);
    ck_assert_int_eq(ptx_special_register_named("%tid"), PTX_SREG_TID);
    ck_assert_str_eq(ptx_modifier_name(PTX_SHARED_CTA), "shared::cta");
}
END_TEST

START_TEST(unknown_names_and_values_give_nothing) {
    ck_assert_int_eq(ptx_opcode_named("addition"), PTX_OP_NONE);
    ck_assert_int_eq(ptx_opcode_named(NULL), PTX_OP_NONE);
    ck_assert_int_eq(ptx_modifier_named(""), PTX_MODIFIER_NONE);
    ck_assert_ptr_null(ptx_opcode_name((ptx_opcode)60000));
    ck_assert_uint_eq(ptx_type_bits((ptx_modifier)60000), 0);
    ck_assert(!ptx_mnemonic_is_legal(MNEMONIC(PTX_OP_ADD, (ptx_modifier)60000), 0, 0));
}
END_TEST

START_TEST(modifiers_have_classes_and_types_have_widths) {
    ck_assert_int_eq(ptx_modifier_class_of(PTX_GLOBAL), PTX_CLASS_SPACE);
    ck_assert_int_eq(ptx_modifier_class_of(PTX_M16N8K16), PTX_CLASS_SHAPE);
    ck_assert_uint_eq(ptx_type_bits(PTX_BF16X2), 32);
    ck_assert_uint_eq(ptx_type_bits(PTX_GLOBAL), 0);
}
END_TEST

START_TEST(targets_run_on_later_gpus_by_their_suffix) {
    ck_assert(ptx_target_runs_on(PTX_SM_80, PTX_SM_120));
    ck_assert(!ptx_target_runs_on(PTX_SM_90, PTX_SM_89));
    ck_assert(!ptx_target_runs_on(PTX_SM_90A, PTX_SM_100A));
    ck_assert(!ptx_target_runs_on(PTX_SM_90A, PTX_SM_90));
    ck_assert(ptx_target_runs_on(PTX_SM_100F, PTX_SM_103));
    ck_assert(!ptx_target_runs_on(PTX_SM_100F, PTX_SM_110));
    ck_assert(ptx_target_runs_on(PTX_SM_101A, PTX_SM_110A));
}
END_TEST

START_TEST(legality_follows_version_and_target) {
    ptx_mnemonic add = MNEMONIC(PTX_OP_ADD, PTX_BF16);
    ck_assert(ptx_mnemonic_is_legal(add, 0, 0));
    ck_assert(ptx_mnemonic_is_legal(add, PTX_ISA(7, 8), PTX_SM_90));
    ck_assert(!ptx_mnemonic_is_legal(add, 0, PTX_SM_80));
    ck_assert(!ptx_mnemonic_is_legal(add, PTX_ISA(7, 0), 0));
    ck_assert(!ptx_mnemonic_is_legal(MNEMONIC(PTX_OP_ADD, PTX_PRED), 0, 0));
    ptx_mnemonic vote = MNEMONIC(PTX_OP_VOTE, PTX_ALL, PTX_PRED);
    ck_assert(ptx_mnemonic_is_legal(vote, PTX_ISA(6, 3), PTX_SM_70));
    ck_assert(!ptx_mnemonic_is_legal(vote, PTX_ISA(6, 4), PTX_SM_70));
}
END_TEST

START_TEST(operands_say_what_is_read_and_written) {
    ptx_mnemonic atom = MNEMONIC(PTX_OP_ATOM, PTX_GLOBAL, PTX_ADD, PTX_U32);
    ck_assert_uint_eq(ptx_mnemonic_access(atom, 3, 0), PTX_ACCESS_WRITE);
    ck_assert_uint_eq(ptx_mnemonic_access(atom, 3, 1),
                      PTX_ACCESS_READ | PTX_ACCESS_LOAD | PTX_ACCESS_STORE);
    ck_assert_uint_eq(ptx_mnemonic_access(atom, 3, 2), PTX_ACCESS_READ);
    ck_assert_uint_eq(ptx_mnemonic_access(atom, 7, 0), 0);
    ck_assert(ptx_mnemonic_effects(atom) & PTX_EFFECT_ATOMIC);
    ck_assert_uint_eq(ptx_mnemonic_effects(MNEMONIC(PTX_OP_ADD, PTX_S32)), 0);
}
END_TEST

START_TEST(a_mnemonic_can_be_legal_while_some_modifiers_would_complete_it) {
    ck_assert(ptx_mnemonic_can_be_legal(MNEMONIC(PTX_OP_LD, PTX_GLOBAL), 0, 0));
    ck_assert(!ptx_mnemonic_is_legal(MNEMONIC(PTX_OP_LD, PTX_GLOBAL), 0, 0));
    ck_assert(!ptx_mnemonic_can_be_legal(MNEMONIC(PTX_OP_LD, PTX_GLOBAL, PTX_SHARED), 0, 0));
    ck_assert(ptx_mnemonic_can_be_legal(MNEMONIC(PTX_OP_ADD, PTX_BF16), 0, PTX_SM_90));
    ck_assert(!ptx_mnemonic_can_be_legal(MNEMONIC(PTX_OP_ADD, PTX_BF16), 0, PTX_SM_80));
}
END_TEST

static const char *const explained[][2] = {
    {"add", "needs PTX 7.8 and sm_90"}, {"mbarrier", "mbarrier.try_wait"}, {"ld.global", "ld ("},
    {"ld.global.f32", "asm volatile"},  {"%tid.x", "%tid: .v4 .u32"},      {"operand-type", "cvt"},
};

START_TEST(explain_describes_opcodes_registers_and_codes) {
    FILE *out = open_text();
    ck_assert_int_eq(ptx_explain(explained[_i][0], ptx_file_writer(out)), PTX_OK);
    ck_assert_int_eq(ptx_explain("no-such-name", ptx_file_writer(out)), PTX_ERROR_NOT_FOUND);
    char *text = close_text(out);
    ck_assert_msg(strstr(text, explained[_i][1]), "no `%s` in the text", explained[_i][1]);
    free(text);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, a_mnemonic_can_be_legal_while_some_modifiers_would_complete_it);
    tcase_add_test(tests, every_name_leads_back_to_its_value);
    tcase_add_test(tests, unknown_names_and_values_give_nothing);
    tcase_add_test(tests, modifiers_have_classes_and_types_have_widths);
    tcase_add_test(tests, targets_run_on_later_gpus_by_their_suffix);
    tcase_add_test(tests, legality_follows_version_and_target);
    tcase_add_test(tests, operands_say_what_is_read_and_written);
    tcase_add_loop_test(tests, explain_describes_opcodes_registers_and_codes, 0, COUNT(explained));
    return "ISA queries";
}
