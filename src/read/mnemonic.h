/* Reading mnemonics. A module has few distinct ones, so nearly all are found by their text. */
#ifndef PTXI_READ_MNEMONIC_H
#define PTXI_READ_MNEMONIC_H

#include "read/reader.h"

enum {
    PTXI_MNEMONIC_PROBES = 4
};

typedef struct ptxi_cached_mnemonic {
    uint64_t head[2]; /* The first bytes of its text, padded with zeros. */
    const ptxi_mnemonic *mnemonic;
} ptxi_cached_mnemonic;

typedef struct ptxi_mnemonic_key {
    uint64_t head[2];
    uint64_t hash;
    size_t length;
} ptxi_mnemonic_key;

/* Sets `words` to those of sixteen bytes that precede white space or a semicolon, and counts them.
 */
static inline unsigned ptxi_scan_mnemonic_part(const char *at, uint64_t words[2]) {
    static const char keep[2 * PTXI_BYTE_LANES] = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"
                                                  "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    ptxi_lanes lanes = ptxi_load_lanes(at);
    unsigned count = ptxi_run_of(ptxi_lane_bits((lanes > ' ') & (lanes != ';')));
    words[0] = ptxi_load_word(at) & ptxi_load_word(keep + PTXI_BYTE_LANES - count);
    words[1] = ptxi_load_word(at + 8) & ptxi_load_word(keep + PTXI_BYTE_LANES + 8 - count);
    return count;
}

/* False if the text runs too far, or too near to its end. */
static inline bool ptxi_scan_mnemonic_key(const char *at, const char *end, ptxi_mnemonic_key *key) {
    if (end - at < PTXI_BYTE_LANES)
        return false;
    unsigned count = ptxi_scan_mnemonic_part(at, key->head);
    key->hash = (key->head[0] + key->head[1] * 31) * 0x9E3779B97F4A7C15U;
    for (key->length = count; count == PTXI_BYTE_LANES; key->length += count) {
        uint64_t words[2];
        if ((size_t)(end - at) < key->length + PTXI_BYTE_LANES || key->length > PTXI_MNEMONIC_TEXT)
            return false;
        count = ptxi_scan_mnemonic_part(at + key->length, words);
        key->hash = ptxi_mix(key->hash, words[0] + words[1] * 31);
    }
    return true;
}

static inline ptxi_cached_mnemonic *ptxi_mnemonic_slot(const ptxi_reader *reader,
                                                       const ptxi_mnemonic_key *key, size_t probe) {
    return &reader->mnemonics[((key->hash >> 53) + probe) & (reader->mnemonic_slots - 1)];
}

static inline const ptxi_mnemonic *ptxi_find_mnemonic(const ptxi_reader *reader, const char *at,
                                                      const ptxi_mnemonic_key *key) {
    for (size_t probe = 0; probe < PTXI_MNEMONIC_PROBES; probe++) {
        const ptxi_cached_mnemonic *slot = ptxi_mnemonic_slot(reader, key, probe);
        if (!slot->mnemonic)
            break;
        if (slot->head[0] == key->head[0] && slot->head[1] == key->head[1] &&
            (key->length < PTXI_BYTE_LANES || (slot->mnemonic->length == key->length &&
                                               memcmp(slot->mnemonic->text, at, key->length) == 0)))
            return slot->mnemonic;
    }
    return NULL;
}

/* The mnemonic at the cursor, if the same text has been read before. Otherwise NULL. */
static inline const ptxi_mnemonic *ptxi_read_known_mnemonic(ptxi_reader *reader) {
    const char *from = reader->at;
    ptxi_mnemonic_key key;
    if (!reader->mnemonics || !ptxi_scan_mnemonic_key(from, reader->end, &key))
        return NULL;
    const ptxi_mnemonic *mnemonic = ptxi_find_mnemonic(reader, from, &key);
    if (!mnemonic)
        return NULL;
    ptxi_advance(reader, from + key.length);
    /* More modifiers may follow a space, and a label may have an opcode's name. */
    if (PTXI_LIKELY(ptxi_peek(reader) != '.' && ptxi_peek(reader) != ':'))
        return mnemonic;
    reader->at = from;
    return NULL;
}

const ptxi_mnemonic *ptxi_read_mnemonic(ptxi_reader *reader);
void ptxi_free_mnemonic_cache(ptxi_reader *reader);

#endif
