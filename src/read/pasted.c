/* What comes with text that is copied from a web page or a document. It is usually all over the
 * file, and often invisible, so one message names it and the reading ends. */
#include "read/reader.h"

typedef struct artifact {
    char bytes[8];
    char meant[2];
    char name[46];
} artifact;

static const artifact artifacts[] = {
    {"\xC2\xA0", " ", "a non-breaking space (U+00A0)"},
    {"\xC2\xAD", "", "a soft hyphen (U+00AD)"},
    {"\xE2\x80\x82", " ", "an en space (U+2002)"},
    {"\xE2\x80\x83", " ", "an em space (U+2003)"},
    {"\xE2\x80\x87", " ", "a figure space (U+2007)"},
    {"\xE2\x80\x89", " ", "a thin space (U+2009)"},
    {"\xE2\x80\x8B", "", "a zero-width space (U+200B)"},
    {"\xE2\x80\x8C", "", "a zero-width non-joiner (U+200C)"},
    {"\xE2\x80\x8D", "", "a zero-width joiner (U+200D)"},
    {"\xE2\x80\x8E", "", "a left-to-right mark (U+200E)"},
    {"\xE2\x80\x91", "-", "a non-breaking hyphen (U+2011)"},
    {"\xE2\x80\x93", "-", "an en dash (U+2013)"},
    {"\xE2\x80\x94", "-", "an em dash (U+2014)"},
    {"\xE2\x80\x9C", "\"", "a typographic quote (U+201C)"},
    {"\xE2\x80\x9D", "\"", "a typographic quote (U+201D)"},
    {"\xE2\x80\xAF", " ", "a narrow non-breaking space (U+202F)"},
    {"\xE2\x81\xA0", "", "a word joiner (U+2060)"},
    {"\xE2\x88\x92", "-", "a typographic minus sign (U+2212)"},
    {"\xE3\x80\x80", " ", "an ideographic space (U+3000)"},
    {"\xEF\xBB\xBF", "", "a byte-order mark (U+FEFF)"},
    {"\xEF\xBC\x8C", ",", "a fullwidth comma (U+FF0C)"},
    {"\xEF\xBC\x9B", ";", "a fullwidth semicolon (U+FF1B)"},
    {"&lt;", "<", "the HTML entity &lt;"},
    {"&gt;", ">", "the HTML entity &gt;"},
    {"&amp;", "&", "the HTML entity &amp;"},
    {"&quot;", "\"", "the HTML entity &quot;"},
    {"&nbsp;", " ", "the HTML entity &nbsp;"},
};

static bool is_at(const ptxi_reader *reader, const char *at, const artifact *kind) {
    size_t length = strlen(kind->bytes);
    return (size_t)(reader->end - at) >= length && memcmp(at, kind->bytes, length) == 0;
}

static const artifact *artifact_at(const ptxi_reader *reader, const char *at) {
    bool may_be = at < reader->end && (*at == '&' || *at & 0x80);
    for (size_t i = 0; may_be && i < PTXI_COUNT(artifacts); i++)
        if (is_at(reader, at, &artifacts[i]))
            return &artifacts[i];
    return NULL;
}

static void refuse(ptxi_reader *reader, const char *at, const artifact *kind) {
    ptxi_span span = ptxi_word_span(reader, (ptxi_word){at, strlen(kind->bytes)});
    size_t others = 0;
    while ((at = memchr(at + 1, *kind->bytes, (size_t)(reader->end - at - 1))))
        others += is_at(reader, at, kind);
    if (others)
        ptxi_error(&reader->report, span, PTXI_CODE_BAD_CHARACTER,
                   "this is %s, and the text has %zu more", kind->name, others);
    else
        ptxi_error(&reader->report, span, PTXI_CODE_BAD_CHARACTER, "this is %s", kind->name);
    if (*kind->meant)
        ptxi_help(&reader->report, "it comes with copied text: write '%s' in its place",
                  kind->meant);
    else
        ptxi_help(&reader->report, "it comes with copied text, and is invisible: delete it");
    ptxi_fix(&reader->report, span, "%s", kind->meant);
}

/* The reader may stumble on it, just before it, or on the word after an &. */
bool ptxi_refuse_pasted(ptxi_reader *reader, ptxi_word where) {
    const char *at = where.text - (where.text > reader->text && where.text[-1] == '&');
    for (; where.length && at <= where.text + where.length; at++) {
        const artifact *kind = artifact_at(reader, at);
        if (kind) {
            refuse(reader, at, kind);
            return true;
        }
    }
    return false;
}
