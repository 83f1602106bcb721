/* Weak loads and stores, and relaxed additions, with a warp's addresses checked together. Where
 * they are not all good and in one window, the handler of ops/ runs instead and finds the fault. */
#include "execute/async.h"
#include "execute/check/hooks.h"
#include "execute/vector/lanes.h"

/* What is known of an address when the handler is chosen. */
typedef enum route {
    ANYWHERE,
    IN_SHARED, /* With a base of 32 bits. */
    IN_GLOBAL  /* With one of 64. */
} route;

enum {
    REACH = 1 << 30 /* Of an offset, so that it fits a lane. */
};

PTXI_INLINE const ptxi_window *window_for(ptxi_warp *w, route way, ptxi_pointer pointer,
                                          ptxi_window *room) {
    const ptxi_window *likely =
        way == IN_SHARED ? &w->block->shared : ptxi_recent_window(w->worker, pointer.address);
    if (way != ANYWHERE && PTXI_LIKELY(pointer.address - likely->address < likely->size))
        return likely;
    return ptxi_find_window(w, pointer, room) && pointer.address - room->address < room->size
               ? room
               : NULL;
}

/* Each lane has its own stack, of its own depth. */
static bool spread_over_stacks(const ptxi_warp *w, ptxi_warp_access *access) {
    uint32_t beyond[PTXI_LANES];
    PTXI_ALL_OF (lane) {
        beyond[lane] =
            -(uint32_t)(access->offsets[lane] + access->size > w->stack[lane] - PTXI_LOCAL_START);
        access->offsets[lane] += lane * w->local.lane_stride;
    }
    access->is_contiguous = false;
    return !(ptxi_mask_of(beyond) & access->lanes);
}

/* Lanes outside the mask get the first one's offset, so that all may be read. */
PTXI_INLINE bool check_offsets(ptxi_warp_access *access, const uint32_t *offsets,
                               const uint32_t *excess, uint32_t last, uint32_t start) {
    uint32_t first = offsets[ptxi_first_lane(access->lanes)];
    uint32_t bad[PTXI_LANES];
    uint32_t apart = 0;
    PTXI_ALL_OF (lane) {
        bad[lane] = -(uint32_t)((excess[lane] | ((offsets[lane] + start) & (access->size - 1)) |
                                 (offsets[lane] > last)) != 0);
        apart |= offsets[lane] ^ (first + lane * access->size);
        access->offsets[lane] = first;
    }
    ptxi_blend32(access->offsets, offsets, access->lanes);
    access->is_contiguous = !apart && access->lanes == PTXI_ALL_LANES;
    return !(ptxi_mask_of(bad) & access->lanes);
}

PTXI_INLINE void find_bounds(ptxi_warp_access *access) {
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    PTXI_ALL_OF (lane) {
        lowest = access->offsets[lane] < lowest ? access->offsets[lane] : lowest;
        highest = access->offsets[lane] > highest ? access->offsets[lane] : highest;
    }
    access->lowest = lowest;
    access->highest = highest;
}

/* Fills `access`, whose lanes and size are set. False if the slower handler must run. */
PTXI_INLINE bool locate(ptxi_warp *w, const ptxi_op *op, route way, const ptxi_arg *address,
                        uint32_t base_at, ptxi_warp_access *access) {
    bool is_wide = way == ANYWHERE ? address->refs->bits > 32 : way == IN_GLOBAL;
    const uint32_t *narrow = ptxi_lanes_at(w, base_at);
    const uint64_t *wide = ptxi_lanes_at(w, base_at);
    unsigned first = ptxi_first_lane(access->lanes);
    ptxi_pointer pointer = {way == IN_SHARED ? PTXI_SHARED : (ptxi_space)address->space,
                            is_wide ? wide[first] + (uint64_t)op->offset
                                    : narrow[first] + (uint32_t)op->offset};
    const ptxi_window *window = access->window = window_for(w, way, pointer, &access->room);
    if (!window || window->size < access->size)
        return false;
    uint64_t at = pointer.address - window->address;
    access->origin = way != IN_SHARED && at > REACH ? at - REACH : 0;
    uint64_t start = window->address + access->origin;
    uint64_t last = window->size - access->origin - access->size;
    uint32_t offsets[PTXI_LANES];
    uint32_t excess[PTXI_LANES];
    PTXI_ALL_OF (lane) {
        uint64_t offset = is_wide ? wide[lane] + ((uint64_t)op->offset - start)
                                  : narrow[lane] + (uint32_t)((uint64_t)op->offset - start);
        offsets[lane] = (uint32_t)offset;
        excess[lane] = (uint32_t)(offset >> 32);
    }
    access->bytes = window->bytes + access->origin;
    bool is_within = check_offsets(access, offsets, excess,
                                   last < INT32_MAX ? (uint32_t)last : INT32_MAX, (uint32_t)start);
    if (w->checks)
        find_bounds(access);
    return is_within && (way != ANYWHERE || !window->lane_stride || spread_over_stacks(w, access));
}

/* ---- Loads ---- */

#define GATHER(type, result, access, skip)                                                         \
    PTXI_ALL_OF (lane) {                                                                           \
        type value;                                                                                \
        memcpy(&value, (access)->bytes + (skip) + (access)->offsets[lane], sizeof value);          \
        (result)[lane] = value;                                                                    \
    }

PTXI_INLINE const ptxi_op *load_words(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask, route way) {
    ptxi_warp_access access;
    access.lanes = mask;
    access.size = sizeof(uint32_t);
    if (!locate(w, op, way, &op->decoded->args[1], op->at[1], &access))
        return ptxi_runs_load.handler(w, op, mask);
    if (w->checks)
        ptxi_check_warp_access(w, op, &access, NULL);
    if (access.is_contiguous) {
        memcpy(ptxi_result_at(w, op->at[0]), access.bytes + access.offsets[0], PTXI_NARROW_BYTES);
        return op + 1;
    }
    uint32_t room[PTXI_LANES];
    uint32_t *result = mask == PTXI_ALL_LANES ? ptxi_result_at(w, op->at[0]) : room;
    GATHER(uint32_t, result, &access, 0)
    if (result == room)
        ptxi_blend32(ptxi_result_at(w, op->at[0]), room, mask);
    return op + 1;
}

PTXI_VECTOR_HANDLER(load_shared_words) {
    return load_words(w, op, mask, IN_SHARED);
}

PTXI_VECTOR_HANDLER(load_global_words) {
    return load_words(w, op, mask, IN_GLOBAL);
}

/* Extends values of `bits` to a register. */
PTXI_INLINE void put_extended(const ptxi_warp *w, ptxi_ref to, const uint32_t *values,
                              unsigned bits, bool is_signed, ptxi_mask mask) {
    uint32_t sign = is_signed ? 1U << (bits - 1) : 0;
    uint32_t narrow[PTXI_LANES];
    uint64_t wide[PTXI_LANES];
    if (to.bits > 32) {
        PTXI_ALL_OF (lane)
            wide[lane] = (uint64_t)(values[lane] ^ sign) - sign;
        ptxi_put64(w, to.at, wide, mask);
        return;
    }
    PTXI_ALL_OF (lane)
        narrow[lane] =
            ((values[lane] ^ sign) - sign) & (uint32_t)ptxi_low_bits(UINT32_MAX, to.bits);
    ptxi_put32(w, to.at, narrow, mask);
}

static void load_element(const ptxi_warp *w, const ptxi_modes *modes, ptxi_ref to,
                         const ptxi_warp_access *access, size_t skip) {
    uint32_t narrow[PTXI_LANES];
    uint64_t wide[PTXI_LANES];
    if (modes->bits == 64) {
        GATHER(uint64_t, wide, access, skip)
        ptxi_put64(w, to.at, wide, access->lanes);
        return;
    }
    if (modes->bits == 32)
        GATHER(uint32_t, narrow, access, skip)
    else if (modes->bits == 16)
        GATHER(uint16_t, narrow, access, skip)
    else
        GATHER(uint8_t, narrow, access, skip)
    put_extended(w, to, narrow, modes->bits, modes->extends_sign, access->lanes);
}

PTXI_VECTOR_HANDLER(load_any) {
    const ptxi_modes *modes = op->decoded->modes;
    const ptxi_arg *to = op->decoded->args;
    ptxi_warp_access access;
    access.lanes = mask;
    access.size = modes->bits / 8 * to->count;
    if (!locate(w, op, ANYWHERE, to + 1, to[1].refs->at, &access))
        return ptxi_runs_load.handler(w, op, mask);
    if (w->checks)
        ptxi_check_warp_access(w, op, &access, NULL);
    for (size_t i = 0; i < to->count; i++)
        load_element(w, modes, to->refs[i], &access, i * modes->bits / 8);
    return op + 1;
}

/* For a kernel's parameter that is named, and so known to be there. */
#define LOAD_PARAMETER(bits)                                                                       \
    PTXI_VECTOR_HANDLER(load_parameter##bits) {                                                    \
        uint##bits##_t value = 0;                                                                  \
        uint##bits##_t result[PTXI_LANES];                                                         \
        memcpy(&value, w->worker->launch->parameters.bytes + (op->offset - PTXI_PARAM_START),      \
               sizeof value);                                                                      \
        PTXI_ALL_OF (lane)                                                                         \
            result[lane] = value;                                                                  \
        ptxi_put##bits(w, op->at[0], result, mask);                                                \
        return op + 1;                                                                             \
    }

LOAD_PARAMETER(32)
LOAD_PARAMETER(64)

/* ---- Stores ---- */

#define SCATTER(size, access, values)                                                              \
    PTXI_EACH_LANE (lane, (access)->lanes)                                                         \
    memcpy((access)->bytes + (access)->offsets[lane], (values) + (size_t)lane * (size), size)

/* `values` has each lane's bytes in turn. The checker stores them itself. */
PTXI_INLINE void scatter(ptxi_warp *w, const ptxi_op *op, const ptxi_warp_access *access,
                         const uint8_t *values) {
    if (w->checks)
        ptxi_check_warp_access(w, op, access, values);
    else if (access->is_contiguous)
        memcpy(access->bytes + access->offsets[0], values, (size_t)PTXI_LANES * access->size);
    else if (access->size == 4)
        SCATTER(4, access, values);
    else if (access->size == 8)
        SCATTER(8, access, values);
    else if (access->size == 16)
        SCATTER(16, access, values);
    else
        SCATTER(access->size, access, values);
}

PTXI_INLINE const ptxi_op *store_words(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask, route way) {
    ptxi_warp_access access;
    access.lanes = mask;
    access.size = sizeof(uint32_t);
    if (!locate(w, op, way, op->decoded->args, op->at[0], &access) || access.window->is_read_only)
        return ptxi_runs_store.handler(w, op, mask);
    scatter(w, op, &access, ptxi_lanes_at(w, op->at[1]));
    return op + 1;
}

PTXI_VECTOR_HANDLER(store_shared_words) {
    return store_words(w, op, mask, IN_SHARED);
}

PTXI_VECTOR_HANDLER(store_global_words) {
    return store_words(w, op, mask, IN_GLOBAL);
}

PTXI_INLINE void interleave(uint8_t *to, uint32_t stride, const uint8_t *lanes, size_t pitch,
                            size_t size) {
    PTXI_ALL_OF (lane)
        memcpy(to + (size_t)lane * stride, lanes + lane * pitch, size);
}

PTXI_VECTOR_HANDLER(store_any) {
    const ptxi_arg *from = &op->decoded->args[1];
    uint32_t size = op->decoded->modes->bits / 8;
    uint8_t values[PTXI_LANES * PTXI_WIDEST_ACCESS];
    ptxi_warp_access access;
    access.lanes = mask;
    access.size = size * from->count;
    if (!locate(w, op, ANYWHERE, from - 1, op->at[0], &access) || access.window->is_read_only)
        return ptxi_runs_store.handler(w, op, mask);
    for (size_t i = 0; i < from->count; i++) {
        const uint8_t *lanes = ptxi_lanes_at(w, from->refs[i].at);
        size_t pitch = from->refs[i].bits > 32 ? 8 : 4;
        if (size == 8)
            interleave(values + i * 8, access.size, lanes, pitch, 8);
        else if (size == 4)
            interleave(values + i * 4, access.size, lanes, pitch, 4);
        else if (size == 2)
            interleave(values + i * 2, access.size, lanes, pitch, 2);
        else
            interleave(values + i, access.size, lanes, pitch, 1);
    }
    scatter(w, op, &access, values);
    return op + 1;
}

/* ---- Additions. A block's shared memory belongs to one host thread. ---- */

PTXI_VECTOR_HANDLER(add_in_shared) {
    bool has_result = !op->decoded->args->is_address;
    const uint32_t *values = ptxi_lanes_at(w, op->at[has_result + 1]);
    uint32_t olds[PTXI_LANES];
    uint32_t total = 0;
    ptxi_warp_access access;
    access.lanes = mask;
    access.size = sizeof(uint32_t);
    if (!locate(w, op, IN_SHARED, NULL, op->at[has_result], &access) ||
        (w->checks && ptxi_may_synchronize(w)))
        return ptxi_runs_atomic.handler(w, op, mask);
    if (w->checks)
        ptxi_check_warp_access(w, op, &access, NULL);
    memset(olds, 0, sizeof olds);
    PTXI_EACH_LANE (lane, mask) {
        uint32_t *word = (uint32_t *)(access.bytes + access.offsets[lane]);
        total += olds[lane] = *word;
        *word = olds[lane] + values[lane];
    }
    if (has_result) {
        ptxi_put32(w, op->at[0], olds, mask);
        ptxi_note_poll(w, access.offsets[0], total);
    }
    return op + 1;
}

/* ---- Choosing ---- */

static bool has_ordinary_lanes(const ptxi_arg *value) {
    for (size_t i = 0; i < value->count; i++)
        if (value->refs[i].bits > 64 ||
            (!(value->access & PTX_ACCESS_WRITE) && ptxi_is_gap(value, i)))
            return false;
    return true;
}

static bool is_own_parameter(const ptxi_decoded *decoded, const ptxi_arg *address, uint64_t size) {
    uint64_t offset = (uint64_t)address->offset - PTXI_PARAM_START;
    uint64_t end = decoded->routine->kernel_parameters.end;
    return address->space == PTXI_PARAM && address->refs->at & PTXI_IN_CONSTANTS &&
           offset % size == 0 && offset < end && offset + size <= end;
}

ptxi_handler *PTXI_IN_SET(choose_access)(const ptxi_decoded *decoded) {
    const ptxi_modes *modes = decoded->modes;
    const ptxi_arg *address = decoded->args + !decoded->args->is_address;
    bool is_load = decoded->semantics == &ptxi_runs_load;
    const ptxi_arg *value = is_load ? decoded->args : address + 1;
    bool is_whole = value->count == 1 && value->refs->bits == modes->bits;
    bool is_word = is_whole && modes->bits == 32;
    bool is_shared = is_word && address->space == PTXI_SHARED && address->refs->bits == 32;
    bool is_global = is_word && address->space == PTXI_GLOBAL && address->refs->bits == 64;
    if (decoded->semantics == &ptxi_runs_atomic) {
        bool is_plain_sum =
            modes->operation == PTX_ADD && ptx_type_kind_of(modes->types[0]) == PTX_TYPE_INTEGER;
        return is_shared && is_plain_sum && (!modes->order || modes->order == PTX_RELAXED)
                   ? add_in_shared
                   : NULL;
    }
    if (ptxi_is_strong(modes) || !has_ordinary_lanes(value))
        return NULL;
    if (!is_load)
        return is_shared ? store_shared_words : is_global ? store_global_words : store_any;
    if (is_whole && modes->bits >= 32 && is_own_parameter(decoded, address, modes->bits / 8))
        return is_word ? load_parameter32 : load_parameter64;
    return is_shared ? load_shared_words : is_global ? load_global_words : load_any;
}
