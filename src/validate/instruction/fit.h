/* Whether an instruction's operands fit a signature, and if not, why. */
#ifndef PTXI_VALIDATE_FIT_H
#define PTXI_VALIDATE_FIT_H

#include "isa/match.h"
#include "validate/validator.h"

typedef enum ptxi_fault {
    PTXI_FITS,
    PTXI_FAULT_SHAPE,        /* Another kind of operand belongs there. */
    PTXI_FAULT_TYPE,         /* Its type is `found`. */
    PTXI_FAULT_NOT_WRITABLE, /* A result that is not a plain register. */
    PTXI_FAULT_LITERAL,
    PTXI_FAULT_VALUE,
    PTXI_FAULT_SINK,
    PTXI_FAULT_PAIR,
    PTXI_FAULT_NO_PAIR,
    PTXI_FAULT_PAIR_PREDICATE,
    PTXI_FAULT_NOT,
    PTXI_FAULT_MINUS,
    PTXI_FAULT_SELECTOR,
    PTXI_FAULT_SPECIAL,
    PTXI_FAULT_SYMBOL, /* A name that is not a register's. */
    PTXI_FAULT_LENGTH, /* Its length is `found`. */
    PTXI_FAULT_MIXED,  /* An element differs from the ones before it, of type `found`. */
    PTXI_FAULT_BASE,
    PTXI_FAULT_ABSOLUTE,
    PTXI_FAULT_SPACE,
    PTXI_FAULT_UNIFIED,
    PTXI_FAULT_INDEX,
    PTXI_FAULT_RULE /* The operands fit, but `rule` does not hold. */
} ptxi_fault;

typedef struct ptxi_misfit {
    ptxi_fault fault;
    size_t index;               /* Of the instruction's operand. */
    const ptx_operand *operand; /* That one, or the part of it that is at fault. */
    const ptxi_expectation *expected;
    const ptxi_signature *signature;
    const ptxi_rule *rule;
    unsigned found;
    bool has_gated_operand; /* Set whether it fits or not: it names a special register. */
} ptxi_misfit;

/* Records a fault, and returns false. */
static inline bool ptxi_misfits(ptxi_misfit *misfit, ptxi_fault fault, const ptx_operand *operand,
                                const ptxi_expectation *expected, unsigned found) {
    misfit->fault = fault;
    misfit->operand = operand;
    misfit->expected = expected;
    misfit->found = found;
    return false;
}

static inline bool ptxi_is_written(const ptxi_expectation *expected) {
    return expected->spec->access & PTX_ACCESS_WRITE;
}

/* The holder bit of a literal. */
static inline uint32_t ptxi_literal_bit(const ptx_operand *literal) {
    return PTXI_HOLDS_INTEGER << (literal->kind - PTX_OPERAND_INTEGER);
}

/* 'b', 'i' or 'f' for the untyped, integer and float types of registers, and 0 for the rest. */
char ptxi_type_kind(ptx_modifier type);

/* The type of the register, or of the elements of the vector register, that a symbol is, special
 * ones included. 0 for any other symbol. Sets *length to that of the vector, or 0. */
ptx_modifier ptxi_register_type(const ptx_symbol *symbol, unsigned *length);

/* Likewise for a name, after any .x to .w has picked an element. */
ptx_modifier ptxi_name_type(const ptx_operand *name, unsigned *length);

/* Whether a name is that of a vector register with .x to .w. */
bool ptxi_picks_element(const ptx_operand *name);

/* ---- operand.c, vector.c ---- */
bool ptxi_fit_operand(const ptxi_expectation *expected, const ptx_operand *operand,
                      ptxi_misfit *misfit);
bool ptxi_fit_scalar(const ptxi_expectation *expected, const ptx_operand *operand,
                     ptxi_misfit *misfit);
bool ptxi_fit_vector(const ptxi_expectation *expected, const ptx_operand *operand,
                     ptxi_misfit *misfit);
/* Whether a register of this type, which may be a special one, will do. */
bool ptxi_fit_type(const ptxi_expectation *expected, const ptx_operand *name, ptx_modifier type,
                   ptxi_misfit *misfit);

/* ---- rules.c: the description's rules, on report.statement ---- */

/* The first `require` on the operands that does not hold, or NULL. */
const ptxi_rule *ptxi_broken_operand_rule(const ptxi_validator *v, const ptxi_signature *signature);
void ptxi_report_rule(ptxi_validator *v, const ptxi_rule *rule, const uint16_t *slots);
/* Applies the `needs` and `removed` among the rules, and reports the most demanding that fails. */
bool ptxi_check_gate_rules(ptxi_validator *v, const ptxi_signature *signature, ptxi_rows rules);

/* ---- Messages about report.statement ---- */
void ptxi_report_misfit(ptxi_validator *v, const ptxi_misfit *misfit);
void ptxi_report_operand_count(ptxi_validator *v);
void ptxi_report_modifiers(ptxi_validator *v);
/* Names the modifiers under which it would have the right number of operands, if there are any. */
bool ptxi_help_with_added_modifier(ptxi_validator *v);
void ptxi_warn_of_ignored_modifier(ptxi_validator *v);

#endif
