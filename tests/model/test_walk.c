/* The public queries. */
#include "reading.h"

#include <stdlib.h>

static const ptx_variable *variable_named(const ptx_module *module, const char *name) {
    return ptx_symbol_variable(ptx_module_find_symbol(module, name));
}

static const ptx_operand *operand_of(const ptx_module *module, size_t instruction, size_t index) {
    return ptx_statement_operand(nth_in_body(module, PTX_STATEMENT_INSTRUCTION, instruction),
                                 index);
}

START_TEST(a_module_tells_its_header_and_variables) {
    ptx_module *module = read_text(every_construct);
    ck_assert_uint_eq(ptx_module_version(module), PTX_ISA(8, 0));
    ck_assert_int_eq(ptx_module_target(module), PTX_SM_80);
    ck_assert_uint_eq(ptx_module_address_size(module), 64);
    ck_assert_str_eq(ptx_statement_comment(ptx_module_statements(module)), "// A leading comment.");
    const ptx_variable *table = variable_named(module, "table");
    ck_assert(table->space == PTX_GLOBAL && table->type == PTX_U32 && table->is_managed);
    ck_assert_uint_eq(ptx_variable_bytes(table), 16);
    ck_assert_uint_eq(ptx_variable_alignment(table), 8);
    ck_assert_uint_eq(ptx_variable_bytes(variable_named(module, "halves")), 16);
    ck_assert_uint_eq(ptx_variable_bytes(variable_named(module, "dynamic")), 0);
    const ptx_operand *field = ptx_operand_item(variable_named(module, "sampler")->initializer, 0);
    ck_assert_int_eq(ptx_operand_keyword(ptx_operand_item(field, 1)), PTX_KEYWORD_NEAREST);
    ck_assert_ptr_null(ptx_module_find_symbol(module, "spare"));
    ptx_module_free(module);
}
END_TEST

START_TEST(a_function_tells_its_parts) {
    ptx_module *module = read_text(every_construct);
    const ptx_function *twice = ptx_module_functions(module);
    ck_assert_str_eq(ptx_symbol_name(ptx_statement_symbol(ptx_function_results(twice))), "result");
    ck_assert(ptx_function_is_defined(twice) && !ptx_function_is_defined(ptx_function_next(twice)));
    const ptx_function *kernel = ptx_module_find_function(module, "k");
    ck_assert_int_eq(ptx_function_kind_of(kernel), PTX_FUNCTION_ENTRY);
    ck_assert_int_eq(ptx_function_linkage(kernel), PTX_LINKAGE_VISIBLE);
    ck_assert_int_eq(ptx_statement_directive(ptx_function_directives(kernel)),
                     PTX_DIRECTIVE_MAXNTID);
    const ptx_symbol *out = ptx_statement_symbol(ptx_function_parameters(kernel));
    ck_assert_ptr_eq(ptx_symbol_owner(out), kernel);
    ck_assert_int_eq(ptx_symbol_variable(out)->pointee_space, PTX_GLOBAL);
    ck_assert_ptr_null(ptx_function_next(kernel));
    ptx_module_free(module);
}
END_TEST

START_TEST(a_declaration_leads_to_its_definition) {
    ptx_module *module = read_text(HEADER ".func f(); .func f() { ret; } .func f();");
    const ptx_function *first = ptx_module_functions(module);
    const ptx_function *defined = ptx_function_next(first);
    ck_assert_ptr_eq(ptx_symbol_definition(ptx_function_symbol(first)),
                     ptx_function_symbol(defined));
    ck_assert_ptr_eq(ptx_module_find_function(module, "f"), defined);
    ptx_module_free(module);
}
END_TEST

START_TEST(an_instruction_tells_its_words_and_what_it_does) {
    ptx_module *module =
        read_text(KERNEL("  @!%p1 ld.global.u32 %r2, [%rd1+-8];\ncvt.rn.f32.s32 %r1, %r2;"));
    const ptx_statement *load = nth_in_body(module, PTX_STATEMENT_INSTRUCTION, 0);
    ck_assert(ptx_instruction_has(load, PTX_GLOBAL) && !ptx_instruction_has(load, PTX_SHARED));
    ck_assert_uint_eq(ptx_operand_flags(ptx_instruction_guard(load)), PTX_FLAG_NOT);
    ck_assert_uint_eq(ptx_statement_operand_count(load), 2);
    ck_assert_int_eq(ptx_operand_offset(ptx_statement_operand(load, 1)), -8);
    ck_assert(ptx_instruction_effects(load) & PTX_EFFECT_LOAD);
    ck_assert_uint_eq(ptx_instruction_access(load, 0), PTX_ACCESS_WRITE);
    ck_assert_uint_eq(ptx_statement_location(module, load).column, 9);
    const ptx_statement *convert = ptx_statement_next(load);
    ck_assert_int_eq(ptx_instruction_modifier(convert, PTX_CLASS_TYPE, 1), PTX_S32);
    ck_assert_ptr_eq(ptx_statement_previous(convert), load);
    ck_assert_ptr_null(ptx_statement_next(convert));
    ptx_module_free(module);
}
END_TEST

START_TEST(operands_nest) {
    ptx_module *module = read_text(KERNEL("mov.u32 %r1, %tid.y; ld.v2.u32 {_, %r7}, [%rd1+0];"));
    const ptx_operand *special = operand_of(module, 0, 1);
    ck_assert_int_eq(ptx_symbol_special_register(ptx_operand_symbol(special)), PTX_SREG_TID);
    ck_assert_uint_eq(ptx_operand_selector(special), PTX_SELECTOR_Y);
    const ptx_operand *vector = operand_of(module, 1, 0);
    ck_assert_int_eq(ptx_operand_kind_of(ptx_operand_item(vector, 0)), PTX_OPERAND_SINK);
    ck_assert_str_eq(ptx_symbol_name(ptx_operand_symbol(ptx_operand_item(vector, 1))), "%r");
    ck_assert_uint_eq(ptx_operand_index(ptx_operand_item(vector, 1)), 7);
    ck_assert_ptr_null(ptx_operand_item(vector, 2));
    ck_assert_uint_eq(ptx_operand_flags(operand_of(module, 1, 1)), PTX_FLAG_PLUS_ZERO);
    ptx_module_free(module);
}
END_TEST

START_TEST(places_are_right_far_into_the_text) {
    char *text = nested_text(KERNEL_START, "\n\n\n", "", "      ", "exit; }", 1000);
    ptx_module *module = read_text(text);
    ptx_location place =
        ptx_statement_location(module, nth_in_body(module, PTX_STATEMENT_INSTRUCTION, 0));
    ck_assert_uint_eq(place.line, 3009);
    ck_assert_uint_eq(place.column, 6001);
    ck_assert_uint_eq(place.length, 4);
    ptx_module_free(module);
    free(text);
}
END_TEST

START_TEST(queries_take_null_and_objects_of_another_kind) {
    ck_assert(!ptx_module_version(NULL) && !ptx_module_functions(NULL) && !ptx_function_name(NULL));
    ck_assert(!ptx_statement_next(NULL) && !ptx_symbol_definition(NULL) &&
              !ptx_variable_bytes(NULL));
    ck_assert(!ptx_operand_flags(NULL) && !ptx_operand_string(NULL) &&
              !ptx_instruction_effects(NULL));
    ptx_module *module = read_text(KERNEL("here: mov.b32 %r1, 7;"));
    const ptx_statement *label = nth_in_body(module, PTX_STATEMENT_LABEL, 0);
    ck_assert(!ptx_instruction_opcode(label) && !ptx_statement_comment(label));
    ck_assert(!ptx_symbol_variable(ptx_statement_symbol(label)));
    ck_assert(!ptx_operand_bits(operand_of(module, 0, 0)) &&
              !ptx_operand_symbol(operand_of(module, 0, 1)));
    ptx_module_free(module);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, a_module_tells_its_header_and_variables);
    tcase_add_test(tests, a_function_tells_its_parts);
    tcase_add_test(tests, a_declaration_leads_to_its_definition);
    tcase_add_test(tests, an_instruction_tells_its_words_and_what_it_does);
    tcase_add_test(tests, operands_nest);
    tcase_add_test(tests, places_are_right_far_into_the_text);
    tcase_add_test(tests, queries_take_null_and_objects_of_another_kind);
    return "walk";
}
