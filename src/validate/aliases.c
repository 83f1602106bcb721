/* .alias */
#include "sema/linkage.h"
#include "validate/rules.h"

/* The func that an operand names, or NULL after saying why it is none. */
static ptxi_node *named_func(ptxi_validator *v, const ptx_operand *operand) {
    const ptx_symbol *symbol = operand ? ptxi_named(operand) : NULL;
    if (!symbol || symbol->flags & PTXI_BROKEN)
        return NULL;
    if (symbol->kind == PTX_SYMBOL_UNDECLARED) {
        ptxi_report_undeclared(v, operand);
        return NULL;
    }
    if (symbol->kind == PTX_SYMBOL_FUNCTION && !ptxi_is_kernel(symbol))
        return ptxi_node_of(&v->rules->graph, symbol);
    PTXI_ERROR(v, ptxi_span_here(v, operand), ALIAS, ".alias joins two .func names, but %s is %s",
               ptxi_phrase_name(operand).text, ptxi_phrase_kind(symbol).text);
    ptxi_note_declaration(&v->report, symbol);
    return NULL;
}

static void check_signatures(ptxi_validator *v, ptxi_span span, const ptx_symbol *alias,
                             const ptx_symbol *original) {
    ptxi_difference difference = ptxi_compare_signatures(alias->function, original->function);
    if (!difference.what)
        return;
    PTXI_ERROR(v, span, ALIAS, "the alias %s differs from %s in %s", ptxi_name_of(alias),
               ptxi_name_of(original), difference.what);
    ptxi_note_declaration(&v->report, difference.first);
    ptxi_note_declaration(&v->report, difference.second);
}

static void check_pair(ptxi_validator *v, const ptxi_node *alias, const ptxi_node *original) {
    const ptx_operand *operands = ptxi_operands(v->report.statement);
    const char *name = ptxi_name_of(alias->symbol);
    const char *original_name = ptxi_name_of(original->symbol);
    ptxi_span span = ptxi_span_here(v, &operands[0]);
    ptx_linkage linkage = ptxi_linkage_of_name(original->symbol);
    if (alias->symbol->function->has_body) {
        PTXI_ERROR(v, span, ALIAS, "%s has a body, so it cannot be an alias", name);
        ptxi_note_declaration(&v->report, alias->symbol);
        PTXI_HELP(v, "the new name comes first, and is declared without a body");
    } else if (alias == original) {
        PTXI_ERROR(v, span, ALIAS, "%s cannot be an alias of itself", name);
    } else if (alias->alias) {
        PTXI_ERROR(v, span, ALIAS, "%s is already an alias", name);
        PTXI_NOTE(v, ptxi_statement_span(alias->alias), "it is made one here");
    } else if (linkage == PTX_LINKAGE_EXTERN || linkage == PTX_LINKAGE_WEAK) {
        PTXI_ERROR(v, ptxi_span_here(v, &operands[1]), ALIAS,
                   "%s is %s, so it cannot have an alias", original_name,
                   linkage == PTX_LINKAGE_WEAK ? ".weak" : ".extern");
        ptxi_note_declaration(&v->report, original->symbol);
    } else {
        check_signatures(v, span, alias->symbol, original->symbol);
    }
}

void ptxi_validate_alias(ptxi_validator *v) {
    const ptx_statement *directive = v->report.statement;
    ptxi_check_directive_since(v);
    ptxi_node *alias = named_func(v, ptx_statement_operand(directive, 0));
    ptxi_node *original = named_func(v, ptx_statement_operand(directive, 1));
    if (alias && original)
        check_pair(v, alias, original);
}

/* ptxas resolves only one step. The second alias is left undefined, which it notices only if that
 * is exported and used, or if the code is relocatable. */
static void report_alias_of_alias(ptxi_validator *v, const ptxi_node *alias,
                                  const ptxi_node *other) {
    bool is_used = alias->first_call.statement || alias->first_address.statement;
    bool is_fatal = v->options.relocatable ||
                    (is_used && ptxi_linkage_of_name(alias->symbol) != PTX_LINKAGE_INTERNAL);
    ptxi_site site = {NULL, alias->alias, ptx_statement_operand(alias->alias, 1)};
    ptxi_diagnose(&v->report, is_fatal ? PTX_SEVERITY_ERROR : PTX_SEVERITY_WARNING,
                  ptxi_return_to(v, site), is_fatal ? PTXI_CODE_ALIAS : PTXI_CODE_UNDOCUMENTED_FORM,
                  "%s is itself an alias, and an alias must name a function with a body",
                  ptxi_name_of(other->symbol));
    PTXI_NOTE(v, ptxi_statement_span(other->alias), "it is made one here");
    PTXI_HELP(v, "name %s in its place",
              ptxi_phrase_name(ptx_statement_operand(other->alias, 1)).text);
}

void ptxi_finish_aliases(ptxi_validator *v) {
    PTXI_EACH_NODE (node, &v->rules->graph)
        for (const ptxi_edge *edge = node->alias ? node->edges : NULL; edge; edge = edge->next)
            if (edge->references & PTXI_IS_ALIAS_OF && edge->used->alias && edge->used != node &&
                !ptxi_is_definition(edge->used->symbol) && !ptxi_is_definition(node->symbol))
                report_alias_of_alias(v, node, edge->used);
}
