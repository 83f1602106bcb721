/* An instruction of a given form, written twice: as PTX, and inside a CUDA C++ function. */
#include "inspect/explain/explain.h"
#include "isa/wording.h"

#include <ptx/read.h>
#include <ptx/validate.h>

enum {
    LAST_COMMA = 80, /* The column after which one ends its line. */
    VARIANTS = 4     /* Of the constants, since a rule may tie one to the modifiers. */
};

/* The registers of one operand. */
typedef struct argument {
    const ptxi_expectation *expected; /* NULL for the predicate after a bar. */
    const char *name;
    ptx_modifier type;
    unsigned count;
    unsigned access;
    unsigned number; /* Of the first, among the operands of the asm. */
} argument;

typedef struct example {
    const ptxi_mnemonic *mnemonic;
    const ptxi_signature *signature;
    unsigned variant;
    size_t count;
    argument arguments[PTXI_MAX_FORM_OPERANDS + 1];
} example;

/* ---- Choosing registers ---- */

/* Its own type if CUDA has that, or else the narrowest that it takes and that asm can pass. */
static ptx_modifier register_type(const ptxi_expectation *e) {
    static const ptx_modifier usual[] = {PTX_B16, PTX_B32, PTX_B64, PTX_B128, PTX_U16,
                                         PTX_U32, PTX_U64, PTX_B8,  PTX_PRED};
    if (e->spec->shape == PTXI_SHAPE_ADDRESS) {
        bool is_narrow = ptxi_base_space(e->space) == PTX_SHARED ||
                         e->spec->memory.kind == PTX_MEMORY_TENSOR_MEMORY;
        return is_narrow || !(e->holders & ptxi_type_bit(PTX_B64)) ? PTX_B32 : PTX_B64;
    }
    if ((e->type == PTX_F32 || e->type == PTX_F64) && e->holders & ptxi_type_bit(e->type))
        return e->type;
    for (size_t i = 0; i < PTXI_COUNT(usual); i++)
        if (e->holders & ~ptxi_undocumented_holders(e) & ptxi_type_bit(usual[i]))
            return usual[i];
    return PTX_MODIFIER_NONE;
}

// NOLINTNEXTLINE(misc-no-recursion): a tuple holds no other.
static void collect(example *x, const ptxi_expectation *operands, size_t count) {
    for (const ptxi_expectation *e = operands; e < operands + count; e++) {
        if (e->items)
            collect(x, e->items, e->length);
        else if (register_type(e))
            x->arguments[x->count++] =
                (argument){e,
                           ptxi_text(e->spec->name),
                           register_type(e),
                           e->spec->shape == PTXI_SHAPE_VECTOR ? e->length : 1,
                           e->spec->access,
                           0};
        if (e->spec->attributes & PTXI_PAIRED)
            x->arguments[x->count++] = (argument){NULL, "flag", PTX_PRED, 1, PTX_ACCESS_WRITE, 0};
    }
}

static bool is_output(const argument *a) {
    return a->access & PTX_ACCESS_WRITE;
}

static void number_arguments(example *x) {
    unsigned next = 0;
    for (int is_input = 0; is_input < 2; is_input++)
        for (argument *a = x->arguments; a < x->arguments + x->count; a++)
            if (is_output(a) != is_input) {
                a->number = next;
                next += a->count;
            }
}

/* asm cannot pass predicates and bytes, so they are declared inside it. */
static bool is_local(const argument *a) {
    return !ptxi_constraint_for(a->type);
}

/* ---- The instruction ---- */

typedef struct writer {
    ptxi_output *out;
    bool is_asm;
    size_t column;
    const char *line_break;
} writer;

static void put_word(writer *to, const char *word) {
    ptxi_put(to->out, word);
    to->column += strlen(word);
}

static void put_comma(writer *to) {
    put_word(to, to->column < LAST_COMMA ? ", " : to->line_break);
    if (to->column >= LAST_COMMA + strlen(", "))
        to->column = strlen(strchr(to->line_break, '\n'));
}

static ptxi_phrase register_name(const argument *a, unsigned index, bool is_asm) {
    if (is_asm && !is_local(a))
        return ptxi_phrase_of("%%%u", a->number + index);
    return ptxi_phrase_of(a->count > 1 ? "%s%s%u" : "%s%s", is_asm ? "" : "%", a->name, index);
}

static void put_registers(writer *to, const example *x, const ptxi_expectation *e) {
    for (const argument *a = x->arguments; a < x->arguments + x->count; a++)
        for (unsigned i = 0; a->expected == e && i < a->count; i++) {
            if (i)
                put_comma(to);
            put_word(to, register_name(a, i, to->is_asm).text);
        }
}

static long long constant_for(const example *x, const ptxi_operand_spec *spec) {
    static const long long any[VARIANTS] = {0, 1, 16, 128};
    if (!spec->values.count)
        return any[x->variant];
    const ptxi_value_span *first = &ptxi_value_spans[spec->values.first];
    const ptxi_value_span *last = first + spec->values.count - 1;
    return x->variant       ? (x->variant == 1 ? first->low : last->high)
           : first->low < 0 ? last->low
                            : first->low;
}

// NOLINTNEXTLINE(misc-no-recursion): a tuple holds no other.
static void put_operands(writer *to, const example *x, const ptxi_expectation *operands,
                         size_t count) {
    for (const ptxi_expectation *e = operands; e < operands + count; e++) {
        bool has_braces = e->spec->shape == PTXI_SHAPE_VECTOR &&
                          (e->length > 1 || !(e->spec->attributes & PTXI_BARE));
        bool has_brackets = e->items || e->spec->shape == PTXI_SHAPE_ADDRESS;
        if (e > operands)
            put_comma(to);
        put_word(to, has_braces ? "{" : has_brackets ? "[" : "");
        if (e->items)
            put_operands(to, x, e->items, e->length);
        else if (register_type(e))
            put_registers(to, x, e);
        else
            put_word(to, ptxi_phrase_of("%lld", constant_for(x, e->spec)).text);
        put_word(to, has_braces ? "}" : has_brackets ? "]" : "");
        if (e->spec->attributes & PTXI_PAIRED) {
            put_word(to, "|");
            put_registers(to, x, NULL);
        }
    }
}

static void put_instruction(writer *to, const example *x) {
    put_word(to, x->mnemonic->text);
    put_word(to, x->signature->count ? " " : "");
    put_operands(to, x, x->signature->operands, x->signature->count);
    put_word(to, ";");
}

static void put_declaration(ptxi_output *out, const argument *a, const char *sigil) {
    ptxi_put_format(out, a->count > 1 ? ".reg .%s %s%s<%u>;" : ".reg .%s %s%s;",
                    ptx_modifier_name(a->type), sigil, a->name, a->count);
}

static void put_ptx(ptxi_output *out, const example *x) {
    for (const argument *a = x->arguments; a < x->arguments + x->count; a++) {
        ptxi_put(out, "  ");
        put_declaration(out, a, "%");
        ptxi_put_char(out, '\n');
    }
    ptxi_put(out, "  ");
    put_instruction(&(writer){out, false, 2, ",\n      "}, x);
    ptxi_put_char(out, '\n');
}

/* ---- The wrapper ---- */

static char constraint_of(const argument *a) {
    return ptxi_constraint_for(a->type == PTX_PRED ? PTX_B32 : is_local(a) ? PTX_B16 : a->type);
}

static const char *c_type_of(const argument *a) {
    static const char letters[] = "hrlfdq";
    static const char *const types[] = {"unsigned short", "unsigned", "unsigned long long",
                                        "float",          "double",   "unsigned __int128"};
    return types[strchr(letters, constraint_of(a)) - letters];
}

static void put_heading(ptxi_output *out, const example *x) {
    ptxi_put(out, "  __device__ __forceinline__ void ptx_");
    for (const char *at = ptx_opcode_name(x->mnemonic->words.opcode); *at; at++)
        ptxi_put_char(out, (char)(*at == '.' || *at == ':' ? '_' : *at));
    ptxi_put_char(out, '(');
    for (const argument *a = x->arguments; a < x->arguments + x->count; a++) {
        ptxi_put(out, a > x->arguments ? ",\n      " : "\n      ");
        if (a->count > 1)
            ptxi_put_format(out, "%s%s (&%s)[%u]", is_output(a) ? "" : "const ", c_type_of(a),
                            a->name, a->count);
        else
            ptxi_put_format(out, "%s %s%s", c_type_of(a), is_output(a) ? "&" : "", a->name);
    }
    ptxi_put(out, ") {\n    asm volatile(\n");
}

/* Copies between an operand of the asm and a register that is declared inside it. */
static void put_copy(ptxi_output *out, const argument *a, unsigned index, bool is_inward) {
    ptxi_phrase name = register_name(a, index, true);
    unsigned number = a->number + index;
    if (is_inward)
        ptxi_put_format(out,
                        a->type == PTX_PRED ? "      \"setp.ne.b32 %s, %%%u, 0;\\n\"\n"
                                            : "      \"cvt.u8.u16 %s, %%%u;\\n\"\n",
                        name.text, number);
    else
        ptxi_put_format(out,
                        a->type == PTX_PRED ? "      \"selp.b32 %%%u, 1, 0, %s;\\n\"\n"
                                            : "      \"cvt.u16.u8 %%%u, %s;\\n\"\n",
                        number, name.text);
}

static void put_copies(ptxi_output *out, const example *x, ptx_access access) {
    for (const argument *a = x->arguments; a < x->arguments + x->count; a++)
        for (unsigned i = 0; is_local(a) && a->access & access && i < a->count; i++)
            put_copy(out, a, i, access == PTX_ACCESS_READ);
}

static void put_constraints(ptxi_output *out, const example *x, bool outputs) {
    writer to = {out, true, 0, ",\n        "};
    unsigned written = 0;
    put_word(&to, "      :");
    for (const argument *a = x->arguments; a < x->arguments + x->count; a++)
        for (unsigned i = 0; is_output(a) == outputs && i < a->count; i++) {
            const char *mode = !outputs ? "" : a->access & PTX_ACCESS_READ ? "+" : "=";
            if (written++)
                put_comma(&to);
            else
                put_word(&to, " ");
            put_word(&to, ptxi_phrase_of(a->count > 1 ? "\"%s%c\"(%s[%u])" : "\"%s%c\"(%s)", mode,
                                         constraint_of(a), a->name, i)
                              .text);
        }
}

static void put_wrapper(ptxi_output *out, const example *x) {
    const unsigned orders_memory = PTX_EFFECT_LOAD | PTX_EFFECT_STORE | PTX_EFFECT_FENCE |
                                   PTX_EFFECT_BLOCK_BARRIER | PTX_EFFECT_CLUSTER_BARRIER |
                                   PTX_EFFECT_ASYNC | PTX_EFFECT_COMMIT | PTX_EFFECT_WAIT;
    bool has_locals = false;
    put_heading(out, x);
    for (const argument *a = x->arguments; a < x->arguments + x->count; a++)
        if (is_local(a)) {
            ptxi_put(out, has_locals ? "      \"" : "      \"{\\n\"\n      \"");
            put_declaration(out, a, "");
            ptxi_put(out, "\\n\"\n");
            has_locals = true;
        }
    put_copies(out, x, PTX_ACCESS_READ);
    ptxi_put(out, "      \"");
    put_instruction(&(writer){out, true, 7, ", \"\n      \""}, x);
    ptxi_put(out, has_locals ? "\\n\"\n" : "\"\n");
    put_copies(out, x, PTX_ACCESS_WRITE);
    ptxi_put(out, has_locals ? "      \"}\"\n" : "");
    put_constraints(out, x, true);
    ptxi_put_char(out, '\n');
    put_constraints(out, x, false);
    ptxi_put(out, x->signature->effects & orders_memory ? "\n      : \"memory\"" : "");
    ptxi_put(out, ");\n  }\n");
}

/* ---- Making sure ---- */

static ptx_status judge(const example *x, ptx_isa_version version, ptx_target target) {
    ptxi_collector collector;
    ptxi_output out;
    ptx_module *module = NULL;
    char *text = NULL;
    ptxi_output_init(&out, ptxi_collector_start(&collector, NULL));
    ptxi_put_format(&out, ".version %u.%u\n.target %s\n.address_size 64\n.entry k {\n",
                    PTX_ISA_MAJOR(version), PTX_ISA_MINOR(version), ptx_target_name(target));
    put_ptx(&out, x);
    ptxi_put(&out, "}");
    ptx_status status = ptxi_collector_finish(&collector, ptxi_output_finish(&out), NULL, &text);
    if (status == PTX_OK)
        status = ptx_read(text, strlen(text), NULL, NULL, &module);
    if (status == PTX_OK)
        status = ptx_validate(module, NULL, NULL);
    ptx_module_free(module);
    ptx_string_free(text);
    return status;
}

bool ptxi_put_example(ptxi_output *out, const ptxi_mnemonic *mnemonic,
                      const ptxi_signature *signature, ptx_isa_version version, ptx_target target) {
    example x = {.mnemonic = mnemonic, .signature = signature};
    collect(&x, signature->operands, signature->count);
    number_arguments(&x);
    ptx_status status = PTX_OK;
    while ((status = judge(&x, version, target)) == PTX_ERROR_INVALID)
        if (++x.variant == VARIANTS)
            return true;
    ptxi_put(out, "\nExample:\n");
    put_ptx(out, &x);
    ptxi_put_format(out, "\nIn CUDA C++, for nvcc -arch=%s:\n", ptx_target_name(target));
    put_wrapper(out, &x);
    return status == PTX_OK;
}
