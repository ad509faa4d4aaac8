// variety NAME [LOG2_THREADS]: the best time of a kernel that has no counterpart in OpenCL, or that
// is unlike the everyday ones. It checks its result on the host.
#include <cuda_fp16.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BLOCK = 256, ROUNDS = 64, LAUNCHES = 10000 };

#define KERNEL(name) __global__ void name(const unsigned *in, unsigned *out, unsigned n)
#define I (blockIdx.x * blockDim.x + threadIdx.x)

// Where a thread's work is a function of its own, the host runs the same function to check it.
#define PER_THREAD(name)                                                                \
    __host__ __device__ unsigned name##_at(const unsigned *in, unsigned n, unsigned i); \
    KERNEL(name)                                                                        \
    {                                                                                   \
        out[I] = name##_at(in, n, I);                                                   \
    }                                                                                   \
    __host__ __device__ unsigned name##_at(const unsigned *in, unsigned n, unsigned i)

PER_THREAD(divergent)
{
    unsigned steps = 0;
    for (unsigned x = in[i] % 1000 + 1; x != 1; steps++) {
        if (x % 2)
            x = 3 * x + 1;
        else
            x /= 2;
    }
    return steps;
}

PER_THREAD(gather)
{
    for (int round = 0; round < ROUNDS; round++)
        i = in[i] & (n - 1);
    return i;
}

PER_THREAD(doubles)
{
    double x = in[i];
    for (int round = 0; round < ROUNDS; round++)
        x = sqrt(fma(x, 3.0, 7.0)) / 1.5;
    return (unsigned)(x * 1048576);
}

PER_THREAD(local_arrays)
{
    unsigned counts[16] = {0};
    for (unsigned round = 0; round < ROUNDS; round++)
        counts[in[(i + round) & (n - 1)] % 16] += round;
    return counts[in[i] % 16];
}

PER_THREAD(division)
{
    unsigned x = in[i];
    for (unsigned round = 0; round < ROUNDS; round++)
        x = x / (in[round] % 5 + 2) + in[i] % (x | 1);
    return x;
}

KERNEL(halves)
{
    __half2 x = __floats2half2_rn(in[I] % 8, 1), one = __float2half2_rn(1);
    for (int round = 0; round < ROUNDS; round++)
        x = __hfma2(__lowhigh2highlow(x), one, one);
    out[I] = __half2uint_rn(__low2half(x));
}

static unsigned halves_at(const unsigned *in, unsigned, unsigned i)
{
    return in[i] % 8 + ROUNDS;
}

KERNEL(shuffles)
{
    unsigned x = in[I];
    for (int round = 0; round < ROUNDS; round++)
        x = __shfl_xor_sync(~0u, x, round % 32) + __all_sync(~0u, x > RAND_MAX);
    out[I] = __shfl_sync(~0u, x, threadIdx.x + 1);
}

static unsigned shuffles_at(const unsigned *in, unsigned, unsigned i)
{
    return in[i / 32 * 32 + (i + 1) % 32];
}

// The bins of a thread's rounds are a permutation, so each bin is hit once in every round.
KERNEL(global_atomics)
{
    for (unsigned round = 0; round < ROUNDS; round++)
        atomicAdd(&out[(I * 7919 + in[round]) & (n - 1)], 1);
}

KERNEL(shared_atomics)
{
    __shared__ unsigned bins[BLOCK];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned round = 0; round < ROUNDS; round++)
        atomicAdd(&bins[(threadIdx.x * 77 + in[round]) % BLOCK], 1);
    __syncthreads();
    out[I] = bins[threadIdx.x];
}

static unsigned rounds_at(const unsigned *, unsigned, unsigned)
{
    return ROUNDS;
}

KERNEL(transpose)
{
    __shared__ unsigned tile[16][17];
    unsigned x = threadIdx.x % 16, y = threadIdx.x / 16, v = in[I];
    for (int round = 0; round <= ROUNDS; round++) {
        tile[x][y] = v;
        __syncthreads();
        v = tile[y][x];
        __syncthreads();
    }
    out[I] = v;
}

static unsigned transpose_at(const unsigned *in, unsigned, unsigned i)
{
    return in[i / BLOCK * BLOCK + i % 16 * 16 + i % BLOCK / 16];
}

KERNEL(mma)
{
    const unsigned ones = 0x3c003c00;
    float d[4] = {float(in[I] % 8), 0, 0, 0};
    for (int round = 0; round < ROUNDS / 4; round++)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
                     "{%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                     : "r"(ones));
    out[I] = (unsigned)d[0];
}

static unsigned mma_at(const unsigned *in, unsigned, unsigned i)
{
    return in[i] % 8 + ROUNDS / 4 * 16;
}

// With no value for its odd lanes, this computes on garbage that it never uses.
template <bool all_set> KERNEL(spare_lanes)
{
    float x;
    if (all_set || I % 2 == 0)
        x = in[I] % 8;
    for (unsigned round = 0; round < 16 * ROUNDS * (n > 0); round++)
        x = x * 0.5f + 1;
    out[I] = I % 2 == 0 ? (unsigned)x : 0;
}

static unsigned spare_lanes_at(const unsigned *, unsigned, unsigned i)
{
    return i % 2 == 0 ? 2 : 0;
}

KERNEL(launches)
{
    out[I]++;
}

static unsigned launches_at(const unsigned *, unsigned, unsigned i)
{
    return i < 32 ? LAUNCHES : 0;
}

static const struct Workload {
    const char *name;
    void (*kernel)(const unsigned *, unsigned *, unsigned);
    unsigned (*expected)(const unsigned *, unsigned, unsigned);
} workloads[] = {
#define OWN(name)              \
    {                          \
#name, name, name##_at \
    }
    OWN(divergent),
    OWN(gather),
    OWN(doubles),
    OWN(local_arrays),
    OWN(division),
    OWN(halves),
    OWN(shuffles),
    {"global_atomics", global_atomics, rounds_at},
    {"shared_atomics", shared_atomics, rounds_at},
    OWN(transpose),
    OWN(mma),
    {"no_garbage", spare_lanes<true>, spare_lanes_at},
    {"garbage", spare_lanes<false>, spare_lanes_at},
    OWN(launches),
};

static double seconds(void)
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static int measure(const Workload *work, unsigned n)
{
    size_t bytes = n * sizeof(unsigned);
    unsigned *in = (unsigned *)malloc(bytes), *out = (unsigned *)malloc(bytes), *d_in, *d_out;
    srand(1);
    for (unsigned i = 0; i < n; i++)
        in[i] = rand();
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice);

    bool tiny = work->kernel == launches;
    double elapsed = 1e9;
    for (double first = seconds(); seconds() - first < 2;) {
        cudaMemset(d_out, 0, bytes);
        cudaDeviceSynchronize();
        double start = seconds();
        for (int launch = 0; launch < (tiny ? LAUNCHES : 1); launch++)
            work->kernel<<<tiny ? 1 : n / BLOCK, tiny ? 32 : BLOCK>>>(d_in, d_out, n);
        cudaDeviceSynchronize();
        elapsed = fmin(elapsed, seconds() - start);
    }

    cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost);
    unsigned wrong = 0;
    for (unsigned i = 0; i < n; i++)
        wrong += out[i] != work->expected(in, n, i);
    printf("%.6f %s\n", elapsed, wrong ? "WRONG" : "ok");
    return wrong != 0;
}

int main(int argc, char **argv)
{
    for (const Workload &work : workloads) {
        if (argc == 1)
            puts(work.name);
        else if (strcmp(work.name, argv[1]) == 0)
            return measure(&work, 1u << (argc > 2 ? atoi(argv[2]) : 16));
    }
    return argc == 1 ? 0 : 2;
}
