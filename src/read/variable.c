/* Declarations of variables and parameters. */
#include "isa/isa.h"
#include "read/grammar.h"
#include "support/spelling.h"

static ptx_modifier modifier_of(ptxi_word word) {
    return word.length ? ptxi_find_modifier(word.text + 1, word.length - 1) : PTX_MODIFIER_NONE;
}

/* Those that a pointer parameter may point into. */
static bool is_memory(ptx_modifier space) {
    return space == PTX_GLOBAL || space == PTX_SHARED || space == PTX_LOCAL || space == PTX_CONST;
}

static bool is_space(ptx_modifier space) {
    return space == PTX_REG || space == PTX_PARAM || is_memory(space) || space == PTX_TEX;
}

bool ptxi_begins_variable(ptxi_word word) {
    return is_space(modifier_of(word)) || ptxi_word_is(word, ".align") ||
           ptxi_word_is(word, ".attribute");
}

static bool read_alignment(ptxi_reader *reader, uint32_t *align) {
    const char *from = reader->at;
    return ptxi_read_count(reader, align) &&
           (*align || PTXI_REFUSE(reader, ptxi_since(reader, from), PTXI_CODE_CONSTANT,
                                  "an alignment must be a power of two, and 0 is not"));
}

static bool read_unified(ptxi_reader *reader, ptx_variable *variable) {
    ptx_operand high;
    ptx_operand low;
    if (!ptxi_expect(reader, '(') || !ptxi_read_integer(reader, UINT64_MAX, &high) ||
        !ptxi_expect(reader, ',') || !ptxi_read_integer(reader, UINT64_MAX, &low))
        return false;
    uint64_t halves[] = {ptxi_bits_of(&high), ptxi_bits_of(&low)};
    variable->unified = ptxi_arena_copy(&reader->module->arena, halves, sizeof halves);
    return ptxi_got(reader, variable->unified) && ptxi_expect(reader, ')');
}

bool ptxi_read_attributes(ptxi_reader *reader, ptx_variable *variable) {
    if (!ptxi_expect(reader, '('))
        return false;
    do {
        if (ptxi_accept_word(reader, ".managed"))
            variable->is_managed = true;
        else if (!ptxi_accept_word(reader, ".unified"))
            return ptxi_expected(reader, ".managed or .unified");
        else if (!read_unified(reader, variable))
            return false;
    } while (ptxi_accept(reader, ','));
    return ptxi_expect(reader, ')');
}

/* Takes a state space, and the bank that may follow .const. */
static bool pass_space(ptxi_reader *reader, ptxi_word word, ptx_modifier space,
                       ptx_variable *variable) {
    ptxi_pass(reader, word);
    if (space != PTX_CONST || !ptxi_accept(reader, '['))
        return true;
    variable->has_bank = true;
    return ptxi_read_count(reader, &variable->bank) && ptxi_expect(reader, ']');
}

/* The state space, .align and .attribute, in any order. */
static bool read_storage(ptxi_reader *reader, ptx_variable *variable) {
    for (bool is_read = true; is_read;) {
        ptxi_word word = ptxi_peek_dotted(reader);
        ptx_modifier space = variable->space ? PTX_MODIFIER_NONE : modifier_of(word);
        if (is_space(space)) {
            variable->space = space;
            is_read = pass_space(reader, word, space, variable);
        } else if (ptxi_word_is(word, ".align")) {
            ptxi_pass(reader, word);
            is_read = read_alignment(reader, &variable->align);
        } else if (ptxi_word_is(word, ".attribute")) {
            ptxi_pass(reader, word);
            is_read = ptxi_read_attributes(reader, variable);
        } else {
            return variable->space ||
                   ptxi_expected(reader, "a state space, such as .reg, .param or .global");
        }
    }
    return false;
}

static bool refuse_type(ptxi_reader *reader, ptxi_word word) {
    unsigned bits = ptx_type_bits(modifier_of(word));
    if (bits) {
        (void)PTXI_REFUSE(reader, word, PTXI_CODE_SYNTAX,
                          "%.*s is a type for instructions, and no variable can have it",
                          PTXI_WORD(word));
        ptxi_help(&reader->report, "declare it .b%u", bits < 8 ? 8 : (bits + 7) / 8 * 8);
        return false;
    }
    ptxi_expected(reader, "a type, such as .b32");
    if (!word.length || !reader->report.latest)
        return false;
    ptxi_suggestion near = ptxi_suggestion_for(word.text + 1, word.length - 1);
    for (unsigned type = 1; ptxi_type_bit((ptx_modifier)type); type++)
        ptxi_suggest(&near, ptx_modifier_name((ptx_modifier)type));
    if (word.text[1] == 'v' && ptxi_is_digit(ptxi_byte(reader, word.text, 2)))
        ptxi_help(&reader->report, "a vector variable is .v2 or .v4");
    else if (near.best)
        ptxi_did_you_mean(&reader->report, ptxi_word_span(reader, word), ".", near.best);
    else if (modifier_of(word) || ptxi_begins_variable(word))
        ptxi_help(&reader->report, "the order is linkage, space, .align, .v2 or .v4, type, name");
    return false;
}

static bool read_type(ptxi_reader *reader, ptx_variable *variable) {
    ptxi_word word = ptxi_peek_dotted(reader);
    if (ptxi_word_is(word, ".v2") || ptxi_word_is(word, ".v4")) {
        variable->vector = (unsigned)(word.text[2] - '0');
        ptxi_pass(reader, word);
        word = ptxi_peek_dotted(reader);
    }
    variable->type = modifier_of(word);
    if (!ptxi_type_bit(variable->type))
        return refuse_type(reader, word);
    ptxi_pass(reader, word);
    return true;
}

static bool read_dimension(ptxi_reader *reader, bool is_first, ptx_operand *size) {
    *size = (ptx_operand){.bits = PTX_UNSIZED, .kind = PTX_OPERAND_INTEGER};
    if (ptxi_peek(reader) == ']' && !is_first)
        return ptxi_expected_with_help(reader, "a size", "only the first may be left out");
    if (ptxi_peek(reader) != ']' && !ptxi_read_integer(reader, PTX_UNSIZED - 1, size))
        return false;
    return ptxi_accept(reader, ']') ||
           ptxi_expected_with_help(reader, "']'", "a size is one integer, never an expression");
}

static bool read_dimensions(ptxi_reader *reader, size_t most, ptx_variable *variable) {
    while (reader->stack.count < most && ptxi_accept(reader, '[')) {
        ptx_operand size;
        if (!read_dimension(reader, reader->stack.count == 0, &size) || !ptxi_push(reader, &size))
            return false;
    }
    variable->rank = reader->stack.count;
    reader->stack.count = 0;
    if (!variable->rank)
        return true;
    uint64_t *sizes = ptxi_arena_take(&reader->module->arena, variable->rank * sizeof *sizes);
    for (size_t i = 0; sizes && i < variable->rank; i++)
        sizes[i] = ptxi_bits_of(&reader->stack.items[i]);
    variable->dimensions = sizes;
    return ptxi_got(reader, sizes);
}

static bool read_shape(ptxi_reader *reader, ptx_variable *variable) {
    if (ptxi_accept(reader, '<')) {
        variable->is_range = true;
        return ptxi_read_count(reader, &variable->range) && ptxi_expect(reader, '>');
    }
    if (!read_dimensions(reader, SIZE_MAX, variable))
        return false;
    if (!ptxi_accept(reader, '='))
        return true;
    ptx_operand *value = PTXI_NEW(&reader->module->arena, ptx_operand);
    variable->initializer = value;
    return ptxi_got(reader, value) && ptxi_read_initializer(reader, value);
}

static ptx_symbol *add_variable(ptxi_reader *reader, ptxi_word word, const ptx_variable *variable) {
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    ptx_symbol *symbol =
        ptxi_variable_new(reader->module, name, ptxi_place_of(reader, word.text), variable);
    return ptxi_add_declaration(reader, PTX_STATEMENT_VARIABLE, symbol) ? symbol : NULL;
}

static bool read_declarator(ptxi_reader *reader, ptx_variable variable) {
    ptxi_word word = ptxi_peek_name(reader);
    if (!word.length)
        return ptxi_expected(reader, "the variable's name");
    ptxi_pass(reader, word);
    if (!ptxi_check_name_end(reader, word) || !read_shape(reader, &variable))
        return false;
    char next = ptxi_peek(reader);
    if (next != ',' && next != ';' && next != '}' && !reader->newlines)
        return ptxi_expected(reader, "',' or ';'");
    ptx_symbol *symbol = add_variable(reader, word, &variable);
    return symbol && ptxi_declare(reader, symbol);
}

bool ptxi_read_variables(ptxi_reader *reader, ptx_linkage linkage) {
    ptx_variable variable = {.linkage = linkage};
    if (!read_storage(reader, &variable) || !read_type(reader, &variable) ||
        !read_declarator(reader, variable))
        return false;
    const char *start = reader->start;
    bool is_read = true;
    while (is_read && ptxi_accept(reader, ',')) {
        reader->start = reader->anchor = reader->at;
        reader->start_flags = PTXI_CONTINUED;
        is_read = read_declarator(reader, variable);
    }
    reader->start = start;
    return is_read && ptxi_end_statement(reader);
}

/* [.ptr [space]] [.align N] */
static bool read_pointee(ptxi_reader *reader, ptx_variable *variable) {
    variable->is_pointer = ptxi_accept_word(reader, ".ptr");
    ptxi_word word = ptxi_peek_dotted(reader);
    ptx_modifier space = variable->is_pointer ? modifier_of(word) : PTX_MODIFIER_NONE;
    if (is_memory(space) || space == PTX_TEXREF || space == PTX_SAMPLERREF ||
        space == PTX_SURFREF) {
        variable->pointee_space = space;
        if (!pass_space(reader, word, space, variable))
            return false;
    }
    return !ptxi_accept_word(reader, ".align") || read_alignment(reader, &variable->pointee_align);
}

bool ptxi_read_parameter(ptxi_reader *reader) {
    ptx_variable variable = {0};
    if (!read_storage(reader, &variable) || !read_type(reader, &variable) ||
        !read_pointee(reader, &variable))
        return false;
    ptxi_word word = ptxi_peek_name(reader);
    if (word.length)
        ptxi_pass(reader, word);
    else if (ptxi_accept_sink(reader))
        word.length = 1;
    else
        return ptxi_expected(reader, "the parameter's name");
    return ptxi_check_name_end(reader, word) && read_dimensions(reader, 1, &variable) &&
           add_variable(reader, word, &variable);
}
