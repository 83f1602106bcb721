#include "harness.h"

#include <string.h>

static ptx_listing *listing;

/* The module is gone when this returns, as a listing allows. */
static const ptx_signature *signature_in(const char *text, const char *name) {
    ptx_module *module = read_text(text);
    ptx_listing_free(listing);
    ck_assert_int_eq(ptx_list_functions(module, &listing), PTX_OK);
    ptx_module_free(module);
    const ptx_signature *signature = ptx_listing_find(listing, name);
    ck_assert_ptr_nonnull(signature);
    return signature;
}

static void free_listing(void) {
    ptx_listing_free(listing);
    listing = NULL;
}

START_TEST(parameters_lie_at_their_alignment) {
    const ptx_signature *k = signature_in(
        HEADER ".entry k(.param .u8 a, /* gap */ .param .align 16 .b8 b[5], .param .align 1 .u32 c,"
               ".param .u16 d[3], .param .u64 .ptr .align 16 e, .param .texref t, .param .u8 z) {}",
        "k");
    static const unsigned expected[][3] = {{0, 1, 1},  {16, 5, 16}, {24, 4, 4}, {28, 6, 2},
                                           {40, 8, 8}, {48, 0, 0},  {48, 1, 1}};
    ck_assert_uint_eq(k->parameter_count, COUNT(expected));
    for (int i = 0; i < COUNT(expected); i++) {
        ck_assert_uint_eq(k->parameters[i]->offset, expected[i][0]);
        ck_assert_uint_eq(k->parameters[i]->bytes, expected[i][1]);
        ck_assert_uint_eq(k->parameters[i]->alignment, expected[i][2]);
    }
    ck_assert_uint_eq(k->parameter_bytes, 49);
    ck_assert(k->parameters[1]->is_array && k->parameters[4]->is_pointer);
    ck_assert_str_eq(k->parameters[3]->name, "d");
}
END_TEST

START_TEST(an_old_entry_has_its_parameters_in_its_body) {
    const ptx_signature *k = signature_in(
        ".version 1.3\n.target sm_10\n.entry k { .reg .u32 r; .param .u32 n; .param .f32 x; }",
        "k");
    ck_assert_uint_eq(k->parameter_count, 2);
    ck_assert_int_eq(k->parameters[1]->type, PTX_F32);
}
END_TEST

START_TEST(launch_bounds) {
    const ptx_signature *k =
        signature_in(HEADER ".entry k() .reqntid 8, 4 .minnctapersm 2 "
                            ".maxnreg 32 .explicitcluster .maxclusterrank 4 {}",
                     "k");
    ck_assert_mem_eq(&k->required_block, (&(ptx_dim3){8, 4, 1}), sizeof(ptx_dim3));
    ck_assert_uint_eq(k->max_block.x, 0);
    ck_assert_uint_eq(k->min_blocks_per_sm, 2);
    ck_assert_uint_eq(k->max_registers, 32);
    ck_assert_uint_eq(k->max_cluster_blocks, 4);
    ck_assert(k->needs_cluster);
}
END_TEST

static const char sharing[] =
    HEADER ".shared .b32 tile[16], unused[100];\n"
           ".extern .shared .align 16 .b8 dynamic[];\n"
           ".func deep();\n"
           ".func near() { .shared .b32 own[4]; call deep; }\n"
           ".func deep() { st.shared.b32 [tile], 0; call near; }\n"
           ".global .u64 table[1] = {deep};\n"
           ".entry calls() { call near; call deep; st.shared.b32 [tile], 0; }\n"
           ".entry tabled() { .reg .u64 f; ld.global.u64 f, [table]; }\n"
           ".entry alone() { .shared .b8 a; .shared .b64 b; st.shared.b8 [dynamic], 0; }\n";

START_TEST(shared_memory_follows_calls_and_tables_and_counts_once) {
    ck_assert_uint_eq(signature_in(sharing, "calls")->shared_bytes, 80);
    ck_assert(!signature_in(sharing, "calls")->uses_dynamic_shared);
    ck_assert_uint_eq(signature_in(sharing, "tabled")->shared_bytes, 80);
    ck_assert_uint_eq(signature_in(sharing, "alone")->shared_bytes, 16);
    ck_assert(signature_in(sharing, "alone")->uses_dynamic_shared);
}
END_TEST

START_TEST(earlier_kernels_do_not_change_what_a_later_one_reaches) {
    const char *text = HEADER ".shared .b32 s;\n"
                              ".func leaf() { st.shared.b32 [s], 0; }\n"
                              ".func link() { call leaf; }\n"
                              ".func pong();\n"
                              ".func ping() { call pong; }\n"
                              ".func pong() { call ping; }\n"
                              ".entry circle() { call ping; }\n"
                              ".entry chain() { call link; }\n"
                              ".entry both() { call pong; call link; call leaf; }\n"
                              ".entry again() { call pong; }\n";
    ck_assert_uint_eq(signature_in(text, "circle")->shared_bytes, 0);
    ck_assert_uint_eq(signature_in(text, "chain")->shared_bytes, 4);
    ck_assert_uint_eq(signature_in(text, "both")->shared_bytes, 4);
    ck_assert_uint_eq(signature_in(text, "again")->shared_bytes, 0);
}
END_TEST

START_TEST(a_name_finds_the_definition) {
    ck_assert_uint_eq(signature_in(sharing, "deep")->first_line, 8);
    ck_assert(!ptx_listing_at(listing, 0)->is_defined);
    ck_assert_uint_eq(ptx_listing_count(listing), 6);
    ck_assert_ptr_null(ptx_listing_at(listing, 6));
    ck_assert_ptr_null(ptx_listing_find(listing, "tile"));
}
END_TEST

START_TEST(lines_are_those_of_the_text) {
    const char *text =
        HEADER "#line 90 \"a.cu\"\n.visible\n.entry k()\n{\n#line 2 \"b.h\"\n} // k\n";
    const ptx_signature *k = signature_in(text, "k");
    ck_assert_uint_eq(k->first_line, 5);
    ck_assert_uint_eq(k->last_line, 9);
    ck_assert_ptr_eq(text + k->text_offset, strstr(text, ".visible"));
    ck_assert_ptr_eq(text + k->text_offset + k->text_length, strstr(text, " // k"));
}
END_TEST

static ptx_checksum checksum_in(const char *text) {
    ptx_module *module = read_text(text);
    ptx_checksum checksum;
    ck_assert_int_eq(ptx_function_checksum(module, ptx_module_functions(module), &checksum),
                     PTX_OK);
    ptx_module_free(module);
    return checksum;
}

START_TEST(the_checksum_follows_the_code_alone) {
    ptx_checksum plain = checksum_in(HEADER ".entry k() { .reg .b32 a; mov.b32 a, 16; }");
    ptx_checksum relaid =
        checksum_in(HEADER "\n.entry k ( ) // c\n{\n\n.reg .b32 a ;\nmov.b32 a,/**/0x10;\n}\n");
    ptx_checksum changed = checksum_in(HEADER ".entry k() { .reg .b32 a; mov.b32 a, 17; }");
    ck_assert_uint_eq(strlen(plain.hex), 32);
    ck_assert_str_eq(plain.hex, relaid.hex);
    ck_assert_str_ne(plain.hex, changed.hex);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_listing);
    tcase_add_test(tests, parameters_lie_at_their_alignment);
    tcase_add_test(tests, an_old_entry_has_its_parameters_in_its_body);
    tcase_add_test(tests, launch_bounds);
    tcase_add_test(tests, shared_memory_follows_calls_and_tables_and_counts_once);
    tcase_add_test(tests, earlier_kernels_do_not_change_what_a_later_one_reaches);
    tcase_add_test(tests, a_name_finds_the_definition);
    tcase_add_test(tests, lines_are_those_of_the_text);
    tcase_add_test(tests, the_checksum_follows_the_code_alone);
    return "listing";
}
