/* Runs the files in cases/. Their format is in cases/README.md. */
#include "harness.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

typedef struct header {
    ptx_isa_version version;
    ptx_target target;
} header;

static const struct {
    ptx_isa_version version;
    unsigned sm;
    const char *text;
} prelude[] = {
    {PTX_ISA(2, 3), 0, ".address_size 64"},
    {0, 0, ".global .align 128 .b8 gvar[256]; .const .align 16 .b8 cvar[64]; .func fn { ret; }"},
    {PTX_ISA(1, 5), 0, ".global .texref tex0; .global .surfref surf0;"},
    {0, 0, ".entry k"},
    {PTX_ISA(1, 4), 0, "(.param .u64 kparam)"},
    {0, 0,
     "{ .shared .align 128 .b8 svar[256]; .local .align 16 .b8 lvar[64]; .reg .pred %p<300>;"
     ".reg .b8 %rb<300>; .reg .b16 %rs<300>; .reg .b32 %r<300>; .reg .b64 %rd<300>;"
     ".reg .u8 %ub<300>; .reg .u16 %us<300>; .reg .u32 %u<300>; .reg .u64 %ud<300>;"
     ".reg .s8 %sb<300>; .reg .s16 %ss<300>; .reg .s32 %s<300>; .reg .s64 %sd<300>;"
     ".reg .f16 %h<300>; .reg .f32 %f<300>; .reg .v2 .b32 %rpair<300>; .reg .v4 .b32 %rquad<300>;"
     ".reg .v2 .f32 %fpair<300>; .reg .v4 .f32 %fquad<300>;"},
    {0, 13, ".reg .f64 %fd<300>;"},
    {PTX_ISA(4, 2), 53, ".reg .f16x2 %hh<300>;"},
    {PTX_ISA(8, 3), 70, ".reg .b128 %rq<300>;"},
};

enum {
    CASE_LINE = 4
};

static char *module_around(header at, const char *line) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    (void)fprintf(out, ".version %u.%u\n.target %s\n", PTX_ISA_MAJOR(at.version),
                  PTX_ISA_MINOR(at.version), ptx_target_name(at.target));
    for (int i = 0; i < COUNT(prelude); i++)
        if (at.version >= prelude[i].version && ptx_target_number(at.target) >= prelude[i].sm)
            (void)fprintf(out, "%s ", prelude[i].text);
    (void)fprintf(out, "\n%s\ndone: exit; }\n", line);
    (void)fclose(out);
    return text;
}

static const ptx_diagnostic *first_error(const ptx_diagnostics *list) {
    for (size_t i = 0; i < ptx_diagnostics_count(list); i++)
        if (ptx_diagnostics_at(list, i)->severity == PTX_SEVERITY_ERROR)
            return ptx_diagnostics_at(list, i);
    return NULL;
}

static bool case_holds(header at, const char *expected, const char *line) {
    char *text = module_around(at, line);
    ptx_diagnostics *list = new_diagnostics();
    ptx_module *module = NULL;
    if (ptx_read(text, strlen(text), NULL, list, &module) == PTX_OK)
        (void)ptx_validate(module, NULL, list);
    const ptx_diagnostic *error = first_error(list);
    bool holds = strcmp(expected, error ? error->code : "ok") == 0 &&
                 (!error || error->location.line == CASE_LINE);
    if (!holds)
        (void)fprintf(stderr, "wanted %s: %s\n  got %s: %s\n", expected, line,
                      error ? error->code : "ok", error ? error->message : "");
    ptx_module_free(module);
    ptx_diagnostics_free(list);
    free(text);
    return holds;
}

static header parse_header(char *text) {
    unsigned major = (unsigned)strtoul(text, &text, 10);
    unsigned minor = (unsigned)strtoul(text + 1, &text, 10);
    header at = {PTX_ISA(major, minor), ptx_target_named(text + strspn(text, " "))};
    ck_assert_msg(at.target, "no such target:%s", text);
    return at;
}

static glob_t files;

START_TEST(every_case_in_the_file_holds) {
    FILE *file = fopen(files.gl_pathv[_i], "r");
    ck_assert_ptr_nonnull(file);
    header at = {0};
    int count = 0;
    int failed = 0;
    char line[8192];
    while (fgets(line, sizeof line, file)) {
        char *rest = NULL;
        line[strcspn(line, "\n")] = '\0';
        const char *word = strtok_r(line, " ", &rest);
        if (!word || word[0] == '#')
            continue;
        if (strcmp(word, "header") == 0) {
            at = parse_header(rest);
            continue;
        }
        ck_assert_msg(at.target, "a header line must come first");
        failed += !case_holds(at, word, rest + strspn(rest, " "));
        count++;
    }
    (void)fclose(file);
    ck_assert_msg(count && !failed, "%s: %d of %d cases fail", files.gl_pathv[_i], failed, count);
}
END_TEST

START_TEST(there_are_cases) {
    ck_assert_uint_gt(files.gl_pathc, 0);
}
END_TEST

const char *test_suite(TCase *tests) {
    (void)glob(CASES_FOLDER "/*.txt", 0, NULL, &files);
    tcase_add_test(tests, there_are_cases);
    tcase_add_loop_test(tests, every_case_in_the_file_holds, 0, (int)files.gl_pathc);
    return "instruction cases";
}
