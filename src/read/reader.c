/* Starting and ending a read, and adding what it finds to the module. */
#include "read/grammar.h"

#include "read/expression.h"
#include "read/mnemonic.h"

void ptxi_reader_start(ptxi_reader *reader, ptx_module *module, const char *text, size_t length,
                       ptx_diagnostics *diagnostics) {
    *reader = (ptxi_reader){.at = text,
                            .end = text + length,
                            .token_end = text,
                            .text = text,
                            .start = text,
                            .trivia_end = text,
                            .position = &module->statements.end,
                            .module = module,
                            .scopes.module = module,
                            .report = {.module = module, .list = diagnostics}};
    ptxi_list_init(&reader->trivia);
}

ptx_status ptxi_reader_finish(ptxi_reader *reader) {
    const ptx_allocator *allocator = &reader->module->arena.allocator;
    ptxi_settle_forwards(reader, NULL);
    ptxi_end_scopes(&reader->scopes);
    ptxi_free_mnemonic_cache(reader);
    PTXI_ARRAY_FREE(allocator, &reader->stack);
    PTXI_ARRAY_FREE(allocator, &reader->operators);
    PTXI_ARRAY_FREE(allocator, &reader->bytes);
    return ptxi_report_status(&reader->report);
}

ptxi_reader ptxi_lookahead(const ptxi_reader *reader) {
    return (ptxi_reader){.at = reader->at,
                         .end = reader->end,
                         .text = reader->text,
                         .module = reader->module,
                         .snippet = reader->snippet,
                         .stopped = true};
}

bool ptxi_no_memory(ptxi_reader *reader) {
    reader->report.out_of_memory = true;
    reader->stopped = true;
    return false;
}

static bool has_too_many_items(ptxi_reader *reader, size_t count, size_t most) {
    if (count > most)
        (void)PTXI_REFUSE(reader, ptxi_since(reader, reader->start), PTXI_CODE_INPUT_LIMIT,
                          "this list is over the limit of %zu items", most);
    return count > most;
}

bool ptxi_pop_items(ptxi_reader *reader, size_t base, ptx_operand_kind kind, ptx_operand *list) {
    size_t count = reader->stack.count - base;
    ptx_operand *items = NULL;
    if (count) {
        items = ptxi_arena_copy(&reader->module->arena, reader->stack.items + base,
                                count * sizeof *items);
        if (!ptxi_got(reader, items))
            return false;
    }
    *list = (ptx_operand){.items = items, .count = (uint32_t)count, .kind = kind};
    reader->stack.count = base;
    return true;
}

bool ptxi_join(ptxi_reader *reader, ptx_operand_kind kind, ptx_operand *first,
               const ptx_operand *second) {
    size_t base = reader->stack.count;
    return ptxi_push(reader, first) && ptxi_push(reader, second) &&
           ptxi_pop_items(reader, base, kind, first);
}

static ptx_statement *add(ptxi_reader *reader, ptx_statement_kind kind, size_t operand_count) {
    ptx_statement *statement =
        ptxi_statement_new(&reader->module->arena, kind, ptxi_place_of(reader, reader->start),
                           reader->start_flags, operand_count);
    if (ptxi_got(reader, statement))
        ptxi_insert_before(reader->position, statement);
    return statement;
}

ptx_statement *ptxi_add_statement(ptxi_reader *reader, ptx_statement_kind kind) {
    return add(reader, kind, 0);
}

void ptxi_add_skimmed(ptxi_reader *reader, const char *end) {
    ptx_statement *statement = add(reader, PTX_STATEMENT_INSTRUCTION, 1);
    if (!statement)
        return;
    statement->flags |= PTXI_SKIMMED;
    ptxi_store_operand(ptxi_operands(statement),
                       (ptx_operand){.string = reader->start,
                                     .count = (uint32_t)(end - reader->start),
                                     .kind = PTX_OPERAND_STRING});
}

bool ptxi_add_declaration(ptxi_reader *reader, ptx_statement_kind kind, ptx_symbol *symbol) {
    ptx_statement *statement = ptxi_got(reader, symbol) ? add(reader, kind, 0) : NULL;
    if (!statement)
        return false;
    statement->symbol = symbol;
    symbol->statement = statement;
    symbol->owner = reader->function;
    return true;
}

ptx_statement *ptxi_add_directive(ptxi_reader *reader, ptx_directive directive) {
    size_t count = reader->stack.count;
    reader->stack.count = 0;
    if (has_too_many_items(reader, count, PTXI_MAX_OPERANDS))
        return NULL;
    ptx_statement *statement = add(reader, PTX_STATEMENT_DIRECTIVE, count);
    if (!statement)
        return NULL;
    statement->directive = directive;
    statement->text_length = (uint32_t)ptxi_since(reader, reader->start).length;
    for (size_t i = 0; i < count; i++)
        ptxi_operands(statement)[i] = reader->stack.items[i];
    return statement;
}
