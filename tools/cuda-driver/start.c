/* Starting the device from the variables that `ptxtool exec` sets, and reporting back to it. */
#include "../common/show.h"
#include "driver.h"
#include "entry_points.h"
#include "settings.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

ptx_device *_Atomic the_device;
ptx_cpu_options the_options = PTX_INIT(ptx_cpu_options);

CUresult explain(CUresult result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("libptx: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
    return result;
}

unsigned lacks(const char *what) {
    return explain(CUDA_ERROR_NOT_SUPPORTED,
                   "%s is not supported: the CPU device has the core of the driver API, for PTX",
                   what);
}

ptx_diagnostics *new_list(void) {
    ptx_diagnostics *list = NULL;
    (void)ptx_diagnostics_new(NULL, &list);
    return list;
}

void show_diagnostics(const ptx_diagnostics *list) {
    flockfile(stderr);
    show_list(list, getenv(COLOR_VARIABLE));
    funlockfile(stderr);
}

CUresult result_of(ptx_status status, CUresult invalid) {
    return status == PTX_OK             ? CUDA_SUCCESS
           : status == PTX_ERROR_MEMORY ? CUDA_ERROR_OUT_OF_MEMORY
                                        : invalid;
}

CUresult conclude(ptx_status status, ptx_diagnostics *list) {
    if (status != PTX_OK)
        show_diagnostics(list);
    ptx_diagnostics_free(list);
    return result_of(status, CUDA_ERROR_INVALID_VALUE);
}

/* In one write, so that the lines of several processes do not mix. */
static void append(const char *path, const char *bytes, size_t length) {
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || write(file, bytes, length) != (ssize_t)length)
        explain(CUDA_SUCCESS, "cannot add to %s", path);
    if (file >= 0)
        close(file);
}

void report_findings(const char *file, const ptx_diagnostics *list) {
    bool has_errors = ptx_diagnostics_total(list, PTX_SEVERITY_ERROR);
    const char *flag = getenv(FLAG_VARIABLE);
    const char *report = getenv(REPORT_VARIABLE);
    char *line = NULL;
    size_t length = 0;
    if (has_errors && flag && access(flag, F_OK) == 0)
        append(flag, "!", 1);
    FILE *out = report ? open_memstream(&line, &length) : NULL;
    if (!out)
        return;
    fputs("{\"file\": ", out);
    (void)ptx_print_json_string(file, ptx_file_writer(out));
    fprintf(out, ", \"ok\": %s, \"diagnostics\": ", has_errors ? "false" : "true");
    (void)ptx_diagnostics_print(list, PTX_PRINT_JSON, ptx_file_writer(out));
    fputs("}\n", out);
    if (fclose(out) == 0)
        append(report, line, length);
    free(line);
}

static uint64_t number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : 0;
}

static bool print_now(void *context, const char *bytes, size_t length) {
    (void)context;
    return fwrite(bytes, 1, length, stdout) == length && fflush(stdout) == 0;
}

static void open_device(void) {
    const char *arch = getenv(ARCH_VARIABLE);
    const char *disabled = getenv(DISABLE_VARIABLE);
    char codes[1024];
    char *rest = NULL;
    ptx_lint_switch switches[sizeof codes / 2];
    ptx_cpu_options *options = &the_options;
    if (arch && !(options->arch = ptx_target_named(arch))) {
        explain(CUDA_ERROR_NO_DEVICE, "%s is %s, which is not an architecture", ARCH_VARIABLE,
                arch);
        return;
    }
    snprintf(codes, sizeof codes, "%s", disabled ? disabled : "");
    for (char *code = strtok_r(codes, ",", &rest); code; code = strtok_r(NULL, ",", &rest))
        switches[options->switch_count++] = (ptx_lint_switch){code, false};
    options->switches = switches;
    options->jobs = (unsigned)number_in(JOBS_VARIABLE);
    options->unchecked = number_in(UNCHECKED_VARIABLE);
    options->max_instructions = number_in(INSTRUCTIONS_VARIABLE);
    options->stack_bytes = number_in(STACK_VARIABLE);
    options->heap_bytes = number_in(HEAP_VARIABLE);
    options->output = (ptx_writer){print_now, NULL};
    ptx_diagnostics *list = new_list();
    ptx_device *device = NULL;
    conclude(ptx_device_open_cpu(options, list, &device), list);
    options->switches = NULL;
    the_device = device;
}

ENTRY cuInit(unsigned flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    REQUIRE(flags == 0);
    pthread_once(&once, open_device);
    return the_device ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult initialized(void) {
    return the_device ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

/* It must work before cuInit. The release is the one with libptx's newest ISA. */
ENTRY cuDriverGetVersion(int *version) {
    ptx_isa_version newest = ptx_isa_newest_version();
    REQUIRE(version);
    *version = (int)((PTX_ISA_MAJOR(newest) + 4) * 1000 + PTX_ISA_MINOR(newest) * 10);
    return CUDA_SUCCESS;
}

ENTRY cuGetProcAddress_v2(const char *symbol, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *status) {
    (void)flags; /* Every stream is alike here. */
    REQUIRE(symbol && function);
    *function = NULL;
    for (const entry_point *each = entry_points; each->name; each++)
        if (each->since <= version && strcmp(each->name, symbol) == 0)
            memcpy(function, &each->function, sizeof *function);
    if (status)
        *status = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

ENTRY cuGetProcAddress(const char *symbol, void **function, int version, cuuint64_t flags) {
    TRY(cuGetProcAddress_v2(symbol, function, version, flags, NULL));
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* There is nothing to profile. */
ENTRY cuProfilerStart(void) {
    return in_context();
}

ENTRY cuProfilerStop(void) {
    return in_context();
}
