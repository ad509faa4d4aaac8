// expect: barrier
// Some threads go round the loop once more, and meet the others at a different barrier.
__global__ void relay(int *out, int n)
{
    __shared__ int slots[64];
    int sum = 0;
    for (int i = threadIdx.x; i < n; i += 64) {
        sum += i;
        __syncthreads(); // <- here
    }
    slots[threadIdx.x] = sum;
    __syncthreads(); // <- here
    out[threadIdx.x] = slots[threadIdx.x];
}

int main()
{
    int *out;
    cudaMalloc(&out, 64 * sizeof *out);
    relay<<<1, 64>>>(out, 80);
    return cudaDeviceSynchronize();
}
