// Right, but every doubling step passes over the whole array in global memory.
// expect: technique: bytes of global

__global__ void add_earlier(const int *in, int *out, int distance, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

extern "C" void scan_device(const int *in, int *out, int n)
{
    int *before;
    cudaMalloc(&before, n * sizeof(int));
    add_earlier<<<(n + 255) / 256, 256>>>(in, out, 1, n);
    for (int distance = 2; distance < n; distance *= 2) {
        cudaMemcpy(before, out, n * sizeof(int), cudaMemcpyDeviceToDevice);
        add_earlier<<<(n + 255) / 256, 256>>>(before, out, distance, n);
    }
    cudaFree(before);
}
