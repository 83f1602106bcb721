/* Most instructions take special registers, predicates and `_` in braces. ptxas rewrites some
 * matrix instructions as moves and calls, which do not. */
#include "validate/instruction/instruction.h"

static bool is_special(const ptx_operand *operand) {
    const ptx_symbol *symbol = ptx_operand_symbol(operand);
    return symbol && symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER;
}

/* What the element is, if that is not allowed. */
static const char *objection_to(const ptx_operand *element, bool takes_sinks) {
    unsigned length = 0;
    if (element->kind == PTX_OPERAND_SINK)
        return takes_sinks ? NULL : "_";
    if (element->kind != PTX_OPERAND_NAME)
        return NULL;
    if (is_special(element))
        return "a special register";
    return ptxi_name_type(element, &length) == PTX_PRED ? "a predicate" : NULL;
}

static void refuse(ptxi_validator *v, const ptx_operand *operand, const char *what) {
    const ptx_statement *instruction = v->report.statement;
    ptxi_error(&v->report, ptxi_operand_span(instruction, operand), PTXI_CODE_OPERAND_KIND,
               "%s cannot take %s here", instruction->mnemonic->text, what);
    ptxi_help(&v->report, "use an ordinary register");
}

static void check_elements(ptxi_validator *v, const ptx_operand *operand, bool takes_sinks) {
    for (size_t i = 0; operand->kind == PTX_OPERAND_VECTOR && i < operand->count; i++) {
        const char *what = objection_to(&operand->items[i], takes_sinks);
        if (what) {
            refuse(v, &operand->items[i], what);
            return;
        }
    }
}

void ptxi_check_plain_fragments(ptxi_validator *v, const ptxi_signature *signature) {
    const ptx_operand *operands = ptxi_operands(v->report.statement);
    for (size_t i = 0; i < signature->count; i++)
        check_elements(v, &operands[i], true);
}

/* Stricter: no `_` either, and no address in a special register. */
void ptxi_check_plain_operands(ptxi_validator *v, const ptxi_signature *signature) {
    const ptx_operand *operands = ptxi_operands(v->report.statement);
    for (size_t i = 0; i < signature->count; i++) {
        if (is_special(&operands[i]))
            refuse(v, &operands[i], "a special register");
        check_elements(v, &operands[i], false);
    }
}
