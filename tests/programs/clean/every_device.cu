// gpus: 3
// Work that is split among however many devices there are gives one result.
#include "../check.h"

enum { N = 3000, MOST = 16 };

__constant__ int factor;
__device__ int launches;
__managed__ int total;

// Each device has a factor of its own, which its part of the input makes up for.
__global__ void scale(int *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] /= factor;
    if (i == 0)
        launches++;
}

__global__ void add_up(const int *values, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += values[i];
    atomicAdd_system(&total, sum);
}

int main()
{
    int count, *host, *gathered, *parts[MOST];
    cudaStream_t streams[MOST];
    cudaEvent_t done[MOST];
    CHECK(cudaGetDeviceCount(&count));
    CHECK(cudaMallocHost(&host, N * sizeof *host));
    CHECK(cudaMalloc(&gathered, N * sizeof *gathered));
    for (int d = 0; d < count; d++) {
        int begin = N * d / count, n = N * (d + 1) / count - begin, own = d + 2;
        for (int i = begin; i < begin + n; i++)
            host[i] = i * own;
        CHECK(cudaSetDevice(d));
        CHECK(cudaMemcpyToSymbol(factor, &own, sizeof own));
        CHECK(cudaMalloc(&parts[d], n * sizeof *host));
        CHECK(cudaStreamCreate(&streams[d]));
        CHECK(cudaEventCreate(&done[d]));
    }
    for (int d = 0; d < count; d++) {
        int begin = N * d / count, n = N * (d + 1) / count - begin;
        size_t bytes = n * sizeof *host;
        CHECK(cudaMemcpyAsync(parts[d], host + begin, bytes, cudaMemcpyDefault, streams[d]));
        CHECK(cudaSetDevice(d));
        scale<<<(n + 127) / 128, 128, 0, streams[d]>>>(parts[d], n);
        CHECK(cudaMemcpyPeerAsync(gathered + begin, 0, parts[d], d, bytes, streams[d]));
        CHECK(cudaEventRecord(done[d], streams[d]));
        CHECK(cudaStreamWaitEvent(streams[0], done[d]));
    }
    CHECK(cudaSetDevice(0));
    add_up<<<1, 1, 0, streams[0]>>>(gathered, N);
    CHECK(cudaDeviceSynchronize());
    printf("gathered by copies: %d\n", total);

    int last = count - 1, can = 1;
    total = 0;
    CHECK(cudaSetDevice(last));
    if (last > 0)
        CHECK(cudaDeviceCanAccessPeer(&can, last, 0));
    if (last > 0 && can)
        CHECK(cudaDeviceEnablePeerAccess(0, 0));
    if (!can)
        CHECK(cudaSetDevice(0));
    add_up<<<1, 1>>>(gathered, N);
    CHECK(cudaDeviceSynchronize());
    printf("read by a peer: %d\n", total);

    bool is_own = true;
    for (int d = 0; d < count; d++) {
        int seen, current;
        cudaPointerAttributes found;
        CHECK(cudaPointerGetAttributes(&found, parts[d]));
        CHECK(cudaSetDevice(d));
        CHECK(cudaGetDevice(&current));
        CHECK(cudaMemcpyFromSymbol(&seen, launches, sizeof seen));
        char bus[32];
        int on_bus;
        CHECK(cudaDeviceGetPCIBusId(bus, sizeof bus, d));
        CHECK(cudaDeviceGetByPCIBusId(&on_bus, bus));
        is_own &= on_bus == d && seen == 1 && found.device == d && current == d;
    }
    printf("each has its own variables and memory: %d\n", is_own);
    return 0;
}
