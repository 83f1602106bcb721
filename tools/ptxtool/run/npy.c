/* NumPy's .npy files, and raw ones. */
#include "array.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "\x93NUMPY"

enum {
    LONGEST_HEADER = 4096,
    HEADER_ALIGNMENT = 64
};

/* NumPy has no bfloat16, and its extensions save one as two opaque bytes. */
static const struct {
    const char *code;
    ptx_modifier type;
} npy_types[] = {{"u1", PTX_U8},  {"u2", PTX_U16}, {"u4", PTX_U32}, {"u8", PTX_U64},
                 {"i1", PTX_S8},  {"i2", PTX_S16}, {"i4", PTX_S32}, {"i8", PTX_S64},
                 {"f2", PTX_F16}, {"f4", PTX_F32}, {"f8", PTX_F64}, {"b1", PTX_U8},
                 {"V2", PTX_BF16}};

static const char *read_elements(FILE *file, array *a) {
    const char *failure = allocate_array(a);
    if (!failure && fread(a->bytes, element_bytes(a), a->count, file) != a->count)
        return ferror(file) ? strerror(errno) : "the file ends before its last element";
    return failure;
}

const char *read_raw(const char *path, array *a) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file)
        return strerror(errno);
    const char *failure =
        fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode) ? "it is not an ordinary file"
        : (size_t)status.st_size % element_bytes(a) ? "its size is not a whole number of elements"
                                                    : NULL;
    a->rank = 1;
    a->shape[0] = failure ? 0 : (size_t)status.st_size / element_bytes(a);
    failure = failure ? failure : read_elements(file, a);
    fclose(file);
    return failure;
}

/* What follows a key of the header's dictionary, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static const char *parse_header(const char *header, array *a) {
    const char *code = value_of(header, "descr");
    const char *shape = value_of(header, "shape");
    for (size_t i = 0; *code && i < sizeof npy_types / sizeof *npy_types; i++)
        if (strncmp(code + 1, npy_types[i].code, 2) == 0 && code[3] && strchr("'\"", code[3]))
            a->type = npy_types[i].type;
    if (!a->type || *shape != '(')
        return "its elements are not plain integers or floating-point numbers";
    if (*code == '>')
        return "it is big-endian: save it with astype('<...')";
    for (char *end = NULL; shape += strspn(shape, "(, L"), *shape != ')'; shape = end) {
        if (a->rank == MOST_AXES || *shape < '0' || *shape > '9')
            return "its shape cannot be read, or has over 8 axes";
        a->shape[a->rank++] = strtoull(shape, &end, 10);
    }
    return a->rank > 1 && *value_of(header, "fortran_order") == 'T'
               ? "it is in Fortran order: save it with numpy.ascontiguousarray"
               : NULL;
}

static const char *read_header(FILE *file, array *a) {
    char header[LONGEST_HEADER] = "";
    uint32_t length = 0;
    if (fread(header, 1, 8, file) != 8 || memcmp(header, MAGIC, strlen(MAGIC)) != 0)
        return "it is not a .npy file";
    if (fread(&length, header[6] == 1 ? 2 : 4, 1, file) != 1 || length >= sizeof header ||
        fread(header, 1, length, file) != length)
        return "its header is cut short, or too long";
    header[length] = '\0';
    return parse_header(header, a);
}

const char *read_npy(const char *path, array *a) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return strerror(errno);
    const char *failure = read_header(file, a);
    failure = failure ? failure : read_elements(file, a);
    fclose(file);
    return failure;
}

static void write_header(FILE *file, const array *a, const char *code) {
    char header[LONGEST_HEADER];
    int length = sprintf(header, "{'descr': '<%s', 'fortran_order': False, 'shape': (", code);
    for (size_t axis = 0; axis < a->rank; axis++)
        length += sprintf(header + length, "%zu, ", a->shape[axis]);
    length += sprintf(header + length, "), }");
    uint16_t padded =
        (uint16_t)((length + 10) / HEADER_ALIGNMENT * HEADER_ALIGNMENT + HEADER_ALIGNMENT - 10);
    fwrite(MAGIC "\1", 1, 8, file);
    fwrite(&padded, sizeof padded, 1, file);
    fprintf(file, "%-*s\n", padded - 1, header);
}

/* A type that NumPy lacks is widened to f32, which is exact. */
static void write_npy(FILE *file, const array *a) {
    size_t index = 0;
    while (npy_types[index].type != a->type && npy_types[index].type != PTX_BF16)
        index++;
    bool is_widened = npy_types[index].type == PTX_BF16;
    write_header(file, a, is_widened ? "f4" : npy_types[index].code);
    if (!is_widened)
        fwrite(a->bytes, element_bytes(a), a->count, file);
    for (size_t i = 0; is_widened && i < a->count; i++)
        fwrite(&(float){(float)number_at(a, i)}, sizeof(float), 1, file);
}

bool names_npy(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, ".npy") == 0;
}

const char *write_array(const char *path, const array *a) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return strerror(errno);
    if (names_npy(path))
        write_npy(file, a);
    else
        fwrite(a->bytes, element_bytes(a), a->count, file);
    bool has_failed = ferror(file);
    return fclose(file) != 0 || has_failed ? strerror(errno) : NULL;
}
