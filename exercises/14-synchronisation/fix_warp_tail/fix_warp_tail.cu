// Mend a reduction whose last warp is trusted to run in step. The lesson is in README.md.

enum { WARP = 32, THREADS = 128 };

__global__ void sum_rows(const float *in, float *sums, int cols)
{
    __shared__ float partial[THREADS];
    int t = threadIdx.x;
    const float *row = in + (size_t)blockIdx.x * cols;

    float sum = 0.0f;
    for (int col = t; col < cols; col += THREADS)
        sum += row[col];
    partial[t] = sum;
    __syncthreads();

    for (int half = THREADS / 2; half > WARP; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads();
    }

    // TODO: the lanes of this warp race with one another.
    if (t < WARP) {
        volatile float *v = partial;
        v[t] += v[t + 32];
        v[t] += v[t + 16];
        v[t] += v[t + 8];
        v[t] += v[t + 4];
        v[t] += v[t + 2];
        v[t] += v[t + 1];
        if (t == 0)
            sums[blockIdx.x] = v[0];
    }
}

extern "C" void fix_warp_tail(const float *in, float *sums, int rows, int cols)
{
    sum_rows<<<rows, THREADS>>>(in, sums, cols);
}
