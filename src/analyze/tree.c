/* Lengauer and Tarjan's algorithm, with path compression and no recursion: O(e log n). */
#include "analyze/tree.h"

/* Vertices are numbered in the order of a depth-first search. */
typedef struct vertex {
    uint32_t node;
    uint32_t parent;
    uint32_t edges_followed;
    uint32_t semi;
    uint32_t ancestor;
    uint32_t best; /* The vertex of least semi on the way to the ancestor. */
    uint32_t dominator;
    uint32_t bucket;
    uint32_t next_in_bucket;
} vertex;

typedef struct search {
    const ptxi_digraph *graph;
    vertex *vertices;
    uint32_t *vertex_of;
    uint32_t *path;
    uint32_t count;
} search;

static uint32_t discover(search *s, uint32_t node, uint32_t parent) {
    uint32_t v = s->vertex_of[node] = s->count++;
    s->vertices[v] = (vertex){.node = node,
                              .parent = parent,
                              .semi = v,
                              .ancestor = PTXI_NONE,
                              .best = v,
                              .bucket = PTXI_NONE};
    return v;
}

static void search_depth_first(search *s, ptxi_tree *tree) {
    uint32_t unfinished = s->graph->count;
    uint32_t v = discover(s, s->graph->root, PTXI_NONE);
    while (v != PTXI_NONE) {
        vertex *at = &s->vertices[v];
        if (at->edges_followed == ptxi_length(s->graph->successors, at->node)) {
            tree->order[--unfinished] = at->node;
            v = at->parent;
            continue;
        }
        uint32_t next = ptxi_items(s->graph->successors, at->node)[at->edges_followed++];
        if (s->vertex_of[next] == PTXI_NONE)
            v = discover(s, next, v);
    }
    tree->order += unfinished;
    tree->reached = s->count;
    for (uint32_t i = 0; i < s->count; i++)
        tree->rank[tree->order[i]] = i;
}

static uint32_t least_semi_above(search *s, uint32_t v) {
    vertex *all = s->vertices;
    if (all[v].ancestor == PTXI_NONE)
        return v;
    uint32_t depth = 0;
    for (uint32_t u = v; all[all[u].ancestor].ancestor != PTXI_NONE; u = all[u].ancestor)
        s->path[depth++] = u;
    while (depth) {
        vertex *at = &all[s->path[--depth]];
        const vertex *above = &all[at->ancestor];
        if (all[above->best].semi < all[at->best].semi)
            at->best = above->best;
        at->ancestor = above->ancestor;
    }
    return all[v].best;
}

static void find_dominators(search *s) {
    vertex *all = s->vertices;
    for (uint32_t w = s->count - 1; w > 0; w--) {
        PTXI_EACH_ITEM (from, s->graph->predecessors, all[w].node) {
            if (s->vertex_of[*from] == PTXI_NONE)
                continue;
            uint32_t semi = all[least_semi_above(s, s->vertex_of[*from])].semi;
            all[w].semi = semi < all[w].semi ? semi : all[w].semi;
        }
        all[w].next_in_bucket = all[all[w].semi].bucket;
        all[all[w].semi].bucket = w;
        uint32_t parent = all[w].ancestor = all[w].parent;
        for (uint32_t v = all[parent].bucket; v != PTXI_NONE; v = all[v].next_in_bucket) {
            uint32_t u = least_semi_above(s, v);
            all[v].dominator = all[u].semi < all[v].semi ? u : parent;
        }
        all[parent].bucket = PTXI_NONE;
    }
    for (uint32_t w = 1; w < s->count; w++)
        if (all[w].dominator != all[w].semi)
            all[w].dominator = all[all[w].dominator].dominator;
}

/* `next` is scratch: the place of each node's next child. */
static void number_subtrees(ptxi_tree *tree, uint32_t *next) {
    for (uint32_t i = tree->reached; i-- > 0;) {
        uint32_t node = tree->order[i];
        tree->size[node]++;
        if (i)
            tree->size[tree->parent[node]] += tree->size[node];
    }
    next[tree->order[0]] = 1;
    for (uint32_t i = 1; i < tree->reached; i++) {
        uint32_t node = tree->order[i];
        tree->enter[node] = next[tree->parent[node]];
        next[tree->parent[node]] += tree->size[node];
        next[node] = tree->enter[node] + 1;
    }
}

bool ptxi_find_tree(ptxi_work *work, const ptxi_digraph *graph, ptxi_tree *tree) {
    search s = {.graph = graph};
    s.vertices = PTXI_TAKE(work, graph->count, vertex);
    s.vertex_of = ptxi_take_indices(work, graph->count);
    s.path = ptxi_take_indices(work, graph->count);
    tree->parent = ptxi_take_indices(work, graph->count);
    tree->enter = PTXI_TAKE(work, graph->count, uint32_t);
    tree->size = PTXI_TAKE(work, graph->count, uint32_t);
    tree->order = ptxi_take_indices(work, graph->count);
    tree->rank = ptxi_take_indices(work, graph->count);
    if (work->failed)
        return false;
    search_depth_first(&s, tree);
    find_dominators(&s);
    for (uint32_t v = 1; v < s.count; v++)
        tree->parent[s.vertices[v].node] = s.vertices[s.vertices[v].dominator].node;
    number_subtrees(tree, s.path);
    return true;
}
