// One fused kernel with a warp for each row: the mean and the variance never leave registers, and
// all accesses are coalesced. The variance is summed from deviations, which are small, so nothing
// cancels however far from zero the row lies.

#define EPSILON 1e-5f
#define WARP 32
#define ROWS_PER_BLOCK 4

__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffffu, value, distance);
    return value;
}

__global__ void normalize_rows(const float *in, const float *gain, const float *bias, float *out,
                               int rows, int cols)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;
    const float *x = in + row * cols;

    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += WARP)
        sum += x[col];
    float mean = warp_sum(sum) / cols;

    float squares = 0.0f;
    for (int col = threadIdx.x; col < cols; col += WARP)
        squares += (x[col] - mean) * (x[col] - mean);
    float variance = warp_sum(squares) / cols;

    float scale = rsqrtf(variance + EPSILON);
    for (int col = threadIdx.x; col < cols; col += WARP)
        out[row * cols + col] = (x[col] - mean) * scale * gain[col] + bias[col];
}

extern "C" void layer_norm(const float *in, const float *gain, const float *bias, float *out,
                           int rows, int cols)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    normalize_rows<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(in, gain, bias, out, rows, cols);
}
