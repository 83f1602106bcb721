/* Parses by recursive descent, resolving names and inserting conversions as it goes. */
#include "tree.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEPTH = 100
};

typedef struct name {
    const char *text;
    size_t length;
    type type;
} name;

typedef struct parser {
    const char *source;
    const char *at;
    tree *tree;
    int node_count;
    int depth;
    name variables[MAX_VARIABLES];
    int variable_count;
} parser;

/* The first error sticks. Nothing is read after it, so every rule soon returns. */
static void fail(parser *p, const char *message) {
    if (!p->tree->error) {
        p->tree->error = message;
        p->tree->error_column = (int)(p->at - p->source) + 1;
    }
    p->at += strlen(p->at);
}

static node *make(parser *p, operation what, type of, const node *first, const node *second) {
    if (p->node_count == MAX_NODES - 1)
        fail(p, "the expression is too long");
    else
        p->node_count++;
    node *made = &p->tree->nodes[p->node_count];
    *made = (node){what, of, {first, second}, .column = (int)(p->at - p->source)};
    return made;
}

static const node *as(parser *p, type of, const node *value) {
    return value->type == of ? value : make(p, CAST, of, value, NULL);
}

static type later(type one, type other) {
    return one > other ? one : other;
}

static name peek_name(parser *p) {
    p->at += strspn(p->at, " \t\n");
    name found = {.text = p->at};
    while (isalpha((unsigned char)*p->at) && isalnum((unsigned char)p->at[found.length]))
        found.length++;
    return found;
}

static bool accept(parser *p, const char *token) {
    size_t length = strlen(token);
    size_t word = peek_name(p).length;
    if (strncmp(p->at, token, length) != 0 || (word && word != length))
        return false;
    p->at += length;
    return true;
}

static void expect(parser *p, const char *token, const char *message) {
    if (!accept(p, token))
        fail(p, message);
}

static const node *expression(parser *p);

static const node *parenthesized(parser *p) {
    expect(p, "(", "expected a number, a name or `(`");
    const node *value = expression(p);
    expect(p, ")", "expected `)`");
    return value;
}

static const node *number(parser *p) {
    char *end = NULL;
    node *literal = make(p, NUMBER, I32, NULL, NULL);
    literal->number = strtod(p->at, &end);
    if (strspn(p->at, "0123456789") < (size_t)(end - p->at))
        literal->type = F32;
    else if (literal->number > INT32_MAX)
        fail(p, "an integer must fit in an i32");
    p->at = p->tree->error ? p->at : end;
    return literal;
}

static const node *variable(parser *p, name used) {
    node *use = make(p, VARIABLE, I32, NULL, NULL);
    for (use->variable = p->variable_count - 1; use->variable >= 0; use->variable--) {
        const name *known = &p->variables[use->variable];
        if (known->length == used.length && strncmp(known->text, p->at, used.length) == 0) {
            p->at += used.length;
            use->type = known->type;
            return use;
        }
    }
    fail(p, "this name is not defined");
    return use;
}

static const node *primary(parser *p) {
    static const char *const casts[TYPE_COUNT] = {"bool", "i32", "i64", "f32", "f64"};
    for (int to = 0; to < TYPE_COUNT; to++)
        if (accept(p, casts[to]))
            return as(p, (type)to, parenthesized(p));
    if (accept(p, "sqrt")) {
        const node *value = parenthesized(p);
        value = as(p, later(value->type, F32), value);
        return make(p, SQRT, value->type, value, NULL);
    }
    if (isdigit((unsigned char)*p->at))
        return number(p);
    return peek_name(p).length ? variable(p, peek_name(p)) : parenthesized(p);
}

static const node *signed_primary(parser *p) {
    if (!accept(p, "-"))
        return primary(p);
    const node *value = primary(p);
    value = as(p, later(value->type, I32), value);
    return make(p, NEGATE, value->type, value, NULL);
}

static const node *binary(parser *p, operation what, const node *left, const node *right) {
    type common = later(I32, later(left->type, right->type));
    if (what == REMAINDER && common >= F32)
        fail(p, "% takes integers");
    left = as(p, common, left);
    right = as(p, common, right);
    return make(p, what, what >= LESS ? BOOL : common, left, right);
}

/* Operators that bind at least as tightly as `level`. */
static const node *operators(parser *p, int level) {
    static const struct {
        const char *token;
        operation what;
        int level;
    } table[] = {{"<=", AT_MOST, 0}, {">=", AT_LEAST, 0}, {"<", LESS, 0},     {">", GREATER, 0},
                 {"==", EQUAL, 0},   {"!=", UNEQUAL, 0},  {"+", ADD, 1},      {"-", SUBTRACT, 1},
                 {"*", MULTIPLY, 2}, {"/", DIVIDE, 2},    {"%", REMAINDER, 2}};
    const node *left = signed_primary(p);
    for (size_t i = 0; i < sizeof table / sizeof table[0];) {
        if (table[i].level >= level && accept(p, table[i].token)) {
            left = binary(p, table[i].what, left, operators(p, table[i].level + 1));
            i = 0;
        } else {
            i++;
        }
    }
    return left;
}

static const node *conditional(parser *p) {
    const node *condition = as(p, BOOL, expression(p));
    expect(p, "then", "expected `then`");
    const node *chosen = expression(p);
    expect(p, "else", "expected `else`");
    const node *other = expression(p);
    type common = later(chosen->type, other->type);
    node *choice = make(p, IF, common, condition, as(p, common, chosen));
    choice->operands[2] = as(p, common, other);
    return choice;
}

/* NAME, a token and an expression. The name is not in scope yet. */
static const node *definition(parser *p, const char *token, const char *message, name *defined) {
    *defined = peek_name(p);
    if (!defined->length)
        fail(p, "expected a name");
    p->at += defined->length;
    expect(p, token, message);
    const node *value = expression(p);
    defined->type = value->type;
    return value;
}

static const node *body_with(parser *p, const name *names, int count) {
    if (p->variable_count + count > MAX_VARIABLES) {
        fail(p, "too many names are in scope");
        return p->tree->nodes;
    }
    memcpy(p->variables + p->variable_count, names, (size_t)count * sizeof *names);
    p->variable_count += count;
    const node *body = expression(p);
    p->variable_count -= count;
    return body;
}

static const node *let(parser *p) {
    name defined;
    const node *value = definition(p, "=", "expected `=`", &defined);
    expect(p, "in", "expected `in`");
    const node *body = body_with(p, &defined, 1);
    node *binding = make(p, LET, body->type, value, body);
    binding->variable = p->variable_count;
    return binding;
}

static const node *fold(parser *p) {
    name names[2];
    const node *start = definition(p, "=", "expected `=`", &names[0]);
    expect(p, "for", "expected `for`");
    const node *limit = as(p, I32, definition(p, "<", "expected `<`", &names[1]));
    names[1].type = I32;
    expect(p, "do", "expected `do`");
    const node *body = as(p, start->type, body_with(p, names, 2));
    node *loop = make(p, FOLD, start->type, start, limit);
    loop->operands[2] = body;
    loop->variable = p->variable_count;
    return loop;
}

static const node *expression(parser *p) {
    if (p->depth == MAX_DEPTH)
        fail(p, "the expression is nested too deeply");
    if (p->tree->error)
        return p->tree->nodes;
    p->depth++;
    const node *value = NULL;
    if (accept(p, "if"))
        value = conditional(p);
    else if (accept(p, "let"))
        value = let(p);
    else
        value = accept(p, "fold") ? fold(p) : operators(p, 0);
    p->depth--;
    return value;
}

void parse(const char *source, tree *result) {
    memset(result, 0, sizeof *result);
    parser p = {
        source, source, result, .variable_count = 2,
        .variables = {[ELEMENT_VARIABLE] = {"x", 1, F32}, [INDEX_VARIABLE] = {"i", 1, I32}}};
    const node *root = as(&p, F64, expression(&p));
    if (*peek_name(&p).text)
        fail(&p, "expected an operator");
    result->root = result->error ? NULL : root;
}
