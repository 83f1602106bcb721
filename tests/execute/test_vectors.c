/* The vector handlers give what the portable ones, which take a lane at a time, give. */
#include "harness.h"
#include "sweep.h"

#include <inttypes.h>
#include <string.h>

/* T stands for each type in turn, and # for its width. Not every such instruction exists. */
static const char *const patterns[] = {"add.T r#, a#, b#",
                                       "sub.T r#, a#, b#",
                                       "mul.T r#, a#, b#",
                                       "mul.lo.T r#, a#, b#",
                                       "mul.hi.T r#, a#, b#",
                                       "mul.wide.T r64, a#, b#",
                                       "mul.wide.T r32, a#, b#",
                                       "mul.wide.T r64, a#, 8",
                                       "mul.wide.T r64, a#, 0x80000000",
                                       "shl.T r#, a#, 64",
                                       "mad.lo.T r#, a#, b#, c#",
                                       "mad.hi.T r#, a#, b#, c#",
                                       "mad.wide.T r64, a#, b#, c64",
                                       "div.T r#, a#, b#",
                                       "rem.T r#, a#, b#",
                                       "div.T r#, a#, 7",
                                       "rem.T r#, a#, 12",
                                       "add.ftz.T r#, a#, b#",
                                       "add.sat.T r#, a#, b#",
                                       "mul.ftz.T r#, a#, b#",
                                       "fma.rn.T r#, a#, b#, c#",
                                       "fma.rn.ftz.T r#, a#, b#, c#",
                                       "fma.rm.T r#, a#, b#, c#",
                                       "div.rn.T r#, a#, b#",
                                       "div.full.T r#, a#, b#",
                                       "div.approx.T r#, a#, b#",
                                       "div.approx.ftz.T r#, a#, b#",
                                       "rcp.rn.T r#, a#",
                                       "rcp.approx.ftz.T r#, a#",
                                       "sqrt.rn.T r#, a#",
                                       "sqrt.approx.T r#, a#",
                                       "rsqrt.approx.T r#, a#",
                                       "ex2.approx.T r#, a#",
                                       "ex2.approx.ftz.T r#, a#",
                                       "lg2.approx.T r#, a#",
                                       "min.T r#, a#, b#",
                                       "max.T r#, a#, b#",
                                       "max.NaN.T r#, a#, b#",
                                       "abs.T r#, a#",
                                       "neg.T r#, a#",
                                       "and.T r#, a#, b#",
                                       "or.T r#, a#, b#",
                                       "xor.T r#, a#, b#",
                                       "not.T r#, a#",
                                       "shl.T r#, a#, b32",
                                       "shr.T r#, a#, b32",
                                       "shr.T r#, a#, 3",
                                       "shl.T r#, a#, 5",
                                       "popc.T r32, a#",
                                       "clz.T r32, a#",
                                       "bfe.T r#, a#, b32, c32",
                                       "bfe.T r#, a#, 3, 9",
                                       "bfi.T r#, a#, b#, 4, 7",
                                       "prmt.T r#, a#, b#, c#",
                                       "lop3.T r#, a#, b#, c#, 0x6A",
                                       "shf.l.wrap.T r#, a#, b#, c#",
                                       "shf.r.clamp.T r#, a#, b#, c#",
                                       "setp.eq.T r1, a#, b#",
                                       "setp.ne.T r1, a#, b#",
                                       "setp.lt.T r1, a#, b#",
                                       "setp.le.T r1, a#, b#",
                                       "setp.gt.T r1, a#, b#",
                                       "setp.ge.T r1, a#, b#",
                                       "setp.ltu.T r1, a#, b#",
                                       "setp.geu.T r1, a#, b#",
                                       "setp.neu.T r1, a#, b#",
                                       "setp.nan.T r1, a#, b#",
                                       "setp.lt.and.T r1, a#, b#, !c1",
                                       "selp.T r#, a#, b#, c1",
                                       "mov.T r#, a#",
                                       "@c1 mov.T r#, a#",
                                       "@!c1 add.T r#, a#, b#",
                                       "mov.T r#, {a32, b32}",
                                       "mov.T r#, {a16, b16}",
                                       "mov.T {r16, b16}, a#",
                                       "cvt.T.s32 r#, a32",
                                       "cvt.T.u32 r#, a32",
                                       "cvt.T.s16 r#, a16",
                                       "cvt.T.s8 r#, a32",
                                       "cvt.T.u64 r#, a64",
                                       "cvt.rn.T.s32 r#, a32",
                                       "cvt.rn.T.u32 r#, a32",
                                       "cvt.rn.T.s64 r#, a64",
                                       "cvt.rn.T.u64 r#, a64",
                                       "cvt.rzi.T.f32 r#, a32",
                                       "cvt.rni.T.f32 r#, a32",
                                       "cvt.rmi.T.f32 r#, a32",
                                       "cvt.rzi.T.f64 r#, a64",
                                       "cvt.sat.T.f32 r#, a32",
                                       "cvt.T.f32 r#, a32",
                                       "cvt.rn.T.f32 r#, a32",
                                       "cvt.rn.T.f64 r#, a64",
                                       "cvt.T.f16 r#, a16",
                                       "cvt.T.bf16 r#, a16",
                                       "cvt.rn.T.f32 r#, a32, b32",
                                       "shfl.sync.bfly.T r#, a#, 5, 31, -1",
                                       "shfl.sync.down.T r#, a#, 3, 31, -1",
                                       "shfl.sync.up.T r#, a#, 2, 0, -1",
                                       "shfl.sync.idx.T r#, a#, b#, 0x181F, -1"};

static const struct {
    const char *name;
    unsigned bits, fraction_bits;
} types[] = {{"b16", 16, 8},     {"b32", 32, 23}, {"b64", 64, 52}, {"u16", 16, 8},
             {"u32", 32, 23},    {"u64", 64, 52}, {"s16", 16, 8},  {"s32", 32, 23},
             {"s64", 64, 52},    {"f16", 16, 10}, {"bf16", 16, 7}, {"f16x2", 32, 26},
             {"bf16x2", 32, 23}, {"f32", 32, 23}, {"f64", 64, 52}};

static void spell(char *text, const char *pattern, int type) {
    for (; *pattern; pattern++)
        text += *pattern == 'T'   ? sprintf(text, "%s", types[type].name)
                : *pattern == '#' ? sprintf(text, "%u", types[type].bits)
                                  : sprintf(text, "%c", *pattern);
}

/* An .f64 keeps the payload of a NaN. Of two, PTX does not say which. */
static bool is_nan(uint64_t bits) {
    return bits << 1 > UINT64_C(0x7FF) << 53;
}

static bool compare(ptx_device *const devices[2], const char *instruction, unsigned bits,
                    unsigned fraction_bits) {
    bool is_f64 = strstr(instruction, ".f64 r64");
    static sweep_row rows[2][SWEEP_ROWS];
    for (int i = 0; i < 2; i++) {
        fill_rows(rows[i], bits, fraction_bits);
        ptx_status status = sweep(devices[i], instruction, rows[i]);
        if (status == PTX_ERROR_INVALID)
            return false;
        ck_assert_int_eq(status, PTX_OK);
    }
    for (int i = 0; i < SWEEP_ROWS; i++)
        if (rows[0][i].out != rows[1][i].out &&
            !(is_f64 && is_nan(rows[0][i].out) && is_nan(rows[1][i].out)))
            ck_abort_msg("%s of %" PRIx64 ", %" PRIx64 ", %" PRIx64 " gives %" PRIx64
                         ", and not %" PRIx64,
                         instruction, rows[0][i].in[0], rows[0][i].in[1], rows[0][i].in[2],
                         rows[0][i].out, rows[1][i].out);
    return true;
}

START_TEST(both_paths_agree) {
    ptx_device *devices[2] = {open_cpu(false), open_cpu(true)};
    int forms = 0;
    for (int type = 0; type < COUNT(types); type++) {
        char instruction[128];
        spell(instruction, patterns[_i], type);
        unsigned bits = strstr(instruction, " a64") ? 64 : strstr(instruction, " a32") ? 32 : 16;
        forms += compare(devices, instruction, bits,
                         bits == types[type].bits ? types[type].fraction_bits
                         : bits == 64             ? 52
                         : bits == 32             ? 23
                                                  : 10);
    }
    ck_assert_msg(forms, "no type fits %s", patterns[_i]);
    ptx_device_free(devices[0]);
    ptx_device_free(devices[1]);
}
END_TEST

const char *test_suite(TCase *tests) {
    tcase_add_loop_test(tests, both_paths_agree, 0, COUNT(patterns));
    return "vectors";
}
