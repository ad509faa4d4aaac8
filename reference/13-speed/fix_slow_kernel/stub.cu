// Follow the profile. The lesson is in README.md.

#define TILE 32
#define HEIGHT 8
#define BANDS 16
#define BAND_WIDTH 256

__global__ void turn(const int *image, int *turned, int *counts, int rows, int cols)
{
    // TODO: this is right, and slow for three reasons. Let the profile name them.
    __shared__ int tile[TILE][TILE];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;

    for (int y = threadIdx.y; y < TILE; y += HEIGHT)
        if (top + y < rows && left + x < cols) {
            int pixel = image[(top + y) * cols + left + x];
            tile[x][y] = pixel;
            atomicAdd(&counts[pixel / BAND_WIDTH], 1);
        }
    __syncthreads();

    for (int y = threadIdx.y; y < TILE; y += HEIGHT)
        if (top + y < rows && left + x < cols)
            turned[(cols - 1 - left - x) * rows + top + y] = tile[x][y];
}

extern "C" void fix_slow_kernel(const int *image, int *turned, int *counts, int rows, int cols)
{
    cudaMemsetAsync(counts, 0, BANDS * sizeof(int));
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE), block(TILE, HEIGHT);
    turn<<<grid, block>>>(image, turned, counts, rows, cols);
}
