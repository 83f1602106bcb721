#include "model/source.h"

#include <string.h>

enum {
    STRIDE = 1024,
    LANES = 32
};

/* The state of the line count at each multiple of STRIDE bytes. */
struct ptxi_checkpoint {
    uint32_t newlines;
    uint32_t line_start;
};

/* Counts in byte-wide lanes, a shape that compilers vectorize. */
static uint32_t count_newlines(const char *text, size_t length) {
    uint8_t lanes[LANES] = {0};
    size_t at = 0;
    for (; at + LANES <= length; at += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += text[at + lane] == '\n';
    uint32_t count = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        count += lanes[lane];
    for (; at < length; at++)
        count += text[at] == '\n';
    return count;
}

static struct ptxi_checkpoint advance(struct ptxi_checkpoint state, const char *text, size_t from,
                                      size_t to) {
    uint32_t newlines = count_newlines(text + from, to - from);
    if (!newlines)
        return state;
    while (text[to - 1] != '\n')
        to--;
    return (struct ptxi_checkpoint){state.newlines + newlines, (uint32_t)to};
}

bool ptxi_source_set_text(ptxi_source *source, ptxi_arena *arena, const char *text, size_t length,
                          bool counts_lines) {
    size_t count = length / STRIDE + 1;
    struct ptxi_checkpoint *points = ptxi_arena_zeroed(arena, count, sizeof *points);
    if (!points)
        return false;
    for (size_t i = 1; counts_lines && i < count; i++)
        points[i] = advance(points[i - 1], text, (i - 1) * STRIDE, i * STRIDE);
    source->text = text;
    source->length = length;
    source->checkpoints = points;
    return true;
}

static struct ptxi_checkpoint state_at(const ptxi_source *source, size_t offset) {
    size_t block = offset / STRIDE;
    return advance(source->checkpoints[block], source->text, block * STRIDE, offset);
}

static const ptxi_marker *marker_before(const ptxi_source *source, uint32_t offset) {
    size_t count = 0;
    PTXI_COUNT_UP_TO(count, &source->markers, offset, offset);
    return count ? &source->markers.items[count - 1] : NULL;
}

static uint32_t word_length(const ptxi_source *source, size_t offset) {
    size_t end = offset + 1;
    while (end < source->length && end - offset < STRIDE &&
           !strchr(" \t\r\n,;()[]{}<>=", source->text[end]))
        end++;
    return (uint32_t)(end - offset);
}

static ptx_location locate_in_text(const ptxi_source *source, uint32_t offset, uint32_t length) {
    struct ptxi_checkpoint state = state_at(source, offset);
    ptx_location location = {.file = source->file_name,
                             .line = source->lines_before + state.newlines + 1,
                             .column = offset - state.line_start + 1,
                             .offset = offset,
                             .length = length ? length : word_length(source, offset)};
    const ptxi_marker *marker = marker_before(source, offset);
    if (marker) {
        location.file = marker->file;
        location.line = marker->line + state.newlines - state_at(source, marker->offset).newlines;
    }
    return location;
}

ptx_location ptxi_locate(const ptxi_source *source, ptxi_span span) {
    if (span.place >= PTXI_PLACE_ORIGIN) {
        const ptxi_origin *origin = &source->origins.items[span.place - PTXI_PLACE_ORIGIN];
        return (ptx_location){.file = origin->file, .tag = origin->tag, .line = origin->line};
    }
    if (!span.place || !source->text || span.place - 1 > source->length)
        return (ptx_location){.file = source->file_name};
    return locate_in_text(source, span.place - 1, span.length);
}
