#include "harness.h"

#include <stdlib.h>
#include <string.h>

#define KERNEL(body)                                                                               \
    HEADER                                                                                         \
    ".entry k(.param .u32 count) { .reg .pred p; .reg .b32 r<2000000000>; .reg .b64 d;\n" body "}"

static ptx_module *module;
static ptx_flow *flow;

static void release(void) {
    ptx_flow_free(flow);
    ptx_module_free(module);
    flow = NULL;
    module = NULL;
}

static void analyze(const char *text) {
    release();
    module = read_text(text);
    ck_assert_int_eq(ptx_flow_new(module, ptx_module_find_function(module, "k"), &flow), PTX_OK);
}

/* "0>1 1>3,2 ...": each block with its successors. */
static const char *edges(void) {
    static char text[200];
    int length = 0;
    for (uint32_t block = 0; block + 1 < ptx_flow_block_count(flow); block++) {
        ptx_indices next = ptx_flow_successors(flow, block);
        length += snprintf(text + length, 20, "%s%u>", block ? " " : "", block);
        for (size_t i = 0; i < next.count; i++)
            length += snprintf(text + length, 20, "%s%u", i ? "," : "", next.items[i]);
    }
    return text;
}

static bool is_live(uint32_t block, uint32_t reg) {
    ptx_indices live = ptx_flow_live_in(flow, block);
    for (size_t i = 0; i < live.count; i++)
        if (live.items[i] == reg)
            return true;
    return false;
}

static ptx_variation variation_of(uint32_t instruction) {
    return ptx_flow_value_variation(flow, ptx_flow_definition(flow, instruction, 0));
}

static const char diamond[] = KERNEL("mov.u32 r1, %tid.x; setp.eq.u32 p, r1, 0; @p bra other;\n"
                                     "mov.u32 r1999999999, 1; bra join;\n"
                                     "other: mov.u32 r1999999999, 2;\n"
                                     "join: unnamed: add.u32 r3, r1999999999, 1; ret;\n");

START_TEST(blocks_end_at_branches_and_begin_at_their_targets) {
    analyze(diamond);
    ck_assert(ptx_flow_is_complete(flow));
    ck_assert_str_eq(edges(), "0>1 1>3,2 2>4 3>4 4>5");
    ck_assert_uint_eq(ptx_flow_instruction_count(flow), 8);
    ck_assert_uint_eq(ptx_flow_block_first(flow, 4), 6);
    ck_assert_uint_eq(ptx_flow_block_length(flow, 4), 2);
    ck_assert_uint_eq(ptx_flow_instruction_block(flow, 5), 3);
    ck_assert_int_eq(ptx_instruction_opcode(ptx_flow_instruction(flow, 6)), PTX_OP_ADD);
    ck_assert_str_eq(ptx_symbol_name(ptx_flow_block_label(flow, 4)), "join");
    ck_assert_int_eq(ptx_flow_edge_kind(flow, 1, 0), PTX_EDGE_BRANCH);
    ck_assert_int_eq(ptx_flow_edge_kind(flow, 1, 1), PTX_EDGE_NEXT);
    ck_assert_int_eq(ptx_flow_edge_kind(flow, 4, 0), PTX_EDGE_RETURN);
    ck_assert_uint_eq(ptx_flow_dominator(flow, 4), 1);
    ck_assert_uint_eq(ptx_flow_post_dominator(flow, 1), 4);
}
END_TEST

START_TEST(tables_guarded_exits_and_dead_code_have_their_edges) {
    analyze(
        KERNEL("t: .branchtargets a, b, a; brx.idx r1, t; mov.u32 r1, 0; a: @p exit; b: bra b;"));
    ck_assert_str_eq(edges(), "0>1 1>3,4 2>3 3>5,4 4>4");
    ck_assert_int_eq(ptx_flow_edge_kind(flow, 3, 0), PTX_EDGE_EXIT);
    ck_assert(!ptx_flow_is_reachable(flow, 2));
    ck_assert_uint_eq(ptx_flow_predecessors(flow, 3).count, 1);
    ck_assert_uint_eq(ptx_flow_dominator(flow, 2), PTX_NO_INDEX);
    ck_assert_uint_eq(ptx_flow_post_dominator(flow, 4), 5);
}
END_TEST

START_TEST(uses_lead_to_definitions_through_merges) {
    analyze(diamond);
    uint32_t merged = ptx_flow_use(flow, 6, 0);
    uint32_t reg = ptx_flow_value_register(flow, merged);
    ck_assert_int_eq(ptx_flow_value_kind(flow, merged), PTX_SSA_MERGED);
    ck_assert_uint_eq(ptx_flow_value_block(flow, merged), 4);
    ck_assert_uint_eq(ptx_flow_value_instruction(flow, ptx_flow_value_source(flow, merged, 0)), 3);
    ck_assert_uint_eq(ptx_flow_value_source(flow, merged, 1), ptx_flow_definition(flow, 5, 0));
    ck_assert_uint_eq(ptx_flow_value_source(flow, merged, 2), PTX_NO_INDEX);
    ck_assert_uint_eq(ptx_flow_reader(flow, merged, 0), 6);
    ck_assert_uint_eq(ptx_flow_reader(flow, merged, 1), PTX_NO_INDEX);
    ck_assert_str_eq(ptx_symbol_name(ptx_flow_register_symbol(flow, reg)), "r");
    ck_assert_uint_eq(ptx_flow_register_index(flow, reg), 1999999999);
    ck_assert_uint_eq(ptx_flow_register_count(flow), 5);
    ck_assert_int_eq(ptx_flow_value_kind(flow, ptx_flow_use(flow, 0, 0)), PTX_SSA_INPUT);
    ck_assert(is_live(4, reg) && !is_live(3, reg));
}
END_TEST

START_TEST(a_guarded_write_uses_the_value_before_it) {
    analyze(KERNEL("mov.u32 r1, 0; @p mov.u32 r1, 1;"));
    ck_assert_int_eq(ptx_flow_value_kind(flow, ptx_flow_use(flow, 1, 0)), PTX_SSA_UNDEFINED);
    ck_assert_uint_eq(ptx_flow_use(flow, 1, 1), ptx_flow_definition(flow, 0, 0));
}
END_TEST

START_TEST(pressure_counts_words_and_not_predicates) {
    analyze(KERNEL("mov.u64 d, 0; mov.u32 r1, 1; mov.u32 r2, 2; setp.eq.u32 p, r1, r2;\n"
                   "again: st.global.u32 [d], r1; mov.u32 r3, 3; mov.u32 r4, 4;\n"
                   "st.global.v2.u32 [d], {r3, r4}; @p bra again;"));
    ck_assert_uint_eq(ptx_flow_peak_pressure(flow), 5);
}
END_TEST

START_TEST(divergence_passes_through_operands_joins_and_loop_exits) {
    analyze(diamond);
    ck_assert_int_eq(ptx_flow_branch_variation(flow, 1), PTX_VARIATION_THREAD);
    ck_assert_int_eq(variation_of(3), PTX_VARIATION_UNIFORM);
    ck_assert_int_eq(variation_of(6), PTX_VARIATION_THREAD);
    analyze(
        KERNEL("mov.u32 r1, %tid.x; ld.param.u32 r2, [count];\n"
               "again: add.u32 r2, r2, 1; setp.lt.u32 p, r2, r1; @p bra again;\n"
               "mov.u32 r3, r2; ld.local.u32 r4, [0]; add.cc.u32 r5, r1, 1; addc.u32 r6, 0, 0;"));
    ck_assert_int_eq(variation_of(2), PTX_VARIATION_UNIFORM);
    ck_assert_int_eq(variation_of(5), PTX_VARIATION_THREAD);
    ck_assert_int_eq(variation_of(6), PTX_VARIATION_UNKNOWN);
    ck_assert_int_eq(variation_of(8), PTX_VARIATION_THREAD);
}
END_TEST

enum {
    NODES = 12
};

/* The blocks that the entry reaches without passing `avoided`, a bit for each. */
static uint32_t reached_without(uint32_t avoided) {
    uint32_t reached = avoided != 0;
    for (uint32_t round = 0; round < NODES + 2; round++)
        for (uint32_t block = 0; block < ptx_flow_block_count(flow); block++) {
            ptx_indices next = ptx_flow_successors(flow, block);
            for (size_t i = 0; reached >> block & 1 && i < next.count; i++)
                reached |= next.items[i] == avoided ? 0 : 1U << next.items[i];
        }
    return reached;
}

START_TEST(dominators_of_random_graphs_match_their_definition) {
    uint64_t seed = (uint64_t)_i;
    for (int graph = 0; graph < 100; graph++) {
        char text[1000] = HEADER ".entry k() { .reg .pred p;\n";
        for (int node = 0; node < NODES; node++)
            (void)snprintf(text + strlen(text), 40, "L%d: %s bra L%d; %s", node,
                           next_random(&seed) % 4 ? "@p" : "", (int)(next_random(&seed) % NODES),
                           node + 1 == NODES ? "}" : "");
        analyze(text);
        uint32_t reachable = reached_without(PTX_NO_INDEX);
        for (uint32_t a = 0; a < ptx_flow_block_count(flow); a++) {
            uint32_t dominated = 0;
            for (uint32_t b = 0; b < ptx_flow_block_count(flow); b++)
                dominated |= (uint32_t)ptx_flow_dominates(flow, a, b) << b;
            ck_assert_uint_eq(dominated, reachable & ~reached_without(a));
            ck_assert(!ptx_flow_is_reachable(flow, a) ||
                      ptx_flow_post_dominates(flow, NODES + 1, a));
        }
    }
}
END_TEST

START_TEST(invalid_code_has_blocks_but_no_values) {
    analyze(KERNEL("add.u32 r1, r2; @p bra nowhere; ret;"));
    ck_assert(!ptx_flow_is_complete(flow));
    ck_assert_str_eq(edges(), "0>1 1>2 2>3");
    ck_assert_uint_eq(ptx_flow_value_count(flow), 0);
    ck_assert_uint_eq(ptx_flow_use(flow, 0, 0), PTX_NO_INDEX);
    ck_assert_uint_eq(ptx_flow_live_in(flow, 1).count, 0);
}
END_TEST

START_TEST(queries_refuse_what_is_not_there) {
    analyze(HEADER ".extern .func declared(); .entry k() {}");
    ptx_flow *none = flow;
    ck_assert_int_eq(ptx_flow_new(module, ptx_module_functions(module), &none), PTX_ERROR_ARGUMENT);
    ck_assert_ptr_null(none);
    ck_assert_str_eq(edges(), "0>1");
    ck_assert_uint_eq(ptx_flow_block_count(NULL), 0);
    ck_assert_ptr_null(ptx_flow_instruction(flow, 0));
    ck_assert_uint_eq(ptx_flow_successors(flow, 2).count, 0);
    ck_assert(!ptx_flow_dominates(flow, 0, PTX_NO_INDEX));
    ck_assert_int_eq(ptx_flow_value_kind(flow, PTX_NO_INDEX), PTX_SSA_NONE);
}
END_TEST

static ptx_status read_and_analyze(const ptx_allocator *allocator, const void *text) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    ptx_status status = ptx_read(text, strlen(text), &options, NULL, &module);
    if (status == PTX_OK)
        status = ptx_flow_new(module, ptx_module_functions(module), &flow);
    release();
    return status;
}

START_TEST(any_allocation_may_fail) {
    fail_each_allocation(read_and_analyze, diamond);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, blocks_end_at_branches_and_begin_at_their_targets);
    tcase_add_test(tests, tables_guarded_exits_and_dead_code_have_their_edges);
    tcase_add_test(tests, uses_lead_to_definitions_through_merges);
    tcase_add_test(tests, a_guarded_write_uses_the_value_before_it);
    tcase_add_test(tests, pressure_counts_words_and_not_predicates);
    tcase_add_test(tests, divergence_passes_through_operands_joins_and_loop_exits);
    tcase_add_loop_test(tests, dominators_of_random_graphs_match_their_definition, 1, 4);
    tcase_add_test(tests, invalid_code_has_blocks_but_no_values);
    tcase_add_test(tests, queries_refuse_what_is_not_there);
    tcase_add_test(tests, any_allocation_may_fail);
    return "flow";
}
