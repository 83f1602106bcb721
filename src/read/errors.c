/* Reporting syntax errors. */
#include "read/reader.h"

enum {
    LONGEST_SUGGESTION = 100
};

void ptxi_abandon(ptxi_reader *reader) {
    reader->stopped = true;
    if (!reader->snippet)
        reader->module->is_abandoned = true;
}

/* What a later ISA added cannot be told from a mistake, so the first error says that it may be. */
static void blame_newer_version(ptxi_reader *reader, ptxi_word where) {
    ptx_isa_version version = ptx_module_version(reader->module);
    ptx_isa_version newest = ptx_isa_newest_version();
    const ptx_function *function = reader->report.function;
    reader->report.function = NULL;
    ptxi_error(&reader->report, reader->newer_version, PTXI_CODE_NEWER_SYNTAX,
               "PTX ISA %u.%u is newer than %u.%u, the newest that libptx knows",
               PTX_ISA_MAJOR(version), PTX_ISA_MINOR(version), PTX_ISA_MAJOR(newest),
               PTX_ISA_MINOR(newest));
    ptxi_note(&reader->report, ptxi_word_span(reader, where), "this could not be read");
    ptxi_help(&reader->report,
              "if that is no mistake, use a newer libptx, or have the compiler emit .version %u.%u",
              PTX_ISA_MAJOR(newest), PTX_ISA_MINOR(newest));
    reader->report.function = function;
    reader->newer_version.place = 0;
}

bool ptxi_admit_error(ptxi_reader *reader, ptxi_word where) {
    if (!reader->snippet) {
        reader->module->has_syntax_errors = true;
        if (reader->function)
            reader->function->is_damaged = true;
    }
    if (!reader->stopped && ptxi_refuse_pasted(reader, where))
        ptxi_abandon(reader);
    if (!reader->stopped && reader->newer_version.place)
        blame_newer_version(reader, where);
    reader->report.latest = NULL;
    /* What made a name illegal is reported where it is declared, and not again at each use. */
    return !reader->stopped && where.text != reader->broken_name_end;
}

bool ptxi_refuse_character(ptxi_reader *reader, const char *at) {
    ptxi_word character = {at, 1};
    unsigned byte = (unsigned char)*at;
    while (byte >= 0xC0 && character.length < 4 &&
           (ptxi_byte(reader, at, character.length) & 0xC0) == 0x80)
        character.length++;
    if (byte >= 0x80) {
        (void)PTXI_REFUSE(reader, character, PTXI_CODE_BAD_CHARACTER,
                          "this character (first byte 0x%02X) is not ASCII", byte);
        ptxi_help(&reader->report, "retype it: only comments may hold other characters");
        return false;
    }
    if (byte)
        return PTXI_REFUSE(reader, character, PTXI_CODE_BAD_CHARACTER,
                           "stray control character 0x%02X", byte);
    (void)PTXI_REFUSE(reader, character, PTXI_CODE_BAD_CHARACTER, "stray NUL byte in the text");
    ptxi_help(&reader->report, "write a string's length, without its terminator, to the file");
    return false;
}

static bool expected_before_end(ptxi_reader *reader, const char *what) {
    ptxi_word last = {reader->token_end - (reader->token_end > reader->text), 1};
    (void)PTXI_REFUSE(reader, last, PTXI_CODE_SYNTAX, "expected %s, but the text ends here", what);
    /* Whatever else is open would only say so again. */
    reader->stopped = true;
    return false;
}

bool ptxi_expected_with_help(ptxi_reader *reader, const char *what, const char *help) {
    if (reader->at == reader->end)
        return expected_before_end(reader, what);
    if ((unsigned char)(*reader->at - ' ') > '~' - ' ')
        return ptxi_refuse_character(reader, reader->at);
    ptxi_word found = ptxi_peek_token(reader);
    if (*found.text == '"')
        (void)PTXI_REFUSE(reader, found, PTXI_CODE_SYNTAX, "expected %s, but found a string", what);
    else
        (void)PTXI_REFUSE(reader, found, PTXI_CODE_SYNTAX, "expected %s, but found '%.*s'", what,
                          PTXI_WORD(found));
    if (!help && ptxi_peek_identifier(reader).length && !ptxi_peek_name(reader).length)
        help = "that word is reserved, and cannot be a name";
    else if (*found.text == '%' && ptxi_byte(reader, found.text, 1) == '%')
        help = "%% is an escape of inline assembly: PTX itself has one %";
    if (help)
        ptxi_help(&reader->report, "%s", help);
    return false;
}

bool ptxi_expected(ptxi_reader *reader, const char *what) {
    return ptxi_expected_with_help(reader, what, NULL);
}

bool ptxi_expect(ptxi_reader *reader, char punctuation) {
    char quoted[] = {'\'', punctuation, '\'', '\0'};
    return ptxi_accept(reader, punctuation) || ptxi_expected(reader, quoted);
}

bool ptxi_end_statement(ptxi_reader *reader) {
    if (ptxi_accept(reader, ';'))
        return true;
    if (!reader->newlines && ptxi_peek(reader) != '}')
        return ptxi_expected(reader, "';'");
    (void)PTXI_REFUSE(reader, ((ptxi_word){reader->token_end - 1, 1}), PTXI_CODE_SYNTAX,
                      "expected ';' after this statement");
    ptxi_fix(&reader->report, ptxi_word_span(reader, (ptxi_word){reader->token_end - 1, 1}), "%c;",
             reader->token_end[-1]);
    return true;
}

static bool ends_name(char c) {
    return ptxi_is_space(c) || strchr(",;:=<[(){}/#", c);
}

bool ptxi_check_name_end(ptxi_reader *reader, ptxi_word name) {
    ptxi_word whole = name;
    while (!ends_name(ptxi_byte(reader, whole.text, whole.length)))
        whole.length++;
    const char *rest = name.text + name.length;
    if (whole.length == name.length || ptxi_find_directive(rest, whole.length - name.length))
        return true;
    if ((unsigned char)(*rest - ' ') > '~' - ' ')
        return ptxi_refuse_character(reader, rest);
    (void)PTXI_REFUSE(reader, whole, PTXI_CODE_SYNTAX,
                      "'%.*s' is not a name: after its first character, one holds only letters, "
                      "digits, _ and $",
                      PTXI_WORD(whole));
    char legal[LONGEST_SUGGESTION];
    for (size_t i = 0; i < whole.length && i < sizeof legal; i++)
        legal[i] = (char)(i == 0 || ptxi_is_name_byte(whole.text[i]) ? whole.text[i] : '_');
    if (whole.length <= sizeof legal)
        ptxi_help(&reader->report, "rename it, for example to %.*s", (int)whole.length, legal);
    return false;
}

bool ptxi_refuse_nesting(ptxi_reader *reader, const char *what, unsigned limit) {
    (void)PTXI_REFUSE(reader, ptxi_peek_token(reader), PTXI_CODE_INPUT_LIMIT,
                      "%s nest more deeply than the limit of %u", what, limit);
    ptxi_abandon(reader);
    return false;
}
