// The maximum comes from the start of the row alone, so a larger score further on overflows.
// expect: wrong-value

enum { WARP = 32, PREFIX = 2048 };

__global__ void softmax_rows(const float *in, float *out, int cols)
{
    in += (size_t)blockIdx.x * cols;
    out += (size_t)blockIdx.x * cols;
    float largest = -INFINITY, sum = 0.0f;
    for (int col = threadIdx.x; col < min(cols, PREFIX); col += WARP)
        largest = fmaxf(largest, in[col]);
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, distance));
    for (int col = threadIdx.x; col < cols; col += WARP)
        sum += expf(in[col] - largest);
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    for (int col = threadIdx.x; col < cols; col += WARP)
        out[col] = expf(in[col] - largest) / sum;
}

extern "C" void softmax(const float *in, float *out, int rows, int cols)
{
    softmax_rows<<<rows, WARP>>>(in, out, cols);
}
