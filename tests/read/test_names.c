/* Which declaration a name means. */
#include "reading.h"

#include <string.h>

/* Far enough from the end of the text that registers take the reader's short way. */
#define PADDED(statements) KERNEL(statements "\n// ---------------------------------------------")

/* The first operand of the last instruction is declared on `line`, or nowhere if that is 0. */
static const struct {
    const char *text;
    uint32_t line;
    uint32_t index;
} uses[] = {
    {PADDED("mov.b32 %r1, 0; mov.b32 %r19, 0;"), 7, 19},
    {PADDED("mov.b32 %r1, 0; mov.b32 %r20, 0;"), 0, 0},
    {PADDED("mov.b32 %r1, 0; mov.b32 %r007, 0;"), 7, 7},
    {PADDED("mov.b32 %r1, 0; mov.b32 %r1x, 0;"), 0, 0},
    {PADDED("mov.b32 %r1, 0; mov.b32 %r, 0;"), 0, 0},
    {PADDED("mov.b32 %r1, 0; {\n.reg .b32 %r<3>;\nmov.b32 %r2, 0; }"), 10, 2},
    {PADDED("{ .reg .b32 %r<3>; mov.b32 %r1, 0; mov.b32 %r3, 0; }"), 7, 3},
    {PADDED("{ .reg .b32 %r<3>; mov.b32 %r1, 0; } mov.b32 %r1, 0;"), 7, 1},
    {PADDED("mov.b32 %r1, 0; {\n.reg .b32 %r2;\nmov.b32 %r1, 0; mov.b32 %r2, 0; }"), 10, 0},
    {PADDED(".reg .b32 t1; {\n.reg .b32 t<2>;\nmov.b32 t1, 0; }"), 10, 1},
    {PADDED(".reg .b32 t<2>;\nmov.b32 t1, 0;\n.reg .b32 t5; mov.b32 t1, 0; mov.b32 t5, 0;"), 11, 0},
    {PADDED(".reg .b32 t1<3>; mov.b32 t12, 0;"), 0, 0},
    {PADDED(".reg .b32 %a_long_stem<2000000000>; mov.b32 %a_long_stem1999999999, 0;"), 9,
     1999999999},
    {PADDED("mov.b32 late, 0; .reg .b32 late;"), 0, 0},
    {PADDED("{ .reg .b32 gone; } mov.b32 gone, 0;"), 0, 0},
    {PADDED(".reg .b32 %clock; mov.b32 %clock, 0;"), 9, 0},
    {PADDED("bra next;\nnext:"), 10, 0},
    {PADDED("{ { bra out; } }\nout:"), 10, 0},
    {PADDED("bra out; { bra out; }\nout:"), 10, 0},
    {PADDED("bra out; { bra out;\nout: }\nout:"), 10, 0},
    {PADDED("{ own: } {\nbra own;\nown: }"), 11, 0},
    {PADDED("bra inner; { inner: }"), 0, 0},
    {PADDED("ret: exit;\nret : bra ret;"), 10, 0},
    {PADDED("{ .extern .func f(); } call f;"), 9, 0},
    {HEADER ".func a() { theirs: ret; }\n.func b() { bra theirs; }", 0, 0},
    {HEADER ".func self() {\ncall self; }", 4, 0},
    {HEADER ".func (.reg .b32 r)\nf() { mov.b32 r, 0; }", 4, 0},
};

static const ptx_statement *last_instruction(const ptx_module *module) {
    const ptx_statement *last = nth_in_body(module, PTX_STATEMENT_INSTRUCTION, 0);
    for (const ptx_statement *next = last; next; next = ptx_statement_next(next))
        if (ptx_instruction_opcode(next))
            last = next;
    return last;
}

START_TEST(a_name_means_its_innermost_declaration) {
    ptx_module *module = read_text(uses[_i].text);
    const ptx_operand *name = ptx_statement_operand(last_instruction(module), 0);
    const ptx_symbol *symbol = ptx_operand_symbol(name);
    ck_assert_uint_eq(ptx_statement_location(module, ptx_symbol_statement(symbol)).line,
                      uses[_i].line);
    ck_assert_int_eq(ptx_symbol_kind_of(symbol) == PTX_SYMBOL_UNDECLARED, uses[_i].line == 0);
    ck_assert_uint_eq(ptx_operand_index(name), uses[_i].index);
    ptx_module_free(module);
}
END_TEST

static const struct {
    const char *text;
    bool collides;
} pairs[] = {
    {KERNEL(".reg .b32 t, t;"), true},
    {KERNEL(".reg .b32 %r19;"), true},
    {KERNEL(".reg .b32 %r20;"), false},
    {KERNEL(".reg .b32 %r<2>;"), true},
    {KERNEL(".reg .b32 %r;"), false},
    {KERNEL(".reg .b32 t9, t1, t7, t<2>;"), true},
    {KERNEL(".reg .b32 t01, t<2>;"), false},
    {KERNEL("{ .reg .b32 %r1; }"), false},
    {KERNEL("%r1: ret;"), false},
    {KERNEL("same: same: ret;"), true},
    {HEADER ".entry k(.param .b32 a) { .reg .b32 a; }", true},
};

START_TEST(collisions_are_left_for_the_validator) {
    ptx_module *module = read_text(pairs[_i].text);
    ck_assert_int_eq(ptx_validate(module, NULL, NULL),
                     pairs[_i].collides ? PTX_ERROR_INVALID : PTX_OK);
    ptx_module_free(module);
}
END_TEST

START_TEST(a_register_is_found_among_many_ranges_that_hide_each_other) {
    enum {
        DEPTH = 200
    };
    static char text[DEPTH * 64];
    int sizes[DEPTH];
    char *at = append_text(text, KERNEL_START);
    for (int i = 0; i < DEPTH; i++) {
        sizes[i] = DEPTH - i + i * 7 % 5;
        at += snprintf(at, 32, "{ .reg .b32 t<%d>;\n", sizes[i]);
    }
    for (int i = 0; i < DEPTH; i++)
        at += snprintf(at, 32, "mov.b32 t%d, 0;", i);
    memset(at, '}', DEPTH + 1);
    ptx_module *module = read_text(text);
    for (int i = 0; i < DEPTH; i++) {
        int innermost = DEPTH - 1;
        while (sizes[innermost] <= i)
            innermost--;
        const ptx_operand *name =
            ptx_statement_operand(nth_in_body(module, PTX_STATEMENT_INSTRUCTION, i), 0);
        ck_assert_int_eq(
            ptx_statement_location(module, ptx_symbol_statement(ptx_operand_symbol(name))).line,
            9 + innermost);
    }
    ptx_module_free(module);
}
END_TEST

START_TEST(a_range_of_branch_targets_is_spelled_out) {
    ptx_module *module = read_text(KERNEL("ways: .branchtargets L<2>; L0: L1: ret;"));
    const ptx_statement *table = nth_in_body(module, PTX_STATEMENT_DIRECTIVE, 0);
    ck_assert_uint_eq(ptx_statement_operand_count(table), 3);
    ck_assert_int_eq(ptx_symbol_kind_of(ptx_statement_symbol(table)), PTX_SYMBOL_BRANCH_TARGETS);
    ck_assert_ptr_eq(ptx_symbol_statement(ptx_operand_symbol(ptx_statement_operand(table, 2))),
                     nth_in_body(module, PTX_STATEMENT_LABEL, 1));
    ptx_module_free(module);
}
END_TEST

START_TEST(sections_can_name_any_declaration) {
    static const ptx_symbol_kind expected[] = {PTX_SYMBOL_LABEL,    PTX_SYMBOL_VARIABLE,
                                               PTX_SYMBOL_FUNCTION, PTX_SYMBOL_LABEL,
                                               PTX_SYMBOL_SECTION,  PTX_SYMBOL_UNDECLARED};
    ptx_module *module =
        read_text(HEADER ".section .debug_info { .b64 begin .b64 depot .b64 k .b32 own "
                         ".b32 .debug_abbrev .b64 absent own: }\n"
                         ".entry k() { .local .b8 depot[8]; begin: ret; }");
    const ptx_statement *datum = ptx_module_statements(module);
    while (ptx_statement_directive(datum) != PTX_DIRECTIVE_B64)
        datum = ptx_statement_next(datum);
    for (int i = 0; i < COUNT(expected); i++, datum = ptx_statement_next(datum))
        ck_assert_int_eq(ptx_symbol_kind_of(ptx_operand_symbol(ptx_statement_operand(datum, 0))),
                         expected[i]);
    ptx_module_free(module);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, a_name_means_its_innermost_declaration, 0, COUNT(uses));
    tcase_add_loop_test(tests, collisions_are_left_for_the_validator, 0, COUNT(pairs));
    tcase_add_test(tests, a_register_is_found_among_many_ranges_that_hide_each_other);
    tcase_add_test(tests, a_range_of_branch_targets_is_spelled_out);
    tcase_add_test(tests, sections_can_name_any_declaration);
    return "names";
}
