#include "link/linker.h"
#include "support/misuse.h"

static bool has_failed(const ptxi_linker *l) {
    return ptxi_report_status(&l->report) != PTX_OK || l->b->stopped;
}

static ptx_status validate_inputs(const ptx_module *const *modules, size_t count,
                                  ptx_validate_options options, ptx_diagnostics *diagnostics) {
    ptx_status worst = PTX_OK;
    ptx_validate_options whole = options;
    options.relocatable = true;
    for (size_t i = 0; i < count && (worst == PTX_OK || worst == PTX_ERROR_INVALID); i++) {
        /* Warnings are left to the result's validation, so that they come once. */
        ptx_status status = ptx_validate(modules[i], &options, NULL);
        if (status == PTX_ERROR_INVALID) /* A builder's lowest header is too old for ptxas -c. */
            status = ptx_validate(modules[i], &whole, NULL);
        if (status == PTX_ERROR_INVALID)
            status = ptx_validate(modules[i], &options, diagnostics);
        worst = status == PTX_OK ? worst : status;
    }
    return worst;
}

static bool start_unit(ptxi_linker *l, const ptx_module *module) {
    ptxi_unit *unit = &l->units[l->unit_count++];
    ptxi_copier *copier = &unit->copier;
    return ptxi_start_copy(copier, l->b, module, &l->arena) &&
           ptxi_graph_build(&copier->graph, module, copier->scratch) &&
           ptxi_symbol_map_init(&unit->externals, module, copier->scratch,
                                sizeof(ptxi_external *)) &&
           (unit->is_kept = ptxi_arena_zeroed(copier->scratch, copier->graph.node_count + (size_t)1,
                                              sizeof(bool)));
}

static ptx_status link_units(ptxi_linker *l, const ptx_module *const *modules, size_t count) {
    l->units = ptxi_arena_zeroed(&l->arena, count, sizeof *l->units);
    for (size_t i = 0; i < count; i++)
        if (!l->units || !start_unit(l, modules[i]))
            return PTX_ERROR_MEMORY;
    ptxi_link_headers(l);
    ptxi_resolve_externals(l);
    if (!l->report.out_of_memory)
        ptxi_keep_needed(l);
    if (!has_failed(l))
        ptxi_emit_linked(l);
    ptx_status status = ptxi_report_status(&l->report);
    if (status == PTX_OK)
        return ptx_builder_finish(l->b);
    return status == PTX_ERROR_INVALID && l->lacks_kernel ? PTX_ERROR_NOT_FOUND : status;
}

static bool has_null(const void *const *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!items || !items[i])
            return true;
    return false;
}

ptx_status ptx_link(const ptx_module *const *modules, size_t count, const ptx_link_options *options,
                    ptx_diagnostics *diagnostics, ptx_module **linked) {
    ptxi_linker l = {.report.list = diagnostics};
    ptx_validate_options validation;
    if (linked)
        *linked = NULL;
    if (!linked || !count || has_null((const void *const *)modules, count) ||
        !PTXI_TAKE_OPTIONS(diagnostics, ptx_link_options, &l.options, options) ||
        !PTXI_TAKE_OPTIONS(diagnostics, ptx_validate_options, &validation, l.options.validation) ||
        has_null((const void *const *)l.options.kernels, l.options.kernel_count))
        return PTX_ERROR_ARGUMENT;
    l.is_relocatable = validation.relocatable;
    ptx_builder_options building = {.size = sizeof building, .validation = &validation};
    ptx_module *made = NULL;
    ptx_status status = validate_inputs(modules, count, validation, diagnostics);
    if (status == PTX_OK)
        status = ptx_module_new(l.options.allocator, &made);
    if (status == PTX_OK)
        status = ptx_builder_new(made, &building, diagnostics, &l.b);
    if (status == PTX_OK) {
        ptxi_arena_init(&l.arena, &made->arena.allocator);
        status = link_units(&l, modules, count);
        ptxi_arena_free(&l.arena);
    }
    if (status == PTX_OK)
        *linked = made;
    else
        ptx_module_free(made);
    return status;
}
