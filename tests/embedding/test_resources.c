/* A host with little stack, or no memory left. */
#include "pipeline.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    STACK_BYTES = 256 * 1024
};

#define KERNEL HEADER ".entry k() { .reg .b32 r; .reg .pred p;\n"

/* before, open x depth, middle, close x depth, after. */
static const struct shape {
    const char *before, *open, *middle, *close, *after;
    int depth;
    bool reads;
} shapes[] = {
    {KERNEL, "{", "ret;", "}", "}", PTX_MAX_NESTING - 1, true},
    {KERNEL, "{", "ret;", "}", "}", PTX_MAX_NESTING * 10, false},
    {KERNEL, "{ l: add.s32 r, r, 1;", "", "@p bra l; }", "}", PTX_MAX_NESTING - 1, true},
    {KERNEL "mov.b32 r, ", "(", "1", "+1)", "; }", 9000, true},
    {KERNEL "mov.b32 r, ", "(", "1", ")", "; }", PTX_MAX_NESTING * 10, false},
    {KERNEL "mov.b32 r, ", "- ~", "1", "", "; }", PTX_MAX_NESTING * 10, false},
    {KERNEL "mov.b32 r, ", "1 ? 1 : (", "1", ")", "; }", PTX_MAX_NESTING * 10, false},
    {KERNEL "mov.b32 r, ", "{", "r", "}", "; }", PTX_MAX_NESTING * 10, false},
    {KERNEL "ld.u32 r, ", "[r, ", "r", "]", "; }", PTX_MAX_NESTING * 10, false},
    {HEADER ".global .u8 a[1] = ", "{", "1", "}", ";", PTX_MAX_INITIALIZER_NESTING - 1, true},
    {HEADER ".global .u8 a[1] = ", "{", "1", "}", ";", PTX_MAX_NESTING * 10, false},
    {HEADER, ".func f() {", "", "}", "", PTX_MAX_NESTING, false},
};

static char *spell_out(const struct shape *shape) {
    FILE *out = open_text();
    (void)fputs(shape->before, out);
    for (int i = 0; i < shape->depth; i++)
        (void)fputs(shape->open, out);
    (void)fputs(shape->middle, out);
    for (int i = 0; i < shape->depth; i++)
        (void)fputs(shape->close, out);
    (void)fputs(shape->after, out);
    return close_text(out);
}

static void *transcribe(void *text) {
    return transcript(NULL, text);
}

START_TEST(deep_input_is_safe_on_a_small_stack) {
    char *text = spell_out(&shapes[_i]);
    pthread_attr_t attributes;
    pthread_t thread;
    void *written = NULL;
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, transcribe, text), 0);
    pthread_join(thread, &written);
    pthread_attr_destroy(&attributes);
    ck_assert_int_eq(strncmp(written, "success", strlen("success")) == 0, shapes[_i].reads);
    ck_assert_ptr_nonnull(strstr(written, "end: success"));
    free(written);
    free(text);
}
END_TEST

static ptx_status use_sample(const ptx_allocator *allocator, const void *out) {
    return use_text(sample, allocator, (FILE *)out);
}

START_TEST(each_allocation_of_the_whole_pipeline_may_fail) {
    FILE *out = tmpfile();
    fail_each_allocation(use_sample, out);
    (void)fclose(out);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, deep_input_is_safe_on_a_small_stack, 0, COUNT(shapes));
    tcase_add_test(tests, each_allocation_of_the_whole_pipeline_may_fail);
    return "resources";
}
