// The spare threads store their padding in the else, and so miss every barrier.
// expect: technique: go round a barrier

#include <limits.h>

#define MAX_COLS 128

__global__ void sort_rows(const int *in, int *out, int cols)
{
    __shared__ int row[MAX_COLS];
    int t = threadIdx.x;

    if (cols < 1)
        return;
    if (t < cols) {
        row[t] = in[blockIdx.x * cols + t];
        __syncthreads();
        for (int phase = 0; phase < cols; phase++) {
            if (t % 2 == phase % 2 && t + 1 < cols && row[t] > row[t + 1]) {
                int saved = row[t];
                row[t] = row[t + 1];
                row[t + 1] = saved;
            }
            __syncthreads();
        }
        out[blockIdx.x * cols + t] = row[t];
    } else {
        row[t] = INT_MAX;
    }
}

extern "C" void fix_barrier(const int *in, int *out, int rows, int cols)
{
    sort_rows<<<rows, MAX_COLS>>>(in, out, cols);
}
