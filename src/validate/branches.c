/* Indexed branches: .branchtargets and brx.idx. */
#include "validate/rules.h"

static void expect_kind(ptxi_validator *v, const ptx_operand *operand, ptx_symbol_kind kind,
                        const char *rule) {
    const ptx_symbol *symbol = ptxi_named(operand);
    if (!symbol || ptxi_has_offset(operand)) {
        PTXI_ERROR(v, ptxi_span_here(v, operand), BRANCH_TARGET, "%s", rule);
    } else if (symbol->kind == PTX_SYMBOL_UNDECLARED) {
        ptxi_report_undeclared(v, operand);
    } else if (symbol->kind != kind) {
        PTXI_ERROR(v, ptxi_span_here(v, operand), BRANCH_TARGET, "%s, but %s is %s", rule,
                   ptxi_phrase_name(operand).text, ptxi_phrase_kind(symbol).text);
        ptxi_note_declaration(&v->report, symbol);
    }
}

void ptxi_validate_branch_targets(ptxi_validator *v) {
    const ptx_statement *directive = v->report.statement;
    const ptx_operand *operands = ptxi_operands(directive);
    ptxi_check_directive_since(v);
    ptxi_validate_name(v, ptxi_symbol_of(&operands[0]));
    for (size_t i = 1; i < directive->operand_count; i++)
        expect_kind(v, &operands[i], PTX_SYMBOL_LABEL, ".branchtargets lists labels");
}

void ptxi_check_branch_table(ptxi_validator *v, const ptxi_signature *signature) {
    expect_kind(v, &ptxi_operands(v->report.statement)[signature->count - 1],
                PTX_SYMBOL_BRANCH_TARGETS, "brx.idx takes the label of a .branchtargets list");
}
