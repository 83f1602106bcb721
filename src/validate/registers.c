/* The registers that a kernel's threads have, against what its instructions need. */
#include "validate/rules.h"

#include <inttypes.h>

enum {
    REGISTER_FILE = 64 * 1024,
    MOST_REGISTERS = 255,
    FEWEST_REGISTERS = 24,
    MOST_RESIDENT_THREADS = 2048,
    MOST_RESIDENT_BLOCKS = 32,
    WARP_THREADS = 32,
    SCHEDULERS = 4,
    REGISTER_STEP = 8
};

void ptxi_check_register_count(ptxi_validator *v, const ptxi_signature *signature) {
    (void)signature;
    const ptx_statement *instruction = v->report.statement;
    uint64_t count = ptxi_number_at(instruction, 0);
    ptxi_resources *resources = ptxi_resources_here(v);
    if (!resources)
        return;
    if (instruction->mnemonic->words.opcode != PTX_OP_SETMAXNREG_DEC) {
        resources->raised_to = count > resources->raised_to ? count : resources->raised_to;
    } else if (count > resources->lowered_to) {
        resources->lowered_to = count;
        resources->lowering = ptxi_here(v, ptxi_operands(instruction));
    }
}

void ptxi_need_registers(ptxi_validator *v, uint64_t count) {
    ptxi_resources *resources = ptxi_resources_here(v);
    if (resources && count > resources->registers_needed) {
        resources->registers_needed = count;
        resources->hungriest = ptxi_here(v, NULL);
    }
}

/* ptxas ignores a bound that is beyond any GPU, and so this is 0 for one. */
static uint64_t within(ptxi_bound bound, uint64_t most) {
    return bound.product <= most ? bound.product : 0;
}

/* The registers that each thread begins with, and the directive that says so. */
typedef struct budget {
    uint64_t registers;         /* 0 if the kernel's directives do not say. */
    const ptx_statement *cause; /* NULL for the caller's option. */
} budget;

static budget budget_at_launch(const ptx_function *kernel) {
    ptxi_bound limit = ptxi_bound_of(kernel, PTX_DIRECTIVE_MAXNREG);
    ptxi_bound block = ptxi_block_bound(kernel);
    budget declared = {within(limit, MOST_REGISTERS), limit.directive};
    uint64_t blocks =
        within(ptxi_bound_of(kernel, PTX_DIRECTIVE_MINNCTAPERSM), MOST_RESIDENT_BLOCKS);
    uint64_t threads = within(block, MOST_RESIDENT_THREADS);
    if (declared.registers && declared.registers < FEWEST_REGISTERS)
        declared.registers = FEWEST_REGISTERS;
    if (threads * blocks > MOST_RESIDENT_THREADS)
        blocks = 0;
    if (!threads || (declared.registers && !blocks))
        return declared;
    uint64_t warps = (threads + WARP_THREADS - 1) / WARP_THREADS * (blocks ? blocks : 1);
    warps = (warps + SCHEDULERS - 1) / SCHEDULERS * SCHEDULERS;
    uint64_t fitting = REGISTER_FILE / (warps * WARP_THREADS) / REGISTER_STEP * REGISTER_STEP;
    return declared.registers && declared.registers < fitting ? declared
                                                              : (budget){fitting, block.directive};
}

static void check_need(ptxi_validator *v, const ptx_symbol *kernel, const ptxi_resources *resources,
                       budget at_launch) {
    if (!at_launch.registers || resources->registers_needed <= at_launch.registers)
        return;
    ptxi_return_to(v, resources->hungriest);
    PTXI_ERROR(v, ptxi_mnemonic_span(v), REGISTER_COUNT,
               "this needs %" PRIu64 " registers, but each thread of %s has only %" PRIu64,
               resources->registers_needed, ptxi_name_of(kernel), at_launch.registers);
    if (!at_launch.cause) {
        PTXI_HELP(v, "use a smaller tile, or raise --maxrregcount");
        return;
    }
    PTXI_NOTE(v, ptxi_statement_span(at_launch.cause), "%s sets that limit",
              ptx_directive_name(at_launch.cause->directive));
    PTXI_HELP(v, "use a smaller tile, or %s%s",
              at_launch.cause->directive == PTX_DIRECTIVE_MAXNREG ? "raise the limit"
                                                                  : "fewer threads",
              resources->raised_to ? "; setmaxnreg does not raise it" : "");
}

static void check_lowering(ptxi_validator *v, const ptx_symbol *kernel,
                           const ptxi_resources *resources, budget at_launch) {
    uint64_t held = resources->raised_to ? resources->raised_to : at_launch.registers;
    if (!held || held >= MOST_REGISTERS || resources->lowered_to <= held)
        return;
    PTXI_ERROR(v, ptxi_return_to(v, resources->lowering), REGISTER_COUNT,
               "this lowers the register count to %" PRIu64 ", but %s has at most %" PRIu64,
               resources->lowered_to, ptxi_name_of(kernel), held);
    PTXI_HELP(v, resources->raised_to
                     ? "that is the greatest count of any setmaxnreg.inc"
                     : "that follows from its directives; setmaxnreg.inc raises it");
}

void ptxi_validate_registers(ptxi_validator *v, const ptx_symbol *kernel,
                             const ptxi_resources *resources) {
    if (!resources->lowered_to && !resources->registers_needed)
        return;
    budget at_launch = budget_at_launch(kernel->function);
    size_t asked = v->options.max_registers;
    if (!at_launch.registers && asked)
        at_launch = (budget){asked < FEWEST_REGISTERS ? FEWEST_REGISTERS : asked, NULL};
    check_need(v, kernel, resources, at_launch);
    check_lowering(v, kernel, resources, at_launch);
}
