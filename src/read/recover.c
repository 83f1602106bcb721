/* Finding where to go on after a syntax error. The text that failed is passed again, token by
 * token, so that brackets are counted and what it meant to declare is not reported at every use. */
#include "isa/isa.h"
#include "read/grammar.h"

typedef struct skipper {
    ptxi_reader *reader;
    const char *failure; /* Nothing before this can be where to go on. */
    size_t braces;
    size_t brackets;
    char previous;
    bool declares; /* Whether a name here would be one that is declared. */
} skipper;

static skipper rewind_to(ptxi_reader *reader, const char *from, bool declares) {
    skipper skip = {.reader = reader, .failure = reader->at, .declares = declares};
    if (skip.failure == reader->start && from == reader->start && from < reader->end)
        skip.failure++;
    reader->at = from;
    reader->stack.count = 0;
    return skip;
}

static bool can_go_on(const skipper *skip) {
    return skip->reader->at < skip->reader->end && !skip->reader->stopped;
}

static void count_bracket(size_t *depth, char token, char open, char close) {
    if (token == open)
        ++*depth;
    else if (token == close && *depth)
        --*depth;
}

static void skip_token(skipper *skip) {
    ptxi_reader *reader = skip->reader;
    ptxi_word token = ptxi_peek_token(reader);
    bool is_declared = skip->declares && !skip->braces && !skip->brackets &&
                       skip->previous != '=' && ptxi_peek_name(reader).length;
    skip->previous = *token.text;
    count_bracket(&skip->braces, *token.text, '{', '}');
    count_bracket(&skip->brackets, *token.text, '[', ']');
    ptxi_pass(reader, token);
    if (is_declared)
        ptxi_declare_broken(reader, token, ptxi_peek(reader) == '<');
}

static bool at_line_after_failure(const skipper *skip) {
    return skip->reader->at >= skip->failure && skip->reader->newlines;
}

bool ptxi_at_instruction(const ptxi_reader *reader) {
    ptxi_word word = ptxi_peek_identifier(reader);
    char after = ptxi_byte(reader, word.text, word.length);
    if (!word.length)
        return after == '@';
    return after == ':' || (after == '.' && *word.text != '%') ||
           ptxi_find_opcode(word.text, word.length);
}

static bool looks_like_statement(const skipper *skip) {
    char first = ptxi_peek(skip->reader);
    if (first == '{')
        return skip->previous != ',' && skip->previous != '=' && !skip->braces;
    return first == '.' || ptxi_at_instruction(skip->reader);
}

static bool at_declaration(ptxi_reader *reader) {
    ptxi_word word = ptxi_peek_dotted(reader);
    ptx_directive directive = ptxi_find_directive(word.text, word.length);
    return word.length &&
           (!directive || (directive >= PTX_DIRECTIVE_B8 && directive <= PTX_DIRECTIVE_B64));
}

/* A label that failed, or that of a table that did. */
static void declare_label(skipper *skip) {
    ptxi_word label = ptxi_peek_name(skip->reader);
    const char *end = label.text + label.length;
    while (ptxi_skip_dotted(skip->reader, end) > end)
        end = ptxi_skip_dotted(skip->reader, end);
    if (label.length && ptxi_byte(skip->reader, end, 0) == ':')
        ptxi_declare_broken(skip->reader, label, false);
}

void ptxi_recover_in_body(ptxi_reader *reader) {
    skipper skip = rewind_to(reader, reader->start, false);
    skip.declares = at_declaration(reader);
    declare_label(&skip);
    while (can_go_on(&skip)) {
        char next = ptxi_peek(reader);
        bool is_past = reader->at >= skip.failure;
        /* A block after a guard, or a brace that ends the one around. */
        if (is_past && !skip.braces &&
            (next == '}' || (next == '{' && reader->at == skip.failure && *reader->start == '@')))
            return;
        if (at_line_after_failure(&skip) && looks_like_statement(&skip))
            return;
        skip_token(&skip);
        if (next == ';')
            return;
    }
}

/* Whether a statement that is usual at module scope begins here. One that is usual in a body is
 * more likely what is left of a function that a stray brace ended. */
static bool at_module_line(const ptxi_reader *reader) {
    static const char *const words[] = {".version", ".target", ".address_size", ".file",
                                        ".visible", ".extern", ".weak",         ".common",
                                        ".global",  ".const",  ".func",         ".alias"};
    ptxi_word word = ptxi_peek_dotted(reader);
    for (size_t i = 0; i < PTXI_COUNT(words); i++)
        if (ptxi_word_is(word, words[i]))
            return true;
    return ptxi_at_module_statement(reader) || ptxi_at_text(reader, "@@DWARF");
}

void ptxi_recover_in_module(ptxi_reader *reader) {
    skipper skip = rewind_to(reader, reader->start, false);
    bool is_dotted = ptxi_peek(reader) == '.';
    skip.declares = at_declaration(reader);
    while (can_go_on(&skip)) {
        if (at_line_after_failure(&skip) &&
            (skip.braces ? ptxi_at_module_statement(reader) : at_module_line(reader)))
            return;
        if (skip.previous == ';' && !skip.braces && is_dotted && ptxi_peek(reader) == '.')
            return;
        /* The parameters of something that was meant to be a function are not in this scope. */
        skip.declares &= ptxi_peek(reader) != '(' && ptxi_peek(reader) != ';';
        skip_token(&skip);
    }
}

void ptxi_recover_in_header(ptxi_reader *reader, const char *from) {
    skipper skip = rewind_to(reader, from, true);
    bool is_local = reader->function->symbol->owner != NULL;
    bool is_in_list = false;
    while (can_go_on(&skip)) {
        char next = ptxi_peek(reader);
        bool is_past = reader->at >= skip.failure;
        if (is_past && (next == '{' || next == '}' || (is_local && next == ';')))
            return;
        if (at_line_after_failure(&skip) && !is_in_list && at_module_line(reader))
            return;
        if (at_line_after_failure(&skip) && ptxi_at_module_statement(reader))
            return;
        is_in_list = next == '(' || (is_in_list && next != ')');
        skip_token(&skip);
    }
}

void ptxi_recover_in_section(ptxi_reader *reader) {
    skipper skip = rewind_to(reader, reader->start, false);
    while (can_go_on(&skip) && !at_line_after_failure(&skip) &&
           (ptxi_peek(reader) != '}' || skip.braces))
        skip_token(&skip);
}
