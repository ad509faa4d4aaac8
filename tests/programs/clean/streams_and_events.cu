// Chunks move through three streams from pinned memory; a fourth stream joins them with events.
#include <cstdio>
#include <cstdlib>
#include <vector>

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

template <class T> static unsigned checksum(const std::vector<T> &v)
{
    const unsigned char *bytes = (const unsigned char *)v.data();
    unsigned hash = 2166136261u;
    for (size_t i = 0; i < v.size() * sizeof(T); i++)
        hash = (hash ^ bytes[i]) * 16777619u;
    return hash;
}

const int CHUNKS = 3, CHUNK = 512, N = CHUNKS * CHUNK;

__global__ void transform(int *data, int add)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = 3 * data[i] + add;
}

__global__ void total(const int *data, int *sum)
{
    atomicAdd(sum, data[blockIdx.x * blockDim.x + threadIdx.x]);
}

static void CUDART_CB markDone(void *flag)
{
    *(int *)flag = 1;
}

int main()
{
    int *host, *hostSum, *data, *sum, done = 0;
    CHECK(cudaMallocHost(&host, N * sizeof(int)));
    CHECK(cudaHostAlloc(&hostSum, sizeof(int), cudaHostAllocDefault));
    CHECK(cudaMalloc(&data, N * sizeof(int)));
    for (int i = 0; i < N; i++)
        host[i] = i % 100;

    cudaStream_t workers[CHUNKS], joiner;
    cudaEvent_t ready[CHUNKS], start, stop;
    CHECK(cudaStreamCreateWithFlags(&joiner, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventRecord(start, joiner));
    for (int c = 0; c < CHUNKS; c++) {
        CHECK(cudaStreamCreate(&workers[c]));
        CHECK(cudaEventCreateWithFlags(&ready[c], cudaEventDisableTiming));
        int *h = host + c * CHUNK, *d = data + c * CHUNK;
        CHECK(cudaMemcpyAsync(d, h, CHUNK * sizeof(int), cudaMemcpyHostToDevice, workers[c]));
        transform<<<CHUNK / 128, 128, 0, workers[c]>>>(d, c);
        CHECK(cudaEventRecord(ready[c], workers[c]));
        CHECK(cudaMemcpyAsync(h, d, CHUNK * sizeof(int), cudaMemcpyDeviceToHost, workers[c]));
        CHECK(cudaStreamWaitEvent(joiner, ready[c]));
    }
    CHECK(cudaMallocAsync(&sum, sizeof(int), joiner));
    CHECK(cudaMemsetAsync(sum, 0, sizeof(int), joiner));
    total<<<N / 128, 128, 0, joiner>>>(data, sum);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(hostSum, sum, sizeof(int), cudaMemcpyDeviceToHost, joiner));
    CHECK(cudaFreeAsync(sum, joiner));
    CHECK(cudaLaunchHostFunc(joiner, markDone, &done));
    CHECK(cudaEventRecord(stop, joiner));
    CHECK(cudaEventSynchronize(stop));
    CHECK(cudaEventQuery(stop));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    for (int c = 0; c < CHUNKS; c++) {
        CHECK(cudaStreamSynchronize(workers[c]));
        CHECK(cudaStreamDestroy(workers[c]));
        CHECK(cudaEventDestroy(ready[c]));
    }

    std::vector<int> got(host, host + N), want(N);
    int wantSum = 0;
    for (int i = 0; i < N; i++)
        wantSum += want[i] = 3 * (i % 100) + i / CHUNK;
    expect(got == want && *hostSum == wantSum, "results");
    expect(done == 1 && milliseconds >= 0, "callback and timing");
    printf("sum %d, callback %d, all %08x\n", *hostSum, done, checksum(got));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    CHECK(cudaStreamDestroy(joiner));
    CHECK(cudaFree(data));
    CHECK(cudaFreeHost(host));
    CHECK(cudaFreeHost(hostSum));
    return failures != 0;
}
