// A row of blocks for each row of pixels: a tall image needs more than a grid can have.
// expect: launch-config

__global__ void to_gray(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    int pixel = y * width + x;
    const unsigned char *color = &rgb[3 * pixel];
    gray[pixel] = (77 * color[0] + 150 * color[1] + 29 * color[2] + 128) / 256;
}

extern "C" void grayscale(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    dim3 block(256, 1);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    to_gray<<<grid, block>>>(rgb, gray, width, height);
}
