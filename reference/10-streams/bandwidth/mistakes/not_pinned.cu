// The second buffer is pageable too.
// expect: technique: pinned

#include <string.h>

static float timed_copy(const char *host, char *device, size_t bytes)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);

    cudaEventRecord(start);
    cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);

    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return bytes / (milliseconds * 1e6f);
}

extern "C" void bandwidth(const char *host, char *device, float *rates, size_t bytes)
{
    rates[0] = timed_copy(host, device, bytes);

    char *pinned = (char *)malloc(bytes);
    memcpy(pinned, host, bytes);
    rates[1] = timed_copy(pinned, device, bytes);
    free(pinned);
}
