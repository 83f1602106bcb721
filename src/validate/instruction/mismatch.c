/* Explaining why an operand does not fit. */
#include "isa/wording.h"
#include "validate/instruction/instruction.h"
#include "validate/rules.h"

typedef struct complaint {
    ptxi_report *report;
    const ptxi_match *match;
    const ptxi_expectation *expected;
    const ptx_symbol *symbol; /* That the operand names, or NULL. */
    ptxi_span span;
    ptxi_phrase subject; /* "operand 3 of add.u16" */
    ptxi_phrase name;    /* "%r7" */
} complaint;

static const char *type_name(unsigned type) {
    return ptx_modifier_name((ptx_modifier)type);
}

#define COMPLAIN(c, code, format, ...)                                                             \
    ptxi_error((c)->report, (c)->span, PTXI_CODE_##code, "%s " format, (c)->subject.text,          \
               __VA_ARGS__)

static void note_declaration(const complaint *c) {
    if (c->symbol)
        ptxi_note_declaration(c->report, c->symbol);
}

static void wrong_shape(const complaint *c) {
    COMPLAIN(c, OPERAND_KIND, "must be %s", ptxi_describe_operand(c->expected).text);
    if (c->expected->spec->shape == PTXI_SHAPE_ADDRESS &&
        c->match->operand->kind == PTX_OPERAND_NAME)
        ptxi_help(c->report, "write [%s]", c->name.text);
    else if (c->match->operand->kind == PTX_OPERAND_ADDRESS &&
             c->expected->spec->shape == PTXI_SHAPE_VALUE)
        ptxi_help(c->report, "load the value into a register with ld first");
}

static bool takes_width(uint32_t holders, unsigned bits) {
    for (holders &= ~PTXI_HOLDS_LITERAL; holders; holders &= holders - 1)
        if (ptx_type_bits((ptx_modifier)__builtin_ctz(holders)) == bits)
            return true;
    return false;
}

static bool is_number_type(ptx_modifier type) {
    return ptxi_is_register_type(type) && type != PTX_PRED;
}

/* A compiler declares its registers as ranges, and the author of an asm cannot change them. */
static bool is_asm_operand(const complaint *c) {
    return c->report->latest && c->report->latest->is_in_inline_asm && c->symbol &&
           ptxi_is_range(c->symbol) && *ptxi_name_of(c->symbol) == '%';
}

static void help_with_constraint(const complaint *c, ptx_modifier wanted, ptx_modifier found) {
    char constraint = ptxi_constraint_for(wanted);
    if (!constraint)
        ptxi_help(c->report,
                  "no constraint gives a .%s register: declare one inside the asm, in braces, "
                  "and convert with %s",
                  type_name(wanted), wanted == PTX_PRED ? "setp and selp" : "cvt");
    else if (ptxi_constraint_for(found))
        ptxi_help(c->report,
                  "in the asm statement, use the constraint \"%c\" for \"%c\", with a %u-bit value",
                  constraint, ptxi_constraint_for(found), ptx_type_bits(wanted));
}

static void wrong_type(const complaint *c) {
    uint32_t holders = c->expected->holders & ~PTXI_HOLDS_LITERAL;
    ptx_modifier found = (ptx_modifier)c->match->found;
    if (!holders) {
        COMPLAIN(c, OPERAND_KIND, "must be a constant, not %s", c->name.text);
        if (is_asm_operand(c))
            ptxi_help(c->report, "in the asm statement, use the constraint \"n\", with a constant");
        return;
    }
    ptx_modifier narrowest = (ptx_modifier)__builtin_ctz(holders);
    bool is_width = is_number_type(narrowest) && is_number_type(found) &&
                    !takes_width(holders, ptx_type_bits(found));
    const char *what =
        ptxi_space_of(c->symbol) == PTX_REG || !c->symbol->place ? "" : "an address, ";
    if (is_width)
        COMPLAIN(c, OPERAND_TYPE, "must be %s%u bits wide, but %s is %s.%s",
                 c->expected->spec->attributes & PTXI_WIDER ? "at least " : "",
                 ptx_type_bits(narrowest), c->name.text, what, type_name(found));
    else
        COMPLAIN(c, OPERAND_TYPE, "must be .%s, but %s is %s.%s", type_name(c->expected->type),
                 c->name.text, what, type_name(found));
    if (is_asm_operand(c)) {
        bool is_held = holders & ptxi_type_bit(c->expected->type);
        help_with_constraint(c, is_held ? c->expected->type : narrowest, found);
        return;
    }
    note_declaration(c);
    if (ptxi_space_of(c->symbol) != PTX_REG)
        ptxi_help(c->report, "move it to a .%s register first, and convert that", type_name(found));
    else if (narrowest == PTX_PRED || found == PTX_PRED)
        ptxi_help(c->report,
                  "setp makes a predicate of a number, and selp a number of a predicate");
    else if (is_width && ptx_type_bits(found) == 8)
        ptxi_help(c->report, "declare it .%s; ld.u8 may load into a wider register",
                  type_name(narrowest));
    else if (is_width)
        ptxi_help(c->report, "declare it .%s, or convert it with cvt", type_name(narrowest));
    else
        ptxi_help(c->report, "it may be %s; cvt converts a value, and mov.b%u copies its bits",
                  ptxi_list_types(holders).text, ptx_type_bits(found));
}

/* A float holds each integer up to 2^24, so a larger one is more likely meant as its bits. */
static void help_with_integer_for_float(const complaint *c) {
    long long value = (long long)ptxi_bits_of(c->match->operand);
    bool is_double = c->expected->type == PTX_F64;
    if (value > 1 << 24 && (is_double || value <= UINT32_MAX))
        ptxi_help(c->report, "write 0%c%0*llX for those bits, or %lld.0 for that number",
                  is_double ? 'd' : 'f', is_double ? 16 : 8, (unsigned long long)value, value);
    else
        ptxi_help(c->report, "write %lld.0", value);
}

static void wrong_literal(const complaint *c) {
    uint32_t literals = c->expected->holders & PTXI_HOLDS_LITERAL;
    if (!literals) {
        COMPLAIN(c, OPERAND_KIND, "must be %s, not a constant",
                 ptxi_describe_operand(c->expected).text);
        ptxi_help(c->report, "put the constant in a register with mov first");
    } else if (c->match->operand->kind == PTX_OPERAND_INTEGER) {
        COMPLAIN(c, OPERAND_TYPE, "must be .%s, but this constant is an integer",
                 type_name(c->expected->type));
        help_with_integer_for_float(c);
    } else {
        COMPLAIN(c, OPERAND_TYPE, "must be .%s, but this constant is a %d-bit float",
                 type_name(c->expected->type),
                 c->match->operand->kind == PTX_OPERAND_FLOAT32 ? 32 : 64);
        ptxi_help(c->report, "write an integer%s",
                  literals & PTXI_HOLDS_FLOAT32   ? ", or a float's bits as 0fXXXXXXXX"
                  : literals & PTXI_HOLDS_FLOAT64 ? ", or a float's bits as 0dXXXXXXXXXXXXXXXX"
                                                  : "");
    }
}

static void wrong_value(const complaint *c) {
    COMPLAIN(c, OPERAND_VALUE, "must be %s, not %lld", ptxi_list_values(c->expected->spec).text,
             (long long)ptxi_bits_of(c->match->operand));
}

static void wrong_selector(const complaint *c) {
    ptxi_rows patterns = c->expected->spec->selectors;
    ptx_selector selector = ptx_operand_selector(c->match->operand);
    if (PTX_SELECTOR_UNIT(selector) == PTX_SELECT_COMPONENT) {
        COMPLAIN(c, OPERAND_SELECTOR, "picks an element, but %s is not a vector", c->name.text);
        note_declaration(c);
        return;
    }
    ptxi_phrase allowed = {0};
    size_t listed = 0;
    PTXI_EACH_ROW (ptxi_selector_pattern, pattern, ptxi_selector_patterns, patterns) {
        ptxi_say(&allowed, "%s.%c", ptxi_separator(listed++, patterns.count),
                 PTX_SELECTOR_UNIT(pattern->selector) == PTX_SELECT_BYTES ? 'b' : 'h');
        for (unsigned at = 4 * PTX_SELECTOR_COUNT(pattern->selector); at; at -= 4)
            ptxi_say(&allowed, "%c",
                     pattern->free_digits >> (at - 4) & 1
                         ? 'N'
                         : (char)('0' + (pattern->selector >> (at - 4) & 0xF)));
        if (pattern->free_digits)
            ptxi_say(&allowed, " (N below %u)", pattern->limit);
    }
    if (patterns.count)
        COMPLAIN(c, OPERAND_SELECTOR, "takes the selector %s", allowed.text);
    else
        COMPLAIN(c, OPERAND_SELECTOR, "takes no %s", "byte or half-word selector");
}

static void wrong_symbol(const complaint *c) {
    ptx_modifier space = ptxi_space_of(c->symbol);
    if (space)
        COMPLAIN(c, OPERAND_KIND, "must be %s, but %s is a .%s variable",
                 ptxi_describe_operand(c->expected).text, c->name.text, ptx_modifier_name(space));
    else
        COMPLAIN(c, OPERAND_KIND, "must be %s, but %s is a %s",
                 ptxi_describe_operand(c->expected).text, c->name.text,
                 c->symbol->kind == PTX_SYMBOL_FUNCTION ? "function" : "label");
    note_declaration(c);
    if (space && space != PTX_REG && !(c->expected->holders & PTXI_HOLDS_OPAQUE))
        ptxi_help(c->report, "load its value with ld.%s, or take its address with mov",
                  ptx_modifier_name(space));
}

static void wrong_space(const complaint *c) {
    const char *space = type_name(c->match->found);
    if (c->expected->space)
        COMPLAIN(c, OPERAND_SPACE, "is a .%s address, but %s is in .%s",
                 type_name(c->expected->space), c->name.text, space);
    else
        COMPLAIN(c, OPERAND_SPACE, "cannot name %s, which is in .%s", c->name.text, space);
    note_declaration(c);
    if (ptxi_opcode_takes(c->report->statement->mnemonic->words.opcode, c->match->found))
        ptxi_help(c->report, "give the instruction the state space .%s", space);
}

static void wrong_base(const complaint *c) {
    unsigned length = 0;
    ptx_modifier type = ptxi_register_type(c->symbol, &length);
    if (type && !length)
        COMPLAIN(c, OPERAND_TYPE, "cannot have the .%s register %s as its base", type_name(type),
                 c->name.text);
    else
        COMPLAIN(c, OPERAND_KIND, "must be based on a scalar register or a variable, not on %s",
                 c->name.text);
    note_declaration(c);
    ptxi_help(c->report, "a base register may be %s",
              c->expected->holders == PTXI_HOLDS_ADDRESS
                  ? "of any integer or untyped type"
                  : ptxi_list_types(c->expected->holders).text);
}

static void wrong_length(const complaint *c) {
    if (c->match->found)
        COMPLAIN(c, OPERAND_LENGTH, "must be %s, but this is a vector of %u",
                 ptxi_describe_operand(c->expected).text, c->match->found);
    else
        COMPLAIN(c, OPERAND_LENGTH, "must be %s", ptxi_describe_operand(c->expected).text);
    note_declaration(c);
    if (c->symbol && c->match->found && c->expected->length <= 1)
        ptxi_help(c->report, "pick one element, as in %s.x", c->name.text);
}

static void wrong_mix(const complaint *c) {
    ptx_modifier type = (ptx_modifier)c->match->found;
    unsigned length = 0;
    if (c->symbol)
        COMPLAIN(c, OPERAND_TYPE, "mixes types: %s is .%s, and an earlier element .%s",
                 c->name.text, type_name(ptxi_register_type(c->symbol, &length)), type_name(type));
    else
        COMPLAIN(c, OPERAND_TYPE, "mixes %s", "integers and floats");
    note_declaration(c);
    ptxi_help(c->report, "give every element of the vector one type");
}

/* The faults that one fixed sentence explains. */
static const struct {
    ptxi_code code;
    const char *message;
    const char *help;
} plain_faults[] = {
    [PTXI_FAULT_NOT_WRITABLE] = {PTXI_CODE_OPERAND_KIND,
                                 "receives a result, so it must be a declared register",
                                 "the destination comes first in a PTX instruction"},
    [PTXI_FAULT_SINK] = {PTXI_CODE_OPERAND_KIND, "cannot be the sink _",
                         "name a register, even if its value is not used"},
    [PTXI_FAULT_PAIR] = {PTXI_CODE_OPERAND_KIND, "has no second result",
                         "remove the | and the predicate after it"},
    [PTXI_FAULT_NO_PAIR] = {PTXI_CODE_OPERAND_KIND, "needs a predicate result too",
                            "write it as d|p"},
    [PTXI_FAULT_PAIR_PREDICATE] = {PTXI_CODE_OPERAND_TYPE, "needs a .pred register after the |",
                                   NULL},
    [PTXI_FAULT_NOT] = {PTXI_CODE_OPERAND_KIND,
                        "cannot have !, which is only for a predicate that is read", NULL},
    [PTXI_FAULT_MINUS] = {PTXI_CODE_OPERAND_KIND, "cannot have a minus sign",
                          "negate the value with neg first"},
    [PTXI_FAULT_SPECIAL] = {PTXI_CODE_OPERAND_KIND, "cannot be a special register",
                            "copy it to an integer register with mov first"},
    [PTXI_FAULT_ABSOLUTE] = {PTXI_CODE_OPERAND_KIND,
                             "is a bare number, which only a .local address may be",
                             "put the address in a register"},
    [PTXI_FAULT_UNIFIED] = {PTXI_CODE_OPERAND_KIND, "cannot be .unified",
                            "that is for loading a global variable that has .attribute(.unified)"},
    [PTXI_FAULT_INDEX] = {PTXI_CODE_OPERAND_TYPE,
                          "must index an array, with an integer register or constant", NULL},
};

static void (*const explainers[])(const complaint *c) = {
    [PTXI_FAULT_SHAPE] = wrong_shape,
    [PTXI_FAULT_TYPE] = wrong_type,
    [PTXI_FAULT_LITERAL] = wrong_literal,
    [PTXI_FAULT_VALUE] = wrong_value,
    [PTXI_FAULT_SELECTOR] = wrong_selector,
    [PTXI_FAULT_SYMBOL] = wrong_symbol,
    [PTXI_FAULT_LENGTH] = wrong_length,
    [PTXI_FAULT_MIXED] = wrong_mix,
    [PTXI_FAULT_BASE] = wrong_base,
    [PTXI_FAULT_SPACE] = wrong_space,
    [PTXI_FAULT_RULE] = NULL,
};

void ptxi_report_mismatch(ptxi_validator *v, const ptxi_match *match) {
    if (match->fault == PTXI_FAULT_RULE) {
        ptxi_report_rule(v, match->rule, match->signature->slots);
        return;
    }
    const ptx_statement *instruction = v->report.statement;
    complaint c = {.report = &v->report,
                   .match = match,
                   .expected = match->expected,
                   .symbol = ptx_operand_symbol(match->operand),
                   .span = ptxi_operand_span(instruction, match->operand)};
    ptxi_say(&c.subject, "operand %zu of %s", match->index + 1, instruction->mnemonic->text);
    if (c.symbol)
        c.name = ptxi_phrase_name(match->operand);
    if (explainers[match->fault]) {
        explainers[match->fault](&c);
        return;
    }
    ptxi_error(c.report, c.span, plain_faults[match->fault].code, "%s %s", c.subject.text,
               plain_faults[match->fault].message);
    if (plain_faults[match->fault].help)
        ptxi_help(c.report, "%s", plain_faults[match->fault].help);
}

void ptxi_warn_of_undocumented_operand(ptxi_validator *v, const ptx_operand *operand) {
    const ptx_statement *instruction = v->report.statement;
    if (operand->kind == PTX_OPERAND_INTEGER) {
        ptxi_warning(&v->report, ptxi_operand_span(instruction, operand),
                     PTXI_CODE_UNDOCUMENTED_FORM,
                     "%s is not documented to take an integer here, though ptxas lets it through",
                     instruction->mnemonic->text);
        ptxi_help(&v->report, "write a floating-point literal, such as 1.0");
        return;
    }
    if (ptxi_is_literal(operand)) {
        ptxi_check_float_literal(v, operand, operand->kind, ptxi_bits_of(operand), PTX_F64);
        return;
    }
    bool is_sum = operand->kind == PTX_OPERAND_NAME && ptxi_has_offset(operand);
    unsigned length = 0;
    ptxi_phrase what = {0};
    if (is_sum)
        ptxi_say(&what, "a register plus a constant");
    else
        ptxi_say(&what, "a .%s register", type_name(ptxi_name_type(operand, &length)));
    ptxi_warning(&v->report, ptxi_operand_span(instruction, operand), PTXI_CODE_UNDOCUMENTED_FORM,
                 "%s is not documented to take %s here, though ptxas lets it through",
                 instruction->mnemonic->text, what.text);
    ptxi_note_declaration(&v->report, ptxi_symbol_of(operand));
    ptxi_help(&v->report, is_sum
                              ? "compute the sum with add first"
                              : "use an untyped register that is exactly as wide as the operand");
}

void ptxi_report_operand_count(ptxi_validator *v) {
    const ptx_statement *instruction = v->report.statement;
    size_t given = instruction->operand_count;
    const ptxi_signature *nearest = ptxi_likeliest_signature(instruction);
    uint32_t counts = 0;
    for (const ptxi_signature *s = instruction->mnemonic->signatures; s; s = s->next)
        counts |= 1U << s->count;
    ptxi_phrase allowed = {0};
    size_t listed = 0;
    for (uint32_t rest = counts; rest; rest &= rest - 1)
        ptxi_say(&allowed, "%s%d", ptxi_separator(listed++, (size_t)__builtin_popcount(counts)),
                 __builtin_ctz(rest));
    ptxi_span span =
        given > nearest->count
            ? ptxi_operand_span(instruction, ptxi_operands(instruction) + nearest->count)
            : ptxi_mnemonic_span(v);
    ptxi_error(&v->report, span, PTXI_CODE_OPERAND_COUNT, "%s takes %s operand%s, not %zu",
               instruction->mnemonic->text, allowed.text, counts == 1U << 1 ? "" : "s", given);
    if (!v->report.latest || (given > nearest->count && ptxi_help_with_added_modifier(v)))
        return;
    ptxi_phrase operands = {0};
    for (size_t i = 0; i < nearest->count; i++)
        ptxi_say(&operands, "%s%s (%s)", i ? ", " : "", ptxi_text(nearest->operands[i].spec->name),
                 ptxi_describe_operand(&nearest->operands[i]).text);
    if (nearest->count)
        ptxi_help(&v->report, "it takes %s", operands.text);
}
