/* Phrases for what the description says, which diagnostics and `explain` share. */
#ifndef PTXI_ISA_WORDING_H
#define PTXI_ISA_WORDING_H

#include "isa/tables.h"
#include "support/phrase.h"

ptx_target ptxi_lowest_target(ptxi_targets targets);

/* "sm_80 or later", or each target of a set that has no such order. */
ptxi_phrase ptxi_list_targets(ptxi_targets targets);

/* ".b32, .u32 or .s32" */
ptxi_phrase ptxi_list_types(uint32_t holders);

/* "4 .f32 values in braces" */
ptxi_phrase ptxi_describe_operand(const ptxi_expectation *expected);

/* "1, 2 or from 4 to 8": the literals that an operand takes, or nothing if it takes any. */
ptxi_phrase ptxi_list_values(const ptxi_operand_spec *spec);

/* A rule's message, for the modifiers in a form's slots. */
ptxi_phrase ptxi_rule_message(const ptxi_rule *rule, const uint16_t *slots);

/* The letter of CUDA's asm constraint for a register type, or 0 if it has none. */
char ptxi_constraint_for(ptx_modifier type);

#endif
