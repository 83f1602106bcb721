/* Loads, stores and fences, a lane at a time. vector/ has the faster handlers, which come here for
 * whatever is unusual, and for every fault. */
#include "execute/check/hooks.h"

/* Other host threads may be using the same flag, so an access that is not weak is atomic. */
static void move_strongly(void *to, const void *from, size_t size) {
#define MOVE(type)                                                                                 \
    __atomic_store_n((type *)to, __atomic_load_n((const type *)from, __ATOMIC_SEQ_CST),            \
                     __ATOMIC_SEQ_CST)
    if (size == 1)
        MOVE(uint8_t);
    else if (size == 2)
        MOVE(uint16_t);
    else if (size == 4)
        MOVE(uint32_t);
    else
        MOVE(uint64_t);
#undef MOVE
}

/* A GPU moves a vector of up to 16 bytes at once, and look-back scans rely on it. */
static void move_whole(ptxi_warp *w, void *to, const void *from, size_t size) {
    if (size <= sizeof(uint64_t)) {
        move_strongly(to, from, size);
        return;
    }
    pthread_mutex_lock(&w->worker->launch->lock);
    for (size_t at = 0; at < size; at += sizeof(uint64_t))
        move_strongly((char *)to + at, (const char *)from + at, sizeof(uint64_t));
    pthread_mutex_unlock(&w->worker->launch->lock);
}

PTXI_HANDLER(load) {
    const ptxi_modes *modes = op->decoded->modes;
    const ptxi_arg *to = &op->decoded->args[0];
    size_t size = modes->bits / 8;
    uint32_t total = (uint32_t)size * to->count;
    PTXI_EACH_LANE (lane, mask) {
        ptxi_pointer pointer = ptxi_pointer_of(w, to + 1, lane);
        const uint8_t *bytes =
            ptxi_touch((ptxi_actor){w, op, lane}, pointer, total, total, PTX_ACCESS_LOAD);
        uint64_t copy[PTXI_WIDEST_ACCESS / sizeof(uint64_t)] = {0};
        if (!bytes)
            return NULL;
        if (ptxi_is_strong(modes)) {
            move_whole(w, copy, bytes, total);
            ptxi_note_poll(w, pointer.address, copy[0] ^ copy[1]);
            if (w->checks)
                ptxi_check_observation((ptxi_actor){w, op, lane}, bytes);
            bytes = (const uint8_t *)copy;
        }
        for (size_t i = 0; i < to->count; i++)
            ptxi_set_bytes(w, to->refs[i], lane, bytes + i * size, size, modes->extends_sign);
    }
    if (ptxi_is_strong(modes))
        w->awaited = (ptxi_awaited){.op = op};
    return op + 1;
}

/* Only the items of a vector that are not `_` are stored. */
static bool store_items(ptxi_actor by, ptxi_pointer pointer, const ptxi_arg *from,
                        const uint8_t *values, uint32_t size) {
    bool is_fine = ptxi_resolve_extent(by, pointer, (uint64_t)size * from->count,
                                       size * from->count, PTX_ACCESS_STORE)
                       .bytes;
    for (size_t i = 0; is_fine && i < from->count; i++, pointer.address += size)
        is_fine = ptxi_is_gap(from, i) || ptxi_store(by, pointer, values + i * size, size);
    return is_fine;
}

static bool store_lane(ptxi_actor by, const ptxi_arg *from) {
    const ptxi_modes *modes = by.op->decoded->modes;
    ptxi_pointer pointer = ptxi_pointer_of(by.w, from - 1, by.lane);
    uint32_t size = modes->bits / 8;
    uint32_t total = size * from->count;
    uint64_t values[PTXI_WIDEST_ACCESS / sizeof(uint64_t)];
    bool has_gap = false;
    for (size_t i = 0; i < from->count; i++) {
        ptxi_get_bytes(by.w, from->refs[i], by.lane, (char *)values + i * size, size);
        has_gap |= ptxi_is_gap(from, i);
    }
    if (has_gap)
        return store_items(by, pointer, from, (const uint8_t *)values, size);
    if (!ptxi_is_strong(modes))
        return ptxi_store(by, pointer, values, total);
    uint8_t *bytes = ptxi_touch(by, pointer, total, total, PTX_ACCESS_STORE);
    if (bytes)
        move_whole(by.w, bytes, values, total);
    return bytes;
}

PTXI_HANDLER(store) {
    PTXI_EACH_LANE (lane, mask)
        if (!store_lane((ptxi_actor){w, op, lane}, &op->decoded->args[1]))
            return NULL;
    return op + 1;
}

/* st.bulk */
PTXI_HANDLER(fill) {
    PTXI_EACH_LANE (lane, mask) {
        uint64_t size = ptxi_named_value(w, op, "size", lane, 0);
        uint8_t *bytes =
            ptxi_touch((ptxi_actor){w, op, lane}, ptxi_pointer_of(w, op->decoded->args, lane), size,
                       8, PTX_ACCESS_STORE);
        if (!bytes)
            return NULL;
        memset(bytes, 0, size);
    }
    return op + 1;
}

/* Accesses that are not weak are already in one order for all host threads. */
PTXI_HANDLER(fence) {
    if (w->checks)
        ptxi_check_fence(w, op, mask);
    return op + 1;
}

/* For what only has to be run by the whole warp together. */
PTXI_HANDLER(aligned_nothing) {
    return ptxi_converge(w, op, mask) ? op + 1 : NULL;
}
