/* Moves, addresses and special registers. */
#include "execute/ops/scalar.h"

enum {
    NANOSECONDS_PER_STEP = 4,
    SHARED_GRANULE = 128
};

/* The sources' bytes, end to end, are cut up among the destinations. */
PTXI_HANDLER(move) {
    const ptxi_arg *to = &op->decoded->args[0];
    const ptxi_arg *from = &op->decoded->args[1];
    size_t taken = (ptx_type_bits(from->type) + 7) / 8;
    size_t given = (ptx_type_bits(to->type) + 7) / 8;
    PTXI_EACH_LANE (lane, mask) {
        uint8_t bytes[64] = {0};
        for (size_t i = 0; i < from->count; i++)
            ptxi_get_bytes(w, from->refs[i], lane, bytes + i * taken, taken);
        for (size_t i = 0; i < to->count; i++)
            ptxi_set_bytes(w, to->refs[i], lane, bytes + i * given, given, false);
    }
    return op + 1;
}

/* d = a + offset, and perhaps + index * scale. */
PTXI_HANDLER(sum) {
    const ptxi_arg *args = op->decoded->args;
    PTXI_EACH_LANE (lane, mask) {
        uint64_t value = ptxi_get(w, *args[1].refs, lane) + (uint64_t)op->offset;
        if (op->decoded->arg_count > 2)
            value +=
                (uint64_t)ptxi_sign_extend(ptxi_get(w, *args[2].refs, lane), args[2].refs->bits) *
                ptxi_get(w, *args[3].refs, lane);
        ptxi_set(w, *args->refs, lane, value);
    }
    return op + 1;
}

static void broadcast(const ptxi_warp *w, ptxi_ref to, uint64_t value, ptxi_mask mask) {
    if (mask == PTXI_ALL_LANES && to.bits == 32) {
        uint32_t *lanes = ptxi_lanes_at(w, to.at);
        for (unsigned lane = 0; lane < PTXI_LANES; lane++)
            lanes[lane] = (uint32_t)value;
        return;
    }
    PTXI_EACH_LANE (lane, mask)
        ptxi_set(w, to, lane, value);
}

/* Each kernel has its own layout, so a func that two of them call must look the offset up. */
PTXI_HANDLER(shared_address) {
    uint32_t offset = w->worker->launch->shared_offsets[op->offset];
    broadcast(w, *op->decoded->args->refs, ptxi_shared_origin(w->block) + offset, mask);
    return op + 1;
}

/* ---- State spaces ---- */

static ptxi_space space_of(const ptxi_modes *modes) {
    return ptxi_has(modes, PTX_GLOBAL)                                      ? PTXI_GLOBAL
           : ptxi_has(modes, PTX_LOCAL)                                     ? PTXI_LOCAL
           : ptxi_has(modes, PTX_CONST)                                     ? PTXI_CONST
           : ptxi_has(modes, PTX_PARAM) || ptxi_has(modes, PTX_PARAM_ENTRY) ? PTXI_PARAM
                                                                            : PTXI_SHARED;
}

/* As on a GPU, only the low word of an address within a small space counts. */
PTXI_SCALAR(to_generic) {
    ptxi_space space = space_of(s->modes);
    return space == PTXI_GLOBAL ? s->in[0] : ptxi_window_of(space) + (uint64_t)(int32_t)s->in[0];
}

PTXI_SCALAR(from_generic) {
    return s->in[0] - ptxi_window_of(space_of(s->modes));
}

PTXI_HANDLER(test_space) {
    ptxi_space wanted = space_of(op->decoded->modes);
    PTXI_EACH_LANE (lane, mask) {
        uint64_t address = ptxi_arg_value(w, &op->decoded->args[1], lane);
        ptxi_space space = ptxi_space_at(address);
        bool is_remote = space == PTXI_SHARED && !ptxi_op_has(op, PTX_SHARED_CLUSTER) &&
                         (address - ptxi_window_of(space)) >> PTXI_RANK_SHIFT != w->block->rank;
        ptxi_set(w, *op->decoded->args->refs, lane,
                 (space == wanted && !is_remote) || (wanted == PTXI_GLOBAL && space == PTXI_PARAM));
    }
    return op + 1;
}

static uint64_t shared_window(const ptxi_scalar *s) {
    bool is_generic =
        !ptxi_has(s->modes, PTX_SHARED_CLUSTER) && ptxi_space_at(s->in[0]) == PTXI_SHARED;
    return is_generic ? ptxi_window_of(PTXI_SHARED) : 0;
}

PTXI_SCALAR(map_to_rank) {
    uint64_t window = ptxi_has(s->modes, PTX_SHARED_CLUSTER) ? 0 : ptxi_window_of(PTXI_SHARED);
    return window + ptxi_low_bits(s->in[0] - shared_window(s), PTXI_RANK_SHIFT) +
           (s->in[1] << PTXI_RANK_SHIFT);
}

PTXI_SCALAR(rank_of_address) {
    return (s->in[0] - shared_window(s)) >> PTXI_RANK_SHIFT;
}

/* ---- Special registers ---- */

/* Time is the warp's own count of instructions, so it is the same in every run. */
static uint64_t nanoseconds(ptxi_warp *w, const ptxi_op *op) {
    ptxi_count_steps(w, op);
    return (w->worker->launch->number << 40) + w->steps * NANOSECONDS_PER_STEP +
           w->nanoseconds_slept;
}

PTXI_HANDLER(sleep) {
    w->nanoseconds_slept += ptxi_arg_value(w, op->decoded->args, ptxi_first_lane(mask));
    return op + 1;
}

static uint64_t shape_value(const ptxi_warp *w, ptx_special_register special, unsigned axis) {
    const ptxi_launch *launch = w->worker->launch;
    switch (special) {
    case PTX_SREG_NTID:
        return launch->block[axis];
    case PTX_SREG_CTAID:
        return w->block->position[axis];
    case PTX_SREG_NCTAID:
        return launch->grid[axis];
    case PTX_SREG_CLUSTERID:
        return w->block->cluster->position[axis];
    case PTX_SREG_NCLUSTERID:
        return launch->grid[axis] / launch->cluster[axis];
    case PTX_SREG_CLUSTER_CTAID:
        return w->block->position[axis] % launch->cluster[axis];
    case PTX_SREG_CLUSTER_NCTAID:
        return launch->cluster[axis];
    case PTX_SREG_CLUSTER_CTARANK:
        return w->block->rank;
    case PTX_SREG_CLUSTER_NCTARANK:
        return launch->cluster_size;
    case PTX_SREG_IS_EXPLICIT_CLUSTER:
        return launch->has_clusters;
    case PTX_SREG_GRIDID:
        return launch->number;
    case PTX_SREG_WARPID:
        return w->index;
    case PTX_SREG_NWARPID:
        return launch->machine->gpu.resident_threads / PTXI_LANES;
    case PTX_SREG_SMID:
        return w->block->number % launch->machine->gpu.multiprocessors;
    case PTX_SREG_NSMID:
        return launch->machine->gpu.multiprocessors;
    default:
        return 0;
    }
}

static uint64_t uniform_value(ptxi_warp *w, const ptxi_op *op, ptx_special_register special,
                              unsigned axis) {
    const ptxi_launch *launch = w->worker->launch;
    uint64_t shared = (uint64_t)launch->kernel->static_shared_bytes + launch->dynamic_shared_bytes;
    switch (special) {
    case PTX_SREG_CLOCK:
    case PTX_SREG_CLOCK64:
    case PTX_SREG_GLOBALTIMER:
    case PTX_SREG_GLOBALTIMER_LO:
        return nanoseconds(w, op);
    case PTX_SREG_CLOCK_HI:
    case PTX_SREG_GLOBALTIMER_HI:
        return nanoseconds(w, op) >> 32;
    case PTX_SREG_DYNAMIC_SMEM_SIZE:
        return launch->dynamic_shared_bytes;
    case PTX_SREG_TOTAL_SMEM_SIZE:
        return ptxi_place_bytes(&shared, 0, SHARED_GRANULE);
    case PTX_SREG_AGGR_SMEM_SIZE:
        return ptxi_place_bytes(&shared, 0, SHARED_GRANULE) + PTXI_SHARED_RESERVED;
    case PTX_SREG_RESERVED_SMEM_OFFSET_BEGIN:
    case PTX_SREG_RESERVED_SMEM_OFFSET_0:
        return ptxi_shared_origin(w->block);
    case PTX_SREG_RESERVED_SMEM_OFFSET_1:
        return ptxi_shared_origin(w->block) + 64;
    case PTX_SREG_RESERVED_SMEM_OFFSET_END:
    case PTX_SREG_RESERVED_SMEM_OFFSET_CAP:
        return PTXI_SHARED_RESERVED;
    /* Cooperative groups finds the driver's workspace for a grid's barrier here. */
    case PTX_SREG_ENVREG1:
        return launch->workspace >> 32;
    case PTX_SREG_ENVREG2:
        return launch->workspace;
    default:
        return axis < 3 ? shape_value(w, special, axis) : 0;
    }
}

static uint32_t lane_value(ptx_special_register special, unsigned lane) {
    uint32_t own = 1U << lane;
    switch (special) {
    case PTX_SREG_LANEID:
        return lane;
    case PTX_SREG_LANEMASK_EQ:
        return own;
    case PTX_SREG_LANEMASK_LT:
        return own - 1;
    case PTX_SREG_LANEMASK_LE:
        return own | (own - 1);
    case PTX_SREG_LANEMASK_GT:
        return ~(own | (own - 1));
    default:
        return ~(own - 1);
    }
}

/* The operation's offset is four times the register, plus its component. */
PTXI_HANDLER(special) {
    ptx_special_register special = (ptx_special_register)(op->offset / 4);
    unsigned axis = op->offset % 4;
    ptxi_ref to = *op->decoded->args->refs;
    if (special == PTX_SREG_TID && axis < 3 && mask == PTXI_ALL_LANES)
        memcpy(ptxi_lanes_at(w, to.at), w->thread[axis], sizeof w->thread[axis]);
    else if (special == PTX_SREG_TID)
        PTXI_EACH_LANE (lane, mask)
            ptxi_set(w, to, lane, axis < 3 ? w->thread[axis][lane] : 0);
    else if (special >= PTX_SREG_LANEID && special <= PTX_SREG_LANEMASK_GT)
        PTXI_EACH_LANE (lane, mask)
            ptxi_set(w, to, lane, lane_value(special, lane));
    else
        broadcast(w, to, uniform_value(w, op, special, axis), mask);
    return op + 1;
}

/* What the CPU device has no use for, such as a cache policy, is 0. */
PTXI_SCALAR(zero) {
    (void)s;
    return 0;
}

/* No cluster is ever cancelled, so each runs for itself, and the answer to try_cancel is all 0. */
PTXI_HANDLER(query_cancel) {
    const ptxi_arg *result = op->decoded->args;
    for (size_t i = 0; i < result->count; i++)
        broadcast(w, result->refs[i], 0, mask);
    return op + 1;
}
