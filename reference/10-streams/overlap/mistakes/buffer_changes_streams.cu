// A long array has more chunks than buffers, and a buffer's next chunk goes to another stream.
// expect: stream-order

enum { BLOCK = 256, BUFFERS = 4, STREAMS = 5, LARGEST_CHUNK = 1 << 18 };

__global__ void smooth_step(float *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = values[i] * values[i] * (3.0f - 2.0f * values[i]);
}

extern "C" void overlap(const float *in, float *out, int n)
{
    int chunk = min((n + BUFFERS - 1) / BUFFERS, LARGEST_CHUNK);
    float *buffers;
    cudaMalloc(&buffers, BUFFERS * chunk * sizeof(float));
    cudaStream_t streams[STREAMS];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);

    for (int turn = 0, first = 0; first < n; turn++, first += chunk) {
        int count = min(chunk, n - first);
        float *values = buffers + turn % BUFFERS * chunk;
        cudaStream_t stream = streams[turn % STREAMS];
        cudaMemcpyAsync(values, in + first, count * sizeof(float), cudaMemcpyDefault, stream);
        smooth_step<<<(count + BLOCK - 1) / BLOCK, BLOCK, 0, stream>>>(values, count);
        cudaMemcpyAsync(out + first, values, count * sizeof(float), cudaMemcpyDefault, stream);
    }

    cudaDeviceSynchronize();
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    cudaFree(buffers);
}
