// One block does everything for 16 rows, and leaves its column sums in a table, which a second
// kernel adds up: the same bits on every run. The sums are of the raw inputs, and centred later.

__global__ void backward(const float *dy, const float *x, const float *gain, const float *means,
                         const float *scales, float *dx, float2 *table, int rows, int cols)
{
    __shared__ float slope[16], offset[16];
    int top = blockIdx.x * 16, height = min(16, rows - top);
    for (int r = threadIdx.x / 32; r < height; r += 4) {
        int row = top + r;
        float plain = 0.0f, weighted = 0.0f, mean = means[row], scale = scales[row];
        for (int c = threadIdx.x % 32; c < cols; c += 32) {
            plain += dy[row * cols + c] * gain[c];
            weighted += dy[row * cols + c] * gain[c] * x[row * cols + c];
        }
        for (int d = 16; d > 0; d /= 2) {
            plain += __shfl_down_sync(~0u, plain, d);
            weighted += __shfl_down_sync(~0u, weighted, d);
        }
        if (threadIdx.x % 32 == 0) {
            slope[r] = (plain * mean - weighted) * scale * scale * scale / cols;
            offset[r] = -slope[r] * mean - plain * scale / cols;
        }
    }
    __syncthreads();

    for (int c = threadIdx.x; c < cols; c += 128) {
        float2 sums = {0.0f, 0.0f};
        for (int r = 0; r < height; r++) {
            int row = top + r, i = row * cols + c;
            dx[i] = scales[row] * gain[c] * dy[i] + slope[r] * x[i] + offset[r];
            sums.x += dy[i] * scales[row] * (x[i] - means[row]);
            sums.y += dy[i];
        }
        table[blockIdx.x * cols + c] = sums;
    }
}

__global__ void add_up(const float2 *table, float *d_gain, float *d_bias, int bands, int cols)
{
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    if (c >= cols)
        return;
    float2 sums = {0.0f, 0.0f};
    for (int band = 0; band < bands; band++) {
        float2 part = table[band * cols + c];
        sums.x += part.x;
        sums.y += part.y;
    }
    d_gain[c] = sums.x;
    d_bias[c] = sums.y;
}

extern "C" void layer_norm_backward(const float *d_out, const float *in, const float *gain,
                                    const float *means, const float *scales, float *d_in,
                                    float *d_gain, float *d_bias, int rows, int cols)
{
    int bands = (rows + 15) / 16;
    float2 *table;
    cudaMalloc(&table, sizeof(float2) * bands * cols);
    backward<<<bands, 128>>>(d_out, in, gain, means, scales, d_in, table, rows, cols);
    add_up<<<(cols + 63) / 64, 64>>>(table, d_gain, d_bias, bands, cols);
    cudaFree(table);
}
