/* Works out an address for particular threads and iterations of a loop, with the conditions that
 * lead to it. A range says what an address might be; a witness shows a thread for which it is. */
#ifndef PTXI_ANALYZE_WITNESS_H
#define PTXI_ANALYZE_WITNESS_H

#include "analyze/flow.h"

/* A thread of the first block that runs the instruction. */
typedef struct ptxi_witness {
    ptxi_number address;
    uint32_t thread[3];
    uint32_t iteration; /* Of the innermost loop that the address depends on, from 0. */
    uint32_t loop;     /* Its header, or PTXI_NONE. Loops around it are in their first iteration. */
    bool is_by_thread; /* Whether the address depends on the thread. */
    bool is_sure;      /* No condition on the way was merely taken to hold. */
} ptxi_witness;

/* Which conditions that cannot be worked out are taken to hold. */
typedef enum ptxi_trust {
    PTXI_TRUST_UNRELATED, /* Those that cannot limit which threads or iterations get there. */
    PTXI_TRUST_LIMITS     /* Also those like i < n, which say nothing of an address's low bits. */
} ptxi_trust;

typedef struct ptxi_question {
    uint32_t instruction;
    const ptx_operand *operand; /* NULL asks only who gets there, in each iteration of its loop. */
    ptxi_trust trust;
    bool (*accepts)(void *context, const ptxi_witness *witness);
    void *context;
} ptxi_question;

typedef struct ptxi_trials ptxi_trials;

/* Room for the trials of one function, which its flow owns. NULL without memory. */
ptxi_trials *ptxi_trials_new(ptx_flow *flow);

/* Offers the question a sample of threads, beginning with 0 and 1, and gives the first that it
 * accepts, or NULL. That lasts until the next question. */
const ptxi_witness *ptxi_find_witness(ptxi_trials *trials, const ptxi_question *question);

/* What a sample of the block's threads make of an operand, such as a guard. */
typedef struct ptxi_split {
    bool is_known;    /* It could be worked out for each of them that gets there. */
    bool splits;      /* Two of them differ. */
    bool splits_warp; /* Two of one warp do. */
    bool reads_block; /* It depends on %ctaid too. */
} ptxi_split;

ptxi_split ptxi_find_split(ptxi_trials *trials, uint32_t instruction, const ptx_operand *operand);

#endif
