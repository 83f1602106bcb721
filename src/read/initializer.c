/* The initial values of variables. */
#include "read/grammar.h"
#include "read/number.h"

/* ---- Packed lists ---- */

/* A list of literals of one kind, gathered in reader->bytes. */
typedef struct packing {
    ptx_operand_kind kind;
    size_t width;
    size_t count;
    bool is_spelled; /* Some literal is not written as the renderer would write it. */
} packing;

static size_t width_of(ptxi_numeral number) {
    if (number.kind != PTX_OPERAND_INTEGER)
        return number.kind == PTX_OPERAND_FLOAT32 ? 4 : 8;
    if (number.bits > UINT16_MAX)
        return number.bits > UINT32_MAX ? 8 : 4;
    return number.bits > UINT8_MAX ? 2 : 1;
}

static bool pack(ptxi_reader *reader, packing *list, ptxi_numeral number) {
    size_t width = width_of(number) > list->width ? width_of(number) : list->width;
    reader->bytes.count = list->count * list->width;
    if (!PTXI_RESERVE(&reader->module->arena.allocator, &reader->bytes,
                      (list->count + 1) * width - reader->bytes.count))
        return ptxi_no_memory(reader);
    unsigned char *bytes = reader->bytes.items;
    for (size_t i = list->count; width > list->width && i-- > 0;)
        ptxi_store_packed(bytes, width, i, ptxi_load_packed(bytes, list->width, i));
    ptxi_store_packed(bytes, width, list->count++, number.bits);
    list->width = width;
    list->kind = number.kind;
    return true;
}

static const char *skip_space(const ptxi_reader *reader, const char *at) {
    while (at < reader->end && ptxi_is_space(*at))
        at++;
    return at;
}

static bool ends_item(const ptxi_reader *reader, const char *at) {
    char next = ptxi_byte(reader, at, 0);
    return next == ',' || next == '}' || ptxi_is_space(next);
}

static const char *scan_item(const ptxi_reader *reader, const char *at, packing *list,
                             ptxi_numeral *number) {
    *number = (ptxi_numeral){.kind = PTX_OPERAND_INTEGER};
    const char *after = reader->end - at > 16 ? ptxi_scan_short_integer(at, &number->bits) : NULL;
    if (after && *after == ',')
        return after;
    after = ptxi_scan_plain_number(at, reader->end, number);
    if (after && ends_item(reader, after))
        return after;
    bool is_negative = ptxi_byte(reader, at, 0) == '-';
    after = ptxi_scan_number(at + is_negative, reader->end, number);
    if (!after || !number->kind || number->is_unsigned || number->has_wrapped ||
        (is_negative && number->kind == PTX_OPERAND_FLOAT32))
        return NULL;
    if (is_negative)
        ptxi_negate(number);
    list->is_spelled = true;
    return after;
}

/* Compilers write most tables as bytes. Packs as many as follow the comma at `at` in the usual
 * style, while there is room, and gives the comma after the last. */
static const char *pack_bytes(const ptxi_reader *reader, packing *list, const char *at) {
    const ptrdiff_t lookahead = 20 + PTXI_SEPARATOR_REACH;
    if (list->kind != PTX_OPERAND_INTEGER || list->width != 1 || reader->end - at <= lookahead)
        return at;
    ptxi_separators ahead = ptxi_separators_from(at + 1);
    unsigned char *bytes = reader->bytes.items;
    size_t count = list->count;
    size_t capacity = reader->bytes.capacity;
    for (const char *last = reader->end - lookahead;
         at < last && count < capacity && at[1] == ' ';) {
        uint64_t value = 0;
        const char *end = ptxi_scan_short_integer(at + 2, &value);
        if (!end || *end != ',' || value > UINT8_MAX)
            break;
        bytes[count++] = (unsigned char)value;
        at = ptxi_take_separator(&ahead, end);
    }
    list->count = count;
    return at;
}

/* The closing brace, if the list at the cursor holds only literals of one kind. */
static const char *scan_packed(ptxi_reader *reader, packing *list) {
    const char *at = reader->at;
    do {
        ptxi_numeral number;
        at = pack_bytes(reader, list, at);
        at = scan_item(reader, skip_space(reader, at + 1), list, &number);
        if (!at || (list->count && number.kind != list->kind) || !pack(reader, list, number))
            return NULL;
        at = skip_space(reader, at);
    } while (ptxi_byte(reader, at, 0) == ',');
    return ptxi_byte(reader, at, 0) == '}' ? at : NULL;
}

static const char *copy_spellings(ptxi_reader *reader, const char *close) {
    char *spellings = ptxi_arena_take(&reader->module->arena, (size_t)(close - reader->at));
    char *next = spellings;
    for (const char *at = reader->at + 1; spellings && at <= close; at++)
        if (!ptxi_is_space(*at))
            *next++ = (char)(*at == ',' || at == close ? '\0' : *at);
    return spellings;
}

static bool keep_packed(ptxi_reader *reader, const packing *list, const char *close,
                        ptx_operand *value) {
    size_t size = list->count * list->width;
    ptxi_packed *packed = ptxi_arena_take(&reader->module->arena, sizeof *packed + size);
    if (!ptxi_got(reader, packed))
        return false;
    packed->spellings = list->is_spelled ? copy_spellings(reader, close) : NULL;
    packed->kind = (uint8_t)list->kind;
    packed->type = 0;
    packed->width = (uint8_t)list->width;
    memcpy(packed->bytes, reader->bytes.items, size);
    *value =
        (ptx_operand){.packed = packed, .count = (uint32_t)list->count, .kind = PTX_OPERAND_PACKED};
    ptxi_advance(reader, close + 1);
    return !list->is_spelled || ptxi_got(reader, packed->spellings);
}

/* ---- Everything else ---- */

/* table+8, or generic(table)+8 */
static bool read_address(ptxi_reader *reader, ptx_operand *address) {
    const char *from = reader->at;
    bool is_generic = ptxi_accept_word(reader, "generic") && ptxi_accept(reader, '(');
    if (!is_generic)
        reader->at = from;
    if (!ptxi_read_name(reader, address) || (is_generic && !ptxi_expect(reader, ')')))
        return false;
    if (is_generic)
        address->kind = PTX_OPERAND_GENERIC;
    return ptxi_read_offset(reader, address) && ptxi_end_operand(reader, address, from);
}

static bool read_masked(ptxi_reader *reader, ptx_operand *value) {
    return ptxi_peek_name(reader).length ? read_address(reader, value)
                                         : ptxi_read_integer_constant(reader, value);
}

/* A constant, or 0xff(what it masks). */
static bool read_constant_or_mask(ptxi_reader *reader, ptx_operand *value) {
    const char *from = reader->at;
    if (!ptxi_read_constant(reader, value))
        return false;
    bool is_one_token = ptxi_skip_name_bytes(from, reader->end) == reader->token_end;
    if (value->kind != PTX_OPERAND_INTEGER || !is_one_token || !ptxi_accept(reader, '('))
        return true;
    ptx_operand masked;
    return read_masked(reader, &masked) && ptxi_expect(reader, ')') &&
           ptxi_join(reader, PTX_OPERAND_MASK, value, &masked);
}

static bool read_keyword(ptxi_reader *reader, ptx_keyword first, ptx_keyword last, const char *what,
                         ptx_operand *operand) {
    ptxi_word word = ptxi_peek_name(reader);
    ptx_keyword keyword = ptxi_find_keyword(word.text, word.length);
    if (keyword < first || keyword > last)
        return ptxi_expected(reader, what);
    *operand = (ptx_operand){.bits = keyword, .kind = PTX_OPERAND_KEYWORD};
    ptxi_pass(reader, word);
    return ptxi_end_operand(reader, operand, word.text);
}

static bool at_field(ptxi_reader *reader, ptxi_word name) {
    ptxi_pass(reader, name);
    bool is_field = ptxi_peek(reader) == '=';
    reader->at = name.text;
    return is_field;
}

static bool read_field(ptxi_reader *reader, ptx_operand *field) {
    if (!read_keyword(reader, PTX_KEYWORD_WIDTH, PTX_KEYWORD_MEMORY_LAYOUT,
                      "a field of a texture, sampler or surface, such as width", field) ||
        !ptxi_expect(reader, '='))
        return false;
    ptx_operand value;
    bool is_read = ptxi_peek_name(reader).length
                       ? read_keyword(reader, PTX_KEYWORD_NEAREST, PTX_KEYWORD_CLAMP_TO_BORDER,
                                      "a constant, or a mode such as nearest or wrap", &value)
                       : ptxi_read_constant(reader, &value);
    return is_read && ptxi_join(reader, PTX_OPERAND_FIELD, field, &value);
}

static bool read_value(ptxi_reader *reader, unsigned depth, ptx_operand *value);

static bool read_list(ptxi_reader *reader, unsigned depth, ptx_operand *list) {
    if (depth > PTX_MAX_INITIALIZER_NESTING)
        return ptxi_refuse_nesting(reader, "an initializer's braces", PTX_MAX_INITIALIZER_NESTING);
    packing packed = {0};
    const char *close = scan_packed(reader, &packed);
    if (close)
        return keep_packed(reader, &packed, close, list);
    size_t base = reader->stack.count;
    ptxi_advance(reader, reader->at + 1);
    for (bool more = ptxi_peek(reader) != '}'; more; more = ptxi_accept(reader, ',')) {
        ptx_operand item;
        if (reader->stopped || !read_value(reader, depth, &item) || !ptxi_push(reader, &item))
            return false;
    }
    return (ptxi_accept(reader, '}') || ptxi_expected(reader, "',' or '}'")) &&
           ptxi_pop_items(reader, base, PTX_OPERAND_VECTOR, list);
}

static bool read_value(ptxi_reader *reader, unsigned depth, ptx_operand *value) {
    const char *from = reader->at;
    ptxi_word name = ptxi_peek_name(reader);
    bool is_read = false;
    if (ptxi_peek(reader) == '{')
        is_read = read_list(reader, depth + 1, value);
    else if (!name.length)
        is_read = read_constant_or_mask(reader, value);
    else if (depth && at_field(reader, name))
        is_read = read_field(reader, value);
    else
        is_read = read_address(reader, value);
    return is_read && ptxi_end_operand(reader, value, from);
}

bool ptxi_read_initializer(ptxi_reader *reader, ptx_operand *value) {
    return read_value(reader, 0, value);
}
