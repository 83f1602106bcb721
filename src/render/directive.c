/* Directives as text. */
#include "render/printer.h"
#include "sema/directives.h"

enum {
    POSITION_PARTS = 3,
    CODE_BLOCK_PARTS = 3
};

/* A space, and then each of the operands from `first` up to `end` that there are. */
static void print_spaced(ptxi_printer *printer, const ptx_statement *directive, size_t first,
                         size_t end) {
    for (size_t i = first; i < end && i < directive->operand_count; i++) {
        ptxi_put_char(&printer->out, ' ');
        ptxi_print_operand(printer, &ptxi_operands(directive)[i]);
    }
}

/* The operands from `first` on, each after a comma. */
static void print_rest(ptxi_printer *printer, const ptx_statement *directive, size_t first) {
    for (size_t i = first; i < directive->operand_count; i++) {
        ptxi_print_comma(printer);
        ptxi_print_datum(printer, &ptxi_operands(directive)[i]);
    }
}

static void print_list(ptxi_printer *printer, const ptx_statement *directive, size_t first) {
    if (first >= directive->operand_count)
        return;
    ptxi_put_char(&printer->out, ' ');
    ptxi_print_datum(printer, &ptxi_operands(directive)[first]);
    print_rest(printer, directive, first + 1);
}

static void print_loc(ptxi_printer *printer, const ptx_statement *loc) {
    print_spaced(printer, loc, 0, POSITION_PARTS);
    if (loc->operand_count <= POSITION_PARTS)
        return;
    ptxi_print_comma(printer);
    ptxi_put(&printer->out, "function_name");
    print_spaced(printer, loc, POSITION_PARTS, POSITION_PARTS + 1);
    ptxi_print_comma(printer);
    ptxi_put(&printer->out, "inlined_at");
    print_spaced(printer, loc, POSITION_PARTS + 1, loc->operand_count);
}

static void print_version(ptxi_printer *printer, const ptx_statement *version) {
    for (size_t i = 0; i < version->operand_count; i++) {
        ptxi_put_char(&printer->out, i ? '.' : ' ');
        ptxi_print_operand(printer, &ptxi_operands(version)[i]);
    }
}

static void print_line(ptxi_printer *printer, size_t depth, const char *text) {
    ptxi_begin_line(printer, depth);
    ptxi_put(&printer->out, text);
}

static void print_code_blocks(ptxi_printer *printer, const ptx_statement *section) {
    ptxi_put(&printer->out, " {");
    for (size_t i = 0; i + CODE_BLOCK_PARTS <= section->operand_count; i += CODE_BLOCK_PARTS) {
        print_line(printer, 1, ".code_block {");
        print_line(printer, 2, ".ir_name:");
        print_spaced(printer, section, i, i + 1);
        print_line(printer, 2, ".sourceFileName:");
        print_spaced(printer, section, i + 1, i + 2);
        print_line(printer, 2, ".source_begin");
        print_line(printer, 0, ptxi_operands(section)[i + 2].string);
        print_line(printer, 2, ".source_end");
        print_line(printer, 1, "}");
    }
    print_line(printer, 0, "}");
}

/* Prints the element that begins at operand `first`, and gives the start of the next. */
static size_t print_metadata_element(ptxi_printer *printer, const ptx_statement *section,
                                     size_t first) {
    const ptx_operand *operands = ptxi_operands(section);
    print_line(printer, 1, ".metadata");
    print_spaced(printer, section, first + 1, first + 2);
    ptxi_put(&printer->out, " {");
    size_t i = first + 2;
    for (; i < section->operand_count && ptx_operand_keyword(&operands[i]) != PTX_KEYWORD_METADATA;
         i++) {
        if (operands[i - 1].kind == PTX_OPERAND_KEYWORD)
            ptxi_put_char(&printer->out, ' ');
        else if (i > first + 2)
            ptxi_print_comma(printer);
        ptxi_print_operand(printer, &operands[i]);
    }
    ptxi_put_char(&printer->out, '}');
    return i;
}

static void print_metadata(ptxi_printer *printer, const ptx_statement *section) {
    size_t i = 0;
    ptxi_put(&printer->out, " {");
    if (ptx_operand_keyword(ptx_statement_operand(section, 0)) == PTX_KEYWORD_METADATA_DOMAIN) {
        print_line(printer, 1, ".metadata_domain");
        print_spaced(printer, section, 1, 2);
        i = 2;
    }
    while (i < section->operand_count)
        i = print_metadata_element(printer, section, i);
    print_line(printer, 0, "}");
}

void ptxi_print_directive(ptxi_printer *printer, const ptx_statement *directive) {
    ptx_directive kind = directive->directive;
    bool is_table = ptxi_is_target_list(kind);
    if (is_table && directive->operand_count) {
        ptxi_print_operand(printer, ptxi_operands(directive));
        ptxi_put(&printer->out, ": ");
    }
    ptxi_put(&printer->out, ptx_directive_name(kind));
    switch (kind) {
    case PTX_DIRECTIVE_VERSION:
        print_version(printer, directive);
        break;
    case PTX_DIRECTIVE_INTERMEDIATE_SOURCE:
        print_code_blocks(printer, directive);
        break;
    case PTX_DIRECTIVE_METADATA_SECTION:
        print_metadata(printer, directive);
        break;
    case PTX_DIRECTIVE_LOC:
    case PTX_DIRECTIVE_LOC_INTERMEDIATE:
        print_loc(printer, directive);
        break;
    case PTX_DIRECTIVE_FILE:
    case PTX_DIRECTIVE_LINE:
        print_spaced(printer, directive, 0, 2);
        print_rest(printer, directive, 2);
        printer->is_line_closed = kind == PTX_DIRECTIVE_LINE;
        break;
    case PTX_DIRECTIVE_DWARF_SECTION:
        print_list(printer, directive, 0);
        ptxi_print_comma(printer);
        ptxi_put(&printer->out, "@progbits");
        break;
    default:
        print_list(printer, directive, is_table);
        break;
    }
    if (ptxi_directive_info_of(kind)->has_semicolon)
        ptxi_put_char(&printer->out, ';');
}
