// Right, but the host waits for each chunk before it queues the next.
// expect: technique: overlap

#define BLOCK 256
#define CHUNKS 4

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

    cudaStream_t streams[CHUNKS];
    for (int s = 0; s < CHUNKS; s++)
        cudaStreamCreate(&streams[s]);

    int chunk = (n + CHUNKS - 1) / CHUNKS;
    for (int s = 0; s * chunk < n; s++) {
        int first = s * chunk;
        int count = min(chunk, n - first);
        size_t bytes = count * sizeof(float);
        cudaMemcpyAsync(values + first, in + first, bytes, cudaMemcpyHostToDevice, streams[s]);
        smooth_step<<<(count + BLOCK - 1) / BLOCK, BLOCK, 0, streams[s]>>>(values + first, count);
        cudaMemcpyAsync(out + first, values + first, bytes, cudaMemcpyDeviceToHost, streams[s]);
        cudaStreamSynchronize(streams[s]);
    }

    for (int s = 0; s < CHUNKS; s++) {
        cudaStreamSynchronize(streams[s]);
        cudaStreamDestroy(streams[s]);
    }

    cudaFree(values);
}
