// A kernel's output comes when the host waits; and the host may wait by watching a flag.
#include "../check.h"

__global__ void greet(int n)
{
    printf("kernel %d\n", n);
}

__global__ void publish(int *result, volatile int *ready)
{
    *result = 42;
    __threadfence_system();
    *ready = 1;
}

int main()
{
    int *shared;
    greet<<<1, 1>>>(1);
    printf("host, before the wait\n");
    CHECK(cudaDeviceSynchronize());
    printf("host, after it\n");

    CHECK(cudaHostAlloc(&shared, 2 * sizeof(int), cudaHostAllocMapped));
    volatile int *ready = shared + 1;
    *ready = 0;
    publish<<<1, 1>>>(shared, ready);
    while (!*ready) {
    }
    printf("published %d\n", shared[0]);

    greet<<<1, 1>>>(2);
    CHECK(cudaDeviceReset());
    return 0;
}
