/* Microbenchmarks of the less usual: textures, fences, sleep, loops of swaps and grid barriers. */
#include "corpus.cuh"

#include <cooperative_groups.h>

namespace
{

enum { FULL_GRID = 132 * 8, SIDE = 2048 };

__global__ void fetch(cudaTextureObject_t texture, float *out, int taps)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int i = 0; i < taps; i++)
        sum += tex2D<float>(texture, x + 0.3f + i % 4, y + 0.7f + i / 4);
    out[y * SIDE + x] = sum;
}

CASES(textures)
{
    cudaResourceDesc resource = {};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&resource.res.array.array, &format, SIDE, SIDE);
    for (cudaTextureFilterMode mode : {cudaFilterModePoint, cudaFilterModeLinear}) {
        cudaTextureDesc description = {};
        cudaTextureObject_t texture;
        description.filterMode = mode;
        cudaCreateTextureObject(&texture, &resource, &description, NULL);
        for (int taps : {1, 16})
            TIME(named("probe-texture-%d/%s", taps, mode ? "linear" : "point"),
                 fetch<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(texture, Z, taps));
    }
}

__global__ void nap(unsigned nanoseconds, int times)
{
    for (int i = 0; i < times; i++)
        __nanosleep(nanoseconds);
}

__global__ void fence(float *out, int times)
{
    for (int i = 0; i < times; i++) {
        out[thread_number()] = i;
        __threadfence();
    }
}

__global__ void meet(int times)
{
    for (int i = 0; i < times; i++)
        cooperative_groups::this_grid().sync();
}

__global__ void add_by_swapping(unsigned *totals, unsigned mask, int lanes)
{
    if (threadIdx.x % 32 >= lanes)
        return;
    unsigned *total = totals + (mix(thread_number()) & mask), old = *total, assumed;
    do {
        assumed = old;
        old = atomicCAS(total, assumed, assumed + 3);
    } while (old != assumed);
}

__global__ void take_jobs(unsigned *next, float *out, unsigned jobs)
{
    for (;;) {
        unsigned job = threadIdx.x % 32 ? 0 : atomicAdd(next, 1);
        if ((job = __shfl_sync(ALL, job, 0)) >= jobs)
            return;
        float x = job;
        for (int i = 0; i < 512; i++)
            x = x * 0.5f + threadIdx.x;
        out[job * 32 + threadIdx.x % 32] = x;
    }
}

CASES(waiting)
{
    for (unsigned nanoseconds : {100, 3000, 100000})
        TIME(named("probe-sleep-%u/100-times", nanoseconds), nap<<<1, 32>>>(nanoseconds, 100));
    for (int blocks : {1, (int)FULL_GRID})
        TIME(named("probe-fence-%d/100-times", blocks), fence<<<blocks, 256>>>(Z, 100));
    int times = 100;
    void *arguments[] = {&times};
    for (int blocks : {132, 528})
        TIME(named("probe-grid-barrier-%d/100-times", blocks),
             cudaLaunchCooperativeKernel((void *)meet, blocks, 256, arguments));
    unsigned *words = (unsigned *)Z;
    TIME("probe-swaps-one-word/a-lane-a-warp", add_by_swapping<<<256, 256>>>(words, 0, 1));
    TIME("probe-swaps-one-word/every-lane", add_by_swapping<<<64, 256>>>(words, 0, 32));
    TIME("probe-swaps-many-words/every-lane", add_by_swapping<<<4096, 256>>>(words, M - 1, 32));
    TIME("probe-queue/of-jobs", cudaMemset(words, 0, 4),
         take_jobs<<<FULL_GRID, 256>>>(words, Z + 32, 100000));
}

} // namespace
