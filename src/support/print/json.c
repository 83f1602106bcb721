#include "support/print/print.h"
#include "support/print/unicode.h"

#include <ptx/print.h>

void ptxi_put_json_escaped(ptxi_output *out, const char *text) {
    while (*text) {
        ptxi_character character = ptxi_decode(text);
        if (!character.is_valid)
            ptxi_put(out, "\\ufffd");
        else if (*text == '\n')
            ptxi_put(out, "\\n");
        else if (*text == '"' || *text == '\\')
            ptxi_put_format(out, "\\%c", *text);
        else if (ptxi_is_control(character.code))
            ptxi_put_format(out, "\\u%04x", character.code);
        else
            ptxi_put_bytes(out, text, character.bytes);
        text += character.bytes;
    }
}

void ptxi_put_json(ptxi_output *out, const char *before, const char *text) {
    ptxi_put(out, before);
    if (!text) {
        ptxi_put(out, "null");
        return;
    }
    ptxi_put_char(out, '"');
    ptxi_put_json_escaped(out, text);
    ptxi_put_char(out, '"');
}

ptx_status ptx_print_json_string(const char *text, ptx_writer writer) {
    if (!writer.write)
        return PTX_ERROR_ARGUMENT;
    ptxi_output out;
    ptxi_output_init(&out, writer);
    ptxi_put_json(&out, "", text);
    return ptxi_output_finish(&out);
}

static void put_place(ptxi_output *out, const ptx_location *location) {
    ptxi_put_json(out, "\"file\": ", location->file);
    ptxi_put_format(out, ", \"line\": %u, \"column\": %u", location->line, location->column);
    if (location->length)
        ptxi_put_format(out, ", \"offset\": %u, \"length\": %u", location->offset,
                        location->length);
    if (location->tag)
        ptxi_put_json(out, ", \"tag\": ", location->tag);
}

static void put_source(ptxi_output *out, const ptx_diagnostic *diagnostic) {
    if (diagnostic->source.file) {
        ptxi_put(out, ", \"source\": {");
        put_place(out, &diagnostic->source);
        ptxi_put_char(out, '}');
    }
    for (size_t i = 0; i < diagnostic->inlining_count; i++) {
        ptxi_put(out, i ? ", {" : ", \"inlining\": [{");
        put_place(out, &diagnostic->inlining[i]);
        ptxi_put(out, i + 1 < diagnostic->inlining_count ? "}" : "}]");
    }
}

static void put_notes(ptxi_output *out, const ptx_diagnostic *diagnostic) {
    ptxi_put(out, ", \"notes\": [");
    for (size_t i = 0; i < diagnostic->note_count; i++) {
        ptxi_put(out, i ? ", {" : "{");
        put_place(out, &diagnostic->notes[i]->location);
        ptxi_put_json(out, ", \"message\": ", diagnostic->notes[i]->message);
        put_source(out, diagnostic->notes[i]);
        ptxi_put_char(out, '}');
    }
    ptxi_put_char(out, ']');
}

static void put_fix(ptxi_output *out, const ptx_diagnostic *diagnostic) {
    for (size_t i = 0; i < diagnostic->fix_count; i++) {
        ptxi_put(out, i ? ", {" : ", \"fix\": [{");
        put_place(out, &diagnostic->fix[i].location);
        ptxi_put_json(out, ", \"text\": ", diagnostic->fix[i].text);
        ptxi_put(out, i + 1 < diagnostic->fix_count ? "}" : "}]");
    }
}

static void put_diagnostic(ptxi_output *out, const ptx_diagnostic *diagnostic) {
    ptxi_put_json(out, "{\"severity\": ", ptxi_severity_name(diagnostic->severity));
    ptxi_put_json(out, ", \"code\": ", diagnostic->code);
    ptxi_put(out, ", ");
    put_place(out, &diagnostic->location);
    ptxi_put_json(out, ", \"function\": ", diagnostic->function);
    ptxi_put_json(out, ", \"message\": ", diagnostic->message);
    put_notes(out, diagnostic);
    ptxi_put_json(out, ", \"help\": ", diagnostic->help);
    put_fix(out, diagnostic);
    put_source(out, diagnostic);
    ptxi_put_char(out, '}');
}

void ptxi_print_json(ptxi_output *out, const ptx_diagnostics *list) {
    ptxi_put_char(out, '[');
    for (size_t i = 0; i < ptx_diagnostics_count(list); i++) {
        ptxi_put(out, i ? ", " : "");
        put_diagnostic(out, ptx_diagnostics_at(list, i));
    }
    ptxi_put_char(out, ']');
}
