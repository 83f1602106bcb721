#include "execute/check/shadow.h"

#include <string.h>

enum {
    BITMAP_BYTES = PTXI_PAGE_BYTES / 8
};

static size_t shadow_bytes(size_t page_count) {
    return sizeof(ptxi_shadow) + page_count * sizeof(ptxi_page);
}

ptxi_shadow *ptxi_shadow_new(const ptx_allocator *allocator, uint64_t size, bool is_written) {
    size_t count = size / PTXI_PAGE_BYTES + 1;
    ptxi_shadow *shadow = ptxi_allocate(allocator, 1, shadow_bytes(count));
    if (!shadow)
        return NULL;
    shadow->page_count = count;
    for (size_t i = 0; is_written && i < count; i++)
        shadow->pages[i].written_count = PTXI_PAGE_BYTES;
    return shadow;
}

void ptxi_shadow_free(const ptx_allocator *allocator, ptxi_shadow *shadow) {
    if (!shadow)
        return;
    for (size_t i = 0; i < shadow->page_count; i++)
        ptxi_release(allocator, shadow->pages[i].written, 1, BITMAP_BYTES);
    ptxi_release(allocator, shadow, 1, shadow_bytes(shadow->page_count));
}

/* The bits of a range that lies within one word. */
static uint64_t bits_of(unsigned at, unsigned size) {
    return UINT64_MAX >> (64 - size) % 64 << at % 64;
}

bool ptxi_has_written_bits(const ptxi_page *page, unsigned at, unsigned size) {
    for (unsigned piece = 0; size; at += piece, size -= piece) {
        piece = ptxi_first_piece(at, size, 64);
        if (bits_of(at, piece) & ~page->written[at / 64])
            return false;
    }
    return true;
}

uint32_t ptxi_unwritten_bytes(const ptxi_page *page, unsigned at, unsigned size) {
    uint64_t written = page->written_count ? UINT64_MAX : 0;
    if (page->written_count % PTXI_PAGE_BYTES) {
        written = page->written[at / 64] >> at % 64;
        if (at % 64 + size > 64)
            written |= page->written[at / 64 + 1] << (64 - at % 64);
    }
    return (uint32_t)(~written & bits_of(0, size));
}

static bool make_bitmap(const ptx_allocator *allocator, ptxi_page *page) {
    if (!page->written && !(page->written = ptxi_allocate(allocator, 1, BITMAP_BYTES)))
        return false;
    memset(page->written, page->written_count ? 0xFF : 0, BITMAP_BYTES);
    return true;
}

bool ptxi_set_written(const ptx_allocator *allocator, ptxi_page *page, unsigned at, unsigned size,
                      bool is_written) {
    unsigned goal = is_written ? PTXI_PAGE_BYTES : 0;
    if (size == PTXI_PAGE_BYTES)
        page->written_count = (uint16_t)goal;
    if (page->written_count != goal && page->written_count % PTXI_PAGE_BYTES == 0 &&
        !make_bitmap(allocator, page))
        return false;
    for (unsigned piece = 0; size && page->written_count != goal; at += piece, size -= piece) {
        piece = ptxi_first_piece(at, size, 64);
        uint64_t *word = &page->written[at / 64];
        uint64_t changed = bits_of(at, piece) & (is_written ? ~*word : *word);
        int count = changed == bits_of(at, piece) ? (int)piece : __builtin_popcountll(changed);
        *word ^= changed;
        page->written_count = (uint16_t)(page->written_count + (is_written ? count : -count));
    }
    if (page->written_count == PTXI_PAGE_BYTES) {
        ptxi_release(allocator, page->written, 1, BITMAP_BYTES);
        page->written = NULL;
    }
    return true;
}

bool ptxi_set_unwritten_bytes(const ptx_allocator *allocator, ptxi_page *page, unsigned at,
                              unsigned size, uint32_t unwritten) {
    for (unsigned start = 0, end = 0; start < size; start = end) {
        bool is_unwritten = unwritten >> start & 1;
        while (end < size && (unwritten >> end & 1) == is_unwritten)
            end++;
        if (!ptxi_set_written(allocator, page, at + start, end - start, !is_unwritten))
            return false;
    }
    return true;
}

bool ptxi_is_range_written(const ptxi_shadow *shadow, uint64_t offset, uint64_t size) {
    for (unsigned piece = 0; size; offset += piece, size -= piece) {
        piece = ptxi_first_piece(offset, size, PTXI_PAGE_BYTES);
        if (!ptxi_were_written(&shadow->pages[offset / PTXI_PAGE_BYTES], offset % PTXI_PAGE_BYTES,
                               piece))
            return false;
    }
    return true;
}

bool ptxi_copy_written(const ptx_allocator *allocator, ptxi_shadow *to, uint64_t to_offset,
                       const ptxi_shadow *from, uint64_t from_offset, uint64_t size) {
    bool has_memory = true;
    for (unsigned piece = 0; size && has_memory;
         to_offset += piece, from_offset += piece, size -= piece) {
        ptxi_page *page = &to->pages[to_offset / PTXI_PAGE_BYTES];
        unsigned at = to_offset % PTXI_PAGE_BYTES;
        piece = ptxi_first_piece(to_offset, size, PTXI_PAGE_BYTES);
        if (!from || ptxi_is_range_written(from, from_offset, piece)) {
            has_memory = ptxi_set_written(allocator, page, at, piece, true);
            continue;
        }
        piece = ptxi_first_piece(from_offset, piece, 32);
        has_memory = ptxi_set_unwritten_bytes(
            allocator, page, at, piece,
            ptxi_unwritten_bytes(&from->pages[from_offset / PTXI_PAGE_BYTES],
                                 from_offset % PTXI_PAGE_BYTES, piece));
    }
    return has_memory;
}
