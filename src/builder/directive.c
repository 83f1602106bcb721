/* Directives, and the .file table behind ptx_emit_loc. */
#include "builder/value.h"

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
    if (!ptxi_require(b, ptxi_directive_homes(directive), ARGUMENT, "%d is not a directive",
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
    const char *expected = ptxi_directive_misfit(statement);
    if (!ptxi_require(b, !expected, ARGUMENT, "%s takes %s", ptx_directive_name(directive),
                      expected))
        return NULL;
    ptx_symbol *first = (ptx_symbol *)ptx_operand_symbol(ptx_statement_operand(statement, 0));
    if (directive == PTX_DIRECTIVE_BRANCHTARGETS || directive == PTX_DIRECTIVE_CALLTARGETS)
        declare_list_name(b, statement, operands[0]);
    else if (first && !first->statement &&
             (directive == PTX_DIRECTIVE_SECTION || directive == PTX_DIRECTIVE_DWARF_SECTION))
        first->statement = statement;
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
    if (!ptxi_is_live(b))
        return;
    (void)ptxi_build_directive(b, b->cursor.before, directive, operands, count);
    if (directive == PTX_DIRECTIVE_FILE)
        b->files = NULL;
}

/* ---- .file and .loc ---- */

typedef struct ptxi_file {
    UT_hash_handle hh;
    uint64_t number;
} ptxi_file;

static void remember_file(ptx_builder *b, const ptx_statement *directive) {
    ptxi_arena *table_arena = &b->module->arena;
    const ptx_operand *name = ptx_statement_operand(directive, 1);
    ptxi_file *file = PTXI_NEW(table_arena, ptxi_file);
    if (!ptxi_allocated(b, file) || !ptx_operand_string(name))
        return;
    file->number = ptx_operand_bits(ptx_statement_operand(directive, 0));
    if (file->number > b->last_file)
        b->last_file = file->number;
    HASH_ADD_KEYPTR(hh, b->files, name->string, name->count, file);
    (void)ptxi_allocated(b, PTXI_WAS_ADDED(file));
}

uint64_t ptxi_file_number(ptx_builder *b, const char *name) {
    if (!b->files)
        PTXI_EACH_STATEMENT (statement, &b->module->statements)
            if (ptxi_is_directive(statement, PTX_DIRECTIVE_FILE))
                remember_file(b, statement);
    const ptxi_file *file = NULL;
    HASH_FIND_STR(b->files, name, file);
    if (file)
        return file->number;
    const ptx_value operands[] = {ptx_uint(b->last_file + 1), ptx_string(b, name)};
    const ptx_statement *added =
        ptxi_build_directive(b, ptxi_module_position(b), PTX_DIRECTIVE_FILE, operands, 2);
    if (added)
        remember_file(b, added);
    return b->last_file;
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
