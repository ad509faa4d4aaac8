// Right, but each thread adds up everything to its left.
// expect: technique: warp

#define MAX_COLS 1024

__global__ void scan_rows(const int *in, int *out, int cols)
{
    __shared__ int sums[MAX_COLS];
    int t = threadIdx.x;

    int sum = in[blockIdx.x * cols + t];
    sums[t] = sum;
    __syncthreads();
    for (int i = 0; i < t; i++)
        sum += sums[i];
    out[blockIdx.x * cols + t] = sum;
}

extern "C" void scan_block(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, cols>>>(in, out, cols);
}
