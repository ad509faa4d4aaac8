// In an ordinary launch, the blocks that fill the GPU wait for others that cannot start.
// expect: hang: blocks fit

__device__ void meet(unsigned *arrivals, unsigned *goal)
{
    *goal += gridDim.x;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(arrivals, 1);
        while (atomicAdd(arrivals, 0) < *goal)
            ;
        __threadfence();
    }
    __syncthreads();
}

__global__ void heat(const float *in, float *out, float *spare, int n, int steps,
                     unsigned *arrivals)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    unsigned goal = 0;
    for (int i = first; i < n; i += stride)
        out[i] = in[i];
    while (steps--) {
        meet(arrivals, &goal);
        for (int i = first; i < n; i += stride)
            spare[i] = 0.25f * (out[(i + n - 1) % n] + out[(i + 1) % n]) + 0.5f * out[i];
        meet(arrivals, &goal);
        for (int i = first; i < n; i += stride)
            out[i] = spare[i];
    }
}

extern "C" void grid_sync(const float *in, float *out, float *spare, int n, int steps)
{
    unsigned *arrivals;
    cudaMalloc(&arrivals, sizeof *arrivals);
    cudaMemset(arrivals, 0, sizeof *arrivals);
    heat<<<(n + 1023) / 1024, 1024>>>(in, out, spare, n, steps, arrivals);
    cudaFree(arrivals);
}
