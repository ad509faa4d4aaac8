// The padding sorts before some keys.
// expect: wrong-value

#define MAX_COLS 128

__global__ void sort_rows(const int *in, int *out, int cols)
{
    __shared__ int row[MAX_COLS];
    int t = threadIdx.x;

    if (t < cols)
        row[t] = in[blockIdx.x * cols + t];
    else
        row[t] = 1000000000;
    __syncthreads();

    for (int phase = 0; phase < cols; phase++) {
        if (t % 2 == phase % 2 && t + 1 < MAX_COLS) {
            int a = row[t], b = row[t + 1];
            row[t] = min(a, b);
            row[t + 1] = max(a, b);
        }
        __syncthreads();
    }

    if (t < cols)
        out[blockIdx.x * cols + t] = row[t];
}

extern "C" void fix_barrier(const int *in, int *out, int rows, int cols)
{
    sort_rows<<<rows, MAX_COLS>>>(in, out, cols);
}
