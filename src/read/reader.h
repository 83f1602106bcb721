/* The state of a read, and the cursor that every part of the grammar moves.
 *
 * There is no token stream. The cursor always rests on the first byte of a token, and each rule
 * looks at the bytes. A rule that fails has reported why, and returns false or NULL; the loop over
 * statements then recovers. */
#ifndef PTXI_READ_READER_H
#define PTXI_READ_READER_H

#include "model/report.h"
#include "read/bytes.h"
#include "read/names.h"
#include "read/snippet.h"
#include "sema/directives.h"

#include <ptx/read.h>

typedef struct ptxi_word {
    const char *text;
    size_t length; /* 0 where there is none. */
} ptxi_word;

/* For "%.*s". */
#define PTXI_WORD(word) (int)(word).length, (word).text

typedef struct ptxi_reader {
    const char *at;
    const char *end;
    const char *token_end; /* Of the token before the cursor. */
    unsigned newlines;     /* In the white space just before the cursor. */
    bool stopped;          /* Nothing more is read or reported. */
    const char *text;
    const char *start;       /* Of the statement being read. */
    unsigned start_flags;    /* Its PTXI_BLANK_BEFORE. */
    const char *anchor;      /* What its operands' positions count from. */
    ptx_statement *position; /* New statements go before this. */
    ptx_function *function;  /* The one being read, or NULL. */
    ptx_module *module;
    const ptxi_snippet *snippet; /* NULL when reading a module. */
    ptxi_report report;

    /* Comments and line markers that were passed, until the end of the statement. */
    ptxi_list trivia;
    const char *trivia_end; /* Those before this are known: recovery passes text twice. */
    bool has_noted_comment;
    const char *broken_name_end; /* Of the latest use of a name whose declaration failed. */
    bool has_version;
    ptxi_span newer_version;  /* The .version, if it is newer than the library. */
    uint64_t expanded_labels; /* The bytes of the names made by all the ranges in .branchtargets so
                                 far. */
    bool has_debug_names;
    bool has_merged_forwards; /* See ptxi_declare_label. */

    char *slab; /* Room in the arena in which instructions are read in place. */
    char *slab_end;
    struct ptxi_cached_mnemonic *mnemonics;
    size_t mnemonic_slots;
    const struct ptxi_skimmer *skimmer; /* NULL unless it skims: see skim.h. */
    struct ptxi_known_shape *shapes;
    struct ptxi_pattern *patterns;
    struct ptxi_block_labels *labels;
    size_t shape_slots;
    bool has_shapes;
    bool is_for_verdict;           /* As its skimmer is. */
    PTXI_ARRAY(ptx_operand) stack; /* The items of the lists that are open. */
    PTXI_ARRAY(struct ptxi_pending_operator) operators;
    PTXI_ARRAY(unsigned char) bytes;
    ptxi_scopes scopes;
} ptxi_reader;

/* ---- reader.c ---- */

/* The caller then moves the cursor to the first token, with ptxi_advance. */
void ptxi_reader_start(ptxi_reader *reader, ptx_module *module, const char *text, size_t length,
                       ptx_diagnostics *diagnostics);
ptx_status ptxi_reader_finish(ptxi_reader *reader);

/* A cursor of its own, for looking ahead. It keeps and reports nothing. */
ptxi_reader ptxi_lookahead(const ptxi_reader *reader);

/* Stops the read for want of memory, and returns false. */
bool ptxi_no_memory(ptxi_reader *reader);

/* Whether an allocation worked. If not, the read stops. */
static inline bool ptxi_got(ptxi_reader *reader, const void *allocation) {
    return allocation || ptxi_no_memory(reader);
}

#define PTXI_READER_PUSH(reader, array, ...)                                                       \
    (PTXI_PUSH(&(reader)->module->arena.allocator, array, __VA_ARGS__) || ptxi_no_memory(reader))

static inline bool ptxi_push(ptxi_reader *reader, const ptx_operand *operand) {
    return PTXI_READER_PUSH(reader, &reader->stack, *operand);
}

/* Makes *list an operand whose items are those on the stack from `base` up, and pops them. */
bool ptxi_pop_items(ptxi_reader *reader, size_t base, ptx_operand_kind kind, ptx_operand *list);

/* Makes *first an operand whose two items are itself and *second. */
bool ptxi_join(ptxi_reader *reader, ptx_operand_kind kind, ptx_operand *first,
               const ptx_operand *second);

/* Adds a statement that begins at reader->start. */
ptx_statement *ptxi_add_statement(ptxi_reader *reader, ptx_statement_kind kind);

/* Adds a PTXI_SKIMMED statement for the text from reader->start to `end`. */
void ptxi_add_skimmed(ptxi_reader *reader, const char *end);

/* Adds the statement that declares a symbol. */
bool ptxi_add_declaration(ptxi_reader *reader, ptx_statement_kind kind, ptx_symbol *symbol);

/* Adds a directive whose operands are the whole stack. */
ptx_statement *ptxi_add_directive(ptxi_reader *reader, ptx_directive directive);

static inline ptxi_place ptxi_place_of(const ptxi_reader *reader, const char *at) {
    return reader->snippet ? reader->snippet->place : ptxi_place_at((size_t)(at - reader->text));
}

static inline ptxi_span ptxi_word_span(const ptxi_reader *reader, ptxi_word word) {
    return (ptxi_span){ptxi_place_of(reader, word.text), (uint32_t)word.length};
}

/* What has been read since `from`. */
static inline ptxi_word ptxi_since(const ptxi_reader *reader, const char *from) {
    return (ptxi_word){from, reader->token_end > from ? (size_t)(reader->token_end - from) : 0};
}

/* Records where an operand's text lies, if that fits. */
static inline void ptxi_set_extent(ptx_operand *operand, size_t distance, size_t length) {
    if (PTXI_UNLIKELY(length > PTXI_OPERAND_MAX_LENGTH))
        length = PTXI_OPERAND_MAX_LENGTH;
    if (PTXI_UNLIKELY(distance > PTXI_OPERAND_MAX_AT))
        distance = length = 0;
    operand->at = distance;
    operand->length = length;
}

/* Records that an operand is what has been read since `from`, and returns true. */
static inline bool ptxi_end_operand(const ptxi_reader *reader, ptx_operand *operand,
                                    const char *from) {
    ptxi_set_extent(operand, (size_t)(from - reader->anchor), (size_t)(reader->token_end - from));
    return true;
}

/* ---- scan.c ---- */

/* The byte at `at`, or NUL past the end. */
static inline char ptxi_byte(const ptxi_reader *reader, const char *at, size_t ahead) {
    return (char)((size_t)(reader->end - at) > ahead ? at[ahead] : '\0');
}

static inline char ptxi_peek(const ptxi_reader *reader) {
    return ptxi_byte(reader, reader->at, 0);
}

void ptxi_skip_trivia(ptxi_reader *reader);

/* Ends the current token at `token_end`, and moves to the next. */
static inline void ptxi_advance(ptxi_reader *reader, const char *token_end) {
    const char *at = token_end;
    unsigned newlines = 0;
    /* Most often one byte of white space separates two tokens. */
    if (PTXI_LIKELY(reader->end - at > 1 && (*at == ' ' || *at == '\n') && at[1] >= '$' &&
                    at[1] != '/')) {
        reader->token_end = at;
        reader->at = at + 1;
        reader->newlines = *at == '\n';
        return;
    }
    for (; at < reader->end && (*at == '\n' || ptxi_is_blank(*at)); at++)
        newlines += *at == '\n';
    reader->token_end = token_end;
    reader->at = at;
    reader->newlines = newlines;
    if (PTXI_UNLIKELY(at < reader->end && (*at < '$' || *at == '/')))
        ptxi_skip_trivia(reader);
}

static inline bool ptxi_accept(ptxi_reader *reader, char punctuation) {
    if (ptxi_peek(reader) != punctuation)
        return false;
    ptxi_advance(reader, reader->at + 1);
    return true;
}

/* Moves past a word that is at the cursor. */
static inline void ptxi_pass(ptxi_reader *reader, ptxi_word word) {
    ptxi_advance(reader, word.text + word.length);
}

static inline bool ptxi_word_is(ptxi_word word, const char *text) {
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

/* Each of these gives the token of its kind at the cursor, without moving. */
ptxi_word ptxi_peek_identifier(const ptxi_reader *reader);
ptxi_word ptxi_peek_name(const ptxi_reader *reader);   /* An identifier that is not reserved. */
ptxi_word ptxi_peek_dotted(const ptxi_reader *reader); /* .shared::cta */
ptxi_word ptxi_peek_token(const ptxi_reader *reader);  /* Of any kind. */

/* The end of the dotted word at `at`, which is `at` if there is none. */
const char *ptxi_skip_dotted(const ptxi_reader *reader, const char *at);

/* Moves past the token if it is this one. */
bool ptxi_accept_word(ptxi_reader *reader, const char *text);
bool ptxi_accept_sink(ptxi_reader *reader);

/* Likewise for bytes that need not be one token, or the whole of one. */
bool ptxi_at_text(const ptxi_reader *reader, const char *text);
bool ptxi_accept_text(ptxi_reader *reader, const char *text);

/* The next newline, or the end of the text. */
const char *ptxi_line_end(const ptxi_reader *reader, const char *at);

/* Makes a string of some text, which must be ASCII. */
bool ptxi_keep_string(ptxi_reader *reader, ptxi_word word, ptx_operand *string);
bool ptxi_read_string(ptxi_reader *reader, ptx_operand *string);

/* Adds the comments and line markers that were passed, then notes that a statement begins here. */
static inline void ptxi_begin_statement(ptxi_reader *reader) {
    if (PTXI_UNLIKELY(reader->trivia.end.next->kind))
        ptxi_move_statements(&reader->trivia, reader->position);
    reader->start = reader->anchor = reader->at;
    reader->start_flags = reader->newlines > 1 ? PTXI_BLANK_BEFORE : 0;
}

/* ---- pasted.c ---- */

/* Reports, and says so, if an error at a word comes of a character from a web page or a document.
 */
bool ptxi_refuse_pasted(ptxi_reader *reader, ptxi_word where);

/* ---- errors.c ---- */

/* Marks the module as damaged, and says whether the error is worth a message. */
bool ptxi_admit_error(ptxi_reader *reader, ptxi_word where);

/* Reports a syntax error at a word, and is false. ptxi_help may follow. */
#define PTXI_REFUSE(reader, where, ...)                                                            \
    (ptxi_admit_error((reader), (where)) &&                                                        \
     (ptxi_error(&(reader)->report, ptxi_word_span((reader), (where)), __VA_ARGS__), false))

/* Each of these reports at the cursor, and returns false. */
bool ptxi_expected(ptxi_reader *reader, const char *what);
bool ptxi_expected_with_help(ptxi_reader *reader, const char *what, const char *help);
bool ptxi_refuse_character(ptxi_reader *reader, const char *at);
bool ptxi_refuse_nesting(ptxi_reader *reader, const char *what, unsigned limit);

bool ptxi_expect(ptxi_reader *reader, char punctuation);

/* Takes the semicolon. One missing at the end of a line is reported, but the statement stands. */
bool ptxi_end_statement(ptxi_reader *reader);

/* After the name in a declaration: refuses it if it runs on, as a.b and a-b do. */
bool ptxi_check_name_end(ptxi_reader *reader, ptxi_word name);

/* Gives up on the rest of the text, after an error that makes it meaningless. */
void ptxi_abandon(ptxi_reader *reader);

#endif
