/* Microbenchmarks of what surrounds kernels: launches, calls, copies and their overlap. */
#include "corpus.cuh"

#include <algorithm>
#include <chrono>
#include <stdlib.h>
#include <string.h>

namespace
{

__global__ void nothing()
{
}

__global__ void spin(float *out, int rounds)
{
    float x = threadIdx.x;
    for (int round = 0; round < rounds; round++)
        x = x * 0.5f + 1;
    out[thread_number()] = x;
}

__global__ void twice(float *data)
{
    data[thread_number()] *= 2;
}

/* By the host's clock, from an idle GPU. prepare is not timed. */
template <typename P, typename F> void time_on_host(const char *name, P prepare, F body)
{
    enum { RUNS = 5 };
    if (!is_wanted(name))
        return;
    double times[RUNS];
    for (double &time : times) {
        prepare();
        cudaDeviceSynchronize();
        auto began = std::chrono::steady_clock::now();
        body();
        time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began)
                   .count();
    }
    std::sort(times, times + RUNS);
    print_time(name, times[RUNS / 2]);
}
#define ON_HOST(name, ...) \
    time_on_host(          \
        name, [] {}, [&] { __VA_ARGS__; })
#define TIMES(count) for (int i = 0; i < (count); i++)

CASES(launches)
{
    TIME("probe-events/nothing-between", );
    TIME("probe-launch-1/empty", nothing<<<1, 1>>>());
    TIME("probe-launch-100/empty", TIMES(100) nothing<<<1, 1>>>());
    TIME("probe-launch-100/short", TIMES(100) spin<<<1, 32>>>(Z, 2000));
    TIME("probe-launch-1/short", spin<<<1, 32>>>(Z, 2000));
    ON_HOST("probe-host-launch-100/unwaited", TIMES(100) nothing<<<1, 1>>>());
    ON_HOST(
        "probe-host-launch-100/each-waited", TIMES(100) {
            nothing<<<1, 1>>>();
            cudaDeviceSynchronize();
        });
    ON_HOST("probe-host-wait-100/idle", TIMES(100) cudaDeviceSynchronize());
    void *memory;
    for (size_t bytes : {4 * K, 64 * M})
        ON_HOST(named("probe-host-allocate-%zu/and-free", bytes), cudaMalloc(&memory, bytes),
                cudaFree(memory));

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    TIMES(100) nothing<<<1, 1, 0, stream>>>();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    TIME("probe-launch-100/graph", cudaGraphLaunch(executable, stream));
}

CASES(copies)
{
    enum { MOST = 32 * M };
    char *pinned, *pageable = (char *)memset(malloc(MOST), 1, MOST), *device = (char *)Z;
    cudaMallocHost(&pinned, 2 * MOST);
    for (size_t bytes : {4, 64 * K, 1 * M, (int)MOST}) {
        for (char *host : {pinned, pageable}) {
            const char *kind = host == pinned ? "pinned" : "pageable";
            TIME(named("probe-upload-%zu/%s", bytes, kind),
                 cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
            TIME(named("probe-download-%zu/%s", bytes, kind),
                 cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
        }
    }
    for (size_t bytes : {4, 4 * M, 128 * M}) {
        TIME(named("probe-device-%zu/copy", bytes),
             cudaMemcpy(Z, X, bytes, cudaMemcpyDeviceToDevice));
        TIME(named("probe-device-%zu/fill", bytes), cudaMemset(Z, 0, bytes));
    }

    cudaStream_t streams[4];
    TIMES(4) cudaStreamCreate(&streams[i]);
    TIME("probe-two-copies/opposite-ways",
         cudaMemcpyAsync(device, pinned, MOST, cudaMemcpyHostToDevice, streams[0]),
         cudaMemcpyAsync(pinned + MOST, X, MOST, cudaMemcpyDeviceToHost, streams[1]));
    TIME("probe-two-copies/one-way", TIMES(2) cudaMemcpyAsync(device + i * MOST, pinned, MOST,
                                                              cudaMemcpyHostToDevice, streams[i]));
    for (int count : {1, 4}) {
        TIME(named("probe-small-kernels/%d-streams", count),
             TIMES(4) spin<<<8, 128, 0, streams[i % count]>>>(Z + i * M, 100000));
        TIME(named("probe-large-kernels/%d-streams", count),
             TIMES(4) spin<<<4096, 256, 0, streams[i % count]>>>(Z + i * M, 4000));
        TIME(
            named("probe-pipeline/%d-streams", count), TIMES(4) {
                size_t part = MOST / 4, at = i * part;
                cudaStream_t stream = streams[i % count];
                cudaMemcpyAsync(device + at, pinned + at, part, cudaMemcpyHostToDevice, stream);
                spin<<<part / 1024, 256, 0, stream>>>((float *)(device + at), 2000);
                cudaMemcpyAsync(pinned + at, device + at, part, cudaMemcpyDeviceToHost, stream);
            });
    }
    TIME("probe-mapped/in-place", twice<<<MOST / 1024, 256>>>((float *)pinned));
    free(pageable);
}

CASES(managed)
{
    enum { BYTES = 16 * M };
    float *data;
    cudaMallocManaged(&data, BYTES);
    auto run = [&] {
        twice<<<BYTES / 1024, 256>>>(data);
        cudaDeviceSynchronize();
    };
    time_on_host(
        "probe-managed/from-the-host", [&] { memset(data, 0, BYTES); }, run);
    time_on_host("probe-managed/already-there", run, run);
}

} // namespace
