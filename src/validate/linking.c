/* What is declared but never defined. */
#include "sema/linkage.h"
#include "validate/rules.h"

static void report_use(ptxi_validator *v, const ptx_symbol *symbol, ptxi_site use,
                       const char *how) {
    PTXI_ERROR(v, ptxi_return_to(v, use), UNRESOLVED, "%s %s here, but has no definition",
               ptxi_name_of(symbol), how);
    PTXI_NOTE(v, ptxi_symbol_span(symbol), "it is declared .extern here");
    if (strcmp(ptxi_name_of(symbol), "printf") == 0)
        PTXI_HELP(v, "call vprintf, which the driver provides, with the arguments in a buffer");
    else
        PTXI_HELP(v, "define it, or assemble as relocatable code (-c) and link it");
}

static void check_function(ptxi_validator *v, const ptxi_node *node) {
    const ptx_symbol *symbol = node->symbol;
    const char *name = ptxi_name_of(symbol);
    if (symbol->function->has_body || node->alias)
        return;
    bool is_provided = ptxi_is_runtime_function(name);
    if (symbol->function->linkage != PTX_LINKAGE_EXTERN && !is_provided) {
        PTXI_ERROR(v, ptxi_return_to(v, ptxi_declaration_site(symbol)), UNRESOLVED,
                   "%s is declared, but has no definition", name);
        PTXI_HELP(v, "give it a body, or declare it .extern if another module defines it");
    } else if (v->options.relocatable) {
        return;
    } else if (node->first_call.statement && !is_provided) {
        report_use(v, symbol, node->first_call, "is called");
    } else if (node->first_address.statement) {
        report_use(v, symbol, node->first_address, "has its address taken");
    }
}

/* ptxas gives an unresolved variable storage of its own, for which it needs a size. */
static void check_variable(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    if (v->options.relocatable || variable->linkage != PTX_LINKAGE_EXTERN ||
        !ptxi_is_unsized(variable) || variable->space == PTX_SHARED || variable->has_bank)
        return;
    PTXI_ERROR(v, ptxi_return_to(v, ptxi_declaration_site(symbol)), UNRESOLVED,
               "%s has neither a size nor a definition", ptxi_name_of(symbol));
    PTXI_HELP(v, "give it one of them, or assemble as relocatable code (-c) and link it");
}

void ptxi_finish_linking(ptxi_validator *v) {
    PTXI_EACH_NODE (node, &v->rules->graph) {
        if (node->symbol->kind == PTX_SYMBOL_FUNCTION)
            check_function(v, node);
        else if (node->symbol->kind == PTX_SYMBOL_VARIABLE && node->is_declared)
            check_variable(v, node->symbol);
    }
}
