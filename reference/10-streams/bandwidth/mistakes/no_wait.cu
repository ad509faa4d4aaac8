// The time is asked for before the GPU has reached the second event.
// expect: api-misuse: has not waited

#include <string.h>

static float timed_copy(const char *host, char *device, size_t bytes)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);

    cudaEventRecord(start);
    cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice);
    cudaEventRecord(stop);

    float milliseconds = 0.0f;
    cudaEventElapsedTime(&milliseconds, start, stop);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return bytes / (milliseconds * 1e6f);
}

extern "C" void bandwidth(const char *host, char *device, float *rates, size_t bytes)
{
    rates[0] = timed_copy(host, device, bytes);

    char *pinned;
    cudaMallocHost(&pinned, bytes);
    memcpy(pinned, host, bytes);
    rates[1] = timed_copy(pinned, device, bytes);
    cudaFreeHost(pinned);
}
