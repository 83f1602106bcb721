/* What the semantic layer tells users: types, memory operands, mnemonics, places and clones. */
#include "reading.h"

#include <string.h>

START_TEST(a_type_has_a_kind_a_sign_and_lanes) {
    static const struct {
        ptx_modifier type;
        ptx_type_kind kind;
        bool is_signed;
        unsigned lanes;
    } types[] = {{PTX_PRED, PTX_TYPE_PREDICATE, false, 1}, {PTX_B128, PTX_TYPE_BITS, false, 1},
                 {PTX_U8, PTX_TYPE_INTEGER, false, 1},     {PTX_S16X2, PTX_TYPE_INTEGER, true, 2},
                 {PTX_BF16, PTX_TYPE_FLOAT, true, 1},      {PTX_UE8M0X2, PTX_TYPE_FLOAT, false, 2},
                 {PTX_TEXREF, PTX_TYPE_OPAQUE, false, 1},  {PTX_GLOBAL, PTX_TYPE_NONE, false, 0}};
    for (int i = 0; i < COUNT(types); i++) {
        ck_assert_int_eq(ptx_type_kind_of(types[i].type), types[i].kind);
        ck_assert_int_eq(ptx_type_is_signed(types[i].type), types[i].is_signed);
        ck_assert_uint_eq(ptx_type_lanes(types[i].type), types[i].lanes);
    }
}

enum {
    LOAD = PTX_ACCESS_LOAD,
    STORE = PTX_ACCESS_STORE
};

static const struct {
    const char *text;
    size_t index;
    ptx_memory_kind kind;
    ptx_modifier space;
    unsigned access, bytes, alignment;
} accesses[] = {
    {KERNEL("ld.global.v2.b32 {%r0, %r1}, [%rd0];"), 1, PTX_MEMORY_DATA, PTX_GLOBAL, LOAD, 8, 8},
    {KERNEL("st.u8 [%rd0], %r0;"), 0, PTX_MEMORY_DATA, 0, STORE, 1, 1},
    {KERNEL("atom.shared.add.u32 %r0, [%r1], 1;"), 1, PTX_MEMORY_DATA, PTX_SHARED, LOAD | STORE, 4,
     4},
    {KERNEL("cp.async.cg.shared.global [%r0], [%rd0], 16;"), 1, PTX_MEMORY_DATA, PTX_GLOBAL, LOAD,
     16, 16},
    {KERNEL("mbarrier.init.shared.b64 [%r0], 1;"), 0, PTX_MEMORY_MBARRIER, PTX_SHARED, STORE, 8, 8},
    {KERNEL("ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [%rd0];"), 1, PTX_MEMORY_DATA, 0, LOAD, 16,
     16},
    {KERNEL("prefetch.global.L2 [%rd0];"), 0, PTX_MEMORY_DATA, PTX_GLOBAL, 0, 0, 0},
};

START_TEST(a_memory_operand_has_a_space_a_size_and_a_direction) {
    ptx_module *module = read_text(accesses[_i].text);
    const ptx_statement *instruction = nth_in_body(module, PTX_STATEMENT_INSTRUCTION, 0);
    ptx_memory_operand memory = PTX_INIT(ptx_memory_operand);
    ck_assert(!ptx_instruction_memory(instruction, 2, &memory));
    ck_assert(ptx_instruction_memory(instruction, accesses[_i].index, &memory));
    ck_assert_int_eq(memory.kind, accesses[_i].kind);
    ck_assert_int_eq(memory.space, accesses[_i].space);
    ck_assert_uint_eq(memory.access, accesses[_i].access);
    ck_assert_uint_eq(memory.bytes, accesses[_i].bytes);
    ck_assert_uint_eq(memory.alignment, accesses[_i].alignment);
    ptx_module_free(module);
}

START_TEST(a_mnemonic_is_read_from_its_text) {
    ptx_modifier modifiers[PTX_MAX_MODIFIERS];
    ptx_mnemonic mnemonic;
    ck_assert_int_eq(ptx_read_mnemonic("mad.lo.s64", modifiers, 1, NULL, &mnemonic), PTX_OK);
    ck_assert_int_eq(mnemonic.opcode, PTX_OP_MAD_LO);
    ck_assert_uint_eq(mnemonic.modifier_count, 1);
    ck_assert_int_eq(mnemonic.modifiers[0], PTX_S64);
    ck_assert_int_ne(ptx_read_mnemonic("ld.global.u32", modifiers, 1, NULL, &mnemonic), PTX_OK);

    ptx_diagnostics *list = new_diagnostics();
    ck_assert_int_eq(ptx_read_mnemonic("ld.globl.u32", modifiers, 9, list, &mnemonic),
                     PTX_ERROR_INVALID);
    ck_assert_ptr_nonnull(strstr(ptx_diagnostics_at(list, 0)->message, "globl"));
    ptx_diagnostics_free(list);
    static const char *const others[] = {"", "add.", ".s32", "add.s32 x", "add..s32"};
    for (int i = 0; i < COUNT(others); i++)
        ck_assert_int_eq(ptx_read_mnemonic(others[i], modifiers, 9, NULL, &mnemonic),
                         PTX_ERROR_INVALID);
}

static void assert_covers(const char *text, ptx_location place, const char *expected) {
    ck_assert_msg(place.length == strlen(expected) &&
                      !strncmp(text + place.offset, expected, place.length),
                  "expected `%s`, found `%.*s`", expected, (int)place.length, text + place.offset);
}

START_TEST(statements_operands_and_symbols_have_places) {
    static const char text[] = KERNEL("@!%p1 st.v2.b32 [%rd0+8], /* ; */\n {%r1, %r2} ; // end");
    ptx_module *module = read_text(text);
    const ptx_statement *store = nth_in_body(module, PTX_STATEMENT_INSTRUCTION, 0);
    const ptx_operand *item = ptx_operand_item(ptx_statement_operand(store, 1), 1);
    ptx_location extent = ptx_statement_extent(module, store);
    assert_covers(text, extent, "@!%p1 st.v2.b32 [%rd0+8], /* ; */\n {%r1, %r2} ;");
    ck_assert_uint_eq(ptx_module_location_at(module, extent.offset + extent.length).line, 10);
    assert_covers(text, ptx_operand_location(module, store, ptx_statement_operand(store, 0)),
                  "[%rd0+8]");
    assert_covers(text, ptx_operand_location(module, store, item), "%r2");
    ck_assert_uint_eq(ptx_symbol_location(module, ptx_operand_symbol(item)).line, 7);
    ptx_module_free(module);
}

START_TEST(an_extent_covers_a_declaration_a_directive_and_a_function) {
    static const char text[] =
        HEADER ".global .u32 a[2] = {1, 2}, b;\n.visible .func f() { ret; } ";
    static const char *const extents[] = {".version 8.0",
                                          ".target sm_80",
                                          ".address_size 64",
                                          ".global .u32 a[2] = {1, 2}",
                                          "b;",
                                          ".visible .func f() { ret; }"};
    ptx_module *module = read_text(text);
    const ptx_statement *statement = ptx_module_statements(module);
    for (int i = 0; i < COUNT(extents); i++, statement = ptx_statement_next(statement))
        assert_covers(text, ptx_statement_extent(module, statement), extents[i]);
    ptx_module_free(module);
}

START_TEST(a_clone_outlives_its_original) {
    ptx_module *module = read_text(every_construct);
    ptx_module *clone = NULL;
    ptx_status verdict = ptx_validate(module, NULL, NULL);
    ck_assert_int_eq(ptx_module_clone(module, NULL, &clone), PTX_OK);
    ptx_module_free(module);
    char *text = NULL;
    ck_assert_int_eq(ptx_render_string(clone, PTX_STYLE_READABLE, NULL, &text), PTX_OK);
    ck_assert_str_eq(text, every_construct);
    ck_assert_int_eq(ptx_validate(clone, NULL, NULL), verdict);
    ptx_string_free(text);
    ptx_module_free(clone);
}

START_TEST(editing_a_clone_leaves_the_original) {
    ptx_module *module = read_text(HEADER ".func f { ret; }\n.entry k { call f; }");
    ptx_module *clone = NULL;
    ptx_builder *b = NULL;
    ck_assert_int_eq(ptx_module_clone(module, NULL, &clone), PTX_OK);
    ck_assert_int_eq(ptx_builder_new(clone, NULL, NULL, &b), PTX_OK);
    ptx_edit_rename(b, ptx_module_find_symbol(clone, "f"), "g");
    ck_assert_int_eq(ptx_builder_finish(b), PTX_OK);
    ck_assert(ptx_module_find_function(clone, "g") && !ptx_module_find_function(clone, "f"));
    ck_assert(ptx_module_find_function(module, "f") && !ptx_module_find_function(module, "g"));
    ptx_module_free(clone);
    ptx_module_free(module);
}

static ptx_status clone_with(const ptx_allocator *allocator, const void *module) {
    ptx_module *clone = NULL;
    ptx_status status = ptx_module_clone(module, allocator, &clone);
    ptx_module_free(clone);
    return status;
}

START_TEST(cloning_survives_failed_allocations) {
    ptx_module *module = read_text(every_construct);
    fail_each_allocation(clone_with, module);
    ptx_module_free(module);
}

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, a_type_has_a_kind_a_sign_and_lanes);
    tcase_add_loop_test(tests, a_memory_operand_has_a_space_a_size_and_a_direction, 0,
                        COUNT(accesses));
    tcase_add_test(tests, a_mnemonic_is_read_from_its_text);
    tcase_add_test(tests, statements_operands_and_symbols_have_places);
    tcase_add_test(tests, an_extent_covers_a_declaration_a_directive_and_a_function);
    tcase_add_test(tests, a_clone_outlives_its_original);
    tcase_add_test(tests, editing_a_clone_leaves_the_original);
    tcase_add_test(tests, cloning_survives_failed_allocations);
    return "facts";
}
