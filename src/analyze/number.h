/* What is known of an integer or an address, and arithmetic on that. On constants it is exact. */
#ifndef PTXI_ANALYZE_NUMBER_H
#define PTXI_ANALYZE_NUMBER_H

#include <ptx/operand.h>

#define PTXI_NO_STRIDE INT32_MIN

enum {
    PTXI_WARP_SIZE = 32,
    PTXI_MOST_KNOWN_BITS = 16
};

enum {
    PTXI_NUMBER_SET = 1,     /* Without this it is the lattice's top: not yet computed. */
    PTXI_NUMBER_POINTEE = 2, /* The base is what the parameter holds, not where it lies. */
    PTXI_NUMBER_GENERIC = 4, /* A generic address, of something in `space`. */
    PTXI_NUMBER_OPAQUE = 8   /* It depends on more than constants, counters and thread indices. */
};

/* The address of `base`, if there is one, plus an offset. */
typedef struct ptxi_number {
    int64_t low; /* The offset's bounds. */
    int64_t high;
    const ptx_symbol *base;
    int32_t stride;   /* From one thread of a warp to the next. */
    uint32_t origin;  /* The instruction that gave it its space. */
    uint16_t space;   /* 0 unless it is known to be an address. */
    uint16_t residue; /* The offset's lowest `known` bits. */
    uint8_t known;
    uint8_t flags;
} ptxi_number;

typedef struct ptxi_integer_type {
    uint8_t bits; /* 0 if the type is no integer, and 1 for a predicate. */
    bool is_signed;
} ptxi_integer_type;

ptxi_integer_type ptxi_integer_type_of(ptx_modifier type);

static inline ptxi_number ptxi_constant(int64_t value) {
    return (ptxi_number){.low = value,
                         .high = value,
                         .residue = (uint16_t)value,
                         .known = PTXI_MOST_KNOWN_BITS,
                         .flags = PTXI_NUMBER_SET};
}

static inline ptxi_number ptxi_unknown(int32_t stride) {
    return (ptxi_number){.low = INT64_MIN,
                         .high = INT64_MAX,
                         .stride = stride,
                         .flags = PTXI_NUMBER_SET | PTXI_NUMBER_OPAQUE};
}

static inline ptxi_number ptxi_between(int64_t low, int64_t high, int32_t stride) {
    if (low == high)
        return ptxi_constant(low);
    return (ptxi_number){.low = low, .high = high, .stride = stride, .flags = PTXI_NUMBER_SET};
}

static inline bool ptxi_is_constant(const ptxi_number *n) {
    return n->low == n->high && !n->base;
}

/* The variable that it points into, or NULL. */
static inline const ptx_symbol *ptxi_variable_of(const ptxi_number *n) {
    return n->flags & PTXI_NUMBER_POINTEE ? NULL : n->base;
}

static inline bool ptxi_same_base(const ptxi_number *a, const ptxi_number *b) {
    return a->base == b->base && !((a->flags ^ b->flags) & PTXI_NUMBER_POINTEE);
}

/* The declared alignment of its base, or 1. */
uint32_t ptxi_base_alignment(const ptxi_number *n);

bool ptxi_numbers_equal(const ptxi_number *a, const ptxi_number *b);

/* The same bits, read as this type. */
ptxi_number ptxi_as_type(ptxi_number n, ptxi_integer_type type);

/* The same, with the base folded into the offset. */
ptxi_number ptxi_without_base(ptxi_number n);

/* What is true of both. */
ptxi_number ptxi_either(ptxi_number a, ptxi_number b);

/* These take operands that are already of the type, and may give results beyond it. */
ptxi_number ptxi_add(ptxi_number a, ptxi_number b);
ptxi_number ptxi_subtract(ptxi_number a, ptxi_number b);
ptxi_number ptxi_multiply(ptxi_number a, ptxi_number b);
ptxi_number ptxi_shift_left(ptxi_number a, ptxi_number b, ptxi_integer_type type);
ptxi_number ptxi_shift_right(ptxi_number a, ptxi_number b, ptxi_integer_type type);
ptxi_number ptxi_divide(ptxi_number a, ptxi_number b);
ptxi_number ptxi_remainder(ptxi_number a, ptxi_number b);
ptxi_number ptxi_and(ptxi_number a, ptxi_number b);
ptxi_number ptxi_or(ptxi_number a, ptxi_number b);
ptxi_number ptxi_xor(ptxi_number a, ptxi_number b);
ptxi_number ptxi_extreme(ptxi_number a, ptxi_number b, ptxi_integer_type type, bool is_max);

/* The opposite of a predicate. */
static inline ptxi_number ptxi_negation(ptxi_number p) {
    return p.low == p.high ? ptxi_constant(!p.low) : p;
}

/* 0 or 1. `comparison` is PTX_EQ, PTX_LT or another of their class. */
ptxi_number ptxi_compare(ptxi_number a, ptxi_number b, ptx_modifier comparison,
                         ptxi_integer_type type);

#endif
