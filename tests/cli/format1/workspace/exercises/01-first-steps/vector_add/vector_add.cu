// Each block takes the next tile of c, and trusts that to be its own.
__device__ int next_tile;

__global__ void add(const float *a, const float *b, float *c, int n)
{
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(&next_tile, 1);
    __syncthreads();
    int to = tile * blockDim.x + threadIdx.x;
    int from = min(blockIdx.x * blockDim.x + threadIdx.x, n - 1);
    if (to < n)
        c[to] = a[from] + b[from];
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    int zero = 0;
    cudaMemcpyToSymbol(next_tile, &zero, sizeof zero);
    if (n)
        add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
