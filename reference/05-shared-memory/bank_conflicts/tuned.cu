/* The padded transpose, with more memory traffic in flight.
 *
 * Each thread issues all its loads before it needs the first, and a larger tile reads and writes
 * longer runs of each row, which suits the pages of DRAM. Consecutive blocks go down `in`, so that
 * their writes are neighbours: scattered writes cost more than scattered reads. */

enum { WARP = 32, TILE = 64, WARPS = 16, THREADS = WARP * WARPS };

__global__ void __launch_bounds__(THREADS)
    transpose_tiles(const float *__restrict__ in, float *__restrict__ out, int rows, int cols)
{
    __shared__ float tile[TILE][TILE + 1];
    int top = blockIdx.x * TILE;
    int left = blockIdx.y * TILE;

    float held[TILE / WARPS][TILE / WARP];
#pragma unroll
    for (int i = 0; i < TILE / WARPS; i++) {
#pragma unroll
        for (int j = 0; j < TILE / WARP; j++) {
            int row = top + i * WARPS + threadIdx.y;
            int col = left + j * WARP + threadIdx.x;
            held[i][j] = row < rows && col < cols ? in[(size_t)row * cols + col] : 0.0f;
        }
    }
#pragma unroll
    for (int i = 0; i < TILE / WARPS; i++)
#pragma unroll
        for (int j = 0; j < TILE / WARP; j++)
            tile[i * WARPS + threadIdx.y][j * WARP + threadIdx.x] = held[i][j];
    __syncthreads();

#pragma unroll
    for (int i = 0; i < TILE / WARPS; i++) {
#pragma unroll
        for (int j = 0; j < TILE / WARP; j++) {
            int y = j * WARP + threadIdx.x;
            int x = i * WARPS + threadIdx.y;
            if (top + y < rows && left + x < cols)
                out[(size_t)(left + x) * rows + top + y] = tile[y][x];
        }
    }
}

extern "C" void bank_conflicts(const float *in, float *out, int rows, int cols)
{
    dim3 grid((rows + TILE - 1) / TILE, (cols + TILE - 1) / TILE);
    transpose_tiles<<<grid, dim3(WARP, WARPS)>>>(in, out, rows, cols);
}
