/* A libFuzzer target: the bytes choose a sequence of builder and editing calls. Besides crashes it
 * catches a finished module whose text does not read back as the same module with the same verdict.
 */
#include <ptx/ptx.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ONE_OF(d, array) ((array)[next(d) % COUNT(array)])

enum {
    VALUES = 16,
    MOST_OPERANDS = 6,
    MOST_COMPOUNDS = 8, /* Nesting one in another multiplies the size of the text. */
    MOST_STATEMENTS = 64
};

static const char seed[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".global .u32 g = 1, h;\n.global .u64 at = generic(g);\n"
    ".func (.param .b32 r) f(.param .b32 a);\n"
    ".entry k(.param .u64 a) { .reg .b32 x, %r<4>; .reg .pred p; // note\n"
    "  .loc 1 1 1\n .loc 1 2 1, function_name s, inlined_at 1 1 1\n"
    "L: mov.u32 x, %r1; @p bra L; T: .branchtargets L; brx.idx x, T;\n"
    "  { .param .b32 x; .param .b32 r; call (r), f, (x); } ret; }\n"
    ".func (.param .b32 r) f(.param .b32 a) { .reg .b64 x; mov.u64 x, at; }\n"
    ".file 1 \"k.cu\"\n.section .debug_str { s: .b8 0\n .b64 L\n }\n";

static const char *const names[] = {NULL,         "k",   "f",   "g",       "x",  "a",   "L",
                                    "%r",         "%r1", "%u0", "$L0",     "_",  "a b", "%tid",
                                    ".debug_str", "s",   "p",   "vprintf", "t1", "add"};
static const char *const texts[] = {"",
                                    "%d %f",
                                    "%s\n\"",
                                    "mov.b32 %0, %1;",
                                    "@%0 bra L;",
                                    "L: .reg .b32 x;",
                                    "ld.u32 %0, [%1+4];",
                                    "call (%0), %1, (%2);",
                                    "mov.b64 {%0, %1}, %2;",
                                    ".func f();"};
static const ptx_modifier types[] = {PTX_U32, PTX_PRED, PTX_U64, PTX_F32,  PTX_B32,    PTX_S8,
                                     PTX_F16, PTX_F64,  PTX_B64, PTX_BF16, PTX_TEXREF, PTX_RN};
static const ptx_modifier spaces[] = {PTX_REG,    PTX_GLOBAL, PTX_PARAM, PTX_LOCAL,
                                      PTX_SHARED, PTX_CONST,  PTX_TEX,   PTX_MODIFIER_NONE};

typedef struct driver {
    const uint8_t *data;
    size_t left;
    ptx_module *module;
    const ptx_module *source;
    ptx_builder *b;
    ptx_value values[VALUES];
    size_t made;
    size_t compounds;
    ptx_value operands[MOST_OPERANDS];
    /* Gathered at the start, so that some will have been removed. */
    const ptx_statement *statements[MOST_STATEMENTS];
    size_t statement_count;
    void (*endings[MOST_STATEMENTS])(
        ptx_builder *); /* Of what is open, so that most sequences end well. */
    size_t open;
} driver;

static unsigned next(driver *d) {
    if (!d->left)
        return 0;
    d->left--;
    return *d->data++;
}

/* The latest ones first. */
static ptx_value value(driver *d) {
    return d->values[(d->made - 1 - next(d)) % VALUES];
}

static void keep(driver *d, ptx_value made) {
    d->values[d->made++ % VALUES] = made;
}

static void end_later(driver *d, void (*ending)(ptx_builder *)) {
    if (d->open < COUNT(d->endings))
        d->endings[d->open++] = ending;
}

/* Fills d->operands, and returns how many. */
static size_t operands(driver *d) {
    size_t count = next(d) % (MOST_OPERANDS + 1);
    for (size_t i = 0; i < MOST_OPERANDS; i++)
        d->operands[i] = i < count ? value(d) : ptx_no_value();
    return count;
}

static ptx_value make_value(driver *d) {
    unsigned what = next(d) % 13;
    unsigned number = next(d);
    size_t count = operands(d);
    ptx_value first = d->operands[0];
    switch (what) {
    case 0:
        return ptx_new_register(d->b, ONE_OF(d, types));
    case 1:
        return ptx_literal((ptx_operand_kind)(number % 21), (uint64_t)(int8_t)next(d));
    case 2:
        return ptx_flagged(first, number);
    case 3:
        return ptx_named(d->b, ONE_OF(d, names));
    case 4:
        return ptx_special(d->b, (ptx_special_register)number, count ? PTX_SELECTOR_X : 0);
    case 5:
        return number % 2 ? ptx_debug_name(d->b, ONE_OF(d, names))
                          : ptx_string(d->b, ONE_OF(d, texts));
    case 6:
        return ptx_indexed(d->b, first, number);
    case 7:
        return ptx_part(d->b, first, PTX_SELECTOR(number % 4, number / 4 % 4, number / 16));
    case 8:
        return ptx_at(d->b, first, (int8_t)number);
    case 9:
        return (number % 2 ? ptx_plus : ptx_generic)(d->b, first, (int8_t)number / 2);
    case 10:
        return ptx_packed(d->b, ONE_OF(d, types), seed, number % 4);
    case 11:
        return ptx_new_label(d->b, ONE_OF(d, names));
    default:
        return d->compounds++ < MOST_COMPOUNDS
                   ? ptx_compound(d->b, (ptx_operand_kind)(number % 21), d->operands, count)
                   : ptx_sink();
    }
}

static ptx_value declare(driver *d) {
    static ptx_value (*const ways[])(ptx_builder *, const char *, const ptx_variable *) = {
        ptx_declare_variable, ptx_declare_global, ptx_declare_parameter, ptx_declare_result};
    static const uint64_t dimensions[] = {PTX_UNSIZED, 2, 0};
    ptx_variable variable = PTX_INIT(ptx_variable);
    variable.space = ONE_OF(d, spaces);
    variable.type = ONE_OF(d, types);
    unsigned shape = next(d);
    variable.is_range = shape & 1;
    variable.range = shape & 1 ? 3 : 0;
    variable.vector = shape & 2;
    variable.rank = shape >> 2 & 1 ? 1 + (shape >> 3 & 1) : 0;
    variable.dimensions = dimensions + (shape >> 4 & 1);
    if (shape >> 5) {
        variable.linkage = (ptx_linkage)(next(d) % 6);
        variable.align = next(d) % 9;
        variable.is_pointer = shape >> 6 & 1;
        variable.pointee_space = shape >> 7 ? ONE_OF(d, spaces) : PTX_MODIFIER_NONE;
    }
    const char *name = ONE_OF(d, names);
    return ONE_OF(d, ways)(d->b, name, &variable);
}

static void emit_instruction(driver *d) {
    static const ptx_opcode common[] = {PTX_OP_MOV, PTX_OP_ADD, PTX_OP_LD,   PTX_OP_ST,
                                        PTX_OP_BRA, PTX_OP_RET, PTX_OP_CALL, PTX_OP_SETP};
    unsigned choice = next(d);
    ptx_opcode opcode = choice < COUNT(common) ? common[choice] : (ptx_opcode)choice;
    ptx_modifier modifiers[3] = {(ptx_modifier)next(d)};
    modifiers[1] = ONE_OF(d, spaces);
    modifiers[2] = ONE_OF(d, types);
    size_t skipped = next(d) % 4;
    size_t count = operands(d);
    ptx_emit(d->b, opcode, modifiers + skipped, 3 - skipped, d->operands, count);
}

static void emit_with_operands(driver *d) {
    ptx_builder *b = d->b;
    unsigned what = next(d) % 15;
    unsigned number = next(d);
    size_t count = operands(d);
    const ptx_value *v = d->operands;
    const char *text = texts[number % COUNT(texts)];
    if (what < 2)
        (what ? ptx_emit_function_directive : ptx_emit_directive)(b, (ptx_directive)(number % 40),
                                                                  v, count);
    else if (what < 4)
        (what == 2 ? ptx_emit_text : ptx_emit_printf)(b, text, v, count);
    else if (what == 4)
        ptx_emit_call(b, value(d), v[0], v + 1, count - (count > 0));
    else if (what == 5)
        ptx_emit_indirect_call(b, value(d), v[0], v[1], v + 2, number % 3);
    else if (what == 6)
        ptx_emit_return(b, v[0]);
    else if (what == 7)
        ptx_emit_select(b, v[0], v[1], v[2], v[3]);
    else if (what == 8)
        ptx_emit_convert(b, types[number % COUNT(types)], v[0], ONE_OF(d, types), v[1]);
    else if (what == 9)
        ptx_emit_thread_index(b, v[0], PTX_SELECTOR_X + number % 4);
    else if (what == 10)
        ptx_set_initializer(b, v[0], v[1]);
    else if (what == 11)
        ptx_emit_loc(b, text, number, 1);
    else if (what == 12)
        ptx_emit_comment(b, text);
    else if (what == 13)
        keep(d, ptx_new_parameter(b, types[number % COUNT(types)], ONE_OF(d, names)));
    else
        ptx_new_result(b, types[number % COUNT(types)]);
}

static void edit(driver *d) {
    static void (*const moves[])(ptx_builder *, const ptx_statement *) = {
        ptx_edit_before, ptx_edit_after, ptx_edit_remove, ptx_edit_replace};
    unsigned what = next(d) % 9;
    const ptx_statement *statement =
        d->statement_count ? d->statements[next(d) % d->statement_count] : NULL;
    const char *name = ONE_OF(d, names);
    if (what < COUNT(moves))
        moves[what](d->b, statement);
    else if (what == 4)
        ptx_edit_at_end(d->b, ptx_module_find_function(d->module, name));
    else if (what == 5)
        ptx_edit_rename(d->b, ptx_value_symbol(d->b, value(d)), name);
    else if (what == 6)
        ptx_edit_copy(d->b, d->source, &name, 1);
    else if (what == 7)
        keep(d, ptx_symbol_value(d->b, ptx_statement_symbol(statement)));
    else
        keep(d, ptx_operand_value(d->b, ptx_statement_operand(statement, next(d) % 3)));
}

static void begin(driver *d) {
    static void (*const endings[])(ptx_builder *) = {ptx_end_block,    ptx_end_if,
                                                     ptx_end_loop,     ptx_end_loop,
                                                     ptx_end_function, ptx_end_declaration};
    unsigned choice = next(d);
    unsigned what = choice % COUNT(endings);
    const ptx_value *v = d->operands;
    (void)operands(d);
    if (what == 0)
        ptx_begin_block(d->b);
    else if (what == 1)
        ptx_begin_if(d->b, v[0]);
    else if (what == 2)
        ptx_begin_loop(d->b);
    else if (what == 3)
        ptx_begin_for(d->b, v[0], v[1], v[2], v[3]);
    else
        keep(d, ptx_begin_function(d->b, (ptx_function_kind)(choice / 8 % 4),
                                   (ptx_linkage)(choice / 32 % 5), ONE_OF(d, names)));
    end_later(d, endings[what]);
}

static void step(driver *d) {
    static void (*const plain[])(ptx_builder *) = {ptx_end_function, ptx_end_block,
                                                   ptx_begin_else,   ptx_end_loop,
                                                   ptx_emit_break,   ptx_emit_continue};
    static void (*const unary[])(ptx_builder *, ptx_value) = {ptx_emit_label, ptx_guard_next,
                                                              ptx_emit_while};
    unsigned choice = next(d);
    ptx_builder_locate(d->b, "fuzz", choice);
    switch (choice % 8) {
    case 0:
        keep(d, make_value(d));
        break;
    case 1:
        keep(d, declare(d));
        break;
    case 2:
        emit_instruction(d);
        break;
    case 3:
        emit_with_operands(d);
        break;
    case 4:
        edit(d);
        break;
    case 5:
        if (d->open && choice < 128)
            d->endings[--d->open](d->b);
        else
            plain[choice / 8 % COUNT(plain)](d->b);
        break;
    case 6:
        unary[choice / 8 % COUNT(unary)](d->b, value(d));
        break;
    default:
        begin(d);
    }
}

static void gather(driver *d, const ptx_statement *first) {
    for (const ptx_statement *s = first; s && d->statement_count < MOST_STATEMENTS;
         s = ptx_statement_next(s)) {
        d->statements[d->statement_count++] = s;
        const ptx_function *function = ptx_symbol_function(ptx_statement_symbol(s));
        gather(d, ptx_function_parameters(function));
        gather(d, ptx_function_body(function));
    }
}

static void enter_function(driver *d) {
    const ptx_function *kernel = ptx_module_find_function(d->module, "k");
    if (kernel) {
        ptx_edit_at_end(d->b, kernel);
    } else {
        keep(d, ptx_begin_function(d->b, PTX_FUNCTION_FUNC, PTX_LINKAGE_VISIBLE, "f"));
        end_later(d, ptx_end_function);
    }
    keep(d, ptx_int(1));
    for (size_t i = 0; i < COUNT(types) - 2; i++)
        keep(d, ptx_new_register(d->b, types[i]));
}

static void insist(bool holds, const char *what, const char *text) {
    if (holds)
        return;
    (void)fprintf(stderr, "%s:\n%s\n", what, text);
    abort();
}

static void check_text(const ptx_module *module, ptx_status verdict) {
    char *texts_of[3] = {NULL};
    if (ptx_render_string(module, PTX_STYLE_READABLE, NULL, &texts_of[0]) != PTX_OK) {
        insist(verdict != PTX_OK, "a finished module does not render", "");
        return;
    }
    const char *text = texts_of[0];
    ptx_module *again = NULL;
    if (ptx_read(text, strlen(text), NULL, NULL, &again) != PTX_OK) {
        /* The reader refuses a few things that the builder leaves to the validator. */
        insist(verdict != PTX_OK, "it does not read", text);
        ptx_string_free(texts_of[0]);
        ptx_module_free(again);
        return;
    }
    insist(ptx_validate(again, NULL, NULL) == verdict, "the verdict has changed", text);
    (void)ptx_render_string(module, PTX_STYLE_COMPACT, NULL, &texts_of[1]);
    (void)ptx_render_string(again, PTX_STYLE_COMPACT, NULL, &texts_of[2]);
    insist(strcmp(texts_of[1], texts_of[2]) == 0, "it reads as another module", text);
    for (size_t i = 0; i < COUNT(texts_of); i++)
        ptx_string_free(texts_of[i]);
    ptx_module_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ptx_module *source = NULL;
    ptx_diagnostics *diagnostics = NULL;
    driver d = {.data = data, .left = size};
    insist(ptx_read(seed, sizeof seed, NULL, NULL, &source) == PTX_OK, "bad seed", seed);
    (void)ptx_diagnostics_new(NULL, &diagnostics);
    unsigned start = next(&d);
    if (start % 2)
        (void)ptx_read(seed, sizeof seed, NULL, NULL, &d.module);
    else
        (void)ptx_module_new(NULL, &d.module);
    d.source = source;
    gather(&d, ptx_module_statements(d.module));
    (void)ptx_builder_new(d.module, NULL, diagnostics, &d.b);
    if (start / 2 % 4)
        enter_function(&d);
    while (d.left)
        step(&d);
    while (d.open)
        d.endings[--d.open](d.b);
    ptx_status status = ptx_builder_finish(d.b);
    insist(status == PTX_OK || ptx_diagnostics_count(diagnostics), "an error has no diagnostic",
           "");
    ptx_module_free(source);
    check_text(d.module, status);
    ptx_module_free(d.module);
    ptx_diagnostics_free(diagnostics);
    return 0;
}
