// Copy and compute at the same time. The lesson is in README.md.

#define BLOCK 256

__global__ void smooth_step(float *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = values[i] * values[i] * (3.0f - 2.0f * values[i]);
}

extern "C" void overlap(const float *in, float *out, int n)
{
    float *values;
    cudaMalloc(&values, n * sizeof(float));

    // TODO: this is right, but each step waits for the whole of the one before.
    cudaMemcpy(values, in, n * sizeof(float), cudaMemcpyHostToDevice);
    smooth_step<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(values, n);
    cudaMemcpy(out, values, n * sizeof(float), cudaMemcpyDeviceToHost);

    cudaFree(values);
}
