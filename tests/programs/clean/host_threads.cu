// with: --default-stream per-thread
// Each host thread has a default stream, and a slice of one managed array, of its own.
#include "../check.h"
#include <pthread.h>

enum { WORKERS = 4, SLICE = 100 };

static int *data;

__global__ void add(int *slice, int amount)
{
    slice[threadIdx.x] += amount;
}

static void *work(void *number)
{
    int *slice = data + (size_t)number * SLICE;
    for (int round = 0; round < 5; round++) {
        add<<<1, SLICE>>>(slice, (size_t)number + 1);
        CHECK(cudaStreamSynchronize(0));
        slice[SLICE - 1] *= 2;
    }
    return NULL;
}

int main()
{
    pthread_t threads[WORKERS];
    CHECK(cudaMallocManaged(&data, WORKERS * SLICE * sizeof(int)));
    for (int i = 0; i < WORKERS * SLICE; i++)
        data[i] = 0;
    for (size_t i = 0; i < WORKERS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
        printf("%d %d\n", data[i * SLICE], data[i * SLICE + SLICE - 1]);
    }
    return 0;
}
