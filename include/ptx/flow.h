/* The control flow of one function: basic blocks, edges and dominators. <ptx/dataflow.h> has the
 * queries about its registers. */
#ifndef PTX_FLOW_H
#define PTX_FLOW_H

#include <ptx/model.h>

PTX_BEGIN_DECLS

/* The analysis of a function as it stood when this was made. Threads may share one. Its
 * instructions, blocks, registers and values are each numbered from 0. */
typedef struct ptx_flow ptx_flow;

/* What a query gives in place of such a number, where there is none. */
#define PTX_NO_INDEX UINT32_MAX

/* Several such numbers. The flow owns the array. */
typedef struct ptx_indices {
    const uint32_t *items;
    size_t count;
} ptx_indices;

/* Analyses a function of the module, which must outlive the flow. The caller frees it with
 * ptx_flow_free. PTX_ERROR_ARGUMENT if the function has no body. */
PTX_API ptx_status ptx_flow_new(const ptx_module *module, const ptx_function *function,
                                ptx_flow **flow);
PTX_API void ptx_flow_free(ptx_flow *flow);

/* False if the function has invalid instructions or branch targets, or is so tangled that the
 * analysis would not take near-linear time. Edges may then be missing, and it has no values. */
PTX_API bool ptx_flow_is_complete(const ptx_flow *flow);

/* Why a flow is not complete. */
typedef enum ptx_flow_gap {
    PTX_FLOW_GAP_NONE = 0,
    PTX_FLOW_GAP_INVALID_CODE = 1,   /* Edges may be missing. */
    PTX_FLOW_GAP_TOO_MANY_EDGES = 2, /* Edges are missing. */
    PTX_FLOW_GAP_TOO_MANY_VALUES = 3 /* Blocks, edges and dominators are all right. */
} ptx_flow_gap;

PTX_API ptx_flow_gap ptx_flow_gap_of(const ptx_flow *flow);

/* ---- Instructions, in their written order ---- */

PTX_API uint32_t ptx_flow_instruction_count(const ptx_flow *flow);
PTX_API const ptx_statement *ptx_flow_instruction(const ptx_flow *flow, uint32_t instruction);
PTX_API uint32_t ptx_flow_instruction_block(const ptx_flow *flow, uint32_t instruction);

/* ---- Blocks, in their written order. The first, the entry, and the last, the exit, are empty. A
 * block ends at a branch, a return or an exit, and before a label that is branched to. ---- */

PTX_API uint32_t ptx_flow_block_count(const ptx_flow *flow);

/* A block holds `length` consecutive instructions, from the `first`. */
PTX_API uint32_t ptx_flow_block_first(const ptx_flow *flow, uint32_t block);
PTX_API uint32_t ptx_flow_block_length(const ptx_flow *flow, uint32_t block);

/* The first label by which branches name it, or NULL. */
PTX_API const ptx_symbol *ptx_flow_block_label(const ptx_flow *flow, uint32_t block);

PTX_API bool ptx_flow_is_reachable(const ptx_flow *flow, uint32_t block);

/* ---- Edges ---- */

/* The distinct blocks that may follow: where its last instruction jumps, then the next block. */
PTX_API ptx_indices ptx_flow_successors(const ptx_flow *flow, uint32_t block);

/* The reachable blocks that it may follow. */
PTX_API ptx_indices ptx_flow_predecessors(const ptx_flow *flow, uint32_t block);

typedef enum ptx_edge_kind {
    PTX_EDGE_NONE = 0,
    PTX_EDGE_NEXT = 1,   /* Falls through. */
    PTX_EDGE_BRANCH = 2, /* bra, or one target of brx.idx */
    PTX_EDGE_RETURN = 3,
    PTX_EDGE_EXIT = 4 /* exit, trap, or a call that does not return */
} ptx_edge_kind;

/* How control passes to the nth successor. */
PTX_API ptx_edge_kind ptx_flow_edge_kind(const ptx_flow *flow, uint32_t block, size_t nth);

/* ---- Dominators, among reachable blocks. A loop that never ends is taken to lead to the exit. */

/* The nearest other block that is on every path from the entry; on every path to the exit. */
PTX_API uint32_t ptx_flow_dominator(const ptx_flow *flow, uint32_t block);
PTX_API uint32_t ptx_flow_post_dominator(const ptx_flow *flow, uint32_t block);

/* In constant time. A block dominates and post-dominates itself. */
PTX_API bool ptx_flow_dominates(const ptx_flow *flow, uint32_t block, uint32_t other);
PTX_API bool ptx_flow_post_dominates(const ptx_flow *flow, uint32_t block, uint32_t other);

PTX_END_DECLS
#endif
