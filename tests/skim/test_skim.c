/* ptx_check and ptx_format pass over instructions that repeat a shape. They must still give all
 * that ptx_read does with ptx_validate or ptx_render. */
#include "../discard.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

#define REGISTERS                                                                                  \
    ".reg .pred %p<4>; .reg .b16 %rs<4>; .reg .b32 %r<120>; .reg .f32 %f<8>; .reg .b64 %rd<4>;"    \
    ".reg .f64 %fd<4>; .reg .v2.b32 %v<4>; .reg .s32 %s<4>; .local .b32 $x; $back: $L__BB0_1:\n"

/* The short way stops this far from the end. */
#define END                                                                                        \
    "$L__BB0_10: $ahead: ret; }\n/*                                                              " \
    "            "                                                                                 \
    "                */"

static const char *const instructions[] = {
    "add.s32 %r1, %r2, 7;",
    "@!%p1 mul.f32 \t%f1, %f2, 0f40000000;",
    "add.f64 %fd1, %fd2, 0f00000000;",
    "ld.global.v2.f32 {%f1, %f2}, [%rd1+8];",
    "st.shared.u16 [%r1], %rs1;",
    "mov.b64 {%r1,%r2},%rd1;",
    "mov.b32 %r119, -1;",
    "bfe.u32 %r1, %r2, 3, 8;",
    "bar.sync 3;",
    "bar.sync 3, 64;",
    "bar.sync 13, %r1;",
    "shfl.sync.idx.b32 %r1|%p1, %r2, 0, 31, -1;",
    "setp.lt.s32 %p1|%p2, %r1, 1|2;",
    "@%p1\tadd.f64\t%fd0, %fd1,0d3FF0000000000000;",
    "st.global.v2.b32 [%rd1+-8], { %r0,%r10};",
    "lop3.b32 %r1, %r2, %r3, %r4, 255;",
    "@%p2 bra $ahead;",
    "bra.uni $back;",
    "@%p2 bra $L__BB0_10;",
    ("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%f0, %f1, %f2, %f3}, {%r0, %r1}, {%r2}, "
     "{%f4, %f5, %f6, %f7};")};

static const char *const words[] = {"%p1",
                                    "%rs1",
                                    "%r1",
                                    "%r120",
                                    "%r007",
                                    "%r00",
                                    "-0",
                                    "0x10",
                                    "999999999999999999",
                                    "0f3f800000",
                                    "0F3F800000",
                                    "0d3FF000000000000a",
                                    "[%rd01+0]",
                                    "{ %r1 }",
                                    "%r1|%p1",
                                    "3|%p1",
                                    "%r1000",
                                    "%f1",
                                    "%rd1",
                                    "%fd1",
                                    "%v1",
                                    "%s1",
                                    "%q1",
                                    "%r1x",
                                    "%r1.x",
                                    "%tid.x",
                                    "0",
                                    "16",
                                    "256",
                                    "32771",
                                    "4294967299",
                                    "-1",
                                    "08",
                                    "1U",
                                    "1.5",
                                    "0f3F800000",
                                    "0f3F80000G",
                                    "0d3FF0000000000000",
                                    "$back",
                                    "$ahead",
                                    "$x",
                                    "$nowhere",
                                    "$L__BB0_1",
                                    "$L__BB0_2",
                                    "$L__BB0_01",
                                    "$L__BB1_1",
                                    "$L__BB0_1x",
                                    "[%r1]",
                                    "[%rd1]",
                                    "[%f1]",
                                    "{%r1}",
                                    "{%r1, %f1}",
                                    "%r1, %r1",
                                    "_",
                                    "",
                                    "/* \xC3\xA9 */ %r1"};

/* What a call gave. It is kept in memory, since these tests make tens of thousands. */
typedef struct report {
    char text[1 << 14];
    size_t length;
} report;

static bool append(void *context, const char *bytes, size_t length) {
    report *to = context;
    if (length >= sizeof to->text - to->length)
        abort();
    memcpy(to->text + to->length, bytes, length);
    to->length += length;
    return true;
}

/* Ends a report with a status and a list, and frees the list. */
static void finish(report *to, ptx_status status, ptx_diagnostics *list) {
    append(to, ptx_status_message(status), strlen(ptx_status_message(status)));
    ck_assert_int_eq(ptx_diagnostics_print(list, PTX_PRINT_JSON, (ptx_writer){append, to}), PTX_OK);
    ptx_diagnostics_free(list);
}

static void expect_same(const char *text, const report *expected, const report *found) {
    ck_assert_msg(strcmp(expected->text, found->text) == 0, "%s gives %.1000s", text, found->text);
}

static void compare_format(const char *text, ptx_style style) {
    report expected = {0};
    ptx_diagnostics *list = new_diagnostics();
    ptx_module *module = NULL;
    (void)ptx_read(text, strlen(text), NULL, list, &module);
    finish(&expected, ptx_render(module, style, (ptx_writer){append, &expected}), list);
    ptx_module_free(module);

    report found = {0};
    list = new_diagnostics();
    finish(&found, ptx_format(text, strlen(text), NULL, style, list, (ptx_writer){append, &found}),
           list);
    expect_same(text, &expected, &found);
}

/* Gives the verdict. */
static ptx_status compare(const char *text) {
    compare_format(text, PTX_STYLE_READABLE);
    compare_format(text, PTX_STYLE_COMPACT);
    report expected = {0};
    ptx_diagnostics *list = new_diagnostics();
    ptx_module *module = NULL;
    (void)ptx_read(text, strlen(text), NULL, list, &module);
    ptx_status status = ptx_validate(module, NULL, list);
    finish(&expected, status, list);
    ptx_module_free(module);

    report found = {0};
    list = new_diagnostics();
    finish(&found, ptx_check(text, strlen(text), NULL, NULL, list), list);
    expect_same(text, &expected, &found);
    return status;
}

START_TEST(any_change_to_a_repeat_is_judged) {
    const char *same = instructions[_i];
    char text[2000];
    int refused = 0;
    for (const char *at = same; (at = strpbrk(at, "%$-0123456789")) != NULL;
         at += strcspn(at, " ,;]}+|"))
        for (int i = -1; i < COUNT(words); i++) {
            (void)snprintf(text, sizeof text, "%s%s\n%s\n%s\n%.*s%s%s\n" END,
                           HEADER ".entry k() {" REGISTERS, same, same, same, (int)(at - same),
                           same, i < 0 ? "" : words[i], i < 0 ? at : at + strcspn(at, " ,;]}+|"));
            ptx_status status = compare(text);
            ck_assert(i >= 0 || status == PTX_OK);
            refused += status != PTX_OK;
        }
    ck_assert_int_gt(refused, 0);
}
END_TEST

/* A change that keeps the text's length, and its digits in their places, is the hardest to see. */
START_TEST(any_changed_byte_of_a_repeat_is_judged) {
    const char *same = instructions[_i];
    char text[2000];
    int refused = 0;
    for (size_t at = 0; same[at]; at++)
        for (const char *other = "0139/:fr-"; *other; other++) {
            int length = snprintf(text, sizeof text, "%s%s\n%s\n%s\n%s\n%s\n" END,
                                  HEADER ".entry k() {" REGISTERS, same, same, same, same, same);
            text[(size_t)length - strlen("\n" END) - strlen(same) + at] = *other;
            refused += compare(text) != PTX_OK;
        }
    ck_assert_int_gt(refused, 0);
}
END_TEST

static const char *const gaps[] = {"",
                                   " ",
                                   "\n\t",
                                   "\n\n",
                                   " \n \n\n  ",
                                   "\r\n",
                                   "\r\n\r\n",
                                   " // a\n",
                                   "\n\n/* b */ ",
                                   "\n{\n\n",
                                   "\n$next: ",
                                   "\n#line 7 \"a.cu\"\n",
                                   "\nret;\n",
                                   "\n$L__BB0_2:\n",
                                   "\n\n$L__BB0_2:\n\n$L__BB0_3:",
                                   "$L__BB0_2: // a\n",
                                   "\n{ $L__BB0_2:\n"};

START_TEST(what_lies_between_repeats_is_kept) {
    const char *same = instructions[_i];
    char text[2000];
    for (int i = 0; i < COUNT(gaps); i++) {
        (void)snprintf(text, sizeof text, "%s%s\n%s\n%s%s%s\n%s%s\n" END,
                       HEADER ".entry k() {" REGISTERS, same, same, same, gaps[i], same, same,
                       strchr(gaps[i], '{') ? "}" : "");
        ck_assert_int_eq(compare(text), PTX_OK);
    }
}
END_TEST

#define THRICE(text) text "\n" text "\n" text "\n"

static const char *const changes_of_context[] = {
    HEADER ".entry k() {" REGISTERS THRICE(
        "popc.b32 %r1, %r2; tanh.approx.f32 %f1, %f2;") ".target sm_70\ntanh.approx.f32 %f1, "
                                                        "%f2;\n" END,
    ".version 8.3\n.target sm_80\n.address_size 64\n.func f() {" REGISTERS THRICE(
        "ld.param::func.u32 %r1, [%rd1];") END
    ".entry k() {" REGISTERS
    "mov.b64 %rd1, 0; mov.b32 %r1, 0; ld.param::func.u32 %r1, [%rd1];\n" END,
    HEADER ".entry k() {" REGISTERS THRICE(
        "not.b32 %r1, %r2;") "{ .reg .b16 %r2; not.b32 %r1, %r2; }\n" END,
    HEADER ".func f() {" REGISTERS THRICE("not.b32 %r1, %r20;") END
    ".entry k() { .reg .b32 %r<20>; not.b32 %r1, %r2; not.b32 %r1, %r20;\n" END,
    HEADER ".func f() {" REGISTERS THRICE("not.b32 %r1, %r2;") END
    ".entry k() { .reg .b16 %r<4>; not.b16 %r1, %r2; not.b32 %r1, %r2;\n" END,
    HEADER ".entry k() {" REGISTERS THRICE("bra $back;") "bra $inner; { $inner: }\n" END};

START_TEST(a_repeat_is_judged_where_it_stands) {
    ck_assert_int_eq(compare(changes_of_context[_i]), PTX_ERROR_INVALID);
}
END_TEST

/* Some of these ranges take the place of %r in the reader's cache. */
START_TEST(a_repeat_does_not_borrow_another_range) {
    char text[2000];
    for (int i = 0; i < 26 * 26; i++) {
        const char stem[] = {'%', (char)('A' + i / 26), (char)('a' + i % 26), 0};
        (void)snprintf(text, sizeof text,
                       "%s.entry k() { .reg .b32 %s<4>; not.b32 %s1, 0;\nnot.b32 %%r1, %%r2;\n" END,
                       HEADER ".func f() {" REGISTERS THRICE("not.b32 %r1, %r2;") END, stem, stem);
        ck_assert_int_eq(compare(text), PTX_ERROR_INVALID);
    }
}
END_TEST

#define OPENING ".reg .pred %p<4>; .reg .b32 %r<4>; $back:\n"

/* A ? stands for a label. The first four are what compilers write, and are chosen most. */
static const char *const uses_of_labels[] = {
    "?:\nnot.b32 %r1, %r2;",
    "?:",
    "@%p1 bra ?;",
    "bra.uni ?;",
    "? :",
    "bra ? ;",
    "{ bra ?; }",
    "{ not.b32 %r1, %r2; ?: not.b32 %r1, %r2; }",
    "?:\n.pragma \"nounroll\";",
    "/* ;\n?: ret; */",
    ".reg .b32 ?;",
    "{ .reg .b32 ?; bra ?; }",
    ".reg .b32 $L__BB0_<2>;",
    "mov.b32 %r1, ?;",
    "{ $t: .branchtargets ?; brx.idx %r1, $t; }",
    "{ $t: .branchtargets $L__BB0_<2>; }",
    "?: .branchtargets $back;",
    "?: /**/ .callprototype _;",
    ("?: ret; } .func f() {" OPENING),
    ("ret; } .global .b32 ?; .func g() {" OPENING),
    ("ret; } .section .debug_info { .b64 ? } .func h() {" OPENING)};

static const char *const labels[] = {"$L__BB0_0",          "$L__BB0_1",  "$L__BB0_01",
                                     "$L__BB1_1",          "$L__BB0_1a", "$L__BB0_99999",
                                     "$L__BB0_4294967297", "$L__BB_1",   "$L__BB1234567890_1"};

static const char *pick(uint64_t *state, const char *const *items, size_t count, size_t usual) {
    return items[next_random(state) % (next_random(state) % 3 ? usual : count)];
}

START_TEST(block_labels_mean_what_any_label_does) {
    uint64_t state = (uint64_t)_i;
    int accepted = 0;
    for (int round = 0; round < 1000; round++) {
        char text[2000] = HEADER
            ".entry k() {" OPENING THRICE("@%p1 bra $back; bra.uni $back; not.b32 %r1, %r2;");
        char *end = text + strlen(text);
        for (uint64_t lines = 2 + next_random(&state) % 5; lines-- > 0; *end++ = '\n') {
            const char *label = pick(&state, labels, COUNT(labels), 2);
            for (const char *at = pick(&state, uses_of_labels, COUNT(uses_of_labels), 4); *at; at++)
                end += *at == '?' ? sprintf(end, "%s", label) : sprintf(end, "%c", *at);
        }
        (void)sprintf(end, "%s", round % 2 ? END : "ret; }");
        accepted += compare(text) == PTX_OK;
    }
    ck_assert_int_gt(accepted, 100);
    ck_assert_int_lt(accepted, 900);
}
END_TEST

static void *allocate_counted(void *total, size_t size) {
    *(size_t *)total += size;
    return malloc(size);
}

static void release_counted(void *total, void *block, size_t size) {
    (void)total;
    (void)size;
    free(block);
}

/* A full read is always right, so only the memory shows that a skim did not give up. */
START_TEST(a_compilers_labels_need_no_full_read) {
    static char text[1 << 17];
    char *end = text + sprintf(text, HEADER);
    for (int k = 0; k < 3; k++) {
        end += sprintf(end, ".entry k%d() { .reg .b32 %%r<4>;\n", k);
        end += sprintf(end, "$t: .branchtargets $L__BB%d_7; brx.idx %%r1, $t;\n", k);
        for (int i = 0; i < 1000; i++)
            end += sprintf(end, "$L__BB%d_%d:\nbra.uni $L__BB%d_%d;\n", k, i, k, 999 - i);
        end += sprintf(end, "}\n");
    }
    size_t checking = 0;
    size_t reading = 0;
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.borrow_text = true;
    options.allocator = &(ptx_allocator){allocate_counted, release_counted, &checking};
    ck_assert_int_eq(ptx_check(text, strlen(text), &options, NULL, NULL), PTX_OK);
    options.allocator = &(ptx_allocator){allocate_counted, release_counted, &reading};
    ptx_module *module = NULL;
    ck_assert_int_eq(ptx_read(text, strlen(text), &options, NULL, &module), PTX_OK);
    ptx_module_free(module);
    ck_assert_uint_lt(checking, reading);
}
END_TEST

static ptx_status check_with(const ptx_allocator *allocator, const void *text) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    return ptx_check(text, strlen(text), &options, NULL, NULL);
}

static ptx_status format_with(const ptx_allocator *allocator, const void *text) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.allocator = allocator;
    return ptx_format(text, strlen(text), &options, PTX_STYLE_READABLE, NULL,
                      (ptx_writer){discard, NULL});
}

START_TEST(any_allocation_may_fail) {
    const char *text = HEADER
        ".entry k() {" REGISTERS THRICE("@%p1 bra $ahead; bra $L__BB0_2;") "$L__BB0_2: ret;" END;
    fail_each_allocation(check_with, text);
    fail_each_allocation(format_with, text);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, any_change_to_a_repeat_is_judged, 0, COUNT(instructions));
    tcase_add_loop_test(tests, any_changed_byte_of_a_repeat_is_judged, 0, COUNT(instructions));
    tcase_add_loop_test(tests, what_lies_between_repeats_is_kept, 0, COUNT(instructions));
    tcase_add_loop_test(tests, a_repeat_is_judged_where_it_stands, 0, COUNT(changes_of_context));
    tcase_add_test(tests, a_repeat_does_not_borrow_another_range);
    tcase_add_loop_test(tests, block_labels_mean_what_any_label_does, 0, 4);
    tcase_add_test(tests, a_compilers_labels_need_no_full_read);
    tcase_add_test(tests, any_allocation_may_fail);
    return "skim";
}
