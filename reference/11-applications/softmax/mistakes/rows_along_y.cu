// A block for each row, along y, where a grid has at most 65,535.
// expect: launch-config

#define WARP 32
#define ALL_LANES 0xffffffffu

__device__ float warp_max(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void softmax_rows(const float *in, float *out, int rows, int cols)
{
    int row = blockIdx.y;
    if (row >= rows)
        return;
    const float *x = in + row * cols;

    float largest = -INFINITY;
    for (int col = threadIdx.x; col < cols; col += WARP)
        largest = fmaxf(largest, x[col]);
    largest = warp_max(largest);

    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += WARP)
        sum += expf(x[col] - largest);
    sum = warp_sum(sum);

    for (int col = threadIdx.x; col < cols; col += WARP)
        out[row * cols + col] = expf(x[col] - largest) / sum;
}

extern "C" void softmax(const float *in, float *out, int rows, int cols)
{
    softmax_rows<<<dim3(1, rows), WARP>>>(in, out, rows, cols);
}
