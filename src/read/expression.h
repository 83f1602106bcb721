/* The operators of constant expressions, and what they compute. */
#ifndef PTXI_READ_EXPRESSION_H
#define PTXI_READ_EXPRESSION_H

#include "read/number.h"
#include "read/reader.h"

typedef enum ptxi_operator {
    PTXI_NO_OPERATOR,
    PTXI_PARENTHESIS,
    PTXI_IF,
    PTXI_THEN, /* The colon, after a condition that held. */
    PTXI_ELSE, /* The colon, after one that did not. */
    PTXI_EITHER,
    PTXI_BOTH,
    PTXI_OR,
    PTXI_XOR,
    PTXI_AND,
    PTXI_EQUAL,
    PTXI_UNEQUAL,
    PTXI_LESS,
    PTXI_GREATER,
    PTXI_AT_MOST,
    PTXI_AT_LEAST,
    PTXI_SHIFT_LEFT,
    PTXI_SHIFT_RIGHT,
    PTXI_ADD,
    PTXI_SUBTRACT,
    PTXI_MULTIPLY,
    PTXI_DIVIDE,
    PTXI_REMAINDER,
    /* The rest are prefixes. */
    PTXI_PLUS,
    PTXI_MINUS,
    PTXI_NOT,
    PTXI_COMPLEMENT,
    PTXI_TO_SIGNED,
    PTXI_TO_UNSIGNED
} ptxi_operator;

/* An operator that waits for what stands on its right. */
typedef struct ptxi_pending_operator {
    ptxi_numeral left;
    ptxi_word word;
    ptxi_operator kind;
} ptxi_pending_operator;

/* Replaces *right with the result, as ptxas computes it. */
bool ptxi_apply(ptxi_reader *reader, const ptxi_pending_operator *pending, ptxi_numeral *right);

#endif
