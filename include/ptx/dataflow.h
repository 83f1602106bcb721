/* The data flow of one function: uses and definitions, liveness, and what differs between threads.
 * A flow that is not complete has no values, and nothing in it is live. */
#ifndef PTX_DATAFLOW_H
#define PTX_DATAFLOW_H

#include <ptx/flow.h>

PTX_BEGIN_DECLS

/* ---- Registers: those that the function uses. They include the special registers, the carry flag
 * and the .param variables that carry a func's arguments and results. ---- */

PTX_API uint32_t ptx_flow_register_count(const ptx_flow *flow);

/* Its declaration, or NULL for the carry flag. */
PTX_API const ptx_symbol *ptx_flow_register_symbol(const ptx_flow *flow, uint32_t reg);

/* 7 for %r7, declared as %r<9>; 1 for %tid.y. */
PTX_API uint32_t ptx_flow_register_index(const ptx_flow *flow, uint32_t reg);

/* ---- Values, in static single assignment form: each is what one register holds, from one place.
 * A write that is guarded, or covers part of a register, also uses the value before it. ---- */

typedef enum ptx_ssa_kind {
    PTX_SSA_NONE = 0,
    PTX_SSA_UNDEFINED = 1, /* What a register holds before any write. */
    PTX_SSA_INPUT = 2,     /* A parameter or a special register. */
    PTX_SSA_WRITTEN = 3,   /* By an instruction. */
    PTX_SSA_MERGED = 4     /* Where paths meet: a phi. */
} ptx_ssa_kind;

PTX_API uint32_t ptx_flow_value_count(const ptx_flow *flow);
PTX_API ptx_ssa_kind ptx_flow_value_kind(const ptx_flow *flow, uint32_t value);
PTX_API uint32_t ptx_flow_value_register(const ptx_flow *flow, uint32_t value);
PTX_API uint32_t ptx_flow_value_block(const ptx_flow *flow, uint32_t value);

/* The instruction that writes it. */
PTX_API uint32_t ptx_flow_value_instruction(const ptx_flow *flow, uint32_t value);

/* What a merged value is when control comes from the nth predecessor of its block. */
PTX_API uint32_t ptx_flow_value_source(const ptx_flow *flow, uint32_t value, size_t nth);

/* The nth value that an instruction writes, or reads, from 0 until PTX_NO_INDEX. A guard is read.
 * Unreachable instructions read nothing. */
PTX_API uint32_t ptx_flow_definition(const ptx_flow *flow, uint32_t instruction, size_t nth);
PTX_API uint32_t ptx_flow_use(const ptx_flow *flow, uint32_t instruction, size_t nth);

/* The instruction that makes the nth read of a value, from 0 until PTX_NO_INDEX. */
PTX_API uint32_t ptx_flow_reader(const ptx_flow *flow, uint32_t value, size_t nth);

/* ---- Liveness ---- */

/* The registers, in rising order, that may be written before the block begins and read after. */
PTX_API ptx_indices ptx_flow_live_in(const ptx_flow *flow, uint32_t block);

/* The most 32-bit words of .reg variables that are live at once, predicates aside. It describes
 * the PTX as written: ptxas schedules and allocates for itself. */
PTX_API uint32_t ptx_flow_peak_pressure(const ptx_flow *flow);

/* ---- Divergence, among the threads of a block ---- */

typedef enum ptx_variation {
    PTX_VARIATION_UNKNOWN = 0, /* It comes from an argument, a call or per-thread memory. */
    PTX_VARIATION_UNIFORM = 1, /* Threads that get there together all have the same. */
    PTX_VARIATION_THREAD = 2   /* It depends on the thread's identity. */
} ptx_variation;

PTX_API ptx_variation ptx_flow_value_variation(const ptx_flow *flow, uint32_t value);

/* That of the choice among a block's successors. */
PTX_API ptx_variation ptx_flow_branch_variation(const ptx_flow *flow, uint32_t block);

PTX_END_DECLS
#endif
