/* The memory and the containers of an analysis. Everything is freed at once, with its arena. */
#ifndef PTXI_ANALYZE_WORK_H
#define PTXI_ANALYZE_WORK_H

#include "support/memory.h"

#include <ptx/flow.h>

#define PTXI_NONE PTX_NO_INDEX

/* A failure sticks, so that several allocations can share one check. It must not be moved. */
typedef struct ptxi_work {
    ptxi_arena arena;
    ptx_allocator growing; /* Takes from the arena, for growing arrays. */
    bool failed;
} ptxi_work;

void ptxi_work_init(ptxi_work *work, const ptx_allocator *allocator);

/* `count` zeroed items, or NULL. */
void *ptxi_take(ptxi_work *work, size_t count, size_t size);
#define PTXI_TAKE(work, count, type) ((type *)ptxi_take((work), (count), sizeof(type)))

/* `count` times PTXI_NONE, or NULL. */
uint32_t *ptxi_take_indices(ptxi_work *work, size_t count);

#define PTXI_ADD(work, array, ...) PTXI_PUSH(&(work)->growing, array, __VA_ARGS__)

/* Takes from what a pass may still spend, which keeps its time near linear. False once spent. */
static inline bool ptxi_spend(int64_t *budget, size_t cost) {
    *budget -= (int64_t)cost;
    return *budget >= 0;
}

typedef struct ptxi_pair {
    uint32_t key;
    uint32_t item;
} ptxi_pair;
typedef PTXI_ARRAY(ptxi_pair) ptxi_pairs;

/* A list of numbers for each key. */
typedef struct ptxi_lists {
    uint32_t *first; /* One more than there are keys. */
    uint32_t *items;
} ptxi_lists;

/* Lists the items of each key, in the order of the pairs. False without memory. */
bool ptxi_group(ptxi_work *work, const ptxi_pairs *pairs, uint32_t key_count, ptxi_lists *lists);

/* Exchanges each key with its item. */
void ptxi_reverse_pairs(ptxi_pairs *pairs);

static inline uint32_t ptxi_length(ptxi_lists lists, uint32_t key) {
    return lists.first[key + 1] - lists.first[key];
}

static inline uint32_t *ptxi_items(ptxi_lists lists, uint32_t key) {
    return lists.items + lists.first[key];
}

static inline ptx_indices ptxi_indices(ptxi_lists lists, uint32_t key) {
    return (ptx_indices){ptxi_items(lists, key), ptxi_length(lists, key)};
}

/* `item` points to each item of a key in turn. */
#define PTXI_EACH_ITEM(item, lists, key)                                                           \
    for (const uint32_t *(item) = ptxi_items((lists), (key)), *const item##_end =                  \
                                                                  ptxi_items((lists), (key) + 1);  \
         (item) < item##_end; (item)++)

typedef struct ptxi_symbol_item {
    const ptx_symbol *symbol;
    uint32_t index;
} ptxi_symbol_item;

/* Numbers names from 0 as they are met, so that %r<2000000000> costs only what is used. A slot is
 * four bytes, where a uthash entry would be larger than the instruction that holds the name. */
typedef struct ptxi_numbering {
    PTXI_ARRAY(ptxi_symbol_item) names;
    uint32_t *slots;
    size_t slot_count;
} ptxi_numbering;

/* The number of a name, or PTXI_NONE. */
uint32_t ptxi_find_number(const ptxi_numbering *numbering, ptxi_symbol_item name);

/* Likewise, but a new name gets the next number. PTXI_NONE without memory. */
uint32_t ptxi_give_number(ptxi_work *work, ptxi_numbering *numbering, ptxi_symbol_item name);

#endif
