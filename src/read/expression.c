/* Constant expressions. Operators wait on a stack in the heap, so depth costs no recursion. */
#include "read/expression.h"

#include "read/grammar.h"

enum {
    WARP_SIZE = 32,
    CONDITIONAL = 1,
    PREFIX = 12
};

static const struct {
    char text[3];
    uint8_t precedence;
} operators[PTXI_TO_UNSIGNED + 1] = {
    [PTXI_THEN] = {"", CONDITIONAL},
    [PTXI_ELSE] = {"", CONDITIONAL},
    [PTXI_EITHER] = {"||", 2},
    [PTXI_BOTH] = {"&&", 3},
    [PTXI_OR] = {"|", 4},
    [PTXI_XOR] = {"^", 5},
    [PTXI_AND] = {"&", 6},
    [PTXI_EQUAL] = {"==", 7},
    [PTXI_UNEQUAL] = {"!=", 7},
    [PTXI_LESS] = {"<", 8},
    [PTXI_GREATER] = {">", 8},
    [PTXI_AT_MOST] = {"<=", 8},
    [PTXI_AT_LEAST] = {">=", 8},
    [PTXI_SHIFT_LEFT] = {"<<", 9},
    [PTXI_SHIFT_RIGHT] = {">>", 9},
    [PTXI_ADD] = {"+", 10},
    [PTXI_SUBTRACT] = {"-", 10},
    [PTXI_MULTIPLY] = {"*", 11},
    [PTXI_DIVIDE] = {"/", 11},
    [PTXI_REMAINDER] = {"%", 11},
    [PTXI_PLUS] = {"+", PREFIX},
    [PTXI_MINUS] = {"-", PREFIX},
    [PTXI_NOT] = {"!", PREFIX},
    [PTXI_COMPLEMENT] = {"~", PREFIX},
    [PTXI_TO_SIGNED] = {"", PREFIX},
    [PTXI_TO_UNSIGNED] = {"", PREFIX},
};

/* The longest of a run of operators that is at the cursor. */
static ptxi_operator peek_operator(const ptxi_reader *reader, ptxi_operator first,
                                   ptxi_operator last) {
    char next[] = {ptxi_peek(reader), ptxi_byte(reader, reader->at, 1)};
    if (!next[0] || next[0] == ',' || next[0] == ';' || next[0] == ']' || ptxi_is_digit(next[0]) ||
        (next[0] == '%' && ptxi_is_name_byte(next[1])))
        return PTXI_NO_OPERATOR;
    ptxi_operator found = PTXI_NO_OPERATOR;
    for (ptxi_operator kind = first; kind <= last; kind++) {
        const char *text = operators[kind].text;
        if (text[0] == next[0] && text[1] && text[1] == next[1])
            return kind;
        if (text[0] == next[0] && !text[1])
            found = kind;
    }
    return found;
}

static ptxi_operator peek_binary(const ptxi_reader *reader) {
    return ptxi_peek(reader) == '?' ? PTXI_IF : peek_operator(reader, PTXI_EITHER, PTXI_REMAINDER);
}

static ptxi_operator top(const ptxi_reader *reader) {
    size_t count = reader->operators.count;
    return count ? reader->operators.items[count - 1].kind : PTXI_NO_OPERATOR;
}

/* Takes the operator at the cursor. */
static bool push(ptxi_reader *reader, ptxi_operator kind, ptxi_numeral left) {
    if (reader->operators.count == PTX_MAX_NESTING)
        return ptxi_refuse_nesting(reader, "parentheses and operators", PTX_MAX_NESTING);
    ptxi_pending_operator pending = {left, {reader->at, operators[kind].text[1] ? 2 : 1}, kind};
    ptxi_pass(reader, pending.word);
    return PTXI_READER_PUSH(reader, &reader->operators, pending);
}

/* Applies the waiting operators that bind at least this tightly. */
static bool reduce(ptxi_reader *reader, unsigned precedence, ptxi_numeral *value) {
    while (operators[top(reader)].precedence >= precedence)
        if (!ptxi_apply(reader, &reader->operators.items[--reader->operators.count], value))
            return false;
    return true;
}

/* Turns the parenthesis that was just taken into a cast. */
static bool read_cast(ptxi_reader *reader) {
    ptxi_pending_operator *cast = &reader->operators.items[reader->operators.count - 1];
    if (ptxi_accept_word(reader, ".s64"))
        cast->kind = PTXI_TO_SIGNED;
    else if (ptxi_accept_word(reader, ".u64"))
        cast->kind = PTXI_TO_UNSIGNED;
    else
        return ptxi_expected(reader, "a cast to .s64 or .u64");
    if (!ptxi_expect(reader, ')'))
        return false;
    cast->word = ptxi_since(reader, cast->word.text);
    return true;
}

static bool refuse_number(ptxi_reader *reader, const char *after) {
    while (ptxi_is_name_byte(ptxi_byte(reader, after, 0)) || ptxi_byte(reader, after, 0) == '.')
        after++;
    ptxi_word word = {reader->at, (size_t)(after - reader->at)};
    (void)PTXI_REFUSE(reader, word, PTXI_CODE_SYNTAX, "'%.*s' is not a number", PTXI_WORD(word));
    int prefix = word.text[0] == '0' ? word.text[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd')
        ptxi_help(&reader->report, "0f takes exactly 8 hex digits, and 0d takes 16");
    else if (ptxi_is_digit((char)prefix))
        ptxi_help(&reader->report, "an integer that begins with 0 is octal");
    else if (prefix == 'x' || prefix == 'b')
        ptxi_help(&reader->report, "0x takes hex digits, 0b takes 0 and 1, and U may follow");
    else if (ptxi_is_letter(after[-1]))
        ptxi_help(&reader->report, "the only suffix is U, on an integer");
    return false;
}

static bool read_number(ptxi_reader *reader, const char *what, ptxi_numeral *value) {
    const char *after = ptxi_scan_number(reader->at, reader->end, value);
    if (!after) {
        *value = (ptxi_numeral){.bits = WARP_SIZE, .kind = PTX_OPERAND_INTEGER};
        return ptxi_accept_word(reader, "WARP_SZ") || ptxi_expected(reader, what);
    }
    /* A name may follow directly, as in `.loc 1 2 3ret;`, but that is seldom what was meant. */
    if (ptxi_is_name_byte(ptxi_byte(reader, after, 0)))
        return refuse_number(reader, after);
    ptxi_word word = {reader->at, (size_t)(after - reader->at)};
    if (!value->kind) {
        (void)PTXI_REFUSE(reader, word, PTXI_CODE_CONSTANT,
                          "%.*s is outside the range of normal doubles", PTXI_WORD(word));
        ptxi_help(&reader->report, "write an infinity or a subnormal as its bits, after 0f or 0d");
        return false;
    }
    if (value->has_wrapped)
        ptxi_warning(&reader->report, ptxi_word_span(reader, word), PTXI_CODE_CONSTANT,
                     "%.*s does not fit in 64 bits, and ptxas keeps only the low ones",
                     PTXI_WORD(word));
    ptxi_pass(reader, word);
    return true;
}

static bool read_literal(ptxi_reader *reader, ptxi_numeral *value) {
    const char *from = reader->at;
    if (!read_number(reader, reader->operators.count ? "a constant" : "a value", value))
        return false;
    if (value->kind != PTX_OPERAND_FLOAT32 ||
        (top(reader) <= PTXI_PARENTHESIS && !peek_binary(reader)))
        return true;
    (void)PTXI_REFUSE(reader, ptxi_since(reader, from), PTXI_CODE_SYNTAX,
                      "a 0f literal cannot take a sign or any other operator");
    if (top(reader) == PTXI_MINUS)
        ptxi_help(&reader->report, "set its sign bit instead: 0f%08X",
                  (unsigned)value->bits ^ 0x80000000U);
    return false;
}

/* Prefixes and opening parentheses, and then a literal. */
static bool read_term(ptxi_reader *reader, ptxi_numeral *value) {
    for (;;) {
        ptxi_operator kind = ptxi_peek(reader) == '('
                                 ? PTXI_PARENTHESIS
                                 : peek_operator(reader, PTXI_PLUS, PTXI_COMPLEMENT);
        if (!kind)
            return read_literal(reader, value);
        if (!push(reader, kind, (ptxi_numeral){0}))
            return false;
        if (kind == PTXI_PARENTHESIS && ptxi_peek(reader) == '.' &&
            ptxi_is_letter(ptxi_byte(reader, reader->at, 1)) && !read_cast(reader))
            return false;
    }
}

static bool read_colon(ptxi_reader *reader, ptxi_numeral value) {
    ptxi_pending_operator *condition = &reader->operators.items[reader->operators.count - 1];
    if (condition->left.kind != PTX_OPERAND_INTEGER)
        return PTXI_REFUSE(reader, condition->word, PTXI_CODE_CONSTANT, "'?' takes only integers");
    condition->kind = condition->left.bits ? PTXI_THEN : PTXI_ELSE;
    condition->left = value;
    return ptxi_expect(reader, ':');
}

/* Closing parentheses, and then the operator that the next term belongs to, if there is one. */
static bool read_after_term(ptxi_reader *reader, ptxi_numeral *value) {
    for (;;) {
        ptxi_operator kind = peek_binary(reader);
        unsigned precedence = kind == PTXI_IF ? CONDITIONAL + 1 : operators[kind].precedence;
        if (!reduce(reader, kind ? precedence : CONDITIONAL, value))
            return false;
        if (kind)
            return push(reader, kind, *value);
        if (top(reader) != PTXI_PARENTHESIS)
            return top(reader) != PTXI_IF || read_colon(reader, *value);
        reader->operators.count--;
        if (!ptxi_expect(reader, ')'))
            return false;
    }
}

/* Whether the text can be written again as it is, in the middle of a line. */
static bool is_self_contained(ptxi_word word) {
    for (size_t i = 0; i < word.length; i++)
        if ((word.text[i] < ' ' && word.text[i] != '\t') ||
            (word.text[i] == '/' && word.text[i + 1] == '*'))
            return false;
    return true;
}

/* Has a literal remember that it was written as what has been read since `from`. */
static bool keep_spelling(ptxi_reader *reader, ptx_operand *literal, const char *from) {
    ptxi_word word = ptxi_since(reader, from);
    ptxi_numeral plain;
    ptxi_end_operand(reader, literal, from);
    if (ptxi_scan_plain_number(from, reader->token_end, &plain) == reader->token_end ||
        !is_self_contained(word))
        return true;
    ptxi_detail *detail = ptxi_add_detail(reader, literal);
    if (!detail)
        return false;
    detail->spelling = ptxi_arena_string(&reader->module->arena, word.text, word.length);
    return ptxi_got(reader, detail->spelling);
}

bool ptxi_read_constant(ptxi_reader *reader, ptx_operand *literal) {
    const char *from = reader->at;
    ptxi_numeral value = {0};
    reader->operators.count = 0;
    do {
        if (!read_term(reader, &value) || !read_after_term(reader, &value))
            return false;
    } while (reader->operators.count);
    *literal = ptxi_literal_of(value);
    return keep_spelling(reader, literal, from);
}

static bool refuse_float(ptxi_reader *reader, const char *from) {
    return PTXI_REFUSE(reader, ptxi_since(reader, from), PTXI_CODE_CONSTANT,
                       "expected an integer, but this is a float");
}

bool ptxi_read_integer_constant(ptxi_reader *reader, ptx_operand *literal) {
    const char *from = reader->at;
    return ptxi_read_constant(reader, literal) &&
           (literal->kind == PTX_OPERAND_INTEGER || refuse_float(reader, from));
}

static bool read_bounded(ptxi_reader *reader, uint64_t most, ptxi_numeral *value) {
    const char *from = reader->at;
    if (!read_number(reader, "an integer", value))
        return false;
    if (value->kind != PTX_OPERAND_INTEGER)
        return refuse_float(reader, from);
    return value->bits <= most ||
           PTXI_REFUSE(reader, ptxi_since(reader, from), PTXI_CODE_CONSTANT,
                       "this number may be at most %llu", (unsigned long long)most);
}

bool ptxi_read_integer(ptxi_reader *reader, uint64_t most, ptx_operand *literal) {
    const char *from = reader->at;
    ptxi_numeral value = {0};
    if (!read_bounded(reader, most, &value))
        return false;
    *literal = ptxi_literal_of(value);
    return keep_spelling(reader, literal, from);
}

bool ptxi_push_integer(ptxi_reader *reader, uint64_t most) {
    const char *from = reader->at;
    ptx_operand literal = {.kind = PTX_OPERAND_INTEGER};
    const char *after = reader->end - from > 16 && *from != '-'
                            ? ptxi_scan_short_integer(from, &literal.bits)
                            : NULL;
    if (!after || (*after != ',' && !ptxi_is_space(*after)) || literal.bits > most)
        return ptxi_read_integer(reader, most, &literal) && ptxi_push(reader, &literal);
    ptxi_advance(reader, after);
    return ptxi_end_operand(reader, &literal, from) && ptxi_push(reader, &literal);
}

bool ptxi_read_count(ptxi_reader *reader, uint32_t *count) {
    ptxi_numeral value = {0};
    bool is_read = read_bounded(reader, UINT32_MAX, &value);
    *count = (uint32_t)value.bits;
    return is_read;
}
