// A kernel's output comes when the host waits; and the host may wait by watching a flag.
#include "../check.h"

#include <unistd.h>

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

__global__ void greet_and_say_so(volatile int *ready)
{
    printf("a kernel that nothing waits for\n");
    *ready = 1;
}

static void let_a_kernel_print(volatile int *ready)
{
    *ready = 0;
    greet_and_say_so<<<1, 1>>>(ready);
    while (!*ready) {
    }
    usleep(200000);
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

    let_a_kernel_print(ready);
    greet<<<1, 1>>>(2);
    printf("host, after a later launch\n");
    CHECK(cudaDeviceSynchronize());
    let_a_kernel_print(ready);
    CHECK(cudaMalloc(&shared, sizeof *shared));
    printf("host, after an allocation\n");

    greet<<<1, 1>>>(3);
    CHECK(cudaDeviceReset());
    return 0;
}
