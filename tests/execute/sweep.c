#include "sweep.h"
#include "../random.h"

#include <string.h>

#define NARROW(x)                                                                                  \
    "cvt.u32.u64 " x "32, " x "64; cvt.u16.u64 " x "16, " x "64; cvt.u8.u64 " x "8, " x            \
    "64; setp.lt.s32 " x "1, " x "32, 0;"

static const char frame[] =
    ".version 8.8\n.target sm_100a\n.address_size 64\n.entry k(.param .u64 rows) {"
    ".reg .pred a1, b1, c1, r1; .reg .b8 a8, b8, c8, r8; .reg .b16 a16, b16, c16, r16;"
    ".reg .b32 a32, b32, c32, r32, i, j; .reg .b64 a64, b64, c64, r64, at, x;"
    "ld.param.u64 at, [rows]; mov.u32 i, %%ctaid.x; mov.u32 j, %%tid.x; mad.lo.u32 i, i, 128, j;"
    "mad.wide.u32 at, i, 32, at; ld.u64 a64, [at]; ld.u64 b64, [at+8]; ld.u64 c64, [at+16];" NARROW(
        "a") NARROW("b")
        NARROW(
            "c") "mov.pred r1, 0; cvt.u8.u32 r8, 0; mov.b16 r16, 0; mov.b32 r32, 0; mov.b64 r64, "
                 "0;\n%s;\n"
                 "selp.u64 x, 1, 0, r1; or.b64 r64, r64, x; cvt.u64.u8 x, r8; or.b64 r64, r64, x;"
                 "cvt.u64.u16 x, r16; or.b64 r64, r64, x; cvt.u64.u32 x, r32; or.b64 r64, r64, x;"
                 "st.u64 [at+24], r64; }";

ptx_status sweep(const ptx_device *device, const char *instruction, sweep_row rows[SWEEP_ROWS]) {
    char text[sizeof frame + 256];
    ptx_module *module = NULL;
    ptx_program *program = NULL;
    ptx_device_address address = (uintptr_t)rows;
    ptx_argument argument = PTX_ARGUMENT(address);
    ptx_launch_config config = {sizeof config, .grid = {SWEEP_ROWS / 128, 1, 1},
                                .block = {128, 1, 1}};
    snprintf(text, sizeof text, frame, instruction);
    ptx_status status = ptx_read(text, strlen(text), NULL, NULL, &module) == PTX_OK
                            ? ptx_load(device, module, NULL, &program)
                            : PTX_ERROR_INVALID;
    if (status == PTX_OK)
        status = ptx_cpu_map(device, rows, SWEEP_ROWS * sizeof *rows, NULL);
    if (status == PTX_OK)
        status = ptx_launch(program, "k", &config, &argument, 1, NULL);
    ptx_device_release(device, address);
    ptx_program_free(program);
    ptx_module_free(module);
    return status;
}

static uint64_t pick(uint64_t *state, unsigned bits, unsigned fraction_bits, uint64_t neighbour) {
    uint64_t sign = UINT64_C(1) << (bits - 1);
    uint64_t unit = UINT64_C(1) << fraction_bits;
    uint64_t infinity = sign - unit;
    uint64_t one = sign / 2 - unit;
    uint64_t edges[] = {0,   1,       31,           unit - 1, unit,         one - 1,
                        one, one + 1, infinity - 1, infinity, infinity + 1, sign - 1};
    uint64_t choice = next_random(state) >> 8;
    uint64_t random = next_random(state);
    uint64_t near_one = one - 14 * unit + random % (29 * unit);
    uint64_t kinds[] = {edges[random % (sizeof edges / sizeof *edges)],
                        random,
                        random % (4 * unit),
                        near_one,
                        near_one >> choice / 16 % fraction_bits << choice / 16 % fraction_bits,
                        neighbour + random % 5 - 2,
                        random % 80};
    return (kinds[choice % 7] ^ (choice >> 40 & 1) * sign) & (2 * sign - 1);
}

void fill_rows(sweep_row rows[SWEEP_ROWS], unsigned bits, unsigned fraction_bits) {
    uint64_t state = 1;
    for (sweep_row *row = rows; row < rows + SWEEP_ROWS; row++)
        for (int i = 0; i < 3; i++)
            row->in[i] = pick(&state, bits, fraction_bits, i ? row->in[0] : 0);
}

ptx_device *open_cpu(bool is_portable) {
    ptx_cpu_options options = {sizeof options, .arch = PTX_SM_100, .jobs = 1, .unchecked = true,
                               .portable = is_portable};
    ptx_device *device = NULL;
    (void)ptx_device_open_cpu(&options, NULL, &device);
    return device;
}
