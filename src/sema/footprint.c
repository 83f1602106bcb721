#include "sema/footprint.h"

enum {
    BUDGET = 1 << 24,
    /* A footprint with at most this many parts is merged into those of its users, so that a deep
     * call graph over a few variables collapses to a flat list. */
    FEW_PARTS = 16
};

/* A set of nodes: one node, or the union of other footprints. NULL is the empty set. */
typedef struct ptxi_footprint {
    const ptxi_node *node;
    uint32_t mark;
    uint32_t count;
    struct ptxi_footprint *parts[];
} footprint;

static footprint *new_footprint(ptxi_footprints *f, const ptxi_node *node, size_t count) {
    ptxi_graph *graph = f->walk.graph;
    footprint *made = ptxi_arena_take(graph->arena, sizeof *made + count * sizeof(footprint *));
    graph->out_of_memory |= !made;
    if (made)
        *made = (footprint){.node = node, .count = (uint32_t)count};
    return made;
}

static void start_parts(ptxi_footprints *f) {
    f->mark++;
    f->parts.count = 0;
}

static void add_part(ptxi_footprints *f, footprint *part) {
    if (!part || part->mark == f->mark)
        return;
    part->mark = f->mark;
    f->walk.graph->out_of_memory |= !PTXI_PUSH(&f->in_arena, &f->parts, part);
}

static void add_parts_of(ptxi_footprints *f, const footprint *whole) {
    for (uint32_t i = 0; i < whole->count; i++)
        add_part(f, whole->parts[i]);
}

static void merge_used(ptxi_footprints *f, const ptxi_node *node) {
    for (const ptxi_edge *edge = node->edges; edge; edge = edge->next) {
        footprint *used = edge->references & PTXI_RUNS_WITH ? edge->used->footprint : NULL;
        if (used && !used->node && used->count <= FEW_PARTS)
            add_parts_of(f, used);
        else
            add_part(f, used);
    }
}

static footprint *join_parts(ptxi_footprints *f) {
    if (f->parts.count <= 1)
        return f->parts.count ? f->parts.items[0] : NULL;
    footprint *joined = new_footprint(f, NULL, f->parts.count);
    if (joined)
        memcpy(joined->parts, f->parts.items, f->parts.count * sizeof(footprint *));
    return joined;
}

static void sum_up(void *context, const ptxi_component *component) {
    ptxi_footprints *f = context;
    start_parts(f);
    PTXI_EACH_MEMBER (member, component)
        member->footprint = NULL;
    PTXI_EACH_MEMBER (member, component) {
        if (member->symbol && f->counts(member))
            add_part(f, new_footprint(f, member, 0));
        merge_used(f, member);
    }
    footprint *joined = join_parts(f);
    PTXI_EACH_MEMBER (member, component)
        member->footprint = joined;
}

void ptxi_footprints_init(ptxi_footprints *footprints, ptxi_graph *graph,
                          bool (*counts)(const ptxi_node *node)) {
    *footprints = (ptxi_footprints){
        .walk = ptxi_start_component_walk(graph, PTXI_RUNS_WITH, sum_up, footprints),
        .counts = counts,
        .in_arena = ptxi_arena_allocator(graph->arena),
        .budget = BUDGET};
}

bool ptxi_find_footprint(ptxi_footprints *footprints, ptxi_node *kernel) {
    ptxi_footprints *f = footprints;
    ptxi_graph *graph = f->walk.graph;
    ptxi_walk_components(&f->walk, kernel);
    f->reached.count = 0;
    start_parts(f);
    add_part(f, kernel->footprint);
    if (f->budget < 0 && f->parts.count)
        return false;
    for (size_t i = 0; i < f->parts.count; i++) {
        const footprint *part = f->parts.items[i];
        f->budget -= part->count;
        add_parts_of(f, part);
        if (part->node)
            graph->out_of_memory |=
                !PTXI_PUSH(&f->in_arena, &f->reached, (ptxi_reached){part->node, 0});
    }
    return !graph->out_of_memory;
}
