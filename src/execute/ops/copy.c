/* Asynchronous copies and stores of ranges of bytes. */
#include "execute/async.h"

enum {
    BULK_ALIGNMENT = 16
};

static void reduce_range(const ptxi_task *task, uint8_t *to, const uint8_t *from, size_t size) {
    const ptxi_modes *modes = task->by.op->decoded->modes;
    for (size_t at = 0; at < size; at += modes->bits / 8) {
        uint64_t value = 0;
        memcpy(&value, from + at, modes->bits / 8);
        ptxi_reduce_in_place(to + at, modes->operation, modes->types[0], value,
                             false); /* An H100 keeps subnormals. */
    }
}

static unsigned access_of(const ptxi_task *task) {
    return PTX_ACCESS_STORE | (task->by.op->decoded->modes->operation ? PTX_ACCESS_LOAD : 0);
}

static void deliver(const ptxi_task *task, uint8_t *to, const uint8_t *from, size_t size) {
    if (task->by.op->decoded->modes->operation)
        reduce_range(task, to, from, size);
    else if (task->copy.byte_mask == UINT16_MAX)
        memmove(to, from, size);
    else
        for (size_t at = 0; at < size; at++)
            to[at] = task->copy.byte_mask >> at % 16 & 1 ? from[at] : to[at];
}

/* What is skipped of the source becomes zeros. */
static void copy_range(ptxi_task *task) {
    uint32_t size = task->copy.size;
    uint32_t start = task->copy.skipped_start < size ? task->copy.skipped_start : size;
    uint32_t length =
        size - start > task->copy.skipped_end ? size - start - task->copy.skipped_end : 0;
    uint32_t alignment = size && size < BULK_ALIGNMENT ? size : BULK_ALIGNMENT;
    ptxi_pointer source = {task->from.space, task->from.address + start};
    const uint8_t *from =
        length ? ptxi_task_touch(task, source, length, start ? 1 : alignment, PTX_ACCESS_LOAD)
               : NULL;
    uint8_t *to = ptxi_task_touch(task, task->to, size, alignment, access_of(task));
    if (!to || (length && !from))
        return;
    if (length)
        deliver(task, to + start, from, length);
    memset(to, 0, start);
    memset(to + start + length, 0, size - start - length);
}

PTXI_HANDLER(async_copy) {
    const ptxi_arg *args = op->decoded->args;
    const ptxi_arg *taken = ptxi_arg_named(op, "src_size");
    const ptxi_arg *ignored = ptxi_arg_named(op, "ignore_src");
    uint32_t size = (uint32_t)ptxi_arg_value(w, &args[2], 0);
    ptxi_task task = {copy_range, .queue = PTXI_COPIES,
                      .copy = {.size = size, .byte_mask = UINT16_MAX}};
    PTXI_EACH_LANE (lane, mask) {
        uint64_t length = taken ? ptxi_arg_value(w, taken, lane)
                          : ignored && ptxi_arg_value(w, ignored, lane) ? 0
                                                                        : size;
        task.by = (ptxi_actor){w, op, lane};
        task.to = ptxi_pointer_of(w, &args[0], lane);
        task.from = ptxi_pointer_of(w, &args[1], lane);
        task.copy.skipped_end = length < size ? size - (uint32_t)length : 0;
        if (!ptxi_start_task(&task))
            return NULL;
    }
    return op + 1;
}

bool ptxi_start_bulk_task(ptxi_task *task) {
    ptxi_actor by = task->by;
    task->queue = ptxi_arg_named(by.op, "mbar") ? PTXI_BY_MBARRIER : PTXI_BULK_COPIES;
    if (task->queue == PTXI_BULK_COPIES)
        return ptxi_start_task(task);
    ptxi_mbarrier named = task->mbarrier = ptxi_find_mbarrier(by, ptxi_named_pointer(by, "mbar"));
    if (!named.word || !ptxi_arg_named(by.op, "cta_mask"))
        return ptxi_start_task(task);
    PTXI_EACH_LANE (rank, (uint32_t)ptxi_named_value(by.w, by.op, "cta_mask", by.lane, 0)) {
        /* Of a pair of blocks, the one that is signalled has the parity of the one that was named.
         */
        uint32_t signalled =
            ptxi_op_has(by.op, PTX_CTA_GROUP_2) ? (rank & ~1U) | (named.block->rank & 1) : rank;
        task->to =
            ptxi_in_rank(task->to.space, rank, ptxi_low_bits(task->to.address, PTXI_RANK_SHIFT));
        task->mbarrier = ptxi_mbarrier_in(by, named, signalled);
        if (!ptxi_start_task(task))
            return false;
    }
    return true;
}

PTXI_HANDLER(bulk_copy) {
    PTXI_EACH_LANE (lane, mask) {
        ptxi_actor by = {w, op, lane};
        ptxi_task task = {copy_range, by, .to = ptxi_named_pointer(by, "dst"),
                          .from = ptxi_named_pointer(by, "src")};
        task.copy.size = (uint32_t)ptxi_named_value(w, op, "size", lane, 0);
        task.copy.skipped_start = (uint32_t)ptxi_named_value(w, op, "ignore_left", lane, 0);
        task.copy.skipped_end = (uint32_t)ptxi_named_value(w, op, "ignore_right", lane, 0);
        task.copy.byte_mask = (uint16_t)ptxi_named_value(w, op, "byte_mask", lane, UINT16_MAX);
        task.bytes = (int32_t)task.copy.size;
        if (task.copy.size % BULK_ALIGNMENT)
            return ptxi_halt(by, PTXI_CODE_MISALIGNED_ACCESS,
                             "a bulk copy has %u bytes, which is not a multiple of 16",
                             task.copy.size);
        if (task.copy.size && !ptxi_start_bulk_task(&task))
            return NULL;
    }
    return op + 1;
}

static void store_data(ptxi_task *task) {
    uint8_t *to =
        ptxi_task_touch(task, task->to, task->copy.size, task->copy.size, access_of(task));
    if (to)
        deliver(task, to, task->copy.data, task->copy.size);
}

/* st.async and red.async with an mbarrier, and the answer to clusterlaunchcontrol.try_cancel. */
PTXI_HANDLER(async_store) {
    const ptxi_arg *value = ptxi_arg_named(op, "b");
    size_t size = op->decoded->modes->bits / 8;
    PTXI_EACH_LANE (lane, mask) {
        ptxi_task task = {store_data,
                          {w, op, lane},
                          .queue = PTXI_BY_MBARRIER,
                          .to = ptxi_pointer_of(w, op->decoded->args, lane)};
        ptxi_pointer mbarrier = ptxi_named_pointer(task.by, "mbar");
        task.copy.size = (uint32_t)size * (value ? value->count : 1);
        task.copy.byte_mask = UINT16_MAX;
        task.bytes = (int32_t)task.copy.size;
        for (size_t i = 0; value && i < value->count; i++)
            ptxi_get_bytes(w, value->refs[i], lane, task.copy.data + i * size, size);
        ptxi_mbarrier named = task.mbarrier = ptxi_find_mbarrier(task.by, mbarrier);
        bool is_for_all = ptxi_op_has(op, PTX_MULTICAST_CLUSTER_ALL);
        for (uint32_t rank = 0; rank < (is_for_all ? w->worker->launch->cluster_size : 1); rank++) {
            if (is_for_all) {
                uint64_t offset = ptxi_low_bits(task.to.address, PTXI_RANK_SHIFT);
                task.to = ptxi_in_rank(PTXI_CLUSTER, rank, offset);
                task.mbarrier = ptxi_mbarrier_in(task.by, named, rank);
            }
            if (!ptxi_start_task(&task))
                return NULL;
        }
    }
    return op + 1;
}
