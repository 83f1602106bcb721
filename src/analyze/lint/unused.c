/* unused-symbol: declarations that nothing in the module refers to. */
#include "analyze/lint/linter.h"

typedef struct marker {
    ptxi_linter *linter;
    bool *is_used; /* By symbol id. */
    PTXI_ARRAY(const ptx_operand *) nested;
} marker;

static void mark_operands(marker *m, const ptx_operand *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const ptx_operand *operand = &operands[i];
        if (ptxi_has_symbol(operand) && ptxi_symbol_of(operand))
            m->is_used[ptxi_symbol_of(operand)->id] = true;
        else if (ptxi_has_items(operand))
            (void)PTXI_ADD(&m->linter->work, &m->nested, operand);
    }
}

static void mark_statement(marker *m, const ptx_statement *statement) {
    if (statement->kind == PTX_STATEMENT_VARIABLE && statement->symbol->variable->initializer)
        mark_operands(m, statement->symbol->variable->initializer, 1);
    mark_operands(m, ptxi_operands(statement),
                  statement->operand_count + (size_t)(statement->flags & PTXI_GUARDED));
    while (m->nested.count) {
        const ptx_operand *operand = m->nested.items[--m->nested.count];
        mark_operands(m, operand->items, operand->count);
    }
}

/* A name is used if any of its declarations is, and is judged at the last. */
static bool is_unused(const marker *m, const ptx_symbol *symbol) {
    if (symbol->later || symbol->flags & PTXI_BROKEN)
        return false;
    for (const ptx_symbol *each = symbol; each; each = each->earlier) {
        const ptx_function *function = ptx_symbol_function(each);
        const ptx_variable *variable = ptx_symbol_variable(each);
        ptx_linkage linkage = variable ? variable->linkage : ptx_function_linkage(function);
        if (m->is_used[each->id] || (function && function->kind != PTX_FUNCTION_FUNC) ||
            (linkage != PTX_LINKAGE_INTERNAL && linkage != PTX_LINKAGE_EXTERN))
            return false;
    }
    return true;
}

static void check_list(const marker *m, const ptxi_list *list) {
    ptxi_linter *l = m->linter;
    PTXI_EACH_STATEMENT (statement, list)
        if ((statement->kind == PTX_STATEMENT_VARIABLE ||
             statement->kind == PTX_STATEMENT_FUNCTION) &&
            is_unused(m, statement->symbol) && ptxi_wants(l, PTXI_CODE_UNUSED_SYMBOL, statement))
            ptxi_finding(l, PTXI_CODE_UNUSED_SYMBOL, ptxi_symbol_span(statement->symbol),
                         "%s is never used", ptxi_name_of(statement->symbol));
}

void ptxi_lint_unused(ptxi_linter *l) {
    const ptx_module *module = l->report.module;
    marker m = {.linter = l, .is_used = PTXI_TAKE(&l->work, module->symbol_count, bool)};
    if (!m.is_used || module->has_syntax_errors)
        return;
    PTXI_EACH_STATEMENT (statement, &module->statements) {
        mark_statement(&m, statement);
        if (statement->kind != PTX_STATEMENT_FUNCTION || !statement->symbol->function->has_body)
            continue;
        const ptx_function *function = statement->symbol->function;
        PTXI_EACH_STATEMENT (inner, &function->body)
            mark_statement(&m, inner);
        ptxi_turn_to(l, function);
        check_list(&m, &function->parameters);
        check_list(&m, &function->body);
    }
    ptxi_turn_to(l, NULL);
    check_list(&m, &module->statements);
}
