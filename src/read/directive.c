/* Directives, other than those for debugging. */
#include "isa/isa.h"
#include "read/grammar.h"
#include "read/skim.h"
#include "support/spelling.h"

enum {
    MOST_VERSION_PART = 99,
    MOST_TABLES_PER_LABEL = 8
};

static const char *push_version_part(ptxi_reader *reader, const char *from) {
    const char *at = from;
    ptx_operand part = {.kind = PTX_OPERAND_INTEGER};
    for (; ptxi_is_digit(ptxi_byte(reader, at, 0)) && part.bits <= MOST_VERSION_PART; at++)
        part.bits = part.bits * 10 + (unsigned)(*at - '0');
    ptxi_set_extent(&part, (size_t)(from - reader->anchor), (size_t)(at - from));
    return at > from && part.bits <= MOST_VERSION_PART && ptxi_push(reader, &part) ? at : NULL;
}

/* To ptxas the directive and its number are one token, with only blanks between them. */
bool ptxi_read_version(ptxi_reader *reader) {
    const char *at = reader->token_end;
    while (ptxi_is_blank(ptxi_byte(reader, at, 0)))
        at++;
    at = push_version_part(reader, at);
    at = at && ptxi_byte(reader, at, 0) == '.' ? push_version_part(reader, at + 1) : NULL;
    if (!at)
        return PTXI_REFUSE(reader, ptxi_since(reader, reader->start), PTXI_CODE_SYNTAX,
                           ".version takes a number such as 8.0, directly after it on its line");
    ptxi_word whole = {reader->start, (size_t)(at - reader->start)};
    bool is_first = !reader->has_version;
    reader->has_version = true;
    reader->token_end = at;
    if (!ptxi_add_directive(reader, PTX_DIRECTIVE_VERSION))
        return false;
    if (is_first && ptx_module_version(reader->module) > ptx_isa_newest_version())
        reader->newer_version = ptxi_word_span(reader, whole);
    ptxi_advance(reader, at);
    return true;
}

static bool is_target_keyword(ptx_keyword keyword) {
    return keyword >= PTX_KEYWORD_TEXMODE_UNIFIED && keyword <= PTX_KEYWORD_MAP_F64_TO_F32;
}

static bool refuse_target(ptxi_reader *reader, ptxi_word word) {
    (void)PTXI_REFUSE(reader, word, PTXI_CODE_UNKNOWN_TARGET, "'%.*s' is not a target",
                      PTXI_WORD(word));
    ptxi_suggestion near = ptxi_suggestion_for(word.text, word.length);
    for (unsigned target = 1; ptx_target_name((ptx_target)target); target++)
        ptxi_suggest(&near, ptx_target_name((ptx_target)target));
    for (unsigned keyword = 1; is_target_keyword((ptx_keyword)keyword); keyword++)
        ptxi_suggest(&near, ptx_keyword_name((ptx_keyword)keyword));
    if (near.best)
        ptxi_did_you_mean(&reader->report, ptxi_word_span(reader, word), "", near.best);
    return false;
}

static bool has_prefix(ptxi_word word, const char *prefix) {
    return word.length > strlen(prefix) && memcmp(word.text, prefix, strlen(prefix)) == 0;
}

/* compute_80 and sm_080 are both sm_80. */
static ptx_target target_of(ptxi_word word) {
    if (!has_prefix(word, "sm_") && !has_prefix(word, "compute_"))
        return PTX_TARGET_NONE;
    const char *end = word.text + word.length;
    const char *number = (const char *)memchr(word.text, '_', word.length) + 1;
    while (number < end && *number == '0')
        number++;
    char name[sizeof "sm_1000000a"];
    int length = snprintf(name, sizeof name, "sm_%.*s", (int)(end - number), number);
    return (size_t)length < sizeof name ? ptxi_find_target(name, (size_t)length) : PTX_TARGET_NONE;
}

static bool read_target_item(ptxi_reader *reader, ptx_operand *item) {
    ptxi_word word = ptxi_peek_name(reader);
    if (!word.length)
        return ptxi_expected(reader, "a target, such as sm_80");
    ptx_keyword keyword = ptxi_find_keyword(word.text, word.length);
    if (is_target_keyword(keyword))
        *item = (ptx_operand){.bits = keyword, .kind = PTX_OPERAND_KEYWORD};
    else
        *item = (ptx_operand){.bits = target_of(word),
                              .kind = PTX_OPERAND_TARGET,
                              .flags = *word.text == 'c' ? PTX_FLAG_VIRTUAL : 0};
    if (!item->bits)
        return refuse_target(reader, word);
    ptxi_pass(reader, word);
    return ptxi_end_operand(reader, item, word.text);
}

static bool push_each(ptxi_reader *reader, bool (*read_item)(ptxi_reader *, ptx_operand *)) {
    do {
        ptx_operand item;
        if (!read_item(reader, &item) || !ptxi_push(reader, &item))
            return false;
    } while (ptxi_accept(reader, ','));
    return true;
}

bool ptxi_read_target(ptxi_reader *reader) {
    if (reader->skimmer)
        reader->skimmer->forget_shapes(reader);
    return push_each(reader, read_target_item) && ptxi_add_directive(reader, PTX_DIRECTIVE_TARGET);
}

bool ptxi_read_pragma(ptxi_reader *reader) {
    reader->module->has_pragmas |= !reader->function;
    return push_each(reader, ptxi_read_string) && ptxi_end_statement(reader) &&
           ptxi_add_directive(reader, PTX_DIRECTIVE_PRAGMA);
}

static bool read_language_item(ptxi_reader *reader, ptx_operand *item) {
    return ptxi_peek(reader) == '"' ? ptxi_read_string(reader, item)
                                    : ptxi_read_integer(reader, UINT32_MAX, item);
}

bool ptxi_read_language(ptxi_reader *reader) {
    return push_each(reader, read_language_item) &&
           ptxi_add_directive(reader, PTX_DIRECTIVE_LANGUAGE);
}

static bool push_name(ptxi_reader *reader) {
    ptx_operand name;
    return ptxi_read_name(reader, &name) && ptxi_push(reader, &name);
}

bool ptxi_read_alias(ptxi_reader *reader) {
    bool is_read = push_name(reader) && ptxi_expect(reader, ',') && push_name(reader) &&
                   ptxi_end_statement(reader);
    const ptx_statement *alias = is_read ? ptxi_add_directive(reader, PTX_DIRECTIVE_ALIAS) : NULL;
    if (alias && !reader->function)
        ptxi_bind_alias(alias);
    return alias;
}

bool ptxi_read_counts(ptxi_reader *reader, ptx_directive directive) {
    unsigned most = ptxi_directive_info_of(directive)->syntaxes[0].count;
    for (unsigned count = 0; count < most && (!count || ptxi_accept(reader, ',')); count++)
        if (!ptxi_push_integer(reader, UINT32_MAX))
            return false;
    if (ptxi_peek(reader) == ',' || ptxi_is_digit(ptxi_peek(reader)))
        return PTXI_REFUSE(reader, ptxi_peek_token(reader), PTXI_CODE_SYNTAX, "%s takes %s",
                           ptx_directive_name(directive),
                           most > 1 ? "up to three integers, with commas between them"
                           : most   ? "one integer"
                                    : "no operands");
    return ptxi_add_directive(reader, directive);
}

/* ---- What follows a label ---- */

/* L<3> stands for L0, L1, L2. */
static bool push_name_range(ptxi_reader *reader, ptxi_word stem) {
    uint32_t count = 0;
    if (!ptxi_read_count(reader, &count) || !ptxi_expect(reader, '>'))
        return false;
    /* Every name must be declared somewhere, which bounds the work by the size of the text. */
    reader->expanded_labels += (uint64_t)count * (stem.length + strlen("0:"));
    if (!count ||
        reader->expanded_labels > (uint64_t)(reader->end - reader->text) * MOST_TABLES_PER_LABEL)
        return PTXI_REFUSE(reader, ptxi_since(reader, stem.text), PTXI_CODE_SYNTAX,
                           "the module cannot declare %u such names", count);
    size_t room = stem.length + sizeof "4294967295";
    char *text = ptxi_arena_take(&reader->module->arena, room);
    if (!ptxi_got(reader, text))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        ptxi_word word = {text, (size_t)snprintf(text, room, "%.*s%u", PTXI_WORD(stem), i)};
        ptx_operand name;
        if (!ptxi_look_up(reader, word, ptxi_place_of(reader, stem.text), &name) ||
            !ptxi_end_operand(reader, &name, stem.text) || !ptxi_push(reader, &name))
            return false;
    }
    return true;
}

static bool push_table_item(ptxi_reader *reader) {
    ptxi_word word = ptxi_peek_name(reader);
    if (word.length) {
        ptxi_pass(reader, word);
        if (ptxi_accept(reader, '<'))
            return push_name_range(reader, word);
        reader->at = word.text;
    }
    return push_name(reader);
}

static bool read_table(ptxi_reader *reader, ptxi_word label, ptx_directive directive) {
    ptx_symbol_kind kind = directive == PTX_DIRECTIVE_BRANCHTARGETS ? PTX_SYMBOL_BRANCH_TARGETS
                                                                    : PTX_SYMBOL_CALL_TARGETS;
    ptxi_name *name = ptxi_intern(reader->module, label.text, label.length);
    ptx_symbol *table =
        ptxi_symbol_new(reader->module, kind, name, ptxi_place_of(reader, label.text));
    ptx_operand own = {.symbol = table, .kind = PTX_OPERAND_NAME};
    ptxi_set_extent(&own, 0, label.length);
    if (!ptxi_got(reader, table) || !ptxi_push(reader, &own))
        return false;
    table->owner = reader->function;
    table->flags = PTXI_BROKEN;
    if (!ptxi_declare(reader, table))
        return false;
    do {
        if (!push_table_item(reader))
            return false;
    } while (ptxi_accept(reader, ','));
    table->statement = ptxi_end_statement(reader) ? ptxi_add_directive(reader, directive) : NULL;
    table->flags = table->statement ? 0 : PTXI_BROKEN;
    return table->statement;
}

bool ptxi_read_labelled(ptxi_reader *reader, ptxi_word label) {
    if (PTXI_LIKELY(ptxi_peek(reader) != '.'))
        return ptxi_add_declaration(reader, PTX_STATEMENT_LABEL, ptxi_declare_label(reader, label));
    if (ptxi_accept_word(reader, ".callprototype"))
        return ptxi_read_call_prototype(reader, label);
    if (ptxi_accept_word(reader, ".branchtargets"))
        return read_table(reader, label, PTX_DIRECTIVE_BRANCHTARGETS);
    if (ptxi_accept_word(reader, ".calltargets"))
        return read_table(reader, label, PTX_DIRECTIVE_CALLTARGETS);
    return ptxi_add_declaration(reader, PTX_STATEMENT_LABEL, ptxi_declare_label(reader, label));
}
