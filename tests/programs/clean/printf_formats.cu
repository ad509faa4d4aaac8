// Device printf with many formats. Each launch prints from one thread, or the same text from all.
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                               \
    do {                                                                          \
        cudaError_t status = (call);                                              \
        if (status != cudaSuccess) {                                              \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status)); \
            exit(1);                                                              \
        }                                                                         \
    } while (0)

__global__ void formats(int i, long long big, float f, double d)
{
    printf("no arguments, 100%% literal\n");
    printf("[%d] [%i] [%6d] [%-6d] [%06d] [%+d] [% d]\n", i, i, i, i, i, -i, -i);
    printf("[%u] [%x] [%X] [%#x] [%o] [%08x]\n", (unsigned)i, i, i, -i, -i, -i);
    printf("[%lld] [%llu] [%llx] [%ld] [%hd]\n", big, (unsigned long long)big, big, (long)big,
           (short)i);
    printf("[%f] [%.2f] [%10.3f] [%e] [%g]\n", f, f, f, f, f);
    printf("[%.12f] [%E] [%G] [%a]\n", d, d, d, d);
    printf("[%c%c] [%s] [%8s] [%-8s] [%.3s]\n", 'o', 'k', "text", "right", "left", "shortened");
    printf("mixed %c %f %d %lld %d %g\n", 'x', d, i, big, i + 1, f);
}

__global__ void chosenThread(unsigned block, unsigned thread)
{
    if (blockIdx.x == block && threadIdx.x == thread)
        printf("block %u of %u, thread %u of %u\n", blockIdx.x, gridDim.x, threadIdx.x, blockDim.x);
}

__global__ void everyThread()
{
    printf("hello\n");
}

int main()
{
    printf("host before\n");
    formats<<<1, 1>>>(-42, -1234567890123LL, 3.140625f, 1.0 / 1024);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    for (unsigned b = 0; b < 3; b++) {
        chosenThread<<<3, 64>>>(b, 20 * b + 1);
        CHECK(cudaDeviceSynchronize());
    }
    everyThread<<<2, 2>>>();
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    printf("host after\n");
    return 0;
}
