#include "support/codes.h"
#include "support/print/print.h"
#include "support/print/tally.h"

#include <ptx/print.h>

#include <inttypes.h>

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

/* A place that runs on to later lines is cut at the end of its first. */
static void put_region(ptxi_output *out, const ptx_location *location,
                       const ptx_diagnostic *quoted) {
    uint32_t start = character_column(quoted, location->column);
    uint32_t end = location->column + location->length;
    if (quoted && quoted->excerpt && end > quoted->excerpt_column + strlen(quoted->excerpt))
        end = quoted->excerpt_column + (uint32_t)strlen(quoted->excerpt);
    end = character_column(quoted, end);
    ptxi_put_format(out, ", \"region\": {\"startLine\": %u, \"endLine\": %u", location->line,
                    location->line);
    if (location->column)
        ptxi_put_format(out, ", \"startColumn\": %u, \"endColumn\": %u", start,
                        end > start ? end : start + 1);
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

/* Lets GitHub know a result again after lines have moved. Those that are alike are numbered. */
static void put_fingerprint(ptxi_output *out, const ptx_diagnostic *diagnostic, ptxi_tally *seen) {
    uint64_t hash = ptxi_hash_gist(ptxi_hash_gist(1, diagnostic->code), diagnostic->function);
    hash = ptxi_hash_gist(hash, diagnostic->excerpt ? diagnostic->excerpt : diagnostic->message);
    size_t *count = ptxi_tally_of(seen, ptxi_hash_gist(hash, diagnostic->location.file));
    ptxi_put_format(
        out, ", \"partialFingerprints\": {\"primaryLocationLineHash\": \"%016" PRIx64 ":%zu\"}",
        hash, count ? ++*count : 1);
}

static void put_result(ptxi_output *out, const ptx_diagnostic *diagnostic, ptxi_tally *seen) {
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
    put_fingerprint(out, diagnostic, seen);
    ptxi_put_char(out, '}');
}

/* Its short description is the first sentence of its explanation. */
static void put_rule(ptxi_output *out, const char *code) {
    const char *explanation = ptx_code_explanation(code);
    const char *stop = strstr(explanation, ". ");
    char sentence[1024];
    (void)snprintf(sentence, sizeof sentence, "%.*s", stop ? (int)(stop + 1 - explanation) : -1,
                   explanation);
    ptxi_put_json(out, "{\"id\": ", code);
    ptxi_put_json(out, ", \"shortDescription\": {\"text\": ", sentence);
    ptxi_put_json(out, "}, \"fullDescription\": {\"text\": ", explanation);
    ptxi_put_json(out, "}, \"help\": {\"text\": ", explanation);
    ptxi_put(out, "}}");
}

static void put_tool(ptxi_output *out, const bool used[PTXI_CODE_COUNT]) {
    ptxi_put_json(
        out, "\"tool\": {\"driver\": {\"name\": \"libptx\", \"version\": ", ptx_library_version());
    ptxi_put(out, ", \"rules\": [");
    size_t written = 0;
    for (size_t code = 0; code < PTXI_CODE_COUNT; code++)
        if (used[code]) {
            ptxi_put(out, written++ ? ", " : "");
            put_rule(out, ptx_code_at(code));
        }
    ptxi_put(out, "]}}");
}

static void put_invocation(ptxi_output *out, const char *const *failures, size_t count) {
    ptxi_put_format(out, "\"invocations\": [{\"executionSuccessful\": %s",
                    count ? "false" : "true");
    ptxi_put(out, ", \"toolExecutionNotifications\": [");
    for (size_t i = 0; i < count; i++) {
        ptxi_put(out, i ? ", " : "");
        ptxi_put_json(
            out, "{\"level\": \"error\", \"message\": {\"text\": ", failures[i] ? failures[i] : "");
        ptxi_put(out, "}}");
    }
    ptxi_put(out, "]}], ");
}

static void mark_used(bool used[PTXI_CODE_COUNT], const char *spelling) {
    for (size_t code = 0; code < PTXI_CODE_COUNT; code++)
        used[code] |= strcmp(ptx_code_at(code), spelling) == 0;
}

ptx_status ptx_print_sarif(const ptx_diagnostics *const *lists, size_t count, ptx_writer writer) {
    return ptx_print_sarif_run(lists, count, NULL, 0, writer);
}

ptx_status ptx_print_sarif_run(const ptx_diagnostics *const *lists, size_t count,
                               const char *const *failures, size_t failure_count,
                               ptx_writer writer) {
    if (!writer.write || (count && !lists) || (failure_count && !failures))
        return PTX_ERROR_ARGUMENT;
    ptxi_output out;
    ptxi_tally seen;
    ptxi_output_init(&out, writer);
    ptxi_tally_init(&seen, count ? *lists : NULL);
    ptxi_put(&out, "{\"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\", "
                   "\"version\": \"2.1.0\", \"runs\": [{\"columnKind\": \"unicodeCodePoints\", "
                   "\"results\": [");
    bool used[PTXI_CODE_COUNT] = {false};
    size_t written = 0;
    size_t omitted = 0;
    for (size_t list = 0; list < count; list++) {
        omitted += ptxi_omitted_count(lists[list]);
        for (size_t i = 0; i < ptx_diagnostics_count(lists[list]); i++) {
            const ptx_diagnostic *diagnostic = ptx_diagnostics_at(lists[list], i);
            ptxi_put(&out, written++ ? ", " : "");
            put_result(&out, diagnostic, &seen);
            mark_used(used, diagnostic->code);
        }
    }
    ptxi_put_format(&out, "], \"properties\": {\"omitted\": %zu}, ", omitted);
    ptxi_arena_free(&seen.arena);
    put_invocation(&out, failures, failure_count);
    put_tool(&out, used);
    ptxi_put(&out, "}]}");
    return ptxi_output_finish(&out);
}
