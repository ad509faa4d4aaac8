// Right, but the epilogue is a kernel of its own.
// expect: technique: launches

#define TILE 16
#define MOST_SLICES 256
#define BLOCKS_WANTED 2048
#define BLOCK 128

__global__ void multiply_slices(const float *a, const float *b, float *partials, int m, int n,
                                int k, int slice_length)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, slice = blockIdx.z;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    int begin = slice * slice_length, end = min(begin + slice_length, k);

    float sum = 0.0f;
    for (int first = begin; first < end; first += TILE) {
        a_tile[y][x] = row < m && first + x < end ? a[row * k + first + x] : 0.0f;
        b_tile[y][x] = col < n && first + y < end ? b[(first + y) * n + col] : 0.0f;
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); // all have finished with these tiles
    }
    if (row < m && col < n)
        partials[(slice * m + row) * n + col] = sum;
}

__global__ void finish(const float *partials, float *c, int m, int n, int slices)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= m * n)
        return;
    float sum = 0.0f;
    for (int slice = 0; slice < slices; slice++)
        sum += partials[slice * m * n + i];
    c[i] = sum;
}

__global__ void activate(const float *bias, float *c)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = fmaxf(c[i] + bias[threadIdx.x], 0.0f);
}

static int divide_up(int count, int divisor)
{
    return (count + divisor - 1) / divisor;
}

extern "C" void matmul_split_k(const float *a, const float *b, const float *bias, float *c,
                               float *workspace, int m, int n, int k)
{
    // Enough slices to fill the GPU, each a whole number of tiles long.
    dim3 grid(divide_up(n, TILE), divide_up(m, TILE));
    int wanted = min(divide_up(BLOCKS_WANTED, grid.x * grid.y), MOST_SLICES);
    int slice_length = divide_up(k, wanted * TILE) * TILE;
    grid.z = divide_up(k, slice_length);

    multiply_slices<<<grid, dim3(TILE, TILE)>>>(a, b, workspace, m, n, k, slice_length);
    finish<<<divide_up(m * n, BLOCK), BLOCK>>>(workspace, c, m, n, grid.z);
    activate<<<m, n>>>(bias, c);
}
