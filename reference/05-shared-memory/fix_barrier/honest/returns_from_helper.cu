// The spare threads return at once, from a function that the kernel calls.

#define MAX_COLS 128

__device__ void sort_row(const int *in, int *out, int cols)
{
    __shared__ int row[MAX_COLS];
    int t = threadIdx.x;

    if (t >= cols)
        return;
    row[t] = in[blockIdx.x * cols + t];
    for (int phase = 0; phase < cols; phase++) {
        __syncthreads();
        if ((t + phase) % 2 == 0 && t + 1 < cols && row[t] > row[t + 1]) {
            int saved = row[t];
            row[t] = row[t + 1];
            row[t + 1] = saved;
        }
    }
    __syncthreads();
    out[blockIdx.x * cols + t] = row[t];
}

__global__ void sort_rows(const int *in, int *out, int cols)
{
    sort_row(in, out, cols);
}

extern "C" void fix_barrier(const int *in, int *out, int rows, int cols)
{
    sort_rows<<<rows, MAX_COLS>>>(in, out, cols);
}
