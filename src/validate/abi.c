/* The calling convention. A function with several results, or an old module with registers or
 * .local variables at module scope, makes ptxas do without it, and so without a stack. */
#include "validate/rules.h"

static bool is_too_narrow(const ptx_variable *variable) {
    if (variable->rank || variable->vector)
        return false;
    return variable->type == PTX_PRED || (ptxi_scalar_kind(variable->type) == PTX_TYPE_INTEGER &&
                                          ptx_type_bits(variable->type) < 32);
}

static void check_widths(ptxi_validator *v, const ptxi_list *list) {
    bool had_no_abi = v->target && ptx_target_number(v->target) < 20;
    PTXI_EACH_PARAMETER (parameter, list) {
        if (!is_too_narrow(parameter->variable))
            continue;
        ptxi_diagnose(&v->report, had_no_abi ? ptxi_toolchain_severity(v) : PTX_SEVERITY_ERROR,
                      ptxi_symbol_span(parameter), PTXI_CODE_ABI,
                      "%s is %s, which the calling convention cannot pass", ptxi_name_of(parameter),
                      ptxi_phrase_type(parameter->variable).text);
        PTXI_HELP(v, "widen it to .b32");
    }
}

/* The functions that ptxas generates code for, and what they use. */
static ptxi_search find_compiled(ptxi_validator *v) {
    ptxi_search search = ptxi_start_search(&v->rules->graph);
    PTXI_EACH_NODE (node, &v->rules->graph)
        if (ptx_function_is_defined(ptx_symbol_function(node->symbol)) &&
            (ptxi_is_kernel(node->symbol) || ptxi_is_compiled_apart(v)))
            ptxi_search_add(&search, node);
    PTXI_EACH_FOUND (node, &search)
        ptxi_search_follow(&search, node, PTXI_RUNS_WITH);
    return search;
}

/* ---- Without the convention ---- */

static void report_needs_abi(ptxi_validator *v, ptxi_site site, const char *what) {
    ptxi_site cause = v->rules->abi_breaker;
    bool is_function = cause.statement->kind == PTX_STATEMENT_FUNCTION;
    PTXI_ERROR(v, ptxi_return_to(v, site), ABI,
               "%s needs the calling convention, which %s rules out", what,
               is_function ? "a function with several results"
                           : "per-thread storage at module scope");
    if (cause.statement != site.statement)
        ptxi_note_declaration(&v->report, cause.statement->symbol);
    PTXI_HELP(v, is_function ? "return one .param array of bytes that holds all the results"
                             : "move the variable into a function");
}

static void note_cycle(void *recursive, const ptxi_component *component) {
    PTXI_EACH_MEMBER (member, component)
        if (component->is_cyclic && !member->alias)
            *(const ptx_symbol **)recursive = member->symbol;
}

static void check_no_recursion(ptxi_validator *v) {
    const ptx_symbol *recursive = NULL;
    ptxi_component_walk walk = ptxi_start_component_walk(
        &v->rules->graph, PTXI_CALLS | PTXI_IS_ALIAS_OF, note_cycle, (void *)&recursive);
    PTXI_EACH_NODE (node, &v->rules->graph)
        if (ptxi_is_kernel(node->symbol) && !recursive)
            ptxi_walk_components(&walk, node);
    if (recursive)
        report_needs_abi(v, ptxi_declaration_site(recursive), "recursion");
}

static void check_without_abi(ptxi_validator *v) {
    if (v->options.relocatable) {
        report_needs_abi(v, v->rules->abi_breaker, "relocatable code");
        return;
    }
    if (v->rules->indirect_call.statement)
        report_needs_abi(v, v->rules->indirect_call, "an indirect call");
    PTXI_EACH_NODE (node, &v->rules->graph) {
        if (node->symbol->kind != PTX_SYMBOL_FUNCTION)
            continue;
        if (node->first_address.statement)
            report_needs_abi(v, node->first_address, "the address of a function");
        else if (node->first_call.statement && !node->symbol->function->has_body && !node->alias)
            report_needs_abi(v, node->first_call, "a call to an external function");
    }
    check_no_recursion(v);
}

void ptxi_finish_abi(ptxi_validator *v) {
    if (v->rules->abi_breaker.statement) {
        check_without_abi(v);
        return;
    }
    ptxi_search compiled = find_compiled(v);
    PTXI_EACH_FOUND (node, &compiled) {
        const ptx_function *function = ptx_symbol_function(node->symbol);
        if (!function || function->kind == PTX_FUNCTION_ENTRY)
            continue;
        ptxi_return_to(v, ptxi_declaration_site(node->symbol));
        check_widths(v, &function->results);
        check_widths(v, &function->parameters);
    }
}
