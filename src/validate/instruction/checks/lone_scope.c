/* A scope without .relaxed on a bulk copy, which assemblers let through only before ISA 9.3. */
#include "validate/validator.h"

void ptxi_check_lone_scope(ptxi_validator *v, const ptxi_signature *signature) {
    (void)signature;
    const ptx_statement *copy = v->report.statement;
    ptx_mnemonic words = copy->mnemonic->words;
    /* From 9.3 on, the description refuses it. */
    if (v->version >= PTX_ISA(9, 3) || ptxi_mnemonic_has(words, PTX_RELAXED))
        return;
    for (size_t i = 0; i < words.modifier_count; i++) {
        if (ptx_modifier_class_of(words.modifiers[i]) != PTX_CLASS_SCOPE)
            continue;
        ptxi_warning(&v->report, ptxi_statement_span(copy), PTXI_CODE_INSTRUCTION_RULE,
                     "ptxas 13.4 refuses .%s on a bulk copy without .relaxed",
                     ptx_modifier_name(words.modifiers[i]));
        ptxi_help(&v->report, "remove the scope, or add .relaxed and use .version 9.3");
    }
}
