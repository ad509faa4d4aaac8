// Right, but a thread converts a whole row.
// expect: technique: busy thread

__global__ void to_gray(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    int y = blockIdx.x * blockDim.x + threadIdx.x;
    for (int x = 0; x < width && y < height; x++) {
        const unsigned char *color = &rgb[3 * (y * width + x)];
        gray[y * width + x] = (77 * color[0] + 150 * color[1] + 29 * color[2] + 128) / 256;
    }
}

extern "C" void grayscale(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    to_gray<<<(height + 63) / 64, 64>>>(rgb, gray, width, height);
}
