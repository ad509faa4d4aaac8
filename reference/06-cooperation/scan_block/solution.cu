// The Hillis-Steele scan. Each step doubles the run of values that a thread has summed, so 1,024
// values take 10 steps, all in shared memory. Global memory is read once and written once.

#define MAX_COLS 1024

// One block for each row, one thread for each column.
__global__ void scan_rows(const int *in, int *out, int cols)
{
    __shared__ int sums[MAX_COLS];
    int t = threadIdx.x;

    int sum = in[blockIdx.x * cols + t];
    for (int distance = 1; distance < cols; distance *= 2) {
        sums[t] = sum;
        __syncthreads(); // all have written before any reads
        if (t >= distance)
            sum += sums[t - distance];
        __syncthreads(); // all have read before any writes again
    }
    out[blockIdx.x * cols + t] = sum;
}

extern "C" void scan_block(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, cols>>>(in, out, cols);
}
