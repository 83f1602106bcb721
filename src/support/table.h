/* uthash, set up for this library. Include this, never <uthash.h>.
 *
 * A table lives in an arena, so it needs no freeing. Wherever a table is added to, a variable
 * `ptxi_arena *table_arena` must be in scope. After an add, PTXI_WAS_ADDED says if it worked. */
#ifndef PTXI_TABLE_H
#define PTXI_TABLE_H

#include "support/memory.h"

#include <string.h>

static inline uint64_t ptxi_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* Eight bytes at a time, since mangled names run to hundreds. */
static inline unsigned ptxi_hash(const void *key, size_t length) {
    const unsigned char *bytes = key;
    uint64_t hash = length;
    uint64_t word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | bytes[i];
        return (unsigned)ptxi_mix(ptxi_mix(hash, word), 0);
    }
    size_t at = 0;
    for (uint64_t words[4]; at + sizeof words < length; at += sizeof words) {
        memcpy(words, bytes + at, sizeof words); /* Only one of these products waits for `hash`. */
        hash = ptxi_mix(hash, ptxi_mix(ptxi_mix(1, words[0]), words[1]) +
                                  ptxi_mix(ptxi_mix(2, words[2]), words[3]));
    }
    for (; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = ptxi_mix(hash, word);
    }
    memcpy(&word, bytes + length - sizeof word, sizeof word);
    return (unsigned)ptxi_mix(ptxi_mix(hash, word), 0);
}

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = ptxi_hash((key), (length)))
#define uthash_malloc(size) ptxi_arena_take(table_arena, (size))
#define uthash_free(block, size) ((void)0)
#include <uthash.h>

#define PTXI_WAS_ADDED(entry) ((entry)->hh.tbl != NULL)

#endif
