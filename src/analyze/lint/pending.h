/* Follows one piece of work forward from its instruction, to where it is waited for or fenced. */
#ifndef PTXI_ANALYZE_LINT_PENDING_H
#define PTXI_ANALYZE_LINT_PENDING_H

#include "analyze/lint/linter.h"

/* What the work may be at some point, over all paths: a set of these bits. 0 if no path from the
 * work leads there. */
typedef uint16_t ptxi_progress;
enum {
    PTXI_UNCOMMITTED = 1 << 0,
    PTXI_NEWEST_GROUP = 1 << 1, /* Each later commit moves it up a bit. */
    PTXI_OLDEST_GROUP = 1 << 13,
    PTXI_PENDING = (PTXI_OLDEST_GROUP << 1) - 1,
    PTXI_DONE = 1 << 14,
    PTXI_ONCE_DONE = 1 << 15 /* In this iteration of a loop or an earlier one. */
};

typedef struct ptxi_follower {
    ptx_flow *flow;
    ptxi_lists events;     /* By block: the instructions that may commit, wait or fence. */
    ptxi_progress *states; /* By block: at its start. */
    PTXI_ARRAY(uint32_t) changed;
    uint32_t instruction;
    uint32_t kind; /* The effect that says what the work is about. */
    ptx_modifier
        space;     /* Of an ordinary store, if the caller sets it: a fence may be for another. */
    bool is_write; /* It is its writes that matter, not only its reads. */
    bool has_mbarrier_commit;
    bool skips_back_edges; /* If the caller sets it: only the first iteration of each loop. */
    int64_t budget;
} ptxi_follower;

/* False without memory. */
bool ptxi_follower_init(ptxi_follower *f, ptx_flow *flow);

/* Follows asynchronous work to its wait, or an ordinary store to a proxy fence. */
void ptxi_follow(ptxi_follower *f, uint32_t instruction, bool is_write);

/* Just before an instruction, or for PTXI_NONE at the exit. */
ptxi_progress ptxi_progress_at(ptxi_follower *f, uint32_t instruction);

/* Whether the work is unfinished on every path to the instruction; or on some, if it always comes
 * first. Otherwise the condition that skips its wait may be the one that skipped the work. */
bool ptxi_is_pending(const ptxi_follower *f, uint32_t instruction, ptxi_progress progress);

/* Adds the note and the help that say what the latest finding should wait for. */
void ptxi_advise_wait(ptxi_linter *l, uint32_t instruction, ptxi_progress progress);

#endif
