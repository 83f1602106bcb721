/* mbarrier objects. Each is the 64 bits of shared memory that the kernel gave it. */
#include "execute/async.h"
#include "execute/check/hooks.h"

enum {
    COUNT_BITS = 20,
    BYTES_AT = 2 * COUNT_BITS,
    PHASE_AT = BYTES_AT + COUNT_BITS + 1,
    VALID_AT = PHASE_AT + 1,
    VALID = 2 /* Neither zeros nor ones pass for an mbarrier. */
};

static ptxi_mbarrier_state unpack(uint64_t word) {
    return (ptxi_mbarrier_state){(uint32_t)ptxi_low_bits(word, COUNT_BITS),
                                 (uint32_t)ptxi_low_bits(word >> COUNT_BITS, COUNT_BITS),
                                 (int32_t)ptxi_sign_extend(word >> BYTES_AT, COUNT_BITS + 1),
                                 word >> PHASE_AT & 1, word >> VALID_AT == VALID};
}

static uint64_t pack(ptxi_mbarrier_state state) {
    return ptxi_low_bits(state.pending, COUNT_BITS) |
           ptxi_low_bits(state.expected, COUNT_BITS) << COUNT_BITS |
           ptxi_low_bits((uint64_t)state.bytes, COUNT_BITS + 1) << BYTES_AT |
           (uint64_t)state.phase << PHASE_AT | (uint64_t)(state.is_valid ? VALID : 0) << VALID_AT;
}

ptxi_mbarrier_state ptxi_read_mbarrier(ptxi_mbarrier mbarrier) {
    uint64_t word = 0;
    memcpy(&word, mbarrier.word, sizeof word);
    return unpack(word);
}

static void write_state(ptxi_mbarrier mbarrier, ptxi_mbarrier_state state) {
    uint64_t word = pack(state);
    memcpy(mbarrier.word, &word, sizeof word);
}

/* With .cta_group::2, a .shared::cta address may be that of the peer's. */
ptxi_mbarrier ptxi_find_mbarrier(ptxi_actor by, ptxi_pointer pointer) {
    if (pointer.space == PTXI_SHARED && ptxi_op_has(by.op, PTX_CTA_GROUP_2))
        pointer.space = PTXI_CLUSTER;
    if (pointer.space == PTXI_GENERIC && pointer.address < PTXI_WINDOW_BYTES &&
        by.op->decoded->modes->opcode == PTX_OP_TCGEN05_COMMIT)
        pointer.space = PTXI_CLUSTER;
    ptxi_extent extent = ptxi_resolve_extent(by, pointer, 8, 8, PTX_ACCESS_LOAD | PTX_ACCESS_STORE);
    if (extent.bytes && extent.window.space != PTXI_SHARED) {
        ptxi_halt(by, PTXI_CODE_ADDRESS_SPACE, "an mbarrier must be in shared memory");
        return (ptxi_mbarrier){0};
    }
    ptxi_mbarrier found = {extent.bytes, extent.window.block};
    if (extent.bytes && by.w->checks)
        ptxi_check_mbarrier_use(by, found, &extent);
    return found;
}

ptxi_mbarrier ptxi_mbarrier_in(ptxi_actor by, ptxi_mbarrier mbarrier, uint32_t rank) {
    if (!mbarrier.word || rank == mbarrier.block->rank)
        return mbarrier;
    uint64_t offset = ptxi_mbarrier_offset(mbarrier);
    return ptxi_find_mbarrier(by, ptxi_in_rank(PTXI_CLUSTER, rank, offset));
}

void ptxi_count_down(ptxi_actor by, ptxi_mbarrier mbarrier, int32_t arrivals, int32_t bytes) {
    ptxi_mbarrier_state state = ptxi_read_mbarrier(mbarrier);
    if (by.w->checks)
        ptxi_check_count_down(by, mbarrier, arrivals, bytes);
    state.pending -= (uint32_t)arrivals;
    state.bytes = (int32_t)((int64_t)state.bytes - bytes);
    bool completes = !state.pending && !state.bytes;
    if (completes) {
        state.phase = !state.phase;
        state.pending = state.expected;
    }
    write_state(mbarrier, state);
    by.w->has_progressed = true;
    if (completes && by.w->checks)
        ptxi_check_phase_end(by, mbarrier);
}

static ptxi_mbarrier named_mbarrier(ptxi_actor by) {
    return ptxi_find_mbarrier(by, ptxi_named_pointer(by, "mbar"));
}

/* Of mbarrier.inval too, which has no count. */
PTXI_HANDLER(mbarrier_init) {
    PTXI_EACH_LANE (lane, mask) {
        ptxi_actor by = {w, op, lane};
        ptxi_pointer pointer = ptxi_named_pointer(by, "mbar");
        uint32_t count = (uint32_t)ptxi_named_value(w, op, "count", lane, 0);
        if (!ptxi_find_mbarrier(by, pointer).word)
            return NULL;
        uint64_t word = pack((ptxi_mbarrier_state){count, count, 0, false, count != 0});
        if (!ptxi_store(by, pointer, &word, sizeof word))
            return NULL;
    }
    return op + 1;
}

/* `together` has the lanes for the checker to release: all for the first that comes to an mbarrier.
 */
static void arrive(ptxi_actor by, ptxi_mbarrier mbarrier, ptxi_mask together) {
    ptx_opcode opcode = by.op->decoded->modes->opcode;
    const ptxi_arg *token = ptxi_arg_named(by.op, "state");
    int32_t count =
        token
            ? (int32_t)ptxi_low_bits(ptxi_named_value(by.w, by.op, "count", by.lane, 1), COUNT_BITS)
            : 0;
    int32_t bytes = (int32_t)ptxi_low_bits(ptxi_named_value(by.w, by.op, "bytes", by.lane, 0), 31);
    ptxi_mbarrier_state state = ptxi_read_mbarrier(mbarrier);
    if (token)
        ptxi_set(by.w, *token->refs, by.lane, pack(state));
    if (opcode == PTX_OP_MBARRIER_ARRIVE_DROP || opcode == PTX_OP_MBARRIER_ARRIVE_DROP_EXPECT_TX) {
        state.expected -= (uint32_t)count;
        write_state(mbarrier, state);
    }
    if (token && by.w->checks)
        ptxi_check_arrival(by, mbarrier, together);
    ptxi_count_down(by, mbarrier, count, opcode == PTX_OP_MBARRIER_COMPLETE_TX ? bytes : -bytes);
}

/* Every arrival, and expect_tx and complete_tx, which are those with no token. */
PTXI_HANDLER(mbarrier_arrive) {
    const uint8_t *previous = NULL;
    PTXI_EACH_LANE (lane, mask) {
        ptxi_actor by = {w, op, lane};
        ptxi_mbarrier named = named_mbarrier(by);
        if (!named.word)
            return NULL;
        PTXI_EACH_LANE (
            rank, (uint32_t)ptxi_named_value(w, op, "cta_mask", lane, 1U << named.block->rank)) {
            ptxi_mbarrier mbarrier = ptxi_mbarrier_in(by, named, rank);
            if (!mbarrier.word)
                return NULL;
            arrive(by, mbarrier, mbarrier.word == previous ? 0 : mask);
            previous = mbarrier.word;
        }
    }
    return op + 1;
}

/* Whether the phase that a lane names has ended. `together` has the lanes that ask the same. */
static bool has_phase_ended(ptxi_actor by, const ptxi_arg *address, ptxi_mask together) {
    ptxi_pointer pointer = ptxi_pointer_of(by.w, address, by.lane);
    ptxi_mbarrier mbarrier = ptxi_find_mbarrier(by, pointer);
    if (!mbarrier.word)
        return false;
    uint64_t value = ptxi_arg_value(by.w, address + 1, by.lane);
    bool phase = ptx_type_bits(address[1].type) == 64 ? unpack(value).phase : value & 1;
    while (ptxi_read_mbarrier(mbarrier).phase == phase && ptxi_land_for(by.w, mbarrier))
        continue;
    if (ptxi_read_mbarrier(mbarrier).phase == phase) {
        ptxi_note_poll(by.w, pointer.address, pack(ptxi_read_mbarrier(mbarrier)));
        by.w->awaited = (ptxi_awaited){by.op, mbarrier.word, mbarrier.block};
        return false;
    }
    if (by.w->checks)
        ptxi_check_wait(by.w, mbarrier, together);
    return true;
}

PTXI_HANDLER(mbarrier_test) {
    const ptxi_arg *address = ptxi_arg_named(op, "mbar");
    ptxi_mask done = 0;
    for (ptxi_mask left = mask, together = 0; left; left &= ~together) {
        unsigned first = ptxi_first_lane(left);
        together = ptxi_lanes_like(w, *address[1].refs, first,
                                   ptxi_lanes_like(w, *address->refs, first, left));
        done |= has_phase_ended((ptxi_actor){w, op, first}, address, together) ? together : 0;
    }
    /* A wait that has ended is news, even if it is the same wait as in the last iteration. */
    if (done) {
        w->has_progressed = true;
        w->awaited.op = done == mask ? NULL : w->awaited.op;
        ptxi_note_poll(w, w->steps, done);
    }
    ptxi_put_mask(w, op->at[0], done, mask);
    return w->worker->has_faulted ? NULL : op + 1;
}

PTXI_HANDLER(mbarrier_pending_count) {
    PTXI_EACH_LANE (lane, mask)
        ptxi_set(w, *op->decoded->args->refs, lane,
                 unpack(ptxi_named_value(w, op, "state", lane, 0)).pending);
    return op + 1;
}
