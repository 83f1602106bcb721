/* Runs the cases in cases/CODE.txt. Each is a faulty kernel and its quiet twin, written as a diff:
 *
 *   == name      begins a case
 *   -text        is only in the faulty kernel, and +text only in its twin
 *   ^text        stands before the kernel, and .reqntid or .maxntid after its parameters
 *   // here      marks the line of the finding, and // cause that of one of its notes
 *
 * A case with no `// here` is one kernel, which must be quiet. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROOM = 16 * 1024
};

static const char header[] = ".version 8.6\n.target sm_90a\n.address_size 64\n";
static const char parameters[] = ".visible .entry k(.param .u64 data, .param .u32 count)\n";
static const char prologue[] =
    "{ .reg .pred p, q; .reg .b32 t, n, i, a, v, w, x, y; .reg .b64 g, d, e; .reg .f32 f<4>;\n"
    "ld.param.u64 g, [data]; cvta.to.global.u64 g, g; ld.param.u32 n, [count]; mov.u32 t, "
    "%tid.x;\n";

typedef enum part {
    BEFORE,
    DIRECTIVES,
    BODY
} part;

typedef struct source {
    char text[ROOM];
    size_t length;
} source;

static void append(source *to, const char *text, size_t length) {
    ck_assert_uint_lt(to->length + length, ROOM);
    memcpy(to->text + to->length, text, length);
    to->text[to->length += length] = '\0';
}

static part part_of(const char *line) {
    if (*line == '^')
        return BEFORE;
    return strncmp(line, ".reqntid", 8) == 0 || strncmp(line, ".maxntid", 8) == 0 ? DIRECTIVES
                                                                                  : BODY;
}

static void append_part(source *to, const char *lines, char side, part wanted) {
    for (const char *end = NULL; *lines && strncmp(lines, "==", 2) != 0; lines = end + 1) {
        end = strchr(lines, '\n');
        const char *line = lines + (*lines == side);
        if ((line == lines && strchr("+-", *line)) || part_of(line) != wanted)
            continue;
        line += wanted == BEFORE;
        append(to, line, (size_t)(end + 1 - line));
    }
}

static void assemble(source *to, const char *lines, char side) {
    to->length = 0;
    append(to, header, strlen(header));
    append_part(to, lines, side, BEFORE);
    append(to, parameters, strlen(parameters));
    append_part(to, lines, side, DIRECTIVES);
    append(to, prologue, strlen(prologue));
    append_part(to, lines, side, BODY);
    append(to, "ret; }\n", 7);
}

static uint32_t marked_line(const source *in, const char *mark) {
    const char *at = strstr(in->text, mark);
    uint32_t line = 1;
    for (const char *c = in->text; at && c < at; c++)
        line += *c == '\n';
    return at ? line : 0;
}

static bool has_note_at(const ptx_diagnostic *diagnostic, uint32_t line) {
    for (size_t i = 0; i < diagnostic->note_count; i++)
        if (diagnostic->notes[i]->location.line == line)
            return true;
    return !line;
}

/* Says what is wrong on standard error, so that one run shows every case that fails. */
static bool holds(const source *kernel, const char *code, bool is_faulty) {
    ptx_module *module = read_text(kernel->text);
    ptx_diagnostics *list = new_diagnostics();
    ptx_lint_options options = PTX_INIT(ptx_lint_options);
    options.switches = &(ptx_lint_switch){code, true};
    options.switch_count = 1;
    bool is_right = ptx_validate(module, NULL, list) == PTX_OK;
    ck_assert_int_eq(ptx_lint(module, &options, list), PTX_OK);
    bool is_found = false;
    for (size_t i = 0; i < ptx_diagnostics_count(list); i++) {
        const ptx_diagnostic *d = ptx_diagnostics_at(list, i);
        bool is_own = strcmp(d->code, code) == 0;
        is_found |= is_own && d->location.line == marked_line(kernel, "// here") &&
                    has_note_at(d, marked_line(kernel, "// cause"));
        is_right &= is_own ? is_faulty : d->severity == PTX_SEVERITY_NOTE;
    }
    is_right &= is_found == is_faulty;
    if (!is_right)
        ptx_diagnostics_print(list, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    ptx_diagnostics_free(list);
    ptx_module_free(module);
    return is_right;
}

static bool case_holds(const char *title, const char *code) {
    static source kernel;
    const char *lines = strchr(title, '\n') + 1;
    assemble(&kernel, lines, '-');
    bool is_right = !marked_line(&kernel, "// here") || holds(&kernel, code, true);
    assemble(&kernel, lines, '+');
    bool is_quiet = holds(&kernel, code, false);
    if (!is_right || !is_quiet)
        (void)fprintf(stderr, "%s %s: %.*s", code, is_right ? "is not quiet" : "is not found",
                      (int)(lines - title), title);
    return is_right && is_quiet;
}

START_TEST(each_rule_finds_its_faults_and_is_quiet_on_their_twins) {
    static source cases;
    char path[100];
    const char *code = ptx_lint_rule_at((size_t)_i);
    (void)snprintf(path, sizeof path, "cases/%s.txt", code);
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "%s is missing", path);
    cases.text[fread(cases.text, 1, ROOM - 1, file)] = '\0';
    ck_assert(feof(file) && fclose(file) == 0);
    int failures = 0;
    ck_assert_ptr_nonnull(strstr(cases.text, "// here"));
    for (const char *title = strstr(cases.text, "== "); title; title = strstr(title + 1, "== "))
        failures += !case_holds(title, code);
    ck_assert_int_eq(failures, 0);
}
END_TEST

const char *test_suite(TCase *tests) {
    int rules = 0; /* analysis-limit, the last, takes more than a small kernel. */
    while (strcmp(ptx_lint_rule_at((size_t)rules), "analysis-limit") != 0)
        rules++;
    tcase_add_loop_test(tests, each_rule_finds_its_faults_and_is_quiet_on_their_twins, 0, rules);
    return "lint rules";
}
