// The sums pass through floats, which hold only 24 bits.
// expect: wrong-value

#define MAX_COLS 1024

__global__ void scan_rows(const int *in, int *out, int cols)
{
    __shared__ float sums[MAX_COLS];
    int t = threadIdx.x;

    int sum = in[blockIdx.x * cols + t];
    for (int distance = 1; distance < cols; distance *= 2) {
        sums[t] = sum;
        __syncthreads();
        if (t >= distance)
            sum += sums[t - distance];
        __syncthreads();
    }
    out[blockIdx.x * cols + t] = sum;
}

extern "C" void scan_block(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, cols>>>(in, out, cols);
}
