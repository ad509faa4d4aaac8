// One mistake each. "// KIND" marks the lines that may be named, "// warning KIND" those of a
// warning, and "-G KIND" a mistake that optimised code does not make. A comment that starts
// "// says:" holds a pattern that the finding must match.
#include <mma.h>

#include "harness.cuh"

KERNEL(accumulator_never_cleared)
{
    int sum;
    for (int i = 0; i < a.in[3]; i++)
        sum += a.in[i]; // uninitialized
    a.zeros[T] = sum;
}

KERNEL(local_array_overrun)
{
    int first[4] = {0}, second[4] = {0};
    first[a.in[4]] = 1; // out-of-bounds
    a.zeros[T] = first[T % 4] + second[T % 4];
}

KERNEL(local_array_never_cleared)
{
    int counts[8];
    for (int i = 0; i < a.in[20]; i++)
        counts[a.in[i] % 8]++; // uninitialized
    a.zeros[T] = counts[T % 8];
}

KERNEL(garbage_copied_out)
{
    __shared__ int tile[32];
    if (T < 31)
        tile[T] = T;
    __syncthreads();
    a.fresh[T] = tile[T]; // uninitialized
}

KERNEL(histogram_never_cleared)
{
    atomicAdd(&a.fresh[T % 4], 1); // uninitialized
}

KERNEL(garbage_decides_a_branch)
{
    int v = a.fresh[T]; // uninitialized
    for (int i = 0; i < v % 4; i++)
        atomicAdd(a.zeros, 1);
}

KERNEL(lanes_hold_different_garbage)
{
    volatile int *fresh = a.fresh;
    int dropped = fresh[T];
    int used = fresh[T + 32]; // uninitialized
    int v = (T % 3 == 0 ? dropped : T % 3 == 1 ? used : T) * 3 + T;
    if (a.in[T] % 3 != 0)
        a.zeros[T] = v;
}

KERNEL(overrun_into_the_next_tile)
{
    __shared__ int one[32], two[32];
    two[T] = one[T] = T;
    __syncthreads();
    a.zeros[T] = one[T + 1] + two[31 - T]; // out-of-bounds
}

KERNEL(index_below_zero)
{
    a.zeros[T] = a.in[T - 1]; // out-of-bounds
}

KERNEL(second_barrier_missing)
{
    __shared__ int tile[64];
    for (int round = 0; round < a.in[3]; round++) {
        tile[T] = round + T; // race
        __syncthreads();
        a.zeros[T] += tile[63 - T]; // race
    }
}

KERNEL(shared_counter)
{
    __shared__ int count;
    if (T == 0)
        count = 0;
    __syncthreads();
    count++; // race
    __syncthreads();
    a.zeros[T] = count;
}

KERNEL(scalar_read_before_the_barrier)
{
    __shared__ int scale;
    if (T == 0)
        scale = a.in[3]; // race
    a.zeros[T] = scale;  // race
}

KERNEL(cleared_while_others_add)
{
    __shared__ int total;
    if (T == 0)
        total = 0;        // race
    atomicAdd(&total, T); // race
    __syncthreads();
    a.zeros[T] = total;
}

KERNEL(blocks_share_an_output)
{
    a.zeros[T] = I; // race
}

KERNEL(first_and_last_block_collide)
{
    int v = 0;
    for (int i = 0; i < a.in[20]; i++)
        v += a.in[i] * I;
    a.zeros[I % (WORDS - 1)] = v; // race
}

KERNEL(stencil_in_place)
{
    int v = a.in[I + 1]; // race
    __syncthreads();
    a.in[I] = v; // race
}

KERNEL(maximum_without_an_atomic)
{
    if (a.in[I] > a.zeros[0]) // race
        a.zeros[0] = a.in[I]; // race
}

KERNEL(flag_without_a_fence)
{
    a.fresh[blockIdx.x] = 1; // race
    if (atomicAdd(a.zeros, 1) == gridDim.x - 1)
        a.zeros[1] = a.fresh[0]; // race
}

KERNEL(fence_for_the_block_alone)
{
    a.fresh[blockIdx.x] = 1; // race
    __threadfence_block();
    if (atomicAdd(a.zeros, 1) == gridDim.x - 1)
        a.zeros[1] = a.fresh[0]; // race
}

KERNEL(different_locks)
{
    int *lock = &a.zeros[8 + blockIdx.x];
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    a.zeros[0]++; // race
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL(barrier_skipped)
{
    __shared__ int s[64];
    int v = 0;
    if (T < 40) {
        s[T] = T;
        __syncthreads(); // barrier
        v = s[39 - T];
    }
    a.zeros[T] = v;
}

KERNEL(barrier_only_for_the_writers)
{
    __shared__ int s[32];
    if (T < 32) {
        s[T] = T;
        __syncthreads(); // barrier
    }
    a.zeros[T] = s[T % 32];
}

KERNEL(total_read_by_the_last_to_add)
{
    atomicAdd(a.zeros, 1); // race
    if (T == 63)
        a.zeros[1] = a.zeros[0]; // race
}

KERNEL(barrier_in_an_uneven_loop)
{
    for (int i = T; i < a.in[100]; i += 64) {
        a.zeros[i] = i;
        __syncthreads(); // barrier
    }
    __syncthreads();
    a.fresh[T] = 1;
}

KERNEL(shuffle_from_an_exited_lane)
{
    if (T >= 20)
        return;
    int v = a.in[T];
    for (int gap = 16; gap; gap /= 2)
        v += __shfl_down_sync(FULL, v, gap); // warp-mask
    if (T == 0)
        a.zeros[0] = v;
}

KERNEL(mask_names_lanes_at_a_barrier)
{
    int v = 0;
    if (T < 16)
        v = __ballot_sync(FULL, T % 2); // warp-mask
    __syncthreads();
    a.zeros[T] = v;
}

KERNEL(copy_read_before_its_wait)
{
    __shared__ int tile[32];
    unsigned to = __cvta_generic_to_shared(&tile[T]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(a.in + T) : "memory");
    asm volatile("cp.async.commit_group;" ::: "memory");
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    a.zeros[T] = tile[31 - T]; // race
}

KERNEL(pointer_as_a_shared_address)
{
    __shared__ int tile[32];
    asm volatile("st.shared.u32 [%0], 1;" ::"l"(&tile[T]) : "memory"); // invalid-pointer
}

KERNEL(step_of_zero)
{
    for (int i = T; i < 100; i += blockIdx.x) // hang
        for (int k = 0; k < blockDim.x / 10; k++)
            atomicAdd(&a.zeros[i], k);
}

KERNEL(tile_loop_never_advances)
{
    for (int i = 0; i < 100; i += blockIdx.x) { // hang
        a.zeros[T] += a.in[i];
        __syncthreads();
    }
}

KERNEL(waits_for_nobody)
{
    while (!*(volatile int *)a.zeros) { // hang
    }
}

__device__ int bottomless(int n)
{
    return n == -1 ? 0 : bottomless(n + 1) ^ bottomless(n + 2); // -G stack-overflow
}

KERNEL(endless_recursion)
{
    a.zeros[T] = bottomless(a.in[T]);
}

KERNEL(barrier_inside_the_tree)
{
    __shared__ int sums[64];
    sums[T] = a.in[T];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (T < half) {
            sums[T] += sums[T + half];
            __syncthreads(); // barrier
        }
    }
    if (T == 0)
        a.zeros[0] = sums[0];
}

KERNEL(whole_tile_reloaded_early)
{
    __shared__ int tile[64];
    int sum = 0;
    for (int start = 0; start < a.in[256]; start += 64) {
        tile[T] = a.in[start + T];
        __syncthreads();
        sum += tile[0] * 3 + tile[63]; // race
    }
    if (T < a.in[60])
        a.zeros[T] = sum;
}

KERNEL(dot_product_of_a_changing_tile)
{
    __shared__ float left[64], right[64];
    float sum = 0;
    right[T] = 1;
    for (int pass = 0; pass < a.in[3]; pass++) {
        left[T] = a.in[pass + T];
        __syncthreads();
        for (int k = 0; k < 8; k++)
            sum += left[T / 32 * 4 + k * 7] * right[T % 32 + k]; // race
    }
    a.zeros[T] = sum;
}

KERNEL(dot_product_one_too_long)
{
    __shared__ float left[64], right[64];
    float sum = 0;
    left[T] = right[T] = a.in[T];
    __syncthreads();
    for (int k = 0; k < 8; k++)
        sum += left[T / 32 + k] * right[T % 32 + 26 + k]; // out-of-bounds
    a.zeros[T] = sum;
}

KERNEL(one_warp_goes_round_a_barrier)
{
    if (T < 32)
        __syncthreads(); // barrier
    a.zeros[T] = a.in[T];
}

KERNEL(full_mask_in_a_branch)
{
    int v = a.in[T];
    if (T < 16)
        v = __shfl_sync(FULL, v, 0); // warp-mask
    a.zeros[T] = v;
}

KERNEL(ballot_in_an_uneven_loop)
{
    int count = 0;
    for (int i = T; i < a.in[50]; i += 32)
        count += __popc(__ballot_sync(FULL, a.in[i] % 2)); // warp-mask
    a.zeros[T] = count;
}

KERNEL(skips_a_barrier_and_stores_only_to_shared_memory)
{
    __shared__ int s[64];
    if (T < 32)
        __syncthreads(); // barrier
    s[T] = T;
    (void)s[0];
}

KERNEL(skips_a_barrier_and_only_prints)
{
    if (T < 32)
        __syncthreads(); // barrier
    if (T == 40)
        printf("here\n");
}

KERNEL(skips_a_barrier_beside_a_return)
{
    if (a.in[T] < 0)
        return;
    if (T < 40)
        __syncthreads(); // barrier
    a.zeros[T] = 1;
}

__device__ void meet_if_low(int t)
{
    if (t >= 32)
        return;
    __syncthreads(); // barrier
}

KERNEL(returns_only_from_a_helper)
{
    meet_if_low(T);
    atomicAdd(a.zeros, 1);
}

KERNEL(whole_body_under_a_condition)
{
    __shared__ int s[64];
    if (T < 40) {
        s[T] = T;
        __syncthreads(); // warning barrier
        a.zeros[T] = s[39 - T];
    }
}

KERNEL(barrier_in_a_last_uneven_loop)
{
    for (int i = T; i < a.in[100]; i += 64) {
        a.zeros[i] = i;
        __syncthreads(); // warning barrier
    }
}

KERNEL(vote_skipped_inside_a_loop)
{
    for (int i = T; i < a.in[64]; i += 32) {
        int count = 0;
        if (i < 48)
            count = __popc(__ballot_sync(FULL, a.in[i] % 2)); // warp-mask
        a.zeros[i] = count;
    }
}

KERNEL(others_leave_before_the_vote_begins)
{
    int v = 0;
    if (T >= 16)
        a.fresh[T] = 0;
    else if (a.in[T] >= 0)
        v = __any_sync(FULL, T); // warp-mask
    else
        return;
    a.zeros[T] = v;
}

__device__ int *squares(int n)
{
    int table[4];
    for (int i = 0; i < 4; i++)
        table[i] = n * i;
    int *start = table;
    return start;
}

KERNEL(returned_local_array)
{
    a.zeros[T] = squares(T)[a.in[2]]; // use-after-free
    // says: 'table', whose function has returned
}

struct View {
    int *items;
};

__device__ void attach(View *view)
{
    int storage[4] = {0};
    view->items = storage;
}

KERNEL(local_array_kept_in_a_struct)
{
    View view;
    attach(&view);
    view.items[a.in[1]] = T; // use-after-free
    a.zeros[T] = view.items[1];
}

__device__ int descend(int depth, int seed)
{
    int notes[16];
    for (int k = 0; k < 16; k++)
        notes[k] = seed + k * depth;
    int below = depth ? descend(depth - 1, seed + 1) : 0; // stack-overflow
    return (below + notes[below & 15]) % 1000;
}

KERNEL(recursion_past_the_stack_limit)
{
    a.zeros[T] = descend(a.in[40], T);
    // says: cudaLimitStackSize
}

KERNEL(asm_reads_its_output)
{
    int sum = 0;
    asm("add.s32 %0, %0, %1;" : "=r"(sum) : "r"(a.in[T])); // uninitialized
    a.zeros[T] = sum;
    // says: "\+r"
}

KERNEL(asm_sets_its_output_only_sometimes)
{
    int v = 7;
    asm("{ .reg .pred p; setp.lt.s32 p, %1, 9; @p mov.s32 %0, 1; }" // uninitialized
        : "=r"(v)
        : "r"(a.in[T]));
    a.zeros[T] = v; // uninitialized
}

using Tile = nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float>;

KERNEL(tile_off_a_32_byte_boundary)
{
    Tile tile;
    fill_fragment(tile, 0.f);
    float *start = (float *)a.zeros + 4;
    store_matrix_sync(start, tile, 16, nvcuda::wmma::mem_row_major); // warning misaligned
}

KERNEL(tile_for_each_thread)
{
    Tile tile;
    fill_fragment(tile, 0.f);
    float *start = (float *)a.zeros + T * 256;
    store_matrix_sync(start, tile, 16, nvcuda::wmma::mem_row_major); // warp-mask
}

KERNEL(two_dynamic_arrays)
{
    extern __shared__ int keys[];
    extern __shared__ float weights[];
    keys[T] = T;
    weights[T] = 0; // warning aliasing
    __syncthreads();
    a.fresh[T] = keys[31 - T] * weights[T];
}

KERNEL(product_overflows)
{
    int j = (T + 1000) * ((int)blockDim.x * 100000) / ((int)gridDim.x * 60000);
    a.zeros[T] = a.in[j]; // out-of-bounds
    // says: overflows an int
}

KERNEL(loaded_row_overflows)
{
    int row = a.in[40000 + T];
    a.zeros[T] = a.in[row * a.in[60000] + T]; // out-of-bounds
    // says: overflows an int
}

KERNEL(row_above_the_first)
{
    a.zeros[T] = a.in[(T - 1) * (int)blockDim.x]; // out-of-bounds
    // says: lower edge
}

KERNEL(heap_runs_out)
{
    int *list = new int[100000];
    list[1] = T; // invalid-pointer
    ((int **)a.fresh)[T] = list;
    // says: cudaLimitMallocHeapSize
}

KERNEL(more_waiting_blocks_than_fit)
{
    atomicAdd(a.zeros, 1);
    while (*(volatile int *)a.zeros < gridDim.x) { // hang
    }
    // says: of the 9000 blocks fit
}

KERNEL(counts_while_it_waits)
{
    unsigned spins = 0;
    while (!*(volatile int *)a.zeros) // hang
        spins++;
    a.fresh[T] = spins;
}

KERNEL(both_sides_wait)
{
    volatile int *flags = a.zeros;
    if (T % 2) {
        while (!flags[0]) { // hang
        }
        flags[1] = 1;
    } else {
        while (flags[1] != 1) { // hang
        }
        atomicAdd(a.zeros, 2);
    }
}

KERNEL(short_counter_wraps)
{
    for (unsigned short i = 0; i < blockDim.x * 4096; i++) // hang
        atomicAdd(a.zeros, i);
}

KERNEL(search_never_narrows)
{
    int low = 0, high = 1;
    while (low < high) { // hang
        int middle = (low + high) / 2;
        a.zeros[I] = middle;
        if (a.in[middle] < 5)
            low = middle;
        else
            high = middle;
    }
}

KERNEL(flag_never_cleared_between_barriers)
{
    __shared__ int changed;
    do {
        __syncthreads();
        if (T == 0)
            changed = a.in[1];
        __syncthreads();
    } while (changed); // hang
}

KERNEL(alloca_in_elements)
{
    int *own = (int *)alloca(a.in[16]);
    own[a.in[T] % 16] = 1; // out-of-bounds
    if (T < 4)
        a.zeros[T] = own[T];
}

KERNEL(alloca_past_the_stack_limit)
{
    int *own = (int *)alloca(a.in[4000]); // stack-overflow
    own[a.in[T]] = 1;
    a.zeros[T] = own[T];
}

__device__ __noinline__ int *scratch_of(int count)
{
    int *volatile own = (int *)alloca(count * sizeof(int));
    *own = count;
    return own;
}

KERNEL(alloca_outlives_its_function)
{
    a.zeros[T] = *scratch_of(a.in[4]); // use-after-free
}

MAIN(CASE(alloca_outlives_its_function, 1, 32, 0), CASE(alloca_in_elements, 1, 32, 0),
     CASE(alloca_past_the_stack_limit, 1, 32, 0),
     CASE(skips_a_barrier_and_stores_only_to_shared_memory, 1, 64, 0),
     CASE(skips_a_barrier_and_only_prints, 1, 64, 0),
     CASE(skips_a_barrier_beside_a_return, 1, 64, 0), CASE(returns_only_from_a_helper, 1, 64, 0),
     CASE(whole_body_under_a_condition, 1, 64, 780),
     CASE(barrier_in_a_last_uneven_loop, 1, 64, 4950), CASE(vote_skipped_inside_a_loop, 1, 32, 0),
     CASE(others_leave_before_the_vote_begins, 1, 32, 0), CASE(returned_local_array, 1, 32, 0),
     CASE(local_array_kept_in_a_struct, 1, 32, 0), CASE(recursion_past_the_stack_limit, 1, 4, 0),
     CASE(asm_reads_its_output, 1, 32, 0), CASE(asm_sets_its_output_only_sometimes, 1, 32, 0),
     CASE(tile_off_a_32_byte_boundary, 1, 32, 0), CASE(tile_for_each_thread, 1, 32, 0),
     CASE(two_dynamic_arrays, 1, 32, 0), CASE(product_overflows, 1, 32, 0),
     CASE(loaded_row_overflows, 1, 32, 0), CASE(row_above_the_first, 1, 32, 0),
     CASE(heap_runs_out, 1, 32, 0), CASE(more_waiting_blocks_than_fit, 9000, 1, 0),
     CASE(counts_while_it_waits, 2, 64, 0), CASE(both_sides_wait, 1, 32, 0),
     CASE(short_counter_wraps, 1, 32, 0), CASE(search_never_narrows, 8, 64, 0),
     CASE(flag_never_cleared_between_barriers, 2, 64, 0),
     CASE(one_warp_goes_round_a_barrier, 1, 64, 0), CASE(full_mask_in_a_branch, 1, 32, 0),
     CASE(ballot_in_an_uneven_loop, 1, 32, 0), CASE(dot_product_of_a_changing_tile, 1, 64, 0),
     CASE(dot_product_one_too_long, 1, 64, 0), CASE(barrier_inside_the_tree, 1, 64, 0),
     CASE(whole_tile_reloaded_early, 1, 64, 0), CASE(barrier_only_for_the_writers, 1, 64, 0),
     CASE(total_read_by_the_last_to_add, 1, 64, 0), CASE(accumulator_never_cleared, 1, 32, 0),
     CASE(local_array_overrun, 1, 32, 0), CASE(local_array_never_cleared, 1, 32, 0),
     CASE(garbage_copied_out, 1, 32, 0), CASE(histogram_never_cleared, 1, 32, 0),
     CASE(garbage_decides_a_branch, 1, 32, 0), CASE(overrun_into_the_next_tile, 1, 32, 0),
     CASE(lanes_hold_different_garbage, 1, 32, 0), CASE(index_below_zero, 1, 32, 0),
     CASE(second_barrier_missing, 1, 64, 0), CASE(shared_counter, 1, 32, 0),
     CASE(scalar_read_before_the_barrier, 1, 64, 0), CASE(cleared_while_others_add, 1, 64, 0),
     CASE(blocks_share_an_output, 2, 32, 0), CASE(first_and_last_block_collide, 256, 256, 0),
     CASE(stencil_in_place, 2, 32, 0), CASE(maximum_without_an_atomic, 2, 32, 0),
     CASE(flag_without_a_fence, 3, 1, 0), CASE(fence_for_the_block_alone, 3, 1, 0),
     CASE(different_locks, 2, 1, 0), CASE(barrier_skipped, 1, 64, 0),
     CASE(barrier_in_an_uneven_loop, 1, 64, 0), CASE(shuffle_from_an_exited_lane, 1, 32, 0),
     CASE(mask_names_lanes_at_a_barrier, 1, 32, 0), CASE(copy_read_before_its_wait, 1, 32, 0),
     CASE(pointer_as_a_shared_address, 1, 32, 0), CASE(step_of_zero, 1, 32, 0),
     CASE(tile_loop_never_advances, 1, 64, 0), CASE(waits_for_nobody, 2, 64, 0),
     CASE(endless_recursion, 1, 32, 0))
