/* What a launch finds. Each worker keeps its own findings, which become diagnostics at the end. */
#ifndef PTXI_EXECUTE_FINDINGS_H
#define PTXI_EXECUTE_FINDINGS_H

#include "execute/warp.h"

enum {
    PTXI_MOST_NOTES = 12
};

typedef struct ptxi_run_note {
    const ptx_statement *statement; /* Or NULL, with `symbol`, for a declaration. */
    const ptx_symbol *symbol;
    ptxi_phrase text;
} ptxi_run_note;

typedef struct ptxi_run_finding {
    ptxi_code code;
    ptx_severity severity;
    bool is_fatal;
    const ptxi_decoded *at;
    const ptx_statement *other; /* The second instruction of a pair, or NULL. */
    uint64_t block;             /* Of the example that is described: the lowest that is met. */
    uint64_t count;
    ptxi_phrase message;
    ptxi_phrase help;
    size_t note_count;
    ptxi_run_note notes[PTXI_MOST_NOTES];
} ptxi_run_finding;

/* Counts an occurrence of a finding, of which there is one for each code and pair of instructions.
 * Returns it, blank, if the caller is to describe this occurrence, and otherwise NULL. */
ptxi_run_finding *ptxi_begin_finding(ptxi_actor by, ptxi_code code, ptx_severity severity,
                                     const ptxi_decoded *other);

/* Likewise for one that ends the launch. */
ptxi_run_finding *ptxi_begin_fault(ptxi_actor by, ptxi_code code);

/* Adds a note. The caller writes its text. */
ptxi_phrase *ptxi_add_note(ptxi_run_finding *finding, const ptx_statement *statement);
void ptxi_add_declaration_note(ptxi_run_finding *finding, const ptx_symbol *symbol);

/* Adds a note for each call that led to a frame. */
void ptxi_add_call_stack(ptxi_run_finding *finding, const ptxi_call_frame *frame);

/* Sets the help of the worker's latest fault. */
void ptxi_advise(ptxi_warp *w, const char *format, ...) PTXI_PRINTF(2);

/* "thread 33 of block (1, 2, 0)" */
ptxi_phrase ptxi_name_thread(const ptxi_launch *launch, uint64_t block, uint32_t thread);
ptxi_phrase ptxi_name_actor(ptxi_actor by);
ptxi_phrase ptxi_name_block(const ptxi_launch *launch, uint64_t block);

/* "tile+16", or "byte 16 of an allocation of 64 bytes". Sets *symbol to the variable, or to NULL.
 */
ptxi_phrase ptxi_name_memory(ptxi_actor by, const ptxi_window *window, uint64_t offset,
                             const ptx_symbol **symbol);

static inline const char *ptxi_mnemonic_at(const ptxi_decoded *site) {
    return site->statement->kind == PTX_STATEMENT_INSTRUCTION ? site->statement->mnemonic->text
                                                              : "the start";
}

static inline const char *ptxi_mnemonic_of(const ptxi_op *op) {
    return ptxi_mnemonic_at(op->decoded);
}

/* "reads", "writes" or "updates" */
static inline const char *ptxi_verb_of(unsigned access) {
    return access & PTX_ACCESS_STORE ? access & PTX_ACCESS_LOAD ? "updates" : "writes" : "reads";
}

/* The variable that holds an offset, or else the nearest. NULL if there are none. */
const ptxi_placed *ptxi_nearest_placed(const ptxi_placement *placement, uint64_t offset);

/* Reports what each warp of a cluster that cannot go on is waiting for. */
void ptxi_report_deadlock(ptxi_worker *worker, ptxi_cluster *cluster);

/* Turns the findings of all the workers into diagnostics, and frees them. */
ptx_status ptxi_publish_findings(ptxi_worker *workers, size_t count, ptx_diagnostics *diagnostics);

#endif
