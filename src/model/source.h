/* Where things came from: the text that was read, or the program that built them. */
#ifndef PTXI_MODEL_SOURCE_H
#define PTXI_MODEL_SOURCE_H

#include "support/memory.h"

#include <ptx/diagnostic.h>

/* 0 is nowhere. Below PTXI_PLACE_ORIGIN, one more than an offset in the text; from there up, an
 * index into the origins. Lines are worked out only when asked for, so the lexer counts none. */
typedef uint32_t ptxi_place;
#define PTXI_PLACE_ORIGIN 0x80000000U

typedef struct ptxi_span {
    ptxi_place place;
    uint32_t length; /* 0 stands for the word that begins there. */
} ptxi_span;

/* A place in the caller's program. The strings live in the module. */
typedef struct ptxi_origin {
    const char *file;
    const char *tag;
    uint32_t line;
} ptxi_origin;

/* A #line marker: the line that begins at `offset` is line `line` of `file`. */
typedef struct ptxi_marker {
    const char *file;
    uint32_t offset;
    uint32_t line;
} ptxi_marker;

typedef struct ptxi_source {
    const char *file_name;
    const char *text; /* NULL in a built module. */
    size_t length;
    uint32_t lines_before;
    struct ptxi_checkpoint *checkpoints;
    PTXI_ARRAY(ptxi_marker) markers; /* By offset. */
    PTXI_ARRAY(ptxi_origin) origins;
} ptxi_source;

static inline ptxi_place ptxi_place_at(size_t offset) {
    return (ptxi_place)offset + 1;
}

static inline bool ptxi_is_in_text(ptxi_place place) {
    return place && place < PTXI_PLACE_ORIGIN;
}

/* Sets the text, which must outlive the source. Its lines are wrong unless they are counted. False
 * without memory. */
bool ptxi_source_set_text(ptxi_source *source, ptxi_arena *arena, const char *text, size_t length,
                          bool counts_lines);

ptx_location ptxi_locate(const ptxi_source *source, ptxi_span span);

#endif
