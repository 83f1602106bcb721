/* Rebuilds each valid module through the public walk and builder calls alone, and compares the
 * compact text. That shows that the builder can say whatever the reader can.
 *
 * usage: rebuild FILE... */
#include <ptx/ptx.h>

#include <stdlib.h>
#include <string.h>

typedef struct rebuilder {
    ptx_builder *b;
    ptx_value *values; /* By the id of the original symbol. */
    bool *is_made;
    size_t capacity;
} rebuilder;

static void *resized(void *block, size_t count, size_t size) {
    block = realloc(block, (count + 1) * size);
    if (!block)
        abort();
    return block;
}

static ptx_value remember(rebuilder *r, const ptx_symbol *symbol, ptx_value value) {
    size_t id = ptx_symbol_id(symbol);
    if (id >= r->capacity) {
        size_t capacity = 2 * id + 1;
        r->values = resized(r->values, capacity, sizeof *r->values);
        r->is_made = resized(r->is_made, capacity, sizeof *r->is_made);
        memset(r->is_made + r->capacity, 0, (capacity - r->capacity) * sizeof *r->is_made);
        r->capacity = capacity;
    }
    r->is_made[id] = true;
    return r->values[id] = value;
}

static ptx_value symbol_value(rebuilder *r, const ptx_symbol *symbol) {
    size_t id = ptx_symbol_id(symbol);
    if (id < r->capacity && r->is_made[id])
        return r->values[id];
    switch (ptx_symbol_kind_of(symbol)) {
    case PTX_SYMBOL_SPECIAL_REGISTER:
        return remember(r, symbol, ptx_special(r->b, ptx_symbol_special_register(symbol), 0));
    case PTX_SYMBOL_LABEL:
    case PTX_SYMBOL_BRANCH_TARGETS:
    case PTX_SYMBOL_CALL_TARGETS:
        return remember(r, symbol, ptx_new_label(r->b, ptx_symbol_name(symbol)));
    default: /* Only a debug directive can name anything else before its declaration. */
        return ptx_debug_name(r->b, ptx_symbol_name(symbol));
    }
}

static ptx_value name_value(rebuilder *r, const ptx_operand *operand) {
    const ptx_symbol *symbol = ptx_operand_symbol(operand);
    if (!symbol)
        return ptx_int(0);
    ptx_value name = symbol_value(r, symbol);
    if (ptx_symbol_variable(symbol) && ptx_symbol_variable(symbol)->is_range)
        name = ptx_indexed(r->b, name, ptx_operand_index(operand));
    return ptx_part(r->b, name, ptx_operand_selector(operand));
}

static ptx_value operand_value(rebuilder *r, const ptx_operand *operand);

static ptx_value compound_value(rebuilder *r, const ptx_operand *operand) {
    bool is_packed = ptx_operand_kind_of(operand) == PTX_OPERAND_PACKED;
    size_t count = ptx_operand_count(operand);
    ptx_value *items = resized(NULL, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = is_packed ? ptx_literal(ptx_operand_packed_kind(operand),
                                           ptx_operand_packed_bits(operand, i))
                             : operand_value(r, ptx_operand_item(operand, i));
    ptx_value compound = is_packed ? ptx_vector(r->b, items, count)
                                   : ptx_compound(r->b, ptx_operand_kind_of(operand), items, count);
    free(items);
    return compound;
}

static ptx_value plain_value(rebuilder *r, const ptx_operand *operand) {
    ptx_operand_kind kind = ptx_operand_kind_of(operand);
    int64_t offset = ptx_operand_offset(operand);
    switch (kind) {
    case PTX_OPERAND_NONE:
        return ptx_no_value();
    case PTX_OPERAND_NAME:
        return offset ? ptx_plus(r->b, name_value(r, operand), offset) : name_value(r, operand);
    case PTX_OPERAND_ADDRESS:
        return ptx_at(r->b, name_value(r, operand), offset);
    case PTX_OPERAND_GENERIC:
        return ptx_generic(r->b, name_value(r, operand), offset);
    case PTX_OPERAND_INTEGER:
    case PTX_OPERAND_FLOAT32:
    case PTX_OPERAND_FLOAT64:
    case PTX_OPERAND_SINK:
        return ptx_literal(kind, ptx_operand_bits(operand));
    case PTX_OPERAND_KEYWORD:
        return ptx_literal(kind, ptx_operand_keyword(operand));
    case PTX_OPERAND_TARGET:
        return ptx_literal(kind, ptx_operand_target(operand));
    case PTX_OPERAND_STRING:
        return ptx_string(r->b, ptx_operand_string(operand));
    default:
        return compound_value(r, operand);
    }
}

static ptx_value operand_value(rebuilder *r, const ptx_operand *operand) {
    return ptx_flagged(plain_value(r, operand), ptx_operand_flags(operand));
}

/* How each part of a module or a function takes its variables and its directives. */
typedef struct part {
    ptx_value (*declare)(ptx_builder *, const char *, const ptx_variable *);
    void (*direct)(ptx_builder *, ptx_directive, const ptx_value *, size_t);
} part;

static void rebuild_list(rebuilder *r, const ptx_statement *first, part in);

static void rebuild_operation(rebuilder *r, const ptx_statement *statement, part in) {
    size_t count = ptx_statement_operand_count(statement);
    ptx_value *operands = resized(NULL, count, sizeof *operands);
    for (size_t i = 0; i < count; i++)
        operands[i] = operand_value(r, ptx_statement_operand(statement, i));
    ptx_mnemonic words = ptx_instruction_mnemonic(statement);
    ptx_guard_next(r->b, operand_value(r, ptx_instruction_guard(statement)));
    if (words.opcode)
        ptx_emit(r->b, words.opcode, words.modifiers, words.modifier_count, operands, count);
    else
        in.direct(r->b, ptx_statement_directive(statement), operands, count);
    free(operands);
}

static void rebuild_variable(rebuilder *r, const ptx_symbol *symbol, part in) {
    ptx_variable variable = *ptx_symbol_variable(symbol);
    const ptx_operand *initializer = variable.initializer;
    variable.initializer = NULL;
    ptx_value made = remember(r, symbol, in.declare(r->b, ptx_symbol_name(symbol), &variable));
    if (initializer)
        ptx_set_initializer(r->b, made, operand_value(r, initializer));
}

static void rebuild_function(rebuilder *r, const ptx_function *function) {
    remember(r, ptx_function_symbol(function),
             ptx_begin_function(r->b, ptx_function_kind_of(function),
                                ptx_function_linkage(function), ptx_function_name(function)));
    const uint64_t *unified = ptx_function_unified(function);
    if (unified)
        ptx_set_unified(r->b, unified[0], unified[1]);
    rebuild_list(r, ptx_function_results(function), (part){ptx_declare_result, ptx_emit_directive});
    rebuild_list(r, ptx_function_parameters(function),
                 (part){ptx_declare_parameter, ptx_emit_directive});
    rebuild_list(r, ptx_function_directives(function),
                 (part){ptx_declare_variable, ptx_emit_function_directive});
    rebuild_list(r, ptx_function_body(function), (part){ptx_declare_variable, ptx_emit_directive});
    if (ptx_function_is_defined(function))
        ptx_end_function(r->b);
    else
        ptx_end_declaration(r->b);
}

static void rebuild_list(rebuilder *r, const ptx_statement *first, part in) {
    for (const ptx_statement *s = first; s; s = ptx_statement_next(s)) {
        switch (ptx_statement_kind_of(s)) {
        case PTX_STATEMENT_INSTRUCTION:
        case PTX_STATEMENT_DIRECTIVE:
            rebuild_operation(r, s, in);
            break;
        case PTX_STATEMENT_LABEL:
            ptx_emit_label(r->b, symbol_value(r, ptx_statement_symbol(s)));
            break;
        case PTX_STATEMENT_VARIABLE:
            rebuild_variable(r, ptx_statement_symbol(s), in);
            break;
        case PTX_STATEMENT_FUNCTION:
            rebuild_function(r, ptx_symbol_function(ptx_statement_symbol(s)));
            break;
        case PTX_STATEMENT_OPEN:
            ptx_begin_block(r->b);
            break;
        case PTX_STATEMENT_CLOSE:
            ptx_end_block(r->b);
            break;
        default: /* Compact text has no comments. */
            break;
        }
    }
}

static bool have_same_text(const char *path, const ptx_module *original, const ptx_module *copy) {
    char *expected = NULL;
    char *got = NULL;
    bool same = ptx_render_string(original, PTX_STYLE_COMPACT, NULL, &expected) == PTX_OK &&
                ptx_render_string(copy, PTX_STYLE_COMPACT, NULL, &got) == PTX_OK;
    if (same && strcmp(expected, got) != 0) {
        size_t line = 0;
        for (size_t at = 0; expected[at] == got[at]; at++)
            line = expected[at] == '\n' ? at + 1 : line;
        fprintf(stderr, "%s: expected\n%.200s\nbut got\n%.200s\n", path, expected + line,
                got + line);
        same = false;
    }
    ptx_string_free(expected);
    ptx_string_free(got);
    return same;
}

static bool rebuilds(const char *path, const ptx_module *original,
                     const ptx_validate_options *rules) {
    ptx_builder_options options = PTX_INIT(ptx_builder_options);
    options.validation = rules;
    ptx_diagnostics *log = NULL;
    ptx_module *copy = NULL;
    rebuilder r = {0};
    ptx_diagnostics_new(NULL, &log);
    ptx_module_new(NULL, &copy);
    ptx_builder_new(copy, &options, log, &r.b);
    ptx_builder_locate(r.b, path, 0);
    rebuild_list(&r, ptx_module_statements(original),
                 (part){ptx_declare_variable, ptx_emit_directive});
    bool built = ptx_builder_finish(r.b) == PTX_OK;
    if (!built)
        ptx_diagnostics_print(log, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    bool same = built && have_same_text(path, original, copy);
    free(r.values);
    free(r.is_made);
    ptx_module_free(copy);
    ptx_diagnostics_free(log);
    return same;
}

int main(int argc, char **argv) {
    int valid = 0;
    int rebuilt = 0;
    for (int i = 1; i < argc; i++) {
        ptx_module *module = NULL;
        ptx_status status = ptx_read_file(argv[i], NULL, NULL, &module);
        if (!module) {
            fprintf(stderr, "%s: %s\n", argv[i], ptx_status_message(status));
            return 2;
        }
        ptx_validate_options rules = PTX_INIT(ptx_validate_options);
        rules.relocatable = ptx_validate(module, NULL, NULL) != PTX_OK;
        if (!rules.relocatable || ptx_validate(module, &rules, NULL) == PTX_OK) {
            valid++;
            rebuilt += rebuilds(argv[i], module, &rules);
        }
        ptx_module_free(module);
    }
    printf("%d of %d valid modules were rebuilt exactly\n", rebuilt, valid);
    return !valid || rebuilt != valid;
}
