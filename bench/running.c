/* Runs kernels on the CPU device, beside the same work in plain C: running KERNELS.PTX */
#include "timing.h"

#include <ptx/ptx.h>

#include <stdlib.h>
#include <string.h>

enum {
    MOST = 1 << 22,
    BLOCK = 256,
    SIDE = 512
};

static float in[MOST], out[MOST], expected[MOST];
static uint16_t halves[2][SIDE][SIDE];
static ptx_module *module;

/* ---- The baselines ---- */

static bool square(void *unused) {
    (void)unused;
    for (size_t i = 0; i < MOST; i++)
        expected[i] = in[i] * in[i] + 1;
    return true;
}

static bool reduce(void *unused) {
    (void)unused;
    for (size_t block = 0; block < MOST / BLOCK; block++) {
        float sum = 0;
        for (size_t i = 0; i < BLOCK; i++)
            sum += in[block * BLOCK + i];
        expected[block] = sum;
    }
    return true;
}

static bool gemm(void *unused) {
    (void)unused;
    for (size_t cell = 0; cell < (size_t)SIDE * SIDE; cell++) {
        float sum = 0;
        for (size_t k = 0; k < SIDE; k++)
            sum += in[cell / SIDE * SIDE + k] * in[(SIDE + cell % SIDE) * SIDE + k];
        expected[cell] = sum;
    }
    return true;
}

/* ---- Launches ---- */

typedef struct job {
    const char *title, *kernel;
    bool (*baseline)(void *unused);
    void *input;
    uint32_t n, blocks, threads;
    size_t results;
} job;

typedef struct runner {
    job job;
    ptx_device *device;
    ptx_program *program;
    size_t bytes, most_bytes; /* That the device has taken. */
} runner;

static void *take(void *context, size_t size) {
    runner *r = context;
    r->bytes += size;
    r->most_bytes = r->bytes > r->most_bytes ? r->bytes : r->most_bytes;
    return malloc(size);
}

static void give_back(void *context, void *block, size_t size) {
    ((runner *)context)->bytes -= size;
    free(block);
}

static bool start(runner *r, job work, bool is_checked, unsigned threads) {
    ptx_allocator counting = {take, give_back, r};
    ptx_cpu_options options = PTX_INIT(ptx_cpu_options);
    options.unchecked = !is_checked;
    options.jobs = threads;
    options.allocator = &counting;
    *r = (runner){.job = work};
    return ptx_device_open_cpu(&options, NULL, &r->device) == PTX_OK &&
           ptx_cpu_map(r->device, work.input, work.input == in ? sizeof in : sizeof halves, NULL) ==
               PTX_OK &&
           ptx_cpu_map(r->device, out, sizeof out, NULL) == PTX_OK &&
           ptx_load(r->device, module, NULL, &r->program) == PTX_OK;
}

static void stop(runner *runners, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ptx_program_free(runners[i].program);
        ptx_device_free(runners[i].device);
    }
}

static bool launch(void *context) {
    const runner *r = context;
    ptx_device_address from = (uintptr_t)r->job.input;
    ptx_device_address to = (uintptr_t)out;
    ptx_argument arguments[] = {PTX_ARGUMENT(from), PTX_ARGUMENT(to), PTX_ARGUMENT(r->job.n)};
    ptx_launch_config config = {
        .size = sizeof config, .grid = {r->job.blocks, 1, 1}, .block = {r->job.threads, 1, 1}};
    return ptx_launch(r->program, r->job.kernel, &config, arguments, 3, NULL) == PTX_OK;
}

/* ---- What is measured ---- */

static bool against_c(job work) {
    runner r[4] = {0};
    contender times[5] = {{.work = work.baseline}};
    bool is_right = true;
    for (unsigned i = 0; i < 4; i++) {
        is_right &= start(&r[i], work, i % 2, 1 + i / 2);
        times[i + 1] = (contender){launch, &r[i], .is_elapsed = true};
    }
    memset(out, 0, sizeof out);
    is_right = is_right && race(times, 5) &&
               !memcmp((void *)out, (void *)expected, work.results * sizeof *out);
    printf("%-14s C %5.1f ms; unchecked %5.1f ms, checked %6.1f ms; two threads give %.2fx and "
           "%.2fx\n",
           work.title, times[0].seconds * 1e3, times[1].seconds * 1e3, times[2].seconds * 1e3,
           times[1].seconds / times[3].seconds, times[2].seconds / times[4].seconds);
    stop(r, 4);
    return is_right;
}

static bool against_a_tenth(job work, bool is_checked) {
    runner r[2] = {0};
    job tenth = work;
    tenth.blocks /= 10;
    contender times[] = {{.work = launch, &r[0]}, {.work = launch, &r[1]}};
    bool is_right =
        start(&r[0], tenth, is_checked, 1) && start(&r[1], work, is_checked, 1) && race(times, 2);
    printf("%s, %s: ten times the grid costs %.1fx, and takes %zu KB for %zu\n", work.title,
           is_checked ? "checked" : "unchecked", times[1].seconds / times[0].seconds,
           r[1].most_bytes >> 10, r[0].most_bytes >> 10);
    stop(r, 2);
    return is_right;
}

/* From text, as a compiler's test would. */
static bool load_and_launch(void *context) {
    runner *r = context;
    ptx_module *small = NULL;
    ptx_program_free(r->program);
    r->program = NULL;
    bool is_right = ptx_read(r->job.title, strlen(r->job.title), NULL, NULL, &small) == PTX_OK &&
                    ptx_load(r->device, small, NULL, &r->program) == PTX_OK && launch(r);
    ptx_module_free(small);
    return is_right;
}

static bool one_warp(job work) {
    runner r = {0};
    ptx_module *alone = NULL;
    char *text = NULL;
    contender time = {.work = load_and_launch, &r};
    bool is_right = ptx_extract(module, &work.kernel, 1, NULL, &alone) == PTX_OK &&
                    ptx_render_string(alone, PTX_STYLE_READABLE, NULL, &text) == PTX_OK;
    work.title = text;
    work.blocks = 1;
    work.threads = 32;
    is_right = is_right && start(&r, work, true, 0) && race(&time, 1);
    printf("reading and loading %s, and launching a warp, checked: %.0f us\n", work.kernel,
           time.seconds * 1e6);
    stop(&r, 1);
    ptx_string_free(text);
    ptx_module_free(alone);
    return is_right;
}

int main(int argc, char **argv) {
    const job jobs[] = {{"square", "square", square, in, MOST, MOST / BLOCK, BLOCK, MOST},
                        {"reduce", "reduce", reduce, in, MOST, MOST / BLOCK, BLOCK, MOST / BLOCK},
                        {"gemm by mma", "gemm", gemm, halves, 0, 128, 128, (size_t)SIDE * SIDE},
                        {"gemm by wgmma", "gemm", gemm, halves, 1, 128, 128, (size_t)SIDE * SIDE}};
    /* Eighths, so that every sum is exact in any order. */
    for (uint32_t i = 0; i < MOST; i++)
        in[i] = (float)(i * 2654435761U >> 27) / 8 - 2;
    for (size_t i = 0; i < sizeof halves / sizeof(uint16_t); i++)
        halves[i / SIDE / SIDE][i / SIDE % SIDE][i % SIDE] =
            (uint16_t)ptx_float_to_bits(PTX_F16, in[i]);
    if (argc != 2 || ptx_read_file(argv[1], NULL, NULL, &module) != PTX_OK) {
        fputs("usage: running bench/kernels.ptx\n", stderr);
        ptx_module_free(module);
        return 2;
    }
    bool is_right = true;
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        is_right = is_right && against_c(jobs[i]);
    is_right = is_right && against_a_tenth(jobs[1], false) && against_a_tenth(jobs[1], true) &&
               one_warp(jobs[0]);
    ptx_module_free(module);
    if (!is_right)
        fputs("running: a launch failed, or gave a wrong result\n", stderr);
    return !is_right;
}
