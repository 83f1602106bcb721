/* Arrays of numbers on the host, and their files. */
#ifndef PTXTOOL_RUN_ARRAY_H
#define PTXTOOL_RUN_ARRAY_H

#include "../verb.h"

enum {
    MOST_AXES = 8,
    ELEMENT_TEXT = 32
};

typedef struct array {
    ptx_modifier type;
    size_t rank;
    size_t shape[MOST_AXES]; /* The last axis is the contiguous one. */
    size_t count;
    uint8_t *bytes; /* From malloc. */
} array;

static inline size_t element_bytes(const array *a) {
    return ptx_type_bits(a->type) / 8;
}

static inline bool is_floating(ptx_modifier type) {
    return ptx_type_kind_of(type) == PTX_TYPE_FLOAT;
}

/* The type with a name such as "f32", or 0. */
ptx_modifier element_type_named(const char *name, size_t length);

/* Each of these returns NULL, or what is wrong. */

/* Gives an array, whose type and shape are set, its count and zeroed bytes. */
const char *allocate_array(array *a);

/* A number that must fit its type, and ends the text or is followed by a comma. */
const char *parse_element(const char *text, ptx_modifier type, uint64_t *bits);

const char *read_raw(const char *path, array *a); /* Its type is set. */
const char *read_npy(const char *path, array *a);

bool names_npy(const char *path);

/* As .npy if the name ends so, and otherwise raw. */
const char *write_array(const char *path, const array *a);

uint64_t bits_at(const array *a, size_t index);
void set_bits(array *a, size_t index, uint64_t bits);
double number_at(const array *a, size_t index);

/* The shortest text that reads back as the same element. */
void format_element(const array *a, size_t index, char text[ELEMENT_TEXT]);

#endif
