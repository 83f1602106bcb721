/* Tensor maps, and copies of boxes of tensors between global and shared memory. */
#include "execute/check/hooks.h"
#include "isa/formats.h"

enum {
    CHUNK = 16, /* Bytes of shared memory that no swizzle splits, but the one with a flip. */
    TILE_ALIGNMENT = 128,
    MAP_ALIGNMENT = 64,
    FLIPPED = 2,
    MOST_BOX_BYTES = 256 * 1024
};

/* The type with which elements are reduced, and their bits in global memory and in shared. */
static const struct element {
    ptx_modifier type;
    uint8_t bits, shared_bits;
} elements[] = {{PTX_U8, 8, 8},    {PTX_U16, 16, 16}, {PTX_U32, 32, 32},  {PTX_S32, 32, 32},
                {PTX_U64, 64, 64}, {PTX_S64, 64, 64}, {PTX_F16, 16, 16},  {PTX_F32, 32, 32},
                {PTX_F32, 32, 32}, {PTX_F64, 64, 64}, {PTX_BF16, 16, 16}, {PTX_F32, 32, 32},
                {PTX_F32, 32, 32}, {PTX_U8, 4, 4},    {PTX_U8, 4, 8},     {PTX_U8, 6, 8}};

ptxi_tensor_map ptxi_encode_tensor_map(const ptx_tensor_layout *layout) {
    static const uint8_t types[] = {
        PTXI_TENSOR_U8,       PTXI_TENSOR_U16,   PTXI_TENSOR_U32,       PTXI_TENSOR_S32,
        PTXI_TENSOR_U64,      PTXI_TENSOR_S64,   PTXI_TENSOR_F16,       PTXI_TENSOR_F32,
        PTXI_TENSOR_F64,      PTXI_TENSOR_BF16,  PTXI_TENSOR_F32_FTZ,   PTXI_TENSOR_TF32,
        PTXI_TENSOR_TF32_FTZ, PTXI_TENSOR_B4X16, PTXI_TENSOR_B4X16_P64, PTXI_TENSOR_B6X16_P32};
    bool is_wide_atom = layout->swizzle > PTX_TENSOR_SWIZZLE_128;
    ptxi_tensor_map map = {
        .address = layout->address,
        .last_axis = (uint8_t)(layout->rank - 1),
        .type = types[layout->type],
        .interleave = (uint8_t)(layout->interleave_bytes / 16),
        .swizzle = (uint8_t)(is_wide_atom ? PTX_TENSOR_SWIZZLE_128 : layout->swizzle),
        .atomicity = (uint8_t)(is_wide_atom ? layout->swizzle - PTX_TENSOR_SWIZZLE_128 : 0),
        .fills_nan = layout->fills_nan,
        .is_im2col = layout->is_im2col};
    for (unsigned axis = 0; axis < layout->rank; axis++) {
        map.last_index[axis] = (uint32_t)(layout->dimensions[axis] - 1);
        map.box[axis] = (uint16_t)layout->box[axis];
        map.steps[axis] = (uint8_t)layout->steps[axis];
    }
    memcpy(map.strides, layout->strides, (layout->rank - 1) * sizeof *map.strides);
    for (unsigned axis = 0; layout->is_im2col && axis + 2 < layout->rank; axis++) {
        map.lower[axis] = (int16_t)layout->lower_corner[axis];
        map.upper[axis] = (int16_t)layout->upper_corner[axis];
    }
    return map;
}

static void replace_field(ptxi_tensor_map *map, const ptxi_modes *modes, uint64_t axis,
                          uint64_t value) {
    const struct {
        ptx_modifier name;
        void *field;
        size_t size;
        uint64_t value;
    } fields[] = {{PTX_GLOBAL_ADDRESS, &map->address, 8, value},
                  {PTX_RANK, &map->last_axis, 1, value},
                  {PTX_BOX_DIM, &map->box[axis], 2, value},
                  {PTX_GLOBAL_DIM, &map->last_index[axis], 4, value - 1},
                  {PTX_GLOBAL_STRIDE, axis < 4 ? &map->strides[axis] : &map->unused, 8, value},
                  {PTX_ELEMENT_STRIDE, &map->steps[axis], 1, value},
                  {PTX_ELEMTYPE, &map->type, 1, value},
                  {PTX_INTERLEAVE_LAYOUT, &map->interleave, 1, value},
                  {PTX_SWIZZLE_MODE, &map->swizzle, 1, value},
                  {PTX_SWIZZLE_ATOMICITY, &map->atomicity, 1, value},
                  {PTX_FILL_MODE, &map->fills_nan, 1, value}};
    for (size_t i = 0; i < PTXI_COUNT(fields); i++)
        if (ptxi_has(modes, fields[i].name))
            memcpy(fields[i].field, &fields[i].value, fields[i].size);
}

PTXI_HANDLER(replace_in_tensor_map) {
    PTXI_EACH_LANE (lane, mask) {
        ptxi_tensor_map map;
        uint8_t *bytes =
            ptxi_touch((ptxi_actor){w, op, lane}, ptxi_pointer_of(w, op->decoded->args, lane),
                       sizeof map, MAP_ALIGNMENT, PTX_ACCESS_STORE);
        if (!bytes)
            return NULL;
        memcpy(&map, bytes, sizeof map);
        replace_field(&map, op->decoded->modes, ptxi_named_value(w, op, "dimension", lane, 0),
                      ptxi_arg_value(w, &op->decoded->args[op->decoded->arg_count - 1], lane));
        memcpy(bytes, &map, sizeof map);
    }
    return op + 1;
}

PTXI_HANDLER(copy_tensor_map) {
    if (!ptxi_converge(w, op, mask))
        return NULL;
    ptxi_actor by = {w, op, ptxi_first_lane(mask)};
    const ptxi_arg *args = op->decoded->args;
    const uint8_t *from = ptxi_touch(by, ptxi_pointer_of(w, &args[1], by.lane),
                                     PTX_TENSOR_MAP_BYTES, MAP_ALIGNMENT, PTX_ACCESS_LOAD);
    uint8_t *to = from ? ptxi_touch(by, ptxi_pointer_of(w, &args[0], by.lane), PTX_TENSOR_MAP_BYTES,
                                    MAP_ALIGNMENT, PTX_ACCESS_STORE)
                       : NULL;
    if (to && w->checks)
        ptxi_check_map_write(by, to);
    if (to)
        memcpy(to, from, PTX_TENSOR_MAP_BYTES);
    return to ? op + 1 : NULL;
}

/* ---- Copies. A box is a number of rows along the first axis, end to end in shared memory. ---- */

static int64_t step_of(const ptxi_tensor_map *map, unsigned axis) {
    return map->steps[axis] ? map->steps[axis] : 1;
}

static bool has_four_rows(const ptxi_task *task) {
    return ptxi_op_has(task->by.op, PTX_TILE_GATHER4) ||
           ptxi_op_has(task->by.op, PTX_TILE_SCATTER4);
}

static uint64_t rows_along(const ptxi_tensor_map *map, unsigned axis) {
    return (uint64_t)((map->box[axis] + step_of(map, axis) - 1) / step_of(map, axis));
}

static uint64_t row_count(const ptxi_task *task) {
    const ptxi_tensor_map *map = &task->tensor.map;
    uint64_t count = 1;
    for (unsigned axis = 1; axis <= map->last_axis; axis++)
        count *= rows_along(map, axis);
    return has_four_rows(task) ? 4 : map->is_im2col ? map->box[1] : count;
}

static uint64_t row_bytes(const ptxi_tensor_map *map) {
    return (uint64_t)map->box[0] * elements[map->type].shared_bits / 8;
}

/* In im2col, each row is the next pixel of the bounding box, and then of the next image. */
static void next_pixel(const ptxi_tensor_map *map, int64_t *base) {
    unsigned axis = 1;
    for (; axis < map->last_axis; axis++) {
        base[axis] += step_of(map, axis);
        if (base[axis] <= (int64_t)map->last_index[axis] + map->upper[axis - 1])
            return;
        base[axis] = map->lower[axis - 1];
    }
    base[axis]++;
}

/* The global address of a row's element 0, or 0 if the row is outside the tensor. */
static uint64_t row_address(const ptxi_task *task, uint64_t row, const int64_t *base) {
    const ptxi_tensor_map *map = &task->tensor.map;
    uint64_t address = map->address;
    for (unsigned axis = 1; axis <= map->last_axis; axis++) {
        int64_t at = base[axis];
        if (has_four_rows(task)) {
            at = task->tensor.coordinates[1 + row];
        } else if (map->is_im2col) {
            at += axis < map->last_axis ? task->tensor.offsets[axis - 1] : 0;
        } else {
            at += (int64_t)(row % rows_along(map, axis)) * step_of(map, axis);
            row /= rows_along(map, axis);
        }
        if (at < 0 || at > map->last_index[axis])
            return 0;
        address += (uint64_t)at * map->strides[axis - 1];
    }
    return address;
}

/* One chunk of a row: the bytes from `start` to `end` of it lie within the tensor, at `global`. */
typedef struct chunk {
    ptxi_pointer shared;
    ptxi_pointer global;
    uint32_t start, end;
    bool is_flipped;
} chunk;

static void flip_halves(uint8_t *bytes) {
    uint8_t copy[CHUNK];
    memcpy(copy, bytes, CHUNK);
    memcpy(bytes, copy + CHUNK / 2, CHUNK / 2);
    memcpy(bytes + CHUNK / 2, copy, CHUNK / 2);
}

static void round_to_tf32(uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(float)) {
        float value = 0;
        memcpy(&value, bytes + at, sizeof value);
        uint64_t bits = ptxi_encode(ptxi_format_of(PTX_TF32), value, (ptxi_rounding){0});
        memcpy(bytes + at, &bits, sizeof value);
    }
}

static void load_chunk(ptxi_task *task, const chunk *c) {
    const ptxi_tensor_map *map = &task->tensor.map;
    const uint8_t *from =
        c->end > c->start ? ptxi_task_touch(task, c->global, c->end - c->start, 1, PTX_ACCESS_LOAD)
                          : NULL;
    uint8_t *to = ptxi_task_touch(task, c->shared, CHUNK, CHUNK, PTX_ACCESS_STORE);
    if (!to)
        return;
    for (size_t at = 0; at < CHUNK; at += 2)
        memcpy(to + at, &(uint16_t){map->fills_nan ? PTXI_NAN_FILL : 0}, 2);
    if (from)
        memcpy(to + c->start, from, c->end - c->start);
    if (from && (map->type == PTXI_TENSOR_TF32 || map->type == PTXI_TENSOR_TF32_FTZ))
        round_to_tf32(to + c->start, c->end - c->start);
    if (c->is_flipped)
        flip_halves(to);
}

/* Six-bit elements leave shared memory from a byte each. */
static void pack_six_bits(uint8_t *bytes) {
    uint8_t packed[CHUNK + 1] = {0};
    for (unsigned i = 0; i < CHUNK; i++) {
        unsigned shifted = (bytes[i] & 0x3FU) << (6 * i % 8);
        packed[6 * i / 8] |= (uint8_t)shifted;
        packed[6 * i / 8 + 1] |= (uint8_t)(shifted >> 8);
    }
    memcpy(bytes, packed, CHUNK);
}

static void store_chunk(ptxi_task *task, const chunk *c) {
    const struct element *element = &elements[task->tensor.map.type];
    ptx_modifier operation = task->by.op->decoded->modes->operation;
    if (c->end <= c->start)
        return;
    const uint8_t *from = ptxi_task_touch(task, c->shared, CHUNK, CHUNK, PTX_ACCESS_LOAD);
    uint8_t *to =
        ptxi_task_touch(task, c->global, c->end - c->start, operation ? element->bits / 8 : 1,
                        PTX_ACCESS_STORE | (operation ? PTX_ACCESS_LOAD : 0));
    uint8_t bytes[CHUNK + sizeof(uint64_t)] = {0};
    if (!from || !to)
        return;
    memcpy(bytes, from, CHUNK);
    if (element->bits == 6)
        pack_six_bits(bytes);
    if (!operation)
        memcpy(to, bytes + c->start, c->end - c->start);
    for (uint32_t at = c->start; operation && at < c->end;
         at += element->bits / 8, to += element->bits / 8) {
        uint64_t value = 0;
        memcpy(&value, bytes + at, element->bits / 8);
        ptxi_reduce_in_place(to, operation, element->type, value,
                             task->tensor.map.type == PTXI_TENSOR_F32_FTZ ||
                                 task->tensor.map.type == PTXI_TENSOR_TF32_FTZ);
    }
}

static void copy_row(ptxi_task *task, uint64_t shared, uint64_t global) {
    const ptxi_tensor_map *map = &task->tensor.map;
    const struct element *element = &elements[map->type];
    bool is_load = task->mbarrier.word;
    int64_t span =
        CHUNK * element->bits / element->shared_bits; /* A chunk's bytes in global memory. */
    int64_t length = global ? ((int64_t)map->last_index[0] + 1) * element->bits / 8 : 0;
    int64_t at = (int64_t)task->tensor.coordinates[0] * element->bits / 8;
    unsigned unit_bits = map->swizzle < 3 || !map->atomicity ? 4 : map->atomicity == 3 ? 6 : 5;
    for (uint64_t end = shared + row_bytes(map); shared < end; shared += CHUNK, at += span) {
        int64_t start = at < 0 ? -at : 0;
        /* A store writes all of the chunk in which a row ends, and so the row's padding. */
        bool is_whole = length - at >= span || (!is_load && span == CHUNK && length > at);
        int64_t stop = is_whole ? span : length - at;
        chunk c = {{is_load ? task->to.space : task->from.space,
                    ptxi_swizzle(shared, map->swizzle, unit_bits)},
                   {PTXI_GLOBAL, global + (uint64_t)(at + start)},
                   .is_flipped = map->atomicity == FLIPPED && shared >> 7 & 1};
        if (stop > start) {
            c.start = (uint32_t)start;
            c.end = (uint32_t)stop;
        }
        (is_load ? load_chunk : store_chunk)(task, &c);
    }
}

static void copy_box(ptxi_task *task) {
    const ptxi_tensor_map *map = &task->tensor.map;
    uint64_t shared = task->mbarrier.word ? task->to.address : task->from.address;
    /* A swizzled row takes the swizzle's whole width. */
    uint64_t pitch = map->swizzle ? 16U << map->swizzle : row_bytes(map);
    int64_t base[5];
    for (unsigned axis = 0; axis < 5; axis++)
        base[axis] = task->tensor.coordinates[axis];
    for (uint64_t row = 0, count = row_count(task); row < count; row++) {
        copy_row(task, shared + row * pitch, row_address(task, row, base));
        if (map->is_im2col)
            next_pixel(map, base);
    }
}

static bool can_reduce(ptx_modifier operation, ptx_modifier type) {
    if (type == PTX_F32 || type == PTX_F64)
        return !operation || operation == PTX_ADD;
    return !operation ||
           (type != PTX_U8 && type != PTX_U16 && (type != PTX_S64 || operation != PTX_ADD));
}

static const char *fault_in_map(const ptxi_task *task, unsigned coordinate_count) {
    const ptxi_tensor_map *map = &task->tensor.map;
    bool wants_im2col =
        ptxi_op_has(task->by.op, PTX_IM2COL) || ptxi_op_has(task->by.op, PTX_IM2COL_NO_OFFS);
    if (!map->address || map->address % CHUNK || map->type >= PTXI_COUNT(elements) ||
        map->last_axis > 4 || map->swizzle > 4 || map->atomicity > 3)
        return "is not one that was encoded";
    if (map->last_axis + 1U != (has_four_rows(task) ? 2 : coordinate_count))
        return "has another rank than the instruction";
    if (wants_im2col != (map->is_im2col != 0))
        return "is for another mode than the instruction";
    for (unsigned axis = 0; axis <= (map->is_im2col ? 1U : map->last_axis); axis++)
        if (!map->box[axis] || map->box[axis] > 1024)
            return "has a box that is empty or too large";
    if (row_bytes(map) % CHUNK || (map->swizzle && row_bytes(map) > 16U << map->swizzle) ||
        row_count(task) * row_bytes(map) > MOST_BOX_BYTES)
        return "has a box whose rows do not suit shared memory";
    return can_reduce(task->by.op->decoded->modes->operation, elements[map->type].type)
               ? NULL
               : "has elements that cannot be reduced in this way";
}

static bool read_map(ptxi_task *task, const ptxi_arg *coordinates) {
    ptxi_actor by = task->by;
    ptxi_pointer pointer = ptxi_named_pointer(by, "map");
    pointer.space = pointer.space == PTXI_GLOBAL ? PTXI_GENERIC : pointer.space;
    const uint8_t *bytes = ptxi_resolve_extent(by, pointer, PTX_TENSOR_MAP_BYTES,
                                               pointer.space ? 1 : 16, PTX_ACCESS_LOAD)
                               .bytes;
    if (!bytes)
        return false;
    if (by.w->checks)
        ptxi_check_map_use(by, bytes);
    memcpy(&task->tensor.map, bytes, PTX_TENSOR_MAP_BYTES);
    const char *fault = fault_in_map(task, coordinates->count);
    if (fault)
        return ptxi_halt(by, PTXI_CODE_BAD_DESCRIPTOR, "the tensor map %s", fault);
    if (task->tensor.map.interleave || task->tensor.map.swizzle == 4)
        return ptxi_halt(by, PTXI_CODE_UNSUPPORTED,
                         "the tensor map is interleaved or has a 96-byte swizzle, which the CPU "
                         "device does not run");
    return true;
}

static bool start_copy(ptxi_actor by) {
    const ptxi_arg *coordinates = ptxi_arg_named(by.op, "coords");
    const ptxi_arg *offsets = ptxi_arg_named(by.op, "im2col");
    const ptxi_arg *to = ptxi_arg_named(by.op, "dst");
    ptxi_pointer tile = ptxi_pointer_of(by.w, to ? to : ptxi_arg_named(by.op, "src"), by.lane);
    ptxi_task task = {copy_box, by, .to = tile, .from = tile};
    if (!read_map(&task, coordinates))
        return false;
    const ptxi_tensor_map *map = &task.tensor.map;
    for (size_t i = 0; i < coordinates->count; i++) {
        int32_t at = task.tensor.coordinates[i] =
            (int32_t)ptxi_get(by.w, coordinates->refs[i], by.lane);
        if (at < 0 && !to && !has_four_rows(&task))
            return ptxi_halt(by, PTXI_CODE_BAD_DESCRIPTOR,
                             "the box begins at %d, and only a load may begin before its tensor",
                             at);
    }
    for (size_t i = 0; offsets && i < offsets->count; i++)
        task.tensor.offsets[i] = (uint16_t)ptxi_get(by.w, offsets->refs[i], by.lane);
    if ((int64_t)task.tensor.coordinates[0] * elements[map->type].bits / 8 %
        (elements[map->type].bits == 6   ? 12
         : elements[map->type].bits == 4 ? 8
                                         : CHUNK))
        return ptxi_halt(
            by, PTXI_CODE_MISALIGNED_ACCESS,
            "the box begins at element %d of its rows, which is not a multiple of 16 bytes",
            task.tensor.coordinates[0]);
    task.bytes = (int32_t)(row_count(&task) * map->box[0] * elements[map->type].bits / 8);
    return ptxi_resolve_extent(by, tile, CHUNK, TILE_ALIGNMENT,
                               to ? PTX_ACCESS_STORE : PTX_ACCESS_LOAD)
               .bytes &&
           ptxi_start_bulk_task(&task);
}

PTXI_HANDLER(tensor_copy) {
    PTXI_EACH_LANE (lane, mask)
        if (!start_copy((ptxi_actor){w, op, lane}))
            return NULL;
    return op + 1;
}
