// One breach of the memory model each, marked as cases.sh describes.
#include <new> // CUDA 12.0's barrier needs it first

#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

// After the libraries, which have their own T.
#include "harness.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init
#define WORD cuda::aligned_size_t<4>(4)
using DeviceFlag = cuda::atomic_ref<int, cuda::thread_scope_device>;

KERNEL(shuffle_as_a_fence)
{
    __shared__ int tile[32];
    tile[T] = T;
    int v = __shfl_down_sync(FULL, T, 1);
    a.zeros[T] = tile[31 - T] + v; // race: shuffles and votes
}

KERNEL(vote_as_a_fence)
{
    __shared__ int tile[32];
    tile[T] = T;
    if (__any_sync(FULL, T == 3))
        a.zeros[T] = tile[T ^ 1]; // race: shuffles and votes
}

KERNEL(block_atomic_across_blocks)
{
    atomicAdd_block(a.zeros, 1); // race: atomicAdd_block
}

KERNEL(block_atomic_beside_a_wide_one)
{
    if (blockIdx.x)
        atomicMax(a.zeros, I); // race: narrow scope
    else
        atomicMax_block(a.zeros, I); // race: narrow scope
}

KERNEL(block_scope_flag_across_blocks)
{
    cuda::atomic_ref<int, cuda::thread_scope_block> flag(a.zeros[0]);
    if (blockIdx.x == 0)
        flag.store(1, cuda::memory_order_release); // race: narrow scope
    else
        a.zeros[1] = flag.load(cuda::memory_order_acquire); // race: narrow scope
}

KERNEL(volatile_flag_not_acquired)
{
    volatile int *ready = a.zeros;
    if (blockIdx.x) {
        a.fresh[0] = 5;
        __threadfence();
        *ready = 1;
    } else {
        while (!*ready) {
        }
        a.zeros[1] = a.fresh[0]; // race: __threadfence() after
    }
}

KERNEL(relaxed_load_of_a_released_flag)
{
    if (blockIdx.x == 0) {
        a.fresh[0] = 5;
        DeviceFlag(a.zeros[0]).store(1, cuda::memory_order_release);
    } else {
        while (!DeviceFlag(a.zeros[0]).load(cuda::memory_order_relaxed)) {
        }
        a.zeros[1] = a.fresh[0]; // race: memory_order_acquire
    }
}

KERNEL(relaxed_store_of_an_acquired_flag)
{
    if (blockIdx.x == 0) {
        a.fresh[0] = 5;
        DeviceFlag(a.zeros[0]).store(1, cuda::memory_order_relaxed);
    } else {
        while (!DeviceFlag(a.zeros[0]).load(cuda::memory_order_acquire)) {
        }
        a.zeros[1] = a.fresh[0]; // race: __threadfence()
    }
}

KERNEL(acquired_for_the_block_alone)
{
    if (blockIdx.x == 0) {
        a.fresh[0] = 5;
        __threadfence();
        atomicExch(a.zeros, 1);
    } else {
        while (!atomicAdd(a.zeros, 0)) {
        }
        __threadfence_block();
        a.zeros[1] = a.fresh[0]; // race: __threadfence() after
    }
}

KERNEL(written_after_the_fence)
{
    __threadfence();
    a.fresh[blockIdx.x] = 1;
    if (atomicAdd(a.zeros, 1) == gridDim.x - 1)
        a.zeros[1] = a.fresh[0]; // race: before a __threadfence()
}

KERNEL(volatile_in_place_of_a_fence)
{
    volatile int *parts = a.fresh;
    parts[blockIdx.x] = 1;
    if (atomicAdd(a.zeros, 1) == gridDim.x - 1)
        a.zeros[1] = parts[0]; // race: before a __threadfence()
}

KERNEL(only_one_warp_fences)
{
    a.fresh[I] = 1;
    __shared__ bool is_last;
    if (T == 0) {
        __threadfence();
        is_last = atomicAdd(a.zeros, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last)
        a.zeros[1 + T] = a.fresh[T]; // race: before a __threadfence()
}

KERNEL(waits_for_the_wrong_flag)
{
    if (blockIdx.x < 100) {
        a.fresh[blockIdx.x] = 1;
        DeviceFlag(a.zeros[blockIdx.x]).store(1, cuda::memory_order_release);
        return;
    }
    for (int other = 1; other < 100; other++)
        while (!DeviceFlag(a.zeros[other]).load(cuda::memory_order_acquire)) {
        }
    a.zeros[200] = a.fresh[0]; // race: covers the other access
}

KERNEL(update_after_the_unlock)
{
    while (atomicCAS(a.zeros, 0, 1)) {
    }
    __threadfence();
    a.zeros[1]++;
    __threadfence();
    atomicExch(a.zeros, 0);
    a.zeros[2]++; // race: same lock
}

KERNEL(lock_not_acquired)
{
    while (atomicCAS(a.zeros, 0, 1)) {
    }
    a.zeros[1]++; // race: taking a lock
    __threadfence();
    atomicExch(a.zeros, 0);
}

KERNEL(one_lock_of_many)
{
    int *lock = &a.zeros[100 + blockIdx.x];
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    a.zeros[blockIdx.x % 99]++; // race: same lock
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL(grid_barrier_rereads_stale_data)
{
    int before = a.zeros[8 + (blockIdx.x ^ 1)];
    for (int round = 1; round <= 2; round++) {
        if (round == 2)
            a.zeros[8 + blockIdx.x] = before + 1;
        __threadfence();
        atomicAdd(a.zeros, 1);
        while (*(volatile int *)a.zeros < round * gridDim.x) {
        }
        __syncthreads();
    }
    a.fresh[blockIdx.x] = a.zeros[8 + (blockIdx.x ^ 1)]; // race: __threadfence() after
}

KERNEL(volatile_sum_cleared_late)
{
    __shared__ volatile int count;
    if (T == 0)
        count = 0; // race: after clearing it
    __threadfence_block();
    atomicAdd((int *)&count, 1); // race: after clearing it
    __syncthreads();
    a.zeros[T] = count;
}

KERNEL(volatile_sum_read_early)
{
    __shared__ volatile int count;
    if (T == 0)
        count = 0;
    __syncthreads();
    atomicAdd((int *)&count, 1);
    if (T == 0)
        a.zeros[0] = count; // race: before reading it
}

KERNEL(volatile_warp_tail)
{
    __shared__ int sums[64];
    sums[T] = a.in[T];
    __syncthreads();
    volatile int *tail = sums;
    for (int gap = 32; T < 32 && gap; gap /= 2)
        tail[T] += tail[T + gap]; // race: call __syncwarp()
    if (T == 0)
        a.zeros[0] = tail[0];
}

KERNEL(fence_as_a_barrier)
{
    __shared__ volatile int tile[64];
    tile[T] = T;
    __threadfence_block();
    a.zeros[T] = tile[63 - T]; // race: Put __syncthreads()
}

KERNEL(loop_steps_by_one_block)
{
    for (int i = I; i < a.in[1000]; i += blockDim.x)
        a.zeros[i] += a.in[i]; // race: blockDim.x * gridDim.x
}

KERNEL(loop_steps_by_the_block_count)
{
    for (int i = I; i < a.in[1000]; i += gridDim.x)
        a.zeros[i] = a.zeros[i] * 2 + 1; // race: blockDim.x * gridDim.x
}

KERNEL(ldg_of_what_was_just_written)
{
    a.zeros[T] = T;
    __syncthreads();
    a.fresh[T] = __ldg(&a.zeros[63 - T]); // aliasing: Drop them
}

KERNEL(ldg_of_its_own_write)
{
    a.zeros[T] = T;
    a.fresh[T] = __ldg(&a.zeros[a.in[T]]); // aliasing: Drop them
}

KERNEL(copy_read_before_its_barrier)
{
    __shared__ int tile[32];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (T == 0)
        init(&barrier, 32);
    __syncthreads();
    cuda::memcpy_async(tile + T, a.in + T, WORD, barrier);
    __syncthreads();
    a.fresh[T] = tile[T]; // race: tied to
    barrier.arrive_and_wait();
}

KERNEL(copy_overwritten_in_flight)
{
    __shared__ int tile[32];
    auto pipe = cuda::make_pipeline();
    cuda::memcpy_async(tile + T, a.in + T + 1, WORD, pipe);
    pipe.producer_commit();
    tile[T] = 0; // race: wait for their group
    pipe.consumer_wait();
    a.zeros[T] = tile[T];
}

KERNEL(pipeline_reads_the_next_stage)
{
    __shared__ int tiles[2][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state);
    for (int stage = 0; stage < 2; stage++) {
        pipe.producer_acquire();
        cuda::memcpy_async(&tiles[stage][T], a.in + T, WORD, pipe);
        pipe.producer_commit();
    }
    pipe.consumer_wait();
    a.zeros[T] = tiles[1][63 - T]; // race: consumer_wait
    pipe.consumer_release();
}

KERNEL(stage_released_before_it_is_read)
{
    __shared__ int tile[64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
    auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state);
    for (int round = 0; round < 2; round++) {
        pipe.producer_acquire();
        cuda::memcpy_async(tile + T, a.in + round, WORD, pipe); // race: barrier
        pipe.producer_commit();
        pipe.consumer_wait();
        pipe.consumer_release();
        a.zeros[T] += tile[63 - T]; // race: barrier
    }
}

KERNEL(parity_never_flips)
{
    __shared__ int tile[64];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (T == 0)
        init(&barrier, 64);
    __syncthreads();
    barrier.arrive_and_wait();
    tile[T] = T;
    if (T >= 32)
        (void)barrier.arrive();
    else
        barrier.wait_parity(false);
    if (T < 32)
        a.zeros[T] = tile[63 - T]; // race: parity
}

KERNEL(written_after_the_arrival)
{
    __shared__ int tile[64];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (T == 0)
        init(&barrier, 64);
    __syncthreads();
    auto token = barrier.arrive();
    tile[T] = T;
    barrier.wait(std::move(token));
    a.zeros[T] = tile[63 - T]; // race: arrive at the mbarrier after
}

KERNEL(too_few_arrive)
{
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (T == 0)
        init(&barrier, 128);
    __syncthreads();
    barrier.arrive_and_wait(); // hang: number of arrivals
}

MAIN(CASE(shuffle_as_a_fence, 1, 32, 0), CASE(vote_as_a_fence, 1, 32, 0),
     CASE(block_atomic_across_blocks, 2, 64, 0), CASE(block_atomic_beside_a_wide_one, 2, 64, 0),
     CASE(block_scope_flag_across_blocks, 2, 1, 0), CASE(volatile_flag_not_acquired, 2, 1, 0),
     CASE(relaxed_load_of_a_released_flag, 2, 1, 0),
     CASE(relaxed_store_of_an_acquired_flag, 2, 1, 0), CASE(acquired_for_the_block_alone, 2, 1, 0),
     CASE(written_after_the_fence, 3, 1, 0), CASE(volatile_in_place_of_a_fence, 3, 1, 0),
     CASE(only_one_warp_fences, 3, 64, 0), CASE(waits_for_the_wrong_flag, 101, 1, 0),
     CASE(update_after_the_unlock, 3, 1, 0), CASE(lock_not_acquired, 3, 1, 0),
     CASE(one_lock_of_many, 100, 1, 0), CASE(grid_barrier_rereads_stale_data, 2, 1, 0),
     CASE(volatile_sum_cleared_late, 1, 64, 0), CASE(volatile_sum_read_early, 1, 64, 0),
     CASE(volatile_warp_tail, 1, 64, 0), CASE(fence_as_a_barrier, 1, 64, 0),
     CASE(loop_steps_by_one_block, 4, 64, 0), CASE(loop_steps_by_the_block_count, 4, 64, 0),
     CASE(ldg_of_what_was_just_written, 1, 64, 0), CASE(ldg_of_its_own_write, 1, 32, 0),
     CASE(copy_read_before_its_barrier, 1, 32, 0), CASE(copy_overwritten_in_flight, 1, 32, 0),
     CASE(pipeline_reads_the_next_stage, 1, 64, 0),
     CASE(stage_released_before_it_is_read, 1, 64, 0), CASE(parity_never_flips, 1, 64, 0),
     CASE(written_after_the_arrival, 1, 64, 0), CASE(too_few_arrive, 1, 64, 0))
