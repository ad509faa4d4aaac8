// A block for each row, a tree in shared memory, and exponentials kept in the output.

#define THREADS 128

__device__ float combine(float mine, bool take_max)
{
    __shared__ float cells[THREADS];
    int t = threadIdx.x;
    __syncthreads();
    cells[t] = mine;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            cells[t] = take_max ? fmaxf(cells[t], cells[t + half]) : cells[t] + cells[t + half];
    }
    __syncthreads();
    return cells[0];
}

__global__ void one_row(const float *in, float *out, int cols)
{
    int first = blockIdx.x * cols + threadIdx.x, end = (blockIdx.x + 1) * cols;
    float top = -1e30f, sum = 0.0f;
    for (int i = first; i < end; i += THREADS)
        top = fmaxf(top, in[i]);
    top = combine(top, true);
    for (int i = first; i < end; i += THREADS)
        sum += out[i] = __expf(in[i] - top);
    float scale = 1.0f / combine(sum, false);
    for (int i = first; i < end; i += THREADS)
        out[i] *= scale;
}

extern "C" void softmax(const float *in, float *out, int rows, int cols)
{
    one_row<<<rows, THREADS>>>(in, out, cols);
}
