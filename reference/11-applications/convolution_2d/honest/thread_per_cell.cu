// A thread for each cell of a small tile; only the inner ones compute. The filter is shared too.

__global__ void filter_tile(const float *image, const float *filter, float *out, int height,
                            int width)
{
    __shared__ float cells[12][16], taps[49];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * 10 + tx - 3, y = blockIdx.y * 6 + ty - 3;
    bool inside = x >= 0 && x < width && y >= 0 && y < height;
    cells[ty][tx] = inside ? image[y * width + x] : 0.0f;
    if (tx < 7 && ty < 7)
        taps[ty * 7 + tx] = filter[ty * 7 + tx];
    __syncthreads();

    if (!inside || tx < 3 || tx >= 13 || ty < 3 || ty >= 9)
        return;
    float sum = 0.0f;
    for (int tap = 48; tap >= 0; tap--)
        sum += taps[tap] * cells[ty - 3 + tap / 7][tx - 3 + tap % 7];
    out[y * width + x] = sum;
}

extern "C" void convolution_2d(const float *image, const float *filter, float *out, int height,
                               int width)
{
    filter_tile<<<dim3((width + 9) / 10, (height + 5) / 6), dim3(16, 12)>>>(image, filter, out,
                                                                            height, width);
}
