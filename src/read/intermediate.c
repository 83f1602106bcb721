/* .nv_intermediate_source_section, which embeds text in another language. */
#include "read/grammar.h"

static const char source_begin[] = ".source_begin";

static bool expect_text(ptxi_reader *reader, const char *text) {
    return ptxi_accept_text(reader, text) || ptxi_expected(reader, text);
}

/* Whether the line from `at` holds a word and nothing else. */
static bool is_line_of(const ptxi_reader *reader, const char *at, const char *word) {
    const char *end = ptxi_line_end(reader, at);
    while (at < end && ptxi_is_blank(*at))
        at++;
    while (at < end && ptxi_is_space(end[-1]))
        end--;
    return ptxi_word_is((ptxi_word){at, (size_t)(end - at)}, word);
}

/* The lines between that of .source_begin and that of .source_end. There is at least one. */
static bool push_source(ptxi_reader *reader) {
    const char *newline = ptxi_line_end(reader, reader->at);
    if (!is_line_of(reader, reader->at, source_begin) || newline == reader->end)
        return ptxi_expected(reader, ".source_begin, at the end of a line");
    const char *end = ptxi_line_end(reader, newline + 1);
    while (end < reader->end && !is_line_of(reader, end + 1, ".source_end"))
        end = ptxi_line_end(reader, end + 1);
    if (end == reader->end)
        return PTXI_REFUSE(reader, ptxi_peek_token(reader), PTXI_CODE_SYNTAX,
                           "this source has no .source_end, on a line of its own");
    ptx_operand source;
    if (!ptxi_keep_string(reader, (ptxi_word){newline + 1, (size_t)(end - newline - 1)}, &source))
        return false;
    ptxi_advance(reader, ptxi_line_end(reader, end + 1));
    return ptxi_push(reader, &source);
}

static bool push_code_block(ptxi_reader *reader) {
    ptx_operand name;
    return expect_text(reader, ".code_block") && ptxi_expect(reader, '{') &&
           expect_text(reader, ".ir_name:") && ptxi_read_string(reader, &name) &&
           ptxi_push(reader, &name) && expect_text(reader, ".sourceFileName:") &&
           ptxi_push_integer(reader, UINT32_MAX) && push_source(reader) && ptxi_expect(reader, '}');
}

bool ptxi_read_intermediate_source(ptxi_reader *reader) {
    bool is_read = ptxi_expect(reader, '{');
    while (is_read && !ptxi_accept(reader, '}'))
        is_read = push_code_block(reader);
    /* Recovery would take the embedded text for PTX. */
    if (!is_read)
        ptxi_abandon(reader);
    return is_read && ptxi_add_directive(reader, PTX_DIRECTIVE_INTERMEDIATE_SOURCE);
}
