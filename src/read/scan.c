/* Tokens: identifiers, dotted words and strings. */
#include "read/reader.h"

static ptxi_word up_to(const ptxi_reader *reader, const char *end) {
    return (ptxi_word){reader->at, (size_t)(end - reader->at)};
}

ptxi_word ptxi_peek_identifier(const ptxi_reader *reader) {
    char first = ptxi_peek(reader);
    bool needs_more = first == '%' || first == '_' || first == '$';
    if (!needs_more && !ptxi_is_letter(first))
        return up_to(reader, reader->at);
    const char *end = ptxi_skip_name_bytes(reader->at + 1, reader->end);
    return up_to(reader, needs_more && end == reader->at + 1 ? reader->at : end);
}

ptxi_word ptxi_peek_name(const ptxi_reader *reader) {
    ptxi_word word = ptxi_peek_identifier(reader);
    if (ptxi_word_is(word, "WARP_SZ") || ptxi_word_is(word, "function_name") ||
        ptxi_word_is(word, "inlined_at"))
        word.length = 0;
    return word;
}

const char *ptxi_skip_dotted(const ptxi_reader *reader, const char *at) {
    if (ptxi_byte(reader, at, 0) != '.' || !ptxi_is_name_byte(ptxi_byte(reader, at, 1)))
        return at;
    at = ptxi_skip_name_bytes(at + 1, reader->end);
    while (ptxi_byte(reader, at, 0) == ':' && ptxi_byte(reader, at, 1) == ':' &&
           ptxi_is_name_byte(ptxi_byte(reader, at, 2))) {
        at = ptxi_skip_name_bytes(at + 2, reader->end);
        /* A ratio, as in .sp::2:4. */
        if (ptxi_byte(reader, at, 0) == ':' && ptxi_is_digit(ptxi_byte(reader, at, 1)))
            at = ptxi_skip_name_bytes(at + 1, reader->end);
    }
    return at;
}

ptxi_word ptxi_peek_dotted(const ptxi_reader *reader) {
    return up_to(reader, ptxi_skip_dotted(reader, reader->at));
}

static const char *closing_quote(const ptxi_reader *reader) {
    return memchr(reader->at + 1, '"', (size_t)(reader->end - reader->at - 1));
}

ptxi_word ptxi_peek_token(const ptxi_reader *reader) {
    char first = ptxi_peek(reader);
    if (reader->at == reader->end)
        return up_to(reader, reader->at);
    if (ptxi_is_name_byte(first) || first == '%')
        return up_to(reader, ptxi_skip_name_bytes(reader->at + 1, reader->end));
    const char *end = ptxi_skip_dotted(reader, reader->at);
    if (first == '"' && closing_quote(reader))
        end = closing_quote(reader) + 1;
    return up_to(reader, end > reader->at ? end : end + 1);
}

bool ptxi_accept_word(ptxi_reader *reader, const char *text) {
    if (ptxi_peek(reader) != text[0])
        return false;
    ptxi_word token = ptxi_peek_token(reader);
    if (!ptxi_word_is(token, text))
        return false;
    ptxi_pass(reader, token);
    return true;
}

bool ptxi_accept_sink(ptxi_reader *reader) {
    return !ptxi_is_name_byte(ptxi_byte(reader, reader->at, 1)) && ptxi_accept(reader, '_');
}

bool ptxi_at_text(const ptxi_reader *reader, const char *text) {
    size_t length = strlen(text);
    return (size_t)(reader->end - reader->at) >= length && memcmp(reader->at, text, length) == 0;
}

bool ptxi_accept_text(ptxi_reader *reader, const char *text) {
    if (!ptxi_at_text(reader, text))
        return false;
    ptxi_advance(reader, reader->at + strlen(text));
    return true;
}

bool ptxi_keep_string(ptxi_reader *reader, ptxi_word word, ptx_operand *string) {
    for (size_t i = 0; i < word.length; i++)
        if (!word.text[i] || word.text[i] & 0x80)
            return ptxi_refuse_character(reader, word.text + i);
    *string =
        (ptx_operand){.string = ptxi_arena_string(&reader->module->arena, word.text, word.length),
                      .count = (uint32_t)word.length,
                      .kind = PTX_OPERAND_STRING};
    return ptxi_got(reader, string->string);
}

const char *ptxi_line_end(const ptxi_reader *reader, const char *at) {
    const char *newline = memchr(at, '\n', (size_t)(reader->end - at));
    return newline ? newline : reader->end;
}

bool ptxi_read_string(ptxi_reader *reader, ptx_operand *string) {
    const char *from = reader->at;
    if (ptxi_peek(reader) != '"')
        return ptxi_expected(reader, "a string in double quotes");
    const char *close = closing_quote(reader);
    if (!close)
        return PTXI_REFUSE(reader, ptxi_peek_token(reader), PTXI_CODE_SYNTAX,
                           "this string has no closing quote");
    if (!ptxi_keep_string(reader, (ptxi_word){from + 1, (size_t)(close - from - 1)}, string))
        return false;
    ptxi_advance(reader, close + 1);
    return ptxi_end_operand(reader, string, from);
}
