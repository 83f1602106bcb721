#include "validate/appended.h"

#include "validate/validator.h"

static bool find_part(ptxi_validator *v, const ptx_statement *first, ptxi_statements *part) {
    ptxi_graph graph;
    if (!ptxi_graph_init(&graph, v->module, &v->scratch))
        return false;
    ptxi_search search = ptxi_start_search(&graph);
    for (const ptx_statement *statement = first; statement->kind; statement = statement->next) {
        const ptx_symbol *symbol = ptx_statement_symbol(statement);
        ptxi_node *node = symbol ? ptxi_intern_node(&graph, symbol) : NULL;
        if (node)
            ptxi_search_add(&search, node);
    }
    return ptxi_find_reach(&graph, &search, NULL, NULL, part);
}

ptx_status ptxi_validate_appended(const ptx_module *module, const ptx_statement *first,
                                  const ptx_validate_options *options) {
    ptxi_statements part;
    ptxi_validator v = {
        .report.module = module, .module = module, .options = *options, .part = &part};
    ptxi_arena_init(&v.scratch, &module->arena.allocator);
    if (find_part(&v, first, &part))
        ptxi_apply_rules(&v);
    else
        v.report.out_of_memory = true;
    ptxi_arena_free(&v.scratch);
    v.report.error_count += v.report.warning_count + v.constrains_module + v.depends_on_module;
    return ptxi_report_status(&v.report);
}
