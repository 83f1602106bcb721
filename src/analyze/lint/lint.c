/* Applies the rules to each function, callees first, so that a call can be judged by what its
 * callee does. */
#include "analyze/lint/linter.h"

#include "inspect/shared.h"
#include "support/misuse.h"

typedef struct visit {
    const ptx_function *function;
    const ptx_statement *next;
} visit;

typedef struct walk {
    ptxi_linter linter;
    const ptxi_callee **callees;
    bool *is_seen; /* Likewise by symbol id. */
    PTXI_ARRAY(visit) path;
    ptxi_reach reach;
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
    for (uint32_t step = 0; flow->effects & PTX_EFFECT_CALL && step < flow->step_count; step++)
        if (flow->steps[step].effects & PTX_EFFECT_CALL) {
            const ptxi_callee *callee = ptxi_callee_of(flow, step);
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

static void hand_over_summary(walk *w) {
    ptxi_linter *l = &w->linter;
    ptx_signature kernel = {.function = l->summary.kernel};
    l->work.failed |= !ptxi_measure_shared(&w->reach, &kernel);
    l->summary.shared_bytes = kernel.shared_bytes;
    l->summary.uses_dynamic_shared = kernel.uses_dynamic_shared;
    if (!l->work.failed)
        l->options.on_kernel(l->options.context, &l->summary);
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
    if (!l->work.failed && function->kind == PTX_FUNCTION_ENTRY && l->options.on_kernel)
        hand_over_summary(w);
    ptxi_arena_free(&flow.work.arena);
    l->flow = NULL;
}

static void enter(walk *w, const ptx_function *function) {
    if (!function || !function->has_body || w->is_seen[function->symbol->id])
        return;
    w->is_seen[function->symbol->id] = true;
    (void)PTXI_ADD(&w->linter.work, &w->path, (visit){function, function->body.end.next});
}

static bool is_call(const ptx_statement *statement) {
    return statement->kind == PTX_STATEMENT_INSTRUCTION && statement->mnemonic->signatures &&
           statement->mnemonic->signatures->effects & PTX_EFFECT_CALL;
}

static void lint_from(walk *w, const ptx_function *root) {
    enter(w, root);
    while (w->path.count && !w->linter.work.failed) {
        visit *top = &w->path.items[w->path.count - 1];
        while (top->next->kind && !is_call(top->next))
            top->next = top->next->next;
        const ptx_statement *call = top->next;
        top->next = call->next;
        if (call->kind)
            enter(w, ptxi_called_function(call));
        else
            lint_function(w, w->path.items[--w->path.count].function);
    }
}

ptx_status ptx_lint(const ptx_module *module, const ptx_lint_options *options,
                    ptx_diagnostics *diagnostics) {
    walk w = {.linter.report = {.module = module, .list = diagnostics}, .reach.module = module};
    ptxi_linter *l = &w.linter;
    if (!module || !PTXI_TAKE_OPTIONS(diagnostics, ptx_lint_options, &l->options, options) ||
        (l->options.switch_count && !l->options.switches))
        return PTX_ERROR_ARGUMENT;
    if (!ptxi_apply_switches(l))
        return PTX_ERROR_NOT_FOUND;
    ptxi_work_init(&l->work, &module->arena.allocator);
    w.callees = PTXI_TAKE(&l->work, module->symbol_count, const ptxi_callee *);
    w.is_seen = PTXI_TAKE(&l->work, module->symbol_count, bool);
    for (const ptx_function *function = ptx_module_functions(module); function && !l->work.failed;
         function = ptx_function_next(function))
        lint_from(&w, function);
    if (!l->work.failed)
        ptxi_lint_unused(l);
    l->report.out_of_memory |= l->work.failed;
    ptxi_reach_free(&w.reach);
    ptxi_arena_free(&l->work.arena);
    return ptxi_report_status(&l->report);
}
