// Each thread makes eight neighbouring outputs of a row, and stores them one by one.

enum { RADIUS = 3, SIDE = 2 * RADIUS + 1, BLOCK = 8, STRIP = 8 };
enum { TILE_ROWS = BLOCK + 2 * RADIUS, TILE_COLS = BLOCK * STRIP + 2 * RADIUS };

__constant__ float weights[SIDE][SIDE];

__global__ void convolve(const float *image, float *out, int height, int width)
{
    __shared__ float tile[TILE_ROWS][TILE_COLS];
    int top = blockIdx.y * BLOCK, left = blockIdx.x * BLOCK * STRIP;
    for (int i = threadIdx.y; i < TILE_ROWS; i += BLOCK)
        for (int j = threadIdx.x; j < TILE_COLS; j += BLOCK) {
            int y = top + i - RADIUS, x = left + j - RADIUS;
            tile[i][j] = y >= 0 && y < height && x >= 0 && x < width ? image[y * width + x] : 0.0f;
        }
    __syncthreads();

    int y = threadIdx.y;
    for (int x = threadIdx.x * STRIP; x < (threadIdx.x + 1) * STRIP; x++) {
        float sum = 0.0f;
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                sum += weights[i][j] * tile[y + i][x + j];
        if (top + y < height && left + x < width)
            out[(top + y) * width + left + x] = sum;
    }
}

extern "C" void convolution_2d(const float *image, const float *filter, float *out, int height,
                               int width)
{
    cudaMemcpyToSymbol(weights, filter, sizeof weights, 0, cudaMemcpyDeviceToDevice);
    dim3 grid((width - 1) / (BLOCK * STRIP) + 1, (height - 1) / BLOCK + 1);
    convolve<<<grid, dim3(BLOCK, BLOCK)>>>(image, out, height, width);
}
