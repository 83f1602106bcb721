/* Rules about a kernel together with all that it reaches. */
#include "validate/rules.h"

#include <inttypes.h>

enum {
    /* Kernels that share callees walk them again. This many steps bounds the whole. */
    SEARCH_EFFORT = 1 << 25,
    REGISTER_FILE = 64 * 1024,
    MOST_REGISTERS = 255,
    FEWEST_REGISTERS = 24,
    MOST_RESIDENT_THREADS = 2048,
    MOST_RESIDENT_BLOCKS = 32,
    WARP_THREADS = 32,
    SCHEDULERS = 4,
    REGISTER_STEP = 8
};

/* ---- What instructions record ---- */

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

void ptxi_check_register_count(ptxi_validator *v, const ptxi_signature *signature) {
    (void)signature;
    const ptx_statement *instruction = v->report.statement;
    uint64_t count = ptxi_number_at(instruction, 0);
    ptxi_resources asked = {.raised_to = count};
    if (instruction->mnemonic->words.opcode == PTX_OP_SETMAXNREG_DEC)
        asked = (ptxi_resources){.lowered_to = count,
                                 .lowering = ptxi_here(v, ptxi_operands(instruction))};
    ptxi_resources *resources = ptxi_resources_here(v);
    if (resources)
        merge(resources, &asked);
}

/* ---- Blocks that work in pairs ---- */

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

/* ---- Register counts ---- */

/* The product of a directive's values, or 0 if there is none or it is beyond any GPU. */
static uint64_t bound_of(const ptx_function *kernel, ptx_directive directive, uint64_t most) {
    const ptx_statement *statement = ptxi_first_directive(&kernel->directives, directive);
    uint64_t product = statement != NULL;
    for (size_t i = 0; i < ptx_statement_operand_count(statement); i++)
        if (__builtin_mul_overflow(product, ptxi_number_at(statement, i), &product))
            return 0;
    return product <= most ? product : 0;
}

/* The registers that each thread begins with, or 0 if the kernel's directives do not say. */
static uint64_t registers_at_launch(const ptx_function *kernel) {
    uint64_t declared = bound_of(kernel, PTX_DIRECTIVE_MAXNREG, MOST_REGISTERS);
    uint64_t blocks = bound_of(kernel, PTX_DIRECTIVE_MINNCTAPERSM, MOST_RESIDENT_BLOCKS);
    uint64_t threads = bound_of(kernel, PTX_DIRECTIVE_MAXNTID, MOST_RESIDENT_THREADS);
    if (!threads)
        threads = bound_of(kernel, PTX_DIRECTIVE_REQNTID, MOST_RESIDENT_THREADS);
    if (declared && declared < FEWEST_REGISTERS)
        declared = FEWEST_REGISTERS;
    if (threads * blocks > MOST_RESIDENT_THREADS)
        blocks = 0;
    if (!threads || (declared && !blocks))
        return declared;
    uint64_t warps = (threads + WARP_THREADS - 1) / WARP_THREADS * (blocks ? blocks : 1);
    warps = (warps + SCHEDULERS - 1) / SCHEDULERS * SCHEDULERS;
    uint64_t fitting = REGISTER_FILE / (warps * WARP_THREADS) / REGISTER_STEP * REGISTER_STEP;
    return declared && declared < fitting ? declared : fitting;
}

static void check_register_counts(ptxi_validator *v, const ptx_symbol *kernel,
                                  const ptxi_resources *resources) {
    if (!resources->lowered_to)
        return;
    uint64_t held =
        resources->raised_to ? resources->raised_to : registers_at_launch(kernel->function);
    if (!held || held >= MOST_REGISTERS || resources->lowered_to <= held)
        return;
    PTXI_ERROR(v, ptxi_return_to(v, resources->lowering), REGISTER_COUNT,
               "this lowers the register count to %" PRIu64 ", but %s has at most %" PRIu64,
               resources->lowered_to, ptxi_name_of(kernel), held);
    PTXI_HELP(v, resources->raised_to
                     ? "that is the greatest count of any setmaxnreg.inc"
                     : "that follows from its directives; setmaxnreg.inc raises it");
}

/* ---- Each kernel ---- */

static bool is_shared(const ptxi_node *node) {
    return node->symbol && ptxi_space_of(node->symbol) == PTX_SHARED;
}

static void check_spilling(ptxi_validator *v, const ptxi_search *reached, ptxi_site pragma) {
    PTXI_EACH_FOUND (node, reached) {
        if (is_shared(node) && ptxi_is_unsized(node->symbol->variable)) {
            PTXI_ERROR(v, ptxi_return_to(v, pragma), PRAGMA,
                       "a kernel that uses dynamic shared memory cannot spill to shared memory");
            ptxi_note_declaration(&v->report, node->symbol);
            return;
        }
    }
}

/* Returns the steps that it took. */
static size_t check_kernel(ptxi_validator *v, ptxi_node *kernel) {
    size_t effort = 0;
    ptxi_resources all = {0};
    ptxi_search reached = ptxi_start_search(v);
    ptxi_search_add(&reached, kernel);
    PTXI_EACH_FOUND (node, &reached) {
        if (node->resources)
            merge(&all, node->resources);
        for (const ptxi_edge *edge = node->uses; edge; edge = edge->next_use, effort++)
            if (edge->used->needs_resources)
                ptxi_search_add(&reached, edge->used);
    }
    check_register_counts(v, kernel->symbol, &all);
    if (v->options.relocatable)
        return effort; /* The rest is left to the linker. */
    check_cta_groups(v, kernel->symbol, &all);
    if (all.spilling.statement)
        check_spilling(v, &reached, all.spilling);
    ptxi_validate_shared_size(v, &reached);
    return effort;
}

/* Marks the only nodes that a kernel's search need enter. */
static void mark_resource_users(ptxi_validator *v) {
    ptxi_search users = ptxi_start_search(v);
    PTXI_EACH_NODE (node, v)
        if (node->resources || (is_shared(node) && !v->options.relocatable))
            ptxi_search_add(&users, node);
    PTXI_EACH_FOUND (node, &users) {
        node->needs_resources = true;
        for (const ptxi_edge *edge = node->users; edge; edge = edge->next_user)
            ptxi_search_add(&users, edge->user);
    }
}

void ptxi_finish_kernels(ptxi_validator *v) {
    size_t effort = 0;
    mark_resource_users(v);
    PTXI_EACH_NODE (node, v) {
        if (node->resources && v->options.relocatable)
            check_cta_groups(v, node->symbol, node->resources);
        if (!node->needs_resources || !ptxi_is_kernel(node->symbol))
            continue;
        if (effort > SEARCH_EFFORT) {
            ptxi_warning(&v->report, ptxi_return_to(v, ptxi_declaration_site(node->symbol)),
                         PTXI_CODE_UNCHECKED,
                         "the call graph is too large to add up what this kernel and the later "
                         "ones use: their shared memory is not checked");
            return;
        }
        effort += check_kernel(v, node);
    }
}
