/* The CPU device as part of another program. CI runs this under TSan too. */
#include "harness.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* `mixed` uses most of what a launch allocates for, and ends in a race on data[1]. */
static const char text[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 v);\n"
    ".extern .func (.param .b64 r) malloc(.param .b64 n);\n"
    ".global .b8 format[] = {37, 100, 32, 0};\n"
    ".func (.reg .b32 r) twice(.reg .b32 x) { .local .b32 l; st.local.b32 [l], x; ld.local.b32 r, "
    "[l]; add.u32 r, r, x; }\n"
    ".entry mixed(.param .u64 data) {\n"
    "  .reg .pred p; .reg .b32 t, b, v; .reg .b64 g, d; .local .b32 value; .shared .align 16 .b32 "
    "s[4];\n"
    "  .param .b64 first, second; .param .b32 count;\n"
    "  ld.param.u64 g, [data]; mov.u32 t, %tid.x; mov.u32 b, %ctaid.x; call (v), twice, (t);\n"
    "  atom.acq_rel.gpu.add.u32 v, [g], v; bar.sync 0; setp.ne.u32 p, t, 0; @p ret;\n"
    "  cp.async.ca.shared.global [s], [g+16], 16; cp.async.wait_all;\n"
    "  st.param.b64 [first], 64; call (second), malloc, (first);\n"
    "  st.local.b32 [value], b; cvta.global.u64 d, format; st.param.b64 [first], d;\n"
    "  cvta.local.u64 d, value; st.param.b64 [second], d; call (count), vprintf, (first, second);\n"
    "  add.u32 b, b, 1; st.u32 [g+4], b; }\n"
    ".entry third(.param .u64 data) { .reg .b64 g; .reg .f32 x;\n"
    "  ld.param.u64 g, [data]; ld.f32 x, [g]; div.rn.f32 x, x, 3.0; st.f32 [g], x; }\n"
    ".entry wild(.param .u64 data) { .reg .b64 g; ld.param.u64 g, [data]; st.u32 [g], 1; }\n"
    ".entry endless(.param .u64 data) { .reg .b32 i; mov.u32 i, 0; again: add.u32 i, i, 1; bra "
    "again; }\n";

typedef struct session {
    ptx_cpu_options options;
    ptx_diagnostics *found;
    ptx_device *device;
    ptx_program *program;
    _Alignas(16) uint32_t data[8];
    char printed[1024];
    uint64_t threads_profiled;
} session;

static bool print(void *context, const char *bytes, size_t length) {
    strncat(((session *)context)->printed, bytes, length);
    return true;
}

static ptx_status start(session *s) {
    ptx_module *module = read_text(text);
    s->found = new_diagnostics();
    s->options.size = sizeof s->options;
    s->options.output = (ptx_writer){print, s};
    s->options.context = s;
    ptx_status status = ptx_device_open_cpu(&s->options, s->found, &s->device);
    if (status == PTX_OK)
        status = ptx_load(s->device, module, s->found, &s->program);
    ptx_module_free(module);
    return status == PTX_OK ? ptx_cpu_map(s->device, s->data, sizeof s->data, s->found) : status;
}

static ptx_status launch_on(session *s, const char *kernel, uint32_t blocks, uint32_t threads,
                            const void *data) {
    ptx_launch_config config = {sizeof config, .grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
    ptx_device_address address = (uintptr_t)data;
    ptx_argument argument = PTX_ARGUMENT(address);
    return ptx_launch(s->program, kernel, &config, &argument, 1, s->found);
}

static void finish(session *s) {
    ptx_program_free(s->program);
    ptx_device_free(s->device);
    ptx_diagnostics_free(s->found);
}

START_TEST(output_and_findings_do_not_depend_on_the_jobs) {
    static const ptx_lint_switch quiet = {"data-race", false};
    session s = {.options = {.jobs = (unsigned)_i, .switches = &quiet, .switch_count = 1}};
    char expected[sizeof s.printed] = "";
    ck_assert_int_eq(start(&s), PTX_OK);
    ck_assert_int_eq(launch_on(&s, "mixed", 200, 64, s.data), PTX_OK);
    for (int i = 0; i < 200; i++)
        sprintf(expected + strlen(expected), "%d ", i);
    ck_assert_str_eq(s.printed, expected);
    ck_assert_uint_eq(s.data[0], 200 * 63 * 64);
    finish(&s);
}
END_TEST

START_TEST(a_race_lets_the_kernel_run_on) {
    session s = {.options.unchecked = _i};
    ck_assert_int_eq(start(&s), PTX_OK);
    ck_assert_int_eq(launch_on(&s, "mixed", 2, 64, s.data), _i ? PTX_OK : PTX_ERROR_FINDINGS);
    ck_assert_uint_eq(ptx_diagnostics_count(s.found), !_i);
    ck_assert_uint_eq(s.data[0], 2 * 63 * 64);
    finish(&s);
}
END_TEST

START_TEST(the_hosts_memory_is_out_of_reach_and_the_device_survives) {
    session s = {.options.unchecked = _i};
    uint32_t *private = calloc(1, sizeof *private);
    ck_assert_int_eq(start(&s), PTX_OK);
    ck_assert_int_eq(launch_on(&s, "wild", 1, 1, private), PTX_ERROR_DRIVER);
    ck_assert_int_ne(launch_on(&s, "wild", 1, 1, s.printed), PTX_OK);
    ck_assert(!*private && !*s.printed);
    /* A heap as low as that of Windows has addresses that pass for shared or local ones. */
    ck_assert(
        find_diagnostic(s.found, (uintptr_t) private >> 32 ? "out-of-bounds" : "address-space"));
    ck_assert_int_eq(launch_on(&s, "wild", 1, 1, s.data), PTX_OK);
    ck_assert_uint_eq(s.data[0], 1);
    ck_assert_int_eq(ptx_cpu_map(s.device, s.data + 1, 4, NULL), PTX_ERROR_ARGUMENT);
    free(private);
    finish(&s);
}
END_TEST

START_TEST(a_fault_does_not_point_at_a_declaration_of_another_program) {
    session s = {0};
    ptx_module *module =
        read_text(".version 8.0\n.target sm_90\n.address_size 64\n"
                  ".entry lend(.param .u64 data) { .global .u32 own; .reg .b64 g, d;\n"
                  "  ld.param.u64 g, [data]; cvta.global.u64 d, own; st.u64 [g], d; }");
    ck_assert_int_eq(start(&s), PTX_OK);
    session lender = {.found = s.found};
    ck_assert_int_eq(ptx_load(s.device, module, s.found, &lender.program), PTX_OK);
    ptx_module_free(module);
    ck_assert_int_eq(launch_on(&lender, "lend", 1, 1, s.data), PTX_OK);
    const char *own = NULL;
    memcpy((void *)&own, s.data, sizeof own);

    ck_assert_int_ne(launch_on(&s, "wild", 1, 1, own + 4), PTX_OK);
    const ptx_diagnostic *fault = find_diagnostic(s.found, "out-of-bounds");
    ck_assert(strstr(fault->message, "own+4"));
    ck_assert_uint_eq(fault->note_count, 0);

    ptx_program_free(lender.program);
    ptx_diagnostics_clear(s.found);
    ck_assert_int_ne(launch_on(&s, "wild", 1, 1, own), PTX_OK);
    fault = find_diagnostic(s.found, "out-of-bounds");
    ck_assert(strstr(fault->message, "a module's memory of 4 bytes, which has been freed"));
    finish(&s);
}
END_TEST

START_TEST(the_floating_point_environment_is_neither_used_nor_changed) {
    session s = {.data = {0x3F800000}};
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    ck_assert_int_eq(start(&s), PTX_OK);
    ck_assert_int_eq(launch_on(&s, "third", 1, 1, s.data), PTX_OK);
    ck_assert(fegetround() == FE_DOWNWARD && !fetestexcept(FE_ALL_EXCEPT));
    fesetround(FE_TONEAREST);
    ck_assert_uint_eq(s.data[0], 0x3EAAAAAB);
    finish(&s);
}
END_TEST

static bool stop(void *context, const ptx_progress *progress) {
    (void)context;
    return progress->blocks != 3;
}

START_TEST(a_launch_can_be_stopped) {
    session s = {.options.on_progress = stop};
    ck_assert_int_eq(start(&s), PTX_OK);
    ck_assert_int_eq(launch_on(&s, "endless", 3, 32, NULL), PTX_ERROR_DRIVER);
    ck_assert_str_eq(find_diagnostic(s.found, "interrupted")->function, "endless");
    finish(&s);
}
END_TEST

static void count_threads(void *context, const ptx_instruction_profile *profile) {
    ((session *)context)->threads_profiled += profile->threads;
}

static ptx_status run_mixed(const ptx_allocator *allocator, const void *is_profiled) {
    session s = {.options = {.allocator = allocator,
                             .jobs = 1,
                             .on_profile = is_profiled ? count_threads : NULL}};
    ptx_status status = start(&s);
    if (status == PTX_OK)
        status = launch_on(&s, "mixed", 2, 64, s.data);
    ck_assert(status == PTX_ERROR_MEMORY ||
              (status == PTX_ERROR_FINDINGS && !is_profiled == !s.threads_profiled));
    finish(&s);
    return status;
}

START_TEST(any_allocation_may_fail) {
    fail_each_allocation(run_mixed, _i ? "" : NULL);
}
END_TEST

static void *launch_often(void *context) {
    const session *s = context;
    session own = {.program = s->program};
    for (int i = 0; i < 20; i++)
        launch_on(&own, "mixed", 1, 64, s->data);
    return NULL;
}

START_TEST(threads_share_a_device) {
    session s = {0};
    pthread_t threads[3];
    ck_assert_int_eq(start(&s), PTX_OK);
    for (int i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, launch_often, &s);
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_eq(s.data[0], 3 * 20 * 63 * 64);
    finish(&s);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, output_and_findings_do_not_depend_on_the_jobs, 1, 5);
    tcase_add_loop_test(tests, a_race_lets_the_kernel_run_on, 0, 2);
    tcase_add_loop_test(tests, the_hosts_memory_is_out_of_reach_and_the_device_survives, 0, 2);
    tcase_add_test(tests, the_floating_point_environment_is_neither_used_nor_changed);
    tcase_add_test(tests, a_fault_does_not_point_at_a_declaration_of_another_program);
    tcase_add_test(tests, a_launch_can_be_stopped);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 2);
    tcase_add_test(tests, threads_share_a_device);
    return "cpu";
}
