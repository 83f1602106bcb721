#include "sema/switches.h"

enum {
    MOST_COMMENTS = 8 /* Looked at above a statement. */
};

static bool is_word(const char *text, size_t length, const char *word) {
    return strncmp(word, text, length) == 0 && !word[length];
}

static bool is_code(const char *text, size_t length) {
    for (size_t i = 0; i < PTXI_CODE_COUNT; i++)
        if (is_word(text, length, ptx_code_at(i)))
            return true;
    return false;
}

/* The list of codes ends at the first other word, so that a reason can follow it. */
static bool apply_comment(bool is_on, ptxi_code code, const char *comment) {
    static const char marker[] = "ptx-lint:";
    const char *text = strstr(comment, marker);
    bool enables = false;
    for (text = text ? text + strlen(marker) : ""; *text;) {
        text += strspn(text, " \t,");
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz-");
        if (is_word(text, length, "enable") || is_word(text, length, "disable"))
            enables = *text == 'e';
        else if (is_word(text, length, ptx_code_at(code)) || is_word(text, length, "all"))
            is_on = enables;
        else if (!is_code(text, length))
            break;
        text += length;
    }
    return is_on;
}

static bool is_comment(const ptx_statement *statement, bool trails) {
    return statement->kind == PTX_STATEMENT_COMMENT &&
           trails == ((statement->flags & PTXI_SAME_LINE) != 0);
}

/* A comment speaks of the statement that it trails, or else of the one below it. */
static bool is_on_at(bool is_on, ptxi_code code, const ptx_statement *statement) {
    const ptx_statement *above = statement;
    for (int i = 0; i < MOST_COMMENTS && is_comment(above->previous, false); i++)
        above = above->previous;
    for (; above != statement; above = above->next)
        is_on = apply_comment(is_on, code, above->comment);
    return is_comment(statement->next, true) ? apply_comment(is_on, code, statement->next->comment)
                                             : is_on;
}

bool ptxi_is_switched_on(bool is_on, ptxi_code code, const ptx_function *function,
                         const ptx_statement *statement) {
    if (function && function->symbol->statement)
        is_on = is_on_at(is_on, code, function->symbol->statement);
    return statement ? is_on_at(is_on, code, statement) : is_on;
}
