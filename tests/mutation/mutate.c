/* Linked into a copy of the stand-in, in front of each kernel's first launch. It runs that launch
 * again for each barrier, wait, fence and mbarrier.init, without it, in a child process. The file
 * that MUTANTS names gets a line for each: the outcome, the kernel, the line and the mnemonic. */
#include "driver.h"

#include <sys/wait.h>
#include <unistd.h>

CUresult __real_run_launch(const command *work);
CUresult __wrap_run_launch(const command *work);

typedef enum outcome {
    SURVIVED,
    NOTED,
    FOUND,
    UNREACHED,
    CRASHED
} outcome;

/* Those that give a value other than a wait's predicate cannot simply go. */
static bool synchronizes(const ptx_statement *s) {
    const char *name = ptx_opcode_name(ptx_instruction_opcode(s));
    unsigned kinds = PTX_EFFECT_BLOCK_BARRIER | PTX_EFFECT_CLUSTER_BARRIER | PTX_EFFECT_FENCE |
                     PTX_EFFECT_PROXY_FENCE | PTX_EFFECT_WAIT;
    return ptx_statement_kind_of(s) == PTX_STATEMENT_INSTRUCTION && !strstr(name, ".red") &&
           (ptx_instruction_effects(s) & kinds || strstr(name, "mbarrier.init") ||
            strstr(name, "bar.warp") || strstr(name, "fence"));
}

/* Puts a trap in its place, or nothing. A test of an mbarrier is made to succeed at once. */
static outcome run_mutant(const command *work, const ptx_statement *victim, bool traps) {
    ptx_module *module = work->launch.function->module->module;
    ptx_diagnostics *list = new_list();
    ptx_program *program = NULL;
    ptx_builder *b = NULL;
    (void)ptx_builder_new(module, NULL, list, &b);
    ptx_value passed = ptx_operand_value(b, ptx_statement_operand(victim, 0));
    bool is_test = ptx_instruction_access(victim, 0) & PTX_ACCESS_WRITE;
    ptx_edit_replace(b, victim);
    if (traps || is_test) {
        ptx_guard_next(b, ptx_operand_value(b, ptx_instruction_guard(victim)));
        ptx_emit_text(b, traps ? "trap;" : "mov.pred %0, 1;", &passed, !traps);
    }
    if (ptx_builder_finish(b) != PTX_OK || ptx_load(the_device, module, NULL, &program) != PTX_OK)
        return CRASHED;
    ptx_diagnostics_clear(list);
    if (ptx_launch_unchecked(program, work->launch.function->kernel->signature->name,
                             &work->launch.config, work->launch.values, list) != PTX_OK)
        return FOUND;
    return ptx_diagnostics_count(list) ? NOTED : SURVIVED;
}

static outcome try_mutant(const command *work, const ptx_statement *victim, bool traps) {
    int status = 0;
    pid_t child = fork();
    if (!child)
        _exit(run_mutant(work, victim, traps));
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : CRASHED;
}

static void log_mutant(FILE *log, const command *work, const ptx_statement *victim) {
    static const char *const names[] = {"survived", "noted", "found", "unreached", "crashed"};
    CUfunction function = work->launch.function;
    outcome result = try_mutant(work, victim, false);
    ptx_mnemonic words = ptx_instruction_mnemonic(victim);
    if (result < FOUND && try_mutant(work, victim, true) < FOUND)
        result = UNREACHED;
    fprintf(log, "%s\t%s\t%u\t%s", names[result], function->kernel->signature->name,
            ptx_statement_location(function->module->module, victim).line,
            ptx_opcode_name(words.opcode));
    for (size_t i = 0; i < words.modifier_count; i++)
        fprintf(log, ".%s", ptx_modifier_name(words.modifiers[i]));
    fputc('\n', log);
    fflush(log);
}

CUresult __wrap_run_launch(const command *work) {
    static CUfunction latest;
    FILE *log = latest != work->launch.function ? fopen(getenv("MUTANTS"), "a") : NULL;
    latest = work->launch.function;
    if (!log)
        return __real_run_launch(work);
    for (const ptx_function *f = ptx_module_functions(latest->module->module); f;
         f = ptx_function_next(f))
        if (ptx_function_kind_of(f) == PTX_FUNCTION_FUNC ||
            strcmp(ptx_function_name(f), latest->kernel->signature->name) == 0)
            for (const ptx_statement *s = ptx_function_body(f); s; s = ptx_statement_next(s))
                if (synchronizes(s))
                    log_mutant(log, work, s);
    fclose(log);
    return __real_run_launch(work);
}
