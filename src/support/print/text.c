#include "support/print/print.h"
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
    bool colored;
} printer;

static void paint(const printer *to, const char *color) {
    if (to->colored)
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
    put_harmless(to, message);
    ptxi_put_char(to->out, '\n');
}

static void put_heading(const printer *to, const ptx_diagnostic *diagnostic) {
    static const char colors[][sizeof RED] = {CYAN, MAGENTA, RED};
    put_place(to, &diagnostic->location);
    put_label(to, colors[diagnostic->severity], ptxi_severity_name(diagnostic->severity));
    paint(to, BOLD);
    put_harmless(to, diagnostic->message);
    paint(to, PLAIN);
    ptxi_put_format(to->out, " [%s]\n", diagnostic->code);
}

static void put_source(const printer *to, const ptx_diagnostic *diagnostic) {
    if (diagnostic->source.file && !diagnostic->inlining_count)
        put_note(to, &diagnostic->source, "compiled from this line");
    for (size_t i = 0; i < diagnostic->inlining_count; i++)
        put_note(to, &diagnostic->inlining[i], i ? "inlined here" : "compiled from this line");
}

static void put_diagnostic(const printer *to, const ptx_diagnostic *diagnostic) {
    put_heading(to, diagnostic);
    put_excerpt(to, diagnostic);
    if (diagnostic->function && !diagnostic->location.line) {
        put_label(to, CYAN, "note");
        ptxi_put(to->out, "in function ");
        put_harmless(to, diagnostic->function);
        ptxi_put_char(to->out, '\n');
    }
    put_source(to, diagnostic);
    for (size_t i = 0; i < diagnostic->note_count; i++) {
        put_note(to, &diagnostic->notes[i]->location, diagnostic->notes[i]->message);
        put_excerpt(to, diagnostic->notes[i]);
        put_source(to, diagnostic->notes[i]);
    }
    if (diagnostic->help) {
        put_label(to, GREEN, "help");
        put_harmless(to, diagnostic->help);
        ptxi_put_char(to->out, '\n');
    }
}

void ptxi_print_text(ptxi_output *out, const ptx_diagnostics *list, bool colored) {
    printer to = {out, colored};
    for (size_t i = 0; i < ptx_diagnostics_count(list) && !out->failed; i++)
        put_diagnostic(&to, ptx_diagnostics_at(list, i));
    size_t omitted = ptxi_omitted_count(list);
    if (omitted) {
        put_label(&to, CYAN, "note");
        ptxi_put_format(out, "%zu more %s over the limit\n", omitted,
                        omitted == 1 ? "diagnostic is" : "diagnostics are");
    }
}

ptx_status ptx_print_escaped(const char *text, ptx_writer writer) {
    if (!text || !writer.write)
        return PTX_ERROR_ARGUMENT;
    ptxi_output out;
    ptxi_output_init(&out, writer);
    put_harmless(&(printer){&out, false}, text);
    return ptxi_output_finish(&out);
}
