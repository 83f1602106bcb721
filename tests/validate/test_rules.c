/* Runs cases/NAME.cases. Each holds many modules, with what they must report beside them:
 *
 *     === what the case shows [sm_80 -c 9.2]    the options are --arch, -c and --max-version
 *     call f;  // error call-count at call: some words of its message, help or notes
 *
 * A module must report exactly what its comments say, on those lines and at that text. One that
 * has no .version and no .target gets a header. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static const char *const topics[] = {"header",    "names",    "variables",  "initializers",
                                     "functions", "calls",    "directives", "debug",
                                     "limits",    "tolerated"};

typedef struct test_case {
    char title[200];
    char text[4096];
    ptx_validate_options options;
} test_case;

static void read_options(test_case *c) {
    char words[sizeof c->title] = "";
    c->options = (ptx_validate_options)PTX_INIT(ptx_validate_options);
    (void)sscanf(c->title, "%*[^[][%199[^]]", words);
    for (const char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
        if (strcmp(word, "-c") == 0)
            c->options.relocatable = true;
        else if (ptx_target_named(word))
            c->options.arch = ptx_target_named(word);
        else
            c->options.max_version = PTX_ISA(word[0] - '0', word[2] - '0');
    }
}

/* False at the end of the file. */
static bool read_case(FILE *file, test_case *c) {
    if (!fgets(c->title, sizeof c->title, file))
        return false;
    char body[sizeof c->text - 100];
    size_t length = 0;
    for (int next = getc(file); next != EOF; next = getc(file)) {
        if (next == '=' && length && body[length - 1] == '\n') {
            (void)ungetc(next, file);
            break;
        }
        ck_assert(length + 1 < sizeof body);
        body[length++] = (char)next;
    }
    body[length] = '\0';
    bool has_header = strstr(body, ".version") || strstr(body, ".target");
    (void)snprintf(c->text, sizeof c->text, "%s%s",
                   has_header ? "" : ".version 9.0\n.target sm_90\n.address_size 64\n", body);
    read_options(c);
    return true;
}

static bool mentions(const ptx_diagnostic *found, const char *words) {
    bool any = strstr(found->message, words) || (found->help && strstr(found->help, words));
    for (size_t i = 0; i < found->note_count; i++)
        any |= strstr(found->notes[i]->message, words) != NULL;
    return any;
}

/* Whether the line that a diagnostic points at has a comment that asks for it. */
static bool is_expected(const char *text, const ptx_diagnostic *found) {
    const char *place = text + found->location.offset;
    const char *comment = strstr(place, "// ");
    char severity[16] = "";
    char code[40] = "";
    char at[40] = "";
    char words[200] = "";
    if (!comment || comment > place + strcspn(place, "\n") ||
        sscanf(comment, "// %15s %39s at %39[^:\n]: %199[^\n]", severity, code, at, words) < 3)
        return false;
    return strcmp(severity, found->severity == PTX_SEVERITY_ERROR ? "error" : "warning") == 0 &&
           strcmp(code, found->code) == 0 && strncmp(place, at, strlen(at)) == 0 &&
           mentions(found, words);
}

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

static bool holds(const test_case *c) {
    ptx_diagnostics *list = new_diagnostics();
    ptx_module *module = NULL;
    (void)ptx_read(c->text, strlen(c->text), NULL, list, &module);
    ptx_status status = ptx_validate(module, &c->options, list);
    size_t errors = count_of(c->text, "// error ");
    bool is_right = status == (errors ? PTX_ERROR_INVALID : PTX_OK) &&
                    status == ptx_validate(module, &c->options, NULL) &&
                    ptx_diagnostics_count(list) == errors + count_of(c->text, "// warning ");
    for (size_t i = 0; i < ptx_diagnostics_count(list); i++)
        is_right &= is_expected(c->text, ptx_diagnostics_at(list, i));
    if (!is_right) {
        (void)fputs(c->title, stderr);
        (void)ptx_diagnostics_print(list, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    }
    ptx_module_free(module);
    ptx_diagnostics_free(list);
    return is_right;
}

static ptx_status validate_with(const ptx_allocator *allocator, const void *context) {
    const test_case *c = context;
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    ptx_diagnostics *list = NULL;
    ptx_module *module = NULL;
    ptx_status status = ptx_diagnostics_new(allocator, &list);
    if (status == PTX_OK)
        status = ptx_read(c->text, strlen(c->text), &options, list, &module);
    if (status != PTX_ERROR_MEMORY)
        status = ptx_validate(module, &c->options, list);
    ptx_module_free(module);
    ptx_diagnostics_free(list);
    return status;
}

static FILE *open_topic(int index) {
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/%s.cases", CASES_FOLDER, topics[index]);
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "cannot open %s", path);
    return file;
}

START_TEST(each_case_reports_what_it_says) {
    FILE *file = open_topic(_i);
    int cases = 0;
    int failures = 0;
    for (test_case c; read_case(file, &c); cases++)
        failures += !holds(&c);
    (void)fclose(file);
    ck_assert_int_gt(cases, 0);
    ck_assert_msg(!failures, "%d of the cases in %s fail", failures, topics[_i]);
}

START_TEST(each_case_survives_failed_allocations) {
    FILE *file = open_topic(_i);
    for (test_case c; read_case(file, &c);)
        fail_each_allocation(validate_with, &c);
    (void)fclose(file);
}

START_TEST(a_byte_order_mark_is_an_error_only_for_a_named_gpu) {
    ptx_module *module = read_text("\xEF\xBB\xBF" HEADER);
    ptx_diagnostics *list = new_diagnostics();
    ptx_validate_options options = PTX_INIT(ptx_validate_options);
    ck_assert_int_eq(ptx_validate(module, &options, list), PTX_OK);
    ck_assert_int_eq(find_diagnostic(list, "byte-order-mark")->severity, PTX_SEVERITY_WARNING);
    options.arch = PTX_SM_80;
    ck_assert_int_eq(ptx_validate(module, &options, NULL), PTX_ERROR_INVALID);
    ptx_diagnostics_free(list);
    ptx_module_free(module);
}

START_TEST(bad_arguments_are_refused) {
    ptx_module *module = read_text(HEADER);
    ptx_validate_options unsized = {0};
    ptx_validate_options unknown_gpu = {.size = sizeof unknown_gpu, .arch = (ptx_target)999};
    ck_assert_int_eq(ptx_validate(NULL, NULL, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_validate(module, &unsized, NULL), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_validate(module, &unknown_gpu, NULL), PTX_ERROR_ARGUMENT);
    ptx_module_free(module);
}

/* Each function calls the one before it, and only the first has the shared memory. */
START_TEST(a_long_chain_of_calls_is_followed) {
    enum {
        LENGTH = 50000
    };
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    (void)fputs(HEADER ".func f0 { .shared .b8 tile[49153]; ret; }\n", out);
    for (int i = 1; i <= LENGTH; i++)
        (void)fprintf(out, ".%s f%d { call f%d; ret; }\n", i < LENGTH ? "func" : "entry", i, i - 1);
    (void)fclose(out);
    ptx_module *module = read_text(text);
    ptx_diagnostics *list = new_diagnostics();
    ck_assert_int_eq(ptx_validate(module, NULL, list), PTX_ERROR_INVALID);
    ck_assert_str_eq(find_diagnostic(list, "shared-size")->function, "f50000");
    ptx_diagnostics_free(list);
    ptx_module_free(module);
    free(text);
}

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, each_case_reports_what_it_says, 0, COUNT(topics));
    tcase_add_loop_test(tests, each_case_survives_failed_allocations, 0, COUNT(topics));
    tcase_add_test(tests, a_byte_order_mark_is_an_error_only_for_a_named_gpu);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, a_long_chain_of_calls_is_followed);
    return "rules";
}
