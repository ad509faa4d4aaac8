// Right, but a few threads walk down all the rows.
// expect: technique: busiest warp

#define WARP 32
#define ROWS_PER_BLOCK 4
#define COLUMNS_PER_BLOCK 128

__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffffu, value, distance);
    return value;
}

__global__ void input_gradients(const float *d_out, const float *in, const float *gain,
                                const float *means, const float *scales, float *d_in, int rows,
                                int cols)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;
    float mean = means[row], scale = scales[row];

    float shift = 0.0f, stretch = 0.0f;
    for (int col = threadIdx.x; col < cols; col += WARP) {
        float normal = (in[row * cols + col] - mean) * scale;
        float d_normal = d_out[row * cols + col] * gain[col];
        shift += d_normal;
        stretch += d_normal * normal;
    }
    shift = warp_sum(shift) / cols;
    stretch = warp_sum(stretch) / cols;

    for (int col = threadIdx.x; col < cols; col += WARP) {
        float normal = (in[row * cols + col] - mean) * scale;
        float d_normal = d_out[row * cols + col] * gain[col];
        d_in[row * cols + col] = scale * (d_normal - shift - normal * stretch);
    }
}

__global__ void weight_gradients(const float *d_out, const float *in, const float *means,
                                 const float *scales, float *d_gain, float *d_bias, int rows,
                                 int cols)
{
    int col = blockIdx.x * COLUMNS_PER_BLOCK + threadIdx.x;
    if (col >= cols)
        return;

    float of_gain = 0.0f, of_bias = 0.0f;
    for (int row = 0; row < rows; row++) {
        float gradient = d_out[row * cols + col];
        of_gain += gradient * (in[row * cols + col] - means[row]) * scales[row];
        of_bias += gradient;
    }
    d_gain[col] = of_gain;
    d_bias[col] = of_bias;
}

extern "C" void layer_norm_backward(const float *d_out, const float *in, const float *gain,
                                    const float *means, const float *scales, float *d_in,
                                    float *d_gain, float *d_bias, int rows, int cols)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    input_gradients<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(d_out, in, gain, means, scales, d_in,
                                                            rows, cols);

    dim3 grid((cols + COLUMNS_PER_BLOCK - 1) / COLUMNS_PER_BLOCK);
    weight_gradients<<<grid, COLUMNS_PER_BLOCK>>>(d_out, in, means, scales, d_gain, d_bias, rows,
                                                  cols);
}
