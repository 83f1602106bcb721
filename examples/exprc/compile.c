/* The back end. Types and opcodes are known only at run time, so it uses ptx_emit. */
#include "tree.h"

static const ptx_modifier ptx_types[TYPE_COUNT] = {PTX_PRED, PTX_S32, PTX_S64, PTX_F32, PTX_F64};

/* The opcode and the modifier of an operation: for integers, and then for floats. Writing .rn also
 * stops ptxas from fusing a product with a sum, so the host gets the very same result. */
static const struct instruction {
    ptx_opcode opcode;
    ptx_modifier modifier;
} instructions[][2] = {
    [NEGATE] = {{PTX_OP_NEG, 0}, {PTX_OP_NEG, 0}},
    [SQRT] = {[1] = {PTX_OP_SQRT, PTX_RN}},
    [ADD] = {{PTX_OP_ADD, 0}, {PTX_OP_ADD, PTX_RN}},
    [SUBTRACT] = {{PTX_OP_SUB, 0}, {PTX_OP_SUB, PTX_RN}},
    [MULTIPLY] = {{PTX_OP_MUL_LO, 0}, {PTX_OP_MUL, PTX_RN}},
    [DIVIDE] = {{PTX_OP_DIV, 0}, {PTX_OP_DIV, PTX_RN}},
    [REMAINDER] = {{PTX_OP_REM, 0}},
    [LESS] = {{PTX_OP_SETP, PTX_LT}, {PTX_OP_SETP, PTX_LT}},
    [AT_MOST] = {{PTX_OP_SETP, PTX_LE}, {PTX_OP_SETP, PTX_LE}},
    [GREATER] = {{PTX_OP_SETP, PTX_GT}, {PTX_OP_SETP, PTX_GT}},
    [AT_LEAST] = {{PTX_OP_SETP, PTX_GE}, {PTX_OP_SETP, PTX_GE}},
    [EQUAL] = {{PTX_OP_SETP, PTX_EQ}, {PTX_OP_SETP, PTX_EQ}},
    [UNEQUAL] = {{PTX_OP_SETP, PTX_NE}, {PTX_OP_SETP, PTX_NEU}},
};

typedef struct compiler {
    ptx_builder *b;
    ptx_value variables[MAX_VARIABLES];
} compiler;

static ptx_value value_of(compiler *c, const node *n);

static void assign(compiler *c, ptx_value d, const node *n) {
    const ptx_value operands[] = {d, value_of(c, n)};
    ptx_emit(c->b, PTX_OP_MOV, &ptx_types[n->type], 1, operands, 2);
}

static void compile_arithmetic(compiler *c, ptx_value d, const node *n) {
    type of = n->operands[0]->type;
    ptx_value operands[3] = {d, value_of(c, n->operands[0])};
    size_t count = 2;
    if (n->operands[1])
        operands[count++] = value_of(c, n->operands[1]);
    struct instruction chosen = instructions[n->operation][of >= F32];
    ptx_emit_loc(c->b, "expression", 1, (uint32_t)n->column);
    ptx_emit(c->b, chosen.opcode, (ptx_modifier[]){chosen.modifier, ptx_types[of]}, 2, operands,
             count);
}

static void compile_if(compiler *c, ptx_value d, const node *n) {
    ptx_begin_if(c->b, value_of(c, n->operands[0]));
    assign(c, d, n->operands[1]);
    ptx_begin_else(c->b);
    assign(c, d, n->operands[2]);
    ptx_end_if(c->b);
}

static void compile_fold(compiler *c, ptx_value d, const node *n) {
    assign(c, d, n->operands[0]);
    ptx_value limit = value_of(c, n->operands[1]);
    ptx_value counter = ptx_new_register(c->b, PTX_S32);
    c->variables[n->variable] = d;
    c->variables[n->variable + 1] = counter;
    ptx_begin_for(c->b, counter, ptx_int(0), limit, ptx_int(1));
    assign(c, d, n->operands[2]);
    ptx_end_loop(c->b);
}

static ptx_value value_of(compiler *c, const node *n) {
    if (n->operation == NUMBER)
        return n->type == F32 ? ptx_float((float)n->number) : ptx_int((int64_t)n->number);
    if (n->operation == VARIABLE)
        return c->variables[n->variable];
    if (n->operation == LET) {
        c->variables[n->variable] = value_of(c, n->operands[0]);
        return value_of(c, n->operands[1]);
    }
    ptx_value d = ptx_new_register(c->b, ptx_types[n->type]);
    if (n->operation == CAST)
        ptx_emit_convert(c->b, ptx_types[n->type], d, ptx_types[n->operands[0]->type],
                         value_of(c, n->operands[0]));
    else if (n->operation == IF)
        compile_if(c, d, n);
    else if (n->operation == FOLD)
        compile_fold(c, d, n);
    else
        compile_arithmetic(c, d, n);
    return d;
}

/* The parts that never vary are easiest as text. */
void compile(ptx_builder *b, const node *root) {
    ptx_begin_entry(b, "elementwise");
    ptx_value count = ptx_new_parameter(b, PTX_S32, "count");
    ptx_value inputs = ptx_new_parameter(b, PTX_U64, "inputs");
    ptx_value outputs = ptx_new_parameter(b, PTX_U64, "outputs");
    ptx_value x = ptx_new_register(b, PTX_F32);
    ptx_value i = ptx_new_register(b, PTX_S32);
    ptx_emit_thread_index(b, i, PTX_SELECTOR_X);
    ptx_emit_text(b,
                  ".reg .pred past_end;"
                  "setp.ge.u32 past_end, %0, %1;"
                  "@past_end ret;"
                  "mad.wide.u32 %2, %0, 4, %2;"
                  "ld.global.f32 %3, [%2];",
                  (ptx_value[]){i, count, inputs, x}, 4);
    compiler c = {b, {[ELEMENT_VARIABLE] = x, [INDEX_VARIABLE] = i}};
    ptx_value result = value_of(&c, root);
    ptx_emit_text(b, "mad.wide.u32 %1, %0, 8, %1; st.global.f64 [%1], %2; ret;",
                  (ptx_value[]){i, outputs, result}, 3);
    ptx_end_function(b);
}
