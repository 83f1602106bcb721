/* The lowest header of a module, and the statements that force it. */
#include "harness.h"

/* The header is deliberately higher than the bodies need. They begin on line 5. */
#define KERNEL(body)                                                                               \
    ".version 9.0\n.target sm_120\n.address_size 64\n"                                             \
    ".entry k() { .reg .b32 r; .reg .b16 h; .reg .f32 f; .reg .pred p;\n" body "}\n"

static const struct {
    const char *text;
    ptx_target at_least;
    ptx_isa_version version;
    ptx_target target;
    uint32_t version_line;
    uint32_t target_line;
} cases[] = {
    {KERNEL("ret;\n"), 0, PTX_ISA(2, 3), PTX_SM_10, 3, 0},
    {KERNEL("ret;\ncvt.rn.bf16.f32 h, f;\n"), 0, PTX_ISA(7, 0), PTX_SM_80, 6, 6},
    {KERNEL("popc.b32 r, r;\nld.shared::cta.u32 r, [r];\n"), PTX_SM_75, PTX_ISA(7, 8), PTX_SM_75, 6,
     0},
    {KERNEL("mov.u32 r, %clusterid.x;\n"), 0, PTX_ISA(7, 8), PTX_SM_90, 5, 5},
    {KERNEL("wgmma.fence.sync.aligned;\n"), 0, PTX_ISA(8, 0), PTX_SM_90A, 5, 5},
    {KERNEL("ret;\n"), PTX_SM_89, PTX_ISA(7, 8), PTX_SM_89, 0, 0},
};

START_TEST(the_lowest_header_is_found_with_its_causes) {
    ptx_module *module = read_text(cases[_i].text);
    ptx_requirements found = PTX_INIT(ptx_requirements);
    ck_assert_int_eq(ptx_find_requirements(module, cases[_i].at_least, NULL, &found), PTX_OK);
    ck_assert_uint_eq(found.version, cases[_i].version);
    ck_assert_str_eq(ptx_target_name(found.target), ptx_target_name(cases[_i].target));
    ck_assert_uint_eq(ptx_statement_location(module, found.version_cause).line,
                      cases[_i].version_line);
    ck_assert_uint_eq(ptx_statement_location(module, found.target_cause).line,
                      cases[_i].target_line);
    ptx_module_free(module);
}
END_TEST

static const char *const impossible[] = {
    KERNEL("wgmma.fence.sync.aligned;\ntcgen05.fence::before_thread_sync;\n"),
    KERNEL("vote.all.pred p, p;\ncvt.rn.bf16.f32 h, f;\n"),
};

START_TEST(features_that_no_header_has_together_are_both_named) {
    ptx_module *module = read_text(impossible[_i]);
    ptx_diagnostics *list = new_diagnostics();
    ptx_requirements found = PTX_INIT(ptx_requirements);
    ck_assert_int_eq(ptx_find_requirements(module, 0, list, &found), PTX_ERROR_INVALID);
    const ptx_diagnostic *conflict = find_diagnostic(list, "no-common-target");
    ck_assert_ptr_nonnull(conflict);
    ck_assert_uint_eq(conflict->location.line, 6);
    ck_assert_uint_eq(conflict->note_count, 1);
    ck_assert_uint_eq(conflict->notes[0]->location.line, 5);
    ptx_diagnostics_free(list);
    ptx_module_free(module);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, the_lowest_header_is_found_with_its_causes, 0, COUNT(cases));
    tcase_add_loop_test(tests, features_that_no_header_has_together_are_both_named, 0,
                        COUNT(impossible));
    return "requirements";
}
