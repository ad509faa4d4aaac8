// Right, but the macro is undefined in host code, so the slow path always runs.
// expect: technique: redux

#define WARP 32
#define ALL_LANES 0xffffffffu

__device__ unsigned warp_sum(unsigned value, bool fast)
{
#if __CUDA_ARCH__ >= 800
    if (fast)
        return __reduce_add_sync(ALL_LANES, value);
#endif
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void sum_rows(const unsigned *in, unsigned *sums, bool fast)
{
    unsigned sum = warp_sum(in[blockIdx.x * WARP + threadIdx.x], fast);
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

#if __CUDA_ARCH__ >= 800
    sum_rows<<<rows, WARP>>>(in, sums, true);
#else
    sum_rows<<<rows, WARP>>>(in, sums, false);
#endif
    report_arch<<<1, 1>>>(arch);
}
