/* What the files that lower a module share. */
#ifndef PTXI_EXECUTE_LOWER_LOWER_H
#define PTXI_EXECUTE_LOWER_LOWER_H

#include "analyze/flow.h"
#include "execute/warp.h"

/* Where a variable is, in ptxi_image.places. For a function, `address` is that of its routine. */
typedef struct ptxi_home {
    uint64_t address; /* For PTXI_LOCAL, from the frame's base. Unused for PTXI_SHARED. */
    ptxi_space space;
} ptxi_home;

/* Lasts for a module. Any failure to allocate sets work.failed. */
typedef struct ptxi_lowering {
    ptxi_image *image;
    ptxi_work work;
    ptxi_report report;
    ptxi_numbering shared; /* Each .shared variable, or item of a range, that is used. */
    PTXI_ARRAY(char) constants;
    struct ptxi_constant_entry *constant_index;
    struct ptxi_mnemonic_facts *mnemonics; /* By id. */
} ptxi_lowering;

typedef struct ptxi_mnemonic_facts {
    const ptxi_modes *modes;
    const struct ptxi_vector_row *vector;
} ptxi_mnemonic_facts;

/* Lasts for a function. Any failure to allocate sets flow.work.failed. */
typedef struct ptxi_emitter {
    ptxi_lowering *lowering;
    ptxi_routine *routine;
    ptx_flow flow;
    bool has_liveness;
    uint32_t *order; /* The blocks, in the order of their code. */
    uint32_t order_count;
    uint32_t *slots; /* By register: where it is in the frame. */
    uint32_t temporaries_at;
    uint32_t temporary_count; /* For the instruction in hand. */
    const ptx_statement *statement;
    PTXI_ARRAY(ptxi_op) ops;
} ptxi_emitter;

/* `count` zeroed items that live as long as the image, or NULL. */
void *ptxi_keep(ptxi_lowering *l, size_t count, size_t size);
#define PTXI_KEEP(l, count, type) ((type *)ptxi_keep((l), (count), sizeof(type)))

static inline bool ptxi_has_failed(const ptxi_emitter *e) {
    return e->flow.work.failed || e->lowering->work.failed;
}

/* ---- variables.c ---- */

/* Gives the .global and .const variables their memory and their first values. */
void ptxi_create_variables(ptxi_lowering *l);

/* Lays out a function's parameters and local variables. */
void ptxi_place_locals(ptxi_lowering *l, ptxi_routine *routine);

/* Lays out the shared memory of each kernel. */
void ptxi_place_shared(ptxi_lowering *l);

void ptxi_set_home(ptxi_lowering *l, const ptx_symbol *symbol, ptxi_space space, uint64_t address);

/* That of a variable or a function, or of one item of a range. */
ptxi_home ptxi_home_of(const ptxi_image *image, const ptx_symbol *symbol, uint32_t index);
const ptxi_routine *ptxi_routine_of(const ptxi_image *image, const ptx_symbol *function);

/* Where a .global or .const variable is in global memory. 0 for any other. */
static inline uint64_t ptxi_global_address(const ptxi_image *image, ptxi_home home) {
    if (home.space == PTXI_CONST)
        return image->const_bank + home.address - PTXI_CONST_START;
    return home.space == PTXI_GLOBAL ? home.address : 0;
}

/* A literal as an operand or an element of that type reads it. */
uint64_t ptxi_literal_as(ptx_operand_kind kind, uint64_t bits, ptx_modifier type);

/* ---- order.c, slots.c ---- */

void ptxi_order_blocks(ptxi_emitter *e);
void ptxi_assign_slots(ptxi_emitter *e);

/* ---- operands.c ---- */

/* The first or only element of a .reg variable. */
ptxi_ref ptxi_register_ref(const ptxi_emitter *e, const ptx_symbol *symbol, uint32_t index);

/* The operands of the instruction in hand, after any operations that compute them. */
void ptxi_lower_operands(ptxi_emitter *e, const ptxi_signature *signature, ptxi_decoded *decoded);
void ptxi_lower_call(ptxi_emitter *e, ptxi_decoded *decoded);

/* A function's own parameters or results. */
ptxi_call_slots ptxi_lower_formals(ptxi_emitter *e, const ptxi_list *list);

/* ---- routine.c ---- */

void ptxi_lower_routine(ptxi_lowering *l, ptxi_routine *routine);

/* For an operation of the instruction in hand. NULL without memory. */
ptxi_decoded *ptxi_new_decoded(ptxi_emitter *e, const ptxi_semantics *semantics);

/* Appends an operation, which stays in place until the next one. NULL without memory. */
ptxi_op *ptxi_emit_op(ptxi_emitter *e, const ptxi_decoded *decoded);

#endif
