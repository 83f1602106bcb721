/* Allocation through the caller's allocator: single blocks, arenas and growing arrays. */
#ifndef PTXI_MEMORY_H
#define PTXI_MEMORY_H

#include "support/platform.h"

#include <ptx/base.h>

#define PTXI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PTXI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PTXI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PTXI_PRINTF(format_at) __attribute__((format(PTXI_FORMAT, (format_at), (format_at) + 1)))
#define PTXI_VPRINTF(format_at) __attribute__((format(PTXI_FORMAT, (format_at), 0)))

/* A copy of `given`, or malloc for NULL. */
ptx_allocator ptxi_allocator_or_default(const ptx_allocator *given);

/* `count` zeroed items, or NULL. Release them with the same count and size; NULL is fine. */
void *ptxi_allocate(const ptx_allocator *allocator, size_t count, size_t size);
void ptxi_release(const ptx_allocator *allocator, void *block, size_t count, size_t size);

/* Copies a caller's struct that begins with `size`, which may be NULL, shorter or longer than
 * ours. What the caller lacks is zero. False if `size` was never set. */
bool ptxi_copy_sized(void *ours, size_t our_size, const void *theirs);

/* The other way: fills as much of the caller's struct as it has, and keeps its `size`. */
bool ptxi_fill_sized(void *theirs, const void *ours, size_t our_size);

/* For a walk through memory that is not in the cache: the host's own prefetching stops at the end
 * of each page. The address is never read, so it may lie past the block. */
static inline void ptxi_prefetch_ahead(const void *at) {
    __builtin_prefetch((const void *)((uintptr_t)at + 1024)); // NOLINT(performance-no-int-to-ptr)
}

/* Memory that is freed all at once. Blocks are aligned to 8 bytes. */
typedef struct ptxi_arena {
    char *next;
    char *end;
    struct ptxi_chunk *chunks;
    ptx_allocator allocator;
} ptxi_arena;

void ptxi_arena_init(ptxi_arena *arena, const ptx_allocator *allocator);

/* Frees every block. The arena can be used again. */
void ptxi_arena_free(ptxi_arena *arena);

/* Likewise, but keeps its newest chunk for the blocks to come. It must not live in one of them. */
void ptxi_arena_clear(ptxi_arena *arena);

void *ptxi_arena_grow(ptxi_arena *arena, size_t size);

/* `size` bytes that are not cleared, or NULL. */
static inline void *ptxi_arena_take(ptxi_arena *arena, size_t size) {
    if (PTXI_UNLIKELY(size >= (size_t)(arena->end - arena->next)))
        return ptxi_arena_grow(arena, size);
    void *block = arena->next;
    ptxi_prefetch_ahead(block);
    arena->next += (size + 7) & ~(size_t)7;
    return block;
}

/* `count` zeroed items, or NULL. */
void *ptxi_arena_zeroed(ptxi_arena *arena, size_t count, size_t size);
#define PTXI_NEW(arena, type) ((type *)ptxi_arena_zeroed((arena), 1, sizeof(type)))

/* Copies, or NULL. The string gains a NUL. */
void *ptxi_arena_copy(ptxi_arena *arena, const void *bytes, size_t size);
char *ptxi_arena_string(ptxi_arena *arena, const char *text, size_t length);

/* An allocator that takes from the arena and releases nothing, for arrays that die with it. */
ptx_allocator ptxi_arena_allocator(ptxi_arena *arena);

/* A growing array. All zeros is an empty one. */
#define PTXI_ARRAY(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Makes room for `extra` more items. False, with the array unchanged, without memory. */
#define PTXI_RESERVE(allocator, array, extra)                                                      \
    ((array)->capacity - (array)->count >= (extra) ||                                              \
     ptxi_array_grow((allocator), &(array)->items, &(array)->capacity, (array)->count + (extra),   \
                     sizeof((array)->items[0])))

/* Appends a value. False without memory. */
#define PTXI_PUSH(allocator, array, ...)                                                           \
    (PTXI_RESERVE(allocator, array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* Sets `result` to how many items of an array, sorted by the member `key`, are at most `limit`. */
#define PTXI_COUNT_UP_TO(result, array, key, limit)                                                \
    do {                                                                                           \
        (result) = 0;                                                                              \
        for (size_t high_ = (array)->count; (result) < high_;) {                                   \
            size_t middle_ = ((result) + high_) / 2;                                               \
            if ((array)->items[middle_].key <= (limit))                                            \
                (result) = middle_ + 1;                                                            \
            else                                                                                   \
                high_ = middle_;                                                                   \
        }                                                                                          \
    } while (false)

#define PTXI_ARRAY_FREE(allocator, array)                                                          \
    (ptxi_release((allocator), (array)->items, (array)->capacity, sizeof((array)->items[0])),      \
     (array)->items = NULL, (array)->count = (array)->capacity = 0)

bool ptxi_array_grow(const ptx_allocator *allocator, void *items_address, size_t *capacity,
                     size_t needed, size_t item_size);

#endif
