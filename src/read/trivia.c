/* What may stand between any two tokens: comments and line markers. Each becomes a statement, after
 * the one that it interrupts. */
#include "read/reader.h"

static ptx_statement *add_trivia(ptxi_reader *reader, ptx_statement_kind kind, size_t operands) {
    unsigned flags = reader->newlines > 1 ? PTXI_BLANK_BEFORE : 0;
    if (!reader->newlines && kind == PTX_STATEMENT_COMMENT)
        flags = PTXI_SAME_LINE;
    ptx_statement *statement = ptxi_statement_new(
        &reader->module->arena, kind, ptxi_place_of(reader, reader->at), flags, operands);
    if (ptxi_got(reader, statement))
        ptxi_append(&reader->trivia, statement);
    return statement;
}

/* ---- Comments ---- */

static void check_comment(ptxi_reader *reader, const char *end) {
    const char *at = reader->at;
    while (end - at >= PTXI_BYTE_LANES && !ptxi_lane_bits(ptxi_load_lanes(at) < 1))
        at += PTXI_BYTE_LANES;
    for (; at < end; at++) {
        if (!*at) {
            ptxi_refuse_character(reader, at);
            return;
        }
        if (*at & 0x80 && !reader->has_noted_comment) {
            reader->has_noted_comment = true;
            ptxi_diagnose(&reader->report, PTX_SEVERITY_NOTE,
                          ptxi_word_span(reader, (ptxi_word){at, 1}), PTXI_CODE_NON_ASCII_COMMENT,
                          "this comment is not ASCII, which ptxas 12.9 refuses");
        }
    }
}

static void check_line_ends(ptxi_reader *reader, const char *end) {
    const char *stray = memchr(reader->at, '\r', (size_t)(end - reader->at));
    if (!stray)
        return;
    ptxi_warning(&reader->report, ptxi_word_span(reader, (ptxi_word){stray, 1}),
                 PTXI_CODE_BAD_CHARACTER,
                 "a carriage return alone does not end a line, so this comment runs on");
    ptxi_help(&reader->report, "save the file with LF or CRLF line ends");
}

static void drop_carriage_returns(char *text) {
    char *kept = text;
    for (const char *at = text; *at; at++) {
        while (*at == '\n' && kept[-1] == '\r')
            kept--;
        *kept++ = *at;
    }
    *kept = '\0';
}

static void keep_comment(ptxi_reader *reader, const char *end) {
    check_comment(reader, end);
    while (ptxi_is_space(end[-1]))
        end--;
    if (reader->at[1] == '/')
        check_line_ends(reader, end);
    if (reader->is_for_verdict)
        return;
    char *text = ptxi_arena_string(&reader->module->arena, reader->at, (size_t)(end - reader->at));
    ptx_statement *statement =
        ptxi_got(reader, text) ? add_trivia(reader, PTX_STATEMENT_COMMENT, 0) : NULL;
    if (!statement)
        return;
    if (text[1] == '*')
        drop_carriage_returns(text);
    statement->comment = text;
}

static const char *block_comment_end(const ptxi_reader *reader) {
    for (const char *at = reader->at + 2; reader->end - at >= 2; at++)
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
    return NULL;
}

static const char *read_comment(ptxi_reader *reader, bool is_new) {
    bool is_line = reader->at[1] == '/';
    const char *end = is_line ? ptxi_line_end(reader, reader->at) : block_comment_end(reader);
    if (!end) {
        (void)PTXI_REFUSE(reader, ((ptxi_word){reader->at, 2}), PTXI_CODE_SYNTAX,
                          "this comment has no closing */");
        ptxi_abandon(reader);
        return reader->end;
    }
    if (is_new)
        keep_comment(reader, end);
    return end;
}

/* ---- Lines that begin with # ---- */

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end && ptxi_is_blank(*at))
        at++;
    return at;
}

static ptxi_word directive_word(const ptxi_reader *reader, const char *end) {
    const char *text = skip_blanks(reader->at + 1, end);
    size_t length = 0;
    while (text + length < end && ptxi_is_letter(text[length]))
        length++;
    return (ptxi_word){text, length};
}

/* `7 "a.cu"`, and then any of cpp's numeric flags. */
static bool scan_marker(const char *at, const char *end, uint32_t *line, ptxi_word *file) {
    const char *digits = skip_blanks(at, end);
    for (at = digits; at < end && ptxi_is_digit(*at); at++)
        *line = *line * 10 + (uint32_t)(*at - '0');
    const char *quote = skip_blanks(at, end);
    if (at == digits || quote == at || quote == end || *quote != '"')
        return false;
    at = memchr(quote + 1, '"', (size_t)(end - quote - 1));
    if (!at)
        return false;
    *file = (ptxi_word){quote + 1, (size_t)(at - quote - 1)};
    for (at++; at < end; at++)
        if (!ptxi_is_digit(*at) && !ptxi_is_blank(*at) && *at != '\r')
            return false;
    return true;
}

static void keep_marker(ptxi_reader *reader, const char *end, uint32_t line, ptxi_word file) {
    ptx_operand name;
    ptx_statement *statement = ptxi_keep_string(reader, file, &name)
                                   ? add_trivia(reader, PTX_STATEMENT_DIRECTIVE, 2)
                                   : NULL;
    if (!statement)
        return;
    statement->directive = PTX_DIRECTIVE_LINE;
    ptxi_operands(statement)[0] = (ptx_operand){.bits = line, .kind = PTX_OPERAND_INTEGER};
    ptxi_operands(statement)[1] = name;
    ptxi_marker marker = {name.string, (uint32_t)(end - reader->text + 1), line};
    if (!reader->snippet)
        (void)PTXI_READER_PUSH(reader, &reader->module->source.markers, marker);
}

/* After one of these, the text means something else than it says. */
static bool changes_the_text(ptxi_word word) {
    static const char *const words[] = {"define", "include", "if", "ifdef", "ifndef"};
    for (size_t i = 0; i < PTXI_COUNT(words); i++)
        if (ptxi_word_is(word, words[i]))
            return true;
    return false;
}

static void refuse_directive(ptxi_reader *reader, ptxi_word word, bool is_marker) {
    ptxi_word whole = {reader->at, (size_t)(word.text + word.length - reader->at)};
    if (is_marker) {
        (void)PTXI_REFUSE(reader, whole, PTXI_CODE_SYNTAX,
                          "a line marker takes a number and a quoted file name, and nothing else");
        ptxi_help(&reader->report, "write it as #line 7 \"kernel.cu\"");
        return;
    }
    (void)PTXI_REFUSE(reader, whole, PTXI_CODE_PREPROCESSOR,
                      "'%.*s' is for the C preprocessor, which ptxas does not run",
                      PTXI_WORD(whole));
    ptxi_help(&reader->report, "run cpp on the file first; a comment begins with //");
    if (changes_the_text(word))
        ptxi_abandon(reader);
}

static const char *read_hash_line(ptxi_reader *reader, bool is_new) {
    const char *end = ptxi_line_end(reader, reader->at);
    if (!is_new)
        return end;
    ptxi_word word = directive_word(reader, end);
    bool is_marker = ptxi_word_is(word, "line") || ptxi_is_digit(ptxi_byte(reader, word.text, 0));
    uint32_t line = 0;
    ptxi_word file = {0};
    if (is_marker && scan_marker(word.text + word.length, end, &line, &file))
        keep_marker(reader, end, line, file);
    else
        refuse_directive(reader, word, is_marker);
    return end;
}

void ptxi_skip_trivia(ptxi_reader *reader) {
    for (;;) {
        for (; ptxi_is_space(ptxi_peek(reader)); reader->at++)
            reader->newlines += *reader->at == '\n';
        char first = ptxi_peek(reader);
        char second = ptxi_byte(reader, reader->at, 1);
        bool is_new = reader->at >= reader->trivia_end && !reader->stopped;
        if (first == '/' && (second == '/' || second == '*'))
            reader->at = read_comment(reader, is_new);
        else if (first == '#')
            reader->at = read_hash_line(reader, is_new);
        else
            return;
        if (is_new)
            reader->trivia_end = reader->at;
        reader->newlines = 0;
    }
}
