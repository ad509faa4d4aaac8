// No conflicts, because there is no shared memory; but the stores are scattered.
// expect: technique: sectors

#define TILE 32
#define BLOCK_ROWS 8

__global__ void transpose_tiles(const float *in, float *out, int rows, int cols)
{
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int x = threadIdx.x;

#pragma unroll
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = threadIdx.y + step;
        if (top + y < rows && left + x < cols)
            out[(left + x) * rows + top + y] = in[(top + y) * cols + left + x];
    }
}

extern "C" void bank_conflicts(const float *in, float *out, int rows, int cols)
{
    dim3 block(TILE, BLOCK_ROWS);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose_tiles<<<grid, block>>>(in, out, rows, cols);
}
