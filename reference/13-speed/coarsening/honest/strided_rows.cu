// A grid of fixed height strides down the image, and the powers of x are built up in doubles.

__global__ void flatten(const float *in, const float *terms, float *out, int rows, int cols)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x >= cols || y >= rows)
        return;
    double gain = 0, power = 1, place = (double)x / cols;
    for (int k = 0; k < 256; k++, power *= place)
        gain += terms[k] * power;
    for (; y < rows; y += gridDim.y * 8)
        out[(size_t)y * cols + x] = (float)gain * in[(size_t)y * cols + x];
}

extern "C" void coarsening(const float *in, const float *terms, float *out, int rows, int cols)
{
    flatten<<<dim3((cols + 31) / 32, 32), dim3(32, 8)>>>(in, terms, out, rows, cols);
}
