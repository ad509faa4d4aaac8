// An extra row does not move the other rows to other banks.
// expect: technique: wavefronts

#define TILE 32
#define BLOCK_ROWS 8

__global__ void transpose_tiles(const float *in, float *out, int rows, int cols)
{
    __shared__ float tile[TILE + 1][TILE];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int x = threadIdx.x;

#pragma unroll
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = threadIdx.y + step;
        if (top + y < rows && left + x < cols)
            tile[y][x] = in[(top + y) * cols + left + x];
    }
    __syncthreads();

#pragma unroll
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = threadIdx.y + step;
        if (left + y < cols && top + x < rows)
            out[(left + y) * rows + top + x] = tile[x][y];
    }
}

extern "C" void bank_conflicts(const float *in, float *out, int rows, int cols)
{
    dim3 block(TILE, BLOCK_ROWS);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose_tiles<<<grid, block>>>(in, out, rows, cols);
}
