// One kernel does both jobs, with a loop over the lanes for old targets.

__global__ void sum_and_report(const unsigned *in, unsigned *sums, int *arch, int rows)
{
#if defined(__CUDA_ARCH__)
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        *arch = __CUDA_ARCH__;
    if (i / 32 >= rows)
        return;
#if __CUDA_ARCH__ < 800
    unsigned sum = 0;
    for (int lane = 0; lane < 32; lane++)
        sum += __shfl_sync(~0u, in[i], lane);
#else
    unsigned sum = __reduce_add_sync(~0u, in[i]);
#endif
    if (i % 32 == 31)
        sums[i / 32] = sum;
#endif
}

extern "C" void arch_dispatch(const unsigned *in, unsigned *sums, int *arch, int rows)
{
    sum_and_report<<<(rows + 3) / 4, 128>>>(in, sums, arch, rows);
}
