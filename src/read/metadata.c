/* .metadata_section, which describes the events of trace.mark to a tool. */
#include "read/grammar.h"

/* Pushes the next word if it is a keyword from `first` to `last`, and says whether it was. */
static bool push_keyword(ptxi_reader *reader, ptx_keyword first, ptx_keyword last) {
    ptxi_word word = ptxi_peek_dotted(reader);
    ptx_operand keyword = {.bits = ptxi_find_keyword(word.text, word.length),
                           .kind = PTX_OPERAND_KEYWORD};
    if (keyword.bits < first || keyword.bits > last)
        return false;
    ptxi_pass(reader, word);
    return ptxi_end_operand(reader, &keyword, word.text) && ptxi_push(reader, &keyword);
}

static bool push_string(ptxi_reader *reader) {
    ptx_operand string;
    return ptxi_read_string(reader, &string) && ptxi_push(reader, &string);
}

static bool push_value(ptxi_reader *reader) {
    if (push_keyword(reader, PTX_KEYWORD_METADATA_INDEX, PTX_KEYWORD_METADATA_INDEX) ||
        push_keyword(reader, PTX_KEYWORD_B8, PTX_KEYWORD_B64))
        return ptxi_push_integer(reader, UINT32_MAX);
    if (push_keyword(reader, PTX_KEYWORD_METADATA_LABEL, PTX_KEYWORD_METADATA_LABEL) ||
        ptxi_peek(reader) == '"')
        return push_string(reader);
    return ptxi_expected(reader, "a string, .b32, .metadata_index or .metadata_label");
}

/* .metadata 4 { "name", VALUE, ... } */
static bool push_element(ptxi_reader *reader) {
    if (!push_keyword(reader, PTX_KEYWORD_METADATA, PTX_KEYWORD_METADATA))
        return ptxi_expected(reader, ".metadata");
    bool is_read = ptxi_push_integer(reader, UINT32_MAX) && ptxi_expect(reader, '{') &&
                   push_string(reader) && ptxi_expect(reader, ',') && push_value(reader);
    while (is_read && ptxi_accept(reader, ','))
        is_read = push_value(reader);
    return is_read && ptxi_expect(reader, '}');
}

bool ptxi_read_metadata(ptxi_reader *reader) {
    bool is_read = ptxi_expect(reader, '{');
    if (is_read && push_keyword(reader, PTX_KEYWORD_METADATA_DOMAIN, PTX_KEYWORD_METADATA_DOMAIN))
        is_read = ptxi_push_integer(reader, UINT32_MAX);
    while (is_read && !ptxi_accept(reader, '}'))
        is_read = push_element(reader);
    return is_read && ptxi_add_directive(reader, PTX_DIRECTIVE_METADATA_SECTION);
}
