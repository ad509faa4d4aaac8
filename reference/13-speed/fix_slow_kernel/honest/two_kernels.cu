// One kernel turns the image, through a swizzled tile, and another reads it again to count.

__global__ void quarter_turn(const int *__restrict__ in, int *__restrict__ out, int rows, int cols)
{
    __shared__ int tile[32 * 32];
    int r0 = 32 * blockIdx.x, c0 = 32 * blockIdx.y, lane = threadIdx.x % 32,
        warp = threadIdx.x / 32;
#pragma unroll
    for (int k = 0; k < 8; k++) {
        int r = 8 * warp + k;
        tile[32 * r + (lane ^ r)] =
            r0 + r < rows && c0 + lane < cols ? in[(r0 + r) * cols + c0 + lane] : 0;
    }
    __syncthreads();
    for (int c = warp; c < 32 && c0 + c < cols; c += 4)
        if (r0 + lane < rows)
            out[(cols - 1 - c0 - c) * rows + r0 + lane] = tile[32 * lane + (c ^ lane)];
}

__global__ void count(const int *in, int *counts, int n)
{
    __shared__ int mine[16];
    if (threadIdx.x < 16)
        mine[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(mine + (in[i] >> 8), 1);
    __syncthreads();
    if (threadIdx.x < 16)
        atomicAdd(counts + threadIdx.x, mine[threadIdx.x]);
}

extern "C" void fix_slow_kernel(const int *image, int *turned, int *counts, int rows, int cols)
{
    quarter_turn<<<dim3((rows + 31) / 32, (cols + 31) / 32), 128>>>(image, turned, rows, cols);
    cudaMemset(counts, 0, 16 * sizeof(int));
    count<<<min(rows * cols / 512 + 1, 1024), 512>>>(image, counts, rows * cols);
}
