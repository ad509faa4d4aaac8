// expect: misaligned
// Doubles are carved from dynamic shared memory after an odd number of ints.
__global__ void weigh(double *out, int n)
{
    extern __shared__ int keys[];
    double *values = (double *)(keys + n);
    int t = threadIdx.x;
    keys[t] = n - 1 - t;
    values[t] = t; // <- here
    __syncthreads();
    out[t] = values[keys[t]];
}

int main()
{
    int n = 7;
    double *out;
    cudaMalloc(&out, n * sizeof *out);
    weigh<<<1, n, n * 16>>>(out, n);
    return cudaDeviceSynchronize() != cudaSuccess;
}
