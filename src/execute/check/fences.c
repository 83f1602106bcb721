/* The fences and waits whose absence no pair of accesses shows. */
#include "execute/check/checker.h"

/* ---- wgmma.fence ---- */

static bool writes_operand_of(const ptxi_op *writer, const ptxi_op *product) {
    const ptxi_arg *result = writer->decoded->args;
    const ptxi_arg *held[] = {product->decoded->args, ptxi_arg_named(product, "a")};
    if (!writer->decoded->arg_count || !(result->access & PTX_ACCESS_WRITE) || !result->count)
        return false;
    for (size_t i = 0; i < 2; i++)
        for (size_t j = 0; held[i] && j < held[i]->count; j++)
            if (held[i]->refs[j].at == result->refs->at)
                return true;
    return false;
}

/* The latest write of a product's registers, if the code since the previous wait is straight and
 * has no fence. Compilers put moves after a fence, so one anywhere in that code will do. */
static const ptxi_op *unfenced_write(const ptxi_op *product) {
    const ptxi_op *write = NULL;
    for (const ptxi_op *op = product; op-- > product->decoded->routine->ops;) {
        const ptxi_modes *modes = op->decoded->is_instruction ? op->decoded->modes : NULL;
        if (modes && modes->opcode == PTX_OP_WGMMA_WAIT_GROUP)
            return write;
        if (op->decoded->semantics == &ptxi_runs_jump ||
            op->decoded->semantics == &ptxi_runs_wgmma ||
            (modes && modes->opcode == PTX_OP_WGMMA_FENCE))
            break;
        write = !write && modes && writes_operand_of(op, product) ? op : write;
    }
    return NULL;
}

void ptxi_check_wgmma_fence(ptxi_warp *w, const ptxi_op *op) {
    ptxi_actor by = {w, op, ptxi_first_lane(w->alive)};
    const ptxi_op *write = unfenced_write(op);
    ptxi_run_finding *finding =
        w->checks->has_wgmma_fence && !write
            ? NULL
            : ptxi_begin_finding(by, PTXI_CODE_ASYNC_WAIT, PTX_SEVERITY_ERROR, NULL);
    if (!finding)
        return;
    ptxi_say(&finding->message, "in %s, no wgmma.fence comes %s", ptxi_name_actor(by).text,
             write ? "between a write of its registers and this wgmma.mma_async"
                   : "before the first wgmma.mma_async");
    if (write)
        ptxi_say(ptxi_add_note(finding, write->decoded->statement), "the latest write is here");
    ptxi_say(&finding->help, "put wgmma.fence between the writes of its registers and the product");
}

/* ---- Tensor maps that a block has written ---- */

static ptxi_written_map *find_map(const ptxi_warp *w, const uint8_t *bytes) {
    ptxi_written_map *maps = w->block->checks->written_maps;
    for (size_t i = 0; i < PTXI_WRITTEN_MAPS; i++)
        if (maps[i].bytes == bytes)
            return &maps[i];
    return NULL;
}

void ptxi_check_map_write(ptxi_actor by, const uint8_t *bytes) {
    ptxi_written_map *map = find_map(by.w, bytes);
    if (map || (map = find_map(by.w, NULL)))
        *map = (ptxi_written_map){bytes, by.op};
}

void ptxi_check_map_acquire(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    PTXI_EACH_LANE (lane, lanes) {
        ptxi_pointer pointer = ptxi_pointer_of(w, op->decoded->args, lane);
        ptxi_window window;
        ptxi_written_map *map = ptxi_find_window(w, pointer, &window)
                                    ? find_map(w, window.bytes + (pointer.address - window.address))
                                    : NULL;
        if (map)
            map->bytes = NULL;
    }
}

void ptxi_check_map_use(ptxi_actor by, const uint8_t *bytes) {
    const ptxi_written_map *map = find_map(by.w, bytes);
    ptxi_run_finding *finding =
        map ? ptxi_begin_finding(by, PTXI_CODE_PROXY_FENCE, PTX_SEVERITY_ERROR, map->write->decoded)
            : NULL;
    if (!finding)
        return;
    ptxi_say(&finding->message,
             "%s uses a tensor map that its block has written, and has not acquired since",
             ptxi_name_actor(by).text);
    ptxi_say(ptxi_add_note(finding, map->write->decoded->statement), "it is written here");
    ptxi_say(&finding->help,
             "put fence.proxy.tensormap::generic.acquire on the map between the two");
}

/* ---- Ending ---- */

void ptxi_check_abandoned_store(const ptxi_task *task) {
    ptxi_run_finding *finding =
        ptxi_begin_finding(task->by, PTXI_CODE_ASYNC_WAIT, PTX_SEVERITY_ERROR, NULL);
    if (!finding)
        return;
    ptxi_say(&finding->message,
             "%s starts a copy from shared memory, and its block ends without waiting for it",
             ptxi_name_actor(task->by).text);
    ptxi_say(&finding->help,
             "commit it, and put cp.async.bulk.wait_group.read 0 before the thread ends");
}
