/* The meaning of the language, on the host. */
#include "tree.h"

#include <math.h>

/* The member in use follows from the node's type. */
typedef struct value {
    int64_t integer;
    double real;
} value;

static value wrapped(type of, uint64_t bits) {
    return (value){.integer = of == I32 ? (int32_t)bits : (int64_t)bits};
}

/* A double holds enough of each result that rounding it again gives the correctly rounded float. */
static value rounded(type of, double real) {
    return (value){.real = of == F32 ? (float)real : real};
}

static value cast(type to, type from, value v) {
    if (to == BOOL)
        return (value){.integer = from >= F32 ? v.real != 0 : v.integer != 0};
    if (to >= F32 && from < F32)
        return (value){.real = to == F32 ? (float)v.integer : (double)v.integer};
    if (to >= F32)
        return rounded(to, v.real);
    if (from < F32)
        return wrapped(to, (uint64_t)v.integer);
    int64_t most = to == I32 ? INT32_MAX : INT64_MAX;
    if (fabs(v.real) < (double)most)
        return (value){.integer = (int64_t)v.real};
    return (value){.integer = v.real > 0 ? most : v.real < 0 ? -most - 1 : 0};
}

/* PTX leaves division by zero to the machine, so any answer will do. */
static uint64_t integer_arithmetic(operation what, int64_t a, int64_t b) {
    switch (what) {
    case NEGATE:
        return 0 - (uint64_t)a;
    case ADD:
        return (uint64_t)a + (uint64_t)b;
    case SUBTRACT:
        return (uint64_t)a - (uint64_t)b;
    case MULTIPLY:
        return (uint64_t)a * (uint64_t)b;
    case DIVIDE:
        return b == 0 || b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
    default:
        return b == 0 || b == -1 ? 0 : (uint64_t)(a % b);
    }
}

static double real_arithmetic(operation what, double a, double b) {
    switch (what) {
    case NEGATE:
        return -a;
    case SQRT:
        return sqrt(a);
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    default:
        return a / b;
    }
}

static bool compare(operation what, value a, value b) {
    bool less = a.integer < b.integer || a.real < b.real;
    bool greater = a.integer > b.integer || a.real > b.real;
    bool equal = a.integer == b.integer && a.real == b.real;
    const bool answers[] = {[LESS] = less,       [AT_MOST] = less || equal,
                            [GREATER] = greater, [AT_LEAST] = greater || equal,
                            [EQUAL] = equal,     [UNEQUAL] = !equal};
    return answers[what];
}

static value value_of(const node *n, value *variables);

static value fold(const node *n, value start, value *variables) {
    int64_t limit = value_of(n->operands[1], variables).integer;
    for (int64_t k = 0; k < limit; k++) {
        variables[n->variable] = start;
        variables[n->variable + 1] = (value){.integer = k};
        start = value_of(n->operands[2], variables);
    }
    return start;
}

static value value_of(const node *n, value *variables) {
    if (n->operation == NUMBER)
        return n->type == F32 ? rounded(F32, n->number) : (value){.integer = (int64_t)n->number};
    if (n->operation == VARIABLE)
        return variables[n->variable];
    value a = value_of(n->operands[0], variables);
    if (n->operation == CAST)
        return cast(n->type, n->operands[0]->type, a);
    if (n->operation == IF)
        return value_of(n->operands[a.integer ? 1 : 2], variables);
    if (n->operation == FOLD)
        return fold(n, a, variables);
    if (n->operation == LET) {
        variables[n->variable] = a;
        return value_of(n->operands[1], variables);
    }
    value b = n->operands[1] ? value_of(n->operands[1], variables) : a;
    if (n->operation >= LESS)
        return (value){.integer = compare(n->operation, a, b)};
    return n->type >= F32
               ? rounded(n->type, real_arithmetic(n->operation, a.real, b.real))
               : wrapped(n->type, integer_arithmetic(n->operation, a.integer, b.integer));
}

double evaluate(const node *root, float x, int32_t i) {
    value variables[MAX_VARIABLES] = {
        [ELEMENT_VARIABLE] = {.real = x}, [INDEX_VARIABLE] = {.integer = i}};
    return value_of(root, variables).real;
}
