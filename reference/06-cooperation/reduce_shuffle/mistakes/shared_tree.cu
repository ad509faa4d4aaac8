// Right, but every step goes through shared memory and a barrier.
// expect: technique: shfl

__global__ void add_up(const float *in, float *out, int n)
{
    __shared__ float sums[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[threadIdx.x] = i < n ? in[i] : 0.0f;
    for (int active = 128; active > 0; active /= 2) {
        __syncthreads();
        if (threadIdx.x < active)
            sums[threadIdx.x] += sums[threadIdx.x + active];
    }
    if (threadIdx.x == 0)
        atomicAdd(out, sums[0]);
}

extern "C" void reduce_shuffle(const float *in, float *out, int n)
{
    cudaMemset(out, 0, sizeof(float));
    add_up<<<(n + 255) / 256, 256>>>(in, out, n);
}
