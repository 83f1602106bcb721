/* printf: a call of vprintf, with the arguments laid out in a local buffer. */
#include "builder/value.h"

enum {
    MAX_ARGUMENTS = 32 /* The device's vprintf takes no more. */
};

/* The type of each argument in the buffer. */
typedef struct layout {
    ptx_modifier types[MAX_ARGUMENTS];
    size_t count;
} layout;

static void add_slot(ptx_builder *b, layout *slots, ptx_modifier type) {
    if (ptxi_require(b, slots->count < MAX_ARGUMENTS, CALL, "printf takes at most %d arguments",
                     MAX_ARGUMENTS))
        slots->types[slots->count++] = type;
}

/* Reads what follows a `%`, and returns its end. */
static const char *read_conversion(ptx_builder *b, const char *at, layout *slots) {
    const char *start = at;
    for (; *at && strchr("#0-+ .*123456789", *at); at++)
        if (*at == '*')
            add_slot(b, slots, PTX_U32);
    bool is_long = *at == 'l';
    at += strspn(at, is_long ? "l" : "h");
    if (!ptxi_require(b, *at && strchr("cdiouxXpseEfgGaA", *at), CALL,
                      "the device's printf has no conversion %%%.*s", (int)(at - start) + 1, start))
        return "";
    if (strchr("eEfgGaA", *at))
        add_slot(b, slots, PTX_F64);
    else
        add_slot(b, slots, is_long || strchr("ps", *at) ? PTX_U64 : PTX_U32);
    return at + 1;
}

static void read_format(ptx_builder *b, const char *format, layout *slots) {
    for (const char *at = strchr(format, '%'); at; at = strchr(at, '%'))
        at = at[1] == '%' ? at + 2 : read_conversion(b, at + 1, slots);
}

/* The type of a value, with an integer literal or a bit type taken as the slot would have it. */
static ptx_modifier argument_type(const ptx_builder *b, ptx_value value, ptx_modifier slot) {
    ptx_modifier type = ptxi_literal_type(value);
    if (type)
        return ptxi_is_float(type) || slot == PTX_F64 ? type : slot;
    type = ptxi_type_of(b, value);
    if (slot == PTX_F64 && (type == PTX_B32 || type == PTX_B64))
        return type == PTX_B32 ? PTX_F32 : PTX_F64;
    return type;
}

static void store_argument(ptx_builder *b, ptx_value address, ptx_modifier slot, ptx_value value,
                           size_t number) {
    ptx_modifier type = argument_type(b, value, slot);
    bool is_integer = ptxi_as_integer(type) || type == PTX_PRED;
    bool fits = slot == PTX_F64 ? type && !is_integer
                                : is_integer && (slot == PTX_U64) == (ptx_type_bits(type) == 64);
    if (!ptxi_require(b, fits, CALL, "the format needs argument %zu of printf to be %s", number,
                      slot == PTX_F64   ? "a float"
                      : slot == PTX_U64 ? "a 64-bit integer"
                                        : "an integer of at most 32 bits"))
        return;
    if (!ptxi_literal_type(value) && ptx_type_bits(type) != ptx_type_bits(slot)) {
        ptx_value promoted = ptx_new_register(b, slot);
        ptx_emit_convert(b, slot, promoted, type, value);
        value = promoted;
    }
    PTXI_EMIT(b, ST, (PTX_LOCAL, slot), (address, ptxi_coerce(b, value, slot)));
}

static ptx_value generic_address(ptx_builder *b, ptx_modifier space, ptx_value variable) {
    ptx_value address = ptx_new_register(b, PTX_U64);
    PTXI_EMIT(b, MOV, (PTX_U64), (address, variable));
    PTXI_EMIT(b, CVTA, (space, PTX_U64), (address, address));
    return address;
}

static ptx_value fill_buffer(ptx_builder *b, const layout *slots, const ptx_value *arguments) {
    if (!slots->count)
        return ptx_int(0);
    ptx_value buffer = ptx_declare_array(b, NULL, PTX_LOCAL, PTX_B64, slots->count, 0);
    int64_t offset = 0;
    for (size_t i = 0; i < slots->count; i++) {
        int64_t bytes = slots->types[i] == PTX_U32 ? 4 : 8;
        offset += offset % bytes;
        store_argument(b, ptx_at(b, buffer, offset), slots->types[i], arguments[i], i + 1);
        offset += bytes;
    }
    return generic_address(b, PTX_LOCAL, buffer);
}

/* As an earlier builder left it. */
static bool declares_vprintf(const ptx_statement *statement) {
    return statement->kind == PTX_STATEMENT_FUNCTION && !ptxi_is_in_text(statement->place) &&
           strcmp(ptxi_name_of(statement->symbol), "vprintf") == 0 &&
           ptxi_linkage_of(statement->symbol) == PTX_LINKAGE_EXTERN;
}

/* It goes first in the module, so that it is in scope wherever the cursor moves. */
static ptx_value vprintf_function(ptx_builder *b) {
    if (ptxi_is_value(b->vprintf))
        return b->vprintf;
    ptx_statement *first = ptxi_after_header(b->module);
    if (declares_vprintf(first))
        return b->vprintf = ptxi_name_value(b, first->symbol, 0);
    ptxi_cursor resume = b->cursor;
    b->cursor = (ptxi_cursor){.before = first};
    ptxi_distrust_checked(b);
    b->vprintf = ptx_declare_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_EXTERN, "vprintf", PTX_B32,
                                      PTXI_LIST(ptx_modifier, (PTX_B64, PTX_B64)));
    b->cursor = resume;
    return b->vprintf;
}

void ptx_emit_printf(ptx_builder *b, const char *format, const ptx_value *arguments, size_t count) {
    layout slots = {0};
    if (!ptxi_in_function(b, "printf") ||
        !ptxi_require(b, format && (arguments || !count), ARGUMENT,
                      "the format or the arguments are NULL"))
        return;
    read_format(b, format, &slots);
    if (!ptxi_require(b, slots.count == count, CALL,
                      "the format takes %zu argument%s, but is given %zu", slots.count,
                      slots.count == 1 ? "" : "s", count))
        return;
    ptx_value skip = ptxi_begin_sequence(b);
    size_t size = strlen(format) + 1;
    ptx_value text = ptx_declare_array(b, NULL, PTX_GLOBAL, PTX_B8, size, 0);
    ptx_set_initializer(b, text, ptx_packed(b, PTX_B8, format, size));
    ptx_value pointers[2];
    pointers[0] = generic_address(b, PTX_GLOBAL, text);
    pointers[1] = fill_buffer(b, &slots, arguments);
    ptx_emit_call(b, PTXI_NO_VALUE, vprintf_function(b), pointers, 2);
    ptxi_end_sequence(b, skip);
}
