/* What the parts of the renderer share. */
#ifndef PTXI_RENDER_PRINTER_H
#define PTXI_RENDER_PRINTER_H

#include "model/module.h"
#include "support/output.h"

#include <ptx/render.h>

struct ptxi_printer;

/* Prints the operand of a PTXI_SKIMMED statement, whose first line has been begun. */
typedef void ptxi_skimmed_printer(struct ptxi_printer *printer, const ptx_operand *text);

typedef struct ptxi_printer {
    bool is_readable;
    /* A line is ended only when the next begins, so that a comment can trail it. */
    bool has_line;
    bool is_line_closed; /* Nothing may be added to it: it ends in // or is a #line. */
    size_t depth;
    ptxi_skimmed_printer *print_skimmed;
    ptxi_output out;
} ptxi_printer;

/* Where to write up to `size` bytes, which is less than the buffer holds. Then ptxi_fill_to. */
static inline char *ptxi_room(ptxi_output *out, size_t size) {
    if (PTXI_UNLIKELY(out->used > PTXI_OUTPUT_BUFFER - size))
        ptxi_output_flush(out);
    return out->buffer + out->used;
}

static inline void ptxi_fill_to(ptxi_output *out, const char *end) {
    out->used = (size_t)(end - out->buffer);
}

enum {
    PTXI_SHORT_LIMIT = 100000000 /* What has at most eight digits. */
};

/* Writes a word, and gives the end of the digits. It splits the number into halves, quarters and
 * digits, in all lanes of one word at once. */
static inline char *ptxi_write_short(char *at, uint32_t value) {
    uint64_t lanes = (uint64_t)value << 32;
    if (PTXI_UNLIKELY(value >= 10000))
        lanes = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t high = (lanes * 10486 >> 20) & 0x0000007F0000007F;
    lanes = (lanes << 16) - high * ((100 << 16) - 1);
    high = (lanes * 103 >> 10) & 0x000F000F000F000F;
    lanes = (lanes << 8) - high * ((10 << 8) - 1);
    unsigned zeros = (unsigned)__builtin_ctzll(lanes | UINT64_C(1) << 56) / 8;
    lanes = (lanes | 0x3030303030303030) >> 8 * zeros;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    lanes = __builtin_bswap64(lanes);
#endif
    memcpy(at, &lanes, sizeof lanes);
    return at + sizeof lanes - zeros;
}

/* A comma, and in the readable style a space. */
static inline void ptxi_print_comma(ptxi_printer *printer) {
    ptxi_put_char(&printer->out, ',');
    if (printer->is_readable)
        ptxi_put_char(&printer->out, ' ');
}

static inline void ptxi_print_name(ptxi_printer *printer, const ptx_symbol *symbol) {
    ptxi_put_bytes(&printer->out, symbol->name->text, symbol->name->length);
}

static inline bool ptxi_can_render(ptx_style style, ptx_writer writer) {
    return writer.write && (style == PTX_STYLE_READABLE || style == PTX_STYLE_COMPACT);
}

/* Renders a statement, or the whole module where that is NULL. Only a skimmed module needs
 * `print_skimmed`. */
ptx_status ptxi_render(const ptx_module *module, const ptx_statement *statement, ptx_style style,
                       ptx_writer writer, ptxi_skimmed_printer *print_skimmed);

/* Ends the current line, if there is one, and indents the next. */
void ptxi_begin_line(ptxi_printer *printer, size_t depth);

void ptxi_print_unsigned(ptxi_printer *printer, uint64_t value);
void ptxi_print_operand(ptxi_printer *printer, const ptx_operand *operand);
void ptxi_print_operands(ptxi_printer *printer, const ptx_operand *operands, size_t count);

void ptxi_print_initializer(ptxi_printer *printer, const ptx_operand *value);

/* For where the grammar takes a number with a sign, but no expression. */
void ptxi_print_datum(ptxi_printer *printer, const ptx_operand *operand);

void ptxi_print_instruction(ptxi_printer *printer, const ptx_statement *instruction);
void ptxi_print_directive(ptxi_printer *printer, const ptx_statement *directive);
void ptxi_print_comment(ptxi_printer *printer, const ptx_statement *comment);
void ptxi_print_statements(ptxi_printer *printer, const ptxi_list *statements);

/* Whether a variable is written after a comma, in the declaration of the one before it. */
bool ptxi_continues_declaration(const ptxi_printer *printer, const ptx_statement *statement);
void ptxi_print_variable(ptxi_printer *printer, const ptx_symbol *symbol);
void ptxi_print_declarator(ptxi_printer *printer, const ptx_symbol *symbol);
void ptxi_print_function(ptxi_printer *printer, const ptx_function *function);

#endif
