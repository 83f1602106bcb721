/* Giving the names that are read their symbols, by the rules of sema/scope.h. A function that
 * returns false or NULL has stopped the read. */
#ifndef PTXI_READ_NAMES_H
#define PTXI_READ_NAMES_H

#include "read/bytes.h"
#include "sema/scope.h"

struct ptxi_reader;
struct ptxi_word;

/* A name such as %rd12, whose stem was met lately. */
typedef struct ptxi_numbered_name {
    const ptxi_cached_stem *stem; /* NULL for any other. */
    unsigned length;              /* Of the stem. */
    unsigned digit_count;
} ptxi_numbered_name;

/* It has no loop and no table. Sixteen bytes must be readable. */
static inline ptxi_numbered_name ptxi_scan_numbered_name(const ptxi_scopes *scopes,
                                                         const char *at) {
    unsigned digits = ptxi_lane_bits(ptxi_are_digits(ptxi_load_lanes(at)));
    unsigned length = ptxi_run_of(~digits & 0x7F);
    unsigned count = ptxi_run_of(digits >> length);
    uint64_t text = ptxi_first_bytes(ptxi_load_word(at), length);
    const ptxi_cached_stem *stem = &scopes->stems[ptxi_stem_slot(text)];
    return (ptxi_numbered_name){stem->text == text && count - 1 < 8 ? stem : NULL, length, count};
}

/* Whether from one to eight digits, with no leading zero, are the index of an item of the range. */
static inline bool ptxi_is_in_range(const ptxi_cached_stem *stem, const char *digits,
                                    unsigned count) {
    return __builtin_bswap64(ptxi_load_word(digits)) >> (64 - 8 * count) < stem->count_digits;
}

/* Reads such a name. Returns the end of its digits, which the caller checks is the end of the name,
 * or NULL. */
static inline const char *ptxi_scan_known_register(const ptxi_scopes *scopes, const char *at,
                                                   ptx_operand *name) {
    ptxi_numbered_name known = ptxi_scan_numbered_name(scopes, at);
    if (!known.stem)
        return NULL;
    at += known.length;
    uint32_t index = ptxi_decimal_word(ptxi_load_word(at), known.digit_count);
    if (index >= known.stem->count)
        return NULL;
    ptxi_store_operand(
        name,
        (ptx_operand){.symbol = known.stem->symbol, .index = index, .kind = PTX_OPERAND_NAME});
    return at + known.digit_count;
}

bool ptxi_enter_block(struct ptxi_reader *reader);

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

#endif
