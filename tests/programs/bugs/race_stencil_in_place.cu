// expect: race
// A block reads its neighbour's edge while that block may be overwriting it.
__global__ void shift(int *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int right = x[(i + 1) % n]; // <- here
    __syncthreads();
    x[i] = right + 1; // <- here
}

int main()
{
    int *x;
    cudaMalloc(&x, 256 * sizeof *x);
    cudaMemset(x, 0, 256 * sizeof *x);
    shift<<<4, 64>>>(x, 256);
    return cudaDeviceSynchronize();
}
