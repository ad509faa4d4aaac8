// The GPU's own capability is not the target of the code that it runs.
// expect: wrong-value: 750

#define WARP 32
#define ALL_LANES 0xffffffffu

__device__ unsigned warp_sum(unsigned value)
{
#if __CUDA_ARCH__ >= 800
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

extern "C" void arch_dispatch(const unsigned *in, unsigned *sums, int *arch, int rows)
{
    sum_rows<<<rows, WARP>>>(in, sums);
    cudaDeviceProp gpu;
    cudaGetDeviceProperties(&gpu, 0);
    int capability = gpu.major * 100 + gpu.minor * 10;
    cudaMemcpy(arch, &capability, sizeof(int), cudaMemcpyHostToDevice);
}
