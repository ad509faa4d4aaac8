// Correct locks, flags, barriers and pipelines. None may be accused, and each must give its sum.
#include <new> // CUDA 12.0's barrier needs it first

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>

// After the libraries, which have their own T.
#include "harness.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
#define WORD cuda::aligned_size_t<4>(4)
using DeviceFlag = cuda::atomic_ref<int, cuda::thread_scope_device>;

KERNEL(block_atomics_within_their_blocks)
{
    atomicAdd_block(&a.zeros[blockIdx.x], 1);
    __syncthreads();
    if (T == 0)
        atomicAdd(&a.zeros[100], a.zeros[blockIdx.x]);
}

KERNEL(a_lock_for_each_bucket)
{
    int bucket = a.in[I] * 7 % 13;
    for (bool done = false; !done;) {
        if (atomicCAS(&a.zeros[bucket], 0, 1) == 0) {
            __threadfence();
            a.zeros[100 + bucket]++;
            __threadfence();
            *(volatile int *)&a.zeros[bucket] = 0;
            done = true;
        }
    }
}

KERNEL(ticket_lock_for_a_whole_block)
{
    if (T == 0) {
        int ticket = atomicAdd(&a.zeros[0], 1);
        while (*(volatile int *)&a.zeros[1] != ticket) {
        }
        __threadfence();
    }
    __syncthreads();
    a.zeros[100 + (T + blockIdx.x) % 64]++;
    __syncthreads();
    if (T == 0) {
        __threadfence();
        atomicAdd(&a.zeros[1], 1);
    }
}

KERNEL(lock_of_acquire_and_release)
{
    DeviceFlag lock(a.zeros[0]);
    while (lock.exchange(1, cuda::memory_order_acquire)) {
    }
    a.zeros[1]++;
    lock.store(0, cuda::memory_order_release);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

KERNEL(semaphore_as_a_lock)
{
    semaphore.acquire();
    a.zeros[1]++;
    semaphore.release();
}

KERNEL(last_warp_learns_by_a_shuffle)
{
    a.fresh[I] = 1;
    __threadfence();
    __syncwarp();
    int ticket = T == 0 ? atomicAdd(a.zeros, 1) : 0;
    if (__shfl_sync(FULL, ticket, 0) != gridDim.x - 1)
        return;
    __threadfence();
    for (int i = T; i < gridDim.x * 32; i += 32)
        a.zeros[1 + T] += a.fresh[i];
}

KERNEL(last_to_count_resets_the_counter)
{
    if (atomicAdd(a.zeros, 1) == gridDim.x * blockDim.x - 1)
        a.zeros[0] = 7;
}

KERNEL(last_block_reads_an_atomic_total)
{
    atomicAdd(&a.zeros[1], 1);
    __syncthreads();
    if (T == 0) {
        __threadfence();
        if (atomicInc((unsigned *)a.zeros, gridDim.x - 1) == gridDim.x - 1)
            a.zeros[2] = a.zeros[1];
    }
}

KERNEL(look_back_with_separate_flags)
{
    volatile int *status = a.zeros;
    int *own = a.fresh, *inclusive = a.fresh + 1000;
    int tile = blockIdx.x, before = 0;
    own[tile] = 2;
    __threadfence();
    status[tile] = 1;
    for (int other = tile - 1; other >= 0; other--) {
        int seen = status[other];
        while (!seen)
            seen = status[other];
        __threadfence();
        before += seen == 2 ? inclusive[other] : own[other];
        if (seen == 2)
            break;
    }
    inclusive[tile] = before + 2;
    __threadfence();
    status[tile] = 2;
    a.zeros[1000 + tile] = before;
}

KERNEL(look_back_with_packed_flags)
{
    volatile int *status = a.zeros;
    int tile = blockIdx.x, seen = tile ? status[tile - 1] : 1;
    while (!(seen & 1))
        seen = status[tile - 1];
    status[tile] = seen + 2;
}

KERNEL(chain_through_volatile_data)
{
    volatile int *sums = a.zeros + 100;
    while (blockIdx.x && atomicAdd(&a.zeros[blockIdx.x], 0) == 0) {
    }
    sums[blockIdx.x + 1] = sums[blockIdx.x] + 1;
    __threadfence();
    atomicAdd(&a.zeros[blockIdx.x + 1], 1);
}

KERNEL(sense_reversing_grid_barrier)
{
    volatile int *count = a.fresh, *generation = a.zeros;
    if (I == 0) {
        *count = 0;
        __threadfence();
        *generation = 1;
    }
    while (*generation == 0) {
    }
    __threadfence();
    for (int round = 0; round < 4; round++) {
        a.zeros[100 + (I + round * 70) % (gridDim.x * blockDim.x)]++;
        __syncthreads();
        if (T == 0) {
            int before = *generation;
            __threadfence();
            if (atomicAdd((int *)count, 1) == gridDim.x - 1) {
                *count = 0;
                __threadfence();
                *generation = before + 1;
            }
            while (*generation == before) {
            }
            __threadfence();
        }
        __syncthreads();
    }
}

KERNEL(flag_between_warps)
{
    __shared__ volatile int ready;
    __shared__ int box[32];
    if (T == 0)
        ready = 0;
    __syncthreads();
    if (T >= 32) {
        box[T - 32] = T;
        __syncwarp();
        __threadfence_block();
        if (T == 32)
            ready = 1;
    } else {
        while (!ready) {
        }
        __threadfence_block();
        a.zeros[T] = box[31 - T];
    }
}

KERNEL(peek_before_an_atomic_maximum)
{
    if (a.in[I] > *(volatile int *)a.zeros)
        atomicMax(a.zeros, a.in[I]);
}

KERNEL(ldg_of_the_other_half)
{
    a.zeros[I] = __ldg(&a.zeros[1000 + I]) + __ldg(&a.in[1]);
}

KERNEL(tiles_of_several_warps)
{
    __shared__ int tile[128];
    auto pair = cg::tiled_partition<64>(cg::this_thread_block());
    for (int round = 0; round < 3; round++) {
        tile[T] = round;
        pair.sync();
        int sum = cg::reduce(pair, tile[T ^ 63], cg::plus<int>());
        pair.sync();
        a.zeros[I] += sum;
    }
}

KERNEL(copy_by_a_group)
{
    __shared__ int tile[256];
    auto block = cg::this_thread_block();
    for (int round = 0; round < 3; round++) {
        cg::memcpy_async(block, tile, a.in + round, sizeof tile);
        cg::wait(block);
        a.zeros[T] += tile[255 - T];
        block.sync();
    }
}

KERNEL(copy_tied_to_a_barrier)
{
    __shared__ int tile[64];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (T == 0)
        init(&barrier, 64);
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        cuda::memcpy_async(tile + T, a.in + T, WORD, barrier);
        barrier.arrive_and_wait();
        a.zeros[T] += tile[63 - T];
        barrier.arrive_and_wait();
    }
}

KERNEL(block_pipeline)
{
    enum { STAGES = 3, ROUNDS = 8 };
    __shared__ int tiles[STAGES][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
    auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state);
    for (int round = 0, fetched = 0; round < ROUNDS; round++) {
        for (; fetched < ROUNDS && fetched < round + STAGES; fetched++) {
            pipe.producer_acquire();
            cuda::memcpy_async(&tiles[fetched % STAGES][T], a.in + fetched, WORD, pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        if (round % 2)
            __syncthreads();
        a.zeros[I] += tiles[round % STAGES][63 - T];
        pipe.consumer_release();
    }
}

KERNEL(producer_warp_and_consumer_warps)
{
    __shared__ int tiles[2][32];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, 32);
    for (int round = 0; round < 8; round++) {
        if (T < 32) {
            pipe.producer_acquire();
            cuda::memcpy_async(&tiles[round % 2][T], a.in + round, WORD, pipe);
            pipe.producer_commit();
        } else {
            pipe.consumer_wait();
            a.zeros[I] += tiles[round % 2][~T & 31];
            pipe.consumer_release();
        }
    }
}

MAIN(CASE(block_atomics_within_their_blocks, 3, 64, 384), CASE(a_lock_for_each_bucket, 5, 64, 320),
     CASE(ticket_lock_for_a_whole_block, 5, 64, 330), CASE(lock_of_acquire_and_release, 3, 40, 120),
     CASE(semaphore_as_a_lock, 3, 8, 24), CASE(last_warp_learns_by_a_shuffle, 5, 32, 165),
     CASE(last_to_count_resets_the_counter, 3, 64, 7),
     CASE(last_block_reads_an_atomic_total, 4, 64, 512),
     CASE(look_back_with_separate_flags, 20, 1, 420), CASE(look_back_with_packed_flags, 10, 1, 120),
     CASE(chain_through_volatile_data, 10, 1, 65), CASE(sense_reversing_grid_barrier, 4, 64, 1029),
     CASE(flag_between_warps, 1, 64, 1520), CASE(peek_before_an_atomic_maximum, 3, 64, 191),
     CASE(ldg_of_the_other_half, 3, 64, 192), CASE(tiles_of_several_warps, 2, 128, 49152),
     CASE(copy_by_a_group, 1, 64, 43104), CASE(copy_tied_to_a_barrier, 1, 64, 6048),
     CASE(block_pipeline, 2, 64, 3584), CASE(producer_warp_and_consumer_warps, 2, 96, 3584))
