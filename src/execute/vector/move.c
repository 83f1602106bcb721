/* Moves within a lane and between lanes, and the set that all these handlers make. */
#include "execute/check/hooks.h"
#include "execute/ops/exchange.h"
#include "execute/vector/lanes.h"

PTXI_LANEWISE(copy32, 32, PTXI_IN32(1))
PTXI_LANEWISE(copy64, 64, PTXI_IN64(1))
PTXI_LANEWISE(pack32, 32, (PTXI_IN32(1) & 0xFFFF) | PTXI_IN32(2) << 16)
PTXI_LANEWISE(pack64, 64, PTXI_IN32(1) | (uint64_t)PTXI_IN32(2) << 32)

#define UNPACK(bits)                                                                               \
    PTXI_VECTOR_HANDLER(unpack##bits) {                                                            \
        uint32_t low[PTXI_LANES];                                                                  \
        uint32_t high[PTXI_LANES];                                                                 \
        PTXI_ALL_OF (lane) {                                                                       \
            low[lane] = (uint32_t)ptxi_low_bits(PTXI_IN##bits(2), (bits) / 2);                     \
            high[lane] = (uint32_t)(PTXI_IN##bits(2) >> (bits) / 2);                               \
        }                                                                                          \
        ptxi_put32(w, op->at[0], low, mask);                                                       \
        ptxi_put32(w, op->at[1], high, mask);                                                      \
        return ptxi_go_on(w, op);                                                                  \
    }

UNPACK(32)
UNPACK(64)

PTXI_VECTOR_HANDLER(copy_predicate) {
    ptxi_put_mask(w, op->at[0], *(const ptxi_mask *)ptxi_lanes_at(w, op->at[1]), mask);
    return ptxi_go_on(w, op);
}

static bool has_own_width(const ptxi_arg *arg) {
    for (size_t i = 0; i < arg->count; i++)
        if (arg->refs[i].bits != ptx_type_bits(arg->type) || arg->refs[i].flags)
            return false;
    return true;
}

static ptxi_handler *choose_mov(const ptxi_arg *to, const ptxi_arg *from, unsigned bits) {
    if (!has_own_width(to) || !has_own_width(from) || bits > 64 || to->count * from->count > 2)
        return NULL;
    if (to->count == from->count)
        return bits == 1 ? copy_predicate : bits == 64 ? copy64 : copy32;
    if (bits < 32)
        return NULL;
    return from->count == 2 ? bits == 64 ? pack64 : pack32 : bits == 64 ? unpack64 : unpack32;
}

/* For a whole warp whose mask names all of it. */
PTXI_INLINE const ptxi_op *shuffle(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask,
                                   ptx_modifier mode) {
    unsigned first = op->decoded->arg_count - 4;
    const uint32_t *values = ptxi_lanes_at(w, op->at[first]);
    ptxi_mask members = mask;
    PTXI_ALL_OF (lane)
        members &= PTXI_IN32(first + 3);
    if (members != PTXI_ALL_LANES || w->is_observed)
        return ptxi_run_collective(w, op, mask);
    int sources[PTXI_LANES];
    uint32_t flags[PTXI_LANES];
    uint32_t result[PTXI_LANES];
    PTXI_ALL_OF (lane)
        flags[lane] = -(uint32_t)ptxi_shuffle_source(mode, (int)lane, PTXI_IN32(first + 1),
                                                     PTXI_IN32(first + 2), &sources[lane]);
    PTXI_ALL_OF (lane)
        result[lane] = values[sources[lane]];
    ptxi_put32(w, op->at[0], result, PTXI_ALL_LANES);
    if (first == 2)
        ptxi_put_mask(w, op->at[1], ptxi_mask_of(flags), mask);
    if (w->checks)
        ptxi_check_convergence(w);
    return ptxi_go_on(w, op);
}

#define SHUFFLE(name, mode)                                                                        \
    PTXI_VECTOR_HANDLER(name) {                                                                    \
        return shuffle(w, op, mask, mode);                                                         \
    }

SHUFFLE(shuffle_up, PTX_UP)
SHUFFLE(shuffle_down, PTX_DOWN)
SHUFFLE(shuffle_across, PTX_BFLY)
SHUFFLE(shuffle_indexed, PTX_IDX)

/* The offset of these operations names the register or the variable: see ops/move.c. */
PTXI_LANEWISE(thread_index, 32, w->thread[op->offset & 3][lane])
PTXI_LANEWISE(block_size, 32, w->worker->launch->block[op->offset & 3])
PTXI_LANEWISE(block_index, 32, w->block->position[op->offset & 3])
PTXI_LANEWISE(grid_size, 32, w->worker->launch->grid[op->offset & 3])
PTXI_LANEWISE(shared_address, 32,
              ptxi_shared_origin(w->block) + w->worker->launch->shared_offsets[op->offset])
PTXI_LANEWISE(add_offset, 32, PTXI_IN32(1) + (uint32_t)op->offset)

static ptxi_handler *choose_special(int64_t offset) {
    switch (offset % 4 < 3 ? offset / 4 : 0) {
    case PTX_SREG_TID:
        return thread_index;
    case PTX_SREG_NTID:
        return block_size;
    case PTX_SREG_CTAID:
        return block_index;
    case PTX_SREG_NCTAID:
        return grid_size;
    default:
        return NULL;
    }
}

static ptxi_handler *choose_step(const ptxi_op *op) {
    const ptxi_decoded *decoded = op->decoded;
    const ptxi_arg *args = decoded->args;
    if (args->refs->bits != 32)
        return NULL;
    if (decoded->semantics == &ptxi_runs_sum)
        return decoded->arg_count == 2 && args[1].refs->bits == 32 ? add_offset : NULL;
    if (decoded->semantics == &ptxi_runs_special)
        return choose_special(op->offset);
    return decoded->semantics == &ptxi_runs_shared_address ? shared_address : NULL;
}

static ptxi_handler *choose_move(const ptxi_decoded *decoded) {
    const ptxi_modes *modes = decoded->modes;
    if (decoded->semantics == &ptxi_runs_move)
        return choose_mov(&decoded->args[0], &decoded->args[1], modes->bits);
    if (decoded->semantics != &ptxi_runs_shuffle || !ptxi_has(modes, PTX_SYNC))
        return NULL;
    return ptxi_has(modes, PTX_UP)     ? shuffle_up
           : ptxi_has(modes, PTX_DOWN) ? shuffle_down
           : ptxi_has(modes, PTX_BFLY) ? shuffle_across
                                       : shuffle_indexed;
}

extern const ptxi_vector_set PTXI_IN_SET(set);
const ptxi_vector_set PTXI_IN_SET(set) = {
    PTXI_IN_SET(integers),       PTXI_IN_SET(floats), PTXI_IN_SET(choose_load),
    PTXI_IN_SET(choose_store),   choose_move,         choose_step,
    PTXI_IN_SET(multiply_floats)};
