/* Fitting modifiers to the slots of a form, and evaluating the description's expressions. */
#ifndef PTXI_ISA_MATCH_H
#define PTXI_ISA_MATCH_H

#include "isa/tables.h"

typedef enum ptxi_fact {
    PTXI_FACT_IS_REG,
    PTXI_FACT_IS_CONST,
    PTXI_FACT_IS_SYMBOL,
    PTXI_FACT_IS_SINK,
    PTXI_FACT_IS_PAIR,
    PTXI_FACT_IS_NEGATED,
    PTXI_FACT_IS_SELECTED,
    PTXI_FACT_VALUE,
    PTXI_FACT_WIDTH
} ptxi_fact;

/* One instruction, as expressions see it. */
typedef struct ptxi_binding {
    ptx_mnemonic words;
    const uint16_t *slots;
    uint32_t present;
    /* Answers for the operand with this number. Only a form's operand_rules ask. */
    int64_t (*fact)(const void *context, ptxi_fact fact, unsigned number);
    const void *context;
} ptxi_binding;

int64_t ptxi_evaluate(ptxi_expression expression, const ptxi_binding *b);

static inline bool ptxi_holds(ptxi_expression condition, const ptxi_binding *binding) {
    return !condition || ptxi_evaluate(condition, binding);
}

/* How a mnemonic's modifiers fell into a form's slots. */
typedef struct ptxi_fit {
    uint16_t slots[PTXI_MAX_SLOTS];
    uint32_t strays;  /* A bit for each modifier that found no slot. */
    uint32_t missing; /* A bit for each required slot that stayed empty. */
} ptxi_fit;

void ptxi_fit_modifiers(const ptxi_form *form, ptx_mnemonic words, ptxi_fit *fit);

/* The index of the one modifier that means nothing and is let through, or else the count. */
size_t ptxi_ignored_modifier(ptx_mnemonic words);

bool ptxi_slot_holds(const ptxi_slot *slot, ptx_modifier modifier);

/* Sets binding->present. Each optional operand takes one bit of `choice`, from the lowest. False if
 * bits are left over, which repeats an earlier choice. */
bool ptxi_choose_operands(const ptxi_form *form, uint32_t choice, ptxi_binding *binding);

/* The first `require` on the modifiers that does not hold, or NULL. */
const ptxi_rule *ptxi_broken_rule(const ptxi_form *form, const ptxi_binding *binding);

/* A form that a mnemonic fits, with one choice of its optional operands. */
typedef struct ptxi_candidate {
    const ptxi_form *form;
    ptxi_binding binding;
} ptxi_candidate;

/* Visits each candidate in the description's order, until `visit` returns true. Says if it did. */
bool ptxi_find_candidate(ptx_mnemonic words,
                         bool (*visit)(const ptxi_candidate *candidate, void *context),
                         void *context);

/* The first version at which a candidate's modifiers are legal on a target, or 0. */
ptx_isa_version ptxi_first_legal_version(const ptxi_candidate *candidate, ptx_target target);

/* Whether it has a candidate, at any version and target. */
bool ptxi_is_described(ptx_mnemonic words);

static inline bool ptxi_is_present(const ptxi_operand_spec *spec, uint32_t present) {
    return present >> spec->number & 1;
}

static inline size_t ptxi_count_present(ptxi_rows operands, uint32_t present) {
    size_t count = 0;
    PTXI_EACH_SPEC (spec, operands)
        count += ptxi_is_present(spec, present);
    return count;
}

/* The ptx_effect bits of a candidate. */
uint32_t ptxi_effects_of(const ptxi_candidate *candidate);

#endif
