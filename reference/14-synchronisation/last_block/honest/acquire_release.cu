// A tree in shared memory, scratch from cudaMalloc, and a ticket that carries its own fences.

#include <cuda/atomic>

constexpr int BLOCK = 128;

__global__ void reduce(const float *in, float *out, float *parts, int *count, int n)
{
    __shared__ float tree[BLOCK];
    int t = threadIdx.x;
    tree[t] = 0;
    for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
        tree[t] += in[i];
    for (int half = BLOCK / 2; half; half /= 2) {
        __syncthreads();
        if (t < half)
            tree[t] += tree[t + half];
    }
    if (t != 0)
        return;

    parts[blockIdx.x] = tree[0];
    cuda::atomic_ref<int, cuda::thread_scope_device> tickets(*count);
    if (tickets.fetch_add(1, cuda::memory_order_acq_rel) + 1 == gridDim.x) {
        double total = 0;
        for (int i = 0; i < gridDim.x; i++)
            total += parts[i];
        *out = total;
    }
}

extern "C" void last_block(const float *in, float *out, int n)
{
    int blocks = min((n + 1023) / 1024, 300), *count;
    float *parts;
    cudaMalloc(&parts, blocks * sizeof(float));
    cudaMalloc(&count, sizeof(int));
    cudaMemset(count, 0, sizeof(int));
    reduce<<<blocks, BLOCK>>>(in, out, parts, count, n);
    cudaFree(parts);
    cudaFree(count);
}
