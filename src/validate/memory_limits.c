/* How much constant memory a module may have, and how much shared memory a kernel. */
#include "validate/rules.h"

#include <inttypes.h>

enum {
    CONST_LIMIT = 64 * 1024,
    SHARED_LIMIT = 48 * 1024,
    SHARED_LIMIT_SM_90A = 227 * 1024,
    SHARED_LIMIT_SM_120A = 99 * 1024,
    MOST_NOTES = 4,
    ALIGNMENTS = 32
};

static uint64_t bytes_of(const ptxi_node *node) {
    return ptxi_storage_bytes(node->symbol->variable);
}

/* The biggest variables of a sum, for the notes. */
typedef struct largest {
    const ptxi_node *nodes[MOST_NOTES + 1];
} largest;

static void rank(largest *top, const ptxi_node *node) {
    size_t i = MOST_NOTES;
    for (; i && (!top->nodes[i - 1] || bytes_of(top->nodes[i - 1]) < bytes_of(node)); i--)
        top->nodes[i] = top->nodes[i - 1];
    top->nodes[i] = node;
}

static void note_largest(ptxi_validator *v, const largest *top) {
    for (size_t i = 0; i < MOST_NOTES && top->nodes[i]; i++) {
        const ptxi_node *node = top->nodes[i];
        PTXI_NOTE(v, ptxi_symbol_span(node->symbol), "%s takes %" PRIu64 " byte%s",
                  ptxi_name_of(node->symbol), bytes_of(node), ptxi_plural(bytes_of(node)));
    }
}

static uint32_t alignment_of(const ptxi_node *node) {
    return ptxi_effective_alignment(node->symbol->variable);
}

/* ---- Constant memory ---- */

static bool takes_const_memory(const ptxi_validator *v, const ptxi_node *node) {
    return ptxi_node_is_in(node, PTX_CONST) &&
           !(v->options.relocatable && node->symbol->variable->linkage == PTX_LINKAGE_EXTERN);
}

/* Relocatable code has the most aligned variables first. Other code has them as declared. */
static uint64_t const_bytes(const ptxi_validator *v) {
    uint64_t groups[ALIGNMENTS] = {0};
    PTXI_EACH_NODE (node, &v->rules->graph) {
        if (!takes_const_memory(v, node))
            continue;
        int group = v->options.relocatable ? __builtin_clz(alignment_of(node)) : 0;
        ptxi_place_variable(&groups[group], node->symbol->variable);
    }
    uint64_t total = 0;
    for (int i = 0; i < ALIGNMENTS; i++)
        if (groups[i])
            ptxi_place_bytes(&total, groups[i], 1U << (ALIGNMENTS - 1 - i));
    return total;
}

static void check_const_size(ptxi_validator *v) {
    uint64_t bytes = const_bytes(v);
    v->depends_on_module |= bytes != 0;
    if (bytes <= CONST_LIMIT)
        return;
    largest top = {{NULL}};
    PTXI_EACH_NODE (node, &v->rules->graph)
        if (takes_const_memory(v, node))
            rank(&top, node);
    if (!top.nodes[0])
        return;
    PTXI_ERROR(v, ptxi_return_to(v, ptxi_declaration_site(top.nodes[0]->symbol)), CONST_SIZE,
               "the module has %" PRIu64 " bytes of .const data, %" PRIu64 " over the limit of %d",
               bytes, bytes - CONST_LIMIT, CONST_LIMIT);
    if (top.nodes[1])
        note_largest(v, &top);
    PTXI_HELP(v, "move a table to .global, and read it with ld.global.nc");
}

void ptxi_finish_memory_limits(ptxi_validator *v) {
    const ptxi_module_rules *rules = v->rules;
    check_const_size(v);
    if (!rules->const_pointer.statement || !rules->const_conversion.statement)
        return;
    PTXI_ERROR(v, ptxi_return_to(v, rules->const_conversion), CONST_POINTER,
               "a module that passes .const pointers to a kernel cannot use cvta with .const");
    ptxi_note_declaration(&v->report, rules->const_pointer.statement->symbol);
}

/* ---- Shared memory ---- */

static uint64_t shared_limit(const ptxi_validator *v) {
    ptx_target arch = v->options.arch ? v->options.arch : v->target;
    if (!arch || ptxi_target_suffix(arch) != 'a')
        return SHARED_LIMIT;
    return ptx_target_number(arch) / 10 == 12 ? SHARED_LIMIT_SM_120A : SHARED_LIMIT_SM_90A;
}

void ptxi_validate_shared_size(ptxi_validator *v, const ptx_symbol *kernel,
                               const ptxi_footprints *footprints, uint64_t bytes) {
    uint64_t limit = shared_limit(v);
    if (bytes <= limit)
        return;
    largest top = {{NULL}};
    for (size_t i = 0; i < footprints->reached.count; i++)
        if (ptxi_is_shared_variable(footprints->reached.items[i].node))
            rank(&top, footprints->reached.items[i].node);
    PTXI_ERROR(v, ptxi_return_to(v, ptxi_declaration_site(kernel)), SHARED_SIZE,
               "%s uses %" PRIu64 " bytes of static shared memory, %" PRIu64
               " over the limit of %" PRIu64,
               ptxi_name_of(kernel), bytes, bytes - limit, limit);
    note_largest(v, &top);
    PTXI_HELP(v, "shrink an array, or use an .extern .shared array, which is sized at launch");
}
