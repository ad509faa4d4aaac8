// The row is kept in shared memory, which a long one does not fit.
// expect: launch-config

#define EPSILON 1e-5f
#define WARP 32

__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffffu, value, distance);
    return value;
}

__global__ void normalize_rows(const float *in, const float *gain, const float *bias, float *out,
                               int rows, int cols)
{
    extern __shared__ float x[];
    int row = blockIdx.x;
    for (int col = threadIdx.x; col < cols; col += WARP)
        x[col] = in[row * cols + col];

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
    normalize_rows<<<rows, WARP, cols * sizeof(float)>>>(in, gain, bias, out, rows, cols);
}
