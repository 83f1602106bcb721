/* Names: checking the caller's, and making up fresh ones.
 *
 * A fresh symbol has a placeholder until the finish. Only then are all the caller's names known,
 * those in snippets too, so only then can a name be chosen that none of them hides. */
#include "builder/value.h"
#include "sema/scope.h"

#include <stdio.h>

enum {
    PLACEHOLDER_MARK = '?',
    NAME_BYTES = 64
};

static const char *const stems[PTXI_STEM_COUNT] = {
    [PTX_PRED] = "%p",
    [PTX_B8] = "%bc",
    [PTX_B16] = "%bh",
    [PTX_B32] = "%b",
    [PTX_B64] = "%bd",
    [PTX_B128] = "%bq",
    [PTX_U8] = "%uc",
    [PTX_U16] = "%uh",
    [PTX_U32] = "%u",
    [PTX_U64] = "%ud",
    [PTX_S8] = "%sc",
    [PTX_S16] = "%sh",
    [PTX_S32] = "%s",
    [PTX_S64] = "%sd",
    [PTX_F16] = "%h",
    [PTX_F16X2] = "%hh",
    [PTX_F32] = "%f",
    [PTX_F64] = "%fd",
    [PTX_BF16] = "%bf",
    [PTX_BF16X2] = "%bff",
    [PTXI_STEM_LABEL] = "$L",
    [PTXI_STEM_VARIABLE] = "$var",
    [PTXI_STEM_PARAMETER] = "$param",
    [PTXI_STEM_RESULT] = "$result",
    [PTXI_STEM_FUNCTION] = "$func",
    [PTXI_STEM_PROTOTYPE] = "$prototype",
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_word_byte(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static bool is_reserved(const char *text) {
    static const char *const words[] = {"_", "WARP_SZ", "function_name", "inlined_at"};
    for (size_t i = 0; i < PTXI_COUNT(words); i++)
        if (strcmp(text, words[i]) == 0)
            return true;
    return false;
}

static bool is_identifier(const char *text) {
    if (!is_letter(text[0]) && !(text[0] && strchr("_$%", text[0]) && text[1]))
        return false;
    for (const char *c = text + 1; *c; c++)
        if (!is_word_byte(*c) && *c != '$')
            return false;
    return !is_reserved(text);
}

static ptxi_name *intern(ptx_builder *b, const char *text, size_t length) {
    ptxi_name *name = ptxi_intern(b->module, text, length);
    return ptxi_allocated(b, name) ? name : NULL;
}

ptxi_name *ptxi_checked_name(ptx_builder *b, const char *text) {
    if (!ptxi_require(b, text, ARGUMENT, "the name is NULL"))
        return NULL;
    if (is_identifier(text))
        return intern(b, text, strlen(text));
    ptxi_refuse(b, NAME, "\"%s\" is not a PTX identifier", text);
    ptxi_help(&b->report, "pass it through ptx_legal_name");
    return NULL;
}

static char *put_hex(char *to, char mark, char byte) {
    static const char digits[] = "0123456789ABCDEF";
    *to++ = mark;
    *to++ = digits[(unsigned char)byte >> 4];
    *to++ = digits[byte & 15];
    return to;
}

const char *ptxi_escape(ptx_builder *b, const char *prefix, const char *text, size_t length,
                        const char *also) {
    if (!ptxi_allocated(b,
                        PTXI_RESERVE(&b->in_scratch, &b->scratch, strlen(prefix) + 3 * length + 1)))
        return NULL;
    char *to = (char *)memcpy(b->scratch.items, prefix, strlen(prefix) + 1) + strlen(prefix);
    for (size_t i = 0; i < length; i++) {
        if (text[i] >= ' ' && text[i] <= '~' && !strchr(also, text[i]))
            *to++ = text[i];
        else
            to = put_hex(to, '%', text[i]);
    }
    *to = '\0';
    return b->scratch.items;
}

/* Each byte that cannot stay becomes $XX. So does `$` itself, which keeps names distinct. */
const char *ptx_legal_name(ptx_builder *b, const char *text) {
    if (!ptxi_require(b, text, ARGUMENT, "ptx_legal_name needs a text"))
        return NULL;
    if (!*text)
        return "$$";
    char *name = ptxi_arena_zeroed(&b->module->arena, 3 * strlen(text) + 1, 1);
    if (!ptxi_allocated(b, name))
        return NULL;
    /* ptxas keeps A7 for itself at module scope. */
    bool bad_start = is_digit(*text) || is_reserved(text) || strcmp(text, "A7") == 0;
    char *to = name;
    for (const char *c = text; *c; c++) {
        if (is_word_byte(*c) && !(c == text && bad_start))
            *to++ = *c;
        else
            to = put_hex(to, '$', *c);
    }
    return name;
}

static bool is_section_name(const char *text) {
    size_t length = strlen(text);
    return text[0] == '.' && is_identifier(text + 1) && text[1] != '%' &&
           !ptxi_find_directive(text, length) && !ptxi_find_modifier(text + 1, length - 1);
}

ptx_value ptx_debug_name(ptx_builder *b, const char *name) {
    if (!ptxi_is_live(b))
        return PTXI_NO_VALUE;
    bool is_section = name && is_section_name(name);
    ptxi_name *interned = is_section ? intern(b, name, strlen(name)) : ptxi_checked_name(b, name);
    if (!interned)
        return PTXI_NO_VALUE;
    if (!interned->debug)
        interned->debug = ptxi_symbol_new(
            b->module, is_section ? PTX_SYMBOL_SECTION : PTX_SYMBOL_UNDECLARED, interned, b->place);
    (void)ptxi_allocated(b, interned->debug);
    return ptxi_name_value(b, interned->debug, 0);
}

/* ---- Fresh names ---- */

bool ptxi_is_fresh(const ptx_symbol *symbol) {
    return symbol->name->text[symbol->name->length - 1] == PLACEHOLDER_MARK;
}

ptxi_name *ptxi_name_or_fresh(ptx_builder *b, const char *text, unsigned stem) {
    if (text)
        return ptxi_checked_name(b, text);
    if (!b->workspace->placeholders[stem]) {
        char placeholder[NAME_BYTES];
        int length =
            snprintf(placeholder, sizeof placeholder, "%s%c", stems[stem], PLACEHOLDER_MARK);
        b->workspace->placeholders[stem] = intern(b, placeholder, (size_t)length);
    }
    return b->workspace->placeholders[stem];
}

ptx_symbol *ptxi_adopt(ptx_builder *b, ptx_symbol *symbol, unsigned stem) {
    if (!ptxi_allocated(b, symbol))
        return NULL;
    ptxi_fresh fresh = {symbol, stem};
    if (ptxi_is_fresh(symbol) && !ptxi_allocated(b, PTXI_PUSH(&b->in_scratch, &b->fresh, fresh)))
        return NULL;
    return symbol;
}

/* Interns the stem of each name that could clash with a fresh one. A stem that is then absent from
 * the module is free, with any number after it. */
static void intern_stems_in_use(ptx_builder *b) {
    const ptxi_name **last = &b->workspace->last_stemmed;
    for (const ptxi_name *name = *last ? (*last)->hh.next : b->module->names; name && !b->stopped;
         name = name->hh.next) {
        if (name->text[0] == '%' || name->text[0] == '$')
            (void)intern(b, name->text, ptxi_stem_length(name->text, name->length));
        *last = name;
    }
}

/* %f, or if that is in use %f1_, %f2_ and so on. */
static ptxi_name *unused_stem(ptx_builder *b, unsigned stem) {
    char text[NAME_BYTES];
    int length = snprintf(text, sizeof text, "%s", stems[stem]);
    while (ptxi_find_name(b->module, text, (size_t)length))
        length =
            snprintf(text, sizeof text, "%s%u_", stems[stem], ++b->workspace->stems_tried[stem]);
    return intern(b, text, (size_t)length);
}

static ptxi_name *numbered(ptx_builder *b, const ptxi_name *stem, size_t number) {
    char text[NAME_BYTES];
    return intern(b, text, (size_t)snprintf(text, sizeof text, "%s%zu", stem->text, number));
}

void ptxi_name_fresh_symbols(ptx_builder *b) {
    ptxi_name *chosen[PTXI_STEM_COUNT] = {0};
    size_t counts[PTXI_STEM_COUNT] = {0};
    if (b->fresh.count)
        intern_stems_in_use(b);
    for (size_t i = 0; i < b->fresh.count && !b->stopped; i++) {
        ptx_symbol *symbol = b->fresh.items[i].symbol;
        unsigned stem = b->fresh.items[i].stem;
        if (!ptxi_is_fresh(symbol))
            continue;
        if (!chosen[stem])
            chosen[stem] = unused_stem(b, stem);
        ptxi_name *name = chosen[stem];
        if (name && stem >= PTXI_REGISTER_TYPES)
            name = numbered(b, name, counts[stem]++);
        if (name)
            symbol->name = name;
    }
}
