/* What operand.c and vector.c share. Each function says whether an operand fits. */
#ifndef PTXI_SEMA_FORM_OPERAND_H
#define PTXI_SEMA_FORM_OPERAND_H

#include "sema/form/form.h"

/* Records a fault, and returns false. */
static inline bool ptxi_mismatch(ptxi_match *match, ptxi_fault fault, const ptx_operand *operand,
                                 const ptxi_expectation *expected, unsigned found) {
    match->fault = fault;
    match->operand = operand;
    match->expected = expected;
    match->found = found;
    return false;
}

/* Marks a literal that fits, but only by accident or not with its value. */
static inline void ptxi_note_literal(const ptxi_expectation *expected, const ptx_operand *literal,
                                     ptxi_match *match) {
    if (ptxi_literal_bit(literal) & expected->spec->undocumented_holders ||
        ptxi_loses_value(literal->kind, ptxi_bits_of(literal), (ptx_modifier)expected->type))
        match->undocumented = literal;
}

static inline bool ptxi_is_written(const ptxi_expectation *expected) {
    return expected->spec->access & PTX_ACCESS_WRITE;
}

bool ptxi_fit_scalar(const ptxi_expectation *expected, const ptx_operand *operand,
                     ptxi_match *match);
bool ptxi_fit_vector(const ptxi_expectation *expected, const ptx_operand *operand,
                     ptxi_match *match);

/* For a register of this type, which may be a special one. */
bool ptxi_fit_type(const ptxi_expectation *expected, const ptx_operand *name, ptx_modifier type,
                   ptxi_match *match);

/* For a register that can pass for any of a set of types. It records no fault. */
bool ptxi_fit_holders(const ptxi_expectation *expected, const ptx_operand *name, uint32_t types,
                      ptxi_match *match);

#endif
