#include "support/output.h"

#include <stdarg.h>

/* Stands before a string that the caller owns, so that freeing needs only the string. */
typedef struct string_header {
    ptx_allocator allocator;
    size_t capacity;
} string_header;

static bool write_to_file(void *file, const char *bytes, size_t length) {
    return file && fwrite(bytes, 1, length, file) == length;
}

ptx_writer ptx_file_writer(FILE *file) {
    return (ptx_writer){write_to_file, file};
}

void ptxi_output_init(ptxi_output *out, ptx_writer writer) {
    out->writer = writer;
    out->used = 0;
    out->failed = !writer.write;
}

static void pass_on(ptxi_output *out, const char *bytes, size_t length) {
    if (length && !out->failed)
        out->failed = !out->writer.write(out->writer.context, bytes, length);
}

void ptxi_output_flush(ptxi_output *out) {
    pass_on(out, out->buffer, out->used);
    out->used = 0;
}

ptx_status ptxi_output_finish(ptxi_output *out) {
    ptxi_output_flush(out);
    return out->failed ? PTX_ERROR_IO : PTX_OK;
}

void ptxi_put_long(ptxi_output *out, const char *bytes, size_t length) {
    ptxi_output_flush(out);
    if (length > PTXI_OUTPUT_BUFFER) {
        pass_on(out, bytes, length);
        return;
    }
    memcpy(out->buffer, bytes, length);
    out->used = length;
}

void ptxi_put_format(ptxi_output *out, const char *format, ...) {
    char piece[512];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    if (length > 0)
        ptxi_put(out, piece);
}

static bool collect(void *context, const char *bytes, size_t length) {
    ptxi_collector *collector = context;
    size_t header = collector->bytes.count ? 0 : sizeof(string_header);
    if (!PTXI_RESERVE(&collector->allocator, &collector->bytes, header + length))
        return false;
    memcpy(collector->bytes.items + collector->bytes.count + header, bytes, length);
    collector->bytes.count += header + length;
    return true;
}

ptx_writer ptxi_collector_start(ptxi_collector *collector, const ptx_allocator *allocator) {
    *collector = (ptxi_collector){.allocator = ptxi_allocator_or_default(allocator)};
    return (ptx_writer){collect, collector};
}

ptx_status ptxi_collector_finish(ptxi_collector *collector, ptx_status status, size_t *length,
                                 char **text) {
    *text = NULL;
    if (status == PTX_ERROR_IO || (status == PTX_OK && !collect(collector, "", 1)))
        status = PTX_ERROR_MEMORY;
    if (status != PTX_OK) {
        PTXI_ARRAY_FREE(&collector->allocator, &collector->bytes);
        return status;
    }
    string_header header = {collector->allocator, collector->bytes.capacity};
    memcpy(collector->bytes.items, &header, sizeof header);
    *text = collector->bytes.items + sizeof header;
    if (length)
        *length = collector->bytes.count - sizeof header - 1;
    return PTX_OK;
}

void ptx_string_free(char *string) {
    if (!string)
        return;
    string_header header;
    memcpy(&header, string - sizeof header, sizeof header);
    ptxi_release(&header.allocator, string - sizeof header, header.capacity, 1);
}
