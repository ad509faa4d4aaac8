// A larger block, and only the lanes below the distance take a step, so one meeting is enough.

enum { WARP = 32, THREADS = 512 };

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

    if (t < WARP) {
        for (int half = WARP; half > 0; half /= 2) {
            if (t < half)
                partial[t] += partial[t + half];
            __syncwarp();
        }
        if (t == 0)
            sums[blockIdx.x] = partial[0];
    }
}

extern "C" void fix_warp_tail(const float *in, float *sums, int rows, int cols)
{
    sum_rows<<<rows, THREADS>>>(in, sums, cols);
}
