// expect: race
// The last block may see the count before it sees the other blocks' sums.
__device__ unsigned finished;

__global__ void reduce(int *partial, int *total)
{
    partial[blockIdx.x] = blockIdx.x; // <- here
    if (atomicAdd(&finished, 1) == gridDim.x - 1) {
        int sum = 0;
        for (int b = 0; b < gridDim.x; b++)
            sum += partial[b]; // <- here
        *total = sum;
    }
}

int main()
{
    int *partial, *total;
    cudaMalloc(&partial, 8 * sizeof(int));
    cudaMalloc(&total, sizeof(int));
    reduce<<<8, 1>>>(partial, total);
    return cudaDeviceSynchronize();
}
