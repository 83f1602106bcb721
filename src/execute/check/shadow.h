/* What the checker keeps beside memory, a page at a time: which bytes have been written, and the
 * latest accesses. A page that no kernel has touched costs only its entry. */
#ifndef PTXI_EXECUTE_CHECK_SHADOW_H
#define PTXI_EXECUTE_CHECK_SHADOW_H

#include "support/memory.h"

#include <stdatomic.h>

enum {
    PTXI_LINE_BITS = 7,
    PTXI_LINE_BYTES = 1 << PTXI_LINE_BITS,
    PTXI_PAGE_BYTES = 32 * PTXI_LINE_BYTES
};

typedef struct ptxi_page {
    union ptxi_bucket *lines; /* The accesses of this launch, in an arena, or NULL. */
    uint64_t *written;        /* A bit for each byte. It means nothing while none or all are. */
    /* The lines whose further reads need no look: races.c says when. */
    _Atomic uint32_t settled_lines;
    uint16_t written_count;
    _Atomic bool is_locked;
    bool is_modified; /* In this launch. */
} ptxi_page;

typedef struct ptxi_shadow {
    struct ptxi_shadow *next;
    size_t page_count;
    ptxi_page pages[];
} ptxi_shadow;

/* NULL without memory. */
ptxi_shadow *ptxi_shadow_new(const ptx_allocator *allocator, uint64_t size, bool is_written);
void ptxi_shadow_free(const ptx_allocator *allocator, ptxi_shadow *shadow);

/* These take a range within a page. */
bool ptxi_has_written_bits(const ptxi_page *page, unsigned at, unsigned size);

static inline bool ptxi_were_written(const ptxi_page *page, unsigned at, unsigned size) {
    return page->written_count == PTXI_PAGE_BYTES ||
           (page->written_count && ptxi_has_written_bits(page, at, size));
}

/* A bit for each of at most 32 bytes. */
uint32_t ptxi_unwritten_bytes(const ptxi_page *page, unsigned at, unsigned size);

/* False without memory. */
bool ptxi_set_written(const ptx_allocator *allocator, ptxi_page *page, unsigned at, unsigned size,
                      bool is_written);

/* Marks the bytes with a bit in `unwritten` as that, and the others as written. */
bool ptxi_set_unwritten_bytes(const ptx_allocator *allocator, ptxi_page *page, unsigned at,
                              unsigned size, uint32_t unwritten);

/* These take any range. With no `from`, all the bytes become written. */
bool ptxi_is_range_written(const ptxi_shadow *shadow, uint64_t offset, uint64_t size);
bool ptxi_copy_written(const ptx_allocator *allocator, ptxi_shadow *to, uint64_t to_offset,
                       const ptxi_shadow *from, uint64_t from_offset, uint64_t size);

/* How much of a range lies before the next multiple of `unit`. */
static inline unsigned ptxi_first_piece(uint64_t offset, uint64_t size, unsigned unit) {
    unsigned room = unit - (unsigned)(offset % unit);
    return size < room ? (unsigned)size : room;
}

#endif
