/* What names mean at the point being read, as ptxas decides it.
 *
 * A name means its innermost declaration so far. Only a label may be used before it is declared,
 * from its own block or one inside that. */
#ifndef PTXI_READ_SCOPE_H
#define PTXI_READ_SCOPE_H

#include "model/symbol.h"
#include "read/bytes.h"

struct ptxi_reader;
struct ptxi_word;

enum {
    PTXI_STEM_SLOTS = 32
};

/* A range that a short stem such as "%rd" means, for every index below `count`. */
typedef struct ptxi_stem {
    uint64_t text;
    ptx_symbol *symbol;
    uint32_t count;
} ptxi_stem;

typedef struct ptxi_binding {
    ptxi_name *name;
    ptx_symbol *symbol;
    uint32_t hidden; /* The binding of the name that this one hides, from 1. */
    uint32_t number; /* The size of a range, or the suffix of a numbered name. */
    uint8_t role;
    /* Of a range: the nearest larger one that it hides, one further along that chain, and the
     * chain's length. Skipping makes a search logarithmic in the depth of blocks. */
    uint32_t wider;
    uint32_t skip;
    uint32_t rank;
} ptxi_binding;

/* How many bindings and forward references there were when a block began. */
typedef struct ptxi_block {
    uint32_t bindings;
    uint32_t forwards;
} ptxi_block;

typedef struct ptxi_scopes {
    PTXI_ARRAY(ptxi_binding) bindings;
    PTXI_ARRAY(ptxi_binding) forwards;
    PTXI_ARRAY(ptxi_block) outer;
    ptxi_block block;
    bool has_merged_forwards;
    bool has_long_chains;  /* Some name is declared more than twice at module scope. */
    uint64_t stem_lengths; /* A bit for the length of each range's stem, modulo 64. */
    ptxi_stem stems[PTXI_STEM_SLOTS];
} ptxi_scopes;

static inline size_t ptxi_stem_slot(uint64_t text) {
    return (size_t)(text * 0x9E3779B97F4A7C15U >> 59);
}

/* Reads a name such as %rd12 with no loop and no table, if its stem was met lately. Returns the end
 * of its digits, which the caller checks is the end of the name, or NULL. Sixteen bytes must be
 * readable. */
static inline const char *ptxi_scan_known_register(const ptxi_scopes *scopes, const char *at,
                                                   ptx_operand *name) {
    unsigned digits = ptxi_lane_bits(ptxi_are_digits(ptxi_load_lanes(at)));
    unsigned length = ptxi_run_of(~digits & 0x7F);
    unsigned count = ptxi_run_of(digits >> length);
    uint64_t text = ptxi_first_bytes(ptxi_load_word(at), length);
    const ptxi_stem *stem = &scopes->stems[ptxi_stem_slot(text)];
    if (stem->text != text || count - 1 >= 8)
        return NULL;
    at += length;
    uint32_t index = ptxi_decimal_word(ptxi_load_word(at), count);
    if (index >= stem->count)
        return NULL;
    ptxi_store_operand(
        name, (ptx_operand){.symbol = stem->symbol, .index = index, .kind = PTX_OPERAND_NAME});
    return at + count;
}

bool ptxi_open_scope(struct ptxi_reader *reader);
void ptxi_close_scope(struct ptxi_reader *reader);

/* Puts a variable, a function or a table in the current scope. */
bool ptxi_declare(struct ptxi_reader *reader, ptx_symbol *symbol);

/* Likewise a label, whose symbol may be one that earlier statements already refer to. */
ptx_symbol *ptxi_declare_label(struct ptxi_reader *reader, struct ptxi_word word);

/* Puts in scope a name, or a range, whose declaration could not be read. */
void ptxi_declare_broken(struct ptxi_reader *reader, struct ptxi_word word, bool is_range);

/* What a name means. Only a snippet's callback gives anything but a NAME. */
bool ptxi_look_up(struct ptxi_reader *reader, struct ptxi_word word, ptxi_place place,
                  ptx_operand *operand);

/* Ends the wait for labels, after the statements that could have referred to them. */
void ptxi_settle_forwards(struct ptxi_reader *reader, const ptxi_list *statements);

/* Has each operand that names an undeclared symbol with a `later` name that instead. */
void ptxi_redirect_operands(const ptxi_list *statements);

/* Closes every scope, so that the module's names are ready for another read. */
void ptxi_end_scopes(struct ptxi_reader *reader);

#endif
