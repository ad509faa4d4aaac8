/* The strides count floats. */
static void flip(const float *in, float *out, int width, int height, int in_stride, int out_stride)
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            out[y * out_stride + x] = in[(height - 1 - y) * in_stride + x];
}
