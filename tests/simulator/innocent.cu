// Correct kernels that look like mistakes. None may be accused, and each must give its sum.
#include "harness.cuh"

KERNEL(carry_read_by_one)
{
    __shared__ int carry;
    if (T == 0)
        carry = 5;
    for (int round = 0; round < 3; round++) {
        int v = a.in[T];
        if (T == 0)
            v += carry;
        a.zeros[T] += v;
        if (T == 0)
            carry = v;
    }
}

KERNEL(garbage_loaded_and_dropped)
{
    __shared__ int tile[64];
    if (T < 40)
        tile[T] = T;
    __syncthreads();
    int v = tile[63 - T] * 3 + 1;
    if (T >= 24)
        a.zeros[T] = v;
}

KERNEL(garbage_in_other_bits_of_each_lane)
{
    unsigned v = (unsigned)a.fresh[T] << T | ((1u << T) - 1);
    int odd_lanes = __popc(__ballot_sync(FULL, T % 2));
    a.zeros[T] = __popc(v & ((1u << a.in[T]) - 1)) + odd_lanes;
}

struct Padded {
    char tag;
    double value;
    short count;
};

KERNEL(padding_is_copied)
{
    __shared__ Padded staged[32];
    staged[T].tag = 1;
    staged[T].value = T;
    staged[T].count = 2;
    __syncthreads();
    Padded *out = (Padded *)a.fresh;
    out[T] = staged[31 - T];
    a.zeros[T] = out[T].tag + (int)out[T].value + out[T].count;
}

KERNEL(bit_fields)
{
    struct Flags {
        unsigned low : 3, high : 4;
    } flags[2];
    flags[T % 2].high = 9;
    a.zeros[T] = flags[T % 2].high;
}

KERNEL(set_on_both_paths)
{
    int v;
    bool have = a.in[T] % 2;
    if (have)
        v = a.in[T + 1];
    __syncthreads();
    if (have && v > 4)
        a.zeros[T] = 1;
}

KERNEL(flag_set_by_many)
{
    __shared__ int any;
    if (T == 0)
        any = 0;
    __syncthreads();
    if (T % 3)
        any = 1;
    __syncthreads();
    if (any)
        a.zeros[0] = 7;
}

KERNEL(cas_seeded_by_a_read)
{
    int old = a.zeros[0], assumed;
    do {
        assumed = old;
        old = atomicCAS(a.zeros, assumed, assumed + 2);
    } while (old != assumed);
}

KERNEL(check_then_set)
{
    int node = a.in[I] % 10;
    if (a.zeros[node] == 0)
        a.zeros[node] = 3;
}

KERNEL(last_block_adds_up)
{
    __shared__ bool is_last;
    a.fresh[I] = 1;
    __threadfence();
    __syncthreads();
    if (T == 0)
        is_last = atomicAdd(&a.zeros[0], 1) == gridDim.x - 1;
    __syncthreads();
    for (int i = T; is_last && i < gridDim.x * blockDim.x; i += blockDim.x)
        a.zeros[1 + T] += a.fresh[i];
}

KERNEL(lock_taken_in_a_branch)
{
    for (bool done = false; !done;) {
        if (atomicExch(&a.zeros[0], 1) == 0) {
            __threadfence();
            a.zeros[1]++;
            __threadfence();
            atomicExch(&a.zeros[0], 0);
            done = true;
        }
    }
}

KERNEL(waits_for_a_later_block)
{
    volatile int *ready = a.zeros;
    if (T == 0 && blockIdx.x + 1 < gridDim.x)
        while (!ready[blockIdx.x + 1]) {
        }
    __syncthreads();
    a.zeros[100 + I] = 1 + (blockIdx.x + 1 < gridDim.x ? a.zeros[100 + I + blockDim.x] : 0);
    __syncthreads();
    if (T == 0) {
        __threadfence();
        ready[blockIdx.x] = 1;
    }
}

KERNEL(warp_reduction_with_syncwarp)
{
    __shared__ int s[64];
    s[T] = T;
    __syncthreads();
    if (T < 32) {
        for (int gap = 32; gap; gap /= 2) {
            int v = s[T] + s[T + gap];
            __syncwarp();
            s[T] = v;
            __syncwarp();
        }
    }
    if (T == 0)
        a.zeros[0] = s[0];
}

KERNEL(halves_sync_apart)
{
    __shared__ int s[32];
    s[T] = T;
    __syncwarp(T < 16 ? 0xffff : 0xffff0000);
    a.zeros[T] = s[T ^ 15];
}

KERNEL(shuffles_meet_across_branches)
{
    if (T % 2)
        a.zeros[T] = __shfl_xor_sync(FULL, 10, 1);
    else
        a.zeros[T + 32] = 2 * __shfl_xor_sync(FULL, 1, 1);
}

KERNEL(absent_lanes_are_ignored)
{
    int v = 1;
    for (int gap = 16; gap; gap /= 2) {
        int other = __shfl_down_sync(FULL, v, gap);
        if (T + gap < blockDim.x)
            v += other;
    }
    if (T == 0)
        a.zeros[0] = v;
}

KERNEL(returns_early_with_a_store)
{
    __shared__ int s[64];
    if (T >= 40) {
        a.zeros[T] = 1;
        return;
    }
    s[T] = 2;
    __syncthreads();
    a.zeros[T] = s[39 - T];
}

KERNEL(reconverges_after_a_return)
{
    if (a.in[T] % 2) {
        if (a.in[T] > 15)
            return;
        a.fresh[T] = 1;
    }
    a.zeros[T] = __popc(__ballot_sync(FULL, 1));
}

KERNEL(neighbouring_bytes)
{
    __shared__ unsigned char bytes[64];
    bytes[T] = 1;
    bytes[T]++;
    __syncthreads();
    ((unsigned char *)a.zeros)[T] = T % 4 ? 0 : bytes[63 - T];
}

__device__ int sum_down(int n)
{
    int own[3] = {n, 1, 2};
    return n ? sum_down(n - 1) + own[n % 3] : 0;
}

KERNEL(recursion_with_arrays)
{
    a.zeros[T] = sum_down(a.in[T] % 7);
}

struct Pair {
    char first;
    long long second;
};

__device__ __noinline__ Pair twice(Pair p)
{
    return {char(p.first * 2), p.second * 2};
}

__device__ __noinline__ Pair swapped(Pair p)
{
    return {char(p.second), p.first};
}

__device__ Pair (*const steps[])(Pair) = {twice, swapped};

KERNEL(pointers_to_functions)
{
    Pair p = steps[a.in[T] % 2]({1, 10});
    a.zeros[T] = p.first * 100 + (int)p.second;
}

KERNEL(long_loop_with_a_constant_inner_one)
{
    unsigned v = 0;
    for (int outer = 0; outer < a.in[5]; outer++)
#pragma unroll 1
        for (int inner = 0; inner < a.in[4096]; inner++)
            v += inner & 1;
    a.zeros[T] = v;
}

KERNEL(producer_and_consumer_warps)
{
    __shared__ int box[32];
    for (int round = 0; round < 3; round++) {
        if (T < 32) {
            box[T] = round;
            asm volatile("bar.arrive 1, 64;" ::: "memory");
            asm volatile("bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            a.zeros[T] += box[63 - T];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
}

KERNEL(many_blocks_in_place)
{
    for (int round = 0; round < 40; round++)
        a.zeros[I] += a.in[I] % 2;
}

KERNEL(barrier_on_some_passes_then_early_return)
{
    for (int pass = 1; pass < a.in[9]; pass++) {
        if (pass % 3 == 0)
            __syncthreads();
        if (T >= 64 - pass * 4)
            return;
        a.zeros[T]++;
    }
}

// Rows shared by half a warp, columns by neighbours, and some lanes idle.
KERNEL(unrolled_dot_product)
{
    __shared__ float left[4][16], right[16][16];
    left[T / 16][T % 16] = T;
    for (int i = T; i < 256; i += 64)
        right[i / 16][i % 16] = i % 5;
    __syncthreads();
    float sum = 1;
    if (T % 7)
        for (int k = 0; k < 16; k++)
            sum += left[T / 16][k] * right[k][T % 16];
    a.zeros[T] = sum;
}

KERNEL(unrolled_tree)
{
    __shared__ int sums[256];
    sums[T] = a.in[I];
    __syncthreads();
#pragma unroll
    for (int half = 128; half > 0; half /= 2) {
        if (T < half)
            sums[T] += sums[T + half];
        __syncthreads();
    }
    a.zeros[I] = T == 255 ? sums[0] : 0;
}

KERNEL(store_and_return_before_a_shuffle)
{
    if (T >= a.in[20]) {
        a.zeros[T] = 1;
        return;
    }
    a.zeros[T] = __shfl_sync(FULL, a.in[T + 2], 0);
}

struct Tally {
    int count;
    __device__ ~Tally()
    {
        count = 0;
    }
};

KERNEL(returns_early_past_a_destructor)
{
    Tally tally = {1};
    if (T >= 40)
        return;
    __syncthreads();
    a.zeros[T] = tally.count;
}

KERNEL(returns_from_inside_a_loop_of_barriers)
{
    for (int half = blockDim.x / 2; half; half /= 2) {
        if (T >= half) {
            if (T % 2)
                a.zeros[T] = 1;
            return;
        }
        __syncthreads();
    }
}

KERNEL(returns_after_an_even_loop_of_barriers)
{
    for (int i = 0; i < a.in[2]; i++)
        __syncthreads();
    if (a.in[0])
        __syncthreads();
    if (T >= 10)
        return;
    __syncthreads();
    a.zeros[T] = 1;
}

KERNEL(low_lanes_vote_and_the_rest_just_end)
{
    int own[2] = {0, 0};
    if (T < 8)
        own[0] = __popc(__ballot_sync(FULL, 1));
    own[1] = own[a.in[0]];
    if (T == 0)
        a.zeros[0] = own[1];
}

__device__ const int &larger(const int &x, const int &y)
{
    int scratch[2] = {x, y};
    return scratch[0] > scratch[1] ? x : y;
}

KERNEL(references_outlive_the_callee)
{
    for (int i = 0; i < a.in[3]; i++)
        a.zeros[T] += larger(i, 1);
}

KERNEL(dynamic_memory_under_several_names)
{
    extern __shared__ int words[];
    extern __shared__ int4 quads[];
    extern __shared__ float reals[];
    for (int round = 0; round < 2; round++) {
        if (T < 8)
            quads[T] = {1, 1, 1, 1};
        reals[32 + T] = 2;
        __syncthreads();
        words[T] += reals[63 - T];
        __syncthreads();
        a.zeros[T] += words[31 - T];
        __syncthreads();
    }
    reals[T] = 1;
    __syncthreads();
    a.zeros[T] += reals[31 - T];
}

__device__ int count_down(int n, int total)
{
    return n ? count_down(n - 1, total + 1) : total;
}

KERNEL(shallow_recursion)
{
    a.zeros[T] = count_down(a.in[6], 0);
}

KERNEL(asm_updates_its_operand)
{
    int sum = 1;
    asm("add.s32 %0, %0, %1;" : "+r"(sum) : "r"(a.in[T]));
    a.zeros[T] = sum;
}

KERNEL(long_loop_counted_in_memory)
{
    while (++a.zeros[a.in[T]] < 600000)
        a.fresh[T] = 0;
}

KERNEL(waits_while_another_block_counts)
{
    if (blockIdx.x == 0)
        while (*(volatile int *)a.zeros < 20000) {
        }
    else
        for (int i = 0; i <= 20000; i++)
            atomicMax(a.zeros, i < 20000 ? 0 : i);
}

KERNEL(large_local_array)
{
    int counts[100000];
    counts[a.in[I]] = 1;
    counts[99999 - a.in[T]] = counts[a.in[I]];
    a.zeros[I] = counts[99999 - T];
}

__device__ __noinline__ int middle_of(int n)
{
    int *items = (int *)alloca(n * sizeof(int));
    for (int i = 0; i < n; i++)
        items[i] = i;
    return items[n / 2];
}

KERNEL(alloca_is_given_back)
{
    int *own = (int *)alloca(a.in[8] * sizeof(int));
    own[a.in[T] % 8] = 1;
    for (int i = 0; i < a.in[50]; i++)
        a.zeros[T] += middle_of(2 * T + 1);
    a.zeros[T] += own[T % 8];
}

MAIN(CASE(alloca_is_given_back, 1, 32, 50 * 496 + 32),
     CASE(returns_early_past_a_destructor, 1, 64, 40),
     CASE(returns_from_inside_a_loop_of_barriers, 1, 64, 32),
     CASE(returns_after_an_even_loop_of_barriers, 1, 64, 10),
     CASE(low_lanes_vote_and_the_rest_just_end, 1, 32, 8),
     CASE(references_outlive_the_callee, 1, 32, 128),
     CASE(dynamic_memory_under_several_names, 1, 32, 224), CASE(shallow_recursion, 1, 32, 192),
     CASE(asm_updates_its_operand, 1, 32, 528), CASE(long_loop_counted_in_memory, 1, 1, 600000),
     CASE(waits_while_another_block_counts, 2, 1, 20000), CASE(large_local_array, 64, 256, 16384),
     CASE(store_and_return_before_a_shuffle, 1, 32, 52),
     CASE(barrier_on_some_passes_then_early_return, 1, 64, 368),
     CASE(unrolled_dot_product, 1, 64, 54479), CASE(unrolled_tree, 3, 256, 767 * 768 / 2),
     CASE(carry_read_by_one, 1, 64, 6063), CASE(garbage_loaded_and_dropped, 1, 64, 2380),
     CASE(garbage_in_other_bits_of_each_lane, 1, 32, 1008), CASE(padding_is_copied, 1, 32, 592),
     CASE(bit_fields, 1, 32, 288), CASE(set_on_both_paths, 1, 32, 14),
     CASE(flag_set_by_many, 3, 64, 7), CASE(cas_seeded_by_a_read, 3, 64, 384),
     CASE(check_then_set, 3, 64, 30), CASE(last_block_adds_up, 5, 64, 325),
     CASE(lock_taken_in_a_branch, 3, 64, 192), CASE(waits_for_a_later_block, 4, 64, 644),
     CASE(warp_reduction_with_syncwarp, 1, 64, 2016), CASE(halves_sync_apart, 1, 32, 496),
     CASE(shuffles_meet_across_branches, 1, 32, 336), CASE(absent_lanes_are_ignored, 1, 20, 20),
     CASE(returns_early_with_a_store, 1, 64, 104), CASE(reconverges_after_a_return, 1, 32, 576),
     CASE(neighbouring_bytes, 1, 64, 32), CASE(recursion_with_arrays, 1, 7, 41),
     CASE(pointers_to_functions, 1, 32, 19536),
     CASE(long_loop_with_a_constant_inner_one, 1, 1, 10240),
     CASE(producer_and_consumer_warps, 1, 64, 96), CASE(many_blocks_in_place, 256, 256, 1310720))
