/* The operands of instructions, in all their shapes. */
#include "read/grammar.h"

enum {
    MOST_SELECTOR_DIGITS = 4,
    MOST_TUPLE_ITEMS = 8
};

typedef bool item_reader(ptxi_reader *reader, ptx_operand *item);

ptxi_detail *ptxi_add_detail(ptxi_reader *reader, ptx_operand *operand) {
    ptxi_detail *detail = ptxi_arena_take(&reader->module->arena, sizeof *detail);
    if (!ptxi_got(reader, detail))
        return NULL;
    if (operand->flags & PTXI_FLAG_DETAIL)
        *detail = *operand->detail;
    else if (ptxi_is_literal(operand))
        *detail = (ptxi_detail){.bits = operand->bits};
    else
        *detail = (ptxi_detail){.symbol = operand->symbol};
    operand->detail = detail;
    operand->flags |= PTXI_FLAG_DETAIL;
    return detail;
}

static bool at_name(const ptxi_reader *reader) {
    char first = ptxi_peek(reader);
    if (first == '%' || first == '_' || first == '$')
        return ptxi_is_name_byte(ptxi_byte(reader, reader->at, 1));
    return first == 'W' ? ptxi_peek_name(reader).length > 0 : ptxi_is_letter(first);
}

/* A name, or whatever a snippet's caller has bound to it. */
static bool read_reference(ptxi_reader *reader, ptx_operand *operand) {
    const char *from = reader->at;
    const char *after =
        reader->end - from > 16 ? ptxi_scan_known_register(&reader->scopes, from, operand) : NULL;
    if (!after || ptxi_is_name_byte(*after)) {
        ptxi_word word = ptxi_peek_name(reader);
        if (!word.length)
            ptxi_expected(reader, "a name");
        if (!word.length || !ptxi_look_up(reader, word, ptxi_place_of(reader, from), operand))
            return false;
        after = from + word.length;
        if (reader->report.error_count && operand->kind == PTX_OPERAND_NAME &&
            ptxi_symbol_of(operand)->flags & PTXI_BROKEN)
            reader->broken_name_end = after;
    }
    ptxi_advance(reader, after);
    return ptxi_end_operand(reader, operand, from);
}

static bool require_name(ptxi_reader *reader, const ptx_operand *operand, const char *from) {
    ptxi_word word = ptxi_since(reader, from);
    return operand->kind == PTX_OPERAND_NAME ||
           PTXI_REFUSE(reader, word, PTXI_CODE_SYNTAX,
                       "%.*s must be bound to a register or a symbol here", PTXI_WORD(word));
}

bool ptxi_read_name(ptxi_reader *reader, ptx_operand *name) {
    const char *from = reader->at;
    return read_reference(reader, name) && require_name(reader, name, from);
}

static bool read_offset_value(ptxi_reader *reader, ptx_operand *name) {
    ptx_operand offset;
    ptxi_detail *detail =
        ptxi_read_integer_constant(reader, &offset) ? ptxi_add_detail(reader, name) : NULL;
    if (!detail)
        return false;
    bool is_spelled = offset.flags & PTXI_FLAG_DETAIL && !detail->bits;
    detail->offset_spelling = is_spelled ? offset.detail->spelling : NULL;
    detail->bits += ptxi_bits_of(&offset);
    detail->has_offset = true;
    return true;
}

bool ptxi_read_offset(ptxi_reader *reader, ptx_operand *name) {
    if (ptxi_peek(reader) == '-' && !reader->newlines)
        return ptxi_expected_with_help(reader, "'+' before an offset",
                                       "a negative offset is written +-8");
    if (!ptxi_accept(reader, '+'))
        return true;
    if (at_name(reader))
        return ptxi_expected_with_help(reader, "a constant offset",
                                       "add the two in an instruction of their own");
    return read_offset_value(reader, name);
}

static ptx_selector selector_of(ptxi_word word) {
    static const char components[] = "xyzwrgba";
    const char *component = strchr(components, word.text[1]);
    if (word.length == 2)
        return component ? PTX_SELECTOR(PTX_SELECT_COMPONENT, 1, (component - components) % 4) : 0;
    size_t count = word.length - 2;
    if ((word.text[1] != 'b' && word.text[1] != 'h') || count > MOST_SELECTOR_DIGITS)
        return 0;
    unsigned digits = 0;
    for (size_t i = 2; i < word.length; i++) {
        if (!ptxi_is_digit(word.text[i]))
            return 0;
        digits = digits << 4 | (unsigned)(word.text[i] - '0');
    }
    return PTX_SELECTOR(word.text[1] == 'b' ? PTX_SELECT_BYTES : PTX_SELECT_HALVES, count, digits);
}

/* .x or .b0 after a name, if it is there. */
static bool read_selector(ptxi_reader *reader, ptx_operand *name, const char *from) {
    ptxi_word word = ptxi_peek(reader) == '.' ? ptxi_peek_dotted(reader) : (ptxi_word){0};
    ptx_selector selector = word.length ? selector_of(word) : 0;
    if (!word.length || (!selector && reader->at > reader->token_end))
        return true;
    if (!selector)
        return ptxi_expected(reader, "a component such as .x, or a video selector such as .b0");
    ptxi_detail *detail = require_name(reader, name, from) ? ptxi_add_detail(reader, name) : NULL;
    if (!detail)
        return false;
    detail->selector = selector;
    ptxi_pass(reader, word);
    return ptxi_end_operand(reader, name, from);
}

static bool read_sink(ptxi_reader *reader, ptx_operand *sink) {
    const char *from = reader->at;
    *sink = (ptx_operand){.kind = PTX_OPERAND_SINK};
    return ptxi_accept_sink(reader) && ptxi_end_operand(reader, sink, from);
}

static bool read_argument(ptxi_reader *reader, ptx_operand *item) {
    if (at_name(reader))
        return read_reference(reader, item);
    return read_sink(reader, item) || ptxi_read_constant(reader, item);
}

static bool read_vector_item(ptxi_reader *reader, ptx_operand *item) {
    const char *from = reader->at;
    return at_name(reader) ? read_reference(reader, item) && read_selector(reader, item, from)
                           : read_argument(reader, item);
}

/* The cursor is at the opening bracket. */
static bool read_items(ptxi_reader *reader, item_reader *read_item, ptx_operand_kind kind,
                       ptx_operand *list) {
    const char *from = reader->at;
    size_t base = reader->stack.count;
    char close = kind == PTX_OPERAND_LIST ? ')' : '}';
    ptxi_advance(reader, from + 1);
    for (bool more = close == '}' || ptxi_peek(reader) != close; more;
         more = ptxi_accept(reader, ',')) {
        ptx_operand item;
        if (!read_item(reader, &item) || !ptxi_push(reader, &item))
            return false;
    }
    if (!ptxi_accept(reader, close))
        return ptxi_expected(reader, close == ')' ? "',' or ')'" : "',' or '}'");
    return ptxi_pop_items(reader, base, kind, list) && ptxi_end_operand(reader, list, from);
}

static bool read_vector(ptxi_reader *reader, ptx_operand *vector) {
    return read_items(reader, read_vector_item, PTX_OPERAND_VECTOR, vector);
}

/* What follows the first name of [texture, sampler, {x, y}]. */
static bool read_tuple(ptxi_reader *reader, ptx_operand *tuple) {
    size_t base = reader->stack.count;
    if (!ptxi_push(reader, tuple))
        return false;
    while (reader->stack.count - base < MOST_TUPLE_ITEMS && ptxi_accept(reader, ',')) {
        ptx_operand item;
        bool is_vector = ptxi_peek(reader) == '{';
        if (!(is_vector ? read_vector(reader, &item) : read_reference(reader, &item)) ||
            !ptxi_push(reader, &item))
            return false;
    }
    return ptxi_pop_items(reader, base, PTX_OPERAND_TUPLE, tuple);
}

static bool close_address(ptxi_reader *reader, ptx_operand *address, const char *from) {
    if (!ptxi_expect(reader, ']'))
        return false;
    if (address->kind != PTX_OPERAND_TUPLE && ptxi_accept_word(reader, ".unified"))
        address->flags |= PTX_FLAG_UNIFIED;
    return ptxi_end_operand(reader, address, from);
}

static bool read_address(ptxi_reader *reader, ptx_operand *address) {
    const char *from = reader->at;
    ptxi_advance(reader, from + 1);
    if (!at_name(reader)) {
        *address = (ptx_operand){.kind = PTX_OPERAND_ADDRESS};
        return read_offset_value(reader, address) && close_address(reader, address, from);
    }
    if (!ptxi_read_name(reader, address))
        return false;
    if (ptxi_peek(reader) == ',')
        return read_tuple(reader, address) && close_address(reader, address, from);
    address->kind = PTX_OPERAND_ADDRESS;
    return ptxi_read_offset(reader, address) && close_address(reader, address, from);
}

/* What follows the name in array[%r1+2]. */
static bool read_element(ptxi_reader *reader, ptx_operand *array, const char *from) {
    ptxi_advance(reader, reader->at + 1);
    const char *index_from = reader->at;
    ptx_operand index;
    bool is_read = at_name(reader)
                       ? ptxi_read_name(reader, &index) && ptxi_read_offset(reader, &index)
                       : ptxi_read_integer_constant(reader, &index);
    return is_read && ptxi_end_operand(reader, &index, index_from) &&
           ptxi_join(reader, PTX_OPERAND_ELEMENT, array, &index) &&
           close_address(reader, array, from);
}

static bool read_named(ptxi_reader *reader, ptx_operand *operand) {
    const char *from = reader->at;
    if (!read_reference(reader, operand))
        return false;
    char next = ptxi_peek(reader);
    if (next == '[')
        return require_name(reader, operand, from) && read_element(reader, operand, from);
    if (next == '+' || next == '-')
        return require_name(reader, operand, from) && ptxi_read_offset(reader, operand) &&
               ptxi_end_operand(reader, operand, from);
    return read_selector(reader, operand, from);
}

/* A name after its `!` or `-`, which begins at `from`. */
static bool read_flagged(ptxi_reader *reader, unsigned flag, ptx_operand *name, const char *from) {
    if (!ptxi_read_name(reader, name) || !read_selector(reader, name, from))
        return false;
    name->flags ^= flag;
    return ptxi_end_operand(reader, name, from);
}

static bool read_signed(ptxi_reader *reader, ptx_operand *operand) {
    const char *from = reader->at;
    ptxi_advance(reader, from + 1);
    if (at_name(reader))
        return read_flagged(reader, *from == '!' ? PTX_FLAG_NOT : PTX_FLAG_MINUS, operand, from);
    reader->at = from;
    return ptxi_read_constant(reader, operand);
}

bool ptxi_read_guard(ptxi_reader *reader, ptx_operand *guard) {
    const char *from = reader->at;
    return read_flagged(reader, ptxi_accept(reader, '!') ? PTX_FLAG_NOT : 0, guard, from);
}

static bool read_single(ptxi_reader *reader, bool is_first, ptx_operand *operand) {
    switch (ptxi_peek(reader)) {
    case '[':
        return read_address(reader, operand);
    case '{':
        return read_vector(reader, operand);
    case '!':
    case '-':
        return read_signed(reader, operand);
    default:
        break;
    }
    if (at_name(reader))
        return read_named(reader, operand);
    if (ptxi_peek(reader) != '_')
        return ptxi_read_constant(reader, operand);
    return is_first ? read_sink(reader, operand)
                    : ptxi_expected_with_help(reader, "a value", "only a result can be discarded");
}

static bool can_begin_pair(const ptx_operand *operand) {
    return operand->kind == PTX_OPERAND_VECTOR || operand->kind == PTX_OPERAND_SINK ||
           (operand->kind == PTX_OPERAND_NAME && !operand->flags);
}

bool ptxi_read_operand(ptxi_reader *reader, bool is_first, ptx_operand *operand) {
    const char *from = reader->at;
    if (!read_single(reader, is_first, operand))
        return false;
    if (!is_first || !can_begin_pair(operand) || !ptxi_accept(reader, '|'))
        return true;
    ptx_operand second;
    bool is_read = (operand->kind != PTX_OPERAND_SINK && read_sink(reader, &second)) ||
                   ptxi_read_name(reader, &second);
    return is_read && ptxi_join(reader, PTX_OPERAND_PAIR, operand, &second) &&
           ptxi_end_operand(reader, operand, from);
}

bool ptxi_read_call_operand(ptxi_reader *reader, ptx_operand *operand) {
    if (ptxi_peek(reader) == '(')
        return read_items(reader, read_argument, PTX_OPERAND_LIST, operand);
    return at_name(reader) ? ptxi_read_name(reader, operand)
                           : ptxi_expected(reader, "a name, or a list in parentheses");
}
