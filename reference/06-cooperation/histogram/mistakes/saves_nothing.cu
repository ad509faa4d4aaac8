// A block counts 256 bytes, which the lesson says saves nothing.
// expect: technique: blocks in the grid

__global__ void h(const unsigned char *__restrict__ in, unsigned *bins, size_t n)
{
    extern __shared__ unsigned s[];
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        s[b] = 0;
    __syncthreads();
    unsigned acc = 0;
    int prev = -1;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        int b = in[i];
        if (b == prev)
            acc++;
        else {
            if (acc)
                atomicAdd(s + prev, acc);
            acc = 1;
            prev = b;
        }
    }
    if (acc)
        atomicAdd(s + prev, acc);
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        if (s[b])
            atomicAdd(bins + b, s[b]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 1024);
    h<<<(n + 255) / 256, 256, 1024>>>(in, bins, n);
}
