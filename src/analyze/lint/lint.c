/* Applies the rules to each function, callees first, so that a call can be judged by what its
 * callee does. */
#include "analyze/lint/linter.h"

#include "support/misuse.h"

typedef struct walk {
    ptxi_linter linter;
    const ptxi_callee **callees; /* By symbol id. */
    ptxi_graph graph;
    PTXI_ARRAY(ptx_kernel_summary) summaries;
} walk;

static void apply_flow_rules(ptxi_linter *l) {
    static void (*const rules[])(ptxi_linter *) = {
        ptxi_lint_barriers,  ptxi_lint_barrier_count, ptxi_lint_uninitialized,
        ptxi_lint_addresses, ptxi_lint_conversions,   ptxi_lint_global_accesses,
        ptxi_lint_hazards,   ptxi_lint_accumulators};
    if (!ptxi_list_accesses(l))
        return;
    for (size_t i = 0; i < PTXI_COUNT(rules) && !l->flow->work.failed; i++)
        rules[i](l);
}

static uint32_t effects_with_callees(const ptx_flow *flow) {
    uint32_t effects = flow->effects;
    for (uint32_t instruction = 0;
         flow->effects & PTX_EFFECT_CALL && instruction < flow->instruction_count; instruction++)
        if (flow->instructions[instruction].effects & PTX_EFFECT_CALL) {
            const ptxi_callee *callee = ptxi_callee_of(flow, instruction);
            effects |= callee ? callee->effects : UINT32_MAX;
        }
    return effects;
}

static void apply_rules(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    const ptx_symbol *symbol = flow->function->symbol;
    ptxi_lint_block_size(l);
    if (flow->is_valid && flow->has_every_edge)
        ptxi_lint_unreachable(l);
    if (flow->is_complete) {
        apply_flow_rules(l);
        l->self->effects = effects_with_callees(flow);
        l->self->result = flow->result_taint;
        l->summary.register_pressure = flow->peak_pressure;
    }
    if (flow->is_valid && (!flow->is_complete || l->is_cut_short) &&
        ptxi_wants(l, PTXI_CODE_ANALYSIS_LIMIT, symbol->statement))
        ptxi_finding(l, PTXI_CODE_ANALYSIS_LIMIT, ptxi_symbol_span(symbol),
                     "%s is too tangled to be checked in full", ptxi_name_of(symbol));
}

static void lint_function(walk *w, const ptx_function *function) {
    ptxi_linter *l = &w->linter;
    ptx_flow flow;
    l->self = PTXI_TAKE(&l->work, 1, ptxi_callee);
    if (!l->self)
        return;
    ptxi_turn_to(l, function);
    l->flow = &flow;
    l->summary = (ptx_kernel_summary){.kernel = function};
    l->trials = NULL;
    l->is_cut_short = false;
    memset(&l->accesses, 0, sizeof l->accesses);
    if (ptxi_analyze(&flow, l->report.module, function, w->callees))
        apply_rules(l);
    l->work.failed |= flow.work.failed;
    if (flow.is_complete)
        w->callees[function->symbol->id] = l->self;
    if (function->kind == PTX_FUNCTION_ENTRY && l->options.on_kernel)
        (void)PTXI_ADD(&l->work, &w->summaries, l->summary);
    ptxi_arena_free(&flow.work.arena);
    l->flow = NULL;
}

static void lint_component(void *context, const ptxi_component *component) {
    walk *w = context;
    PTXI_EACH_MEMBER (member, component) {
        const ptx_function *function = ptx_symbol_function(member->symbol);
        if (function && function->has_body && !w->linter.work.failed)
            lint_function(w, function);
    }
}

static void lint_functions(walk *w) {
    ptxi_component_walk callees_first =
        ptxi_start_component_walk(&w->graph, PTXI_CALLS, lint_component, w);
    for (const ptx_function *function = ptx_module_functions(w->graph.module); function;
         function = ptx_function_next(function)) {
        ptxi_node *node = ptxi_node_of(&w->graph, function->symbol);
        if (node)
            ptxi_walk_components(&callees_first, node);
    }
}

static void hand_over_summaries(walk *w) {
    ptxi_linter *l = &w->linter;
    ptxi_footprints footprints;
    ptxi_footprints_init(&footprints, &w->graph, ptxi_is_shared_variable);
    for (size_t i = 0; i < w->summaries.count; i++) {
        ptx_kernel_summary *summary = &w->summaries.items[i];
        ptxi_shared_layout layout = ptxi_shared_memory_of(&footprints, summary->kernel);
        l->work.failed |= w->graph.out_of_memory;
        if (l->work.failed)
            return;
        summary->shared_bytes = layout.bytes;
        summary->uses_dynamic_shared = layout.dynamic;
        summary->shared_is_unknown = layout.is_unknown;
        l->options.on_kernel(l->options.context, summary);
    }
}

ptx_status ptx_lint(const ptx_module *module, const ptx_lint_options *options,
                    ptx_diagnostics *diagnostics) {
    walk w = {.linter.report = {.module = module, .list = diagnostics}};
    ptxi_linter *l = &w.linter;
    if (!module || !PTXI_TAKE_OPTIONS(diagnostics, ptx_lint_options, &l->options, options) ||
        (l->options.switch_count && !l->options.switches))
        return PTX_ERROR_ARGUMENT;
    if (!ptxi_apply_switches(l))
        return PTX_ERROR_NOT_FOUND;
    ptxi_work_init(&l->work, &module->arena.allocator);
    w.callees = PTXI_TAKE(&l->work, module->symbol_count, const ptxi_callee *);
    l->work.failed |= !ptxi_graph_build(&w.graph, module, &l->work.arena);
    if (!l->work.failed)
        lint_functions(&w);
    if (!l->work.failed)
        hand_over_summaries(&w);
    if (!l->work.failed)
        ptxi_lint_unused(l);
    l->report.out_of_memory |= l->work.failed;
    ptxi_arena_free(&l->work.arena);
    return ptxi_report_status(&l->report);
}
