/* The tensor memory of tcgen05: 128 lanes of 512 columns of 32 bits, in each block. */
#ifndef PTXI_EXECUTE_MATRIX_TENSOR_MEMORY_H
#define PTXI_EXECUTE_MATRIX_TENSOR_MEMORY_H

#include "execute/async.h"

/* An address has a lane in its upper half, and a column in its lower. */
static inline uint32_t ptxi_tensor_address(uint32_t base, unsigned lanes, unsigned columns) {
    return base + (lanes << 16) + columns;
}

/* As ptxi_task_touch, for some columns of one lane in the block with a rank. */
uint32_t *ptxi_touch_cells(ptxi_task *task, uint32_t rank, uint32_t address, unsigned columns,
                           unsigned access);

/* The ranks of the blocks that an instruction acts on: its own, or with .cta_group::2, its pair. 0
 * after a fault. */
uint32_t ptxi_tensor_ranks(ptxi_actor by);

/* Moves 8 columns of each 32 lanes down by a lane, as tcgen05.shift does. */
void ptxi_shift_lanes(ptxi_task *task, uint32_t rank, uint32_t address);

#endif
