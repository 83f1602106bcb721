/* Weak loads. */
#include "execute/vector/access.h"

/* Each lane's `size` bytes, at most a word. */
PTXI_INLINE void gather(uint32_t *result, const ptxi_warp_access *access, size_t size) {
    const uint8_t *bytes = access->bytes;
    for (unsigned at = 0; at < PTXI_LANES; at += PTXI_CHUNK_LANES) {
        ptxi_chunk32 chunk = {0};
        for (unsigned i = 0; i < PTXI_CHUNK_LANES; i++) {
            uint32_t value = 0;
            memcpy(&value, bytes + access->offsets[at + i], size);
            chunk[i] = value;
        }
        *(ptxi_chunk32 *)(result + at) = chunk;
    }
}

/* Where the lanes of each chunk read within a chunk's bytes of its first, as in a broadcast or a
 * row of a tile, that is one load and a permutation. False if they do not. */
PTXI_INLINE bool load_nearby(const ptxi_warp *w, const ptxi_op *op) {
#ifdef __AVX2__
    const ptxi_window *shared = &w->block->shared;
    const uint32_t *bases = ptxi_lanes_at(w, op->at[1]);
    uint32_t starts[CHUNKS];
    ptxi_chunk32 distances[CHUNKS];
    ptxi_chunk32 far = {0};
    for (size_t i = 0; i < CHUNKS; i++) {
        uint32_t first = bases[i * PTXI_CHUNK_LANES];
        starts[i] = first + (uint32_t)op->offset - (uint32_t)shared->address;
        if (starts[i] % WORD || starts[i] + (uint64_t)PTXI_CHUNK_BYTES > shared->size)
            return false;
        far |= distances[i] = ((const ptxi_chunk32 *)bases)[i] - first;
    }
    if (PTXI_SIGNS((far & ~(uint32_t)(PTXI_CHUNK_BYTES - WORD)) != 0))
        return false;
    const uint8_t *bytes = shared->bytes;
    ptxi_chunk32 *result = ptxi_result_at(w, op->at[0]);
    for (size_t i = 0; i < CHUNKS; i++)
        result[i] = (ptxi_chunk32)PTXI_PERMUTE(*(const ptxi_chunk32 *)(bytes + starts[i]),
                                               distances[i] / WORD);
    return true;
#else
    return (void)w, (void)op, false;
#endif
}

PTXI_INLINE const ptxi_op *load_words(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask,
                                      ptxi_space space) {
    ptxi_warp_access access;
    uint32_t result[PTXI_LANES];
    if (!locate_words(w, op, space, op->at[1], mask, &access))
        return ptxi_runs_load.handler(w, op, mask);
    if (w->checks)
        ptxi_check_warp_access(w, op, &access, NULL);
    if (access.is_contiguous) {
        ptxi_put32(w, op->at[0], access.bytes + access.lowest, PTXI_ALL_LANES);
    } else if (space != PTXI_SHARED || !w->checks || mask != PTXI_ALL_LANES ||
               !load_nearby(w, op)) {
        gather(result, &access, WORD);
        ptxi_put32(w, op->at[0], result, mask);
    }
    return op + 1;
}

PTXI_APART PTXI_VECTOR_HANDLER(load_any_shared_words) {
    return load_words(w, op, mask, PTXI_SHARED);
}

PTXI_APART PTXI_VECTOR_HANDLER(load_any_global_words) {
    return load_words(w, op, mask, PTXI_GLOBAL);
}

PTXI_VECTOR_HANDLER(load_shared_words) {
    bool is_done = mask == PTXI_ALL_LANES && !w->checks && load_nearby(w, op);
    return is_done ? ptxi_go_on(w, op) : load_any_shared_words(w, op, mask);
}

PTXI_VECTOR_HANDLER(load_global_words) {
    const uint8_t *line = global_line(w, op, op->at[1], mask);
    if (!line)
        return load_any_global_words(w, op, mask);
    ptxi_put32(w, op->at[0], line, PTXI_ALL_LANES);
    return ptxi_go_on(w, op);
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

PTXI_INLINE void collect(uint8_t *restrict to, const ptxi_warp_access *access, size_t size) {
    PTXI_ALL_OF (lane)
        memcpy(to + lane * size, access->bytes + access->offsets[lane], size);
}

/* Each lane's bytes in turn, in `room` unless memory has them so. */
static const uint8_t *packed_bytes(const ptxi_warp_access *access, uint8_t *room) {
    if (access->is_contiguous)
        return access->bytes + access->lowest;
    if (access->size == 16)
        collect(room, access, 16);
    else if (access->size == 8)
        collect(room, access, 8);
    else
        collect(room, access, access->size);
    return room;
}

/* For vectors of `count` words. */
PTXI_INLINE void put_words(const ptxi_warp *w, const ptxi_ref *to, const uint8_t *packed,
                           size_t count, ptxi_mask mask) {
    uint32_t words[4][PTXI_LANES];
    PTXI_ALL_OF (lane)
        for (size_t i = 0; i < count; i++)
            memcpy(&words[i][lane], packed + (lane * count + i) * WORD, WORD);
    for (size_t i = 0; i < count; i++)
        ptxi_put32(w, to[i].at, words[i], mask);
}

PTXI_INLINE void widen(uint32_t *restrict result, const uint8_t *restrict packed, size_t pitch,
                       size_t size) {
    PTXI_ALL_OF (lane) {
        uint16_t half = packed[lane * pitch];
        if (size == 2)
            memcpy(&half, packed + lane * pitch, 2);
        result[lane] = half;
    }
}

static void put_element(const ptxi_warp *w, const ptxi_modes *modes, ptxi_ref to,
                        const uint8_t *packed, const ptxi_warp_access *access) {
    uint32_t narrow[PTXI_LANES];
    uint64_t wide[PTXI_LANES];
    if (modes->bits == 64) {
        if (access->size != 8)
            restride(wide, 8, packed, access->size, 8);
        ptxi_put64(w, to.at, access->size == 8 ? packed : (uint8_t *)wide, access->lanes);
        return;
    }
    if (modes->bits == 32)
        restride(narrow, WORD, packed, access->size, WORD);
    else if (modes->bits == 16)
        widen(narrow, packed, access->size, 2);
    else
        widen(narrow, packed, access->size, 1);
    put_extended(w, to, narrow, modes->bits, modes->extends_sign, access->lanes);
}

/* One element of at most a word. */
PTXI_INLINE void load_narrow(const ptxi_warp *w, const ptxi_decoded *decoded,
                             const ptxi_warp_access *access, size_t size) {
    uint32_t values[PTXI_LANES];
    if (!access->is_contiguous)
        gather(values, access, size);
    else if (size == WORD)
        ptxi_blend32(values, access->bytes + access->lowest, PTXI_ALL_LANES);
    else
        widen(values, access->bytes + access->lowest, size, size);
    put_extended(w, *decoded->args->refs, values, 8 * (unsigned)size, decoded->modes->extends_sign,
                 access->lanes);
}

static void load_wide(const ptxi_warp *w, const ptxi_decoded *decoded,
                      const ptxi_warp_access *access) {
    const ptxi_arg *to = decoded->args;
    uint8_t room[PTXI_LANES * PTXI_WIDEST_ACCESS];
    const uint8_t *packed = packed_bytes(access, room);
    if (to->count == 4 && are_words(decoded->modes, to))
        put_words(w, to->refs, packed, 4, access->lanes);
    else if (to->count == 2 && are_words(decoded->modes, to))
        put_words(w, to->refs, packed, 2, access->lanes);
    else
        for (size_t i = 0; i < to->count; i++)
            put_element(w, decoded->modes, to->refs[i], packed + i * decoded->modes->bits / 8,
                        access);
}

PTXI_VECTOR_HANDLER(load_any) {
    const ptxi_decoded *decoded = op->decoded;
    uint32_t size = decoded->modes->bits / 8 * decoded->args->count;
    ptxi_warp_access access;
    if (!PTXI_IN_SET(locate)(w, decoded->args + 1, mask, size, &access))
        return ptxi_runs_load.handler(w, op, mask);
    if (w->checks)
        ptxi_check_warp_access(w, op, &access, NULL);
    if (decoded->args->count > 1 || size > WORD)
        load_wide(w, decoded, &access);
    else if (size == WORD)
        load_narrow(w, decoded, &access, WORD);
    else if (size == 2)
        load_narrow(w, decoded, &access, 2);
    else
        load_narrow(w, decoded, &access, 1);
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
        return ptxi_go_on(w, op);                                                                  \
    }

LOAD_PARAMETER(32)
LOAD_PARAMETER(64)

static bool is_own_parameter(const ptxi_decoded *decoded, const ptxi_arg *address, uint64_t size) {
    uint64_t offset = (uint64_t)address->offset - PTXI_PARAM_START;
    uint64_t end = decoded->routine->kernel_parameters.end;
    return address->space == PTXI_PARAM && address->refs->at & PTXI_IN_CONSTANTS &&
           offset % size == 0 && offset < end && offset + size <= end;
}

ptxi_handler *PTXI_IN_SET(choose_load)(const ptxi_decoded *decoded) {
    const ptxi_modes *modes = decoded->modes;
    const ptxi_arg *value = decoded->args;
    ptxi_space space = word_space(modes, value, value + 1);
    if (ptxi_is_strong(modes) || !has_ordinary_lanes(value))
        return NULL;
    if (value->count == 1 && value->refs->bits == modes->bits && modes->bits >= 32 &&
        is_own_parameter(decoded, value + 1, modes->bits / 8))
        return modes->bits == 32 ? load_parameter32 : load_parameter64;
    return space == PTXI_SHARED ? load_shared_words : space ? load_global_words : load_any;
}
