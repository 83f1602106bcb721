/* Opcodes and their modifiers. A module has few distinct ones, so most are found by their text. */
#include "isa/isa.h"
#include "read/grammar.h"
#include "support/spelling.h"

enum {
    HEAD = 2 * sizeof(uint64_t),
    PROBES = 4,
    FEWEST_SLOTS = 16,
    MOST_SLOTS = 2048,
    BYTES_PER_SLOT = 64
};

typedef struct ptxi_cached_mnemonic {
    uint64_t head[2]; /* The first bytes of its text, padded with zeros. */
    const ptxi_mnemonic *mnemonic;
} cached;

typedef struct text_key {
    uint64_t head[2];
    uint64_t hash;
    size_t length;
} text_key;

/* White space and the semicolon. Only the first mark is exact. */
static uint64_t mark_stops(uint64_t word) {
    uint64_t unlike = word ^ PTXI_EACH_BYTE(';');
    return (((word - PTXI_EACH_BYTE('!')) & ~word) | ((unlike - PTXI_EACH_BYTE(1)) & ~unlike)) &
           PTXI_HIGH_BITS;
}

/* False if the text runs too near to its end. */
static inline bool scan_key(const char *at, const char *end, text_key *key) {
    if (end - at < HEAD)
        return false;
    uint64_t first = ptxi_load_word(at);
    uint64_t second = ptxi_load_word(at + 8);
    uint64_t stops = mark_stops(first);
    uint64_t later_stops = mark_stops(second);
    key->head[0] = ptxi_before_mark(first, stops);
    key->head[1] = stops ? 0 : ptxi_before_mark(second, later_stops);
    key->hash = (key->head[0] ^ key->head[1] * 0xC2B2AE3D27D4EB4FU) * 0x9E3779B97F4A7C15U;
    key->length = stops ? 0 : 8;
    stops = stops ? stops : later_stops;
    while (!stops) {
        key->length += 8;
        if ((size_t)(end - at) < key->length + 8 || key->length > PTXI_MNEMONIC_TEXT)
            return false;
        uint64_t word = ptxi_load_word(at + key->length);
        stops = mark_stops(word);
        key->hash = ptxi_mix(key->hash, ptxi_before_mark(word, stops));
    }
    key->length += ptxi_first_mark(stops);
    return true;
}

static cached *slot_for(const ptxi_reader *reader, const text_key *key, size_t probe) {
    return &reader->mnemonics[((key->hash >> 48) + probe) & (reader->mnemonic_slots - 1)];
}

static bool holds(const cached *slot, const text_key *key, const char *text) {
    return slot->head[0] == key->head[0] && slot->head[1] == key->head[1] &&
           (key->length < HEAD || (slot->mnemonic->length == key->length &&
                                   memcmp(slot->mnemonic->text, text, key->length) == 0));
}

const ptxi_mnemonic *ptxi_read_known_mnemonic(ptxi_reader *reader) {
    const char *from = reader->at;
    text_key key;
    if (!reader->mnemonics || !scan_key(from, reader->end, &key))
        return NULL;
    for (size_t probe = 0; probe < PROBES; probe++) {
        const cached *slot = slot_for(reader, &key, probe);
        if (!holds(slot, &key, from) || !slot->mnemonic)
            continue;
        ptxi_advance(reader, from + key.length);
        /* More modifiers may follow a space, and a label may have an opcode's name. */
        if (ptxi_peek(reader) != '.' && ptxi_peek(reader) != ':')
            return slot->mnemonic;
        reader->at = from;
        break;
    }
    return NULL;
}

static bool make_cache(ptxi_reader *reader) {
    size_t slots = FEWEST_SLOTS;
    while (slots < MOST_SLOTS && slots * BYTES_PER_SLOT < (size_t)(reader->end - reader->text))
        slots *= 2;
    reader->mnemonic_slots = slots;
    reader->mnemonics = ptxi_allocate(&reader->module->arena.allocator, slots, sizeof(cached));
    return ptxi_got(reader, reader->mnemonics);
}

void ptxi_free_mnemonic_cache(ptxi_reader *reader) {
    ptxi_release(&reader->module->arena.allocator, reader->mnemonics, reader->mnemonic_slots,
                 sizeof(cached));
}

static bool remember(ptxi_reader *reader, const char *text, const ptxi_mnemonic *mnemonic) {
    text_key key;
    if (!scan_key(text, reader->end, &key) || key.length != mnemonic->length ||
        memcmp(mnemonic->text, text, key.length) != 0)
        return true;
    if (!reader->mnemonics && !make_cache(reader))
        return false;
    size_t probe = 0;
    while (probe < PROBES - 1 && slot_for(reader, &key, probe)->mnemonic)
        probe++;
    *slot_for(reader, &key, probe) = (cached){{key.head[0], key.head[1]}, mnemonic};
    return true;
}

/* ---- Word by word ---- */

static size_t common_prefix(ptxi_word word, const char *name) {
    size_t length = 0;
    while (length < word.length && word.text[length] == name[length])
        length++;
    return length;
}

static void suggest_opcode(ptxi_reader *reader, ptxi_word first, ptxi_word whole) {
    const char *best = NULL;
    size_t best_score = 0;
    const char *name = NULL;
    for (unsigned opcode = 1; (name = ptx_opcode_name((ptx_opcode)opcode)); opcode++) {
        /* Compare as many words as the candidate has. */
        size_t length = first.length;
        for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
            length = (size_t)(ptxi_skip_dotted(reader, whole.text + length) - whole.text);
        ptxi_suggestion near = ptxi_suggestion_for(whole.text, length);
        ptxi_suggest(&near, name);
        size_t shared = common_prefix(whole, name);
        size_t score = near.best ? 1000 - 100 * near.distance + shared : 0;
        if (!score && shared >= first.length && name[first.length] == '.')
            score = shared;
        if (score > best_score) {
            best = name;
            best_score = score;
        }
    }
    if (best)
        ptxi_help(&reader->report, "did you mean %s?", best);
}

static ptx_opcode read_opcode(ptxi_reader *reader) {
    ptxi_word first = ptxi_peek_identifier(reader);
    if (!first.length || *first.text == '%')
        return ptxi_expected(reader, "an instruction");
    const char *end = first.text + first.length;
    for (size_t i = 0; i < PTXI_MAX_MODIFIERS && ptxi_skip_dotted(reader, end) > end; i++)
        end = ptxi_skip_dotted(reader, end);
    ptxi_word whole = {first.text, (size_t)(end - first.text)};
    size_t taken = 0;
    ptx_opcode opcode = ptxi_find_leading_opcode(whole.text, whole.length, &taken);
    if (opcode) {
        ptxi_advance(reader, first.text + taken);
        return opcode;
    }
    (void)PTXI_REFUSE(reader, whole, PTXI_CODE_UNKNOWN_OPCODE, "'%.*s' is not an instruction",
                      PTXI_WORD(whole));
    if (reader->report.latest)
        suggest_opcode(reader, first, whole);
    return opcode;
}

static void suggest_modifier(ptxi_reader *reader, ptx_opcode opcode, ptxi_word word) {
    ptxi_suggestion near = ptxi_suggestion_for(word.text + 1, word.length - 1);
    const char *name = NULL;
    for (unsigned modifier = 1; (name = ptx_modifier_name((ptx_modifier)modifier)); modifier++)
        if (ptxi_opcode_takes(opcode, (ptx_modifier)modifier))
            ptxi_suggest(&near, name);
    char joined[2 * PTXI_LONGEST_WORD + 2];
    (void)snprintf(joined, sizeof joined, "%s%.*s", ptx_opcode_name(opcode), PTXI_WORD(word));
    size_t taken = 0;
    ptx_opcode longer = ptxi_find_leading_opcode(joined, strlen(joined), &taken);
    if (longer != opcode)
        ptxi_help(&reader->report, "%s is one name: write it first, with no space in it",
                  ptx_opcode_name(longer));
    else if (near.best)
        ptxi_help(&reader->report, "did you mean .%s?", near.best);
    else
        ptxi_help(&reader->report, "`ptxtool explain %s` lists its forms", ptx_opcode_name(opcode));
}

static ptx_modifier read_modifier(ptxi_reader *reader, ptx_opcode opcode, ptxi_word word) {
    ptx_modifier modifier = ptxi_find_modifier(word.text + 1, word.length - 1);
    if (modifier) {
        ptxi_pass(reader, word);
        return modifier;
    }
    (void)PTXI_REFUSE(reader, word, PTXI_CODE_UNKNOWN_MODIFIER,
                      "'%.*s' is not a modifier or a type of %s", PTXI_WORD(word),
                      ptx_opcode_name(opcode));
    if (reader->report.latest)
        suggest_modifier(reader, opcode, word);
    return modifier;
}

static bool at_bank(const ptxi_reader *reader) {
    return reader->at == reader->token_end && ptxi_peek(reader) == '[' &&
           ptxi_is_digit(ptxi_byte(reader, reader->at, 1));
}

/* Sets *bank to one more than the number in brackets. */
static bool read_bank(ptxi_reader *reader, uint32_t *bank) {
    ptx_operand number;
    if (!ptxi_expect(reader, '[') || !ptxi_read_integer(reader, UINT16_MAX, &number))
        return false;
    *bank = (uint32_t)ptxi_bits_of(&number) + 1;
    return ptxi_expect(reader, ']');
}

const ptxi_mnemonic *ptxi_read_mnemonic(ptxi_reader *reader) {
    const char *from = reader->at;
    ptx_modifier modifiers[PTXI_MAX_MODIFIERS];
    ptx_mnemonic words = {read_opcode(reader), modifiers, 0};
    uint32_t bank = 0;
    if (!words.opcode)
        return NULL;
    for (ptxi_word word; (word = ptxi_peek_dotted(reader)).length;) {
        /* `nanosleep.u32 .5` has an operand where `tex.a2d .2d` has a modifier. */
        if (ptxi_is_digit(word.text[1]) && reader->at > reader->token_end &&
            !ptxi_find_modifier(word.text + 1, word.length - 1))
            break;
        if (words.modifier_count == PTXI_MAX_MODIFIERS) {
            ptxi_expected(reader, "operands after so many modifiers");
            return NULL;
        }
        ptx_modifier modifier = read_modifier(reader, words.opcode, word);
        if (!modifier || (modifier == PTX_CONST && at_bank(reader) && !read_bank(reader, &bank)))
            return NULL;
        modifiers[words.modifier_count++] = modifier;
    }
    const ptxi_mnemonic *mnemonic =
        bank ? ptxi_intern_banked_mnemonic(reader->module, words, (uint16_t)(bank - 1))
             : ptxi_intern_mnemonic(reader->module, words);
    return ptxi_got(reader, mnemonic) && remember(reader, from, mnemonic) ? mnemonic : NULL;
}
