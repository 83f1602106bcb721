// Compares conversions of narrow floats with the CUDA toolkit's own host functions.
extern "C" {
#include "sweep.h"
}

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include <cstdio>
#include <cstring>

static ptx_device *device = open_cpu(false);
static sweep_row rows[SWEEP_ROWS];
static int failures;

template <typename To, typename From> static To bits_as(From from) {
    To to;
    std::memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <typename Host> static void compare(const char *instruction, Host host) {
    bool agrees = sweep(device, instruction, rows) == PTX_OK;
    const sweep_row *row = rows;
    for (; agrees && row < rows + SWEEP_ROWS; row += agrees)
        agrees = row->out == host(row->in[0], make_float2(bits_as<float>(row->in[1]),
                                                          bits_as<float>(row->in[0])));
    std::printf("%s: %s\n", instruction, agrees ? "agrees" : "differs");
    if (!agrees)
        std::printf("%lx, %lx give %lx\n", row->in[0], row->in[1], row->out);
    failures += !agrees;
}

#define COMPARE(instruction, ...)                                                                  \
    compare(instruction,                                                                           \
            [](uint64_t a, float2 pair) -> uint64_t { return (void)a, (void)pair, __VA_ARGS__; })

int main() {
    fill_rows(rows, 32, 23);
    COMPARE("cvt.rn.f16x2.f32 r32, a32, b32", bits_as<uint32_t>(__float22half2_rn(pair)));
    COMPARE("cvt.rn.bf16x2.f32 r32, a32, b32", bits_as<uint32_t>(__float22bfloat162_rn(pair)));
    COMPARE("cvt.rn.satfinite.e4m3x2.f32 r16, a32, b32",
            __nv_cvt_float2_to_fp8x2(pair, __NV_SATFINITE, __NV_E4M3));
    COMPARE("cvt.rn.satfinite.e5m2x2.f32 r16, a32, b32",
            __nv_cvt_float2_to_fp8x2(pair, __NV_SATFINITE, __NV_E5M2));
    COMPARE("cvt.rn.satfinite.e2m3x2.f32 r16, a32, b32",
            __nv_cvt_float2_to_fp6x2(pair, __NV_E2M3, cudaRoundNearest));
    COMPARE("cvt.rn.satfinite.e3m2x2.f32 r16, a32, b32",
            __nv_cvt_float2_to_fp6x2(pair, __NV_E3M2, cudaRoundNearest));
    COMPARE("cvt.rn.satfinite.e2m1x2.f32 r8, a32, b32",
            __nv_cvt_float2_to_fp4x2(pair, __NV_E2M1, cudaRoundNearest));
    COMPARE("cvt.rz.satfinite.ue8m0x2.f32 r16, a32, b32",
            __nv_cvt_float2_to_e8m0x2(pair, __NV_SATFINITE, cudaRoundZero));
    COMPARE("cvt.rp.ue8m0x2.f32 r16, a32, b32",
            __nv_cvt_float2_to_e8m0x2(pair, __NV_NOSAT, cudaRoundPosInf));
    COMPARE("cvt.rn.satfinite.e4m3x2.f16x2 r16, a32",
            __nv_cvt_halfraw2_to_fp8x2(bits_as<__half2_raw>(a), __NV_SATFINITE, __NV_E4M3));
    for (unsigned i = 0; i < SWEEP_ROWS; i++)
        rows[i].in[0] = (i * 37 & 0xFF) << 8 | (i & 0xFF);
    COMPARE("cvt.rn.f16x2.e4m3x2 r32, a16",
            bits_as<uint32_t>(__nv_cvt_fp8x2_to_halfraw2(a, __NV_E4M3)));
    COMPARE("cvt.rn.f16x2.e5m2x2 r32, a16",
            bits_as<uint32_t>(__nv_cvt_fp8x2_to_halfraw2(a, __NV_E5M2)));
    COMPARE("cvt.rn.f16x2.e2m1x2 r32, a8",
            bits_as<uint32_t>(__nv_cvt_fp4x2_to_halfraw2(a, __NV_E2M1)));
    COMPARE("cvt.rn.bf16x2.ue8m0x2 r32, a16", bits_as<uint32_t>(__nv_cvt_e8m0x2_to_bf162raw(a)));
    for (sweep_row &row : rows)
        row.in[0] &= 0x3F3F;
    COMPARE("cvt.rn.f16x2.e2m3x2 r32, a16",
            bits_as<uint32_t>(__nv_cvt_fp6x2_to_halfraw2(a, __NV_E2M3)));
    COMPARE("cvt.rn.f16x2.e3m2x2 r32, a16",
            bits_as<uint32_t>(__nv_cvt_fp6x2_to_halfraw2(a, __NV_E3M2)));
    ptx_device_free(device);
    return failures;
}
