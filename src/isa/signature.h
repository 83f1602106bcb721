/* A mnemonic resolved against the ISA description: the forms that it fits, and what each expects
 * of its operands. docs/isa-description.md explains the terms. */
#ifndef PTXI_ISA_SIGNATURE_H
#define PTXI_ISA_SIGNATURE_H

#include "isa/counts.h"
#include "support/memory.h"

#include <ptx/isa.h>

enum {
    PTXI_MAX_MODIFIERS = PTX_MAX_MODIFIERS,
    PTXI_MNEMONIC_TEXT = (PTXI_MAX_MODIFIERS + 1) * (PTXI_LONGEST_WORD + 1)
};

typedef enum ptxi_shape {
    PTXI_SHAPE_VALUE,
    PTXI_SHAPE_VECTOR,
    PTXI_SHAPE_ADDRESS,
    PTXI_SHAPE_TUPLE,
    PTXI_SHAPE_LABEL,
    PTXI_SHAPE_LIST,
    PTXI_SHAPE_ANY
} ptxi_shape;

typedef enum ptxi_attribute {
    PTXI_OPTIONAL = 1 << 0,
    PTXI_WIDER = 1 << 1,
    PTXI_BARE = 1 << 2,
    PTXI_SINK = 1 << 3,
    PTXI_PAIR = 1 << 4,
    PTXI_PAIRED = 1 << 5,
    PTXI_PAIR_SINK = 1 << 6,
    PTXI_NEG = 1 << 7,
    PTXI_SPECIAL = 1 << 8,
    PTXI_SYMBOL = 1 << 9,
    PTXI_SELECTED = 1 << 10,
    PTXI_ABSOLUTE = 1 << 11,
    PTXI_UNIFIED = 1 << 12,
    PTXI_WIDE = 1 << 13,
    PTXI_PADDED = 1 << 14,
    PTXI_LAYERED = 1 << 15,
    PTXI_MIXED = 1 << 16,
    PTXI_EXACT = 1 << 17,
    PTXI_REG = 1 << 18,
    PTXI_INDEXED = 1 << 19,
    PTXI_SPACES = 1 << 20 /* It lists its spaces, though perhaps none. */
} ptxi_attribute;

/* A set of holders has ptxi_type_bit for each type that a variable can have, and these for
 * literals. isa/counts.h has the set of each kind of type, such as PTXI_HOLDS_FLOATS. */
#define PTXI_HOLDS_INTEGER (1U << 29)
#define PTXI_HOLDS_FLOAT32 (1U << 30)
#define PTXI_HOLDS_FLOAT64 (1U << 31)
#define PTXI_HOLDS_LITERAL (PTXI_HOLDS_INTEGER | PTXI_HOLDS_FLOAT32 | PTXI_HOLDS_FLOAT64)
#define PTXI_HOLDS_ADDRESS ((PTXI_HOLDS_BITS | PTXI_HOLDS_INTEGERS) & ~(1U << PTX_B128))

/* The types that variables can have come first in the enum, so that a set of them is one word. */
static inline uint32_t ptxi_type_bit(ptx_modifier type) {
    return type && type <= PTX_SURFREF ? 1U << type : 0;
}

/* Consecutive rows of another table. */
typedef struct ptxi_rows {
    uint16_t first;
    uint16_t count;
} ptxi_rows;

/* An index for ptxi_evaluate. 0 is always 1, and so always true. */
typedef uint16_t ptxi_expression;

/* The memory that an operand addresses. An expression of 0 stands for the default. */
typedef struct ptxi_memory_spec {
    ptxi_expression bytes;     /* By default, those of the instruction's type and vector. */
    ptxi_expression alignment; /* By default, the number of bytes. */
    ptxi_expression masked;    /* A condition, with no default. */
    uint8_t size_operand;      /* One more than the `number` of an operand that gives the bytes. */
    uint8_t kind;              /* A ptx_memory_kind, which is 0 if it addresses none. */
} ptxi_memory_spec;

/* An operand as the description has it. */
typedef struct ptxi_operand_spec {
    uint32_t added_holders;
    uint32_t removed_holders;
    uint32_t undocumented_holders;
    uint32_t attributes;
    uint16_t name;       /* For ptxi_text. */
    ptxi_rows types;     /* Of ptxi_words: expressions. */
    ptxi_rows values;    /* Of ptxi_value_spans. */
    ptxi_rows selectors; /* Of ptxi_selector_patterns. */
    ptxi_rows spaces;    /* Of ptxi_words: modifiers. */
    ptxi_rows items;     /* For PTXI_EACH_SPEC. */
    ptxi_expression condition;
    ptxi_expression argument; /* A vector's length, or an address's space. */
    uint8_t shape;
    uint8_t access;
    uint8_t number; /* Its place among all the form's operands, nested and absent ones too. */
    ptxi_memory_spec memory;
} ptxi_operand_spec;

/* An operand of one mnemonic, with every expression worked out. */
typedef struct ptxi_expectation {
    const ptxi_operand_spec *spec;
    const struct ptxi_expectation *items; /* Of a tuple. */
    uint32_t holders;
    uint32_t plain_holders; /* Those that, written alone, are right with no further check. */
    uint16_t type;          /* The first of its types, for messages. */
    uint16_t space;         /* Of an address. 0 is generic. */
    uint16_t length;        /* Of a vector or a tuple. */
} ptxi_expectation;

/* One form, with one choice of its optional operands. */
typedef struct ptxi_signature {
    const struct ptxi_signature *next;
    const struct ptxi_form *form;
    uint32_t effects;
    uint32_t present; /* A bit for the `number` of each operand that is there. */
    uint16_t slots[PTXI_MAX_SLOTS];
    uint8_t count;
    bool looks_at_operands; /* It has a check, a need for registers, or rules on its operands. */
    ptxi_expectation operands[];
} ptxi_signature;

/* The holders that ptxas takes for an operand although the reference does not. */
uint32_t ptxi_undocumented_holders(const ptxi_expectation *expected);

/* Sets *signatures to those of a mnemonic, in the description's order. False without memory. */
bool ptxi_resolve(ptxi_arena *arena, ptx_mnemonic words, const ptxi_signature **signatures);

static inline bool ptxi_mnemonic_has(ptx_mnemonic words, ptx_modifier modifier) {
    for (size_t i = 0; i < words.modifier_count; i++)
        if (words.modifiers[i] == modifier)
            return true;
    return false;
}

#endif
