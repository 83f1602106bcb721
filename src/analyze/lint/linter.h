/* What the rules share. */
#ifndef PTXI_ANALYZE_LINT_LINTER_H
#define PTXI_ANALYZE_LINT_LINTER_H

#include "analyze/witness.h"
#include "model/report.h"
#include "support/phrase.h"

#include <ptx/lint.h>

#include <inttypes.h>

enum {
#define RULE(name, ...) PTXI_RULE_INDEX_##name,
#include "support/codes/lint.def"
#undef RULE
    PTXI_RULE_COUNT
};

/* One address of a reachable instruction. */
typedef struct ptxi_access {
    ptxi_number address;
    const ptx_operand *operand;     /* NULL for one behind a descriptor, or made by a callee. */
    const ptx_statement *statement; /* The instruction, which may be in a callee. */
    uint32_t instruction;
    uint32_t effects;
    uint32_t bytes;     /* 0 where unknown. */
    uint32_t alignment; /* 0 where unknown. */
    uint16_t space;     /* That the instruction expects, without ::cta or the like. 0 is generic. */
    uint8_t access;     /* PTX_ACCESS_LOAD and PTX_ACCESS_STORE */
    bool is_mbarrier;   /* It is an mbarrier, not data. */
} ptxi_access;

/* An access that a func always makes, at a constant offset from its nth parameter. */
struct ptxi_parameter_access {
    ptxi_access access;
    uint32_t nth;
};

typedef struct ptxi_linter {
    ptxi_report report;
    ptx_lint_options options;
    uint32_t enabled; /* A bit for each rule. */
    ptxi_work work;   /* Lasts for the whole module. */

    /* The function in hand. Its flow owns the rest. */
    ptx_flow *flow;
    ptxi_callee *self;
    ptx_kernel_summary summary;
    PTXI_ARRAY(ptxi_access) accesses; /* In the order of their instructions. */
    ptxi_trials *trials;
    uint8_t findings[PTXI_RULE_COUNT];
    bool is_cut_short;
} ptxi_linter;

/* ---- switches.c ---- */

/* Sets `enabled` from the options. False if they name no rule. */
bool ptxi_apply_switches(ptxi_linter *l);

/* Makes later findings those of a function, or of module scope for NULL. */
void ptxi_turn_to(ptxi_linter *l, const ptx_function *function);

/* Whether the rule is on for a statement. If so, the next finding is about that statement. */
bool ptxi_wants(ptxi_linter *l, ptxi_code code, const ptx_statement *statement);

ptx_severity ptxi_severity_of(ptxi_code code);

#define ptxi_finding(l, code, span, ...)                                                           \
    ptxi_diagnose(&(l)->report, ptxi_severity_of(code), (span), (code), __VA_ARGS__)

/* What only may happen is a note. */
#define ptxi_finding_if_sure(l, is_sure, code, span, ...)                                          \
    ptxi_diagnose(&(l)->report, (is_sure) ? ptxi_severity_of(code) : PTX_SEVERITY_NOTE, (span),    \
                  (code), __VA_ARGS__)

/* ---- wording.c ---- */

/* "%r7", "%tid.x" */
ptxi_phrase ptxi_name_register(const ptx_flow *flow, uint32_t reg);

/* "%tid.x", "the result of atom.add.u32": where a value's dependence on the thread arose. */
ptxi_phrase ptxi_name_cause(const ptx_flow *flow, uint32_t value);

/* "for thread 64, ", "in iteration 17 of its loop, ", or nothing. The witness may be NULL. */
ptxi_phrase ptxi_name_witness(const ptxi_witness *witness);

static inline const ptx_statement *ptxi_statement_at(const ptx_flow *flow, uint32_t instruction) {
    return flow->instructions[instruction].statement;
}

static inline ptxi_span ptxi_instruction_span(const ptx_flow *flow, uint32_t instruction) {
    return ptxi_statement_span(flow->instructions[instruction].statement);
}

static inline const char *ptxi_text_of(const ptx_statement *instruction) {
    return instruction->mnemonic->text;
}

/* ---- accesses.c ---- */

bool ptxi_list_accesses(ptxi_linter *l);
ptxi_span ptxi_access_span(const ptx_flow *flow, const ptxi_access *access);

/* Where it really is, as far as that is known, even if the instruction names no space. */
ptx_modifier ptxi_space_reached(const ptx_flow *flow, const ptxi_access *access);

/* Those of the function in hand. NULL without memory. */
ptxi_trials *ptxi_trials_of(ptxi_linter *l);

/* As ptxi_find_witness. NULL without memory, too. */
const ptxi_witness *ptxi_ask(ptxi_linter *l, ptxi_question question);

/* ---- barriers.c ---- */

bool ptxi_is_for_whole_block(const ptx_flow *flow, uint32_t instruction);

/* ---- divergence.c ---- */

/* Whether an operand that decides the way is shown to differ between threads, rather than only to
 * depend on them. */
ptxi_split ptxi_show_divergence(ptxi_linter *l, uint32_t instruction, const ptx_operand *operand);

/* The same of the number of times that threads run an instruction, in its innermost loop. */
ptxi_split ptxi_compare_iterations(ptxi_linter *l, uint32_t instruction);

static inline bool ptxi_has_lane_stride(const ptxi_number *number) {
    return number->stride && number->stride != PTXI_NO_STRIDE;
}

/* ---- early_exits.c ---- */

/* Weights for ptxi_find_reconvergence, given the barriers of each block. NULL without memory. */
uint8_t *ptxi_weigh_early_exits(const ptxi_linter *l, ptxi_lists barriers);

/* ---- The rules. Where memory runs out they set the flow's work.failed, or the linter's. ---- */

void ptxi_lint_block_size(ptxi_linter *l);
void ptxi_lint_unreachable(ptxi_linter *l);
void ptxi_lint_barriers(ptxi_linter *l);
void ptxi_lint_barrier_count(ptxi_linter *l);
void ptxi_lint_uninitialized(ptxi_linter *l);
void ptxi_lint_addresses(ptxi_linter *l);
void ptxi_lint_global_accesses(ptxi_linter *l);
void ptxi_lint_hazards(ptxi_linter *l);
void ptxi_lint_accumulators(ptxi_linter *l);
void ptxi_lint_unused(ptxi_linter *l);

/* Says whether the access's address is of the wrong space, and reports it. */
bool ptxi_lint_access_space(ptxi_linter *l, const ptxi_access *access);
void ptxi_lint_conversions(ptxi_linter *l);

/* Adds a note at the instruction, if the access is one that a callee makes. */
void ptxi_note_callee(ptxi_linter *l, const ptxi_access *access);

#endif
