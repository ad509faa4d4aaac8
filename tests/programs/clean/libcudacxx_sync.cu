// Threads that order themselves with libcu++ and with groups larger than a warp.
#include "../check.h"
#include <new> // CUDA 12.0 forgets it

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>
#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
enum { THREADS = 128, N = 8 * THREADS };

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);
__device__ int message, is_posted;

__global__ void wide_tiles(const int *in, int *total)
{
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    int sum = cg::reduce(tile, in[blockIdx.x * THREADS + threadIdx.x], cg::plus<int>());
    if (tile.thread_rank() == 0)
        atomicAdd(total, sum);
}

__global__ void split_barrier(const int *in, int *total)
{
    __shared__ alignas(16) int tile[THREADS];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cg::this_thread_block();
    if (threadIdx.x == 0)
        init(&barrier, THREADS);
    block.sync();
    for (int i = 0; i < N; i += THREADS) {
        cuda::memcpy_async(block, tile, in + i, sizeof tile, barrier);
        barrier.arrive_and_wait();
        int value = tile[THREADS - 1 - threadIdx.x];
        auto token = barrier.arrive();
        atomicAdd(total, value);
        barrier.wait(std::move(token));
    }
}

__global__ void two_stages(const int *in, int *total)
{
    __shared__ alignas(16) int tiles[2][THREADS];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int used = 0, fetched = 0; used < N / THREADS; used++) {
        for (; fetched < N / THREADS && fetched < used + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tiles[fetched % 2], in + fetched * THREADS, sizeof *tiles,
                               pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        atomicAdd(total, tiles[used % 2][THREADS - 1 - threadIdx.x]);
        pipeline.consumer_release();
    }
}

__global__ void under_a_semaphore(const int *in, int *total)
{
    semaphore.acquire();
    *total += in[blockIdx.x * THREADS + threadIdx.x];
    semaphore.release();
}

__global__ void by_message(const int *in, int *total)
{
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(is_posted);
    if (threadIdx.x == 0 && blockIdx.x == 1) {
        message = in[N - 1];
        flag.store(1, cuda::memory_order_release);
    } else if (threadIdx.x == 0) {
        while (!flag.load(cuda::memory_order_acquire))
            continue;
        *total = message;
    }
}

#define SHOW(kernel, blocks)                \
    *total = 0;                             \
    kernel<<<blocks, THREADS>>>(in, total); \
    CHECK(cudaDeviceSynchronize());         \
    printf(#kernel " %d\n", *total)

int main()
{
    int *in, *total;
    CHECK(cudaMallocManaged(&in, N * sizeof *in));
    CHECK(cudaMallocManaged(&total, sizeof *total));
    for (int i = 0; i < N; i++)
        in[i] = i;
    SHOW(wide_tiles, N / THREADS);
    SHOW(split_barrier, 1);
    SHOW(two_stages, 1);
    SHOW(under_a_semaphore, 2);
    SHOW(by_message, 2);
    return 0;
}
