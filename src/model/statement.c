#include "model/module.h"

ptxi_span ptxi_operand_span(const ptx_statement *statement, const ptx_operand *operand) {
    if (!operand->length || !ptxi_is_in_text(statement->place))
        return ptxi_statement_span(statement);
    if (operand == ptxi_guard(statement))
        return (ptxi_span){statement->place - operand->at, operand->length};
    return (ptxi_span){statement->place + operand->at, operand->length};
}

static bool is(const ptx_statement *statement, ptx_statement_kind kind) {
    return statement && statement->kind == kind;
}

const ptx_statement *ptx_statement_next(const ptx_statement *statement) {
    return statement && statement->next->kind ? statement->next : NULL;
}

const ptx_statement *ptx_statement_previous(const ptx_statement *statement) {
    return statement && statement->previous->kind ? statement->previous : NULL;
}

ptx_statement_kind ptx_statement_kind_of(const ptx_statement *statement) {
    return statement ? (ptx_statement_kind)statement->kind : PTX_STATEMENT_NONE;
}

ptx_location ptx_statement_location(const ptx_module *module, const ptx_statement *statement) {
    if (!module || !statement)
        return (ptx_location){0};
    return ptxi_locate(&module->source, ptxi_statement_span(statement));
}

const ptx_symbol *ptx_statement_symbol(const ptx_statement *statement) {
    if (is(statement, PTX_STATEMENT_LABEL) || is(statement, PTX_STATEMENT_VARIABLE) ||
        is(statement, PTX_STATEMENT_FUNCTION))
        return statement->symbol;
    const ptx_symbol *first = ptx_operand_symbol(ptx_statement_operand(statement, 0));
    return first && first->statement == statement ? first : NULL;
}

ptx_directive ptx_statement_directive(const ptx_statement *statement) {
    return is(statement, PTX_STATEMENT_DIRECTIVE) ? statement->directive : PTX_DIRECTIVE_NONE;
}

const char *ptx_statement_comment(const ptx_statement *statement) {
    return is(statement, PTX_STATEMENT_COMMENT) ? statement->comment : NULL;
}

size_t ptx_statement_operand_count(const ptx_statement *statement) {
    return statement ? statement->operand_count : 0;
}

const ptx_operand *ptx_statement_operand(const ptx_statement *statement, size_t index) {
    return index < ptx_statement_operand_count(statement) ? ptxi_operands(statement) + index : NULL;
}
