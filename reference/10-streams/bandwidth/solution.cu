// The copy engine reads pinned memory directly, while pageable memory goes through a staging
// buffer first. Events are stamped by the GPU as its stream reaches them, so the time between two
// is that of the work between them, whatever the host does meanwhile.

#include <string.h>

// Copies host to device, and returns the rate in GB/s.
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

    char *pinned;
    cudaMallocHost(&pinned, bytes);
    memcpy(pinned, host, bytes);
    rates[1] = timed_copy(pinned, device, bytes);
    cudaFreeHost(pinned);
}
