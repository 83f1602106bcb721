#include "inspect/identifier.h"

#include "inspect/listing.h"
#include "support/table.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERICS LETTERS "0123456789"

typedef struct taken_name {
    UT_hash_handle hh;
    const char *text;
    size_t last_number; /* The latest that was put after it to make another. */
} taken_name;

typedef struct namer {
    ptxi_arena *arena;
    taken_name *taken;
} namer;

const char *ptxi_plain_name(ptxi_arena *arena, const char *name) {
    char *plain = ptxi_arena_zeroed(arena, strlen(name) + 1, 1);
    for (size_t length = 0; plain && *(name += strcspn(name, ALPHANUMERICS));) {
        size_t run = strspn(name, ALPHANUMERICS);
        if (length)
            plain[length++] = '_';
        memcpy(plain + length, name, run);
        length += run;
        name += run;
    }
    return plain;
}

bool ptxi_is_good_prefix(const char *prefix) {
    if (!strspn(prefix, LETTERS) || prefix[strspn(prefix, ALPHANUMERICS "_")])
        return false;
    return strncmp(prefix, "ptx", 3) != 0 && strncmp(prefix, "PTX", 3) != 0;
}

static taken_name *find(const namer *names, const char *text) {
    taken_name *found = NULL;
    HASH_FIND(hh, names->taken, text, strlen(text), found);
    return found;
}

static const char *take(namer *names, const char *text) {
    ptxi_arena *table_arena = names->arena;
    taken_name *added = PTXI_NEW(table_arena, taken_name);
    if (!added)
        return NULL;
    *added = (taken_name){.text = text, .last_number = 1};
    HASH_ADD_KEYPTR(hh, names->taken, text, strlen(text), added);
    return PTXI_WAS_ADDED(added) ? text : NULL;
}

/* `wanted`, or else that with _2, _3 ... after it. */
static const char *take_fresh(namer *names, const char *wanted) {
    taken_name *rival = find(names, wanted);
    if (!rival)
        return take(names, wanted);
    size_t size = strlen(wanted) + sizeof "_18446744073709551615";
    char *numbered = ptxi_arena_take(names->arena, size);
    if (!numbered)
        return NULL;
    do
        (void)snprintf(numbered, size, "%s_%zu", wanted, ++rival->last_number);
    while (find(names, numbered));
    return take(names, numbered);
}

static bool name_some(namer *names, const ptx_listing *listing, bool unchanged, const char **all) {
    for (size_t i = 0; i < ptx_listing_count(listing); i++) {
        const ptx_signature *kernel = ptx_listing_at(listing, i);
        if (!ptxi_is_launchable(kernel) || all[i])
            continue;
        const char *plain = ptxi_plain_name(names->arena, kernel->name);
        if (!plain)
            return false;
        if (unchanged && strcmp(plain, kernel->name) != 0)
            continue;
        all[i] = take_fresh(names, *plain ? plain : "unnamed");
        if (!all[i])
            return false;
    }
    return true;
}

const char **ptxi_name_kernels(ptxi_arena *arena, const ptx_listing *listing) {
    const char **all = ptxi_arena_zeroed(arena, ptx_listing_count(listing) + 1, sizeof *all);
    namer names = {.arena = arena};
    return all && name_some(&names, listing, true, all) && name_some(&names, listing, false, all)
               ? all
               : NULL;
}
