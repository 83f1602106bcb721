#include "allocator.h"

#include "../common/platform.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    SMALL_BLOCK = 64 * 1024, /* Below this, so that a small file touches no huge page. */
    POOL_BYTES = 4 * HUGE_PAGE,
    ALIGNMENT = 64
};

/* Blocks between the two sizes share huge pages, which are reused once all are released. */
static struct {
    char *start;
    size_t used;
    size_t live_blocks;
} pool;

static void *allocate(void *context, size_t size) {
    (void)context;
    if (size >= HUGE_PAGE)
        return allocate_huge(size);
    if (size < SMALL_BLOCK || size > POOL_BYTES - pool.used)
        return malloc(size);
    if (!pool.start && !(pool.start = allocate_huge(POOL_BYTES)))
        return NULL;
    char *block = pool.start + pool.used;
    pool.used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    pool.live_blocks++;
    return block;
}

static void release(void *context, void *block, size_t size) {
    (void)context;
    (void)size;
    if (!pool.start || (uintptr_t)block - (uintptr_t)pool.start >= POOL_BYTES)
        free(block);
    else if (--pool.live_blocks == 0)
        pool.used = 0;
}

const ptx_allocator huge_page_allocator = {allocate, release, NULL};
