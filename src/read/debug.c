/* Debug directives. Their names have a scope of their own, which spans the module: that of sections
 * and the labels in them. A name that is neither means a declaration anywhere else. */
#include "isa/isa.h"
#include "read/grammar.h"
#include "read/number.h"

static ptx_symbol *debug_symbol(ptxi_reader *reader, ptxi_word word) {
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    if (name && !name->debug)
        name->debug = ptxi_symbol_new(
            reader->module, *word.text == '.' ? PTX_SYMBOL_SECTION : PTX_SYMBOL_UNDECLARED, name,
            ptxi_place_of(reader, word.text));
    reader->has_debug_names = true;
    ptx_symbol *symbol = name ? name->debug : NULL;
    return ptxi_got(reader, symbol) ? symbol : NULL;
}

static ptx_directive data_directive(ptxi_word word) {
    if (ptxi_word_is(word, ".b8") || ptxi_word_is(word, ".byte"))
        return PTX_DIRECTIVE_B8;
    if (ptxi_word_is(word, ".b32") || ptxi_word_is(word, ".4byte"))
        return PTX_DIRECTIVE_B32;
    if (ptxi_word_is(word, ".b64") || ptxi_word_is(word, ".quad"))
        return PTX_DIRECTIVE_B64;
    return ptxi_word_is(word, ".b16") ? PTX_DIRECTIVE_B16 : PTX_DIRECTIVE_NONE;
}

/* Any dotted word that the language has no other use for. */
static ptxi_word peek_section_name(const ptxi_reader *reader) {
    ptxi_word word = ptxi_peek_dotted(reader);
    if (word.length &&
        (ptxi_is_digit(word.text[1]) || data_directive(word) || ptxi_begins_variable(word) ||
         ptxi_find_directive(word.text, word.length) || memchr(word.text, ':', word.length)))
        word.length = 0;
    return word;
}

static ptxi_word peek_label_or_section(const ptxi_reader *reader) {
    return ptxi_peek(reader) == '.' ? peek_section_name(reader) : ptxi_peek_name(reader);
}

static bool read_debug_name(ptxi_reader *reader, ptxi_word word, const char *what,
                            ptx_operand *name) {
    if (!word.length)
        return ptxi_expected(reader, what);
    *name = (ptx_operand){.symbol = debug_symbol(reader, word), .kind = PTX_OPERAND_NAME};
    ptxi_pass(reader, word);
    return name->symbol && ptxi_end_operand(reader, name, word.text);
}

/* label, or label+4 */
static bool read_debug_address(ptxi_reader *reader, ptx_operand *name) {
    const char *from = reader->at;
    if (!read_debug_name(reader, peek_label_or_section(reader), "a label", name))
        return false;
    if (!ptxi_accept(reader, '+'))
        return true;
    ptx_operand offset;
    ptxi_detail *detail =
        ptxi_read_integer(reader, INT64_MAX, &offset) ? ptxi_add_detail(reader, name) : NULL;
    if (!detail)
        return false;
    detail->bits = ptxi_bits_of(&offset);
    detail->has_offset = true;
    return ptxi_end_operand(reader, name, from);
}

bool ptxi_read_file(ptxi_reader *reader) {
    ptx_operand name;
    if (!ptxi_push_integer(reader, UINT32_MAX) || !ptxi_read_string(reader, &name) ||
        !ptxi_push(reader, &name))
        return false;
    for (int extra = 0; extra < 2 && ptxi_accept(reader, ','); extra++)
        if (!ptxi_push_integer(reader, UINT64_MAX))
            return false;
    const ptx_statement *file = ptxi_add_directive(reader, PTX_DIRECTIVE_FILE);
    return file && (ptxi_add_file(reader->module, file) || ptxi_no_memory(reader));
}

static bool push_position(ptxi_reader *reader) {
    for (int part = 0; part < 3; part++) {
        if (part && reader->newlines && !ptxi_is_digit(ptxi_peek(reader)))
            return PTXI_REFUSE(reader, ptxi_since(reader, reader->start), PTXI_CODE_SYNTAX,
                               "a position in .loc is a file, a line and a column");
        if (!ptxi_push_integer(reader, UINT32_MAX))
            return false;
    }
    return true;
}

static bool expect_word(ptxi_reader *reader, const char *word) {
    return ptxi_accept_word(reader, word) ||
           ptxi_expected_with_help(reader, word,
                                   "an inlined position has both function_name and inlined_at");
}

bool ptxi_read_loc(ptxi_reader *reader) {
    if (!push_position(reader))
        return false;
    ptx_operand name;
    if (ptxi_accept(reader, ',') &&
        !(expect_word(reader, "function_name") && read_debug_address(reader, &name) &&
          ptxi_push(reader, &name) && ptxi_expect(reader, ',') &&
          expect_word(reader, "inlined_at") && push_position(reader)))
        return false;
    return ptxi_add_directive(reader, PTX_DIRECTIVE_LOC);
}

bool ptxi_read_loc_intermediate(ptxi_reader *reader) {
    return push_position(reader) && ptxi_add_directive(reader, PTX_DIRECTIVE_LOC_INTERMEDIATE);
}

/* ---- Sections ---- */

static bool push_datum(ptxi_reader *reader) {
    const char *from = reader->at;
    bool is_negative = ptxi_accept(reader, '-');
    if (!ptxi_is_digit(ptxi_peek(reader)))
        return ptxi_expected(reader, "an integer");
    if (!ptxi_push_integer(reader, UINT64_MAX))
        return false;
    if (!is_negative)
        return true;
    ptx_operand *datum = &reader->stack.items[reader->stack.count - 1];
    *datum = (ptx_operand){.bits = 0 - ptxi_bits_of(datum), .kind = PTX_OPERAND_INTEGER};
    return ptxi_end_operand(reader, datum, from);
}

/* An address, or the difference of two labels. */
static bool push_reference(ptxi_reader *reader) {
    const char *from = reader->at;
    ptx_operand first;
    ptx_operand second;
    if (!read_debug_address(reader, &first))
        return false;
    if (*from != '.' && !first.flags && ptxi_accept(reader, '-') &&
        !(read_debug_name(reader, ptxi_peek_name(reader), "a label", &second) &&
          ptxi_join(reader, PTX_OPERAND_DIFFERENCE, &first, &second)))
        return false;
    return ptxi_end_operand(reader, &first, from) && ptxi_push(reader, &first);
}

static bool read_data(ptxi_reader *reader, bool is_dwarf_line) {
    ptxi_word word = ptxi_peek_dotted(reader);
    ptx_directive directive = data_directive(word);
    if (!directive)
        return ptxi_expected(reader, is_dwarf_line ? ".section, .byte, .4byte or .quad"
                                                   : "a label, '}', or .b8, .b16, .b32 or .b64");
    ptxi_pass(reader, word);
    ptxi_word label = peek_label_or_section(reader);
    bool is_read = true;
    ptx_operand name;
    if (label.length && is_dwarf_line)
        is_read = read_debug_name(reader, label, "a label", &name) && ptxi_push(reader, &name);
    else if (label.length)
        is_read = push_reference(reader);
    else
        while ((is_read = push_datum(reader)) && ptxi_accept(reader, ','))
            continue;
    if (is_dwarf_line)
        directive += PTX_DIRECTIVE_DWARF_B8 - PTX_DIRECTIVE_B8;
    return is_read && ptxi_add_directive(reader, directive);
}

/* The symbol of earlier uses becomes the label, unless it is one already. */
static bool read_section_label(ptxi_reader *reader, ptxi_word word, const ptx_statement *section) {
    ptxi_pass(reader, word);
    ptx_symbol *label = ptxi_expect(reader, ':') ? debug_symbol(reader, word) : NULL;
    if (!label)
        return false;
    if (label->kind == PTX_SYMBOL_LABEL)
        label = ptxi_symbol_new(reader->module, PTX_SYMBOL_LABEL, label->name, 0);
    if (!ptxi_add_declaration(reader, PTX_STATEMENT_LABEL, label))
        return false;
    label->kind = PTX_SYMBOL_LABEL;
    label->place = ptxi_place_of(reader, word.text);
    ptxi_bind_section_label(reader->module, label, section);
    return true;
}

static bool push_section_name(ptxi_reader *reader) {
    ptx_operand name;
    return read_debug_name(reader, peek_section_name(reader), "a name such as .debug_info",
                           &name) &&
           ptxi_push(reader, &name);
}

static const ptx_statement *add_section(ptxi_reader *reader, ptx_directive directive) {
    ptx_statement *section = ptxi_add_directive(reader, directive);
    if (section)
        ptxi_bind_section(reader->module, section);
    return section;
}

static void read_section_lines(ptxi_reader *reader, const ptx_statement *section) {
    for (ptxi_begin_statement(reader); !reader->stopped && !ptxi_accept(reader, '}');
         ptxi_begin_statement(reader)) {
        if (ptxi_at_module_statement(reader)) {
            ptxi_expected(reader, "'}' to end the section");
            return;
        }
        ptxi_word label = ptxi_peek_name(reader);
        if (!(label.length ? read_section_label(reader, label, section) : read_data(reader, false)))
            ptxi_recover_in_section(reader);
    }
}

bool ptxi_read_section(ptxi_reader *reader) {
    if (!push_section_name(reader) || (ptxi_peek(reader) != '{' && !ptxi_expect(reader, '{')))
        return false;
    const ptx_statement *section = add_section(reader, PTX_DIRECTIVE_SECTION);
    if (!section)
        return false;
    reader->start = reader->at;
    reader->start_flags = 0;
    if (!ptxi_add_statement(reader, PTX_STATEMENT_OPEN))
        return false;
    ptxi_accept(reader, '{');
    read_section_lines(reader, section);
    return ptxi_add_statement(reader, PTX_STATEMENT_CLOSE);
}

bool ptxi_read_dwarf(ptxi_reader *reader) {
    if (!ptxi_accept_word(reader, ".section"))
        return read_data(reader, true);
    ptx_operand flags;
    if (!push_section_name(reader) || !ptxi_expect(reader, ',') ||
        !ptxi_read_string(reader, &flags) || !ptxi_push(reader, &flags) ||
        !ptxi_expect(reader, ','))
        return false;
    if (!ptxi_accept_text(reader, "@progbits"))
        return ptxi_expected(reader, "@progbits");
    return add_section(reader, PTX_DIRECTIVE_DWARF_SECTION);
}

/* ---- Names from outside the sections ---- */

static void offer_declarations(const ptxi_list *list) {
    PTXI_EACH_STATEMENT (statement, list) {
        if (statement->kind != PTX_STATEMENT_LABEL && statement->kind != PTX_STATEMENT_VARIABLE &&
            statement->kind != PTX_STATEMENT_FUNCTION)
            continue;
        ptx_symbol *symbol = statement->symbol;
        ptx_symbol *wanted = symbol->name->debug;
        if (wanted && wanted->kind == PTX_SYMBOL_UNDECLARED && !ptxi_is_range(symbol) &&
            (!wanted->later || !symbol->owner))
            wanted->later = symbol;
        if (symbol->kind == PTX_SYMBOL_FUNCTION && symbol->function->has_body) {
            offer_declarations(&symbol->function->results);
            offer_declarations(&symbol->function->parameters);
            offer_declarations(&symbol->function->body);
        }
    }
}

void ptxi_settle_debug_names(ptxi_reader *reader) {
    if (!reader->has_debug_names)
        return;
    offer_declarations(&reader->module->statements);
    ptxi_redirect_operands(&reader->module->statements);
}
