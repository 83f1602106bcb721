/* The functions that the driver supplies to kernels: vprintf, malloc, free and __assertfail. */
#include "execute/check/hooks.h"
#include "execute/findings.h"
#include "isa/formats.h"

#include <locale.h>
#include <stdlib.h>

enum {
    LONGEST_STRING = 1 << 16,
    WIDEST_FIELD = 4096,
    MOST_PRINTED_BYTES = 64 << 20 /* In a launch. A GPU too drops what its buffer cannot hold. */
};

/* A string in device memory, or NULL after a fault. It need not end within *length. */
static const char *read_string(ptxi_actor by, uint64_t address, size_t *length) {
    ptxi_extent first =
        ptxi_resolve_extent(by, (ptxi_pointer){PTXI_GENERIC, address}, 1, 1, PTX_ACCESS_LOAD);
    uint64_t room = first.window.size - first.offset;
    *length = first.bytes ? strnlen((const char *)first.bytes,
                                    room < LONGEST_STRING ? room : LONGEST_STRING)
                          : 0;
    return (const char *)first.bytes;
}

typedef struct printer {
    ptxi_actor by;
    uint64_t arguments; /* The generic address of the next. */
    uint32_t count;
} printer;

static bool print_bytes(const printer *p, const char *text, size_t length) {
    ptxi_worker *worker = p->by.w->worker;
    ptxi_cluster *cluster = p->by.w->block->cluster;
    if (!length ||
        atomic_fetch_add(&worker->launch->printed_bytes, length) + length > MOST_PRINTED_BYTES)
        return true;
    if (!PTXI_RESERVE(worker->allocator, &cluster->printed, length))
        return ptxi_exhausted(worker);
    memcpy(cluster->printed.items + cluster->printed.count, text, length);
    cluster->printed.count += length;
    return true;
}

static bool next_argument(printer *p, uint32_t size, uint64_t *value) {
    uint64_t address = ptxi_place_bytes(&p->arguments, size, size);
    const uint8_t *bytes = ptxi_resolve_extent(p->by, (ptxi_pointer){PTXI_GENERIC, address}, size,
                                               size, PTX_ACCESS_LOAD)
                               .bytes;
    *value = 0;
    if (bytes)
        memcpy(value, bytes, size);
    p->count++;
    return bytes;
}

/* %[flags][width][.precision][length]kind */
typedef struct conversion {
    char flags[8];
    int width;
    int precision; /* Negative for none. */
    unsigned bits;
    char kind;
} conversion;

static int read_number(printer *p, const char **at, const char *end) {
    uint64_t value = 0;
    if (*at < end && **at == '*') {
        ++*at;
        next_argument(p, 4, &value);
        return (int32_t)value < -WIDEST_FIELD  ? -WIDEST_FIELD
               : (int32_t)value > WIDEST_FIELD ? WIDEST_FIELD
                                               : (int32_t)value;
    }
    for (; *at < end && **at >= '0' && **at <= '9'; ++*at)
        value = value < WIDEST_FIELD ? value * 10 + (uint64_t)(**at - '0') : value;
    return value < WIDEST_FIELD ? (int)value : WIDEST_FIELD;
}

static conversion read_conversion(printer *p, const char **at, const char *end) {
    conversion c = {.precision = -1, .bits = 32};
    for (size_t count = 0; *at < end && strchr("-+ #0", **at); ++*at)
        if (!strchr(c.flags, **at))
            c.flags[count++] = **at;
    c.width = read_number(p, at, end);
    if (*at < end && **at == '.') {
        ++*at;
        c.precision = read_number(p, at, end);
    }
    for (; *at < end && strchr("hlzjtL", **at); ++*at)
        c.bits = **at != 'h' ? 64 : c.bits > 8 ? c.bits / 2 : 8;
    if (*at < end)
        c.kind = *(*at)++;
    return c;
}

static bool print_padded(const printer *p, conversion c, const char *text, size_t length) {
    bool is_left = c.width < 0 || strchr(c.flags, '-');
    bool is_printed = !is_left || print_bytes(p, text, length);
    for (size_t width = length; width < (size_t)abs(c.width); width++)
        is_printed &= print_bytes(p, " ", 1);
    return is_printed && (is_left || print_bytes(p, text, length));
}

/* The device has no locale, so the host's decimal point is put back. */
static void restore_point(char *text) {
    const char *point = localeconv()->decimal_point;
    char *at = strstr(text, point);
    if (!at)
        return;
    *at = '.';
    memmove(at + 1, at + strlen(point), strlen(at + strlen(point)) + 1);
}

static bool print_number(const printer *p, conversion c, uint64_t value) {
    char text[2 * WIDEST_FIELD];
    bool is_float = strchr("fFeEgGaA", c.kind);
    ptxi_phrase format = ptxi_phrase_of("%%%s%s*.*%s%c", c.flags, c.kind == 'p' ? "#" : "",
                                        is_float ? "" : "ll", c.kind == 'p' ? 'x' : c.kind);
    if (is_float) {
        (void)snprintf(text, sizeof text, format.text, c.width, c.precision, ptxi_as_double(value));
        restore_point(text);
    } else {
        unsigned bits = c.kind == 'p' ? 64 : c.bits;
        (void)snprintf(text, sizeof text, format.text, c.width, c.precision,
                       strchr("di", c.kind) ? (long long)ptxi_sign_extend(value, bits)
                                            : (long long)ptxi_low_bits(value, bits));
    }
    return print_bytes(p, text, strlen(text));
}

static bool print_conversion(printer *p, const char **at, const char *end) {
    const char *start = *at - 1;
    conversion c = read_conversion(p, at, end);
    uint64_t value = 0;
    if (!c.kind || !strchr("diuoxXcspfFeEgGaA", c.kind))
        return print_bytes(p, start, c.kind == '%' ? 1 : (size_t)(*at - start));
    if (!next_argument(p, c.bits == 64 || !strchr("diuoxXc", c.kind) ? 8 : 4, &value))
        return false;
    if (c.kind == 'c')
        return print_padded(p, c, &(char){(char)value}, 1);
    if (c.kind != 's')
        return print_number(p, c, value);
    size_t length = strlen("(null)");
    const char *text = value ? read_string(p->by, value, &length) : "(null)";
    return text &&
           print_padded(p, c, text,
                        c.precision >= 0 && (size_t)c.precision < length ? (size_t)c.precision
                                                                         : length);
}

/* As CUDA's does, it returns the number of arguments that it read. */
static bool print_formatted(ptxi_actor by, uint64_t format, uint64_t arguments, uint64_t *result) {
    printer p = {by, arguments, 0};
    size_t length = 0;
    const char *at = format ? read_string(by, format, &length) : "";
    for (const char *end = at ? at + length : NULL; at && at < end && !by.w->worker->has_faulted;) {
        const char *mark = memchr(at, '%', (size_t)(end - at));
        print_bytes(&p, at, (size_t)((mark ? mark : end) - at));
        at = mark ? mark + 1 : end;
        if (mark)
            print_conversion(&p, &at, end);
    }
    *result = format ? p.count : UINT64_MAX;
    return !by.w->worker->has_faulted;
}

static bool fail_assertion(ptxi_actor by, const uint64_t *arguments) {
    size_t lengths[2] = {0};
    const char *text = read_string(by, arguments[0], &lengths[0]);
    const char *file = text ? read_string(by, arguments[1], &lengths[1]) : NULL;
    if (file)
        ptxi_halt(by, PTXI_CODE_TRAP, "the assertion `%.*s` fails, at %.*s:%u", (int)lengths[0],
                  text, (int)lengths[1], file, (uint32_t)arguments[2]);
    return false;
}

static bool free_block(ptxi_actor by, uint64_t address) {
    ptxi_worker *worker = by.w->worker;
    if (address &&
        !ptxi_release_global(&worker->launch->machine->memory, address, 1U << PTXI_FROM_HEAP))
        return ptxi_halt(by, PTXI_CODE_OUT_OF_BOUNDS,
                         "free is given 0x%" PRIx64
                         ", which malloc did not give, or which is already free",
                         address);
    memset(worker->recent, 0, sizeof worker->recent);
    return true;
}

bool ptxi_serve(ptxi_warp *w, const ptxi_op *op, unsigned lane, ptxi_service service,
                const uint64_t *arguments, uint64_t *result) {
    ptxi_actor by = {w, op, lane};
    switch (service) {
    case PTXI_SERVICE_VPRINTF:
        return print_formatted(by, arguments[0], arguments[1], result);
    case PTXI_SERVICE_MALLOC:
        return ptxi_allocate_heap(&w->worker->launch->machine->memory, arguments[0], result) ||
               ptxi_exhausted(w->worker);
    case PTXI_SERVICE_FREE:
        return free_block(by, arguments[0]);
    default:
        return fail_assertion(by, arguments);
    }
}
