#include "execute/memory.h"

#include "execute/check/shadow.h"

/* Hosts leave this part of the address space empty, so a device address is never a host's. */
#define FIRST_ADDRESS UINT64_C(0x0A0000000000)
#define LAST_ADDRESS UINT64_C(0x400000000000)

enum {
    GAP = 1 << 20,
    SMALLEST_HEAP_CLASS = 4
};

void ptxi_memory_init(ptxi_memory *memory, const ptx_allocator *allocator, uint64_t heap_bytes,
                      bool is_checked) {
    *memory = (ptxi_memory){.allocator = allocator,
                            .next_address = FIRST_ADDRESS + GAP,
                            .heap_bytes = heap_bytes,
                            .is_checked = is_checked};
    pthread_mutex_init(&memory->lock, NULL);
}

/* The block's start is kept just before the aligned bytes. */
static uint8_t *allocate_aligned(const ptx_allocator *allocator, uint64_t size) {
    uint8_t *block =
        size < SIZE_MAX / 2 ? ptxi_allocate(allocator, 1, size + PTXI_CACHE_LINE) : NULL;
    if (!block)
        return NULL;
    uint8_t *bytes = ptxi_next_cache_line(block);
    bytes[-1] = (uint8_t)(bytes - block);
    return bytes;
}

static void release_aligned(const ptx_allocator *allocator, uint8_t *bytes, uint64_t size) {
    if (bytes)
        ptxi_release(allocator, bytes - bytes[-1], 1, size + PTXI_CACHE_LINE);
}

static unsigned heap_class(uint64_t size) {
    unsigned bits = size > 1 ? 64 - (unsigned)__builtin_clzll(size - 1) : 0;
    return bits < SMALLEST_HEAP_CLASS ? SMALLEST_HEAP_CLASS : bits;
}

/* A heap block that cannot be listed as spare is only lost to the heap. */
static void release_bytes(ptxi_memory *memory, const ptxi_allocation *allocation, bool reuses) {
    if (allocation->shadow) {
        allocation->shadow->next = memory->retired;
        memory->retired = allocation->shadow;
    }
    if (allocation->owner == PTXI_FROM_HEAP && reuses)
        (void)PTXI_PUSH(memory->allocator, &memory->spare_blocks[heap_class(allocation->size)],
                        allocation->bytes);
    else if (allocation->owner != PTXI_FROM_HEAP && allocation->owner != PTXI_FROM_MAPPING)
        release_aligned(memory->allocator, allocation->bytes, allocation->size);
}

void ptxi_free_retired_shadows(ptxi_memory *memory) {
    while (memory->retired) {
        ptxi_shadow *shadow = memory->retired;
        memory->retired = shadow->next;
        ptxi_shadow_free(memory->allocator, shadow);
    }
}

void ptxi_memory_free(ptxi_memory *memory) {
    for (size_t i = 0; i < memory->allocations.count; i++)
        release_bytes(memory, &memory->allocations.items[i], false);
    ptxi_free_retired_shadows(memory);
    for (size_t i = 0; i < PTXI_HEAP_CLASSES; i++)
        PTXI_ARRAY_FREE(memory->allocator, &memory->spare_blocks[i]);
    release_aligned(memory->allocator, memory->heap, 2 * memory->heap_bytes);
    PTXI_ARRAY_FREE(memory->allocator, &memory->allocations);
    pthread_mutex_destroy(&memory->lock);
}

/* How many allocations begin at or before an address. */
static size_t count_up_to(const ptxi_memory *memory, uint64_t address) {
    size_t count = 0;
    PTXI_COUNT_UP_TO(count, &memory->allocations, address, address);
    return count;
}

/* The last allocation that overlaps a range, or NULL. */
static const ptxi_allocation *overlapping(const ptxi_memory *memory, uint64_t start,
                                          uint64_t size) {
    size_t count = count_up_to(memory, start + size - 1);
    const ptxi_allocation *last = count ? &memory->allocations.items[count - 1] : NULL;
    return last && last->address + last->size > start ? last : NULL;
}

static bool insert(ptxi_memory *memory, ptxi_allocation allocation) {
    size_t at = count_up_to(memory, allocation.address);
    bool is_written = allocation.owner == PTXI_FROM_MAPPING || allocation.owner == PTXI_FROM_MODULE;
    if (!PTXI_RESERVE(memory->allocator, &memory->allocations, 1) ||
        (memory->is_checked &&
         !(allocation.shadow = ptxi_shadow_new(memory->allocator, allocation.size, is_written))))
        return false;
    ptxi_allocation *place = memory->allocations.items + at;
    memmove(place + 1, place, (memory->allocations.count++ - at) * sizeof *place);
    *place = allocation;
    return true;
}

/* Addresses are used again only once all have been, after millions of allocations. */
static uint64_t fresh_address(ptxi_memory *memory, uint64_t size) {
    uint64_t room = (size / GAP + 2) * GAP;
    for (int wraps = 0; wraps < 2;) {
        uint64_t address = memory->next_address;
        const ptxi_allocation *taken = overlapping(memory, address - GAP / 2, room + GAP / 2);
        memory->next_address =
            taken ? (taken->address + taken->size) / GAP * GAP + 2 * GAP : address + room;
        if (memory->next_address > LAST_ADDRESS) {
            memory->next_address = FIRST_ADDRESS + GAP;
            wraps++;
        } else if (!taken) {
            return address;
        }
    }
    return 0;
}

ptxi_allocation ptxi_allocate_global(ptxi_memory *memory, uint64_t size, ptxi_owner owner,
                                     const ptx_symbol *variable) {
    ptxi_allocation made = {.size = size, .variable = variable, .owner = owner};
    made.bytes = size < LAST_ADDRESS ? allocate_aligned(memory->allocator, size) : NULL;
    if (!made.bytes)
        return (ptxi_allocation){0};
    pthread_mutex_lock(&memory->lock);
    made.address = fresh_address(memory, size);
    bool is_listed = made.address && insert(memory, made);
    pthread_mutex_unlock(&memory->lock);
    if (!is_listed)
        release_aligned(memory->allocator, made.bytes, size);
    return is_listed ? made : (ptxi_allocation){0};
}

/* Blocks are powers of two, so the heap is twice its stated size. NULL where it is full. */
static uint8_t *take_heap_block(ptxi_memory *memory, uint64_t size) {
    unsigned size_class = heap_class(size);
    uint64_t rounded = UINT64_C(1) << size_class;
    if (memory->spare_blocks[size_class].count)
        return memory->spare_blocks[size_class].items[--memory->spare_blocks[size_class].count];
    if (rounded > 2 * memory->heap_bytes - memory->heap_used)
        return NULL;
    memory->heap_used += rounded;
    return memory->heap + memory->heap_used - rounded;
}

static bool add_heap_block(ptxi_memory *memory, uint64_t size, uint64_t *address) {
    if (!memory->heap)
        memory->heap = allocate_aligned(memory->allocator, 2 * memory->heap_bytes);
    if (!memory->heap)
        return false;
    ptxi_allocation made = {.size = size, .owner = PTXI_FROM_HEAP};
    made.bytes = take_heap_block(memory, size);
    if (!made.bytes)
        return true;
    memset(made.bytes, 0, size);
    *address = made.address = fresh_address(memory, size);
    return !made.address || insert(memory, made);
}

bool ptxi_allocate_heap(ptxi_memory *memory, uint64_t size, uint64_t *address) {
    *address = 0;
    pthread_mutex_lock(&memory->lock);
    bool fits = size && size <= memory->heap_bytes && heap_class(size) < PTXI_HEAP_CLASSES;
    bool has_memory = !fits || add_heap_block(memory, size, address);
    pthread_mutex_unlock(&memory->lock);
    return has_memory;
}

ptx_status ptxi_map_global(ptxi_memory *memory, void *bytes, uint64_t size) {
    ptxi_allocation made = {
        .address = (uintptr_t)bytes, .size = size, .bytes = bytes, .owner = PTXI_FROM_MAPPING};
    pthread_mutex_lock(&memory->lock);
    ptx_status status = overlapping(memory, made.address, size) ? PTX_ERROR_ARGUMENT
                        : insert(memory, made)                  ? PTX_OK
                                                                : PTX_ERROR_MEMORY;
    pthread_mutex_unlock(&memory->lock);
    return status;
}

bool ptxi_release_global(ptxi_memory *memory, uint64_t address, unsigned owners) {
    pthread_mutex_lock(&memory->lock);
    size_t count = count_up_to(memory, address);
    ptxi_allocation *found = count ? &memory->allocations.items[count - 1] : NULL;
    bool is_there = found && found->address == address && owners >> found->owner & 1;
    if (is_there) {
        release_bytes(memory, found, true);
        memory->freed[memory->free_count++ % PTXI_FREES_REMEMBERED] =
            (ptxi_allocation){.address = address, .size = found->size, .owner = found->owner};
        memmove(found, found + 1, (memory->allocations.count-- - count) * sizeof *found);
    }
    pthread_mutex_unlock(&memory->lock);
    return is_there;
}

bool ptxi_copy_global(ptxi_memory *memory, const ptxi_allocation *to, uint64_t to_offset,
                      const ptxi_allocation *from, uint64_t from_offset, uint64_t size) {
    memmove(to->bytes + to_offset, from->bytes + from_offset, size);
    return !to->shadow || ptxi_copy_written(memory->allocator, to->shadow, to_offset,
                                            to->owner == PTXI_FROM_MAPPING ? NULL : from->shadow,
                                            from_offset, size);
}

ptxi_allocation ptxi_allocation_at(ptxi_memory *memory, uint64_t address) {
    pthread_mutex_lock(&memory->lock);
    const ptxi_allocation *found = overlapping(memory, address, 1);
    ptxi_allocation copy = found ? *found : (ptxi_allocation){0};
    pthread_mutex_unlock(&memory->lock);
    return copy;
}

ptxi_allocation ptxi_allocation_near(ptxi_memory *memory, uint64_t address, bool *is_freed) {
    pthread_mutex_lock(&memory->lock);
    const ptxi_allocation *found = overlapping(memory, address, 1);
    *is_freed = false;
    for (size_t i = 0; !found && i < PTXI_FREES_REMEMBERED; i++)
        if ((*is_freed = address - memory->freed[i].address < memory->freed[i].size))
            found = &memory->freed[i];
    for (uint64_t reach = 256; !found && reach <= GAP / 2 && address >= reach; reach *= 2)
        found = overlapping(memory, address - reach, 2 * reach);
    ptxi_allocation copy = found ? *found : (ptxi_allocation){0};
    pthread_mutex_unlock(&memory->lock);
    return copy;
}
