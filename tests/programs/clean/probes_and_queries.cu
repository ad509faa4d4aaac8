// Calls whose failure is only an answer, and questions about pointers and kernels.
#include "../check.h"

__global__ void reverse(int *data)
{
    extern __shared__ int staged[];
    staged[15000 + threadIdx.x] = threadIdx.x;
    __syncthreads();
    data[threadIdx.x] = staged[15000 + blockDim.x - 1 - threadIdx.x];
}

static const char *kindOf(const void *pointer)
{
    const char *names[] = {"unregistered", "host", "device", "managed"};
    cudaPointerAttributes attributes;
    CHECK(cudaPointerGetAttributes(&attributes, pointer));
    return names[attributes.type];
}

int main()
{
    int *d = NULL, *pinned, *managed, h;
    size_t size = (size_t)1 << 44;
    while (cudaMalloc(&d, size) != cudaSuccess)
        size >>= 24;
    printf("got %zu bytes; last error %s\n", size, cudaGetErrorString(cudaGetLastError()));
    if (cudaSetDevice(64) == cudaErrorInvalidDevice)
        puts("no device 64");
    cudaGetLastError();

    CHECK(cudaMallocHost(&pinned, 4));
    CHECK(cudaMallocManaged(&managed, 4));
    printf("%s %s %s %s\n", kindOf(&h), kindOf(pinned), kindOf(d + 5), kindOf(managed));

    int grid, block, blocks;
    cudaFuncAttributes attributes;
    CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, reverse));
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 96, 0));
    CHECK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
    CHECK(cudaFuncGetAttributes(&attributes, reverse));
    reverse<<<1, block, 65536>>>(d);
    CHECK(cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("%d threads, %d blocks of 96, %d bytes: %d\n", block, blocks,
           attributes.maxDynamicSharedSizeBytes, h);

    CHECK(cudaMemcpy(d, &h, sizeof h, cudaMemcpyHostToDevice));
    printf("after a small upload: %s\n", cudaGetErrorName(cudaStreamQuery(0)));
    return 0;
}
