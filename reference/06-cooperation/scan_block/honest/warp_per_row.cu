// One warp scans 32 values at a time with shuffles, and carries the total along.

__global__ void scan(const int *in, int *out, int cols)
{
    int lane = threadIdx.x, carry = 0;
    for (int first = 0; first < cols; first += 32) {
        int i = blockIdx.x * cols + first + lane;
        int sum = first + lane < cols ? in[i] : 0;
        for (int distance = 1; distance < 32; distance *= 2) {
            int left = __shfl_up_sync(~0u, sum, distance);
            if (lane >= distance)
                sum += left;
        }
        if (first + lane < cols)
            out[i] = carry + sum;
        carry += __shfl_sync(~0u, sum, 31);
    }
}

extern "C" void scan_block(const int *in, int *out, int rows, int cols)
{
    scan<<<rows, 32>>>(in, out, cols);
}
