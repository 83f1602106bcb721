/* Instructions: the reader's hot path. Each is read in place, into the memory that will hold it.
 * The operands that compilers write most take a short way, and all others that of operand.c. */
#include "read/grammar.h"
#include "read/mnemonic.h"
#include "read/number.h"
#include "read/skim.h"

enum {
    ROOM = sizeof(ptx_statement) + (PTXI_MAX_INSTRUCTION_OPERANDS + 1) * sizeof(ptx_operand),
    MOST_SHORT_ITEMS = 8,
    LARGEST_SLAB = 64 * 1024,
    BYTES_PER_CHARACTER = 3
};

static bool new_slab(ptxi_reader *reader) {
    size_t left = (size_t)(reader->end - reader->at);
    size_t size = left < LARGEST_SLAB / BYTES_PER_CHARACTER ? ROOM + left * BYTES_PER_CHARACTER
                                                            : LARGEST_SLAB;
    char *slab = ptxi_arena_take(&reader->module->arena, size);
    if (!ptxi_got(reader, slab))
        return false;
    reader->slab = slab;
    reader->slab_end = slab + size;
    return true;
}

/* [%rd1] or [%rd1+8] */
static inline const char *scan_short_address(ptxi_reader *reader, const char *at,
                                             ptx_operand *address) {
    ptx_operand base;
    at = ptxi_scan_known_register(&reader->scopes, at + 1, &base);
    if (!at)
        return NULL;
    if (*at == ']') {
        ptxi_store_operand(
            address,
            (ptx_operand){.symbol = base.symbol, .index = base.index, .kind = PTX_OPERAND_ADDRESS});
        return at + 1;
    }
    uint64_t offset = 0;
    at = *at == '+' ? ptxi_scan_short_integer(at + 1, &offset) : NULL;
    if (!at || *at != ']')
        return NULL;
    ptxi_detail *detail = ptxi_arena_take(&reader->module->arena, sizeof *detail);
    if (!ptxi_got(reader, detail))
        return NULL;
    *detail = (ptxi_detail){.symbol = base.symbol, .bits = offset, .has_offset = true};
    ptxi_store_operand(address, (ptx_operand){.detail = detail,
                                              .index = base.index,
                                              .kind = PTX_OPERAND_ADDRESS,
                                              .flags = PTXI_FLAG_DETAIL});
    return at + 1;
}

/* {%r1, %r2} */
static const char *scan_short_vector(ptxi_reader *reader, const char *at, ptx_operand *vector) {
    ptx_operand items[MOST_SHORT_ITEMS];
    uint32_t count = 0;
    do {
        const char *from = at + 1 + (at[1] == ' ');
        if (count == MOST_SHORT_ITEMS || reader->end - from <= PTXI_LOOKAHEAD)
            return NULL;
        at = ptxi_scan_known_register(&reader->scopes, from, &items[count]);
        if (!at)
            return NULL;
        ptxi_set_extent(&items[count++], (size_t)(from - reader->anchor), (size_t)(at - from));
    } while (*at == ',');
    ptx_operand *kept =
        *at == '}' ? ptxi_arena_take(&reader->module->arena, count * sizeof *kept) : NULL;
    for (size_t i = 0; kept && i < count; i++)
        kept[i] = items[i];
    ptxi_store_operand(vector,
                       (ptx_operand){.items = kept, .count = count, .kind = PTX_OPERAND_VECTOR});
    if (*at == '}' && !ptxi_got(reader, kept))
        return NULL;
    return kept ? at + 1 : NULL;
}

static inline const char *scan_short_literal(const char *at, ptx_operand *literal) {
    ptxi_store_operand(literal, (ptx_operand){.kind = PTX_OPERAND_INTEGER});
    const char *after = ptxi_scan_short_integer(at, &literal->bits);
    if (after && !ptxi_is_letter(*after))
        return after;
    ptxi_numeral number = {0};
    after = ptxi_scan_plain_number(at, at + PTXI_LONGEST_LITERAL, &number);
    ptxi_store_operand(literal, ptxi_literal_of(number));
    return after;
}

/* Returns where the operand ends, if the caller finds a comma or a semicolon there. */
static inline const char *scan_short_operand(ptxi_reader *reader, const char *at,
                                             ptx_operand *operand) {
    if (*at != '%') {
        if (*at == '[')
            return scan_short_address(reader, at, operand);
        if (ptxi_is_digit(*at) || *at == '-')
            return scan_short_literal(at, operand);
        if (*at == '{')
            return scan_short_vector(reader, at, operand);
    }
    return ptxi_scan_known_register(&reader->scopes, at, operand);
}

/* Reads as many operands as go the short way, and says if they ended the instruction. */
static inline bool read_short_operands(ptxi_reader *reader, ptx_operand *operands, size_t *count) {
    const char *at = reader->at;
    const char *comma = NULL;
    size_t taken = *count;
    if (reader->end - at <= PTXI_LOOKAHEAD)
        return false;
    ptxi_separators ahead = ptxi_separators_from(at);
    while (reader->end - at > PTXI_LOOKAHEAD && taken < PTXI_MAX_INSTRUCTION_OPERANDS) {
        const char *after = scan_short_operand(reader, at, &operands[taken]);
        if (!after || (*after != ',' && *after != ';'))
            break;
        ptxi_set_extent(&operands[taken++], (size_t)(at - reader->anchor), (size_t)(after - at));
        after = ptxi_take_separator(&ahead, after);
        if (*after == ';') {
            *count = taken;
            ptxi_advance(reader, after + 1);
            return true;
        }
        comma = after;
        at = after + 2;
        if (PTXI_UNLIKELY(after[1] != ' ')) {
            at = after + 1;
            ahead = ptxi_separators_from(at);
        }
    }
    *count = taken;
    if (comma)
        ptxi_advance(reader, comma + 1);
    return false;
}

static bool end_instruction(ptxi_reader *reader) {
    char next = ptxi_peek(reader);
    if (next == ';' || next == '}' || reader->newlines)
        return ptxi_end_statement(reader);
    return ptxi_expected(reader, "',' or ';'");
}

static bool read_operands(ptxi_reader *reader, bool is_call, ptx_operand *operands, size_t *count) {
    if (ptxi_peek(reader) == ';' || ptxi_peek(reader) == '}')
        return ptxi_end_statement(reader);
    do {
        if (!is_call && read_short_operands(reader, operands, count))
            return true;
        if (*count == PTXI_MAX_INSTRUCTION_OPERANDS)
            return ptxi_expected(reader, "';' after so many operands");
        bool is_read = is_call ? ptxi_read_call_operand(reader, &operands[*count])
                               : ptxi_read_operand(reader, *count == 0, &operands[*count]);
        if (!is_read)
            return false;
        ++*count;
    } while (ptxi_accept(reader, ','));
    return end_instruction(reader);
}

static bool read_rest(ptxi_reader *reader, const ptxi_mnemonic *mnemonic,
                      const ptx_operand *guard) {
    if (PTXI_UNLIKELY(reader->slab_end - reader->slab < ROOM) && !new_slab(reader))
        return false;
    ptx_statement *instruction = (ptx_statement *)reader->slab;
    ptx_operand *operands = ptxi_operands(instruction);
    size_t count = 0;
    if (!read_operands(reader, mnemonic->words.opcode == PTX_OP_CALL, operands, &count))
        return false;
    *instruction = (ptx_statement){.mnemonic = mnemonic,
                                   .place = ptxi_place_of(reader, reader->anchor),
                                   .kind = PTX_STATEMENT_INSTRUCTION,
                                   .flags = reader->start_flags | (guard ? PTXI_GUARDED : 0),
                                   .operand_count = count};
    if (guard)
        operands[count++] = *guard;
    reader->slab = (char *)(operands + count);
    ptxi_insert_before(reader->position, instruction);
    return true;
}

static bool read_guard(ptxi_reader *reader, ptx_operand *guard) {
    const char *from = reader->at + 1;
    const char *after = reader->end - from > PTXI_LOOKAHEAD
                            ? ptxi_scan_known_register(&reader->scopes, from, guard)
                            : NULL;
    if (after && *after == ' ' && ptxi_is_letter(after[1])) {
        ptxi_advance(reader, after);
    } else {
        ptxi_advance(reader, from);
        from = reader->at;
        if (!ptxi_read_guard(reader, guard))
            return false;
    }
    reader->anchor = reader->at;
    ptxi_set_extent(guard, (size_t)(reader->at - from), (size_t)(reader->token_end - from));
    return true;
}

/* Passes a name and a colon, if they are at the cursor. */
static bool accept_label(ptxi_reader *reader, ptxi_word name) {
    ptxi_pass(reader, name);
    if (ptxi_accept(reader, ':'))
        return true;
    reader->at = name.text;
    return false;
}

static inline bool read_instruction(ptxi_reader *reader) {
    ptx_operand guard;
    bool is_guarded = *reader->at == '@';
    if (is_guarded && !read_guard(reader, &guard))
        return false;
    const ptxi_mnemonic *mnemonic =
        ptxi_peek(reader) == '$' ? NULL : ptxi_read_known_mnemonic(reader);
    if (!mnemonic && !is_guarded) {
        ptxi_word name = ptxi_peek_name(reader);
        if (!name.length)
            return ptxi_expected(reader, "a statement");
        if (accept_label(reader, name))
            return ptxi_read_labelled(reader, name);
    }
    if (!mnemonic)
        mnemonic = ptxi_read_mnemonic(reader);
    return mnemonic && read_rest(reader, mnemonic, is_guarded ? &guard : NULL);
}

static inline bool goes_on(ptxi_reader *reader) {
    char next = ptxi_peek(reader);
    return (ptxi_is_letter(next) || next == '@' || next == '$') && !reader->stopped;
}

bool ptxi_read_instructions(ptxi_reader *reader) {
    do {
        ptxi_known_shape shape = {0};
        if (reader->skimmer) {
            const char *from = reader->at;
            shape = reader->skimmer->pass_repeats(reader);
            if (reader->at != from && !goes_on(reader))
                return true;
        }
        ptxi_begin_statement(reader);
        if (!read_instruction(reader))
            return false;
        if (shape.mnemonic)
            reader->skimmer->learn_shape(reader, shape);
    } while (goes_on(reader));
    return true;
}
