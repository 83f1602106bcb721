#include "run.h"

#include "../../common/names.h"
#include "../cpu_options.h"
#include "../functions.h"
#include "../output.h"
#include "../report.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    EXIT_INTERRUPTED = 128 + SIGINT
};

static const char *kernel_name;
static ptx_launch_config config = {sizeof config, .grid = {1, 1, 1}};
static bool uses_gpu, profiles, traces;
static volatile sig_atomic_t is_interrupted;

typedef struct session {
    char *const *texts; /* Of the arguments. */
    size_t count;
    argument *arguments;
    ptx_device *device;
    ptx_program *program;
    bool has_results;
    time_t shown; /* When progress last was, or the launch began. */
    bool shows_progress;
} session;

static void interrupt(int number) {
    is_interrupted = true;
    signal(number, SIG_DFL);
}

static bool show_progress(void *context, const ptx_progress *progress) {
    session *s = context;
    time_t now = time(NULL);
    if (now > s->shown + !s->shows_progress && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%.40s: %" PRIu64 " of %" PRIu64 " blocks", source_name(progress->kernel),
                progress->finished_blocks, progress->blocks);
        s->shown = now;
        s->shows_progress = true;
    }
    return !is_interrupted;
}

/* By default it is the GPU that the module is for. Only text may share standard output. */
static ptx_status open_device(session *s, input *file, const request *asked) {
    if (uses_gpu) {
        ptx_status status = ptx_device_open(NULL, file->diagnostics, &s->device);
        return status == PTX_ERROR_DRIVER ? PTX_ERROR_NO_DEVICE : status;
    }
    ptx_target own = ptx_module_target(file->module);
    cpu_options.arch = asked->validation.arch                 ? asked->validation.arch
                       : ptx_target_number(own) >= OLDEST_GPU ? own
                                                              : PTX_SM_70;
    cpu_options.output = asked->format == FORMAT_TEXT ? standard_output() : ptx_file_writer(stderr);
    cpu_options.trace = traces ? cpu_options.output : (ptx_writer){0};
    cpu_options.on_profile = profiles ? keep_profile : NULL;
    cpu_options.on_progress = show_progress;
    cpu_options.context = s;
    return ptx_device_open_cpu(&cpu_options, file->diagnostics, &s->device);
}

static const ptx_signature *find_named_kernel(const ptx_program *program, const input *file) {
    name_list list = {0};
    const ptx_kernel *kernel = NULL;
    if (!add_functions_named(&list, file->module, PTX_FUNCTION_ENTRY, kernel_name))
        exit_status_of(PTX_ERROR_MEMORY, file->name);
    else if (list.count > 1)
        complain("%s has %zu kernels named %s:", file->name, list.count, kernel_name);
    else if (!list.count || !(kernel = ptx_program_find_kernel(program, *list.names)))
        complain("%s has no kernel named %s: 'ptxtool ls' lists them", file->name, kernel_name);
    for (size_t i = 0; list.count > 1 && i < list.count; i++)
        fprintf(stderr, "  %s\n", source_name(list.names[i]));
    free((void *)list.names);
    return kernel ? kernel->signature : NULL;
}

static const ptx_signature *choose_kernel(const ptx_program *program, const input *file) {
    size_t count = ptx_program_kernel_count(program);
    if (kernel_name)
        return find_named_kernel(program, file);
    if (count == 1)
        return ptx_program_kernel_at(program, 0)->signature;
    complain("%s has %zu kernels%s", file->name, count, count ? ": choose one with --kernel" : "");
    return NULL;
}

static bool has_every_argument(const session *s, const ptx_signature *kernel) {
    if (s->count == kernel->parameter_count)
        return true;
    complain("%s takes %zu argument%s, but %zu %s given", source_name(kernel->name),
             kernel->parameter_count, kernel->parameter_count == 1 ? "" : "s", s->count,
             s->count == 1 ? "is" : "are");
    for (size_t i = 0; i < kernel->parameter_count; i++)
        fprintf(stderr, "  .%s%s %s\n", ptx_modifier_name(kernel->parameters[i]->type),
                kernel->parameters[i]->is_array ? "[]" : "", kernel->parameters[i]->name);
    return false;
}

static bool is_within(ptx_dim3 position, ptx_dim3 extent) {
    return position.x < extent.x && position.y < (extent.y ? extent.y : 1) &&
           position.z < (extent.z ? extent.z : 1);
}

static bool prepare_launch(session *s, const ptx_signature *kernel) {
    config.block = config.block.x ? config.block : kernel->required_block;
    if (!has_every_argument(s, kernel))
        return false;
    if (!config.block.x)
        return !complain("%s has no .reqntid, so --block is needed", source_name(kernel->name));
    if (traces &&
        !(is_within(cpu_options.traced_thread, config.block) &&
          (kernel->blocks_are_clusters || is_within(cpu_options.traced_block, config.grid))))
        return !complain("the launch has no such thread as --trace names");
    for (size_t i = 0; i < s->count; i++)
        if (!parse_argument(&s->arguments[i], s->texts[i], kernel, i))
            return false;
    return prepare_results(s->arguments, s->count);
}

static ptx_status launch(session *s, const ptx_signature *kernel, ptx_diagnostics *diagnostics) {
    ptx_argument *values = calloc(s->count + 1, sizeof *values);
    ptx_status status = values ? PTX_OK : PTX_ERROR_MEMORY;
    for (size_t i = 0; i < s->count && status == PTX_OK; i++) {
        values[i] = (ptx_argument){s->arguments[i].value, kernel->parameters[i]->bytes};
        status = upload_argument(&s->arguments[i], s->device, diagnostics);
    }
    s->shown = time(NULL);
    signal(SIGINT, uses_gpu ? SIG_DFL : interrupt);
    if (status == PTX_OK)
        status = ptx_launch(s->program, kernel->name, &config, values, s->count, diagnostics);
    signal(SIGINT, SIG_DFL);
    fputs(s->shows_progress ? "\r\033[K" : "", stderr);
    free(values);
    return status == PTX_OK ? ptx_device_synchronize(s->device, diagnostics) : status;
}

static int launch_and_judge(session *s, const ptx_signature *kernel, input *file) {
    ptx_status status = launch(s, kernel, file->diagnostics);
    s->has_results = status == PTX_OK || status == PTX_ERROR_FINDINGS;
    for (size_t i = 0; i < s->count && s->has_results; i++)
        s->has_results =
            download_argument(&s->arguments[i], s->device, file->diagnostics) == PTX_OK;
    if (s->has_results)
        return worse(exit_status_of(status, file->name), judge_results());
    if (is_interrupted || status == PTX_ERROR_ARGUMENT)
        return is_interrupted ? EXIT_INTERRUPTED : EXIT_TROUBLE;
    return worse(EXIT_FINDINGS, exit_status_of(status, file->name));
}

static int examine(input *file, const request *asked, void *context) {
    session *s = context;
    ptx_status status = file->has_syntax_errors ? PTX_ERROR_INVALID : open_device(s, file, asked);
    if (status == PTX_OK)
        status = ptx_load(s->device, file->module, file->diagnostics, &s->program);
    if (status != PTX_OK)
        return exit_status_of(status, file->name);
    const ptx_signature *kernel = choose_kernel(s->program, file);
    return kernel && prepare_launch(s, kernel) ? launch_and_judge(s, kernel, file) : EXIT_TROUBLE;
}

static void show_results(input *file, const request *asked, void *context) {
    (void)file;
    const session *s = context;
    print_profile(asked->format);
    if (s->has_results && asked->format != FORMAT_SARIF)
        print_results(s->arguments, s->count, asked->format);
}

static int run(const request *asked) {
    request one_file = *asked;
    session s = {asked->operands + 1, .count = asked->operand_count - 1};
    if (uses_gpu && (profiles || traces || asked->validation.arch))
        return complain("--arch, --profile and --trace are for the CPU device, and not for --gpu");
    if (!(s.arguments = calloc(s.count + 1, sizeof *s.arguments)))
        return complain("%s", ptx_status_message(PTX_ERROR_MEMORY));
    one_file.operand_count = 1;
    int status = report_on_files(&one_file, &(reporter){examine, show_results, &s});
    for (size_t i = 0; i < s.count; i++)
        free_argument(&s.arguments[i], s.device);
    free(s.arguments);
    free_results();
    ptx_program_free(s.program);
    ptx_device_free(s.device);
    return status;
}

/* ---- Options ---- */

/* What is left out is `rest`. */
static bool parse_dim3(const char *text, ptx_dim3 *parsed, size_t rest) {
    size_t numbers[3] = {rest, rest, rest};
    bool is_valid = parse_extents(text, ',', numbers, 3);
    *parsed = (ptx_dim3){(uint32_t)numbers[0], (uint32_t)numbers[1], (uint32_t)numbers[2]};
    for (size_t i = 0; i < 3; i++)
        is_valid &= numbers[i] >= rest && numbers[i] <= UINT32_MAX;
    return is_valid;
}

static const char *set_extent(ptx_dim3 *extent, const char *value) {
    return parse_dim3(value, extent, 1) && !strchr(value, ':') ? NULL
                                                               : "X, X,Y or X,Y,Z, each from 1";
}

static const char *set_grid(request *asked, const char *value) {
    (void)asked;
    return set_extent(&config.grid, value);
}

static const char *set_block(request *asked, const char *value) {
    (void)asked;
    return set_extent(&config.block, value);
}

static const char *set_cluster(request *asked, const char *value) {
    (void)asked;
    return set_extent(&config.cluster, value);
}

static const char *set_shared(request *asked, const char *value) {
    (void)asked;
    size_t bytes = 0;
    bool is_valid = parse_count(value, &bytes) && bytes <= UINT32_MAX;
    config.dynamic_shared_bytes = (uint32_t)bytes;
    return is_valid ? NULL : "a number of bytes";
}

static const char *set_kernel(request *asked, const char *value) {
    (void)asked;
    kernel_name = value;
    return NULL;
}

static const char *set_trace(request *asked, const char *value) {
    (void)asked;
    const char *colon = strchr(value, ':');
    traces = parse_dim3(colon ? colon + 1 : value, &cpu_options.traced_thread, 0) &&
             (!colon || parse_dim3(value, &cpu_options.traced_block, 0));
    return traces ? NULL : "THREAD or BLOCK:THREAD, such as 5 or 1,2:5";
}

static const verb_option kernel_option = {
    "kernel", 'k', "NAME", "the kernel, if the file has several", set_kernel, NULL};
static const verb_option grid_option = {"grid",   0,   "X[,Y[,Z]]", "blocks (by default 1)",
                                        set_grid, NULL};
static const verb_option block_option = {
    "block", 0, "X[,Y[,Z]]", "threads (by default the kernel's .reqntid)", set_block, NULL};
static const verb_option cluster_option = {"cluster",   0,   "X[,Y[,Z]]", "blocks in a cluster",
                                           set_cluster, NULL};
static const verb_option shared_option = {"shared",   0,   "BYTES", "dynamic shared memory",
                                          set_shared, NULL};
static const verb_option cooperative_option = {
    "cooperative", 0, NULL, "keep all the blocks resident", NULL, &config.cooperative};
static const verb_option gpu_option = {"gpu", 0,        NULL, "run on the real GPU, with no checks",
                                       NULL,  &uses_gpu};
static const verb_option profile_option = {
    "profile", 0, NULL, "count what each instruction does", NULL, &profiles};
static const verb_option trace_option = {
    "trace", 0, "[BLOCK:]THREAD", "print one thread's instructions and values", set_trace, NULL};

const verb run_verb = {
    .name = "run",
    .operands = "FILE [ARGUMENT]...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Run a kernel on the CPU, and find its races and bad accesses",
    .description =
        "Prints the buffers that it changes. Each ARGUMENT may begin with NAME=, and is:\n"
        "  42, -1.5 or f32:2     a scalar; several with commas make a struct\n"
        "  zeros:TYPE:SHAPE      a buffer, as zeros:f32:1024 or zeros:f16:64x32\n"
        "  seq:TYPE:SHAPE        0, 1, 2 and so on\n"
        "  random:TYPE:SHAPE     from 0 to 1, or any integer; :SEED may follow\n"
        "  fill:TYPE:SHAPE:X     X throughout\n"
        "  empty:TYPE:SHAPE      never written, so that a use of it is found\n"
        "  list:TYPE:X,Y,...     these values\n"
        "  FILE.npy              an array, or raw:TYPE:FILE for bare elements\n"
        "  map:BOX:SWIZZLE:...   a tensor map of a buffer, as map:8x64:128:a.npy\n",
    .example = "ptxtool run scale.ptx --grid 2 --block 32 seq:f32:50 1.5 50",
    .options = {&kernel_option, &grid_option, &block_option, &cluster_option, &shared_option,
                &cooperative_option, &print_option, &save_option, &expect_option, &rtol_option,
                &atol_option, &profile_option, &trace_option, &gpu_option, CPU_OPTIONS,
                &format_option, &color_option, &limit_option},
    .run = run,
};
