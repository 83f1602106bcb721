/* The loops over statements: those of a module, and those of a function's body. */
#include "read/grammar.h"
#include "support/spelling.h"

static const char *const declaring_words[] = {".entry",  ".func",   ".reg",
                                              ".param",  ".global", ".const",
                                              ".shared", ".local",  ".callprototype"};

static ptx_linkage linkage_of(ptxi_word word) {
    for (ptx_linkage linkage = PTX_LINKAGE_EXTERN; linkage <= PTX_LINKAGE_COMMON; linkage++)
        if (ptxi_word_is(word, ptxi_linkage_name(linkage)))
            return linkage;
    return PTX_LINKAGE_INTERNAL;
}

static ptxi_word word_after(const ptxi_reader *reader, ptxi_word word) {
    const char *at = word.text + word.length;
    while (ptxi_is_blank(ptxi_byte(reader, at, 0)))
        at++;
    return (ptxi_word){at, (size_t)(ptxi_skip_dotted(reader, at) - at)};
}

/* Whether what follows a .func goes on to a body, and so is no mere declaration. */
static bool is_definition(const ptxi_reader *reader, ptxi_word func) {
    ptxi_reader ahead = ptxi_lookahead(reader);
    ptxi_word token = func;
    do {
        ptxi_pass(&ahead, token);
        token = ptxi_peek_token(&ahead);
    } while (token.length && !strchr(";{}", *token.text) && !ptxi_word_is(token, ".func"));
    return ptxi_peek(&ahead) == '{';
}

bool ptxi_at_module_statement(const ptxi_reader *reader) {
    ptxi_word word = ptxi_peek_dotted(reader);
    if (linkage_of(word))
        word = word_after(reader, word);
    return ptxi_word_is(word, ".entry") || ptxi_word_is(word, ".section") ||
           (ptxi_word_is(word, ".func") && is_definition(reader, word));
}

static void suggest_directive(ptxi_reader *reader, ptxi_word word) {
    ptxi_suggestion near = ptxi_suggestion_for(word.text, word.length);
    for (size_t i = 0; i < PTXI_COUNT(declaring_words); i++)
        ptxi_suggest(&near, declaring_words[i]);
    for (ptx_linkage linkage = PTX_LINKAGE_EXTERN; linkage <= PTX_LINKAGE_COMMON; linkage++)
        ptxi_suggest(&near, ptxi_linkage_name(linkage));
    for (unsigned directive = 1; ptx_directive_name((ptx_directive)directive); directive++)
        ptxi_suggest(&near, ptx_directive_name((ptx_directive)directive));
    if (near.best && !ptxi_word_is(word, near.best))
        ptxi_did_you_mean(&reader->report, ptxi_word_span(reader, word), "", near.best);
}

/* Where a directive belongs, for one that was found elsewhere. */
static const char *place_for(ptxi_word word, ptx_directive directive) {
    unsigned contexts = ptxi_directive_info_of(directive)->contexts;
    if (ptxi_is_function_directive(directive))
        return "between a function's parameters and its body";
    if (ptxi_is_target_list(directive) || ptxi_word_is(word, ".callprototype"))
        return "after a label, in a function's body";
    if (contexts == PTXI_IN_BODY)
        return "in a function's body";
    if (contexts == PTXI_IN_SECTION)
        return "after a state space, or in a .section";
    return directive || ptxi_word_is(word, ".entry") ? "outside functions" : NULL;
}

static bool refuse_directive(ptxi_reader *reader, ptxi_word word, const char *expected) {
    const char *place = place_for(word, ptxi_find_directive(word.text, word.length));
    if (place)
        return PTXI_REFUSE(reader, word, PTXI_CODE_SYNTAX, "%.*s belongs %s", PTXI_WORD(word),
                           place);
    ptxi_expected(reader, expected);
    if (word.length && reader->report.latest)
        suggest_directive(reader, word);
    return false;
}

static bool read_declaration(ptxi_reader *reader, ptxi_word word) {
    ptxi_word first = word;
    ptx_linkage linkage = linkage_of(word);
    if (linkage) {
        ptxi_pass(reader, word);
        word = ptxi_peek_dotted(reader);
    }
    bool is_entry = ptxi_word_is(word, ".entry") && !reader->function;
    if (is_entry || ptxi_word_is(word, ".func")) {
        if (linkage == PTX_LINKAGE_COMMON)
            (void)PTXI_REFUSE(reader, first, PTXI_CODE_SYNTAX, "only a variable can be .common");
        ptxi_pass(reader, word);
        return ptxi_read_function(reader, is_entry ? PTX_FUNCTION_ENTRY : PTX_FUNCTION_FUNC,
                                  linkage);
    }
    if (!ptxi_begins_variable(word))
        return refuse_directive(reader, word,
                                linkage            ? ".entry, .func or a state space"
                                : reader->function ? "a statement"
                                                   : "a directive or a declaration");
    if (linkage && reader->function) {
        (void)PTXI_REFUSE(reader, first, PTXI_CODE_SYNTAX,
                          "a variable in a function cannot be %.*s", PTXI_WORD(first));
        ptxi_help(&reader->report, "declare it outside the function");
        linkage = PTX_LINKAGE_INTERNAL;
    }
    return ptxi_read_variables(reader, linkage);
}

static bool read_address_size(ptxi_reader *reader) {
    return ptxi_read_counts(reader, PTX_DIRECTIVE_ADDRESS_SIZE);
}

typedef bool directive_reader(ptxi_reader *reader);

/* NULL for a directive that cannot begin a statement here. */
static directive_reader *reader_for(ptx_directive directive, bool is_in_body) {
    static directive_reader *const readers[PTXI_DIRECTIVE_LIMIT] = {
        [PTX_DIRECTIVE_VERSION] = ptxi_read_version,
        [PTX_DIRECTIVE_TARGET] = ptxi_read_target,
        [PTX_DIRECTIVE_ADDRESS_SIZE] = read_address_size,
        [PTX_DIRECTIVE_PRAGMA] = ptxi_read_pragma,
        [PTX_DIRECTIVE_ALIAS] = ptxi_read_alias,
        [PTX_DIRECTIVE_FILE] = ptxi_read_file,
        [PTX_DIRECTIVE_LOC] = ptxi_read_loc,
        [PTX_DIRECTIVE_SECTION] = ptxi_read_section,
        [PTX_DIRECTIVE_LOC_INTERMEDIATE] = ptxi_read_loc_intermediate,
        [PTX_DIRECTIVE_INTERMEDIATE_SOURCE] = ptxi_read_intermediate_source,
        [PTX_DIRECTIVE_METADATA_SECTION] = ptxi_read_metadata};
    unsigned here = is_in_body ? PTXI_IN_BODY : PTXI_IN_MODULE;
    return ptxi_directive_info_of(directive)->contexts & here ? readers[directive] : NULL;
}

static bool read_dotted(ptxi_reader *reader) {
    ptxi_word word = ptxi_peek_dotted(reader);
    if (ptxi_word_is(word, ".reg") || ptxi_word_is(word, ".param"))
        return ptxi_read_variables(reader, PTX_LINKAGE_INTERNAL);
    ptx_directive directive = ptxi_word_is(word, ".loc")
                                  ? PTX_DIRECTIVE_LOC
                                  : ptxi_find_directive(word.text, word.length);
    directive_reader *read = reader_for(directive, reader->function != NULL);
    if (!read)
        return read_declaration(reader, word);
    ptxi_pass(reader, word);
    return read(reader);
}

/* Reports and passes a semicolon or a closing brace. */
static bool refuse_stray(ptxi_reader *reader) {
    ptxi_word stray = ptxi_peek_token(reader);
    (void)PTXI_REFUSE(reader, stray, PTXI_CODE_SYNTAX, "this '%c' ends nothing", *stray.text);
    if (*stray.text == ';')
        ptxi_help(&reader->report, "remove it: blocks, labels, .target, .file and .loc take none");
    ptxi_pass(reader, stray);
    return true;
}

static bool read_module_statement(ptxi_reader *reader) {
    switch (ptxi_peek(reader)) {
    case '.':
        return read_dotted(reader);
    case ';':
    case '}':
        return refuse_stray(reader);
    default:
        if (ptxi_accept_text(reader, "@@DWARF"))
            return ptxi_read_dwarf(reader);
        return ptxi_expected_with_help(reader, "a directive or a declaration",
                                       ptxi_at_instruction(reader)
                                           ? "instructions and labels belong in a function's body"
                                           : NULL);
    }
}

void ptxi_read_module_statements(ptxi_reader *reader) {
    for (ptxi_begin_statement(reader); reader->at < reader->end && !reader->stopped;
         ptxi_begin_statement(reader)) {
        if (!read_module_statement(reader))
            ptxi_recover_in_module(reader);
        ptxi_settle_forwards(reader, NULL);
    }
    ptxi_settle_debug_names(reader);
}

/* ---- Bodies. Blocks are counted, not recursed into. ---- */

static void open_block(ptxi_reader *reader, size_t *depth) {
    if (*depth == PTX_MAX_NESTING) {
        ptxi_refuse_nesting(reader, "blocks", PTX_MAX_NESTING);
    } else if ((reader->is_for_verdict || ptxi_add_statement(reader, PTX_STATEMENT_OPEN)) &&
               ptxi_enter_block(reader)) {
        ++*depth;
        ptxi_accept(reader, '{');
    }
}

static void close_block(ptxi_reader *reader, size_t *depth) {
    if (!reader->is_for_verdict)
        ptxi_add_statement(reader, PTX_STATEMENT_CLOSE);
    ptxi_close_scope(&reader->scopes);
    --*depth;
}

static void refuse_unclosed(ptxi_reader *reader) {
    ptxi_expected(reader, reader->snippet ? "'}'" : "'}' to end the function");
    if (!reader->snippet)
        ptxi_note(&reader->report, ptxi_symbol_span(reader->function->symbol), "it begins here");
}

/* Says whether the body goes on. */
static bool read_in_body(ptxi_reader *reader, size_t *depth) {
    ptxi_begin_statement(reader);
    char first = ptxi_peek(reader);
    bool is_read = true;
    if (reader->at == reader->end ||
        (first == '.' && !reader->snippet && ptxi_at_module_statement(reader))) {
        if (*depth || !reader->snippet)
            refuse_unclosed(reader);
        return false;
    }
    if (first == '{') {
        open_block(reader, depth);
    } else if (first == '}' && (*depth || !reader->snippet)) {
        ptxi_accept(reader, '}');
        if (!*depth)
            return false;
        close_block(reader, depth);
    } else if (first == '.') {
        is_read = read_dotted(reader);
    } else if (first == ';' || first == '}') {
        refuse_stray(reader);
    } else {
        is_read = ptxi_read_instructions(reader);
    }
    if (!is_read)
        ptxi_recover_in_body(reader);
    return true;
}

void ptxi_read_body(ptxi_reader *reader) {
    size_t depth = 0;
    while (!reader->stopped && read_in_body(reader, &depth))
        continue;
    /* Every pass may count on braces that match. */
    while (depth)
        close_block(reader, &depth);
}
