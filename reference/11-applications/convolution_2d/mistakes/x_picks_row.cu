// The lanes of a warp lie down a column, so each stores to a sector of its own.
// expect: technique: sectors stored

#define RADIUS 3
#define SIDE (2 * RADIUS + 1)
#define TILE 32
#define PADDED (TILE + 2 * RADIUS)

__constant__ float weights[SIDE][SIDE];

__global__ void convolve(const float *image, float *out, int height, int width)
{
    __shared__ float tile[PADDED][PADDED];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    for (int cell = threadIdx.y * TILE + threadIdx.x; cell < PADDED * PADDED; cell += TILE * TILE) {
        int y = top - RADIUS + cell / PADDED, x = left - RADIUS + cell % PADDED;
        bool inside = y >= 0 && y < height && x >= 0 && x < width;
        tile[cell / PADDED][cell % PADDED] = inside ? image[y * width + x] : 0.0f;
    }
    __syncthreads();

    float sum = 0.0f;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            sum += weights[i][j] * tile[threadIdx.x + i][threadIdx.y + j];

    int y = top + threadIdx.x, x = left + threadIdx.y;
    if (y < height && x < width)
        out[y * width + x] = sum;
}

extern "C" void convolution_2d(const float *image, const float *filter, float *out, int height,
                               int width)
{
    cudaMemcpyToSymbol(weights, filter, sizeof weights, 0, cudaMemcpyDeviceToDevice);
    dim3 grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE);
    convolve<<<grid, dim3(TILE, TILE)>>>(image, out, height, width);
}
