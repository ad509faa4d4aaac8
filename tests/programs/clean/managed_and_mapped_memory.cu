// Host and device take turns on small managed objects and on mapped pinned memory.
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

static int failures = 0;
static void expect(bool ok, const char *what)
{
    if (!ok) {
        printf("MISMATCH: %s\n", what);
        failures++;
    }
}

const int N = 128;

struct Series {
    int count, step;
    int *values;
};

__managed__ int grandTotal = 1000;

__global__ void advance(Series *series, int *mirror)
{
    int t = threadIdx.x;
    if (t >= series->count)
        return;
    int v = series->values[t] += series->step;
    mirror[t] += v;
    atomicAdd(&grandTotal, v);
}

int main()
{
    Series *series;
    int *pinned, *mapped;
    CHECK(cudaMallocManaged(&series, sizeof(Series)));
    CHECK(cudaMallocManaged(&series->values, N * sizeof(int)));
    CHECK(cudaHostAlloc(&pinned, N * sizeof(int), cudaHostAllocMapped));
    CHECK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    series->count = N;
    for (int i = 0; i < N; i++) {
        series->values[i] = i;
        pinned[i] = 0;
    }
    for (int step : {5, 20}) {
        series->step = step;
        advance<<<1, N>>>(series, mapped);
        CHECK(cudaGetLastError());
        CHECK(cudaDeviceSynchronize());
        printf("step %d: value %d, mirror %d, total %d\n", step, series->values[N - 1],
               pinned[N - 1], grandTotal);
        grandTotal += 1;
    }
    for (int i = 0; i < N; i++)
        expect(series->values[i] == i + 25 && pinned[i] == 2 * i + 30, "element");
    expect(grandTotal == 1002 + N * (N - 1) + 30 * N, "total");
    CHECK(cudaFree(series->values));
    CHECK(cudaFree(series));
    CHECK(cudaFreeHost(pinned));
    return failures != 0;
}
