/* Every clock tells the same story. Each case prints figures for clocks.sh to hold to its bounds.
 */
#include <chrono>
#include <condition_variable>
#include <cooperative_groups.h>
#include <mutex>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { N = 1 << 20, WIDTH = 1024 };

static float *in, *out;

template <typename F> static double microseconds_of(F work)
{
    cudaEvent_t start, stop;
    float milliseconds;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    return 1000.0 * milliseconds;
}

#define SHOW(name, ...) printf("%s %.1f\n", name, microseconds_of([&] { __VA_ARGS__; }))

template <int PAD> __global__ void transpose(float *to, const float *from)
{
    __shared__ float tile[32][32 + PAD];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        tile[threadIdx.y + j][threadIdx.x] = from[(y + j) * WIDTH + x];
    __syncthreads();
    x = blockIdx.y * 32 + threadIdx.x;
    y = blockIdx.x * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        to[(y + j) * WIDTH + x] = tile[threadIdx.x][threadIdx.y + j]; // the column
}

__global__ void sum_by_atomics(float *total, const float *from)
{
    atomicAdd(total, from[blockIdx.x * blockDim.x + threadIdx.x]);
}

static void events(void)
{
    dim3 grid(WIDTH / 32, WIDTH / 32), block(32, 8);
    transpose<0><<<grid, block>>>(out, in);
    transpose<1><<<grid, block>>>(out, in);
    sum_by_atomics<<<1, 1>>>(out, in);
    SHOW("conflicts", transpose<0><<<grid, block>>>(out, in));
    SHOW("padded", transpose<1><<<grid, block>>>(out, in));
    SHOW("atomics", sum_by_atomics<<<N / 256, 256>>>(out, in));
}

__device__ unsigned long long global_timer()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void wait_cycles(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
}

__global__ void nap(long long *spans, int times)
{
    unsigned long long start = global_timer();
    for (int i = 0; i < times; i++)
        __nanosleep(100000);
    *spans = global_timer() - start;
}

__global__ void chain(long long *spans, float *result, int steps)
{
    float x = threadIdx.x;
    long long start = clock64();
    for (int i = 0; i < steps; i++)
        x = x * x + 0.25f;
    *result = x;
    *spans = clock64() - start;
}

static void in_kernels(void)
{
    long long *spans, span;
    cudaMalloc(&spans, sizeof span);
    SHOW("spin", wait_cycles<<<1, 32>>>(1980 * 1000));
    SHOW("nap", nap<<<1, 1>>>(spans, 30));
    cudaMemcpy(&span, spans, sizeof span, cudaMemcpyDeviceToHost);
    printf("nap-by-timer %.1f\n", span / 1000.0);
    SHOW("chain", chain<<<1, 1>>>(spans, out, 400000));
    cudaMemcpy(&span, spans, sizeof span, cudaMemcpyDeviceToHost);
    printf("chain-by-clock64 %.1f\n", span / 1980.0);
}

/* The kernel sleeps for 20 s, which takes the simulator no time. */
static void on_the_host(void)
{
    using namespace std::chrono;
    timeval day[2];
    timespec steady[2];
    gettimeofday(&day[0], NULL);
    clock_gettime(CLOCK_MONOTONIC, &steady[0]);
    clock_t ticks = clock();
    time_t began = time(NULL);
    auto point = high_resolution_clock::now();
    nap<<<1, 1>>>((long long *)out, 153000);
    printf("unwaited %.1f\n", duration<double>(high_resolution_clock::now() - point).count());
    cudaDeviceSynchronize();
    printf("chrono %.1f\n", duration<double>(high_resolution_clock::now() - point).count());
    printf("clock %.1f\n", (double)(clock() - ticks) / CLOCKS_PER_SEC);
    printf("time %.1f\n", difftime(time(NULL), began));
    clock_gettime(CLOCK_MONOTONIC, &steady[1]);
    gettimeofday(&day[1], NULL);
    printf("clock_gettime %ld\n", (long)(steady[1].tv_sec - steady[0].tv_sec));
    printf("gettimeofday %ld\n", (long)(day[1].tv_sec - day[0].tv_sec));

    std::mutex mutex;
    std::unique_lock<std::mutex> lock(mutex);
    point = high_resolution_clock::now();
    std::condition_variable().wait_for(lock, milliseconds(10));
    printf("deadline %.2f\n", duration<double>(high_resolution_clock::now() - point).count());
    SHOW("host-sleep", usleep(30000));
}

static void overlap(void)
{
    float *pinned, *pageable = new float[N](), *managed;
    cudaStream_t streams[2];
    cudaMallocHost(&pinned, N * sizeof(float));
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    SHOW("pageable", cudaMemcpy(in, pageable, N * sizeof(float), cudaMemcpyHostToDevice));
    SHOW("pinned", cudaMemcpy(in, pinned, N * sizeof(float), cudaMemcpyHostToDevice));
    for (int count = 1; count <= 2; count++) {
        SHOW(count == 1 ? "one-stream" : "two-streams",
             cudaMemcpyAsync(in, pinned, N * sizeof(float), cudaMemcpyHostToDevice, streams[0]),
             wait_cycles<<<1, 1, 0, streams[count - 1]>>>(1980 * 80));
    }
    cudaMallocManaged(&managed, N * sizeof(float));
    memset(managed, 0, N * sizeof(float));
    for (const char *name : {"migrating", "migrated"})
        SHOW(name, transpose<1><<<dim3(32, 32), dim3(32, 8)>>>(out, managed));
    delete[] pageable;
}

__device__ int *kept;

__global__ void keep(void)
{
    kept = (int *)malloc(sizeof(int));
}

__global__ void change_things(int *counts)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    counts[1 + grid.thread_rank()]++;
    atomicAdd(counts, 1);
    grid.sync();
    if (grid.thread_rank() == 0) {
        printf("printed 1\n");
        free(kept);
    }
}

/* A kernel is rehearsed before it runs, and none of that may show. */
static void no_trace(void)
{
    int *counts, sum = 0;
    cudaMallocManaged(&counts, 257 * sizeof(int));
    memset(counts, 0, 257 * sizeof(int));
    keep<<<1, 1>>>();
    void *arguments[] = {&counts};
    cudaLaunchCooperativeKernel((void *)change_things, 8, 32, arguments);
    cudaDeviceSynchronize();
    for (int i = 1; i <= 256; i++)
        sum += counts[i];
    printf("added %d\nstored %d\n", counts[0], sum);
}

int main(int, char **argv)
{
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"events", events},
                 {"in-kernels", in_kernels},
                 {"on-the-host", on_the_host},
                 {"overlap", overlap},
                 {"no-trace", no_trace}};
    cudaMalloc(&in, N * sizeof(float));
    cudaMalloc(&out, N * sizeof(float));
    cudaMemset(in, 0, N * sizeof(float));
    for (auto &one : cases)
        if (strcmp(one.name, argv[1]) == 0)
            one.run();
    return cudaDeviceSynchronize();
}
