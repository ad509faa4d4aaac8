// Order that comes from the default stream, from blocking copies and from cudaFree, with no wait.
#include "../check.h"

__global__ void step(int *value, int digit)
{
    *value = 10 * *value + digit;
}

static void CUDART_CB append(cudaStream_t, cudaError_t, void *value)
{
    *(int *)value = 10 * *(int *)value + 7;
}

int main()
{
    int *value, *other, h;
    cudaStream_t a, b;
    CHECK(cudaHostAlloc(&value, sizeof(int), cudaHostAllocMapped));
    CHECK(cudaMalloc(&other, sizeof(int)));
    CHECK(cudaStreamCreate(&a));
    CHECK(cudaStreamCreate(&b));
    *value = 0;
    step<<<1, 1, 0, a>>>(value, 1);
    step<<<1, 1>>>(value, 2);
    step<<<1, 1, 0, b>>>(value, 3);
    CHECK(cudaMemsetAsync(other, 0, sizeof(int), a));
    CHECK(cudaMemcpy(&h, other, sizeof h, cudaMemcpyDeviceToHost));
    printf("%d\n", *value);

    step<<<1, 1, 0, a>>>(value, 4);
    CHECK(cudaMemcpyAsync(&h, other, sizeof h, cudaMemcpyDeviceToHost, a));
    printf("%d\n", *value);

    step<<<1, 1, 0, cudaStreamPerThread>>>(value, 5);
    step<<<1, 1>>>(value, 6);
    CHECK(cudaStreamAddCallback(b, append, value, 0));
    step<<<1, 1, 0, b>>>(value, 8);
    CHECK(cudaStreamDestroy(b));
    CHECK(cudaFree(other));
    printf("%d\n", *value);
    return 0;
}
