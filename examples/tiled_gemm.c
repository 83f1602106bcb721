/* A generator of tensor-core GEMMs: C = A * transpose(B), from f16 to f32, on sm_80. The tile is
 * chosen at run time. Four warps each take a quarter of it, while cp.async fetches the next step.
 */
#include "example.h"

#include <ptx/typed.h>

#include <stdlib.h>

enum {
    M = 128,
    N = 256,
    K = 128,
    THREADS = 128,
    MOST_FRAGMENTS = 4 /* Of 16 rows, in a warp's half of a tile's side. */
};

/* A or B. Both have K along their rows. */
typedef struct operand {
    int rows;         /* In a tile. */
    ptx_u64 source;   /* This thread's first 16 bytes of the next tile. */
    ptx_u32 fill;     /* Where they go, in the first of the two stages. */
    ptx_u32 fragment; /* The row that this lane gives to ldmatrix, likewise. */
    ptx_u32 origin;   /* The warp's first row of the matrix. */
} operand;

typedef struct gemm {
    ptx_builder *b;
    int step;  /* Along K. */
    int pitch; /* Of a row in shared memory. Its padding keeps ldmatrix free of bank conflicts. */
    operand sides[2];
    ptx_u32 thread;
    ptx_value sums[MOST_FRAGMENTS][2 * MOST_FRAGMENTS][4];
} gemm;

/* A fresh register, set by an instruction with that mnemonic. */
static ptx_u32 compute(ptx_builder *b, const char *mnemonic, const ptx_value *sources,
                       size_t count) {
    ptx_value operands[4] = {ptx_new_register(b, PTX_U32)};
    memcpy(operands + 1, sources, count * sizeof *sources);
    ptx_emit_mnemonic(b, mnemonic, operands, count + 1);
    return ptx_as_u32(operands[0]);
}
#define COMPUTE(mnemonic, ...) compute(PTX_HERE(g->b), mnemonic, PTX_VALUES(__VA_ARGS__))

/* `tile` is the block's position along this side, and `half` the warp's within that. */
static void place(gemm *g, operand *side, const char *name, ptx_u32 tile, ptx_u32 half) {
    int chunks = g->step / 8;
    ptx_value stages =
        ptx_declare_shared(g->b, name, PTX_B8, 2 * (uint64_t)side->rows * (uint64_t)g->pitch, 16);
    ptx_u32 start = COMPUTE("mov.u32", stages);
    ptx_u32 row = COMPUTE("div.u32", g->thread, chunks);
    ptx_u32 chunk = COMPUTE("rem.u32", g->thread, chunks);
    side->fill = COMPUTE("mad.lo.u32", row, g->pitch, COMPUTE("mad.lo.u32", chunk, 16, start));
    row = COMPUTE("mad.lo.u32", tile, side->rows, row);
    chunk = COMPUTE("mad.lo.u32", row, K / 8, chunk);
    ptx_mad_wide_u32(g->b, side->source, chunk, 16, side->source);

    ptx_u32 first = COMPUTE("mul.lo.u32", half, side->rows / 2);
    side->origin = COMPUTE("mad.lo.u32", tile, side->rows, first);
    row = COMPUTE("add.u32", first, COMPUTE("and.b32", g->thread, 15));
    side->fragment = COMPUTE("mad.lo.u32", row, g->pitch,
                             COMPUTE("add.u32", start, COMPUTE("and.b32", g->thread, 16)));
}

static void fetch(gemm *g, ptx_u32 stage) {
    int rows_at_once = THREADS / (g->step / 8);
    for (operand *side = g->sides; side < g->sides + 2; side++) {
        ptx_u32 to = COMPUTE("mad.lo.u32", stage, side->rows * g->pitch, side->fill);
        ptx_pred takes_part = ptx_new_pred(g->b);
        ptx_setp_u32(g->b, takes_part, g->thread, side->rows * g->step / 8, PTX_LT);
        for (int row = 0; row < side->rows; row += rows_at_once) {
            ptx_guard_next(g->b, takes_part);
            ptx_emit_mnemonic(g->b, "cp.async.cg.shared.global",
                              PTX_VALUES(ptx_at(g->b, to, row * g->pitch),
                                         ptx_at(g->b, side->source, row * K * 2), 16));
        }
        ptx_add_u64(g->b, side->source, side->source, g->step * 2);
    }
    ptx_emit_mnemonic(g->b, "cp.async.commit_group", NULL, 0);
}

/* Each fragment is 16 rows by 16 halves, as four 8 by 8 matrices. */
static void load_fragments(gemm *g, const operand *side, ptx_u32 stage, int k,
                           ptx_value fragments[][4]) {
    ptx_u32 from = COMPUTE("mad.lo.u32", stage, side->rows * g->pitch, side->fragment);
    for (int i = 0; i < side->rows / 32; i++) {
        for (int part = 0; part < 4; part++)
            fragments[i][part] = ptx_new_register(g->b, PTX_B32);
        ptx_emit_mnemonic(g->b, "ldmatrix.sync.aligned.m8n8.x4.shared.b16",
                          PTX_VALUES(ptx_vector(g->b, fragments[i], 4),
                                     ptx_at(g->b, from, 16 * i * g->pitch + 2 * k)));
    }
}

static void multiply(gemm *g, ptx_u32 stage, int k) {
    ptx_value a[MOST_FRAGMENTS][4];
    ptx_value b[MOST_FRAGMENTS][4];
    load_fragments(g, &g->sides[0], stage, k, a);
    load_fragments(g, &g->sides[1], stage, k, b);
    for (int i = 0; i < g->sides[0].rows / 32; i++)
        for (int j = 0; j < g->sides[1].rows / 16; j++) {
            ptx_value sum = ptx_vector(g->b, g->sums[i][j], 4);
            ptx_value columns = ptx_vector(g->b, PTX_VALUES(b[j / 2][j % 2], b[j / 2][j % 2 + 2]));
            ptx_emit_mnemonic(g->b, "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
                              PTX_VALUES(sum, ptx_vector(g->b, a[i], 4), columns, sum));
        }
}

static void clear_sums(gemm *g) {
    for (int i = 0; i < g->sides[0].rows / 32; i++)
        for (int j = 0; j < g->sides[1].rows / 4; j++) {
            g->sums[i][j / 4][j % 4] = ptx_new_register(g->b, PTX_F32);
            ptx_mov_f32(g->b, g->sums[i][j / 4][j % 4], 0.0F);
        }
}

/* One barrier does both: the tile has come, and nobody still reads the stage that is fetched next.
 */
static void accumulate(gemm *g) {
    ptx_u32 turn = ptx_new_u32(g->b);
    ptx_pred has_next = ptx_new_pred(g->b);
    fetch(g, COMPUTE("mov.u32", 0));
    ptx_begin_for(g->b, turn, 0, K / g->step, 1);
    ptx_u32 stage = COMPUTE("and.b32", turn, 1);
    ptx_emit_text(g->b, "cp.async.wait_group 0; bar.sync 0;", NULL, 0);
    ptx_setp_u32(g->b, has_next, turn, K / g->step - 1, PTX_LT);
    ptx_begin_if(g->b, has_next);
    fetch(g, COMPUTE("xor.b32", stage, 1));
    ptx_end_if(g->b);
    for (int k = 0; k < g->step; k += 16)
        multiply(g, stage, k);
    ptx_end_loop(g->b);
}

/* Of each 16 by 8 sum, a lane has two neighbours in two rows that are 8 apart. */
static void store_sums(gemm *g, ptx_u64 c) {
    ptx_u32 row = COMPUTE("add.u32", g->sides[0].origin, COMPUTE("bfe.u32", g->thread, 2, 3));
    ptx_u32 column = COMPUTE("mad.lo.u32", COMPUTE("and.b32", g->thread, 3), 2, g->sides[1].origin);
    ptx_u32 element = COMPUTE("mad.lo.u32", row, N, column);
    ptx_mad_wide_u32(g->b, c, element, 4, c);
    for (int i = 0; i < g->sides[0].rows / 16; i++)
        for (int j = 0; j < g->sides[1].rows / 16; j++)
            ptx_st_f32(g->b, ptx_at(g->b, c, 4 * (8 * i * N + 8 * j)),
                       ptx_vector(g->b, &g->sums[i / 2][j][i % 2 * 2], 2), PTX_GLOBAL, PTX_V2);
}

static void build(gemm *g) {
    ptx_begin_entry(g->b, "gemm");
    ptx_emit_function_directive(g->b, PTX_DIRECTIVE_REQNTID, PTX_VALUES(THREADS));
    g->sides[0].source = ptx_new_parameter_u64(g->b, "a");
    g->sides[1].source = ptx_new_parameter_u64(g->b, "b");
    ptx_u64 c = ptx_new_parameter_u64(g->b, "c");
    g->thread = COMPUTE("mov.u32", ptx_special(g->b, PTX_SREG_TID, PTX_SELECTOR_X));
    ptx_u32 block = COMPUTE("mov.u32", ptx_special(g->b, PTX_SREG_CTAID, PTX_SELECTOR_X));
    int across = N / g->sides[1].rows;
    ptx_u32 down = COMPUTE("div.u32", block, across);
    place(g, &g->sides[0], "a_tiles", down, COMPUTE("bfe.u32", g->thread, 6, 1));
    ptx_u32 along = COMPUTE("rem.u32", block, across);
    place(g, &g->sides[1], "b_tiles", along, COMPUTE("bfe.u32", g->thread, 5, 1));
    clear_sums(g);
    accumulate(g);
    store_sums(g, c);
    ptx_end_function(g->b);
}

/* Small whole numbers, so that every sum is exact. */
static int element(int side, int row, int k) {
    return (row * (3 + 4 * side) + k * k + row * k / 5) % 9 - 4;
}

static void run(example *e, const gemm *g) {
    static uint16_t a[M][K];
    static uint16_t b[N][K];
    static float c[M][N];
    for (int i = 0; i < N * K; i++) {
        a[i / K % M][i % K] = (uint16_t)ptx_float_to_bits(PTX_F16, element(0, i / K % M, i % K));
        b[i / K][i % K] = (uint16_t)ptx_float_to_bits(PTX_F16, element(1, i / K, i % K));
    }
    int blocks = M / g->sides[0].rows * (N / g->sides[1].rows);
    example_launch(e, "gemm", (uint32_t)blocks * THREADS,
                   (example_argument[]){ARRAY(a), ARRAY(b), ARRAY(c)}, 3);
    for (int i = 0; i < M * N; i++) {
        int sum = 0;
        for (int k = 0; k < K; k++)
            sum += element(0, i / N, k) * element(1, i % N, k);
        example_compare(e, c[i / N][i % N] == (float)sum);
    }
}

/* Reads a power of two from `least` to four times that, and what must follow it. 0 for anything
 * else. */
static int read_extent(const char **text, long least, char end) {
    char *rest = NULL;
    long extent = strtol(*text, &rest, 10);
    *text = rest + (*rest != '\0');
    return *rest == end && (extent == least || extent == 2 * least || extent == 4 * least)
               ? (int)extent
               : 0;
}

int main(int argc, char **argv) {
    example e = example_start("tiled_gemm", "[MxNxK]", argc, argv);
    const char *tile = e.operand ? e.operand : "64x64x32";
    gemm g = {0};
    g.sides[0].rows = read_extent(&tile, 32, 'x');
    g.sides[1].rows = read_extent(&tile, 32, 'x');
    g.step = read_extent(&tile, 16, '\0');
    g.pitch = 2 * g.step + 16;
    if (!g.sides[0].rows || !g.sides[1].rows || !g.step) {
        fputs("tiled_gemm: a tile is MxNxK, with M and N of 32, 64 or 128, and K of 16, 32 or 64\n",
              stderr);
        ptx_diagnostics_free(e.log);
        return 2;
    }
    g.b = example_builder(&e, PTX_SM_80);
    build(&g);
    if (example_finish(&e, g.b))
        run(&e, &g);
    return example_end(&e);
}
