// The first threads read from before the array.
// expect: out-of-bounds

#define MAX_COLS 1024

__global__ void scan_rows(const int *in, int *out, int cols)
{
    __shared__ int sums[MAX_COLS];
    int t = threadIdx.x;

    int sum = in[blockIdx.x * cols + t];
    for (int distance = 1; distance < cols; distance *= 2) {
        sums[t] = sum;
        __syncthreads();
        sum += sums[t - distance]; // <- here
        __syncthreads();
    }
    out[blockIdx.x * cols + t] = sum;
}

extern "C" void scan_block(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, cols>>>(in, out, cols);
}
