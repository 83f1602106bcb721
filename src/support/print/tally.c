#include "support/print/tally.h"

#include "support/diagnostics.h"
#include "support/table.h"

typedef struct ptxi_tally_entry {
    uint64_t key;
    size_t count;
    UT_hash_handle hh;
} entry;

void ptxi_tally_init(ptxi_tally *tally, const ptx_diagnostics *list) {
    ptx_allocator allocator = ptxi_allocator_or_default(list ? &list->arena.allocator : NULL);
    ptxi_arena_init(&tally->arena, &allocator);
    tally->entries = NULL;
}

size_t *ptxi_tally_of(ptxi_tally *tally, uint64_t key) {
    ptxi_arena *table_arena = &tally->arena;
    entry *found = NULL;
    HASH_FIND(hh, tally->entries, &key, sizeof key, found);
    if (!found && (found = PTXI_NEW(table_arena, entry))) {
        found->key = key;
        HASH_ADD(hh, tally->entries, key, sizeof key, found);
    }
    return found && PTXI_WAS_ADDED(found) ? &found->count : NULL;
}

uint64_t ptxi_hash_gist(uint64_t hash, const char *text) {
    bool is_register = false;
    for (; text && *text; text++) {
        bool is_digit = *text >= '0' && *text <= '9';
        is_register = *text == '%' || (is_register && (is_digit || (*text >= 'a' && *text <= 'z')));
        if (!(is_register && is_digit) && *text != ' ' && *text != '\t')
            hash = ptxi_mix(hash, (unsigned char)*text);
    }
    return ptxi_mix(hash, 0);
}
