#include "model/module.h"

#include <string.h>

static const char *const directive_names[] = {
    [PTX_DIRECTIVE_VERSION] = ".version",
    [PTX_DIRECTIVE_TARGET] = ".target",
    [PTX_DIRECTIVE_ADDRESS_SIZE] = ".address_size",
    [PTX_DIRECTIVE_PRAGMA] = ".pragma",
    [PTX_DIRECTIVE_ALIAS] = ".alias",
    [PTX_DIRECTIVE_BRANCHTARGETS] = ".branchtargets",
    [PTX_DIRECTIVE_CALLTARGETS] = ".calltargets",
    [PTX_DIRECTIVE_FILE] = ".file",
    [PTX_DIRECTIVE_LOC] = ".loc",
    [PTX_DIRECTIVE_SECTION] = ".section",
    [PTX_DIRECTIVE_B8] = ".b8",
    [PTX_DIRECTIVE_B16] = ".b16",
    [PTX_DIRECTIVE_B32] = ".b32",
    [PTX_DIRECTIVE_B64] = ".b64",
    [PTX_DIRECTIVE_LINE] = "#line",
    [PTX_DIRECTIVE_MAXNREG] = ".maxnreg",
    [PTX_DIRECTIVE_MAXNTID] = ".maxntid",
    [PTX_DIRECTIVE_REQNTID] = ".reqntid",
    [PTX_DIRECTIVE_MINNCTAPERSM] = ".minnctapersm",
    [PTX_DIRECTIVE_MAXNCTAPERSM] = ".maxnctapersm",
    [PTX_DIRECTIVE_NORETURN] = ".noreturn",
    [PTX_DIRECTIVE_ABI_PRESERVE] = ".abi_preserve",
    [PTX_DIRECTIVE_ABI_PRESERVE_CONTROL] = ".abi_preserve_control",
    [PTX_DIRECTIVE_REQNCTAPERCLUSTER] = ".reqnctapercluster",
    [PTX_DIRECTIVE_EXPLICITCLUSTER] = ".explicitcluster",
    [PTX_DIRECTIVE_MAXCLUSTERRANK] = ".maxclusterrank",
    [PTX_DIRECTIVE_BLOCKSARECLUSTERS] = ".blocksareclusters",
    [PTX_DIRECTIVE_DWARF_SECTION] = "@@DWARF .section",
    [PTX_DIRECTIVE_DWARF_B8] = "@@DWARF .byte",
    [PTX_DIRECTIVE_DWARF_B16] = "@@DWARF .b16",
    [PTX_DIRECTIVE_DWARF_B32] = "@@DWARF .4byte",
    [PTX_DIRECTIVE_DWARF_B64] = "@@DWARF .quad",
    [PTX_DIRECTIVE_MINPERCTAMEMORY] = ".minperctamemory",
    [PTX_DIRECTIVE_LANGUAGE] = ".language",
    [PTX_DIRECTIVE_LOC_INTERMEDIATE] = ".loc_intermediate",
    [PTX_DIRECTIVE_INTERMEDIATE_SOURCE] = ".nv_intermediate_source_section",
};

const char *ptx_directive_name(ptx_directive directive) {
    return (size_t)directive < PTXI_COUNT(directive_names) ? directive_names[directive] : NULL;
}

ptx_directive ptxi_find_directive(const char *text, size_t length) {
    for (size_t i = 1; length > 1 && i < PTXI_COUNT(directive_names); i++)
        if (directive_names[i][1] == text[1] && strlen(directive_names[i]) == length &&
            memcmp(directive_names[i], text, length) == 0)
            return (ptx_directive)i;
    return PTX_DIRECTIVE_NONE;
}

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
