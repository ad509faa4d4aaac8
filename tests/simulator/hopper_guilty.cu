// One mistake each with Hopper's instructions, marked as cases.sh describes. Each kernel has a
// switch: run with "right" after its name, it is mended and must not be accused.
#include <cooperative_groups.h>
#include <stdio.h>
#include <string.h>

// After the libraries, whose names its macros would replace.
#include "hopper.cuh"

#define KERNEL(name, ...)                                                                     \
    __global__ void __VA_ARGS__ name(const __grid_constant__ CUtensorMap map, unsigned *data, \
                                     bool right)
#define PAIRS __cluster_dims__(2)
#define T threadIdx.x
#define CLUSTER cooperative_groups::this_cluster()
#define TILE()                                      \
    __shared__ __align__(1024) unsigned tile[1024]; \
    __shared__ uint64_t full, empty;                \
    if (T == 0) {                                   \
        barrier_init(&full, 1);                     \
        barrier_init(&empty, 128);                  \
    }                                               \
    __syncthreads()
#define FENCE() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")
#define MULTIPLY(d) \
    FENCE();        \
    PRODUCT(d)
#define PRODUCT(d)                                                                           \
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 "                        \
                 "{%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0; wgmma.commit_group.sync.aligned;" \
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                            \
                 : "l"(shared_address(tile) % (1 << 18) / 16 | 8 << 16 | 16ull << 32)        \
                 : "memory")
#define FINISH(d)                                                 \
    asm volatile("wgmma.wait_group.sync.aligned 0;"               \
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) \
                 :                                                \
                 : "memory")

__device__ void fetch(unsigned *tile, const CUtensorMap *map, uint64_t *full)
{
    barrier_expect(full, 4096);
    load_box(tile, map, 0, 0, full);
}

KERNEL(tile_read_before_its_barrier)
{
    TILE();
    if (T == 0)
        fetch(tile, &map, &full);
    __syncthreads();
    if (right)
        barrier_wait(&full, 0);
    data[2048 + T] = tile[T]; // race: Wait for the copy's mbarrier
}

KERNEL(first_wait_has_parity_one)
{
    TILE();
    if (T == 0)
        fetch(tile, &map, &full);
    barrier_wait(&full, !right); // hang: first phase has parity 0
    data[2048 + T] = tile[T];
}

KERNEL(stage_refilled_too_early)
{
    TILE();
    for (int round = 0; round < 2; round++) {
        if (T == 127) {
            if (round && right)
                barrier_wait(&empty, 0);
            barrier_expect(&full, 4096);
            load_box(tile, &map, 0, 0, &full); // race: barrier
        }
        barrier_wait(&full, round);
        data[2048 + T] += tile[T]; // race: mbarrier
        barrier_arrive(&empty);
    }
}

KERNEL(stage_released_before_the_product_ends)
{
    TILE();
    float d[4] = {};
    if (T == 0)
        fetch(tile, &map, &full);
    barrier_wait(&full, 0);
    MULTIPLY(d);
    if (right)
        FINISH(d);
    __syncthreads();
    if (T == 0) {
        barrier_expect(&full, 4096);
        load_box(tile, &map, 0, 0, &full); // race: wgmma.wait_group
    }
    FINISH(d);
    barrier_wait(&full, 1);
    data[2048 + T] = d[0];
}

KERNEL(expects_too_many_bytes)
{
    TILE();
    if (T == 0) {
        barrier_expect(&full, right ? 4096 : 8192); // hang: expect_tx must add up
        load_box(tile, &map, 0, 0, &full);
    }
    barrier_wait(&full, 0);
}

KERNEL(expects_elements_for_bytes)
{
    TILE();
    if (T == 0) {
        barrier_expect(&full, right ? 4096 : 1024); // hang: expect_tx must add up
        load_box(tile, &map, 0, 0, &full);
    }
    barrier_wait(&full, 0);
}

KERNEL(expects_one_copy_of_two)
{
    TILE();
    if (T == 0) {
        barrier_expect(&full, right ? 1024 : 512);
        load_bytes(tile, data, 512, &full);
        load_bytes(tile + 128, data, 512, &full);
    }
    barrier_wait(&full, 0);
    data[2048 + T] = tile[T] + tile[128 + T]; // race: bytes of every copy
}

KERNEL(no_proxy_fence_before_a_copy)
{
    TILE();
    tile[T] = T;
    if (right)
        fence_proxy();
    __syncthreads();
    if (T == 0) {
        store_bytes(data, tile, 512); // race: fence.proxy.async
        commit_bulk();
        wait_for_bulk();
    }
}

KERNEL(no_proxy_fence_before_a_product)
{
    TILE();
    float d[4] = {};
    for (int i = T; i < 1024; i += 128)
        tile[i] = 0;
    __syncthreads();
    if (right)
        fence_proxy();
    MULTIPLY(d); // race: fence.proxy.async
    FINISH(d);
    data[T] = d[0];
}

KERNEL(source_overwritten_in_flight)
{
    TILE();
    tile[T] = T;
    fence_proxy();
    __syncthreads();
    if (T == 0) {
        store_bytes(data, tile, 512);
        commit_bulk();
        if (right)
            wait_for_bulk();
    }
    __syncthreads();
    tile[T] = 0; // race: wait_group.read
    wait_for_bulk();
}

KERNEL(sums_used_before_the_wait)
{
    TILE();
    float d[4] = {};
    if (T == 0)
        fetch(tile, &map, &full);
    barrier_wait(&full, 0);
    MULTIPLY(d);
    if (right)
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    ((float *)data)[2048 + T] = d[1]; // -O race: wgmma.wait_group
}

KERNEL(no_fence_before_the_first_product)
{
    TILE();
    float d[4] = {};
    if (T == 0)
        fetch(tile, &map, &full);
    barrier_wait(&full, 0);
    if (right)
        FENCE();
    PRODUCT(d); // race: wgmma.fence
    FINISH(d);
    ((float *)data)[2048 + T] = d[1];
}

KERNEL(product_before_its_own_copies)
{
    __shared__ __align__(1024) unsigned tile[1024];
    float d[4] = {};
    for (int i = 4 * T; i < 1024; i += 512)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(tile + i)),
                     "l"(data + i)
                     : "memory");
    if (right)
        asm volatile("cp.async.wait_all;" ::: "memory");
    MULTIPLY(d); // race: cp.async
    FINISH(d);
}

KERNEL(half_a_warpgroup)
{
    TILE();
    float d[4] = {};
    if (T == 0)
        fetch(tile, &map, &full);
    barrier_wait(&full, 0);
    if (T < 64 && !right)
        return;
    MULTIPLY(d); // warp-mask: 0 to 127
    FINISH(d);
}

KERNEL(leaves_while_its_copy_reads)
{
    TILE();
    if (T == 0) {
        fetch(tile, &map, &full);
        barrier_wait(&full, 0);
        store_bytes(data + 2048, tile, 512); // use-after-free: wait_group.read
        commit_bulk();
        if (right)
            wait_for_bulk();
    }
}

KERNEL(box_off_its_boundary)
{
    TILE();
    if (T == 0) {
        barrier_expect(&full, 4096);
        load_box(tile, &map, right ? 4 : 1, 0, &full); // misaligned: first coordinate
    }
    barrier_wait(&full, 0);
}

KERNEL(neighbour_may_have_left, PAIRS)
{
    __shared__ unsigned own[128];
    own[T] = T;
    CLUSTER.sync();
    data[blockIdx.x * 128 + T] = CLUSTER.map_shared_rank(own, 1)[T]; // use-after-free: cluster.sync
    if (right)
        CLUSTER.sync();
}

KERNEL(block_barrier_for_a_cluster, PAIRS)
{
    __shared__ unsigned own[128];
    own[T] = T;
    __syncthreads();
    if (right)
        CLUSTER.sync();
    unsigned *other = CLUSTER.map_shared_rank(own, blockIdx.x ^ 1);
    data[blockIdx.x * 128 + T] = other[T]; // race: cluster.sync
    CLUSTER.sync();
}

KERNEL(block_scope_for_a_cluster, PAIRS)
{
    __shared__ unsigned own;
    own = 0;
    CLUSTER.sync();
    unsigned *sum = CLUSTER.map_shared_rank(&own, right ? blockIdx.x : 0);
    asm volatile("red.cta.add.u32 [%0], 1;" ::"l"(sum) : "memory"); // race: narrow scope
    CLUSTER.sync();
}

KERNEL(rank_beyond_the_cluster, PAIRS)
{
    __shared__ unsigned own;
    own = 0;
    CLUSTER.sync();
    atomicAdd(CLUSTER.map_shared_rank(&own, right ? 1 : 2), 1); // invalid-pointer: A rank counts
    CLUSTER.sync();
}

KERNEL(more_registers_than_were_given_up, __launch_bounds__(384, 1))
{
    if (T >= 256)
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    else if (right)
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    else
        asm volatile("setmaxnreg.inc.sync.aligned.u32 240;"); // hang: Ask for fewer
    __syncthreads();
}

#define CASE_OF(name, blocks, threads) \
    if (strcmp(argv[1], #name) == 0)   \
    name<<<blocks, threads>>>(map, data, argc > 2)
#define CASE(name, blocks) CASE_OF(name, blocks, 128)

int main(int argc, char **argv)
{
    unsigned *data;
    cudaMalloc(&data, 4096 * sizeof *data);
    cudaMemset(data, 0, 4096 * sizeof *data);
    CUtensorMap map;
    const cuuint64_t size[] = {32, 32}, pitch[] = {128};
    const cuuint32_t box[] = {32, 32}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, data, size, pitch, box, steps,
                           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    CASE(tile_read_before_its_barrier, 1);
    CASE(first_wait_has_parity_one, 1);
    CASE(stage_refilled_too_early, 1);
    CASE(stage_released_before_the_product_ends, 1);
    CASE(expects_too_many_bytes, 1);
    CASE(expects_elements_for_bytes, 1);
    CASE(expects_one_copy_of_two, 1);
    CASE(no_proxy_fence_before_a_copy, 1);
    CASE(no_proxy_fence_before_a_product, 1);
    CASE(source_overwritten_in_flight, 1);
    CASE(sums_used_before_the_wait, 1);
    CASE(no_fence_before_the_first_product, 1);
    CASE(product_before_its_own_copies, 1);
    CASE(half_a_warpgroup, 1);
    CASE(leaves_while_its_copy_reads, 1);
    CASE(box_off_its_boundary, 1);
    CASE(neighbour_may_have_left, 2);
    CASE(block_barrier_for_a_cluster, 2);
    CASE(block_scope_for_a_cluster, 2);
    CASE(rank_beyond_the_cluster, 2);
    CASE_OF(more_registers_than_were_given_up, 1, 384);
    return cudaDeviceSynchronize() != cudaSuccess;
}
