/* The check of cvta, mapa and getctarank: a variable that they name must be in their space. */
#include "validate/validator.h"

/* mapa and getctarank work on shared memory whether or not they say so. */
static ptx_modifier space_of_mnemonic(ptx_mnemonic words) {
    for (size_t i = 0; i < words.modifier_count; i++)
        if (ptx_modifier_class_of(words.modifiers[i]) == PTX_CLASS_SPACE)
            return ptxi_base_space(words.modifiers[i]);
    return PTX_SHARED;
}

void ptxi_check_variable_space(ptxi_validator *v, const ptxi_signature *signature) {
    (void)signature;
    const ptx_statement *statement = v->report.statement;
    const ptx_operand *source = &ptxi_operands(statement)[1];
    const ptx_operand *name = source->kind == PTX_OPERAND_ELEMENT ? source->items : source;
    if (name->kind != PTX_OPERAND_NAME)
        return;

    const ptx_symbol *symbol = ptxi_symbol_of(name);
    ptx_modifier expected = space_of_mnemonic(statement->mnemonic->words);
    ptx_modifier found = ptxi_space_of(symbol);
    if (found == expected || found == PTX_REG || symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER)
        return;

    ptxi_error(&v->report, ptxi_operand_span(statement, name), PTXI_CODE_OPERAND_SPACE,
               "%s takes the address of a .%s variable, but %s is %s%s", statement->mnemonic->text,
               ptx_modifier_name(expected), ptxi_name_of(symbol), found ? "in ." : "a function",
               found ? ptx_modifier_name(found) : "");
    ptxi_note_declaration(&v->report, symbol);
    if (!found)
        ptxi_help(&v->report, "take the address of a function with mov");
    else if (statement->mnemonic->words.opcode == PTX_OP_CVTA && found != PTX_TEX)
        ptxi_help(&v->report, "write cvta.%s", ptx_modifier_name(found));
}
