// A stream for each stage, with events to pass the chunks along.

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

    cudaStream_t stages[3];
    for (int i = 0; i < 3; i++)
        cudaStreamCreateWithFlags(&stages[i], cudaStreamNonBlocking);
    cudaEvent_t done;
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);

    for (int at = 0, count; at < n; at += count) {
        count = min(n / 2 + 1, n - at);
        cudaMemcpyAsync(values + at, in + at, count * sizeof(float), cudaMemcpyDefault, stages[0]);
        cudaEventRecord(done, stages[0]);
        cudaStreamWaitEvent(stages[1], done);
        smooth_step<<<count / BLOCK + 1, BLOCK, 0, stages[1]>>>(values + at, count);
        cudaEventRecord(done, stages[1]);
        cudaStreamWaitEvent(stages[2], done);
        cudaMemcpyAsync(out + at, values + at, count * sizeof(float), cudaMemcpyDefault, stages[2]);
    }
    cudaDeviceSynchronize();

    cudaEventDestroy(done);
    for (int i = 0; i < 3; i++)
        cudaStreamDestroy(stages[i]);
    cudaFree(values);
}
