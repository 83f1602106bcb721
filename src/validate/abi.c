/* The calling convention. A function with several results, or an old module with registers or
 * .local variables at module scope, makes ptxas do without it, and so without a stack. */
#include "validate/rules.h"

static bool is_too_narrow(const ptx_variable *variable) {
    if (variable->rank || variable->vector)
        return false;
    return variable->type == PTX_PRED || (ptxi_family_of(variable->type) == PTXI_FAMILY_INTEGER &&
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

static bool is_func(const ptxi_node *node) {
    return ptx_function_kind_of(ptx_symbol_function(node->symbol)) == PTX_FUNCTION_FUNC;
}

/* The functions that ptxas generates code for, and what they use. */
static ptxi_search find_compiled(ptxi_validator *v) {
    ptxi_search search = ptxi_start_search(v);
    PTXI_EACH_NODE (node, v)
        if (ptx_function_is_defined(ptx_symbol_function(node->symbol)) &&
            (ptxi_is_kernel(node->symbol) || ptxi_is_compiled_apart(v)))
            ptxi_search_add(&search, node);
    PTXI_EACH_FOUND (node, &search)
        for (const ptxi_edge *edge = node->uses; edge; edge = edge->next_use)
            ptxi_search_add(&search, edge->used);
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

/* Leaves unfinished_uses above 0 in exactly the nodes that lead to a cycle. */
static void peel_leaves(ptxi_validator *v) {
    ptxi_search finished = ptxi_start_search(v);
    PTXI_EACH_NODE (node, v) {
        for (const ptxi_edge *edge = node->uses; edge; edge = edge->next_use)
            node->unfinished_uses += is_func(edge->used);
        if (!node->unfinished_uses)
            ptxi_search_add(&finished, node);
    }
    PTXI_EACH_FOUND (node, &finished)
        for (const ptxi_edge *edge = node->users; edge && is_func(node); edge = edge->next_user)
            if (edge->user->symbol && --edge->user->unfinished_uses == 0)
                ptxi_search_add(&finished, edge->user);
}

/* From a node that leads to a cycle, a function that is on one. */
static const ptxi_node *follow_to_cycle(ptxi_validator *v, ptxi_node *node) {
    ptxi_search path = ptxi_start_search(v);
    while (!ptxi_search_has(&path, node)) {
        ptxi_search_add(&path, node);
        const ptxi_edge *edge = node->uses;
        while (!is_func(edge->used) || !edge->used->unfinished_uses)
            edge = edge->next_use;
        node = edge->used;
    }
    return node;
}

static void check_no_recursion(ptxi_validator *v) {
    peel_leaves(v);
    PTXI_EACH_NODE (node, v) {
        if (ptxi_is_kernel(node->symbol) && node->unfinished_uses) {
            report_needs_abi(v, ptxi_declaration_site(follow_to_cycle(v, node)->symbol),
                             "recursion");
            return;
        }
    }
}

static void check_without_abi(ptxi_validator *v) {
    if (v->options.relocatable) {
        report_needs_abi(v, v->rules->abi_breaker, "relocatable code");
        return;
    }
    if (v->rules->indirect_call.statement)
        report_needs_abi(v, v->rules->indirect_call, "an indirect call");
    PTXI_EACH_NODE (node, v) {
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
