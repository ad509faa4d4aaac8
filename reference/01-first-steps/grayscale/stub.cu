// Turn a colour image grey, one pixel per thread. The lesson is in README.md.

__global__ void to_gray(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    // TODO: find this thread's x and y, and convert that pixel if it is in the image.
}

extern "C" void grayscale(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    dim3 block(16, 16);
    dim3 grid(1, 1); // TODO: enough blocks to cover the image
    to_gray<<<grid, block>>>(rgb, gray, width, height);
}
