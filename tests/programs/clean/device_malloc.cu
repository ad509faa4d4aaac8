// One kernel builds a list for each thread on the device's heap; the next sums and frees them.
#include "../check.h"

struct Link {
    int value;
    Link *next;
};

__global__ void build(Link **heads)
{
    Link *head = NULL;
    for (int i = 0; i <= threadIdx.x % 5; i++) {
        Link *link = i % 2 ? new Link : (Link *)malloc(sizeof(Link));
        *link = Link{(int)threadIdx.x + i, head};
        head = link;
    }
    heads[threadIdx.x] = head;
}

__global__ void consume(Link **heads, int *sum)
{
    int i = threadIdx.x % 5;
    for (Link *link = heads[threadIdx.x], *next; link; link = next, i--) {
        atomicAdd(sum, link->value);
        next = link->next;
        if (i % 2)
            delete link;
        else
            free(link);
    }
    if (threadIdx.x == 0)
        printf("too much gives %s\n", malloc(1 << 30) ? "memory" : "null");
}

int main()
{
    Link **heads;
    int *sum;
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    CHECK(cudaMalloc(&heads, 40 * sizeof *heads));
    CHECK(cudaMallocManaged(&sum, sizeof *sum));
    *sum = 0;
    build<<<1, 40>>>(heads);
    consume<<<1, 40>>>(heads, sum);
    CHECK(cudaDeviceSynchronize());
    printf("%d\n", *sum);
    return 0;
}
