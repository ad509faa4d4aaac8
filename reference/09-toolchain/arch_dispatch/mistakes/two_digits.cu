// Every target is above 80, so compute_75 gets a function that it lacks.
// expect: compile

#define WARP 32
#define ALL_LANES 0xffffffffu

__device__ unsigned warp_sum(unsigned value)
{
#if __CUDA_ARCH__ >= 80
    return __reduce_add_sync(ALL_LANES, value);
#else
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
#endif
}

__global__ void sum_rows(const unsigned *in, unsigned *sums)
{
    unsigned sum = warp_sum(in[blockIdx.x * WARP + threadIdx.x]);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

__global__ void report_arch(int *arch)
{
#ifdef __CUDA_ARCH__
    *arch = __CUDA_ARCH__;
#endif
}

extern "C" void arch_dispatch(const unsigned *in, unsigned *sums, int *arch, int rows)
{
    sum_rows<<<rows, WARP>>>(in, sums);
    report_arch<<<1, 1>>>(arch);
}
