// Several GPUs. The lesson is in README.md.
#include <utility>

// The cells are 1 to length. Cells 0 and length + 1 are only read.
__global__ void diffuse(const float *now, float *next, int length)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
    if (i <= length)
        next[i] = 0.25f * now[i - 1] + 0.5f * now[i] + 0.25f * now[i + 1];
}

// TODO: give each device a slab of the rod, and exchange the slabs' edges before every step.
extern "C" void two_gpus(const float *in, float *out, int n, int steps)
{
    size_t bytes = (n + 2) * sizeof(float);
    float *now, *next;
    cudaMalloc(&now, bytes);
    cudaMalloc(&next, bytes);
    cudaMemset(now, 0, bytes);
    cudaMemset(next, 0, bytes);
    cudaMemcpy(now + 1, in, n * sizeof(float), cudaMemcpyHostToDevice);

    for (int step = 0; step < steps; step++) {
        diffuse<<<(n + 255) / 256, 256>>>(now, next, n);
        std::swap(now, next);
    }

    cudaMemcpy(out, now + 1, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(now);
    cudaFree(next);
}
