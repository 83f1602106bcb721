#include "execute/matrix/tile.h"

#include "execute/matrix/fragment.h"

enum {
    CHUNK = 16 /* Bytes that no layout splits. */
};

typedef struct layout {
    uint32_t start, leading, stride;
    uint32_t phase;   /* Where the swizzle's pattern begins, within 1024 bytes. */
    unsigned swizzle; /* As ptxi_swizzle takes it. */
    unsigned unit_bits;
} layout;

/* wgmma has the top two bits of tcgen05's three for the swizzle, and numbers them alike. */
static layout layout_of(ptxi_actor by, uint64_t descriptor) {
    unsigned mode = (unsigned)(descriptor >> 62);
    bool has_wide_units =
        descriptor >> 61 == 1 && by.op->decoded->modes->opcode != PTX_OP_WGMMA_MMA_ASYNC;
    return (layout){
        (uint32_t)(descriptor & 0x3FFF) << 4,       (uint32_t)(descriptor >> 16 & 0x3FFF) << 4,
        (uint32_t)(descriptor >> 32 & 0x3FFF) << 4, (uint32_t)(descriptor >> 49 & 7) << 7,
        has_wide_units ? 3 : (4 - mode) % 4,        has_wide_units ? 5 : 4};
}

/* `along` counts bytes in the contiguous dimension, and `across` elements in the other. */
static ptxi_pointer chunk_at(const ptxi_tile *tile, const layout *l, uint32_t along,
                             uint32_t across) {
    uint32_t width = CHUNK << l->swizzle;
    uint32_t depth = l->unit_bits == 5 ? 4 : 8;
    bool is_exchanged = tile->is_transposed && !l->swizzle;
    uint32_t address = l->start + along % width + across % depth * width +
                       along / width * (is_exchanged ? l->stride : l->leading) +
                       across / depth * (is_exchanged ? l->leading : l->stride);
    address = (uint32_t)ptxi_swizzle(address - l->phase, l->swizzle, l->unit_bits) + l->phase;
    return ptxi_in_rank(PTXI_CLUSTER, tile->rank, address % PTXI_SHARED_LIMIT);
}

static void unpack(const ptxi_tile *tile, const uint8_t *bytes, uint32_t *to, size_t step,
                   size_t count) {
    const uint16_t *halves = (const uint16_t *)bytes;
    for (size_t i = 0; i < count; i++)
        to[i * step] = tile->bits == 16 ? halves[i] : ptxi_packed_element(bytes, i, tile->bits);
}

/* Reads it, or with a task, only touches it. */
static bool visit(ptxi_actor by, const ptxi_tile *tile, ptxi_task *task) {
    layout l = layout_of(by, tile->descriptor);
    bool is_transposed = tile->is_transposed;
    unsigned each = tile->is_padded ? CHUNK : 8 * CHUNK / tile->bits;
    unsigned length = is_transposed ? tile->lines : tile->length;
    size_t along_step = is_transposed ? tile->line_step : tile->element_step;
    size_t across_step = is_transposed ? tile->element_step : tile->line_step;
    unsigned width = is_transposed ? tile->length : tile->lines;
    unsigned first_along = is_transposed ? tile->first_line : 0;
    unsigned first_across = tile->first_line - first_along;
    for (unsigned across = 0; across < width; across++)
        for (unsigned along = 0; along < length; along += each) {
            ptxi_pointer pointer =
                chunk_at(tile, &l, (along + first_along) / each * CHUNK, across + first_across);
            if (task) {
                ptxi_task_touch(task, pointer, tile->is_padded ? 2 * tile->bits : CHUNK, CHUNK,
                                PTX_ACCESS_LOAD);
                continue;
            }
            const uint8_t *bytes =
                ptxi_resolve_extent(by, pointer, CHUNK, CHUNK, PTX_ACCESS_LOAD).bytes;
            if (!bytes)
                return false;
            unpack(tile, bytes, tile->elements + across * across_step + along * along_step,
                   along_step, length - along < each ? length - along : each);
        }
    return true;
}

bool ptxi_read_tile(ptxi_actor by, const ptxi_tile *tile) {
    return visit(by, tile, NULL);
}

void ptxi_touch_tile(ptxi_task *task, const ptxi_tile *tile) {
    visit(task->by, tile, task);
}
