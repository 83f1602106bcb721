/* The layout of operands. Sixteen bytes, since a module holds millions. */
#ifndef PTXI_MODEL_OPERAND_H
#define PTXI_MODEL_OPERAND_H

#include "support/memory.h"

#include <ptx/operand.h>

#include <string.h>

/* Beside the ptx_operand_flag bits, of which PTX_FLAG_PLUS_ZERO is never stored: the operand's data
 * is in `detail`. */
enum {
    PTXI_FLAG_DETAIL = 32,
    PTXI_OPERAND_MAX_AT = (1 << 13) - 1,
    PTXI_OPERAND_MAX_LENGTH = (1 << 8) - 1
};

/* What few names, addresses and literals need, kept out of line. */
typedef struct ptxi_detail {
    union {
        ptx_symbol *symbol;
        /* How a literal was written (`0xff`, `0.5`, `4 * 32`), for the readable style alone. */
        const char *spelling;
    };
    uint64_t bits; /* A name's offset, or a literal's value. */
    ptx_selector selector;
    bool has_offset;             /* Tells `a+0` from `a`. */
    const char *offset_spelling; /* How the offset was written, or NULL. */
} ptxi_detail;

/* Literals of one kind, `width` bytes each, in the host's order. Integers are zero-extended. */
typedef struct ptxi_packed {
    const char *spellings; /* NULL, or how each was written, one string after another. */
    uint8_t kind;
    uint8_t width;
    uint16_t type; /* What a builder was told that they are, or 0. */
    unsigned char bytes[];
} ptxi_packed;

/* Where the low `width` bytes of a uint64_t lie within it. */
static inline size_t ptxi_low_bytes_at(size_t width) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint64_t) - width : 0;
}

static inline uint64_t ptxi_load_packed(const unsigned char *bytes, size_t width, size_t index) {
    uint64_t bits = 0;
    if (width == 1)
        return bytes[index];
    memcpy((char *)&bits + ptxi_low_bytes_at(width), bytes + index * width, width);
    return bits;
}

static inline void ptxi_store_packed(unsigned char *bytes, size_t width, size_t index,
                                     uint64_t bits) {
    if (width == 1)
        bytes[index] = (unsigned char)bits;
    else if (width == 4)
        memcpy(bytes + index * 4, (char *)&bits + ptxi_low_bytes_at(4), 4);
    else
        memcpy(bytes + index * width, (char *)&bits + ptxi_low_bytes_at(width), width);
}

struct ptx_operand {
    union {
        ptx_symbol *symbol;  /* NAME, ADDRESS, GENERIC. Use ptxi_symbol_of. */
        uint64_t bits;       /* Literals, KEYWORD, TARGET. Use ptxi_bits_of. */
        ptxi_detail *detail; /* Either of those, with PTXI_FLAG_DETAIL. */
        ptx_operand *items;
        ptxi_packed *packed;
        const char *string;
    };
    union {
        uint32_t index; /* Within a range symbol. */
        uint32_t type;  /* Of a literal: that of its ptx_constant, or 0. */
        uint32_t count; /* Of items or packed literals, or the bytes of a string. */
    };
    unsigned kind : 5;
    unsigned flags : 6;
    /* Its text, as bytes from its statement's place (backwards, for a guard). A length of 0 means
     * unknown. */
    unsigned length : 8;
    unsigned at : 13;
};

/* Stores an operand that is about to be read again. Compilers store bit-fields byte by byte, and a
 * processor that then loads them as one word must wait until each store is done. */
static inline void ptxi_store_operand(ptx_operand *operand, ptx_operand value) {
    size_t at = offsetof(ptx_operand, index) + sizeof value.index;
    uint32_t fields = 0;
    memcpy(&fields, (char *)&(ptx_operand){.kind = value.kind, .flags = value.flags} + at,
           sizeof fields);
    operand->bits = value.bits;
    operand->index = value.index;
    memcpy((char *)operand + at, &fields, sizeof fields);
}

static inline bool ptxi_kind_in(const ptx_operand *operand, uint32_t kinds) {
    return kinds >> operand->kind & 1;
}

static inline bool ptxi_has_symbol(const ptx_operand *operand) {
    return ptxi_kind_in(operand, 1U << PTX_OPERAND_NAME | 1U << PTX_OPERAND_ADDRESS |
                                     1U << PTX_OPERAND_GENERIC);
}

static inline bool ptxi_is_literal(const ptx_operand *operand) {
    return ptxi_kind_in(operand, 1U << PTX_OPERAND_INTEGER | 1U << PTX_OPERAND_FLOAT32 |
                                     1U << PTX_OPERAND_FLOAT64);
}

static inline bool ptxi_has_items(const ptx_operand *operand) {
    return ptxi_kind_in(operand, 1U << PTX_OPERAND_VECTOR | 1U << PTX_OPERAND_LIST |
                                     1U << PTX_OPERAND_PAIR | 1U << PTX_OPERAND_TUPLE |
                                     1U << PTX_OPERAND_ELEMENT | 1U << PTX_OPERAND_MASK |
                                     1U << PTX_OPERAND_FIELD | 1U << PTX_OPERAND_DIFFERENCE);
}

/* For an operand that ptxi_has_symbol. The symbol of an absolute address is NULL. */
static inline ptx_symbol *ptxi_symbol_of(const ptx_operand *operand) {
    return operand->flags & PTXI_FLAG_DETAIL ? operand->detail->symbol : operand->symbol;
}

static inline void ptxi_set_symbol(ptx_operand *operand, ptx_symbol *symbol) {
    *(operand->flags & PTXI_FLAG_DETAIL ? &operand->detail->symbol : &operand->symbol) = symbol;
}

/* The symbol of an operand that is a name, or NULL for any other operand. */
static inline const ptx_symbol *ptxi_named(const ptx_operand *operand) {
    return operand->kind == PTX_OPERAND_NAME ? ptxi_symbol_of(operand) : NULL;
}

/* Whether an offset is written, as it is in `a+0`. */
static inline bool ptxi_has_offset(const ptx_operand *operand) {
    return operand->flags & PTXI_FLAG_DETAIL && operand->detail->has_offset;
}

static inline int64_t ptxi_offset_of(const ptx_operand *operand) {
    return operand->flags & PTXI_FLAG_DETAIL ? (int64_t)operand->detail->bits : 0;
}

static inline ptx_selector ptxi_selector_of(const ptx_operand *operand) {
    return operand->flags & PTXI_FLAG_DETAIL ? operand->detail->selector : 0;
}

/* For a literal. */
static inline uint64_t ptxi_bits_of(const ptx_operand *operand) {
    return operand->flags & PTXI_FLAG_DETAIL ? operand->detail->bits : operand->bits;
}

/* The keyword with that spelling, or 0. */
ptx_keyword ptxi_find_keyword(const char *text, size_t length);

#endif
