/* The layout of a function's analysis, and the passes that fill it, in the order that they run.
 * Each pass returns false if the rest cannot run: work.failed says whether memory ran out. */
#ifndef PTXI_ANALYZE_FLOW_H
#define PTXI_ANALYZE_FLOW_H

#include "analyze/number.h"
#include "analyze/tree.h"
#include "sema/layout.h"

#include <ptx/dataflow.h>

/* Its uses and its definitions end where those of the next instruction begin. */
typedef struct ptxi_instruction {
    const ptx_statement *statement;
    const ptxi_signature *signature;
    uint32_t effects;
    uint32_t block;
    uint32_t first_use;
    uint32_t first_value;
} ptxi_instruction;

/* Its instructions end where those of the next block begin. */
typedef struct ptxi_block {
    const ptx_symbol *label;
    uint32_t first;
    uint32_t loop;       /* The header of the innermost loop that holds it, or PTXI_NONE. */
    uint32_t outer_loop; /* For a header: that of the loop around its own. */
    bool only_exits;     /* A thread that gets here ends, and does nothing else. */
} ptxi_block;

typedef enum ptxi_role {
    PTXI_ROLE_DATA,
    PTXI_ROLE_ADDRESS,
    PTXI_ROLE_GUARD,
    PTXI_ROLE_ARGUMENT,
    PTXI_ROLE_KEPT,  /* What a guarded or partial write may leave in its register. */
    PTXI_ROLE_MERGED /* A source of a merged value. */
} ptxi_role;

typedef struct ptxi_use {
    const ptx_operand *operand; /* NULL if no operand names it. */
    uint32_t reg;
    uint32_t value; /* PTXI_NONE in unreachable code. */
    uint32_t user;  /* The instruction, or for PTXI_ROLE_MERGED the value. */
    uint16_t nth;   /* Which argument of a call. */
    uint8_t role;
} ptxi_use;

typedef struct ptxi_value {
    uint32_t reg;
    uint32_t block;
    uint32_t instruction; /* PTXI_NONE unless it is written. */
    uint32_t source; /* A use: the first that is merged, or the one that is kept, or PTXI_NONE. */
    uint8_t kind;
} ptxi_value;

/* Why a value may differ between the threads of a block: a set of these bits. */
typedef uint32_t ptxi_taint;
enum {
    PTXI_TAINT_THREAD = 1 << 0, /* It depends on the thread's identity. */
    PTXI_TAINT_UNKNOWN = 1 << 1,
    PTXI_TAINT_X = 1 << 2, /* It is %tid.x, shifted and scaled, with nothing to limit it. */
    PTXI_TAINT_AXES = 7 << 2,
    PTXI_TAINT_FIRST_PARAMETER = 8, /* The number of its bit. The others follow. */
    PTXI_TAINT_PARAMETER_COUNT = 24
};

static inline ptxi_taint ptxi_parameter_taint(uint32_t nth) {
    return nth < PTXI_TAINT_PARAMETER_COUNT ? 1U << (PTXI_TAINT_FIRST_PARAMETER + nth)
                                            : PTXI_TAINT_UNKNOWN;
}

/* What a caller needs to know of a func. */
typedef struct ptxi_callee {
    uint32_t effects;  /* Of all its instructions, and of those of its own callees. */
    ptxi_taint result; /* In terms of its parameters. */
    /* A barrier of the whole block in it or below it, and the parameters that decide whether a
     * thread reaches one. */
    const ptx_statement *barrier;
    ptxi_taint barrier_deciders;
    PTXI_ARRAY(struct ptxi_parameter_access) accesses;
} ptxi_callee;

struct ptx_flow {
    ptxi_work work;
    const ptx_function *function;
    const ptxi_callee *const *callees; /* By the id of a definition's symbol. May be NULL. */
    ptxi_bound block; /* All 0 unless a kernel declares the shape of its thread block. */
    unsigned address_bits;
    bool is_valid;
    bool has_every_edge;
    bool is_complete;

    ptxi_instruction *instructions; /* A sentinel follows them, and the blocks. */
    uint32_t instruction_count;
    uint32_t effects; /* Of all the instructions. */
    ptxi_block *blocks;
    ptxi_numbering targets; /* The labels that are branched to. */
    uint32_t *block_of;     /* By target. */
    ptxi_digraph graph;
    ptxi_tree dominators;
    ptxi_tree post_dominators;

    ptxi_numbering registers;
    PTXI_ARRAY(ptxi_use) uses;     /* Those of instructions, then those of merged values. */
    PTXI_ARRAY(ptxi_value) values; /* Those of instructions, then the others. */
    uint32_t *parameter_of;        /* By register: which parameter it is, or PTXI_NONE. */
    ptxi_lists writing_blocks;     /* By register. */
    ptxi_lists live_blocks;        /* By register: those at whose start it is live. */
    ptxi_lists live_in;            /* By block: registers. */
    ptxi_lists merges;             /* By block: values. */
    ptxi_lists users;              /* By value: uses. */
    uint32_t peak_pressure;

    ptxi_number *numbers;  /* By value. */
    ptxi_taint *taints;    /* By value. */
    uint32_t *causes;      /* By value: the one where its PTXI_TAINT_THREAD arose. */
    ptxi_taint *decisions; /* By block: of the choice among its successors. */
    uint32_t *decision_causes;
    ptxi_taint result_taint;
};

/* The block of a label that some branch names, or PTXI_NONE if it is not defined. */
static inline uint32_t ptxi_block_named(const ptx_flow *flow, const ptx_operand *label) {
    return flow->block_of[ptxi_find_number(&flow->targets,
                                           (ptxi_symbol_item){ptx_operand_symbol(label), 0})];
}

/* A flow on which no pass has run. The caller frees flow->work.arena. */
void ptxi_start_flow(ptx_flow *flow, const ptx_module *module, const ptx_function *function,
                     const ptxi_callee *const *callees);

/* Starts one and runs every pass. False without memory. Either way, the caller frees
 * flow->work.arena. */
bool ptxi_analyze(ptx_flow *flow, const ptx_module *module, const ptx_function *function,
                  const ptxi_callee *const *callees);

bool ptxi_find_blocks(ptx_flow *flow);
bool ptxi_find_loops(ptx_flow *flow);
bool ptxi_find_registers(ptx_flow *flow);
bool ptxi_find_liveness(ptx_flow *flow);
bool ptxi_find_values(ptx_flow *flow);
bool ptxi_find_pressure(ptx_flow *flow);
bool ptxi_find_numbers(ptx_flow *flow);
bool ptxi_find_taints(ptx_flow *flow);

/* What one pass may spend on a function: several times what real code needs. */
static inline int64_t ptxi_budget(const ptx_flow *flow) {
    int64_t instructions = flow->instruction_count;
    return 32 * instructions + 512 * (instructions < 16384 ? instructions : 16384) + 4096;
}

/* ---- Blocks ---- */

#define PTXI_EACH_IN_BLOCK(instruction, flow, block)                                               \
    for (uint32_t instruction = (flow)->blocks[block].first;                                       \
         (instruction) < (flow)->blocks[(block) + 1].first; (instruction)++)

static inline uint32_t ptxi_exit_block(const ptx_flow *flow) {
    return flow->graph.count - 1;
}

static inline bool ptxi_is_reachable(const ptx_flow *flow, uint32_t block) {
    return flow->dominators.size[block] != 0;
}

static inline bool ptxi_goes_back(const ptx_flow *flow, uint32_t from, uint32_t to) {
    return flow->dominators.rank[to] <= flow->dominators.rank[from];
}

static inline bool ptxi_forks(const ptx_flow *flow, uint32_t block) {
    return ptxi_length(flow->graph.successors, block) > 1;
}

/* The last instruction of a block, or PTXI_NONE if it is empty. */
static inline uint32_t ptxi_last_instruction(const ptx_flow *flow, uint32_t block) {
    uint32_t end = flow->blocks[block + 1].first;
    return end > flow->blocks[block].first ? end - 1 : PTXI_NONE;
}

/* Whether the loop with that header holds the block. Very deep nests are taken not to. */
bool ptxi_is_in_loop(const ptx_flow *flow, uint32_t block, uint32_t header);

/* What is known of the function that an instruction calls, or NULL. */
const ptxi_callee *ptxi_callee_of(const ptx_flow *flow, uint32_t instruction);

/* ---- Reconvergence ---- */

/* Whether an edge counts towards reconvergence. A spare edge counts only if its block has no other
 * path to the exit; the first spares are tried before the last. */
typedef enum ptxi_edge_weight {
    PTXI_EDGE_KEPT,
    PTXI_EDGE_FIRST_SPARE,
    PTXI_EDGE_LAST_SPARE,
    PTXI_EDGE_DROPPED
} ptxi_edge_weight;

/* Post-dominators over the edges that count. `weights` is laid out as graph.successors.items; NULL
 * keeps them all. Spare edges that came to count are changed to kept. False without memory. */
bool ptxi_find_reconvergence(ptx_flow *flow, uint8_t *weights, ptxi_tree *tree);

/* The blocks between a fork and its reconvergence point. */
typedef struct ptxi_region {
    const uint8_t *weights; /* If set, only kept edges are followed. */
    uint8_t *sides;         /* By block: 1 if the first successor reaches it, 2 if another does. */
    uint32_t *blocks;       /* Those with a side, which may include both ends. */
    uint32_t count;
} ptxi_region;

enum {
    PTXI_BOTH_SIDES = 3
};

bool ptxi_region_init(ptx_flow *flow, ptxi_region *region);
void ptxi_find_region(const ptx_flow *flow, uint32_t fork, uint32_t join, ptxi_region *region,
                      int64_t *budget);

/* ---- Uses and values ---- */

#define PTXI_EACH_USE(use, flow, instruction)                                                      \
    for (ptxi_use * (use) = (flow)->uses.items + (flow)->instructions[instruction].first_use,      \
                    *const use##_end =                                                             \
                        (flow)->uses.items + (flow)->instructions[(instruction) + 1].first_use;    \
         (use) < use##_end; (use)++)

#define PTXI_EACH_DEFINITION(value, flow, instruction)                                             \
    for (uint32_t value = (flow)->instructions[instruction].first_value;                           \
         (value) < (flow)->instructions[(instruction) + 1].first_value; (value)++)

static inline ptxi_symbol_item ptxi_register_name(const ptx_flow *flow, uint32_t reg) {
    return flow->registers.names.items[reg];
}

/* The value that an operand of an instruction reads, which for an array element is its index, or
 * PTXI_NONE. */
static inline uint32_t ptxi_value_read(const ptx_flow *flow, uint32_t instruction,
                                       const ptx_operand *operand) {
    if (operand && operand->kind == PTX_OPERAND_ELEMENT)
        operand = &operand->items[1];
    PTXI_EACH_USE (use, flow, instruction)
        if (operand && use->operand == operand)
            return use->value;
    return PTXI_NONE;
}

static inline uint32_t ptxi_guard_value(const ptx_flow *flow, uint32_t instruction) {
    return ptxi_value_read(flow, instruction,
                           ptxi_guard(flow->instructions[instruction].statement));
}

static inline uint32_t ptxi_block_of_use(const ptx_flow *flow, const ptxi_use *use) {
    return use->role == PTXI_ROLE_MERGED ? flow->values.items[use->user].block
                                         : flow->instructions[use->user].block;
}

/* The sources of a merged value, one for each predecessor of its block. */
static inline const ptxi_use *ptxi_sources(const ptx_flow *flow, uint32_t value) {
    return flow->uses.items + flow->values.items[value].source;
}

/* Whether a load or store covers all of a .param variable that it names. */
bool ptxi_covers_parameter(const ptxi_instruction *instruction, const ptx_operand *address);

/* ---- Numbers ---- */

/* Whether an instruction is arithmetic that ptxi_fold understands. */
bool ptxi_is_folded(const ptxi_instruction *instruction);

/* Whether an instruction only moves a value from one register or parameter to another. */
bool ptxi_is_copy(const ptxi_instruction *instruction);

/* What an instruction writes if it runs, given what `numbers` says of the values that it reads. */
ptxi_number ptxi_fold(const ptx_flow *flow, const ptxi_number *numbers, uint32_t instruction);

/* The number that an operand of an instruction stands for. That of an address is the address. */
ptxi_number ptxi_operand_number(const ptx_flow *flow, const ptxi_number *numbers,
                                uint32_t instruction, const ptx_operand *operand);

/* What a parameter, or the pointer in a kernel's parameter, is known to be. */
ptxi_number ptxi_parameter_number(const ptx_flow *flow, const ptx_symbol *parameter);

#endif
