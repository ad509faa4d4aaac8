// Only the first 256 columns are searched for the maximum.
// expect: wrong-value

#define WARP 32
#define ROWS_PER_BLOCK 4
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
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;
    const float *x = in + row * cols;

    float largest = -INFINITY;
    for (int col = threadIdx.x; col < min(cols, 256); col += WARP)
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
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    softmax_rows<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(in, out, rows, cols);
}
