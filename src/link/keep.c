/* What a linked module must hold, and whether all of that is defined. */
#include "link/linker.h"
#include "sema/layout.h"

/* A node, and the module whose graph it is in. */
typedef struct item {
    ptxi_unit *unit;
    ptxi_node *node;
} item;

typedef struct search {
    ptxi_linker *l;
    ptx_allocator in_arena;
    PTXI_ARRAY(item) queue;
    size_t followed;
    bool is_probing; /* What is unresolved is only counted. */
    size_t unresolved;
} search;

/* An unsized .shared array is the launch's dynamic shared memory. */
static bool is_unresolved(const ptxi_linker *l, const ptxi_external *known) {
    const ptx_symbol *symbol = known->node->symbol;
    if (known->strength || l->is_relocatable)
        return false;
    if (symbol->kind == PTX_SYMBOL_FUNCTION)
        return !ptxi_is_runtime_function(ptxi_name_of(symbol));
    return symbol->variable->space != PTX_SHARED || !ptxi_is_unsized(symbol->variable);
}

static void report_unresolved(ptxi_linker *l, item used, ptx_severity severity) {
    const ptx_symbol *symbol = used.node->symbol;
    ptxi_site site =
        used.node->first_call.statement ? used.node->first_call : used.node->first_address;
    ptxi_report *report = ptxi_report_in(l, used.unit);
    report->function = site.function;
    report->statement = site.function ? site.statement : NULL;
    ptxi_diagnose(
        report, severity,
        site.statement ? ptxi_operand_span(site.statement, site.operand) : ptxi_symbol_span(symbol),
        PTXI_CODE_UNRESOLVED, "no module defines %s%s", ptxi_name_of(symbol),
        severity == PTX_SEVERITY_ERROR ? "" : ", so the funcs that no kernel reaches are left out");
    report->function = NULL;
    report->statement = NULL;
    if (site.statement)
        ptxi_note_declaration(report, symbol);
    ptxi_help(
        report,
        "add the module that defines it, where it must be .visible or .weak; or link with -c");
}

static void reach(search *s, item at) {
    ptxi_external *known = ptxi_external_of(at.unit, at.node);
    if (known && is_unresolved(s->l, known) && !known->is_reported) {
        report_unresolved(s->l, at, s->is_probing ? PTX_SEVERITY_WARNING : PTX_SEVERITY_ERROR);
        known->is_reported = true;
        s->unresolved++;
    }
    at = known ? (item){known->unit, known->node} : at;
    /* The items of a range share its position, and refer to nothing else. */
    if (at.unit->is_kept[at.node->position])
        return;
    at.unit->is_kept[at.node->position] = true;
    s->l->report.out_of_memory |= !PTXI_PUSH(&s->in_arena, &s->queue, at);
}

static void follow(search *s) {
    for (; s->followed < s->queue.count; s->followed++) {
        item at = s->queue.items[s->followed];
        for (const ptxi_edge *edge = at.node->edges; edge; edge = edge->next)
            if (edge->references & PTXI_NEEDS_DECLARED)
                reach(s, (item){at.unit, edge->used});
    }
}

static void reach_all(search *s, bool (*is_root)(const ptx_symbol *symbol)) {
    PTXI_EACH_UNIT(unit, s->l)
    PTXI_EACH_NODE (node, &unit->copier.graph)
        if (!node->symbol->owner && is_root(node->symbol))
            reach(s, (item){unit, node});
    follow(s);
}

static bool is_known_to_host(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_VARIABLE ||
           (ptxi_is_kernel(symbol) && ptxi_is_definition(symbol));
}

static bool is_defined_function(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_FUNCTION && ptxi_strength_of(symbol);
}

/* An external kernel, or else the first internal one. */
static item find_kernel(const ptxi_linker *l, const char *name) {
    const ptxi_external *known = ptxi_find_external(l, name);
    if (known)
        return (item){known->unit, known->node};
    PTXI_EACH_UNIT(unit, l) {
        const ptx_symbol *symbol = ptx_module_find_symbol(unit->copier.source, name);
        if (symbol && ptxi_is_kernel(symbol))
            return (item){unit, ptxi_node_of(&unit->copier.graph, symbol)};
    }
    return (item){0};
}

static void reach_named_kernels(search *s) {
    ptxi_linker *l = s->l;
    for (size_t i = 0; i < l->options.kernel_count; i++) {
        item kernel = find_kernel(l, l->options.kernels[i]);
        if (kernel.node && ptxi_is_kernel(kernel.node->symbol) &&
            ptxi_is_definition(kernel.node->symbol)) {
            reach(s, kernel);
            continue;
        }
        l->lacks_kernel = true;
        l->report.module = NULL;
        ptxi_error(&l->report, (ptxi_span){0}, PTXI_CODE_UNRESOLVED,
                   "no module defines a kernel named %s", l->options.kernels[i]);
    }
    follow(s);
}

/* Funcs that no kernel reaches are kept, for a later link. As nvlink drops them, they may call what
 * is not defined, and then they are dropped here too. */
void ptxi_keep_needed(ptxi_linker *l) {
    search s = {l, ptxi_arena_allocator(&l->arena), .followed = 0};
    if (l->options.kernel_count) {
        reach_named_kernels(&s);
        return;
    }
    reach_all(&s, is_known_to_host);
    size_t needed = s.queue.count;
    s.is_probing = true;
    if (!s.unresolved)
        reach_all(&s, is_defined_function);
    for (size_t i = needed; s.unresolved && i < s.queue.count; i++)
        s.queue.items[i].unit->is_kept[s.queue.items[i].node->position] = false;
}
