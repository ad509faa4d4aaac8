// expect: warp-mask
// The lanes past the end have returned, and the reduction still takes values from them.
__global__ void sum(int *out, int n)
{
    int value = threadIdx.x;
    if (threadIdx.x >= n)
        return;
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset); // <- here
    if (threadIdx.x == 0)
        *out = value;
}

int main()
{
    int h, *out;
    cudaMalloc(&out, sizeof h);
    sum<<<1, 32>>>(out, 20);
    return cudaMemcpy(&h, out, sizeof h, cudaMemcpyDeviceToHost);
}
