// Three mends, in the order in which the profile asks for them. A block counts in shared memory and
// adds its totals once. Its lanes run along a row of the output when they store, as they ran along
// a row of the input when they loaded. And one column of padding spreads the tile over the banks.

#define TILE 32
#define HEIGHT 8
#define BANDS 16
#define BAND_WIDTH 256

__global__ void turn(const int *image, int *turned, int *counts, int rows, int cols)
{
    __shared__ int tile[TILE][TILE + 1], block_counts[BANDS];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
    bool keeps_a_band = threadIdx.y == 0 && x < BANDS;

    if (keeps_a_band)
        block_counts[x] = 0;
    __syncthreads();

    for (int y = threadIdx.y; y < TILE; y += HEIGHT)
        if (top + y < rows && left + x < cols) {
            int pixel = image[(top + y) * cols + left + x];
            tile[x][y] = pixel;
            atomicAdd(&block_counts[pixel / BAND_WIDTH], 1);
        }
    __syncthreads();

    for (int y = threadIdx.y; y < TILE; y += HEIGHT)
        if (top + x < rows && left + y < cols)
            turned[(cols - 1 - left - y) * rows + top + x] = tile[y][x];
    if (keeps_a_band)
        atomicAdd(&counts[x], block_counts[x]);
}

extern "C" void fix_slow_kernel(const int *image, int *turned, int *counts, int rows, int cols)
{
    cudaMemsetAsync(counts, 0, BANDS * sizeof(int));
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE), block(TILE, HEIGHT);
    turn<<<grid, block>>>(image, turned, counts, rows, cols);
}
