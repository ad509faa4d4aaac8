// Cases of virtual memory: see cases.h.
#include "cases.h"
#include "check.h"

#include <cuda.h>

static const size_t GRANULE = 2 << 20, WORDS = GRANULE / sizeof(int);
static CUmemGenericAllocationHandle memory;

// Reserves four granules, and maps one piece of memory at the first few.
static int *map(int times, CUmemAccess_flags flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
{
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemAccessDesc access = {properties.location, flags};
    CUdeviceptr range;
    CHECK(cudaFree(0));
    CHECK(cuMemAddressReserve(&range, 4 * GRANULE, 0, 0, 0));
    CHECK(cuMemCreate(&memory, GRANULE, &properties, 0));
    for (int i = 0; i < times; i++)
        CHECK(cuMemMap(range + i * GRANULE, GRANULE, 0, memory, 0));
    if (flags)
        CHECK(cuMemSetAccess(range, times * GRANULE, &access, 1));
    return (int *)range;
}

__global__ void set(int *to)
{
    to[threadIdx.x] = 1;
}

__global__ void run_on(int *to)
{
    to[threadIdx.x] = 1; // <- out-of-bounds
}

CASE(past_what_is_mapped)
{
    run_on<<<1, 32>>>(map(1) + WORDS - 16);
    cudaDeviceSynchronize();
}

__global__ void too_late(int *to)
{
    *to = 1; // <- out-of-bounds
}

CASE(after_unmapping)
{
    int *array = map(1);
    set<<<1, 1>>>(array);
    CHECK(cudaDeviceSynchronize());
    CHECK(cuMemUnmap((CUdeviceptr)array, GRANULE));
    too_late<<<1, 1>>>(array);
    cudaDeviceSynchronize();
}

__global__ void uninvited(int *to)
{
    *to = 1; // <- invalid-pointer
}

CASE(access_never_set)
{
    uninvited<<<1, 1>>>(map(1, CU_MEM_ACCESS_FLAGS_PROT_NONE));
    cudaDeviceSynchronize();
}

__global__ void double_up(int *values)
{
    int value = *values;
    *values = 2 * value; // <- invalid-pointer
}

CASE(only_for_reading)
{
    double_up<<<1, 1>>>(map(1, CU_MEM_ACCESS_FLAGS_PROT_READ));
    cudaDeviceSynchronize();
}

__global__ void at_both(int *values)
{
    values[blockIdx.x * WORDS] = blockIdx.x; // <- race
}

CASE(race_through_two_addresses)
{
    at_both<<<2, 1>>>(map(2));
    cudaDeviceSynchronize();
}

__global__ void look(const int *values)
{
    printf("%d\n", *values); // <- uninitialized
}

CASE(new_memory_is_not_zero)
{
    look<<<1, 1>>>(map(1));
    cudaDeviceSynchronize();
}

CASE(unmapped_while_in_use)
{
    int *array = map(1);
    set<<<1, 1>>>(array);
    cuMemUnmap((CUdeviceptr)array, GRANULE); // <- stream-order
}

CASE(copy_past_what_is_mapped)
{
    int two[2] = {};
    cudaMemcpy(map(1) + WORDS - 1, two, sizeof two, cudaMemcpyDefault); // <- out-of-bounds
}

CASE(addresses_freed_first)
{
    cuMemAddressFree((CUdeviceptr)map(1), 4 * GRANULE); // <- api-misuse
}

CASE(released_twice)
{
    map(1);
    cuMemRelease(memory);
    cuMemRelease(memory); // <- api-misuse
}

CASE(memory_comes_back_when_unmapped)
{
    size_t before, during, after, total;
    CHECK(cudaMemGetInfo(&before, &total));
    int *array = map(2);
    CHECK(cuMemRelease(memory));
    set<<<1, 32>>>(array + WORDS - 16);
    CHECK(cudaMemset(array + WORDS - 16, 0, 128));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemGetInfo(&during, &total));
    CHECK(cuMemUnmap((CUdeviceptr)array, 2 * GRANULE));
    CHECK(cudaMemGetInfo(&after, &total));
    CHECK(before - during != GRANULE || after != before);
}

// The graph sets the array's first element to 7.
static cudaGraphExec_t fill_then_unmap(int *array)
{
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    cudaMemsetParams fill = {array, 0, 7, sizeof *array, 1, 1};
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddMemsetNode(&node, graph, NULL, 0, &fill)); // <- out-of-bounds
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cuMemUnmap((CUdeviceptr)array, GRANULE));
    return executable;
}

CASE(graph_finds_nothing_mapped)
{
    cudaGraphLaunch(fill_then_unmap(map(1)), 0);
    cudaDeviceSynchronize();
}

CASE(graph_finds_what_is_mapped_now)
{
    int *array = map(1), seen;
    cudaGraphExec_t executable = fill_then_unmap(array);
    CHECK(cuMemRelease(memory));

    int *elsewhere = map(1);
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CHECK(cuMemMap((CUdeviceptr)array, GRANULE, 0, memory, 0));
    CHECK(cuMemSetAccess((CUdeviceptr)array, GRANULE, &access, 1));
    CHECK(cudaGraphLaunch(executable, 0));
    CHECK(cudaMemcpy(&seen, elsewhere, sizeof seen, cudaMemcpyDeviceToHost));
    CHECK(seen != 7);
}
