// Stays in shared memory: all lanes read, meet, write and meet again.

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

    if (t < WARP) {
        sum = partial[t];
        for (int distance = WARP; distance > 0; distance /= 2) {
            sum += partial[t + distance];
            __syncwarp();
            partial[t] = sum;
            __syncwarp();
        }
        if (t == 0)
            sums[blockIdx.x] = sum;
    }
}

extern "C" void fix_warp_tail(const float *in, float *sums, int rows, int cols)
{
    sum_rows<<<rows, THREADS>>>(in, sums, cols);
}
