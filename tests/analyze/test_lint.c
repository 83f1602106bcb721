/* ptx_lint as a whole: switches, summaries, limits and failures. test_rules.c has the rules. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

#define BEGIN                                                                                      \
    ".entry k(.param .u64 data) .reqntid 64 {\n.reg .pred p; .reg .b32 t, r<9999>; .reg .b64 g, "  \
    "d;\n"                                                                                         \
    "ld.param.u64 g, [data]; mov.u32 t, %tid.x; setp.eq.u32 p, t, 0;\n"

static ptx_kernel_summary summary;

static void keep(void *context, const ptx_kernel_summary *kernel) {
    (void)context;
    summary = *kernel;
}

/* How many findings of one rule a text has. */
static int count_of(const char *code, const char *text, const ptx_lint_switch *switches,
                    size_t switch_count) {
    ptx_module *module = read_text(text);
    ptx_diagnostics *list = new_diagnostics();
    ptx_lint_options options = {sizeof options, switches, switch_count, keep, NULL};
    ck_assert_int_eq(ptx_lint(module, &options, list), PTX_OK);
    int count = 0;
    for (size_t i = 0; i < ptx_diagnostics_count(list); i++)
        count += strcmp(ptx_diagnostics_at(list, i)->code, code) == 0;
    ptx_diagnostics_free(list);
    ptx_module_free(module);
    return count;
}

static int divergent_barriers(const char *text) {
    return count_of("divergent-barrier", text, NULL, 0);
}

START_TEST(switches_apply_in_order) {
    const char *text = HEADER BEGIN "@p bar.sync 0; }";
    const ptx_lint_switch switches[] = {{"all", false}, {"divergent-barrier", true}, {"all", true}};
    ck_assert_int_eq(count_of("divergent-barrier", text, switches, 1), 0);
    ck_assert_int_eq(count_of("divergent-barrier", text, switches, 2), 1);
    ck_assert_int_eq(count_of("unused-symbol", text, NULL, 0), 0);
    ck_assert_int_eq(count_of("unused-symbol", text, switches, 3), 2);
}
END_TEST

START_TEST(bad_arguments_are_refused) {
    ptx_module *module = read_text(HEADER);
    ptx_lint_options options = PTX_INIT(ptx_lint_options);
    options.switch_count = 1;
    ck_assert_int_eq(ptx_lint(module, &options, NULL), PTX_ERROR_ARGUMENT);
    options.switches = &(ptx_lint_switch){"syntax", false};
    ck_assert_int_eq(ptx_lint(module, &options, NULL), PTX_ERROR_NOT_FOUND);
    ck_assert_int_eq(ptx_lint(NULL, NULL, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_lint(module, NULL, NULL), PTX_OK);
    ptx_module_free(module);
}
END_TEST

START_TEST(comments_switch_a_line_or_a_function) {
    ck_assert_int_eq(divergent_barriers(HEADER BEGIN
                                        "@p bar.sync 0; // ptx-lint: disable divergent-barrier\n"
                                        "@p bar.sync 0; }"),
                     1);
    ck_assert_int_eq(divergent_barriers(HEADER BEGIN "/* ptx-lint: disable async-wait, all */\n"
                                                     "// One warp.\n@p bar.sync 0; }"),
                     0);
    ck_assert_int_eq(divergent_barriers(HEADER BEGIN "@p bar.sync 0; // ptx-lint: disable "
                                                     "async-wait but not divergent-barrier\n}"),
                     1);
    ck_assert_int_eq(divergent_barriers(HEADER "// ptx-lint: disable all\n" BEGIN "@p bar.sync 0;\n"
                                               "@p bar.sync 0; // ptx-lint: enable all\n}"),
                     1);
    ck_assert_int_eq(count_of("unused-symbol",
                              HEADER ".global .u32 a; // ptx-lint: enable unused-symbol\n"
                                     ".global .u32 b;\n",
                              NULL, 0),
                     1);
}
END_TEST

START_TEST(the_summary_counts_what_it_cannot_tell_apart) {
    divergent_barriers(HEADER ".func f() { .shared .u32 more[8]; st.shared.u32 [more], 0; }\n" BEGIN
                              ".shared .u32 own[4]; call f;\n"
                              "bar.sync 0; bar.sync 1; @p bar.sync 0; @p bar.sync 2, 32;\n"
                              "mad.wide.u32 d, t, 4, g; ld.global.u32 r1, [d];\n"
                              "mad.wide.u32 d, t, 64, g; ld.global.u32 r2, [d];\n"
                              "mad.wide.u32 d, r1, 4, g; st.u32 [d], r2; st.u32 [g], t; }");
    ck_assert_uint_eq(summary.barriers, 4);
    ck_assert_uint_eq(summary.safe_barriers, 2);
    ck_assert_uint_eq(summary.divergent_barriers, 1);
    ck_assert_uint_eq(summary.global_accesses, 4);
    ck_assert_uint_eq(summary.coalesced_accesses, 2);
    ck_assert_uint_eq(summary.uncoalesced_accesses, 1);
    ck_assert_uint_eq(summary.shared_bytes, 48);
    ck_assert_uint_eq(summary.register_pressure, 6);
}
END_TEST

/* A kernel of each part in turn, `count` times over, with the count for each # in it. The caller
 * frees it. */
static char *repeated(int count, const char *const *parts) {
    FILE *out = open_text();
    (void)fputs(HEADER BEGIN, out);
    for (; *parts; parts++)
        for (int i = 0; i < count; i++)
            for (const char *c = *parts; *c; c++)
                (void)(*c == '#' ? fprintf(out, "%d", i) : fputc(*c, out));
    (void)fputs("}", out);
    return close_text(out);
}

START_TEST(a_rule_reports_a_function_only_so_often) {
    char *text = repeated(40, (const char *[]){"@p bar.sync 0;\n", NULL});
    ck_assert_int_eq(divergent_barriers(text), 20);
    ck_assert_uint_eq(summary.divergent_barriers, 40);
    ck_assert_int_eq(count_of("excessive-barriers", text, NULL, 0), 0);
    ck_assert_int_eq(count_of("excessive-barriers", text, &(ptx_lint_switch){"all", true}, 1), 1);
    free(text);
}
END_TEST

START_TEST(a_function_too_tangled_to_follow_says_so) {
    const char *parts[] = {"mov.u32 r#, t;\n", "@p bra L#; L#:\n", "st.u32 [g], r#;\n", NULL};
    char *small = repeated(100, parts);
    char *large = repeated(2500, parts);
    ck_assert_int_eq(count_of("analysis-limit", small, NULL, 0), 0);
    ck_assert_int_eq(count_of("analysis-limit", large, NULL, 0), 1);
    free(small);
    free(large);
}
END_TEST

START_TEST(recursion_and_invalid_code_are_survived) {
    ck_assert_int_eq(divergent_barriers(HEADER ".func f() { bar.sync 0; call f; }\n"
                                               ".func broken() { add.u32 x; bra y; }\n" BEGIN
                                               "call broken; @p call f; }"),
                     1);
}
END_TEST

START_TEST(empty_lists_refer_to_nothing) {
    const char *text = HEADER ".global .texref t = {}; .func f() {} .entry k() { call f, (); }";
    ck_assert_int_eq(count_of("unused-symbol", text, &(ptx_lint_switch){"all", true}, 1), 1);
}
END_TEST

static ptx_status read_and_lint(const ptx_allocator *allocator, const void *text) {
    ptx_read_options reading = PTX_INIT(ptx_read_options);
    reading.allocator = allocator;
    ptx_lint_options options = {sizeof options, &(ptx_lint_switch){"all", true}, 1, keep, NULL};
    ptx_module *module = NULL;
    ptx_diagnostics *list = NULL;
    ptx_status status = ptx_diagnostics_new(allocator, &list);
    if (status == PTX_OK)
        status = ptx_read(text, strlen(text), &reading, list, &module);
    if (status == PTX_OK)
        status = ptx_lint(module, &options, list);
    ck_assert(status != PTX_OK || find_diagnostic(list, "async-wait"));
    ptx_module_free(module);
    ptx_diagnostics_free(list);
    return status;
}

/* Each size moves the ends of the arena's chunks to other passes. */
START_TEST(any_allocation_may_fail) {
    const char *part =
        "{ .shared .align 16 .b8 s[16]; L#: cp.async.ca.shared.global [s], [g], 16;\n"
        "ld.shared.u32 r1, [s]; add.u32 r2, r2, r1; bar.sync 0; @p bra L#;\n"
        "mov.u32 r3, s; mad.lo.u32 r3, t, 2, r3; st.shared.u32 [r3], r2; }\n";
    for (int count = 1; count < 20; count += 1 + count / 2) {
        char *text = repeated(count, (const char *[]){part, NULL});
        fail_each_allocation(read_and_lint, text);
        free(text);
    }
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, switches_apply_in_order);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, comments_switch_a_line_or_a_function);
    tcase_add_test(tests, the_summary_counts_what_it_cannot_tell_apart);
    tcase_add_test(tests, a_rule_reports_a_function_only_so_often);
    tcase_add_test(tests, a_function_too_tangled_to_follow_says_so);
    tcase_add_test(tests, recursion_and_invalid_code_are_survived);
    tcase_add_test(tests, empty_lists_refer_to_nothing);
    tcase_add_test(tests, any_allocation_may_fail);
    return "lint";
}
