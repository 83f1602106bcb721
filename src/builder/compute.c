/* Computations whose instructions depend on the types: select, convert and the thread index. */
#include "builder/value.h"

/* The floats that C has, and the two of 16 bits. */
static bool is_float(ptx_modifier type) {
    return ptxi_type_bit(type) & PTXI_HOLDS_FLOATS || type == PTX_BF16;
}

/* ---- Select ---- */

/* Through a fresh predicate, since `d` may be any of the three. */
static void select_predicate(ptx_builder *b, ptx_value d, ptx_value predicate, ptx_value if_true,
                             ptx_value if_false) {
    ptx_value skip = ptxi_begin_sequence(b);
    ptx_value chosen = ptx_new_register(b, PTX_PRED);
    PTXI_EMIT(b, MOV, (PTX_PRED), (chosen, if_false));
    ptx_guard_next(b, predicate);
    PTXI_EMIT(b, MOV, (PTX_PRED), (chosen, if_true));
    PTXI_EMIT(b, MOV, (PTX_PRED), (d, chosen));
    ptxi_end_sequence(b, skip);
}

void ptx_emit_select(ptx_builder *b, ptx_value d, ptx_value predicate, ptx_value if_true,
                     ptx_value if_false) {
    ptx_modifier type = ptxi_memory_type(ptx_value_type(b, d));
    if (!ptxi_require(b, type, VALUE, "the destination of a select must be a register") ||
        !ptxi_require(b, ptxi_is_value(predicate), VALUE, "the condition has no value"))
        return;
    if (type == PTX_PRED)
        select_predicate(b, d, predicate, if_true, if_false);
    else if (ptxi_value_flags(predicate) & PTX_FLAG_NOT)
        PTXI_EMIT(b, SELP, (type), (d, if_false, if_true, ptx_not(predicate)));
    else
        PTXI_EMIT(b, SELP, (type), (d, if_true, if_false, predicate));
}

/* ---- Convert ---- */

static ptx_modifier rounding(ptx_modifier to, ptx_modifier from) {
    if (!is_float(to))
        return is_float(from) ? PTX_RZI : PTX_MODIFIER_NONE;
    bool is_exact = is_float(from) && ptx_type_bits(to) > ptx_type_bits(from);
    return is_exact ? PTX_MODIFIER_NONE : PTX_RN;
}

static void convert_number(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_modifier from,
                           ptx_value a) {
    /* Integers go through cvt even so: unlike mov, it has 8-bit forms and takes wider registers. */
    if (to == from && !ptxi_as_integer(to))
        PTXI_EMIT(b, MOV, (ptxi_memory_type(to)), (d, a));
    else
        PTXI_EMIT(b, CVT, (rounding(to, from), to, from), (d, a));
}

/* The type in which setp and selp can work on values of this one. */
static ptx_modifier widened(ptx_modifier type) {
    if (is_float(type) && ptx_type_bits(type) == 16)
        return PTX_F32;
    return ptx_type_bits(type) == 8 ? PTX_U16 : type;
}

static ptx_value constant(ptx_modifier type, int value) {
    if (type == PTX_F32)
        return ptx_float((float)value);
    return type == PTX_F64 ? ptx_double(value) : ptx_int(value);
}

static void convert_simply(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_modifier from,
                           ptx_value a) {
    if (to == PTX_PRED && from != PTX_PRED)
        PTXI_EMIT(b, SETP, (is_float(from) ? PTX_NEU : PTX_NE, from), (d, a, constant(from, 0)));
    else if (from == PTX_PRED && to != PTX_PRED)
        PTXI_EMIT(b, SELP, (to), (d, constant(to, 1), constant(to, 0), a));
    else
        convert_number(b, to, d, from, a);
}

/* The type to go through where no one instruction converts, or 0. Nothing is lost on the way. */
static ptx_modifier intermediate_type(ptx_modifier to, ptx_modifier from) {
    if (to == from)
        return PTX_MODIFIER_NONE;
    if (to == PTX_PRED || from == PTX_PRED) {
        ptx_modifier other = to == PTX_PRED ? from : to;
        return widened(other) == other ? PTX_MODIFIER_NONE : widened(other);
    }
    /* cvt between .bf16 and anything but .f32 needs sm_90, and has no 8-bit form. */
    if (from == PTX_BF16)
        return to == PTX_F32 ? PTX_MODIFIER_NONE : PTX_F32;
    return to == PTX_BF16 && ptx_type_bits(from) <= 16 ? PTX_F32 : PTX_MODIFIER_NONE;
}

static ptx_modifier convertible(ptx_modifier type) {
    return is_float(type) || type == PTX_PRED ? type : ptxi_as_integer(type);
}

void ptx_emit_convert(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_modifier from,
                      ptx_value a) {
    to = convertible(to);
    from = convertible(from);
    if (!ptxi_require(b, to && from, ARGUMENT,
                      "ptx_emit_convert takes .pred, the integers, .f16, .bf16, .f32 and .f64"))
        return;
    ptx_modifier via = intermediate_type(to, from);
    if (!via) {
        convert_simply(b, to, d, from, a);
        return;
    }
    ptx_value guard = b->guard;
    ptx_value between = ptx_new_register(b, via);
    convert_simply(b, via, between, from, a);
    ptx_guard_next(b, guard);
    convert_simply(b, to, d, via, between);
}

/* ---- The thread index ---- */

static ptx_value read_special(ptx_builder *b, ptx_special_register special, ptx_selector axis) {
    ptx_value value = ptx_new_register(b, PTX_U32);
    ptx_value source = ptx_special(b, special, axis);
    PTXI_EMIT(b, MOV, (PTX_U32), (value, source));
    return value;
}

void ptx_emit_thread_index(ptx_builder *b, ptx_value d, ptx_selector axis) {
    if (!ptxi_require(b, axis >= PTX_SELECTOR_X && axis <= PTX_SELECTOR_Z, ARGUMENT,
                      "the axis must be PTX_SELECTOR_X, PTX_SELECTOR_Y or PTX_SELECTOR_Z"))
        return;
    ptx_value skip = ptxi_begin_sequence(b);
    ptx_value block = read_special(b, PTX_SREG_CTAID, axis);
    ptx_value block_size = read_special(b, PTX_SREG_NTID, axis);
    ptx_value thread = read_special(b, PTX_SREG_TID, axis);
    if (ptx_type_bits(ptx_value_type(b, d)) == 64) {
        PTXI_EMIT(b, CVT, (PTX_U64, PTX_U32), (d, thread));
        PTXI_EMIT(b, MAD_WIDE, (PTX_U32), (d, block, block_size, d));
    } else {
        PTXI_EMIT(b, MAD_LO, (PTX_U32), (d, block, block_size, thread));
    }
    ptxi_end_sequence(b, skip);
}
