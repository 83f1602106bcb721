#include "../cuda-driver/settings.h"
#include "cpu_options.h"
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum {
    EXIT_CANNOT_RUN = 126, /* As a shell has them. */
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128
};

static const char *report_path;
static volatile pid_t child;

/* It is beside this program in a build tree, and under the library folder once installed. */
static bool find_stand_in(char folder[PATH_MAX]) {
    static const char *const places[] = {"../cuda-driver", INSTALLED_STAND_IN};
    char own[PATH_MAX];
    char path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        return false;
    *strrchr(own, '/') = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snprintf(path, sizeof path, "%s/%s/libcuda.so.1", *places[i] == '/' ? "" : own, places[i]);
        if (access(path, R_OK) == 0) {
            *strrchr(path, '/') = '\0';
            return realpath(path, folder);
        }
    }
    return false;
}

/* Unsets it for NULL, so that nothing comes down from an outer `exec`. */
static void set_text(const char *variable, const char *value) {
    if (value)
        setenv(variable, value, true);
    else
        unsetenv(variable);
}

static void set_number(const char *variable, uint64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    set_text(variable, value ? text : NULL);
}

static bool prepend(const char *variable, const char *item, char separator) {
    const char *old = getenv(variable);
    size_t size = strlen(item) + (old ? strlen(old) : 0) + 2;
    char *joined = malloc(size);
    if (joined)
        snprintf(joined, size, "%s%.*s%s", item, old && *old, &separator, old ? old : "");
    bool is_set = joined && setenv(variable, joined, true) == 0;
    free(joined);
    return is_set;
}

static bool set_environment(const request *asked, const char *folder, const char *report,
                            const char *flag) {
    bool is_set = prepend("LD_LIBRARY_PATH", folder, ':');
    set_text(ARCH_VARIABLE,
             asked->validation.arch ? ptx_target_name(asked->validation.arch) : NULL);
    set_text(REPORT_VARIABLE, report);
    set_text(FLAG_VARIABLE, flag);
    set_text(DISABLE_VARIABLE, NULL);
    set_number(COLOR_VARIABLE, asked->colored);
    set_number(JOBS_VARIABLE, cpu_options.jobs);
    set_number(UNCHECKED_VARIABLE, cpu_options.unchecked);
    set_number(INSTRUCTIONS_VARIABLE, cpu_options.max_instructions);
    set_number(STACK_VARIABLE, cpu_options.stack_bytes);
    set_number(HEAP_VARIABLE, cpu_options.heap_bytes);
    for (size_t i = 0; i < cpu_options.switch_count; i++)
        is_set &= prepend(DISABLE_VARIABLE, cpu_options.switches[i].code, ',');
    return is_set;
}

static void pass_on(int number) {
    if (child)
        kill(child, number);
}

/* A terminal sends Ctrl-C to the command too, so this only has to outlive it. */
static void outlive(int number) {
    (void)number;
}

/* The command inherits what is ignored, as under nohup, but not what is caught. */
static void catch_unless_ignored(int number, void (*handler)(int)) {
    if (signal(number, handler) == SIG_IGN)
        signal(number, SIG_IGN);
}

static int spawn_and_wait(char *const *command) {
    pid_t started = 0;
    int status = 0;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    catch_unless_ignored(SIGINT, outlive);
    catch_unless_ignored(SIGQUIT, outlive);
    catch_unless_ignored(SIGTERM, pass_on);
    catch_unless_ignored(SIGHUP, pass_on);
    int error = posix_spawnp(&started, *command, NULL, NULL, command, environ);
    if (error) {
        complain("%s: %s", *command, strerror(error));
        return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    child = started;
    while (waitpid(started, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Its whole path, since the command may change its folder. */
static bool open_report(char path[PATH_MAX]) {
    int file = open(report_path, O_WRONLY | O_APPEND | O_CREAT, 0666);
    return file >= 0 && close(file) == 0 && realpath(report_path, path);
}

static int run(const request *asked) {
    char folder[PATH_MAX];
    char report[PATH_MAX];
    char flag[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    if (!find_stand_in(folder))
        return complain("libptx's libcuda.so.1 is not installed beside this program");
    if (report_path && !open_report(report))
        return complain("%s: %s", report_path, strerror(errno));
    snprintf(flag, sizeof flag, "%s/ptxtool-XXXXXX",
             temporary && *temporary == '/' ? temporary : "/tmp");
    int file = mkstemp(flag);
    if (file < 0)
        return complain("%s: %s", flag, strerror(errno));
    fcntl(file, F_SETFD, FD_CLOEXEC);
    int status = set_environment(asked, folder, report_path ? report : NULL, flag)
                     ? spawn_and_wait(asked->operands)
                     : complain("%s", strerror(errno));
    off_t faulty_launches = lseek(file, 0, SEEK_END);
    close(file);
    unlink(flag);
    if (faulty_launches > 0)
        complain("%lld launch%s had findings", (long long)faulty_launches,
                 faulty_launches == 1 ? "" : "es");
    return status == EXIT_FINE && faulty_launches > 0 ? EXIT_FINDINGS : status;
}

static const char *set_report(request *asked, const char *value) {
    (void)asked;
    report_path = value;
    return NULL;
}

static const verb_option report_option = {
    "report", 0, "FILE", "append each launch's findings, as a line of JSON", set_report, NULL};

const verb exec_verb = {
    .name = "exec",
    .operands = "-- COMMAND...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .ends_options_at_operand = true,
    .summary = "Run a CUDA program with the CPU device in place of its GPU",
    .description =
        "Puts libptx's own libcuda.so.1 first on the loader's path. It has the driver\n"
        "API, for PTX, and is an sm_90 by default. Findings go to standard error. Exits\n"
        "as the command does, or 1 if that succeeded and there were findings.\n",
    .example = "ptxtool exec --arch sm_90 -- python test_kernels.py",
    .options = {CPU_OPTIONS, &report_option, &color_option},
    .run = run,
};
