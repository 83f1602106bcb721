/* The advice that comes with an error in an instruction. */
#include "harness.h"

#include <string.h>

#define KERNEL(body)                                                                               \
    HEADER ".shared .b32 cell;\n"                                                                  \
           ".entry k() { .reg .b32 r; .reg .b64 d; .reg .b16 h; .reg .f32 f; .reg .pred p;\n" body \
           " }\n"

/* The help must contain its text, and the caret stands at the column. */
static const struct {
    const char *text;
    uint32_t column;
    const char *help;
} cases[] = {
    {KERNEL("mul.s32 r, r, r;"), 4, "mul.lo.s32"},
    {KERNEL("ld.f16 h, [d];"), 3, "use .b16, .u16 or .s16"},
    {KERNEL("atom.add.s64 d, [d], d;"), 9, ".u64"},
    {KERNEL("@p add.sat.f64 d, d, d;"), 7, "write add.f64"},
    {KERNEL("fma.f32 f, f, f, f;"), 1, "add .rn, .rz, .rm or .rp"},
    {KERNEL("cvt.rn.f64.f32 d, f;"), 1, "cvt.f64.f32"},
    {KERNEL("shfl.down.b32 r, r, 1, 31, -1;"), 28, "with .sync"},
    {KERNEL("add.f32 f, f, 2;"), 15, "write 2.0"},
    {KERNEL("mov.f32 f, 0x3f800000;"), 12, "write 0f3F800000"},
    {KERNEL("add.u32 r, r, d;"), 15, "declare it .b32"},
    {KERNEL("ld.global.u32 r, d;"), 18, "write [d]"},
    {KERNEL("ld.global.u32 r, [cell];"), 18, ".shared"},
    {KERNEL("add.u32 r, %tid.x, 1;"), 12, "mov"},
    {KERNEL("elect.sync r|p, -1;"), 1, "write .target sm_90"},
};

START_TEST(the_help_names_the_fix) {
    ptx_module *module = read_text(cases[_i].text);
    ptx_diagnostics *list = new_diagnostics();
    ck_assert_int_eq(ptx_validate(module, NULL, list), PTX_ERROR_INVALID);
    ck_assert_uint_eq(ptx_diagnostics_count(list), 1);
    const ptx_diagnostic *error = ptx_diagnostics_at(list, 0);
    ck_assert_uint_eq(error->location.line, 6);
    ck_assert_uint_eq(error->location.column, cases[_i].column);
    ck_assert_ptr_nonnull(error->help);
    ck_assert_msg(strstr(error->help, cases[_i].help), "the help is: %s", error->help);
    ptx_diagnostics_free(list);
    ptx_module_free(module);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, the_help_names_the_fix, 0, COUNT(cases));
    return "instruction messages";
}
