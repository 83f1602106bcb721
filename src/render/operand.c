/* Operands as text. */
#include "render/printer.h"

enum {
    LONGEST_INLINE_LIST = 16 /* Longer ones in an initializer are wrapped. */
};

void ptxi_print_unsigned(ptxi_printer *printer, uint64_t value) {
    if (PTXI_LIKELY(value < PTXI_SHORT_LIMIT)) {
        ptxi_fill_to(&printer->out,
                     ptxi_write_short(ptxi_room(&printer->out, sizeof value), (uint32_t)value));
        return;
    }
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits;
    do {
        *--first = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    ptxi_put_bytes(&printer->out, first, (size_t)(digits + sizeof digits - first));
}

static void print_signed(ptxi_printer *printer, uint64_t bits) {
    if (bits > INT64_MAX)
        ptxi_put_char(&printer->out, '-');
    ptxi_print_unsigned(printer, bits > INT64_MAX ? 0 - bits : bits);
}

static void print_float(ptxi_printer *printer, ptx_operand_kind kind, uint64_t bits) {
    size_t length = kind == PTX_OPERAND_FLOAT32 ? 2 + 8 : 2 + 16;
    char text[2 + 16] = {'0', kind == PTX_OPERAND_FLOAT32 ? 'f' : 'd'};
    for (size_t i = length; i > 2; i--, bits >>= 4)
        text[i - 1] = "0123456789ABCDEF"[bits & 0xF];
    ptxi_put_bytes(&printer->out, text, length);
}

static void print_value(ptxi_printer *printer, ptx_operand_kind kind, uint64_t bits) {
    if (kind != PTX_OPERAND_INTEGER)
        print_float(printer, kind, bits);
    else if (bits == (uint64_t)INT64_MIN)
        /* As in C, the literal alone would be unsigned. */
        ptxi_put(&printer->out, "-9223372036854775807-1");
    else
        print_signed(printer, bits);
}

static const char *spelling_of(const ptxi_printer *printer, const ptx_operand *literal) {
    return printer->is_readable && literal->flags & PTXI_FLAG_DETAIL ? literal->detail->spelling
                                                                     : NULL;
}

static void print_literal(ptxi_printer *printer, const ptx_operand *literal) {
    uint64_t bits = ptxi_bits_of(literal);
    if (spelling_of(printer, literal)) {
        ptxi_put(&printer->out, spelling_of(printer, literal));
    } else if (literal->flags & PTX_FLAG_UNSIGNED) {
        ptxi_print_unsigned(printer, bits);
        if (bits <= INT64_MAX)
            ptxi_put_char(&printer->out, 'U');
    } else {
        print_value(printer, literal->kind, bits);
    }
}

void ptxi_print_datum(ptxi_printer *printer, const ptx_operand *operand) {
    if (operand->kind == PTX_OPERAND_INTEGER && !operand->flags)
        print_signed(printer, operand->bits);
    else
        ptxi_print_operand(printer, operand);
}

static void print_selector(ptxi_printer *printer, ptx_selector selector) {
    unsigned digits = PTX_SELECTOR_DIGITS(selector);
    ptxi_put_char(&printer->out, '.');
    if (PTX_SELECTOR_UNIT(selector) == PTX_SELECT_COMPONENT) {
        ptxi_put_char(&printer->out, "xyzw"[digits % 4]);
        return;
    }
    ptxi_put_char(&printer->out, PTX_SELECTOR_UNIT(selector) == PTX_SELECT_BYTES ? 'b' : 'h');
    for (unsigned i = PTX_SELECTOR_COUNT(selector); i-- > 0;)
        ptxi_print_unsigned(printer, (uint64_t)digits >> 4 * i & 0xF);
}

static void print_offset(ptxi_printer *printer, const ptxi_detail *detail) {
    if (printer->is_readable && detail->offset_spelling)
        ptxi_put(&printer->out, detail->offset_spelling);
    else
        print_signed(printer, detail->bits);
}

static void print_reference(ptxi_printer *printer, const ptx_operand *operand) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    if (operand->kind == PTX_OPERAND_GENERIC)
        ptxi_put(&printer->out, "generic(");
    ptxi_print_name(printer, symbol);
    if (ptxi_is_range(symbol))
        ptxi_print_unsigned(printer, operand->index);
    if (operand->kind == PTX_OPERAND_GENERIC)
        ptxi_put_char(&printer->out, ')');
    if (!(operand->flags & PTXI_FLAG_DETAIL))
        return;
    if (operand->detail->selector)
        print_selector(printer, operand->detail->selector);
    if (operand->detail->bits || operand->detail->has_offset) {
        ptxi_put_char(&printer->out, '+');
        print_offset(printer, operand->detail);
    }
}

static void print_address(ptxi_printer *printer, const ptx_operand *address) {
    ptxi_put_char(&printer->out, '[');
    if (ptxi_symbol_of(address))
        print_reference(printer, address);
    else if (address->flags & PTXI_FLAG_DETAIL)
        print_offset(printer, address->detail);
    else
        ptxi_put_char(&printer->out, '0');
    ptxi_put_char(&printer->out, ']');
}

static void print_enclosed(ptxi_printer *printer, const ptx_operand *list, char open, char close) {
    ptxi_put_char(&printer->out, open);
    ptxi_print_operands(printer, list->items, list->count);
    ptxi_put_char(&printer->out, close);
}

static void print_two(ptxi_printer *printer, const ptx_operand *both, const char *between,
                      const char *after) {
    ptxi_print_operand(printer, &both->items[0]);
    ptxi_put(&printer->out, between);
    ptxi_print_operand(printer, &both->items[1]);
    ptxi_put(&printer->out, after);
}

/* ---- Initializers ---- */

/* How many items of a list go on each line, or 0 if it stays on one. This depends on values alone,
 * so that a list is laid out alike whether or not it is packed. */
static size_t items_per_line(const ptxi_printer *printer, const ptx_operand *list) {
    if (!printer->is_readable)
        return 0;
    bool is_packed = list->kind == PTX_OPERAND_PACKED;
    uint64_t widest = 0;
    for (size_t i = 0; i < list->count; i++) {
        const ptx_operand *item = is_packed ? NULL : &list->items[i];
        if (item && (item->kind == PTX_OPERAND_VECTOR || item->kind == PTX_OPERAND_PACKED) &&
            (item->count > LONGEST_INLINE_LIST || list->count > LONGEST_INLINE_LIST / 4))
            return 1;
        if (item)
            widest |= ptxi_is_literal(item) ? ptxi_bits_of(item) : UINT64_MAX;
        else
            widest |= ptxi_load_packed(list->packed->bytes, list->packed->width, i);
    }
    if (list->count <= LONGEST_INLINE_LIST)
        return 0;
    return widest <= UINT8_MAX ? 16 : widest <= UINT32_MAX ? 8 : 4;
}

/* Returns the spellings that are left. */
static const char *print_packed_item(ptxi_printer *printer, const ptxi_packed *packed, size_t index,
                                     const char *spellings) {
    if (!spellings) {
        print_value(printer, packed->kind, ptxi_load_packed(packed->bytes, packed->width, index));
        return NULL;
    }
    ptxi_put(&printer->out, spellings);
    return spellings + strlen(spellings) + 1;
}

void ptxi_print_initializer(ptxi_printer *printer, const ptx_operand *value) {
    bool is_packed = value->kind == PTX_OPERAND_PACKED;
    if (!is_packed && value->kind != PTX_OPERAND_VECTOR) {
        ptxi_print_operand(printer, value);
        return;
    }
    const char *spellings = is_packed && printer->is_readable ? value->packed->spellings : NULL;
    size_t per_line = items_per_line(printer, value);
    size_t left_on_line = 0;
    ptxi_put_char(&printer->out, '{');
    printer->depth += per_line > 0;
    for (size_t i = 0; i < value->count; i++, left_on_line--) {
        if (per_line && !left_on_line) {
            ptxi_put_bytes(&printer->out, ",", i > 0);
            ptxi_begin_line(printer, printer->depth);
            left_on_line = per_line;
        } else if (i) {
            ptxi_print_comma(printer);
        }
        if (is_packed)
            spellings = print_packed_item(printer, value->packed, i, spellings);
        else
            ptxi_print_initializer(printer, &value->items[i]);
    }
    if (per_line)
        ptxi_begin_line(printer, --printer->depth);
    ptxi_put_char(&printer->out, '}');
}

/* ---- Any operand ---- */

static void print_target(ptxi_printer *printer, const ptx_operand *target) {
    const char *name = ptx_target_name((ptx_target)target->bits);
    if (target->flags & PTX_FLAG_VIRTUAL) {
        ptxi_put(&printer->out, "compute");
        name += strlen("sm");
    }
    ptxi_put(&printer->out, name);
}

static void print_unflagged(ptxi_printer *printer, const ptx_operand *operand) {
    switch ((ptx_operand_kind)operand->kind) {
    case PTX_OPERAND_NAME:
    case PTX_OPERAND_GENERIC:
        print_reference(printer, operand);
        break;
    case PTX_OPERAND_ADDRESS:
        print_address(printer, operand);
        break;
    case PTX_OPERAND_INTEGER:
    case PTX_OPERAND_FLOAT32:
    case PTX_OPERAND_FLOAT64:
        print_literal(printer, operand);
        break;
    case PTX_OPERAND_NONE:
    case PTX_OPERAND_SINK:
        ptxi_put_char(&printer->out, '_');
        break;
    case PTX_OPERAND_VECTOR:
        print_enclosed(printer, operand, '{', '}');
        break;
    case PTX_OPERAND_LIST:
        print_enclosed(printer, operand, '(', ')');
        break;
    case PTX_OPERAND_TUPLE:
        print_enclosed(printer, operand, '[', ']');
        break;
    case PTX_OPERAND_PAIR:
        print_two(printer, operand, "|", "");
        break;
    case PTX_OPERAND_ELEMENT:
        print_two(printer, operand, "[", "]");
        break;
    case PTX_OPERAND_MASK:
        print_two(printer, operand, "(", ")");
        break;
    case PTX_OPERAND_FIELD:
        print_two(printer, operand, printer->is_readable ? " = " : "=", "");
        break;
    case PTX_OPERAND_DIFFERENCE:
        print_two(printer, operand, "-", "");
        break;
    case PTX_OPERAND_PACKED:
        ptxi_print_initializer(printer, operand);
        break;
    case PTX_OPERAND_STRING:
        ptxi_put_char(&printer->out, '"');
        ptxi_put(&printer->out, operand->string);
        ptxi_put_char(&printer->out, '"');
        break;
    case PTX_OPERAND_KEYWORD:
        ptxi_put(&printer->out, ptx_keyword_name((ptx_keyword)operand->bits));
        break;
    case PTX_OPERAND_TARGET:
        print_target(printer, operand);
        break;
    }
}

void ptxi_print_operand(ptxi_printer *printer, const ptx_operand *operand) {
    if (operand->flags & PTX_FLAG_NOT)
        ptxi_put_char(&printer->out, '!');
    if (operand->flags & PTX_FLAG_MINUS)
        ptxi_put_char(&printer->out, '-');
    print_unflagged(printer, operand);
    if (operand->flags & PTX_FLAG_UNIFIED)
        ptxi_put(&printer->out, ".unified");
}
