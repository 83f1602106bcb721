/* Files as people save them, other kinds of file, and the limits. */
#include "reading.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static const char *const savings[] = {
    ".version 8.0\r\n.target sm_80\r\n// note \r\n/* a\r\n b */\r\n.entry k() {\r\n\tret;\r\n}\r\n",
    "\xEF\xBB\xBF.version 8.0\n.target sm_80\n// note\n/* a\n b */\n.entry k() {\nret;\n}",
    "\n\n\f.version\t8.0 .target\tsm_80\n// note\t\n/* a\n b */ .entry k{ret;}\n\n\x1a",
};

START_TEST(any_way_of_saving_reads_alike) {
    char *text = render_text(savings[_i], PTX_STYLE_READABLE);
    ck_assert_str_eq(
        text, ".version 8.0\n.target sm_80\n// note\n/* a\n b */\n.entry k()\n{\n    ret;\n}\n");
    ptx_string_free(text);
}
END_TEST

START_TEST(comments_need_not_be_ascii) {
    reading result = read_string(HEADER "// caf\xC3\xA9\n// na\xC3\xAFve\n");
    ck_assert_int_eq(result.status, PTX_OK);
    ck_assert_uint_eq(ptx_diagnostics_count(result.diagnostics), 1);
    ck_assert_uint_eq(find_diagnostic(result.diagnostics, "non-ascii-comment")->location.column, 7);
    free_reading(&result);
}
END_TEST

START_TEST(a_comment_that_runs_past_a_carriage_return_gets_a_warning) {
    reading result = read_string(HEADER "// note\r.global .u32 hidden;\r");
    ck_assert_ptr_null(ptx_module_find_symbol(result.module, "hidden"));
    ck_assert_int_eq(find_diagnostic(result.diagnostics, "bad-character")->severity,
                     PTX_SEVERITY_WARNING);
    free_reading(&result);
}
END_TEST

START_TEST(a_length_may_include_the_terminator_unless_it_is_exact) {
    ptx_module *module = NULL;
    ck_assert_int_eq(ptx_read(HEADER, sizeof HEADER, NULL, NULL, &module), PTX_OK);
    ptx_module_free(module);
    reading result = read_bytes(HEADER, sizeof HEADER);
    ck_assert_str_eq(only_error(&result)->code, "bad-character");
    free_reading(&result);
}
END_TEST

static const struct {
    const char *bytes;
    size_t length;
    const char *cause;
} strangers[] = {
    {BYTES(""), "empty"},
    {BYTES(" \n"), "empty"},
    {BYTES("// nothing\n"), "comments"},
    {BYTES("\xFF\xFE.\0v\0e\0r\0"), "UTF-16"},
    {BYTES(".\0v\0e\0r\0"), "UTF-16"},
    {BYTES("\0.\0v\0e\0r"), "UTF-16"},
    {BYTES("\177ELF\2\1\1\x33\7\0\0"), "cubin"},
    {BYTES("\x50\xED\x55\xBA\1\0\x10\0"), "fatbin"},
    {BYTES("\x89PNG\r\n\x1a\n\0\0"), "binary"},
    {BYTES("#include <cstdio>\n__global__ void k() {}\n"), "CUDA C++"},
    {BYTES("; ModuleID = 'k'\ndefine void @k() { ret void }\n"), "LLVM IR"},
};

START_TEST(other_files_get_one_message_that_names_them) {
    reading result = read_bytes(strangers[_i].bytes, strangers[_i].length);
    ck_assert_int_eq(ptx_validate(result.module, NULL, result.diagnostics), PTX_ERROR_INVALID);
    ck_assert_str_eq(only_error(&result)->code, "not-ptx");
    ck_assert_ptr_nonnull(strstr(only_error(&result)->message, strangers[_i].cause));
    free_reading(&result);
}
END_TEST

static const struct {
    const char *start, *open, *middle, *close, *end;
    size_t limit;
} nestings[] = {
    {KERNEL_START, "{ .reg .b32 t;", "ret;", "}", "}", PTX_MAX_NESTING},
    {KERNEL_START "mov.b32 %r1, ", "(", "1", ")", "; }", PTX_MAX_NESTING},
    {KERNEL_START "mov.b32 %r1, ", "~", "1", "", "; }", PTX_MAX_NESTING},
    {HEADER ".global .u32 a[1] = ", "{", "1", "}", ";", PTX_MAX_INITIALIZER_NESTING},
};

static void *read_at_and_over_limit(void *row) {
    int i = *(int *)row;
    for (size_t over = 0; over < 2; over++) {
        char *text = nested_text(nestings[i].start, nestings[i].open, nestings[i].middle,
                                 nestings[i].close, nestings[i].end, nestings[i].limit + over);
        reading result = read_string(text);
        if (over)
            ck_assert_str_eq(only_error(&result)->code, "input-limit");
        else
            ptx_string_free(render_text(text, PTX_STYLE_READABLE));
        (void)ptx_validate(result.module, NULL, NULL);
        free_reading(&result);
        free(text);
    }
    return NULL;
}

START_TEST(nesting_is_limited_and_needs_little_stack) {
    pthread_attr_t small;
    pthread_t thread;
    int row = _i;
    ck_assert_int_eq(pthread_attr_init(&small), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&small, (size_t)256 * 1024), 0);
    ck_assert_int_eq(pthread_create(&thread, &small, read_at_and_over_limit, &row), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&small);
}
END_TEST

static reading read_path(const char *path) {
    reading result = {.diagnostics = new_diagnostics()};
    result.status = ptx_read_file(path, NULL, result.diagnostics, &result.module);
    return result;
}

START_TEST(a_file_gives_its_name_and_is_refused_unread_if_too_large) {
    char path[] = "reading-XXXXXX";
    int file = mkstemp(path);
    ck_assert_int_gt(write(file, BYTES(HEADER "bogus")), 0);
    close(file);
    reading small = read_path(path);
    ck_assert_int_eq(truncate(path, (off_t)PTX_MAX_INPUT_BYTES + 1), 0);
    reading large = read_path(path);
    unlink(path);
    ck_assert_str_eq(only_error(&small)->location.file, path);
    ck_assert_str_eq(only_error(&large)->code, "input-limit");
    free_reading(&small);
    free_reading(&large);
}
END_TEST

#ifndef _WIN32 /* Where a pipe has no path. */
static void *write_long_module(void *descriptor) {
    FILE *stream = fdopen(*(int *)descriptor, "w");
    char *text = nested_text(HEADER, "// padding\n", ".global .u32 last;", "", "", 40000);
    (void)fputs(text, stream);
    (void)fclose(stream);
    free(text);
    return NULL;
}

START_TEST(a_pipe_is_read_to_its_end) {
    int ends[2];
    char path[32];
    pthread_t writer;
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(pthread_create(&writer, NULL, write_long_module, &ends[1]), 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    reading result = read_path(path);
    ck_assert_ptr_nonnull(ptx_module_find_symbol(result.module, "last"));
    pthread_join(writer, NULL);
    close(ends[0]);
    free_reading(&result);
}
END_TEST
#endif

START_TEST(what_cannot_be_read_gives_no_module) {
    ptx_module *module = NULL;
    ck_assert_int_eq(ptx_read_file("no such file", NULL, NULL, &module), PTX_ERROR_IO);
    ck_assert_int_eq(errno, ENOENT);
    ck_assert_int_eq(ptx_read_file(".", NULL, NULL, &module), PTX_ERROR_IO);
    ck_assert(errno == EISDIR || errno == EACCES); /* The latter is Windows's. */
    ck_assert_int_eq(ptx_read(NULL, 1, NULL, NULL, &module), PTX_ERROR_ARGUMENT);
    ck_assert_int_eq(ptx_read("", 0, &(ptx_read_options){0}, NULL, &module), PTX_ERROR_ARGUMENT);
    ck_assert_ptr_null(module);
}
END_TEST

static ptx_status read_and_render(const ptx_allocator *allocator, const void *text) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    options.file_name = "name.ptx";
    ptx_diagnostics *list = NULL;
    ptx_module *module = NULL;
    char *rendered = NULL;
    ptx_status status = ptx_diagnostics_new(allocator, &list);
    if (status == PTX_OK)
        status = ptx_read(text, strlen(text), &options, list, &module);
    if (status == PTX_OK)
        status = ptx_render_string(module, PTX_STYLE_READABLE, NULL, &rendered);
    ptx_string_free(rendered);
    ptx_module_free(module);
    ptx_diagnostics_free(list);
    return status;
}

/* Padding moves the ends of the arena's chunks, so that different steps are the ones to fail. */
START_TEST(any_allocation_may_fail) {
    for (size_t padding = 0; padding < 2048; padding += 3) {
        char *text = nested_text("", "        ", every_construct, "",
                                 _i ? KERNEL(".reg .x y; z;") : "", padding);
        fail_each_allocation(read_and_render, text);
        free(text);
    }
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, any_way_of_saving_reads_alike, 0, COUNT(savings));
    tcase_add_test(tests, comments_need_not_be_ascii);
    tcase_add_test(tests, a_comment_that_runs_past_a_carriage_return_gets_a_warning);
    tcase_add_test(tests, a_length_may_include_the_terminator_unless_it_is_exact);
    tcase_add_loop_test(tests, other_files_get_one_message_that_names_them, 0, COUNT(strangers));
    tcase_add_loop_test(tests, nesting_is_limited_and_needs_little_stack, 0, COUNT(nestings));
    tcase_add_test(tests, a_file_gives_its_name_and_is_refused_unread_if_too_large);
#ifndef _WIN32
    tcase_add_test(tests, a_pipe_is_read_to_its_end);
#endif
    tcase_add_test(tests, what_cannot_be_read_gives_no_module);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 2);
    return "input";
}
