// The half of a program that nvcc compiles. interop.c builds the other, and each calls the other.
#include <cuda_fp16.h>

struct Mixed {
    bool flag;
    struct { short small; double wide; } inner;
    float tail;
};

extern "C" {
__device__ short built_narrow(signed char c, unsigned short u, bool b);
__device__ Mixed built_struct(float tail);
__device__ int built_calls_back();
__device__ __half built_half(__half h, double d);

__device__ __noinline__ unsigned char compiled_narrow(short s, bool b) { return b ? s : 0; }
__device__ __noinline__ long long compiled_struct(Mixed m) {
    return m.flag + m.inner.small * 10 + (long long)m.inner.wide * 100 + (long long)m.tail * 1000;
}

__global__ void both_ways(int *out) {
    Mixed m = built_struct(2.0f);
    out[0] = built_narrow(-3, 40000, true);
    out[1] = compiled_struct(m);
    out[2] = built_calls_back();
    out[3] = (int)built_half(3.0f, 8.0);
}
}
