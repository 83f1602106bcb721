#include "harness.h"
#include "support/diagnostics.h"
#include "support/output.h"

#include <stdlib.h>

static ptx_diagnostics *list;
static ptx_diagnostic *first;

/* An error on `bad`, in a line of k.ptx. */
static void set_up(void) {
    list = new_diagnostics();
    ck_assert(ptxi_diagnostics_admit(list, PTX_SEVERITY_ERROR));
    first = ptxi_diagnostics_append(list);
    *first = (ptx_diagnostic){.severity = PTX_SEVERITY_ERROR,
                              .code = "syntax",
                              .message = "wrong",
                              .location = {"k.ptx", NULL, 15, 5, 100, 3},
                              .excerpt = "mov bad;",
                              .excerpt_column = 1};
}

static void tear_down(void) {
    ptx_diagnostics_free(list);
}

static const char *printed(ptx_print_format format) {
    static char *text;
    FILE *stream = open_text();
    ck_assert_int_eq(ptx_diagnostics_print(list, format, ptx_file_writer(stream)), PTX_OK);
    free(text);
    return text = close_text(stream);
}

static void add_everything(void) {
    ptx_diagnostic *note = ptxi_diagnostics_append_note(list, first);
    note->message = "declared here";
    note->location = (ptx_location){.file = "k.ptx", .line = 10, .column = 2};
    first->source = (ptx_location){.file = "k.cu", .line = 7};
    first->function = "k";
    first->help = "mend it";
}

START_TEST(text_has_the_caret_the_notes_the_source_and_the_help) {
    add_everything();
    ck_assert_str_eq(printed(PTX_PRINT_TEXT), "k.ptx:15:5: error: wrong [syntax]\n"
                                              "   15 | mov bad;\n"
                                              "      |     ^~~\n"
                                              "k.cu:7: note: compiled from this line\n"
                                              "k.ptx:10:2: note: declared here\n"
                                              "help: mend it\n");
}
END_TEST

START_TEST(json_has_the_same) {
    add_everything();
    ck_assert_str_eq(
        printed(PTX_PRINT_JSON),
        "[{\"severity\": \"error\", \"code\": \"syntax\", \"file\": \"k.ptx\", \"line\": 15, "
        "\"column\": 5, \"offset\": 100, \"length\": 3, \"function\": \"k\", "
        "\"message\": \"wrong\", \"notes\": [{\"file\": \"k.ptx\", \"line\": 10, \"column\": 2, "
        "\"message\": \"declared here\"}], \"help\": \"mend it\", "
        "\"source\": {\"file\": \"k.cu\", \"line\": 7, \"column\": 0}}]");
}
END_TEST

static const char *const quoted[][2] = {
    {"\ta\tbad", "|     a   bad\n      |         ^~~\n"},
    {"\xC3\xA9 bad", "| \xC3\xA9 bad\n      |   ^~~\n"},
    {"\xE4\xB8\xAD bad", "| \xE4\xB8\xAD bad\n      |    ^~~\n"},
    {"e\xCC\x81 bad", "| e\xCC\x81 bad\n      |   ^~~\n"},
    {"\033[2J bad", "| <U+001B>[2J bad\n      |             ^~~\n"},
    {"\xE2\x80\xAE bad", "| <U+202E> bad\n      |          ^~~\n"},
    {"\xFF\xC3 bad", "| <FF><C3> bad\n      |          ^~~\n"},
};

START_TEST(the_caret_stays_under_its_word) {
    first->excerpt = quoted[_i][0];
    first->location.column = (uint32_t)(strstr(first->excerpt, "bad") - first->excerpt) + 1;
    ck_assert_str_eq(strchr(printed(PTX_PRINT_TEXT), '|'), quoted[_i][1]);
}
END_TEST

START_TEST(part_of_a_long_line_and_a_place_at_its_end) {
    first->excerpt_column = 500;
    first->location = (ptx_location){"k.ptx", NULL, 1234567, 508, 0, 9};
    ck_assert_str_eq(strchr(printed(PTX_PRINT_TEXT), '\n'), "\n1234567 | ...mov bad;\n"
                                                            "        |            ^\n");
}
END_TEST

START_TEST(built_code_has_its_tag_or_its_function) {
    first->excerpt = NULL;
    first->function = "k";
    first->location = (ptx_location){.file = "gen.c", .line = 3, .tag = "load\nx"};
    ck_assert_str_eq(printed(PTX_PRINT_TEXT), "gen.c:3: load<U+000A>x: error: wrong [syntax]\n");
    first->location = (ptx_location){0};
    ck_assert_str_eq(printed(PTX_PRINT_TEXT), "error: wrong [syntax]\nnote: in function k\n");
}
END_TEST

START_TEST(colour_marks_the_severity) {
    ck_assert_ptr_nonnull(strstr(printed(PTX_PRINT_COLORED), "\033[1;31merror:\033[0m "));
}
END_TEST

START_TEST(those_over_the_limit_are_counted) {
    ptx_diagnostics_set_limit(list, 1);
    ck_assert(!ptxi_diagnostics_admit(list, PTX_SEVERITY_ERROR));
    ck_assert(!ptxi_diagnostics_admit(list, PTX_SEVERITY_ERROR));
    ck_assert_str_eq(strstr(printed(PTX_PRINT_TEXT), "note"),
                     "note: 2 more diagnostics are over the limit\n");
}
END_TEST

static const char *const strings[][2] = {
    {NULL, "null"},
    {"a\"\\\n\t", "\"a\\\"\\\\\\n\\u0009\""},
    {"\xF0\x9F\x98\x80", "\"\xF0\x9F\x98\x80\""},
    {"\xC0\x80", "\"\\ufffd\\ufffd\""},                       /* Overlong. */
    {"\xED\xA0\x80", "\"\\ufffd\\ufffd\\ufffd\""},            /* A surrogate. */
    {"\xF4\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\""}, /* Past U+10FFFF. */
    {"\xE4\xB8", "\"\\ufffd\\ufffd\""},                       /* Cut short. */
};

START_TEST(json_strings_are_valid_whatever_the_bytes) {
    ptxi_collector collector;
    char *text = NULL;
    ptx_status status =
        ptx_print_json_string(strings[_i][0], ptxi_collector_start(&collector, NULL));
    ck_assert_int_eq(ptxi_collector_finish(&collector, status, NULL, &text), PTX_OK);
    ck_assert_str_eq(text, strings[_i][1]);
    ptx_string_free(text);
}
END_TEST

START_TEST(a_writer_that_fails_is_reported) {
    ptx_writer broken = ptx_file_writer(NULL);
    const ptx_diagnostics *lists[] = {NULL, list};
    ck_assert_int_eq(ptx_diagnostics_print(list, PTX_PRINT_TEXT, broken), PTX_ERROR_IO);
    ck_assert_int_eq(ptx_print_sarif(lists, 2, broken), PTX_ERROR_IO);
    ck_assert_int_eq(ptx_print_sarif(NULL, 1, broken), PTX_ERROR_ARGUMENT);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, text_has_the_caret_the_notes_the_source_and_the_help);
    tcase_add_test(tests, json_has_the_same);
    tcase_add_loop_test(tests, the_caret_stays_under_its_word, 0, COUNT(quoted));
    tcase_add_test(tests, part_of_a_long_line_and_a_place_at_its_end);
    tcase_add_test(tests, built_code_has_its_tag_or_its_function);
    tcase_add_test(tests, colour_marks_the_severity);
    tcase_add_test(tests, those_over_the_limit_are_counted);
    tcase_add_loop_test(tests, json_strings_are_valid_whatever_the_bytes, 0, COUNT(strings));
    tcase_add_test(tests, a_writer_that_fails_is_reported);
    return "print";
}
