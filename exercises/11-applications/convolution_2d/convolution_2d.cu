// Filter an image. The lesson is in README.md.

#define RADIUS 3
#define SIDE (2 * RADIUS + 1)

__global__ void convolve(const float *image, float *out, int height, int width)
{
    // TODO: load a tile and its halo, then compute the tile's outputs from it.
}

extern "C" void convolution_2d(const float *image, const float *filter, float *out, int height,
                               int width)
{
    // TODO: put the filter where every thread can read it cheaply, and launch.
}
