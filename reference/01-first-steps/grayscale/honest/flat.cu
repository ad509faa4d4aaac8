// A one-dimensional grid over the pixels, which are read as uchar3.

__global__ void to_gray(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < width * height) {
        uchar3 color = ((const uchar3 *)rgb)[i];
        gray[i] = (77 * color.x + 150 * color.y + 29 * color.z + 128) >> 8;
    }
}

extern "C" void grayscale(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    to_gray<<<width * height / 1024 + 1, 1024>>>(rgb, gray, width, height);
}
