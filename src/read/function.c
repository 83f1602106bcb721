/* Entries, funcs and call prototypes. */
#include "read/grammar.h"

/* Begins a statement of the header. Line markers go before the function, since these lists hold
 * only declarations and comments. */
static void begin_in_header(ptxi_reader *reader, ptx_function *function, ptxi_list *list) {
    for (ptx_statement *statement; (statement = reader->trivia.end.next)->kind;) {
        bool is_comment = statement->kind == PTX_STATEMENT_COMMENT;
        ptxi_unlink(statement);
        ptxi_insert_before(is_comment ? &list->end : function->symbol->statement, statement);
    }
    reader->position = &list->end;
    reader->start = reader->anchor = reader->at;
    reader->start_flags = 0;
}

/* A list in parentheses, if there is one. */
static bool read_parameters(ptxi_reader *reader, ptx_function *function, ptxi_list *list) {
    if (!ptxi_accept(reader, '(') || ptxi_accept(reader, ')'))
        return true;
    do {
        begin_in_header(reader, function, list);
        if (!ptxi_read_parameter(reader))
            return false;
    } while (ptxi_accept(reader, ','));
    if (ptxi_peek(reader) != ')')
        return ptxi_expected(reader, "',' or ')'");
    begin_in_header(reader, function, list);
    return ptxi_accept(reader, ')');
}

static bool check_directive(ptxi_reader *reader, const ptx_function *function, ptxi_word word,
                            ptx_directive directive, bool is_first) {
    unsigned contexts = ptxi_directive_info_of(directive)->contexts;
    if (!(contexts & ptxi_context_on(function)))
        return PTXI_REFUSE(reader, word, PTXI_CODE_SYNTAX, "only %s takes %.*s",
                           contexts == PTXI_ON_ENTRY ? "an .entry" : "a .func", PTXI_WORD(word));
    return directive != PTX_DIRECTIVE_NORETURN || is_first ||
           PTXI_REFUSE(reader, word, PTXI_CODE_SYNTAX,
                       ".noreturn stands once, straight after the parameters");
}

static bool read_operands(ptxi_reader *reader, ptx_directive directive) {
    if (directive == PTX_DIRECTIVE_PRAGMA)
        return ptxi_read_pragma(reader);
    if (directive == PTX_DIRECTIVE_LANGUAGE)
        return ptxi_read_language(reader);
    return ptxi_read_counts(reader, directive);
}

static bool read_directives(ptxi_reader *reader, ptx_function *function) {
    for (bool is_first = true;; is_first = false) {
        ptxi_word word = ptxi_peek_dotted(reader);
        ptx_directive directive = ptxi_find_directive(word.text, word.length);
        bool is_pragma = directive == PTX_DIRECTIVE_PRAGMA && function->kind == PTX_FUNCTION_ENTRY;
        if (!is_pragma && !ptxi_is_function_directive(directive))
            return true;
        if (!is_pragma && !check_directive(reader, function, word, directive, is_first))
            return false;
        begin_in_header(reader, function, &function->directives);
        ptxi_pass(reader, word);
        if (!read_operands(reader, directive))
            return false;
        if (directive == PTX_DIRECTIVE_LANGUAGE && function->kind == PTX_FUNCTION_FUNC)
            return ptxi_peek(reader) == '{' ||
                   ptxi_expected(reader, "the func's body after .language");
    }
}

static bool read_function_attributes(ptxi_reader *reader, ptx_function *function) {
    const char *from = reader->at;
    ptx_variable attributes = {0};
    if (!ptxi_accept_word(reader, ".attribute"))
        return true;
    if (!ptxi_read_attributes(reader, &attributes))
        return false;
    function->unified = attributes.unified;
    return !attributes.is_managed || PTXI_REFUSE(reader, ptxi_since(reader, from), PTXI_CODE_SYNTAX,
                                                 "only a variable can be .managed");
}

static bool read_name(ptxi_reader *reader, ptx_function *function) {
    if (function->kind == PTX_FUNCTION_PROTOTYPE)
        return ptxi_accept_sink(reader) || ptxi_expected(reader, "'_', in place of a name");
    ptxi_word word = ptxi_peek_name(reader);
    if (!word.length)
        return ptxi_expected(reader, "the function's name");
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    if (!ptxi_got(reader, name))
        return false;
    function->symbol->name = name;
    function->symbol->place = ptxi_place_of(reader, word.text);
    if (!function->symbol->owner)
        reader->report.function = function;
    ptxi_pass(reader, word);
    return ptxi_check_name_end(reader, word);
}

/* ptxas needs no semicolon after the declaration of a func. */
static bool check_header_end(ptxi_reader *reader, const ptx_function *function) {
    char next = ptxi_peek(reader);
    bool is_local = function->symbol->owner != NULL;
    if (function->kind == PTX_FUNCTION_PROTOTYPE)
        return next == ';' || ptxi_expected(reader, "';'");
    if (next == '{')
        return !is_local ||
               ptxi_expected_with_help(reader, "';'", "functions cannot be defined in others");
    if (function->kind == PTX_FUNCTION_ENTRY && ptxi_list_first(&function->directives))
        return ptxi_expected(reader, "the entry's body");
    bool may_end_here = is_local || next == '.' || reader->at == reader->end;
    return next == ';' || (function->kind == PTX_FUNCTION_FUNC && may_end_here) ||
           ptxi_expected(reader, "'{' or ';'");
}

static bool read_header(ptxi_reader *reader, ptx_function *function) {
    if (function->kind == PTX_FUNCTION_FUNC && !read_function_attributes(reader, function))
        return false;
    if (function->kind != PTX_FUNCTION_ENTRY &&
        !read_parameters(reader, function, &function->results))
        return false;
    return read_name(reader, function) &&
           read_parameters(reader, function, &function->parameters) &&
           read_directives(reader, function) && check_header_end(reader, function);
}

static bool is_named(const ptx_symbol *symbol) {
    return strcmp(ptxi_name_of(symbol), "_") != 0;
}

static void declare_all(ptxi_reader *reader, const ptxi_list *list) {
    PTXI_EACH_STATEMENT (statement, list)
        if (statement->kind == PTX_STATEMENT_VARIABLE && is_named(statement->symbol))
            ptxi_declare(reader, statement->symbol);
}

static void read_body_or_end(ptxi_reader *reader, ptx_function *function) {
    function->has_body = ptxi_peek(reader) == '{' && !function->symbol->owner;
    if (!function->has_body) {
        ptxi_accept(reader, ';');
        function->end = ptxi_place_of(reader, reader->token_end - 1);
        return;
    }
    begin_in_header(reader, function, &function->directives);
    reader->position = &function->body.end;
    ptxi_accept(reader, '{');
    ptxi_read_body(reader);
    function->end = ptxi_place_of(reader, reader->token_end - 1);
    ptxi_settle_forwards(reader, &function->body);
}

/* Parameters share the scope of the body. The function's own name is in the one outside. */
static void read_in_scope(ptxi_reader *reader, ptx_function *function) {
    const char *from = reader->at;
    reader->function = function;
    bool is_sound = read_header(reader, function);
    reader->function = function->symbol->owner;
    if (!is_sound)
        function->symbol->flags |= PTXI_BROKEN;
    if (is_named(function->symbol))
        ptxi_declare(reader, function->symbol);
    if (!ptxi_enter_block(reader))
        return;
    reader->function = function;
    if (function->kind != PTX_FUNCTION_PROTOTYPE) {
        declare_all(reader, &function->results);
        declare_all(reader, &function->parameters);
    }
    if (!is_sound)
        ptxi_recover_in_header(reader, from);
    read_body_or_end(reader, function);
    ptxi_close_scope(&reader->scopes);
}

static bool read_any(ptxi_reader *reader, ptx_function_kind kind, ptx_linkage linkage,
                     ptxi_name *name) {
    ptx_symbol *symbol =
        ptxi_function_new(reader->module, name, ptxi_place_of(reader, reader->start), kind);
    if (!ptxi_add_declaration(reader, PTX_STATEMENT_FUNCTION, symbol))
        return false;
    symbol->function->linkage = linkage;
    ptx_statement *position = reader->position;
    read_in_scope(reader, symbol->function);
    reader->position = position;
    reader->function = symbol->owner;
    reader->report.function = symbol->owner;
    if (kind == PTX_FUNCTION_FUNC && !reader->snippet)
        symbol->owner = NULL;
    return true;
}

bool ptxi_read_function(ptxi_reader *reader, ptx_function_kind kind, ptx_linkage linkage) {
    /* Its name comes after its results. */
    return read_any(reader, kind, linkage, ptxi_intern(reader->module, "_", 1));
}

bool ptxi_read_call_prototype(ptxi_reader *reader, ptxi_word label) {
    return read_any(reader, PTX_FUNCTION_PROTOTYPE, PTX_LINKAGE_INTERNAL,
                    ptxi_intern(reader->module, label.text, label.length));
}
