/* What the files that judge one instruction share. Each works on report.statement. */
#ifndef PTXI_VALIDATE_INSTRUCTION_INSTRUCTION_H
#define PTXI_VALIDATE_INSTRUCTION_INSTRUCTION_H

#include "sema/form/form.h"
#include "validate/validator.h"

/* ---- rules.c: the description's rules ---- */

/* Reports a `require` that does not hold. */
void ptxi_report_rule(ptxi_validator *v, const ptxi_rule *rule, const uint16_t *slots);

/* Applies the `needs` and `removed` among the rules, and reports the most demanding that fails. If
 * none does, it warns of any `undocumented` that applies. */
bool ptxi_check_gate_rules(ptxi_validator *v, const ptxi_signature *signature, ptxi_rows rules);

/* ---- mismatch.c, modifiers.c: messages ---- */

void ptxi_report_mismatch(ptxi_validator *v, const ptxi_match *match);
void ptxi_report_operand_count(ptxi_validator *v);
void ptxi_report_modifiers(ptxi_validator *v);
void ptxi_warn_of_undocumented_operand(ptxi_validator *v, const ptx_operand *operand);
void ptxi_warn_of_ignored_modifier(ptxi_validator *v);

/* Names the modifiers under which it would have the right number of operands, if there are any. */
bool ptxi_help_with_added_modifier(ptxi_validator *v);

#endif
