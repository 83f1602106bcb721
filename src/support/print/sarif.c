#include "support/codes.h"
#include "support/print/print.h"

#include <ptx/print.h>

/* A path as a URI reference. */
static void put_uri(ptxi_output *out, const char *path) {
    ptxi_put(out, path[0] == '/' ? "\"file://" : "\"");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        bool is_letter = (*at | 0x20) >= 'a' && (*at | 0x20) <= 'z';
        if (is_letter || strchr("0123456789/-._~", *at))
            ptxi_put_char(out, (char)*at);
        else
            ptxi_put_format(out, "%%%02X", *at);
    }
    ptxi_put_char(out, '"');
}

/* SARIF counts characters where a location counts bytes. */
static uint32_t character_column(const ptx_diagnostic *quoted, uint32_t byte_column) {
    uint32_t column = byte_column;
    if (!quoted || !quoted->excerpt)
        return column;
    for (uint32_t i = 0; quoted->excerpt[i] && quoted->excerpt_column + i < byte_column; i++)
        column -= (quoted->excerpt[i] & 0xC0) == 0x80 && column > 1;
    return column;
}

static void put_region(ptxi_output *out, const ptx_location *location,
                       const ptx_diagnostic *quoted) {
    ptxi_put_format(out, ", \"region\": {\"startLine\": %u", location->line);
    if (location->column)
        ptxi_put_format(out, ", \"startColumn\": %u", character_column(quoted, location->column));
    if (location->column && location->length)
        ptxi_put_format(out, ", \"endColumn\": %u",
                        character_column(quoted, location->column + location->length));
    ptxi_put_char(out, '}');
}

/* Leaves the object open. Locations of one result must differ, which `id` sees to. */
static void open_location(ptxi_output *out, size_t id, const ptx_location *location,
                          const ptx_diagnostic *quoted) {
    ptxi_put_format(out, "{\"id\": %zu", id);
    if (location->tag) {
        ptxi_put_json(out, ", \"properties\": {\"tag\": ", location->tag);
        ptxi_put_char(out, '}');
    }
    if (!location->file)
        return;
    ptxi_put(out, ", \"physicalLocation\": {\"artifactLocation\": {\"uri\": ");
    put_uri(out, location->file);
    ptxi_put_char(out, '}');
    if (location->line)
        put_region(out, location, quoted);
    ptxi_put_char(out, '}');
}

static void put_related(ptxi_output *out, const ptx_diagnostic *diagnostic) {
    ptxi_put(out, ", \"relatedLocations\": [");
    size_t count = diagnostic->note_count;
    for (size_t i = 0; i < count; i++) {
        const ptx_diagnostic *note = diagnostic->notes[i];
        ptxi_put(out, i ? ", " : "");
        open_location(out, i + 1, &note->location, note);
        ptxi_put_json(out, ", \"message\": {\"text\": ", note->message);
        ptxi_put(out, "}}");
    }
    if (diagnostic->source.file) {
        ptxi_put(out, count ? ", " : "");
        open_location(out, count + 1, &diagnostic->source, NULL);
        ptxi_put(out, ", \"message\": {\"text\": \"compiled from this line\"}}");
    }
    ptxi_put_char(out, ']');
}

static void put_result(ptxi_output *out, const ptx_diagnostic *diagnostic) {
    ptxi_put_json(out, "{\"ruleId\": ", diagnostic->code);
    ptxi_put_json(out, ", \"level\": ", ptxi_severity_name(diagnostic->severity));
    ptxi_put(out, ", \"message\": {\"text\": \"");
    ptxi_put_json_escaped(out, diagnostic->message);
    if (diagnostic->help) {
        ptxi_put(out, "\\nhelp: ");
        ptxi_put_json_escaped(out, diagnostic->help);
    }
    ptxi_put(out, "\"}, \"locations\": [");
    open_location(out, 0, &diagnostic->location, diagnostic);
    if (diagnostic->function) {
        ptxi_put_json(out, ", \"logicalLocations\": [{\"name\": ", diagnostic->function);
        ptxi_put(out, ", \"kind\": \"function\"}]");
    }
    ptxi_put(out, "}]");
    put_related(out, diagnostic);
    ptxi_put_char(out, '}');
}

static void put_tool(ptxi_output *out, const bool used[PTXI_CODE_COUNT]) {
    ptxi_put_json(
        out, "\"tool\": {\"driver\": {\"name\": \"libptx\", \"version\": ", ptx_library_version());
    ptxi_put(out, ", \"rules\": [");
    size_t written = 0;
    for (size_t code = 0; code < PTXI_CODE_COUNT; code++) {
        if (!used[code])
            continue;
        ptxi_put_json(out, written++ ? ", {\"id\": " : "{\"id\": ", ptx_code_at(code));
        ptxi_put_json(
            out, ", \"fullDescription\": {\"text\": ", ptx_code_explanation(ptx_code_at(code)));
        ptxi_put(out, "}}");
    }
    ptxi_put(out, "]}}");
}

static void mark_used(bool used[PTXI_CODE_COUNT], const char *spelling) {
    for (size_t code = 0; code < PTXI_CODE_COUNT; code++)
        used[code] |= strcmp(ptx_code_at(code), spelling) == 0;
}

ptx_status ptx_print_sarif(const ptx_diagnostics *const *lists, size_t count, ptx_writer writer) {
    if (!writer.write || (count && !lists))
        return PTX_ERROR_ARGUMENT;
    ptxi_output out;
    ptxi_output_init(&out, writer);
    ptxi_put(&out, "{\"version\": \"2.1.0\", \"runs\": [{\"columnKind\": \"unicodeCodePoints\", "
                   "\"results\": [");
    bool used[PTXI_CODE_COUNT] = {false};
    size_t written = 0;
    size_t omitted = 0;
    for (size_t list = 0; list < count; list++) {
        omitted += ptxi_omitted_count(lists[list]);
        for (size_t i = 0; i < ptx_diagnostics_count(lists[list]); i++) {
            const ptx_diagnostic *diagnostic = ptx_diagnostics_at(lists[list], i);
            ptxi_put(&out, written++ ? ", " : "");
            put_result(&out, diagnostic);
            mark_used(used, diagnostic->code);
        }
    }
    ptxi_put_format(&out, "], \"properties\": {\"omitted\": %zu}, ", omitted);
    put_tool(&out, used);
    ptxi_put(&out, "}]}");
    return ptxi_output_finish(&out);
}
