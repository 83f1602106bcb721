/* One tile of C = A * transpose(B) on sm_90a. A thread starts bulk copies of both f16 tiles into
 * shared memory, all wait on an mbarrier, and the warpgroup multiplies them with wgmma. */
#include "example.h"

#include <ptx/typed.h>

enum {
    M = 64,
    N = 32,
    K = 64,
    K_STEP = 16,
    THREADS = 128,
    ACCUMULATORS = M * N / THREADS,
    A_BYTES = M * K * 2,
    B_BYTES = N * K * 2,
    /* wgmma reads a tile as core matrices of 8 rows by 8 halves. Ours follow each other along K. */
    CORE = 8,
    CORE_BYTES = CORE * CORE * 2,
    CORE_ROW_BYTES = K / CORE * CORE_BYTES
};

static void copy_tiles(ptx_builder *b, ptx_u32 thread, const ptx_value tiles[2],
                       const ptx_u64 sources[2]) {
    ptx_value barrier = ptx_at(b, ptx_declare_array(b, "arrived", PTX_SHARED, PTX_B64, 1, 8), 0);
    ptx_pred leads = ptx_new_pred(b);
    ptx_setp_u32(b, leads, thread, 0, PTX_EQ);
    ptx_begin_if(b, leads);
    ptx_mbarrier_init_b64(b, barrier, 1, PTX_SHARED);
    ptx_emit_text(b, "fence.proxy.async;", NULL, 0);
    ptx_mbarrier_arrive_expect_tx_b64(b, ptx_sink(), barrier, A_BYTES + B_BYTES, PTX_SHARED);
    for (int i = 0; i < 2; i++)
        ptx_cp_async_bulk_4(b, ptx_at(b, tiles[i], 0), ptx_at(b, sources[i], 0),
                            i == 0 ? A_BYTES : B_BYTES, barrier, PTX_SHARED_CLUSTER, PTX_GLOBAL,
                            PTX_MBARRIER_COMPLETE_TX_BYTES);
    ptx_end_if(b);
    ptx_emit_text(b, "bar.sync 0;", NULL, 0); /* Nobody may wait before the mbarrier is set up. */

    ptx_pred done = ptx_new_pred(b);
    ptx_begin_loop(b);
    ptx_mbarrier_try_wait_parity_b64(b, done, barrier, 0, PTX_SHARED);
    ptx_emit_while(b, ptx_not(done));
    ptx_end_loop(b);
}

/* A matrix descriptor holds an address and two strides, each in units of 16 bytes. */
static ptx_u64 describe(ptx_builder *b, ptx_value tile) {
    ptx_u64 descriptor = ptx_new_u64(b);
    uint64_t strides = (uint64_t)(CORE_BYTES / 16) << 16 | (uint64_t)(CORE_ROW_BYTES / 16) << 32;
    ptx_mov_u64(b, descriptor, tile);
    ptx_bfe_u64(b, descriptor, descriptor, 4, 14);
    ptx_or_b64(b, descriptor, descriptor, strides);
    return descriptor;
}

static void multiply(ptx_builder *b, const ptx_value tiles[2], ptx_value sums[ACCUMULATORS]) {
    ptx_u64 descriptors[2];
    for (int i = 0; i < 2; i++)
        descriptors[i] = describe(b, tiles[i]);
    for (int i = 0; i < ACCUMULATORS; i++) {
        sums[i] = ptx_new_register(b, PTX_F32);
        ptx_mov_f32(b, sums[i], 0.0f);
    }
    ptx_value all = ptx_vector(b, sums, ACCUMULATORS);
    ptx_wgmma_fence(b, PTX_SYNC, PTX_ALIGNED);
    for (int k = 0; k < K; k += K_STEP) {
        for (int i = 0; i < 2 && k; i++)
            ptx_add_u64(b, descriptors[i], descriptors[i], K_STEP / CORE * CORE_BYTES / 16);
        /* Accumulate; scale A and B by 1; transpose neither. */
        ptx_emit(b, PTX_OP_WGMMA_MMA_ASYNC,
                 PTX_MODIFIERS(PTX_SYNC, PTX_ALIGNED, PTX_M64N32K16, PTX_F32, PTX_F16, PTX_F16),
                 PTX_VALUES(all, descriptors[0], descriptors[1], 1, 1, 1, 0, 0));
    }
    ptx_wgmma_commit_group(b, PTX_SYNC, PTX_ALIGNED);
    ptx_wgmma_wait_group(b, 0, PTX_SYNC, PTX_ALIGNED);
}

/* A warp has 16 rows. Of each 8 columns, a thread has two neighbours in two rows that are 8 apart.
 */
static void store_sums(ptx_builder *b, ptx_u32 thread, const ptx_value *sums, ptx_u64 c) {
    ptx_u32 row = ptx_new_u32(b);
    ptx_u32 part = ptx_new_u32(b);
    ptx_shr_u32(b, row, thread, 5);
    ptx_bfe_u32(b, part, thread, 2, 3);
    ptx_mad_lo_u32(b, row, row, 16, part);
    ptx_mad_wide_u32(b, c, row, N * sizeof(float), c);
    ptx_and_b32(b, part, thread, 3);
    ptx_mad_wide_u32(b, c, part, 2 * sizeof(float), c);
    for (int i = 0; i < ACCUMULATORS; i += 2) {
        int64_t element = i / 2 % 2 * 8 * N + i / 4 * 8;
        ptx_st_f32(b, ptx_at(b, c, element * (int64_t)sizeof(float)), ptx_vector(b, sums + i, 2),
                   PTX_GLOBAL, PTX_V2);
    }
}

static void build(ptx_builder *b) {
    ptx_value tiles[2];
    ptx_u64 sources[2];
    ptx_value sums[ACCUMULATORS];
    tiles[0] = ptx_declare_array(b, "a_tile", PTX_SHARED, PTX_B8, A_BYTES, 128);
    tiles[1] = ptx_declare_array(b, "b_tile", PTX_SHARED, PTX_B8, B_BYTES, 128);
    ptx_begin_entry(b, "tile_product");
    ptx_emit_function_directive(b, PTX_DIRECTIVE_REQNTID, PTX_VALUES(THREADS));
    sources[0] = ptx_new_parameter_u64(b, "a");
    sources[1] = ptx_new_parameter_u64(b, "b");
    ptx_u64 c = ptx_new_parameter_u64(b, "c");
    ptx_u32 thread = ptx_new_u32(b);
    ptx_mov_u32(b, thread, ptx_special(b, PTX_SREG_TID, PTX_SELECTOR_X));
    copy_tiles(b, thread, tiles, sources);
    multiply(b, tiles, sums);
    store_sums(b, thread, sums, c);
    ptx_ret(b);
    ptx_end_function(b);
}

/* Small whole numbers, so that every sum is exact. */
static int element(int tile, int row, int k) {
    return (row * (3 + 4 * tile) + k * k + row * k / 5) % 4;
}

static void pack(int tile, int rows, uint16_t *packed) {
    static const uint16_t halves[] = {0x0000, 0x3C00, 0x4000, 0x4200};
    for (int row = 0; row < rows; row++)
        for (int k = 0; k < K; k++)
            packed[(row / CORE * CORE_ROW_BYTES + k / CORE * CORE_BYTES) / 2 + row % CORE * CORE +
                   k % CORE] = halves[element(tile, row, k)];
}

static void run(example *e) {
    uint16_t a[M * K];
    uint16_t b[N * K];
    float c[M][N] = {{0}};
    pack(0, M, a);
    pack(1, N, b);
    example_launch(e, "tile_product", THREADS, (example_argument[]){ARRAY(a), ARRAY(b), ARRAY(c)},
                   3);
    for (int row = 0; row < M; row++) {
        for (int column = 0; column < N; column++) {
            int sum = 0;
            for (int k = 0; k < K; k++)
                sum += element(0, row, k) * element(1, column, k);
            example_compare(e, c[row][column] == (float)sum);
        }
    }
}

int main(int argc, char **argv) {
    example e = example_start("hopper_gemm", NULL, argc, argv);
    ptx_builder *b = example_builder(&e, PTX_SM_90A);
    build(b);
    if (example_finish(&e, b))
        run(&e);
    return example_end(&e);
}
