/* Weak stores, and relaxed additions. */
#include "execute/vector/access.h"

PTXI_INLINE void scatter(const ptxi_warp_access *access, const uint8_t *values, size_t size) {
    uint8_t *bytes = access->bytes;
    PTXI_EACH_LANE (lane, access->lanes)
        memcpy(bytes + access->offsets[lane], values + lane * size, size);
}

/* `values` has each lane's bytes in turn. The checker stores them itself. */
PTXI_INLINE void store(ptxi_warp *w, const ptxi_op *op, const ptxi_warp_access *access,
                       const uint8_t *values, size_t size) {
    if (w->checks)
        ptxi_check_warp_access(w, op, access, values);
    else if (access->is_contiguous && size == WORD)
        ptxi_blend32(access->bytes + access->lowest, values, PTXI_ALL_LANES);
    else if (access->is_contiguous)
        memcpy(access->bytes + access->lowest, values, PTXI_LANES * size);
    else if (size == 2)
        scatter(access, values, 2);
    else if (size == WORD)
        scatter(access, values, WORD);
    else if (size == 8)
        scatter(access, values, 8);
    else if (size == 16)
        scatter(access, values, 16);
    else
        scatter(access, values, size);
}

PTXI_INLINE const ptxi_op *store_words(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask,
                                       ptxi_space space) {
    ptxi_warp_access access;
    if (!locate_words(w, op, space, op->at[0], mask, &access) || access.window->is_read_only)
        return ptxi_runs_store.handler(w, op, mask);
    store(w, op, &access, ptxi_lanes_at(w, op->at[1]), WORD);
    return op + 1;
}

PTXI_VECTOR_HANDLER(store_shared_words) {
    return store_words(w, op, mask, PTXI_SHARED);
}

PTXI_APART PTXI_VECTOR_HANDLER(store_any_global_words) {
    return store_words(w, op, mask, PTXI_GLOBAL);
}

PTXI_VECTOR_HANDLER(store_global_words) {
    uint8_t *line = global_line(w, op, op->at[0], mask);
    if (!line)
        return store_any_global_words(w, op, mask);
    ptxi_blend32(line, ptxi_lanes_at(w, op->at[1]), PTXI_ALL_LANES);
    return ptxi_go_on(w, op);
}

PTXI_INLINE void pack_words(const ptxi_warp *w, uint8_t *restrict values, const ptxi_ref *from,
                            size_t count) {
    const uint32_t *lanes[4];
    for (size_t i = 0; i < count; i++)
        lanes[i] = ptxi_lanes_at(w, from[i].at);
    PTXI_ALL_OF (lane)
        for (size_t i = 0; i < count; i++)
            memcpy(values + (lane * count + i) * WORD, &lanes[i][lane], WORD);
}

static void pack_elements(const ptxi_warp *w, uint8_t *values, const ptxi_arg *from, size_t size) {
    for (size_t i = 0; i < from->count; i++) {
        const uint8_t *lanes = ptxi_lanes_at(w, from->refs[i].at);
        size_t pitch = from->refs[i].bits > 32 ? 8 : WORD;
        if (size == 8)
            restride(values + i * 8, size * from->count, lanes, pitch, 8);
        else if (size == WORD)
            restride(values + i * WORD, size * from->count, lanes, pitch, WORD);
        else if (size == 2)
            restride(values + i * 2, size * from->count, lanes, pitch, 2);
        else
            restride(values + i, from->count, lanes, pitch, 1);
    }
}

PTXI_VECTOR_HANDLER(store_any) {
    const ptxi_modes *modes = op->decoded->modes;
    const ptxi_arg *from = &op->decoded->args[1];
    uint32_t size = modes->bits / 8 * from->count;
    uint8_t room[PTXI_LANES * PTXI_WIDEST_ACCESS];
    const uint8_t *values = room;
    ptxi_warp_access access;
    if (!PTXI_IN_SET(locate)(w, from - 1, mask, size, &access) || access.window->is_read_only)
        return ptxi_runs_store.handler(w, op, mask);
    if (from->count == 1 && size >= WORD && from->refs->bits == modes->bits)
        values = ptxi_lanes_at(w, from->refs->at);
    else if (from->count == 4 && are_words(modes, from))
        pack_words(w, room, from->refs, 4);
    else if (from->count == 2 && are_words(modes, from))
        pack_words(w, room, from->refs, 2);
    else
        pack_elements(w, room, from, modes->bits / 8);
    store(w, op, &access, values, size);
    return op + 1;
}

/* ---- Additions. A block's shared memory belongs to one host thread. ---- */

PTXI_VECTOR_HANDLER(add_in_shared) {
    bool has_result = !op->decoded->args->is_address;
    const uint32_t *values = ptxi_lanes_at(w, op->at[has_result + 1]);
    uint32_t addends[PTXI_LANES];
    uint32_t olds[PTXI_LANES];
    uint32_t total = 0;
    ptxi_warp_access access;
    if (!locate_words(w, op, PTXI_SHARED, op->at[has_result], mask, &access) ||
        (w->checks && ptxi_may_synchronize(w)))
        return ptxi_runs_atomic.handler(w, op, mask);
    if (w->checks)
        ptxi_check_warp_access(w, op, &access, NULL);
    if (access.is_contiguous)
        ptxi_spell_out_offsets(&access);
    PTXI_ALL_OF (lane) /* The lanes outside the mask add 0. */
        addends[lane] = values[lane] & -(uint32_t)((mask & ptxi_lane_bits32[lane]) != 0);
    uint8_t *bytes = access.bytes;
    _Pragma("GCC unroll 8") PTXI_ALL_OF (lane) {
        uint32_t *word = (uint32_t *)(bytes + access.offsets[lane]);
        uint32_t old = *word;
        *word = old + addends[lane];
        olds[lane] = old;
    }
    if (!has_result)
        return op + 1;
    PTXI_ALL_OF (lane)
        total += olds[lane];
    ptxi_put32(w, op->at[0], olds, mask);
    ptxi_note_poll(w, access.offsets[0], total);
    return op + 1;
}

ptxi_handler *PTXI_IN_SET(choose_store)(const ptxi_decoded *decoded) {
    const ptxi_modes *modes = decoded->modes;
    const ptxi_arg *address = decoded->args + !decoded->args->is_address;
    ptxi_space space = word_space(modes, address + 1, address);
    if (decoded->semantics == &ptxi_runs_atomic) {
        bool is_plain_sum =
            modes->operation == PTX_ADD && ptx_type_kind_of(modes->types[0]) == PTX_TYPE_INTEGER;
        bool is_relaxed = !modes->order || modes->order == PTX_RELAXED;
        return space == PTXI_SHARED && is_plain_sum && is_relaxed ? add_in_shared : NULL;
    }
    if (ptxi_is_strong(modes) || !has_ordinary_lanes(address + 1))
        return NULL;
    return space == PTXI_SHARED ? store_shared_words : space ? store_global_words : store_any;
}
