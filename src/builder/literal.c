/* Literals take the type of their place. ptxas would only cut or pad their bits. */
#include "builder/value.h"
#include "isa/formats.h"
#include "sema/call.h"
#include "sema/form/form.h"
#include "support/bits.h"

#include <math.h>

/* A literal with its type. An integer is extended to 64 bits. */
typedef struct constant {
    ptx_modifier type;
    uint64_t bits;
} constant;

static bool is_bits(ptx_modifier type) {
    return ptx_type_kind_of(type) == PTX_TYPE_BITS;
}

static unsigned lane_bits(ptx_modifier type) {
    return ptx_type_bits(type) / ptx_type_lanes(type);
}

static uint64_t wrapped(uint64_t bits, unsigned width, bool is_signed) {
    return is_signed ? (uint64_t)ptxi_sign_extend(bits, width) : ptxi_low_bits(bits, width);
}

static double real_value(constant c) {
    return ptx_float_from_bits(c.type, wrapped(c.bits, lane_bits(c.type), false));
}

/* Toward zero and saturating, as cvt is. */
static uint64_t whole_value(double real, ptx_modifier type) {
    bool is_signed = ptx_type_is_signed(type);
    uint64_t largest = UINT64_MAX >> (64 - lane_bits(type) + is_signed);
    if (real >= ldexp(1, (int)(lane_bits(type) - is_signed)))
        return largest;
    if (!is_signed || isnan(real))
        return real > 0 ? (uint64_t)real : 0;
    return real > (double)(int64_t)~largest ? (uint64_t)(int64_t)real : ~largest;
}

static uint64_t lane_value(constant c, ptx_modifier type) {
    if (ptxi_is_float(c.type))
        return ptxi_is_float(type) ? ptx_float_to_bits(type, real_value(c))
                                   : whole_value(real_value(c), type);
    if (!ptxi_is_float(type))
        return wrapped(c.bits, lane_bits(type), ptx_type_is_signed(type));
    bool is_negative = ptx_type_is_signed(c.type) && (int64_t)c.bits < 0;
    return ptxi_encode_exactly(ptxi_format_of(type), is_negative, is_negative ? -c.bits : c.bits, 0,
                               (ptxi_rounding){0});
}

static constant cast(constant c, ptx_modifier type) {
    unsigned width = ptx_type_bits(type);
    if (type == PTX_PRED)
        return (constant){type, ptxi_is_float(c.type) ? real_value(c) != 0 : c.bits != 0};
    if (c.type == type || is_bits(type) || (is_bits(c.type) && ptx_type_bits(c.type) == width))
        return (constant){
            type, wrapped(c.bits, width, ptxi_as_integer(type) && ptx_type_is_signed(type))};
    uint64_t lane = lane_value(c, type);
    uint64_t bits = ptx_type_lanes(type) > 1 ? 0 : lane;
    for (unsigned at = 0; ptx_type_lanes(type) > 1 && at < width; at += lane_bits(type))
        bits |= wrapped(lane, lane_bits(type), false) << at;
    return (constant){type, bits};
}

static ptx_modifier natural_type(ptx_operand_kind kind, unsigned flags) {
    if (kind == PTX_OPERAND_INTEGER)
        return flags & PTX_FLAG_UNSIGNED ? PTX_U64 : PTX_S64;
    return kind == PTX_OPERAND_FLOAT32   ? PTX_F32
           : kind == PTX_OPERAND_FLOAT64 ? PTX_F64
                                         : PTX_MODIFIER_NONE;
}

/* ---- Values ---- */

static constant constant_of(ptx_value value) {
    ptx_modifier natural = natural_type(ptxi_value_kind(value), ptxi_value_flags(value));
    ptx_modifier given = (ptx_modifier)(value.opaque_handle >> PTXI_VALUE_INDEX_AT);
    return (constant){natural && ptx_type_bits(given) ? given : natural, value.opaque_bits};
}

static ptx_value value_of(constant c) {
    bool is_unsigned = ptxi_literal_kind_for(c.type) == PTX_OPERAND_INTEGER &&
                       !(ptxi_as_integer(c.type) && ptx_type_is_signed(c.type));
    ptx_value value =
        is_unsigned ? ptx_uint(c.bits) : ptx_literal(ptxi_literal_kind_for(c.type), c.bits);
    value.opaque_handle |= (uint64_t)c.type << PTXI_VALUE_INDEX_AT;
    return value;
}

ptx_value ptx_constant(ptx_modifier type, ptx_value literal) {
    constant c = constant_of(literal);
    bool is_number = ptx_type_bits(type) && ptx_type_bits(type) <= 64 &&
                     ptx_type_kind_of(type) <= PTX_TYPE_FLOAT;
    if (!c.type || !is_number ||
        (is_bits(type) && ptxi_is_float(c.type) && ptx_type_bits(c.type) != ptx_type_bits(type)))
        return PTXI_NO_VALUE;
    return value_of(cast(c, type));
}

ptx_modifier ptxi_literal_type(ptx_value value) {
    constant c = constant_of(value);
    bool is_plain_integer = c.type == PTX_S64 && !(value.opaque_handle >> PTXI_VALUE_INDEX_AT);
    if (!is_plain_integer || c.bits == wrapped(c.bits, 32, true))
        return is_plain_integer ? PTX_S32 : c.type;
    return c.bits <= UINT32_MAX ? PTX_U32 : PTX_S64;
}

/* Whether a literal of one type may go, unasked, to a place of another. If not, that is the error.
 */
static bool may_pass(ptx_builder *b, ptx_modifier from, ptx_modifier to) {
    bool is_same_width = ptx_type_bits(from) == ptx_type_bits(to);
    bool fits = ptx_type_lanes(from) > 1 ? from == to || (is_bits(to) && is_same_width)
                : ptxi_is_float(from)
                    ? ptxi_is_float(to) || to == PTX_PRED || (is_bits(to) && is_same_width)
                    : !is_bits(from) || !ptxi_is_float(to) || is_same_width;
    if (ptxi_require(b, fits, ARGUMENT, "a .%s literal cannot go where a .%s belongs",
                     ptx_modifier_name(from), ptx_modifier_name(to)))
        return true;
    ptxi_help(&b->report, "say which type is meant, with ptx_constant");
    return false;
}

ptx_value ptxi_fit_literal(ptx_builder *b, ptx_value value, ptx_modifier type) {
    constant c = constant_of(value);
    if (!c.type || !type || ptx_type_bits(type) > 64)
        return value;
    if (!may_pass(b, c.type, type))
        return PTXI_NO_VALUE;
    return is_bits(type) ? value : value_of(cast(c, type));
}

/* ---- Operands ---- */

static ptx_value value_in(const ptx_operand *literal) {
    return (ptx_value){ptxi_bits_of(literal),
                       (uint64_t)literal->type << PTXI_VALUE_INDEX_AT | literal->kind |
                           (literal->flags & PTX_FLAG_UNSIGNED) << PTXI_VALUE_FLAGS_AT};
}

/* Whether ptxas gives a literal the right value as it is written, or else refuses it clearly. */
static bool needs_no_change(const ptx_operand *literal, ptx_modifier type) {
    if (!ptxi_is_literal(literal) || literal->type == type)
        return true;
    if (!ptxi_is_float(type))
        return !ptxi_is_float((ptx_modifier)literal->type);
    return literal->kind == ptxi_literal_kind_for(type)
               ? literal->kind != PTX_OPERAND_INTEGER
               : literal->kind == PTX_OPERAND_FLOAT64 && type == PTX_F32;
}

static void retype(ptx_builder *b, ptx_operand *literal, ptx_modifier type) {
    if (!needs_no_change(literal, type))
        (void)ptxi_operand_of(b, ptxi_fit_literal(b, value_in(literal), type), "literal", 1,
                              literal);
}

/* A compound value may stand in several places, so a change needs items of its own. */
static bool unshare(ptx_builder *b, ptx_operand *compound) {
    compound->items = ptxi_arena_copy(&b->module->arena, compound->items,
                                      compound->count * sizeof *compound->items);
    return ptxi_allocated(b, compound->items);
}

/* PTX has no literals of the narrow and packed floats. */
static void move_to_register(ptx_builder *b, ptx_statement *user, ptx_operand *literal,
                             ptx_modifier type) {
    ptx_value bits = ptxi_fit_literal(b, value_in(literal), type);
    ptx_value holder = ptx_new_register(b, type);
    ptx_statement *resume = b->cursor.before;
    b->cursor.before = user;
    PTXI_EMIT(b, MOV, (ptxi_memory_type(type)), (holder, bits));
    b->cursor.before = resume;
    (void)ptxi_operand_of(b, holder, "literal", 1, literal);
}

static void type_operand(ptx_builder *b, ptx_statement *user, ptx_operand *operand,
                         const ptxi_expectation *expected) {
    ptx_modifier type = (ptx_modifier)expected->type;
    if (operand->kind == PTX_OPERAND_VECTOR && expected->spec->shape == PTXI_SHAPE_VECTOR) {
        size_t first = expected->spec->attributes & PTXI_LAYERED && operand->count > 1;
        bool has_literal = false;
        for (size_t i = first; i < operand->count; i++)
            has_literal |= !needs_no_change(&operand->items[i], type);
        for (size_t i = first;
             has_literal && (i > first || unshare(b, operand)) && i < operand->count; i++)
            type_operand(b, user, &operand->items[i], expected);
    } else if (!ptxi_is_literal(operand) || expected->spec->access & PTX_ACCESS_WRITE) {
        return;
    } else if (ptxi_is_float(type) && !(expected->holders & PTXI_HOLDS_LITERAL) &&
               ptx_type_bits(type) >= 16) {
        move_to_register(b, user, operand, type);
    } else if (operand->kind != PTX_OPERAND_INTEGER || operand->type ||
               !(expected->holders & PTXI_HOLDS_INTEGER)) {
        retype(b, operand, type);
    }
}

static void type_arguments(ptx_builder *b, const ptx_statement *instruction) {
    ptxi_call call = ptxi_call_of(instruction);
    ptx_operand *list = (ptx_operand *)call.arguments;
    const ptx_function *callee =
        ptx_symbol_function(ptx_operand_symbol(call.targets ? call.targets : call.callee));
    const ptx_symbol *formal =
        list && callee && unshare(b, list) ? ptxi_first_parameter(&callee->parameters) : NULL;
    for (size_t i = 0; formal && i < list->count; i++, formal = ptxi_next_parameter(formal))
        retype(b, &list->items[i], ptxi_meant_type(b, formal));
}

void ptxi_type_literals(ptx_builder *b, ptx_statement *instruction) {
    if (instruction->mnemonic->words.opcode == PTX_OP_CALL) {
        type_arguments(b, instruction);
        return;
    }
    const ptxi_signature *form = ptxi_form_of(instruction);
    for (size_t i = 0; form && i < form->count && !b->stopped; i++)
        type_operand(b, instruction, ptxi_operands(instruction) + i, &form->operands[i]);
}

/* ---- Initializers ---- */

/* Bits of the same width stay as they are, unless both types are floats. */
static bool has_same_bits(ptx_modifier from, ptx_modifier to) {
    return from == to || (ptx_type_bits(from) == ptx_type_bits(to) && !ptxi_is_float(to));
}

static void retype_packed(ptx_builder *b, ptx_operand *list, ptx_modifier type) {
    const ptxi_packed *given = list->packed;
    ptx_modifier from =
        given->type ? (ptx_modifier)given->type : natural_type(given->kind, PTX_FLAG_UNSIGNED);
    size_t width = ptx_type_bits(type) / 8;
    bool is_as_read = !given->type && needs_no_change(&(ptx_operand){.kind = given->kind}, type);
    if (is_as_read || !width || width > 8 || has_same_bits(from, type) || !may_pass(b, from, type))
        return;
    ptxi_packed *made = ptxi_arena_take(&b->module->arena, sizeof *made + list->count * width);
    if (!ptxi_allocated(b, made))
        return;
    *made = (ptxi_packed){NULL, ptxi_literal_kind_for(type), (uint8_t)width, type};
    for (size_t i = 0; i < list->count; i++) {
        constant item =
            cast((constant){from, ptxi_load_packed(given->bytes, given->width, i)}, from);
        ptxi_store_packed(made->bytes, width, i, cast(item, type).bits);
    }
    list->packed = made;
}

void ptxi_type_initializer(ptx_builder *b, ptx_operand *initializer, ptx_modifier type) {
    bool is_cut =
        ptxi_is_literal(initializer) && initializer->kind != PTX_OPERAND_INTEGER && is_bits(type);
    if (initializer->kind == PTX_OPERAND_PACKED)
        retype_packed(b, initializer, type);
    else if (initializer->kind == PTX_OPERAND_VECTOR && unshare(b, initializer))
        for (size_t i = 0; i < initializer->count && !b->stopped; i++)
            ptxi_type_initializer(b, &initializer->items[i], type);
    else if (!is_cut)
        retype(b, initializer, type);
    else if (type != PTX_B32)
        (void)may_pass(b, natural_type(initializer->kind, 0), type);
}
