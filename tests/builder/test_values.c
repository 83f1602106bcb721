/* What the builder emits computes what C does. */
#include "running.h"

#include <math.h>

static const ptx_modifier types[] = {PTX_PRED, PTX_U8,  PTX_S8,  PTX_U16, PTX_S16,
                                     PTX_U32,  PTX_S32, PTX_U64, PTX_S64, PTX_F16,
                                     PTX_BF16, PTX_F32, PTX_F64};
static const ptx_target targets[] = {PTX_SM_75, PTX_SM_80, PTX_SM_90};

/* The limits of each type, ties, and numbers just past a tie of .bf16 or .f16, which two roundings
 * would get wrong. */
static const long double edges[] = {0,
                                    0.5,
                                    1,
                                    1.5,
                                    2.5,
                                    127,
                                    128,
                                    255,
                                    256,
                                    257,
                                    259,
                                    300,
                                    2049,
                                    32767,
                                    32768,
                                    65504,
                                    65519,
                                    65520,
                                    65535,
                                    0x1.01p24L + 1,
                                    0x1.03p30L - 1,
                                    0x1p31L - 1,
                                    0x1p31L,
                                    0x1p32L - 1,
                                    0x1.01p60L + 1,
                                    0x1.000001p62L + 1,
                                    0x1p63L - 1,
                                    0x1p63L,
                                    0x1p64L - 1,
                                    1 + 0x1p-8L + 0x1p-40L,
                                    1 + 0x1p-11L + 0x1p-40L,
                                    0x1p-24L,
                                    0x1.8p-133L,
                                    0x1p-149L,
                                    0x1.ffp127L,
                                    1e300L,
                                    1e-300L,
                                    INFINITY,
                                    NAN};

/* Between integers, C wraps. */
static long double converted(ptx_modifier to, ptx_modifier from, long double number) {
    if (is_float(to) || is_float(from) || to == PTX_PRED)
        return cast(to, number);
    long double modulus = ldexpl(1, (int)ptx_type_bits(to));
    long double wrapped = number - modulus * floorl(number / modulus);
    return ptx_type_is_signed(to) && wrapped >= modulus / 2 ? wrapped - modulus : wrapped;
}

static ptx_value literal_of(ptx_modifier type, long double number) {
    return is_float(type) ? ptx_double((double)number)
           : number < 0   ? ptx_int((int64_t)number)
                          : ptx_uint((uint64_t)number);
}

static void check_conversion(ptx_modifier to, ptx_modifier from, long double number) {
    char what[64];
    snprintf(what, sizeof what, "from the .%s %.21Lg", ptx_modifier_name(from), number);
    if (isnan(number) && !is_float(to) && to != PTX_PRED)
        return; /* C leaves that undefined. */
    ptx_value constant = ptx_constant(from, literal_of(from, number));
    const ptx_value sources[] = {input(from, number), literal_of(from, number),
                                 ptx_constant(to, constant)};
    for (int i = 0; i < COUNT(sources); i++) {
        ptx_value d = ptx_new_register(b, to);
        ptx_emit_convert(b, to, d, i == 2 ? to : from, sources[i]);
        expect(to, d, converted(to, from, number), what);
    }
}

START_TEST(every_pair_of_types_converts) {
    ptx_modifier from = types[_i % COUNT(types)];
    for (int to = 0; to < COUNT(types); to++) {
        start_run(targets[_i / COUNT(types)]);
        for (int i = 0; i < 2 * COUNT(edges); i++)
            if (is_float(from) || !isnan(edges[i / 2]))
                check_conversion(types[to], from, cast(from, i % 2 ? -edges[i / 2] : edges[i / 2]));
        run_and_compare();
    }
}

static long double sample(ptx_modifier type) {
    return cast(type, is_float(type) ? -2.75 : ptx_type_is_signed(type) ? -100 : 200);
}

START_TEST(select_takes_registers_and_literals) {
    ptx_modifier type = types[_i];
    start_run(PTX_SM_80);
    for (int holds = 0; holds < 2; holds++) {
        ptx_value p = input(PTX_PRED, holds);
        ptx_value d = ptx_new_register(b, type);
        ptx_emit_select(b, d, p, 1, 0);
        expect(type, d, holds, "literals");
        ptx_emit_select(b, d, ptx_not(p), input(type, sample(type)), ptx_constant(type, 0.0F));
        expect(type, d, holds ? 0 : sample(type), "a register");
        ptx_emit_select(b, d, p, is_float(type) ? ptx_float(1.5F) : input(PTX_S8, -1), 0);
        expect(type, d,
               !holds           ? 0
               : is_float(type) ? 1.5
                                : converted(type, PTX_S8, -1),
               "another type");
    }
    run_and_compare();
}

static void check_loop(ptx_modifier type, ptx_value first, ptx_value limit, ptx_value step,
                       int iterations) {
    ptx_s32 n = ptx_new_s32(b);
    ptx_mov_s32(b, n, 0);
    ptx_begin_for(b, ptx_new_register(b, type), first, limit, step);
    ptx_add_s32(b, n, n, 1);
    ptx_end_loop(b);
    expect(PTX_S32, n.value, iterations, ptx_modifier_name(type));
}

START_TEST(loops_count_in_each_type_and_direction) {
    static const ptx_modifier counters[] = {PTX_U16, PTX_U32, PTX_U64, PTX_S16, PTX_S32,
                                            PTX_S64, PTX_B16, PTX_B32, PTX_B64};
    start_run(PTX_SM_80);
    for (int i = 0; i < COUNT(counters); i++) {
        check_loop(counters[i], ptx_int(2), ptx_int(11), ptx_int(3), 3);
        check_loop(counters[i], ptx_int(9), ptx_int(1), ptx_int(-2), 4);
        check_loop(counters[i], input(PTX_U8, 250), input(PTX_U16, 260), input(PTX_U32, 5), 2);
        check_loop(counters[i], ptx_special(b, PTX_SREG_TID, PTX_SELECTOR_X), ptx_int(6),
                   ptx_special(b, PTX_SREG_NTID, PTX_SELECTOR_X), 6);
        if (i >= 3) {
            check_loop(counters[i], ptx_int(-4), ptx_int(4), ptx_int(1), 8);
            check_loop(counters[i], ptx_int(7), input(PTX_S8, -1), ptx_int(-1), 8);
        }
    }
    check_loop(PTX_U32, ptx_uint(0x7FFFFFFE), ptx_uint(0x80000002), ptx_int(1), 4);
    run_and_compare();
}

/* to f(from x) { return x; }, called with a register of each type that C would convert. */
START_TEST(calls_convert_to_the_declared_types) {
    ptx_modifier declared = types[_i];
    start_run(PTX_SM_80);
    ptx_value f = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, NULL);
    ptx_new_result(b, declared);
    ptx_emit_return(b, ptx_new_parameter(b, declared, NULL));
    ptx_end_function(b);
    for (int i = 0; i < COUNT(types); i++) {
        ptx_modifier held = types[i];
        if (held != declared && (is_float(held) || is_float(declared)))
            continue;
        long double number = cast(held, ptx_type_is_signed(held) ? -70000 : 0x180000080);
        long double passed = converted(declared, held, number);
        ptx_value d = ptx_new_register(b, held);
        ptx_emit_call(b, d, f, PTX_VALUES(input(held, number)));
        expect(held, d, converted(held, declared, passed), ptx_modifier_name(declared));
        ptx_emit_call(b, d, f, PTX_VALUES(300));
        expect(held, d, converted(held, declared, converted(declared, PTX_S32, 300)), "a literal");
    }
    run_and_compare();
}

START_TEST(a_narrow_result_is_cut_and_extended_by_its_own_type) {
    start_run(PTX_SM_80);
    for (int i = 0; i < 5; i++) {
        ptx_value f = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, NULL);
        ptx_new_result(b, types[i]);
        ptx_emit_return(b, ptx_new_parameter(b, PTX_B16, NULL));
        ptx_end_function(b);
        ptx_s64 d = ptx_new_s64(b);
        ptx_emit_call(b, d, f, PTX_VALUES(0x81AC));
        expect(PTX_S64, d.value, converted(types[i], PTX_U16, 0x81AC), ptx_modifier_name(types[i]));
    }
    run_and_compare();
}

START_TEST(structs_are_laid_out_as_in_c) {
    struct outer {
        bool flag;
        struct {
            int16_t small;
            double wide;
            uint8_t last;
        } inner;
        float tail;
    };
    uint64_t size = sizeof(struct outer);
    ptx_variable bytes = {sizeof bytes, PTX_PARAM, PTX_B8,
                          .align = 8,   .rank = 1, .dimensions = &size};
    start_run(PTX_SM_80);
    ptx_value f = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
    ptx_declare_result(b, "r", &bytes);
    ptx_value s = ptx_declare_parameter(b, "s", &bytes);
    ptx_s16 small = ptx_new_s16(b);
    ptx_f32 tail = ptx_new_f32(b);
    ptx_ld_s16(b, small, ptx_at(b, s, offsetof(struct outer, inner.small)), PTX_PARAM);
    ptx_ld_f32(b, tail, ptx_at(b, s, offsetof(struct outer, tail)), PTX_PARAM);
    ptx_emit_return(
        b, ptx_vector(b, PTX_VALUES(ptx_constant(PTX_PRED, 1),
                                    ptx_vector(b, PTX_VALUES(small, 0.25, ptx_constant(PTX_U8, 9))),
                                    tail)));
    ptx_end_function(b);
    static const ptx_modifier members[] = {PTX_PRED, PTX_S16, PTX_F64, PTX_U8, PTX_F32};
    static const long double numbers[] = {1, -3, 0.25, 9, 1.5};
    ptx_value got[5];
    for (int i = 0; i < 5; i++)
        got[i] = ptx_new_register(b, members[i]);
    ptx_value inner = ptx_vector(b, PTX_VALUES(ptx_constant(PTX_S16, -3), 0.0, input(PTX_U8, 0)));
    ptx_emit_call(b, ptx_vector(b, PTX_VALUES(got[0], ptx_vector(b, got + 1, 3), got[4])), f,
                  PTX_VALUES(ptx_vector(b, PTX_VALUES(input(PTX_PRED, 0), inner, 1.5F))));
    for (int i = 0; i < 5; i++)
        expect(members[i], got[i], numbers[i], "a member");
    run_and_compare();
}

START_TEST(printf_prints_what_c_does) {
    char expected[128];
    start_run(PTX_SM_75);
    ptx_emit_printf(b, "%d %u %lld %g %g %g %g %g %d %u|",
                    PTX_VALUES(input(PTX_S8, -5), input(PTX_U16, 65535), -7, input(PTX_F16, 0.5),
                               input(PTX_BF16, 3), 1.5F, ptx_constant(PTX_F16, 0.1),
                               input(PTX_F64, 1e300), ptx_not(input(PTX_PRED, 0)),
                               ptx_special(b, PTX_SREG_NTID, PTX_SELECTOR_X)));
    snprintf(expected, sizeof expected, "%d %u %lld %g %g %g %g %g %d %u|", -5, 65535, -7LL, 0.5,
             3., 1.5, (double)cast(PTX_F16, 0.1), 1e300, 1, 1);
    ck_assert_str_eq(run_and_compare(), expected);
}

static void check_array(ptx_modifier type, ptx_value initializer, long double second) {
    ptx_value array = ptx_declare_array(b, NULL, PTX_GLOBAL, type, 2, 0);
    ptx_value d = ptx_new_register(b, type);
    char load[32];
    snprintf(load, sizeof load, "ld.global.b%u", ptx_type_bits(type));
    ptx_set_initializer(b, array, initializer);
    ptx_emit_mnemonic(b, load, PTX_VALUES(d, ptx_at(b, array, ptx_type_bits(type) / 8)));
    expect(type, d, second, "an initializer");
}

START_TEST(initializers_take_the_variables_type) {
    ptx_modifier type = types[_i];
    start_run(PTX_SM_80);
    ptx_value shared = ptx_vector(b, PTX_VALUES(0, -3));
    check_array(type, shared, converted(type, PTX_S32, -3));
    check_array(PTX_S32, shared, -3);
    check_array(type, ptx_packed(b, PTX_S16, (int16_t[]){0, -300}, 2),
                converted(type, PTX_S16, -300));
    check_array(type, ptx_packed(b, PTX_U8, (uint8_t[]){0, 200}, 2), converted(type, PTX_U8, 200));
    if (is_float(type)) {
        check_array(type, ptx_vector(b, PTX_VALUES(0, 0.1F)), cast(type, 0.1F));
        check_array(type, ptx_packed(b, PTX_F32, (float[]){0, 0.1F}, 2), cast(type, 0.1F));
        check_array(type, ptx_packed(b, PTX_F16, (uint16_t[]){0, 0x3E00}, 2), 1.5);
    }
    run_and_compare();
}

START_TEST(literals_in_instructions_take_their_places_type) {
    start_run(PTX_SM_90);
    ptx_f64 d = ptx_new_f64(b);
    ptx_add_f64(b, d, input(PTX_F64, 1), 0.1F);
    expect(PTX_F64, d.value, 1. + 0.1F, "a float");
    ptx_emit_text(
        b, ".local .align 16 .f64 l[2]; st.local.v2.f64 [l], {%1, %2}; ld.local.f64 %0, [l+8];",
        PTX_VALUES(d, 1, 2.5F));
    expect(PTX_F64, d.value, 2.5, "a vector in a snippet");
    ptx_bf16 h = ptx_new_bf16(b);
    ptx_add_bf16(b, h, input(PTX_BF16, 1), ptx_constant(PTX_BF16, 0.5));
    expect(PTX_BF16, h.value, 1.5, "a constant");
    ptx_f16x2 pair = ptx_new_f16x2(b);
    ptx_emit_mnemonic(b, "mul.f16x2", PTX_VALUES(pair, 2, ptx_constant(PTX_F16X2, 3)));
    expect(PTX_U32, pair.value, 0x46004600, "both lanes");
    ptx_emit_select(b, h, ptx_int(1), ptx_constant(PTX_B16, 0x4040), 0);
    expect(PTX_BF16, h.value, 3, "bits");
    run_and_compare();
}

START_TEST(a_guard_covers_the_whole_of_a_compound_call) {
    start_run(PTX_SM_75);
    ptx_value f = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
    ptx_new_result(b, PTX_S8);
    ptx_guard_next(b, ptx_new_parameter_pred(b, "early"));
    ptx_emit_return(b, 1);
    ptx_emit_return(b, 2);
    ptx_end_function(b);
    ptx_value p = input(PTX_PRED, _i);
    for (int i = 0; i < COUNT(types); i++) {
        ptx_value d = input(types[i], 0);
        ptx_value one = input(PTX_S64, 1);
        ptx_guard_next(b, p);
        ptx_emit_convert(b, types[i], d, PTX_S64, one);
        expect(types[i], d, _i, "convert");
        ptx_guard_next(b, p);
        ptx_emit_select(b, d, p, 0, 1);
        expect(types[i], d, 0, "select");
    }
    ptx_value d = input(PTX_S32, 0);
    ptx_guard_next(b, p);
    ptx_emit_call(b, d, f, PTX_VALUES(0));
    expect(PTX_S32, d, 2 * _i, "call");
    ptx_guard_next(b, p);
    ptx_emit_printf(b, "%d", PTX_VALUES(d));
    ck_assert_str_eq(run_and_compare(), _i ? "2" : "");
}

START_TEST(a_parameter_holds_outside_the_branch_that_asked_for_it) {
    start_run(PTX_SM_80);
    ptx_value f = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, "f");
    ptx_new_result(b, PTX_S16);
    ptx_begin_if(b, ptx_new_parameter_pred(b, "p"));
    ptx_s16 late = ptx_new_parameter_s16(b, "late");
    ptx_end_if(b);
    ptx_emit_return(b, late);
    ptx_end_function(b);
    ptx_s16 d = ptx_new_s16(b);
    ptx_emit_call(b, d, f, PTX_VALUES(0, -9));
    expect(PTX_S16, d.value, -9, "the parameter");
    run_and_compare();
}

START_TEST(any_memory_operand_has_an_address) {
    start_run(PTX_SM_80);
    ptx_begin_if(b, ptx_int(1));
    ptx_value tile = ptx_declare_shared(b, "tile", PTX_U32, 8, 0);
    ptx_end_if(b);
    ptx_u32 near = ptx_new_u32(b);
    ptx_u32 d = ptx_new_u32(b);
    ptx_u64 generic = ptx_new_u64(b);
    ptx_st_u32(b, ptx_at(b, tile, 12), 77, PTX_SHARED);
    ptx_emit_address(b, near, ptx_at(b, tile, 16));
    const ptx_value operands[] = {
        ptx_at(b, tile, 12), ptx_at(b, near, -4),
        ptx_compound(b, PTX_OPERAND_ELEMENT, PTX_VALUES(tile, ptx_plus(b, input(PTX_U32, 1), 2)))};
    for (int i = 0; i < COUNT(operands); i++) {
        ptx_emit_generic_address(b, generic, operands[i], i == 1 ? PTX_SHARED : PTX_MODIFIER_NONE);
        ptx_ld_u32(b, d, ptx_at(b, generic, 0));
        expect(PTX_U32, d.value, 77, "through its address");
    }
    ptx_begin_entry(b, "other");
    ptx_declare_shared(b, "tile", PTX_F64, 2, 0);
    ptx_end_function(b);
    run_and_compare();
}

START_TEST(an_index_wraps_with_its_offset) {
    start_run(PTX_SM_80);
    ptx_value table = ptx_declare_array(b, "table", PTX_GLOBAL, PTX_U32, 8, 0);
    ptx_value index = ptx_plus(b, input(PTX_U32, UINT32_MAX), 4);
    ptx_u64 address = ptx_new_u64(b);
    ptx_u32 d = ptx_new_u32(b);
    ptx_st_u32(b, ptx_at(b, table, 12), 77, PTX_GLOBAL);
    ptx_emit_address(b, address, ptx_compound(b, PTX_OPERAND_ELEMENT, PTX_VALUES(table, index)));
    ptx_ld_u32(b, d, ptx_at(b, address, 0), PTX_GLOBAL);
    expect(PTX_U32, d.value, 77, "table[-1 + 4]");
    run_and_compare();
}

const char *test_suite(TCase *tests) {
    use_fixture(tests);
    tcase_add_loop_test(tests, every_pair_of_types_converts, 0, COUNT(types) * COUNT(targets));
    tcase_add_loop_test(tests, select_takes_registers_and_literals, 0, COUNT(types));
    tcase_add_test(tests, loops_count_in_each_type_and_direction);
    tcase_add_loop_test(tests, calls_convert_to_the_declared_types, 0, COUNT(types));
    tcase_add_test(tests, a_narrow_result_is_cut_and_extended_by_its_own_type);
    tcase_add_test(tests, structs_are_laid_out_as_in_c);
    tcase_add_test(tests, printf_prints_what_c_does);
    tcase_add_loop_test(tests, initializers_take_the_variables_type, 1, COUNT(types));
    tcase_add_test(tests, literals_in_instructions_take_their_places_type);
    tcase_add_loop_test(tests, a_guard_covers_the_whole_of_a_compound_call, 0, 2);
    tcase_add_test(tests, a_parameter_holds_outside_the_branch_that_asked_for_it);
    tcase_add_test(tests, any_memory_operand_has_an_address);
    tcase_add_test(tests, an_index_wraps_with_its_offset);
    return "values";
}
