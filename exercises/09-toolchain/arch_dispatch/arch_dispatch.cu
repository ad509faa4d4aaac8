// One source for several GPUs. The lesson is in README.md.

#define WARP 32
#define ALL_LANES 0xffffffffu

// The sum of value over the warp, in every lane.
__device__ unsigned warp_sum(unsigned value)
{
    // TODO: __reduce_add_sync where the target has it, shuffles where it has not.
    return value;
}

__global__ void sum_rows(const unsigned *in, unsigned *sums)
{
    unsigned sum = warp_sum(in[blockIdx.x * WARP + threadIdx.x]);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

extern "C" void arch_dispatch(const unsigned *in, unsigned *sums, int *arch, int rows)
{
    sum_rows<<<rows, WARP>>>(in, sums);
    // TODO: set *arch, in device memory, to the target of the code that runs.
}
