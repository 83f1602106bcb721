/* Instructions as text: the renderer's hot path. Registers, short integers and addresses made of
 * them are written straight into the output buffer, a word at a time. */
#include "render/printer.h"

enum {
    WORD = sizeof(uint64_t),
    OPERAND_ROOM = 5 * WORD /* For [name, index, +-offset], a separator, and a word of overrun. */
};

/* Each of these returns the end of what it wrote, or NULL for what must go the long way. */

static inline char *write_signed(char *at, uint64_t bits) {
    bool is_negative = bits > INT64_MAX;
    uint64_t magnitude = is_negative ? 0 - bits : bits;
    *at = '-';
    return magnitude < PTXI_SHORT_LIMIT ? ptxi_write_short(at + is_negative, (uint32_t)magnitude)
                                        : NULL;
}

static inline char *write_name(char *at, const ptx_symbol *symbol, uint32_t index) {
    if (!symbol || symbol->name->length > WORD || index >= PTXI_SHORT_LIMIT)
        return NULL;
    memcpy(at, symbol->name->text, WORD);
    at += symbol->name->length;
    return index || ptxi_is_range(symbol) ? ptxi_write_short(at, index) : at;
}

static inline char *write_address(char *at, const ptx_operand *address) {
    const ptxi_detail *detail = address->flags ? address->detail : NULL;
    *at = '[';
    at = write_name(at + 1, ptxi_symbol_of(address), address->index);
    if (at && detail) {
        *at = '+';
        bool is_plain = detail->has_offset && !detail->selector && !detail->offset_spelling;
        at = is_plain ? write_signed(at + 1, detail->bits) : NULL;
    }
    if (!at)
        return NULL;
    *at = ']';
    return at + 1;
}

static inline char *write_operand(char *at, const ptx_operand *operand) {
    if (operand->kind == PTX_OPERAND_NAME && !operand->flags)
        return write_name(at, operand->symbol, operand->index);
    if (operand->kind == PTX_OPERAND_INTEGER && !operand->flags)
        return write_signed(at, operand->bits);
    if (operand->kind == PTX_OPERAND_ADDRESS && !(operand->flags & ~(unsigned)PTXI_FLAG_DETAIL))
        return write_address(at, operand);
    return NULL;
}

void ptxi_print_operands(ptxi_printer *printer, const ptx_operand *operands, size_t count) {
    ptxi_output *out = &printer->out;
    size_t separator = printer->is_readable ? 2 : 1;
    char *at = out->buffer + out->used;
    for (size_t i = 0; i < count; i++) {
        const ptx_operand *operand = &operands[i];
        char *end = at < out->buffer + PTXI_OUTPUT_BUFFER - OPERAND_ROOM
                        ? write_operand(at, operand)
                        : NULL;
        if (PTXI_UNLIKELY(!end)) {
            ptxi_fill_to(out, at);
            ptxi_print_operand(printer, operand);
            end = ptxi_room(out, 2);
        }
        end[0] = ',';
        end[1] = ' ';
        at = end + separator;
    }
    ptxi_fill_to(out, count ? at - separator : at);
}

void ptxi_print_instruction(ptxi_printer *printer, const ptx_statement *instruction) {
    ptxi_output *out = &printer->out;
    if (ptxi_guard(instruction)) {
        ptxi_put_char(out, '@');
        ptxi_print_operands(printer, ptxi_guard(instruction), 1);
        ptxi_put_char(out, ' ');
    }
    const char *text = instruction->mnemonic->text;
    size_t length = instruction->mnemonic->length;
    char *at = ptxi_room(out, length + WORD);
    for (size_t copied = 0; copied < length; copied += WORD)
        memcpy(at + copied, text + copied, WORD);
    at[length] = ' ';
    ptxi_fill_to(out, at + length + (instruction->operand_count > 0));
    ptxi_print_operands(printer, ptxi_operands(instruction), instruction->operand_count);
    ptxi_put_char(out, ';');
}
