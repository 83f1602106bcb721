/* ptx_explain: the pages generated from the description, and the diagnostic codes. */
#include "inspect/explain/explain.h"

#include <ptx/read.h>

enum {
    LINE_WIDTH = 100
};

static const char legend[] =
    "\n{a b} is one of a set, and ? marks what may be left out. Operands follow each form, one to\n"
    "a line. A plain target such as sm_80 includes all later ones; sm_100f includes its family.\n"
    "T[n] is n values of type T in braces. An operand is read unless it is `out` or `inout`.\n"
    "wider: a wider register will do. reg, const: only a register, only a constant. sink: may be "
    "_.\n"
    "pair: may be d|p. special, symbol: may be a special register, the name of a variable.\n";

static void put_page(ptxi_output *out, const char *name, uint32_t page) {
    for (const char *at = ptxi_manual + page; *at; at++) {
        if (*at == '\1')
            ptxi_put(out, name);
        else
            ptxi_put_char(out, *at);
    }
}

void ptxi_put_paragraph(ptxi_output *out, const char *text) {
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column && column + 1 + length > LINE_WIDTH) {
            ptxi_put_char(out, '\n');
            column = 0;
        }
        ptxi_put(out, column ? " " : "  ");
        ptxi_put_bytes(out, text, length);
        column += length + (column ? 1 : 2);
        text += length;
    }
    ptxi_put_char(out, '\n');
}

static bool put_code(ptxi_output *out, const char *name) {
    const char *explanation = ptx_code_explanation(name);
    if (explanation) {
        ptxi_put_format(out, "%s (diagnostic)\n", name);
        ptxi_put_paragraph(out, explanation);
    }
    return explanation != NULL;
}

static bool put_register(ptxi_output *out, const char *name) {
    ptx_special_register special = ptxi_find_special(name, strcspn(name, "."));
    if (special)
        put_page(out, ptx_special_register_name(special), ptxi_register_pages[special]);
    return special != PTX_SREG_NONE;
}

static bool is_dotted_prefix(const char *prefix, const char *name) {
    size_t length = strlen(prefix);
    return strncmp(prefix, name, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

static bool put_opcodes(ptxi_output *out, const char *name) {
    size_t count = 0;
    for (ptx_opcode opcode = 1; opcode < PTXI_OPCODE_LIMIT; opcode++) {
        if (!is_dotted_prefix(name, ptx_opcode_name(opcode)))
            continue;
        ptxi_put(out, count++ ? "\n" : "");
        put_page(out, ptx_opcode_name(opcode), ptxi_opcode_pages[opcode]);
    }
    ptxi_put(out, count ? legend : "");
    return count;
}

static bool put_leading_opcode(ptxi_output *out, const char *name) {
    size_t taken = 0;
    ptx_opcode leading = ptxi_find_leading_opcode(name, strcspn(name, " \t;"), &taken);
    if (leading) {
        put_page(out, ptx_opcode_name(leading), ptxi_opcode_pages[leading]);
        ptxi_put(out, legend);
    }
    return leading;
}

/* Reads the text as the body of a function, in which its operands are undeclared. */
static ptx_status read_instruction(const char *text, ptx_module **module) {
    ptxi_collector collector;
    ptxi_output out;
    char *whole = NULL;
    ptxi_output_init(&out, ptxi_collector_start(&collector, NULL));
    ptxi_put(&out, ".func f {");
    ptxi_put(&out, text);
    ptxi_put(&out, "\n;}");
    ptx_status status = ptxi_collector_finish(&collector, ptxi_output_finish(&out), NULL, &whole);
    if (status == PTX_OK)
        status = ptx_read(whole, strlen(whole), NULL, NULL, module);
    ptx_string_free(whole);
    return status;
}

static ptx_status explain_text(const char *text, ptx_writer writer) {
    ptx_module *module = NULL;
    ptx_status status = read_instruction(text, &module);
    const ptx_statement *first = ptx_function_body(ptx_module_functions(module));
    if (module)
        status = ptx_instruction_opcode(first) ? ptx_explain_instruction(first, writer)
                                               : PTX_ERROR_NOT_FOUND;
    ptx_module_free(module);
    return status;
}

ptx_status ptx_explain(const char *name, ptx_writer writer) {
    if (!name || !writer.write)
        return PTX_ERROR_ARGUMENT;
    ptxi_output out;
    ptxi_output_init(&out, writer);
    if (put_code(&out, name) || put_register(&out, name) || put_opcodes(&out, name))
        return ptxi_output_finish(&out);
    ptx_status status = explain_text(name, writer);
    bool is_partial = status == PTX_ERROR_NOT_FOUND && put_leading_opcode(&out, name);
    return is_partial ? ptxi_output_finish(&out) : status;
}
