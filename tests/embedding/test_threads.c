/* Threads, on modules of their own and on one that they share. CI runs this under TSan too. */
#include "pipeline.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 4,
    ROUNDS = 20
};

typedef struct job {
    pthread_t thread;
    const ptx_module *shared;
    char *(*work)(const ptx_module *shared);
    const char *expected;
    int agreements;
} job;

static char *read_or_share(const ptx_module *shared) {
    return transcript(shared, sample);
}

static char *build(const ptx_module *shared) {
    ptx_module *module = NULL;
    ptx_builder *b = NULL;
    (void)ptx_module_new(NULL, &module);
    (void)ptx_builder_new(module, NULL, NULL, &b);
    ptx_edit_copy(b, shared, (const char *const[]){"half"}, 1);
    ptx_begin_entry(b, "built");
    ptx_value x = ptx_new_parameter(b, PTX_F32, "x");
    ptx_emit_text(b, "fma.rn.f32 %0, %0, 0.5, %0;", &x, 1);
    ptx_end_function(b);
    char *text = ptx_builder_finish(b) == PTX_OK ? transcript(module, NULL) : strdup("failed");
    ptx_module_free(module);
    return text;
}

static void *repeat(void *context) {
    job *mine = context;
    for (int round = 0; round < ROUNDS; round++) {
        char *text = mine->work(mine->shared);
        mine->agreements += strcmp(text, mine->expected) == 0;
        free(text);
    }
    return NULL;
}

static void assert_threads_agree(char *(*work)(const ptx_module *), const ptx_module *shared) {
    char *expected = work(shared);
    ck_assert_ptr_nonnull(strstr(expected, "end: success"));
    job jobs[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (job){.shared = shared, .work = work, .expected = expected};
        ck_assert_int_eq(pthread_create(&jobs[i].thread, NULL, repeat, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(jobs[i].thread, NULL);
        ck_assert_int_eq(jobs[i].agreements, ROUNDS);
    }
    free(expected);
}

START_TEST(threads_read_modules_of_their_own) {
    assert_threads_agree(read_or_share, NULL);
}
END_TEST

START_TEST(threads_share_a_const_module) {
    ptx_module *module = read_text(sample);
    assert_threads_agree(read_or_share, module);
    ptx_module_free(module);
}
END_TEST

START_TEST(threads_build_and_copy_from_a_const_module) {
    ptx_module *module = read_text(sample);
    assert_threads_agree(build, module);
    ptx_module_free(module);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_test(tests, threads_read_modules_of_their_own);
    tcase_add_test(tests, threads_share_a_const_module);
    tcase_add_test(tests, threads_build_and_copy_from_a_const_module);
    return "threads";
}
