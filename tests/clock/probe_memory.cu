/* Microbenchmarks of memory: each level's latency and rate, and atomics. */
#include "corpus.cuh"

namespace
{

enum { FULL_GRID = 132 * 8 };
__constant__ unsigned table[4096];

/* ---- Latency: each load's address comes from the one before ---- */

__global__ void chase(const unsigned *in, unsigned *out, unsigned mask, int steps, unsigned seed)
{
    unsigned at = 0;
    for (int step = 0; step < steps; step++)
        at = in[at] + step * 40503 + seed & mask;
    *out = at;
}

__global__ void chase_shared(const unsigned *in, unsigned *out, int steps)
{
    __shared__ unsigned next[32];
    next[threadIdx.x] = in[threadIdx.x] & 31;
    __syncthreads();
    unsigned at = 0;
    for (int step = 0; step < steps; step++)
        at = next[at];
    *out = at;
}

__global__ void chase_constant(unsigned *out, int steps)
{
    unsigned at = threadIdx.x;
    for (int step = 0; step < steps; step++)
        at = table[at];
    *out = at;
}

__global__ void chase_atomic(unsigned *counter, int steps)
{
    unsigned at = threadIdx.x;
    for (int step = 0; step < steps; step++)
        at = atomicAnd(counter + (at & 1), 0);
}

__global__ void add_in_place(volatile float *total, float *sum, const float *in, int steps)
{
    for (int step = 0; step < steps; step++)
        if (total)
            *total += 1;
        else
            *sum += in[step & 63];
}

CASES(latency)
{
    unsigned *out = (unsigned *)Z, seed = 0;
    TIME("probe-chase-l1/4K", chase<<<1, 1>>>(BITS, out, K - 1, 16384, 0));
    TIME("probe-chase-l2/4M", chase<<<1, 1>>>(BITS, out, M - 1, 2048, 0));
    TIME("probe-chase-dram/256M",
         chase<<<1, 1>>>((const unsigned *)X, out, FLOATS - 1, 2048, mix(++seed)));
    TIME("probe-chase-shared/one", chase_shared<<<1, 32>>>(BITS, out, 16384));
    TIME("probe-chase-constant/one", chase_constant<<<1, 1>>>(out, 16384));
    TIME("probe-chase-atomic/one", chase_atomic<<<1, 1>>>(out, 2048));
    TIME("probe-in-place/volatile", add_in_place<<<1, 1>>>(Z, Z, X, 2048));
    TIME("probe-in-place/plain", add_in_place<<<1, 1>>>(NULL, Z, X, 2048));
}

/* ---- Streams ---- */

template <typename T> __global__ void copy(const T *in, T *out)
{
    out[thread_number()] = in[thread_number()];
}

__global__ void read_all(const float4 *in, float *out, int count)
{
    float sum = 0;
    for (int i = thread_number(); i < count; i += gridDim.x * blockDim.x)
        sum += in[i].x * in[i].y + in[i].z * in[i].w;
    if (sum == 1e30f)
        *out = sum;
}

__global__ void write_all(float4 *out)
{
    out[thread_number()] = make_float4(1, 2, 3, threadIdx.x);
}

__global__ void copy_in_loop(const float *in, float *out, int count)
{
    for (int i = thread_number(); i < count; i += gridDim.x * blockDim.x)
        out[i] = in[i];
}

__global__ void read_strided(const float *in, float *out, int stride)
{
    float value = in[thread_number() * stride];
    if (value == 1e30f)
        *out = value;
}

__global__ void write_strided(float *out, int stride)
{
    out[thread_number() * stride] = 1;
}

CASES(streams)
{
    const float4 *in = (const float4 *)X;
    for (int megabytes : {1, 4, 8, 16, 24, 32, 48, 64, 256}) {
        int count = megabytes * M / 16;
        TIME(named("probe-read-%dM/10-times", megabytes),
             for (int i = 0; i < 10; i++) read_all<<<FULL_GRID, 256>>>(in, Z, count));
        TIME(named("probe-write-%dM/10-times", megabytes),
             for (int i = 0; i < 10; i++) write_all<<<count / 256, 256>>>((float4 *)Z));
        TIME(named("probe-copy-%dM/once", megabytes), copy<<<count / 256, 256>>>(in, (float4 *)Z));
    }
    TIME("probe-width/1", copy<<<FLOATS / 64, 256>>>((const char *)X, (char *)Z));
    TIME("probe-width/4", copy<<<FLOATS / 256, 256>>>(X, Z));
    TIME("probe-width/8", copy<<<FLOATS / 512, 256>>>((const float2 *)X, (float2 *)Z));
    for (int blocks : {1, 16, 132, 264, 528, 1056})
        TIME(named("probe-few-blocks-%d/copy", blocks),
             copy_in_loop<<<blocks, 256>>>(X, Z, min(FLOATS, blocks * 256 * K)));
    TIME("probe-one-sm/read", read_all<<<1, 1024>>>(in, Z, 256 * K));
    for (int stride : {2, 8, 16, 32, 64}) {
        int blocks = FLOATS / stride / 256;
        TIME(named("probe-stride-%d/read", stride), read_strided<<<blocks, 256>>>(X, Z, stride));
        TIME(named("probe-stride-%d/write", stride), write_strided<<<blocks, 256>>>(Z, stride));
    }
}

/* ---- Gathers and scatters ---- */

__global__ void gather(const float *in, float *out, unsigned mask)
{
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 8; i++)
        sum += in[mix(thread_number() * 8 + i) & mask];
    out[thread_number()] = sum;
}

__global__ void scatter(float *out, unsigned mask)
{
#pragma unroll
    for (int i = 0; i < 8; i++)
        out[mix(thread_number() * 8 + i) & mask] = 1;
}

CASES(gathers)
{
    for (int kilobytes : {4, 64, 512, 4096, 16384, 32768, 65536, 262144}) {
        unsigned mask = kilobytes * K / 4 - 1;
        TIME(named("probe-random-%dK/gather", kilobytes), gather<<<8192, 256>>>(X, Z, mask));
        TIME(named("probe-random-%dK/scatter", kilobytes), scatter<<<8192, 256>>>(Z, mask));
    }
}

/* ---- L1, shared, constant and local memory: lane l reads element l * stride ---- */

__device__ float sum_of(float x)
{
    return x;
}

__device__ float sum_of(float2 x)
{
    return x.x + x.y;
}

__device__ float sum_of(float4 x)
{
    return x.x + x.y + x.z + x.w;
}

template <typename T, bool SHARED>
__global__ void reread(const T *in, float *out, int stride, int rounds, int step)
{
    __shared__ T tile[SHARED ? 1536 : 1];
    for (int i = threadIdx.x; SHARED && i < 1536; i += blockDim.x)
        tile[i] = in[i];
    __syncthreads();
    const T *from = (SHARED ? tile : in) + threadIdx.x % 32 * stride;
    float sum = 0;
    for (int round = 0; round < rounds; round++, from += step)
#pragma unroll
        for (int i = 0; i < 8; i++)
            sum += sum_of(from[32 * i]);
    out[thread_number()] = sum;
}

template <typename T> void reread_with(int stride)
{
    const T *in = (const T *)X;
    TIME(named("probe-reread-%zu-bytes-stride-%d/l1", sizeof(T), stride),
         reread<T, false><<<FULL_GRID, 256>>>(in, Z, stride, 128, 0));
    TIME(named("probe-reread-%zu-bytes-stride-%d/shared", sizeof(T), stride),
         reread<T, true><<<FULL_GRID, 256>>>(in, Z, stride, 128, 0));
}

__global__ void read_constant(unsigned *out, int different, int spacing, int rounds)
{
    unsigned sum = 0, first = threadIdx.x % different * spacing;
#pragma unroll 8
    for (int round = 0; round < rounds; round++)
        sum += table[first + round % 64];
    out[thread_number()] = sum;
}

template <int SIZE> __global__ void use_local(float *out, int rounds, int spread)
{
    float local[SIZE];
    for (int i = 0; i < SIZE; i++)
        local[i] = i;
    for (int round = 0; round < rounds; round++)
        local[(round + threadIdx.x * spread) % SIZE] += 1;
    out[thread_number()] = local[rounds % SIZE];
}

CASES(near)
{
    for (int stride : {0, 1, 2, 8, 9, 32, 33})
        reread_with<float>(stride);
    for (int stride : {0, 1}) {
        reread_with<float2>(stride);
        reread_with<float4>(stride);
    }
    for (int different : {1, 4, 32})
        for (int spacing : {1, 64})
            TIME(named("probe-constant-%d/spacing-%d", different, spacing),
                 read_constant<<<FULL_GRID, 256>>>((unsigned *)Z, different, spacing, 256));
    for (int spread : {0, 1}) {
        TIME(named("probe-local-16/spread-%d", spread),
             use_local<16><<<FULL_GRID, 256>>>(Z, 512, spread));
        TIME(named("probe-local-128/spread-%d", spread),
             use_local<128><<<FULL_GRID, 256>>>(Z, 512, spread));
    }
}

/* ---- Atomics ---- */

template <typename T> __global__ void add_to_one(T *total, const unsigned *in)
{
    atomicAdd(total, (T)in[thread_number()]);
}

template <typename T> __global__ void add_anywhere(T *bins, unsigned mask, int spacing)
{
    atomicAdd(bins + (mix(thread_number()) & mask) * spacing, (T)1);
}

template <typename T> __global__ void add_in_rows(T *bins, unsigned mask)
{
    atomicAdd(bins + (thread_number() & mask), (T)1);
}

__global__ void add_once_a_warp(float *total)
{
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, 1.0f);
}

template <typename T> __global__ void add_in_shared(T *out, unsigned mask, int rounds, T amount)
{
    __shared__ T bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int round = 0; round < rounds; round++)
        atomicAdd(&bins[threadIdx.x + round & mask], amount ? amount : (T)1);
    __syncthreads();
    out[thread_number()] = bins[threadIdx.x];
}

template <typename T> void atomics_of(const char *type)
{
    T *bins = (T *)Z;
    TIME(named("probe-atomic-one/%s", type), add_to_one<<<4096, 256>>>(bins, BITS));
    for (unsigned count : {1, 8, 32, 256, 4096, 1 << 20})
        TIME(named("probe-atomic-random-%u/%s", count, type),
             add_anywhere<<<4096, 256>>>(bins, count - 1, 1));
    TIME(named("probe-atomic-spaced-256/%s", type), add_anywhere<<<4096, 256>>>(bins, 255, 32));
    for (unsigned count : {32, 1024, 1 << 20})
        TIME(named("probe-atomic-rows-%u/%s", count, type),
             add_in_rows<<<65536, 256>>>(bins, count - 1));
    for (unsigned count : {1, 8, 256})
        TIME(named("probe-atomic-shared-%u/%s", count, type),
             add_in_shared<<<FULL_GRID, 256>>>(bins, count - 1, 32, (T)3));
}

CASES(atomics)
{
    atomics_of<unsigned>("int");
    atomics_of<float>("float");
    atomics_of<double>("double");
    TIME("probe-atomic-one/once-a-warp", add_once_a_warp<<<32768, 256>>>(Z));
}

} // namespace
