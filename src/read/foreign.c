/* Telling what a file is, when it is not PTX at all, so that it gets one message and not hundreds.
 */
#include "read/grammar.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static const char utf16_help[] = "save it as UTF-8 or ASCII: iconv -f UTF-16 -t UTF-8";
static const char dump_help[] = "cuobjdump -ptx prints any PTX that it embeds";

static const struct {
    const char *magic;
    size_t length;
    const char *what;
    const char *help;
} formats[] = {
    {BYTES("\xFF\xFE"), "UTF-16 text", utf16_help},
    {BYTES("\xFE\xFF"), "UTF-16 text", utf16_help},
    {BYTES("\177ELF"), "an ELF file (a cubin, an object or a library)", dump_help},
    {BYTES("\x50\xED\x55\xBA"), "a fatbin", dump_help},
    {BYTES("\xB1\x43\x62\x46"), "a fatbin", dump_help},
    {BYTES("!<arch>\n"), "a static library", dump_help},
    {BYTES("BC\xC0\xDE"), "LLVM bitcode", "llc -march=nvptx64 compiles it to PTX"},
    {BYTES("\x1F\x8B"), "compressed with gzip", "decompress it first"},
};

enum {
    SNIFFED_BYTES = 64 * 1024
};

static bool refuse(ptxi_reader *reader, const char *what, const char *help) {
    if (ptxi_admit_error(reader, (ptxi_word){reader->text, 0}))
        ptxi_error(&reader->report, (ptxi_span){0}, PTXI_CODE_NOT_PTX,
                   "this is not PTX text: it is %s", what);
    if (help)
        ptxi_help(&reader->report, "%s", help);
    ptxi_abandon(reader);
    return true;
}

static bool contains(const ptxi_reader *reader, const char *word) {
    size_t length = strlen(word);
    size_t size = (size_t)(reader->end - reader->text);
    size = size < SNIFFED_BYTES ? size : SNIFFED_BYTES;
    for (size_t at = 0; at + length <= size; at++)
        if (reader->text[at] == *word && memcmp(reader->text + at, word, length) == 0)
            return true;
    return false;
}

static bool refuse_source_code(ptxi_reader *reader) {
    if (contains(reader, "__global__") || contains(reader, "__device__"))
        return refuse(reader, "CUDA C++ source", "nvcc -ptx compiles it to PTX");
    if (contains(reader, "target triple = ") || contains(reader, "; ModuleID = "))
        return refuse(reader, "LLVM IR", "llc -march=nvptx64 compiles it to PTX");
    if (contains(reader, "Fatbin ptx code:") || contains(reader, "Fatbin elf code:"))
        return refuse(
            reader, "a listing by cuobjdump",
            "ptxtool extract takes functions from one, and cuobjdump -xptx all writes each module");
    return false;
}

static bool begins_with_directive(const ptxi_reader *reader) {
    ptxi_reader ahead = ptxi_lookahead(reader);
    ptxi_skip_trivia(&ahead);
    return ptxi_peek(&ahead) == '.';
}

bool ptxi_refuse_foreign(ptxi_reader *reader) {
    const char *text = reader->text;
    size_t length = (size_t)(reader->end - text);
    if (length >= 4 && ((!text[0] && text[1] && !text[2]) || (text[0] && !text[1] && !text[3])))
        return refuse(reader, "UTF-16 text", utf16_help);
    if (begins_with_directive(reader))
        return false;
    for (size_t i = 0; i < PTXI_COUNT(formats); i++)
        if (length >= formats[i].length && memcmp(text, formats[i].magic, formats[i].length) == 0)
            return refuse(reader, formats[i].what, formats[i].help);
    if (memchr(text, '\0', length < SNIFFED_BYTES ? length : SNIFFED_BYTES))
        return refuse(reader, "binary data", NULL);
    return refuse_source_code(reader);
}

void ptxi_refuse_empty(ptxi_reader *reader) {
    refuse(reader, reader->trivia.end.next->kind ? "nothing but comments" : "empty",
           "a module begins with .version and .target");
}
