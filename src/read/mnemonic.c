/* Opcodes and their modifiers, word by word. */
#include "read/mnemonic.h"

#include "isa/isa.h"
#include "read/grammar.h"
#include "support/spelling.h"

enum {
    FEWEST_SLOTS = 16,
    MOST_SLOTS = 2048,
    BYTES_PER_SLOT = 64,
    KINSHIP = 100, /* The weights in suggesting an opcode. */
    SHARED_WORD = 32,
    NEARNESS = 8,
    FARTHEST = 4
};

static bool make_cache(ptxi_reader *reader) {
    size_t slots = FEWEST_SLOTS;
    while (slots < MOST_SLOTS && slots * BYTES_PER_SLOT < (size_t)(reader->end - reader->text))
        slots *= 2;
    reader->mnemonic_slots = slots;
    reader->mnemonics =
        ptxi_allocate(&reader->module->arena.allocator, slots, sizeof(ptxi_cached_mnemonic));
    return ptxi_got(reader, reader->mnemonics);
}

void ptxi_free_mnemonic_cache(ptxi_reader *reader) {
    ptxi_release(&reader->module->arena.allocator, reader->mnemonics, reader->mnemonic_slots,
                 sizeof(ptxi_cached_mnemonic));
}

static bool remember(ptxi_reader *reader, const char *text, const ptxi_mnemonic *mnemonic) {
    ptxi_mnemonic_key key;
    if (!ptxi_scan_mnemonic_key(text, reader->end, &key) || key.length != mnemonic->length ||
        memcmp(mnemonic->text, text, key.length) != 0)
        return true;
    if (!reader->mnemonics && !make_cache(reader))
        return false;
    size_t probe = 0;
    while (probe < PTXI_MNEMONIC_PROBES - 1 && ptxi_mnemonic_slot(reader, &key, probe)->mnemonic)
        probe++;
    *ptxi_mnemonic_slot(reader, &key, probe) =
        (ptxi_cached_mnemonic){{key.head[0], key.head[1]}, mnemonic};
    return true;
}

static size_t word_end(const char *text, size_t length, size_t from) {
    const char *dot = from < length ? memchr(text + from + 1, '.', length - from - 1) : NULL;
    return dot ? (size_t)(dot - text) : length;
}

static bool has_word(ptxi_word whole, const char *word, size_t length) {
    for (size_t at = 0, end = 0; at < whole.length; at = end) {
        end = word_end(whole.text, whole.length, at);
        if (end - at == length && memcmp(whole.text + at, word, length) == 0)
            return true;
    }
    return false;
}

/* How likely it is that an opcode was meant: most if it has the same first word and is a slip away,
 * next if it has that word and shares others, least if it is only a slip away. 0 for no. */
static size_t likeness(ptxi_word whole, const char *name) {
    size_t length = strlen(name);
    size_t first = word_end(name, length, 0);
    size_t written = word_end(whole.text, whole.length, 0);
    bool is_kin = written == first && memcmp(whole.text, name, first) == 0;
    size_t kinship = KINSHIP;
    for (size_t at = first, end = 0; at < length; at = end) {
        end = word_end(name, length, at);
        kinship = has_word(whole, name + at, end - at) ? kinship + SHARED_WORD : kinship - 1;
        written = word_end(whole.text, whole.length, written);
    }
    ptxi_suggestion near = ptxi_suggestion_for(whole.text, written);
    ptxi_suggest(&near, name);
    size_t nearness = near.best ? NEARNESS * (FARTHEST - near.distance) : 0;
    return nearness + (is_kin ? kinship : 0);
}

/* The words of a mnemonic that a name should replace: as many as it has, short of a modifier that
 * it does not have. */
static ptxi_word misspelt_part(ptxi_word whole, const char *name) {
    ptxi_word meant = {name, strlen(name)};
    size_t written = word_end(whole.text, whole.length, 0);
    for (size_t at = word_end(name, meant.length, 0); at < meant.length && written < whole.length;
         at = word_end(name, meant.length, at)) {
        size_t end = word_end(whole.text, whole.length, written);
        if (ptxi_find_modifier(whole.text + written + 1, end - written - 1) &&
            !has_word(meant, whole.text + written, end - written))
            break;
        written = end;
    }
    return (ptxi_word){whole.text, written};
}

static void suggest_opcode(ptxi_reader *reader, ptxi_word whole) {
    const char *best = NULL;
    size_t best_likeness = 0;
    const char *name = NULL;
    for (unsigned opcode = 1; (name = ptx_opcode_name((ptx_opcode)opcode)); opcode++) {
        size_t score = likeness(whole, name);
        if (score > best_likeness) {
            best = name;
            best_likeness = score;
        }
    }
    if (best)
        ptxi_did_you_mean(&reader->report, ptxi_word_span(reader, misspelt_part(whole, best)), "",
                          best);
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
    if (ptxi_byte(reader, end, 0) == ':' && !ptxi_check_name_end(reader, first))
        return opcode;
    (void)PTXI_REFUSE(reader, whole, PTXI_CODE_UNKNOWN_OPCODE, "'%.*s' is not an instruction",
                      PTXI_WORD(whole));
    if (reader->report.latest)
        suggest_opcode(reader, whole);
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
        ptxi_did_you_mean(&reader->report, ptxi_word_span(reader, word), ".", near.best);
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

/* `mul .hi` is no instruction, and must not be rendered as `mul.hi`, which is one. */
static bool check_joined(ptxi_reader *reader, const ptxi_mnemonic *mnemonic, const char *from) {
    ptxi_word written = ptxi_since(reader, from);
    size_t taken = 0;
    if (written.length == mnemonic->length)
        return true;
    ptx_opcode joined = ptxi_find_leading_opcode(mnemonic->text, mnemonic->length, &taken);
    if (joined == mnemonic->words.opcode)
        return true;
    (void)PTXI_REFUSE(reader, written, PTXI_CODE_UNKNOWN_OPCODE, "the name %s is split here",
                      ptx_opcode_name(joined));
    ptxi_help(&reader->report, "write it with no space in it");
    return false;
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
    bool is_read = ptxi_got(reader, mnemonic) && check_joined(reader, mnemonic, from) &&
                   remember(reader, from, mnemonic);
    return is_read ? mnemonic : NULL;
}
