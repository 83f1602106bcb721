/* The graph of what calls, or takes the address of, what. */
#include "validate/rules.h"

/* Mixes a list into a fingerprint, and returns its length. */
static uint32_t digest(const ptxi_list *list, uint64_t *fingerprint) {
    uint32_t count = 0;
    PTXI_EACH_PARAMETER (parameter, list) {
        const ptx_variable *variable = parameter->variable;
        uint64_t facts[] = {variable->type, variable->vector, variable->rank,
                            ptx_variable_bytes(variable), ptxi_effective_alignment(variable)};
        for (size_t i = 0; i < PTXI_COUNT(facts); i++)
            *fingerprint = ptxi_mix(*fingerprint, facts[i]);
        count++;
    }
    *fingerprint = ptxi_mix(*fingerprint, count + 1);
    return count;
}

ptxi_node *ptxi_add_node(ptxi_validator *v, const ptx_symbol *symbol) {
    ptxi_node *node = v->rules->nodes[symbol->id] = PTXI_NEW(&v->scratch, ptxi_node);
    v->report.out_of_memory |= !node;
    if (!node)
        return NULL;
    node->symbol = symbol;
    const ptx_function *function = ptx_symbol_function(symbol);
    if (function) {
        node->result_count = digest(&function->results, &node->fingerprint);
        node->parameter_count = digest(&function->parameters, &node->fingerprint);
    } else if (symbol->kind == PTX_SYMBOL_VARIABLE) {
        node->bytes = ptxi_storage_bytes(symbol->variable);
    }
    *v->rules->last_link = node;
    v->rules->last_link = &node->next;
    return node;
}

void ptxi_add_use(ptxi_validator *v, ptxi_node *user, ptxi_node *used) {
    /* A user's edges are added together, so one look finds a repeat. */
    if (!user || !used || (used->users && used->users->user == user))
        return;
    ptxi_edge *edge = PTXI_NEW(&v->scratch, ptxi_edge);
    v->report.out_of_memory |= !edge;
    if (!edge)
        return;
    *edge = (ptxi_edge){user, used, user->uses, used->users};
    user->uses = used->users = edge;
}

void ptxi_add_function_address(ptxi_validator *v, const ptx_operand *operand) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    ptxi_node *node = ptxi_node_of(v, symbol);
    if (!node)
        return;
    bool is_first = !node->first_address.statement;
    ptxi_remember_first(v, &node->first_address, operand);
    if (ptxi_is_kernel(symbol))
        return; /* It is launched with resources of its own. */
    if (is_first)
        ptxi_add_use(v, &v->rules->any_target, node);
    ptxi_add_use(v, v->rules->user, node);
}

ptxi_resources *ptxi_resources_here(ptxi_validator *v) {
    ptxi_node *node = v->rules->user;
    if (!node)
        return NULL;
    if (!node->resources)
        node->resources = PTXI_NEW(&v->scratch, ptxi_resources);
    v->report.out_of_memory |= !node->resources;
    return node->resources;
}

ptxi_search ptxi_start_search(ptxi_validator *v) {
    return (ptxi_search){.number = ++v->rules->search_count};
}

void ptxi_search_add(ptxi_search *search, ptxi_node *node) {
    if (ptxi_search_has(search, node))
        return;
    node->search = search->number;
    node->next_found = NULL;
    if (search->last)
        search->last->next_found = node;
    else
        search->first = node;
    search->last = node;
}
