/* Between registers and the .param variables of the calling convention. */
#include "builder/value.h"

typedef enum direction {
    STORE,
    LOAD
} direction;

typedef struct passage {
    ptx_builder *b;
    direction way;
    ptx_value parameter;
    const ptx_variable *variable;
} passage;

static void move_at(const passage *p, uint64_t offset, ptx_modifier type, ptx_value value) {
    ptx_value address = ptx_at(p->b, p->parameter, (int64_t)offset);
    if (p->way == STORE)
        PTXI_EMIT(p->b, ST, (PTX_PARAM, type), (address, value));
    else
        PTXI_EMIT(p->b, LD, (PTX_PARAM, type), (value, address));
}

/* Through a register of the word's own type. */
static void load_converted(const passage *p, uint64_t offset, ptx_modifier word, ptx_value d) {
    ptx_value loaded = ptx_new_register(p->b, ptx_type_bits(word) == 8 ? PTX_U16 : word);
    move_at(p, offset, word, loaded);
    ptx_emit_convert(p->b, ptxi_type_of(p->b, d), d, ptx_value_type(p->b, loaded), loaded);
}

/* ---- Scalars ---- */

static bool is_whole(ptx_modifier type) {
    return type == PTX_PRED || ptxi_as_integer(type);
}

/* A bit type suits either kind of number, of its own width. */
static bool is_compatible(ptx_modifier held, ptx_modifier meant) {
    bool has_bits =
        ptx_type_kind_of(held) == PTX_TYPE_BITS || ptx_type_kind_of(meant) == PTX_TYPE_BITS;
    return held == meant || (is_whole(held) && is_whole(meant)) ||
           (has_bits && ptx_type_bits(held) == ptx_type_bits(meant));
}

/* The validator would refuse most of these too, but in terms of an ld or st that the caller never
 * wrote. */
static bool fits(const passage *p, ptx_value value, ptx_modifier meant) {
    ptx_builder *b = p->b;
    ptx_modifier held = ptxi_type_of(b, value);
    bool is_half_as_integer = held == PTX_BF16 && ptx_type_bits(meant) == 16 && is_whole(meant);
    if (!ptxi_require(b, held || p->way == STORE, CALL, "a result must go to a register") ||
        !held || is_compatible(held, meant) || is_half_as_integer)
        return ptxi_is_live(b);
    ptxi_refuse(b, CALL, "a .%s is passed here, but the register is .%s", ptx_modifier_name(meant),
                ptx_modifier_name(held));
    ptxi_help(&b->report, "convert it with ptx_emit_convert");
    return false;
}

/* A narrow value is cut to its declared type, and extended by that to fill the word. */
static void store_scalar(const passage *p, ptx_modifier meant, ptx_modifier word, ptx_value value) {
    ptx_builder *b = p->b;
    value = ptxi_coerce(b, value, meant);
    if (is_whole(meant) && ptx_type_bits(meant) < ptx_type_bits(word) &&
        !ptxi_literal_type(value)) {
        ptx_value extended = ptx_new_register(b, word);
        ptx_emit_convert(b, word, extended, meant, value);
        value = extended;
    }
    move_at(p, 0, word, value);
}

static void move_scalar(const passage *p, ptx_modifier meant, ptx_value value) {
    ptx_modifier word = ptxi_memory_type(p->variable->type);
    ptx_modifier held = ptxi_type_of(p->b, value);
    if (!fits(p, value, meant))
        return;
    if (p->way == STORE)
        store_scalar(p, meant, word, value);
    else if (is_whole(held) && is_whole(word) && ptx_type_bits(held) < ptx_type_bits(word))
        load_converted(p, 0, word, value);
    else
        move_at(p, 0, word, value);
}

/* ---- Structs ---- */

static uint64_t rounded_up(uint64_t offset, uint64_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

/* A literal in an array of numbers has the type of their elements. */
static ptx_modifier member_type(const passage *p, ptx_value member) {
    ptx_modifier literal = ptxi_literal_type(member);
    bool is_struct = p->variable->type == PTX_B8 && !p->variable->vector;
    return !literal ? ptxi_type_of(p->b, member) : is_struct ? literal : p->variable->type;
}

static uint64_t bytes_of(ptx_modifier type) {
    return (ptx_type_bits(type) + 7) / 8;
}

static uint64_t alignment_of(const passage *p, const ptx_operand *member) {
    if (member->kind != PTX_OPERAND_VECTOR)
        return bytes_of(member_type(p, ptx_operand_value(p->b, member)));
    uint64_t largest = 1;
    for (size_t i = 0; i < member->count; i++) {
        uint64_t alignment = alignment_of(p, &member->items[i]);
        largest = alignment > largest ? alignment : largest;
    }
    return largest;
}

static void move_field(const passage *p, uint64_t offset, ptx_modifier type, ptx_value member) {
    ptx_builder *b = p->b;
    if (type == PTX_PRED && p->way == LOAD)
        load_converted(p, offset, PTX_U8, member);
    else if (type == PTX_PRED)
        move_at(p, offset, PTX_U8, ptxi_coerce(b, member, PTX_U16));
    else
        move_at(p, offset, ptxi_memory_type(type),
                p->way == STORE ? ptxi_coerce(b, member, type) : member);
}

/* Lays a member out as C does, at `offset` or soon after. Returns where it ends. */
static uint64_t move_member(const passage *p, uint64_t offset, const ptx_operand *member,
                            size_t *number) {
    ptx_builder *b = p->b;
    uint64_t alignment = alignment_of(p, member);
    uint64_t size = ptx_variable_bytes(p->variable);
    *number += member->kind != PTX_OPERAND_VECTOR;
    if (!ptxi_require(b, alignment && (p->way == STORE || !ptxi_is_literal(member)), CALL,
                      "member %zu of the aggregate must be a register", *number))
        return offset;
    offset = rounded_up(offset, alignment);
    if (member->kind == PTX_OPERAND_VECTOR) {
        for (size_t i = 0; i < member->count; i++)
            offset = move_member(p, offset, &member->items[i], number);
        return rounded_up(offset, alignment);
    }
    ptx_value value = ptx_operand_value(b, member);
    if (ptxi_require(b, offset + alignment <= size, CALL,
                     "member %zu of the aggregate ends beyond its %llu bytes", *number,
                     (unsigned long long)size))
        move_field(p, offset, member_type(p, value), value);
    return offset + alignment;
}

static void move_struct(const passage *p, const ptx_operand *members) {
    size_t number = 0;
    uint64_t end = move_member(p, 0, members, &number);
    uint64_t size = ptx_variable_bytes(p->variable);
    if (!ptxi_is_live(p->b) || p->way == LOAD || end >= size)
        return;
    ptxi_refuse(p->b, CALL, "the aggregate has %llu bytes, but its members fill only %llu",
                (unsigned long long)size, (unsigned long long)end);
    ptxi_help(&p->b->report, "give every member; pad an over-aligned struct with a ptx_constant");
}

static void move(const passage *p, const ptx_symbol *formal, ptx_value value) {
    ptx_operand operand;
    if (!ptxi_operand_of(p->b, value, "value", 1, &operand))
        return;
    if (operand.kind == PTX_OPERAND_VECTOR || p->variable->rank || p->variable->vector)
        move_struct(p, &operand);
    else
        move_scalar(p, ptxi_meant_type(p->b, formal), value);
}

void ptxi_store_parameter(ptx_builder *b, ptx_value parameter, const ptx_symbol *formal,
                          ptx_value value) {
    if (ptxi_is_live(b))
        move(&(passage){b, STORE, parameter, formal->variable}, formal, value);
}

void ptxi_load_parameter(ptx_builder *b, ptx_value d, ptx_value parameter,
                         const ptx_symbol *formal) {
    if (ptxi_is_live(b))
        move(&(passage){b, LOAD, parameter, formal->variable}, formal, d);
}
