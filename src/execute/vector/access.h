/* What the vector loads and stores share. A warp's addresses are checked together. Where they are
 * not all good and in one window, the handler of ops/ runs instead and finds the fault. */
#ifndef PTXI_EXECUTE_VECTOR_ACCESS_H
#define PTXI_EXECUTE_VECTOR_ACCESS_H

#include "execute/check/hooks.h"
#include "execute/vector/locate.h"

enum {
    WORD = sizeof(uint32_t),
    LINE = PTXI_NARROW_BYTES,
    CHUNKS = PTXI_LANES / PTXI_CHUNK_LANES,
    STRIDES_AHEAD = 4
};

/* The address is never read, so it may be any. */
PTXI_INLINE void prefetch_line(uintptr_t at) {
    // NOLINTBEGIN(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)at);
    __builtin_prefetch((const void *)(at + LINE / 2));
    // NOLINTEND(performance-no-int-to-ptr)
}

/* The host sees one instruction for all of a kernel's loads, and so finds no stride in them. A
 * loop goes on by its own, and a later warp or block usually goes on from just beside. */
PTXI_INLINE void prefetch_stream(ptxi_worker *worker, const ptxi_op *op, uintptr_t at) {
    uintptr_t *latest = &worker->streams[(uintptr_t)op / sizeof *op % PTXI_STREAMS];
    prefetch_line(at + STRIDES_AHEAD * (at - *latest));
    prefetch_line(at + 2 * LINE);
    *latest = at;
}

/* The commonest addresses are known when the handler is chosen: shared ones with a base of 32 bits,
 * and global ones with a base of 64. */
PTXI_INLINE bool locate_words(ptxi_warp *w, const ptxi_op *op, ptxi_space space, uint32_t base_at,
                              ptxi_mask mask, ptxi_warp_access *access) {
    ptxi_addresses addresses = {ptxi_lanes_at(w, base_at), op->offset, space, space == PTXI_GLOBAL};
    if (!ptxi_locate_access(w, addresses, mask, WORD, access))
        return false;
    if (space == PTXI_GLOBAL && w->checks)
        prefetch_stream(w->worker, op, (uintptr_t)(access->bytes + access->lowest));
    return true;
}

/* The bytes of an unchecked warp's successive global words, or NULL for any other access. */
PTXI_INLINE uint8_t *global_line(ptxi_warp *w, const ptxi_op *op, uint32_t base_at,
                                 ptxi_mask mask) {
    ptxi_addresses addresses = {ptxi_lanes_at(w, base_at), op->offset, PTXI_GLOBAL, true};
    uint64_t first = ptxi_address_in(addresses, 0);
    const ptxi_window *window = ptxi_recent_window(w->worker, first);
    uint64_t at = first - window->address;
    if (mask != PTXI_ALL_LANES || w->checks || first % WORD || at >= window->size ||
        window->size - at < LINE || !ptxi_are_contiguous(addresses, WORD))
        return NULL;
    prefetch_stream(w->worker, op, (uintptr_t)(window->bytes + at));
    return window->bytes + at;
}

/* Copies `size` bytes for every lane, from `from_pitch` apart to `to_pitch` apart. */
PTXI_INLINE void restride(void *restrict to, size_t to_pitch, const void *restrict from,
                          size_t from_pitch, size_t size) {
    PTXI_ALL_OF (lane)
        memcpy((uint8_t *)to + lane * to_pitch, (const uint8_t *)from + lane * from_pitch, size);
}

PTXI_INLINE bool are_words(const ptxi_modes *modes, const ptxi_arg *value) {
    bool are_all = modes->bits == 32;
    for (size_t i = 0; i < value->count; i++)
        are_all &= value->refs[i].bits == 32;
    return are_all;
}

PTXI_INLINE bool has_ordinary_lanes(const ptxi_arg *value) {
    for (size_t i = 0; i < value->count; i++)
        if (value->refs[i].bits > 64 ||
            (!(value->access & PTX_ACCESS_WRITE) && ptxi_is_gap(value, i)))
            return false;
    return true;
}

/* The space of an access to single words that has a handler of its own, or else PTXI_GENERIC. */
PTXI_INLINE ptxi_space word_space(const ptxi_modes *modes, const ptxi_arg *value,
                                  const ptxi_arg *address) {
    unsigned base_bits = address->space == PTXI_SHARED   ? 32
                         : address->space == PTXI_GLOBAL ? 64
                                                         : 0;
    bool is_word = value->count == 1 && are_words(modes, value);
    return is_word && address->refs->bits == base_bits ? (ptxi_space)address->space : PTXI_GENERIC;
}

#endif
