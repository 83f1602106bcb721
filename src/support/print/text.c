#include "support/print/print.h"
#include "support/print/tally.h"
#include "support/print/unicode.h"

#include <ptx/print.h>

enum {
    TAB_STOP = 4,
    GUTTER = 5 /* The least width of a line number. */
};

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define MAGENTA "\033[1;35m"
#define CYAN "\033[1;36m"
#define PLAIN "\033[0m"

typedef struct printer {
    ptxi_output *out;
    ptx_print_options options;
    const char *function; /* The latest whose source name was given. */
} printer;

static void paint(const printer *to, const char *color) {
    if (to->options.colored)
        ptxi_put(to->out, color);
}

static void repeat(const printer *to, char c, size_t count) {
    while (count--)
        ptxi_put_char(to->out, c);
}

/* Writes a character so that it cannot steer the terminal, and returns the cells that it took. */
static size_t put_character(const printer *to, const char *text, ptxi_character character) {
    if (!character.is_valid) {
        ptxi_put_format(to->out, "<%02X>", character.code);
        return strlen("<FF>");
    }
    if (ptxi_is_control(character.code)) {
        ptxi_put_format(to->out, "<U+%04X>", character.code);
        return strlen("<U+FFFF>");
    }
    ptxi_put_bytes(to->out, text, character.bytes);
    return ptxi_cells(character.code);
}

static void put_harmless(const printer *to, const char *text) {
    while (*text) {
        ptxi_character character = ptxi_decode(text);
        put_character(to, text, character);
        text += character.bytes;
    }
}

static const char *source_name(const printer *to, const char *name) {
    return to->options.source_name ? to->options.source_name(to->options.context, name) : NULL;
}

/* A message, with each mangled name in it as its author wrote it. */
static void put_message(const printer *to, const char *text) {
    static const char name_bytes[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
    while (*text) {
        char word[256];
        size_t length = strspn(text, name_bytes);
        (void)snprintf(word, sizeof word, "%.*s", (int)length, text);
        const char *name = length && length < sizeof word ? source_name(to, word) : NULL;
        if (name)
            put_harmless(to, name);
        else if (length)
            ptxi_put_bytes(to->out, text, length);
        else
            put_character(to, text, ptxi_decode(text));
        text += length ? length : ptxi_decode(text).bytes;
    }
}

/* The cells of a quoted line that the caret marks. */
typedef struct underline {
    size_t start;
    size_t end;
} underline;

static underline put_quoted_line(const printer *to, const ptx_diagnostic *diagnostic) {
    size_t first = diagnostic->location.column - diagnostic->excerpt_column;
    size_t past = first + diagnostic->location.length;
    size_t cells = diagnostic->excerpt_column > 1 ? strlen("...") : 0;
    repeat(to, '.', cells);
    underline marked = {cells, cells};
    for (size_t at = 0; diagnostic->excerpt[at];) {
        const char *text = diagnostic->excerpt + at;
        ptxi_character character = ptxi_decode(text);
        if (*text == '\t') {
            repeat(to, ' ', TAB_STOP - cells % TAB_STOP);
            cells += TAB_STOP - cells % TAB_STOP;
        } else {
            cells += put_character(to, text, character);
        }
        marked.end = at < past ? cells : marked.end;
        at += character.bytes;
        marked.start = at <= first ? cells : marked.start;
    }
    return marked;
}

static void put_excerpt(const printer *to, const ptx_diagnostic *diagnostic) {
    if (!diagnostic->excerpt)
        return;
    char number[16];
    int width = snprintf(number, sizeof number, "%*u", GUTTER, diagnostic->location.line);
    ptxi_put_format(to->out, "%s | ", number);
    underline marked = put_quoted_line(to, diagnostic);
    ptxi_put_format(to->out, "\n%*s | ", width, "");
    repeat(to, ' ', marked.start);
    paint(to, GREEN);
    ptxi_put_char(to->out, '^');
    repeat(to, '~', marked.end > marked.start ? marked.end - marked.start - 1 : 0);
    paint(to, PLAIN);
    ptxi_put_char(to->out, '\n');
}

/* `file:line:column: `, which editors can follow, and then any tag. */
static void put_place(const printer *to, const ptx_location *location) {
    if (!location->file && !location->line && !location->tag)
        return;
    paint(to, BOLD);
    if (location->file || location->line) {
        put_harmless(to, location->file ? location->file : "<ptx>");
        if (location->line)
            ptxi_put_format(to->out, ":%u", location->line);
        if (location->column)
            ptxi_put_format(to->out, ":%u", location->column);
        ptxi_put(to->out, ": ");
    }
    if (location->tag) {
        put_harmless(to, location->tag);
        ptxi_put(to->out, ": ");
    }
    paint(to, PLAIN);
}

static void put_label(const printer *to, const char *color, const char *label) {
    paint(to, color);
    ptxi_put_format(to->out, "%s:", label);
    paint(to, PLAIN);
    ptxi_put_char(to->out, ' ');
}

static void put_note(const printer *to, const ptx_location *location, const char *message) {
    put_place(to, location);
    put_label(to, CYAN, "note");
    put_message(to, message);
    ptxi_put_char(to->out, '\n');
}

static void put_heading(const printer *to, const ptx_diagnostic *diagnostic) {
    static const char colors[][sizeof RED] = {CYAN, MAGENTA, RED};
    put_place(to, &diagnostic->location);
    put_label(to, colors[diagnostic->severity], ptxi_severity_name(diagnostic->severity));
    paint(to, BOLD);
    put_message(to, diagnostic->message);
    paint(to, PLAIN);
    ptxi_put_format(to->out, " [%s]\n", diagnostic->code);
}

static void quote_source(const printer *to, ptx_location place) {
    const char *line =
        to->options.source_line ? to->options.source_line(to->options.context, &place) : NULL;
    if (!line)
        return;
    if (!place.column || place.column > strlen(line))
        place.column = 1 + (uint32_t)strspn(line, " \t");
    put_excerpt(to, &(ptx_diagnostic){.location = place, .excerpt = line, .excerpt_column = 1});
}

/* Of a chain of inlined calls, only the user's own line is quoted. */
static void put_source(const printer *to, const ptx_diagnostic *diagnostic) {
    const ptx_location *own = &diagnostic->source;
    const ptx_location *chain = diagnostic->inlining_count ? diagnostic->inlining : own;
    size_t count = diagnostic->inlining_count ? diagnostic->inlining_count : own->file != NULL;
    for (size_t i = 0; i < count; i++) {
        put_note(to, &chain[i], i ? "inlined here" : "compiled from this line");
        if (chain[i].file == own->file && chain[i].line == own->line)
            quote_source(to, chain[i]);
    }
}

/* Where no line leads to the function, or where its name in the PTX would not be recognized. */
static void put_function(printer *to, const ptx_diagnostic *diagnostic) {
    const char *function = diagnostic->function;
    bool is_new = function && !(to->function && strcmp(to->function, function) == 0);
    const char *name =
        function && (is_new || !diagnostic->location.line) ? source_name(to, function) : NULL;
    to->function = function;
    if (!name && (!function || diagnostic->location.line))
        return;
    put_label(to, CYAN, "note");
    ptxi_put(to->out, "in function ");
    put_harmless(to, name ? name : function);
    ptxi_put_char(to->out, '\n');
}

static void put_diagnostic(printer *to, const ptx_diagnostic *diagnostic, size_t times) {
    put_heading(to, diagnostic);
    put_excerpt(to, diagnostic);
    put_function(to, diagnostic);
    put_source(to, diagnostic);
    if (times > 1) {
        put_label(to, CYAN, "note");
        ptxi_put_format(to->out, "the PTX has this %zu times, and only the first is shown\n",
                        times);
    }
    for (size_t i = 0; i < diagnostic->note_count; i++) {
        put_note(to, &diagnostic->notes[i]->location, diagnostic->notes[i]->message);
        put_excerpt(to, diagnostic->notes[i]);
        put_source(to, diagnostic->notes[i]);
    }
    if (diagnostic->help) {
        put_label(to, GREEN, "help");
        put_message(to, diagnostic->help);
        ptxi_put_char(to->out, '\n');
    }
}

/* The count of the diagnostics that say the same of the same source, or NULL if that is unknown.
 * With no line to go by, it is the same text in an asm. */
static size_t *repeats_of(ptxi_tally *tally, const ptx_diagnostic *diagnostic) {
    const ptx_location *source = &diagnostic->source;
    if (!source->file && !diagnostic->is_in_inline_asm)
        return NULL;
    uint64_t key = ptxi_hash_gist((uint64_t)source->line << 32 | source->column, diagnostic->code);
    key = ptxi_hash_gist(key, diagnostic->message);
    return ptxi_tally_of(tally,
                         ptxi_hash_gist(key, source->file ? source->file : diagnostic->excerpt));
}

static void put_list(printer *to, const ptx_diagnostics *list) {
    size_t count = ptx_diagnostics_count(list);
    ptxi_tally tally;
    ptxi_tally_init(&tally, list);
    bool merges = to->options.merges_repeats;
    for (size_t i = 0; merges && i < count; i++) {
        size_t *repeats = repeats_of(&tally, ptx_diagnostics_at(list, i));
        if (repeats)
            ++*repeats;
    }
    for (size_t i = 0; i < count && !to->out->failed; i++) {
        size_t *repeats = merges ? repeats_of(&tally, ptx_diagnostics_at(list, i)) : NULL;
        if (!repeats || *repeats != SIZE_MAX)
            put_diagnostic(to, ptx_diagnostics_at(list, i), repeats ? *repeats : 1);
        if (repeats)
            *repeats = SIZE_MAX;
    }
    ptxi_arena_free(&tally.arena);
}

ptx_status ptx_print_list(const ptx_diagnostics *list, const ptx_print_options *options,
                          ptx_writer writer) {
    ptxi_output out;
    printer to = {.out = &out};
    if (!writer.write || !ptxi_copy_sized(&to.options, sizeof to.options, options))
        return PTX_ERROR_ARGUMENT;
    ptxi_output_init(&out, writer);
    put_list(&to, list);
    size_t omitted = ptxi_omitted_count(list);
    if (omitted) {
        put_label(&to, CYAN, "note");
        ptxi_put_format(&out, "%zu more %s over the limit\n", omitted,
                        omitted == 1 ? "diagnostic is" : "diagnostics are");
    }
    return ptxi_output_finish(&out);
}

ptx_status ptx_print_diagnostic(const ptx_diagnostic *diagnostic, const ptx_print_options *options,
                                ptx_writer writer) {
    ptxi_output out;
    printer to = {.out = &out};
    if (!diagnostic || !writer.write || !ptxi_copy_sized(&to.options, sizeof to.options, options))
        return PTX_ERROR_ARGUMENT;
    ptxi_output_init(&out, writer);
    put_diagnostic(&to, diagnostic, 1);
    return ptxi_output_finish(&out);
}

ptx_status ptx_print_escaped(const char *text, ptx_writer writer) {
    if (!text || !writer.write)
        return PTX_ERROR_ARGUMENT;
    ptxi_output out;
    ptxi_output_init(&out, writer);
    put_harmless(&(printer){.out = &out}, text);
    return ptxi_output_finish(&out);
}
