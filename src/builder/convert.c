/* Conversions as C has them, in instructions that the module's target has. */
#include "builder/value.h"

static bool is_half(ptx_modifier type) {
    return type == PTX_F16 || type == PTX_BF16;
}

static ptx_modifier rounding(ptx_modifier to, ptx_modifier from) {
    if (!ptxi_is_float(to))
        return ptxi_is_float(from) ? PTX_RZI : PTX_MODIFIER_NONE;
    bool is_exact = ptxi_is_float(from) && ptx_type_bits(to) > ptx_type_bits(from);
    return is_exact ? PTX_MODIFIER_NONE : PTX_RN;
}

/* With no target given, .bf16 asks for sm_80 and no more. */
static bool has_cvt(const ptx_builder *b, ptx_modifier to, ptx_modifier from) {
    ptx_modifier words[] = {rounding(to, from), to, from};
    return (to != PTX_BF16 && from != PTX_BF16) ||
           ptxi_header_allows(b, (ptx_mnemonic){PTX_OP_CVT, words + !words[0], words[0] ? 3 : 2},
                              PTX_SM_80);
}

static void convert(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_modifier from, ptx_value a);

/* The steps before the last write only fresh registers, so only the last needs the guard. */
static ptx_value take_guard(ptx_builder *b) {
    ptx_value guard = b->guard;
    b->guard = PTXI_NO_VALUE;
    return guard;
}

static ptx_value converted(ptx_builder *b, ptx_modifier to, ptx_modifier from, ptx_value a) {
    ptx_value guard = take_guard(b);
    ptx_value d = ptx_new_register(b, to);
    convert(b, to, d, from, a);
    b->guard = guard;
    return d;
}

/* ---- .bf16, where there is no instruction ---- */

/* An .f32 whose last bit says that something was lost. To round that again is to round once. */
static ptx_value rounded_to_odd(ptx_builder *b, ptx_modifier from, ptx_value a) {
    ptx_value guard = take_guard(b);
    ptx_value cut = ptx_new_register(b, PTX_F32);
    ptx_value is_inexact = ptx_new_register(b, PTX_PRED);
    PTXI_EMIT(b, CVT, (PTX_RZ, PTX_F32, from), (cut, a));
    ptx_value back = converted(b, from, PTX_F32, cut);
    ptx_value whole =
        ptxi_is_float(from) || ptx_type_bits(ptxi_type_of(b, a)) <= ptx_type_bits(from)
            ? a
            : converted(b, from, from, a);
    PTXI_EMIT(b, SETP, (PTX_NE, from), (is_inexact, back, whole));
    b->guard = is_inexact;
    PTXI_EMIT(b, OR, (PTX_B32), (cut, cut, ptx_int(1)));
    b->guard = guard;
    return cut;
}

/* Adds just under half a unit, and the last bit that stays, so that ties go to even. */
static void round_to_bf16(ptx_builder *b, ptx_value d, ptx_value single) {
    ptx_value guard = take_guard(b);
    ptx_value bits = ptx_new_register(b, PTX_U32);
    ptx_value last = ptx_new_register(b, PTX_U32);
    ptx_value is_nan = ptx_new_register(b, PTX_PRED);
    PTXI_EMIT(b, MOV, (PTX_B32), (bits, single));
    PTXI_EMIT(b, BFE, (PTX_U32), (last, bits, ptx_int(16), ptx_int(1)));
    PTXI_EMIT(b, ADD, (PTX_U32), (bits, bits, last));
    PTXI_EMIT(b, ADD, (PTX_U32), (bits, bits, ptx_int(0x7FFF)));
    PTXI_EMIT(b, SHR, (PTX_U32), (bits, bits, ptx_int(16)));
    PTXI_EMIT(b, SETP, (PTX_NAN, PTX_F32), (is_nan, single, single));
    PTXI_EMIT(b, SELP, (PTX_U32), (bits, ptx_int(0x7FFF), bits, is_nan));
    b->guard = guard;
    PTXI_EMIT(b, CVT, (PTX_U16, PTX_U32), (d, bits));
}

static void convert_without_cvt(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_modifier from,
                                ptx_value a) {
    if (to == PTX_F32)
        PTXI_EMIT(b, MOV, (PTX_B32), (d, ptx_vector(b, PTXI_LIST(ptx_value, (ptx_int(0), a)))));
    else if (from == PTX_F32)
        round_to_bf16(b, d, a);
    else
        convert(b, to, d, PTX_F32,
                ptx_type_bits(from) <= 16 ? converted(b, PTX_F32, from, a)
                                          : rounded_to_odd(b, from, a));
}

/* ---- Predicates ---- */

/* The type in which setp and selp can work on values of this one. */
static ptx_modifier widened(ptx_modifier type) {
    return is_half(type) ? PTX_F32 : ptx_type_bits(type) == 8 ? PTX_U16 : type;
}

static void to_predicate(ptx_builder *b, ptx_value d, ptx_modifier from, ptx_value a) {
    ptx_modifier type = widened(from);
    bool is_held_wider = ptx_type_bits(ptxi_type_of(b, a)) > ptx_type_bits(from);
    a = type == from && !is_held_wider ? a : converted(b, type, from, a);
    PTXI_EMIT(b, SETP, (ptxi_is_float(type) ? PTX_NEU : PTX_NE, type),
              (d, a, ptx_constant(type, ptx_int(0))));
}

static void from_predicate(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_value a) {
    bool is_negated = ptxi_value_flags(a) & PTX_FLAG_NOT;
    ptx_value plain = is_negated ? ptx_not(a) : a;
    ptx_modifier held = ptxi_as_integer(to) ? ptxi_as_integer(ptx_value_type(b, d)) : to;
    if (to == PTX_PRED)
        ptx_emit(b, is_negated ? PTX_OP_NOT : PTX_OP_MOV, &to, 1, PTXI_LIST(ptx_value, (d, plain)));
    else if (ptx_type_bits(held) == 8 || ptx_type_bits(held) < ptx_type_bits(to))
        convert(b, to, d, PTX_U16, converted(b, PTX_U16, PTX_PRED, a));
    else
        PTXI_EMIT(b, SELP, (ptxi_memory_type(held)),
                  (d, ptx_constant(held, ptx_int(!is_negated)),
                   ptx_constant(held, ptx_int(is_negated)), plain));
}

/* ---- Any pair ---- */

static void convert(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_modifier from, ptx_value a) {
    if (!ptxi_is_live(b))
        return;
    if (from == PTX_PRED)
        from_predicate(b, to, d, a);
    else if (to == PTX_PRED)
        to_predicate(b, d, from, a);
    /* Integers go through cvt even so: unlike mov, it has 8-bit forms and takes wider registers. */
    else if (to == from && ptxi_is_float(to))
        PTXI_EMIT(b, MOV, (ptxi_memory_type(to)), (d, a));
    else if (has_cvt(b, to, from) && !(is_half(to) && is_half(from)))
        PTXI_EMIT(b, CVT, (rounding(to, from), to, from), (d, a));
    else
        convert_without_cvt(b, to, d, from, a);
}

static ptx_modifier convertible(ptx_modifier type) {
    return is_half(type) || type == PTX_F32 || type == PTX_F64 || type == PTX_PRED
               ? type
               : ptxi_as_integer(type);
}

/* PTX sees only the bits of a .bf16 register, and so would take it for any other 16 bits. */
static bool holds(ptx_builder *b, ptx_value value, ptx_modifier type) {
    ptx_modifier held = ptxi_type_of(b, value);
    if (!ptxi_is_float(held) || !ptxi_is_float(type) || held == type)
        return ptxi_is_live(b);
    ptxi_refuse(b, ARGUMENT, "a .%s belongs here, but the register is .%s", ptx_modifier_name(type),
                ptx_modifier_name(held));
    ptxi_help(&b->report, "convert it with ptx_emit_convert");
    return false;
}

static ptx_value moved(ptx_builder *b, ptx_modifier type, ptx_value value) {
    ptx_value guard = take_guard(b);
    ptx_value d = ptx_new_register(b, type);
    PTXI_EMIT(b, MOV, (ptxi_memory_type(type)), (d, value));
    b->guard = guard;
    return d;
}

/* Few instructions take a special register. */
static ptx_value unless_special(ptx_builder *b, ptx_value value) {
    return ptx_symbol_special_register(ptx_value_symbol(b, value))
               ? moved(b, ptx_value_type(b, value), value)
               : value;
}

void ptx_emit_convert(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_modifier from,
                      ptx_value a) {
    to = convertible(to);
    from = convertible(from);
    if (ptxi_require(b, to && from, ARGUMENT,
                     "ptx_emit_convert takes .pred, the integers, .f16, .bf16, .f32 and .f64") &&
        holds(b, d, to) && holds(b, a, from)) {
        a = ptxi_fit_literal(b, unless_special(b, a), from);
        convert(b, to, d, from,
                ptxi_literal_type(a) && ptxi_is_float(from) ? moved(b, from, a) : a);
    }
}

ptx_value ptxi_coerce(ptx_builder *b, ptx_value value, ptx_modifier type) {
    if (!holds(b, value, type))
        return PTXI_NO_VALUE;
    value = ptxi_fit_literal(b, unless_special(b, value), type);
    const ptx_variable *variable = ptx_symbol_variable(ptx_value_symbol(b, value));
    ptx_modifier from =
        variable && variable->space == PTX_REG ? convertible(variable->type) : PTX_MODIFIER_NONE;
    ptx_modifier to = convertible(type);
    if (!from || !to || ptxi_is_float(from) || ptxi_is_float(to) ||
        ptx_type_bits(from) == ptx_type_bits(to))
        return value;
    return converted(b, to, from, value);
}

ptx_value ptxi_in_register(ptx_builder *b, ptx_value value, ptx_modifier type) {
    value = ptxi_coerce(b, value, type);
    return ptxi_literal_type(value) ? moved(b, type, value) : value;
}
