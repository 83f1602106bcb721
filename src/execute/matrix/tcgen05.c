/* The matrix products of tcgen05. One thread starts each, and it lands when a commit is waited for.
 */
#include "execute/matrix/fragment.h"
#include "execute/matrix/tensor_memory.h"
#include "execute/matrix/tile.h"

/* A block's part of a product. */
typedef struct job {
    ptxi_task *task;
    ptxi_product p;
    uint32_t rank;
    uint32_t ranks;
    unsigned parts;  /* Fewer than 128 rows fill the lanes with this many ranges of columns, */
    bool is_spread;  /* or else take 16 lanes of each 32. */
    unsigned a_bits; /* Of an element of a, with its padding. */
} job;

static unsigned field(uint32_t descriptor, unsigned at, unsigned bits) {
    return (unsigned)ptxi_low_bits(descriptor >> at, bits);
}

static bool has_nibbles(const ptxi_modes *modes) {
    return ptxi_has(modes, PTX_KIND_MXF4) || ptxi_has(modes, PTX_KIND_MXF4NVF4);
}

/* 0 for a code that the kind does not have. */
static ptx_modifier factor_type(const ptxi_modes *modes, unsigned code) {
    static const ptx_modifier halves[8] = {PTX_F16, PTX_BF16};
    static const ptx_modifier words[8] = {[2] = PTX_TF32};
    static const ptx_modifier integers[8] = {PTX_U8, PTX_S8};
    static const ptx_modifier nibbles[8] = {[1] = PTX_E2M1};
    static const ptx_modifier narrow[8] = {PTX_E4M3, PTX_E5M2, [3] = PTX_E2M3, PTX_E3M2, PTX_E2M1};
    return (ptxi_has(modes, PTX_KIND_F16)    ? halves
            : ptxi_has(modes, PTX_KIND_TF32) ? words
            : ptxi_has(modes, PTX_KIND_I8)   ? integers
            : has_nibbles(modes)             ? nibbles
                                             : narrow)[code];
}

static job decode(ptxi_task *task) {
    static const ptx_modifier results[4] = {PTX_F16, PTX_F32, PTX_S32};
    const ptxi_modes *modes = task->by.op->decoded->modes;
    uint32_t descriptor = task->product.shape;
    bool is_paired = ptxi_has(modes, PTX_CTA_GROUP_2);
    job j = {task, .p = {.modes = modes,
                         .is_sparse = ptxi_has(modes, PTX_SP),
                         .c_halvings = task->product.input_scale}};
    j.p.a = (ptxi_factor){factor_type(modes, field(descriptor, 7, 3)),
                          .is_negated = field(descriptor, 13, 1)};
    j.p.b = (ptxi_factor){factor_type(modes, field(descriptor, 10, 3)),
                          .is_negated = field(descriptor, 14, 1)};
    j.p.c_type = j.p.d_type =
        ptxi_has(modes, PTX_BLOCK_SCALE) ? PTX_F32 : results[field(descriptor, 4, 2)];
    j.p.saturates = j.p.d_type == PTX_S32 && field(descriptor, 3, 1);
    j.a_bits = ptxi_container_bits(modes, j.p.a.type);
    j.p.m = field(descriptor, 24, 5) * 16 / (is_paired ? 2 : 1);
    j.p.n = field(descriptor, 17, 6) * 8;
    j.p.k = j.a_bits ? (j.p.is_sparse ? 512 : 256) / j.a_bits : 0;
    j.is_spread =
        j.p.m == 64 && modes->opcode == PTX_OP_TCGEN05_MMA && (!is_paired || j.p.is_sparse);
    j.parts = j.is_spread || !j.p.m ? 1 : PTXI_TENSOR_LANES / j.p.m;
    if (ptxi_has(modes, PTX_BLOCK_SCALE)) {
        j.p.scale_type = field(descriptor, 23, 1) ? PTX_UE8M0 : PTX_UE4M3;
        j.p.scale_count = !has_nibbles(modes)                                                 ? 1
                          : ptxi_has(modes, PTX_SCALE_VEC_4X) || ptxi_has(modes, PTX_BLOCK16) ? 4
                                                                                              : 2;
    }
    return j;
}

static bool is_runnable(const job *j, uint64_t zero_columns) {
    const ptxi_product *p = &j->p;
    ptxi_actor by = j->task->by;
    uint32_t descriptor = j->task->product.shape;
    bool has_rows =
        p->m == 128 || p->m == 64 || (p->m == 32 && p->modes->opcode == PTX_OP_TCGEN05_MMA_WS);
    bool has_columns =
        p->n && p->n <= 256 && p->n % (ptxi_has(p->modes, PTX_CTA_GROUP_2) ? 16 : 8) == 0;
    if (!p->a.type || !p->b.type || !p->d_type ||
        (p->d_type == PTX_S32) != ptxi_has(p->modes, PTX_KIND_I8))
        return ptxi_halt(
            by, PTXI_CODE_BAD_DESCRIPTOR,
            "the instruction descriptor 0x%08x has types that are not of the instruction's kind",
            descriptor);
    if (!has_rows || !has_columns || field(descriptor, 2, 1) != p->is_sparse)
        return ptxi_halt(by, PTXI_CODE_BAD_DESCRIPTOR,
                         "the instruction descriptor 0x%08x has a shape or a sparsity that the "
                         "instruction does not",
                         descriptor);
    if ((has_nibbles(p->modes) && descriptor >> 31) || zero_columns >> 56 || zero_columns >> 39 & 1)
        return ptxi_halt(
            by, PTXI_CODE_UNSUPPORTED,
            "the product has a k of 96 or a zero-column mask, which the CPU device does not run");
    return true;
}

static unsigned lane_of(const job *j, unsigned row) {
    return j->is_spread ? row % 16 + row / 16 * 32 : row;
}

static const uint8_t *read_cells(const job *j, uint32_t base, unsigned lane, unsigned column,
                                 unsigned count) {
    return (const uint8_t *)ptxi_touch_cells(
        j->task, j->rank, ptxi_tensor_address(base, lane, column), count, PTX_ACCESS_LOAD);
}

static void read_shared(const job *j, ptxi_tile tile, ptx_modifier type) {
    tile.bits = ptx_type_bits(type);
    tile.is_padded = j->a_bits == 8;
    if (j->task->by.w->checks)
        ptxi_touch_tile(j->task, &tile);
    if (j->task->is_landing)
        ptxi_read_tile(j->task->by, &tile);
}

static void read_a(const job *j) {
    const ptxi_product *p = &j->p;
    unsigned length = 256 / j->a_bits;
    if (ptxi_arg_named(j->task->by.op, "a_desc")) {
        read_shared(j,
                    (ptxi_tile){j->task->product.a, j->rank, 0, p->m, length,
                                .is_transposed = field(j->task->product.shape, 15, 1),
                                p->a.elements, p->k, 1},
                    p->a.type);
        return;
    }
    for (unsigned row = 0; row < p->m; row++) {
        const uint8_t *bytes = read_cells(j, (uint32_t)j->task->product.a, lane_of(j, row), 0, 8);
        for (unsigned i = 0; bytes && i < length; i++)
            p->a.elements[row * p->k + i] = ptxi_packed_element(bytes, i, j->a_bits);
    }
    ptxi_unpad(p, &p->a, p->m);
}

/* Each block of a pair holds half of the columns. */
static void read_b(const job *j) {
    const ptxi_product *p = &j->p;
    unsigned columns = p->n / (unsigned)__builtin_popcount(j->ranks);
    uint32_t *elements = p->b.elements;
    PTXI_EACH_LANE (rank, j->ranks) {
        read_shared(j,
                    (ptxi_tile){j->task->product.b, rank, 0, columns, p->k,
                                .is_transposed = field(j->task->product.shape, 16, 1), elements, 1,
                                p->n},
                    p->b.type);
        elements += columns;
    }
}

/* For elements of over 8 bits, 16 lanes hold the metadata of 16 rows as mma.sp's lanes do. */
static void read_metadata(const job *j) {
    const ptxi_product *p = &j->p;
    unsigned groups = ptxi_sparse_groups(p, j->a_bits);
    bool is_wide = j->a_bits > 8;
    for (unsigned row = 0; row < p->m; row++)
        for (unsigned group = 0; group < groups; group++) {
            unsigned lane = lane_of(j, is_wide ? (row & ~8U) + group / 4 * 8 : row);
            const uint8_t *bytes =
                read_cells(j, j->task->product.metadata, lane,
                           is_wide ? field(j->task->product.shape, 0, 2) : group / 8, 1);
            p->metadata[row * groups + group] =
                bytes ? (uint8_t)ptxi_packed_element(
                            bytes, is_wide ? (row & 8) / 2 + group % 4 : group % 8, 4)
                      : 0;
        }
    ptxi_expand_sparse(p, j->a_bits);
}

/* Each quarter of the lanes has a copy of the scales that it needs, 32 lines to a column. */
static void read_scales(const job *j, const ptxi_factor *factor, unsigned lines, unsigned parts,
                        uint32_t base, unsigned byte) {
    for (unsigned line = 0; line < lines; line++) {
        unsigned within = line % (lines / parts);
        const uint8_t *bytes =
            read_cells(j, base, within % 32 + line / (lines / parts) * j->p.m, within / 32, 1);
        for (unsigned i = 0; i < j->p.scale_count; i++)
            factor->scales[line][i] = bytes ? bytes[(byte + i) % 4] : 0;
    }
}

/* Before the product it gathers c, and afterwards it scatters d. */
static void move_results(const job *j, bool is_done) {
    const ptxi_product *p = &j->p;
    const ptxi_task *task = j->task;
    unsigned columns = p->n / j->parts;
    unsigned access = is_done ? PTX_ACCESS_STORE | (task->product.accumulates ? PTX_ACCESS_LOAD : 0)
                              : PTX_ACCESS_LOAD;
    for (unsigned piece = 0; piece < p->m * j->parts; piece++) {
        unsigned lane = lane_of(j, piece);
        unsigned bit = (lane + (task->product.d >> 16) +
                        (j->ranks != 1U << j->rank ? j->rank % 2 * PTXI_TENSOR_LANES : 0)) %
                       256;
        uint32_t *own = p->c + (size_t)(piece % p->m) * p->n + (size_t)(piece / p->m) * columns;
        if (task->product.disabled_lanes[bit / 32] >> bit % 32 & 1)
            continue;
        uint32_t *cells = ptxi_touch_cells(
            j->task, j->rank, ptxi_tensor_address(task->product.d, lane, 0), columns, access);
        if (cells)
            memcpy(is_done ? cells : own, is_done ? own : cells, columns * sizeof *cells);
    }
}

static void multiply_in_block(job *j) {
    ptxi_task *task = j->task;
    ptxi_product *p = &j->p;
    read_a(j);
    read_b(j);
    if (p->is_sparse)
        read_metadata(j);
    if (p->scale_count) {
        read_scales(j, &p->a, p->m, 1, task->product.scale_a, field(task->product.shape, 29, 2));
        read_scales(j, &p->b, p->n, j->parts, task->product.scale_b,
                    field(task->product.shape, 4, 2));
    }
    memset(p->c, 0, (size_t)p->m * p->n * sizeof *p->c);
    if (task->is_landing && task->product.accumulates)
        move_results(j, false);
    if (task->is_landing && !task->by.w->worker->has_faulted)
        ptxi_multiply_matrices(task->by.w, p);
    move_results(j, true);
    if (ptxi_op_has(task->by.op, PTX_ASHIFT))
        ptxi_shift_lanes(task, j->rank, (uint32_t)task->product.a);
}

static void multiply(ptxi_task *task) {
    job j = decode(task);
    j.ranks = ptxi_tensor_ranks(task->by);
    PTXI_EACH_LANE (rank, ptxi_prepare_product(task->by.w->worker, &j.p) ? j.ranks : 0) {
        j.rank = rank;
        multiply_in_block(&j);
    }
}

PTXI_HANDLER(tensor_product) {
    const ptxi_arg *disabled = ptxi_arg_named(op, "disable_output_lane");
    PTXI_EACH_LANE (lane, mask) {
        ptxi_task task = {multiply, {w, op, lane}, .queue = PTXI_IN_ORDER};
        task.product.d = (uint32_t)ptxi_arg_value(w, &op->decoded->args[0], lane);
        task.product.a = ptxi_arg_value(w, &op->decoded->args[1], lane);
        task.product.b = ptxi_arg_value(w, &op->decoded->args[2], lane);
        task.product.shape = (uint32_t)ptxi_named_value(w, op, "idesc", lane, 0);
        task.product.metadata = (uint32_t)ptxi_named_value(w, op, "metadata", lane, 0);
        task.product.scale_a = (uint32_t)ptxi_named_value(w, op, "scale_a", lane, 0);
        task.product.scale_b = (uint32_t)ptxi_named_value(w, op, "scale_b", lane, 0);
        task.product.input_scale = (uint32_t)ptxi_named_value(w, op, "scale_input_d", lane, 0);
        task.product.accumulates = ptxi_named_value(w, op, "enable_input_d", lane, 0);
        for (size_t i = 0; disabled && i < disabled->count; i++)
            task.product.disabled_lanes[i] = (uint32_t)ptxi_get(w, disabled->refs[i], lane);
        job j = decode(&task);
        if (!is_runnable(&j, ptxi_named_value(w, op, "zero_column_mask_desc", lane, 0)) ||
            !ptxi_start_task(&task))
            return NULL;
    }
    return op + 1;
}
