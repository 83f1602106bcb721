/* Where statements and operands end. The model keeps only what is cheap: where a statement begins,
 * and the span of an operand that is short and near that. The rest is found by scanning the text.
 */
#include "read/grammar.h"

/* A cursor over the tokens from an offset, which counts open brackets. */
typedef struct scanner {
    ptxi_reader reader;
    size_t depth;
} scanner;

static scanner scanner_at(const ptx_module *module, size_t offset, size_t limit) {
    const char *text = module->source.text;
    scanner s = {
        .reader = {
            .text = text, .end = text + limit, .module = (ptx_module *)module, .stopped = true}};
    ptxi_advance(&s.reader, text + offset);
    return s;
}

static size_t offset_of(const scanner *s, const char *at) {
    return (size_t)(at - s->reader.text);
}

static void pass_token(scanner *s) {
    char first = ptxi_peek(&s->reader);
    s->depth += first == '(' || first == '[' || first == '{';
    s->depth -= s->depth && (first == ')' || first == ']' || first == '}');
    ptxi_pass(&s->reader, ptxi_peek_token(&s->reader));
}

/* Moves to one of some bytes outside any bracket that opens on the way, or to the end. */
static void pass_until(scanner *s, const char *stops) {
    for (s->depth = 0; s->reader.at < s->reader.end; pass_token(s))
        if (!s->depth && *s->reader.at && strchr(stops, *s->reader.at))
            return;
}

static ptx_location locate_range(const ptx_module *module, size_t begin, size_t end) {
    return ptxi_locate(&module->source, (ptxi_span){ptxi_place_at(begin),
                                                    (uint32_t)(end > begin ? end - begin : 1)});
}

/* ---- Statements ---- */

static size_t begin_of(const ptx_module *module, const ptx_statement *statement) {
    size_t begin = statement->place - 1;
    if (!ptxi_guard(statement))
        return begin;
    begin -= ptxi_guard(statement)->at;
    while (begin && module->source.text[begin] != '@')
        begin--;
    return begin;
}

/* After a syntax error a terminator may be missing. Such a module has not been edited, so the next
 * statement in its list is also the next in its text. */
static size_t limit_of(const ptx_module *module, const ptx_statement *statement) {
    const ptx_statement *next = statement->next;
    while (next->kind == PTX_STATEMENT_COMMENT || ptxi_is_directive(next, PTX_DIRECTIVE_LINE))
        next = next->next;
    bool is_bounded = module->has_syntax_errors && !module->is_being_built && next->kind;
    return is_bounded && next->place > statement->place ? begin_of(module, next)
                                                        : module->source.length;
}

static size_t end_of_trivia(const ptxi_source *source, size_t begin) {
    const char *text = source->text;
    bool is_block = text[begin] == '/' && text[begin + 1] == '*';
    size_t end = begin + 1;
    for (; end < source->length; end++) {
        if (is_block ? end > begin + 2 && text[end - 1] == '*' && text[end] == '/'
                     : text[end] == '\n')
            return is_block ? end + 1 : end - (text[end - 1] == '\r');
    }
    return end;
}

static size_t end_of(const ptx_module *module, const ptx_statement *statement) {
    size_t at = statement->place - 1;
    if (statement->kind == PTX_STATEMENT_COMMENT ||
        ptxi_is_directive(statement, PTX_DIRECTIVE_LINE))
        return end_of_trivia(&module->source, at);
    if (statement->kind == PTX_STATEMENT_DIRECTIVE)
        return at + statement->text_length;
    if (statement->kind == PTX_STATEMENT_FUNCTION)
        return statement->symbol->function->end;
    if (statement->kind == PTX_STATEMENT_OPEN || statement->kind == PTX_STATEMENT_CLOSE)
        return at + 1;
    scanner s = scanner_at(module, at, limit_of(module, statement));
    pass_until(&s, statement->kind == PTX_STATEMENT_LABEL      ? ":"
                   : statement->kind == PTX_STATEMENT_VARIABLE ? ";,)}"
                                                               : ";}");
    (void)(ptxi_accept(&s.reader, ';') || ptxi_accept(&s.reader, ':'));
    return offset_of(&s, s.reader.token_end);
}

ptx_location ptx_statement_extent(const ptx_module *module, const ptx_statement *statement) {
    if (!module || !statement || !ptxi_is_in_text(statement->place) ||
        statement->place > module->source.length)
        return ptx_statement_location(module, statement);
    return locate_range(module, begin_of(module, statement), end_of(module, statement));
}

/* ---- Operands ---- */

/* What stands between the items of an operand. */
static char separator_of(const ptx_operand *parent) {
    static const char separators[] = {[PTX_OPERAND_PAIR] = '|',
                                      [PTX_OPERAND_ELEMENT] = '[',
                                      [PTX_OPERAND_MASK] = '(',
                                      [PTX_OPERAND_FIELD] = '=',
                                      [PTX_OPERAND_DIFFERENCE] = '-'};
    bool is_listed = parent && parent->kind < sizeof separators && separators[parent->kind];
    return (char)(is_listed ? separators[parent->kind] : ',');
}

/* The operand among some, or within one of them, that is or holds the wanted one. */
static const ptx_operand *holder_of(const ptx_operand *operands, size_t count,
                                    const ptx_operand *wanted) {
    for (size_t i = 0; i < count; i++)
        if (&operands[i] == wanted || (ptxi_has_items(&operands[i]) &&
                                       holder_of(operands[i].items, operands[i].count, wanted)))
            return &operands[i];
    return NULL;
}

/* In a list of targets, `L<3>` is three operands. */
static size_t operands_at(const scanner *s, const ptx_statement *statement) {
    if (!ptxi_is_target_list(ptx_statement_directive(statement)))
        return 1;
    ptxi_reader ahead = s->reader;
    ptxi_pass(&ahead, ptxi_peek_token(&ahead));
    uint32_t count = 1;
    return ptxi_accept(&ahead, '<') && ptxi_read_count(&ahead, &count) ? count : 1;
}

static void pass_operands(scanner *s, const ptx_statement *statement, char separator,
                          size_t count) {
    const char stops[] = {separator, ';', '\0'};
    for (size_t here; count >= (here = operands_at(s, statement)) && here; count -= here) {
        pass_until(s, stops);
        ptxi_accept(&s->reader, separator);
    }
}

/* Moves to an operand of a list that begins at the cursor. The nearest one before it whose position
 * is known saves scanning the others. */
static void move_to(scanner *s, const ptx_statement *statement, const ptx_operand *first,
                    const ptx_operand *operand, char separator) {
    const ptx_operand *from = operand;
    while (from > first && !from->length)
        from--;
    while (from > first && from->length && from[-1].length && from[-1].at == from->at)
        from--;
    if (from->length)
        ptxi_advance(&s->reader, s->reader.text + statement->place - 1 + from->at);
    pass_operands(s, statement, separator, (size_t)(operand - from));
}

static ptx_location scan_for(const ptx_module *module, const ptx_statement *statement,
                             const ptx_operand *operands, size_t count, const ptx_operand *wanted) {
    scanner s = scanner_at(module, statement->place - 1, module->source.length);
    if (statement->kind == PTX_STATEMENT_VARIABLE) {
        pass_until(&s, "=");
        ptxi_accept(&s.reader, '=');
    }
    const ptx_operand *parent = NULL;
    for (const ptx_operand *holder; (holder = holder_of(operands, count, wanted));) {
        move_to(&s, statement, operands, holder, separator_of(parent));
        if (holder == wanted) {
            size_t begin = offset_of(&s, s.reader.at);
            bool is_first = holder == operands;
            pass_until(&s, (const char[]){',', ';', ')', ']', '}',
                                          (char)(is_first ? separator_of(parent) : 0), 0});
            return locate_range(module, begin, offset_of(&s, s.reader.token_end));
        }
        if (separator_of(holder) == ',')
            pass_token(&s); /* Its opening bracket. */
        parent = holder;
        operands = holder->items;
        count = holder->count;
    }
    return (ptx_location){0};
}

ptx_location ptx_operand_location(const ptx_module *module, const ptx_statement *statement,
                                  const ptx_operand *operand) {
    if (!module || !statement || !operand)
        return (ptx_location){0};
    bool is_exact = operand->length && operand->length < PTXI_OPERAND_MAX_LENGTH;
    bool is_variable = statement->kind == PTX_STATEMENT_VARIABLE;
    const ptx_operand *operands =
        is_variable ? statement->symbol->variable->initializer : ptxi_operands(statement);
    size_t count = is_variable ? operands != NULL : statement->operand_count;
    /* Scanning starts from the '=' of a variable, and otherwise from the first operand. */
    bool can_scan = ptxi_is_in_text(statement->place) &&
                    statement->place <= module->source.length && count &&
                    (is_variable || operands->length);
    ptx_location found = !is_exact && can_scan
                             ? scan_for(module, statement, operands, count, operand)
                             : (ptx_location){0};
    return found.line ? found : ptxi_locate(&module->source, ptxi_operand_span(statement, operand));
}
