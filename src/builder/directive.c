/* Directives, and the numbering of files behind ptx_emit_loc. */
#include "builder/value.h"
#include "sema/scope.h"

static void declare_list_name(ptx_builder *b, ptx_statement *directive, ptx_value name) {
    ptx_symbol *symbol = ptxi_unplaced_label(b, name);
    if (!symbol)
        return;
    symbol->kind = directive->directive == PTX_DIRECTIVE_BRANCHTARGETS ? PTX_SYMBOL_BRANCH_TARGETS
                                                                       : PTX_SYMBOL_CALL_TARGETS;
    symbol->statement = directive;
    symbol->owner = b->cursor.function;
}

ptx_statement *ptxi_build_directive(ptx_builder *b, ptx_statement *position,
                                    ptx_directive directive, const ptx_value *operands,
                                    size_t count) {
    if (!ptxi_require(b, ptx_directive_name(directive), ARGUMENT, "%d is not a directive",
                      (int)directive) ||
        !ptxi_require(b, (operands || !count) && count <= PTXI_MAX_OPERANDS, ARGUMENT,
                      "the operands are NULL, or too many"))
        return NULL;
    ptx_statement *statement =
        ptxi_statement_new(&b->module->arena, PTX_STATEMENT_DIRECTIVE, b->place, 0, count);
    if (!ptxi_allocated(b, statement))
        return NULL;
    statement->directive = directive;
    for (size_t i = 0; i < count; i++)
        if (!ptxi_operand_of(b, operands[i], "operand", i + 1, ptxi_operands(statement) + i))
            return NULL;
    const ptxi_directive_info *info = ptxi_directive_info_of(directive);
    if (!ptxi_require(b, ptxi_is_writable(statement), ARGUMENT, "%s takes %s", info->name,
                      info->usage))
        return NULL;
    if (ptxi_is_target_list(directive))
        declare_list_name(b, statement, operands[0]);
    else if (directive == PTX_DIRECTIVE_SECTION || directive == PTX_DIRECTIVE_DWARF_SECTION)
        ptxi_bind_section(b->module, statement);
    else if (directive == PTX_DIRECTIVE_FILE)
        (void)ptxi_allocated(b, ptxi_add_file(b->module, statement));
    ptxi_insert_before(position, statement);
    return statement;
}

void ptx_emit_function_directive(ptx_builder *b, ptx_directive directive, const ptx_value *operands,
                                 size_t count) {
    if (ptxi_in_function(b, "ptx_emit_function_directive"))
        (void)ptxi_build_directive(b, &b->cursor.function->directives.end, directive, operands,
                                   count);
}

void ptx_emit_directive(ptx_builder *b, ptx_directive directive, const ptx_value *operands,
                        size_t count) {
    if (ptxi_is_live(b))
        (void)ptxi_build_directive(b, b->cursor.before, directive, operands, count);
}

uint64_t ptxi_file_number(ptx_builder *b, const char *name) {
    const ptx_statement *file = ptxi_file_named(b->module, name);
    if (file)
        return ptxi_number_at(file, 0);
    const ptx_value operands[] = {ptx_uint(b->module->highest_file_number + 1),
                                  ptx_string(b, name)};
    return ptxi_number_at(
        ptxi_build_directive(b, ptxi_module_position(b), PTX_DIRECTIVE_FILE, operands, 2), 0);
}

void ptx_emit_loc(ptx_builder *b, const char *file, uint32_t line, uint32_t column) {
    if (!ptxi_in_function(b, ".loc") || !ptxi_require(b, file, ARGUMENT, "the file name is NULL"))
        return;
    const char *name = ptxi_escape(b, "", file, strlen(file), "\"");
    if (!name)
        return;
    const ptx_value operands[] = {ptx_uint(ptxi_file_number(b, name)), ptx_uint(line),
                                  ptx_uint(column)};
    ptx_emit_directive(b, PTX_DIRECTIVE_LOC, operands, 3);
}
