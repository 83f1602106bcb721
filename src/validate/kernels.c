/* Rules about a kernel together with all that it reaches. */
#include "validate/rules.h"

ptxi_node_notes *ptxi_notes_on(ptxi_validator *v, ptxi_node *node) {
    if (node && !node->data)
        v->report.out_of_memory |= !(node->data = PTXI_NEW(&v->scratch, ptxi_node_notes));
    return node ? node->data : NULL;
}

ptxi_resources *ptxi_resources_here(ptxi_validator *v) {
    ptxi_node_notes *notes =
        ptxi_notes_on(v, ptxi_node_of(&v->rules->graph, v->report.function->symbol));
    if (notes && !notes->resources)
        v->report.out_of_memory |= !(notes->resources = PTXI_NEW(&v->scratch, ptxi_resources));
    return notes ? notes->resources : NULL;
}

static const ptxi_resources *resources_of(const ptxi_node *node) {
    return node->data ? ((const ptxi_node_notes *)node->data)->resources : NULL;
}

static void merge(ptxi_resources *all, const ptxi_resources *more) {
    for (size_t i = 0; i < PTXI_COUNT(all->cta_group); i++)
        if (!all->cta_group[i].statement)
            all->cta_group[i] = more->cta_group[i];
    if (!all->spilling.statement)
        all->spilling = more->spilling;
    if (more->raised_to > all->raised_to)
        all->raised_to = more->raised_to;
    if (more->lowered_to > all->lowered_to) {
        all->lowered_to = more->lowered_to;
        all->lowering = more->lowering;
    }
    if (more->registers_needed > all->registers_needed) {
        all->registers_needed = more->registers_needed;
        all->hungriest = more->hungriest;
    }
}

void ptxi_check_cta_group(ptxi_validator *v, const ptxi_signature *signature) {
    (void)signature;
    ptx_mnemonic words = v->report.statement->mnemonic->words;
    bool is_pair = ptxi_mnemonic_has(words, PTX_CTA_GROUP_2);
    if (!is_pair && !ptxi_mnemonic_has(words, PTX_CTA_GROUP_1))
        return;
    ptxi_resources *resources = ptxi_resources_here(v);
    if (resources)
        ptxi_remember_first(v, &resources->cta_group[is_pair], NULL);
}

static void check_cta_groups(ptxi_validator *v, const ptx_symbol *function,
                             const ptxi_resources *resources) {
    const ptxi_site *sites = resources->cta_group;
    if (!sites[0].statement || !sites[1].statement)
        return;
    PTXI_ERROR(v, ptxi_return_to(v, sites[1]), CTA_GROUP,
               "%s uses both .cta_group::1 and .cta_group::2", ptxi_name_of(function));
    PTXI_NOTE(v, ptxi_site_span(sites[0]), ".cta_group::1 is used here");
    PTXI_HELP(v, "give all the tcgen05 instructions of a kernel the same group");
}

static void check_shared_memory(ptxi_validator *v, const ptx_symbol *kernel,
                                ptxi_footprints *footprints, ptxi_site spilling) {
    ptxi_shared_layout layout = ptxi_lay_out_shared(footprints);
    if (spilling.statement && layout.dynamic) {
        PTXI_ERROR(v, ptxi_return_to(v, spilling), PRAGMA,
                   "a kernel that uses dynamic shared memory cannot spill to shared memory");
        ptxi_note_declaration(&v->report, layout.dynamic);
    }
    ptxi_validate_shared_size(v, kernel, footprints, layout.bytes);
}

static void check_kernel(ptxi_validator *v, const ptx_symbol *kernel, ptxi_footprints *footprints) {
    ptxi_resources all = {0};
    for (size_t i = 0; i < footprints->reached.count; i++)
        if (resources_of(footprints->reached.items[i].node))
            merge(&all, resources_of(footprints->reached.items[i].node));
    ptxi_validate_registers(v, kernel, &all);
    if (v->options.relocatable)
        return; /* The rest is left to the linker. */
    check_cta_groups(v, kernel, &all);
    check_shared_memory(v, kernel, footprints, all.spilling);
}

static bool has_resources(const ptxi_node *node) {
    return resources_of(node);
}

static bool has_resources_or_is_shared(const ptxi_node *node) {
    return resources_of(node) || ptxi_is_shared_variable(node);
}

void ptxi_finish_kernels(ptxi_validator *v) {
    ptxi_graph *graph = &v->rules->graph;
    ptxi_footprints footprints;
    ptxi_footprints_init(&footprints, graph,
                         v->options.relocatable ? has_resources : has_resources_or_is_shared);
    PTXI_EACH_NODE (node, graph) {
        if (resources_of(node) && v->options.relocatable)
            check_cta_groups(v, node->symbol, resources_of(node));
        if (!ptxi_is_kernel(node->symbol))
            continue;
        if (!ptxi_find_footprint(&footprints, node)) {
            ptxi_warning(&v->report, ptxi_return_to(v, ptxi_declaration_site(node->symbol)),
                         PTXI_CODE_UNCHECKED,
                         "the call graph is too large to add up what this kernel and the later "
                         "ones use: their shared memory is not checked");
            return;
        }
        check_kernel(v, node->symbol, &footprints);
    }
}
