// The store is guarded by the load's position.
// expect: out-of-bounds

#define TILE 32

__global__ void transpose_tiles(const float *in, float *out, int rows, int cols)
{
    __shared__ float tile[TILE][TILE];

    int in_row = blockIdx.y * TILE + threadIdx.y;
    int in_col = blockIdx.x * TILE + threadIdx.x;
    if (in_row < rows && in_col < cols)
        tile[threadIdx.y][threadIdx.x] = in[in_row * cols + in_col];
    __syncthreads();

    int out_row = blockIdx.x * TILE + threadIdx.y;
    int out_col = blockIdx.y * TILE + threadIdx.x;
    if (in_row < rows && in_col < cols)
        out[out_row * rows + out_col] = tile[threadIdx.x][threadIdx.y];
}

extern "C" void transpose(const float *in, float *out, int rows, int cols)
{
    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose_tiles<<<grid, block>>>(in, out, rows, cols);
}
