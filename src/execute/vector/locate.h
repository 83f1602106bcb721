/* Finds the memory of a whole warp's access at once. */
#ifndef PTXI_EXECUTE_VECTOR_LOCATE_H
#define PTXI_EXECUTE_VECTOR_LOCATE_H

#include "execute/vector/lanes.h"

/* A warp's addresses: each lane's base, and one offset. */
typedef struct ptxi_addresses {
    const void *bases;
    int64_t offset;
    ptxi_space space;
    bool is_wide; /* The bases have 64 bits. */
} ptxi_addresses;

enum {
    PTXI_REACH = 1 << 30 /* Of an offset, so that it fits a lane. */
};

PTXI_INLINE uint64_t ptxi_address_in(ptxi_addresses a, unsigned lane) {
    return a.is_wide ? ((const uint64_t *)a.bases)[lane] + (uint64_t)a.offset
                     : ((const uint32_t *)a.bases)[lane] + (uint32_t)a.offset;
}

PTXI_INLINE const ptxi_window *ptxi_window_for(ptxi_warp *w, ptxi_pointer pointer,
                                               ptxi_window *room) {
    const ptxi_window *likely = ptxi_likely_window(w, pointer);
    if (PTXI_LIKELY(likely))
        return likely;
    return ptxi_find_window(w, pointer, room) && pointer.address - room->address < room->size
               ? room
               : NULL;
}

/* Whether each lane's address is just after that of the one before. */
PTXI_INLINE bool ptxi_are_contiguous(ptxi_addresses a, uint32_t size) {
    const uint32_t *narrow = a.bases;
    const uint64_t *wide = a.bases;
    unsigned shift = (unsigned)__builtin_ctz(size);
    uint64_t wide_gaps = 0;
    uint32_t gaps = 0;
    if (ptxi_address_in(a, PTXI_LANES - 1) - ptxi_address_in(a, 0) !=
        (uint64_t)(PTXI_LANES - 1) * size)
        return false;
    for (uint64_t lane = 0; a.is_wide && lane < PTXI_LANES; lane++)
        wide_gaps |= (wide[lane] - wide[0]) ^ lane << shift;
    for (uint32_t lane = 0; !a.is_wide && lane < PTXI_LANES; lane++)
        gaps |= (narrow[lane] - narrow[0]) ^ lane << shift;
    return !wide_gaps && !gaps;
}

/* An unchecked access that is contiguous has only its lowest offset, until this. */
PTXI_INLINE void ptxi_spell_out_offsets(ptxi_warp_access *access) {
    uint32_t lowest = access->lowest;
    uint32_t size = access->size;
    PTXI_ALL_OF (lane)
        access->offsets[lane] = lowest + lane * size;
}

PTXI_INLINE void ptxi_set_contiguous(const ptxi_warp *w, ptxi_warp_access *access, uint64_t at,
                                     uint32_t size) {
    access->origin = at > PTXI_REACH ? at - PTXI_REACH : 0;
    access->bytes = access->window->bytes + access->origin;
    access->lowest = (uint32_t)(at - access->origin);
    access->highest = access->lowest + (PTXI_LANES - 1) * size;
    if (w->checks)
        ptxi_spell_out_offsets(access);
}

/* Fills the offsets, and says whether all are within the window and aligned. */
PTXI_INLINE bool ptxi_set_offsets(ptxi_warp_access *access, ptxi_addresses a, ptxi_mask lanes,
                                  uint32_t size) {
    uint64_t start = access->window->address + access->origin;
    uint64_t room = access->window->size - access->origin - size;
    uint32_t last = room < INT32_MAX ? (uint32_t)room : INT32_MAX;
    uint32_t offsets[PTXI_LANES];
    uint32_t excess[PTXI_LANES];
    a.offset = (int64_t)((uint64_t)a.offset - start);
    PTXI_ALL_OF (lane) {
        uint64_t offset = ptxi_address_in(a, lane);
        offsets[lane] = (uint32_t)offset;
        excess[lane] = (uint32_t)(offset >> 32);
    }
    uint32_t good[PTXI_LANES];
    PTXI_ALL_OF (lane)
        good[lane] =
            -(uint32_t)(!(excess[lane] | ((offsets[lane] + (uint32_t)start) & (size - 1))) &
                        (offsets[lane] <= last));
    if (lanes != PTXI_ALL_LANES) {
        uint32_t first = (uint32_t)ptxi_address_in(a, ptxi_first_lane(lanes));
        PTXI_ALL_OF (lane)
            offsets[lane] = lanes & ptxi_lane_bits32[lane] ? offsets[lane] : first;
    }
    ptxi_blend32(access->offsets, offsets, PTXI_ALL_LANES);
    return !(~ptxi_mask_of(good) & lanes);
}

PTXI_INLINE void ptxi_set_bounds(ptxi_warp_access *access) {
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    PTXI_ALL_OF (lane) {
        lowest = access->offsets[lane] < lowest ? access->offsets[lane] : lowest;
        highest = access->offsets[lane] > highest ? access->offsets[lane] : highest;
    }
    access->lowest = lowest;
    access->highest = highest;
}

/* Moves each offset to its lane's own stack, and says whether all are within their depth. */
bool PTXI_IN_SET(spread_over_stacks)(const ptxi_warp *w, ptxi_warp_access *access);

/* Fills `access`. False unless all the addresses are good and in one window. */
PTXI_INLINE bool ptxi_locate_access(ptxi_warp *w, ptxi_addresses a, ptxi_mask lanes, uint32_t size,
                                    ptxi_warp_access *access) {
    ptxi_pointer pointer = {a.space, ptxi_address_in(a, ptxi_first_lane(lanes))};
    const ptxi_window *window = access->window = ptxi_window_for(w, pointer, &access->room);
    if (!window || window->size < size)
        return false;
    uint64_t at = pointer.address - window->address;
    bool has_stacks = a.space != PTXI_SHARED && a.space != PTXI_GLOBAL && window->lane_stride;
    access->lanes = lanes;
    access->size = size;
    access->is_contiguous = lanes == PTXI_ALL_LANES && !has_stacks && ptxi_are_contiguous(a, size);
    if (access->is_contiguous) {
        ptxi_set_contiguous(w, access, at, size);
        return !(pointer.address & (size - 1)) && window->size - at >= (uint64_t)PTXI_LANES * size;
    }
    access->origin = a.space != PTXI_SHARED && at > PTXI_REACH ? at - PTXI_REACH : 0;
    access->bytes = window->bytes + access->origin;
    if (!ptxi_set_offsets(access, a, lanes, size))
        return false;
    if (w->checks)
        ptxi_set_bounds(access);
    return !has_stacks || PTXI_IN_SET(spread_over_stacks)(w, access);
}

/* Likewise, for any address operand. */
bool PTXI_IN_SET(locate)(ptxi_warp *w, const ptxi_arg *address, ptxi_mask lanes, uint32_t size,
                         ptxi_warp_access *access);

#endif
