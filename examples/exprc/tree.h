/* The language that exprc compiles. A program is one expression of the element `x` (an f32) and its
 * index `i` (an i32), and the kernel stores its value as an f64.
 *
 *     let NAME = E in E                      if E then E else E
 *     fold NAME = E for NAME < E do E        the first NAME, after each turn has set it
 *     E < E   (also <= > >= == !=)           E + E   (also - * /, and % of integers)
 *     -E   sqrt(E)   (E)   3   0.5           i32(E)  i64(E)  f32(E)  f64(E)  bool(E)
 *
 * Mixed operands are converted to the later of their types. */
#ifndef EXPRC_TREE_H
#define EXPRC_TREE_H

#include <ptx/ptx.h>

enum {
    MAX_NODES = 512,
    MAX_VARIABLES = 32,
    ELEMENT_VARIABLE = 0,
    INDEX_VARIABLE = 1
};

typedef enum type {
    BOOL,
    I32,
    I64,
    F32,
    F64,
    TYPE_COUNT
} type;

typedef enum operation {
    NUMBER,
    VARIABLE,
    CAST,
    NEGATE,
    SQRT,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    EQUAL,
    UNEQUAL,
    IF,   /* condition, then, else */
    LET,  /* value, body */
    FOLD, /* start, limit, body. Its counter is the variable after its own. */
} operation;

/* Operands already have the types that their operation needs. */
typedef struct node {
    operation operation;
    type type;
    const struct node *operands[3];
    double number;
    int variable;
    int column;
} node;

typedef struct tree {
    node nodes[MAX_NODES];
    const node *root; /* NULL after an error. */
    const char *error;
    int error_column;
} tree;

void parse(const char *source, tree *result);

/* Builds the kernel `elementwise(count, inputs, outputs)`. */
void compile(ptx_builder *b, const node *root);

/* What the kernel should store for one element. */
double evaluate(const node *root, float x, int32_t i);

#endif
