#include "allocator.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 * 1024 * 1024
};

static void *allocate(void *context, size_t size) {
    (void)context;
    if (size < HUGE_PAGE)
        return malloc(size);
    void *block = NULL;
    if (posix_memalign(&block, HUGE_PAGE, size) != 0)
        return NULL;
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

static void release(void *context, void *block, size_t size) {
    (void)context;
    (void)size;
    free(block);
}

const ptx_allocator huge_page_allocator = {allocate, release, NULL};
