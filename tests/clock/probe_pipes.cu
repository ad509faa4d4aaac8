/* Microbenchmarks of a multiprocessor: each pipe's rate and latency, barriers, and block starts. */
#include "corpus.cuh"

#include <cuda_fp16.h>

namespace
{

enum { ROUNDS = 256, UNROLL = 16, FULL_GRID = 132 * 8 };

/* CHAINS independent chains of one operation in each thread. */
template <typename Op, int CHAINS> __global__ void chains(const float *in, float *out, int rounds)
{
    typedef typename Op::Type T;
    T a = Op::from(in[threadIdx.x]), b = Op::from(in[threadIdx.x + 1]), x[CHAINS];
    for (int c = 0; c < CHAINS; c++)
        x[c] = Op::from(in[threadIdx.x + 2 + c]);
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int u = 0; u < UNROLL; u++)
#pragma unroll
            for (int c = 0; c < CHAINS; c++)
                x[c] = Op::apply(x[c], a, b);
    for (int c = 0; c < CHAINS; c++)
        ((T *)out)[thread_number() * CHAINS + c] = x[c];
}

template <typename Op> void probe(const char *name)
{
    TIME(named("probe-rate-%s/full", name), chains<Op, 4><<<FULL_GRID, 256>>>(X, Z, ROUNDS / 4));
    TIME(named("probe-latency-%s/one-warp", name), chains<Op, 1><<<1, 32>>>(X, Z, ROUNDS));
}

#define REAL (1 + f / 1024)
#define WHOLE (__float_as_uint(f) | 1)
#define OPERATIONS(F)                                                       \
    F(fma, float, REAL, x *a + b)                                           \
    F(fmax, float, REAL, fmaxf(-x, a))                                      \
    F(select, float, REAL, x > a ? b : x + a)                               \
    F(imad, unsigned, WHOLE, x *x + b)                                      \
    F(logic, unsigned, WHOLE, (x >> 3 ^ a) + x)                             \
    F(popc, unsigned, WHOLE, __popc(x) ^ a)                                 \
    F(mulhi, unsigned, WHOLE, __umulhi(x, a) ^ b)                           \
    F(convert, float, REAL, (float)(int)(x * a))                            \
    F(widen, float, REAL, (float)((double)x * 1.0000001))                   \
    F(half2, __half2, __float2half2_rn(f), __hfma2(x, a, b))                \
    F(dfma, double, REAL, x *a + b)                                         \
    F(sin, float, REAL, __sinf(x))                                          \
    F(exp2, float, REAL, exp2f(-x))                                         \
    F(rsqrt, float, REAL, rsqrtf(x))                                        \
    F(fdiv, float, REAL, a / x)                                             \
    F(fdiv_by_same, float, REAL, x / a)                                     \
    F(frcp, float, REAL, 1 / x + a)                                         \
    F(fsqrt, float, REAL, sqrtf(x) + a)                                     \
    F(ddiv, double, REAL, a / x)                                            \
    F(dsqrt, double, REAL, sqrt(x) + a)                                     \
    F(udiv, unsigned, WHOLE, a / (x | 1) + b)                               \
    F(srem_by_same, int, WHOLE, x % a + b)                                  \
    F(mul64, unsigned long long, WHOLE, x *x + b)                           \
    F(div64, unsigned long long, WHOLE * 0x10001ULL, a / (x >> 20 | 1) + b) \
    F(div64_of_small, unsigned long long, WHOLE >> 2, a / (x | 1) + b)      \
    F(shuffle, unsigned, WHOLE, __shfl_xor_sync(ALL, x, 1) + a)             \
    F(ballot, unsigned, WHOLE, __ballot_sync(ALL, x > a) + b)

#define AS_STRUCT(name, T, start, step)          \
    struct Op_##name {                           \
        typedef T Type;                          \
        static __device__ T from(float f)        \
        {                                        \
            return start;                        \
        }                                        \
        static __device__ T apply(T x, T a, T b) \
        {                                        \
            return step;                         \
        }                                        \
    };
#define AS_PROBE(name, T, start, step) probe<Op_##name>(#name);
OPERATIONS(AS_STRUCT)

CASES(pipes)
{
    OPERATIONS(AS_PROBE)
    for (int warps = 4; warps <= 32; warps *= 2)
        TIME(named("probe-warps-%d/fma", warps),
             chains<Op_fma, 1><<<132, 32 * warps>>>(X, Z, ROUNDS * 4));
    TIME("probe-one-warp/four-chains", chains<Op_fma, 4><<<1, 32>>>(X, Z, ROUNDS * 4));
}

template <bool TF32, int CHAINS>
__global__ void products(const unsigned *in, float *out, int rounds)
{
    unsigned a = in[threadIdx.x] & 0x33ff33ff, b = in[threadIdx.x + 1] & 0x33ff33ff;
    float d[CHAINS][4] = {};
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int c = 0; c < CHAINS; c++) {
#define MMA(shape)                                                                    \
    asm volatile("mma.sync.aligned." shape " {%0,%1,%2,%3}, {%4,%5,%4,%5}, {%5,%4}, " \
                 "{%0,%1,%2,%3};"                                                     \
                 : "+f"(d[c][0]), "+f"(d[c][1]), "+f"(d[c][2]), "+f"(d[c][3])         \
                 : "r"(a + c), "r"(b))
            if (TF32)
                MMA("m16n8k8.row.col.f32.tf32.tf32.f32");
            else
                MMA("m16n8k16.row.col.f32.f16.f16.f32");
        }
    for (int c = 0; c < CHAINS; c++)
        out[thread_number() * CHAINS + c] = d[c][0] + d[c][1] + d[c][2] + d[c][3];
}

CASES(tensor)
{
    TIME("probe-rate-mma-f16/full", products<false, 4><<<FULL_GRID, 256>>>(BITS, Z, 512));
    TIME("probe-rate-mma-tf32/full", products<true, 4><<<FULL_GRID, 256>>>(BITS, Z, 512));
    TIME("probe-latency-mma/one-warp", products<false, 1><<<1, 32>>>(BITS, Z, 4096));
}

__global__ void barriers(int rounds)
{
#pragma unroll 8
    for (int round = 0; round < rounds; round++)
        __syncthreads();
}

__global__ void loop(float *out, int rounds)
{
    float x = threadIdx.x;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
        x += 1.5f;
    out[thread_number()] = x;
}

__global__ void branches(const unsigned *in, unsigned *out, int rounds, int mask)
{
    unsigned x = in[threadIdx.x];
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        if ((threadIdx.x & mask) + round & 1)
            for (int i = 0; i < 12; i++)
                x = x * x + 1;
        else
            for (int i = 0; i < 6; i++)
                x = (x ^ x >> 7) + 3;
    }
    out[thread_number()] = x;
}

__global__ void nothing()
{
}

CASES(control)
{
    for (int threads : {32, 256, 1024}) {
        TIME(named("probe-barrier-%d/one-block", threads), barriers<<<1, threads>>>(8192));
        TIME(named("probe-barrier-%d/full", threads),
             barriers<<<132 * min(32, 2048 / threads), threads>>>(8192));
    }
    TIME("probe-loop/one-warp", loop<<<1, 32>>>(Z, 16384));
    TIME("probe-loop-rate/full", loop<<<FULL_GRID, 256>>>(Z, 16384));
    for (int mask : {0, 1}) {
        TIME(named("probe-branch/%s", mask ? "divergent" : "uniform"),
             branches<<<1, 32>>>(BITS, (unsigned *)Z, 4096, mask));
        TIME(named("probe-branch-rate/%s", mask ? "divergent" : "uniform"),
             branches<<<FULL_GRID, 256>>>(BITS, (unsigned *)Z, 1024, mask));
    }
    for (int threads : {1, 32, 128, 256, 512, 1024})
        TIME(named("probe-block-starts-%d/empty", threads), nothing<<<256 * K, threads>>>());
}

} // namespace
