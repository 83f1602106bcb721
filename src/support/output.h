/* Buffered text output to a ptx_writer, and a writer that collects a string. */
#ifndef PTXI_OUTPUT_H
#define PTXI_OUTPUT_H

#include "support/memory.h"

#include <string.h>

enum {
    PTXI_OUTPUT_BUFFER = 16 * 1024
};

/* A failure sticks, so callers write freely and check once, with ptxi_output_finish. */
typedef struct ptxi_output {
    ptx_writer writer;
    size_t used;
    bool failed;
    char buffer[PTXI_OUTPUT_BUFFER];
} ptxi_output;

void ptxi_output_init(ptxi_output *out, ptx_writer writer);
void ptxi_output_flush(ptxi_output *out);

/* Flushes, and gives PTX_OK or PTX_ERROR_IO. */
ptx_status ptxi_output_finish(ptxi_output *out);

void ptxi_put_long(ptxi_output *out, const char *bytes, size_t length);

static inline void ptxi_put_bytes(ptxi_output *out, const char *bytes, size_t length) {
    if (PTXI_UNLIKELY(length > PTXI_OUTPUT_BUFFER - out->used)) {
        ptxi_put_long(out, bytes, length);
        return;
    }
    memcpy(out->buffer + out->used, bytes, length);
    out->used += length;
}

static inline void ptxi_put(ptxi_output *out, const char *text) {
    ptxi_put_bytes(out, text, strlen(text));
}

static inline void ptxi_put_char(ptxi_output *out, char c) {
    ptxi_put_bytes(out, &c, 1);
}

/* For short pieces such as numbers: the result is cut at 511 bytes. Put names with ptxi_put. */
void ptxi_put_format(ptxi_output *out, const char *format, ...) PTXI_PRINTF(2);

/* Collects what is written to it. */
typedef struct ptxi_collector {
    ptx_allocator allocator;
    PTXI_ARRAY(char) bytes;
} ptxi_collector;

/* Starts a collector, and gives the writer to it. A write fails only for want of memory. */
ptx_writer ptxi_collector_start(ptxi_collector *collector, const ptx_allocator *allocator);

/* Ends a collector, given the status of the writing. On PTX_OK, *text is a string for
 * ptx_string_free; otherwise it is NULL. `length` may be NULL. */
ptx_status ptxi_collector_finish(ptxi_collector *collector, ptx_status status, size_t *length,
                                 char **text);

#endif
