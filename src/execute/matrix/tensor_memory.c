#include "execute/matrix/tensor_memory.h"

#include "execute/check/hooks.h"
#include "execute/findings.h"
#include "execute/matrix/tile.h"
#include "execute/ops/scalar.h"

enum {
    GRANULE = 32, /* Columns. */
    LANE_BYTES = 4 * PTXI_TENSOR_COLUMNS
};

/* The bits of ptxi_cta.tensor_allocated for some columns, which lie within the memory. */
static uint32_t granules_of(unsigned column, unsigned count) {
    return (2U << (column + count - 1) / GRANULE) - (1U << column / GRANULE);
}

static ptxi_pointer pointer_to_cells(ptxi_actor by, uint32_t rank, uint32_t address,
                                     unsigned count) {
    unsigned lane = address >> 16;
    unsigned column = address & 0xFFFF;
    bool exists = lane < PTXI_TENSOR_LANES && column + count <= PTXI_TENSOR_COLUMNS;
    if (!exists ||
        granules_of(column, count) & ~by.w->block->cluster->blocks[rank].tensor_allocated)
        ptxi_halt(by, PTXI_CODE_OUT_OF_BOUNDS,
                  "%s uses columns %u to %u of lane %u of tensor memory, which %s",
                  ptxi_mnemonic_of(by.op), column, column + count - 1, lane,
                  exists ? "are not all allocated" : "has 512 columns and 128 lanes");
    return ptxi_in_rank(PTXI_TENSOR, rank, lane * LANE_BYTES + 4 * column);
}

uint32_t *ptxi_touch_cells(ptxi_task *task, uint32_t rank, uint32_t address, unsigned columns,
                           unsigned access) {
    return (uint32_t *)ptxi_task_touch(task, pointer_to_cells(task->by, rank, address, columns),
                                       4 * (uint64_t)columns, 4, access);
}

uint32_t ptxi_tensor_ranks(ptxi_actor by) {
    uint32_t rank = by.w->block->rank;
    if (!ptxi_op_has(by.op, PTX_CTA_GROUP_2))
        return 1U << rank;
    if ((rank | 1) < by.w->worker->launch->cluster_size)
        return 3U << (rank & ~1U);
    ptxi_halt(by, PTXI_CODE_TENSOR_ALLOCATION,
              "%s needs a pair of blocks, and the cluster has no peer for this one",
              ptxi_mnemonic_of(by.op));
    return 0;
}

/* ---- Allocation ---- */

static bool create_memory(ptxi_warp *w) {
    ptxi_cta *block = w->block;
    size_t size = (size_t)PTXI_TENSOR_LANES * LANE_BYTES;
    uint8_t *bytes = ptxi_allocate(w->worker->allocator, 1, size);
    block->tensor = (ptxi_window){ptxi_shared_origin(block), bytes ? size : 0, bytes,
                                  .space = PTXI_TENSOR, .block = block};
    return bytes || ptxi_exhausted(w->worker);
}

PTXI_HANDLER(allocate_columns) {
    ptxi_actor by = {w, op, ptxi_first_lane(mask)};
    ptxi_cta *block = w->block;
    if (!ptxi_converge(w, op, mask) || !ptxi_tensor_ranks(by) ||
        (!block->tensor.bytes && !create_memory(w)) || !block->tensor.bytes)
        return NULL;
    uint32_t count = (uint32_t)ptxi_named_value(w, op, "columns", by.lane, 0);
    if (count < GRANULE || count > PTXI_TENSOR_COLUMNS || count & (count - 1))
        return ptxi_halt(by, PTXI_CODE_TENSOR_ALLOCATION,
                         "%u columns are asked for, which is not a power of two from 32 to 512",
                         count);
    uint32_t column = 0;
    while (column + count <= PTXI_TENSOR_COLUMNS &&
           block->tensor_allocated & granules_of(column, count))
        column += GRANULE;
    if (column + count > PTXI_TENSOR_COLUMNS)
        return ptxi_halt(by, PTXI_CODE_TENSOR_ALLOCATION,
                         "%u columns are asked for, but the block holds %d of the 512", count,
                         GRANULE * __builtin_popcount(block->tensor_allocated));
    block->tensor_allocated |= granules_of(column, count);
    for (size_t lane = 0; lane < PTXI_TENSOR_LANES; lane++)
        memset(block->tensor.bytes + lane * LANE_BYTES + 4 * (size_t)column, 0, 4 * (size_t)count);
    if (!ptxi_store(by, ptxi_pointer_of(w, op->decoded->args, by.lane), &column, sizeof column))
        return NULL;
    if (w->checks)
        ptxi_check_new_columns(by, column, count);
    return w->worker->has_faulted ? NULL : op + 1;
}

/* To the checker, it writes all that it frees. */
PTXI_HANDLER(free_columns) {
    ptxi_actor by = {w, op, ptxi_first_lane(mask)};
    if (!ptxi_converge(w, op, mask))
        return NULL;
    uint32_t column = (uint32_t)ptxi_named_value(w, op, "taddr", by.lane, 0);
    uint32_t count = (uint32_t)ptxi_named_value(w, op, "columns", by.lane, 0);
    if (column % GRANULE || count % GRANULE || !count || column >= PTXI_TENSOR_COLUMNS ||
        count > PTXI_TENSOR_COLUMNS - column ||
        granules_of(column, count) & ~w->block->tensor_allocated)
        return ptxi_halt(by, PTXI_CODE_TENSOR_ALLOCATION,
                         "%u columns from 0x%x are freed, which are not allocated", count, column);
    for (unsigned lane = 0; w->checks && lane < PTXI_TENSOR_LANES; lane++)
        ptxi_touch(
            by, pointer_to_cells(by, w->block->rank, ptxi_tensor_address(column, lane, 0), count),
            4 * (uint64_t)count, 4, PTX_ACCESS_STORE);
    w->block->tensor_allocated &= ~granules_of(column, count);
    return w->worker->has_faulted ? NULL : op + 1;
}

/* ---- Loads and stores. They are made at once, and the checker holds them open until the wait.
 * ---- */

typedef struct cell {
    unsigned lane, column;
} cell;

/* Where a thread's register `i` lies. For .16x32bx2 that is within its half of the warp. */
static cell cell_of(ptx_modifier shape, unsigned thread, unsigned i) {
    switch (shape) {
    case PTX_16X64B:
        return (cell){thread / 4 + thread % 2 * 8, thread / 2 % 2 + 2 * i};
    case PTX_16X128B:
        return (cell){thread / 4 + i % 2 * 8, thread % 4 + i / 2 * 4};
    case PTX_16X256B:
        return (cell){thread / 4 + i / 2 % 2 * 8, thread % 4 * 2 + i % 2 + i / 4 * 8};
    default:
        return (cell){shape == PTX_32X32B ? thread : thread % 16, i};
    }
}

/* The rows that an instruction moves: 16 lanes, or 32, or 16 twice at different columns. */
typedef struct region {
    unsigned rows, columns;
    unsigned spread; /* Columns for each register: 2 where they are of 16 bits. */
} region;

static region region_of(const ptxi_op *op) {
    ptx_modifier shape = op->decoded->modes->shape;
    unsigned rows = shape == PTX_32X32B || shape == PTX_16X32BX2 ? 32 : 16;
    unsigned spread = ptxi_op_has(op, PTX_PACK_16B) || ptxi_op_has(op, PTX_UNPACK_16B) ? 2 : 1;
    return (region){rows, ptxi_arg_named(op, "r")->count * spread * PTXI_LANES / rows, spread};
}

static uint32_t row_address(const ptxi_task *task, unsigned row) {
    if (task->by.op->decoded->modes->shape != PTX_16X32BX2)
        return ptxi_tensor_address(task->product.d, row, 0);
    return ptxi_tensor_address(task->product.d, row % 16, row / 16 * task->product.shape);
}

static unsigned access_of(const ptxi_op *op) {
    return op->decoded->modes->opcode == PTX_OP_TCGEN05_ST ? PTX_ACCESS_STORE : PTX_ACCESS_LOAD;
}

static void touch_region(ptxi_task *task) {
    region moved = region_of(task->by.op);
    for (unsigned row = 0; row < moved.rows; row++)
        ptxi_touch_cells(task, task->by.w->block->rank, row_address(task, row), moved.columns,
                         access_of(task->by.op));
}

static void move_register(uint32_t *value, uint32_t *cells, unsigned spread, bool is_store) {
    if (!is_store) {
        *value = spread == 1 ? *cells : (cells[0] & 0xFFFF) | cells[1] << 16;
    } else if (spread == 1) {
        *cells = *value;
    } else {
        cells[0] = *value & 0xFFFF;
        cells[1] = *value >> 16;
    }
}

static void reduce_registers(const ptxi_warp *w, const ptxi_op *op, ptxi_mask mask) {
    const ptxi_arg *loaded = op->decoded->args;
    PTXI_EACH_LANE (lane, mask) {
        uint64_t values[128];
        for (size_t i = 0; i < loaded->count; i++)
            values[i] = ptxi_get(w, loaded->refs[i], lane);
        ptxi_set(w, *loaded[1].refs, lane,
                 ptxi_reduce_values(op->decoded->modes, values, loaded->count));
    }
}

/* A warp reaches only its own quarter of the lanes, whatever the address says. */
PTXI_HANDLER(move_columns) {
    if (!ptxi_converge(w, op, mask))
        return NULL;
    const ptxi_arg *registers = ptxi_arg_named(op, "r");
    ptx_modifier shape = op->decoded->modes->shape;
    region moved = region_of(op);
    bool is_store = access_of(op) == PTX_ACCESS_STORE;
    ptxi_task task = {touch_region,
                      {w, op, ptxi_first_lane(mask)},
                      .queue = is_store ? PTXI_TENSOR_STORES : PTXI_TENSOR_LOADS};
    uint32_t *rows[PTXI_LANES];
    task.product.d = ptxi_tensor_address(
        ptxi_named_value(w, op, "taddr", task.by.lane, 0) & 0x1FFFFF, w->index % 4 * PTXI_LANES, 0);
    task.product.shape = (uint32_t)ptxi_named_value(w, op, "half_offset", 0, 0);
    for (unsigned row = 0; row < moved.rows; row++) {
        ptxi_pointer pointer =
            pointer_to_cells(task.by, w->block->rank, row_address(&task, row), moved.columns);
        if (w->worker->has_faulted)
            return NULL;
        rows[row] =
            (uint32_t *)(w->block->tensor.bytes + ptxi_low_bits(pointer.address, PTXI_RANK_SHIFT));
    }
    for (unsigned i = 0; i < registers->count; i++)
        PTXI_EACH_LANE (thread, mask) {
            cell at = cell_of(shape, thread, i);
            move_register((uint32_t *)ptxi_lanes_at(w, registers->refs[i].at) + thread,
                          rows[shape == PTX_16X32BX2 ? thread : at.lane] +
                              (size_t)at.column * moved.spread,
                          moved.spread, is_store);
        }
    if (op->decoded->modes->opcode == PTX_OP_TCGEN05_LD_RED)
        reduce_registers(w, op, mask);
    return !w->checks || ptxi_start_task(&task) ? op + 1 : NULL;
}

/* ---- Copies and shifts ---- */

/* The lane that gets a row, in its nth copy. */
static unsigned lane_for(const ptxi_op *op, unsigned rows, unsigned row, unsigned copy) {
    if (rows == 4)
        return row * 32;
    return ptxi_op_has(op, PTX_WARPX2_01_23) ? row % 32 + row / 32 * 64 + copy * 32
                                             : row + copy * rows;
}

static unsigned rows_of(ptx_modifier shape) {
    return shape == PTX_4X256B ? 4 : shape == PTX_32X128B ? 32 : shape == PTX_64X128B ? 64 : 128;
}

/* Elements of 4 bits go to the middle of their bytes. */
static void copy_tile(ptxi_task *task, uint32_t rank) {
    const ptxi_op *op = task->by.op;
    ptx_modifier shape = op->decoded->modes->shape;
    unsigned bits = ptxi_op_has(op, PTX_B6X16_P32) ? 6 : ptxi_op_has(op, PTX_B4X16_P64) ? 4 : 8;
    unsigned rows = rows_of(shape);
    uint32_t elements[32];
    ptxi_tile tile = {task->product.a,
                      rank,
                      0,
                      1,
                      shape == PTX_4X256B || shape == PTX_128X256B ? 32 : 16,
                      bits,
                      true,
                      false,
                      elements,
                      0,
                      1};
    for (; tile.first_line < rows; tile.first_line++) {
        if (task->by.w->checks)
            ptxi_touch_tile(task, &tile);
        if (!ptxi_read_tile(task->by, &tile))
            return;
        for (unsigned copy = 0; copy < (rows == 4 ? 1 : PTXI_TENSOR_LANES / rows); copy++) {
            uint32_t address =
                ptxi_tensor_address(task->product.d, lane_for(op, rows, tile.first_line, copy), 0);
            uint8_t *to =
                (uint8_t *)ptxi_touch_cells(task, rank, address, tile.length / 4, PTX_ACCESS_STORE);
            for (unsigned i = 0; to && i < tile.length; i++)
                to[i] = (uint8_t)(elements[i] << (bits == 4 ? 2 : 0));
        }
    }
}

void ptxi_shift_lanes(ptxi_task *task, uint32_t rank, uint32_t address) {
    uint32_t *previous = NULL;
    for (unsigned lane = 0; lane < PTXI_TENSOR_LANES; lane++) {
        uint32_t *cells =
            ptxi_touch_cells(task, rank, ptxi_tensor_address(address & 0xFFFF, lane, 0), 8,
                             PTX_ACCESS_LOAD | PTX_ACCESS_STORE);
        if (cells && previous && lane % 32)
            memcpy(previous, cells, 8 * sizeof *cells);
        previous = cells;
    }
}

static void copy_or_shift(ptxi_task *task) {
    PTXI_EACH_LANE (rank, ptxi_tensor_ranks(task->by))
        if (task->by.op->decoded->modes->opcode == PTX_OP_TCGEN05_CP)
            copy_tile(task, rank);
        else
            ptxi_shift_lanes(task, rank, task->product.d);
}

PTXI_HANDLER(fill_columns) {
    PTXI_EACH_LANE (lane, mask) {
        ptxi_task task = {copy_or_shift, {w, op, lane}, .queue = PTXI_IN_ORDER};
        task.product.d = (uint32_t)ptxi_named_value(w, op, "taddr", lane, 0);
        task.product.a = ptxi_named_value(w, op, "s_desc", lane, 0);
        if (!ptxi_start_task(&task))
            return NULL;
    }
    return op + 1;
}
