#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Chunks quadruple, so that a small module takes one. If they only doubled, freeing a module would
 * reach the threshold at which glibc gives memory back, and the next would fault it in again. */
enum {
    FIRST_CHUNK = 16 * 1024,
    LARGEST_CHUNK = 16 * 1024 * 1024,
    FIRST_CAPACITY = 16
};

struct ptxi_chunk {
    struct ptxi_chunk *older;
    size_t size;
};

static void *system_allocate(void *context, size_t size) {
    (void)context;
    return malloc(size);
}

static void system_release(void *context, void *block, size_t size) {
    (void)context;
    (void)size;
    free(block);
}

ptx_allocator ptxi_allocator_or_default(const ptx_allocator *given) {
    return given ? *given : (ptx_allocator){system_allocate, system_release, NULL};
}

void *ptxi_allocate(const ptx_allocator *allocator, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count ? count : 1, size, &bytes))
        return NULL;
    void *block = allocator->allocate(allocator->context, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void ptxi_release(const ptx_allocator *allocator, void *block, size_t count, size_t size) {
    if (block)
        allocator->release(allocator->context, block, (count ? count : 1) * size);
}

bool ptxi_copy_sized(void *ours, size_t our_size, const void *theirs) {
    memset(ours, 0, our_size);
    size_t their_size = theirs ? *(const size_t *)theirs : our_size;
    if (theirs)
        memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
    *(size_t *)ours = our_size;
    return their_size > sizeof(size_t);
}

bool ptxi_fill_sized(void *theirs, const void *ours, size_t our_size) {
    size_t their_size = theirs ? *(const size_t *)theirs : 0;
    if (their_size <= sizeof(size_t))
        return false;
    memcpy(theirs, ours, their_size < our_size ? their_size : our_size);
    *(size_t *)theirs = their_size;
    return true;
}

void ptxi_arena_init(ptxi_arena *arena, const ptx_allocator *allocator) {
    *arena = (ptxi_arena){.allocator = ptxi_allocator_or_default(allocator)};
}

void ptxi_arena_free(ptxi_arena *arena) {
    /* The arena may itself live in one of its chunks. */
    ptx_allocator allocator = arena->allocator;
    struct ptxi_chunk *chunk = arena->chunks;
    ptxi_arena_init(arena, &allocator);
    while (chunk) {
        struct ptxi_chunk *older = chunk->older;
        allocator.release(allocator.context, chunk, chunk->size);
        chunk = older;
    }
}

void ptxi_arena_clear(ptxi_arena *arena) {
    struct ptxi_chunk *newest = arena->chunks;
    if (!newest)
        return;
    arena->chunks = newest->older;
    ptxi_arena_free(arena);
    newest->older = NULL;
    arena->chunks = newest;
    arena->next = (char *)(newest + 1);
    arena->end = (char *)newest + newest->size;
}

static size_t next_chunk_size(const ptxi_arena *arena) {
    if (!arena->chunks)
        return FIRST_CHUNK;
    return arena->chunks->size < LARGEST_CHUNK / 4 ? arena->chunks->size * 4 : LARGEST_CHUNK;
}

void *ptxi_arena_grow(ptxi_arena *arena, size_t size) {
    if (size > SIZE_MAX / 2)
        return NULL;
    size_t needed = sizeof(struct ptxi_chunk) + ((size + 7) & ~(size_t)7);
    size_t usual = next_chunk_size(arena);
    size_t chunk_size = needed > usual ? needed : usual;
    struct ptxi_chunk *chunk = arena->allocator.allocate(arena->allocator.context, chunk_size);
    if (!chunk)
        return NULL;
    *chunk = (struct ptxi_chunk){arena->chunks, chunk_size};
    arena->chunks = chunk;
    /* After one big block, the room left in the previous chunk may be the larger. */
    if (!arena->next || chunk_size - needed > (size_t)(arena->end - arena->next)) {
        arena->next = (char *)chunk + needed;
        arena->end = (char *)chunk + chunk_size;
    }
    return chunk + 1;
}

void *ptxi_arena_zeroed(ptxi_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    void *block = ptxi_arena_take(arena, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void *ptxi_arena_copy(ptxi_arena *arena, const void *bytes, size_t size) {
    void *block = ptxi_arena_take(arena, size);
    return block && size ? memcpy(block, bytes, size) : block;
}

char *ptxi_arena_string(ptxi_arena *arena, const char *text, size_t length) {
    char *copy = ptxi_arena_take(arena, length + 1);
    if (!copy)
        return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

static void *take_from_arena(void *arena, size_t size) {
    return ptxi_arena_take(arena, size);
}

static void leave_in_arena(void *arena, void *block, size_t size) {
    (void)arena;
    (void)block;
    (void)size;
}

ptx_allocator ptxi_arena_allocator(ptxi_arena *arena) {
    return (ptx_allocator){take_from_arena, leave_in_arena, arena};
}

bool ptxi_array_grow(const ptx_allocator *allocator, void *items_address, size_t *capacity,
                     size_t needed, size_t item_size) {
    if (needed > SIZE_MAX / 2 / item_size)
        return false;
    size_t larger = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    larger = larger < needed ? needed : larger;
    void *items = allocator->allocate(allocator->context, larger * item_size);
    if (!items)
        return false;
    void *old = NULL;
    memcpy(&old, items_address, sizeof old);
    if (old)
        memcpy(items, old, *capacity * item_size);
    ptxi_release(allocator, old, *capacity, item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = larger;
    return true;
}
