#include "harness.h"

#include <stdlib.h>
#include <string.h>

ptx_diagnostics *new_diagnostics(void) {
    ptx_diagnostics *list = NULL;
    ck_assert_int_eq(ptx_diagnostics_new(NULL, &list), PTX_OK);
    return list;
}

ptx_module *read_text(const char *text) {
    ptx_diagnostics *list = new_diagnostics();
    ptx_module *module = NULL;
    if (ptx_read(text, strlen(text), NULL, list, &module) != PTX_OK) {
        (void)ptx_diagnostics_print(list, PTX_PRINT_TEXT, ptx_file_writer(stderr));
        ck_abort_msg("the text does not read");
    }
    ptx_diagnostics_free(list);
    return module;
}

/* With no assertions, since several threads call these. */
FILE *open_text(void) {
    return tmpfile();
}

char *close_text(FILE *stream) {
    size_t length = (size_t)ftell(stream);
    char *text = calloc(length + 1, 1);
    rewind(stream);
    if (fread(text, 1, length, stream) != length || fclose(stream) != 0)
        abort();
    return text;
}

char *append_text(char *to, const char *text) {
    size_t length = strlen(text);
    return (char *)memcpy(to, text, length + 1) + length;
}

const ptx_diagnostic *find_diagnostic(const ptx_diagnostics *list, const char *code) {
    for (size_t i = 0; i < ptx_diagnostics_count(list); i++)
        if (strcmp(ptx_diagnostics_at(list, i)->code, code) == 0)
            return ptx_diagnostics_at(list, i);
    return NULL;
}

typedef struct ledger {
    size_t calls;
    size_t failing_call;
    size_t live_bytes;
} ledger;

static void *allocate_or_fail(void *context, size_t size) {
    ledger *counts = context;
    if (counts->calls++ == counts->failing_call)
        return NULL;
    counts->live_bytes += size;
    return malloc(size);
}

static void release_counted(void *context, void *block, size_t size) {
    ((ledger *)context)->live_bytes -= size;
    free(block);
}

void fail_each_allocation(ptx_status (*work)(const ptx_allocator *allocator, const void *context),
                          const void *context) {
    for (size_t failing = 0;; failing++) {
        ledger counts = {.failing_call = failing};
        ptx_allocator allocator = {allocate_or_fail, release_counted, &counts};
        ptx_status status = work(&allocator, context);
        ck_assert_msg(counts.live_bytes == 0, "failing allocation %zu leaks", failing);
        if (counts.calls <= failing) {
            ck_assert_uint_gt(failing, 0);
            ck_assert_int_ne(status, PTX_ERROR_MEMORY);
            return;
        }
        ck_assert_msg(status == PTX_ERROR_MEMORY, "failing allocation %zu gives: %s", failing,
                      ptx_status_message(status));
    }
}

int main(void) {
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 0);
    Suite *suite = suite_create(test_suite(tests));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
