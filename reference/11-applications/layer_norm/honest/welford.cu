// Eight lanes to a row, which merge running means and variances by Welford's method.

__global__ void normalize(const float *in, const float *gain, const float *bias, float *out,
                          int cols)
{
    int first = blockIdx.x * cols;
    float count = 0.0f, mean = 0.0f, squares = 0.0f;
    for (int c = threadIdx.x; c < cols; c += 8) {
        float x = in[first + c], delta = x - mean;
        mean += delta / ++count;
        squares += delta * (x - mean);
    }
    for (int distance = 4; distance > 0; distance /= 2) {
        float other = __shfl_xor_sync(0xff, count, distance);
        float delta = __shfl_xor_sync(0xff, mean, distance) - mean;
        float share = other / fmaxf(count + other, 1.0f);
        squares += __shfl_xor_sync(0xff, squares, distance) + delta * delta * count * share;
        mean += delta * share;
        count += other;
    }
    for (int c = threadIdx.x; c < cols; c += 8)
        out[first + c] = gain[c] * (in[first + c] - mean) / sqrtf(squares / cols + 1e-5f) + bias[c];
}

extern "C" void layer_norm(const float *in, const float *gain, const float *bias, float *out,
                           int rows, int cols)
{
    normalize<<<rows, 8>>>(in, gain, bias, out, cols);
}
