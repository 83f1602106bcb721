/* Matrices in shared memory, as the descriptors of wgmma and tcgen05 lay them out. */
#ifndef PTXI_EXECUTE_MATRIX_TILE_H
#define PTXI_EXECUTE_MATRIX_TILE_H

#include "execute/async.h"

typedef struct ptxi_tile {
    uint64_t descriptor;
    uint32_t rank;       /* Of the block that holds it. */
    unsigned first_line; /* Lines are rows of a and columns of b. */
    unsigned lines, length;
    unsigned bits;      /* Of an element. */
    bool is_padded;     /* Each 16 elements take 16 bytes, however narrow they are. */
    bool is_transposed; /* The same element of successive lines is contiguous. */
    uint32_t *elements; /* Where they go, from the first line on. */
    size_t line_step, element_step;
} ptxi_tile;

/* Reads a tile. False after a fault. */
bool ptxi_read_tile(ptxi_actor by, const ptxi_tile *tile);

/* Tells the checker of a task's reading it. */
void ptxi_touch_tile(ptxi_task *task, const ptxi_tile *tile);

#endif
