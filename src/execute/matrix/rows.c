/* ldmatrix, stmatrix and movmatrix: between rows of 16 bytes and a warp's registers. */
#include "execute/check/hooks.h"
#include "execute/matrix/fragment.h"

enum {
    ROW_BYTES = 16
};

/* Where byte `i` of a lane's register is, among the eight rows that the register holds. A
 * transposed matrix of bytes has rows of 16 elements. */
static unsigned place_of(const ptxi_modes *modes, unsigned lane, unsigned i) {
    if (!ptxi_has(modes, PTX_TRANS))
        return 4 * lane + i;
    if (modes->shape == PTX_M8N8)
        return (lane % 4 * 2 + i / 2) * ROW_BYTES + lane / 4 * 2 + i % 2;
    return (lane % 4 * 2 + i % 2) * ROW_BYTES + lane / 4 + i / 2 * 8;
}

/* A matrix of 16 by 16 takes two registers, each with four rows of one column. */
static unsigned source_of(const ptxi_modes *modes, unsigned index, unsigned lane, unsigned i) {
    if (modes->shape != PTX_M16N16)
        return index * 8 * ROW_BYTES + place_of(modes, lane, i);
    return (index / 2 * 16 + lane % 4 * 4 + i) * ROW_BYTES + lane / 4 + index % 2 * 8;
}

static void unpack(const ptxi_modes *modes, uint8_t row[ROW_BYTES]) {
    uint8_t packed[ROW_BYTES];
    memcpy(packed, row, sizeof packed);
    for (size_t i = 0; i < ROW_BYTES; i++) {
        uint32_t element = ptxi_packed_element(packed, i, ptxi_has(modes, PTX_B6X16_P32) ? 6 : 4);
        row[i] = (uint8_t)(ptxi_has(modes, PTX_S4) ? ptxi_sign_extend(element, 4) : element);
    }
}

void ptxi_distribute_rows(const ptxi_decoded *decoded, uint8_t rows[PTXI_LANES][16],
                          uint32_t registers[4][PTXI_LANES]) {
    const ptxi_modes *modes = decoded->modes;
    const uint8_t *bytes = (const uint8_t *)rows;
    unsigned count = decoded->args->count;
    for (unsigned row = 0; row < 8 * count && !ptxi_has(modes, PTX_B16) && !ptxi_has(modes, PTX_B8);
         row++)
        unpack(modes, rows[row]);
    if (!ptxi_has(modes, PTX_TRANS)) {
        memcpy(registers, rows, count * sizeof *registers);
        return;
    }
    for (unsigned index = 0; index < count; index++)
        for (unsigned lane = 0; lane < PTXI_LANES; lane++)
            for (unsigned i = 0; i < 4; i++)
                ((uint8_t *)&registers[index][lane])[i] = bytes[source_of(modes, index, lane, i)];
}

static bool is_in_shared(ptxi_actor by, ptxi_pointer pointer) {
    if (pointer.space || pointer.address < PTXI_WINDOW_BYTES ||
        ptxi_space_at(pointer.address) == PTXI_SHARED)
        return true;
    return ptxi_halt(by, PTXI_CODE_ADDRESS_SPACE,
                     "a row's address, 0x%" PRIx64 ", is not in shared memory", pointer.address);
}

PTXI_HANDLER(load_matrix) {
    const ptxi_arg *to = op->decoded->args;
    uint8_t rows[PTXI_LANES][ROW_BYTES] = {{0}};
    uint32_t registers[4][PTXI_LANES];
    if (!ptxi_converge(w, op, mask))
        return NULL;
    PTXI_EACH_LANE (lane, mask & ptxi_row_lanes(op->decoded)) {
        ptxi_actor by = {w, op, lane};
        ptxi_pointer pointer = ptxi_pointer_of(w, to + 1, lane);
        const uint8_t *bytes = is_in_shared(by, pointer)
                                   ? ptxi_touch(by, pointer, ROW_BYTES, ROW_BYTES, PTX_ACCESS_LOAD)
                                   : NULL;
        if (!bytes)
            return NULL;
        memcpy(rows[lane], bytes, ROW_BYTES);
    }
    ptxi_distribute_rows(op->decoded, rows, registers);
    for (size_t i = 0; i < to->count; i++)
        memcpy(ptxi_lanes_at(w, to->refs[i].at), registers[i], sizeof registers[i]);
    if (w->checks)
        ptxi_check_warp_order(w, mask);
    return op + 1;
}

PTXI_HANDLER(store_matrix) {
    const ptxi_arg *from = &op->decoded->args[1];
    uint8_t rows[PTXI_LANES * ROW_BYTES];
    if (!ptxi_converge(w, op, mask))
        return NULL;
    for (unsigned index = 0; index < from->count; index++)
        for (unsigned at = 0; at < PTXI_NARROW_BYTES; at++)
            rows[source_of(op->decoded->modes, index, at / 4, at % 4)] =
                ((const uint8_t *)ptxi_lanes_at(w, from->refs[index].at))[at];
    PTXI_EACH_LANE (lane, mask & ptxi_row_lanes(op->decoded)) {
        ptxi_actor by = {w, op, lane};
        ptxi_pointer pointer = ptxi_pointer_of(w, from - 1, lane);
        if (!is_in_shared(by, pointer) ||
            !ptxi_store(by, pointer, rows + (size_t)lane * ROW_BYTES, ROW_BYTES))
            return NULL;
    }
    if (w->checks)
        ptxi_check_warp_order(w, mask);
    return op + 1;
}

PTXI_HANDLER(transpose_matrix) {
    uint8_t rows[PTXI_NARROW_BYTES];
    if (!ptxi_converge(w, op, mask))
        return NULL;
    memcpy(rows, ptxi_lanes_at(w, op->at[1]), sizeof rows);
    for (unsigned at = 0; at < PTXI_NARROW_BYTES; at++)
        ((uint8_t *)ptxi_lanes_at(w, op->at[0]))[at] =
            rows[place_of(op->decoded->modes, at / 4, at % 4)];
    return op + 1;
}
