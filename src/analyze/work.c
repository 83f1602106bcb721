#include "analyze/work.h"

#include "model/symbol.h"

enum {
    FIRST_SLOTS = 32,
    RUN_BITS = 3
};

static void *grow_in_arena(void *context, size_t size) {
    ptxi_work *work = context;
    void *block = ptxi_arena_take(&work->arena, size);
    work->failed |= !block;
    return block;
}

static void leave_in_arena(void *context, void *block, size_t size) {
    (void)context;
    (void)block;
    (void)size;
}

void ptxi_work_init(ptxi_work *work, const ptx_allocator *allocator) {
    *work = (ptxi_work){.growing = {grow_in_arena, leave_in_arena, work}};
    ptxi_arena_init(&work->arena, allocator);
}

void *ptxi_take(ptxi_work *work, size_t count, size_t size) {
    void *block = ptxi_arena_zeroed(&work->arena, count, size);
    work->failed |= !block;
    return block;
}

uint32_t *ptxi_take_indices(ptxi_work *work, size_t count) {
    uint32_t *indices = grow_in_arena(work, count * sizeof *indices);
    return indices ? memset(indices, 0xFF, count * sizeof *indices) : NULL;
}

bool ptxi_group(ptxi_work *work, const ptxi_pairs *pairs, uint32_t key_count, ptxi_lists *lists) {
    uint32_t *first = PTXI_TAKE(work, (size_t)key_count + 1, uint32_t);
    uint32_t *items = PTXI_TAKE(work, pairs->count, uint32_t);
    if (work->failed)
        return false;
    for (size_t i = 0; i < pairs->count; i++)
        first[pairs->items[i].key]++;
    for (uint32_t key = 0; key < key_count; key++)
        first[key + 1] += first[key];
    for (size_t i = pairs->count; i-- > 0;)
        items[--first[pairs->items[i].key]] = pairs->items[i].item;
    *lists = (ptxi_lists){first, items};
    return true;
}

void ptxi_reverse_pairs(ptxi_pairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++)
        pairs->items[i] = (ptxi_pair){pairs->items[i].item, pairs->items[i].key};
}

/* Neighbouring names get neighbouring slots, since code tends to use them together. */
static uint32_t *slot_of(const ptxi_numbering *numbering, ptxi_symbol_item name) {
    uint32_t id = name.symbol ? name.symbol->id : 0;
    uint64_t run = ptxi_mix(0, (uint64_t)(id >> RUN_BITS) << 32 | name.index >> RUN_BITS);
    size_t at = (size_t)(run << RUN_BITS) + ((id + name.index) & ((1U << RUN_BITS) - 1));
    for (size_t probe = 1;; at += (probe++ << RUN_BITS) + 1) {
        uint32_t *slot = &numbering->slots[at & (numbering->slot_count - 1)];
        if (*slot == PTXI_NONE || (numbering->names.items[*slot].symbol == name.symbol &&
                                   numbering->names.items[*slot].index == name.index))
            return slot;
    }
}

uint32_t ptxi_find_number(const ptxi_numbering *numbering, ptxi_symbol_item name) {
    return numbering->slots ? *slot_of(numbering, name) : PTXI_NONE;
}

static bool add_slots(ptxi_work *work, ptxi_numbering *numbering) {
    size_t count = numbering->slots ? numbering->slot_count * 4 : FIRST_SLOTS;
    uint32_t *slots = ptxi_take_indices(work, count);
    if (!slots)
        return false;
    numbering->slots = slots;
    numbering->slot_count = count;
    for (uint32_t i = 0; i < numbering->names.count; i++)
        *slot_of(numbering, numbering->names.items[i]) = i;
    return true;
}

uint32_t ptxi_give_number(ptxi_work *work, ptxi_numbering *numbering, ptxi_symbol_item name) {
    if (numbering->names.count * 2 >= numbering->slot_count && !add_slots(work, numbering))
        return PTXI_NONE;
    uint32_t *slot = slot_of(numbering, name);
    if (*slot == PTXI_NONE && PTXI_ADD(work, &numbering->names, name))
        *slot = (uint32_t)numbering->names.count - 1;
    return *slot;
}
