/* A kernel's arguments, as the command line gives them. */
#include "../output.h"
#include "run.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

size_t parse_extents(const char *text, char separator, size_t *extents, size_t most) {
    size_t count = 0;
    for (char *end = NULL; count < most && strspn(text, DIGITS); text = end + 1) {
        extents[count++] = strtoull(text, &end, 10);
        if (*end != separator)
            return !*end || *end == ':' ? count : 0;
    }
    return 0;
}

/* Steps over a word and its colon, if the text begins with them. */
static bool take_word(const char **text, const char *word) {
    size_t length = strlen(word);
    bool is_there = strncmp(*text, word, length) == 0 && (*text)[length] == ':';
    *text += is_there ? length + 1 : 0;
    return is_there;
}

static const char *next_field(const char *text) {
    const char *colon = strchr(text, ':');
    return colon ? colon + 1 : "";
}

static ptx_modifier take_type(const char **text) {
    size_t length = strcspn(*text, ":,");
    ptx_modifier type =
        (*text)[length] == ':' ? element_type_named(*text, length) : PTX_MODIFIER_NONE;
    *text += type ? length + 1 : 0;
    return type;
}

/* ---- Buffers ---- */

static uint64_t bits_of_number(ptx_modifier type, uint64_t number) {
    return is_floating(type) ? ptx_float_to_bits(type, (double)number) : number;
}

/* SplitMix64. Floating-point numbers are from 0 to 1, and integers have every bit random. */
static uint64_t random_bits(ptx_modifier type, uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    z ^= z >> 31;
    return is_floating(type) ? ptx_float_to_bits(type, (double)(z >> 11) * 0x1p-53) : z;
}

static const char *parse_list(array *a, const char *text) {
    a->rank = a->shape[0] = 1;
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        a->shape[0]++;
    const char *failure = allocate_array(a);
    for (size_t i = 0; !failure && i < a->count; i++, text += strcspn(text, ",") + 1) {
        uint64_t bits = 0;
        failure = parse_element(text, a->type, &bits);
        set_bits(a, i, bits);
    }
    return failure;
}

typedef enum buffer_kind {
    ZEROS,
    EMPTY,
    SEQUENCE,
    RANDOM,
    FILL,
    LIST,
    RAW,
    BUFFER_KINDS
} buffer_kind;

/* `text` is the shape, and then perhaps a value or a seed. */
static const char *generate(array *a, buffer_kind kind, const char *text, uint64_t seed) {
    const char *rest = next_field(text);
    uint64_t value = 0;
    if (!(a->rank = parse_extents(text, 'x', a->shape, MOST_AXES)))
        return "a length or a shape must follow its type, as in zeros:f32:16x64";
    if (*rest && kind != FILL && kind != RANDOM)
        return "nothing may follow its shape";
    const char *failure = kind == FILL ? parse_element(rest, a->type, &value)
                          : *rest      ? parse_element(rest, PTX_U64, &seed)
                                       : NULL;
    failure = failure ? failure : allocate_array(a);
    for (size_t i = 0; !failure && kind >= SEQUENCE && i < a->count; i++)
        set_bits(a, i,
                 kind == FILL     ? value
                 : kind == RANDOM ? random_bits(a->type, &seed)
                                  : bits_of_number(a->type, i));
    return failure;
}

/* Leaves the buffer with no type if the text is not one. */
static const char *parse_buffer(argument *a, const char *text, uint64_t seed) {
    static const char *const words[BUFFER_KINDS] = {"zeros", "empty", "seq", "random",
                                                    "fill",  "list",  "raw"};
    buffer_kind kind = ZEROS;
    while (kind < BUFFER_KINDS && !take_word(&text, words[kind]))
        kind++;
    if (kind == BUFFER_KINDS)
        return names_npy(text) ? read_npy(text, &a->buffer) : NULL;
    if (!(a->buffer.type = take_type(&text)))
        return "a type must come next: u8 to u64, s8 to s64, e4m3, e5m2, f16, bf16, f32 or f64";
    a->is_unwritten = kind == EMPTY;
    return kind == RAW    ? read_raw(text, &a->buffer)
           : kind == LIST ? parse_list(&a->buffer, text)
                          : generate(&a->buffer, kind, text, seed);
}

static ptx_tensor_type tensor_type_of(const array *a) {
    if (is_floating(a->type) && element_bytes(a) > 1)
        return a->type == PTX_F16    ? PTX_TENSOR_F16
               : a->type == PTX_BF16 ? PTX_TENSOR_BF16
               : a->type == PTX_F32  ? PTX_TENSOR_F32
                                     : PTX_TENSOR_F64;
    if (element_bytes(a) < 4)
        return element_bytes(a) == 1 ? PTX_TENSOR_U8 : PTX_TENSOR_U16;
    return (element_bytes(a) == 4 ? PTX_TENSOR_U32 : PTX_TENSOR_U64) + ptx_type_is_signed(a->type);
}

/* BOX:SWIZZLE:BUFFER. A map counts its axes from the contiguous one. */
static const char *parse_map(argument *a, const char *text, uint64_t seed) {
    size_t box[PTX_MAX_TENSOR_RANK];
    size_t swizzle = 0;
    size_t rank = parse_extents(text, 'x', box, PTX_MAX_TENSOR_RANK);
    if (!rank || !parse_extents(next_field(text), 'x', &swizzle, 1) ||
        (swizzle && swizzle != 32 && swizzle != 64 && swizzle != 128))
        return "a tensor map is map:BOX:SWIZZLE:BUFFER, with a swizzle of 0, 32, 64 or 128";
    const char *failure = parse_buffer(a, next_field(next_field(text)), seed);
    if (failure || a->buffer.rank != rank)
        return failure ? failure : "its box and its buffer must have the same number of axes";
    a->map = (ptx_tensor_layout){
        sizeof a->map, .type = tensor_type_of(&a->buffer), .rank = (unsigned)rank,
        .swizzle = swizzle == 128 ? PTX_TENSOR_SWIZZLE_128 : (ptx_tensor_swizzle)(swizzle / 32)};
    for (size_t axis = 0, stride = element_bytes(&a->buffer); axis < rank;
         stride *= a->map.dimensions[axis++]) {
        a->map.dimensions[axis] = a->buffer.shape[rank - 1 - axis];
        a->map.box[axis] = box[rank - 1 - axis] > UINT32_MAX ? 0 : (uint32_t)box[rank - 1 - axis];
        if (axis)
            a->map.strides[axis - 1] = stride;
    }
    return NULL;
}

/* ---- Scalars ---- */

/* Several make a struct, with each at its own alignment. A type lasts until the next. */
static const char *parse_scalars(argument *a, const char *text, const ptx_parameter *parameter) {
    ptx_modifier type = parameter->type;
    size_t end = 0;
    for (bool has_more = true; has_more; has_more = *text++ == ',') {
        ptx_modifier given = take_type(&text);
        type = given ? given : type;
        size_t size = ptx_type_bits(type) / 8;
        uint64_t bits = 0;
        if (size > sizeof bits || !size)
            return "its parts need types, as in u64:1,2";
        if (given && !parameter->is_array && ptx_type_kind_of(parameter->type) != PTX_TYPE_BITS &&
            is_floating(given) != is_floating(parameter->type) && size > 2)
            return "its type is not of the parameter's kind";
        const char *failure = parse_element(text, type, &bits);
        end = (end + size - 1) / size * size + size;
        if (failure || end > parameter->bytes)
            return failure ? failure : "it is larger than the parameter";
        memcpy(a->value + end - size, &bits, size);
        text += strcspn(text, ",");
    }
    return parameter->bytes - end < (parameter->is_array ? parameter->alignment : 1)
               ? NULL
               : "it is smaller than the parameter";
}

static const char *parse_value(argument *a, const char *text, const ptx_parameter *parameter,
                               uint64_t seed) {
    if (take_word(&text, "map"))
        return parameter->bytes == PTX_TENSOR_MAP_BYTES
                   ? parse_map(a, text, seed)
                   : "a tensor map needs a parameter of 128 bytes";
    const char *failure = parse_buffer(a, text, seed);
    if (failure || !a->buffer.type)
        return failure ? failure : parse_scalars(a, text, parameter);
    return parameter->bytes == sizeof a->address && !is_floating(parameter->type)
               ? NULL
               : "a buffer needs a parameter that is a 64-bit pointer";
}

static const char *check_label(const argument *a, const ptx_signature *kernel, size_t index) {
    for (size_t i = 0; i < kernel->parameter_count; i++)
        if (i != index && strcmp(a->name, kernel->parameters[i]->name) == 0)
            return "that is the name of another parameter, and arguments go in order";
    return NULL;
}

bool parse_argument(argument *a, const char *text, const ptx_signature *kernel, size_t index) {
    const ptx_parameter *parameter = kernel->parameters[index];
    size_t label = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$" DIGITS);
    bool has_label = label && text[label] == '=';
    *a = (argument){.name = strdup(has_label ? text : parameter->name),
                    .value = calloc(parameter->bytes + 1, 1)};
    if (a->name && has_label)
        a->name[label] = '\0';
    const char *failure =
        a->name && a->value ? check_label(a, kernel, index) : ptx_status_message(PTX_ERROR_MEMORY);
    failure =
        failure ? failure : parse_value(a, has_label ? text + label + 1 : text, parameter, index);
    if (failure)
        complain("'%s' does not suit parameter %zu, .%s%s %s: %s", text, index + 1,
                 ptx_modifier_name(parameter->type), parameter->is_array ? "[]" : "",
                 parameter->name, failure);
    return !failure;
}

/* ---- On the device ---- */

static size_t buffer_bytes(const argument *a) {
    return a->buffer.count * element_bytes(&a->buffer);
}

ptx_status upload_argument(argument *a, const ptx_device *device, ptx_diagnostics *diagnostics) {
    if (!a->buffer.bytes)
        return PTX_OK;
    ptx_status status = ptx_device_allocate(device, buffer_bytes(a), diagnostics, &a->address);
    if (status == PTX_OK && !a->is_unwritten)
        status =
            ptx_device_write(device, a->address, a->buffer.bytes, buffer_bytes(a), diagnostics);
    memcpy(a->value, &a->address, sizeof a->address);
    a->map.address = a->address;
    return status == PTX_OK && a->map.rank
               ? ptx_encode_tensor_map(device, &a->map, diagnostics, a->value)
               : status;
}

ptx_status download_argument(argument *a, const ptx_device *device, ptx_diagnostics *diagnostics) {
    uint8_t piece[1 << 16];
    ptx_status status = PTX_OK;
    a->has_changed = a->is_unwritten;
    for (size_t at = 0, size = 0; a->address && at < buffer_bytes(a) && status == PTX_OK;
         at += size) {
        size = buffer_bytes(a) - at < sizeof piece ? buffer_bytes(a) - at : sizeof piece;
        status = ptx_device_read(device, piece, a->address + at, size, diagnostics);
        a->has_changed |= memcmp(a->buffer.bytes + at, piece, size) != 0;
        memcpy(a->buffer.bytes + at, piece, size);
    }
    return status;
}

void free_argument(argument *a, const ptx_device *device) {
    ptx_device_release(device, a->address);
    free(a->buffer.bytes);
    free(a->value);
    free(a->name);
}
