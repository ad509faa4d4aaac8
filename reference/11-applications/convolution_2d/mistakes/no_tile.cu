// Right, but every tap is a load from global memory.
// expect: technique: per output

#define RADIUS 3
#define SIDE (2 * RADIUS + 1)
#define TILE 16

__constant__ float weights[SIDE][SIDE];

__global__ void convolve(const float *image, float *out, int height, int width)
{
    int y = blockIdx.y * TILE + threadIdx.y, x = blockIdx.x * TILE + threadIdx.x;
    if (y >= height || x >= width)
        return;
    float sum = 0.0f;
    for (int row = max(y - RADIUS, 0); row <= min(y + RADIUS, height - 1); row++)
        for (int col = max(x - RADIUS, 0); col <= min(x + RADIUS, width - 1); col++)
            sum += weights[row - y + RADIUS][col - x + RADIUS] * image[row * width + col];
    out[y * width + x] = sum;
}

extern "C" void convolution_2d(const float *image, const float *filter, float *out, int height,
                               int width)
{
    cudaMemcpyToSymbol(weights, filter, sizeof weights, 0, cudaMemcpyDeviceToDevice);
    dim3 grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE);
    convolve<<<grid, dim3(TILE, TILE)>>>(image, out, height, width);
}
