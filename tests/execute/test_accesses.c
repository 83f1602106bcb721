/* The vector loads and stores against the portable ones, for each way that a warp's addresses may
 * lie. */
#include "harness.h"

#include <string.h>

enum {
    HALF = 2048, /* Loads are from the second half of the memory, and stores to the first. */
    PATTERNS = 9
};

typedef struct memory {
    _Alignas(32) uint8_t bytes[2 * HALF];
    uint32_t offsets[32];
    uint32_t mask;
} memory;

/* The shared memory is a copy of the global, and is copied back. */
static const char frame[] = HEADER
    ".entry k(.param .u64 memory) { .shared .align 32 .b8 tile[4096];"
    ".reg .pred p, takes; .reg .b16 h<4>; .reg .b32 r<4>, t, i, x, narrow, shared;"
    ".reg .b64 d<2>, global, at, wide, generic, own;"
    "ld.param.u64 global, [memory]; mov.u32 t, %%tid.x; mov.u32 i, t;"
    "in: mad.wide.u32 at, i, 4, global; ld.u32 x, [at]; shl.b32 shared, i, 2;"
    "mov.u32 narrow, tile; add.u32 shared, shared, narrow; st.volatile.shared.u32 [shared], x;"
    "add.u32 i, i, 32; setp.lt.u32 p, i, 1024; @p bra in; bar.sync 0;"
    "ld.u32 x, [global+4224]; shr.u32 x, x, t; and.b32 x, x, 1; setp.ne.u32 takes, x, 0;"
    "mad.wide.u32 at, t, 4, global; ld.u32 x, [at+4096]; add.u32 narrow, narrow, x;"
    "cvt.u64.u32 wide, narrow; cvta.shared.u64 generic, wide; mad.wide.u32 own, x, 1, global;"
    "@takes ld%s%s, [%s+2048]; %s; bar.sync 0;"
    "@takes st%s%.*s [%s], %s; bar.sync 0; setp.eq.u32 p, %d, 0; @p ret;"
    "out: sub.u32 i, i, 32; mov.u32 shared, tile; mad.lo.u32 shared, i, 4, shared;"
    "ld.volatile.shared.u32 x, [shared]; mad.wide.u32 at, i, 4, global; st.u32 [at], x;"
    "setp.ge.u32 p, i, 32; @p bra out; }";

static const struct {
    const char *space, *base;
    bool is_shared;
} routes[] = {{".global", "own", false},
              {"", "own", false},
              {".shared", "narrow", true},
              {".shared", "wide", true},
              {"", "generic", true}};

/* What comes between the load and the store shows that each register has its own element. */
static const struct {
    const char *value, *change;
    uint32_t size;
} shapes[] = {{".s8 r0", "shr.u32 r0, r0, 4", 1},
              {".s16 r0", "shr.u32 r0, r0, 4", 2},
              {".b16 h0", "not.b16 h0, h0", 2},
              {".b32 r0", "add.u32 r0, r0, 1", 4},
              {".s32 d0", "shr.u64 d0, d0, 4", 4},
              {".b64 d0", "add.u64 d0, d0, 1", 8},
              {".v4.b8 {h0, h1, h2, h3}", "add.u16 h1, h1, h2", 4},
              {".v2.b16 {h0, h1}", "add.u16 h1, h1, h0", 4},
              {".v2.b32 {r0, r1}", "add.u32 r1, r1, r0", 8},
              {".v4.b32 {r0, r1, r2, r3}", "add.u32 r1, r1, r2", 16},
              {".v2.b64 {d0, d1}", "add.u64 d1, d1, d0", 16}};

static uint32_t offset_of(int pattern, uint32_t lane, uint32_t size) {
    uint32_t last = HALF / size - 32;
    const uint32_t indices[PATTERNS] = {lane,
                                        lane / 16,
                                        lane % 8 + lane / 8 * 16,
                                        31 - lane,
                                        lane * 37 % 64,
                                        lane ^ (lane == 9 || lane == 10) * 3,
                                        last + lane,     /* Up to the end. */
                                        last + lane + 1, /* Past it, in shared memory. */
                                        lane};
    return indices[pattern] * size + (pattern == PATTERNS - 1); /* The last is misaligned. */
}

static ptx_status run(const ptx_module *module, bool is_portable, bool is_checked, memory *m) {
    ptx_cpu_options options = PTX_INIT(ptx_cpu_options);
    options.portable = is_portable;
    options.unchecked = !is_checked;
    ptx_device *device = NULL;
    ptx_program *program = NULL;
    ptx_device_address address = (uintptr_t)m;
    ptx_argument argument = PTX_ARGUMENT(address);
    ptx_launch_config config = {.size = sizeof config, .grid = {1, 1, 1}, .block = {32, 1, 1}};
    ck_assert_int_eq(ptx_device_open_cpu(&options, NULL, &device), PTX_OK);
    ck_assert_int_eq(ptx_load(device, module, NULL, &program), PTX_OK);
    ck_assert_int_eq(ptx_cpu_map(device, m, sizeof *m, NULL), PTX_OK);
    ptx_status status = ptx_launch(program, "k", &config, &argument, 1, NULL);
    ptx_program_free(program);
    ptx_device_free(device);
    return status;
}

static void compare(const ptx_module *module, int pattern, uint32_t size, uint32_t mask,
                    bool is_checked) {
    static memory copies[2];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof copies->bytes; i++)
        copies->bytes[i] = (uint8_t)(next_random(&seed) >> 8);
    for (uint32_t lane = 0; lane < 32; lane++)
        copies->offsets[lane] = offset_of(pattern, lane, size);
    copies->mask = mask;
    copies[1] = copies[0];
    ptx_status expected = run(module, true, is_checked, &copies[0]);
    ck_assert(expected == PTX_OK || pattern >= PATTERNS - 2);
    ck_assert_msg(
        run(module, false, is_checked, &copies[1]) == expected &&
            (expected != PTX_OK || !memcmp(copies[0].bytes, copies[1].bytes, sizeof copies->bytes)),
        "pattern %d, mask %x, checked %d", pattern, mask, is_checked);
}

START_TEST(both_paths_move_the_same_bytes) {
    int route = _i / COUNT(shapes);
    const char *value = shapes[_i % COUNT(shapes)].value;
    const char *registers = strchr(value, ' ');
    char text[sizeof frame + 200];
    (void)snprintf(text, sizeof text, frame, routes[route].space, value, routes[route].base,
                   shapes[_i % COUNT(shapes)].change, routes[route].space, (int)(registers - value),
                   value, routes[route].base, registers, routes[route].is_shared);
    ptx_module *module = read_text(text);
    for (int i = 0; i < 4 * PATTERNS; i++)
        compare(module, i / 4, shapes[_i % COUNT(shapes)].size, i % 2 ? 0x7FFE0F72 : UINT32_MAX,
                i & 2);
    ptx_module_free(module);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, both_paths_move_the_same_bytes, 0, COUNT(routes) * COUNT(shapes));
    return "accesses";
}
